//! Values as they lie in memory.

use super::{Bits, Lane, Tag, regroup};
use crate::contract::LeafType;

/// One byte of memory, with what a [`Lane`] knows of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Byte {
    pub(crate) value: u8,
    pub(crate) open: u8,
    tag: Tag,
    /// For a byte of a hidden pointer: its significance and the pointer's size, so that only a whole one is read back.
    part: (u8, u8),
}

impl Byte {
    pub(crate) const UNDEF: Self = Self { open: 0xff, ..Self::known(0) };

    pub(crate) const fn known(value: u8) -> Self {
        Self { value, open: 0, tag: Tag::Plain, part: (0, 0) }
    }
}

/// The bytes that a leaf takes.
pub(crate) fn store_size(ty: &LeafType) -> usize {
    ty.bits().div_ceil(8) as usize
}

/// Appends a leaf's bytes. Bits that pad it to a whole byte are open.
pub(crate) fn encode(ty: &LeafType, lanes: &[Lane], big_endian: bool, bytes: &mut Vec<Byte>) {
    if ty.lane_bits.is_multiple_of(8) {
        return lanes.iter().for_each(|lane| encode_lane(lane, big_endian, bytes));
    }
    let (width, padded) = (ty.bits() as u32, store_size(ty) as u32 * 8);
    let mut whole = regroup(lanes, width, big_endian)[0].rearrange(|bits| bits.resize(padded));
    whole.open = whole.open.or(&Bits::ones(padded).shl(width));
    encode_lane(&whole, big_endian, bytes);
}

fn encode_lane(lane: &Lane, big_endian: bool, bytes: &mut Vec<Byte>) {
    let len = lane.width() as usize / 8;
    bytes.extend((0..len).map(|index| {
        let index = if big_endian { len - 1 - index } else { index };
        let (tag, part) = match lane.tag {
            Tag::Hidden(_) => (lane.tag, (index as u8, len as u8)),
            Tag::Poison => (lane.tag, (0, 0)),
            _ => (Tag::Plain, (0, 0)),
        };
        Byte { value: lane.bits.byte(index), open: lane.open.byte(index), tag, part }
    }));
}

/// Appends a leaf's lanes. It is poison if a padding bit is set, since no store of its type wrote that.
pub(crate) fn decode(ty: &LeafType, bytes: &[Byte], big_endian: bool, lanes: &mut Vec<Lane>) {
    if ty.lane_bits.is_multiple_of(8) {
        return lanes.extend(bytes.chunks(ty.lane_bits as usize / 8).map(|bytes| decode_lane(bytes, big_endian)));
    }
    let (width, padded) = (ty.bits() as u32, decode_lane(bytes, big_endian));
    let clean = padded.ones().fits(width, false);
    let whole = if clean { padded.rearrange(|bits| bits.resize(width)) } else { Lane::poison(width) };
    lanes.extend(regroup(&[whole], ty.lane_bits, big_endian));
}

fn decode_lane(bytes: &[Byte], big_endian: bool) -> Lane {
    let (len, width) = (bytes.len(), bytes.len() as u32 * 8);
    let ordered = || (0..len).map(|index| &bytes[if big_endian { len - 1 - index } else { index }]);
    if bytes.iter().any(|byte| byte.tag == Tag::Poison) {
        return Lane::poison(width);
    }
    let bits = Bits::from_bytes(width, ordered().map(|byte| byte.value));
    let in_place = |(index, byte): (usize, &Byte)| byte.tag == bytes[0].tag && byte.part == (index as u8, len as u8);
    match bytes[0].tag {
        Tag::Hidden(object) if ordered().enumerate().all(in_place) => Lane::hidden(object, bits),
        _ => Lane::partial(&bits, Bits::from_bytes(width, ordered().map(|byte| byte.open))),
    }
}
