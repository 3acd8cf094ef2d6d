//! Interned types, and the relations between them.

use std::ops::Index;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{RecordId, Store, Symbol};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Type(u32);

impl Type {
    /// The type of `?`, which suits every use.
    pub(crate) const NONE: Self = Self(0);
    pub(crate) const BIT: Self = Self(1);
    pub(crate) const INT: Self = Self(2);
    pub(crate) const STRING: Self = Self(3);
    pub(crate) const DAG: Self = Self(4);
    pub(crate) const ANY_RECORD: Self = Self(5);
    pub(crate) const INT_LIST: Self = Self(6);
    pub(crate) const STRING_LIST: Self = Self(7);

    /// For keeping a type in a term's number.
    pub(crate) fn to_number(self) -> u64 {
        self.0.into()
    }

    pub(crate) fn from_number(number: u64) -> Self {
        Self(number as u32)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum TypeKind {
    None,
    Bit,
    Bits(usize),
    Int,
    String,
    Dag,
    List(Type),
    /// The records that derive from all of these classes, which are sorted by name.
    Record(SmallVec<[RecordId; 4]>),
}

pub(crate) struct Types {
    kinds: Vec<TypeKind>,
    ids: FxHashMap<TypeKind, Type>,
}

impl Default for Types {
    fn default() -> Self {
        use TypeKind::*;
        let kinds = vec![None, Bit, Int, String, Dag, Record(SmallVec::new()), List(Type::INT), List(Type::STRING)];
        Self { ids: kinds.iter().cloned().zip((0..).map(Type)).collect(), kinds }
    }
}

impl Index<Type> for Types {
    type Output = TypeKind;

    fn index(&self, ty: Type) -> &TypeKind {
        &self.kinds[ty.0 as usize]
    }
}

impl Types {
    fn intern(&mut self, kind: TypeKind) -> Type {
        *self.ids.entry(kind).or_insert_with_key(|kind| {
            self.kinds.push(kind.clone());
            Type(self.kinds.len() as u32 - 1)
        })
    }

    pub(crate) fn bits(&mut self, width: usize) -> Type {
        self.intern(TypeKind::Bits(width))
    }

    pub(crate) fn list(&mut self, element: Type) -> Type {
        self.intern(TypeKind::List(element))
    }

    pub(crate) fn element(&self, ty: Type) -> Option<Type> {
        if let TypeKind::List(element) = self[ty] { Some(element) } else { None }
    }

    pub(crate) fn width(&self, ty: Type) -> Option<usize> {
        if let TypeKind::Bits(width) = self[ty] { Some(width) } else { None }
    }

    pub(crate) fn classes(&self, ty: Type) -> Option<&[RecordId]> {
        if let TypeKind::Record(classes) = &self[ty] { Some(classes) } else { None }
    }

    pub(crate) fn is_record(&self, ty: Type) -> bool {
        self.classes(ty).is_some()
    }
}

impl Store {
    pub(crate) fn record_type(&mut self, classes: &[RecordId]) -> Type {
        let mut classes = SmallVec::from_slice(classes);
        classes.sort_by_key(|&class| self.name(class));
        classes.dedup();
        self.types.intern(TypeKind::Record(classes))
    }

    /// Whether every value of type `from` is one of type `to` as it stands.
    pub(crate) fn is_subtype(&mut self, from: Type, to: Type) -> bool {
        if from == to {
            return true;
        }
        match (&self.types[from], &self.types[to]) {
            (&TypeKind::List(from), &TypeKind::List(to)) => self.is_subtype(from, to),
            (TypeKind::Record(have), TypeKind::Record(want)) => {
                self.known_subtypes.contains(&(from, to))
                    || want.iter().all(|&class| self.records.any_derives(have, class))
                        && self.known_subtypes.insert((from, to))
            }
            _ => false,
        }
    }

    /// Whether some values of type `from` convert to type `to`.
    pub(crate) fn is_convertible(&mut self, from: Type, to: Type) -> bool {
        use TypeKind::*;
        match (&self.types[from], &self.types[to]) {
            (Bit, Int | Bits(1)) | (Bits(1), Bit) | (Bits(_), Int) | (Int, Bit | Bits(_)) => true,
            (&List(from), &List(to)) => self.is_convertible(from, to),
            _ => self.is_subtype(from, to),
        }
    }

    /// A type that values of both types convert to.
    pub(crate) fn common_type(&mut self, a: Type, b: Type) -> Option<Type> {
        if a == b || b == Type::NONE {
            return Some(a);
        }
        if let (Some(own), Some(other)) = (self.types.classes(a), self.types.classes(b)) {
            let (mut pending, mut common) = (own.to_vec(), Vec::new());
            while let Some(class) = pending.pop() {
                match self.records.any_derives(other, class) {
                    true => common.push(class),
                    false => pending.extend(&self.records[class].parents),
                }
            }
            return Some(self.record_type(&common));
        }
        if a == Type::NONE || self.is_convertible(a, b) {
            return Some(b);
        }
        if self.is_convertible(b, a) {
            return Some(a);
        }
        let element = self.common_type(self.types.element(a)?, self.types.element(b)?)?;
        Some(self.types.list(element))
    }

    /// The type of a field that every record of type `ty` has.
    pub(crate) fn field_type(&self, ty: Type, name: Symbol) -> Option<Type> {
        self.types.classes(ty)?.iter().find_map(|&class| self.records[class].field(name)).map(|field| field.ty)
    }
}
