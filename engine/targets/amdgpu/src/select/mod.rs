//! The parts of selection that patterns cannot say.

pub(crate) mod address;
pub(crate) mod pseudo;

use litdiff_codegen::Ty;
use litdiff_codegen::dag::{Extension, Op, Payload};
use litdiff_codegen::mir::Unit;
use litdiff_codegen::select::Matched;
use litdiff_codegen::select::tables::{Piece, Pieces};
use smallvec::smallvec;

use crate::legality::V2I16;
use crate::processor::{Generation, Processor};
use crate::registers::is_vgpr;
use crate::space::{CONSTANT, FLAT, GLOBAL, LOCAL, PRIVATE};
use crate::tables::{NODES, node};

fn is_access(n: Matched<'_>) -> bool {
    n.op().info(NODES).payload == Payload::Memory
}

pub(crate) fn differs_between_lanes(n: Matched<'_>) -> bool {
    match n.op() {
        Op::Argument | Op::CallResult => is_vgpr(Unit(n.imm() as u16)),
        node::COUNT_BELOW_LO | node::COUNT_BELOW_HI => true,
        // Each lane has scratch memory of its own, and an update shows each lane another value.
        Op::Load => matches!(n.memory().address_space, PRIVATE | FLAT),
        _ => is_access(n) && n.ty() != Ty::VOID,
    }
}

pub(crate) fn may_change_global_memory(n: Matched<'_>) -> bool {
    match n.op() {
        Op::Load => n.memory().ordering.is_some(),
        _ if is_access(n) => !matches!(n.memory().address_space, LOCAL | PRIVATE),
        node::BALLOT | node::GET_STACK | node::GROW_STACK | node::RESTORE_STACK => false,
        op => !op.is_terminator(),
    }
}

/// The scalar cache does not see stores, so it serves only memory that the kernel has not yet changed.
fn is_scalar_load(n: Matched<'_>, processor: Processor) -> bool {
    let memory = n.memory();
    let is_unchanged = match memory.address_space {
        CONSTANT => true,
        GLOBAL => processor.is_kernel && !processor.is_legacy && !memory.volatile && !n.follows_change(),
        _ => false,
    };
    let is_narrow = memory.ty.size() < 32;
    is_unchanged
        && memory.align >= 4
        && memory.ordering.is_none()
        && !(is_narrow && (processor.is_legacy || memory.volatile || n.arg(0).base_and_offset().1 as u64 >= 1 << 10))
}

pub(crate) fn needs_vector_unit(n: Matched<'_>, processor: Processor) -> bool {
    match n.op() {
        Op::Load => !is_scalar_load(n, processor),
        Op::MulHighS | Op::MulHighU => processor.generation < Generation::Gfx9,
        Op::FShr | Op::BSwap | Op::FSetCC | Op::FloatToSInt | Op::FloatToUInt => true,
        node::MEDIAN_S | node::MEDIAN_U | node::TO_HALF | node::RECEIVE_HALF => true,
        Op::Freeze | Op::PerLane => false,
        Op::Target(_) => n.ty().is_float(),
        op => op.info(NODES).lanewise && (n.ty().is_float() || n.ty() == V2I16),
    }
}

pub(crate) fn packed_constant(n: Matched<'_>) -> i64 {
    n.lanes().map_or(0, |lanes| i64::from((lanes[0] | lanes[1] << 16) as i32))
}

/// For a minimum of a maximum or the reverse: whether the two are with constants that leave room between them.
pub(crate) fn are_ordered_bounds(n: Matched<'_>) -> bool {
    let has_bound =
        |n: Matched<'_>| n.op().min_max_condition().is_some() || matches!(n.op(), Op::FMinNum | Op::FMaxNum);
    if !has_bound(n.arg(0))
        || ![n.arg(1), n.arg(0).arg(1)].iter().all(|bound| matches!(bound.op(), Op::Constant | Op::FConstant))
    {
        return false;
    }
    let (outer, inner) = (n.arg(1).imm(), n.arg(0).arg(1).imm());
    match n.op().min_max_condition() {
        Some(wins) => !wins.holds(outer as i64, inner as i64),
        // The median of a NaN is the lower bound, which a maximum gives only if it comes first.
        None => {
            let sign = 1 << (n.ty().bits() - 1);
            let rank = |bits: u64| if bits & sign == 0 { bits as i64 } else { -1 - (bits ^ sign) as i64 };
            let are_numbers = [outer, inner].iter().all(|&bits| u128::from(bits & !sign) <= n.ty().infinity());
            n.op() == Op::FMinNum && are_numbers && rank(inner) <= rank(outer)
        }
    }
}

pub(crate) fn have_complementary_masks(or: Matched<'_>) -> bool {
    let mask = |and: Matched<'_>| (and.op() == Op::And).then(|| and.arg(1).constant())?;
    mask(or.arg(0)).zip(mask(or.arg(1))).is_some_and(|(first, second)| first == !second)
}

/// A 24-bit product ignores the upper bits, so what only sets those is left out.
fn factor(n: Matched<'_>, extension: Extension) -> Option<Pieces> {
    let is_needless = match extension {
        Extension::Zero => n.op() == Op::And && n.arg(1).constant() == Some(0xff_ffff),
        _ => n.op() == Op::SExtInReg && n.imm() == 24,
    };
    n.known().is_extended(extension, 24).then(|| smallvec![if is_needless { n.arg(0) } else { n }.into()])
}

pub(crate) fn unsigned_factor(n: Matched<'_>, _: Matched<'_>) -> Option<Pieces> {
    factor(n, Extension::Zero)
}

pub(crate) fn signed_factor(n: Matched<'_>, _: Matched<'_>) -> Option<Pieces> {
    factor(n, Extension::Sign)
}

pub(crate) fn bit_field(n: Matched<'_>, user: Matched<'_>) -> Option<Pieces> {
    let number = |n: Matched<'_>| n.arg(1).constant().map(|number| number as u32);
    let run = |mask: u32| mask.checked_add(1).filter(|power| power.is_power_of_two()).map(u32::ilog2);
    let (offset, width) = match (user.op(), n.op()) {
        (Op::And, Op::LShr | Op::AShr) => (number(n)?, run(number(user)?)?),
        (Op::SExtInReg, Op::LShr | Op::AShr) => (number(n)?, user.imm() as u32),
        (Op::LShr, Op::And) => (number(user)?, run(number(n)?.checked_shr(number(user)?)?)?),
        (Op::LShr | Op::AShr, Op::Shl) => (number(user)?.checked_sub(number(n)?)?, 32u32.checked_sub(number(user)?)?),
        _ => return None,
    };
    let pieces = [offset, width, offset | width << 16].map(|number| Piece::imm(number.into()));
    (offset < 32 && (1..32).contains(&width) && offset + width <= 32)
        .then(|| [n.arg(0).into()].into_iter().chain(pieces).collect())
}
