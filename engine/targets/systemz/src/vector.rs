//! Shuffles, and the vector operations that take several instructions.

use litdiff_codegen::Ty;
use litdiff_codegen::dag::{Expr, Op, Value, widened};
use litdiff_codegen::legalize::{Action, perform};

use crate::tables::node;

const BYTES: Ty = filled_with(8);
const SHORTS: Ty = Ty::F32.vector(4);
const LONGS: Ty = Ty::F64.vector(2);

const fn filled_with(bits: u32) -> Ty {
    Ty::int(bits).vector(128 / bits)
}

pub(crate) fn lower<'b>(e: Expr<'_, 'b>) -> Option<Value<'b>> {
    let value = e.args[0];
    match e.op {
        Op::BuildVector => build(e).or_else(|| perform(e, Action::Expand)),
        Op::Splat | Op::FirstLane => Some(e.redo(e.ty, &[value.resize(Ty::I32)])),
        Op::Shuffle => Some(shuffle(value, e.args[1], &e.mask()).bitcast(e.ty)),
        Op::Ctpop => {
            let counts = value.bitcast(BYTES).unary(Op::Ctpop);
            Some(match e.ty.bits() {
                16 => (counts.bitcast(e.ty) + counts.bitcast(e.ty).shl(8)).lshr(8),
                32 => counts.convert(node::SUM_ACROSS, e.ty),
                _ => counts.convert(node::SUM_ACROSS, filled_with(32)).convert(node::SUM_ACROSS, e.ty),
            })
        }
        Op::FSetCC => {
            let half = |first| lengthen(value, first).compare_as(filled_with(64), e.cond(), lengthen(e.args[1], first));
            Some(half(0).bitcast(e.ty).shuffle(half(2).bitcast(e.ty), |lane| Some(2 * lane + 1)))
        }
        _ => Some(unpack(value, 0, e)),
    }
}

/// Merges registers, which beats inserting them one by one.
fn build<'b>(e: Expr<'_, 'b>) -> Option<Value<'b>> {
    let is_register = |lane: &Value<'b>| !lane.is_constant() && !lane.is_undef() && lane.op() != Op::Load;
    if !e.args.iter().all(is_register) || e.args.iter().all(|&lane| lane == e.args[0]) {
        return None;
    }
    let pair = |first: usize| {
        let [left, right] = [first, first + 1].map(|lane| e.args[lane].convert(Op::FirstLane, e.ty));
        left.shuffle(right, |lane| (lane < 2).then_some(lane * e.ty.lanes()))
    };
    match e.ty {
        LONGS => Some(pair(0)),
        SHORTS => Some(pair(0).shuffle(pair(2), |lane| Some(lane / 2 * 4 + lane % 2))),
        ty => (ty.bits() == 64).then(|| e.builder.node(node::JOIN_DOUBLEWORDS, ty, e.args, 0)),
    }
}

/// Two short floats, from the lane `first` on, as long ones.
fn lengthen(shorts: Value<'_>, first: u32) -> Value<'_> {
    shorts.shuffle(shorts, |lane| Some(first + lane / 2)).convert(node::LENGTHEN, LONGS)
}

/// A conversion between two short floats and two long ones.
pub(crate) fn change_format<'b>(e: Expr<'_, 'b>) -> Option<Value<'b>> {
    match (e.args[0].ty(), e.ty) {
        (from, LONGS) if from == SHORTS.half() => Some(lengthen(widened(e.args[0], 4), 0)),
        (LONGS, to) if to == SHORTS.half() => {
            let spread = e.args[0].convert(node::SHORTEN, SHORTS);
            Some(spread.shuffle(spread, |lane| (lane < 2).then_some(2 * lane)).part(to, 0))
        }
        _ => None,
    }
}

/// Does the `extension` on the lanes from `first` on, which is a multiple of their number.
fn unpack<'b>(value: Value<'b>, first: u32, extension: Expr<'_, 'b>) -> Value<'b> {
    if value.ty() == extension.ty {
        return value;
    }
    let ops = match extension.op {
        Op::SExtLow => [node::UNPACK_HIGH, node::UNPACK_LOW],
        _ => [node::UNPACK_LOGICAL_HIGH, node::UNPACK_LOGICAL_LOW],
    };
    let wider = filled_with(2 * value.bits());
    unpack(value.convert(ops[(first / wider.lanes()) as usize], wider), first % wider.lanes(), extension)
}

