//! Vectors of many lengths, on targets that promote their lanes, add lanes, have masks, or have no vectors.

use super::check_operation;
use crate::Ty;
use crate::dag::Op::{self, *};
use crate::dag::{Cond, Memory};
use crate::testing::{Toy, check, sample, signed};

const SHAPES: [(u32, u32); 17] = [
    (1, 64),
    (2, 8),
    (2, 32),
    (2, 64),
    (3, 32),
    (4, 1),
    (4, 8),
    (4, 24),
    (4, 32),
    (5, 1),
    (6, 16),
    (8, 8),
    (8, 16),
    (8, 32),
    (16, 1),
    (16, 8),
    (32, 8),
];

fn for_each_shape(mut test: impl FnMut(&Toy, &mut fastrand::Rng, Ty)) {
    let random = &mut fastrand::Rng::with_seed(11);
    for toy in Toy::machines() {
        SHAPES.into_iter().for_each(|(lanes, bits)| test(&toy, random, Ty::int(bits).vector(lanes)));
    }
}

fn lanewise(ops: &[Op], arity: usize) {
    for_each_shape(|toy, _, ty| {
        for &op in ops {
            check_operation(toy, 3, (op, 0), if op.is_predicate() { ty.with_bits(1) } else { ty }, &vec![ty; arity]);
        }
    });
}

#[test]
fn arithmetic() {
    lanewise(&[Add, Sub, Mul, MulHighS, MulHighU, UDiv, SMin, SMax, UMin, UMax, AbdS, AbdU, AvgFloorS, AvgCeilU], 2);
}

#[test]
fn overflow_and_saturation() {
    lanewise(&[SAddSat, UAddSat, SSubSat, USubSat, SAddO, UAddO, SSubO, SMulO, UMulO], 2);
}

#[test]
fn bits() {
    lanewise(&[Shl, LShr, AShr, RotL, RotR], 2);
    lanewise(&[FShl, FShr], 3);
    lanewise(&[Abs, Ctlz, Cttz, Ctpop, BitReverse], 1);
}

#[test]
fn compares_select_lanes_of_any_width() {
    for_each_shape(|toy, random, ty| {
        for &cond in Cond::INTEGER {
            let data = ty.with_lane(random.choice([Ty::I1, Ty::I8, Ty::I32, Ty::I64, Ty::F32, ty]).unwrap());
            let compared = check(toy, 3, |f| {
                let truth = f.input(ty).compare(cond, f.input(ty)) ^ f.input(data.as_int()).compare(Cond::Lt, 0);
                f.output(truth.select(f.input(data), f.input(data)));
            });
            assert!(compared > 0);
        }
        check_operation(toy, 4, (Select, 0), ty, &[Ty::I1, ty, ty]);
    });
}

#[test]
fn division_by_constants_that_differ() {
    for_each_shape(|toy, random, ty| {
        for op in [UDiv, SDiv, URem, SRem].into_iter().filter(|_| ty.bits() > 1) {
            let divisors: Vec<_> =
                (0..ty.lanes()).map(|_| signed(sample(random, ty.bits()).max(1), ty.bits()) as i64).collect();
            let compared = check(toy, 6, |f| {
                let result =
                    f.input(ty).binary(op, f.b.vector(ty, |lane| f.b.constant(ty.lane(), divisors[lane as usize])));
                f.output(result);
            });
            assert!(compared > 0);
        }
    });
}

#[test]
fn extensions_and_truncations() {
    for_each_shape(|toy, _, narrow| {
        for wide in [8, 16, 32, 64].into_iter().filter(|&bits| bits > narrow.bits()).map(|bits| narrow.with_bits(bits))
        {
            [ZExt, SExt].into_iter().for_each(|op| check_operation(toy, 2, (op, 0), wide, &[narrow]));
            check_operation(toy, 2, (Trunc, 0), narrow, &[wide]);
        }
    });
}

#[test]
fn reductions() {
    for_each_shape(|toy, _, ty| {
        for op in [ReduceAdd, ReduceMul, ReduceAnd, ReduceOr, ReduceXor, ReduceSMin, ReduceSMax, ReduceUMin, ReduceUMax]
        {
            check_operation(toy, 4, (op, 0), ty.lane(), &[ty]);
        }
        // Sums of so few small integers are exact in any order.
        assert!(
            check(toy, 2, |f| f.output(
                f.input(ty.with_bits(8)).convert(SIntToFloat, ty.with_lane(Ty::F32)).convert(ReduceFAdd, Ty::F32)
            )) > 0
        );
        check_operation(toy, 4, (SignBits, 0), Ty::I32, &[ty]);
        check_operation(toy, 4, (ReduceFMaximum, 0), Ty::F32, &[ty.with_lane(Ty::F32)]);
    });
}

