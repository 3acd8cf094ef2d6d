//! The top level of a module: variables, aliases and the headers of functions.

use super::upgrade::{Upgrade, is_debug_intrinsic};
use super::{Name, Parser, Result, Token, fail};
use crate::{
    Align, Attr, Attribute, AttrsId, Comdat, ComdatKind, DllStorage, Function, Global, GlobalKind, Intrinsic, Linkage,
    Param, Position, TlsModel, TypeId, UnnamedAddr, Variable, Visibility,
};

impl<'a> Parser<'a> {
    pub(super) fn top_level(&mut self) -> Result<()> {
        let position = self.position();
        let first = self.token;
        match first {
            Token::Global(ident) | Token::Local(ident) | Token::Comdat(ident) => {
                let name = self.name(ident)?;
                self.expect(b'=')?;
                match first {
                    Token::Global(_) => self.variable_or_alias(name, position),
                    Token::Local(_) => self.type_definition(name, position),
                    _ => self.comdat_definition(&name),
                }
            }
            Token::MetaId(number) => self.metadata_definition(number),
            Token::MetaName(name) => self.named_metadata(name),
            Token::SummaryId | Token::Word("uselistorder" | "uselistorder_bb") => self.skip_line(),
            _ if self.eat_word("define") => self.function(true, position),
            _ if self.eat_word("declare") => self.function(false, position),
            _ if self.eat_word("attributes") => self.attribute_group(),
            _ if self.eat_word("target") => self.target(),
            _ if self.eat_word("source_filename") => {
                self.expect(b'=')?;
                self.module.source_filename = Some(String::from_utf8_lossy(&self.bytes()?).into_owned());
                Ok(())
            }
            _ if self.eat_word("module") => {
                self.module.inline_asm_position = self.position();
                self.expect_word("asm")?;
                self.bytes().map(|line| self.module.inline_asm.push(line.into()))
            }
            _ => self.expected("a definition or declaration"),
        }
    }

    /// For summaries and the order of use lists, which mean nothing outside LLVM.
    pub(super) fn skip_line(&mut self) -> Result<()> {
        self.lexer.skip_line();
        self.advance();
        Ok(())
    }

    fn target(&mut self) -> Result<()> {
        let is_triple = self.eat_word("triple");
        if !is_triple && !self.eat_word("datalayout") {
            return self.expected("'triple' or 'datalayout'");
        }
        self.expect(b'=')?;
        let position = self.position();
        let text = Some(self.string()?).filter(|text| !text.is_empty());
        if is_triple {
            self.module.triple = text.map(String::from);
        } else {
            let layout = text.map(|text| text.parse::<crate::DataLayout>()).transpose();
            self.module.data_layout = layout.or_else(|error| fail(position, error.to_string()))?;
        }
        Ok(())
    }

    fn comdat_definition(&mut self, name: &Name<'a>) -> Result<()> {
        self.expect_word("comdat")?;
        let renamed = |word| (word == "noduplicates").then_some(ComdatKind::NoDeduplicate);
        let kind = self.keyword("a selection kind", |word| ComdatKind::from_keyword(word).or(renamed(word)))?;
        self.module.comdats.push(Comdat { name: comdat_name(name), kind });
        Ok(())
    }

    /// The linkage and the words after it. The caller fills in the kind, and learns whether a linkage was written.
    fn linkage(&mut self, position: Position) -> (Global, bool) {
        let mut global = Global::new("", GlobalKind::Variable(variable(TypeId::VOID)));
        let linkage = self.eat_keyword(Linkage::from_keyword);
        global.position = position;
        global.linkage = linkage.unwrap_or_default();
        global.dso_local = !self.eat_word("dso_preemptable") && self.eat_word("dso_local");
        global.visibility = self.eat_keyword(Visibility::from_keyword).unwrap_or_default();
        global.dll_storage = self.eat_keyword(DllStorage::from_keyword);
        global.dso_local |= global.linkage.is_local()
            || global.visibility != Visibility::Default && global.linkage != Linkage::ExternWeak;
        (global, linkage.is_some())
    }

    fn variable_or_alias(&mut self, name: Name<'a>, position: Position) -> Result<()> {
        let (mut global, has_linkage) = self.linkage(position);
        if self.eat_word("thread_local") {
            let model = |parser: &mut Self| parser.keyword("a thread-local model", TlsModel::from_keyword);
            global.thread_local =
                Some(if self.at(b'(') { self.parenthesized(model)? } else { TlsModel::GeneralDynamic });
        }
        global.unnamed_addr = self.eat_keyword(UnnamedAddr::from_keyword);
        let mut variable = None;
        if let Token::Word(word @ ("alias" | "ifunc")) = self.token {
            self.advance();
            self.alias(word == "alias", &mut global)?;
        } else {
            global.address_space = self.address_space()?.unwrap_or(0);
            let external = has_linkage && matches!(global.linkage, Linkage::External | Linkage::ExternWeak);
            variable = Some(self.variable(external)?);
        }
        while self.eat(b',') {
            if let Some(variable) = &mut variable
                && self.eat_word("code_model")
            {
                variable.code_model = Some(self.string()?.into());
            } else if !self.property(&name, &mut global)? && !self.attachment(&mut global.metadata)? {
                let sanitizer = |word: &str| word.contains("sanitize_").then_some(());
                self.keyword("a property of a global", sanitizer)?;
            }
        }
        if let Some(variable) = variable {
            global.kind = GlobalKind::Variable(Variable { attrs: self.attrs()?, ..variable });
        }
        self.define_global(name, global).map(drop)
    }

