//! Float constants, and arithmetic on those of at most 64 bits.

use super::{Builder, Expr, Op, Value};
use crate::ty::{Kind, Ty, low_bits};

/// The bits of the `ty` nearest to `number`. All NaNs give the same one.
fn encode(ty: Ty, number: f64) -> u128 {
    let fraction_bits = ty.fraction_bits() as i32;
    if number.is_nan() {
        return ty.infinity() | 1 << (fraction_bits - 1);
    }
    let (field, fraction) = ((number.to_bits() >> 52 & 0x7ff) as i32, u128::from(number.to_bits() & low_bits(52)));
    let (digits, scale) = (fraction | u128::from(field > 0) << 52, field.max(1) - 1075);
    let magnitude = if number == 0.0 || number.is_infinite() {
        if number == 0.0 { 0 } else { ty.infinity() }
    } else {
        let biased = (scale + digits.ilog2() as i32 + ty.exponent_bias() as i32).max(1);
        let dropped = biased - ty.exponent_bias() as i32 - fraction_bits - scale;
        let kept = match dropped.min(64) {
            ..=0 => digits << -dropped,
            dropped => (digits + (1 << (dropped - 1)) - 1 + (digits >> dropped & 1)) >> dropped,
        };
        // The leading digit, and any carry out of it, count towards the exponent.
        (((biased as u128 - 1) << fraction_bits) + kept).min(ty.infinity())
    };
    u128::from(number.is_sign_negative()) << (ty.bits() - 1) | magnitude
}

fn decode(ty: Ty, bits: u64) -> f64 {
    match (ty.kind(), ty.bits()) {
        (Kind::BFloat, _) => f32::from_bits((bits as u32) << 16).into(),
        (_, 16) => {
            let magnitude = match (bits >> 10 & 31, bits & 1023) {
                (31, 0) => f64::INFINITY,
                (31, _) => f64::NAN,
                (0, fraction) => fraction as f64 / f64::from(1 << 24),
                (field, fraction) => ((fraction + 1024) << field) as f64 / f64::from(1 << 25),
            };
            if bits >> 15 & 1 != 0 { -magnitude } else { magnitude }
        }
        (_, 32) => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    }
}

