//! Floating-point instructions and conversions, on one lane.

use std::cmp::Ordering;

use rustc_apfloat::ieee::{BFloat, Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert, Round};

use super::integer::saturate;
use super::syntax::{Class, Inst, Type};

/// Evaluates the body with `$soft` as the type's format, or gives `None` if it has none.
macro_rules! in_format {
    ($ty:expr, $soft:ident => $body:expr) => {
        in_format!($ty, $soft, $body, Float 16 Half, BFloat 16 BFloat, Float 32 Single, Float 64 Double)
    };
    ($ty:expr, $soft:ident, $body:expr, $($class:ident $bits:literal $format:ty),*) => {
        match ($ty.class, $ty.bits) {
            $((Class::$class, $bits) => {
                type $soft = $format;
                $body
            })*
            _ => None,
        }
    };
}

/// Every format's numbers are exact in `Double`.
trait Format: Float + FloatConvert<Double> {
    fn narrow(value: Double, round: Round) -> Self;

    fn widen(self) -> Double {
        self.convert(&mut false).value
    }

    /// An operand, under `.ftz`.
    fn flushed(self, inst: &Inst<'_>) -> Self {
        if inst.has("ftz") && Self::BITS < 64 && self.is_denormal() { Self::ZERO.copy_sign(self) } else { self }
    }

    /// A result, under `.ftz`, `.sat` and `.relu`.
    fn finished(self, inst: &Inst<'_>) -> u128 {
        let one = Self::from_u128(1).value;
        match self.flushed(inst) {
            value if inst.has("sat") && value.is_nan() => 0,
            value if value.is_nan() => (1 << (Self::BITS - 1)) - 1,
            value if (inst.has("sat") || inst.has("relu")) && value.is_negative() => 0,
            value if inst.has("sat") && value > one => one.to_bits(),
            value => value.to_bits(),
        }
    }
}

impl<F: Float + FloatConvert<Double>> Format for F
where
    Double: FloatConvert<F>,
{
    fn narrow(value: Double, round: Round) -> Self {
        value.convert_r(round, &mut false).value
    }
}

fn rounding(inst: &Inst<'_>) -> Round {
    let named = |modifier: &&str| match *modifier {
        "rz" | "rzi" => Some(Round::TowardZero),
        "rm" | "rmi" => Some(Round::TowardNegative),
        "rp" | "rpi" => Some(Round::TowardPositive),
        _ => None,
    };
    inst.modifiers.iter().find_map(named).unwrap_or(Round::NearestTiesToEven)
}

/// A literal of `width` bits as an operand of type `ty`.
pub(super) fn literal(bits: u64, width: u32, ty: Type) -> Option<u128> {
    if ty.width() == width || !ty.is_float() && ty.width() > width {
        return Some(bits.into());
    }
    let value = if width == 32 { Single::from_bits(bits.into()).widen() } else { Double::from_bits(bits.into()) };
    let ty = if ty.is_float() { ty } else { Type { class: Class::Float, ..ty } };
    in_format!(ty, F => Some(F::narrow(value, Round::NearestTiesToEven).to_bits()))
}

/// `None` if the instruction is unknown.
pub(super) fn compute(inst: &Inst<'_>, ty: Type, sources: &[u128]) -> Option<u128> {
    inst.only("rn rz rm rp ftz sat relu approx full NaN").then_some(())?;
    in_format!(ty, F => arithmetic(inst, &sources.iter().map(|&bits| F::from_bits(bits).flushed(inst)).collect::<Vec<_>>()))
}

