//! The tables that hold a description: symbols, types, terms and records, each behind a 32-bit id.

mod record;
mod symbol;
mod term;
mod types;

use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::record::{Check, Field, RecordData, RecordId, RecordTable, Template};
pub(crate) use self::symbol::{Symbol, Symbols};
pub(crate) use self::term::{Node, Op, Operands, Term, Terms};
pub(crate) use self::types::{Type, TypeKind, Types};
use crate::source::Span;

#[derive(Default)]
pub(crate) struct Store {
    pub(crate) symbols: Symbols,
    pub(crate) types: Types,
    pub(crate) terms: Terms,
    pub(crate) records: RecordTable,
    pub(crate) classes: FxHashMap<Symbol, RecordId>,
    pub(crate) defs: FxHashMap<Symbol, RecordId>,
    /// The defs in the order in which they were finished.
    pub(crate) def_order: Vec<RecordId>,
    /// What `dump` statements said, and warnings.
    pub(crate) notes: Vec<(Span, String)>,

    /// The def made for each `Class<args>`, so that equal uses share one.
    pub(crate) instances: FxHashMap<Term, Term>,
    /// Where each `Class<args>` was written.
    pub(crate) instance_sites: Vec<Span>,
    /// Pairs of record types where the first is known to be a subtype. Classes only ever gain parents.
    pub(crate) known_subtypes: FxHashSet<(Type, Type)>,
    pub(crate) anonymous_count: u64,
    pub(crate) usage: Usage,
}

/// Counters that are held to [`crate::limits`].
#[derive(Default)]
pub(crate) struct Usage {
    pub(crate) evaluation_depth: usize,
    pub(crate) instance_depth: usize,
    pub(crate) expansions: usize,
    pub(crate) iterations: usize,
}

impl Store {
    pub(crate) fn string(&mut self, text: &str) -> Term {
        self.text(Op::String, text)
    }

    /// A `String` or `Code` term.
    pub(crate) fn text(&mut self, op: Op, text: &str) -> Term {
        let symbol = self.symbols.intern(text);
        self.terms.text(op, symbol)
    }

    pub(crate) fn as_str(&self, term: Term) -> Option<&str> {
        self.terms.as_text(term).map(|symbol| &self.symbols[symbol])
    }

    pub(crate) fn list(&mut self, element: Type, items: &[Term]) -> Term {
        let ty = self.types.list(element);
        self.terms.make(Op::List, ty, 0, items)
    }

    /// From the least significant bit up.
    pub(crate) fn bits(&mut self, bits: &[Term]) -> Term {
        let ty = self.types.bits(bits.len());
        self.terms.make(Op::Bits, ty, 0, bits)
    }

    pub(crate) fn def_term(&mut self, id: RecordId) -> Term {
        self.terms.make(Op::Def, self.records[id].ty, id.index() as u64, &[])
    }

    pub(crate) fn anonymous_name(&mut self) -> Term {
        self.anonymous_count += 1;
        self.terms.make(Op::AnonymousName, Type::STRING, self.anonymous_count - 1, &[])
    }

    /// The name of a class or of a finished def.
    pub(crate) fn name(&self, id: RecordId) -> &str {
        self.as_str(self.records[id].name).unwrap_or_default()
    }
}