impl<'b> Builder<'b> {
    /// The float with these bits, in every lane.
    pub fn float_bits(&'b self, ty: Ty, bits: u128) -> Value<'b> {
        let lane = match ty.bits() {
            ..=64 => self.exactly(Op::FConstant, ty.lane(), &[], bits as u64 & ty.mask()),
            _ => self.wide_constant(Ty::I128, &[bits as u64, (bits >> 64) as u64]).bitcast(ty.lane()),
        };
        if ty.is_vector() { self.splat(ty, lane) } else { lane }
    }

    /// Two to the power of `exponent`, or infinity, in every lane.
    pub fn power_of_two(&'b self, ty: Ty, exponent: u32, is_negative: bool) -> Value<'b> {
        let magnitude = (u128::from(ty.exponent_bias() + exponent) << ty.fraction_bits()).min(ty.infinity());
        self.float_bits(ty, u128::from(is_negative) << (ty.bits() - 1) | magnitude)
    }

    /// The float nearest to `number`, in every lane.
    pub fn float(&'b self, ty: Ty, number: f64) -> Value<'b> {
        self.float_bits(ty, encode(ty, number))
    }
}

impl Value<'_> {
    /// The bits of the float constant in every lane.
    pub fn float_bits(self) -> Option<u64> {
        let lane = self.splat_lane().unwrap_or(self);
        (lane.op() == Op::FConstant).then(|| lane.imm())
    }

    /// The float constant in every lane.
    pub fn float(self) -> Option<f64> {
        self.float_bits().map(|bits| decode(self.ty(), bits))
    }
}

/// The result of an operation on float constants. Rounding first to a double does no harm, which has more than twice
/// the digits of the narrower formats.
pub(super) fn fold<'b>(e: Expr<'_, 'b>) -> Option<Value<'b>> {
    let (b, bits, sign) = (e.builder, e.args[0].float_bits()?, 1 << (e.args[0].bits() - 1));
    let (x, y) = (e.args[0].float()?, || e.args[1].float());
    // The least or the greatest, with -0 below +0, of two that are not NaN.
    let ordered = |wanted| Some(if x.total_cmp(&y()?) == wanted { x } else { y()? });
    let number =
        match e.op {
            Op::Freeze => return Some(e.args[0]),
            Op::Bitcast if e.ty == e.args[0].ty().as_int() => return Some(b.constant(e.ty, bits as i64)),
            Op::FNeg => return Some(b.float_bits(e.ty, (bits ^ sign).into())),
            Op::FAbs => return Some(b.float_bits(e.ty, (bits & !sign).into())),
            Op::FCopySign => return Some(b.float_bits(e.ty, (bits & !sign | e.args[1].float_bits()? & sign).into())),
            Op::FSetCC => return Some(b.boolean(e.ty, e.cond().holds_for(x.partial_cmp(&y()?)))),
            Op::FloatToSInt | Op::FloatToUInt | Op::FloatToSIntSat | Op::FloatToUIntSat if e.ty.bits() <= 64 => {
                let greatest = i128::from(e.ty.mask());
                let is_signed = matches!(e.op, Op::FloatToSInt | Op::FloatToSIntSat);
                let (least, greatest) = if is_signed { (-1 - greatest / 2, greatest / 2) } else { (0, greatest) };
                return Some(b.constant(e.ty, (x as i128).clamp(least, greatest) as i64));
            }
            Op::FAdd => x + y()?,
            Op::FSub => x - y()?,
            Op::FMul => x * y()?,
            Op::FDiv => x / y()?,
            Op::FRem => x % y()?,
            Op::Fma if e.ty.bits() == 64 => x.mul_add(y()?, e.args[2].float()?),
            Op::Fma if e.ty.bits() == 32 => (x as f32).mul_add(y()? as f32, e.args[2].float()? as f32).into(),
            Op::FSqrt => x.sqrt(),
            Op::FFloor => x.floor(),
            Op::FCeil => x.ceil(),
            Op::FTrunc => x.trunc(),
            Op::FRound => x.round(),
            Op::FRoundEven | Op::FRint | Op::FNearbyInt => x.round_ties_even(),
            Op::FExtend | Op::FNarrow | Op::FCanonicalize => x,
            Op::FMinimum | Op::FMaximum if x.is_nan() || y()?.is_nan() => f64::NAN,
            Op::FMinNum | Op::FMaxNum | Op::FMinimumNum | Op::FMaximumNum if x.is_nan() || y()?.is_nan() => {
                if x.is_nan() { y()? } else { x }
            }
            Op::FMinNum | Op::FMinimum | Op::FMinimumNum => ordered(std::cmp::Ordering::Less)?,
            Op::FMaxNum | Op::FMaximum | Op::FMaximumNum => ordered(std::cmp::Ordering::Greater)?,
            _ => return None,
        };
    Some(b.float(e.ty, number))
}

/// The float nearest to an integer, unless that would take two roundings.
pub(super) fn from_integer<'b>(b: &'b Builder<'b>, ty: Ty, integer: i128) -> Option<Value<'b>> {
    let number = if ty.lane() == Ty::F32 { (integer as f32).into() } else { integer as f64 };
    (matches!(ty.lane(), Ty::F32 | Ty::F64) || number as i128 == integer).then(|| b.float(ty, number))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn encoding_rounds_as_the_host_does() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            // Near the range of singles, and often on a tie.
            let number = f64::from_bits(random.u64(0x3600 << 48..0x4800 << 48) & !low_bits(random.u32(..30)));
            assert_eq!(encode(Ty::F32, -number), (-number as f32).to_bits().into());
            assert_eq!(encode(Ty::F64, number), number.to_bits().into());
        }
        assert_eq!(encode(Ty::F64, 5e-324), 1);
        assert_eq!(encode(Ty::F128, 1.5), 0x3fff_8000 << 96);
    }

    #[test]
    fn every_short_float_survives_decoding() {
        for ty in [Ty::F16, Ty::BF16] {
            for bits in (0..1 << 16).filter(|&bits| u128::from(bits & 0x7fff) <= ty.infinity()) {
                assert_eq!(encode(ty, decode(ty, bits)), bits.into());
            }
        }
        assert_eq!(decode(Ty::F16, 0x7bff), 65504.0);
    }
}
