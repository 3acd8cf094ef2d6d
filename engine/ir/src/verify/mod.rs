//! The verifier. A module that passes can be walked without further checks on types or on the order of definitions.

mod aliases;
mod dominators;
mod flow;
mod intrinsics;
mod operations;

use cranelift_entity::EntityRef;
use rustc_hash::FxHashSet;

use self::operations::Checker;
use crate::{ConstId, ConstKind, Error, Global, GlobalKind, Linkage, Module, Position, Type, TypeId, Value};

/// What is wrong. The caller knows where.
type Verdict = Result<(), String>;

#[inline(always)]
fn require(holds: bool, complaint: &str) -> Verdict {
    if holds { Ok(()) } else { Err(complaint.to_owned()) }
}

pub(crate) fn verify(module: &Module) -> Result<(), Error> {
    let sized = sized_types(module);
    let checker = Checker { module, sized: &sized, function: None };
    let comdats: FxHashSet<_> = module.comdats.iter().map(|comdat| &comdat.name).collect();
    for global in module.globals.values() {
        if let Some(name) = global.comdat.as_ref().filter(|name| !comdats.contains(name)) {
            return Err(Error::new(global.position, format!("comdat '${name}' is not defined")));
        }
        check_global(checker, global).map_err(|message| Error::new(global.position, message))?;
        if let Some(function) = global.as_function().filter(|function| !function.is_declaration()) {
            flow::check_function(Checker { function: Some(function), ..checker }, function, global.position)?;
        }
    }
    for (id, constant) in module.constants.iter() {
        if let ConstKind::Expr(expr) = &constant.kind {
            let verdict = checker.operation(&expr.kind, expr.flags, constant.ty);
            verdict
                .map_err(|message| Error::new(first_use(module, id), format!("in a constant expression: {message}")))?;
        }
    }
    aliases::check_cycles(module)
}

/// Which types can be stored in memory. Scalable vectors can, though their size is not known.
fn sized_types(module: &Module) -> Vec<bool> {
    fn visit(module: &Module, ty: TypeId, known: &mut [Option<bool>]) -> bool {
        let sized = known[ty.index()].unwrap_or_else(|| match &module.types[ty] {
            Type::Void | Type::Label | Type::Metadata | Type::Token | Type::Function(_) => false,
            Type::Struct(body) if body.opaque => false,
            Type::Target(_) => true,
            other => other.parts().all(|part| visit(module, part, known)),
        });
        *known[ty.index()].insert(sized)
    }
    let mut known = vec![None; module.types.iter().len()];
    module.types.iter().map(|(ty, _)| visit(module, ty, &mut known)).collect()
}

fn check_global(checker: Checker<'_>, global: &Global) -> Verdict {
    let module = checker.module;
    let is_external = matches!(global.linkage, Linkage::External | Linkage::ExternWeak);
    require(is_external || !global.is_declaration(), "a declaration must have external or extern_weak linkage")?;
    require(global.linkage != Linkage::ExternWeak || global.is_declaration(), "a definition cannot be extern_weak")?;

    match &global.kind {
        GlobalKind::Variable(variable) => variable.initializer.map_or(Ok(()), |initializer| {
            checker.has_type(Value::Const(initializer), variable.ty)?;
            checker.sized(variable.ty)
        }),
        GlobalKind::Function(function) => {
            let returnable = !matches!(module.types[function.ret], Type::Function(_) | Type::Label | Type::Metadata);
            require(returnable, "a function cannot return this type")?;
            intrinsics::check_signature(&module.types, function)
                .map_err(|expected| format!("'@{}' must have the form {expected}", global.name))
        }
        GlobalKind::Alias { .. } | GlobalKind::IFunc { .. } => Ok(()),
    }
}

/// Constants have no places of their own, so a faulty one is reported where it is used.
fn first_use(module: &Module, faulty: ConstId) -> Position {
    let mut contains = Vec::new();
    for (id, constant) in module.constants.iter() {
        let mut found = id == faulty;
        constant.kind.for_each_part(|part| found |= contains[part.index()]);
        contains.push(found);
    }
    let uses = module.globals.values().filter_map(|global| match &global.kind {
        GlobalKind::Function(function) => function.insts.values().find_map(|inst| {
            let mut found = false;
            inst.kind.for_each_operand(|value| found |= value.as_const().is_some_and(|id| contains[id.index()]));
            found.then_some(inst.position)
        }),
        GlobalKind::Variable(variable) => {
            variable.initializer.filter(|id| contains[id.index()]).map(|_| global.position)
        }
        GlobalKind::Alias { aliasee: id, .. } | GlobalKind::IFunc { resolver: id, .. } => {
            contains[id.index()].then_some(global.position)
        }
    });
    uses.min().unwrap_or_default()
}
