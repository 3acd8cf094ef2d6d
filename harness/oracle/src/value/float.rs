//! Floating-point operations on one lane, with every result that the IR allows.

use std::cmp::Ordering;

use litdiff_ir::{BinaryOp, Flags, FloatPredicate, Intrinsic};
use rustc_apfloat::{Float, Round};
use smallvec::SmallVec;

use super::format::Format;
use super::integer::saturate;
use super::{Bits, Lane, join_over, lift};

/// Under `afn`, this many leading bits of a result must be right.
const APPROXIMATE_BITS: u32 = 8;

/// The liberties that one instruction grants.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Liberties {
    pub(crate) flags: Flags,
    /// Denormals may be flushed in `float`, and in the other formats.
    pub(crate) flush_single: bool,
    pub(crate) flush_others: bool,
    /// The error that `!fpmath` allows.
    pub(crate) ulps: u32,
    /// The result is computed with further, so a contraction could skip its rounding.
    pub(crate) reused: bool,
}

/// Operations whose operands have one format.
#[derive(Clone, Copy)]
pub(crate) struct Floats {
    pub(crate) format: Format,
    pub(crate) liberties: Liberties,
}

impl Floats {
    fn has(self, flags: Flags) -> bool {
        self.liberties.flags.intersects(flags)
    }

    fn flushes(self) -> bool {
        if self.format == Format::SINGLE { self.liberties.flush_single } else { self.liberties.flush_others }
    }

    fn poison(self) -> Lane {
        Lane::poison(self.format.width())
    }

    fn lane(self, bits: u128, open: u128) -> Lane {
        Lane::partial(&Bits::new(self.format.width(), bits), Bits::new(self.format.width(), open))
    }

    fn is_ruled_out(self, bits: u128) -> bool {
        self.has(Flags::NNAN) && self.format.is_nan(bits) || self.has(Flags::NINF) && self.format.is_infinite(bits)
    }

    /// The values that an operation may see for this operand. One NaN stands for all.
    fn readings(self, lane: &Lane) -> Option<SmallVec<[u128; 2]>> {
        let format = self.format;
        let mut all: SmallVec<[u128; 2]> = match lane.ones().low() {
            bits if format.is_nan(bits) || lane.known().is_some() => smallvec::smallvec![bits],
            _ => lane.candidates()?.iter().map(Bits::low).collect(),
        };
        if all.iter().any(|&bits| self.is_ruled_out(bits) || format.canonical(bits) != bits) {
            return None;
        }
        let flushed = all.iter().find(|&&bits| self.flushes() && format.is_denormal(bits));
        if let Some(&bits) = flushed {
            all.extend([0, bits & format.sign()]);
        }
        if self.has(Flags::NSZ) && all.iter().any(|&bits| format.is_zero(bits)) {
            all.extend([0, format.sign()]);
        }
        Some(all)
    }

    /// Applies an operation, whose result has `width` bits, to every reading of the operands.
    fn apply<const N: usize>(self, width: u32, operands: [&Lane; N], operation: impl Fn([u128; N]) -> Lane) -> Lane {
        let readings = operands.map(|lane| self.readings(lane).unwrap_or_default());
        if readings.iter().any(SmallVec::is_empty) {
            return Lane::poison(width);
        }
        join_over(readings.each_ref().map(|list| &list[..]), |picked| operation(picked.map(|&bits| bits)))
    }

    /// The same, for an operation that gives a number of this format.
    fn compute<const N: usize>(self, operands: [&Lane; N], operation: impl Fn([u128; N]) -> u128) -> Lane {
        self.apply(self.format.width(), operands, |bits| self.result(operation(bits), &bits))
    }

    /// What may be seen when the exact rules give `bits`.
    fn result(self, bits: u128, operands: &[u128]) -> Lane {
        let format = self.format;
        if self.is_ruled_out(bits) {
            self.poison()
        } else if format.is_nan(bits) {
            self.nan(operands.iter().any(|&operand| format.is_signaling(operand)))
        } else if format.is_zero(bits) && self.has(Flags::NSZ | Flags::REASSOC) {
            self.lane(0, format.sign())
        } else if self.flushes() && format.magnitude(bits) <= format.smallest_normal() && !format.is_zero(bits) {
            self.lane(0, bits | if self.has(Flags::NSZ) { format.sign() } else { 0 })
        } else {
            Lane::new(format.width(), bits)
        }
    }

    /// Any NaN. It is quiet unless a signaling one may have passed through.
    fn nan(self, may_signal: bool) -> Lane {
        let format = self.format;
        let payload = if may_signal { format.fraction() } else { format.quiet_bit() - 1 };
        self.lane(format.infinity() | format.quiet_bit(), format.sign() | payload)
    }

