//! Cuts a scalar or vector into the parts that each take one register or one place on the stack.

use litdiff_ir::FloatType;
use litdiff_oracle::contract::{Kind, LeafType};

use super::{Area, Convention, Field, Site, Vectors, Wide};
use crate::cpu::arch::Arch;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Bank {
    General,
    Float,
    Vector,
}

pub(super) struct Part {
    pub(super) bank: Bank,
    pub(super) bytes: usize,
    /// Their offsets count from the start of the part.
    pub(super) fields: Vec<Field>,
    /// For the first part of a wide integer, how many it has; otherwise 1.
    pub(super) group: usize,
}

pub(super) struct Cutter<'a> {
    pub(super) arch: &'a Arch,
    pub(super) convention: &'a Convention,
    pub(super) has_float_registers: bool,
}

fn field(lane: u32, shift: u32, bits: u32, offset: usize, bytes: usize) -> Field {
    Field { lane, shift, bits, site: Site { area: Area::Context, offset }, bytes, extension: None }
}

impl Cutter<'_> {
    /// `None` for a type that the convention does not settle.
    pub(super) fn parts(&self, leaf: LeafType) -> Option<Vec<Part>> {
        let Vectors { widest, narrowest, keeps_single_lanes, are_general, .. } = self.convention.vectors;
        let is_float = matches!(leaf.kind, Kind::Float(_));
        let has_no_register = widest == 0 || leaf.lane_bits > 64 || are_general && (is_float || leaf.lane_bits > 32);
        if leaf.vector && leaf.lane_bits > 64 && self.convention.wide == Wide::ByReference {
            let fills_register = widest > 0 && leaf.bits() == 128;
            return fills_register.then(|| {
                vec![Part {
                    bank: Bank::Vector,
                    bytes: 16,
                    fields: self.in_memory(leaf, 0).unwrap_or_default(),
                    group: 1,
                }]
            });
        }
        if leaf.vector && !has_no_register && (leaf.lanes > 1 || keeps_single_lanes && leaf.lane_bits > 1) {
            // An odd length is padded only if the next power of two fills a register. `half` always is.
            let padded = leaf.lanes.next_power_of_two() * leaf.lane_bits / 8;
            let is_padded = (narrowest..=widest).contains(&padded) || is_float && leaf.lane_bits == 16;
            if leaf.lanes.is_power_of_two() && !(are_general && padded < narrowest)
                || is_padded
                || !leaf.lane_bits.is_power_of_two()
                || leaf.lane_bits < 8
            {
                return self.vector(leaf);
            }
            if leaf.lane_bits == 64 && keeps_single_lanes {
                let part =
                    |lane| Part { bank: Bank::Vector, bytes: 8, fields: vec![field(lane, 0, 64, 0, 8)], group: 1 };
                return (narrowest == 8).then(|| (0..leaf.lanes).map(part).collect());
            }
        }
        Some(
            (0..leaf.lanes)
                .map(|lane| self.scalar(leaf, lane))
                .collect::<Option<Vec<_>>>()?
                .into_iter()
                .flatten()
                .collect(),
        )
    }

    fn scalar(&self, leaf: LeafType, lane: u32) -> Option<Vec<Part>> {
        match leaf.kind {
            Kind::Float(FloatType::Half | FloatType::BFloat) if !self.convention.has_half => return None,
            Kind::Float(FloatType::X86Fp80 | FloatType::PpcFp128) => return None,
            Kind::Float(_) if self.has_float_registers => {
                let fields = self.lane_in_memory(lane, leaf.lane_bits, 0);
                return Some(vec![Part { bank: Bank::Float, bytes: leaf.lane_bits as usize / 8, fields, group: 1 }]);
            }
            _ => {}
        }
        let bytes = if self.convention.wide == Wide::DoubleWords && leaf.lane_bits > 32 { 8 } else { self.arch.word };
        let (width, count) = (8 * bytes as u32, (leaf.lane_bits as usize).div_ceil(8 * bytes));
        let is_loose = leaf.vector && self.convention.wide == Wide::WholePairs;
        let part = |position: usize| {
            let shift = width * if self.arch.big_endian { count - 1 - position } else { position } as u32;
            let fields = vec![field(lane, shift, (leaf.lane_bits - shift).min(width), 0, bytes)];
            Part { bank: Bank::General, bytes, fields, group: if position == 0 && !is_loose { count } else { 1 } }
        };
        Some((0..count).map(part).collect())
    }

    fn vector(&self, leaf: LeafType) -> Option<Vec<Part>> {
        let Vectors { widest, narrowest, is_widest_certain, promotes_lanes, are_general, .. } = self.convention.vectors;
        let (lanes, is_even) = (leaf.lanes.next_power_of_two(), leaf.lanes.is_power_of_two());
        let stretched = (narrowest / lanes).max(1);
        let lane_bytes = match leaf.lane_bits {
            1 if is_even && lanes <= 16 && !are_general => stretched,
            8 | 16 | 32 | 64 if promotes_lanes && lanes > 1 && !matches!(leaf.kind, Kind::Float(_)) => {
                stretched.max(leaf.lane_bits / 8)
            }
            8 | 16 | 32 | 64 => leaf.lane_bits / 8,
            _ => return None,
        };
        let bytes = (lanes * lane_bytes).clamp(narrowest, widest);
        let is_padded_oddly = !is_even && (lanes * lane_bytes > widest || 8 * lane_bytes != leaf.lane_bits);
        let is_unsettled = bytes == widest && !is_widest_certain;
        if is_padded_oddly || is_unsettled || bytes as usize > self.arch.vectors.bytes.max(8) {
            return None;
        }
        let place =
            |lane: u32| field(lane, 0, leaf.lane_bits, (lane * lane_bytes % bytes) as usize, lane_bytes as usize);
        let fields: Vec<Field> = (0..leaf.lanes).map(place).collect();
        let bank = if are_general { Bank::General } else { Bank::Vector };
        let part = |fields: &[Field]| Part { bank, bytes: bytes as usize, fields: fields.into(), group: 1 };
        Some(fields.chunks((bytes / lane_bytes) as usize).map(part).collect())
    }

    /// The fields of a leaf that a store has put at `offset`.
    pub(super) fn in_memory(&self, leaf: LeafType, offset: usize) -> Option<Vec<Field>> {
        let stride = leaf.lane_bits as usize / 8;
        let lanes =
            (0..leaf.lanes).flat_map(|lane| self.lane_in_memory(lane, leaf.lane_bits, offset + lane as usize * stride));
        (leaf.lanes == 1 || leaf.lane_bits.is_multiple_of(8)).then(|| lanes.collect())
    }

    fn lane_in_memory(&self, lane: u32, bits: u32, offset: usize) -> Vec<Field> {
        let size = bits.div_ceil(8) as usize;
        let word = |start: usize| {
            let (bytes, shift) = ((size - start).min(8), 8 * start as u32);
            let position = if self.arch.big_endian { size - start - bytes } else { start };
            field(lane, shift, (bits - shift).min(64), offset + position, bytes)
        };
        (0..size).step_by(8).map(word).collect()
    }
}
