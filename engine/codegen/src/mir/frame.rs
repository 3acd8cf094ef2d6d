//! The stack frame, and the directives that describe it to an unwinder.

use cranelift_entity::SecondaryMap;

use super::{Function, Inst, Opcode, Operand, Reg, Slot, Unit, UnitSet};
use crate::Unsupported;
use crate::dag::{Base, StackObject, Symbol};

const MAX_SIZE: u64 = i32::MAX as u64 - 0xffff;
/// In a larger frame the small objects go nearest to the stack pointer, where short offsets reach them.
const SMALL_FRAME: u64 = 2048;

/// Where things lie in a stack that grows down. Offsets count from its top, which is the stack pointer before the call.
pub struct Frame {
    /// The bytes in use below the top, the arguments of calls included.
    pub used: i64,
    /// The same, aligned. The arguments of calls start that far down.
    pub size: i64,
    objects: Vec<i64>,
    slots: SecondaryMap<Slot, i64>,
}

impl Frame {
    /// Places the objects and slots that the code names, below the `taken` bytes that the target fills itself.
    pub fn new(function: &Function, taken: u32) -> Result<Frame, Unsupported> {
        let stack_align = u64::from(function.annex.stack_align);
        let stack = &function.annex.stack;
        let (mut has_object, mut has_slot) = (vec![false; stack.len()], SecondaryMap::<Slot, bool>::new());
        let may_name = !function.slots.is_empty() || stack.iter().any(|it| matches!(it, StackObject::Local { .. }));
        function.insts().take_while(|_| may_name).flat_map(|inst| &inst.operands).for_each(|operand| match *operand {
            Operand::Symbol(Symbol { base: Base::Stack(index), .. }) => has_object[index as usize] = true,
            Operand::Slot(slot, _) => has_slot[slot] = true,
            _ => {}
        });
        let (mut locals, mut outgoing) = (Vec::new(), 0);
        for (index, object) in stack.iter().enumerate() {
            match *object {
                StackObject::Local { size, align } if has_object[index] => {
                    locals.push((index, u64::from(size), align.into()))
                }
                // The callee may write its arguments even if we leave them undefined.
                StackObject::Outgoing { size } => outgoing = outgoing.max(u64::from(size)),
                _ => {}
            }
        }
        if locals.iter().map(|local| local.1).sum::<u64>() > SMALL_FRAME {
            locals.sort_by_key(|local| std::cmp::Reverse(local.1));
        }
        let mut used = u64::from(taken);
        let mut allocate = |size: u64, align: u64| {
            used = (used + size).next_multiple_of(align.min(stack_align));
            -(used as i64)
        };
        let (mut objects, mut slots) = (vec![0; stack.len()], SecondaryMap::new());
        locals.into_iter().for_each(|(index, size, align)| objects[index] = allocate(size, align));
        for (slot, &class) in function.slots.iter().filter(|&(slot, _)| has_slot[slot]) {
            let bytes = function.machine.class(class).bytes.into();
            slots[slot] = allocate(bytes, bytes);
        }
        let (used, size) = (used + outgoing, (used + outgoing).next_multiple_of(stack_align));
        if size > MAX_SIZE {
            return Err(Unsupported(format!("a stack frame of {size} bytes")));
        }
        if function.annex.probe_interval.is_some_and(|interval| size > interval || function.annex.has_dynamic_stack) {
            return Err(Unsupported("`probe-stack` in a frame that needs probes".into()));
        }
        for (offset, _) in
            objects.iter_mut().zip(stack).filter(|(_, object)| matches!(object, StackObject::Outgoing { .. }))
        {
            *offset = -(size as i64);
        }
        Ok(Frame { used: used as i64, size: size as i64, objects, slots })
    }

