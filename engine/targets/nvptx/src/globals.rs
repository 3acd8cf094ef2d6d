//! Names and declarations. PTX wants each before its first use.

use std::collections::HashSet;
use std::fmt::Write;

use litdiff_codegen::Unsupported;
use litdiff_codegen::print::DataPrinter;
use litdiff_ir::{self as ir, ConstId, ConstKind, GlobalId, GlobalKind, Module};

use crate::processor::Processor;
use crate::signature;
use crate::variables::{State, Variables};

/// A name has only letters, digits, `_` and `$`.
pub(crate) fn names(module: &Module) -> Vec<String> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '$');
    let mut taken: HashSet<String> = module.globals.values().map(|global| global.name.clone()).collect();
    let (mut unnamed, mut clashes) = (0, 0);
    let name = |global: &ir::Global| {
        let mut stem = global.name.replace(|c| !is_plain(c), "_$_");
        if stem.is_empty() {
            unnamed += 1;
            stem = format!("__unnamed_{unnamed}");
        } else if stem.starts_with(|c: char| c.is_ascii_digit()) || stem == "WARP_SZ" {
            stem.insert_str(0, "_$_");
        }
        let mut name = stem.clone();
        while name != global.name && !taken.insert(name.clone()) {
            clashes += 1;
            name = format!("{stem}{clashes}");
        }
        name
    };
    module.globals.values().map(name).collect()
}

pub(crate) fn visit_globals(module: &Module, constant: ConstId, visit: &mut dyn FnMut(GlobalId)) {
    match &module.constants[constant].kind {
        &ConstKind::Global(id) => visit(id),
        kind => kind.for_each_part(|part| visit_globals(module, part, visit)),
    }
}

pub(crate) fn is_for_the_linker(global: &ir::Global) -> bool {
    matches!(&*global.name, "llvm.used" | "llvm.compiler.used") || global.section.as_deref() == Some("llvm.metadata")
}

pub(crate) fn print(
    data: &mut DataPrinter<'_>,
    processor: Processor,
) -> std::result::Result<(), (GlobalId, Unsupported)> {
    let module = data.module;
    let mut is_used_early = vec![false; module.globals.len()];
    for (user, global) in module.globals.iter().filter(|(_, global)| !is_for_the_linker(global)) {
        let is_variable = global.as_variable().is_some();
        let mut note = |id: GlobalId| {
            let is_external = signature::linkage(&module.globals[id]) == ".extern ";
            is_used_early[id.as_u32() as usize] |= is_variable || id > user || is_external;
        };
        match &global.kind {
            GlobalKind::Function(function) => function.insts.values().for_each(|inst| {
                inst.kind.for_each_operand(|value| {
                    value.as_const().into_iter().for_each(|id| visit_globals(module, id, &mut note))
                });
            }),
            GlobalKind::Variable(variable) => {
                variable.initializer.into_iter().for_each(|id| visit_globals(module, id, &mut note))
            }
            _ => return Err((user, Unsupported("an alias".into()))),
        }
    }
    for (id, global, _) in module.functions().filter(|(id, ..)| is_used_early[id.as_u32() as usize]) {
        if !global.name.starts_with("llvm.") {
            let heading = signature::heading(module, data.layouts, data.symbols, processor, id);
            // llc breaks the line here.
            let name = data.symbols.name(id);
            _ = writeln!(data.out, "{};", heading.replacen(&format!(" {name}("), &format!(" {name}\n("), 1));
        }
    }
    let mut variables = Variables { data, processor, states: vec![State::Waiting; module.globals.len()] };
    module.globals.keys().try_for_each(|id| variables.print(id).map_err(|refusal| (id, refusal)))
}