    /// Applies the fast-math flags to a value that an instruction only passes on.
    pub(crate) fn screen(self, lane: &Lane) -> Lane {
        let exponent = self.format.infinity();
        let ordinary = || lane.maybe_ones().low() & exponent != exponent && !self.format.is_zero(lane.ones().low());
        if !self.has(Flags::NNAN | Flags::NINF | Flags::NSZ) || ordinary() {
            return lane.clone();
        }
        let exact = Self { liberties: Liberties { flags: self.liberties.flags, ..Liberties::default() }, ..self };
        match exact.readings(lane) {
            Some(all) => all.iter().fold(lane.clone(), |lane, &bits| lane.join(&self.lane(bits, 0))),
            None => self.poison(),
        }
    }

    /// A number near `bits`. Estimates promise nothing near the ends of the range.
    fn near(self, bits: u128, ulps: u128, operands: &[u128]) -> Lane {
        let format = self.format;
        let reach = if format == Format::HALF { 6 } else { 40 };
        let moderate = |&bits: &u128| (-reach..=reach).contains(&format.widen(bits).ilogb());
        if !operands.iter().chain([&bits]).all(moderate) || format.width() > 64 {
            return self.poison();
        }
        self.lane(bits, u128::MAX >> ((bits - ulps) ^ (bits + ulps)).leading_zeros())
    }

    fn rough_ulps(self) -> u128 {
        4 << self.format.precision().saturating_sub(APPROXIMATE_BITS + 2)
    }

    /// How far a quotient or root may be off.
    fn tolerance(self) -> Option<u128> {
        match self.liberties.ulps {
            _ if self.has(Flags::AFN) => Some(self.rough_ulps()),
            0 if !self.has(Flags::ARCP) => None,
            ulps => Some(u128::from(ulps.min(16)) + 4),
        }
    }

    /// Whether sums and products of such numbers are exact in any order.
    fn is_simple(self, bits: u128) -> bool {
        let (value, precision) = (self.format.widen(bits), self.format.precision() as i32);
        let fraction_bits = if precision < 24 { 0 } else { 4 };
        value.is_zero() || value.scalbn(fraction_bits).is_integer() && value.ilogb() < precision - 6 - fraction_bits
    }

    fn survives_reordering(self, result: u128, operands: &[u128], product: bool) -> bool {
        // In another order, the factors beside a zero could overflow first.
        let large = |&bits: &u128| self.format.widen(bits).ilogb() > 0;
        operands.iter().chain([&result]).all(|&bits| self.is_simple(bits))
            && !(product && self.format.is_zero(result) && operands.iter().any(large))
    }

    pub(crate) fn binary(self, op: BinaryOp, a: &Lane, b: &Lane) -> Lane {
        self.apply(self.format.width(), [a, b], |[a, b]| {
            let (bits, exact) = self.format.binary(op, a, b);
            let reordered = self.has(Flags::REASSOC);
            match (op, self.tolerance()) {
                (BinaryOp::FDiv, Some(ulps)) => self.near(bits, ulps, &[a, b]),
                (BinaryOp::FRem, Some(_)) => self.poison(),
                _ if reordered && !(exact && self.survives_reordering(bits, &[a, b], op == BinaryOp::FMul)) => {
                    self.poison()
                }
                _ if self.has(Flags::CONTRACT) && self.liberties.reused && !exact => self.poison(),
                _ => self.result(bits, &[a, b]),
            }
        })
    }

    pub(crate) fn negate(self, lane: &Lane) -> Lane {
        let lane = self.screen(lane);
        let sign = Bits::new(self.format.width(), self.format.sign());
        if lane.is_poison() { lane } else { Lane::partial(&lane.bits.xor(&sign), lane.open) }
    }

    fn copy_sign(self, magnitude: &Lane, sign: &Lane) -> Lane {
        let (magnitude, sign, mask) = (self.screen(magnitude), self.screen(sign), self.format.sign());
        let merge = |magnitude: &Bits, sign: &Bits| magnitude.low() & !mask | sign.low() & mask;
        if magnitude.is_poison() || sign.is_poison() {
            return self.poison();
        }
        self.screen(&self.lane(merge(&magnitude.bits, &sign.bits), merge(&magnitude.open, &sign.open)))
    }

    fn order(self, a: u128, b: u128) -> Option<Ordering> {
        let format = self.format;
        let key = |bits: u128| format.magnitude(bits) as i128 * if bits & format.sign() == 0 { 1 } else { -1 };
        (!format.is_nan(a) && !format.is_nan(b)).then(|| key(a).cmp(&key(b)))
    }

