//! One atomic access: a node where the target has one, else a loop around compare-and-swap, else a call.

use litdiff_ir::{Ordering, RmwOp};
use smallvec::smallvec;

use crate::Ty;
use crate::dag::{Builder, Cond, Edge, Extension, Memory, Op, Value, Values};

/// An atomic access to an integer.
#[derive(Clone, Copy)]
pub(super) struct Atom<'b> {
    pub(super) address: Value<'b>,
    pub(super) memory: Memory,
    /// The target has accesses of this size and alignment.
    pub(super) is_native: bool,
    /// The narrowest that it can compare and swap, in bits.
    pub(super) narrowest: u32,
}

impl<'b> Atom<'b> {
    pub(super) fn is_narrow(self) -> bool {
        self.is_native && self.memory.ty.bits() < self.narrowest
    }

    /// Replaces the value by what `change` makes of it, in a loop around compare-and-swap. Gives the old one.
    pub(super) fn update(self, change: impl Fn(Value<'b>) -> Value<'b>) -> Value<'b> {
        if !self.is_narrow() {
            return self.repeat(change);
        }
        let ((around, shift), ty) = (self.in_word(), self.memory.ty);
        let (word, part) = (around.memory.ty, |whole: Value<'b>| whole.lshr(shift).resize(ty));
        let kept = !shift.builder().low_mask(word, ty.bits()).shl(shift);
        part(around.repeat(|old| old & kept | change(part(old)).zext(word).shl(shift)))
    }

    /// The word around a narrow value, and the bit at which that starts in it.
    pub(super) fn in_word(self) -> (Atom<'b>, Value<'b>) {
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

    pub(super) fn widened(self, value: Value<'b>, extension: Extension) -> Value<'b> {
        value.extend(extension, self.held_as())
    }

    pub(super) fn node(self, op: Op, operands: &[Value<'b>]) -> Value<'b> {
        let (b, args) = (self.address.builder(), [&[self.address], operands].concat());
        b.node(op, self.held_as(), &args, self.memory.encode()).resize(self.memory.ty)
    }

    pub(super) fn load(self) -> Value<'b> {
        if self.is_native {
            return self.node(Op::AtomicLoad, &[]);
        }
        if self.has_sized_calls() {
            return self.sized_call("load", self.memory.ty, &[], &[self.memory.ordering]);
        }
        self.call("__atomic_load", &[self.address.builder().undef(self.memory.ty)], &[self.memory.ordering])
    }

    pub(super) fn store(self, value: Value<'b>) {
        if self.is_native {
            let args = [self.widened(value, Extension::Any), self.address];
            value.builder().node(Op::AtomicStore, Ty::VOID, &args, self.memory.encode());
        } else if self.has_sized_calls() {
            self.sized_call("store", Ty::VOID, &[value], &[self.memory.ordering]);
        } else {
            self.call("__atomic_store", &[value], &[self.memory.ordering]);
        }
    }

    pub(super) fn compare_swap(self, expected: Value<'b>, new: Value<'b>) -> Value<'b> {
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

    pub(super) fn has_sized_calls(self) -> bool {
        !self.is_native
            && self.memory.ty.bits() <= 2 * self.address.bits()
            && self.memory.align >= self.memory.ty.bytes().into()
    }

    /// Calls the function of libatomic for this size.
    pub(super) fn sized_call(
        self,
        name: &str,
        result: Ty,
        values: &[Value<'b>],
        orderings: &[Option<Ordering>],
    ) -> Value<'b> {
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

pub(super) fn function_for(op: RmwOp) -> Option<&'static str> {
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

pub(super) fn node_for(op: RmwOp) -> Option<Op> {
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

pub(super) fn updated<'b>(op: RmwOp, old: Value<'b>, operand: Value<'b>) -> Value<'b> {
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
