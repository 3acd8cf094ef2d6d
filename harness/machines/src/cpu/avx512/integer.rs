//! Integer arithmetic and logic.

use super::state::State;
use super::{float_lanes, integer_lanes, ones, saturate, signed};

pub(super) fn execute(name: &str, state: &mut State<'_>) -> Option<()> {
    let (operation, size) = match name {
        "vpmuludq" | "vpmuldq" | "vpsadbw" => (&name[2..], 8),
        "vpmaddwd" => ("maddwd", 4),
        _ if name.starts_with("vpopcnt") => integer_lanes(&name[1..])?,
        _ if let Some((logic @ ("vand" | "vandn" | "vor" | "vxor"), size)) = float_lanes(name) => (&logic[1..], size),
        _ => integer_lanes(name.strip_prefix("vp")?)?,
    };
    let (bits, sign) = (8 * size as u64, |lane: u64| i128::from(signed(lane, size)));
    match operation {
        "abs" | "lzcnt" | "popcnt" => {
            let apply = |lane: u64| match operation {
                "abs" => sign(lane).unsigned_abs() as u64,
                "lzcnt" => u64::from(lane.leading_zeros()) - (64 - bits),
                _ => lane.count_ones().into(),
            };
            state.write(size, state.lanes(1, size).into_iter().map(apply))
        }
        "ternlog" => {
            let (table, sources) = (state.immediate()?, [2, 1, 0].map(|operand| state.lanes(operand, size)));
            let row = |lane: usize, row: usize| {
                (0..3).fold(u64::MAX, |bits, at| {
                    bits & if row >> at & 1 != 0 { sources[at][lane] } else { !sources[at][lane] }
                })
            };
            state.write_each(size, |lane| {
                (0..8).filter(|index| table >> index & 1 != 0).fold(0, |bits, index| bits | row(lane, index))
            })
        }
        "sll" | "srl" | "sra" | "rol" | "ror" => {
            let amount = state.immediate().map_or_else(|| state.scalar(2, 8), |amount| amount as u64);
            state.write(size, state.lanes(1, size).into_iter().map(|lane| shift(operation, lane, amount, size)))
        }
        "sllv" | "srlv" | "srav" | "rolv" | "rorv" => {
            state.binary(size, |lane, amount| shift(&operation[..3], lane, amount, size))
        }
        _ => arithmetic(operation, 0, 0, size)
            .and_then(|_| state.binary(size, |x, y| arithmetic(operation, x, y, size).unwrap_or(0))),
    }
}

fn shift(operation: &str, lane: u64, amount: u64, size: usize) -> u64 {
    let bits = 8 * size as u32;
    let (limited, turn) = (amount.min(64) as u32, (amount % u64::from(bits)) as u32);
    match operation {
        "sll" => lane.unbounded_shl(limited),
        "srl" => lane.unbounded_shr(limited),
        "sra" => signed(lane, size).unbounded_shr(limited) as u64,
        "rol" => lane << turn | lane.unbounded_shr(bits - turn),
        _ => lane >> turn | lane.unbounded_shl(bits - turn),
    }
}

fn arithmetic(operation: &str, x: u64, y: u64, size: usize) -> Option<u64> {
    let (sx, sy, ux, uy) = (i128::from(signed(x, size)), i128::from(signed(y, size)), i128::from(x), i128::from(y));
    Some(match operation {
        "add" => x.wrapping_add(y),
        "sub" => x.wrapping_sub(y),
        "adds" => saturate(sx + sy, size, true),
        "subs" => saturate(sx - sy, size, true),
        "addus" => saturate(ux + uy, size, false),
        "subus" => saturate(ux - uy, size, false),
        "avg" => ((ux + uy + 1) / 2) as u64,
        "mull" => x.wrapping_mul(y),
        "mulh" => ((sx * sy) >> 16) as u64,
        "mulhu" => x.wrapping_mul(y) >> 16,
        "mulhrs" => ((sx * sy + (1 << 14)) >> 15) as u64,
        "muludq" => (x & ones(4)) * (y & ones(4)),
        "muldq" => (signed(x, 4) * signed(y, 4)) as u64,
        "maddwd" => (signed(x, 2) * signed(y, 2) + signed(x >> 16, 2) * signed(y >> 16, 2)) as u64,
        "sadbw" => x.to_le_bytes().iter().zip(y.to_le_bytes()).map(|(x, y)| u64::from(x.abs_diff(y))).sum(),
        "mins" => sx.min(sy) as u64,
        "maxs" => sx.max(sy) as u64,
        "minu" => x.min(y),
        "maxu" => x.max(y),
        "and" => x & y,
        "andn" => !x & y,
        "or" => x | y,
        "xor" => x ^ y,
        _ => return None,
    })
}
