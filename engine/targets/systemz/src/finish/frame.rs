//! The prologue and the epilogue.
//!
//! General registers are saved in the caller's frame. From the top down, this one has the saved floats, the locals, the
//! arguments of calls, and the area in which callees save their registers.

use litdiff_codegen::Unsupported;
use litdiff_codegen::mir::frame::{Cfi, Frame};
use litdiff_codegen::mir::{Class, Function, Inst, Operand, Reg, Role, Unit};

use super::{access, read, written};
use crate::abi::SAVE_AREA;
use crate::select::is_displacement;
use crate::tables::reg::*;
use crate::tables::{class, op};

pub(super) struct Layout {
    frame: Frame,
    /// How far the stack pointer moves.
    size: i64,
    /// Holds the stack pointer as the prologue leaves it.
    base: Unit,
}

impl Layout {
    /// The register and the offset for a slot or a symbol in the frame.
    pub(super) fn place(&self, function: &Function, operand: Operand) -> Option<(Unit, i64)> {
        let is_incoming = function.is_incoming(operand);
        Some((self.base, self.frame.offset(function, operand)? + self.size + if is_incoming { SAVE_AREA } else { 0 }))
    }
}

fn add(unit: Unit, amount: i64) -> Inst {
    let opcode = if i16::try_from(amount).is_ok() { op::AGHI } else { op::AGFI };
    Inst::new(opcode, [written(unit), read(unit), Operand::Imm(amount)])
}

/// Where a general register goes in the caller's frame.
fn home(unit: Unit) -> i64 {
    8 * i64::from(unit.0 - R0.0)
}

pub(super) fn build(function: &mut Function) -> Result<Layout, Unsupported> {
    let has_pointer = function.annex.needs_frame_pointer;
    let mut generals = function.written(&[R6, R7, R8, R9, R10, R11, R12, R13, R14]);
    generals.extend(has_pointer.then_some(R11));
    generals.sort_unstable();
    let floats = function.written(&[V8, V9, V10, V11, V12, V13, V14, V15]);
    let frame = Frame::new(function, 8 * floats.len() as u32)?;
    let size = if frame.size > 0 || function.makes_calls() || has_pointer { frame.size + SAVE_AREA } else { 0 };
    let base = if has_pointer { R11 } else { R15 };

    // The unwinder counts from the end of the caller's save area.
    let named = |class: Class, unit| Reg::physical(class, unit, Role::Use);
    let (mut prologue, mut epilogue) = (Vec::new(), Vec::new());
    if let Some(&first) = generals.first() {
        prologue.push(access(op::STMG, read(first), read(R15), home(first)));
        let saved = generals.iter().chain(&[R15]);
        prologue.extend(saved.map(|&unit| Inst::from(Cfi::Saved(named(class::GR64, unit), home(unit) - SAVE_AREA))));
    }
    if size > 0 {
        prologue.extend([add(R15, -size), Cfi::TopOffset(size + SAVE_AREA).into()]);
    }
    if has_pointer {
        prologue.push(Inst::new(op::LGR, [written(R11), read(R15)]));
        prologue.push(Cfi::TopRegister(named(class::GR64, R11)).into());
    }
    let floats = floats.iter().zip(1..).map(|(&unit, number)| (named(class::FP64, unit), -8 * number));
    for (float, offset) in floats.clone() {
        prologue.push(access(op::STD, float.into(), read(base), size + offset));
        epilogue.push(access(op::LD, float.with_role(Role::Def).into(), read(base), size + offset));
    }
    prologue.extend(floats.map(|(float, offset)| Inst::from(Cfi::Saved(float, offset - SAVE_AREA))));
    match generals.first() {
        Some(&first) if is_displacement(size + home(first), 20) => {
            epilogue.push(access(op::LMG, written(first), read(base), size + home(first)));
        }
        Some(&first) => epilogue.extend([add(base, size), access(op::LMG, written(first), read(base), home(first))]),
        None => epilogue.extend((size > 0).then(|| add(R15, size))),
    }
    function.add_frame(&prologue, &epilogue, &[]);
    Ok(Layout { frame, size, base })
}
