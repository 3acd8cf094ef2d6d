//! Attachments, and the nodes that the module leads to.

use std::fmt::{self, Display, Formatter};

use cranelift_entity::EntityRef;

use super::{Printer, when};
use crate::text::{comma_separated, is_name_byte, quoted};
use crate::{Attachments, ConstKind, MdId, Metadata, Module, Value};

fn metadata_name(name: &str) -> impl Display {
    fmt::from_fn(move |f| {
        name.bytes().enumerate().try_for_each(|(index, byte)| {
            match is_name_byte(byte) && !(index == 0 && byte.is_ascii_digit()) {
                true => char::from(byte).fmt(f),
                false => write!(f, "\\{byte:02X}"),
            }
        })
    })
}

impl Printer<'_> {
    pub(super) fn attachments(self, attachments: &Attachments, separator: &'static str) -> impl Display {
        fmt::from_fn(move |f| {
            attachments.0.iter().try_for_each(|&(kind, node)| {
                write!(f, "{separator}!{} !{}", metadata_name(&self.module.metadata_kinds[kind]), node.index())
            })
        })
    }

    pub(super) fn metadata(self, f: &mut Formatter<'_>, metadata: &Metadata) -> fmt::Result {
        match metadata {
            Metadata::Null => f.write_str("null"),
            Metadata::String(text) => write!(f, "!{}", quoted(text)),
            Metadata::Const(id) => self.operand(Value::Const(*id)).fmt(f),
            Metadata::Node(id) => write!(f, "!{}", id.index()),
        }
    }

    pub(super) fn metadata_section(self, f: &mut Formatter<'_>) -> fmt::Result {
        let used = self.module.used_metadata();
        f.write_str(when(used.contains(&true) || !self.module.named_metadata.is_empty(), "\n"))?;
        for (name, nodes) in &self.module.named_metadata {
            write!(f, "!{} = !{{", metadata_name(name))?;
            comma_separated(f, nodes, |f, node| write!(f, "!{}", node.index()))?;
            writeln!(f, "}}")?;
        }
        for (id, node) in self.module.metadata.iter().filter(|(id, _)| used[id.index()]) {
            write!(f, "!{} = {}!{{", id.index(), when(node.distinct, "distinct "))?;
            comma_separated(f, &node.operands, |f, operand| self.metadata(f, operand))?;
            writeln!(f, "}}")?;
        }
        Ok(())
    }
}

impl Module {
    /// For each node, whether the module still leads to it.
    fn used_metadata(&self) -> Vec<bool> {
        let node = |operand: &Metadata| if let Metadata::Node(id) = operand { Some(*id) } else { None };
        let mut pending: Vec<MdId> = self.named_metadata.iter().flat_map(|(_, nodes)| nodes).copied().collect();
        pending.extend(self.globals.values().flat_map(|global| &global.metadata.0).map(|&(_, id)| id));
        for (_, _, function) in self.functions() {
            for (_, inst) in function.blocks.keys().flat_map(|block| function.block_insts(block)) {
                pending.extend(inst.metadata.0.iter().map(|&(_, id)| id));
                inst.kind.for_each_operand(|value| {
                    if let Some(ConstKind::Metadata(operand)) = value.as_const().map(|id| &self.constants[id].kind) {
                        pending.extend(node(operand));
                    }
                });
            }
        }
        let mut used = vec![false; self.metadata.len()];
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut used[id.index()], true) {
                pending.extend(self.metadata[id].operands.iter().filter_map(node));
            }
        }
        used
    }
}
