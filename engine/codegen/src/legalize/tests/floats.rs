//! Floats in registers of their own, in wider formats, and in integers.

use super::check_operation;
use crate::Ty;
use crate::dag::Op::*;
use crate::dag::{Cond, Memory};
use crate::testing::{Toy, check};

const FORMATS: [Ty; 5] = [Ty::BF16, Ty::F16, Ty::F32, Ty::F64, Ty::F128];

/// Each format with enough trials to meet its edge cases, and then vectors of it.
fn for_each_shape(test: impl Fn(&Toy, u64, Ty)) {
    for toy in Toy::machines() {
        for format in FORMATS {
            test(&toy, 60, format);
            [3, 8].into_iter().filter(|_| format != Ty::F128).for_each(|lanes| test(&toy, 4, format.vector(lanes)));
        }
    }
}

#[test]
fn arithmetic() {
    for_each_shape(|toy, trials, ty| {
        let unary = [FNeg, FAbs, FCanonicalize, FFloor, FCeil, FTrunc, FRound, FRoundEven, FRint, FNearbyInt, FSqrt];
        let binary =
            [FAdd, FSub, FMul, FDiv, FCopySign, FMinNum, FMaxNum, FMinimum, FMaximum, FMinimumNum, FMaximumNum];
        unary.into_iter().for_each(|op| check_operation(toy, trials, (op, 0), ty, &[ty]));
        binary.into_iter().for_each(|op| check_operation(toy, trials, (op, 0), ty, &[ty; 2]));
        check_operation(toy, 2, (FRem, 0), ty, &[ty; 2]);
        check_operation(toy, trials, (Fma, 0), ty, &[ty; 3]);
        check_operation(toy, 4, (Select, 0), ty, &[Ty::I1, ty, ty]);
    });
}

#[test]
fn a_fused_product_of_short_floats_is_rounded_once() {
    // The product lies on a tie, which an addend far below it must break.
    for toy in Toy::machines() {
        let compared = check(&toy, 40, |f| {
            let [x, y] = [1.5, 1.0 + 1.0 / 128.0].map(|number| f.b.float(Ty::BF16, number));
            let addend = (f.input(Ty::I16) & 0x80ff).bitcast(Ty::BF16);
            f.output(f.b.node(Fma, Ty::BF16, &[x, y, addend], 0));
        });
        assert_eq!(compared, 80);
    }
}

#[test]
fn compares() {
    for_each_shape(|toy, trials, ty| {
        for &cond in Cond::FLOAT {
            check_operation(toy, trials / 2, (FSetCC, cond as u64), ty.with_bits(1), &[ty; 2]);
        }
    });
}

#[test]
fn changes_of_format() {
    for_each_shape(|toy, trials, narrow| {
        for wide in FORMATS.into_iter().filter(|wide| wide.bits() > narrow.bits()).map(|wide| narrow.with_lane(wide)) {
            check_operation(toy, trials, (FExtend, 0), wide, &[narrow]);
            check_operation(toy, 4 * trials, (FNarrow, 0), narrow, &[wide]);
        }
    });
}

#[test]
fn conversions_to_and_from_integers() {
    for_each_shape(|toy, trials, float| {
        // Libraries for 32 bits have nothing that takes 128-bit integers to quads.
        let is_possible = |&bits: &u32| float != Ty::F128 || bits <= 64 || toy.types.contains(&Ty::I64);
        for integer in [1, 8, 25, 32, 64, 100].into_iter().filter(is_possible).map(|bits| float.with_bits(bits)) {
            for op in [SIntToFloat, UIntToFloat] {
                check_operation(toy, trials, (op, 0), float, &[integer]);
            }
            for op in [FloatToSInt, FloatToUInt, FloatToSIntSat, FloatToUIntSat] {
                check_operation(toy, trials, (op, 0), integer, &[float]);
            }
        }
    });
}

#[test]
fn memory_of_any_alignment() {
    for_each_shape(|toy, _, ty| {
        let compared = check(toy, 2, |f| {
            let (address, memory) = (f.b.constant(f.b.legality.pointer_type(), 0), Memory::new(ty, 1, 0));
            address.store(f.input(ty), memory);
            f.output((address + 1).load(memory));
        });
        assert!(compared > 0);
    });
}

#[test]
fn constants_and_bits() {
    for_each_shape(|toy, _, ty| {
        assert!(check(toy, 8, |f| f.output(f.input(ty).binary(FMul, f.b.float(ty, -1.75)))) > 0);
        check_operation(toy, 8, (Bitcast, 0), ty, &[ty.as_int()]);
        check_operation(toy, 8, (Bitcast, 0), ty.as_int(), &[ty]);
    });
}
