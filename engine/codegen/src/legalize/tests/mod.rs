//! Rules are tested by running what they make, on made-up targets.

mod actions;
mod floats;
mod integers;
mod layout;
mod vectors;

use super::{Action, Stage, legalize};
use crate::Ty;
use crate::dag::{Op, Values};
use crate::testing::{Toy, check, function};

/// Checks one operation on inputs of these types.
fn check_operation(toy: &Toy, trials: u64, (op, imm): (Op, u64), ty: Ty, operands: &[Ty]) {
    let compared = check(toy, trials, |f| {
        let mut args: Values = operands.iter().map(|&ty| f.input(ty)).collect();
        if op.is_shift() {
            args[1] = args[1] & ((1 << ty.bits().ilog2()) - 1);
        }
        f.output(f.b.node(op, ty, &args, imm));
    });
    assert!(compared > 0, "{op:?} of {operands:?} was never defined");
}

#[test]
fn a_table_that_goes_in_a_circle_is_refused() {
    let table = |query: super::Query| match (query.op, query.ty) {
        (Op::Xor, Ty::I32) => Some(Action::Promote(Ty::I64)),
        (Op::Xor, Ty::I64) => Some(Action::Narrow),
        _ => None,
    };
    let toy = Toy { table, ..Toy::rich(&[32, 64]) };
    let dag = function(&toy, |f| f.output(f.input(Ty::I32) ^ f.input(Ty::I32)));
    let refusal = legalize(&dag, &toy, Stage::Operations).err().unwrap();
    assert!(refusal.0.ends_with("for which the rules go in a circle"), "{refusal:?}");
}
