//! Rewrites that bring the target's own instructions in. They run before legalization too, where shapes still show.

mod compares;
mod horizontal;

use compares::{in_lanes, min_max, with_infinity};
use horizontal::origin;
use litdiff_codegen::Ty;
use litdiff_codegen::dag::{Expr, Extension, Op, Value, widened};
use litdiff_codegen::legalize::{Action, perform};

use crate::features::Features;
use crate::legality::is_native;
use crate::lower::{Recast, parity};
use crate::subtarget::{Subtarget, is_mask, vector};
use crate::tables::node;

/// How deep an expression is searched.
const MAX_DEPTH: u32 = 4;

impl Subtarget {
    pub(crate) fn combine<'b>(self, e: Expr<'_, 'b>) -> Option<Value<'b>> {
        let value = *e.args.first()?;
        let is_legal = || e.builder.legality.has_type(e.ty);
        match e.op {
            node::VIEW => value.uncast().of(node::VIEW).map(|[inner]| inner).filter(|inner| inner.ty() == e.ty),
            node::MASK_BITS => value.of(node::BITS_MASK).map(|[bits]| bits),
            node::BITS_MASK => value.of(node::MASK_BITS).map(|[mask]| mask).filter(|mask| mask.ty() == e.ty),
            Op::Select | Op::VSelect
                if is_native(e.ty)
                    && is_legal()
                    && let Some(picked) = min_max(e.args) =>
            {
                Some(picked)
            }
            Op::And if e.args[1].constant() == Some(1) => self.lowest_bit_of_count(value, e.ty),
            Op::Trunc if e.ty == Ty::I1 => self.lowest_bit_of_count(value, e.ty),
            Op::Select if value.ty() == Ty::I1 && e.ty.is_int() && !e.ty.is_vector() && is_legal() => {
                between_constants(e)
            }
            _ if self.widest == 0 => None,
            Op::FloatToSInt if value.op() == Op::FRint && is_legal() => round_to_integer(value.arg(0), e.ty),
            Op::Shuffle if is_mask(e.ty) && self.has(Features::AVX512) => with_cleared_lanes(e),
            Op::ReduceAdd => self.total(value, e.ty),
            Op::SetCC if !e.ty.is_vector() => self.test_whole_vector(e),
            Op::FSetCC if !e.ty.is_vector() => with_infinity(e),
            _ if !e.ty.is_vector() => None,
            Op::Trunc => self.saturate(value, e.ty),
            Op::Add if let Some(sums) = self.sum_of_products(value, e.args[1]) => Some(sums),
            Op::SExt if is_mask(value.ty()) && !self.compares_to_mask(e.ty) => in_lanes(value, e.ty, 0),
            Op::VSelect if is_mask(value.ty()) && !self.compares_to_mask(e.ty) && !self.has_exact_evex(e.ty) => {
                Some(in_lanes(value, e.ty.as_int(), 0)?.select(e.args[1], e.args[2]))
            }
            Op::ExtractPart => part_of_cast(value, e.ty, e.imm as u32),
            _ if is_mask(e.ty) || !is_legal() => None,
            Op::Add | Op::Sub | Op::FAdd | Op::FSub => self.of_pairs(e),
            Op::Shuffle => self.alternate(e),
            Op::Mul if self.has_integers(e.ty) => self.multiply_halves(value, e.args[1]),
            op if op.has_amount() => self.by_one_amount(e),
            _ => None,
        }
    }

    /// Whether such lanes can only be compared into a mask.
    fn compares_to_mask(self, ty: Ty) -> bool {
        is_mask(ty) || ty.size().min(self.widest) == 512 && self.has_evex(ty)
    }

    fn lowest_bit_of_count(self, count: Value<'_>, ty: Ty) -> Option<Value<'_>> {
        let [value] = count.of(Op::Ctpop).filter(|_| !ty.is_vector() && !self.has(Features::POPCNT))?;
        value.legality().has_type(value.ty()).then(|| parity(value).zext(ty))
    }

    /// A truncation of lanes that were just clamped to fit. Packing clamps signed lanes by itself.
    fn saturate<'b>(self, value: Value<'b>, to: Ty) -> Option<Value<'b>> {
        let clamp = |outer, inner| {
            let (half_clamped, first) = value.with_constant(outer)?;
            half_clamped.with_constant(inner).map(|(source, second)| (source, first, second))
        };
        let reversed = || clamp(Op::SMax, Op::SMin).map(|(source, least, most)| (source, most, least));
        let (source, most, least) =
            clamp(Op::SMin, Op::SMax).or_else(|| clamp(Op::UMin, Op::SMax)).or_else(reversed)?;
        let kind = match (least, most) {
            _ if !matches!((value.bits(), to.bits()), (16 | 32, 8) | (32, 16)) => return None,
            _ if to.lanes() == 1 || !to.lanes().is_power_of_two() => return None,
            (0, most) if most == to.mask() as i64 && (to.bits() == 8 || self.has(Features::SSE41)) => Extension::Zero,
            _ if value.op() != Op::UMin && most == to.mask() as i64 / 2 && least == !most => Extension::Sign,
            _ => return None,
        };
        Some(self.truncate_by_packing(source.padded(128), to.bits(), Some(kind)).part(to, 0))
    }

    /// Differences in the even lanes, and sums of the same operands in the odd ones.
    fn alternate<'b>(self, e: Expr<'_, 'b>) -> Option<Value<'b>> {
        let even = e.args.iter().position(|arg| arg.op() == Op::FSub)?;
        let ([x, y], sum) = (e.args[even].of(Op::FSub)?, e.args[1 - even].of(Op::FAdd)?);
        let expected = |lane: usize| (even ^ (lane % 2)) * e.ty.lanes() as usize + lane;
        let alternates =
            e.mask().iter().zip(0..).all(|(from, lane)| from.is_none_or(|from| expected(lane) == from.into()));
        let has_instruction = is_native(e.ty) && e.ty.size() <= 256 && self.has(Features::SSE3);
        (has_instruction && alternates && (sum == [x, y] || sum == [y, x])).then(|| x.binary(node::SUBTRACT_AND_ADD, y))
    }

    /// A shift whose lanes all have the same variable amount.
    fn by_one_amount<'b>(self, e: Expr<'_, 'b>) -> Option<Value<'b>> {
        let amount = *e.args.last().filter(|amount| amount.ty() == e.ty && !amount.is_constant())?;
        let is_rotation = matches!(e.op, Op::RotL | Op::RotR);
        if is_rotation && e.ty.bits() >= 32 && self.has(Features::AVX512) {
            return None;
        }
        let (amounts, lane) = common_lane(amount, 0)?;
        match e.op.is_shift() {
            true => Some(self.shift_alike(e.op, e.args[0], self.count(amounts, lane))),
            // It has to become shifts before the amount is lowered.
            false => perform(e, Action::Expand),
        }
    }
}

