//! Scalar operations that take a few instructions in a way of this target's own.

use litdiff_codegen::Ty;
use litdiff_codegen::dag::{Expr, Op, Value, Values};

use crate::tables::node;

/// A bitcast between a float and an integer that does not fill one general register.
pub(crate) fn float_bits(value: Value<'_>, to: Ty) -> Option<Value<'_>> {
    match (value.ty(), to) {
        (Ty::F16, Ty::I16) | (Ty::F32, Ty::I32) => {
            Some(value.convert(node::TO_LEFT, Ty::I64).lshr(64 - to.bits()).resize(to))
        }
        (Ty::I16, Ty::F16) | (Ty::I32, Ty::F32) => {
            Some(value.resize(Ty::I64).shl(64 - to.bits()).convert(node::FROM_LEFT, to))
        }
        (Ty::F128, Ty::I128) => Some(from_pair(value)),
        // A constant is better loaded.
        (Ty::I128, Ty::F128) if !(value.halves().0.is_constant() && value.halves().1.is_constant()) => {
            Some(to_pair(value))
        }
        _ => None,
    }
}

fn to_pair(integer: Value<'_>) -> Value<'_> {
    let (low, high) = integer.halves();
    integer.builder().node(node::JOIN_PAIR, Ty::F128, &[high, low], 0)
}

fn from_pair(pair: Value<'_>) -> Value<'_> {
    pair.convert(node::LOW_OF_PAIR, Ty::I64).join(pair.convert(node::HIGH_OF_PAIR, Ty::I64))
}

/// An atomic access to an `i128`.
pub(crate) fn atomic_pair<'b>(e: Expr<'_, 'b>) -> Value<'b> {
    let args: Values = e.args.iter().map(|&arg| if arg.ty() == Ty::I128 { to_pair(arg) } else { arg }).collect();
    match e.op {
        Op::AtomicStore => e.builder.node(node::STORE_PAIR, Ty::VOID, &args, e.imm),
        Op::AtomicLoad => from_pair(e.builder.node(node::LOAD_PAIR, Ty::F128, &args, e.imm)),
        _ => from_pair(e.builder.node(node::SWAP_PAIR, Ty::F128, &args, e.imm)),
    }
}

/// Counts in each byte, and sums the bytes that may have any ones into the highest of them.
pub(crate) fn population(value: Value<'_>) -> Value<'_> {
    let bits = (value.bits() - value.known().leading_zeros()).next_power_of_two().max(8);
    let counts = value.resize(Ty::I64).unary(node::BYTE_COUNTS).resize(value.ty());
    let sum = (3..bits.ilog2()).rev().fold(counts, |sum, step| sum + sum.shl(1u32 << step));
    if bits > 8 { sum.lshr(bits - 8) & 0xff } else { sum }
}
