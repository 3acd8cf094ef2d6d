//! Literals, names, and the suffixes that follow a value.

use super::Parser;
use crate::error::{Context, Result, fail};
use crate::lex::{Fixed, Token};
use crate::store::{Op, Operands, Symbol, Term, Type};

/// Where a value stands.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Value,
    /// In a record's name or after `#`: a word that names no local stands for itself, and `{` starts the body.
    Name,
}

impl Parser<'_> {
    /// A value. `wanted` gives empty lists their type, and is otherwise for the caller to enforce.
    pub(super) fn value(&mut self, wanted: Option<Type>) -> Result<Term> {
        self.nested(|parser| parser.suffixed(wanted, Mode::Value))
    }

    pub(super) fn name_value(&mut self, wanted: Option<Type>) -> Result<Term> {
        self.nested(|parser| parser.suffixed(wanted, Mode::Name))
    }

    /// A value other than `?`.
    pub(super) fn typed_value(&mut self, wanted: Option<Type>) -> Result<Term> {
        let span = self.span();
        self.value(wanted).and_then(require_type).at(span)
    }

    pub(super) fn at_end_of_name(&self) -> bool {
        matches!(self.token(), Token::Fixed(Fixed::Colon | Fixed::Semicolon | Fixed::OpenBrace))
    }

    fn suffixed(&mut self, wanted: Option<Type>, mode: Mode) -> Result<Term> {
        let span = self.span();
        let mut value = self.simple_value(wanted, mode).at(span)?;
        loop {
            let (token, span) = self.tokens[0];
            value = match token {
                Token::Fixed(Fixed::OpenBrace) if mode == Mode::Value => self.bit_slice(value),
                Token::Fixed(Fixed::OpenBracket) => self.list_slice(value),
                Token::Fixed(Fixed::Dot) => self.field_access(value),
                Token::Fixed(Fixed::Paste) => self.paste(value, wanted),
                _ => return Ok(value),
            }
            .at(span)?;
        }
    }

    fn simple_value(&mut self, wanted: Option<Type>, mode: Mode) -> Result<Term> {
        let token = self.token();
        let value = match token {
            Token::Ident(name) => return self.identifier(name, mode),
            Token::Operator(op) => return self.operator(op, wanted),
            Token::String(_) => return Ok(self.adjacent_strings()),
            Token::Fixed(Fixed::OpenBrace) => return self.bits_literal(),
            Token::Fixed(Fixed::OpenBracket) => return self.list_literal(wanted),
            Token::Fixed(Fixed::OpenParen) => {
                return self.enclosed(Fixed::OpenParen, Fixed::CloseParen, Self::dag_literal);
            }
            Token::Int(value) => self.store.terms.int(value),
            Token::Binary(value, width) => {
                let value = self.store.terms.int(value);
                let bits: Operands = (0..width as usize).map(|index| self.store.bit_of(value, index)).collect();
                self.store.bits(&bits)
            }
            Token::Code(text) => self.store.terms.text(Op::Code, text),
            Token::Fixed(word @ (Fixed::True | Fixed::False)) => self.store.terms.int((word == Fixed::True).into()),
            Token::Fixed(Fixed::Question) => Term::UNSET,
            _ => return self.expected("a value"),
        };
        self.advance();
        Ok(value)
    }

    fn adjacent_strings(&mut self) -> Term {
        let mut text = String::new();
        while let Token::String(part) = self.token() {
            text.push_str(self.text(part));
            self.advance();
        }
        self.store.string(&text)
    }

    fn identifier(&mut self, name: Symbol, mode: Mode) -> Result<Term> {
        let next = self.tokens[1].0;
        if next == Token::Fixed(Fixed::Less) {
            let (span, class) = (self.span(), self.class_name()?);
            let arguments = self.arguments(class)?;
            let number = class.index() as u64 | (self.store.instance_sites.len() as u64) << 32;
            self.store.instance_sites.push(span);
            return self.build(Op::Instance, self.store.records[class].ty, number, &arguments);
        }
        self.advance();
        // Before `=` it is the name of an argument.
        let is_label = next == Token::Fixed(Fixed::Equal);
        let found = match if is_label { None } else { self.local(name) } {
            None if is_label || mode == Mode::Name => Some(self.store.terms.text(Op::String, name)),
            local => local.or_else(|| self.global(name)).or_else(|| self.self_reference(name)),
        };
        found.map_or_else(|| fail(format!("'{}' is not defined", self.text(name))), Ok)
    }

    fn bits_literal(&mut self) -> Result<Term> {
        self.advance();
        let parts = if self.at(Fixed::CloseBrace) { Vec::new() } else { self.separated(|parser| parser.value(None))? };
        self.expect(Fixed::CloseBrace)?;
        let mut bits = Operands::new();
        for part in parts.into_iter().rev() {
            let node = self.store.terms[part];
            match self.store.types.width(node.ty).filter(|_| matches!(node.op, Op::Bits | Op::Var)) {
                Some(width) => bits.extend((0..width).map(|index| self.store.bit_of(part, index))),
                None => match self.store.coerce(part, Type::BIT) {
                    Some(bit) => bits.push(bit),
                    None => return fail(format!("expected a bit, found {}", self.store.describe(part))),
                },
            }
            self.store.check_len(bits.len() as u128)?;
        }
        Ok(self.store.bits(&bits))
    }

    fn list_literal(&mut self, wanted: Option<Type>) -> Result<Term> {
        self.advance();
        let wanted_element = wanted.and_then(|wanted| self.store.types.element(wanted));
        let items = self.items(Fixed::CloseBracket, |parser| parser.value(wanted_element))?;
        let mut element = self.common_type(&items)?;
        if self.at(Fixed::Less) {
            let stated = self.type_argument()?;
            self.check_convertible(element, stated)?;
            element = stated;
        }
        if element == Type::NONE {
            element = wanted_element.map_or_else(|| fail("this list needs a type, as in []<int>"), Ok)?;
        }
        let list = self.store.list(element, &items);
        self.check_result(self.type_of(list), wanted).map(|()| list)
    }

    /// The type that all of `values` convert to; `NONE` if they are all `?`.
    pub(super) fn common_type(&mut self, values: &[Term]) -> Result<Type> {
        values.iter().try_fold(Type::NONE, |common, &value| self.unify(common, value))
    }

    pub(super) fn unify(&mut self, ty: Type, value: Term) -> Result<Type> {
        let common = self.store.common_type(ty, self.type_of(value));
        common.map_or_else(
            || fail(format!("expected a '{}', found {}", self.store.show_type(ty), self.store.describe(value))),
            Ok,
        )
    }

    fn check_convertible(&mut self, found: Type, wanted: Type) -> Result<()> {
        if found == Type::NONE || self.store.is_convertible(found, wanted) {
            return Ok(());
        }
        fail(format!("expected a '{}', found a '{}'", self.store.show_type(wanted), self.store.show_type(found)))
    }

    pub(super) fn check_result(&mut self, found: Type, wanted: Option<Type>) -> Result<()> {
        wanted.map_or(Ok(()), |wanted| self.check_convertible(found, wanted))
    }

    fn dag_literal(&mut self) -> Result<Term> {
        let starts_operator = matches!(
            self.token(),
            Token::Ident(_)
                | Token::Operator(Op::Cast | Op::GetDagOperator)
                | Token::Fixed(Fixed::Question | Fixed::OpenBracket)
        );
        if !starts_operator {
            return self.expected("the dag's operator");
        }
        let mut pairs = vec![self.dag_argument()?];
        if !self.at(Fixed::CloseParen) {
            pairs.extend(self.separated(Self::dag_argument)?);
        }
        Ok(self.store.terms.dag(pairs.as_flattened()))
    }

    /// A value and its name, of which either may be left out.
    fn dag_argument(&mut self) -> Result<[Term; 2]> {
        let only_name = matches!(self.token(), Token::VarName(_));
        let value = if only_name { Term::UNSET } else { self.value(None)? };
        if !only_name && !self.eat(Fixed::Colon) {
            return Ok([value, Term::UNSET]);
        }
        let Token::VarName(name) = self.token() else { return self.expected("'$' and a name") };
        self.advance();
        Ok([value, self.store.terms.text(Op::String, name)])
    }

    fn field_access(&mut self, record: Term) -> Result<Term> {
        self.advance();
        let name = self.ident()?;
        let ty = match self.store.terms.as_def(record) {
            Some(def) => self.store.records[def].field(name).map(|field| field.ty),
            None => self.store.field_type(self.type_of(record), name),
        };
        let Some(ty) = ty else {
            return fail(format!("{} has no field '{}'", self.store.describe(record), self.text(name)));
        };
        self.build(Op::FieldOf, ty, name.0.into(), &[record])
    }

    fn paste(&mut self, left: Term, wanted: Option<Type>) -> Result<Term> {
        self.advance();
        let ty = self.type_of(require_type(left)?);
        if self.store.types.element(ty).is_some() {
            let Some(right) = (!self.at_end_of_name()).then(|| self.value(wanted)).transpose()? else {
                return Ok(left);
            };
            return self.build(Op::ListConcat, ty, 0, &[left, right]);
        }
        let right = if self.at_end_of_name() { self.store.string("") } else { require_type(self.name_value(None)?)? };
        let operands = [self.stringify(left)?, self.stringify(right)?];
        self.build(Op::StrConcat, Type::STRING, 0, &operands)
    }

    fn stringify(&mut self, value: Term) -> Result<Term> {
        if self.type_of(value) == Type::STRING { Ok(value) } else { self.build(Op::Cast, Type::STRING, 0, &[value]) }
    }
}

fn require_type(value: Term) -> Result<Term> {
    if value == Term::UNSET { fail("'?' has no type, so it cannot be used here") } else { Ok(value) }
}
