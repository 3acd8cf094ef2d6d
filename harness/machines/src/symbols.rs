//! What compilers call a module's globals.

use std::borrow::Cow;

use litdiff_ir::{ConstKind, Global, GlobalId, Module};

use crate::Skip;

/// Each global with the name of its symbol, before any prefix for private linkage. Those whose name cannot be told
/// are left out.
pub(crate) fn names(module: &Module) -> impl Iterator<Item = (GlobalId, Cow<'_, str>)> {
    let (is_numbered, mut count) = (is_numbered_in_order(module), 0);
    module.globals.iter().filter_map(move |(id, global)| {
        if !global.name.is_empty() {
            // A leading `\01` only turns off mangling.
            return Some((id, global.name.strip_prefix('\u{1}').unwrap_or(&global.name).into()));
        }
        count += 1;
        is_numbered.then(|| (id, format!("__unnamed_{count}").into()))
    })
}

/// Whether every compiler numbers the unnamed globals in the module's order. llc numbers them as it meets them.
fn is_numbered_in_order(module: &Module) -> bool {
    let unnamed = || module.globals.values().filter(|global| global.name.is_empty());
    let is_unnamed = |kind: &ConstKind| matches!(*kind, ConstKind::Global(id) if module.globals[id].name.is_empty());
    unnamed().count() <= 1
        || unnamed().all(|global| global.as_function().is_some() && !global.is_declaration())
            && !module.constants.iter().any(|(_, constant)| is_unnamed(&constant.kind))
}

/// Why a function that has no symbol is not executed.
pub(crate) fn not_found(function: &Global) -> Skip {
    Skip::new(if function.name.is_empty() {
        "there is no telling which of the unnamed symbols is its own"
    } else {
        "the assembly has no code for it"
    })
}