    fn variable(&mut self, external: bool) -> Result<Variable> {
        let externally_initialized = self.eat_word("externally_initialized");
        let constant = self.eat_word("constant");
        if !constant && !self.eat_word("global") {
            return self.expected("'global', 'constant', 'alias' or 'ifunc'");
        }
        let ty = self.ty()?;
        let initializer = if external { None } else { Some(self.constant(ty)?) };
        Ok(Variable { initializer, constant, externally_initialized, ..variable(ty) })
    }

    fn alias(&mut self, is_alias: bool, global: &mut Global) -> Result<()> {
        let ty = self.any_type()?;
        self.expect(b',')?;
        let position = self.position();
        let target = match self.token {
            // An expression needs no type in front here.
            Token::Word("bitcast" | "getelementptr" | "addrspacecast" | "inttoptr") => {
                self.constant_expression(None)?
            }
            _ => self.typed_constant()?,
        };
        let Some(space) = self.module.types.address_space(self.module.constants[target].ty) else {
            return fail(position, "the target of an alias or ifunc must be a pointer");
        };
        global.address_space = space;
        global.kind = if is_alias {
            GlobalKind::Alias { ty, aliasee: target }
        } else {
            GlobalKind::IFunc { ty, resolver: target }
        };
        Ok(())
    }

    /// Reads one of the properties that functions and variables share, if it comes next.
    fn property(&mut self, name: &Name<'a>, global: &mut Global) -> Result<bool> {
        if self.eat_word("section") {
            global.section = Some(self.string()?.into());
        } else if self.eat_word("partition") {
            global.partition = Some(self.string()?.into());
        } else if self.eat_word("align") {
            global.align = self.alignment()?;
        } else if self.eat_word("comdat") {
            let other = |parser: &mut Self| match parser.token {
                Token::Comdat(ident) => parser.name(ident),
                _ => parser.expected("the name of a comdat"),
            };
            global.comdat = Some(comdat_name(&if self.at(b'(') { self.parenthesized(other)? } else { name.clone() }));
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    pub(super) fn program_address_space(&self) -> u32 {
        self.module.data_layout.as_ref().map_or(0, |layout| layout.program_address_space)
    }

    fn function(&mut self, has_body: bool, position: Position) -> Result<()> {
        let mut metadata = Default::default();
        while self.attachment(&mut metadata)? {}
        let mut global = Global { metadata, ..self.linkage(position).0 };
        let mut function = Function::new(TypeId::VOID, []);
        function.calling_conv = self.calling_conv()?;
        function.attrs.ret = self.attrs()?;
        function.ret = self.any_type()?;
        let Token::Global(ident) = self.token else { return self.expected("the function's name") };
        let mut name = self.name(ident)?;
        self.parameters(&mut function)?;
        self.function_properties(&name, &mut global, &mut function)?;
        if let Some(text) = name.text().filter(|text| text.starts_with("llvm.")) {
            if has_body {
                return fail(position, "an intrinsic cannot have a body");
            }
            if is_debug_intrinsic(text) {
                return Ok(());
            }
            let upgrade = Upgrade::of(text, function.params.len());
            upgrade.declaration(&mut function);
            name = upgrade.name.map_or(name, |name| Name::Text(name.into()));
            function.intrinsic = name.text().and_then(Intrinsic::from_name);
            // The old and the new spelling may both be declared.
            if self.symbols.is_defined(&name) {
                return Ok(());
            }
        }
        let mut numbered_blocks = Vec::new();
        if has_body {
            while self.attachment(&mut global.metadata)? {}
            numbered_blocks = self.function_body(&mut function)?;
        }
        global.kind = GlobalKind::Function(Box::new(function));
        let id = self.define_global(name, global)?;
        self.symbols.numbered_blocks.insert(id, numbered_blocks);
        Ok(())
    }

    fn parameters(&mut self, function: &mut Function) -> Result<()> {
        self.body.reset();
        self.expect(b'(')?;
        self.list(b')', |parser| {
            if function.variadic {
                return parser.expected("no parameter after '...'");
            }
            function.variadic = parser.eat_word("...");
            if !function.variadic {
                let ty = parser.ty()?;
                function.attrs.params.push(parser.attrs()?);
                let name = parser.parameter_name(function.params.len(), ty)?;
                function.params.push(Param { ty, name });
            }
            Ok(())
        })
    }

    fn function_properties(&mut self, name: &Name<'a>, global: &mut Global, function: &mut Function) -> Result<()> {
        global.unnamed_addr = self.eat_keyword(UnnamedAddr::from_keyword);
        global.address_space = self.address_space()?.unwrap_or(self.program_address_space());
        let mut written = self.written_attrs()?;
        written.attributes.retain(|attribute| match *attribute {
            Attribute::Int(Attr::Align, bytes) => {
                global.align = Align::new(bytes);
                false
            }
            _ => true,
        });
        function.attrs.function = self.intern_attrs(written);
        while self.property(name, global)? {}
        if self.eat_word("gc") {
            function.gc = Some(self.string()?.into());
        }
        let Function { prefix, prologue, personality, .. } = function;
        for (word, constant) in [("prefix", prefix), ("prologue", prologue), ("personality", personality)] {
            if self.eat_word(word) {
                *constant = Some(self.typed_constant()?);
            }
        }
        Ok(())
    }
}

fn variable(ty: TypeId) -> Variable {
    let attrs = AttrsId::EMPTY;
    Variable { ty, initializer: None, constant: false, externally_initialized: false, code_model: None, attrs }
}

fn comdat_name(name: &Name<'_>) -> String {
    name.text().map_or_else(|| name.to_string(), str::to_owned)
}
