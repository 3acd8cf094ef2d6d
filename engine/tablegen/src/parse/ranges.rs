//! Ranges of numbers, and the slices that they select.

use super::Parser;
use crate::error::{Context, Result, fail};
use crate::lex::{Fixed, Token};
use crate::store::{Op, Operands, Term, Type};

impl Parser<'_> {
    /// What follows `...` or `-`, if one comes next. In `1-3` the dash has become the sign of the second number.
    fn range_end(&mut self) -> Result<Option<Term>> {
        if self.eat(Fixed::Ellipsis) || self.eat(Fixed::Minus) {
            return self.value(None).map(Some);
        }
        let Token::Int(negated) = self.token() else { return Ok(None) };
        if negated > 0 {
            return self.expected("'...' between the ends of a range");
        }
        self.advance();
        Ok(Some(self.store.terms.int(negated.wrapping_neg())))
    }

    /// A number or a range of numbers, which must all be known now.
    fn range_piece(&mut self, first: Term) -> Result<impl Iterator<Item = i64> + use<>> {
        let last = self.range_end()?.unwrap_or(first);
        let bound = |term: Term| match self.store.terms.as_int(term) {
            Some(number @ 0..) => Ok(number),
            Some(number) => fail(format!("a range cannot include {number}")),
            None => fail(format!("a range needs a known int, not {}", self.store.describe(term))),
        };
        self.store.span(bound(first)?, bound(last)?)
    }

    fn range_list(&mut self) -> Result<Vec<i64>> {
        let mut numbers = Vec::new();
        self.separated(|parser| {
            let (span, first) = (parser.span(), parser.value(None)?);
            numbers.extend(parser.range_piece(first).at(span)?);
            parser.store.check_len(numbers.len() as u128)
        })?;
        Ok(numbers)
    }

    /// The bits between `open` and `close`, if `open` comes next; the one written last is first.
    pub(super) fn optional_bit_range(&mut self, open: Fixed, close: Fixed) -> Result<Vec<usize>> {
        let numbers = if self.at(open) { self.enclosed(open, close, Self::range_list)? } else { Vec::new() };
        Ok(numbers.into_iter().rev().map(|number| number as usize).collect())
    }

    /// The list that a `foreach` runs over.
    pub(super) fn loop_range(&mut self) -> Result<Term> {
        if self.at(Fixed::OpenBrace) {
            let numbers = self.enclosed(Fixed::OpenBrace, Fixed::CloseBrace, Self::range_list)?;
            return Ok(self.store.int_list(numbers.into_iter()));
        }
        let (span, first) = (self.span(), self.value(None)?);
        if self.store.types.element(self.type_of(first)).is_some() {
            return Ok(first);
        }
        let numbers = self.range_piece(first).at(span)?;
        Ok(self.store.int_list(numbers))
    }

    /// `value{...}`
    pub(super) fn bit_slice(&mut self, value: Term) -> Result<Term> {
        let indices = self.optional_bit_range(Fixed::OpenBrace, Fixed::CloseBrace)?;
        let width = self.store.terms.as_int(value).map(|_| 64).or(self.store.types.width(self.type_of(value)));
        if let Some(index) = indices.iter().find(|&&index| index >= width.unwrap_or(0)) {
            return fail(format!("{} has no bit {index}", self.store.describe(value)));
        }
        let bits: Operands = indices.into_iter().map(|index| self.store.bit_of(value, index)).collect();
        Ok(self.store.bits(&bits))
    }

    /// `list[...]`. One index without a comma gives an element; anything else gives a list.
    pub(super) fn list_slice(&mut self, list: Term) -> Result<Term> {
        let ty = self.type_of(list);
        let Some(element) = self.store.types.element(ty) else {
            return fail(format!("only a list can be indexed, not {}", self.store.describe(list)));
        };
        self.advance();
        let first = self.slice_piece()?;
        if self.type_of(first) == Type::INT && self.eat(Fixed::CloseBracket) {
            return self.build(Op::Element, element, 0, &[list, first]);
        }
        if !self.at(Fixed::CloseBracket) {
            self.expect(Fixed::Comma)?;
        }
        let mut indices = self.index_list(first);
        for piece in self.items(Fixed::CloseBracket, Self::slice_piece)? {
            let more = self.index_list(piece);
            indices = self.build(Op::ListConcat, Type::INT_LIST, 0, &[indices, more])?;
        }
        self.build(Op::Slice, ty, 0, &[list, indices])
    }

    fn index_list(&mut self, piece: Term) -> Term {
        if self.type_of(piece) == Type::INT { self.store.list(Type::INT, &[piece]) } else { piece }
    }

    /// An `int` or a `list<int>`.
    fn slice_piece(&mut self) -> Result<Term> {
        let (span, first) = (self.span(), self.value(None)?);
        let last = self.range_end()?;
        match (self.type_of(first), last.map(|last| (last, self.type_of(last)))) {
            (Type::INT | Type::INT_LIST, None) => Ok(first),
            (Type::INT, Some((last, Type::INT))) => self.build(Op::Span, Type::INT_LIST, 0, &[first, last]),
            _ => fail("an index must be an int, a range of ints or a list<int>"),
        }
        .at(span)
    }
}
