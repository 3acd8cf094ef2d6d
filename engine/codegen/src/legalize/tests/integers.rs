//! Each rule is run against plain arithmetic: on every input at small widths, and with garbage in promoted bits.

use crate::Ty;
use crate::dag::Op::{self, *};
use crate::dag::{Cond, Dag, Values};
use crate::testing::{Machine, Toy, count, function, live, lower, mask, plain, sample, signed};

/// Every input is tried if there are at most so many bits of it.
const EXHAUSTIVE_BITS: u32 = 12;
const SAMPLES: usize = 120;

#[derive(Clone, Copy, Debug)]
enum Arg {
    Input(u32),
    Fixed(u32, i64),
}
use Arg::{Fixed, Input};

#[derive(Clone, Debug)]
struct Case {
    op: Op,
    imm: u64,
    result: u32,
    args: Vec<Arg>,
    /// 0 for scalars.
    lanes: u32,
}

fn case(op: Op, result: u32, args: &[Arg]) -> Case {
    Case { op, imm: 0, result, args: args.into(), lanes: 0 }
}

impl Case {
    fn build(&self, toy: &Toy) -> Dag {
        function(toy, |f| {
            let ty = |bits| Ty::int(bits).vector(self.lanes);
            let arg = |&arg: &Arg| match arg {
                Input(bits) => f.input(ty(bits)),
                Fixed(bits, value) => f.b.constant(ty(bits), value),
            };
            f.output(f.b.node(self.op, ty(self.result), &self.args.iter().map(arg).collect::<Values>(), self.imm));
        })
    }

    fn expected(&self, inputs: &[(u128, u32)], lane: usize) -> Option<u128> {
        let mut own = inputs.iter().skip(lane).step_by(self.lanes.max(1) as usize);
        let value = |&arg: &Arg| match arg {
            Input(_) => own.next().unwrap().0,
            Fixed(bits, value) => value as u128 & mask(bits),
        };
        let (Input(bits) | Fixed(bits, _)) = self.args[0];
        Some(plain(self.op, self.imm, bits, &self.args.iter().map(value).collect::<Vec<_>>())? & mask(self.result))
    }

    fn check(&self, toy: &Toy) {
        let lanes = self.lanes.max(1) as usize;
        let widths: Vec<u32> =
            self.args.iter().flat_map(|&arg| if let Input(bits) = arg { vec![bits; lanes] } else { vec![] }).collect();
        let total: u32 = widths.iter().sum();
        let mut random = fastrand::Rng::with_seed(7);
        for combining in [false, true] {
            let dag = lower(&self.build(toy), toy, combining);
            let mut machine = Machine::new(toy, &dag);
            let is_exhaustive = total <= EXHAUSTIVE_BITS && !combining;
            for mut counter in 0..if is_exhaustive { 1 << total } else { SAMPLES as u128 } {
                let mut next = |bits: u32| {
                    let digit = counter & mask(bits);
                    counter = counter.unbounded_shr(bits);
                    if is_exhaustive { digit } else { sample(&mut random, bits) }
                };
                let inputs: Vec<_> = widths.iter().map(|&bits| (next(bits), bits)).collect();
                for (lane, observed) in machine.run(&inputs, &vec![self.result; lanes]).into_iter().enumerate() {
                    let expected = self.expected(&inputs, lane).unwrap_or(observed);
                    assert!(
                        observed == expected,
                        "{self:?} on {inputs:?} gives {observed}, not {expected}\n{toy:?}\n{}",
                        dag.display(&[])
                    );
                }
            }
        }
    }
}

/// Between them these promote, expand and keep each small width, and take each branch of the expansions.
fn toys() -> [Toy; 6] {
    [
        Toy::poor(&[4]),
        Toy::rich(&[4]),
        Toy::rich(&[8, 16]),
        Toy::poor(&[8, 32]).with(&[FShr, Ctlz, SMax]),
        Toy::poor(&[1, 32]).with(&[FShl, CtlzZeroUndef, CttzZeroUndef, MulHighU, UDiv, ZExt, SExt]),
        Toy::poor(&[64]).with(&[Ctpop, Cttz]),
    ]
}

