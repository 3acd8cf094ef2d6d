//! ELF sections.

use std::fmt::Write;

use litdiff_ir as ir;
use rustc_hash::FxHashMap;

use super::symbols::quoted;

/// What a section holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Content {
    Code,
    Constants,
    /// Constants that the loader completes.
    Relocated,
    Data,
    Zeros,
    ThreadData,
    ThreadZeros,
}

use Content::*;

impl Content {
    const ALL: [Content; 7] = [Code, Constants, Relocated, Data, Zeros, ThreadData, ThreadZeros];

    fn usual_name_and_flags(self) -> (&'static str, &'static str) {
        match self {
            Code => (".text", "ax"),
            Constants => (".rodata", "a"),
            Relocated => (".data.rel.ro", "aw"),
            Data => (".data", "aw"),
            Zeros => (".bss", "aw"),
            ThreadData => (".tdata", "awT"),
            ThreadZeros => (".tbss", "awT"),
        }
    }
}

/// Whether `name` is `family` or one of its subsections.
fn belongs(name: &str, family: &str) -> bool {
    name.strip_prefix(family).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// Whether a section of this name takes no room in the file.
pub(super) fn is_for_zeros(name: &str) -> bool {
    [".bss", ".sbss", ".tbss"].into_iter().any(|family| belongs(name, family))
}

/// Whether the printer or the assembler has a section of this name for something else.
fn is_taken(name: &str, content: Content) -> bool {
    Content::ALL.into_iter().any(|other| other != content && other.usual_name_and_flags().0 == name)
        || [".rodata.cst", ".debug_"].into_iter().any(|prefix| name.starts_with(prefix))
}

/// What each named section held first. An assembler refuses a name that comes again with other flags.
pub(super) struct Sections<'a>(FxHashMap<&'a str, Content>);

impl<'a> Sections<'a> {
    /// As they are after the module's code.
    pub(super) fn new(module: &'a ir::Module) -> Self {
        let functions = module.globals.values().filter(|global| global.as_function().is_some());
        let own = functions.filter_map(|global| global.section.as_deref()).filter(|own| !is_taken(own, Code));
        Sections(own.map(|own| (own, Code)).collect())
    }

    /// Switches to the section of a variable.
    pub(super) fn switch(&mut self, out: &mut String, global: &'a ir::Global, content: Content) {
        let own = global.section.as_deref();
        let is_apart =
            own.is_some_and(|own| is_taken(own, content) || *self.0.entry(own).or_insert(content) != content);
        write_directive(out, global, own, content, is_apart);
    }
}

/// Switches to the section `own` if there is one, and else to the usual one, within the global's comdat.
pub(super) fn switch(out: &mut String, global: &ir::Global, own: Option<&str>, content: Content) {
    write_directive(out, global, own, content, own.is_some_and(|own| is_taken(own, content)));
}

fn write_directive(out: &mut String, global: &ir::Global, own: Option<&str>, content: Content, is_apart: bool) {
    let (usual, flags) = content.usual_name_and_flags();
    let name = match (own, &global.comdat) {
        (Some(own), _) => own.into(),
        (None, Some(_)) => format!("{usual}.{}", global.name),
        (None, None) if matches!(content, Code | Data | Zeros) => return out.extend(["\t", usual, "\n"]),
        (None, None) => usual.into(),
    };
    let special = [".init_array", ".fini_array", ".preinit_array", ".note"].into_iter().find(|it| belongs(&name, it));
    let kind = match content {
        Zeros | ThreadZeros => "nobits",
        _ => special.map_or("progbits", |family| &family[1..]),
    };
    _ = match &global.comdat {
        Some(group) => write!(out, "\t.section\t{},\"{flags}G\",@{kind},{},comdat", quoted(&name), quoted(group)),
        None => write!(out, "\t.section\t{},\"{flags}\",@{kind}", quoted(&name)),
    };
    _ = if is_apart { writeln!(out, ",unique,{}", content as u8) } else { writeln!(out) };
}
