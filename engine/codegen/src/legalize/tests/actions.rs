//! Each action serves each kind of operation that a table may give it to.

use crate::Ty;
use crate::dag::Op::{self, *};
use crate::dag::{Cond, Extension, Memory, Value};
use crate::legalize::Action::{self, *};
use crate::testing::{Harness, Toy, check, function, live, lower};

type Body = for<'b> fn(&Harness<'b>, [Ty; 2]) -> Value<'b>;

/// The operation has the action for these type indices on a toy that otherwise has it, and must be gone afterwards.
fn check_action(machine: usize, op: Op, types: [Ty; 2], action: Action, body: Body) {
    let usual = Toy::machines()[machine].clone();
    let toy = &Toy { exception: Some((op, types, action)), ..usual };
    let dag = function(toy, |f| f.output(body(f, types)));
    assert!(live(&dag).any(|id| dag[id].op == op), "there is no {op:?} to act on");
    lower(&dag, toy, false);
    assert!(check(toy, 30, |f| f.output(body(f, types))) > 0);
}

const FLAGS: usize = 0;
const FEW_CONDITIONS: usize = 1;
const MASKS: usize = 2;

fn address<'b>(f: &Harness<'b>) -> Value<'b> {
    f.b.constant(Ty::I64, 0)
}

fn store<'b>(f: &Harness<'b>, [ty, stored]: [Ty; 2]) -> Value<'b> {
    address(f).store(f.input(ty), Memory::new(stored, 16, 0));
    address(f).load(Memory::new(Ty::I16.vector(17), 2, 0))
}

fn select<'b>(f: &Harness<'b>, [ty, condition]: [Ty; 2]) -> Value<'b> {
    let truth = f.input(condition.with_bits(8)).compare_as(condition, Cond::Lt, 0);
    truth.select(f.input(ty), f.input(ty))
}

#[test]
fn accesses() {
    let (wide, bytes) = (Ty::I32.vector(8), Ty::I8.vector(32));
    let load: Body = |f, [ty, stored]| address(f).load_extended(ty, Extension::Sign, Memory::new(stored, 16, 0));
    let cases = [
        (FLAGS, [Ty::I64, Ty::I8], Expand),
        (FLAGS, [Ty::I64, Ty::I16], Narrow),
        (FLAGS, [Ty::I64; 2], Narrow),
        (FLAGS, [Ty::I32, Ty::I16], Expand),
        (FLAGS, [Ty::F64; 2], Reinterpret(Ty::I64)),
        (FLAGS, [Ty::F32; 2], Expand),
        (MASKS, [Ty::I16; 2], Promote(Ty::I32)),
        (MASKS, [wide; 2], Narrow),
        (MASKS, [wide; 2], Reinterpret(bytes)),
    ];
    for (machine, types, action) in cases {
        check_action(machine, Load, types, action, load);
        check_action(machine, Store, types, action, store);
    }
}

#[test]
fn selects() {
    let lanes = Ty::I32.vector(4);
    for ty in [Ty::I32, Ty::F32] {
        check_action(MASKS, Select, [ty, Ty::I8], Expand, select);
    }
    check_action(MASKS, Select, [Ty::I32, Ty::I8], Retype(Ty::I32), select);
    check_action(MASKS, Select, [Ty::I16, Ty::I8], Promote(Ty::I32), select);
    check_action(MASKS, Select, [Ty::I64, Ty::I8], Narrow, select);
    check_action(FLAGS, VSelect, [lanes; 2], Reinterpret(Ty::I8.vector(16)), select);
}

#[test]
fn amounts_counts_and_rotations() {
    check_action(MASKS, Shl, [Ty::I64, Ty::I8], Retype(Ty::I32), |f, [ty, amount]| {
        f.input(ty).shl(f.input(amount) & 63)
    });
    check_action(MASKS, Ctlz, [Ty::I64; 2], Retype(Ty::I32), |f, [_, ty]| f.input(ty).unary(Ctlz));
    check_action(MASKS, FShl, [Ty::I32, Ty::I8], Expand, |f, [ty, amount]| {
        let x = f.input(ty);
        x.funnel(FShl, x, f.input(amount))
    });
}

#[test]
fn halves_in_singles() {
    let promote = Promote(Ty::F32);
    check_action(FLAGS, FNeg, [Ty::F16; 2], promote, |f, [ty, _]| f.input(ty).unary(FNeg));
    check_action(FLAGS, FExtend, [Ty::F64, Ty::F16], promote, |f, [ty, from]| f.input(from).to_format(ty));
    check_action(FLAGS, FNarrow, [Ty::F16, Ty::F64], promote, |f, [ty, from]| f.input(from).to_format(ty));
}

#[test]
fn lanes() {
    let (wide, short) = (Ty::I32.vector(8), Ty::I16.vector(8));
    check_action(MASKS, Splat, [wide, Ty::I32], Narrow, |f, [ty, lane]| f.input(lane).convert(Splat, ty));
    check_action(MASKS, FirstLane, [wide, Ty::I32], Narrow, |f, [ty, lane]| f.input(lane).convert(FirstLane, ty));
    check_action(MASKS, SExtLow, [wide, Ty::I8.vector(16)], Narrow, |f, [ty, from]| f.input(from).convert(SExtLow, ty));
    check_action(MASKS, Mul, [short; 2], Promote(Ty::I32), |f, [ty, _]| f.input(ty) * f.input(ty));
    check_action(MASKS, AnyExt, [wide, short], Expand, |f, [ty, from]| f.input(from).resize(ty).unary(Freeze) & 0xffff);
    let unsigned: Body = |f, [_, ty]| f.input(ty).compare(Cond::ULt, f.input(ty));
    let toy = Toy { exception: Some((UMax, [short; 2], Legal)), ..Toy::machines()[FEW_CONDITIONS].clone() };
    assert!(check(&toy, 20, |f| f.output(unsigned(f, [short; 2]))) > 0);
}

#[test]
fn carries_from_any_truth() {
    for (toy, op) in
        Toy::machines().iter().flat_map(|toy| [AddCarry, SubBorrow, CarryOut, BorrowOut, LessOut].map(|op| (toy, op)))
    {
        let ty = if op.is_predicate() { Ty::I1 } else { Ty::I32 };
        super::check_operation(toy, 60, (op, 0), ty, &[Ty::I32, Ty::I32, Ty::I1]);
    }
}
