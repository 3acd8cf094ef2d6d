//! Moves: plain ones, those between lanes, and those whose registers M0 picks.

use litdiff_oracle::contract::Fault;

use super::check_loaded;
use super::number::Type;
use super::operand::{REGISTERS, Registers, SGPRS, Source};
use super::syntax::Syntax;
use crate::gcn::layout::LANES;
use crate::gcn::wave::{Indexing, Wave};

pub(super) enum Move {
    /// From a given lane, or the first active one.
    ReadLane(Registers, Source, Option<Source>),
    WriteLane(Registers, Source, Source),
    Swap(Registers, Registers),
    /// Indexed as given, or as the wave's mode says.
    Copy(Registers, Source, Option<Indexing>),
}

impl Move {
    pub(super) fn decode(syntax: &Syntax<'_>) -> Option<Self> {
        let (first, source) = (syntax.registers(0)?, |index| syntax.source(index, Type::U32));
        let indexed = |from, to| Some(Self::Copy(first, source(1)?, Some(Indexing { source: from, destination: to })));
        match syntax.mnemonic {
            "v_readfirstlane_b32" => Some(Self::ReadLane(first, source(1)?, None)),
            "v_readlane_b32" => Some(Self::ReadLane(first, source(1)?, Some(source(2)?))),
            "v_writelane_b32" => Some(Self::WriteLane(first, source(1)?, source(2)?)),
            "v_swap_b32" => Some(Self::Swap(first, syntax.registers(1)?)),
            "v_mov_b32" if syntax.is_understood() && first.is_vector() => Some(Self::Copy(first, source(1)?, None)),
            "v_movrels_b32" | "s_movrels_b32" | "s_movrels_b64" => indexed(true, false),
            "v_movreld_b32" | "s_movreld_b32" | "s_movreld_b64" => indexed(false, true),
            "v_movrelsd_b32" => indexed(true, true),
            _ => None,
        }
    }

    pub(super) fn execute(&self, wave: &mut Wave) -> Result<(), Fault> {
        let chosen = |wave: &Wave, lane: Source| lane.read(wave, 0) as usize % LANES;
        match *self {
            Self::ReadLane(destination, source, lane) => {
                let lane = lane.map_or(wave.exec().trailing_zeros() as usize % LANES, |lane| chosen(wave, lane));
                wave.set_scalar(destination, source.read(wave, lane));
            }
            Self::WriteLane(destination, source, lane) => {
                wave.set(destination, chosen(wave, lane), source.read(wave, 0))
            }
            Self::Swap(first, second) => {
                for lane in wave.active_lanes() {
                    let old = wave.get(first, lane);
                    wave.set(first, lane, wave.get(second, lane));
                    wave.set(second, lane, old);
                }
            }
            Self::Copy(destination, source, indexing) => {
                copy(wave, destination, source, indexing.unwrap_or(wave.indexing))?
            }
        }
        Ok(())
    }
}

fn copy(wave: &mut Wave, destination: Registers, source: Source, indexing: Indexing) -> Result<(), Fault> {
    let source = match source {
        // Beyond the end of a register file, hardware reads its first register and writes none.
        Source::Registers(base) if indexing.source => {
            let start = Registers::single(if base.is_vector() { SGPRS } else { 0 });
            Source::Registers(indexed(wave, base)?.unwrap_or(start))
        }
        _ => source,
    };
    match if indexing.destination { indexed(wave, destination)? } else { Some(destination) } {
        Some(vector) if vector.is_vector() => {
            wave.active_lanes().for_each(|lane| wave.set(vector, lane, source.read(wave, lane)));
        }
        Some(scalar) => wave.set_scalar(scalar, source.read(wave, 0)),
        None => {}
    }
    Ok(())
}

fn indexed(wave: &Wave, base: Registers) -> Result<Option<Registers>, Fault> {
    let first = (base.first() as u32).wrapping_add(wave.get(Registers::M0, 0) as u32) as usize;
    let file = if base.is_vector() { SGPRS..REGISTERS } else { 0..Registers::VCC.first() };
    if first < file.start || first + base.count() > file.end {
        return Ok(None);
    }
    let registers = Registers::new(first, base.count());
    check_loaded(wave, registers, None).map(|()| Some(registers))
}
