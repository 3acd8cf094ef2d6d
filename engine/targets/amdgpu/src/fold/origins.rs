//! Where the values in virtual registers come from.

use litdiff_codegen::mir::{Function, Inst, Opcode, Operand, Reg, UseCounts, VReg};
use rustc_hash::FxHashMap;

use crate::registers::{dword, is_vector, is_vector_class, tuple, units};
use crate::tables::op;

pub(super) struct Origins {
    /// As they were selected. Copies between scalar registers and their constants stay for the whole function.
    lasting: FxHashMap<VReg, Inst>,
    /// All others are forgotten with their block: after a divergent loop a lane's value may be from an earlier round.
    local: FxHashMap<VReg, Inst>,
    /// The place of each definition among the folded instructions of this block.
    positions: FxHashMap<VReg, usize>,
    uses: UseCounts,
}

fn result(inst: &Inst) -> Option<VReg> {
    inst.defs().next()?.vreg.expand()
}

impl Origins {
    pub(super) fn new(function: &Function) -> Origins {
        let uses = function.use_counts();
        Origins { lasting: FxHashMap::default(), local: FxHashMap::default(), positions: FxHashMap::default(), uses }
    }

    pub(super) fn note(&mut self, inst: &Inst) {
        let Some(vreg) = result(inst).filter(|_| inst.opcode != Opcode::DEFINE) else { return };
        let is_lasting =
            matches!(inst.opcode, Opcode::COPY | op::S_MOV_B32 | op::S_MOV_B64) && !is_vector(inst.operands[0]);
        if is_lasting { &mut self.lasting } else { &mut self.local }.insert(vreg, inst.clone());
    }

    pub(super) fn place(&mut self, inst: &Inst, position: usize) {
        self.positions.extend(result(inst).map(|vreg| (vreg, position)));
    }

    pub(super) fn end_block(&mut self) {
        (self.local, self.positions) = Default::default();
    }

    /// Before folding.
    pub(super) fn use_count(&self, reg: Reg) -> u32 {
        reg.vreg.expand().map_or(0, |vreg| self.uses[vreg])
    }

    /// The place of the instruction whose result `reg` is, if nothing else reads that.
    pub(super) fn sole_producer(&self, reg: Reg) -> Option<usize> {
        self.positions.get(&reg.vreg.expand()?).copied().filter(|_| self.use_count(reg) == 1)
    }

    pub(super) fn definition(&self, reg: Reg) -> Option<&Inst> {
        let vreg = reg.vreg.expand()?;
        self.local.get(&vreg).or_else(|| self.lasting.get(&vreg))
    }

    /// The register that `reg` is, in the end, a copy of. It has the plain class of its bank.
    pub(super) fn source(&self, reg: Reg) -> Reg {
        let count = units(reg.class);
        let plain = |reg: Reg| Reg { class: tuple(is_vector_class(reg.class), count).unwrap_or(reg.class), ..reg };
        let Some(copy) = self.definition(reg).filter(|inst| inst.opcode == Opcode::COPY) else { return plain(reg) };
        // Only an aligned run of scalar registers is a register itself.
        let is_aligned = |first: &Reg| is_vector_class(first.class) || first.offset.is_multiple_of(count.min(4));
        let mut start = 0;
        for part in copy.uses() {
            if start <= reg.offset && reg.offset + count <= start + units(part.class) {
                return Some(plain(part.part(part.class, reg.offset - start)))
                    .filter(is_aligned)
                    .map_or(plain(reg), |part| self.source(part));
            }
            start += units(part.class);
        }
        let piece = |index: u8| self.source(reg.part(dword(reg.class), index));
        let is_run = |first: &Reg| (1..count).all(|index| piece(index) == first.part(first.class, index));
        let fits =
            |first: &Reg| is_run(first) && is_aligned(first) && tuple(is_vector_class(first.class), count).is_some();
        plain(Some(piece(0)).filter(fits).unwrap_or(reg))
    }

    /// The value of one dword, sign-extended, or of two.
    pub(super) fn constant(&self, reg: Reg) -> Option<i64> {
        if units(reg.class) > 1 {
            let [low, high] = [0, 1].map(|index| self.constant(reg.part(dword(reg.class), index)));
            return Some(high? << 32 | low? & 0xffff_ffff).filter(|_| units(reg.class) == 2);
        }
        let source = self.source(reg);
        let inst = self.definition(source)?;
        let input = |index: usize| self.value(inst.operands[index]);
        let value = match inst.opcode {
            op::S_MOV_B32 | op::S_MOV_B64 => inst.operands[1].imm()? >> (32 * source.offset),
            // The patterns for 16 bits extend their operands.
            op::S_SEXT_I32_I16 => (inst.operands[1].reg().and_then(|reg| self.moved(reg))? as i16).into(),
            op::S_AND_B32 => inst.operands[2].imm()? & inst.operands[1].reg().and_then(|reg| self.moved(reg))?,
            op::V_MOV_B32 => input(1)?,
            _ => return None,
        };
        Some((value as i32).into())
    }

    fn moved(&self, reg: Reg) -> Option<i64> {
        self.definition(reg).filter(|inst| inst.opcode == op::S_MOV_B32)?.operands[1].imm()
    }

    pub(super) fn value(&self, operand: Operand) -> Option<i64> {
        operand.imm().or_else(|| self.constant(operand.reg()?))
    }

    /// The two inputs of an instruction, in either order, if one is a constant.
    pub(super) fn with_constant(&self, inst: &Inst) -> Option<(Reg, u32)> {
        let [_, x, y] = inst.operands[..] else { return None };
        [(x, y), (y, x)].into_iter().find_map(|(value, constant)| Some((value.reg()?, self.value(constant)? as u32)))
    }
}
