//! Puts constants, scalar registers and modifiers straight into the sources that read their results.

mod origins;
mod vector;

use litdiff_codegen::mir::{Function, Inst, Opcode, Operand, Reg, Role};

use self::origins::Origins;
use crate::constants::Kind;
use crate::processor::{Generation, Processor};
use crate::registers::{dword, is_vector, is_vector_class, units};
use crate::tables::{self, MACHINE, class, op, reg};

pub(crate) fn fold(function: &mut Function, processor: Processor) {
    let origins = Origins::new(function);
    let mut folder = Folder { function, processor, origins, out: Vec::new() };
    for block in folder.function.order.clone() {
        for inst in std::mem::take(&mut folder.function.blocks[block].insts) {
            folder.fold(inst);
        }
        folder.origins.end_block();
        folder.function.blocks[block].insts = std::mem::take(&mut folder.out);
    }
    function.remove_dead_code();
    function.blocks.values_mut().for_each(|block| drop_repeated_tests(&mut block.insts));
}

struct Folder<'a> {
    function: &'a mut Function,
    processor: Processor,
    origins: Origins,
    /// The current block, so far.
    out: Vec<Inst>,
}

impl Folder<'_> {
    fn fold(&mut self, inst: Inst) {
        let mut inst = self.without_needless_mask(&inst).unwrap_or(inst);
        self.origins.note(&inst);
        match inst.opcode {
            Opcode::COPY => self.fold_copy(&mut inst),
            opcode if tables::is_salu(opcode) => self.fold_scalar(&mut inst),
            opcode if tables::is_valu(opcode) => inst = self.fold_vector(&inst),
            _ => self.fold_other(&mut inst),
        }
        self.origins.place(&inst, self.out.len());
        self.out.push(inst);
    }

    fn is_inline(&self, kind: Kind, imm: i64) -> bool {
        kind.is_inline(imm, self.processor.generation >= Generation::Vi)
    }

    /// A copy, for an `and` that clears only bits that are already zero.
    fn without_needless_mask(&self, inst: &Inst) -> Option<Inst> {
        let [result, x, y] = inst.operands[..] else { return None };
        let is_made_by = |value: Operand, test: fn(Opcode) -> bool| {
            value
                .reg()
                .and_then(|reg| self.origins.definition(self.origins.source(reg)))
                .is_some_and(|def| test(def.opcode))
        };
        let value = match inst.opcode {
            op::V_AND_B32_E64 => self
                .origins
                .with_constant(inst)
                .filter(|&(_, mask)| mask == 0xffff)
                .map(|(value, _)| value.into())
                .filter(|&value| is_made_by(value, tables::zeroes_high))?,
            // A vector compare gives 0 for the lanes that are not active.
            op::S_AND_B64 if x.reg()?.unit == Some(reg::EXEC) && is_made_by(y, tables::is_valu) => y,
            _ => return None,
        };
        Some(Inst::new(Opcode::COPY, [result, value]))
    }

    /// A new vector register with this constant or register in it.
    fn move_to_vector(&mut self, source: Operand, dwords: u8) -> Reg {
        let part = |index: u8| match source {
            Operand::Reg(reg) => reg.part(dword(reg.class), index).into(),
            _ => Operand::Imm(((source.number() >> (32 * index)) as i32).into()),
        };
        let mut parts = Vec::new();
        for index in 0..dwords {
            parts.push(self.function.new_reg(class::VREG_32));
            self.out.push(Inst::new(op::V_MOV_B32, [parts[parts.len() - 1].with_role(Role::Def).into(), part(index)]));
        }
        if dwords == 1 { parts[0] } else { self.join(&parts) }
    }

    fn join(&mut self, halves: &[Reg]) -> Reg {
        let pair = self.function.new_reg(class::VREG_64);
        let operands = [pair.with_role(Role::Def)].into_iter().chain(halves.iter().copied());
        self.out.push(Inst::new(Opcode::COPY, operands.map(Operand::from)));
        pair
    }

    /// Fills registers from where the values come from, dword by dword.
    fn fold_copy(&mut self, copy: &mut Inst) {
        let result = copy.operands[0];
        let dwords =
            copy.uses().flat_map(|part| (0..units(part.class)).map(move |index| part.part(dword(part.class), index)));
        let dwords: Vec<_> = dwords.map(|part| (self.origins.source(part), self.origins.constant(part))).collect();
        if let ([(_, Some(imm))], true) = (&dwords[..], is_vector(result)) {
            *copy = Inst::new(op::V_MOV_B32, [result, Operand::Imm(*imm)]);
        } else if is_vector(result) {
            let fetch = |(source, constant): (Reg, Option<i64>)| {
                constant.map_or(source, |imm| self.move_to_vector(Operand::Imm(imm), 1))
            };
            *copy =
                Inst::new(Opcode::COPY, [result].into_iter().chain(dwords.into_iter().map(fetch).map(Operand::from)));
        }
    }

    /// A scalar instruction can have one literal, of 32 bits.
    fn fold_scalar(&mut self, inst: &mut Inst) {
        let mut has_literal = inst.operands.iter().filter_map(Operand::imm).any(|imm| !self.is_inline(Kind::B32, imm));
        for operand in &mut inst.operands {
            if let Some(reg) = operand.reg().filter(|reg| reg.role == Role::Use)
                && let Some(imm) = self.origins.constant(reg)
                && (self.is_inline(Kind::of(reg.class), imm)
                    || units(reg.class) == 1 && !std::mem::replace(&mut has_literal, true))
            {
                *operand = Operand::Imm(imm);
            }
        }
        self.fold_other(inst);
    }

    /// Reads registers where they were before a copy, and drops the result of an atomic that nothing reads.
    fn fold_other(&mut self, inst: &mut Inst) {
        if let Some(plain) = tables::without_result(inst.opcode)
            && inst.defs().all(|old| self.origins.use_count(old) == 0)
        {
            let untie = |operand: &Operand| operand.reg().map_or(*operand, |reg| reg.with_role(Role::Use).into());
            *inst = Inst::new(plain, inst.operands[1..].iter().map(untie));
        }
        for operand in &mut inst.operands {
            if let Operand::Reg(reg) = operand
                && reg.role == Role::Use
                && let source = self.origins.source(*reg)
                && is_vector_class(source.class) == is_vector_class(reg.class)
            {
                *reg = Reg { vreg: source.vreg, offset: source.offset, ..*reg };
            }
        }
    }
}

/// Each select brings its own compare, which is needless while SCC still holds the answer.
fn drop_repeated_tests(insts: &mut Vec<Inst>) {
    let mut held: Option<Inst> = None;
    insts.retain(|inst| {
        let is_test = tables::is_salu(inst.opcode) && inst.defs().next().is_none();
        let sets_scc = MACHINE.instr(inst.opcode).defs.contains(&reg::SCC);
        !sets_scc || std::mem::replace(&mut held, is_test.then(|| inst.clone())).as_ref() != Some(inst)
    });
}
