//! What each operation on floats means, by way of `rustc_apfloat`.

use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single};
use rustc_apfloat::{Float, FloatConvert, Round, Status};

use super::{mask, signed};
use crate::Ty;
use crate::dag::{Cond, Op};

macro_rules! in_format {
    ($ty:expr, $format:ident => $body:expr) => {
        match $ty {
            Ty::BF16 => {
                type $format = BFloat;
                $body
            }
            Ty::F16 => {
                type $format = Half;
                $body
            }
            Ty::F32 => {
                type $format = Single;
                $body
            }
            Ty::F64 => {
                type $format = Double;
                $body
            }
            _ => {
                type $format = Quad;
                $body
            }
        }
    };
}

pub(super) fn is_nan(ty: Ty, bits: u128) -> bool {
    ty.is_float() && in_format!(ty, F => F::from_bits(bits).is_nan())
}

fn converted<From: FloatConvert<To>, To: Float>(value: From) -> To {
    value.convert(&mut false).value
}

/// A scalar operation that gives a `to`, and whose first operand is a `from`. `None` if it is undefined.
pub(super) fn plain(op: Op, imm: u64, to: Ty, from: Ty, args: &[u128]) -> Option<u128> {
    match op {
        Op::SIntToFloat => in_format!(to, F => Some(F::from_i128(signed(args[0], from.bits())).value.to_bits())),
        Op::UIntToFloat => in_format!(to, F => Some(F::from_u128(args[0]).value.to_bits())),
        Op::FExtend | Op::FNarrow => {
            in_format!(from, From => in_format!(to, To => Some(converted::<From, To>(From::from_bits(args[0])).to_bits())))
        }
        // A double has more than twice the digits of a single. There is no root of wider floats here.
        Op::FSqrt => in_format!(to, F => {
            let root = f64::from_bits(converted::<F, Double>(F::from_bits(args[0])).to_bits() as u64).sqrt();
            Some(converted::<Double, F>(Double::from_bits(root.to_bits().into())).to_bits())
        }),
        _ => in_format!(from, F => in_one_format::<F>(op, imm, to.bits(), args)),
    }
}

fn in_one_format<F: Float>(op: Op, imm: u64, bits: u32, args: &[u128]) -> Option<u128> {
    use Op::*;
    let [x, y, z] = [0, 1, 2].map(|index| F::from_bits(args.get(index).copied().unwrap_or(0)));
    let whole = |round| x.round_to_integral(round).value;
    let (least, greatest) = if x < y || x == y && x.is_negative() { (x, y) } else { (y, x) };
    let result = match op {
        FAdd => (x + y).value,
        FSub => (x - y).value,
        FMul => (x * y).value,
        FDiv => (x / y).value,
        FRem => x.c_fmod(y).value,
        Fma => x.mul_add(y, z).value,
        FNeg => -x,
        FAbs => x.abs(),
        FCopySign if y.is_nan() => return None,
        FCopySign => x.copy_sign(y),
        FCanonicalize => x,
        FFloor => whole(Round::TowardNegative),
        FCeil => whole(Round::TowardPositive),
        FTrunc => whole(Round::TowardZero),
        FRound => whole(Round::NearestTiesToAway),
        FRoundEven | FRint | FNearbyInt => whole(Round::NearestTiesToEven),
        FMinNum | FMaxNum if x.is_zero() && y.is_zero() && x.is_negative() != y.is_negative() => return None,
        FMinimum | FMaximum if x.is_nan() || y.is_nan() => F::NAN,
        FMinNum | FMaxNum | FMinimumNum | FMaximumNum if x.is_nan() || y.is_nan() => [x, y][usize::from(x.is_nan())],
        FMinNum | FMinimum | FMinimumNum => least,
        FMaxNum | FMaximum | FMaximumNum => greatest,
        FSetCC => return Some(holds(Cond::decode(imm), x, y).into()),
        FloatToSIntSat | FloatToUIntSat if x.is_nan() => return Some(0),
        FloatToSInt | FloatToSIntSat | FloatToUInt | FloatToUIntSat => {
            let (is_signed, whole) = (matches!(op, FloatToSInt | FloatToSIntSat), whole(Round::TowardZero));
            let wide = if is_signed { whole.to_i128(128).map(|value| value as u128) } else { whole.to_u128(128) };
            let fits =
                if is_signed { signed(wide.value, bits) as u128 == wide.value } else { wide.value <= mask(bits) };
            return match (fits && !wide.status.contains(Status::INVALID_OP) || whole.is_zero(), op) {
                (true, _) => Some(wide.value),
                (_, FloatToSIntSat) => Some(mask(bits) / 2 + u128::from(x.is_negative())),
                (_, FloatToUIntSat) => Some(if x.is_negative() { 0 } else { mask(bits) }),
                _ => None,
            };
        }
        _ => panic!("{op:?} is no operation on floats"),
    };
    Some(result.to_bits())
}

