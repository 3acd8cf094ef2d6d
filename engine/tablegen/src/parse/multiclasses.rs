//! `multiclass` and `defm`.

use std::rc::Rc;

use super::Parser;
use super::expand::{Entry, Expansion, trace};
use super::scope::ScopeKind;
use crate::error::{Context, Result, fail, fail_at};
use crate::eval::Binding;
use crate::lex::{Fixed, Token};
use crate::store::{RecordData, Term, Type};

impl Parser<'_> {
    pub(super) fn multiclass(&mut self) -> Result<()> {
        let (span, name) = (self.span(), self.ident()?);
        let id = self.new_template(name, "::", span);
        if self.multiclasses.insert(name, id).is_some() {
            return fail(format!("multiclass '{}' is defined twice", self.text(name)));
        }
        self.multiclass = Some(id);
        self.scoped(ScopeKind::Record(id), |parser| {
            parser.parameters(id)?;
            if parser.eat(Fixed::Colon) {
                let own = parser.multiclass_name().map_or(Term::UNSET, |own| parser.store.terms.var(own, Type::STRING));
                let inherited = parser.separated(|parser| parser.instantiate_multiclass(own, false))?;
                parser.bodies.insert(id, Rc::new(inherited.into_iter().flatten().collect()));
                if parser.eat(Fixed::Semicolon) {
                    return Ok(());
                }
            }
            parser.expect(Fixed::OpenBrace)?;
            if parser.at(Fixed::CloseBrace) { parser.expected("a statement") } else { parser.statements() }
        })?;
        self.multiclass = None;
        Ok(())
    }

    /// Reads a use of a multiclass, and returns its statements with `name` for `NAME`.
    fn instantiate_multiclass(&mut self, name: Term, is_defm: bool) -> Result<Vec<Entry>> {
        let (span, used) = (self.span(), self.ident()?);
        let Some(&id) = self.multiclasses.get(&used) else {
            return fail_at(span, format!("no multiclass is named '{}'", self.text(used)));
        };
        let mut bindings = self.bindings(id).at(span)?;
        bindings.extend(self.store.records[id].template.as_ref().map(|template| Binding::new(template.name, name)));
        let is_last = self.multiclass.is_none() && self.loops.is_empty();
        let mut expansion = Expansion { bindings, is_last, output: Some(Vec::new()) };
        let body = self.bodies.get(&id).cloned().unwrap_or_default();
        self.expand(&body, is_defm.then_some(span), &mut expansion).at(span)?;
        Ok(expansion.output.unwrap_or_default())
    }

    pub(super) fn defm(&mut self) -> Result<()> {
        let name = match self.record_name()? {
            Some(name) => name,
            None => {
                let anonymous = self.store.anonymous_name();
                self.qualify(anonymous)?
            }
        };
        self.expect(Fixed::Colon)?;
        let (mut entries, mut in_classes) = (self.instantiate_multiclass(name, true)?, false);
        while self.eat(Fixed::Comma) {
            in_classes |= matches!(self.token(), Token::Ident(next) if self.store.classes.contains_key(&next));
            if in_classes {
                self.defm_parent(&mut entries)?;
            } else {
                entries.append(&mut self.instantiate_multiclass(name, true)?);
            }
        }
        self.expect(Fixed::Semicolon)?;
        for mut entry in entries {
            entry.for_each_def(&mut |record| trace(self.apply_lets(record), self.store, record.name, &record.spans))?;
            self.add_entry(entry)?;
        }
        Ok(())
    }

    fn defm_parent(&mut self, entries: &mut [Entry]) -> Result<()> {
        let (span, class) = (self.span(), self.class_name()?);
        let bindings = self.bindings(class).at(span)?;
        let mut inherit = |record: &mut RecordData| {
            trace(self.store.inherit(record, class, &bindings).at(span), self.store, record.name, &record.spans)
        };
        entries.iter_mut().try_for_each(|entry| entry.for_each_def(&mut inherit))
    }
}
