//! Integers in a wider type.

use super::compare::as_truth;
use super::{TypeAction, expand, with_last, wrap};
use crate::Ty;
use crate::dag::{Cond, Expr, Extension, Op, Value, Values};

/// A narrow value in a wide type. It is opaque, so that a rule has to say what it needs in the upper bits.
#[derive(Clone, Copy)]
pub(super) struct Promoted<'b> {
    wide: Value<'b>,
    bits: u32,
}

impl<'b> Promoted<'b> {
    pub(super) fn new(narrow: Value<'b>, wide: Ty) -> Self {
        // A mask stays one at no cost, which spares its users the extension.
        let wide = match carrier(narrow) {
            Some(mask) if is_mask(mask) => known_mask(mask.sext(wide)),
            _ if narrow.is_constant() && wide.is_vector() => narrow.sext(wide),
            _ => narrow.resize(wide),
        };
        Promoted { wide, bits: narrow.bits() }
    }

    /// Garbage in the upper bits.
    pub(super) fn any(self) -> Value<'b> {
        self.wide
    }

    fn sext(self) -> Value<'b> {
        self.extended(Extension::Sign)
    }

    fn zext(self) -> Value<'b> {
        self.extended(Extension::Zero)
    }

    pub(super) fn extended(self, extension: Extension) -> Value<'b> {
        let is_done = self.wide.known().is_extended(extension, self.bits);
        if is_done { self.wide } else { self.wide.extend_in_place(extension, self.bits) }
    }

    /// How many bits promotion added.
    fn added(self) -> u32 {
        self.wide.bits() - self.bits
    }

    /// The value in the upper bits, with zeros below.
    pub(super) fn at_top(self) -> Value<'b> {
        self.any().shl(self.added())
    }
}