fn holds<F: Float>(cond: Cond, x: F, y: F) -> bool {
    let ordered = [
        x == y,
        x < y,
        x > y,
        x <= y,
        x >= y,
        x.partial_cmp(&y).is_some_and(|order| order.is_ne()),
        !x.is_nan() && !y.is_nan(),
    ];
    let index = cond as usize - Cond::FOEq as usize;
    ordered[index / 2] == index.is_multiple_of(2)
}

/// What a function of the libraries does.
pub(super) fn library(name: &str, to: Ty, from: Ty, args: &[u128]) -> Option<u128> {
    use Op::*;
    let holds = |cond: Cond| plain(FSetCC, cond as u64, Ty::I1, from, args) == Some(1);
    let order = |unordered: i128| match () {
        _ if holds(Cond::FUno) => unordered as u128,
        _ => (i128::from(holds(Cond::FOGt)) - i128::from(holds(Cond::FOLt))) as u128,
    };
    let mode = |ty: Ty| {
        format!("{}{}", ["h", "s", "d", "t"][ty.bits().ilog2() as usize - 4], if ty.is_int() { "i" } else { "f" })
    };
    let suffix = ["f", "", "l"][from.bits() as usize / 64];
    let stem = match name.strip_prefix("__") {
        Some(name) => [
            format!("{}3", mode(to)),
            format!("{}{}2", mode(from), mode(to)),
            format!("{}2", mode(from)),
            mode(from) + &mode(to),
        ]
        .iter()
        .find_map(|modes| name.strip_suffix(modes)),
        None => name.strip_suffix(suffix),
    };
    let op = match (stem.unwrap_or_else(|| panic!("{name} takes no {from} to {to}")), to.is_int()) {
        ("eq" | "ne" | "lt" | "le", _) => return Some(order(1)),
        ("gt" | "ge", _) => return Some(order(-1)),
        ("unord", _) => return Some(holds(Cond::FUno).into()),
        (stem @ ("div" | "udiv" | "mod" | "umod"), true) => {
            let op =
                [SDiv, UDiv, SRem, URem][usize::from(stem.starts_with('u')) + 2 * usize::from(stem.ends_with('d'))];
            return super::plain(op, 0, to.bits(), args);
        }
        ("trunc", _) if to != from => FNarrow,
        (stem, _) => {
            let functions = [
                ("add", FAdd),
                ("sub", FSub),
                ("mul", FMul),
                ("div", FDiv),
                ("extend", FExtend),
                ("float", SIntToFloat),
                ("floatun", UIntToFloat),
                ("fix", FloatToSInt),
                ("fixuns", FloatToUInt),
                ("fmod", FRem),
                ("fma", Fma),
                ("sqrt", FSqrt),
                ("fmin", FMinNum),
                ("fmax", FMaxNum),
                ("floor", FFloor),
                ("ceil", FCeil),
                ("trunc", FTrunc),
                ("round", FRound),
                ("roundeven", FRoundEven),
                ("rint", FRint),
                ("nearbyint", FNearbyInt),
            ];
            functions.iter().find(|function| function.0 == stem).unwrap_or_else(|| panic!("there is no {name}")).1
        }
    };
    // Either zero will do where the order of zeros is open.
    plain(op, 0, to, from, args).or(matches!(op, FMinNum | FMaxNum).then_some(0))
}
