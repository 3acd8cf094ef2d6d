//! An instruction of the vector unit, with the modifiers that its last operand encodes.

use litdiff_codegen::mir::{Inst, Opcode, Operand, Operands};
use smallvec::SmallVec;

use crate::constants::Kind;
use crate::tables::MACHINE;

/// A part of a dword, as SDWA selects it.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub(crate) enum Part {
    #[default]
    Dword,
    Byte(u8),
    Word(u8),
    /// Only for a pair: its halves, exchanged.
    Swapped,
}

/// What happens to a source before the operation.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub(crate) struct SourceModifiers {
    pub(crate) negate: bool,
    pub(crate) absolute: bool,
    /// For a pair, a word serves as both halves.
    pub(crate) part: Part,
    pub(crate) extends_sign: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub(crate) struct Modifiers {
    pub(crate) sources: [SourceModifiers; 4],
    pub(crate) count: usize,
    pub(crate) clamp: bool,
    /// The result goes to the upper word, and the lower one is zero.
    pub(crate) result_is_high: bool,
    pub(crate) is_subdword: bool,
}

impl Modifiers {
    pub(crate) fn decode(imm: i64) -> Modifiers {
        let bit = |position: usize| imm >> position & 1 != 0;
        let source = |index: usize| SourceModifiers {
            negate: bit(8 * index),
            absolute: bit(8 * index + 1),
            extends_sign: bit(8 * index + 2),
            part: match (imm >> (8 * index + 3) & 7) as u8 {
                0 => Part::Dword,
                3 => Part::Swapped,
                code @ ..3 => Part::Word(code - 1),
                code => Part::Byte(code - 4),
            },
        };
        let count = (imm >> 32 & 7) as usize;
        Modifiers {
            sources: [0, 1, 2, 3].map(source),
            count,
            clamp: bit(35),
            result_is_high: bit(36),
            is_subdword: bit(37),
        }
    }

    fn encode(self) -> i64 {
        let flags = |flags: [bool; 3]| flags.into_iter().rfold(0, |bits, flag| 2 * bits + i64::from(flag));
        let source = |source: SourceModifiers| {
            let part = match source.part {
                Part::Dword => 0,
                Part::Word(index) => 1 + index,
                Part::Swapped => 3,
                Part::Byte(index) => 4 + index,
            };
            flags([source.negate, source.absolute, source.extends_sign]) | i64::from(part) << 3
        };
        let sources = self.sources.into_iter().rfold(0, |bits, each| bits << 8 | source(each));
        sources | (self.count as i64) << 32 | flags([self.clamp, self.result_is_high, self.is_subdword]) << 35
    }

    /// Whether the 32-bit encoding, which has none, will do.
    pub(crate) fn are_absent(self) -> bool {
        self == Modifiers { count: self.count, ..Modifiers::default() }
    }
}

#[derive(Clone)]
pub(crate) struct Valu {
    pub(crate) opcode: Opcode,
    pub(crate) results: SmallVec<[Operand; 2]>,
    pub(crate) sources: Operands,
    pub(crate) modifiers: Modifiers,
}

impl Valu {
    /// An instruction that lacks the operand with modifiers has none.
    pub(crate) fn of(inst: &Inst) -> Valu {
        let desc = MACHINE.instr(inst.opcode);
        let (operands, rest) = inst.operands.split_at(desc.operands.len());
        let (results, sources) = operands.split_at(desc.result_count());
        let modifiers = Modifiers::decode(rest.first().and_then(Operand::imm).unwrap_or(0));
        Valu { opcode: inst.opcode, results: results.into(), sources: sources.into(), modifiers }
    }

    pub(crate) fn kind(&self, source: usize) -> Kind {
        MACHINE.instr(self.opcode).operands[self.results.len() + source].1.map_or(Kind::B32, Kind::of)
    }

    /// With its first two sources exchanged, under `opcode`.
    pub(crate) fn swapped(&self, opcode: Opcode) -> Valu {
        let mut swapped = Valu { opcode, ..self.clone() };
        swapped.sources.swap(0, 1);
        swapped.modifiers.sources.swap(0, 1);
        swapped
    }
}

impl From<Valu> for Inst {
    fn from(valu: Valu) -> Inst {
        let modifiers = Operand::Imm(Modifiers { count: valu.sources.len(), ..valu.modifiers }.encode());
        Inst::new(valu.opcode, valu.results.into_iter().chain(valu.sources).chain([modifiers]))
    }
}
