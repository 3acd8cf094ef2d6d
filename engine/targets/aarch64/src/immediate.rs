//! The constants that instructions can hold.

use litdiff_codegen::ty::{low_bits, sign_extend};
use smallvec::{SmallVec, smallvec};

/// Twelve bits, perhaps shifted by twelve.
pub(crate) fn is_arithmetic(value: i64) -> bool {
    value & !0xfff == 0 || value & !0xff_f000 == 0
}

/// Whether two additions are better than making the constant for one.
pub(crate) fn takes_two_additions(value: i64) -> bool {
    (0..1 << 24).contains(&value) && !is_arithmetic(value) && moves(value, 32).len() > 1
}

/// The low `bits` of `value`, over and over.
pub(crate) fn repeat(value: u64, bits: u32) -> u64 {
    (value & low_bits(bits)) * (u64::MAX / low_bits(bits))
}

/// A rotated run of ones, repeated in groups of 2 to 64 bits.
pub(crate) fn is_logical(value: i64, bits: u32) -> bool {
    let word = repeat(value as u64, bits);
    let period = [2, 4, 8, 16, 32].into_iter().find(|&period| word.rotate_right(period) == word).unwrap_or(64);
    (word ^ word.rotate_right(1)).count_ones() == 2 * (64 / period)
}

/// One step in making a constant.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Move {
    Whole(i64),
    /// Replaces the 16 bits at that shift.
    Insert(u16, u32),
}

pub(crate) fn moves(value: i64, bits: u32) -> SmallVec<[Move; 4]> {
    let word = value as u64 & low_bits(bits);
    let bits = if word >> 32 == 0 { 32 } else { bits };
    let shifts = (0..bits).step_by(16);
    let chunk = |of: u64, shift: u32| (of >> shift) as u16;
    let with_chunk = |of: u64, shift: u32, chunk: u16| of & !(0xffff << shift) | u64::from(chunk) << shift;
    let from = |start: u64| {
        let mut steps: SmallVec<[Move; 4]> = smallvec![Move::Whole(sign_extend(start, bits))];
        let wrong = shifts.clone().filter(|&shift| chunk(start, shift) != chunk(word, shift));
        steps.extend(wrong.map(|shift| Move::Insert(chunk(word, shift), shift)));
        steps
    };
    let filled = [0, low_bits(bits)].map(|filler| {
        let first = shifts.clone().find(|&shift| chunk(word, shift) != chunk(filler, shift)).unwrap_or(0);
        with_chunk(filler, first, chunk(word, first))
    });
    let nearby = shifts
        .clone()
        .flat_map(|shift| [0, 0xffff, chunk(word.rotate_right(32), shift)].map(|other| with_chunk(word, shift, other)));
    let patterns = [word].into_iter().chain(nearby).filter(|&start| is_logical(start as i64, bits));
    filled.into_iter().chain(patterns).map(from).min_by_key(SmallVec::len).unwrap_or_default()
}

/// The value of a float with four bits of fraction and an exponent from -3 to 4.
pub(crate) fn small_float(float: u64, bits: u32) -> Option<f64> {
    let (exponent_bits, fraction_bits) = match bits {
        16 => (5, 10),
        32 => (8, 23),
        _ => (11, 52),
    };
    let exponent = (float >> fraction_bits & low_bits(exponent_bits)) as i32 - low_bits(exponent_bits - 1) as i32;
    let magnitude = (16 + (float >> (fraction_bits - 4) & 15)) as f64 * 2f64.powi(exponent - 4);
    let fits = (-3..=4).contains(&exponent) && float & low_bits(fraction_bits - 4) == 0;
    fits.then_some(if float >> (bits - 1) & 1 == 0 { magnitude } else { -magnitude })
}

/// A byte in each lane, with zeros above it and zeros or ones below.
#[derive(Clone, Copy)]
pub(crate) struct ShiftedByte {
    pub(crate) lane_bits: u32,
    pub(crate) byte: u8,
    pub(crate) shift: u32,
    pub(crate) ones_below: bool,
}

fn find_byte(word: u64, shapes: &[(u32, u32, bool)]) -> Option<ShiftedByte> {
    shapes.iter().find_map(|&(lane_bits, shift, ones_below)| {
        let (byte, below) = ((word >> shift) as u8, if ones_below { low_bits(shift) } else { 0 });
        let gives_word = repeat(u64::from(byte) << shift | below, lane_bits) == word;
        gives_word.then_some(ShiftedByte { lane_bits, byte, shift, ones_below })
    })
}

/// What the vector forms of `orr` and `bic` take.
pub(crate) fn shifted_byte(word: u64) -> Option<ShiftedByte> {
    find_byte(word, &[(32, 0, false), (32, 8, false), (32, 16, false), (32, 24, false), (16, 0, false), (16, 8, false)])
}

/// One instruction that fills a vector.
pub(crate) enum VectorMove {
    /// Each byte is all zeros or all ones.
    ByteMask,
    Byte(ShiftedByte),
    InvertedByte(ShiftedByte),
    /// With the width of a lane.
    Float(f64, u32),
}

/// How to repeat `word` over a vector.
pub(crate) fn vector(word: u64) -> Option<VectorMove> {
    let byte = |word| shifted_byte(word).or_else(|| find_byte(word, &[(32, 8, true), (32, 16, true), (8, 0, false)]));
    let float = |bits| small_float(word, bits).filter(|_| repeat(word, bits) == word).map(|value| (value, bits));
    if word.to_le_bytes().iter().all(|byte| matches!(byte, 0 | 0xff)) {
        return Some(VectorMove::ByteMask);
    }
    byte(word)
        .map(VectorMove::Byte)
        .or_else(|| float(32).or(float(64)).map(|(value, bits)| VectorMove::Float(value, bits)))
        .or_else(|| byte(!word).map(VectorMove::InvertedByte))
}
