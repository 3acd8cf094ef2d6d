//! Atomic instructions and fences.

use litdiff_ir::{self as ir, Ordering, RmwOp};
use smallvec::smallvec;

use super::atom::{Atom, function_for, node_for, updated};
use super::{FunctionBuilder, Result};
use crate::dag::{Cond, Extension, Memory, Op, Scope, Value, Values};
use crate::{Ty, Unsupported};

impl<'b> FunctionBuilder<'b> {
    /// Runs `body`, between fences if the target's instructions lack the ordering.
    fn atomically<T>(
        &self,
        pointer: ir::Value,
        ty: Ty,
        access: ir::Access,
        (reads, writes): (bool, bool),
        body: impl FnOnce(Atom<'b>) -> T,
    ) -> Result<T> {
        if ty.size() < 8 || !ty.size().is_power_of_two() {
            return Err(Unsupported(format!("an atomic access to {ty}")));
        }
        let (address, space) = self.pointer(pointer)?;
        let (align, widths) = (access.align.map_or(ty.bytes().into(), ir::Align::bytes), self.target.atomic_widths());
        let (ordering, scope) = (access.ordering, self.scope(access.scope)?);
        let memory = Memory { ordering, scope, ..Memory::new(Ty::int(ty.size()), align, space) };
        let is_native = ty.size() <= *widths.end() && align >= ty.bytes().into();
        let atom = Atom { address, memory, is_native, narrowest: *widths.start() };
        if !is_native || self.target.orders_atomic(memory) {
            return Ok(body(atom));
        }
        let fence = |is_needed: bool, ordering| {
            let fence = Memory { ty: Ty::VOID, ordering, ..memory };
            is_needed.then(|| self.b.node(Op::Fence, Ty::VOID, &[], fence.encode()))
        };
        let is_total = ordering == Some(Ordering::SeqCst);
        fence(is_total || writes && memory.releases(), if is_total { ordering } else { Some(Ordering::Release) });
        let result = body(Atom { memory: Memory { ordering: Some(Ordering::Monotonic), ..memory }, ..atom });
        fence(reads && memory.acquires(), Some(Ordering::Acquire));
        Ok(result)
    }

    fn scope(&self, scope: ir::SyncScope) -> Result<Scope> {
        let name = &*self.source.module.sync_scopes[scope];
        Ok(match name.trim_end_matches("one-as").trim_end_matches('-') {
            "" => Scope::System,
            "agent" | "device" => Scope::Device,
            "cluster" => Scope::Cluster,
            "workgroup" | "block" => Scope::Group,
            "wavefront" => Scope::Wave,
            "singlethread" => Scope::Thread,
            _ => return Err(Unsupported(format!("the synchronization scope \"{name}\""))),
        })
    }

    pub(super) fn atomic_load(&self, ty: Ty, pointer: ir::Value, access: ir::Access) -> Result<Value<'b>> {
        self.atomically(pointer, ty, access, (true, false), |atom| atom.load().bitcast(ty))
    }

    pub(super) fn atomic_store(&self, value: Value<'b>, pointer: ir::Value, access: ir::Access) -> Result<()> {
        self.atomically(pointer, value.ty(), access, (false, true), |atom| {
            atom.store(value.bitcast(atom.memory.ty));
            if atom.is_native && access.ordering == Some(Ordering::SeqCst) && self.target.fences_sequential_stores() {
                self.b.node(Op::Fence, Ty::VOID, &[], Memory { ty: Ty::VOID, ..atom.memory }.encode());
            }
        })
    }

    pub(super) fn fence(&self, ordering: Ordering, scope: ir::SyncScope) -> Result<()> {
        let scope = self.scope(scope)?;
        let fence =
            Memory { ordering: (scope != Scope::Thread).then_some(ordering), scope, ..Memory::new(Ty::VOID, 1, 0) };
        self.b.node(Op::Fence, Ty::VOID, &[], fence.encode());
        Ok(())
    }

    /// The old value, and whether it was replaced.
    pub(super) fn compare_exchange(
        &self,
        [pointer, expected, new]: [ir::Value; 3],
        access: ir::Access,
        failure: Ordering,
    ) -> Result<Values<'b>> {
        let ordering = Some(match (access.ordering, failure) {
            (_, Ordering::SeqCst) => Ordering::SeqCst,
            (Some(Ordering::Release), Ordering::Acquire) => Ordering::AcqRel,
            (Some(Ordering::Monotonic) | None, failure) => failure,
            (Some(success), _) => success,
        });
        let (expected, new) = (self.value(expected)?, self.value(new)?);
        let old =
            self.atomically(pointer, new.ty(), ir::Access { ordering, ..access }, (true, true), |atom| {
                match atom.is_narrow() {
                    true => atom.update(|old| old.compare(Cond::Eq, expected).select(new, old)),
                    false => atom.compare_swap(expected, new),
                }
            })?;
        Ok(smallvec![old, old.compare(Cond::Eq, expected)])
    }

    pub(super) fn atomic_update(
        &self,
        op: RmwOp,
        [pointer, operand]: [ir::Value; 2],
        access: ir::Access,
        is_used: bool,
    ) -> Result<Value<'b>> {
        let operand = self.value(operand)?;
        let (ty, int) = (operand.ty(), Ty::int(operand.ty().size()));
        self.atomically(pointer, ty, access, (true, true), |atom| {
            if let Some(name) = function_for(op).filter(|_| atom.has_sized_calls()) {
                return atom.sized_call(name, int, &[operand.bitcast(int)], &[atom.memory.ordering]).bitcast(ty);
            }
            if !atom.is_narrow() || !matches!(op, RmwOp::And | RmwOp::Or | RmwOp::Xor) || ty != int {
                return self.update_in_place(atom, op, operand, is_used);
            }
            // Zeros leave the rest of the word as it is, or for `and` ones.
            let (word, shift) = atom.in_word();
            let placed = |bits: Value<'b>| bits.zext(word.memory.ty).shl(shift);
            let operand = if op == RmwOp::And { !placed(!operand) } else { placed(operand) };
            self.update_in_place(word, op, operand, is_used).lshr(shift).resize(ty)
        })
    }

    fn update_in_place(&self, atom: Atom<'b>, op: RmwOp, operand: Value<'b>, is_used: bool) -> Value<'b> {
        let (ty, int) = (operand.ty(), atom.memory.ty);
        let exists = |&op: &Op| {
            let memory = if op == Op::AtomicSwap { atom.memory } else { Memory { ty, ..atom.memory } };
            atom.is_native && !atom.is_narrow() && self.target.has_atomic(op, memory, is_used)
        };
        let Some(op) = node_for(op).filter(exists) else {
            return atom.update(|old| updated(op, old.bitcast(ty), operand).bitcast(int)).bitcast(ty);
        };
        let extension = match op {
            Op::AtomicSMin | Op::AtomicSMax => Extension::Sign,
            Op::AtomicUMin | Op::AtomicUMax => Extension::Zero,
            _ => Extension::Any,
        };
        atom.node(op, &[atom.widened(operand.bitcast(int), extension)]).bitcast(ty)
    }
}
