//! Resolves the names of globals.
//!
//! A global gets a provisional id when it is first mentioned. At the end, ids are renumbered to follow the order of
//! the definitions, which touches only the table of constants.

use cranelift_entity::{EntityRef, PrimaryMap};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Name, Parser, Result, Token, fail};
use crate::{BlockId, ConstKind, Function, Global, GlobalId, GlobalKind, Intrinsic, Position, TypeId};

struct Symbol {
    definition: Option<GlobalId>,
    first_use: Position,
    /// Set by the first use that states the pointer's type.
    used_as: Option<TypeId>,
    /// The signature of the calls to an intrinsic, which needs no declaration.
    called_as: Option<TypeId>,
}

#[derive(Default)]
pub(super) struct Symbols<'a> {
    /// The index of an entry is the provisional id.
    table: IndexMap<Name<'a>, Symbol, FxBuildHasher>,
    /// The operands of each `blockaddress`; the index of an entry is the provisional block id.
    block_addresses: IndexMap<(GlobalId, Name<'a>), Position, FxBuildHasher>,
    /// Numbered blocks keep no name, but a `blockaddress` may use the number.
    pub(super) numbered_blocks: FxHashMap<GlobalId, Vec<(u32, BlockId)>>,
    pub(super) next_number: u32,
}

impl<'a> Symbols<'a> {
    fn mention(&mut self, name: Name<'a>, first_use: Position) -> (GlobalId, &mut Symbol) {
        let entry = self.table.entry(name);
        let id = GlobalId::new(entry.index());
        (id, entry.or_insert(Symbol { definition: None, first_use, used_as: None, called_as: None }))
    }

    pub(super) fn is_defined(&self, name: &Name<'a>) -> bool {
        self.table.get(name).is_some_and(|symbol| symbol.definition.is_some())
    }

    /// The callee of a call to an intrinsic. A name without type suffixes may be called with several signatures; each
    /// further one gets a declaration of its own.
    pub(super) fn intrinsic(&mut self, name: Name<'a>, signature: TypeId, position: Position) -> GlobalId {
        let (id, symbol) = self.mention(name.clone(), position);
        if *symbol.called_as.get_or_insert(signature) == signature {
            return id;
        }
        let name = format!("{}.{}", name.text().unwrap_or_default(), signature.index());
        self.intrinsic(Name::Text(name.into()), signature, position)
    }
}

impl<'a> Parser<'a> {
    /// Reads `@name` as a pointer of type `ty`.
    pub(super) fn global_use(&mut self, ty: Option<TypeId>) -> Result<GlobalId> {
        let position = self.position();
        let Token::Global(ident) = self.token else { return self.expected("the name of a global") };
        let name = self.name(ident)?;
        let (id, symbol) = self.symbols.mention(name, position);
        if let Some(ty) = ty {
            if symbol.used_as.is_none() {
                symbol.first_use = position;
            }
            let earlier = *symbol.used_as.get_or_insert(ty);
            self.same_type(ty, earlier, position)?;
        }
        Ok(id)
    }

    /// Adds a global to the module, and returns its final id.
    pub(super) fn define_global(&mut self, name: Name<'a>, mut global: Global) -> Result<GlobalId> {
        let name = if name.text() == Some("") { Name::Number(self.symbols.next_number) } else { name };
        if self.symbols.is_defined(&name) {
            return fail(global.position, format!("'@{name}' is defined twice"));
        }
        match &name {
            Name::Number(number) => self.symbols.next_number = number + 1,
            Name::Text(text) => global.name = text.to_string(),
        }
        let (_, symbol) = self.symbols.mention(name, global.position);
        Ok(*symbol.definition.insert(self.module.globals.push(global)))
    }

    /// The operands of `blockaddress`.
    pub(super) fn block_address(&mut self) -> Result<ConstKind> {
        let function = self.global_use(None)?;
        self.expect(b',')?;
        let position = self.position();
        let Token::Local(ident) = self.token else { return self.expected("a block") };
        let key = (function, self.name(ident)?);
        let (index, _) = self.symbols.block_addresses.insert_full(key, position);
        Ok(ConstKind::BlockAddress(function, BlockId::new(index)))
    }

    pub(super) fn finish_symbols(&mut self) -> Result<()> {
        let mut globals = PrimaryMap::<GlobalId, GlobalId>::new();
        for (name, symbol) in std::mem::take(&mut self.symbols.table) {
            let Some(id) = symbol.definition.or_else(|| self.declare_intrinsic(&name, &symbol)) else {
                return fail(symbol.first_use, format!("'@{name}' is not defined"));
            };
            let ty = self.module.types.pointer(self.module.globals[id].address_space);
            self.same_type(symbol.used_as.unwrap_or(ty), ty, symbol.first_use)?;
            globals.push(id);
        }
        let mut blocks = PrimaryMap::<BlockId, BlockId>::new();
        for ((function, name), &position) in &self.symbols.block_addresses {
            let Some(block) = self.find_block(globals[*function], name) else {
                return fail(position, format!("the function has no block '%{name}'"));
            };
            blocks.push(block);
        }
        self.module.constants.rewrite(|constant| match &mut constant.kind {
            ConstKind::Global(id) | ConstKind::DsoLocalEquivalent(id) | ConstKind::NoCfi(id) => *id = globals[*id],
            ConstKind::BlockAddress(id, block) => (*id, *block) = (globals[*id], blocks[*block]),
            _ => {}
        });
        Ok(())
    }

    fn declare_intrinsic(&mut self, name: &Name<'a>, symbol: &Symbol) -> Option<GlobalId> {
        let (name, signature) = (name.text()?, self.module.types.signature(symbol.called_as?)?);
        let mut function = Function::new(signature.ret, signature.params.iter().copied());
        (function.variadic, function.intrinsic) = (signature.variadic, Intrinsic::from_name(name));
        let global = Global::new(name, GlobalKind::Function(Box::new(function)));
        Some(self.module.globals.push(Global { position: symbol.first_use, ..global }))
    }

    fn find_block(&self, function: GlobalId, name: &Name<'a>) -> Option<BlockId> {
        match name {
            Name::Number(number) => {
                self.symbols.numbered_blocks.get(&function)?.iter().find(|(known, _)| known == number).map(|it| it.1)
            }
            Name::Text(text) => {
                let mut blocks = self.module.globals[function].as_function()?.blocks.iter();
                blocks.find_map(|(id, block)| (block.name.as_deref() == Some(text)).then_some(id))
            }
        }
    }
}
