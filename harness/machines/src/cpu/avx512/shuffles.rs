//! Instructions that rearrange lanes. Many work within each block of 16 bytes.

use super::moves::shape;
use super::state::State;
use super::{float_lanes, integer_lanes, saturate, signed};

/// Each lane comes from the position that `from` gives it in the operands `first` and `second`, laid end to end.
/// A position beyond them gives zero.
fn gather(
    state: &mut State<'_>,
    size: usize,
    [first, second]: [usize; 2],
    from: impl Fn(usize) -> usize,
) -> Option<()> {
    let joined = [state.lanes(first, size), state.lanes(second, size)].concat();
    state.write_each(size, |lane| joined.get(from(lane)).copied().unwrap_or(0))
}

pub(super) fn execute(name: &str, state: &mut State<'_>) -> Option<()> {
    let (operation, size) = match name {
        "vmovddup" if state.width() == 16 => return state.write(8, [state.scalar(1, 8); 2]),
        "vmovddup" => ("even", 8),
        "vmovsldup" => ("even", 4),
        "vmovshdup" => ("odd", 4),
        "vpalignr" | "vpslldq" | "vpsrldq" => (name, 1),
        _ if name.starts_with("vpack") => return pack(name, state),
        _ if name.starts_with("vpunpck") => (name.get(..8)?, integer_lanes(name.get(..9)?)?.1),
        _ if let Some(("vshuf", size, _)) = shape(name) => ("blocks", size),
        _ => float_lanes(name).or(integer_lanes(name))?,
    };
    let (count, block) = (state.width() / size, 16 / size);
    let start = |lane: usize| lane / block * block;
    let indices = |operand| state.lanes(operand, size).into_iter().map(|index| index as usize).collect::<Vec<_>>();
    let Some(imm) = state.immediate() else {
        let index = indices(match operation {
            "even" | "odd" | "vperm" | "vpermt2" => 1,
            "vpermi2" => 0,
            "vpermil" | "vpshuf" | "vunpckl" | "vunpckh" | "vpunpckl" | "vpunpckh" => 2,
            _ => return None,
        });
        return match operation {
            "even" | "odd" => gather(state, size, [1, 1], |lane| lane & !1 | usize::from(operation == "odd")),
            "vperm" => gather(state, size, [2, 2], |lane| index[lane] % count),
            "vpermt2" => gather(state, size, [0, 2], |lane| index[lane] % (2 * count)),
            "vpermi2" => gather(state, size, [1, 2], |lane| index[lane] % (2 * count)),
            "vpermil" => gather(state, size, [1, 1], |lane| start(lane) + (index[lane] >> (size / 8)) % block),
            "vpshuf" => {
                gather(
                    state,
                    size,
                    [1, 1],
                    |lane| if index[lane] < 128 { start(lane) + index[lane] % 16 } else { usize::MAX },
                )
            }
            _ => {
                let half = if operation.ends_with('h') { block / 2 } else { 0 };
                gather(state, size, [1, 2], |lane| lane % 2 * count + start(lane) + half + lane % block / 2)
            }
        };
    };
    let of_four = |position: usize| imm >> (position % 4 * 2) & 3;
    let in_block = |lane: usize| start(lane) + if size == 8 { imm >> lane & 1 } else { of_four(lane) };
    // A position in the blocks of both operands, laid end to end.
    let in_pair = |lane: usize, at: usize| {
        if at < 2 * block { at / block * count + start(lane) + at % block } else { usize::MAX }
    };
    match operation {
        "vpermil" | "vpshuf" => gather(state, size, [1, 1], in_block),
        "vshuf" => gather(state, size, [1, 2], |lane| in_block(lane) + lane % block / (block / 2) * count),
        "vperm" => gather(state, size, [1, 1], |lane| lane & !3 | of_four(lane)),
        "vpshufl" | "vpshufh" => {
            let is_shuffled = |lane: usize| (lane & 4 != 0) == (operation == "vpshufh");
            gather(state, size, [1, 1], |lane| if is_shuffled(lane) { lane & !3 | of_four(lane) } else { lane })
        }
        "valign" => gather(state, size, [2, 1], |lane| lane + imm % count),
        "vpalignr" => gather(state, size, [2, 1], |lane| in_pair(lane, lane % 16 + imm)),
        "vpsrldq" => gather(state, size, [1, 1], |lane| if lane % 16 + imm < 16 { lane + imm } else { usize::MAX }),
        "vpslldq" => gather(state, size, [1, 1], |lane| if lane % 16 >= imm { lane - imm } else { usize::MAX }),
        "blocks" => {
            let chosen = |position: usize| if count == 4 * block { of_four(position) } else { imm >> position & 1 };
            gather(state, size, [1, 2], |lane| lane / (count / 2) * count + chosen(lane / block) * block + lane % block)
        }
        _ => None,
    }
}

fn pack(name: &str, state: &mut State<'_>) -> Option<()> {
    let (rest, to) = integer_lanes(name)?;
    let (sources, half) = ([state.lanes(1, 2 * to), state.lanes(2, 2 * to)], 8 / to);
    let wide = |lane: usize| sources[lane / half % 2][lane / (2 * half) * half + lane % half];
    state.write_each(to, |lane| saturate(signed(wide(lane), 2 * to).into(), to, rest.starts_with("vpackss")))
}
