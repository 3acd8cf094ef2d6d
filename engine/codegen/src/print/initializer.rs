//! The initial values of variables, as directives and expressions.

use std::fmt::{self, Display, Write};

use litdiff_ir::{self as ir, BinaryOp, CastOp, ConstId, ConstKind, InstKind, Type, TypeId};

use super::DataPrinter;
use super::symbols::label;
use crate::Unsupported;

type Result<T> = std::result::Result<T, Unsupported>;

impl DataPrinter<'_> {
    /// Whether zeros can stand for it.
    pub fn is_blank(&self, id: ConstId) -> bool {
        match &self.module.constants[id].kind {
            ConstKind::Zero | ConstKind::Undef | ConstKind::Poison | ConstKind::Float(0) => true,
            ConstKind::Int(int) => int.is_zero(),
            ConstKind::Bytes(bytes) => bytes.iter().all(|&byte| byte == 0),
            ConstKind::Aggregate(members) => members.iter().all(|&member| self.is_blank(member)),
            _ => false,
        }
    }

    pub(super) fn needs_relocation(&self, id: ConstId) -> bool {
        use ConstKind::*;
        let kind = &self.module.constants[id].kind;
        let mut needs = matches!(kind, Global(_) | BlockAddress(..) | DsoLocalEquivalent(_) | NoCfi(_));
        kind.for_each_part(|part| needs = needs || self.needs_relocation(part));
        needs
    }

    /// Writes a constant, and zeros up to `room` bytes.
    pub(super) fn constant(&mut self, id: ConstId, room: u64) -> Result<()> {
        let (constant, layouts) = (&self.module.constants[id], self.layouts);
        let mut size = layouts.store_size(constant.ty);
        match (&constant.kind, &self.module.types[constant.ty]) {
            (ConstKind::Int(int), _) => self.number(int.words(), size),
            (&ConstKind::Float(bits), _) => self.number(&[bits as u64, (bits >> 64) as u64], size),
            (_, Type::Pointer(_)) if self.is_blank(id) => self.number(&[0], size),
            _ if self.is_blank(id) => size = 0,
            (ConstKind::Bytes(bytes), _) => self.string(bytes),
            (ConstKind::Aggregate(members), Type::Struct(_)) => {
                let offsets = layouts.field_offsets(constant.ty);
                for (index, &member) in members.iter().enumerate() {
                    self.constant(member, offsets.get(index + 1).unwrap_or(&size) - offsets[index])?;
                }
            }
            (ConstKind::Aggregate(lanes), &Type::Vector { element, .. })
                if !layouts.size_in_bits(element).is_multiple_of(8) =>
            {
                self.packed_lanes(lanes, layouts.size_in_bits(element) as usize)?;
            }
            (ConstKind::Aggregate(members), _) => {
                members.iter().try_for_each(|&member| self.constant(member, size / members.len() as u64))?;
            }
            _ if size.is_power_of_two() && size <= 8 => {
                _ = writeln!(self.out, "\t{}\t{}", self.syntax.directive(size), self.expression(id)?);
            }
            _ => return Err(Unsupported(format!("a constant expression of {size} bytes"))),
        }
        if room > size {
            _ = writeln!(self.out, "\t.zero\t{}", room - size);
        }
        Ok(())
    }

    /// The `size` low bytes of a number, in the byte order of the target.
    fn number(&mut self, words: &[u64], size: u64) {
        let (mut pieces, mut done) = (Vec::new(), 0);
        while done < size {
            let bytes = 1 << (size - done).min(8).ilog2();
            let word = words.get(done as usize / 8).map_or(0, |word| word >> (8 * (done % 8)));
            pieces.push((bytes, word & crate::ty::low_bits(8 * bytes as u32)));
            done += bytes;
        }
        if self.layouts.data.big_endian {
            pieces.reverse();
        }
        for (bytes, value) in pieces {
            _ = writeln!(self.out, "\t{}\t{}", self.syntax.directive(bytes), value as i64);
        }
    }

    /// A vector whose lanes are no whole bytes lies in memory as one integer.
    fn packed_lanes(&mut self, lanes: &[ConstId], bits: usize) -> Result<()> {
        let mut words = vec![0u64; (lanes.len() * bits).div_ceil(64)];
        for (index, &lane) in lanes.iter().enumerate() {
            let start = bits * if self.layouts.data.big_endian { lanes.len() - 1 - index } else { index };
            match self.module.constants.int(lane) {
                Some(int) => (0..bits).for_each(|bit| {
                    words[(start + bit) / 64] |= (int.words()[bit / 64] >> (bit % 64) & 1) << ((start + bit) % 64);
                }),
                None if self.is_blank(lane) => {}
                None => return Err(Unsupported(format!("a constant expression of {bits} bits"))),
            }
        }
        self.number(&words, (lanes.len() * bits).div_ceil(8) as u64);
        Ok(())
    }

    fn string(&mut self, bytes: &[u8]) {
        let (directive, bytes) = bytes.strip_suffix(&[0]).map_or((".ascii", bytes), |text| (".asciz", text));
        _ = writeln!(self.out, "\t{directive}\t{}", string_literal(bytes));
    }

    /// An address or a number, for the assembler and the linker to work out.
    pub(super) fn expression(&self, id: ConstId) -> Result<String> {
        let constants = &self.module.constants;
        let refusal = |what: &str| Unsupported(format!("{what} in the initial value of a variable"));
        let operand = |value: ir::Value| self.expression(value.as_const().unwrap_or(id));
        Ok(match &constants[id].kind {
            ConstKind::Int(int) if int.bits() == 1 => u8::from(!int.is_zero()).to_string(),
            ConstKind::Int(int) => int.to_string(),
            _ if self.is_blank(id) => "0".into(),
            &ConstKind::Global(global)
                if self.syntax.own_spaces.contains(&self.module.globals[global].address_space) =>
            {
                return Err(refusal("an address that differs between kernels"));
            }
            &ConstKind::Global(global) | &ConstKind::NoCfi(global) => self.symbols.name(global).into(),
            ConstKind::BlockAddress(..) => label(id).to_string(),
            ConstKind::Expr(expr) => match expr.kind {
                InstKind::Cast { op: CastOp::IntToPtr, value }
                    if let Some(number) = self.module.int(value).and_then(ir::Int::to_u64) =>
                {
                    number.to_string()
                }
                InstKind::Cast {
                    op: CastOp::PtrToInt | CastOp::PtrToAddr | CastOp::IntToPtr | CastOp::Bitcast | CastOp::Trunc,
                    value,
                } => operand(value)?,
                InstKind::Cast { op: CastOp::AddrSpaceCast, value: ir::Value::Const(from) } => {
                    let [from_space, to_space] =
                        [from, id].map(|id| self.module.types.address_space(constants[id].ty).unwrap_or(0));
                    let is_shared = |space| {
                        self.syntax.data_spaces.contains(&space)
                            && self.layouts.data.pointer_bits(space) == self.layouts.data.pointer_bits(0)
                    };
                    match is_shared(from_space) {
                        true if is_shared(to_space) => self.expression(from)?,
                        true if self.is_blank(from) && self.syntax.spaces_from_zero.contains(&to_space) => "-1".into(),
                        _ => return Err(refusal(&format!("`addrspacecast` from {from_space} to {to_space}"))),
                    }
                }
                InstKind::Binary { op: BinaryOp::Add, lhs, rhs } => format!("{}+({})", operand(lhs)?, operand(rhs)?),
                InstKind::Binary { op: BinaryOp::Sub, lhs, rhs } => format!("{}-({})", operand(lhs)?, operand(rhs)?),
                InstKind::Gep { source, base, ref indices } => {
                    let offset = self.offset(source, indices).ok_or_else(|| refusal("a computed index"))?;
                    format!("{}{offset:+}", operand(base)?)
                }
                ref other => return Err(refusal(&format!("`{}`", other.opcode()))),
            },
            _ => return Err(refusal("this kind of constant")),
        })
    }

    /// What constant indices add to an address.
    pub fn offset(&self, mut indexed: TypeId, indices: &[ir::Value]) -> Option<i64> {
        let mut offset = 0i64;
        for (position, &index) in indices.iter().enumerate() {
            let (aggregate, index) = (indexed, self.module.int(index)?.to_i64()?);
            let step = match self.module.types[aggregate] {
                Type::Struct(_) if position > 0 => {
                    indexed = self.module.types.member(aggregate, index as u64)?;
                    self.layouts.field_offsets(aggregate)[index as usize] as i64
                }
                Type::Array { element, .. } | Type::Vector { element, .. } if position > 0 => {
                    indexed = element;
                    index.wrapping_mul(self.layouts.alloc_size(element) as i64)
                }
                _ => index.wrapping_mul(self.layouts.alloc_size(aggregate) as i64),
            };
            offset = offset.wrapping_add(step);
        }
        Some(offset)
    }
}

pub(crate) fn string_literal(bytes: &[u8]) -> impl Display {
    fmt::from_fn(move |f| {
        f.write_char('"')?;
        for &byte in bytes {
            match byte {
                b'"' | b'\\' | b'\n' | b'\t' | b'\r' => write!(f, "{}", byte.escape_ascii())?,
                b' '..=b'~' => f.write_char(byte.into())?,
                _ => write!(f, "\\{byte:03o}")?,
            }
        }
        f.write_char('"')
    })
}
