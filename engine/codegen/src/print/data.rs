//! Variables, aliases and the directives that a module's declarations need.

use std::fmt::Write;

use litdiff_ir::{self as ir, ConstId, ConstKind, GlobalId, GlobalKind, Linkage};

use super::section::{self, Content, Sections};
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

impl<'a> DataPrinter<'a> {
    pub(crate) fn elf_globals(&mut self) -> std::result::Result<(), (GlobalId, Unsupported)> {
        let mut sections = Sections::new(self.module);
        self.module.globals.keys().try_for_each(|id| self.global(id, &mut sections).map_err(|refusal| (id, refusal)))
    }

    fn global(&mut self, id: GlobalId, sections: &mut Sections<'a>) -> Result<()> {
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
            GlobalKind::Variable(variable) => self.variable(id, variable, sections)?,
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

    fn variable(&mut self, id: GlobalId, variable: &ir::Variable, sections: &mut Sections<'a>) -> Result<()> {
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
            global.section.as_deref().map_or(is_blank, |own| section::is_for_zeros(own) && self.is_blank(value));
        let content = match (global.thread_local, takes_no_room) {
            (Some(_), true) => Content::ThreadZeros,
            (Some(_), false) => Content::ThreadData,
            (None, true) => Content::Zeros,
            _ if !variable.constant => Content::Data,
            _ if self.symbols.is_pic && self.needs_relocation(value) => Content::Relocated,
            _ => Content::Constants,
        };
        sections.switch(self.out, global, content);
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
}

/// A definition gets the preferred alignment of its type; another module's is only sure to have the ABI's.
pub fn variable_alignment(global: &ir::Global, variable: &ir::Variable, layouts: &ir::Layouts) -> ir::Align {
    let is_ours = !global.is_declaration() && (global.linkage == Linkage::External || global.linkage.is_local());
    let usual = if is_ours { layouts.preferred_align(variable.ty) } else { layouts.abi_align(variable.ty) };
    global.align.unwrap_or(usual)
}
