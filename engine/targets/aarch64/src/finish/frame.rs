//! The prologue and the epilogue. From the top, a frame has the general registers that it saves, the frame record, the
//! float registers, the locals, and the arguments of calls.

use litdiff_codegen::mir::frame::{Cfi, Frame};
use litdiff_codegen::mir::{Class, Function, Inst, Operand, Reg, Role, Unit};
use litdiff_codegen::{Source, Unsupported};
use litdiff_ir::Attr;

use super::Code;
use crate::address::{Access, Mode};
use crate::tables::{self, class, op, reg};

/// Below this size, a pair reaches the whole frame, so the stack pointer moves only once.
const SHORT_FRAME: i64 = 512;

/// One or two registers in 16 bytes of the frame.
struct Save {
    class: Class,
    /// From the lower address up.
    units: Vec<Unit>,
    /// How far below the top it starts.
    depth: i64,
}

pub(super) struct Layout {
    /// The lowest first.
    saves: Vec<Save>,
    frame: Frame,
    /// The depth of the frame record, to which x29 then points.
    record: Option<i64>,
    is_dynamic: bool,
}

impl Layout {
    pub(super) fn new(function: &Function) -> Result<Layout, Unsupported> {
        let has_record = function.annex.needs_frame_pointer;
        let link = [reg::X30, reg::X29];
        let (record, others) = link.split_at(if has_record { 2 } else { 0 });
        let general: Vec<_> = (19..29).map(|number| reg::X0.plus(number)).chain(others.iter().copied()).collect();
        let floats: Vec<_> = (8..16).map(|number| reg::V0.plus(number)).collect();
        let groups = [
            (class::X, function.written(&general)),
            (class::X, record.to_vec()),
            (class::D, function.written(&floats)),
        ];
        let mut saves = Vec::new();
        for (class, units) in groups {
            for pair in units.chunks(2) {
                let depth = 16 * (saves.len() as i64 + 1);
                saves.insert(0, Save { class, units: pair.iter().rev().copied().collect(), depth });
            }
        }
        let record = saves.iter().find(|save| has_record && save.units[0] == reg::X29).map(|save| save.depth);
        let frame = Frame::new(function, 16 * saves.len() as u32)?;
        Ok(Layout { saves, frame, record, is_dynamic: function.annex.has_dynamic_stack })
    }

    /// The register and the offset for a slot or a symbol in the frame.
    pub(super) fn place(&self, function: &Function, operand: Operand) -> Option<(Unit, i64)> {
        let offset = self.frame.offset(function, operand)?;
        Some(match self.record {
            Some(depth) if self.is_dynamic => (reg::X29, offset + depth),
            _ => (reg::SP, offset + self.frame.size),
        })
    }

    pub(super) fn add_to(&self, function: &mut Function, source: Source<'_>) {
        if self.frame.size == 0 {
            return;
        }
        let describes_epilogue = source.attributes().has(Attr::UwTable);
        let (mut prologue, mut epilogue) = (self.prologue(), self.epilogue());
        prologue.extend(self.description());
        if describes_epilogue {
            epilogue.push(Cfi::Top(dwarf(class::X, reg::SP), 0).into());
            epilogue.extend(self.saved().map(|(reg, _)| Inst::from(Cfi::Restored(reg))));
        }
        function.add_frame(&prologue, &epilogue, &if describes_epilogue { self.description() } else { Vec::new() });
    }

    fn saved_size(&self) -> i64 {
        self.saves.first().map_or(0, |lowest| lowest.depth)
    }

    /// How far the stack pointer has moved while registers are saved or restored.
    fn first_step(&self) -> i64 {
        if self.frame.size < SHORT_FRAME && !self.is_dynamic { self.frame.size } else { self.saved_size() }
    }

    fn prologue(&self) -> Vec<Inst> {
        let (mut code, step) = (Code::default(), self.first_step());
        if step != self.saved_size() {
            code.add(reg::SP, reg::SP, -step);
        }
        code.0.extend(self.saves.iter().map(|save| save.transfer(Role::Use, step)));
        self.record.into_iter().for_each(|depth| code.add(reg::X29, reg::SP, step - depth));
        code.add(reg::SP, reg::SP, step - self.frame.size);
        code.0
    }

    fn epilogue(&self) -> Vec<Inst> {
        let (mut code, step) = (Code::default(), self.first_step());
        match self.record {
            Some(depth) if self.is_dynamic => code.add(reg::SP, reg::X29, depth - step),
            _ => code.add(reg::SP, reg::SP, self.frame.size - step),
        }
        code.0.extend(self.saves.iter().rev().map(|save| save.transfer(Role::Def, step)));
        if step != self.saved_size() {
            code.add(reg::SP, reg::SP, step);
        }
        code.0
    }

    /// Each saved register with its offset, from the top down.
    fn saved(&self) -> impl Iterator<Item = (Reg, i64)> {
        self.saves.iter().rev().flat_map(|save| {
            save.units
                .iter()
                .enumerate()
                .rev()
                .map(|(index, &unit)| (dwarf(save.class, unit), 8 * index as i64 - save.depth))
        })
    }

    fn description(&self) -> Vec<Inst> {
        let top =
            self.record.map_or(Cfi::TopOffset(self.frame.size), |depth| Cfi::Top(dwarf(class::X, reg::X29), depth));
        [top].into_iter().chain(self.saved().map(|(reg, offset)| Cfi::Saved(reg, offset))).map(Inst::from).collect()
    }
}

/// Directives name a register by its narrowest form.
fn dwarf(class: Class, unit: Unit) -> Reg {
    Reg::physical(if class == class::X { class::W } else { class::B }, unit, Role::Use)
}

impl Save {
    /// Stores or loads it, with the stack pointer `step` below the top. A save that lies right there moves it too.
    fn transfer(&self, role: Role, step: i64) -> Inst {
        let single = match (self.class, role) {
            (class::X, Role::Def) => op::LDRX,
            (class::X, _) => op::STRX,
            (_, Role::Def) => op::LDRD,
            _ => op::STRD,
        };
        let opcode = tables::paired(single).filter(|_| self.units.len() == 2).unwrap_or(single);
        let values = self.units.iter().map(|&unit| Operand::Reg(Reg::physical(self.class, unit, role)));
        let (base, moved) = (Operand::read(class::X, reg::SP), Operand::written(class::X, reg::SP));
        match (tables::pre_indexed(opcode), tables::post_indexed(opcode)) {
            (Some(push), _) if self.depth == step && role == Role::Use => {
                Inst::new(push, [moved].into_iter().chain(values).chain([base, Operand::Imm(-step)]))
            }
            (_, Some(pop)) if self.depth == step => Inst::new(pop, values.chain([moved, base, Operand::Imm(step)])),
            _ => {
                let access = Access { count: self.units.len(), base, offset: step - self.depth, mode: Mode::sized(8) };
                Inst::new(opcode, values.chain(access.operands()))
            }
        }
    }
}
