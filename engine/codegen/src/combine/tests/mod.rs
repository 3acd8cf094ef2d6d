//! Random expressions must keep their values, and known extensions must vanish.

mod idioms;

use crate::Ty;
use crate::dag::Op::{self, *};
use crate::dag::{Cond, Extension, Memory, Value};
use crate::testing::{Harness, Machine, Toy, check, count, function, lower, mask, plain, sample, signed};

/// A value in the DAG, with what it must be for the chosen inputs.
type Tracked<'b> = (Value<'b>, u128);

const WIDTHS: [u32; 6] = [1, 5, 8, 16, 32, 64];

struct Expression<'a, 'b> {
    f: &'a Harness<'b>,
    random: &'a mut fastrand::Rng,
    inputs: Vec<(u128, u32)>,
    made: Vec<Tracked<'b>>,
}

impl<'b> Expression<'_, 'b> {
    fn constant(&self, bits: u32, value: u128) -> Tracked<'b> {
        (self.f.b.constant(Ty::int(bits), signed(value, bits) as i64), value)
    }

    fn apply(&self, op: Op, imm: u64, bits: u32, args: &[Tracked<'b>]) -> Option<Tracked<'b>> {
        let (values, numbers): (Vec<_>, Vec<_>) = args.iter().copied().unzip();
        let number = plain(op, imm, values[0].bits(), &numbers)? & mask(bits);
        Some((self.f.b.node(op, Ty::int(bits), &values, imm), number))
    }

    fn leaf(&mut self, bits: u32) -> Tracked<'b> {
        let (value, earlier) =
            (sample(self.random, bits), self.made.iter().filter(|made| made.0.bits() == bits).collect::<Vec<_>>());
        match self.random.choice(earlier) {
            Some(&made) if self.random.bool() => made,
            _ if self.random.bool() => self.constant(bits, value),
            _ => {
                self.inputs.push((value, bits));
                (self.f.input(Ty::int(bits)), value)
            }
        }
    }

    fn of_width(&mut self, bits: u32, depth: u32) -> Tracked<'b> {
        let made =
            depth.checked_sub(1).and_then(|depth| self.operation(bits, depth)).unwrap_or_else(|| self.leaf(bits));
        self.made.push(made);
        made
    }

    fn operation(&mut self, bits: u32, depth: u32) -> Option<Tracked<'b>> {
        let other = self.random.choice(WIDTHS)?;
        let ops = [
            Add, Sub, Mul, And, And, Or, Xor, SMin, SMax, UMin, UMax, MulHighU, Shl, LShr, AShr, UDiv, SRem, Abs,
            Ctpop, Ctlz, ZExt, SExt, SetCC, Select,
        ];
        let op = self.random.choice(ops)?;
        let (amount, divisor, mut imm) = (self.random.u128(..u128::from(bits)), sample(self.random, bits), 0);
        let args = match op {
            Shl | LShr | AShr if self.random.bool() => vec![self.of_width(bits, depth), self.constant(8, amount)],
            UDiv | SRem => vec![self.of_width(bits, depth), self.constant(bits, divisor)],
            Abs | Ctpop | Ctlz => vec![self.of_width(bits, depth)],
            ZExt | SExt if other > bits => {
                return Some(self.of_width(other, depth)).and_then(|wide| self.apply(Trunc, 0, bits, &[wide]));
            }
            ZExt | SExt => vec![Some(other).filter(|&other| other < bits).map(|other| self.of_width(other, depth))?],
            SetCC => {
                imm = self.random.choice(Cond::INTEGER.iter().copied()).filter(|_| bits == 1)? as u64;
                vec![self.of_width(other, depth), self.of_width(other, depth / 2)]
            }
            Select => vec![self.of_width(1, depth), self.of_width(bits, depth / 2), self.of_width(bits, depth / 2)],
            _ => vec![self.of_width(bits, depth), self.of_width(bits, depth / 2)],
        };
        self.apply(op, imm, bits, &args)
    }
}

#[test]
fn random_expressions_keep_their_values() {
    let toys = [Toy::rich(&[8, 16, 32, 64]), Toy::rich(&[1, 32]), Toy::poor(&[32])];
    for seed in 0..6000 {
        let (toy, random) = (&toys[seed as usize % toys.len()], &mut fastrand::Rng::with_seed(seed));
        let widths = [0, 1].map(|_| WIDTHS[random.usize(..WIDTHS.len())]);
        let (mut inputs, mut expected) = Default::default();
        let dag = function(toy, |f| {
            let mut expression = Expression { f, random, inputs: Vec::new(), made: Vec::new() };
            let results = widths.map(|bits| expression.of_width(bits, 5));
            results.iter().for_each(|result| f.output(result.0));
            (inputs, expected) = (expression.inputs, results.map(|result| result.1));
        });
        let lowered = lower(&dag, toy, true);
        let observed = Machine::new(toy, &lowered).run(&inputs, &widths);
        assert!(observed == expected, "seed {seed}: {inputs:?}\n{}\n{}", dag.display(&[]), lowered.display(&[]));
    }
}

