//! Turns a condition into 0 or 1 without a branch or a conditional load.

use litdiff_codegen::dag::Cond;
use litdiff_codegen::mir::{Operand, Reg};
use litdiff_codegen::select::Emitter;

use crate::condition::mask;
use crate::features::{Facility, Features};
use crate::tables::op;

/// `ipm` puts the condition code at this bit, with zeros above it in the word.
const CODE: u32 = 28;

/// What to invert, what to add then, and the bit that holds the answer afterwards. All count in units of the code.
fn recipe(cond: Cond) -> (i32, i32, u32) {
    let wanted = mask(cond);
    // A compare of integers never gives 3.
    let tested = if Cond::INTEGER.contains(&cond) { 0..3 } else { 0..4 };
    let works = |&(inverted, added, bit): &(i32, i32, u32)| {
        tested.clone().all(|code| (((code ^ inverted) + added) >> bit & 1 == 1) == (wanted & 8 >> code != 0))
    };
    let signs = |inverted| [-1, -2, -3, 5, 7].map(|added| (inverted, added, 3));
    let mut candidates =
        [(0, 0, 0), (0, 0, 1), (-1, 0, 0)].into_iter().chain(signs(0)).chain([(0, 1, 1), (0, -1, 1)]).chain(signs(1));
    candidates.find(works).expect("the candidates cover each set of codes but the empty and the full one")
}

pub(crate) fn emit(emitter: &mut Emitter, cond: Cond, is_long: bool, features: Features) -> Reg {
    let (inverted, added, bit) = recipe(cond);
    let mut word = emitter.emit(op::IPM, &[])[0];
    if inverted != 0 {
        let bits = if inverted < 0 { u32::MAX.into() } else { i64::from(inverted) << CODE };
        word = emitter.emit(op::XILF32, &[word.into(), Operand::Imm(bits)])[0];
    }
    if added != 0 {
        word = emitter.emit(op::AFI, &[word.into(), Operand::Imm(i64::from(added) << CODE)])[0];
    }
    if CODE + bit == 31 && !is_long {
        return emitter.emit(op::SRL_32, &[word.into(), Operand::Imm(0), Operand::Imm(31)])[0];
    }
    let opcodes = [[op::EXTRACT32, op::EXTRACT64], [op::EXTRACTN32, op::EXTRACTN64]];
    let opcode = opcodes[usize::from(features.has(Facility::Miscellaneous))][usize::from(is_long)];
    let [first, last, rotation] = [63, 128 + 63, i64::from(64 - CODE - bit)].map(Operand::Imm);
    emitter.emit(opcode, &[word.into(), first, last, rotation])[0]
}
