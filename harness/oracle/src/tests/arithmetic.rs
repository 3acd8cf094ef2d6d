//! Seeded comparisons with the host's arithmetic, and of partial knowledge with full knowledge.

use litdiff_ir::{BinaryOp, Flags, IntPredicate};
use rustc_apfloat::Round;

use crate::inputs::Random;
use crate::value::format::Format;
use crate::value::{Bits, Lane, integer};

#[test]
fn narrow_and_wide_integers_agree_with_the_host() {
    let mut random = Random::new(1);
    for _ in 0..2000 {
        let [a, b] = [(); 2].map(|()| i128::from(random.word() as i64 >> random.below(64)) | 1);
        let shift = random.below(60) as u32;
        for width in [128, 200] {
            let [x, y] = [a, b].map(|value| Bits::signed(width, value as i64));
            let found =
                [x.add(&y), x.sub(&y), x.mul(&y), x.sdiv(&y), x.srem(&y), x.xor(&y), x.shl(shift), x.ashr(shift)];
            let expected = [a + b, a - b, a * b, a / b, a % b, a ^ b, a << shift, a >> shift];
            assert_eq!(found, expected.map(|value| Bits::new(128, value as u128).resize_signed(width)));
            assert_eq!(x.compare(&y, true), a.cmp(&b));
            assert_eq!(x.reverse().reverse(), x);
        }
    }
}

#[test]
fn roots_and_conversions_agree_with_the_host() {
    let mut random = Random::new(2);
    for _ in 0..3000 {
        let (single, double) = (f32::from_bits(random.word() as u32 >> 1), f64::from_bits(random.word() >> 1));
        if !single.is_nan() && !double.is_nan() {
            assert_eq!(Format::SINGLE.sqrt(single.to_bits().into()), single.sqrt().to_bits().into());
            assert_eq!(Format::DOUBLE.sqrt(double.to_bits().into()), double.sqrt().to_bits().into());
            let whole = Format::SINGLE.to_integer(single.to_bits().into(), Round::TowardZero, 64);
            assert_eq!(integer::saturate(&whole, 64, true).low(), single as i64 as u128);
        }
        let value = random.bits(128).ashr(random.below(128) as u32);
        assert_eq!(Format::SINGLE.convert_integer(&value, true), (value.low() as i128 as f32).to_bits().into());
        assert_eq!(Format::DOUBLE.convert_integer(&value.resize(300), false), (value.low() as f64).to_bits().into());
    }
}

/// Whatever the open bits turn out to be, the result is one that the partial result allows.
#[test]
fn partial_results_cover_every_outcome() {
    let mut random = Random::new(3);
    let covers = |partial: &Lane, full: &Lane| partial.is_poison() || !full.is_poison() && partial.allows(&full.bits);
    for _ in 0..3000 {
        let [a, b] = [(); 2].map(|()| random.bits(8).lshr(random.below(8) as u32));
        let [x, y] = [&a, &b].map(|bits| Lane::partial(bits, random.bits(8).shl(random.below(12) as u32)));
        let [a, b] = [a, b].map(Lane::from);
        for &op in BinaryOp::ALL.iter().filter(|op| !op.is_float()) {
            let flags = op.allowed_flags() & Flags::from_bits_truncate(random.word() as u32);
            if let Ok(partial) = integer::binary(op, flags, &x, &y) {
                assert!(covers(&partial, &integer::binary(op, flags, &a, &b).unwrap()), "{op} {flags:?} {x}, {y}");
            }
        }
        for &predicate in IntPredicate::ALL {
            let [partial, full] = [(&x, &y), (&a, &b)].map(|(a, b)| integer::compare(predicate, Flags::empty(), a, b));
            assert!(covers(&partial, &full), "{predicate} {x}, {y}");
        }
    }
}
