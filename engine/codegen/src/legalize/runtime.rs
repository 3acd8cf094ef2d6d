//! Scalar operations as calls of the compiler's runtime library and of the C library.

use crate::Ty;
use crate::dag::{Cond, Expr, Extension, Op, Value, Values};

/// The letters by which the runtime library names a type.
fn mode(ty: Ty) -> Option<&'static str> {
    Some(match ty {
        Ty::I32 => "si",
        Ty::I64 => "di",
        Ty::I128 => "ti",
        Ty::BF16 => "bf",
        Ty::F16 => "hf",
        Ty::F32 => "sf",
        Ty::F64 => "df",
        Ty::F128 => "tf",
        _ => return None,
    })
}

/// The C library's function for an operation, on doubles.
pub(super) fn math_function(op: Op) -> Option<&'static str> {
    Some(match op {
        Op::FRem => "fmod",
        Op::Fma => "fma",
        Op::FSqrt => "sqrt",
        Op::FMinNum => "fmin",
        Op::FMaxNum => "fmax",
        Op::FFloor => "floor",
        Op::FCeil => "ceil",
        Op::FTrunc => "trunc",
        Op::FRound => "round",
        Op::FRoundEven => "roundeven",
        Op::FRint => "rint",
        Op::FNearbyInt => "nearbyint",
        _ => return None,
    })
}

/// Calls the variant of the C library's `function` for the type of the first argument, which is at least a single.
pub(crate) fn call_math<'b>(function: &str, result: Ty, args: &[Value<'b>]) -> Value<'b> {
    let b = args[0].builder();
    let suffix = match args[0].bits() {
        32 => "f",
        64 => "",
        _ => b.legality.quad_suffix(),
    };
    b.legality.call_runtime(b, &format!("{function}{suffix}"), result, args)
}

/// `None` if the libraries have no function for it.
pub(super) fn call<'b>(e: Expr<'_, 'b>) -> Option<Value<'b>> {
    use Op::*;
    let (b, x) = (e.builder, *e.args.first()?);
    if x.ty().is_float() && x.bits() == 16 && e.op != FExtend {
        return None;
    }
    if let Some(function) = math_function(e.op) {
        return Some(call_math(function, e.ty, e.args));
    }
    if e.op == FSetCC {
        return Some(compare(e.cond(), x, e.args[1])?.zext(e.ty));
    }
    let at_least_int = |ty: Ty| if ty.is_int() { Ty::int(ty.bits().next_power_of_two().max(32)) } else { ty };
    let (result, operand) = (at_least_int(e.ty), at_least_int(x.ty()));
    let (to, from) = (mode(result)?, mode(operand)?);
    let name = match e.op {
        Mul | FMul => format!("__mul{to}3"),
        SDiv | FDiv => format!("__div{to}3"),
        UDiv => format!("__udiv{to}3"),
        SRem => format!("__mod{to}3"),
        URem => format!("__umod{to}3"),
        FAdd => format!("__add{to}3"),
        FSub => format!("__sub{to}3"),
        FExtend => format!("__extend{from}{to}2"),
        FNarrow => format!("__trunc{from}{to}2"),
        SIntToFloat => format!("__float{from}{to}"),
        UIntToFloat => format!("__floatun{from}{to}"),
        FloatToSInt => format!("__fix{from}{to}"),
        FloatToUInt => format!("__fixuns{from}{to}"),
        _ => return None,
    };
    let extension = if matches!(e.op, SDiv | SRem | SIntToFloat) { Extension::Sign } else { Extension::Zero };
    let args: Values = e.args.iter().map(|arg| arg.extend(extension, operand)).collect();
    Some(b.legality.call_runtime(b, &name, result, &args).resize(e.ty))
}

/// Each function gives an integer that stands to zero as the floats stand to each other, and fails on a NaN.
fn compare<'b>(cond: Cond, x: Value<'b>, y: Value<'b>) -> Option<Value<'b>> {
    let (function, relation) = match cond {
        Cond::FOEq => ("eq", Cond::Eq),
        Cond::FUNe => ("ne", Cond::Ne),
        Cond::FOLt => ("lt", Cond::Lt),
        Cond::FOLe => ("le", Cond::Le),
        Cond::FOGt => ("gt", Cond::Gt),
        Cond::FOGe => ("ge", Cond::Ge),
        Cond::FUno => ("unord", Cond::Ne),
        Cond::FUEq => return Some(compare(Cond::FOEq, x, y)? | compare(Cond::FUno, x, y)?),
        _ => return Some(!compare(cond.inverse(), x, y)?),
    };
    let name = format!("__{function}{}2", mode(x.ty())?);
    Some(x.legality().call_runtime(x.builder(), &name, Ty::I32, &[x, y]).compare(relation, 0))
}
