//! Modules and their globals.

use cranelift_entity::{PrimaryMap, entity_impl};

use crate::{
    Align, Attachments, AttrSet, AttrsId, Call, ConstId, ConstKind, Constants, DataLayout, Error, Function, Int,
    Intrinsic, MdId, MdKind, MdNode, Metadata, Position, SyncScope, TypeId, Types, Value,
};

/// A function, variable or alias. Ids follow the order of the text.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GlobalId(u32);
entity_impl!(GlobalId, "global");

keyword_enum! {
    /// How the linker treats a symbol.
    #[derive(Default)]
    Linkage {
        #[default] External = "external", Private = "private", Internal = "internal",
        AvailableExternally = "available_externally", LinkOnce = "linkonce", LinkOnceOdr = "linkonce_odr",
        Weak = "weak", WeakOdr = "weak_odr", Common = "common", Appending = "appending", ExternWeak = "extern_weak",
    }
}

impl Linkage {
    /// Whether other modules cannot see the symbol.
    pub fn is_local(self) -> bool {
        matches!(self, Self::Private | Self::Internal)
    }
}

keyword_enum! {
    /// A symbol's ELF visibility.
    #[derive(Default)]
    Visibility { #[default] Default = "default", Hidden = "hidden", Protected = "protected" }
}

keyword_enum! {
    /// A symbol's DLL storage class.
    DllStorage { Import = "dllimport", Export = "dllexport" }
}

keyword_enum! {
    /// How a thread-local variable is found.
    TlsModel {
        GeneralDynamic = "generaldynamic", LocalDynamic = "localdynamic", InitialExec = "initialexec",
        LocalExec = "localexec",
    }
}

keyword_enum! {
    /// Where a symbol's address does not matter.
    UnnamedAddr { Global = "unnamed_addr", Local = "local_unnamed_addr" }
}

keyword_enum! {
    /// How the linker chooses among comdats of one name.
    ComdatKind {
        Any = "any", ExactMatch = "exactmatch", Largest = "largest", NoDeduplicate = "nodeduplicate",
        SameSize = "samesize",
    }
}

/// `$name = comdat kind`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Comdat {
    pub name: String,
    pub kind: ComdatKind,
}

/// A symbol of the module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Global {
    /// Without the `@`; empty for a numbered global.
    pub name: String,
    pub kind: GlobalKind,
    pub linkage: Linkage,
    /// As written, or implied by a local linkage or a visibility other than the default.
    pub dso_local: bool,
    pub visibility: Visibility,
    pub dll_storage: Option<DllStorage>,
    pub thread_local: Option<TlsModel>,
    pub unnamed_addr: Option<UnnamedAddr>,
    pub address_space: u32,
    pub section: Option<String>,
    pub partition: Option<String>,
    /// The name of one of [`Module::comdats`].
    pub comdat: Option<String>,
    pub align: Option<Align>,
    pub metadata: Attachments,
    pub position: Position,
}

/// What a symbol stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum GlobalKind {
    Function(Box<Function>),
    Variable(Variable),
    Alias { ty: TypeId, aliasee: ConstId },
    IFunc { ty: TypeId, resolver: ConstId },
}

/// A global variable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    /// The type of its contents.
    pub ty: TypeId,
    /// `None` in a declaration.
    pub initializer: Option<ConstId>,
    pub constant: bool,
    pub externally_initialized: bool,
    pub code_model: Option<String>,
    pub attrs: AttrsId,
}

impl Global {
    /// An external symbol in address space 0.
    pub fn new(name: impl Into<String>, kind: GlobalKind) -> Self {
        Self {
            name: name.into(),
            kind,
            linkage: Linkage::External,
            dso_local: false,
            visibility: Visibility::Default,
            dll_storage: None,
            thread_local: None,
            unnamed_addr: None,
            address_space: 0,
            section: None,
            partition: None,
            comdat: None,
            align: None,
            metadata: Attachments::default(),
            position: Position::default(),
        }
    }

    /// The function, if this is one.
    pub fn as_function(&self) -> Option<&Function> {
        if let GlobalKind::Function(function) = &self.kind { Some(function) } else { None }
    }

    /// The function, if this is one.
    pub fn as_function_mut(&mut self) -> Option<&mut Function> {
        if let GlobalKind::Function(function) = &mut self.kind { Some(function) } else { None }
    }

    /// The variable, if this is one.
    pub fn as_variable(&self) -> Option<&Variable> {
        if let GlobalKind::Variable(variable) = &self.kind { Some(variable) } else { None }
    }

    /// Whether some other module defines it.
    pub fn is_declaration(&self) -> bool {
        match &self.kind {
            GlobalKind::Function(function) => function.is_declaration(),
            GlobalKind::Variable(variable) => variable.initializer.is_none(),
            GlobalKind::Alias { .. } | GlobalKind::IFunc { .. } => false,
        }
    }
}

