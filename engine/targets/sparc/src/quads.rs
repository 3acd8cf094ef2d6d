//! Calls of the library for `fp128`.

use litdiff_codegen::Ty;
use litdiff_codegen::abi::{Convention, call_runtime};
use litdiff_codegen::dag::{Cond, Memory, Value};

/// Calls the ABI's own function in place of one of the usual runtime library on `fp128`, if `name` is such a one.
pub(crate) fn call_for_quads<'b>(
    convention: &Convention,
    name: &str,
    result: Ty,
    args: &[Value<'b>],
) -> Option<Value<'b>> {
    let (b, name) = (args.first()?.builder(), name.strip_prefix("__")?);
    let is_64_bit = convention.shadows_stack;
    let letters = |mode: &str, is_unsigned: bool| {
        let names = [("sf", "s"), ("df", "d"), ("si", "i"), ("di", if is_64_bit { "x" } else { "ll" })];
        let (_, letters) = names.into_iter().find(|row| row.0 == mode)?;
        Some(if !is_unsigned {
            letters.into()
        } else if letters == "i" && !is_64_bit {
            "u".into()
        } else {
            format!("u{letters}")
        })
    };
    let between = |start: &str, end: &str| name.strip_prefix(start)?.strip_suffix(end);
    let to_quad = [("extend", "tf2", false), ("floatun", "tf", true), ("float", "tf", false)].into_iter();
    let from_quad = [("trunctf", "2", false), ("fixunstf", "", true), ("fixtf", "", false)].into_iter();
    let convert = |(start, end, is_unsigned)| letters(between(start, end)?, is_unsigned);
    let relation = between("", "tf2").filter(|name| matches!(*name, "eq" | "ne" | "lt" | "le" | "gt" | "ge" | "unord"));
    let own = (between("", "tf3").map(String::from))
        .or_else(|| relation.map(|_| "cmp".into()))
        .or_else(|| to_quad.filter_map(convert).map(|from| format!("{from}toq")).next())
        .or_else(|| from_quad.filter_map(convert).map(|to| format!("qto{to}")).next())?;
    let value = if is_64_bit {
        call_by_reference(convention, &own, result, args)
    } else {
        call_runtime(b, convention, &format!("_Q_{own}"), result, args)
    };
    // It gives 0 for equal, 1 for less, 2 for greater and 3 for unordered. The usual functions give a sign.
    Some(match relation {
        None | Some("eq" | "ne") => value,
        Some("unord") => value.compare(Cond::Eq, 3).zext(result),
        Some("lt" | "le") => value.compare(Cond::Eq, 1).select(value.like(-1), value),
        Some(_) => (value & 1).compare(Cond::Ne, 0).select(value.like(-1), value),
    })
}

/// The 64-bit library takes the addresses of its result and of its operands.
fn call_by_reference<'b>(convention: &Convention, name: &str, result: Ty, args: &[Value<'b>]) -> Value<'b> {
    let (b, memory) = (args[0].builder(), Memory::new(Ty::F128, 16, 0));
    let place = (result == Ty::F128).then(|| b.stack_temporary(16, 16));
    let pass = |&arg: &Value<'b>| match arg.ty() {
        Ty::F128 => {
            let copy = b.stack_temporary(16, 16);
            copy.store(arg, memory);
            copy
        }
        Ty::I32 if name.starts_with('u') => arg.zext(Ty::I64),
        Ty::I32 => arg.sext(Ty::I64),
        _ => arg,
    };
    let args: Vec<_> = place.into_iter().chain(args.iter().map(pass)).collect();
    let value = call_runtime(b, convention, &format!("_Qp_{name}"), place.map_or(result, |_| Ty::VOID), &args);
    place.map_or(value, |place| place.load(memory))
}