/// The vector that a vector of `i1` wraps.
pub(super) fn carrier(value: Value<'_>) -> Option<Value<'_>> {
    let is_wrapper = value.ty().is_vector() && value.bits() == 1 && !value.legality().has_type(value.ty());
    value.of(Op::Trunc).filter(|_| is_wrapper).map(|[wide]| wide)
}

fn is_mask(value: Value<'_>) -> bool {
    value.known().is_extended(Extension::Sign, 1)
}

/// `mask` has only zeros or only ones in each lane, which the target's own operations may hide.
pub(super) fn known_mask(mask: Value<'_>) -> Value<'_> {
    if is_mask(mask) { mask } else { mask.assume_extended(Extension::Sign, 1) }
}

/// Does an operation whose result has too narrow a type in `wide`.
pub(super) fn result<'b>(e: Expr<'_, 'b>, wide: Ty) -> Value<'b> {
    use Op::*;
    let arg = |index: usize| Promoted::new(e.args[index], wide);
    let on_all = |extend: fn(Promoted<'b>) -> Value<'b>| {
        e.redo(wide, &(0..e.args.len()).map(|index| extend(arg(index))).collect::<Values>())
    };
    let (legality, bits) = (e.builder.legality, e.ty.bits());
    let promoted = match e.op {
        Add | Sub | Mul | And | Or | Xor | Freeze | SExtInReg => on_all(Promoted::any),
        SDiv | SRem | Abs | AbdS | AvgFloorS | AvgCeilS => on_all(Promoted::sext),
        UDiv | URem | AbdU | AvgFloorU | AvgCeilU | USubSat => on_all(Promoted::zext),
        SMin | SMax | UMin | UMax => min_max(e.op, arg(0), arg(1)),
        SAddSat | SSubSat | UAddSat if legality.supports(e.op, wide) => on_all(Promoted::at_top).ashr(arg(0).added()),
        SAddSat => clamp(arg(0).sext() + arg(1).sext(), Extension::Sign, bits),
        SSubSat => clamp(arg(0).sext() - arg(1).sext(), Extension::Sign, bits),
        UAddSat => clamp(arg(0).zext() + arg(1).zext(), Extension::Zero, bits),
        MulHighS if wide.bits() >= 2 * bits => (arg(0).sext() * arg(1).sext()).ashr(bits),
        MulHighU if wide.bits() >= 2 * bits => (arg(0).zext() * arg(1).zext()).lshr(bits),
        MulHighS => arg(0).at_top().binary(e.op, arg(1).sext()),
        MulHighU => arg(0).at_top().binary(e.op, arg(1).zext()),
        Shl => arg(0).any().shl(amount_for(e.args[1], wide)),
        LShr => arg(0).zext().lshr(amount_for(e.args[1], wide)),
        AShr => arg(0).sext().ashr(amount_for(e.args[1], wide)),
        FShl | FShr => funnel_shift(e.op, arg(0), arg(1), e.args[2]),
        RotL | RotR => funnel_shift(if e.op == RotL { FShl } else { FShr }, arg(0), arg(0), e.args[1]),
        BSwap | BitReverse if e.op == BitReverse || wide.bits().is_multiple_of(8) => {
            on_all(Promoted::any).lshr(arg(0).added())
        }
        VSelect if e.args[0].bits() > 1 => e.args[0].sext(wide).select(arg(1).any(), arg(2).any()),
        Select | VSelect => e.args[0].select(arg(1).any(), arg(2).any()),
        Trunc | AssertZExt | AssertSExt => arg(0).any(),
        // A select of truths becomes logic, which must not trust the bits of a value that was out of range.
        FloatToSInt | FloatToUInt if bits == 1 => e.args[0].convert(FloatToSInt, wide),
        FloatToSInt => e.redo(wide, e.args).assume_extended(Extension::Sign, bits),
        FloatToUInt => e.args[0].convert(FloatToSInt, wide).assume_extended(Extension::Zero, bits),
        FloatToSIntSat | FloatToUIntSat if legality.converts(e.op, wide, e.args[0].ty()) => {
            clamp(e.redo(wide, e.args), if e.op == FloatToSIntSat { Extension::Sign } else { Extension::Zero }, bits)
        }
        ZExt | SExt | AnyExt | ZExtLow | SExtLow | ExtractLane | ExtractAt | SignBits => e.redo(wide, e.args),
        op if op.is_predicate() || op.is_bit_count() || op.reduced().is_some() => e.redo(wide, e.args),
        Load => e.args[0].load_extended(wide, e.memory().extension.unwrap_or(Extension::Any), e.memory()),
        _ => return expand::expand(e),
    };
    if e.ty.is_vector() { promoted.resize(e.ty) } else { wrap(Trunc, e.ty, &[promoted]) }
}

/// Gives the first operand whose type is too narrow the type `wide`.
pub(super) fn operand<'b>(e: Expr<'_, 'b>, wide: Ty) -> Value<'b> {
    use Op::*;
    let arg = |index: usize| Promoted::new(e.args[index], wide);
    let has_narrow_carry = matches!(e.op, AddCarry | SubBorrow | CarryOut | BorrowOut | LessOut)
        && e.builder.legality.has_type(e.args[0].ty())
        && !e.builder.legality.has_type(e.args[2].ty());
    match e.op {
        ZExt => arg(0).zext().zext(e.ty),
        SExt => arg(0).sext().sext(e.ty),
        SIntToFloat => arg(0).sext().convert(SIntToFloat, e.ty),
        UIntToFloat if e.builder.legality.converts(e.op, e.ty, wide) => arg(0).zext().convert(e.op, e.ty),
        UIntToFloat => arg(0).zext().convert(SIntToFloat, e.ty),
        SetCC => {
            let is_signed = |index| arg(index).any().known().is_extended(Extension::Sign, e.args[0].bits());
            // Sign extension keeps the unsigned order too.
            let extension =
                if e.cond().is_signed() || is_signed(0) && is_signed(1) { Extension::Sign } else { Extension::Zero };
            let truth = arg(0).extended(extension).compare(e.cond(), arg(1).extended(extension));
            as_truth(truth, e.ty)
        }
        SAddO | SSubO | SMulO | UAddO | UMulO => as_truth(overflow(e.op, arg(0), arg(1)), e.ty),
        _ if e.op.is_bit_count() && wide.is_vector() => bit_count(e.op, wide, arg(0)).zext(e.ty),
        _ if e.op.is_bit_count() => bit_count(e.op, e.ty, arg(0)),
        _ if e.op.has_amount() || has_narrow_carry => with_last(e, |last| Promoted::new(last, wide).zext()),
        Select => arg(0).zext().select(e.args[1], e.args[2]),
        BranchIf => e.redo(e.ty, &[arg(0).zext()]),
        Store | InsertLane | InsertAt | BuildVector | Splat | FirstLane => {
            let data = usize::from(matches!(e.op, InsertLane | InsertAt));
            let is_data = |index| e.op == BuildVector || index == data;
            let args = (0..e.args.len()).map(|index| if is_data(index) { arg(index).any() } else { e.args[index] });
            e.redo(e.ty, &args.collect::<Values>())
        }
        _ => expand::expand(e),
    }
}

/// The nearest value that is an extension of `bits` bits.
fn clamp(value: Value<'_>, extension: Extension, bits: u32) -> Value<'_> {
    let ones = |count| value.builder().low_mask(value.ty(), count);
    match extension {
        Extension::Sign => value.binary(Op::SMin, ones(bits - 1)).binary(Op::SMax, !ones(bits - 1)),
        _ => value.binary(Op::UMin, ones(bits)),
    }
}

/// The narrow operation overflows if the wide result is no extension of its low bits, or if the wide one overflows too.
fn overflow<'b>(op: Op, lhs: Promoted<'b>, rhs: Promoted<'b>) -> Value<'b> {
    let extension = if matches!(op, Op::UAddO | Op::UMulO) { Extension::Zero } else { Extension::Sign };
    let (x, y) = (lhs.extended(extension), rhs.extended(extension));
    let (exact, may_wrap) = match op {
        Op::SAddO | Op::UAddO => (x + y, false),
        Op::SSubO => (x - y, false),
        _ => (x * y, lhs.added() < lhs.bits),
    };
    let is_outside = match extension {
        Extension::Zero => exact.lshr(lhs.bits).compare(Cond::Ne, 0),
        _ => exact.extend_in_place(extension, lhs.bits).compare(Cond::Ne, exact),
    };
    if may_wrap { is_outside | x.overflows(op, y) } else { is_outside }
}

/// Upper bits decide the comparison, so they must agree with its signedness.
fn min_max<'b>(op: Op, lhs: Promoted<'b>, rhs: Promoted<'b>) -> Value<'b> {
    let extend = if matches!(op, Op::SMin | Op::SMax) { Promoted::sext } else { Promoted::zext };
    extend(lhs).binary(op, extend(rhs))
}

/// A scalar amount keeps its own type; the lanes of a vector one follow the value's.
fn amount_for(amount: Value<'_>, wide: Ty) -> Value<'_> {
    if wide.is_vector() { amount.zext(wide) } else { amount }
}

fn funnel_shift<'b>(op: Op, high: Promoted<'b>, low: Promoted<'b>, amount: Value<'b>) -> Value<'b> {
    let (legality, wide, bits) = (amount.builder().legality, high.wide.ty(), high.bits);
    // The amount's type is legal or not regardless of the value's.
    let mut amount = match legality.type_action(amount.ty()) {
        TypeAction::Promote(ty) => Promoted::new(amount, ty).zext(),
        _ => amount_for(amount, wide),
    };
    if amount.ty().mask() < wide.bits().into() {
        amount = amount.zext(high.wide.amount_type());
    }
    let amount = if bits.is_power_of_two() { amount & (bits - 1) } else { amount.binary(Op::URem, bits) };

    if wide.bits() >= 2 * bits && amount.constant().is_none() && !legality.supports(op, wide) {
        let joined = high.any().shl(bits) | low.zext();
        return if op == Op::FShl { joined.shl(amount).lshr(bits) } else { joined.lshr(amount) };
    }
    // With the low operand at the top of its register, the two touch as they did in the narrow type.
    let amount = if op == Op::FShr { amount + low.added() } else { amount };
    high.any().funnel(op, low.at_top(), amount)
}

fn bit_count<'b>(op: Op, ty: Ty, value: Promoted<'b>) -> Value<'b> {
    match op {
        Op::Ctlz => value.zext().convert(op, ty) - value.added(),
        Op::CtlzZeroUndef => value.at_top().convert(op, ty),
        // A bit just above the value stops the count at its width.
        Op::Cttz => (value.any() | value.wide.like(1).shl(value.bits)).convert(Op::CttzZeroUndef, ty),
        Op::CttzZeroUndef => value.any().convert(op, ty),
        _ => value.zext().convert(op, ty),
    }
}
