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
        let inputs = self.prepare(opcode, inputs);
        self.emit_prepared(opcode, inputs)
    }

    /// The `class` that consists of `parts`, side by side. With one part this is a copy.
    pub fn sequence(&mut self, class: Class, parts: &[Reg]) -> Reg {
        let inputs = Inst::new(Opcode::COPY, parts.iter().map(|&part| part.into()));
        self.share(inputs, class, |emitter, mut copy| {
            let result = emitter.function.new_reg(class);
            copy.operands.insert(0, result.with_role(Role::Def).into());
            emitter.insts.push(copy);
            result
        })
    }

    pub fn undefined(&mut self, class: Class) -> Reg {
        let result = self.function.new_reg(class);
        self.insts.push(Inst::new(Opcode::DEFINE, [result.with_role(Role::Def).into()]));
        result
    }

    /// `reg` as a `class`, copied if it lies in another bank.
    pub fn fit(&mut self, reg: Reg, class: Class) -> Reg {
        let machine = self.function.machine;
        if machine.class(reg.class).bank == machine.class(class).bank {
            Reg { class, ..reg }
        } else {
            self.sequence(class, &[reg])
        }
    }

    /// The part of a pattern's result that computes an input. Equal ones are emitted once.
    pub(super) fn emit_input(&mut self, opcode: Opcode, inputs: Operands) -> Option<Reg> {
        let desc = self.function.machine.instr(opcode);
        match desc.operands.first() {
            Some(&(Role::Def, Some(class))) if !desc.has_effect() && !desc.may_load && desc.uses.is_empty() => {
                let inst = Inst { opcode, operands: inputs };
                Some(self.share(inst, class, |emitter, inst| emitter.emit_prepared(opcode, inst.operands)[0]))
            }
            _ => self.emit_prepared(opcode, inputs).first().copied(),
        }
    }

    fn share(&mut self, inputs: Inst, class: Class, emit: impl FnOnce(&mut Self, Inst) -> Reg) -> Reg {
        let key = (inputs, class);
        self.shared.get(&key).copied().unwrap_or_else(|| {
            let result = emit(self, key.0.clone());
            self.shared.insert(key, result);
            result
        })
    }

    /// Emits whatever copies the inputs need.
    pub(super) fn prepare(&mut self, opcode: Opcode, inputs: &[Operand]) -> Operands {
        let desc = self.function.machine.instr(opcode);
        let wanted = &desc.operands[desc.result_count()..];
        debug_assert_eq!(wanted.len(), inputs.len(), "inputs of {}", desc.name);
        let prepare = |(&input, &(role, class)): (&Operand, &(Role, Option<Class>))| match (input, class) {
            (Operand::Reg(reg), Some(class)) if reg.vreg.is_some() => {
                let reg = self.fit(reg, class);
                self.constrain(reg, role).into()
            }
            _ => input,
        };
        let mut operands = Operands::new();
        inputs.iter().zip(wanted).map(prepare).for_each(|operand| operands.push(operand));
        operands
    }

    pub(super) fn emit_prepared(&mut self, opcode: Opcode, mut operands: Operands) -> SmallVec<[Reg; 2]> {
        let desc = self.function.machine.instr(opcode);
        let mut results = SmallVec::<[Reg; 2]>::new();
        for (role, class) in
            desc.operands[..desc.result_count()].iter().filter_map(|&(role, class)| Some((role, class?)))
        {
            self.computed.resize(self.function.vregs.len(), false);
            self.computed.push(true);
            let result = self.function.new_reg(class);
            operands.insert(results.len(), self.constrain(result, role).into());
            results.push(result);
        }
        self.insts.push(Inst { opcode, operands });
        results
    }

    fn constrain(&self, reg: Reg, role: Role) -> Reg {
        match *self.function.machine.class(reg.class).members {
            [only] => Reg { unit: Some(only), role, ..reg },
            _ => Reg { role, ..reg },
        }
    }
}