/// The contents of one `.ll` file. It displays as IR text.
#[derive(Clone, Debug)]
pub struct Module {
    pub source_filename: Option<String>,
    pub triple: Option<String>,
    /// Tests rarely state one; see [`DataLayout::for_triple`].
    pub data_layout: Option<DataLayout>,
    /// The lines of `module asm`.
    pub inline_asm: Vec<Box<[u8]>>,
    /// Where the last of them stands.
    pub inline_asm_position: Position,
    pub comdats: Vec<Comdat>,
    pub globals: PrimaryMap<GlobalId, Global>,
    pub types: Types,
    pub constants: Constants,
    pub attributes: PrimaryMap<AttrsId, AttrSet>,
    pub metadata: PrimaryMap<MdId, MdNode>,
    /// `!name = !{...}`, such as `nvvm.annotations`.
    pub named_metadata: Vec<(String, Vec<MdId>)>,
    pub metadata_kinds: PrimaryMap<MdKind, Box<str>>,
    pub sync_scopes: PrimaryMap<SyncScope, Box<str>>,
    /// The text had a compile unit's debug information, which was skipped.
    pub had_debug_info: bool,
}

impl Default for Module {
    fn default() -> Self {
        Self {
            source_filename: None,
            triple: None,
            data_layout: None,
            inline_asm: Vec::new(),
            inline_asm_position: Position::default(),
            comdats: Vec::new(),
            globals: PrimaryMap::new(),
            types: Types::default(),
            constants: Constants::default(),
            attributes: [AttrSet::default()].into_iter().collect(),
            metadata: PrimaryMap::new(),
            named_metadata: Vec::new(),
            metadata_kinds: MdKind::COMMON.iter().map(|&name| name.into()).collect(),
            sync_scopes: ["", "singlethread"].into_iter().map(Box::from).collect(),
            had_debug_info: false,
        }
    }
}

impl Module {
    /// Reads IR text and verifies it.
    pub fn read(text: impl AsRef<[u8]>) -> Result<Self, Error> {
        let module = Self::parse(text)?;
        module.verify().map(|()| module)
    }

    /// Checks the types of operands, the structure of blocks and phis, and that definitions dominate their uses.
    pub fn verify(&self) -> Result<(), Error> {
        crate::verify::verify(self)
    }

    /// Reads IR text without [`Self::verify`]. Every name is resolved and every operand has the type that its use states.
    pub fn parse(text: impl AsRef<[u8]>) -> Result<Self, Error> {
        crate::parse::parse(text.as_ref())
    }

    /// The functions, defined or declared, in the order of the text.
    pub fn functions(&self) -> impl Iterator<Item = (GlobalId, &Global, &Function)> {
        self.globals.iter().filter_map(|(id, global)| Some((id, global, global.as_function()?)))
    }

    /// Searches for the global of this name.
    pub fn find_global(&self, name: &str) -> Option<GlobalId> {
        self.globals.iter().find_map(|(id, global)| (global.name == name).then_some(id))
    }

    /// What follows the `@` of a global: its name, or else its number among those without one.
    pub fn name_or_number(&self, id: GlobalId) -> String {
        match &*self.globals[id].name {
            "" => {
                self.globals.values().take(id.0 as usize).filter(|earlier| earlier.name.is_empty()).count().to_string()
            }
            name => name.into(),
        }
    }

    /// The type of one of `function`'s operands.
    pub fn type_of(&self, function: &Function, value: Value) -> TypeId {
        match value {
            Value::Param(index) => function.params[index as usize].ty,
            Value::Inst(id) => function.insts[id].ty,
            Value::Const(id) => self.constants[id].ty,
        }
    }

    /// The operand's value, if it is a scalar integer constant.
    pub fn int(&self, value: Value) -> Option<&Int> {
        self.constants.int(value.as_const()?)
    }

    /// The global that a direct call names.
    pub fn callee(&self, call: &Call) -> Option<GlobalId> {
        if let ConstKind::Global(id) = self.constants[call.callee.as_const()?].kind { Some(id) } else { None }
    }

    /// The intrinsic that is called, if one is.
    pub fn intrinsic(&self, call: &Call) -> Option<Intrinsic> {
        self.globals[self.callee(call)?].as_function()?.intrinsic
    }

    /// The nodes that `!name` lists.
    pub fn named_nodes(&self, name: &str) -> impl Iterator<Item = &MdNode> {
        let lists = self.named_metadata.iter().filter(move |(list, _)| list == name);
        lists.flat_map(|(_, nodes)| nodes).map(|&id| &self.metadata[id])
    }

    /// The value of a module flag, such as `PIC Level`.
    pub fn flag(&self, name: &str) -> Option<&Metadata> {
        self.named_nodes("llvm.module.flags").find_map(|node| match &node.operands[..] {
            [_, key, value] if key.as_str() == Some(name) => Some(value),
            _ => None,
        })
    }

    /// Whether that flag is there, and is a number other than 0.
    pub fn is_flag_on(&self, name: &str) -> bool {
        self.flag(name).and_then(|flag| self.constants.int(flag.as_const()?)).is_some_and(|value| !value.is_zero())
    }

    /// The id of an attachment's name, if the module knows it.
    pub fn metadata_kind(&self, name: &str) -> Option<MdKind> {
        self.metadata_kinds.iter().find_map(|(kind, known)| (**known == *name).then_some(kind))
    }
}
