//! The function being compiled, with its module.

use litdiff_ir as ir;

use crate::dag::{Annex, Base, StackObject};
use crate::print::{Symbols, variable_alignment};

/// The function being compiled.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub module: &'a ir::Module,
    pub layouts: &'a ir::Layouts,
    pub symbols: &'a Symbols,
    pub id: ir::GlobalId,
    pub global: &'a ir::Global,
    pub function: &'a ir::Function,
    /// Its name in the IR.
    pub name: &'a str,
    /// Counts the module's definitions, for labels.
    pub number: usize,
    /// The code may be loaded at any address.
    pub is_pic: bool,
}

impl<'a> Source<'a> {
    /// `None` unless `id` is a function.
    pub fn new(
        module: &'a ir::Module,
        layouts: &'a ir::Layouts,
        symbols: &'a Symbols,
        id: ir::GlobalId,
    ) -> Option<Self> {
        let (global, is_pic) = (&module.globals[id], symbols.is_pic);
        let name = if global.name.is_empty() { symbols.name(id) } else { &global.name };
        Some(Source { module, layouts, symbols, id, global, function: global.as_function()?, name, number: 0, is_pic })
    }

    /// Whether it needs directives for the unwinder.
    pub fn can_be_unwound(&self) -> bool {
        !self.attributes().has(ir::Attr::NoUnwind) || self.attributes().has(ir::Attr::UwTable)
    }

    /// Whether the symbol is sure to end up in this program or library, so that code can name it directly.
    pub fn is_direct(&self, base: Base) -> bool {
        match base {
            Base::Global(id) => {
                self.module.globals[id].dso_local && self.module.globals[id].linkage != ir::Linkage::ExternWeak
            }
            Base::Runtime(_) => false,
            _ => true,
        }
    }

    /// The simplest way to reach a thread-local variable that is sure to work, or a simpler one that it asks for.
    pub fn thread_local_model(&self, variable: ir::GlobalId) -> ir::TlsModel {
        match (self.module.globals[variable].thread_local, self.symbols.is_library) {
            (Some(own @ ir::TlsModel::LocalExec), _) => own,
            (_, false) if self.is_direct(Base::Global(variable)) => ir::TlsModel::LocalExec,
            (Some(ir::TlsModel::InitialExec), _) | (_, false) => ir::TlsModel::InitialExec,
            _ => ir::TlsModel::GeneralDynamic,
        }
    }

    /// What the address is known to be a multiple of.
    pub fn alignment(&self, base: Base, annex: &Annex) -> u64 {
        match base {
            Base::Global(id) if let Some(variable) = self.module.globals[id].as_variable() => {
                variable_alignment(&self.module.globals[id], variable, self.layouts).bytes()
            }
            Base::Pool(index) => {
                let (lanes, width) = &annex.pool[index as usize];
                (lanes.len() as u64 * u64::from(*width)).next_power_of_two()
            }
            Base::Stack(index) if let StackObject::Local { align, .. } = annex.stack[index as usize] => align.into(),
            _ => 1,
        }
    }

    /// The function's own attributes.
    pub fn attributes(&self) -> &'a ir::AttrSet {
        &self.module.attributes[self.function.attrs.function]
    }
}
