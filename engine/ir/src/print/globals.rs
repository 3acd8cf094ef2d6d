//! Variables, aliases and functions.

use std::fmt::{self, Display, Formatter};

use super::{Locals, Printer, convention, optional, optional_string, when};
use crate::text::{identifier, quoted};
use crate::{Function, Global, GlobalId, GlobalKind, Linkage, TlsModel, Value, Variable, Visibility};

impl Printer<'_> {
    pub(super) fn global(self, f: &mut Formatter<'_>, id: GlobalId) -> fmt::Result {
        let global = &self.module.globals[id];
        let (keyword, ty, target) = match &global.kind {
            GlobalKind::Function(function) => {
                return Printer { locals: Some(&Locals::new(function)), ..self }.function(f, id, function);
            }
            GlobalKind::Variable(variable) => return self.variable(f, id, variable),
            &GlobalKind::Alias { ty, aliasee } => ("alias", ty, aliasee),
            &GlobalKind::IFunc { ty, resolver } => ("ifunc", ty, resolver),
        };
        write!(f, "{} = {}{}", self.global_name(id), linkage(global), storage(global))?;
        writeln!(f, "{keyword} {}, {}{}", self.ty(ty), self.operand(Value::Const(target)), properties(global, ", "))
    }

    fn variable(self, f: &mut Formatter<'_>, id: GlobalId, variable: &Variable) -> fmt::Result {
        let global = &self.module.globals[id];
        let external = when(global.is_declaration() && global.linkage == Linkage::External, "external ");
        write!(f, "{} = {external}{}{}", self.global_name(id), linkage(global), storage(global))?;
        optional("addrspace(", Some(global.address_space).filter(|&space| space != 0), ") ").fmt(f)?;
        f.write_str(when(variable.externally_initialized, "externally_initialized "))?;
        write!(f, "{} {}", if variable.constant { "constant" } else { "global" }, self.ty(variable.ty))?;
        optional(" ", variable.initializer.map(|id| self.constant(id)), "").fmt(f)?;
        write!(f, "{}{}", properties(global, ", "), optional_string(", code_model ", variable.code_model.as_deref()))?;
        writeln!(f, "{}{}", self.attachments(&global.metadata, ", "), self.attrs(variable.attrs, " ", ""))
    }

    fn function(self, f: &mut Formatter<'_>, id: GlobalId, function: &Function) -> fmt::Result {
        let (global, attachments) = (&self.module.globals[id], &self.module.globals[id].metadata);
        if function.is_declaration() {
            write!(f, "\ndeclare{} ", self.attachments(attachments, " "))
        } else {
            f.write_str("\ndefine ")
        }?;
        write!(
            f,
            "{}{}{}",
            linkage(global),
            convention(function.calling_conv),
            self.attrs(function.attrs.ret, "", " ")
        )?;
        write!(f, "{} {}(", self.ty(function.ret), self.global_name(id))?;
        let params = (0..function.params.len() as u32).map(Value::Param);
        self.arguments(f, params, &function.attrs, function.variadic, !function.is_declaration())?;
        write!(f, "){}{}", optional(" ", global.unnamed_addr, ""), self.program_space(global.address_space, " ", ""))?;
        write!(f, "{}{}", self.attrs(function.attrs.function, " ", ""), properties(global, " "))?;
        optional_string(" gc ", function.gc.as_deref()).fmt(f)?;
        for (word, constant) in
            [(" prefix ", function.prefix), (" prologue ", function.prologue), (" personality ", function.personality)]
        {
            optional(word, constant.map(|id| self.operand(Value::Const(id))), "").fmt(f)?;
        }
        if function.is_declaration() {
            return writeln!(f);
        }
        writeln!(f, "{} {{", self.attachments(attachments, " "))?;
        for (id, block) in function.blocks.iter() {
            if id != function.entry() || block.name.is_some() {
                writeln!(f, "{}{}:", when(id != function.entry(), "\n"), self.block(id))?;
            }
            function.block_insts(id).try_for_each(|(id, inst)| self.inst(f, id, inst))?;
        }
        writeln!(f, "}}")
    }
}

/// The words that all globals have in front, each with a space after it.
fn linkage(global: &Global) -> impl Display {
    let linkage = optional("", Some(global.linkage).filter(|&it| it != Linkage::External), " ");
    let visibility = optional("", Some(global.visibility).filter(|&it| it != Visibility::Default), " ");
    let dso_local = when(global.dso_local && !global.linkage.is_local(), "dso_local ");
    fmt::from_fn(move |f| write!(f, "{linkage}{dso_local}{visibility}{}", optional("", global.dll_storage, " ")))
}

/// The words that variables and aliases have next.
fn storage(global: &Global) -> impl Display {
    fmt::from_fn(move |f| {
        match global.thread_local {
            Some(TlsModel::GeneralDynamic) => f.write_str("thread_local "),
            model => optional("thread_local(", model, ") ").fmt(f),
        }?;
        optional("", global.unnamed_addr, " ").fmt(f)
    })
}

fn properties(global: &Global, separator: &'static str) -> impl Display {
    fmt::from_fn(move |f| {
        for (word, text) in [("section", &global.section), ("partition", &global.partition)] {
            text.iter().try_for_each(|text| write!(f, "{separator}{word} {}", quoted(text.as_bytes())))?;
        }
        global.comdat.iter().try_for_each(|name| write!(f, "{separator}comdat(${})", identifier(name)))?;
        global.align.iter().try_for_each(|align| write!(f, "{separator}align {}", align.bytes()))
    })
}
