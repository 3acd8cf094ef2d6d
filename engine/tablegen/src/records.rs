//! An evaluated description, as back ends read it.

use std::hash::{Hash, Hasher};
use std::path::PathBuf;
use std::{fmt, io};

use crate::source::Sources;
use crate::store::{RecordData, RecordId, Store};
use crate::{Dag, Error, List, Location, Note, Value};

/// The classes and defs of a description. It displays in the format of `--print-records`.
pub struct Records {
    pub(crate) store: Store,
    pub(crate) sources: Sources,
}

impl Records {
    pub(crate) fn record(&self, id: RecordId) -> Record<'_> {
        Record { records: self, id }
    }

    /// Every def, anonymous ones too, in the order of definition.
    pub fn defs(&self) -> impl DoubleEndedIterator<Item = Record<'_>> + ExactSizeIterator {
        self.store.def_order.iter().map(|&id| self.record(id))
    }

    /// The def of this name.
    pub fn def(&self, name: &str) -> Option<Record<'_>> {
        self.store.defs.get(&self.store.symbols.find(name)?).map(|&id| self.record(id))
    }

    /// The class of this name.
    pub fn class(&self, name: &str) -> Option<Record<'_>> {
        self.store.classes.get(&self.store.symbols.find(name)?).map(|&id| self.record(id))
    }

    /// The defs that derive from a class, in the order of definition. There are none if it does not exist.
    pub fn derived_from<'a>(&'a self, class: &str) -> impl DoubleEndedIterator<Item = Record<'a>> + use<'a> {
        let class = self.class(class);
        self.defs().filter(move |def| class.is_some_and(|class| def.derives_from(class)))
    }

    /// The files that were read from the disk, for `cargo::rerun-if-changed`.
    pub fn files(&self) -> &[PathBuf] {
        &self.sources.paths
    }

    /// What the description's `dump` statements said, and remarks on what it does by accident.
    pub fn notes(&self) -> impl Iterator<Item = Note> {
        self.store.notes.iter().map(|(span, text)| Note { message: text.clone(), location: self.sources.locate(*span) })
    }

    /// Writes every def in the format of `--dump-json`. It does its own buffering.
    pub fn write_json(&self, mut out: impl io::Write) -> io::Result<()> {
        crate::output::write_json(&self.store, &self.sources, &mut out)
    }
}

impl fmt::Display for Records {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let store = &self.store;
        for (title, keyword, table) in [("Classes", "class", &store.classes), ("Defs", "def", &store.defs)] {
            writeln!(f, "------------- {title} -----------------")?;
            for id in store.sorted_by_name(table.values().copied()) {
                write!(f, "{keyword} {}", store.show_record(id))?;
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Records {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.defs()).finish()
    }
}

/// A def or a class. It is a cheap handle that compares and hashes by identity, and displays as its name.
///
/// The typed readers, such as [`Record::int`], fail with an error at the record if the field is missing, is `?` or has
/// another type.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    records: &'a Records,
    id: RecordId,
}

impl<'a> Record<'a> {
    fn data(self) -> &'a RecordData {
        &self.records.store.records[self.id]
    }

    /// Its name; `anonymous_N` if it was given none.
    pub fn name(self) -> &'a str {
        self.records.store.name(self.id)
    }

    /// Where it was defined.
    pub fn location(self) -> Location {
        self.records.sources.locate(self.data().spans[0])
    }

    /// An error at its definition, with a note for each `defm` that it came through.
    pub fn error(self, message: impl Into<String>) -> Error {
        let defms = self.data().spans[1..].iter().map(|&span| self.records.sources.locate(span));
        let notes = defms.map(|location| Note { message: "instantiated by this defm".into(), location }).collect();
        Error { message: message.into(), location: Some(self.location().into()), notes }
    }

    /// All the classes that it derives from, each after its own.
    pub fn classes(self) -> impl Iterator<Item = Record<'a>> {
        self.records.store.records.ancestors(self.id).into_iter().map(move |id| self.records.record(id))
    }

    /// Whether it derives from the class of this name.
    pub fn is_a(self, class: &str) -> bool {
        self.records.class(class).is_some_and(|class| self.derives_from(class))
    }

    fn derives_from(self, class: Self) -> bool {
        self.records.store.records.any_derives(&self.data().parents, class.id)
    }

    /// Its fields, in the order of declaration.
    pub fn fields(self) -> impl Iterator<Item = (&'a str, Value<'a>)> {
        let records = self.records;
        self.data().fields.iter().map(|field| (&records.store.symbols[field.name], Value::new(records, field.value)))
    }

    /// The value of a field, if it has one of this name.
    pub fn get(self, field: &str) -> Option<Value<'a>> {
        let field = self.data().field(self.records.store.symbols.find(field)?)?;
        Some(Value::new(self.records, field.value))
    }

    fn read<T>(self, field: &str, what: &str, view: impl FnOnce(Value<'a>) -> Option<T>) -> Result<T, Error> {
        let value = self.get(field).ok_or_else(|| self.error(format!("'{self}' has no field '{field}'")))?;
        view(value).ok_or_else(|| self.error(format!("field '{field}' of '{self}' must be {what}, but it is {value}")))
    }

    /// A field that holds an `int`, a `bit`, or `bits` that are all known.
    pub fn int(self, field: &str) -> Result<i64, Error> {
        self.read(field, "a number", Value::as_int)
    }

    /// Whether a numeric field is other than 0.
    pub fn bit(self, field: &str) -> Result<bool, Error> {
        self.int(field).map(|value| value != 0)
    }

    /// A `string` or `code` field.
    pub fn string(self, field: &str) -> Result<&'a str, Error> {
        self.read(field, "a string", Value::as_str)
    }

    /// A `list` field.
    pub fn list(self, field: &str) -> Result<List<'a>, Error> {
        self.read(field, "a list", Value::as_list)
    }

    /// A `dag` field.
    pub fn dag(self, field: &str) -> Result<Dag<'a>, Error> {
        self.read(field, "a dag", Value::as_dag)
    }

    /// A field that holds a def.
    pub fn def(self, field: &str) -> Result<Record<'a>, Error> {
        self.read(field, "a def", Value::as_def)
    }

    /// A field that holds a list of defs.
    pub fn defs(self, field: &str) -> Result<Vec<Record<'a>>, Error> {
        self.read(field, "a list of defs", |value| value.as_list()?.iter().map(Value::as_def).collect())
    }

    /// A field that holds a list of numbers.
    pub fn ints(self, field: &str) -> Result<Vec<i64>, Error> {
        self.read(field, "a list of numbers", |value| value.as_list()?.iter().map(Value::as_int).collect())
    }

    /// A field that holds a list of strings.
    pub fn strings(self, field: &str) -> Result<Vec<&'a str>, Error> {
        self.read(field, "a list of strings", |value| value.as_list()?.iter().map(Value::as_str).collect())
    }
}

impl PartialEq for Record<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id && std::ptr::eq(self.records, other.records)
    }
}

impl Eq for Record<'_> {}

impl Hash for Record<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

impl fmt::Display for Record<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl fmt::Debug for Record<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
