//! Atomic operations: a node where the target has one, else a loop around compare-and-swap, else a call.

use litdiff_ir::{self as ir, Ordering, RmwOp};
use smallvec::smallvec;

use super::{FunctionBuilder, Result};
use crate::dag::{Builder, Cond, Edge, Extension, Memory, Op, Scope, Value, Values};
use crate::{Ty, Unsupported};

/// An atomic access to an integer.
#[derive(Clone, Copy)]
struct Atom<'b> {
    address: Value<'b>,
    memory: Memory,
    /// The target has accesses of this size and alignment.
    is_native: bool,
    /// The narrowest that it can compare and swap, in bits.
    narrowest: u32,
}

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

impl<'b> Atom<'b> {
    fn is_narrow(self) -> bool {
        self.is_native && self.memory.ty.bits() < self.narrowest
    }

    /// Replaces the value by what `change` makes of it, in a loop around compare-and-swap. Gives the old one.
    fn update(self, change: impl Fn(Value<'b>) -> Value<'b>) -> Value<'b> {
        if !self.is_narrow() {
            return self.repeat(change);
        }
        let ((around, shift), ty) = (self.in_word(), self.memory.ty);
        let (word, part) = (around.memory.ty, |whole: Value<'b>| whole.lshr(shift).resize(ty));
        let kept = !shift.builder().low_mask(word, ty.bits()).shl(shift);
        part(around.repeat(|old| old & kept | change(part(old)).zext(word).shl(shift)))
    }

    /// The word around a narrow value, and the bit at which that starts in it.
    fn in_word(self) -> (Atom<'b>, Value<'b>) {
        let (b, ty, word) = (self.address.builder(), self.memory.ty, Ty::int(self.narrowest));
        let is_aligned = self.memory.align >= word.bytes().into();
        let byte = self.address & if is_aligned { 0 } else { word.bytes() - 1 };
        let address = if is_aligned { self.address } else { self.address & -i64::from(word.bytes()) };
        let place = if b.legality.is_big_endian() { byte ^ (word.bytes() - ty.bytes()) } else { byte };
        let shift = place.resize(b.legality.shift_amount_type()).shl(3);
        (Atom { address, memory: Memory { ty: word, align: word.bytes().into(), ..self.memory }, ..self }, shift)
    }

    fn repeat(self, change: impl Fn(Value<'b>) -> Value<'b>) -> Value<'b> {
        let b = self.address.builder();
        let (again, done) = (b.new_block(), b.new_block());
        let guess = self.address.load(Memory { ordering: None, ..self.memory });
        b.end_block([Edge { target: again, args: smallvec![guess.id()] }]);
        b.start_block(again);
        let expected = b.param(self.memory.ty);
        let old = self.compare_swap(expected, change(expected));
        b.node(Op::BranchIf, Ty::VOID, &[old.compare(Cond::Ne, expected)], 0);
        b.end_block([Edge { target: again, args: smallvec![old.id()] }, Edge::to(done)]);
        b.start_block(done);
        old
    }

    /// The type of the node. One that is wider than a register is left to the target's `lower_types`.
    fn held_as(self) -> Ty {
        self.address.legality().final_type(self.memory.ty).max(self.memory.ty)
    }

    fn widened(self, value: Value<'b>, extension: Extension) -> Value<'b> {
        value.extend(extension, self.held_as())
    }

    fn node(self, op: Op, operands: &[Value<'b>]) -> Value<'b> {
        let (b, args) = (self.address.builder(), [&[self.address], operands].concat());
        b.node(op, self.held_as(), &args, self.memory.encode()).resize(self.memory.ty)
    }

    fn load(self) -> Value<'b> {
        if self.is_native {
            return self.node(Op::AtomicLoad, &[]);
        }
        if self.has_sized_calls() {
            return self.sized_call("load", self.memory.ty, &[], &[self.memory.ordering]);
        }
        self.call("__atomic_load", &[self.address.builder().undef(self.memory.ty)], &[self.memory.ordering])
    }

    fn store(self, value: Value<'b>) {
        if self.is_native {
            let args = [self.widened(value, Extension::Any), self.address];
            value.builder().node(Op::AtomicStore, Ty::VOID, &args, self.memory.encode());
        } else if self.has_sized_calls() {
            self.sized_call("store", Ty::VOID, &[value], &[self.memory.ordering]);
        } else {
            self.call("__atomic_store", &[value], &[self.memory.ordering]);
        }
    }

    fn compare_swap(self, expected: Value<'b>, new: Value<'b>) -> Value<'b> {
        if self.is_native {
            let operands = [self.widened(expected, Extension::Any), self.widened(new, Extension::Any)];
            return self.node(Op::AtomicCompareSwap, &operands);
        }
        let failure = self.memory.ordering.map(|success| match success {
            Ordering::Release => Ordering::Monotonic,
            Ordering::AcqRel => Ordering::Acquire,
            same => same,
        });
        if self.has_sized_calls() {
            let (ty, orderings) = (self.memory.ty, [self.memory.ordering, failure]);
            let (seen, memory) =
                (new.builder().stack_temporary(ty.bytes(), ty.bytes()), Memory::new(ty, ty.bytes().into(), 0));
            seen.store(expected, memory);
            self.sized_call("compare_exchange", Ty::VOID, &[seen, new], &orderings);
            return seen.load(memory);
        }
        self.call("__atomic_compare_exchange", &[expected, new], &[self.memory.ordering, failure])
    }

    fn has_sized_calls(self) -> bool {
        !self.is_native
            && self.memory.ty.bits() <= 2 * self.address.bits()
            && self.memory.align >= self.memory.ty.bytes().into()
    }

    /// Calls the function of libatomic for this size.
    fn sized_call(self, name: &str, result: Ty, values: &[Value<'b>], orderings: &[Option<Ordering>]) -> Value<'b> {
        let b = self.address.builder();
        let values = values.iter().map(|value| value.zext(Ty::int(value.bits().max(32))));
        let args: Values = [self.address]
            .into_iter()
            .chain(values)
            .chain(orderings.iter().map(|&ordering| number(b, ordering)))
            .collect();
        b.legality.call_runtime(b, &format!("__atomic_{name}_{}", self.memory.ty.bytes()), result, &args)
    }

    /// Calls a function of libatomic, which takes values by address. Gives what it leaves of the first.
    fn call(self, name: &str, values: &[Value<'b>], orderings: &[Option<Ordering>]) -> Value<'b> {
        let (b, ty) = (self.address.builder(), self.memory.ty);
        let (mut args, memory) = (vec![self.address.like(ty.bytes().into()), self.address], Memory::new(ty, 16, 0));
        for &value in values {
            args.push(b.stack_temporary(ty.bytes(), 16));
            args[args.len() - 1].store(value, memory);
        }
        args.extend(orderings.iter().map(|&ordering| number(b, ordering)));
        b.legality.call_runtime(b, name, Ty::VOID, &args);
        args[2].load(memory)
    }
}

/// An ordering as C numbers it.
fn number<'b>(b: &'b Builder<'b>, ordering: Option<Ordering>) -> Value<'b> {
    let number = match ordering {
        Some(Ordering::Acquire) => 2,
        Some(Ordering::Release) => 3,
        Some(Ordering::AcqRel) => 4,
        Some(Ordering::SeqCst) => 5,
        _ => 0,
    };
    b.constant(Ty::I32, number)
}

fn function_for(op: RmwOp) -> Option<&'static str> {
    Some(match op {
        RmwOp::Xchg => "exchange",
        RmwOp::Add => "fetch_add",
        RmwOp::Sub => "fetch_sub",
        RmwOp::And => "fetch_and",
        RmwOp::Nand => "fetch_nand",
        RmwOp::Or => "fetch_or",
        RmwOp::Xor => "fetch_xor",
        _ => return None,
    })
}

fn node_for(op: RmwOp) -> Option<Op> {
    Some(match op {
        RmwOp::Xchg => Op::AtomicSwap,
        RmwOp::Add => Op::AtomicAdd,
        RmwOp::Sub => Op::AtomicSub,
        RmwOp::And => Op::AtomicAnd,
        RmwOp::Nand => Op::AtomicNand,
        RmwOp::Or => Op::AtomicOr,
        RmwOp::Xor => Op::AtomicXor,
        RmwOp::Max => Op::AtomicSMax,
        RmwOp::Min => Op::AtomicSMin,
        RmwOp::UMax => Op::AtomicUMax,
        RmwOp::UMin => Op::AtomicUMin,
        RmwOp::FAdd => Op::AtomicFAdd,
        RmwOp::FMin => Op::AtomicFMin,
        RmwOp::FMax => Op::AtomicFMax,
        RmwOp::UIncWrap => Op::AtomicUIncWrap,
        RmwOp::UDecWrap => Op::AtomicUDecWrap,
        _ => return None,
    })
}

fn updated<'b>(op: RmwOp, old: Value<'b>, operand: Value<'b>) -> Value<'b> {
    let apply = |op| old.binary(op, operand);
    match op {
        RmwOp::Xchg => operand,
        RmwOp::Add => old + operand,
        RmwOp::Sub => old - operand,
        RmwOp::And => old & operand,
        RmwOp::Nand => !(old & operand),
        RmwOp::Or => old | operand,
        RmwOp::Xor => old ^ operand,
        RmwOp::Max => apply(Op::SMax),
        RmwOp::Min => apply(Op::SMin),
        RmwOp::UMax => apply(Op::UMax),
        RmwOp::UMin => apply(Op::UMin),
        RmwOp::FAdd => apply(Op::FAdd),
        RmwOp::FSub => apply(Op::FSub),
        RmwOp::FMax => apply(Op::FMaxNum),
        RmwOp::FMin => apply(Op::FMinNum),
        RmwOp::FMaximum => apply(Op::FMaximum),
        RmwOp::FMinimum => apply(Op::FMinimum),
        RmwOp::UIncWrap => old.compare(Cond::UGe, operand).select(old.like(0), old + 1),
        RmwOp::UDecWrap => (old.compare(Cond::Eq, 0) | old.compare(Cond::UGt, operand)).select(operand, old - 1),
        RmwOp::USubCond => old.compare(Cond::UGe, operand).select(old - operand, old),
        RmwOp::USubSat => apply(Op::USubSat),
    }
}
