//! Compares, in terms of the conditions that the target has.

use super::{Action, Query, float};
use crate::Ty;
use crate::dag::{Cond, Expr, Op, Value};

/// One bit for each lane, as a compare of type `ty` gives it.
pub(super) fn as_truth(bit: Value<'_>, ty: Ty) -> Value<'_> {
    if ty.is_vector() { bit.sext(ty) } else { bit.zext(ty) }
}

pub(super) fn formula<'b>(e: Expr<'_, 'b>) -> Option<Value<'b>> {
    use Cond::*;
    let (x, y, cond) = (e.args[0], e.args[1], e.cond());
    if let Some(truth) = offered(e, cond, x, y) {
        return Some(truth);
    }
    let both = |first, second| Some(offered(e, first, x, y)? & offered(e, second, x, y)?);
    let either = |first, second| Some(offered(e, first, x, y)? | offered(e, second, x, y)?);
    let not = |truth: Value<'b>| truth ^ e.builder.boolean(e.ty, true);
    let is_number = |value| offered(e, FOEq, value, value);
    let ordered = || {
        offered(e, FOrd, x, y).or_else(|| match y.float() {
            Some(number) if !number.is_nan() => is_number(x),
            _ if x == y => is_number(x),
            _ => either(FOLt, FOGe).or_else(|| Some(is_number(x)? & is_number(y)?)),
        })
    };
    let composed = match cond {
        FOEq => both(FUEq, FOrd),
        FUNe => either(FONe, FUno),
        FONe => either(FOLt, FOGt),
        FUEq => either(FOLt, FOGt).map(not),
        FOrd => ordered(),
        FUno => ordered().map(not),
        FOLe | FOGe | FUGt | FULt => {
            let strict = if matches!(cond, FOLe | FUGt) { FOLt } else { FOGt };
            either(strict, FOEq).map(|truth| if matches!(cond, FOLe | FOGe) { truth } else { not(truth) })
        }
        ULt | UGe | UGt | ULe => unsigned(e),
        _ => None,
    };
    composed.or_else(|| (e.op == Op::FSetCC && x.bits() == 16).then(|| float::promote(e, Ty::F32)))
}

/// By a compare that the target has, with the operands exchanged or the result inverted if need be.
fn offered<'b>(e: Expr<'_, 'b>, cond: Cond, x: Value<'b>, y: Value<'b>) -> Option<Value<'b>> {
    let legality = e.builder.legality;
    // The result's type is still open while the operands' is being legalized.
    let ty = legality.final_type(e.ty);
    let action = |cond: Cond| legality.action(Query { op: e.op, ty, second: x.ty(), imm: cond as u64, constant: None });
    let has = |cond: Cond| match action(cond) {
        Action::Expand | Action::Libcall | Action::Promote(_) => false,
        // The target's own lowering may be what asked for this expansion.
        Action::Custom => action(e.cond()) != Action::Custom,
        _ => true,
    };
    let variant = |cond: Cond| match cond {
        _ if has(cond) => Some(x.compare_as(e.ty, cond, y)),
        // Simplification would move a constant back to the right.
        _ if has(cond.swapped()) => Some(e.builder.unsimplified(e.op, e.ty, &[y, x], cond.swapped() as u64)),
        _ => None,
    };
    legality.has_type(x.ty()).then_some(())?;
    variant(cond).or_else(|| Some(variant(cond.inverse())? ^ e.builder.boolean(e.ty, true)))
}

fn unsigned<'b>(e: Expr<'_, 'b>) -> Option<Value<'b>> {
    let (x, y, cond) = (e.args[0], e.args[1], e.cond());
    let bound = if matches!(cond, Cond::ULe | Cond::UGt) { Op::UMin } else { Op::UMax };
    if e.ty.is_vector() && e.builder.legality.is_legal(bound, x.ty()) {
        let is_strict = matches!(cond, Cond::ULt | Cond::UGt);
        return offered(e, if is_strict { Cond::Ne } else { Cond::Eq }, x.binary(bound, y), x);
    }
    let signed = Cond::INTEGER.iter().find(|signed| signed.is_signed() && signed.unsigned() == cond)?;
    offered(e, *signed, x ^ x.sign_bit(), y ^ x.sign_bit())
}