/// Lanes need not be shuffled to the front to be extended.
pub(crate) fn extend_later_lanes<'b>(e: Expr<'_, 'b>) -> Option<Value<'b>> {
    let is_extension = matches!(e.op, Op::ZExtLow | Op::SExtLow) && e.types().all(|ty| e.builder.legality.has_type(ty));
    let shuffle = *e.args.first().filter(|arg| is_extension && arg.op() == Op::Shuffle)?;
    let (mask, lanes) = (e.builder.mask(shuffle.imm()), shuffle.ty().lanes());
    let first = u32::from(mask[0]?);
    let is_run = (0..e.ty.lanes()).all(|lane| mask[lane as usize].is_none_or(|from| u32::from(from) == first + lane));
    (is_run && first % e.ty.lanes() == 0).then(|| unpack(shuffle.arg((first / lanes) as usize), first % lanes, e))
}

/// For an instruction with this immediate, the byte of its two operands side by side that it puts at `byte`.
fn source_of(op: Op, imm: u32, byte: u32) -> u32 {
    match op {
        node::MERGE_HIGH => byte / imm % 2 * 16 + byte / imm / 2 * imm + byte % imm,
        node::MERGE_LOW => source_of(node::MERGE_HIGH, imm, byte) + 8,
        node::PACK => (2 * (byte / (imm / 2)) + 1) * (imm / 2) + byte % (imm / 2),
        node::PERMUTE_DOUBLEWORDS if byte < 8 => byte + (imm & 4) * 2,
        node::PERMUTE_DOUBLEWORDS => byte + 8 + (imm & 1) * 8,
        _ => imm + byte,
    }
}

fn shuffle<'b>(first: Value<'b>, second: Value<'b>, mask: &[Option<u16>]) -> Value<'b> {
    let (b, size) = (first.builder(), first.bits() / 8);
    let source = |byte: u32| mask[(byte / size) as usize].map(|from| u32::from(from) * size + byte % size);
    let reads = |operand: u32| (0..16).filter_map(source).any(|from| from / 16 == operand);
    let operands = [if reads(0) { first } else { second }, if reads(1) { second } else { first }];
    let [first, second] = operands.map(|operand| operand.bitcast(BYTES));
    let period = if first == second { 16 } else { 32 };
    let is = |pick: &dyn Fn(u32) -> u32| {
        (0..16).all(|byte| source(byte).is_none_or(|from| from % period == pick(byte) % period))
    };
    if is(&|byte| byte) {
        return first;
    }
    let elements = [8, 4, 2, 1].into_iter().flat_map(|size| (0..16 / size).map(move |lane| (size, lane)));
    if let Some((size, lane)) = { elements }.find(|&(size, lane)| is(&|byte| lane * size + byte % size)) {
        return b.node(node::REPLICATE, filled_with(8 * size), &[first.bitcast(filled_with(8 * size))], lane.into());
    }
    let forms: [(Op, &[u32]); 5] = [
        (node::MERGE_HIGH, &[8, 4, 2, 1]),
        (node::MERGE_LOW, &[8, 4, 2, 1]),
        (node::PACK, &[8, 4, 2]),
        (node::PERMUTE_DOUBLEWORDS, &[4, 1]),
        (node::SHIFT_DOUBLE, &[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]),
    ];
    for (op, imm) in forms.into_iter().flat_map(|(op, imms)| imms.iter().map(move |&imm| (op, imm))) {
        for (swap, operands) in [(0, [first, second]), (16, [second, first])] {
            if is(&|byte| source_of(op, imm, byte) ^ swap) {
                return b.node(op, BYTES, &operands, imm.into());
            }
        }
    }
    let indices = b.vector(BYTES, |byte| b.constant(Ty::I32, (source(byte).unwrap_or(0) % period).into()));
    b.node(node::PERMUTE, BYTES, &[first, second, indices], 0)
}
