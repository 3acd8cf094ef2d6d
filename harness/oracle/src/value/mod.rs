//! Values as the IR specifies them: each bit is either known or left open.

mod bits;
pub(crate) mod bytes;
pub(crate) mod float;
pub(crate) mod format;
pub(crate) mod integer;
pub(crate) mod show;

use std::fmt;
use std::rc::Rc;

pub(crate) use bits::Bits;
use smallvec::SmallVec;

/// The lanes of a value. Those of an aggregate's members follow one another.
pub(crate) type Lanes = Rc<[Lane]>;

/// A global (by its index in the module) or a stack allocation (after the globals).
pub(crate) type ObjectId = u32;

/// Up to this many open bits, an operation tries every value that they may have.
const MAX_OPEN_BITS: u32 = 4;

/// What is known of a lane besides its bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tag {
    Plain,
    /// Also stands for any result that is too loosely specified to follow, which is sound: it only compares less.
    Poison,
    /// Some open bit is set, as in `memcmp`'s result.
    NonZero,
    /// A pointer whose address the compiler chooses. All bits are open, and `bits` is the offset into the object.
    Hidden(ObjectId),
    /// A pointer that may only reach this variable.
    Within(ObjectId),
}

/// A scalar, or one lane of a vector.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Lane {
    /// Zero where `open` is set, except under [`Tag::Hidden`].
    pub(crate) bits: Bits,
    /// The bits that correct code may set either way: undef, frozen poison, a NaN's payload.
    pub(crate) open: Bits,
    pub(crate) tag: Tag,
}

impl From<Bits> for Lane {
    fn from(bits: Bits) -> Self {
        Self { open: Bits::zero(bits.width()), bits, tag: Tag::Plain }
    }
}

impl From<bool> for Lane {
    fn from(value: bool) -> Self {
        Self::new(1, value.into())
    }
}

impl Lane {
    pub(crate) fn new(width: u32, value: u128) -> Self {
        Bits::new(width, value).into()
    }

    pub(crate) fn partial(bits: &Bits, open: Bits) -> Self {
        Self { bits: bits.and(&open.not()), open, tag: Tag::Plain }
    }

    pub(crate) fn undef(width: u32) -> Self {
        Self { bits: Bits::zero(width), open: Bits::ones(width), tag: Tag::Plain }
    }

    pub(crate) fn poison(width: u32) -> Self {
        Self { tag: Tag::Poison, ..Self::undef(width) }
    }

    pub(crate) fn hidden(object: ObjectId, offset: Bits) -> Self {
        Self { open: Bits::ones(offset.width()), bits: offset, tag: Tag::Hidden(object) }
    }

    pub(crate) fn or_poison(width: u32, bits: Option<Bits>) -> Self {
        bits.map_or_else(|| Self::poison(width), Self::from)
    }

    pub(crate) fn width(&self) -> u32 {
        self.bits.width()
    }

    pub(crate) fn is_poison(&self) -> bool {
        self.tag == Tag::Poison
    }

    /// The value, if no bit is open.
    pub(crate) fn known(&self) -> Option<&Bits> {
        self.open.is_zero().then_some(&self.bits)
    }

    /// The bits that are surely set.
    pub(crate) fn ones(&self) -> Bits {
        if let Tag::Hidden(_) = self.tag { Bits::zero(self.width()) } else { self.bits.clone() }
    }

    /// The bits that may be set.
    pub(crate) fn maybe_ones(&self) -> Bits {
        self.bits.or(&self.open)
    }

    /// Applies an operation that only moves, copies or clears bits.
    pub(crate) fn rearrange(&self, moved: impl Fn(&Bits) -> Bits) -> Self {
        let open = moved(&self.open);
        if self.is_poison() { Self::poison(open.width()) } else { Self::partial(&moved(&self.ones()), open) }
    }

    /// What is known when the value is one or the other.
    pub(crate) fn join(&self, other: &Self) -> Self {
        if self == other {
            self.clone()
        } else if self.is_poison() || other.is_poison() {
            Self::poison(self.width())
        } else {
            Self::partial(&self.bits, self.open.or(&other.open).or(&self.bits.xor(&other.bits)))
        }
    }

