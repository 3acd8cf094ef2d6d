//! `class` and `def`, with their parameters and bodies.

use super::Parser;
use super::expand::Entry;
use super::scope::ScopeKind;
use crate::error::{Context, Result, fail, fail_at};
use crate::eval::Binding;
use crate::lex::Fixed;
use crate::limits;
use crate::source::Span;
use crate::store::{Field, Op, Operands, RecordData, RecordId, Symbol, Template, Term, Type};

impl Parser<'_> {
    pub(super) fn new_template(&mut self, name: Symbol, separator: &str, span: Span) -> RecordId {
        let prefix = format!("{}{separator}", self.text(name));
        let template =
            Template { name: self.store.symbols.parameter(&format!("{prefix}NAME")), prefix, params: Vec::new() };
        let record = RecordData::new(self.store.terms.text(Op::String, name), span);
        self.store.records.push(RecordData { template: Some(Box::new(template)), ..record })
    }

    pub(super) fn class(&mut self) -> Result<()> {
        let (span, name) = (self.span(), self.ident()?);
        // A class that is still empty counts as a forward declaration.
        let known = self.store.classes.get(&name).map(|&id| (id, &self.store.records[id]));
        let id = match known {
            _ if self.aliases.contains_key(&name) => {
                return fail(format!("a type named '{}' already exists", self.text(name)));
            }
            Some((id, class)) if class.fields.is_empty() && class.parents.is_empty() && class.params().is_empty() => id,
            Some(_) => return fail(format!("class '{}' is defined twice", self.text(name))),
            None => self.new_template(name, ":", span),
        };
        self.store.classes.insert(name, id);
        self.store.records[id].ty = self.store.record_type(&[id]);
        self.store.records[id].spans[0] = span;
        self.record_body(id)
    }

    pub(super) fn def(&mut self) -> Result<()> {
        let (span, name) = (self.span(), self.record_name()?);
        let record = RecordData::new(name.unwrap_or_else(|| self.store.anonymous_name()), span);
        self.store.records[self.draft] = RecordData { anonymous: name.is_none(), ..record };
        self.record_body(self.draft)?;
        let record = std::mem::take(&mut self.store.records[self.draft]);
        self.add_entry(Entry::Def(record))
    }

    /// The name of a `def` or `defm`. In a multiclass it starts with `NAME`, unless it has `NAME` elsewhere.
    pub(super) fn record_name(&mut self) -> Result<Option<Term>> {
        if self.at_end_of_name() {
            return Ok(None);
        }
        let name = self.name_value(Some(Type::STRING))?;
        if name == Term::UNSET {
            return Ok(None);
        }
        let name = self.qualify(name)?;
        match self.type_of(name) {
            Type::STRING => Ok(Some(name)),
            _ => fail(format!("a record's name must be a string, not {}", self.store.describe(name))),
        }
    }

    pub(super) fn multiclass_name(&self) -> Option<Symbol> {
        Some(self.store.records[self.multiclass?].template.as_ref()?.name)
    }

    pub(super) fn qualify(&mut self, name: Term) -> Result<Term> {
        match self.multiclass_name() {
            Some(outer) if !self.store.any_free_variable(name, &|variable| variable == Some(outer)) => {
                let outer = self.store.terms.var(outer, Type::STRING);
                self.build(Op::StrConcat, Type::STRING, 0, &[outer, name])
            }
            _ => Ok(name),
        }
    }

    /// Changes the record being read. The store keeps the old state meanwhile, since a class can mention itself.
    fn edit(&mut self, id: RecordId, change: impl FnOnce(&mut Self, &mut RecordData) -> Result<()>) -> Result<()> {
        let mut record = self.store.records[id].clone();
        change(self, &mut record)?;
        self.store.records[id] = record;
        Ok(())
    }

    /// Everything after the name of a class or def.
    fn record_body(&mut self, id: RecordId) -> Result<()> {
        self.record = Some(id);
        self.scoped(ScopeKind::Record(id), |parser| {
            if id != parser.draft {
                parser.parameters(id)?;
            }
            if parser.eat(Fixed::Colon) {
                parser.separated(|parser| parser.parent(id))?;
            }
            parser.edit(id, Self::apply_lets)?;
            if parser.eat(Fixed::Semicolon) {
                return Ok(());
            }
            if !parser.eat(Fixed::OpenBrace) {
                return parser.expected("'{' or ';'");
            }
            while !parser.eat(Fixed::CloseBrace) {
                parser.body_item(id)?;
            }
            Ok(())
        })?;
        self.record = None;
        Ok(())
    }

    fn parent(&mut self, id: RecordId) -> Result<()> {
        let (span, class) = (self.span(), self.class_name()?);
        let bindings = self.bindings(class).at(span)?;
        if self.store.records.any_derives(&[class], id) {
            return fail_at(span, format!("class '{}' would derive from itself", self.store.name(id)));
        }
        if id != self.draft && self.store.records.ancestors(class).len() >= limits::NESTING {
            return fail_at(span, format!("a class can have at most {} ancestors", limits::NESTING));
        }
        let result = self.edit(id, |parser, record| parser.store.inherit(record, class, &bindings));
        let name = self.store.records[id].name;
        result.during(span, || {
            format!("while '{}' inherits from '{}'", self.store.show_name(name), self.store.name(class))
        })
    }

    pub(super) fn class_name(&mut self) -> Result<RecordId> {
        let (span, name) = (self.span(), self.ident()?);
        match self.store.classes.get(&name) {
            Some(&class) => Ok(class),
            None if self.multiclasses.contains_key(&name) => {
                fail_at(span, format!("'{}' is a multiclass, not a class; instantiate it with defm", self.text(name)))
            }
            None => fail_at(span, format!("no class is named '{}'", self.text(name))),
        }
    }

    pub(super) fn apply_lets(&mut self, record: &mut RecordData) -> Result<()> {
        self.lets.iter().try_for_each(|it| self.store.set_field(record, it.name, &it.bits, it.value).at(it.span))
    }

    fn body_item(&mut self, id: RecordId) -> Result<()> {
        if self.at(Fixed::Assert) || self.at(Fixed::Dump) {
            return self.check().map(|check| self.store.records[id].checks.push(check));
        }
        if self.eat(Fixed::Defvar) {
            return self.defvar();
        }
        if self.eat(Fixed::Let) {
            let (span, name) = (self.span(), self.ident()?);
            let bits = self.optional_bit_range(Fixed::OpenBrace, Fixed::CloseBrace)?;
            let ty = self.store.records[id].field(name).map(|field| field.ty);
            let ty = if bits.is_empty() { ty } else { Some(self.store.types.bits(bits.len())) };
            self.expect(Fixed::Equal)?;
            self.assignment(id, name, &bits, ty).at(span)?;
        } else {
            let (span, field) = self.declaration()?;
            self.check_no_local(field.name).at(span)?;
            let mut fields = std::mem::take(&mut self.store.records[id].fields);
            self.store.add_field(&mut fields, field).at(span)?;
            self.store.records[id].fields = fields;
            if self.eat(Fixed::Equal) {
                self.assignment(id, field.name, &[], Some(field.ty)).at(span)?;
            }
        }
        self.expect(Fixed::Semicolon)
    }

    fn assignment(&mut self, id: RecordId, name: Symbol, bits: &[usize], ty: Option<Type>) -> Result<()> {
        let value = self.value(ty)?;
        self.edit(id, |parser, record| parser.store.set_field(record, name, bits, value))
    }

    /// A type and a name, as a field without a value.
    fn declaration(&mut self) -> Result<(Span, Field)> {
        let (loose, ty) = (self.eat(Fixed::Field), self.ty()?);
        let (span, name) = (self.span(), self.ident()?);
        if self.text(name) == "NAME" {
            return fail_at(span, "'NAME' is reserved");
        }
        let mut field = Field { name, ty, value: Term::UNSET, loose };
        self.store.assign(&mut field, Term::UNSET).map(|()| (span, field))
    }

    /// The optional `<...>` after the name of a class or multiclass.
    pub(super) fn parameters(&mut self, id: RecordId) -> Result<()> {
        if !self.at(Fixed::Less) {
            return Ok(());
        }
        self.enclosed(Fixed::Less, Fixed::Greater, |parser| parser.separated(|parser| parser.parameter(id))).map(drop)
    }

    fn parameter(&mut self, id: RecordId) -> Result<()> {
        let (span, mut param) = self.declaration()?;
        if self.param_index(id, self.text(param.name)).is_some() {
            return fail_at(span, format!("there are two parameters named '{}'", self.text(param.name)));
        }
        let prefix = self.store.records[id].template.as_ref().map_or("", |template| &template.prefix);
        param.name = self.store.symbols.parameter(&format!("{prefix}{}", self.text(param.name)));
        param.loose = false;
        if self.eat(Fixed::Equal) {
            let default = self.value(Some(param.ty))?;
            self.store.assign(&mut param, default).at(span)?;
        }
        self.store.records[id].template.iter_mut().for_each(|template| template.params.push(param));
        Ok(())
    }

    /// The optional `<...>` after a use of a class or multiclass, as the operands of an [`Op::Instance`].
    pub(super) fn arguments(&mut self, template: RecordId) -> Result<Operands> {
        let params = self.store.records[template].params().to_vec();
        let (mut pairs, mut given, mut named) = (Operands::new(), vec![false; params.len()], false);
        let mut more = self.eat(Fixed::Less) && !self.eat(Fixed::Greater);
        while more {
            let (span, mut index) = (self.span(), pairs.len() / 2);
            let Some(next) = params.get(index) else {
                return fail_at(span, format!("too many arguments: '{}' takes {index}", self.store.name(template)));
            };
            let mut value = self.value((!named).then_some(next.ty))?;
            if self.eat(Fixed::Equal) {
                (index, value) = self.named_argument(template, value).at(span)?;
                named = true;
            } else if named {
                return fail_at(span, "a positional argument cannot follow a named one");
            }
            let Field { name, ty, .. } = params[index];
            if std::mem::replace(&mut given[index], true) {
                return fail_at(span, format!("'{}' is given twice", self.text(name)));
            }
            let Some(value) = self.store.coerce(value, ty) else {
                let (name, ty, value) = (self.text(name), self.store.show_type(ty), self.store.describe(value));
                return fail_at(span, format!("'{name}' has type '{ty}' and cannot take {value}"));
            };
            pairs.extend([self.store.terms.int(if named { !(index as i64) } else { index as i64 }), value]);
            more = self.eat(Fixed::Comma);
            if !more && !self.eat(Fixed::Greater) {
                return self.expected("',' or '>'");
            }
        }
        match params.iter().zip(given).find(|(param, given)| !given && !self.store.terms.is_complete(param.value)) {
            Some((param, _)) => fail(format!("'{}' needs an argument", self.text(param.name))),
            None => Ok(pairs),
        }
    }

    fn named_argument(&mut self, template: RecordId, name: Term) -> Result<(usize, Term)> {
        let Some(index) = self.store.as_str(name).and_then(|name| self.param_index(template, name)) else {
            return fail(format!("'{}' has no parameter {}", self.store.name(template), self.store.quote(name)));
        };
        match self.value(Some(self.store.records[template].params()[index].ty))? {
            Term::UNSET => fail("a named argument cannot be '?'"),
            value => Ok((index, value)),
        }
    }

    pub(super) fn bindings(&mut self, template: RecordId) -> Result<Vec<Binding>> {
        self.arguments(template).map(|arguments| self.store.bind(template, &arguments).into_vec())
    }
}
