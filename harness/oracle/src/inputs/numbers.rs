//! Numbers that tend to expose faults.

use super::Random;
use crate::contract::{Kind, LeafType};
use crate::facts::Facts;
use crate::value::Bits;
use crate::value::format::Format;

/// How many corners each type has.
pub(crate) const CORNERS: usize = 5;

/// One of the values that must always be tried.
pub(super) fn corner(ty: &LeafType, index: usize) -> Bits {
    let (width, index) = (ty.lane_bits, index % CORNERS);
    if let Kind::Float(float) = ty.kind
        && let Some(format) = Format::new(float)
    {
        let (infinity, sign) = (format.infinity(), format.sign());
        return Bits::new(width, [0, sign, infinity | format.quiet_bit(), infinity, sign | infinity][index]);
    }
    match index {
        0..3 => Bits::signed(width, index as i64 - 1),
        3 => Bits::signed_min(width),
        _ => Bits::signed_min(width).not(),
    }
}

/// Draws one lane.
pub(super) struct Numbers<'a> {
    pub(super) random: &'a mut Random,
    pub(super) facts: &'a Facts,
    /// A lane drawn before, for equal and nearly equal operands.
    pub(super) earlier: Option<&'a Bits>,
}

impl Numbers<'_> {
    pub(super) fn integer(&mut self, width: u32) -> Bits {
        let random = &mut *self.random;
        let position = random.below(width.into()) as u32;
        let nudge = Bits::signed(width, random.one_of([0, 0, 1, -1]));
        let (constant, signed) = (random.pick(&self.facts.integers), random.percent(70));
        match (random.below(20), constant, self.earlier) {
            (0..2, ..) => Bits::signed(width, random.one_of([0, 0, 1, -1, -1, 2, -2])),
            (2..4, ..) => Bits::signed_min(width).add(&nudge),
            (4..6, ..) => {
                let edge = random.one_of([7, 8, 15, 16, 31, 32, 63, 64]);
                let power = Bits::new(width, 1).shl(if edge < width && signed { edge } else { position });
                power.neg_if(random.percent(30)).add(&nudge)
            }
            (6..10, Some(constant), _) => constant.resize_as(width, signed).neg_if(random.percent(15)).add(&nudge),
            (10..12, _, Some(earlier)) => earlier.resize_as(width, signed).neg_if(random.percent(15)).add(&nudge),
            (12, _, Some(earlier)) => earlier.resize(width).xor(&Bits::new(width, 1).shl(position)),
            (13..15, ..) => random.bits(width).ashr(position),
            _ => random.bits(width),
        }
    }

    pub(super) fn float(&mut self, format: Format) -> u128 {
        let random = &mut *self.random;
        let sign = if random.percent(40) { format.sign() } else { 0 };
        let nudge = random.one_of([0, 0, 1, -1]);
        let near = |bits: u128| format.magnitude(bits).saturating_add_signed(nudge) | bits & format.sign();
        let noise = random.bits(format.width()).low();
        let earlier = self.earlier.filter(|bits| bits.width() == format.width());
        let bits = match (random.below(20), random.pick(&self.facts.floats), earlier) {
            (0..2, ..) => sign,
            (2, ..) => sign | format.infinity(),
            (3, ..) => sign | format.infinity() | format.quiet_bit() | random.one_of([0, noise & format.fraction()]),
            (4, ..) => sign | near(random.one_of([1, format.smallest_normal(), format.infinity() - 2])),
            (5..7, ..) => {
                let powers = [0, -1, 7, 8, 15, 16, 23, 24, 31, 31, 32, 32, 52, 53, 63, 63, 64];
                sign | near(format.nearest(2f64.powi(random.one_of(powers))))
            }
            (7..9, Some(&(from, constant)), _) => near(format.narrow(from.widen(constant))),
            (9..11, _, Some(earlier)) => near(earlier.low()) ^ random.one_of([0, 0, format.sign()]),
            (11..13, ..) => sign | format.nearest(random.below(600) as f64 / 2.0),
            (13..15, ..) => noise,
            _ => {
                let reach = random.one_of([4, 12, 40, 70]);
                let exponent = random.below(reach) as i32 - reach as i32 / 8 - 1;
                sign | format.scale(format.nearest(1.0) | noise & format.fraction(), exponent)
            }
        };
        format.canonical(bits)
    }
}
