//! Objects whose size is known only at run time. A wave has one stack pointer, so each lane gets the largest size.

use litdiff_codegen::Ty;
use litdiff_codegen::dag::{Builder, Cond, Edge, Op, Value};

use crate::registers::{LANES, STACK_ALIGN};
use crate::tables::node;

/// As an address of one lane.
pub(crate) fn top<'b>(b: &'b Builder<'b>) -> Value<'b> {
    b.node(node::GET_STACK, Ty::I32, &[], 0).lshr(LANES.ilog2())
}

fn move_top(op: Op, address: Value<'_>) -> Value<'_> {
    address.builder().node(op, Ty::VOID, &[address.shl(LANES.ilog2())], 0)
}

pub(crate) fn restore(address: Value<'_>) -> Value<'_> {
    move_top(node::RESTORE_STACK, address.unary(node::FIRST_LANE))
}

fn round_up(value: Value<'_>, align: u64) -> Value<'_> {
    (value + (align - 1)) & !(align - 1)
}

pub(crate) fn allocate(size: Value<'_>, align: u64) -> Value<'_> {
    let (b, size) = (size.builder(), round_up(size, STACK_ALIGN.into()));
    let start = if align > STACK_ALIGN.into() { round_up(top(b), align) } else { top(b) };
    if size.is_constant() {
        move_top(node::GROW_STACK, start + size);
        return start;
    }
    // Each round satisfies the first lane that is left, and all that want no more.
    let (round, done) = (b.new_block(), b.new_block());
    b.end_block([Edge::to(round)]);
    b.start_block(round);
    let granted = size.unary(node::FIRST_LANE);
    move_top(node::GROW_STACK, start + granted);
    b.node(Op::BranchIf, Ty::VOID, &[size.compare(Cond::UGt, granted)], 0);
    b.end_block([Edge::to(round), Edge::to(done)]);
    b.start_block(done);
    start
}
