//! Folds into the sources of a vector instruction, as far as its encodings and the constant bus allow.

use litdiff_codegen::mir::{Inst, Opcode, Operand, Reg};

use super::Folder;
use crate::constants::Kind;
use crate::processor::Generation;
use crate::registers::{dword, is_vector, is_vector_class, units};
use crate::tables::{self, MACHINE, class, op, reg};
use crate::valu::{Part, SourceModifiers, Valu};

impl Folder<'_> {
    pub(super) fn fold_vector(&mut self, inst: &Inst) -> Inst {
        let mut valu = Valu::of(inst);
        if let Some(merged) = self.clamp(&mut valu).or_else(|| self.shifted_result(inst)) {
            return merged;
        }
        // Masks are scalar registers that have the bus from the start.
        let mut on_bus = valu.sources.iter().filter_map(Operand::reg).find(|reg| !is_vector_class(reg.class));
        let selected = valu.sources.clone();
        let open: Vec<usize> = (0..selected.len()).filter(|&index| is_vector(selected[index])).collect();
        open.iter().for_each(|&index| self.take_modifiers(&mut valu, index));
        self.take_parts(&mut valu);

        let mut constants = Vec::new();
        for index in open {
            let (Some(reg), kind) = (valu.sources[index].reg(), valu.kind(index)) else { continue };
            let (source, may_be_scalar) = (self.origins.source(reg), self.takes_scalars(&valu));
            valu.sources[index] = match self.origins.constant(reg) {
                Some(imm) if self.is_inline(kind, imm) && may_be_scalar => {
                    valu.modifiers.sources[index].part = if kind.is_packed() { Part::Word(0) } else { Part::Dword };
                    Operand::Imm(kind.normalize(imm))
                }
                Some(imm) => {
                    constants.push((index, imm, source));
                    continue;
                }
                None if is_vector_class(source.class) || may_be_scalar && *on_bus.get_or_insert(source) == source => {
                    source.into()
                }
                None => self.in_vector(reg, selected[index], source.into()),
            };
        }
        if let ([(index, imm, _)], None) = (&constants[..], on_bus)
            && let Some(short) = self.with_literal(&valu, *index, *imm)
        {
            return short.into();
        }
        for (index, imm, source) in constants {
            let Some(reg) = valu.sources[index].reg() else { continue };
            let takes_bus =
                !is_vector_class(source.class) && self.takes_scalars(&valu) && *on_bus.get_or_insert(source) == source;
            valu.sources[index] =
                if takes_bus { source.into() } else { self.in_vector(reg, selected[index], Operand::Imm(imm)) };
        }
        valu.into()
    }

    /// On VI, SDWA reads only vector registers.
    fn takes_scalars(&self, valu: &Valu) -> bool {
        !valu.modifiers.is_subdword || self.processor.generation == Generation::Gfx9
    }

    /// The copy that selection made, unless that is of something else or part of a wider one, which could then not die.
    fn in_vector(&mut self, reg: Reg, selected: Operand, value: Operand) -> Operand {
        let is_whole = reg.vreg.expand().is_some_and(|vreg| units(self.function.vregs[vreg]) == units(reg.class));
        if is_whole && selected == reg.into() { selected } else { self.move_to_vector(value, units(reg.class)).into() }
    }

    /// Logic on the sign bit of a float becomes negation and magnitude.
    fn take_modifiers(&mut self, valu: &mut Valu, index: usize) {
        let (kind, Some(whole)) = (valu.kind(index), valu.sources[index].reg()) else { return };
        let (sign, used) = match kind {
            Kind::F32 | Kind::F64 => (1 << 31, u32::MAX),
            Kind::F16 => (1 << 15, 0xffff),
            Kind::V2F16 => (0x8000_8000, u32::MAX),
            _ => return,
        };
        let first = whole.part(class::VREG_32, units(whole.class) - 1);
        let (mut top, modifiers) = (first, &mut valu.modifiers.sources[index]);
        while let Some(inst) = self.origins.definition(self.origins.source(top))
            && let Some((inner, mask)) = self.origins.with_constant(inst)
        {
            let (negates, clears) = match inst.opcode {
                op::V_XOR_B32_E64 | op::S_XOR_B32 if mask & used == sign => (true, false),
                _ if kind.is_packed() => break,
                op::V_AND_B32_E64 | op::S_AND_B32 if !mask & used == sign => (false, true),
                op::V_OR_B32_E64 | op::S_OR_B32 if mask & used == sign => (true, true),
                _ => break,
            };
            modifiers.negate ^= negates && !modifiers.absolute;
            modifiers.absolute |= clears;
            top = inner;
        }
        if top != first && kind == Kind::F64 {
            let [low, high] = [whole.part(class::VREG_32, 0), top].map(|half| self.origins.source(half));
            let pair = self.join(&[low, high]);
            self.origins.note(&self.out[self.out.len() - 1]);
            valu.sources[index] = pair.into();
        } else if top != first {
            valu.sources[index] = top.into();
        }
    }

    /// The register of which `reg` is a byte or a word, as far as `bits` of it are read.
    fn part_of(&self, reg: Reg, bits: u32) -> Option<(Reg, Part, bool)> {
        let inst =
            self.origins.definition(self.origins.source(reg)).filter(|_| self.origins.constant(reg).is_none())?;
        let number = |index: usize| self.origins.value(inst.operands[index]);
        let (whole, offset, width, is_signed) = match inst.opcode {
            op::V_LSHRREV_B32_E64 => (inst.operands[2].reg()?, number(1)?, 32 - number(1)?, false),
            op::V_ASHRREV_I32_E64 => (inst.operands[2].reg()?, number(1)?, 32 - number(1)?, true),
            op::V_LSHRREV_B16_E64 => (inst.operands[2].reg()?, number(1)?, 16 - number(1)?, false),
            op::V_BFE_U32 | op::V_BFE_I32 => {
                (inst.operands[1].reg()?, number(2)?, number(3)?, inst.opcode == op::V_BFE_I32)
            }
            op::V_AND_B32_E64 => match self.origins.with_constant(inst)? {
                (whole, 0xff) => (whole, 0, 8, false),
                (whole, 0xffff) => (whole, 0, 16, false),
                _ => return None,
            },
            _ => return None,
        };
        let part = match (width, offset) {
            (16, 0) if bits == 16 => return Some((whole, Part::Dword, false)),
            (16, 0 | 16) => Part::Word(offset as u8 / 16),
            (8, 0 | 8 | 16 | 24) => Part::Byte(offset as u8 / 8),
            _ => return None,
        };
        // A constant would go into the source as a whole, and lose the selection.
        self.origins.constant(whole).is_none().then_some((whole, part, is_signed && i64::from(bits) > width))
    }

    /// The SDWA form, if it has one and that costs no moves.
    fn subdword_form(&self, valu: &Valu) -> Option<Opcode> {
        if valu.modifiers.is_subdword {
            return Some(valu.opcode);
        }
        let is_dword = |operand: &Operand| operand.reg().is_none_or(|reg| units(reg.class) == 1);
        let is_free = |source: &Operand| match self.origins.value(*source) {
            _ if self.processor.generation == Generation::Vi => {
                source.reg().is_some_and(|reg| is_vector_class(self.origins.source(reg).class))
            }
            Some(imm) => (-16..=64).contains(&imm),
            None => true,
        };
        let fits = valu.results.iter().chain(&valu.sources).all(is_dword) && valu.sources.iter().all(is_free);
        // This one picks a byte by itself.
        let has_own = valu.opcode == op::V_CVT_F32_UBYTE0_E64;
        tables::subdword_form(valu.opcode).filter(|_| !has_own && fits && self.processor.generation >= Generation::Vi)
    }

    /// Shifts and masks that cut out a byte or a word become selections.
    fn take_parts(&mut self, valu: &mut Valu) {
        for index in 0..valu.sources.len() {
            let (kind, Some(reg)) = (valu.kind(index), valu.sources[index].reg()) else { continue };
            if kind.is_packed()
                && let Some((whole, part)) = self.rearranged(reg)
            {
                (valu.sources[index], valu.modifiers.sources[index].part) = (whole, part);
            }
            let Some((whole, part, extends_sign)) = self
                .part_of(reg, kind.bits())
                .filter(|_| dword(reg.class) == class::VREG_32 && !kind.is_packed() && kind.bits() <= 32)
            else {
                continue;
            };
            let is_float = matches!(kind, Kind::F16 | Kind::F32);
            if part == Part::Dword {
                valu.sources[index] = whole.into();
            } else if let Some(opcode) = self.subdword_form(valu).filter(|_| !(is_float && extends_sign)) {
                (valu.opcode, valu.modifiers.is_subdword, valu.sources[index]) = (opcode, true, whole.into());
                valu.modifiers.sources[index] = SourceModifiers { part, extends_sign, ..valu.modifiers.sources[index] };
            }
        }
    }

    /// The register from whose halves a pair is built, if that is one.
    fn rearranged(&self, pair: Reg) -> Option<(Operand, Part)> {
        let inst = self.origins.definition(self.origins.source(pair))?;
        let [_, Operand::Reg(x), Operand::Reg(y), ref rest @ ..] = inst.operands[..] else { return None };
        // Where a value of 16 bits lies, and whether that is the upper half.
        let find = |reg: Reg| match self.part_of(reg, 16) {
            Some((whole, Part::Word(1), _)) => (whole, true),
            _ => (reg, false),
        };
        let ((whole, is_first_high), (other, is_second_high)) =
            match (inst.opcode, rest.first().and_then(|&last| self.origins.value(last))) {
                (op::S_PACK_LL_B32_B16, _) => (find(x), find(y)),
                (op::V_PERM_B32, Some(0x0504_0100)) => (find(y), find(x)),
                (op::V_PERM_B32, Some(0x0706_0302)) => ((y, true), (x, true)),
                (op::V_ALIGNBIT_B32, Some(16)) => ((y, true), find(x)),
                _ => return None,
            };
        let part = [[Part::Word(0), Part::Dword], [Part::Swapped, Part::Word(1)]][usize::from(is_first_high)]
            [usize::from(is_second_high)];
        let is_one = self.origins.source(whole) == self.origins.source(other) && self.origins.constant(whole).is_none();
        is_one.then_some((whole.into(), part))
    }

    /// The folded instruction that computes `source`, if only this one reads it. It can then take this one's place.
    fn producer(&self, source: Operand) -> Option<Valu> {
        let inst = &self.out[self.origins.sole_producer(source.reg()?)?];
        (tables::is_valu(inst.opcode) && !MACHINE.instr(inst.opcode).has_effect()).then(|| Valu::of(inst))
    }

    /// A result that is only moved to the upper word can go there at once.
    fn shifted_result(&self, shift: &Inst) -> Option<Inst> {
        let is_shift = shift.opcode == op::V_LSHLREV_B32_E64 && self.origins.value(shift.operands[1]) == Some(16);
        let mut valu =
            self.producer(is_shift.then(|| shift.operands[2])?).filter(|valu| !valu.modifiers.result_is_high)?;
        let is_readable = |&source: &Operand| is_vector(source) || self.processor.generation == Generation::Gfx9;
        valu.opcode = self.subdword_form(&valu).filter(|_| valu.sources.iter().all(is_readable))?;
        (valu.results[0], valu.modifiers.is_subdword, valu.modifiers.result_is_high) = (shift.operands[0], true, true);
        Some(valu.into())
    }

    /// Gives the instruction before it the modifier, or else makes a clamp the maximum of its source and itself.
    fn clamp(&self, valu: &mut Valu) -> Option<Inst> {
        let (maximum, clampable): (_, &[Opcode]) = match valu.opcode {
            op::V_CLAMP_F16 => (
                op::V_MAX_F16_E64,
                &[op::V_ADD_F16_E64, op::V_SUB_F16_E64, op::V_MUL_F16_E64, op::V_MAD_F16, op::V_FMA_F16],
            ),
            op::V_CLAMP_F32 => (
                op::V_MAX_F32_E64,
                &[op::V_ADD_F32_E64, op::V_SUB_F32_E64, op::V_MUL_F32_E64, op::V_MAD_F32, op::V_FMA_F32],
            ),
            op::V_CLAMP_F64 => (op::V_MAX_F64, &[op::V_ADD_F64, op::V_MUL_F64, op::V_FMA_F64]),
            _ => return None,
        };
        if let Some(mut producer) =
            self.producer(valu.sources[0]).filter(|producer| clampable.contains(&producer.opcode))
        {
            (producer.results[0], producer.modifiers.clamp) = (valu.results[0], true);
            return Some(producer.into());
        }
        (valu.opcode, valu.modifiers.clamp) = (maximum, true);
        valu.sources.push(valu.sources[0]);
        None
    }

    /// Only the first source of a short encoding can be a literal, and the second must then be a vector register.
    fn with_literal(&self, valu: &Valu, index: usize, imm: i64) -> Option<Valu> {
        let (kind, mut valu) = (valu.kind(index), valu.clone());
        if !valu.modifiers.are_absent() || !kind.has_literal(imm) {
            return None;
        }
        valu.sources[index] = Operand::Imm(kind.normalize(imm));
        if let op::V_MAD_F32 | op::V_MAD_F16 = valu.opcode {
            let [addend, factor] =
                if kind == Kind::F32 { [op::V_MADAK_F32, op::V_MADMK_F32] } else { [op::V_MADAK_F16, op::V_MADMK_F16] };
            let (opcode, in_vector) = if index == 2 { (addend, 1) } else { (factor, 2) };
            let swaps = index == 0 || index == 2 && !is_vector(valu.sources[1]);
            valu = if swaps { valu.swapped(opcode) } else { Valu { opcode, ..valu } };
            return is_vector(valu.sources[in_vector]).then_some(valu);
        }
        if index > 0 {
            valu = valu.swapped(self.processor.commuted(valu.opcode)?);
        }
        valu.opcode =
            tables::short_form(valu.opcode).filter(|_| valu.sources[1..].iter().all(|&other| is_vector(other)))?;
        match &mut valu.results[..] {
            // A compare waits to see whether its mask gets VCC.
            [result] if !is_vector(*result) => return None,
            [_, Operand::Reg(carry)] => carry.unit = Some(reg::VCC_LO),
            _ => {}
        }
        Some(valu)
    }
}
