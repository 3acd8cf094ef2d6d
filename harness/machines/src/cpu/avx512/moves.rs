//! Moves, blends, broadcasts, parts of registers, and changes of lane size.

use super::state::State;
use super::syntax::Operand;
use super::{float_lanes, integer_lanes, saturate, signed};

pub(super) fn execute(name: &str, state: &mut State<'_>) -> Option<()> {
    if let Some(form) = name.strip_prefix("vmov") {
        return plain(form, state);
    }
    if let Some(form) = name.strip_prefix("vpmov") {
        return resize(form, state);
    }
    if let Some(("vblendm" | "vpblendm", size)) = float_lanes(name).or(integer_lanes(name)) {
        let (mask, sources) = (state.mask(), [state.lanes(1, size), state.lanes(2, size)]);
        let kept = |lane: usize| {
            if mask >> lane & 1 == 0 && state.zeroes() { 0 } else { sources[(mask >> lane & 1) as usize][lane] }
        };
        let lanes: Vec<u64> = (0..sources[0].len()).map(kept).collect();
        return state.write_under(u64::MAX, size, lanes);
    }
    let (operation, size, count) = match name {
        "vbroadcastss" => ("vbroadcast", 4, 1),
        "vbroadcastsd" => ("vbroadcast", 8, 1),
        _ if let Some(("vpbroadcast", size)) = integer_lanes(name) => ("vbroadcast", size, 1),
        _ => shape(name)?,
    };
    let start = state.immediate().unwrap_or(0) * count % (state.width() / size);
    match operation {
        "vbroadcast" => {
            let group = state.read(1, size, count);
            state.write_each(size, |lane| group[lane % count])
        }
        "vextract" => state.write(size, state.lanes(1, size).into_iter().skip(start).take(count)),
        "vinsert" => {
            let (whole, group) = (state.lanes(1, size), state.read(2, size, count));
            state.write_each(size, |lane| *group.get(lane.wrapping_sub(start)).unwrap_or(&whole[lane]))
        }
        _ => None,
    }
}

/// Splits `vinserti32x4` into the operation, the size of a lane and their number.
pub(super) fn shape(name: &str) -> Option<(&str, usize, usize)> {
    let (rest, count) = name.rsplit_once('x')?;
    let (rest, size) =
        rest.strip_suffix("32").map(|rest| (rest, 4)).or(rest.strip_suffix("64").map(|rest| (rest, 8)))?;
    Some((rest.strip_suffix(['i', 'f'])?, size, count.parse().ok()?))
}

fn plain(form: &str, state: &mut State<'_>) -> Option<()> {
    let (size, is_aligned) = match form {
        "ss" | "sd" | "d" | "q" => {
            let size = if matches!(form, "ss" | "d") { 4 } else { 8 };
            return match state.operand(2) {
                Operand::Unknown => state.write(size, [state.scalar(1, size)]),
                _ => state.write_lowest(size, state.scalar(2, size), 1),
            };
        }
        "ntdq" | "ntdqa" => (8, true),
        _ if let Some((kind @ ("a" | "u" | "nt"), size)) = float_lanes(form) => (size, kind != "u"),
        _ => (form.strip_prefix("dq")?.get(1..)?.parse::<usize>().ok()? / 8, form.starts_with("dqa")),
    };
    state.alignment = if is_aligned { state.width() } else { 1 };
    state.write(size, state.lanes(1, size))
}

fn resize(form: &str, state: &mut State<'_>) -> Option<()> {
    let (rest, to) = integer_lanes(form)?;
    let (kind, from) = integer_lanes(rest)?;
    let convert = |lane: u64| match kind {
        "" | "zx" => Some(lane),
        "sx" => Some(signed(lane, from) as u64),
        "s" => Some(saturate(signed(lane, from).into(), to, true)),
        "us" => Some(saturate(lane.into(), to, false)),
        _ => None,
    };
    let lanes =
        state.read(1, from, state.width() / from.max(to)).into_iter().map(convert).collect::<Option<Vec<_>>>()?;
    state.write(to, lanes)
}
