//! Each shape that a combine looks for keeps its value, and some must become one operation.

use crate::Ty;
use crate::dag::Op::{self, *};
use crate::dag::{Cond, Extension, Memory, Value};
use crate::testing::{Toy, check, function, live, lower};

/// Writes an idiom on two values of one type.
type Idiom = for<'b> fn(Value<'b>, Value<'b>) -> Value<'b>;

fn byte_at(like: Value<'_>, address: i64) -> Value<'_> {
    let base = like.builder().constant(like.legality().pointer_type(), 16);
    (base + address).load(Memory::new(Ty::I8, if address == 0 { 4 } else { 1 }, 0)).zext(like.ty())
}

#[test]
fn idioms_become_their_operations() {
    fn wide(value: Value<'_>, extension: Extension) -> Value<'_> {
        value.extend(extension, value.ty().with_bits(2 * value.bits()))
    }
    use Extension::{Sign, Zero};
    let (word, lanes) = (Ty::I32, Ty::I16.vector(8));
    let idioms: [(Ty, &[Op], Idiom); 26] = [
        (word, &[RotL], |x, _| x.shl(5) | x.lshr(27)),
        (word, &[RotL], |x, y| x.shl(y & 31) | x.lshr(-y & 31)),
        (word, &[FShl], |x, y| x.shl(5) | y.lshr(27)),
        (word, &[BSwap], |x, _| x.shl(24) | (x & 0xff00).shl(8) | x.lshr(8) & 0xff00 | x.lshr(24)),
        (word, &[Load], |x, _| (0..4).fold(x.like(0), |word, at| word | byte_at(x, at).shl(8 * at))),
        (word, &[Load, BSwap], |x, _| (0..4).fold(x.like(0), |word, at| word | byte_at(x, at).shl(24 - 8 * at))),
        (word, &[Abs], |x, _| x.compare(Cond::Gt, -1).select(x, -x)),
        (word, &[Abs], |x, _| (x + x.sign_mask()) ^ x.sign_mask()),
        (word, &[AbdS], |x, y| x.compare(Cond::Lt, y).select(y - x, x - y)),
        (word, &[AbdU], |x, y| x.binary(UMax, y) - y.binary(UMin, x)),
        (word, &[USubSat], |x, y| x.compare(Cond::ULt, y).select(x.like(0), x - y)),
        (word, &[UAddSat], |x, y| (x + y).compare(Cond::ULt, x).select(x.like(-1), x + y)),
        (word, &[AvgFloorU], |x, y| (x & y) + (x ^ y).lshr(1)),
        (word, &[AvgCeilS], |x, y| (x | y) - (x ^ y).ashr(1)),
        (word, &[Cttz], |x, _| x.compare(Cond::Eq, 0).select(x.like(32), x.unary(CttzZeroUndef))),
        (word, &[Mul, RotR, CompareFlags, FlagValue], |x, _| x.binary(URem, 14).compare(Cond::Eq, 0).zext(x.ty())),
        (word, &[Or, CompareFlags, FlagValue], |x, y| (x.compare(Cond::Eq, 0) & y.compare(Cond::Eq, 0)).zext(x.ty())),
        (lanes, &[AvgCeilU], |x, y| (wide(x, Zero) + wide(y, Zero) + 1).lshr(1).resize(x.ty())),
        (lanes, &[AvgFloorS], |x, y| (wide(x, Sign) + wide(y, Sign)).ashr(1).resize(x.ty())),
        (lanes, &[MulHighU], |x, y| (wide(x, Zero) * wide(y, Zero)).lshr(16).resize(x.ty())),
        (lanes, &[AbdS], |x, y| (wide(x, Sign) - wide(y, Sign)).unary(Abs).resize(x.ty())),
        (lanes, &[SAddSat], |x, y| {
            (wide(x, Sign) + wide(y, Sign)).binary(SMin, 32767).binary(SMax, -32768).resize(x.ty())
        }),
        (lanes, &[USubSat], |x, y| (wide(x, Zero) - wide(y, Zero)).binary(SMax, 0).resize(x.ty())),
        (lanes, &[ReduceAdd], |x, _| {
            [4, 2, 1].into_iter().fold(x, |sum, half| sum + sum.shuffle(sum, |lane| Some((lane + half) % 8))).lane(0)
        }),
        (Ty::I64, &[Add, AndFlags, FlagValue], |x, _| (x.compare(Cond::Eq, 3) | x.compare(Cond::Eq, 5)).zext(Ty::I32)),
        (lanes, &[Shuffle], |x, y| x.builder().vector(x.ty(), |lane| [x, y][lane as usize % 2].lane(lane / 2))),
    ];
    let toy = &Toy::machines()[0];
    for (index, (ty, expected, idiom)) in idioms.into_iter().enumerate() {
        assert!(check(toy, 50, |f| f.output(idiom(f.input(ty), f.input(ty)))) > 0);
        let dag = lower(&function(toy, |f| f.output(idiom(f.input(ty), f.input(ty)))), toy, true);
        let is_harness = |op: &Op| {
            matches!(op, Argument | Constant | Freeze | Return | BuildVector | FirstLane | InsertLane | ExtractLane)
        };
        let ops: Vec<Op> = live(&dag).map(|id| dag[id].op).filter(|op| !is_harness(op)).collect();
        assert_eq!(ops, expected, "idiom {index}");
    }
}

#[test]
fn two_equalities_may_differ_in_the_sign_alone() {
    let compared = check(&Toy::machines()[0], 200, |f| {
        let x = f.input(Ty::I64);
        f.output(x.compare(Cond::Ne, i64::MIN) & x.compare(Cond::Ne, 0));
    });
    assert_eq!(compared, 400);
}

fn check_shapes(types: &[Ty], shapes: &[Idiom]) {
    for toy in Toy::machines() {
        for (&ty, shape) in types.iter().flat_map(|ty| shapes.iter().map(move |shape| (ty, shape))) {
            assert!(check(&toy, 48 / u64::from(ty.lanes()), |f| f.output(shape(f.input(ty), f.input(ty)))) > 0);
        }
    }
}

fn low(value: Value<'_>, bits: u32) -> Value<'_> {
    value.resize(value.ty().with_bits(bits))
}

/// An extension of a byte that hides where it came from.
fn byte(value: Value<'_>, extension: Extension) -> Value<'_> {
    low(value, 8).unary(Freeze).extend(extension, value.ty())
}

#[test]
fn shapes_of_integers() {
    use Cond::*;
    use Extension::{Sign, Zero};
    let shapes: &[Idiom] = &[
        |x, _| x.like(5) - !x,
        |x, y| x.binary(SMax, y) - x.binary(SMin, y),
        |x, y| x.unary(BitReverse).shl(y & 7).unary(BitReverse),
        |x, _| x.unary(BSwap).lshr(8).unary(BSwap),
        |x, _| (x & 0xff00ff).shl(8) | x.lshr(8) & 0xff00ff,
        |x, y| byte(x, Zero) | byte(y, Zero),
        |x, y| x.shl(byte(y, Zero) & 31) | x.lshr((-low(y, 8).unary(Freeze) & 31).zext(x.ty())),
        |x, y| x.compare(Le, -1).select(y, x) + x.compare(Ge, 1).select(x, y.like(2)),
        |x, y| x.unary(BSwap) ^ y.unary(BSwap),
        |x, y| byte(x, Sign) & byte(y, Sign),
        |x, y| byte(x, Zero).compare(Lt, byte(y, Zero)),
        |x, _| byte(x, Sign).compare(ULt, -100),
        |x, _| byte(x, Zero).extend_in_place(Sign, 8),
        |x, _| x.extend_in_place(Sign, 12).extend_in_place(Sign, 5),
        |x, _| low(byte(x, Sign), 16),
        |x, _| low(byte(x, Zero).shl(3), 16),
        |x, y| low(x.compare(Lt, y).select(byte(x, Sign), y.like(9)), 8),
        |x, y| low((byte(x, Sign) - byte(y, Sign)).binary(SMax, -128).binary(SMin, 127), 8),
        |x, y| low((byte(x, Zero) + byte(y, Zero)).binary(UMin, 255), 8),
        |x, y| x.ashr(1).overflows(SAddO, y.ashr(1)),
        |x, _| (x.lshr(3) & 0x50).compare(Eq, 0),
        |x, _| x.unary(Ctlz).compare(Ne, x.bits()),
        |x, _| x.unary(Ctpop).compare(Eq, 1),
        |x, _| x.unary(Ctpop).compare(UGt, 1),
        |x, _| (x & 0x3f).binary(URem, 8).compare(Eq, 3),
        |x, _| byte(x, Sign).binary(SRem, 6).compare(Eq, 0),
        |x, _| low(x, 8).binary(SRem, -7).compare(Ne, 0),
        |x, y| x.compare(Lt, 0) & y.compare(Lt, 0),
        |x, y| x.compare(Ne, -1) | y.compare(Ne, -1),
        |x, y| x.compare(Lt, y).zext(x.ty()) ^ 1,
        |x, y| x.compare(Lt, y).sext(x.ty()) & 1,
        |x, y| x.compare(Lt, y).sext(x.ty()).compare_as(x.ty(), Eq, 0),
        |x, y| x.compare(Lt, 0).select(y, y.like(0)),
        |x, _| x.compare(Lt, 0).select(x.like(-1), x.like(6)),
        |x, _| x.compare(Gt, -1).select(x.like(6), x.like(-7)),
        |x, y| (x + y).compare(ULt, y).select(x.like(-1), x + y),
    ];
    check_shapes(&[Ty::I32, Ty::I64, Ty::I32.vector(4), Ty::I32.vector(8)], shapes);
}

#[test]
fn shapes_of_vectors() {
    use Extension::{Sign, Zero};
    fn bits_of<'b>(x: Value<'b>, y: Value<'b>) -> Value<'b> {
        (x & 1).compare(Cond::Ne, y & 3).bitcast(Ty::int(x.ty().lanes()))
    }
    fn reversed(x: Value<'_>) -> Value<'_> {
        x.shuffle(x, |lane| Some(x.ty().lanes() - 1 - lane))
    }
    let shapes: &[Idiom] = &[
        |x, y| bits_of(x, y).compare(Cond::Eq, -1),
        |x, y| bits_of(x, y).compare(Cond::Eq, 0),
        |x, _| byte(x, Sign).convert(ReduceAdd, x.ty().lane()),
        |x, _| byte(x, Zero).convert(ReduceUMax, x.ty().lane()),
        |x, _| byte(x, Sign).convert(ReduceSMin, x.ty().lane()),
        |x, y| (x.halves().0 + 3).join(y.halves().1 + 5),
        |x, y| reversed(x) & reversed(y),
        |x, y| x.bitcast(Ty::I8.vector(x.ty().bytes())) | y.bitcast(Ty::I8.vector(x.ty().bytes())),
        |x, _| x.lane(1).unary(Freeze).bitcast(Ty::I8.vector(4)).lane(1),
        |x, y| x.builder().vector(x.ty(), |lane| y.lane(lane) + 1).bitcast(Ty::I16.vector(x.ty().bytes() / 2)).lane(3),
        |x, y| x.with_lane(1, y.join(x).unary(Freeze).lane(x.ty().lanes() + 2)),
        |x, y| x.with_lane(2, y.halves().0.unary(Freeze).lane(1)),
        |x, y| x.with_lane(1, y.lane(0) + 1).shuffle(y, |_| Some(1)),
    ];
    check_shapes(&[Ty::I32.vector(4), Ty::I32.vector(8)], shapes);
}

#[test]
fn shapes_of_floats() {
    let shapes: &[Idiom] = &[
        |x, y| x.binary(FCopySign, y.unary(FAbs)),
        |x, _| x.binary(FCopySign, -2),
        |x, y| x.compare(Cond::FUno, x) | y.compare(Cond::FUno, y),
        |x, _| x.to_format(Ty::F16).to_format(Ty::F32).to_format(Ty::F64),
        |x, _| x.as_int().sext(x.ty().with_bits(64)).convert(SIntToFloat, x.ty()),
    ];
    check_shapes(&[Ty::F32, Ty::F32.vector(4)], shapes);
}

#[test]
fn loads_see_the_stores_that_overlap_them() {
    let types = [Ty::I8, Ty::I16, Ty::I32, Ty::F32, Ty::I64, Ty::I16.vector(2)];
    let toys = Toy::machines();
    for seed in 0..600 {
        let compared = check(&toys[seed as usize % toys.len()], 1, |f| {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut access = || {
                let ty = types[random.usize(..types.len())];
                let address = f.b.constant(f.b.legality.pointer_type(), random.i64(0..3) * i64::from(ty.bytes()));
                (address, Memory::new(ty, ty.bytes().into(), 0), random.u8(..6))
            };
            let mut late = Vec::new();
            for (address, memory, kind) in std::iter::repeat_with(&mut access).take(8) {
                match kind {
                    0 => _ = address.store(f.input(memory.ty.as_int()).bitcast(memory.ty), memory),
                    1 => _ = address.store(f.b.constant(memory.ty, 3), memory),
                    2 => _ = address.store(address.load(memory), memory),
                    _ => late.push(address.load(memory).as_int()),
                }
            }
            late.push(f.b.constant(f.b.legality.pointer_type(), 0).load(Memory::new(Ty::I64, 8, 0)));
            late.into_iter().for_each(|loaded| f.output(loaded.sext(loaded.ty().with_bits(64))));
        });
        assert!(compared > 0);
    }
}
