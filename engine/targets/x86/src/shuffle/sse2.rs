//! The ways to shuffle words and bytes without `pshufb`.

use litdiff_codegen::Ty;
use litdiff_codegen::dag::Value;

use super::Pick::{Any, Lane};
use super::{Pick, Picks, Shuffle};
use crate::lower::{Recast, apply};
use crate::tables::node;

impl<'b> Shuffle<'b> {
    /// For each half of the result, the doublewords that it reads.
    fn dwords_read(&self) -> [Vec<usize>; 2] {
        [0, 1].map(|half| {
            (0..4).filter(|&dword| self.moves().any(|(to, _, from)| to / 4 == half && from / 2 == dword)).collect()
        })
    }

    /// `pshuflw` and `pshufhw`, as far as they are needed.
    fn within_halves(&self, source: Value<'b>, pick: impl Fn(usize) -> Pick) -> Value<'b> {
        let half = |value, half: usize| {
            self.of_one(value, |lane| if lane / 4 == half { pick(lane) } else { pick(lane).map_lane(|_| lane) })
        };
        let keeps_upper = |lane: usize| {
            if lane < 4 {
                pick(lane)
            } else if (4..8).any(|to| pick(to) == Lane(0, lane)) {
                Lane(0, lane)
            } else {
                Any
            }
        };
        half(self.of_one(source, keeps_upper).lower(), 1).lower()
    }

    pub(super) fn dwords_first(&self) -> Option<Value<'b>> {
        let read = self.dwords_read();
        if read.iter().any(|dwords| dwords.len() > 2) {
            return None;
        }
        let place = |half: usize, dword: usize| match read[half][..] {
            [only] if only / 2 == half => only,
            _ => 2 * half + usize::from(read[half][0] != dword),
        };
        let mut dwords = [Any; 4];
        (0..2).for_each(|half| read[half].iter().for_each(|&dword| dwords[place(half, dword)] = Lane(0, dword)));
        let moved =
            self.of_one(self.sources[0], |lane| dwords[lane / 2].map_lane(|dword| 2 * dword + lane % 2)).lower();
        Some(
            self.within_halves(moved, |lane| {
                self.picks[lane].map_lane(|from| 2 * place(lane / 4, from / 2) + from % 2)
            }),
        )
    }

    /// Forms each doubleword of the result in the half that its words lie in, and then moves it.
    pub(super) fn pairs_first(&self) -> Option<Value<'b>> {
        let (mut paired, mut picks) = ([Any; 8], [Any; 8]);
        for (index, pair) in self.picks.chunks(2).enumerate() {
            let Lane(_, half) = pair[0].map_lane(|from| from / 4).merged(pair[1].map_lane(|from| from / 4))? else {
                continue;
            };
            let merged = |at: usize| Some((at, [paired[at].merged(pair[0])?, paired[at + 1].merged(pair[1])?]));
            let (at, words) = merged(4 * half).or_else(|| merged(4 * half + 2))?;
            paired[at..at + 2].copy_from_slice(&words);
            picks[2 * index..2 * index + 2].copy_from_slice(&[Lane(0, at), Lane(0, at + 1)]);
        }
        self.of_one(self.within_halves(self.sources[0], |lane| paired[lane]), |lane| picks[lane]).canonical().single()
    }

    /// Pairs up, within their own halves, the words that each half of the result needs, and goes on from there.
    pub(super) fn dwords_last(&self) -> Option<Value<'b>> {
        let mut paired = [Any; 8];
        let mut picks = self.picks.clone();
        for half in 0..2 {
            let wanted = |result: usize| {
                let mut words: Vec<_> = self
                    .moves()
                    .filter(|&(to, _, from)| (to / 4, from / 4) == (result, half))
                    .map(|step| step.2)
                    .collect();
                let mut seen = [false; 8];
                words.retain(|&word| !std::mem::replace(&mut seen[word], true));
                words
            };
            let mut next = 4 * half;
            for (result, words) in [0, 1].map(|result| (result, wanted(result))) {
                (next + words.len() <= 4 * half + 4).then_some(())?;
                for (&word, at) in words.iter().zip(next..) {
                    paired[at] = Lane(0, word);
                    (4 * result..4 * result + 4)
                        .filter(|&to| self.picks[to] == Lane(0, word))
                        .for_each(|to| picks[to] = Lane(0, at));
                }
                next += words.len().next_multiple_of(2);
            }
        }
        let rest = self.of_one(self.within_halves(self.sources[0], |lane| paired[lane]), |lane| picks[lane]);
        rest.canonical().single().or_else(|| rest.dwords_first())
    }

    pub(super) fn words_in_two_passes(&self) -> Option<Value<'b>> {
        let read = self.dwords_read();
        let pass_of =
            |to: usize, from: usize| read[to / 4].iter().position(|&dword| dword == from / 2).unwrap_or(0) / 2;
        let in_pass =
            |lane: usize| if let Lane(_, from) = self.picks[lane] { Lane(pass_of(lane, from), from) } else { Any };
        let passes = self.of([self.sources[0]; 2], in_pass);
        let [first, second] =
            [0, 1].map(|pass| self.of_one(self.sources[0], |lane| passes.only_from(pass, lane)).dwords_first());
        Some(self.of([first?, second?], |lane| in_pass(lane).map_lane(|_| lane)).lower())
    }

    pub(super) fn by_insertion(&self) -> Option<Value<'b>> {
        let (b, ty) = (self.sources[0].builder(), self.int_type());
        let source = self.sources[0].bitcast(ty);
        let insert = |vector, (to, _, from): (usize, usize, usize)| {
            b.node(node::PINSR, ty, &[vector, b.node(node::PEXTR, Ty::I32, &[source], from as u64)], to as u64)
        };
        Some(self.moves().filter(|&(to, _, from)| to != from).fold(source, insert))
    }

    /// Both bytes of each word are the same.
    pub(super) fn bytes_doubled(&self) -> Option<Value<'b>> {
        let words = self.picks.chunks(2).map(|pair| pair[0].merged(pair[1])).collect::<Option<Picks>>()?;
        let doubled =
            [node::UNPACK_LOW, node::UNPACK_HIGH].map(|op| apply(op, self.int_type(), &[self.sources[0]; 2], 0));
        Some(self.words_of(doubled, &words))
    }

    /// Whole words move, and each has its bytes exchanged.
    pub(super) fn bytes_swapped(&self) -> Option<Value<'b>> {
        let words = self.of_one(self.sources[0], |lane| self.picks[lane ^ 1]).at(16)?.lower().lanes_of(Ty::I16);
        Some(words.shl(8) | words.lshr(8))
    }

    pub(super) fn bytes_as_words(&self) -> Option<Value<'b>> {
        let extended = [node::UNPACK_LOW, node::UNPACK_HIGH]
            .map(|op| apply(op, self.int_type(), &[self.sources[0], self.zeros()], 0));
        let halves = [&self.picks[..8], &self.picks[8..]].map(|picks| self.words_of(extended, picks).lanes_of(Ty::I16));
        Some(halves[0].builder().node(node::PACKUS, self.int_type(), &halves, 0))
    }

    /// Eight of the bytes, given as the words of two vectors.
    fn words_of(&self, sources: [Value<'b>; 2], bytes: &[Pick]) -> Value<'b> {
        let picks =
            bytes.iter().map(|&pick| if let Lane(_, from) = pick { Lane(from / 8, from % 8) } else { pick }).collect();
        Shuffle { sources, picks, ..*self }.lower()
    }
}
