//! The frame: from the top down the return address and the caller's frame pointer, saved pairs, locals and arguments.

use litdiff_codegen::Unsupported;
use litdiff_codegen::mir::frame::{Cfi, Frame};
use litdiff_codegen::mir::{Function, Inst, Operand, Reg, Role, Unit};

use super::{access, read, written};
use crate::tables::reg::*;
use crate::tables::{class, op};

const CALLEE_SAVED: [Unit; 12] = [R16, R17, R18, R19, R20, R21, R22, R23, R24, R25, R26, R27];
/// The most that `allocframe` takes.
const SHORT_FRAME: i64 = 16376;

pub(super) struct Layout {
    frame: Frame,
    /// The bytes for the return address and the frame pointer. A function without calls may have none.
    record: i64,
    /// The first units of the saved pairs.
    saved: Vec<Unit>,
    has_dynamic_stack: bool,
}

impl Layout {
    pub(super) fn new(function: &Function) -> Result<Layout, Unsupported> {
        let has_dynamic_stack = function.annex.has_dynamic_stack;
        let record =
            if function.makes_calls() || function.annex.needs_frame_pointer || has_dynamic_stack { 8 } else { 0 };
        let mut saved: Vec<_> = function.written(&CALLEE_SAVED).into_iter().map(|unit| Unit(unit.0 & !1)).collect();
        saved.dedup();
        let frame = Frame::new(function, record + 8 * saved.len() as u32)?;
        Ok(Layout { frame, record: record.into(), saved, has_dynamic_stack })
    }

    fn locate(&self, from_top: i64) -> (Unit, i64) {
        if self.has_dynamic_stack { (R30, from_top + self.record) } else { (R29, from_top + self.frame.size) }
    }

    /// The register and the offset for a slot or a symbol in the frame.
    pub(super) fn place(&self, function: &Function, operand: Operand) -> Option<(Unit, i64)> {
        let from_top = self.frame.offset(function, operand)?;
        Some(if function.is_outgoing(operand) { (R29, from_top + self.frame.size) } else { self.locate(from_top) })
    }

    pub(super) fn add_to(&self, function: &mut Function) {
        let move_stack =
            |by: i64| (by != 0).then(|| Inst::new(op::ADD_CONSTANT, [written(R29), read(R29), Operand::Imm(by)]));
        let (word, rest) = (|unit| Reg::physical(class::WORD, unit, Role::Use), self.frame.size - self.record);
        // The directives come first, since a call may share the packet that they describe.
        let (mut directives, mut prologue, mut epilogue) = (Vec::new(), Vec::new(), Vec::new());
        if self.record > 0 {
            let at_once = if rest <= SHORT_FRAME { rest } else { 0 };
            directives.extend([Cfi::Top(word(R30), 8), Cfi::Saved(word(R31), -4), Cfi::Saved(word(R30), -8)]);
            prologue.push(Inst::new(op::ALLOCFRAME, [Operand::Imm(at_once)]));
            prologue.extend(move_stack(at_once - rest));
        } else {
            directives.extend((rest > 0).then_some(Cfi::Top(word(R29), rest)));
            prologue.extend(move_stack(-rest));
        }
        for (&first, from_top) in self.saved.iter().zip((1..).map(|rank| -self.record - 8 * rank)) {
            let pair = |role| Reg::physical(class::PAIR, first, role).into();
            directives.extend([Cfi::Saved(word(first.plus(1)), from_top + 4), Cfi::Saved(word(first), from_top)]);
            prologue.push(access(op::STORE_D_OFFSET, pair(Role::Use), self.locate(from_top)));
            epilogue.push(access(op::LOAD_D_OFFSET, pair(Role::Def), self.locate(from_top)));
        }
        epilogue.extend(if self.record > 0 { Some(Inst::new(op::DEALLOCFRAME, [])) } else { move_stack(rest) });
        prologue.splice(0..0, directives.into_iter().map(Inst::from));
        function.add_frame(&prologue, &epilogue, &[]);
        for block in function.blocks.values_mut() {
            if let [.., leave, last] = &mut block.insts[..]
                && (leave.opcode, last.opcode) == (op::DEALLOCFRAME, op::RETURN)
            {
                leave.opcode = op::DEALLOC_RETURN;
                block.insts.pop();
            }
        }
    }
}