#[test]
fn shuffles_to_any_length() {
    for_each_shape(|toy, random, ty| {
        for length in [1, 2, 3, 4, 8, 12, ty.lanes(), ty.lanes(), 2 * ty.lanes()] {
            let (start, is_run) = (random.u32(..2 * ty.lanes()), random.bool());
            let pick = |lane| Some(if is_run { start + lane } else { random.u32(..64) } % (2 * ty.lanes()));
            let mask: Vec<_> = (0..length).map(pick).collect();
            let dag = crate::testing::function(toy, |f| f.output(f.input(ty).pick_lanes(f.input(ty), &mask)));
            let inputs: Vec<_> =
                (0..2 * ty.lanes()).map(|_| (random.u128(..) & crate::testing::mask(ty.bits()), ty.bits())).collect();
            let expected: Vec<_> = mask.iter().flatten().map(|&from| inputs[from as usize].0).collect();
            for lowered in [false, true].map(|combining| crate::testing::lower(&dag, toy, combining)) {
                let observed = crate::testing::Machine::new(toy, &lowered).run(&inputs, &vec![ty.bits(); mask.len()]);
                assert_eq!(observed, expected, "{mask:?} of {ty}, {toy:?}");
            }
        }
    });
}

#[test]
fn parts_from_any_lane() {
    for_each_shape(|toy, random, ty| {
        for count in (1..ty.lanes()).filter(|count| count.is_power_of_two() || *count == 3) {
            check_operation(toy, 1, (ExtractPart, random.u32(..=ty.lanes() - count).into()), ty.vector(count), &[ty]);
            for op in [ZExtLow, SExtLow].into_iter().filter(|_| ty.bits() == 8 && count > 1) {
                check_operation(toy, 1, (op, 0), Ty::I32.vector(count), &[ty]);
            }
        }
        [Splat, FirstLane].into_iter().for_each(|op| check_operation(toy, 1, (op, 0), ty, &[ty.lane()]));
    });
}

#[test]
fn single_lanes() {
    for_each_shape(|toy, random, ty| {
        let (at, choices) = (random.u32(..ty.lanes()), random.u64(..));
        let compared = check(toy, 4, |f| {
            let pointer = f.b.legality.pointer_type();
            let index = f.input(pointer) & ((1 << ty.lanes().ilog2()) - 1);
            f.output(f.input(ty).with_lane(at, f.input(ty.lane())));
            f.output(f.b.node(ExtractAt, ty.lane(), &[f.input(ty), index], 0));
            f.output(f.b.node(InsertAt, ty, &[f.input(ty), f.input(ty.lane()), index], 0));
            let scalars = [f.input(ty.lane()), f.input(ty.lane()), f.b.constant(ty.lane(), 1), f.b.undef(ty.lane())];
            f.output(f.b.vector(ty, |lane| scalars[(choices >> (2 * lane) & 3) as usize]));
            f.output(f.b.splat(ty, scalars[0]));
        });
        assert!(compared > 0);
    });
}

#[test]
fn bitcasts() {
    for_each_shape(|toy, _, from| {
        let lanes = [Ty::I1, Ty::I8, Ty::I16, Ty::I32, Ty::I64, Ty::F32, Ty::F64].into_iter();
        let vectors = lanes
            .filter(|lane| from.size() % lane.bits() == 0 && from.size() <= 64 * lane.bits())
            .map(|lane| lane.vector(from.size() / lane.bits()));
        for to in vectors.chain([Ty::int(from.size())]).filter(|&to| to != from && to.bits() <= 128) {
            check_operation(toy, 3, (Bitcast, 0), to, &[from]);
            check_operation(toy, 3, (Bitcast, 0), from, &[to]);
        }
    });
}

#[test]
fn memory() {
    for_each_shape(|toy, _, ty| {
        for align in [1, 4, 16].into_iter().filter(|_| ty.bits() >= 8) {
            let compared = check(toy, 2, |f| {
                let address = f.b.constant(f.b.legality.pointer_type(), align as i64);
                f.output(address.load(Memory::new(ty, align, 0)));
                address.store(f.input(ty), Memory::new(ty, align, 0));
                f.output(address.load(Memory::new(Ty::I8.vector(ty.bytes() + 2), 1, 0)));
            });
            assert!(compared > 0);
        }
    });
}