    /// The offset of a slot or of a symbol in the frame. Incoming arguments start at 0.
    pub fn offset(&self, function: &Function, operand: Operand) -> Option<i64> {
        match operand {
            Operand::Symbol(Symbol { base: Base::Stack(index), offset }) => {
                Some(self.objects[index as usize] + i64::from(offset))
            }
            Operand::Slot(slot, part) => {
                let class = function.machine.class(function.slots[slot]);
                Some(self.slots[slot] + i64::from(part) * i64::from(class.bytes / class.units))
            }
            _ => None,
        }
    }
}

/// A directive for the unwinder. Offsets count from the top of the frame.
#[derive(Clone, Copy)]
pub enum Cfi {
    /// The top lies so far above this register.
    Top(Reg, i64),
    /// The same, with the offset or the register as before.
    TopRegister(Reg),
    TopOffset(i64),
    Saved(Reg, i64),
    Restored(Reg),
}

pub(crate) const CFI_DIRECTIVES: [&str; 5] = ["def_cfa", "def_cfa_register", "def_cfa_offset", "offset", "restore"];

impl From<Cfi> for Inst {
    fn from(cfi: Cfi) -> Inst {
        let (directive, reg, offset) = match cfi {
            Cfi::Top(reg, offset) => (0, Some(reg), Some(offset)),
            Cfi::TopRegister(reg) => (1, Some(reg), None),
            Cfi::TopOffset(offset) => (2, None, Some(offset)),
            Cfi::Saved(reg, offset) => (3, Some(reg), Some(offset)),
            Cfi::Restored(reg) => (4, Some(reg), None),
        };
        let operands = [Some(Operand::Imm(directive)), reg.map(Operand::Reg), offset.map(Operand::Imm)];
        Inst::new(Opcode::CFI, operands.into_iter().flatten())
    }
}

impl Function {
    /// Whether it calls a function and goes on afterwards.
    pub fn makes_calls(&self) -> bool {
        self.insts().map(|inst| self.machine.instr(inst.opcode)).any(|desc| desc.is_call && !desc.is_return)
    }

    /// Whether the operand names a place among this function's own arguments.
    pub fn is_incoming(&self, operand: Operand) -> bool {
        self.stack_object(operand) == Some(StackObject::Incoming)
    }

    /// Whether it names one among the arguments of a call, which move with the stack pointer.
    pub fn is_outgoing(&self, operand: Operand) -> bool {
        matches!(self.stack_object(operand), Some(StackObject::Outgoing { .. }))
    }

    fn stack_object(&self, operand: Operand) -> Option<StackObject> {
        let Base::Stack(index) = operand.symbol()?.base else { return None };
        Some(self.annex.stack[index as usize])
    }

    /// Those of `candidates` that the allocated code writes.
    pub fn written(&self, candidates: &[Unit]) -> Vec<Unit> {
        let (mut written, mut last_call) = (UnitSet::default(), None);
        self.insts().for_each(|inst| {
            for reg in inst.defs() {
                let Some(first) = reg.unit else { continue };
                written.insert(first);
                (1..self.machine.class(reg.class).units).for_each(|offset| written.insert(first.plus(offset)));
            }
            // Calls write many registers, and mostly the same.
            let desc = self.machine.instr(inst.opcode);
            if !desc.is_call || last_call.replace(inst.opcode) != Some(inst.opcode) {
                desc.defs.iter().for_each(|&unit| written.insert(unit));
            }
        });
        candidates.iter().copied().filter(|&unit| written.contains(unit)).collect()
    }

    /// Puts `prologue` first, and `epilogue` before each return. Where code follows a return, `resume` takes back
    /// the epilogue's directives.
    pub fn add_frame(&mut self, prologue: &[Inst], epilogue: &[Inst], resume: &[Inst]) {
        let mut before = prologue;
        for &block in &self.order {
            let insts = &mut self.blocks[block].insts;
            let returns = insts.last().is_some_and(|last| self.machine.instr(last.opcode).is_return);
            if returns {
                insts.splice(insts.len() - 1..insts.len() - 1, epilogue.iter().cloned());
            }
            if !before.is_empty() {
                insts.splice(0..0, before.iter().cloned());
            }
            before = if returns { resume } else { &[] };
        }
    }
}
