//! What follows from a target's [`Legality`].

use super::legality::{Action, Legality, Query, TypeAction, VectorUnit};
use crate::Ty;
use crate::dag::Op;
use crate::ty::Kind;

impl dyn Legality + '_ {
    pub fn has_type(&self, ty: Ty) -> bool {
        ty == Ty::VOID || ty == Ty::FLAGS || self.legal_types().contains(&ty)
    }

    /// The widest integers that instructions, a lowering or the runtime library divide and convert.
    pub(crate) fn widest_arithmetic(&self) -> u32 {
        self.pointer_type().bits() * if self.has_runtime_library() { 2 } else { 1 }
    }

    /// The smallest legal type that `fits`.
    pub(crate) fn smallest_type(&self, fits: impl Fn(Ty) -> bool) -> Option<Ty> {
        self.legal_types().iter().copied().filter(|&legal| fits(legal)).min_by_key(|legal| legal.size())
    }

    pub(crate) fn type_action(&self, ty: Ty) -> TypeAction {
        if self.has_type(ty) {
            TypeAction::Legal
        } else if let Some(action) = self.own_type_action(ty) {
            action
        } else if ty.is_vector() {
            self.vector_action(ty)
        } else if ty.is_float() {
            TypeAction::Soften
        } else {
            match self.smallest_type(|legal| legal.is_int() && !legal.is_vector() && legal.bits() > ty.bits()) {
                Some(wider) => TypeAction::Promote(wider),
                None if ty.bits().is_power_of_two() => TypeAction::Expand,
                None => TypeAction::Promote(Ty::int(ty.bits().next_power_of_two())),
            }
        }
    }

    fn vector_action(&self, ty: Ty) -> TypeAction {
        let has_lanes = |lane: Ty| self.legal_types().iter().any(|legal| legal.is_vector() && legal.lane() == lane);
        let is_native = has_lanes(ty.lane());
        if ty.lanes() == 1 {
            return TypeAction::Scalarize;
        }
        if ty.is_float() && !is_native && has_lanes(ty.lane().as_int()) {
            return TypeAction::Soften;
        }
        if !ty.lanes().is_power_of_two() {
            return TypeAction::Widen(ty.vector(ty.lanes().next_power_of_two()));
        }
        let longer = self.smallest_type(|legal| legal.lane() == ty.lane() && legal.lanes() > ty.lanes());
        let promotes = match self.vector_unit() {
            VectorUnit::None => false,
            VectorUnit::AddsLanes => !is_native,
            VectorUnit::PromotesLanes => !is_native || longer.is_some(),
        };
        let is_wider = |legal: Ty| legal.is_int() && legal.lanes() == ty.lanes() && legal.bits() > ty.bits();
        let wider = (promotes && ty.is_int()).then(|| self.smallest_type(is_wider)).flatten();
        wider.map(TypeAction::Promote).or(longer.map(TypeAction::Widen)).unwrap_or(TypeAction::Split)
    }

    /// Whether values of this type end up in a vector unit.
    pub(crate) fn is_vectorized(&self, ty: Ty) -> bool {
        ty.is_vector() && self.vector_unit() != VectorUnit::None && self.final_type(ty).is_vector()
    }

    /// The type where the legalization of `ty` ends.
    pub fn final_type(&self, ty: Ty) -> Ty {
        match self.type_action(ty) {
            TypeAction::Legal => ty,
            TypeAction::Promote(next) | TypeAction::Widen(next) => self.final_type(next),
            TypeAction::Expand | TypeAction::Split => self.final_type(ty.half()),
            TypeAction::Soften => self.final_type(ty.as_int()),
            TypeAction::Scalarize => self.final_type(ty.lane()),
        }
    }

    /// The action for an operation that works in `ty` and whose other type is the usual one.
    fn usual_action(&self, op: Op, ty: Ty) -> Option<Action> {
        let has_amount = op.info(self.target_ops()).second_type > 0 && !ty.is_vector();
        let second = if has_amount { self.shift_amount_type() } else { ty };
        let second = if matches!(op, Op::Splat | Op::FirstLane | Op::BuildVector | Op::InsertLane) {
            self.final_type(ty.lane())
        } else {
            second
        };
        self.has_type(ty).then(|| self.action(Query { op, ty, second, imm: 0, constant: None }))
    }

    /// Whether an instruction does `op` in `ty`.
    pub fn is_legal(&self, op: Op, ty: Ty) -> bool {
        matches!(self.usual_action(op, ty), Some(Action::Legal | Action::Retype(_)))
    }

    /// Whether the target has `op` at the type where the legalization of `ty` ends.
    pub(crate) fn supports_in_the_end(&self, op: Op, ty: Ty) -> bool {
        self.supports(op, self.final_type(ty))
    }

    /// Whether the target has `op` in `ty`: as it is, its own way, or in vectors of another length.
    pub(crate) fn supports(&self, op: Op, ty: Ty) -> bool {
        match self.usual_action(op, ty) {
            Some(Action::Narrow) => ty.is_vector() && self.supports_in_the_end(op, ty.half()),
            None | Some(Action::Promote(_) | Action::Expand | Action::Libcall) => false,
            Some(_) => true,
        }
    }

    /// Whether the table has anything better for `op` on these very types than to expand it or make a call.
    pub(crate) fn offers(&self, op: Op, ty: Ty, second: Ty, imm: u64) -> bool {
        let action = || self.action(Query { op, ty, second, imm, constant: None });
        self.has_type(ty) && self.has_type(second) && !matches!(action(), Action::Expand | Action::Libcall)
    }

    /// Whether instructions do the conversion between these scalars, or between vectors of any length with their lanes.
    pub(crate) fn converts(&self, op: Op, to: Ty, from: Ty) -> bool {
        let is_like_result = |legal: &&Ty| legal.is_vector() == to.is_vector() && legal.lane() == to.lane();
        self.legal_types().iter().filter(is_like_result).any(|&to| {
            let query = Query { op, ty: to, second: to.with_lane(from), imm: 0, constant: None };
            self.offers(op, to, query.second, 0) && self.action(query) != Action::Custom
        })
    }
}

/// Quick answers to what legalization asks about each node.
pub(crate) struct LegalTypes<'a> {
    legality: &'a dyn Legality,
    /// For each kind of scalar, the sum of its legal widths.
    widths: [u32; 4],
    for_truths: TypeAction,
}

impl<'a> LegalTypes<'a> {
    pub(crate) fn new(legality: &'a dyn Legality) -> Self {
        let mut widths = [0; 4];
        widths[Kind::Void as usize] = u32::MAX;
        for ty in legality.legal_types().iter().filter(|ty| !ty.is_vector()) {
            widths[ty.kind() as usize] |= ty.bits();
        }
        LegalTypes { legality, widths, for_truths: legality.type_action(Ty::I1) }
    }

    #[inline]
    pub(crate) fn has(&self, ty: Ty) -> bool {
        if ty.is_vector() {
            return self.legality.has_type(ty);
        }
        let bits = ty.bits();
        bits & (bits.wrapping_sub(1) | !self.widths[ty.kind() as usize]) == 0
    }

    #[inline]
    pub(crate) fn action(&self, ty: Ty) -> TypeAction {
        match ty {
            _ if self.has(ty) => TypeAction::Legal,
            Ty::I1 => self.for_truths,
            _ => self.legality.type_action(ty),
        }
    }
}