/// Constants that are close together are a truth value, scaled and moved as one `lea` does.
fn between_constants<'b>(e: Expr<'_, 'b>) -> Option<Value<'b>> {
    let number = |index: usize| i32::try_from(e.args[index].constant()?).ok().map(i64::from);
    let (then, otherwise, condition) = (number(1)?, number(2)?, e.args[0]);
    let truth = match then - otherwise {
        1 | 2 | 4 | 8 => condition,
        -1 | -2 | -4 | -8 if condition.op() == Op::SetCC => !condition,
        _ => return None,
    };
    Some(truth.zext(e.ty).shl(then.abs_diff(otherwise).ilog2()) + then.min(otherwise))
}

/// In the current mode.
fn round_to_integer(value: Value<'_>, to: Ty) -> Option<Value<'_>> {
    let has_shape = if to.is_vector() { (value.bits(), to.bits()) == (32, 32) } else { to.bits() >= 32 };
    (is_native(value.ty()) && has_shape).then(|| value.convert(node::ROUND_TO_SINT, to))
}

/// A shuffle that only clears lanes of one mask, and may change its length.
fn with_cleared_lanes<'b>(e: Expr<'_, 'b>) -> Option<Value<'b>> {
    let (b, mask, lanes, mut only) = (e.builder, e.mask(), e.ty.lanes(), None);
    let mut is_kept = |(from, lane): (&Option<u16>, u32)| {
        let from = from.map(u32::from);
        match from.and_then(|from| origin((e.args[(from / lanes) as usize], from % lanes))) {
            Some((source, _)) if source.constant() == Some(0) || source.is_undef() => Some(false),
            Some((source, from)) => (from == lane && *only.get_or_insert(source) == source).then_some(true),
            None => Some(false),
        }
    };
    let kept = mask.iter().zip(0..).map(&mut is_kept).collect::<Option<Vec<bool>>>()?;
    let source = only.filter(|source| b.legality.has_type(source.ty()) && b.legality.has_type(e.ty))?;
    Some(widened(source, lanes) & b.vector(e.ty, |lane| b.constant(Ty::I8, -i64::from(kept[lane as usize]))))
}

/// If all lanes are the same: 128 bits, and a lane of them that has that value.
fn common_lane(value: Value<'_>, depth: u32) -> Option<(Value<'_>, usize)> {
    let short = vector(128, value.ty().lane());
    match value.op() {
        _ if let Some(constant) = value.constant() => Some((value.builder().constant(short, constant), 0)),
        _ if let Some(scalar) = value.splat_lane() => Some((scalar.convert(Op::FirstLane, short), 0)),
        Op::Shuffle => {
            let mask = value.builder().mask(value.imm());
            let from = u32::from(
                *mask.iter().flatten().next().filter(|&first| mask.iter().flatten().all(|other| other == first))?,
            );
            let (source, lane) = (value.arg((from / value.ty().lanes()) as usize), from % value.ty().lanes());
            Some((source.part(short, lane - lane % short.lanes()), (lane % short.lanes()) as usize))
        }
        Op::And | Op::Xor | Op::Add | Op::Sub if depth < MAX_DEPTH => {
            let [x, y] = [0, 1].map(|index| common_lane(value.arg(index), depth + 1));
            let ((x, x_lane), (y, y_lane)) = (x?, y?);
            (x_lane == y_lane || x.is_constant() || y.is_constant())
                .then(|| (x.binary(value.op(), y), x_lane.max(y_lane)))
        }
        _ => None,
    }
}

/// A half of a vector that was joined in other lanes.
fn part_of_cast(whole: Value<'_>, ty: Ty, first: u32) -> Option<Value<'_>> {
    let halves = whole.uncast().of::<2>(Op::Concat).filter(|_| whole.op() == Op::Bitcast && !is_mask(ty))?;
    let (half, lanes) = (whole.ty().half(), whole.ty().lanes() / 2);
    let is_inside = half.size() == halves[0].ty().size() && first % lanes.max(1) + ty.lanes() <= lanes;
    is_inside.then(|| halves[(first / lanes) as usize].bitcast(half).part(ty, first % lanes))
}
