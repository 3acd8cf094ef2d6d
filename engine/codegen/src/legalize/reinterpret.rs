//! Operations that do not care what the bits mean, done in another type of the same size.

use super::{vector, work_type};
use crate::Ty;
use crate::dag::{Expr, Memory, Op, Value, Values};

/// Whether each lane of the result is a copy of some lane of an operand, or of memory.
pub(super) fn only_moves(op: Op) -> bool {
    use Op::*;
    matches!(op, Load | Store | Select | VSelect | Freeze | BuildVector | Splat | FirstLane | Shuffle | Concat)
        || matches!(op, ExtractLane | ExtractAt | ExtractPart | InsertLane | InsertAt)
}

/// Whether that operand holds lanes, and not a condition, an address or an index.
pub(super) fn is_data(op: Op, position: usize) -> bool {
    match op {
        Op::Load => false,
        Op::Select | Op::VSelect => position > 0,
        Op::Store | Op::ExtractAt => position == 0,
        Op::InsertAt => position < 2,
        _ => true,
    }
}

/// `ty` takes the place of the type that the work is done in.
pub(super) fn reinterpret<'b>(e: Expr<'_, 'b>, ty: Ty) -> Value<'b> {
    let work = work_type(e);
    let keeps_lanes = ty.lanes() == work.lanes() && ty.is_vector() == work.is_vector();
    let changed = |old: Ty| if keeps_lanes { old.with_lane(ty) } else { ty };
    // A scalar may be wider than the lane that it holds.
    let cast = |arg: Value<'b>| arg.resize(arg.ty().with_lane(work)).bitcast(changed(arg.ty()));
    let operand = |(position, &arg): (usize, &Value<'b>)| if is_data(e.op, position) { cast(arg) } else { arg };
    let args = || e.args.iter().enumerate().map(operand).collect::<Values>();
    let value = match e.op {
        Op::Load => e.args[0].load(Memory { ty, ..e.memory() }),
        Op::Store => return e.args[1].store(cast(e.args[0]), Memory { ty, ..e.memory() }),
        _ if keeps_lanes || e.op.is_logic() || matches!(e.op, Op::Select | Op::Freeze) => {
            e.redo(changed(e.ty), &args())
        }
        Op::VSelect if ty.lanes() > work.lanes() => {
            e.args[0].sext(work.as_int()).bitcast(ty.as_int()).select(cast(e.args[1]), cast(e.args[2]))
        }
        Op::Shuffle if ty.lanes() > work.lanes() => {
            let (mask, ratio) = (e.mask(), ty.lanes() / work.lanes());
            let pick = |lane: u32| Some(u32::from(mask[(lane / ratio) as usize]?) * ratio + lane % ratio);
            cast(e.args[0]).shuffle(cast(e.args[1]), pick)
        }
        _ => return vector::by_lanes(e),
    };
    value.bitcast(e.ty.with_lane(work)).resize(e.ty)
}
