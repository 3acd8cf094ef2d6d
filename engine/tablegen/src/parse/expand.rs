//! Expands loops and multiclasses into defs.

use std::rc::Rc;

use super::Parser;
use crate::error::{Context, Result, fail};
use crate::eval::{Binding, Env, Phase};
use crate::source::Span;
use crate::store::{Check, Op, RecordData, Store, Symbol, Term};

/// A statement that waits for the values of its variables.
#[derive(Clone)]
pub(super) enum Entry {
    Def(RecordData),
    Check(Check),
    Loop(Loop),
}

/// A `foreach`. A branch of an `if` is one too, with no variable and a list of one element or none.
#[derive(Clone)]
pub(super) struct Loop {
    pub(super) span: Span,
    pub(super) variable: Option<Symbol>,
    pub(super) list: Term,
    pub(super) body: Vec<Entry>,
}

impl Entry {
    pub(super) fn for_each_def(&mut self, visit: &mut dyn FnMut(&mut RecordData) -> Result<()>) -> Result<()> {
        match self {
            Self::Def(record) => visit(record),
            Self::Check(_) => Ok(()),
            Self::Loop(inner) => inner.body.iter_mut().try_for_each(|entry| entry.for_each_def(visit)),
        }
    }
}

/// One expansion in progress.
pub(super) struct Expansion {
    pub(super) bindings: Vec<Binding>,
    /// No later expansion will bind anything more, so every loop must run now.
    pub(super) is_last: bool,
    /// Collects the results. Without it they take effect at once.
    pub(super) output: Option<Vec<Entry>>,
}

/// Adds the record's definition, and each `defm` that it came through, to an error.
pub(super) fn trace<T>(result: Result<T>, store: &Store, name: Term, spans: &[Span]) -> Result<T> {
    let Some((&own, defms)) = spans.split_first().filter(|_| result.is_err()) else { return result };
    let result = result.during(own, || format!("in def '{}'", store.show_name(name)));
    defms.iter().fold(result, |result, &span| result.during(span, || "instantiated by this defm".into()))
}

impl Parser<'_> {
    /// Hands a finished statement to whatever encloses it.
    pub(super) fn add_entry(&mut self, entry: Entry) -> Result<()> {
        if let Some(body) = self.loops.last_mut() {
            body.push(entry);
            return Ok(());
        }
        let output = self.multiclass.map(|_| Vec::new());
        let mut expansion = Expansion { bindings: Vec::new(), is_last: output.is_none(), output };
        self.emit_or_run(entry, &mut expansion)?;
        if let Some((multiclass, entries)) = self.multiclass.zip(expansion.output) {
            Rc::make_mut(self.bodies.entry(multiclass).or_default()).extend(entries);
        }
        Ok(())
    }

    fn emit_or_run(&mut self, entry: Entry, expansion: &mut Expansion) -> Result<()> {
        match (entry, &mut expansion.output) {
            (Entry::Loop(inner), _) => self.expand_loop(&inner, expansion),
            (entry, Some(output)) => {
                output.push(entry);
                Ok(())
            }
            (Entry::Check(check), None) => self.store.run_check(check),
            (Entry::Def(record), None) => self.define(record),
        }
    }

    /// Substitutes the bindings in `entries`. Their defs record `defm` as a place that they came through.
    pub(super) fn expand(&mut self, entries: &[Entry], defm: Option<Span>, expansion: &mut Expansion) -> Result<()> {
        let mut env = Env::new(&expansion.bindings, Phase::Draft);
        for entry in entries {
            let entry = match entry {
                Entry::Loop(inner) => {
                    self.expand_loop(inner, expansion)?;
                    continue;
                }
                Entry::Check(check) => {
                    Entry::Check(self.store.resolve_check(*check, &mut Env::new(&expansion.bindings, Phase::Open))?)
                }
                Entry::Def(prototype) => {
                    self.store.count_expansions(1)?;
                    let mut record = prototype.clone();
                    record.spans.extend(defm);
                    let result = self.store.resolve_record(&mut record, &mut env);
                    trace(result, self.store, record.name, &record.spans)?;
                    Entry::Def(record)
                }
            };
            self.emit_or_run(entry, expansion)?;
        }
        Ok(())
    }

    fn expand_loop(&mut self, inner: &Loop, expansion: &mut Expansion) -> Result<()> {
        let list = self.loop_list(inner.list, expansion).at(inner.span)?;
        let Some(items) = self.store.terms.as_list(list).map(<[Term]>::to_vec) else {
            let outer = expansion.output.replace(Vec::new());
            self.expand(&inner.body, None, expansion)?;
            let body = std::mem::replace(&mut expansion.output, outer).unwrap_or_default();
            expansion.output.get_or_insert_default().push(Entry::Loop(Loop { list, body, ..*inner }));
            return Ok(());
        };
        let depth = expansion.bindings.len();
        self.store.count_expansions(items.len()).at(inner.span)?;
        self.store.check_room_to_expand(self.least_expansions(items.len(), &inner.body)).at(inner.span)?;
        for item in items {
            expansion.bindings.extend(inner.variable.map(|variable| Binding::new(variable, item)));
            self.expand(&inner.body, None, expansion).at(inner.span)?;
            expansion.bindings.truncate(depth);
        }
        Ok(())
    }

    /// What `rounds` of a loop's body count at least, so that nested ranges are refused before they fill the memory.
    fn least_expansions(&self, rounds: usize, body: &[Entry]) -> usize {
        let count = |entry: &Entry| match entry {
            Entry::Def(_) => 1,
            Entry::Check(_) => 0,
            Entry::Loop(inner) => {
                let rounds = self.store.terms.as_list(inner.list).map_or(0, <[Term]>::len);
                rounds.saturating_add(self.least_expansions(rounds, &inner.body))
            }
        };
        rounds.saturating_mul(body.iter().map(count).fold(0, usize::saturating_add))
    }

    fn loop_list(&mut self, list: Term, expansion: &Expansion) -> Result<Term> {
        let mut list = self.store.resolve(list, &mut Env::new(&expansion.bindings, Phase::Open))?;
        if !expansion.is_last {
            return Ok(list);
        }
        // A condition such as `!exists` has to be settled now; the branches can wait for their defs.
        if let (Op::If, &[condition, then, otherwise]) = (self.store.terms[list].op, self.store.terms.operands(list)) {
            let condition = self.store.resolve(condition, &mut Env::new(&expansion.bindings, Phase::Final(None)))?;
            let Some(holds) = self.store.terms.to_int(condition) else {
                return fail(format!("the condition does not resolve to a number: {}", self.store.quote(condition)));
            };
            list = if holds != 0 { then } else { otherwise };
        }
        match self.store.terms[list].op {
            Op::List => Ok(list),
            _ => fail(format!("the loop's range does not resolve to a list: {}", self.store.quote(list))),
        }
    }

    fn define(&mut self, record: RecordData) -> Result<()> {
        let (name, spans) = (record.name, record.spans.clone());
        let result = self.store.finish(record).and_then(|def| {
            self.store.check_concrete(def)?;
            for defset in &mut self.defsets {
                if !self.store.is_subtype(self.store.records[def].ty, defset.element) {
                    let (name, element) = (self.store.name(def), self.store.show_type(defset.element));
                    return fail(format!("'{name}' is not a '{element}', as the enclosing defset requires"));
                }
                defset.members.push(self.store.def_term(def));
            }
            Ok(())
        });
        trace(result, self.store, name, &spans)
    }
}
