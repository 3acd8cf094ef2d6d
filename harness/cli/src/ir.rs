//! What several commands do with a module.

use std::ops::Range;

use litdiff_ir::{Function, Global, GlobalId, Linkage, Module};

/// An error is a whole message, with its place in the file called `path`.
pub(crate) fn read(path: &str, source: &[u8]) -> Result<Module, String> {
    Module::read(source).map_err(|error| error.render(path, source).trim_end().to_owned())
}

/// The functions that have a body, in the order of the text.
pub(crate) fn definitions(module: &Module) -> impl Iterator<Item = (GlobalId, &Global, &Function)> {
    module.functions().filter(|(.., function)| !function.is_declaration())
}

/// The indices of the lines from a definition's first to its closing brace.
pub(crate) fn lines_of(global: &Global, function: &Function, lines: &[&[u8]]) -> Range<usize> {
    let index = |line: u32| (line as usize).clamp(1, lines.len()) - 1;
    let last = function.insts.values().map(|inst| inst.position.line).max().unwrap_or(global.position.line);
    let closes = |&index: &usize| {
        lines[index].split(|&byte| byte == b';').next().is_some_and(|code| code.trim_ascii_end().ends_with(b"}"))
    };
    index(global.position.line)..(index(last)..lines.len()).find(closes).unwrap_or(index(last)) + 1
}

/// Makes a definition a declaration. False unless the global was a function with a body.
pub(crate) fn remove_body(module: &mut Module, id: GlobalId) -> bool {
    let global = &mut module.globals[id];
    let Some(function) = global.as_function_mut().filter(|function| !function.is_declaration()) else { return false };
    let bare = Function::new(function.ret, function.params.iter().map(|param| param.ty));
    *function = Function {
        variadic: function.variadic,
        calling_conv: function.calling_conv,
        attrs: function.attrs.clone(),
        ..bare
    };
    (global.linkage, global.comdat, global.metadata) = (Linkage::External, None, Default::default());
    true
}

/// Each compiler has its own way to make a symbol of `@0`, so such functions could not be found. False if there are none.
pub(crate) fn name_numbered_functions(module: &mut Module) -> bool {
    let unnamed = definitions(module).filter(|(_, global, _)| global.name.is_empty());
    let numbered: Vec<_> = unnamed.map(|(id, ..)| (id, module.name_or_number(id))).collect();
    for (id, number) in &numbered {
        let mut name = format!("__unnamed_function_{number}");
        while module.find_global(&name).is_some() {
            name.push('_');
        }
        module.globals[*id].name = name;
    }
    !numbered.is_empty()
}
