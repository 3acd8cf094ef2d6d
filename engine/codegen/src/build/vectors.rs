//! Intrinsics that work across the lanes of vectors, or on memory lane by lane.

use litdiff_ir::{Flags, Intrinsic};
use smallvec::smallvec;

use crate::Ty;
use crate::dag::{Cond, Memory, Op, Value, Values, widened};

/// `None` unless it is such an intrinsic. `ty` is that of the first leaf of the result.
pub(super) fn intrinsic<'b>(intrinsic: Intrinsic, flags: Flags, ty: Ty, args: &[Value<'b>]) -> Option<Values<'b>> {
    use Intrinsic::*;
    let (x, last, b) = (args[0], args[args.len() - 1], args[0].builder());
    let picked = |first: Value<'b>, second, pick: &dyn Fn(u32) -> u32| {
        first.pick_lanes(second, &(0..ty.lanes()).map(|lane| Some(pick(lane))).collect::<Vec<_>>())
    };
    let start_of = |part: Ty| {
        let whole = x.ty().lanes();
        last.unsigned_constant().filter(|&start| part.lanes() <= whole && start <= (whole - part.lanes()).into())
    };
    let reduction = match intrinsic {
        ReduceAnd | ReduceMul | ReduceUMin | ReduceSMax if ty == Ty::I1 => Op::ReduceAnd,
        ReduceOr | ReduceUMax | ReduceSMin if ty == Ty::I1 => Op::ReduceOr,
        ReduceAdd if ty == Ty::I1 => Op::ReduceXor,
        ReduceAdd => Op::ReduceAdd,
        ReduceMul => Op::ReduceMul,
        ReduceAnd => Op::ReduceAnd,
        ReduceOr => Op::ReduceOr,
        ReduceXor => Op::ReduceXor,
        ReduceSMax => Op::ReduceSMax,
        ReduceSMin => Op::ReduceSMin,
        ReduceUMax => Op::ReduceUMax,
        ReduceUMin => Op::ReduceUMin,
        ReduceFMax | ReduceFMin
            if flags.contains(Flags::NNAN)
                && x.ty().lanes().is_power_of_two()
                && !b.legality.is_legal(Op::FMinNum, b.legality.final_type(x.ty())) =>
        {
            let cond = if intrinsic == ReduceFMax { Cond::FOGt } else { Cond::FOLt };
            let halve = |(first, last): (Value<'b>, Value<'b>)| first.compare(cond, last).select(first, last);
            return Some(smallvec![(0..x.ty().lanes().ilog2()).fold(x, |rest, _| halve(rest.halves())).lane(0)]);
        }
        ReduceFMax => Op::ReduceFMaxNum,
        ReduceFMin => Op::ReduceFMinNum,
        ReduceFMaximum => Op::ReduceFMaximum,
        ReduceFMinimum => Op::ReduceFMinimum,
        ReduceFAdd | ReduceFMul => {
            let reduction = if intrinsic == ReduceFAdd { Op::ReduceFAdd } else { Op::ReduceFMul };
            let op = reduction.reduced()?;
            return Some(smallvec![match flags.contains(Flags::REASSOC) {
                true if op == Op::FAdd && x.float() == Some(0.0) && flags.contains(Flags::NSZ) =>
                    last.convert(reduction, ty),
                true => x.binary(op, last.convert(reduction, ty)),
                false => (0..last.ty().lanes()).fold(x, |sum, lane| sum.binary(op, last.lane(lane))),
            }]);
        }
        VectorReverse => return Some(smallvec![picked(x, x, &|lane| ty.lanes() - 1 - lane)]),
        VectorInterleave2 => return Some(smallvec![picked(x, last, &|lane| lane % 2 * x.ty().lanes() + lane / 2)]),
        VectorDeinterleave2 => return Some([0, 1].iter().map(|odd| picked(x, x, &|lane| 2 * lane + odd)).collect()),
        VectorExtract => {
            let start = start_of(ty)? as u32;
            return Some(smallvec![picked(x, x, &|lane| start + lane)]);
        }
        VectorInsert => {
            let (start, count) = (start_of(args[1].ty())? as u32, args[1].ty().lanes());
            let pick =
                |lane: u32| if (start..start + count).contains(&lane) { ty.lanes() + lane - start } else { lane };
            return Some(smallvec![picked(x, widened(args[1], ty.lanes()), &pick)]);
        }
        GetActiveLaneMask => {
            let (wide, left) = (ty.with_lane(x.ty()), last.binary(Op::USubSat, x));
            let number = |lane: u32| b.constant(x.ty(), u64::from(lane).min(x.ty().mask()) as i64);
            return Some(smallvec![b.vector(wide, number).compare(Cond::ULt, b.splat(wide, left))]);
        }
        _ => return None,
    };
    Some(smallvec![x.convert(reduction, ty)])
}

/// A masked access, one lane at a time. A lane that is off goes to a spare place in the frame, which saves a branch.
/// `memory` has the alignment of the whole vector, or of each lane of a gather or scatter.
pub(super) fn masked<'b>(intrinsic: Intrinsic, args: &[Value<'b>], memory: Memory) -> Option<Values<'b>> {
    use Intrinsic::*;
    let is_load = matches!(intrinsic, MaskedLoad | MaskedGather | MaskedExpandLoad);
    let (pointer, mask, data) = if is_load { (args[0], args[1], args[2]) } else { (args[1], args[2], args[0]) };
    let (b, ty, size) = (data.builder(), data.ty(), data.ty().lane().bytes());
    if !b.legality.has_stack() || memory.address_space != 0 || !ty.bits().is_power_of_two() || ty.bits() < 8 {
        return None;
    }
    if matches!(intrinsic, MaskedLoad | MaskedStore) && mask.constant() == Some(-1) {
        let whole = memory.part(ty, 0);
        return Some(smallvec![if is_load { pointer.load(whole) } else { pointer.store(data, whole) }]);
    }
    let (spare, access) = (b.stack_temporary(size, size.min(16)), memory.part(ty.lane(), size.into()));
    let (mut next, mut loaded) = (pointer, data);
    for lane in (0..ty.lanes()).filter(|&lane| mask.lane(lane).constant() != Some(0)) {
        let is_on = mask.lane(lane);
        let wanted = match intrinsic {
            MaskedGather | MaskedScatter => pointer.lane(lane),
            MaskedLoad | MaskedStore => pointer + lane * size,
            _ => {
                let here = next;
                next = here + is_on.zext(here.ty()) * size;
                here
            }
        };
        let address = is_on.select(wanted, spare);
        match is_load {
            true => loaded = loaded.with_lane(lane, address.load(access)),
            false => _ = address.store(data.lane(lane), access),
        }
    }
    Some(if is_load { smallvec![mask.select(loaded, data)] } else { Values::new() })
}
