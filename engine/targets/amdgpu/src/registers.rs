//! Registers by number, and their roles in the calling convention.

use litdiff_codegen::mir::{Class, Function, Inst, Operand, Role, Unit};

use crate::tables::{MACHINE, class, reg};

pub(crate) const LANES: u32 = 64;
pub(crate) const SGPRS: u32 = 102;
pub(crate) const VGPRS: u32 = 256;

/// The first of the four with the descriptor of scratch memory.
pub(crate) const SCRATCH_DESCRIPTOR: u32 = 0;
/// The first of two.
pub(crate) const RETURN_ADDRESS: u32 = 30;
/// These count the bytes of the whole wave. The stack grows up.
pub(crate) const STACK_POINTER: u32 = 32;
pub(crate) const FRAME_POINTER: u32 = 33;

pub(crate) const STACK_ALIGN: u32 = 16;

/// Whether anything lies above the function's own frame.
pub(crate) fn builds_on_frame(function: &Function) -> bool {
    function.makes_calls()
        || function.annex.has_dynamic_stack
        || function.insts().any(|inst| inst.opcode == crate::tables::op::S_GET_STACK)
}

pub(crate) fn sgpr(number: u32) -> Unit {
    Unit(reg::SGPR0.0 + number as u16)
}

pub(crate) fn vgpr(number: u32) -> Unit {
    Unit(reg::VGPR0.0 + number as u16)
}

pub(crate) fn is_vgpr(unit: Unit) -> bool {
    (reg::VGPR0..reg::SCC).contains(&unit)
}

pub(crate) fn is_callee_saved(unit: Unit) -> bool {
    !MACHINE.instr(crate::tables::op::CALL).defs.contains(&unit)
}

pub(crate) fn units(class: Class) -> u8 {
    MACHINE.class(class).units
}

pub(crate) fn is_vector_class(class: Class) -> bool {
    MACHINE.class(class).bank == MACHINE.class(class::VREG_32).bank
}

pub(crate) fn is_vector(operand: Operand) -> bool {
    operand.reg().is_some_and(|reg| is_vector_class(reg.class))
}

/// The plain class of so many dwords.
pub(crate) fn tuple(is_vector: bool, dwords: u8) -> Option<Class> {
    let classes = match is_vector {
        true => &[class::VREG_32, class::VREG_64, class::VREG_96, class::VREG_128][..],
        false => &[class::SREG_32, class::SREG_64, class::SREG_128, class::SREG_256, class::SREG_512],
    };
    classes.iter().copied().find(|&class| units(class) == dwords)
}

/// The class of one dword of `class`.
pub(crate) fn dword(class: Class) -> Class {
    if is_vector_class(class) { class::VREG_32 } else { class::SREG_32 }
}

/// One allocated dword, as an input.
pub(crate) fn read(unit: Unit) -> Operand {
    Operand::read(if is_vgpr(unit) { class::VREG_32 } else { class::SREG_32 }, unit)
}

pub(crate) fn write(unit: Unit) -> Operand {
    read(unit).with_role(Role::Def)
}

/// The units that allocated code names.
pub(crate) fn touched(function: &Function) -> impl Iterator<Item = Unit> {
    function.insts().flat_map(Inst::regs).flat_map(|reg| function.units(reg))
}

/// How many registers from `first` on the function touches, counting up to the highest of the next `count`.
pub(crate) fn used(function: &Function, first: Unit, count: u32) -> u32 {
    let numbers = touched(function).filter_map(|unit| unit.0.checked_sub(first.0)).map(u32::from);
    numbers.filter(|&number| number < count).max().map_or(0, |highest| highest + 1)
}