const WIDTHS: [u32; 12] = [1, 2, 3, 4, 5, 6, 8, 11, 24, 33, 64, 100];

/// Checks the cases that `cases` gives for each width, on each target that does not take too many registers for it.
fn for_each_width(cases: impl Fn(u32) -> Vec<Case>) {
    for toy in toys() {
        let widest = toy.types[toy.types.len() - 1].bits();
        WIDTHS
            .iter()
            .filter(|&&bits| bits <= 4 * widest)
            .flat_map(|&bits| cases(bits))
            .for_each(|case| case.check(&toy));
    }
}

fn binary(ops: &[Op]) {
    for_each_width(|bits| ops.iter().map(|&op| case(op, bits, &[Input(bits); 2])).collect());
}

#[test]
fn min_and_max() {
    binary(&[SMin, SMax, UMin, UMax]);
}

#[test]
fn sums_and_logic() {
    binary(&[Add, Sub, And, Or, Xor]);
}

#[test]
fn distances_means_and_saturation() {
    binary(&[AbdS, AbdU, AvgFloorS, AvgFloorU, AvgCeilS, AvgCeilU, SAddSat, UAddSat, SSubSat, USubSat]);
}

#[test]
fn overflow() {
    for_each_width(|bits| [SAddO, UAddO, SSubO, SMulO, UMulO].map(|op| case(op, 1, &[Input(bits); 2])).into());
}

#[test]
fn rotations() {
    binary(&[RotL, RotR]);
}

#[test]
fn wide_arithmetic_with_flags_and_libraries() {
    for (toy, bits) in Toy::machines().iter().flat_map(|toy| [33, 64, 100, 128].map(|bits| (toy, bits))) {
        let is_in_library = bits <= 64 || toy.types.contains(&Ty::I64);
        for op in [Add, Sub, UAddO, SAddO, SSubO, UMulO, SMulO, UDiv, URem, SDiv, SRem]
            .into_iter()
            .filter(|op| is_in_library || !op.is_division())
        {
            case(op, if op.is_predicate() { 1 } else { bits }, &[Input(bits); 2]).check(toy);
        }
        Cond::INTEGER
            .iter()
            .for_each(|&cond| Case { imm: cond as u64, ..case(SetCC, 1, &[Input(bits); 2]) }.check(toy));
    }
}

#[test]
fn products() {
    binary(&[Mul, MulHighS, MulHighU]);
}

#[test]
fn shifts() {
    for_each_width(|bits| {
        let amounts = [Input(bits), Input(8), Fixed(8, 1), Fixed(8, (bits / 2).into()), Fixed(8, (bits - 1).into())];
        [Shl, LShr, AShr].iter().flat_map(|&op| amounts.map(|amount| case(op, bits, &[Input(bits), amount]))).collect()
    });
}

#[test]
fn funnel_shifts_with_amounts_of_any_type() {
    for_each_width(|bits| {
        let amounts = [Input(bits), Input(3), Input(8), Fixed(8, 1), Fixed(8, 77)];
        [FShl, FShr]
            .iter()
            .flat_map(|&op| amounts.map(|amount| case(op, bits, &[Input(bits), Input(bits), amount])))
            .collect()
    });
}