/// How many extensions are left in a promoted minimum whose operands `operand` makes.
fn extensions_left(op: Op, operand: impl for<'b> Fn(&Harness<'b>) -> Value<'b>) -> usize {
    let toy = Toy::rich(&[32]);
    let dag = lower(&function(&toy, |f| f.output(operand(f).binary(op, operand(f)))), &toy, true);
    count(&dag, And) + count(&dag, SExtInReg)
}

#[test]
fn extensions_that_are_known_fold_away() {
    assert_eq!(extensions_left(SMin, |f| f.input(Ty::I8)), 2);
    assert_eq!(extensions_left(UMin, |f| f.input(Ty::I8)), 2);
    for op in [SMin, UMin] {
        assert_eq!(extensions_left(op, |f| f.input(Ty::I32).load(Memory::new(Ty::I8, 1, 0))), 0, "the loads extend");
        assert_eq!(extensions_left(op, |f| f.input(Ty::I32).lshr(25).resize(Ty::I8)), 0, "the bits are known");
    }
    for (op, extension, left) in [(SMin, Extension::Sign, 0), (UMin, Extension::Zero, 0), (SMin, Extension::Zero, 2)] {
        let toy = Toy::rich(&[32]);
        let dag = function(&toy, |f| {
            let operand = || f.input(Ty::I32).assume_extended(extension, 8).resize(Ty::I8);
            f.output(operand().binary(op, operand()));
        });
        let dag = lower(&dag, &toy, true);
        assert_eq!(count(&dag, And) + count(&dag, SExtInReg), left, "{op:?} of {extension:?}");
    }
}

#[test]
fn work_in_bits_that_nobody_demands_is_dropped() {
    let toy = Toy::rich(&[32]);
    let dag = function(&toy, |f| {
        let sum = (f.input(Ty::I32) & 0xffff) + f.input(Ty::I32).extend_in_place(Extension::Sign, 8);
        f.input(Ty::I32).store(sum, Memory::new(Ty::I8, 1, 0));
    });
    let dag = lower(&dag, &toy, true);
    assert_eq!([And, SExtInReg, Add].map(|op| count(&dag, op)), [0, 0, 1]);
}

/// Makes expressions of one number of lanes, whose operands are often shared or constant, as the combines want them.
struct Generator<'a, 'b> {
    f: &'a Harness<'b>,
    random: fastrand::Rng,
    lanes: u32,
    made: Vec<Value<'b>>,
}

