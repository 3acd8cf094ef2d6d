//! Compares and selects of vectors.

use litdiff_codegen::Ty;
use litdiff_codegen::dag::{Cond, Expr, Extension, Op, Value};

use super::{Recast, apply, lane_constant};
use crate::features::Features;
use crate::shuffle::Pick::Lane;
use crate::subtarget::{Subtarget, is_mask, vector};
use crate::tables::node;

/// The truth table of `first ? second : third`.
const SELECT_BITS: u64 = 0xca;

impl Subtarget {
    pub(super) fn compare_lanes<'b>(self, e: Expr<'_, 'b>) -> Option<Value<'b>> {
        use Cond::*;
        let (x, y, cond, ty) = (e.args[0], e.args[1], e.cond(), e.ty);
        if is_mask(ty) {
            return Some(self.lowest_bits(e.redo(x.ty().as_int(), e.args)));
        }
        if ty != x.ty().as_int() {
            return Some(e.redo(x.ty().as_int(), e.args).sext(ty));
        }
        if ty.size() == 512 && self.has_evex(ty) {
            return Some(x.compare(cond, y).sext(ty));
        }
        if e.op == Op::SetCC && !self.has_integers(ty) {
            let ((low, high), (y_low, y_high)) = (x.halves(), y.halves());
            return Some(e.redo(ty.half(), &[low, y_low]).join(e.redo(ty.half(), &[high, y_high])));
        }
        let holds = |cond| x.compare_as(ty, cond, y);
        let (least, has) = (1i64 << (ty.bits() - 1), |op| e.builder.legality.is_legal(op, ty));
        // The constant one step away, unless that wraps.
        let next = |step: i64, end: i64| {
            y.constant().filter(|&y| (y ^ end) as u64 & ty.mask() != 0).map(|y| y.wrapping_add(step))
        };
        Some(match cond {
            FONe => holds(FUNe) & holds(FOrd),
            FUEq => holds(FOEq) | holds(FUno),
            Eq if ty.bits() == 64 && !self.has(Features::SSE41) => {
                let halves = x.lanes_of(Ty::I32).compare_as(vector(128, Ty::I32), Eq, y.lanes_of(Ty::I32));
                filled(halves & self.shuffle([halves; 2], |lane| Lane(0, lane ^ 1)), ty)
            }
            Lt if ty.bits() == 64 && !self.has(Features::SSE42) => self.greater_quadwords(y, x),
            Gt if ty.bits() == 64 && !self.has(Features::SSE42) => self.greater_quadwords(x, y),
            Eq | Lt | Gt => return None,
            Ge if let Some(below) = next(-1, least) => x.compare_as(ty, Gt, below),
            Le if let Some(above) = next(1, !least) => x.compare_as(ty, Lt, above),
            _ if !cond.is_signed() && cond != Ne && x.known().is_non_negative() && y.known().is_non_negative() => {
                holds(signed(cond))
            }
            ULt if let Some(below) = next(-1, 0).filter(|_| has(Op::UMin)) => {
                x.binary(Op::UMin, below).compare_as(ty, Eq, x)
            }
            UGt if let Some(above) = next(1, -1).filter(|_| has(Op::UMax)) => {
                x.binary(Op::UMax, above).compare_as(ty, Eq, x)
            }
            ULe if has(Op::UMin) => x.binary(Op::UMin, y).compare_as(ty, Eq, x),
            UGe if has(Op::UMax) => x.binary(Op::UMax, y).compare_as(ty, Eq, x),
            ULe if has(Op::USubSat) => x.binary(Op::USubSat, y).compare_as(ty, Eq, 0),
            UGe if has(Op::USubSat) => y.binary(Op::USubSat, x).compare_as(ty, Eq, 0),
            ULt | UGt if !has(Op::UMin) => (x ^ least).compare_as(ty, signed(cond), y ^ least),
            _ => !holds(cond.inverse()),
        })
    }

