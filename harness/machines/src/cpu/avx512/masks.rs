//! Instructions on mask registers, and the integer compares that make masks.

use std::cmp::Ordering;

use super::state::State;
use super::{integer_lanes, ones, signed};

/// `None` if it is not one of them; so for the other families.
pub(super) fn execute(name: &str, state: &mut State<'_>) -> Option<()> {
    if let Some(rest) = name.strip_prefix("vpmov").and_then(|rest| rest.strip_suffix("2m")) {
        let size = integer_lanes(rest)?.1;
        return state.write_truths(state.lanes(1, size).into_iter().map(|lane| signed(lane, size) < 0));
    }
    let (name, size) = integer_lanes(name)?;
    if name.starts_with('k') {
        return on_masks(name, size, state);
    }
    let (x, y) = (|| state.lanes(1, size), || state.lanes(2, size));
    let truths: Vec<bool> = match name {
        "vpmovm2" => {
            let mask = state.scalar(1, 8);
            return state.write_each(size, |lane| (mask >> lane & 1).wrapping_neg());
        }
        "vptestm" | "vptestnm" => x().into_iter().zip(y()).map(|(x, y)| (x & y != 0) == (name == "vptestm")).collect(),
        _ => {
            let relation = name.strip_prefix("vpcmp")?;
            let holds = match relation.trim_end_matches('u') {
                "eq" => Ordering::is_eq,
                "neq" => Ordering::is_ne,
                "lt" => Ordering::is_lt,
                "le" => Ordering::is_le,
                "gt" | "nle" => Ordering::is_gt,
                "nlt" => Ordering::is_ge,
                _ => return None,
            };
            let order = |(x, y): (u64, u64)| {
                if relation.ends_with('u') { x.cmp(&y) } else { signed(x, size).cmp(&signed(y, size)) }
            };
            x().into_iter().zip(y()).map(order).map(holds).collect()
        }
    };
    state.write_truths(truths)
}

fn on_masks(name: &str, size: usize, state: &mut State<'_>) -> Option<()> {
    let operand = |index| state.scalar(index, size);
    let shift = state.immediate().unwrap_or(0) as u32;
    let result = match name {
        "kmov" => operand(1),
        "knot" => !operand(1),
        "kand" => operand(1) & operand(2),
        "kandn" => !operand(1) & operand(2),
        "kor" => operand(1) | operand(2),
        "kxor" => operand(1) ^ operand(2),
        "kxnor" => !(operand(1) ^ operand(2)),
        "kadd" => operand(1).wrapping_add(operand(2)),
        "kshiftl" => operand(1).unbounded_shl(shift),
        "kshiftr" => operand(1).unbounded_shr(shift),
        "kunpckb" | "kunpckw" | "kunpckd" => operand(1) << (4 * size) | operand(2) & ones(size / 2),
        "kortest" => return state.set_flags(operand(0) | operand(1) == 0, operand(0) | operand(1) == ones(size)),
        "ktest" => return state.set_flags(operand(0) & operand(1) == 0, !operand(0) & operand(1) == 0),
        _ => return None,
    };
    state.write(size, [result])
}