impl<'b> Generator<'_, 'b> {
    fn constant(&mut self, ty: Ty) -> Value<'b> {
        let (b, bits, is_splat) = (self.f.b, ty.bits(), self.random.u8(..3) > 0);
        let mut lane = |_| match ty.is_float() {
            true => b.float(ty.lane(), [0.0, -0.0, 1.0, -1.0, 2.0, 0.25, 3.0, f64::NAN][self.random.usize(..8)]),
            false => {
                let any = signed(sample(&mut self.random, bits), bits) as i64;
                b.constant(ty.lane(), [0, 1, -1, i64::from(bits) - 1, any, any][self.random.usize(..6)])
            }
        };
        match ty.is_vector() {
            true if is_splat => b.splat(ty, lane(0)),
            true => b.vector(ty, lane),
            false => lane(0),
        }
    }

    fn value(&mut self, ty: Ty, depth: u32) -> Value<'b> {
        let earlier: Vec<_> = self.made.iter().copied().filter(|made| made.ty() == ty).collect();
        let value = match (self.random.u8(..12), self.random.choice(earlier)) {
            (0..3, Some(earlier)) => earlier,
            (3..5, _) if depth < 3 => self.constant(ty),
            (5, _) if ty.bits() >= 8 && ty.bytes() <= 32 => {
                let address = self.random.u64(..2) * u64::from(ty.bytes());
                self.f.b.constant(self.f.b.legality.pointer_type(), address as i64).load(Memory::new(
                    ty,
                    ty.lane().bytes().into(),
                    0,
                ))
            }
            _ if depth == 0 => self.f.input(ty),
            (6 | 7, _) if ty.is_vector() => self.rearranged(ty, depth - 1),
            (8, _) => {
                self.value(ty.with_bits(1), depth - 1).select(self.value(ty, depth / 2), self.value(ty, depth / 2))
            }
            _ if ty.is_float() => self.float(ty, depth - 1),
            _ => self.integer(ty, depth - 1),
        };
        self.made.extend((!value.is_constant()).then_some(value));
        value
    }

    fn rearranged(&mut self, ty: Ty, depth: u32) -> Value<'b> {
        let (x, y, lanes) = (self.value(ty, depth), self.value(ty, depth / 2), ty.lanes());
        let picks: Vec<u32> = (0..lanes).map(|_| self.random.u32(..2 * lanes)).collect();
        let lane = |lane: u32| [x, y][(picks[lane as usize] / lanes) as usize].lane(picks[lane as usize] % lanes);
        match self.random.u8(..5) {
            0 => self.f.b.vector(ty, lane),
            1 => x.with_lane(picks[1] % lanes, lane(0)),
            2 => x.halves().1.join(y.halves().0),
            3 if ty.is_int() && ty.bits() > 8 => self.value(Ty::I8.vector(ty.bytes()), depth).bitcast(ty),
            _ => x.shuffle(y, |lane| Some(picks[lane as usize])),
        }
    }

    fn other_width(&mut self, ty: Ty) -> Ty {
        ty.with_bits([1, 8, 16, 32, 64][self.random.usize(..5)])
    }

    fn float(&mut self, ty: Ty, depth: u32) -> Value<'b> {
        let op = [FAdd, FSub, FMul, FDiv, FNeg, FNeg, FAbs, FTrunc, SIntToFloat, UIntToFloat, FExtend]
            [self.random.usize(..11)];
        let other = self.other_width(ty);
        match op {
            SIntToFloat | UIntToFloat => self.value(other, depth).convert(op, ty),
            FExtend => self.value(ty.with_lane(Ty::float(96 - ty.bits())), depth).to_format(ty),
            FNeg | FAbs | FTrunc => self.value(ty, depth).unary(op),
            _ => self.value(ty, depth).binary(op, self.value(ty, depth / 2)),
        }
    }

    fn integer(&mut self, ty: Ty, depth: u32) -> Value<'b> {
        let ops = [
            Add,
            Add,
            Sub,
            Sub,
            Mul,
            And,
            And,
            Or,
            Or,
            Xor,
            Xor,
            Shl,
            LShr,
            AShr,
            RotL,
            SMin,
            SMax,
            UMin,
            UMax,
            Abs,
            Ctpop,
            Cttz,
            BSwap,
            URem,
            SRem,
            SDiv,
            ZExt,
            ZExt,
            SExt,
            SExt,
            FloatToSInt,
            ExtractLane,
        ];
        let op = if ty.bits() == 1 && self.random.bool() { SetCC } else { ops[self.random.usize(..ops.len())] };
        let (other, float) = (self.other_width(ty), ty.with_lane(Ty::F32));
        match op {
            SetCC if other.bits() == 1 => {
                let cond = Cond::FLOAT[self.random.usize(..14)];
                self.value(float, depth).compare(cond, self.value(float, depth / 2))
            }
            SetCC => {
                let cond = Cond::INTEGER[self.random.usize(..10) % [2, 10][self.random.usize(..2)]];
                self.value(other, depth).compare(cond, self.value(other, 0))
            }
            ZExt | SExt => self.value(other, depth).extend(op.extension().unwrap(), ty),
            FloatToSInt => self.value(float, depth).convert(op, ty),
            ExtractLane if !ty.is_vector() && self.lanes > 0 => {
                let vector = self.value(ty.vector(self.lanes), depth);
                let reduction = [ReduceAdd, ReduceOr, ReduceUMin, ReduceSMax][self.random.usize(..4)];
                if self.random.bool() {
                    vector.lane(self.random.u32(..self.lanes))
                } else {
                    vector.convert(reduction, ty)
                }
            }
            ExtractLane | BSwap if ty.bits() < 16 || op == ExtractLane => !self.value(ty, depth),
            Abs | Ctpop | Cttz | BSwap => self.value(ty, depth).unary(op),
            _ if op.has_amount() => {
                let amount = if self.random.u8(..4) == 0 { self.value(ty, 0) } else { self.constant(ty) };
                self.value(ty, depth).shift(op, (amount & (ty.bits() - 1)).zext(amount.amount_type()))
            }
            _ if op.is_division() => self.value(ty, depth).binary(op, self.constant(ty).binary(UMax, 1)),
            _ => self.value(ty, depth).binary(op, self.value(ty, depth / 2)),
        }
    }
}

#[test]
fn random_vectors_floats_and_loads_keep_their_values() {
    let (toys, mut compared) = (Toy::machines(), 0);
    let seeds = std::env::var("LITDIFF_SEEDS").map_or(3000, |count| count.parse().unwrap());
    for seed in 0..seeds {
        compared += check(&toys[seed as usize % toys.len()], 3, |f| {
            let mut random = fastrand::Rng::with_seed(seed);
            let lanes = [0, 0, 0, 2, 4, 8][random.usize(..6)];
            let lane = [Ty::I1, Ty::I1, Ty::I8, Ty::I16, Ty::I32, Ty::I64, Ty::F32][random.usize(..7)];
            let ty = lane.vector(if random.u8(..4) == 0 { 0 } else { lanes });
            f.output(Generator { f, random, lanes, made: Vec::new() }.value(ty, 4));
        });
    }
    assert!(compared as u64 > 6 * seeds);
}
