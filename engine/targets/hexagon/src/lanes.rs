//! Moves lanes as fields of the two words that hold a vector.

use litdiff_codegen::Ty;
use litdiff_codegen::dag::{Expr, Extension, Op, Value, Values};
use litdiff_codegen::legalize::{Action, perform};

use crate::tables::node;

pub(crate) fn lower<'b>(e: Expr<'_, 'b>) -> Option<Value<'b>> {
    let (first, index, per_word) = (e.args[0], e.imm as u32, e.ty.lanes() as usize / 2);
    let from_words = |words: Values<'b>| words[0].join(words[1]).bitcast(e.ty);
    Some(match e.op {
        Op::ExtractLane => lane(first, index).resize(e.ty),
        Op::InsertLane => {
            let (mut words, at) = (words(first), index * e.ty.bits());
            words[at as usize / 32] = insert(words[at as usize / 32], e.args[1].resize(Ty::I32), e.ty.bits(), at % 32);
            from_words(words)
        }
        Op::BuildVector if e.args.iter().all(|&lane| lane == first) => first.convert(Op::Splat, e.ty),
        Op::BuildVector => from_words(e.args.chunks(per_word).map(pack).collect()),
        Op::Shuffle => from_words(e.mask().chunks(per_word).map(|picks| gather(e.args, picks)).collect()),
        op if let Some(amount) = e.args[1].splat_lane() => {
            let shift = match op {
                Op::Shl => node::LANES_ASL,
                Op::LShr => node::LANES_LSR,
                _ => node::LANES_ASR,
            };
            let amount = amount.resize(Ty::I32).extend_in_place(Extension::Zero, e.ty.bits());
            e.builder.node(shift, e.ty, &[first, amount], 0)
        }
        _ => return perform(e, Action::Expand),
    })
}

fn words(vector: Value<'_>) -> Values<'_> {
    let (low, high) = vector.bitcast(Ty::I64).halves();
    Values::from_slice(&[low, high])
}

/// With garbage above.
fn lane(vector: Value<'_>, index: u32) -> Value<'_> {
    let at = index * vector.bits();
    words(vector)[at as usize / 32].lshr(at % 32)
}

fn insert<'b>(word: Value<'b>, lane: Value<'b>, width: u32, at: u32) -> Value<'b> {
    if width == 32 || word.is_undef() {
        return lane.shl(at);
    }
    word.builder().node(node::INSERT, Ty::I32, &[word, lane, word.like(width.into()), word.like(at.into())], 0)
}

/// The word that consists of these lanes. Masks would not keep them apart: known bits may drop a mask, and a shift by
/// too much, which spoils only its own lane, sets bits that are known to be clear.
fn pack<'b>(lanes: &[Value<'b>]) -> Value<'b> {
    let (b, width) = (lanes[0].builder(), 32 / lanes.len() as u32);
    let fields = lanes.iter().map(|lane| lane.resize(Ty::I32)).zip((0..).step_by(width as usize));
    let (constants, others): (Vec<_>, Vec<_>) =
        fields.filter(|(lane, _)| !lane.is_undef()).partition(|(lane, _)| lane.is_constant());
    if let (&[(low, _), (high, _)], 16) = (&others[..], width) {
        return high.binary(node::COMBINE_HALVES, low);
    }
    let alone = |&(lane, at): &(Value<'b>, u32)| lane.extend_in_place(Extension::Zero, width).shl(at);
    let start = constants.iter().map(alone).reduce(|all, field| all | field).unwrap_or_else(|| b.undef(Ty::I32));
    others.into_iter().fold(start, |word, (lane, at)| insert(word, lane, width, at))
}

/// The word that consists of these lanes of the two sources.
fn gather<'b>(sources: &[Value<'b>], picks: &[Option<u16>]) -> Value<'b> {
    let (b, count) = (sources[0].builder(), 2 * picks.len());
    let follows = |first: usize, step: usize| {
        picks.iter().enumerate().all(|(index, pick)| pick.is_none_or(|pick| usize::from(pick) == first + step * index))
    };
    if picks.iter().all(Option::is_none) {
        b.undef(Ty::I32)
    } else if let Some(word) = (0..4).find(|word| follows(word * picks.len(), 1)) {
        words(sources[word / 2])[word % 2]
    } else if let Some(first) = [0, 1, 8, 9].into_iter().find(|&first| count == 8 && follows(first, 2)) {
        sources[first / 8].convert([node::EVEN_BYTES, node::ODD_BYTES][first % 2], Ty::I32)
    } else {
        let take = |pick: u16| lane(sources[usize::from(pick) / count], u32::from(pick) % count as u32);
        pack(&picks.iter().map(|pick| pick.map_or_else(|| b.undef(Ty::I32), take)).collect::<Values>())
    }
}