    pub(crate) fn compare(self, predicate: FloatPredicate, a: &Lane, b: &Lane) -> Lane {
        self.apply(1, [a, b], |[a, b]| {
            let bit = match self.order(a, b) {
                Some(Ordering::Equal) => 1,
                Some(Ordering::Greater) => 2,
                Some(Ordering::Less) => 4,
                None => 8,
            };
            (predicate as u8 & bit != 0).into()
        })
    }

    pub(crate) fn convert(self, lane: &Lane, to: Format) -> Lane {
        let output = Self { format: to, ..self };
        self.apply(to.width(), [lane], |[bits]| match to.narrow(self.format.widen(bits)) {
            _ if self.format.is_nan(bits) => output.nan(self.format.is_signaling(bits)),
            // Narrowing may then go by way of another format.
            result if self.has(Flags::AFN | Flags::CONTRACT) && to.widen(result) != self.format.widen(bits) => {
                output.near(result, 1, &[])
            }
            result => output.result(result, &[]),
        })
    }

    pub(crate) fn convert_integer(self, lane: &Lane, signed: bool) -> Lane {
        let width = self.format.width();
        self.screen(&lift(width, [lane], |[value]| Some(Bits::new(width, self.format.convert_integer(value, signed)))))
    }

    /// Poison if the number does not fit.
    pub(crate) fn to_integer(self, lane: &Lane, round: Round, width: u32, signed: bool) -> Lane {
        self.apply(width, [lane], |[bits]| {
            let value = (!self.format.is_nan(bits)).then(|| self.format.to_integer(bits, round, width));
            Lane::or_poison(width, value.filter(|value| value.fits(width, signed)).map(|value| value.resize(width)))
        })
    }

    fn min_max(self, intrinsic: Intrinsic, a: &Lane, b: &Lane) -> Lane {
        use Intrinsic::*;
        let (format, lenient) = (self.format, matches!(intrinsic, MinNum | MaxNum));
        let minimum = matches!(intrinsic, MinNum | Minimum | MinimumNum);
        self.apply(format.width(), [a, b], |[a, b]| {
            let result = |bits| self.result(bits, &[a, b]);
            let (nan, other) = if format.is_nan(a) { (a, b) } else { (b, a) };
            match self.order(a, b) {
                Some(Ordering::Equal) if lenient => result(a).join(&result(b)),
                Some(Ordering::Equal) => result(if minimum { a | b } else { a & b }),
                Some(order) => result(if order.is_lt() == minimum { a } else { b }),
                None if matches!(intrinsic, Minimum | Maximum) => result(nan),
                None if lenient && format.is_signaling(nan) => result(nan).join(&result(other)),
                None => result(other),
            }
        })
    }

    fn multiply_add(self, may_split: bool, [a, b, c]: [&Lane; 3]) -> Lane {
        let format = self.format;
        let fused = self.compute([a, b, c], |operands| format.fma(operands));
        if !may_split && !self.has(Flags::REASSOC) {
            return fused;
        }
        let split = |this: Self, [a, b, c]: [&Lane; 3]| {
            let inner = Self { liberties: Liberties { reused: false, ..this.liberties }, ..this };
            this.binary(BinaryOp::FAdd, &inner.binary(BinaryOp::FMul, a, b), c)
        };
        let either = fused.join(&split(self, [a, b, c]));
        if format.width() > 16 {
            return either;
        }
        // Narrow formats may be computed in `float`, and rounded once more at the end.
        let wide = Self { format: Format::SINGLE, ..self };
        let operands = [a, b, c].map(|lane| self.convert(lane, Format::SINGLE));
        either.join(&wide.convert(&split(wide, operands.each_ref()), format))
    }

    /// A function that libraries only approximate.
    fn transcendental<const N: usize>(self, operands: [&Lane; N], function: impl Fn([f64; N]) -> f64) -> Lane {
        self.apply(self.format.width(), operands, |bits| {
            let values = bits.map(|bits| self.format.to_f64(bits));
            let result = function(values);
            // Near a zero of the function, and far out, hardware's error is absolute.
            if values.iter().all(|value| value.abs() <= 64.0) && result.abs() >= 1.0 / 16.0 {
                self.near(self.format.nearest(result), self.rough_ulps(), &bits)
            } else {
                self.poison()
            }
        })
    }

    /// The two results of `llvm.frexp`.
    pub(crate) fn split_exponent(self, lane: &Lane, width: u32) -> [Lane; 2] {
        let split = |bits| {
            let mut exponent = 0;
            let fraction = self.format.widen(bits).frexp(&mut exponent);
            (self.format.narrow(fraction), fraction.is_finite().then(|| Bits::signed(width, exponent.into())))
        };
        let exponent = self.apply(width, [lane], |[bits]| Lane::or_poison(width, split(bits).1));
        [self.compute([lane], |[bits]| split(bits).0), exponent]
    }