#[test]
fn a_promoted_funnel_shift_is_joined_only_where_that_helps() {
    let lowered = |toy: Toy, bits, amount| {
        let dag = crate::legalize::legalize(
            &case(FShl, bits, &[Input(bits), Input(bits), amount]).build(&toy),
            &toy,
            crate::legalize::Stage::Types,
        )
        .unwrap();
        count(&dag, FShl)
    };
    assert_eq!(lowered(Toy::poor(&[8, 32]), 16, Input(8)), 0);
    assert_eq!(lowered(Toy::poor(&[8, 32]), 17, Input(8)), 1, "the halves do not fit in one register");
    assert_eq!(lowered(Toy::poor(&[8, 32]), 16, Fixed(8, 3)), 1, "the amount is constant");
    assert_eq!(lowered(Toy::rich(&[8, 32]), 16, Input(8)), 1, "the target has the instruction");
}

#[test]
fn a_legal_funnel_amount_is_reduced_in_its_own_type() {
    let toy = Toy::rich(&[8, 32]);
    let dag = lower(&case(FShr, 11, &[Input(11), Input(11), Input(8)]).build(&toy), &toy, false);
    let remainders: Vec<_> =
        live(&dag).filter(|&id| dag[id].op == URem).map(|id| (dag[id].ty, dag[dag.args(id)[0]].op)).collect();
    assert_eq!(remainders, [(Ty::I8, Argument)]);
}

#[test]
fn bit_counts_with_results_of_any_type() {
    for_each_width(|bits| {
        let ops = [Ctlz, CtlzZeroUndef, Cttz, CttzZeroUndef, Ctpop];
        ops.iter().flat_map(|&op| [bits, 3, 8, 16].map(|result| case(op, result, &[Input(bits)]))).collect()
    });
}

#[test]
fn a_count_may_outgrow_half_of_its_type() {
    for (op, bits) in [Ctlz, Cttz, Ctpop].into_iter().flat_map(|op| [16, 20].map(|bits| (op, bits))) {
        case(op, 8, &[Input(bits)]).check(&Toy::rich(&[4]));
    }
}

#[test]
fn a_count_keeps_a_result_type_of_its_own() {
    let toy = Toy::rich(&[32, 64]);
    let dag = lower(&function(&toy, |f| f.output(f.input(Ty::I64).unary(Ctpop).resize(Ty::I32))), &toy, true);
    assert_eq!(
        live(&dag).map(|id| (dag[id].op, dag[id].ty)).collect::<Vec<_>>(),
        [(Argument, Ty::I64), (Ctpop, Ty::I32), (Return, Ty::VOID)]
    );
}

#[test]
fn rearranged_bits() {
    for_each_width(|bits| [Abs, BitReverse, Freeze].map(|op| case(op, bits, &[Input(bits)])).into());
    for toy in &toys()[2..] {
        [16, 32, 48, 64, 96].iter().for_each(|&bits| case(BSwap, bits, &[Input(bits)]).check(toy));
    }
}

#[test]
fn compares_and_selects() {
    for_each_width(|bits| {
        let compare = |cond: Cond| {
            [Input(bits), Fixed(bits, 0), Fixed(bits, -1)]
                .map(|rhs| Case { imm: cond as u64, ..case(SetCC, 1, &[Input(bits), rhs]) })
        };
        Cond::INTEGER
            .iter()
            .copied()
            .flat_map(compare)
            .chain([case(Select, bits, &[Input(1), Input(bits), Input(bits)])])
            .collect()
    });
}

#[test]
fn conversions() {
    for_each_width(|bits| {
        let with = |&narrow: &u32| {
            let in_place = Case { imm: narrow.into(), ..case(SExtInReg, bits, &[Input(bits)]) };
            [
                case(ZExt, bits, &[Input(narrow)]),
                case(SExt, bits, &[Input(narrow)]),
                case(Trunc, narrow, &[Input(bits)]),
                in_place,
            ]
        };
        WIDTHS.iter().filter(|&&narrow| narrow < bits).flat_map(with).collect()
    });
}

