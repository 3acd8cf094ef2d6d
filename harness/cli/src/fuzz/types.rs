//! The types of random values, and their constants.

use std::fmt;

use fastrand::Rng;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Ty {
    pub(super) bits: u32,
    pub(super) is_float: bool,
    /// `None` for a scalar.
    pub(super) lanes: Option<u32>,
}

const WIDTHS: [u32; 30] =
    [1, 8, 8, 8, 16, 16, 16, 32, 32, 32, 32, 64, 64, 64, 128, 2, 3, 4, 7, 9, 11, 17, 24, 31, 33, 48, 63, 65, 96, 129];
const LANES: [u32; 14] = [1, 2, 2, 2, 3, 4, 4, 4, 5, 6, 7, 8, 8, 16];
/// The most bits in a vector.
const LARGEST: u32 = 512;

pub(super) fn one_of<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

impl Ty {
    pub(super) const fn int(bits: u32) -> Ty {
        Ty { bits, is_float: false, lanes: None }
    }

    pub(super) const fn float(bits: u32) -> Ty {
        Ty { bits, is_float: true, lanes: None }
    }

    pub(super) fn random(rng: &mut Rng, formats: &[u32]) -> Ty {
        let lanes = (rng.u8(..5) < 2).then(|| one_of(rng, &LANES));
        let is_float = rng.u8(..5) == 0;
        Ty { bits: 1, is_float, lanes }.with_random_width(rng, formats)
    }

    /// `formats` has the widths of floats.
    pub(super) fn with_random_width(self, rng: &mut Rng, formats: &[u32]) -> Ty {
        let bits = one_of(rng, if self.is_float { formats } else { &WIDTHS });
        Ty { bits: if self.count() * bits > LARGEST { 32 } else { bits }, ..self }
    }

    pub(super) fn count(self) -> u32 {
        self.lanes.unwrap_or(1)
    }

    pub(super) fn size(self) -> u32 {
        self.count() * self.bits
    }

    pub(super) fn lane(self) -> Ty {
        Ty { lanes: None, ..self }
    }

    /// Integers of this width, in the same shape.
    pub(super) fn of_ints(self, bits: u32) -> Ty {
        Ty { bits, is_float: false, ..self }
    }

    /// As the name of an intrinsic has it.
    pub(super) fn suffix(self) -> String {
        let lanes = self.lanes.map_or(String::new(), |lanes| format!("v{lanes}"));
        format!("{lanes}{}{}", if self.is_float { 'f' } else { 'i' }, self.bits)
    }

    /// The constant with these lanes.
    pub(super) fn constant(self, mut lane: impl FnMut() -> String) -> String {
        match self.lanes {
            Some(lanes) => format!(
                "<{}>",
                (0..lanes).map(|_| format!("{} {}", self.lane(), lane())).collect::<Vec<_>>().join(", ")
            ),
            None => lane(),
        }
    }

    /// The number, wrapped to the width, in every lane.
    pub(super) fn number(self, number: i128) -> String {
        self.constant(|| self.wrapped(number))
    }

    fn wrapped(self, number: i128) -> String {
        let unused = 128u32.saturating_sub(self.bits);
        if self.bits == 1 { (number & 1 != 0).to_string() } else { (number << unused >> unused).to_string() }
    }

    pub(super) fn random_constant(self, rng: &mut Rng) -> String {
        let (same, is_splat) = (self.random_lane(rng), rng.bool());
        self.constant(|| if is_splat { same.clone() } else { self.random_lane(rng) })
    }

    /// Mostly the values at which a rule changes its mind.
    fn random_lane(self, rng: &mut Rng) -> String {
        if self.is_float {
            // Each is exact in every format.
            let number =
                one_of(rng, &[0.0, -0.0, 1.0, -1.0, 0.5, 2.0, -2.5, 3.0, 255.0, -128.0, 32768.0, f64::INFINITY]);
            return format!("0x{:016X}", number.to_bits());
        }
        let (power, top) = (1i128 << rng.u32(..self.bits.min(127)), 1i128 << (self.bits.min(127) - 1));
        let choices =
            [0, 1, -1, top, top - 1, power, power - 1, -power, rng.i128(-9..40), self.bits.into(), rng.i128(..)];
        self.wrapped(one_of(rng, &choices))
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.lanes, self.is_float, self.bits) {
            (Some(lanes), ..) => write!(f, "<{lanes} x {}>", self.lane()),
            (_, false, bits) => write!(f, "i{bits}"),
            (_, _, 16) => f.write_str("half"),
            (_, _, 32) => f.write_str("float"),
            _ => f.write_str("double"),
        }
    }
}