    /// An intrinsic that works lane by lane, with a result of `width` bits. `None` if it is not one.
    pub(crate) fn intrinsic(self, intrinsic: Intrinsic, width: u32, operands: &[&Lane]) -> Option<Lane> {
        use Intrinsic::*;
        let format = self.format;
        Some(match (intrinsic, operands) {
            (FAbs, &[a]) => self.copy_sign(a, &self.lane(0, 0)),
            (CopySign, &[a, b]) => self.copy_sign(a, b),
            (Canonicalize, &[a]) => self.apply(width, [a], |[bits]| self.result(bits, &[])),
            (Fma | FMulAdd, &[a, b, c]) => self.multiply_add(intrinsic == FMulAdd, [a, b, c]),
            (MinNum | MaxNum | Minimum | Maximum | MinimumNum | MaximumNum, &[a, b]) => self.min_max(intrinsic, a, b),
            (Sqrt, &[a]) => self.apply(width, [a], |[bits]| match self.tolerance() {
                Some(ulps) => self.near(format.sqrt(bits), ulps, &[bits]),
                None if self.has(Flags::REASSOC) => self.near(format.sqrt(bits), 4, &[bits]),
                None => self.result(format.sqrt(bits), &[bits]),
            }),
            (Floor | Ceil | Trunc | Rint | NearbyInt | Round | RoundEven, &[a]) => self
                .compute([a], |[bits]| format.narrow(format.widen(bits).round_to_integral(rounding(intrinsic)).value)),
            (LRound | LLRound | LRint | LLRint, &[a]) => self.to_integer(a, rounding(intrinsic), width, true),
            (FpToSiSat | FpToUiSat, &[a]) => self.apply(width, [a], |[bits]| {
                let value = format.to_integer(if format.is_nan(bits) { 0 } else { bits }, rounding(Trunc), width);
                saturate(&value, width, intrinsic == FpToSiSat).into()
            }),
            (IsFpClass, &[a, mask]) => {
                let exact = Self { liberties: Liberties::default(), ..self };
                let tested = |[bits]: [u128; 1]| (mask.bits.low() as u32 & format.class(bits) != 0).into();
                if self.flushes() { self.apply(1, [a], tested) } else { exact.apply(1, [a], tested) }
            }
            (Ldexp | PowI, &[a, exponent]) => {
                let Some(exponent) = exponent.known() else { return Some(self.poison()) };
                // Whether a power is odd matters however large it is.
                let bits = if intrinsic == Ldexp { 20 } else { 32 };
                let exponent = saturate(&exponent.resize_signed(exponent.width() + bits), bits, true);
                let exponent = exponent.resize_signed(32).low() as i32;
                match intrinsic {
                    Ldexp => self.compute([a], |[bits]| format.scale(bits, exponent)),
                    _ => self.transcendental([a], |[base]| base.powi(exponent)),
                }
            }
            (Pow, &[a, b]) => self.transcendental([a, b], |[a, b]| if a > 0.0 { a.powf(b) } else { f64::NAN }),
            (ATan2, &[a, b]) => self.transcendental([a, b], |[a, b]| a.atan2(b)),
            (_, &[a]) => host_function(intrinsic).map(|function| self.transcendental([a], |[a]| function(a)))?,
            _ => return None,
        })
    }
}

fn rounding(intrinsic: Intrinsic) -> Round {
    match intrinsic {
        Intrinsic::Floor => Round::TowardNegative,
        Intrinsic::Ceil => Round::TowardPositive,
        Intrinsic::Trunc => Round::TowardZero,
        Intrinsic::Round | Intrinsic::LRound | Intrinsic::LLRound => Round::NearestTiesToAway,
        _ => Round::NearestTiesToEven,
    }
}

fn host_function(intrinsic: Intrinsic) -> Option<fn(f64) -> f64> {
    Some(match intrinsic {
        Intrinsic::Exp => f64::exp,
        Intrinsic::Exp2 => f64::exp2,
        Intrinsic::Exp10 => |power| 10f64.powf(power),
        Intrinsic::Log => f64::ln,
        Intrinsic::Log2 => f64::log2,
        Intrinsic::Log10 => f64::log10,
        Intrinsic::Sin => f64::sin,
        Intrinsic::Cos => f64::cos,
        Intrinsic::Tan => f64::tan,
        Intrinsic::ASin => f64::asin,
        Intrinsic::ACos => f64::acos,
        Intrinsic::ATan => f64::atan,
        Intrinsic::SinH => f64::sinh,
        Intrinsic::CosH => f64::cosh,
        Intrinsic::TanH => f64::tanh,
        _ => return None,
    })
}