    /// Whether compiled code may give `observed` for this lane.
    pub(crate) fn allows(&self, observed: &Bits) -> bool {
        observed.width() == self.width()
            && observed.and(&self.open.not()) == self.ones()
            && !(self.tag == Tag::NonZero && observed.is_zero())
    }

    /// Every value that it may have, if those are few.
    pub(crate) fn candidates(&self) -> Option<SmallVec<[Bits; 1]>> {
        if self.is_poison() || matches!(self.tag, Tag::Hidden(_)) || self.open.count_ones() > MAX_OPEN_BITS {
            return None;
        }
        let (mut all, mut rest) = (SmallVec::from_buf([self.bits.clone()]), self.open.clone());
        while !rest.is_zero() {
            let bit = Bits::new(self.width(), 1).shl(rest.trailing_zeros());
            rest = rest.xor(&bit);
            (0..all.len()).for_each(|index| all.push(all[index].or(&bit)));
        }
        Some(all)
    }
}

/// Applies an operation on plain numbers to lanes. Its `None` is poison, and `width` is that of its result.
pub(crate) fn lift<const N: usize>(
    width: u32,
    operands: [&Lane; N],
    operation: impl Fn([&Bits; N]) -> Option<Bits>,
) -> Lane {
    if operands.iter().all(|lane| lane.open.is_zero()) {
        return Lane::or_poison(width, operation(operands.map(|lane| &lane.bits)));
    }
    let Some(choices) = operands.iter().map(|lane| lane.candidates()).collect::<Option<Vec<_>>>() else {
        return Lane::poison(width);
    };
    join_over(std::array::from_fn(|index| &choices[index][..]), |picked| Lane::or_poison(width, operation(picked)))
}

/// Joins the results for every way to pick one of each operand's choices. No list is empty.
pub(crate) fn join_over<T, const N: usize>(choices: [&[T]; N], operation: impl Fn([&T; N]) -> Lane) -> Lane {
    let pick = |mut number: usize| {
        operation(choices.map(|list| {
            let choice = &list[number % list.len()];
            number /= list.len();
            choice
        }))
    };
    (1..choices.iter().map(|list| list.len()).product()).fold(pick(0), |all, number| all.join(&pick(number)))
}

/// Reads lanes as lanes of another width, as `bitcast` does.
pub(crate) fn regroup(lanes: &[Lane], to: u32, big_endian: bool) -> Vec<Lane> {
    let from = lanes.first().map_or(to, Lane::width);
    if from == to {
        return lanes.to_vec();
    }
    let (from, wide) = (from as usize, to as usize);
    let count = lanes.len() * from / wide;
    let by_significance = |index: usize, len: usize| if big_endian { len - 1 - index } else { index };
    let gather = |index: usize| {
        let start = by_significance(index, count) * wide;
        let mut whole = Lane::new(to, 0);
        for source in start / from..(start + wide).div_ceil(from) {
            let (down, up) = (start.saturating_sub(source * from), (source * from).saturating_sub(start));
            let lane = &lanes[by_significance(source, lanes.len())];
            let piece = lane.rearrange(|bits| bits.lshr(down as u32).resize(to).shl(up as u32));
            if piece.is_poison() {
                return piece;
            }
            (whole.bits, whole.open) = (whole.bits.or(&piece.bits), whole.open.or(&piece.open));
        }
        whole
    };
    (0..count).map(gather).collect()
}

/// Hexadecimal, with `?` for a digit that has an open bit.
impl fmt::Display for Lane {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_poison() {
            return f.write_str("poison");
        }
        f.write_str("0x")?;
        let ones = self.ones();
        (0..self.maybe_ones().significant().div_ceil(4).max(1) as usize).rev().try_for_each(|digit| {
            let nibble = |bits: &Bits| bits.byte(digit / 2) >> (digit % 2 * 4) & 15;
            if nibble(&self.open) == 0 { write!(f, "{:x}", nibble(&ones)) } else { f.write_str("?") }
        })
    }
}
