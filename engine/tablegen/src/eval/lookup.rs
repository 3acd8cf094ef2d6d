//! Operators that look at records: `!cast`, `!isa`, `!exists`, `!instances` and field access.

use std::cmp::Ordering;

use super::Phase;
use super::fold::Folded;
use crate::error::{Result, fail};
use crate::store::{Op, RecordId, Store, Symbol, Term, Type};

impl Store {
    /// The def of this name. A def finds itself only at final resolution, when its type is complete.
    fn find_def(&self, name: Symbol, phase: Phase) -> Option<RecordId> {
        self.defs.get(&name).copied().or(match phase {
            Phase::Final(Some(own)) if self.terms.as_text(self.records[own].name) == Some(name) => Some(own),
            _ => None,
        })
    }

    pub(super) fn cast(&mut self, value: Term, to: Type, phase: Phase) -> Folded {
        if to == Type::STRING {
            if let Some(def) = self.terms.as_def(value) {
                return Ok(Some(self.records[def].name));
            }
            if let Some(number) = self.terms.to_int(value) {
                return Ok(Some(self.string(&number.to_string())));
            }
        }
        let Some(name) = self.terms.as_text(value).filter(|_| self.types.is_record(to)) else {
            return Ok(self.convert(value, to));
        };
        match (self.find_def(name, phase), phase) {
            (Some(def), _) if self.is_subtype(self.records[def].ty, to) => Ok(Some(self.def_term(def))),
            (Some(def), _) => self.wrong_class(def, to),
            (None, Phase::Final(_)) => {
                fail(format!("cannot cast to '{}': no record is named '{}'", self.show_type(to), &self.symbols[name]))
            }
            (None, _) => Ok(None),
        }
    }

    pub(super) fn wrong_class<T>(&self, def: RecordId, wanted: Type) -> Result<T> {
        let classes: Vec<_> = self.records.ancestors(def).into_iter().map(|class| self.name(class)).collect();
        let has = if classes.is_empty() { "no classes".into() } else { format!("the classes {}", classes.join(", ")) };
        fail(format!("cannot cast record '{}' to '{}': it has {has}", self.name(def), self.show_type(wanted)))
    }

    pub(super) fn is_a(&mut self, value: Term, class: Type) -> Option<Term> {
        let node = self.terms[value];
        let holds = self.is_convertible(node.ty, class);
        // A record that is not known yet may have more classes than its type says.
        let decided = holds || value != Term::UNSET && (node.concrete || !self.types.is_record(class));
        decided.then(|| self.terms.int(holds.into()))
    }

    pub(super) fn exists(&mut self, name: Term, class: Type, phase: Phase) -> Option<Term> {
        let exists = match self.find_def(self.terms.as_text(name)?, phase) {
            Some(def) => self.is_subtype(self.records[def].ty, class),
            None if matches!(phase, Phase::Final(_)) => false,
            None => return None,
        };
        Some(self.terms.int(exists.into()))
    }

    pub(super) fn instances(&mut self, pattern: Term, list: Type, phase: Phase) -> Folded {
        let Some(pattern) = self.as_str(pattern).filter(|_| phase != Phase::Draft) else { return Ok(None) };
        let regex = super::strings::regex(pattern)?;
        let classes = self.types.element(list).and_then(|element| self.types.classes(element)).unwrap_or_default();
        let derives =
            |def: RecordId| classes.iter().any(|&class| self.records.any_derives(&self.records[def].parents, class));
        let mut defs: Vec<_> =
            self.def_order.iter().copied().filter(|&def| derives(def) && regex.is_match(self.name(def))).collect();
        defs.sort_by(|&a, &b| natural_order(self.name(a).as_bytes(), self.name(b).as_bytes()));
        let items: Vec<_> = defs.into_iter().map(|def| self.def_term(def)).collect();
        Ok(Some(self.terms.make(Op::List, list, 0, &items)))
    }

    pub(super) fn field_of(&mut self, record: Term, name: Symbol, phase: Phase) -> Folded {
        let Some(def) = self.terms.as_def(record) else { return Ok(None) };
        if phase == Phase::Final(Some(def)) {
            let (def, field) = (self.name(def), &self.symbols[name]);
            return fail(format!("'{def}' cannot read its own field '{field}' through a reference to itself"));
        }
        Ok(self.records.field_value(def, name).filter(|&value| self.terms[value].concrete))
    }
}

/// Orders `R2` before `R10`.
fn natural_order(mut a: &[u8], mut b: &[u8]) -> Ordering {
    let digits = |text: &[u8]| text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    while let ([x, ..], [y, ..]) = (a, b) {
        let numbers = x.is_ascii_digit() && y.is_ascii_digit();
        let (m, n) = if numbers { (digits(a), digits(b)) } else { (1, 1) };
        match (m, &a[..m]).cmp(&(n, &b[..n])) {
            Ordering::Equal => (a, b) = (&a[m..], &b[n..]),
            order => return order,
        }
    }
    a.len().cmp(&b.len())
}