fn arithmetic<F: Format>(inst: &Inst<'_>, sources: &[F]) -> Option<u128> {
    let round = rounding(inst);
    // A square root in `f64` has enough digits to be rounded again.
    let host = |value: F, function: fn(f64) -> f64| {
        let result = function(f64::from_bits(value.widen().to_bits() as u64));
        (round == Round::NearestTiesToEven).then(|| F::narrow(Double::from_bits(result.to_bits().into()), round))
    };
    let result = match (inst.opcode, sources) {
        ("abs", &[a]) => return Some(a.abs().to_bits()),
        ("neg", &[a]) => return Some((-a).to_bits()),
        ("copysign", &[sign, magnitude]) => return Some(magnitude.copy_sign(sign).to_bits()),
        ("add", &[a, b]) => a.add_r(b, round).value,
        ("sub", &[a, b]) => a.sub_r(b, round).value,
        ("mul", &[a, b]) => a.mul_r(b, round).value,
        ("div", &[a, b]) => a.div_r(b, round).value,
        ("rcp", &[a]) => F::from_u128(1).value.div_r(a, round).value,
        ("fma" | "mad", &[a, b, c]) => a.mul_add_r(b, c, round).value,
        ("min" | "max", &[first, ref rest @ ..]) => rest.iter().fold(first, |a, &b| match (a.is_nan(), b.is_nan()) {
            (true, false) if !inst.has("NaN") => b,
            (false, true) if !inst.has("NaN") => a,
            _ if inst.opcode == "min" => a.minimum(b),
            _ => a.maximum(b),
        }),
        ("sqrt", &[a]) => host(a, f64::sqrt)?,
        ("rsqrt", &[a]) => host(a, |a| a.sqrt().recip())?,
        ("sin", &[a]) => host(a, f64::sin)?,
        ("cos", &[a]) => host(a, f64::cos)?,
        ("tanh", &[a]) => host(a, f64::tanh)?,
        ("ex2", &[a]) => host(a, f64::exp2)?,
        ("lg2", &[a]) => host(a, f64::log2)?,
        _ => return None,
    };
    Some(result.finished(inst))
}

/// The sum that `atom.add` stores. In global memory it flushes `f32` denormals.
pub(super) fn atomic_add(ty: Type, flush: bool, a: u128, b: u128) -> Option<u128> {
    let modifiers = if flush && ty.bits == 32 { vec!["ftz"] } else { Vec::new() };
    compute(&Inst { opcode: "add", modifiers, ..Inst::default() }, ty, &[a, b])
}

/// The inner `None` is for unordered operands.
pub(super) fn order(inst: &Inst<'_>, ty: Type, a: u128, b: u128) -> Option<Option<Ordering>> {
    in_format!(ty, F => Some(F::from_bits(a).flushed(inst).partial_cmp(&F::from_bits(b).flushed(inst))))
}

/// `testp`.
pub(super) fn classify(inst: &Inst<'_>, ty: Type, bits: u128) -> Option<bool> {
    in_format!(ty, F => {
        let value = F::from_bits(bits);
        match inst.modifiers[..] {
            ["finite"] => Some(value.is_finite()),
            ["infinite"] => Some(value.is_infinite()),
            ["number"] => Some(!value.is_nan()),
            ["notanumber"] => Some(value.is_nan()),
            ["normal"] => Some(value.is_normal() || value.is_zero()),
            ["subnormal"] => Some(value.is_denormal()),
            _ => None,
        }
    })
}

/// `cvt`, between any two types.
pub(super) fn convert(inst: &Inst<'_>, to: Type, from: Type, value: u128) -> Option<u128> {
    (inst.only("rn rz rm rp rni rzi rmi rpi ftz sat relu") && to.bits <= 64 && from.bits <= 64).then_some(())?;
    let round = rounding(inst);
    if !from.is_float() && !to.is_float() {
        return Some(if inst.has("sat") { saturate(value as i128, to) } else { value });
    } else if !from.is_float() {
        return in_format!(to, F => Some(F::from_i128_r(value as i128, round).value.finished(inst)));
    }
    // Here `.ftz` concerns `f32` alone.
    let wide = in_format!(from, F => Some(if F::BITS == 32 { F::from_bits(value).flushed(inst) } else { F::from_bits(value) }.widen()))?;
    let whole = inst.modifiers.iter().any(|modifier| modifier.ends_with('i'));
    let wide = if whole { wide.round_to_integral(round).value } else { wide };
    if to.is_float() {
        let modifiers = inst.modifiers.iter().copied().filter(|&modifier| modifier != "ftz" || to.bits == 32).collect();
        return in_format!(to, F => Some(F::narrow(wide, round).finished(&Inst { modifiers, ..Inst::default() })));
    }
    // A NaN gives zero, except that the hardware's 64-bit paths give the top bit.
    Some(match wide.is_nan() {
        true if from.bits == 64 || to.bits == 64 => 1 << (to.bits - 1),
        true => 0,
        false => saturate(f64::from_bits(wide.to_bits() as u64) as i128, to),
    })
}
