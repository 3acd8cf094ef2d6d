//! Variables, aliases and the directives that a module's declarations need.

use std::fmt::Write;

use litdiff_ir::{
    self as ir, BinaryOp, CastOp, ConstId, ConstKind, GlobalId, GlobalKind, InstKind, Linkage, Type, TypeId,
};

use super::symbols::{label, write_section};
use super::{Symbols, Syntax};
use crate::Unsupported;

type Result<T> = std::result::Result<T, Unsupported>;

/// Writes everything but code.
pub struct DataPrinter<'a> {
    pub out: &'a mut String,
    pub module: &'a ir::Module,
    pub layouts: &'a ir::Layouts,
    pub symbols: &'a Symbols,
    pub(crate) syntax: &'static Syntax,
}

impl DataPrinter<'_> {
    pub(crate) fn global(&mut self, id: GlobalId) -> Result<()> {
        let global = &self.module.globals[id];
        match &global.kind {
            _ if self.syntax.own_spaces.contains(&global.address_space) => {}
            _ if global.is_declaration() => {
                self.symbols.write_visibility(self.out, id, global);
                if global.linkage == Linkage::ExternWeak {
                    self.symbols.write_binding(self.out, id, global);
                }
            }
            GlobalKind::Function(_) => {}
            _ if global.linkage == Linkage::AvailableExternally
                || global.section.as_deref() == Some("llvm.metadata") => {}
            GlobalKind::Variable(ir::Variable { initializer: Some(list), .. })
                if global.linkage == Linkage::Appending =>
            {
                match &*global.name {
                    "llvm.global_ctors" => self.hooks(*list, "init_array")?,
                    "llvm.global_dtors" => self.hooks(*list, "fini_array")?,
                    "llvm.used" | "llvm.compiler.used" => {}
                    _ => return Err(Unsupported("appending linkage".into())),
                }
            }
            GlobalKind::Variable(variable) => self.variable(id, variable)?,
            &GlobalKind::Alias { ty, aliasee } if self.module.types.signature(ty).is_none() => {
                self.alias(id, "object", aliasee)?
            }
            &GlobalKind::Alias { aliasee, .. } => self.alias(id, "function", aliasee)?,
            &GlobalKind::IFunc { resolver, .. } => self.alias(id, "gnu_indirect_function", resolver)?,
        }
        Ok(())
    }

    fn alias(&mut self, id: GlobalId, kind: &str, value: ConstId) -> Result<()> {
        let (global, name, value) = (&self.module.globals[id], self.symbols.name(id), self.expression(value)?);
        self.symbols.write_binding(self.out, id, global);
        _ = writeln!(self.out, "\t.type\t{name},@{kind}");
        self.symbols.write_visibility(self.out, id, global);
        let (start, middle) = if self.syntax.assigns_with_set { (".set ", ",") } else { ("", " =") };
        _ = writeln!(self.out, "{start}{name}{middle} {value}");
        if self.symbols.reference(id) != name {
            _ = writeln!(self.out, "{start}{}{middle} {value}", self.symbols.reference(id));
        }
        Ok(())
    }

    /// The functions that run before or after `main`, each with its priority.
    fn hooks(&mut self, list: ConstId, kind: &str) -> Result<()> {
        let (constants, word) = (&self.module.constants, u64::from(self.layouts.data.pointer_bits(0) / 8));
        let ConstKind::Aggregate(entries) = &constants[list].kind else { return Ok(()) };
        for &entry in entries {
            let ConstKind::Aggregate(fields) = &constants[entry].kind else { continue };
            let [priority, function, ..] = fields[..] else { continue };
            let priority = constants.int(priority).and_then(ir::Int::to_u64).filter(|&priority| priority < 65535);
            let suffix = priority.map_or(String::new(), |priority| format!(".{priority}"));
            _ = writeln!(self.out, "\t.section\t.{kind}{suffix},\"aw\",@{kind}\n\t.p2align\t{}, 0x0", word.ilog2());
            self.constant(function, word)?;
        }
        Ok(())
    }

    fn variable(&mut self, id: GlobalId, variable: &ir::Variable) -> Result<()> {
        let (global, name) = (&self.module.globals[id], self.symbols.name(id));
        let Some(value) = variable.initializer.filter(|_| self.syntax.data_spaces.contains(&global.address_space))
        else {
            return Err(Unsupported(format!("a variable in address space {}", global.address_space)));
        };
        let (size, align) = (self.layouts.alloc_size(variable.ty), variable_alignment(global, variable, self.layouts));
        let is_blank = self.is_blank(value) && !variable.constant;
        let is_ordinary = global.section.is_none() && global.comdat.is_none() && global.thread_local.is_none();
        self.symbols.write_visibility(self.out, id, global);
        _ = writeln!(self.out, "\t.type\t{name},@object");
        if global.linkage == Linkage::Common || is_blank && is_ordinary && global.linkage.is_local() {
            if global.linkage.is_local() {
                _ = writeln!(self.out, "\t.local\t{name}");
            }
            let align = if self.syntax.has_common_exponent { align.log2().into() } else { align.bytes() };
            _ = writeln!(self.out, "\t.comm\t{name},{},{align}\n", size.max(1));
            return Ok(());
        }
        let takes_no_room =
            is_blank && global.section.as_ref().is_none_or(|own| own.starts_with(".bss") || own.starts_with(".tbss"));
        let (section, flags) = match (global.thread_local, takes_no_room) {
            (Some(_), true) => (".tbss", "awT"),
            (Some(_), false) => (".tdata", "awT"),
            (None, true) => (".bss", "aw"),
            _ if !variable.constant => (".data", "aw"),
            _ if self.symbols.is_pic && self.needs_relocation(value) => (".data.rel.ro", "aw"),
            _ => (".rodata", "a"),
        };
        write_section(
            self.out,
            global,
            global.section.as_ref(),
            section,
            flags,
            if takes_no_room { "@nobits" } else { "@progbits" },
        );
        self.symbols.write_binding(self.out, id, global);
        if align.log2() > 0 {
            _ = writeln!(self.out, "\t.p2align\t{}, 0x0", align.log2());
        }
        _ = writeln!(self.out, "{name}:");
        self.symbols.write_local_alias(self.out, id);
        self.constant(value, size)?;
        _ = writeln!(self.out, "\t.size\t{name}, {size}\n");
        Ok(())
    }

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

    fn needs_relocation(&self, id: ConstId) -> bool {
        use ConstKind::*;
        let kind = &self.module.constants[id].kind;
        let mut needs = matches!(kind, Global(_) | BlockAddress(..) | DsoLocalEquivalent(_) | NoCfi(_));
        kind.for_each_part(|part| needs = needs || self.needs_relocation(part));
        needs
    }

    /// Writes a constant, and zeros up to `room` bytes.
    fn constant(&mut self, id: ConstId, room: u64) -> Result<()> {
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
        _ = writeln!(self.out, "\t{directive}\t{}", super::string_literal(bytes));
    }

    /// An address or a number, for the assembler and the linker to work out.
    fn expression(&self, id: ConstId) -> Result<String> {
        let constants = &self.module.constants;
        let refusal = |what: &str| Unsupported(format!("{what} in the initial value of a variable"));
        let operand = |value: ir::Value| self.expression(value.as_const().unwrap_or(id));
        Ok(match &constants[id].kind {
            ConstKind::Int(int) => int.to_string().replace("true", "1").replace("false", "0"),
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

/// A definition gets the preferred alignment of its type; another module's is only sure to have the ABI's.
pub fn variable_alignment(global: &ir::Global, variable: &ir::Variable, layouts: &ir::Layouts) -> ir::Align {
    let is_ours = !global.is_declaration() && (global.linkage == Linkage::External || global.linkage.is_local());
    let usual = if is_ours { layouts.preferred_align(variable.ty) } else { layouts.abi_align(variable.ty) };
    global.align.unwrap_or(usual)
}