#[test]
fn division() {
    let ops = [UDiv, URem, SDiv, SRem];
    let by = |bits, divisor| ops.map(|op| case(op, bits, &[Input(bits), Fixed(bits, divisor)]));
    (1..256).flat_map(|divisor| by(8, divisor)).for_each(|case| case.check(&Toy::poor(&[8]).with(&[MulHighU])));
    for_each_width(|bits| {
        [3, 7, -4, 10, -77, 1 << 40]
            .into_iter()
            .filter(|_| (5..=64).contains(&bits))
            .flat_map(|divisor| by(bits, divisor))
            .filter(|case| !matches!(case.args[1], Fixed(_, divisor) if divisor as u128 & mask(bits) == 0))
            .collect()
    });
    for toy in [Toy::rich(&[8]), Toy::poor(&[8]).with(&[UDiv]), Toy::poor(&[8]).with(&[UDiv, SDiv])] {
        ops.iter().for_each(|&op| case(op, 5, &[Input(5); 2]).check(&toy));
    }
}

#[test]
fn constants_fold_to_what_the_operation_gives() {
    let (toy, mut random) = (Toy::rich(&[64]), fastrand::Rng::with_seed(3));
    let unary = [Abs, Ctlz, Cttz, Ctpop, BitReverse].map(|op| (op, 1));
    let binary = [Add, Sub, Mul, MulHighS, MulHighU, UDiv, SDiv, URem, SRem, And, Or, Xor, SMin, UMax, Shl, LShr, AShr]
        .map(|op| (op, 2));
    for (op, arity) in unary
        .into_iter()
        .chain(binary)
        .chain([AbdS, AbdU, AvgFloorS, AvgCeilU, SAddSat, SSubSat, UAddSat, USubSat, RotL, RotR].map(|op| (op, 2)))
        .chain([(FShl, 3), (FShr, 3)])
    {
        for bits in [1, 7, 32, 64].repeat(4) {
            let args: Vec<_> =
                (0..arity).map(|_| Fixed(bits, signed(sample(&mut random, bits), bits) as i64)).collect();
            case(op, bits, &args).check(&toy);
        }
    }
}

pub(super) fn vector_toys() -> [Toy; 3] {
    let with_vectors = |mut toy: Toy, lane: Ty| {
        toy.types.extend([lane.vector(2), lane.vector(4)]);
        toy
    };
    [
        Toy::rich(&[8, 32]),
        with_vectors(Toy::rich(&[32]), Ty::I32),
        with_vectors(Toy { big_endian: true, ..Toy::poor(&[8, 16]) }, Ty::I8),
    ]
}

#[test]
fn vectors_of_any_length() {
    for toy in vector_toys() {
        for (lanes, bits) in [1, 2, 3, 4, 7, 8].into_iter().flat_map(|lanes| [3, 8, 32].map(|bits| (lanes, bits))) {
            let cases = [SMin, UMax, Add, LShr].map(|op| case(op, bits, &[Input(bits); 2])).into_iter().chain([
                case(UDiv, bits, &[Input(bits), Fixed(bits, 3)]),
                case(Ctlz, bits, &[Input(bits)]),
                case(FShl, bits, &[Input(bits); 3]),
                case(SExt, bits + 8, &[Input(bits)]),
                case(Trunc, 2, &[Input(bits)]),
                case(VSelect, bits, &[Input(1), Input(bits), Input(bits)]),
                Case { imm: Cond::Lt as u64, ..case(SetCC, 1, &[Input(bits); 2]) },
            ]);
            cases.for_each(|case| Case { lanes, ..case }.check(&toy));
        }
    }
}

#[test]
fn widening_adds_no_work() {
    let counts = |toy: &Toy| {
        let dag = lower(&Case { lanes: 3, ..case(UMax, 32, &[Input(32); 2]) }.build(toy), toy, true);
        (count(&dag, UMax), count(&dag, SetCC))
    };
    assert_eq!(counts(&vector_toys()[1]), (3, 0));
    let poor = Toy { extras: Vec::new(), ..vector_toys()[1].clone() };
    assert_eq!(counts(&poor), (0, 3), "by default a maximum is a compare and a select");
}
