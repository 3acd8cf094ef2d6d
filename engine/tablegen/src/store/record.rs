//! Classes and defs.

use std::ops::{Index, IndexMut};

use smallvec::SmallVec;

use super::{Symbol, Term, Type};
use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct RecordId(u32);

impl RecordId {
    pub(crate) fn new(index: usize) -> Self {
        Self(index as u32)
    }

    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// A field, or a template parameter with its default.
#[derive(Clone, Copy)]
pub(crate) struct Field {
    pub(crate) name: Symbol,
    pub(crate) ty: Type,
    /// Always a `Bits` term if the type is `bits<n>`.
    pub(crate) value: Term,
    /// Declared with `field`, which allows it to stay unresolved.
    pub(crate) loose: bool,
}

/// An `assert`, or without a condition a `dump`.
#[derive(Clone, Copy)]
pub(crate) struct Check {
    pub(crate) span: Span,
    pub(crate) condition: Option<Term>,
    pub(crate) message: Term,
}

#[derive(Clone, Default)]
pub(crate) struct RecordData {
    pub(crate) name: Term,
    pub(crate) anonymous: bool,
    /// Its definition, then each `defm` that it came through.
    pub(crate) spans: SmallVec<[Span; 2]>,
    pub(crate) parents: SmallVec<[RecordId; 4]>,
    pub(crate) fields: Vec<Field>,
    pub(crate) checks: Vec<Check>,
    /// For a def, set when it is finished; for a class, the type of its instances.
    pub(crate) ty: Type,
    pub(crate) template: Option<Box<Template>>,
}

/// The variables that a class or multiclass binds.
#[derive(Clone)]
pub(crate) struct Template {
    /// `Class:` or `Multiclass::`, which starts the names of its variables.
    pub(crate) prefix: String,
    pub(crate) params: Vec<Field>,
    /// Its `NAME`.
    pub(crate) name: Symbol,
}

impl RecordData {
    pub(crate) fn new(name: Term, span: Span) -> Self {
        Self { name, spans: smallvec::smallvec![span], ..Self::default() }
    }

    pub(crate) fn field_index(&self, name: Symbol) -> Option<usize> {
        self.fields.iter().position(|field| field.name == name)
    }

    pub(crate) fn field(&self, name: Symbol) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }

    pub(crate) fn params(&self) -> &[Field] {
        self.template.as_ref().map_or(&[], |template| &template.params)
    }
}

pub(crate) struct RecordTable {
    records: Vec<RecordData>,
    /// Where a field was last found, by a hash of its name. Records of one family have the same layout.
    hints: [u32; HINTS],
}

const HINTS: usize = 4096;

impl Default for RecordTable {
    fn default() -> Self {
        Self { records: Vec::new(), hints: [0; HINTS] }
    }
}

impl Index<RecordId> for RecordTable {
    type Output = RecordData;

    fn index(&self, id: RecordId) -> &RecordData {
        &self.records[id.index()]
    }
}

impl IndexMut<RecordId> for RecordTable {
    fn index_mut(&mut self, id: RecordId) -> &mut RecordData {
        &mut self.records[id.index()]
    }
}

impl RecordTable {
    pub(crate) fn push(&mut self, record: RecordData) -> RecordId {
        self.records.push(record);
        RecordId::new(self.records.len() - 1)
    }

    pub(crate) fn field_value(&mut self, id: RecordId, name: Symbol) -> Option<Term> {
        let (record, hint) = (&self.records[id.index()], &mut self.hints[name.0 as usize % HINTS]);
        if record.fields.get(*hint as usize).is_none_or(|field| field.name != name) {
            *hint = record.field_index(name)? as u32;
        }
        Some(record.fields[*hint as usize].value)
    }

    /// Whether one of `classes` is `ancestor` or derives from it.
    pub(crate) fn any_derives(&self, classes: &[RecordId], ancestor: RecordId) -> bool {
        classes.iter().any(|&class| class == ancestor || self.any_derives(&self[class].parents, ancestor))
    }

    /// Visits the classes of a record, each after its own. A class comes once for each path to it.
    pub(crate) fn for_each_ancestor(&self, id: RecordId, visit: &mut impl FnMut(RecordId)) {
        for &parent in &self[id].parents {
            self.for_each_ancestor(parent, visit);
            visit(parent);
        }
    }

    pub(crate) fn ancestors(&self, id: RecordId) -> Vec<RecordId> {
        let mut ancestors = Vec::new();
        self.for_each_ancestor(id, &mut |class| ancestors.push(class));
        ancestors
    }
}
