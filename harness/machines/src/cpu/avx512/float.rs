//! Floating-point arithmetic, compares and conversions, in single and double precision.

use super::state::State;
use super::syntax::Operand;
use super::{float_lanes, ones, signed};

/// Each predicate, with a bit for each outcome that it accepts: from the lowest up, less, equal, greater, unordered.
#[rustfmt::skip]
const PREDICATES: [(&str, u8); 16] = [
    ("eq", 2), ("lt", 1), ("le", 3), ("unord", 8), ("neq", 13), ("nlt", 14), ("nle", 12), ("ord", 7),
    ("eq_u", 10), ("nge", 9), ("ngt", 11), ("false", 0), ("neq_o", 5), ("ge", 6), ("gt", 4), ("true", 15),
];

/// A `float` is exact as a `double`. Rounding a sum, product, quotient or root twice then does no harm.
fn number(lane: u64, size: usize) -> f64 {
    if size == 4 { f32::from_bits(lane as u32).into() } else { f64::from_bits(lane) }
}

fn lane(number: f64, size: usize) -> u64 {
    if size == 4 { (number as f32).to_bits().into() } else { number.to_bits() }
}

pub(super) fn execute(name: &str, state: &mut State<'_>) -> Option<()> {
    if let Some(conversion) = name.strip_prefix("vcvt") {
        return convert(conversion, state);
    }
    let scalar =
        [("ss", 4), ("sd", 8)].into_iter().find_map(|(letters, size)| Some((name.strip_suffix(letters)?, size)));
    let (operation, size) = scalar.or(float_lanes(name))?;
    let count = if scalar.is_some() { 1 } else { state.width() / size };
    let last = if operation == "vsqrt" && scalar.is_none() { 1 } else { 2 };
    let sources = [0, 1, last].map(|operand| state.read(operand, size, count));
    let at = |index: usize| sources.each_ref().map(|lanes| lanes[index]);
    if let Some(predicate) = operation.strip_prefix("vcmp") {
        // Whether a NaN signals makes no difference to the result.
        let bare = predicate.split('_').next()?;
        let find = |wanted: &str| PREDICATES.iter().find(|(name, _)| *name == wanted);
        let accepted = find(predicate.trim_end_matches(['q', 's'])).filter(|_| predicate != bare).or(find(bare))?.1;
        let outcome =
            |[_, x, y]: [u64; 3]| number(x, size).partial_cmp(&number(y, size)).map_or(3, |order| order as i8 + 1);
        return state.write_truths((0..count).map(|index| accepted >> outcome(at(index)) & 1 != 0));
    }
    let lanes = (0..count).map(|index| arithmetic(operation, at(index), size)).collect::<Option<Vec<_>>>()?;
    match scalar {
        Some(_) => state.write_lowest(size, lanes[0], usize::from(!operation.starts_with("vf"))),
        None => state.write(size, lanes),
    }
}

/// `lanes` are those of the destination and the two sources.
fn arithmetic(operation: &str, lanes: [u64; 3], size: usize) -> Option<u64> {
    let [old, x, y] = lanes.map(|lane| number(lane, size));
    let result = match operation {
        "vadd" => x + y,
        "vsub" => x - y,
        "vmul" => x * y,
        "vdiv" => x / y,
        "vsqrt" => y.sqrt(),
        "vmin" => return Some(if x < y { lanes[1] } else { lanes[2] }),
        "vmax" => return Some(if x > y { lanes[1] } else { lanes[2] }),
        _ => {
            let (kind, order) = operation.strip_prefix("vf")?.split_at_checked(operation.len().checked_sub(5)?)?;
            let [a, b, c] = [("132", [old, y, x]), ("213", [x, old, y]), ("231", [x, y, old])]
                .into_iter()
                .find(|(name, _)| *name == order)?
                .1;
            let (a, c) = [("madd", (a, c)), ("msub", (a, -c)), ("nmadd", (-a, c)), ("nmsub", (-a, -c))]
                .into_iter()
                .find(|(name, _)| *name == kind)?
                .1;
            if size == 4 { (a as f32).mul_add(b as f32, c as f32).into() } else { a.mul_add(b, c) }
        }
    };
    Some(lane(result, size))
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Float,
    Signed,
    Unsigned,
}

/// `general` is the size of a general register or of its stand-in in memory.
fn format(name: &str, general: usize) -> Option<(Format, usize)> {
    Some(match name {
        "ps" | "ss" => (Format::Float, 4),
        "pd" | "sd" => (Format::Float, 8),
        "dq" => (Format::Signed, 4),
        "qq" => (Format::Signed, 8),
        "udq" => (Format::Unsigned, 4),
        "uqq" => (Format::Unsigned, 8),
        "si" => (Format::Signed, general),
        "usi" => (Format::Unsigned, general),
        _ => return None,
    })
}

fn convert(name: &str, state: &mut State<'_>) -> Option<()> {
    let (source, target) = name.trim_start_matches('t').split_once('2')?;
    // A last letter gives the size of a source in memory.
    let suffix = [('l', 4), ('q', 8), ('x', 16), ('y', 32), ('z', 64)]
        .into_iter()
        .find(|&(letter, _)| target.ends_with(letter) && format(target, 0).is_none());
    let target = &target[..target.len() - usize::from(suffix.is_some())];
    let general = [0, 2]
        .into_iter()
        .find_map(|operand| state.bytes_of(operand).filter(|&bytes| bytes <= 8))
        .or(suffix.map(|(_, bytes)| bytes));
    let (from, to) = (format(source, general.unwrap_or(4))?, format(target, general.unwrap_or(4))?);
    let apply = |value| convert_lane(value, from, to, name.starts_with('t'));
    match state.operand(1) {
        _ if state.operand(2) != Operand::Unknown => state.write_lowest(to.1, apply(state.scalar(2, from.1)), 1),
        _ if target.ends_with("si") => state.write(to.1, [apply(state.scalar(1, from.1))]),
        operand => {
            let count = match operand {
                Operand::Memory(Some(count)) => count,
                Operand::Memory(None) if from.1 > to.1 => suffix.map_or(64, |(_, bytes)| bytes) / from.1,
                _ => state.width() / from.1.max(to.1),
            };
            state.write(to.1, state.read(1, from.1, count).into_iter().map(apply))
        }
    }
}

fn convert_lane(value: u64, (from, from_size): (Format, usize), (to, size): (Format, usize), truncates: bool) -> u64 {
    let integer = if from == Format::Signed { i128::from(signed(value, from_size)) } else { value.into() };
    match (from, to) {
        (Format::Float, Format::Float) => lane(number(value, from_size), size),
        (_, Format::Float) if size == 4 => (integer as f32).to_bits().into(),
        (_, Format::Float) => (integer as f64).to_bits(),
        _ => {
            let (number, top) = (number(value, from_size), i128::from(ones(size)));
            let rounded = if truncates { number.trunc() } else { number.round_ties_even() } as i128;
            let (range, invalid) =
                if to == Format::Signed { (-top / 2 - 1..=top / 2, top / 2 + 1) } else { (0..=top, top) };
            (if range.contains(&rounded) && !number.is_nan() { rounded } else { invalid }) as u64
        }
    }
}
