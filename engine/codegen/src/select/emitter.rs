//! Appends instructions to a block, and gets their inputs into the registers that they need.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::mir::{Class, Function, Inst, Opcode, Operand, Operands, Reg, Role};

/// Builds the machine code of one block after another.
pub struct Emitter {
    pub(super) function: Function,
    pub(super) insts: Vec<Inst>,
    /// Results in this block that can serve again, by the instruction's opcode and inputs.
    pub(super) shared: FxHashMap<(Inst, Class), Reg>,
    computed: Vec<bool>,
}

impl Emitter {
    pub(super) fn new(function: Function) -> Emitter {
        Emitter { function, insts: Vec::new(), shared: FxHashMap::default(), computed: Vec::new() }
    }

    /// Whether an instruction wrote `reg` in this very class. An argument, a parameter or a copy is not written so.
    pub fn is_computed(&self, reg: Reg) -> bool {
        reg.vreg.expand().is_some_and(|vreg| {
            self.computed.get(vreg.as_u32() as usize) == Some(&true) && self.function.vregs[vreg] == reg.class
        })
    }

    /// Emits an instruction, and gives its results.
    pub fn emit(&mut self, opcode: Opcode, inputs: &[Operand]) -> SmallVec<[Reg; 2]> {
        let mut inputs = Operands::from_slice(inputs);
        self.prepare(opcode, &mut inputs);
        self.emit_prepared(opcode, &inputs);
        let results = self.insts[self.insts.len() - 1].regs().take(self.function.machine.instr(opcode).result_count());
        results.map(|result| Reg { unit: None, role: Role::Use, ..result }).collect()
    }

    /// The `class` that consists of `parts`, side by side. With one part this is a copy.
    pub fn sequence(&mut self, class: Class, parts: &[Reg]) -> Reg {
        let parts = parts.iter().map(|&part| part.into());
        *self.shared.entry((Inst::new(Opcode::COPY, parts.clone()), class)).or_insert_with(|| {
            let result = self.function.new_reg(class);
            self.insts.push(Inst::new(Opcode::COPY, [result.with_role(Role::Def).into()].into_iter().chain(parts)));
            result
        })
    }

    pub(crate) fn undefined(&mut self, class: Class) -> Reg {
        let result = self.function.new_reg(class);
        self.insts.push(Inst::new(Opcode::DEFINE, [result.with_role(Role::Def).into()]));
        result
    }

    /// `reg` as a `class`, copied if it lies in another bank.
    #[inline]
    pub fn fit(&mut self, reg: Reg, class: Class) -> Reg {
        let machine = self.function.machine;
        if reg.class == class || machine.class(reg.class).bank == machine.class(class).bank {
            Reg { class, ..reg }
        } else {
            self.sequence(class, &[reg])
        }
    }

    /// The part of a pattern's result that computes an input. Equal ones are emitted once.
    pub(super) fn emit_input(&mut self, opcode: Opcode, inputs: &[Operand]) -> Option<Reg> {
        let desc = self.function.machine.instr(opcode);
        match desc.operands.first() {
            Some(&(Role::Def, Some(class))) if !desc.has_effect() && !desc.may_load && desc.uses.is_empty() => {
                let key = (Inst { opcode, operands: Operands::from_slice(inputs) }, class);
                let result = self.shared.get(&key).copied().or_else(|| self.emit_prepared(opcode, inputs))?;
                self.shared.insert(key, result);
                Some(result)
            }
            _ => self.emit_prepared(opcode, inputs),
        }
    }

    /// Emits whatever copies the inputs need.
    #[inline]
    pub(super) fn prepare(&mut self, opcode: Opcode, inputs: &mut [Operand]) {
        let desc = self.function.machine.instr(opcode);
        debug_assert_eq!(desc.operands.len() - desc.result_count(), inputs.len(), "inputs of {}", desc.name);
        let wanted = &desc.operands[desc.operands.len() - inputs.len()..];
        for (input, &(role, class)) in inputs.iter_mut().zip(wanted) {
            if let (Operand::Reg(reg), Some(class)) = (input, class)
                && reg.vreg.is_some()
            {
                let fitted = self.fit(*reg, class);
                *reg = self.constrain(fitted, role);
            }
        }
    }

    /// Gives the first result.
    pub(super) fn emit_prepared(&mut self, opcode: Opcode, inputs: &[Operand]) -> Option<Reg> {
        let (desc, mut first) = (self.function.machine.instr(opcode), None);
        let mut operands = Operands::new();
        for &(role, class) in &desc.operands[..desc.operands.len() - inputs.len()] {
            let result = self.function.new_reg(class?);
            self.computed.resize(self.function.vregs.len() - 1, false);
            self.computed.push(true);
            operands.push(self.constrain(result, role).into());
            first = first.or(Some(result));
        }
        inputs.iter().for_each(|&input| operands.push(input));
        self.insts.push(Inst { opcode, operands });
        first
    }

    #[inline]
    fn constrain(&self, reg: Reg, role: Role) -> Reg {
        match *self.function.machine.class(reg.class).members {
            [only] => Reg { unit: Some(only), role, ..reg },
            _ => Reg { role, ..reg },
        }
    }
}
