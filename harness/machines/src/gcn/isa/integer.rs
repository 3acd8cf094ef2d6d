//! What the vector unit's integer instructions compute, and the bit operations that it shares with the scalar unit.

use super::float::{Format, half_toward_zero};
use super::number::{Kind, Type};

/// One lane's sources, each extended as its type says. The result is exact; the caller wraps or saturates it.
#[derive(Clone, Copy)]
pub(super) struct Ints {
    pub(super) a: i128,
    pub(super) b: i128,
    pub(super) c: i128,
    /// The lane's bit of a mask, or SCC.
    pub(super) flag: bool,
    pub(super) lane: usize,
    /// The type of the sources.
    pub(super) ty: Type,
}

pub(super) type Integer = fn(Ints) -> i128;

impl Ints {
    /// A shift amount or a bit's number.
    pub(super) fn position(self, value: i128) -> u32 {
        value as u32 & (self.ty.bits - 1)
    }

    /// The field of `a` at this offset, extended as its type says.
    pub(super) fn field(self, offset: i128, width: u32) -> i128 {
        let ty = Type { bits: width.min(self.ty.bits), ..self.ty };
        if width == 0 { 0 } else { ty.value((self.a >> self.position(offset)) as u64) }
    }
}

/// Instructions that both units have, up to the name.
pub(super) fn common(stem: &str) -> Option<(usize, Integer)> {
    Some(match stem {
        "mov" => (1, |x| x.a),
        "not" => (1, |x| !x.a),
        "and" => (2, |x| x.a & x.b),
        "or" => (2, |x| x.a | x.b),
        "xor" => (2, |x| x.a ^ x.b),
        "xnor" => (2, |x| !(x.a ^ x.b)),
        "add" => (2, |x| x.a + x.b),
        "sub" => (2, |x| x.a - x.b),
        "addc" => (2, |x| x.a + x.b + i128::from(x.flag)),
        "subb" => (2, |x| x.a - x.b - i128::from(x.flag)),
        "mul" | "mul_lo" => (2, |x| x.a.wrapping_mul(x.b)),
        "mul_hi" => (2, |x| x.a.wrapping_mul(x.b) >> 32),
        "min" => (2, |x| x.a.min(x.b)),
        "max" => (2, |x| x.a.max(x.b)),
        "lshl" => (2, |x| x.a << x.position(x.b)),
        "lshr" | "ashr" => (2, |x| x.a >> x.position(x.b)),
        "bfm" => (2, |x| ((1 << x.position(x.a)) - 1) << x.position(x.b)),
        "bfrev" | "brev" => (1, |x| ((x.a as u64).reverse_bits() >> (64 - x.ty.bits)).into()),
        "ffbh" | "flbit" => (1, first_bit_from_top),
        "ffbl" | "ff1" => (1, |x| first_bit_from_bottom(x.a)),
        _ => return None,
    })
}

/// The number of sources and the meaning of a vector instruction, by its name without the types.
pub(super) fn lookup(stem: &str) -> Option<(usize, Integer)> {
    Some(match stem {
        "cndmask" => (2, |x| if x.flag { x.b } else { x.a }),
        "subrev" => (2, |x| x.b - x.a),
        "subbrev" => (2, |x| x.b - x.a - i128::from(x.flag)),
        "lshlrev" => (2, |x| x.b << x.position(x.a)),
        "lshrrev" | "ashrrev" => (2, |x| x.b >> x.position(x.a)),
        "mad" => (3, |x| x.a.wrapping_mul(x.b).wrapping_add(x.c)),
        "min3" => (3, |x| x.a.min(x.b).min(x.c)),
        "max3" => (3, |x| x.a.max(x.b).max(x.c)),
        "med3" => (3, |x| x.c.clamp(x.a.min(x.b), x.a.max(x.b))),

        "add3" => (3, |x| x.a + x.b + x.c),
        "or3" => (3, |x| x.a | x.b | x.c),
        "and_or" => (3, |x| x.a & x.b | x.c),
        "xad" => (3, |x| (x.a ^ x.b) + x.c),
        "lshl_or" => (3, |x| x.a << x.position(x.b) | x.c),
        "lshl_add" => (3, |x| (x.a << x.position(x.b)) + x.c),
        "add_lshl" => (3, |x| (x.a + x.b) << x.position(x.c)),

        "bfe" => (3, |x| x.field(x.b, x.position(x.c))),
        "bfi" => (3, |x| x.a & x.b | !x.a & x.c),
        "alignbit" => (3, |x| (x.a << 32 | x.b) >> (x.c & 31)),
        "alignbyte" => (3, |x| (x.a << 32 | x.b) >> (8 * (x.c & 3))),
        "perm" => (3, permute),
        "bcnt" => (2, |x| i128::from(x.a.count_ones()) + x.b),
        "mbcnt_lo" => (2, |x| i128::from((x.a & ((1 << x.lane) - 1)).count_ones()) + x.b),
        "mbcnt_hi" => (2, |x| i128::from((x.a << 32 & ((1 << x.lane) - 1)).count_ones()) + x.b),

        "sad" => (3, absolute_differences),
        "pack" => (2, |x| x.a | x.b << 16),
        "cvt_pk" => (2, pack_saturated),
        "cvt_pkrtz" => (2, pack_halves),
        _ => return common(stem),
    })
}

/// How many bits precede the first one that differs from the sign, or -1.
fn first_bit_from_top(x: Ints) -> i128 {
    let bits = if x.ty.kind == Kind::Signed && x.a < 0 { !x.a } else { x.a };
    if bits == 0 { -1 } else { (bits.leading_zeros() - (128 - x.ty.bits)).into() }
}

pub(super) fn first_bit_from_bottom(bits: i128) -> i128 {
    if bits == 0 { -1 } else { bits.trailing_zeros().into() }
}

fn permute(x: Ints) -> i128 {
    let bytes = ((x.a << 32 | x.b) as u64).to_le_bytes();
    let pick = |selector: u8| match usize::from(selector) {
        index @ 0..8 => bytes[index],
        index @ 8..12 => (bytes[2 * (index - 8) + 1] as i8 >> 7) as u8,
        12 => 0,
        _ => 0xff,
    };
    u32::from_le_bytes((x.c as u32).to_le_bytes().map(pick)).into()
}

/// The sources are whole registers here, and `ty` is the type of their parts.
fn absolute_differences(x: Ints) -> i128 {
    let part = |value: i128, shift: u32| x.ty.value((value >> shift) as u64);
    (0..32).step_by(x.ty.bits as usize).map(|shift| (part(x.a, shift) - part(x.b, shift)).abs()).sum::<i128>() + x.c
}

fn pack_saturated(x: Ints) -> i128 {
    let half = Type { bits: 16, ..x.ty };
    half.saturate(x.a) & 0xffff | half.saturate(x.b) << 16
}

fn pack_halves(x: Ints) -> i128 {
    let [low, high] = [x.a, x.b].map(|bits| half_toward_zero(Format::Single.widen(bits as u64)));
    (low | high << 16).into()
}
