//! Views of the values that fields hold. All are cheap handles that display as TableGen text.

use std::fmt;

use crate::store::{Op, Term};
use crate::{Record, Records};

/// The value of a field, of an element or of a dag's argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value<'a> {
    /// `?`
    Unset,
    Bit(bool),
    Bits(Bits<'a>),
    Int(i64),
    /// A `string` or `code`.
    String(&'a str),
    List(List<'a>),
    Dag(Dag<'a>),
    Def(Record<'a>),
    /// An expression: in a class, in a `field`, or a bit that refers to a field without a value.
    Unresolved(Unresolved<'a>),
}

impl<'a> Value<'a> {
    pub(crate) fn new(records: &'a Records, term: Term) -> Self {
        let node = &records.store.terms[term];
        match node.op {
            Op::Unset => Self::Unset,
            Op::Bit => Self::Bit(node.number != 0),
            Op::Int => Self::Int(node.number as i64),
            Op::String | Op::Code => Self::String(&records.store.symbols[node.symbol()]),
            Op::Def => Self::Def(records.record(node.record())),
            Op::Bits => Self::Bits(Bits { records, term }),
            Op::List => Self::List(List { records, term }),
            Op::Dag => Self::Dag(Dag { records, term }),
            _ => Self::Unresolved(Unresolved { records, term }),
        }
    }

    /// The number in an `int`, a `bit`, or `bits` that are all known.
    pub fn as_int(self) -> Option<i64> {
        match self {
            Self::Int(value) => Some(value),
            Self::Bit(value) => Some(value.into()),
            Self::Bits(bits) => bits.records.store.terms.to_int(bits.term),
            _ => None,
        }
    }

    /// The text, if this is a string.
    pub fn as_str(self) -> Option<&'a str> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    /// The list, if this is one.
    pub fn as_list(self) -> Option<List<'a>> {
        if let Self::List(list) = self { Some(list) } else { None }
    }

    /// The dag, if this is one.
    pub fn as_dag(self) -> Option<Dag<'a>> {
        if let Self::Dag(dag) = self { Some(dag) } else { None }
    }

    /// The def, if this is one.
    pub fn as_def(self) -> Option<Record<'a>> {
        if let Self::Def(def) = self { Some(def) } else { None }
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unset => f.write_str("?"),
            Self::Bit(value) => u8::from(*value).fmt(f),
            Self::Int(value) => value.fmt(f),
            Self::String(text) => write!(f, "\"{text}\""),
            Self::Bits(bits) => bits.fmt(f),
            Self::List(list) => list.fmt(f),
            Self::Dag(dag) => dag.fmt(f),
            Self::Def(def) => def.fmt(f),
            Self::Unresolved(expression) => expression.fmt(f),
        }
    }
}

macro_rules! term_views {
    ($($(#[$doc:meta])* $name:ident),*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $name<'a> {
            records: &'a Records,
            term: Term,
        }

        impl<'a> $name<'a> {
            fn operands(self) -> &'a [Term] {
                self.records.store.terms.operands(self.term)
            }
        }

        impl PartialEq for $name<'_> {
            fn eq(&self, other: &Self) -> bool {
                self.term == other.term && std::ptr::eq(self.records, other.records)
            }
        }

        impl Eq for $name<'_> {}

        impl fmt::Display for $name<'_> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}", self.records.store.show(self.term))
            }
        }

        impl fmt::Debug for $name<'_> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }
    )*};
}

term_views! {
    /// A `bits<n>` value.
    Bits,
    /// A list.
    List,
    /// `(operator:$name argument:$name, ...)`
    Dag,
    /// An expression without a value.
    Unresolved
}

impl<'a> Bits<'a> {
    /// The bits from the least significant up: each a `Bit`, `Unset` or `Unresolved`.
    pub fn iter(self) -> impl DoubleEndedIterator<Item = Value<'a>> + ExactSizeIterator {
        self.operands().iter().map(move |&bit| Value::new(self.records, bit))
    }
}

impl<'a> List<'a> {
    /// The elements.
    pub fn iter(self) -> impl DoubleEndedIterator<Item = Value<'a>> + ExactSizeIterator {
        self.operands().iter().map(move |&item| Value::new(self.records, item))
    }

    /// The number of elements.
    pub fn len(self) -> usize {
        self.operands().len()
    }

    /// Whether it has no elements.
    pub fn is_empty(self) -> bool {
        self.operands().is_empty()
    }
}

/// An argument of a dag. A bare `$name` has the value [`Value::Unset`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DagArg<'a> {
    pub value: Value<'a>,
    /// Without the `$`.
    pub name: Option<&'a str>,
}

impl<'a> Dag<'a> {
    /// The operator; nearly always a def.
    pub fn operator(self) -> Value<'a> {
        Value::new(self.records, self.operands()[0])
    }

    /// The name after the operator, without the `$`.
    pub fn name(self) -> Option<&'a str> {
        self.records.store.as_str(self.operands()[1])
    }

    /// The arguments.
    pub fn args(self) -> impl DoubleEndedIterator<Item = DagArg<'a>> + ExactSizeIterator {
        let records = self.records;
        let pairs = self.operands()[2..].as_chunks().0.iter();
        pairs.map(|&[value, name]| DagArg { value: Value::new(records, value), name: records.store.as_str(name) })
    }
}

impl<'a> Unresolved<'a> {
    /// The field and the index, if this is one bit of a field, as in an instruction's encoding.
    pub fn as_field_bit(self) -> Option<(&'a str, usize)> {
        let store = &self.records.store;
        let node = &store.terms[self.term];
        let (field, index) =
            if node.op == Op::BitOf { (&store.terms[self.operands()[0]], node.number) } else { (node, 0) };
        (field.op == Op::Var).then(|| (&store.symbols[field.symbol()], index as usize))
    }
}
