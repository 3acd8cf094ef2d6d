//! Computes on the bits of each floating-point format.
//!
//! Basic arithmetic is done in quadruple precision and rounded again. With over twice the digits of the narrower
//! formats, that gives the correctly rounded result.

use litdiff_ir::FloatType;
use rustc_apfloat::ieee::Quad;
use rustc_apfloat::{Float, FloatConvert};

use super::{Function, Scalar};

/// Evaluates `$body` with `$F` as the type of that format.
macro_rules! in_format {
    ($format:expr, $F:ident => $body:expr) => {
        in_format!($format, $F, $body, FloatType::Half => Half, FloatType::BFloat => BFloat,
            FloatType::Float => Single, FloatType::Double => Double, _ => Quad)
    };
    ($format:expr, $F:ident, $body:expr, $($pattern:pat => $soft:ident),*) => {
        match $format {
            $($pattern => {
                type $F = rustc_apfloat::ieee::$soft;
                $body
            })*
        }
    };
}
pub(super) use in_format;

pub(super) fn widen(bits: u128, format: FloatType) -> Quad {
    in_format!(format, F => F::from_bits(bits).convert(&mut false).value)
}

pub(super) fn narrow(value: Quad, format: FloatType) -> u128 {
    in_format!(format, F => FloatConvert::<F>::convert(value, &mut false).value.to_bits())
}

/// An operation on `arity` values of `format` that gives one.
pub(super) fn closed(format: FloatType, arity: usize, op: impl Fn(&[Quad]) -> Quad + 'static) -> Option<Function> {
    let body = move |x: &[u128]| narrow(op(&x.iter().map(|&bits| widen(bits, format)).collect::<Vec<_>>()), format);
    Function::pure(Scalar::Float(format), &vec![Scalar::Float(format); arity], body)
}
