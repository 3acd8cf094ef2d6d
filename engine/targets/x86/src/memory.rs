//! Memory operands: the loads and constants that an instruction reads by itself.

use litdiff_codegen::Ty;
use litdiff_codegen::dag::{Base, Op, Symbol};
use litdiff_codegen::select::Matched;
use litdiff_codegen::select::tables::Pieces;

use crate::address::{Mode, address};

fn in_pool(symbol: Symbol) -> Option<Pieces> {
    Mode { symbol: Some(symbol), ..Mode::default() }.pieces()
}

/// What lies under the casts, if the root may do without them.
fn without_casts(n: Matched<'_>) -> Matched<'_> {
    match n.op() {
        Op::Bitcast if n.can_fold() || n.arg(0).is_constant_vector() => without_casts(n.arg(0)),
        _ => n,
    }
}

/// The address of a load that the root may do itself.
fn loaded(n: Matched<'_>) -> Option<Pieces> {
    (n.op() == Op::Load && n.memory().extension.is_none() && n.can_fold()).then(|| address(n.arg(0), n))?
}

/// Whether a load or store is aligned to its size.
pub(crate) fn is_aligned(access: Matched<'_>) -> bool {
    let (pointer, offset) = access.arg(usize::from(access.op() == Op::Store)).base_and_offset();
    let symbol = pointer
        .symbol()
        .and_then(|symbol| symbol.plus(offset))
        .filter(|symbol| !matches!(symbol.base, Base::Runtime(_)));
    access.memory().align.max(symbol.map_or(1, |symbol| access.alignment_of(symbol)))
        >= access.memory().ty.bytes().into()
}

/// A constant, unless one instruction makes it from nothing.
fn pooled_constant(n: Matched<'_>) -> Option<Pieces> {
    let is_trivial = n.splat_bits().is_some_and(|bits| bits == 0 || n.ty().is_vector() && bits == n.ty().mask());
    if is_trivial || n.op() == Op::Constant { None } else { in_pool(n.pooled()?) }
}

/// The last source of a SIMD instruction.
pub(crate) fn memory(value: Matched<'_>, _: Matched<'_>) -> Option<Pieces> {
    let source = without_casts(value);
    if source.op() == Op::Load { loaded(source) } else { pooled_constant(source) }
}

/// The same for SSE, which faults on a vector that is not aligned.
pub(crate) fn aligned_memory(value: Matched<'_>, user: Matched<'_>) -> Option<Pieces> {
    let source = without_casts(value);
    memory(value, user).filter(|_| source.op() != Op::Load || is_aligned(source))
}

/// A float, and then the address of the mask that changes its sign as `user` asks.
pub(crate) fn with_sign_mask(value: Matched<'_>, user: Matched<'_>) -> Option<Pieces> {
    let (ty, sign) = (value.ty(), 1 << (value.ty().bits() - 1));
    let lanes = vec![if user.op() == Op::FNeg { sign } else { sign - 1 }; (ty.size().max(128) / ty.bits()) as usize];
    Some([value.into()].into_iter().chain(in_pool(value.pool(&lanes, ty.bits() as u8 / 8))?).collect())
}

pub(crate) fn broadcast(value: Matched<'_>, _: Matched<'_>) -> Option<Pieces> {
    let (source, bits) = (without_casts(value), value.ty().bits());
    if source.op() == Op::Splat && source.can_fold() && [source, source.arg(0)].iter().all(|n| n.ty().bits() == bits) {
        return loaded(source.arg(0));
    }
    let lane =
        source.splat_bits().filter(|&lane| source.ty().bits() == bits && lane != 0 && lane != source.ty().mask())?;
    in_pool(value.pool(&[lane], bits as u8 / 8))
}

/// The source of an instruction that reads only as many lanes as `user` has.
pub(crate) fn low_lanes_in_memory(value: Matched<'_>, user: Matched<'_>) -> Option<Pieces> {
    let mut source = without_casts(value);
    if source.op() == Op::FirstLane && source.can_fold() && source.arg(0).ty().bits() == source.ty().bits() {
        source = source.arg(0);
    } else if source.op() == Op::FirstLane && source.can_fold() {
        return None;
    }
    reads_part(source, value.ty().lane().vector(user.ty().lanes()))
}

/// The lane that `user` inserts.
pub(crate) fn lane_in_memory(value: Matched<'_>, user: Matched<'_>) -> Option<Pieces> {
    let is_extension = matches!(value.op(), Op::AnyExt | Op::ZExt) && value.can_fold();
    reads_part(if is_extension { value.arg(0) } else { value }, user.ty().lane())
}

/// The address of a load whose first bytes hold a `ty`, which is all that the root needs of it.
fn reads_part(n: Matched<'_>, ty: Ty) -> Option<Pieces> {
    (n.op() == Op::Load && n.can_fold() && n.memory().ty.size() >= ty.size()).then(|| address(n.arg(0), n))?
}
