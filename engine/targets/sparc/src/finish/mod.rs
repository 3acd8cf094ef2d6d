//! Turns allocated code into real instructions.

mod code;
mod delay;
mod expand;

use litdiff_codegen::dag::Symbol;
use litdiff_codegen::mir::frame::{Cfi, Frame};
use litdiff_codegen::mir::{Function, Inst, Operand, Reg, Unit};
use litdiff_codegen::{Source, Unsupported};

use crate::features::Features;
use crate::tables::{class, op, reg};
use code::Code;
use expand::Expander;

/// Holds the offsets and constants that fit no instruction.
pub(crate) const SCRATCH: Unit = reg::G1;

pub(crate) fn needs_got(function: &Function, source: Source<'_>) -> bool {
    function.insts().any(|inst| match inst.opcode {
        op::ADDRESS_WORD | op::ADDRESS_LONG => {
            source.is_pic && inst.operands[1].symbol().is_some_and(|symbol| !symbol.is_on_stack())
        }
        opcode => matches!(opcode, op::INITIAL_EXEC_WORD | op::INITIAL_EXEC_LONG | op::GENERAL_DYNAMIC),
    })
}

/// From the stack pointer up, a frame has room for a window's registers, the arguments of calls, and the locals.
struct Layout {
    frame: Frame,
    features: Features,
    /// Without one it works in its caller's, and calls its own registers `%o`, not `%i`.
    has_window: bool,
}

impl Layout {
    fn window_bytes(&self) -> i64 {
        16 * i64::from(self.features.word().bytes())
    }

    fn size(&self) -> i64 {
        if self.has_window || self.frame.size > 0 { self.frame.size + self.window_bytes() } else { 0 }
    }

    /// The register and the offset for a slot or a symbol in the frame.
    fn place(&self, function: &Function, operand: Operand) -> Option<(Unit, i64)> {
        let offset = self.frame.offset(function, operand)? + self.features.bias();
        let from_top = offset + if function.is_incoming(operand) { self.window_bytes() } else { 0 };
        Some(if self.has_window && !function.is_outgoing(operand) {
            (reg::I6, from_top)
        } else {
            (reg::O6, from_top + self.size())
        })
    }
}

pub(crate) fn finish(function: &mut Function, source: Source<'_>, features: Features) -> Result<(), Unsupported> {
    let has_got = needs_got(function, source);
    let needs_window = |reg: Reg| reg.unit.is_some_and(|unit| (reg::O0..=reg::L7).contains(&unit));
    let has_window = has_got
        || function.annex.needs_frame_pointer
        || function.makes_calls()
        || function.insts().flat_map(Inst::regs).any(needs_window);
    let layout = Layout { frame: Frame::new(function, 0)?, features, has_window };
    for block in function.order.clone() {
        let insts = std::mem::take(&mut function.blocks[block].insts);
        let mut expander = Expander { function, source, layout: &layout, code: Code::default() };
        expander.expand_all(&insts);
        function.blocks[block].insts = expander.code.0;
    }
    let mut prologue = Code::default();
    if features.is_64_bit {
        let is_used = |&unit: &Unit| function.insts().flat_map(Inst::regs).any(|reg| reg.unit == Some(unit));
        [reg::G2, reg::G3].into_iter().filter(is_used).for_each(|unit| prologue.push(op::DECLARE, [read(unit)]));
        if function.insts().any(|inst| matches!(inst.opcode, op::LOCAL_EXEC_LONG | op::INITIAL_EXEC_LONG)) {
            prologue.push(op::DECLARE_THREAD, []);
        }
    }
    if has_window {
        let size = prologue.number(-layout.size());
        prologue.push(op::SAVE, [size]);
        prologue.0.extend(source.can_be_unwound().then(|| Inst::new(op::DESCRIBE_WINDOW, [])));
        prologue.0.extend(has_got.then(|| Inst::new(op::FIND_GOT, [])));
        function.add_frame(&prologue.0, &[], &[]);
    } else {
        let mut epilogue = Code::default();
        if layout.size() > 0 {
            prologue.add(reg::O6, reg::O6, -layout.size());
            prologue.0.push(Cfi::TopOffset(layout.size() + features.bias()).into());
            epilogue.add(reg::O6, reg::O6, layout.size());
        }
        function.add_frame(&prologue.0, &epilogue.0, &[]);
        stay_in_window(function);
    }
    function.blocks.values_mut().for_each(|block| delay::fill_slots(&mut block.insts, has_window));
    Ok(())
}

fn stay_in_window(function: &mut Function) {
    for inst in function.blocks.values_mut().flat_map(|block| &mut block.insts) {
        inst.opcode = match inst.opcode {
            op::RET => op::RETL,
            op::RET_PAST => op::RETL_PAST,
            other => other,
        };
        for operand in &mut inst.operands {
            if let Operand::Reg(Reg { unit: Some(unit), .. }) = operand {
                *unit = in_caller(*unit);
            }
        }
    }
}

fn in_caller(unit: Unit) -> Unit {
    if (reg::I0..=reg::I5).contains(&unit) { Unit(unit.0 - 16) } else { unit }
}

fn read(unit: Unit) -> Operand {
    Operand::read(class::LONG, unit)
}

fn written(unit: Unit) -> Operand {
    Operand::written(class::LONG, unit)
}

fn without_offset(symbol: Symbol) -> Operand {
    Operand::Symbol(symbol.base.into())
}
