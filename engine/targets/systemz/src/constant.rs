//! The vector constants that one instruction generates.

use litdiff_codegen::select::Matched;
use litdiff_codegen::ty::{low_bits, sign_extend};

use crate::bitfield;

fn whole(vector: Matched<'_>) -> Option<u128> {
    Some(vector.lanes()?.iter().fold(0, |whole, &lane| whole << vector.ty().bits() | u128::from(lane)))
}

/// The shortest element that the vector repeats, if it has so many bits.
fn element(vector: Matched<'_>, bits: u32) -> Option<u64> {
    let whole = whole(vector)?;
    let period = [8, 16, 32, 64].into_iter().find(|&period| whole.rotate_left(period) == whole);
    (period == Some(bits)).then_some(whole as u64 & low_bits(bits))
}

/// One bit for each byte, if that is all zeros or all ones.
pub(crate) fn byte_mask(vector: Matched<'_>) -> Option<i64> {
    let add = |mask: i64, &byte: &u8| matches!(byte, 0 | 255).then_some(mask << 1 | i64::from(byte & 1));
    whole(vector)?.to_be_bytes().iter().try_fold(0, add)
}

pub(crate) fn replicated(vector: Matched<'_>, bits: u32) -> Option<i64> {
    Some(sign_extend(element(vector, bits)?, bits)).filter(|&number| i16::try_from(number).is_ok())
}

pub(crate) fn bit_range(vector: Matched<'_>, bits: u32) -> Option<(i64, i64)> {
    bitfield::range(element(vector, bits)?, bits)
}
