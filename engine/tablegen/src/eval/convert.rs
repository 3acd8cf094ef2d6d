//! Conversions between types.

use crate::store::{Op, Operands, Store, Term, Type, TypeKind};

impl Store {
    /// The same value in another type, if that can be had now.
    pub(crate) fn convert(&mut self, term: Term, to: Type) -> Option<Term> {
        let node = self.terms[term];
        if node.ty == to || term == Term::UNSET {
            return Some(term);
        }
        match (node.op, &self.types[to]) {
            (Op::Bit | Op::Bits, TypeKind::Int) => self.terms.to_int(term).map(|value| self.terms.int(value)),
            (Op::Bits, TypeKind::Bit) => (node.len() == 1).then(|| self.terms.operands(term)[0]),
            (Op::Int, TypeKind::Bit) => (node.number <= 1).then(|| Term::bit(node.number == 1)),
            (Op::Int, &TypeKind::Bits(width)) => fits(node.number as i64, width).then(|| self.spread(term, width)),
            (_, TypeKind::Bits(1)) if node.ty == Type::BIT => Some(self.bits(&[term])),
            (Op::List, &TypeKind::List(element)) => {
                let items = (0..node.len()).map(|index| self.convert(self.terms.operands(term)[index], element));
                let items = items.collect::<Option<Operands>>()?;
                Some(if *items == *self.terms.operands(term) { term } else { self.list(element, &items) })
            }
            _ => self.is_subtype(node.ty, to).then_some(term),
        }
    }

    /// Like [`Self::convert`], but leaves a `!cast` where the conversion has to wait for a value.
    pub(crate) fn coerce(&mut self, term: Term, to: Type) -> Option<Term> {
        let from = self.terms[term].ty;
        if self.is_subtype(from, to) {
            return Some(term);
        }
        self.convert(term, to)
            .or_else(|| self.is_convertible(from, to).then(|| self.terms.make(Op::Cast, to, 0, &[term])))
    }

    /// A term as a field of type `ty` holds it: `bits<n>` are kept one by one, so that `let` can set some of them.
    pub(crate) fn field_value(&mut self, term: Term, ty: Type) -> Option<Term> {
        let term = if self.terms[term].ty == ty { term } else { self.coerce(term, ty)? };
        Some(match self.types.width(ty) {
            Some(width) if self.terms[term].op != Op::Bits => self.spread(term, width),
            _ => term,
        })
    }

    fn spread(&mut self, term: Term, width: usize) -> Term {
        let bits: Operands = (0..width).map(|index| self.bit_of(term, index)).collect();
        self.bits(&bits)
    }

    pub(crate) fn bit_of(&mut self, term: Term, index: usize) -> Term {
        let node = &self.terms[term];
        match node.op {
            Op::Unset => term,
            Op::Int => Term::bit(index < 64 && node.number >> index & 1 == 1),
            Op::Bits => self.terms.operands(term).get(index).copied().unwrap_or(Term::UNSET),
            _ if node.ty == Type::BIT => term,
            _ => self.terms.make(Op::BitOf, Type::BIT, index as u64, &[term]),
        }
    }
}

/// Whether a number fits in `width` bits, signed or unsigned.
pub(crate) fn fits(value: i64, width: usize) -> bool {
    width >= 64 || value >> width == 0 || width > 0 && value >> (width - 1) == -1
}