    /// The upper doublewords decide, unless they are equal. The lower ones compare as unsigned.
    fn greater_quadwords<'b>(self, x: Value<'b>, y: Value<'b>) -> Value<'b> {
        let (ty, dwords) = (x.ty(), vector(128, Ty::I32));
        let spread = |value: Value<'b>, half: usize| self.shuffle([value; 2], |lane| Lane(0, lane & !1 | half));
        let test = |x: Value<'b>, cond, y: Value<'b>| x.lanes_of(Ty::I32).compare_as(dwords, cond, y.lanes_of(Ty::I32));
        if x.constant() == Some(0) || y.constant() == Some(-1) {
            return filled(spread(test(x, Cond::Gt, y), 1), ty);
        }
        let (x, y) = (x ^ (1i64 << 31), y ^ (1i64 << 31));
        let greater = test(x, Cond::Gt, y);
        filled(spread(greater, 1) | spread(test(x, Cond::Eq, y), 1) & spread(greater, 0), ty)
    }

    pub(super) fn select_each<'b>(self, mask: Value<'b>, then: Value<'b>, otherwise: Value<'b>) -> Option<Value<'b>> {
        let (ty, lanes) = (then.ty(), then.ty().as_int());
        if mask.is_constant() && (ty.size() < 512 || !is_mask(mask.ty())) {
            let pick = |lane| Lane((lane_constant(mask, lane, mask.bits()) == Some(0)).into(), lane);
            return Some(self.shuffle([then, otherwise], pick));
        }
        if !is_mask(mask.ty()) || !self.has_evex(ty) {
            return Some(self.select_lanes(mask.sext(lanes), then, otherwise));
        }
        (ty.lane() == Ty::F16).then(|| mask.select(then.as_int(), otherwise.as_int()).bitcast(ty))
    }

    /// Each lane of `mask` is all ones or zero.
    pub(crate) fn select_lanes<'b>(self, mask: Value<'b>, then: Value<'b>, otherwise: Value<'b>) -> Value<'b> {
        if let Some((inverse, -1)) = mask.with_constant(Op::Xor) {
            return self.select_lanes(inverse, otherwise, then);
        }
        let (ty, x, y) = (mask.ty(), then.bitcast(mask.ty()), otherwise.bitcast(mask.ty()));
        let has_blend = self.has(Features::SSE41) && (ty.bits() >= 32 || self.has_integers(ty));
        let result = match (x.constant(), y.constant()) {
            (_, Some(0)) => mask & x,
            (Some(0), _) => !mask & y,
            (Some(-1), _) => mask | y,
            _ if ty.size() == 512 && self.has_evex(ty) => mask.compare(Cond::Lt, 0).select(x, y),
            _ if ty.size() == 512 => apply(node::TERNARY_LOGIC, vector(512, Ty::I64), &[mask, x, y], SELECT_BITS),
            _ if has_blend && ty.bits() == 16 => {
                apply(node::BLEND_BY_SIGN, vector(ty.size(), Ty::I8), &[y, x, mask], 0)
            }
            _ if has_blend => apply(node::BLEND_BY_SIGN, ty, &[y, x, signs_behind(mask)], 0),
            _ => mask & x | !mask & y,
        };
        result.bitcast(then.ty())
    }
}

fn signed(cond: Cond) -> Cond {
    [Cond::Lt, Cond::Ge, Cond::Gt, Cond::Le].into_iter().find(|signed| signed.unsigned() == cond).unwrap_or(cond)
}

/// Truth values that were computed in narrower lanes.
pub(super) fn filled(value: Value<'_>, ty: Ty) -> Value<'_> {
    value.bitcast(ty).assume_extended(Extension::Sign, 1)
}

/// A value with the same signs as `mask`.
fn signs_behind(mask: Value<'_>) -> Value<'_> {
    let is_sign_test =
        mask.op() == Op::SetCC && Cond::decode(mask.imm()) == Cond::Lt && mask.arg(1).constant() == Some(0);
    if is_sign_test || mask.op() == Op::AShr { mask.arg(0) } else { mask }
}
