//! What names mean.

use super::Parser;
use crate::error::{Result, fail};
use crate::store::{Op, RecordId, Symbol, Term, Type};

pub(super) struct Scope {
    kind: ScopeKind,
    /// Its `defvar`s.
    variables: Vec<(Symbol, Term)>,
}

#[derive(Clone, Copy)]
pub(super) enum ScopeKind {
    Block,
    /// A class, def or multiclass, with its fields and parameters.
    Record(RecordId),
    /// A `foreach` statement, with its variable.
    Loop(Symbol, Type),
    /// The body of `!foreach`, `!filter` or `!foldl`, with one of its variables.
    Operator(Symbol, Type),
}

impl Scope {
    pub(super) fn is_record(&self) -> bool {
        matches!(self.kind, ScopeKind::Record(_))
    }
}

impl Parser<'_> {
    pub(super) fn scoped<T>(&mut self, kind: ScopeKind, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.scopes.push(Scope { kind, variables: Vec::new() });
        let result = inner(self);
        self.scopes.pop();
        result
    }

    /// A name from any scope but the global one.
    pub(super) fn local(&mut self, name: Symbol) -> Option<Term> {
        for scope in self.scopes.iter().rev() {
            if let Some(&(_, value)) = scope.variables.iter().find(|(known, _)| *known == name) {
                return Some(value);
            }
            let variable = match scope.kind {
                ScopeKind::Loop(own, ty) | ScopeKind::Operator(own, ty) if own == name => Some((name, ty)),
                ScopeKind::Record(id) => self.member(id, name),
                _ => None,
            };
            if let Some((variable, ty)) = variable {
                return Some(self.store.terms.var(variable, ty));
            }
        }
        None
    }

    fn member(&self, id: RecordId, name: Symbol) -> Option<(Symbol, Type)> {
        let record = &self.store.records[id];
        let found = record.field(name).or_else(|| Some(&record.params()[self.param_index(id, self.text(name))?]));
        found.map(|field| (field.name, field.ty)).or_else(|| {
            record.template.as_ref().filter(|_| self.text(name) == "NAME").map(|template| (template.name, Type::STRING))
        })
    }

    pub(super) fn param_index(&self, id: RecordId, name: &str) -> Option<usize> {
        let template = self.store.records[id].template.as_ref()?;
        template.params.iter().position(|param| self.text(param.name)[template.prefix.len()..] == *name)
    }

    pub(super) fn global(&mut self, name: Symbol) -> Option<Term> {
        match self.store.defs.get(&name) {
            Some(&def) => Some(self.store.def_term(def)),
            None => self.globals.get(&name).copied(),
        }
    }

    /// A def's mention of itself. It is a cast of the name, so that it is looked up when the def's type is complete.
    pub(super) fn self_reference(&mut self, name: Symbol) -> Option<Term> {
        let record = &self.store.records[self.record.filter(|&id| id == self.draft && self.multiclass.is_none())?];
        let (own, parents) = (record.name, record.parents.clone());
        (self.store.terms.as_text(own) == Some(name)).then(|| {
            let ty = self.store.record_type(&parents);
            self.store.terms.make(Op::Cast, ty, 0, &[own])
        })
    }

    pub(super) fn check_no_local(&self, name: Symbol) -> Result<()> {
        if self.scopes.last().is_some_and(|scope| scope.variables.iter().any(|(known, _)| *known == name)) {
            return fail(format!("a variable named '{}' already exists in this scope", self.text(name)));
        }
        Ok(())
    }

    pub(super) fn check_no_global(&mut self, name: Symbol) -> Result<()> {
        match self.global(name) {
            Some(_) => fail(format!("a def or global variable named '{}' already exists", self.text(name))),
            None => Ok(()),
        }
    }

    /// Variables of operators share the name space of fields.
    pub(super) fn check_no_field(&self, name: Symbol) -> Result<()> {
        let iterates = self.scopes.iter().any(|scope| matches!(scope.kind, ScopeKind::Operator(own, _) if own == name));
        if iterates || self.record.is_some_and(|id| self.store.records[id].field(name).is_some()) {
            return fail(format!("a field or iteration variable named '{}' already exists", self.text(name)));
        }
        Ok(())
    }

    pub(super) fn define_variable(&mut self, name: Symbol, value: Term) -> Result<()> {
        self.check_no_local(name)?;
        self.check_no_field(name)?;
        match self.scopes.last_mut() {
            Some(scope) => scope.variables.push((name, value)),
            None => {
                self.check_no_global(name)?;
                self.globals.insert(name, value);
            }
        }
        Ok(())
    }
}
