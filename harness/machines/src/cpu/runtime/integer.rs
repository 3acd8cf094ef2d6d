//! Integer arithmetic: `__udivti3` and its kin.

use super::Scalar::{Signed, Unsigned};
use super::{Function, integer_mode, signed};

pub(super) fn find(name: &str) -> Option<Function> {
    let (operation, bits) = match name {
        ".umul" | ".mul" => ("mul", 32),
        ".udiv" | ".div" => (&name[1..], 32),
        ".urem" => ("umod", 32),
        ".rem" => ("mod", 32),
        _ => integer_mode(name.strip_prefix("__")?.strip_suffix(['2', '3'])?)?,
    };
    let (natural, whole) = (Unsigned(bits), Signed(bits));
    let unsigned = |op: fn(u128, u128) -> Option<u128>| {
        Function::pure(natural, &[natural; 2], move |x| op(x[0], x[1]).unwrap_or(0))
    };
    let with_sign = |op: fn(i128, i128) -> Option<i128>| {
        Function::pure(whole, &[whole; 2], move |x| op(signed(x[0], bits), signed(x[1], bits)).unwrap_or(0) as u128)
    };
    let shift = |op: fn(u128, u32, u32) -> u128| {
        Function::pure(whole, &[whole, Signed(32)], move |x| op(x[0], x[1] as u32 % bits, bits))
    };
    let count = |op: fn(u128, u32) -> u32| Function::pure(Signed(32), &[natural], move |x| op(x[0], bits).into());
    match operation {
        "mul" => with_sign(|x, y| Some(x.wrapping_mul(y))),
        "div" => with_sign(i128::checked_div),
        "mod" => with_sign(i128::checked_rem),
        "udiv" => unsigned(u128::checked_div),
        "umod" => unsigned(u128::checked_rem),
        "ashl" => shift(|x, amount, _| x << amount),
        "lshr" => shift(|x, amount, _| x >> amount),
        "ashr" => shift(|x, amount, bits| (signed(x, bits) >> amount) as u128),
        "clz" => count(|x, bits| x.leading_zeros() - (128 - bits)),
        "ctz" => count(|x, _| x.trailing_zeros()),
        "popcount" => count(|x, _| x.count_ones()),
        _ => None,
    }
}
