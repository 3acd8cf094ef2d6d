//! The operands of patterns that are no addresses.

use litdiff_codegen::dag::{Base, Cond, Op, Symbol};
use litdiff_codegen::mir::{Inst, Reg};
use litdiff_codegen::select::tables::{Piece, Pieces};
use litdiff_codegen::select::{Emitter, Matched};
use litdiff_ir::Attr;
use smallvec::{SmallVec, smallvec};

use crate::tables::{self, class, node, op};

/// An amount without the steps that leave its low bits as they are.
pub(crate) fn shift_count(amount: Matched<'_>, user: Matched<'_>) -> Option<Pieces> {
    let bits = i64::from(user.arg(0).ty().bits());
    let read = if matches!(user.op(), Op::RotL | Op::RotR) { bits } else { bits.max(32) } - 1;
    Some(smallvec![amount.source_of_low_bits(read).into()])
}

/// A function that a call can name. The linker reaches one of another module through its table.
pub(crate) fn callee(address: Matched<'_>, _: Matched<'_>) -> Option<Pieces> {
    let symbol = [Op::Address, node::GOT_ENTRY].contains(&address.op()).then(|| Symbol::decode(address.imm()))?;
    (symbol.offset == 0 && !symbol.is_on_stack()).then(|| smallvec![symbol.into()])
}

/// Whether the function that an entry of the offset table names is `nonlazybind`.
pub(crate) fn binds_eagerly(entry: Matched<'_>) -> bool {
    let module = entry.source().module;
    match Symbol::decode(entry.imm()).base {
        Base::Global(id) => module.globals[id]
            .as_function()
            .is_some_and(|callee| module.attributes[callee.attrs.function].has(Attr::NonLazyBind)),
        _ => module.is_flag_on("RtLibUseGOT"),
    }
}

/// The three operands and the truth table that give `root`, if that saves an instruction.
pub(crate) fn ternary_logic(_: Matched<'_>, root: Matched<'_>) -> Option<Pieces> {
    let mut logic = Logic::default();
    let table = logic.table(root, true)?;
    let has_and_not = |and: Matched<'_>| and.op() == Op::And && logic.operands.len() == 2 && logic.steps == 2;
    // A complement alone needs a register of ones.
    let is_shorter = logic.steps > 1 && !has_and_not(root) || logic.operands.len() == 1;
    let operand = |index: usize| logic.operands.get(index).or(logic.operands.first()).map(|&operand| operand.into());
    is_shorter.then_some(smallvec![operand(0)?, operand(1)?, operand(2)?, Piece::imm(table.into())])
}

/// An expression of `and`, `or` and `xor`.
#[derive(Default, Clone)]
struct Logic<'a> {
    operands: SmallVec<[Matched<'a>; 3]>,
    steps: u32,
}

impl<'a> Logic<'a> {
    const MAX_STEPS: u32 = 5;

    fn table(&mut self, n: Matched<'a>, is_root: bool) -> Option<u8> {
        let is_open = is_root || n.has_one_use() && n.is_near() && self.steps < Self::MAX_STEPS;
        if matches!(n.op(), Op::And | Op::Or | Op::Xor) && is_open {
            let mut deeper = Logic { steps: self.steps + 1, ..self.clone() };
            if let (Some(x), Some(y)) = (deeper.table(n.arg(0), false), deeper.table(n.arg(1), false)) {
                *self = deeper;
                return Some(match n.op() {
                    Op::And => x & y,
                    Op::Or => x | y,
                    _ => x ^ y,
                });
            }
        }
        // Any other constant is better read from memory, by an instruction of its own.
        if is_root || n.is_constant_vector() {
            return (n.constant() == Some(-1)).then_some(0xff);
        }
        let known = self.operands.iter().position(|operand| operand.id() == n.id());
        self.operands.extend(known.is_none().then_some(n));
        [0xf0, 0xcc, 0xaa].get(known.unwrap_or(self.operands.len() - 1)).copied()
    }
}

/// The lanes of a constant mask, the first lowest.
pub(crate) fn bits_of_mask(mask: Matched<'_>) -> i64 {
    mask.lanes().iter().flatten().zip(0..).map(|(lane, index)| (lane & 1) << index).sum::<u64>() as i64
}

pub(crate) fn zero_extend(emitter: &mut Emitter, dword: Reg) -> Reg {
    let cleared = if emitter.is_computed(dword) { dword } else { emitter.emit(op::MOV32RR, &[dword.into()])[0] };
    emitter.fit(cleared, class::GR64)
}

/// What an instruction asks of the flags, unless it reads only the carry or nothing.
pub(crate) fn condition(inst: &Inst) -> Option<Cond> {
    let code = inst.operands.last().filter(|_| tables::is_conditional(inst.opcode))?.imm()?;
    Some(Cond::decode(code as u64))
}

/// Whether it has a condition.
pub(crate) fn change_condition(inst: &mut Inst, change: impl FnOnce(Cond) -> Cond) -> bool {
    let (Some(cond), Some(last)) = (condition(inst), inst.operands.last_mut()) else { return false };
    *last = change(cond).into();
    true
}
