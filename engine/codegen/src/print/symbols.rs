//! The names that a module's globals have in assembly, and the directives that bind them.

use std::fmt::{self, Display, Write};

use litdiff_ir::{self as ir, ConstId, ConstKind, GlobalId, Linkage, SecondaryMap, Visibility};

/// A symbol as the assembler reads it: in quotes, unless it is a plain identifier.
pub(super) fn quoted(name: &str) -> impl Display {
    fmt::from_fn(move |f| {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '$');
        if name.chars().all(is_plain) && !name.starts_with(|c: char| c.is_ascii_digit() || c == '$') && name != "." {
            return f.write_str(name);
        }
        write!(f, "\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
    })
}

pub struct Symbols {
    /// The code may be loaded at any address.
    pub(crate) is_pic: bool,
    /// It may also be loaded after the program has started, and its symbols taken over.
    pub(crate) is_library: bool,
    /// Ready to print.
    names: SecondaryMap<GlobalId, String>,
    /// In a shared library, a second name that no other module can take over.
    local_aliases: SecondaryMap<GlobalId, Option<String>>,
    labels: SecondaryMap<GlobalId, Vec<(ConstId, ir::BlockId)>>,
}

impl Symbols {
    pub fn new(module: &ir::Module, is_pic: bool) -> Symbols {
        let (names, local_aliases, labels) = Default::default();

        let (is_library, mut unnamed) = (is_pic && !module.is_flag_on("PIE Level"), 0);
        let mut symbols = Symbols { is_pic, is_library, names, local_aliases, labels };
        for (id, global) in &module.globals {
            let prefix = if global.linkage == Linkage::Private { ".L" } else { "" };
            let name = match global.name.strip_prefix('\u{1}') {
                Some(verbatim) => verbatim.into(),
                None if global.name.is_empty() => {
                    unnamed += 1;
                    format!("{prefix}__unnamed_{unnamed}")
                }
                None => format!("{prefix}{}", global.name),
            };
            let is_exported = global.linkage == Linkage::External && global.visibility == Visibility::Default;
            let has_alias =
                is_library && is_exported && global.dso_local && !global.is_declaration() && global.comdat.is_none();
            symbols.local_aliases[id] = has_alias.then(|| quoted(&format!(".L{name}$local")).to_string());
            symbols.names[id] = quoted(&name).to_string();
        }
        for (id, constant) in module.constants.iter() {
            if let ConstKind::BlockAddress(function, block) = constant.kind {
                symbols.labels[function].push((id, block));
            }
        }
        symbols
    }

    /// With one name for each global, as it is to be printed.
    pub(crate) fn named(names: Vec<String>) -> Symbols {
        let names = names.into_iter().zip(0..).map(|(name, index)| (GlobalId::from_u32(index), name)).collect();
        Symbols {
            is_pic: false,
            is_library: false,
            names,
            local_aliases: SecondaryMap::new(),
            labels: SecondaryMap::new(),
        }
    }

    pub fn name(&self, id: GlobalId) -> &str {
        &self.names[id]
    }

    /// Whether it could clash with a label that the printer makes.
    pub(crate) fn is_reserved(&self, id: GlobalId) -> bool {
        let numbers = [".Lfunc_end", ".LBB", ".LCPI", ".LJTI"].map(|prefix| self.name(id).strip_prefix(prefix));
        let is_label = |&(block, _): &(ConstId, _)| label(block).to_string() == self.name(id);
        numbers.into_iter().flatten().any(|number| number.starts_with(|c: char| c.is_ascii_digit()))
            || self.name(id).starts_with(".Ltmp") && self.labels.values().flatten().any(is_label)
    }

    /// How code refers to it.
    pub(crate) fn reference(&self, id: GlobalId) -> &str {
        self.local_aliases[id].as_ref().unwrap_or(&self.names[id])
    }

    /// The blocks of a function whose addresses are taken.
    pub(crate) fn labels(&self, function: GlobalId) -> impl Iterator<Item = (ConstId, ir::BlockId)> {
        self.labels[function].iter().copied()
    }

    pub(super) fn write_visibility(&self, out: &mut String, id: GlobalId, global: &ir::Global) {
        if global.visibility != Visibility::Default {
            _ = writeln!(out, "\t.{}\t{}", global.visibility.keyword(), self.name(id));
        }
    }

    pub(super) fn write_binding(&self, out: &mut String, id: GlobalId, global: &ir::Global) {
        _ = match global.linkage {
            Linkage::Internal | Linkage::Private => Ok(()),
            Linkage::External | Linkage::Appending => writeln!(out, "\t.globl\t{}", self.name(id)),
            _ => writeln!(out, "\t.weak\t{}", self.name(id)),
        };
    }

    pub(super) fn write_local_alias(&self, out: &mut String, id: GlobalId) {
        self.local_aliases[id].iter().for_each(|alias| _ = writeln!(out, "{alias}:"));
    }
}

/// The name of a `blockaddress`.
pub(super) fn label(id: ConstId) -> impl Display {
    fmt::from_fn(move |f| write!(f, ".Ltmp{}", id.as_u32()))
}
