//! Statements other than the definitions of records.

use super::expand::{Entry, Loop};
use super::scope::{Scope, ScopeKind};
use super::{Defset, Let, Parser};
use crate::error::{Context, Result, fail};
use crate::lex::{Fixed, Token};
use crate::source::Span;
use crate::store::{Check, Op, Symbol, Term, Type};

impl Parser<'_> {
    pub(super) fn statement(&mut self) -> Result<()> {
        use Fixed::*;
        let span = self.span();
        let Token::Fixed(keyword) = self.token() else { return self.expected("a statement") };
        let rule: fn(&mut Self) -> Result<()> = match keyword {
            Class | Multiclass | Defset if self.multiclass.is_some() => {
                return fail(format!("a multiclass cannot contain a {}", keyword.text())).at(span);
            }
            Class | Multiclass if !self.loops.is_empty() => {
                return fail(format!("a foreach or if cannot contain a {}", keyword.text())).at(span);
            }
            Deftype if self.multiclass.is_some() && self.scopes.last().is_some_and(Scope::is_record) => {
                return fail("a multiclass cannot contain a deftype").at(span);
            }
            Class => Self::class,
            Def => Self::def,
            Multiclass => Self::multiclass,
            Defm => Self::defm,
            Defset => Self::defset,
            Deftype => Self::deftype,
            Defvar => Self::defvar,
            Foreach => Self::foreach,
            If => Self::conditional,
            Let => Self::let_block,
            Assert | Dump => {
                let check = self.check()?;
                return self.add_entry(Entry::Check(check));
            }
            _ => return self.expected("a statement"),
        };
        self.advance();
        let span = self.span();
        self.nested(rule).at(span)
    }

    /// Statements up to and including `}`.
    pub(super) fn statements(&mut self) -> Result<()> {
        while !self.eat(Fixed::CloseBrace) {
            self.statement()?;
        }
        Ok(())
    }

    /// One statement, or several in braces.
    fn block(&mut self, scope: ScopeKind) -> Result<()> {
        self.scoped(scope, |parser| if parser.eat(Fixed::OpenBrace) { parser.statements() } else { parser.statement() })
    }

    /// An `assert` or a `dump`, from its keyword on.
    pub(super) fn check(&mut self) -> Result<Check> {
        let is_assert = self.at(Fixed::Assert);
        self.advance();
        let span = self.span();
        let first = self.value(None)?;
        let check = if is_assert {
            self.expect(Fixed::Comma)?;
            Check { span, condition: Some(first), message: self.value(None)? }
        } else if self.store.terms[first].op == Op::Def {
            Check { span, condition: None, message: self.build(Op::Repr, Type::STRING, 0, &[first])? }
        } else {
            Check { span, condition: None, message: first }
        };
        self.expect(Fixed::Semicolon).map(|()| check)
    }

    pub(super) fn defvar(&mut self) -> Result<()> {
        let (span, name) = (self.span(), self.ident()?);
        let value = self.enclosed(Fixed::Equal, Fixed::Semicolon, |parser| parser.value(None))?;
        self.define_variable(name, value).at(span)
    }

    fn deftype(&mut self) -> Result<()> {
        let name = self.ident()?;
        if self.aliases.contains_key(&name) || self.store.classes.contains_key(&name) {
            return fail(format!("a type named '{}' already exists", self.text(name)));
        }
        let ty = self.enclosed(Fixed::Equal, Fixed::Semicolon, Self::ty)?;
        if self.store.types.is_record(ty) {
            return fail(format!("deftype cannot name the class '{}'", self.store.show_type(ty)));
        }
        self.aliases.insert(name, ty);
        Ok(())
    }

    fn defset(&mut self) -> Result<()> {
        let ty = self.ty()?;
        let Some(element) = self.store.types.element(ty) else { return fail("a defset must have a list type") };
        let name = self.ident()?;
        self.check_no_global(name)?;
        self.expect(Fixed::Equal)?;
        self.expect(Fixed::OpenBrace)?;
        self.defsets.push(Defset { element, members: Vec::new() });
        self.statements()?;
        let members = self.defsets.pop().map(|defset| defset.members).unwrap_or_default();
        self.globals.insert(name, self.store.list(element, &members));
        Ok(())
    }

    fn let_block(&mut self) -> Result<()> {
        let lets = self.separated(|parser| {
            let (span, name) = (parser.span(), parser.ident()?);
            let bits = parser.optional_bit_range(Fixed::Less, Fixed::Greater)?;
            parser.expect(Fixed::Equal)?;
            Ok(Let { span, name, bits, value: parser.value(None)? })
        })?;
        self.expect(Fixed::In)?;
        let outer = self.lets.len();
        self.lets.extend(lets);
        if self.at(Fixed::OpenBrace) { self.block(ScopeKind::Block) } else { self.statement() }?;
        self.lets.truncate(outer);
        Ok(())
    }

    fn foreach(&mut self) -> Result<()> {
        let (span, variable) = (self.span(), self.ident()?);
        self.expect(Fixed::Equal)?;
        let list = self.loop_range()?;
        let element = self.store.types.element(self.type_of(list)).unwrap_or(Type::INT);
        self.expect(Fixed::In)?;
        self.loop_body(span, Some((variable, element)), list)
    }

    fn loop_body(&mut self, span: Span, variable: Option<(Symbol, Type)>, list: Term) -> Result<()> {
        self.loops.push(Vec::new());
        self.block(variable.map_or(ScopeKind::Block, |(name, ty)| ScopeKind::Loop(name, ty)))?;
        let body = self.loops.pop().unwrap_or_default();
        self.add_entry(Entry::Loop(Loop { span, variable: variable.map(|(name, _)| name), list, body }))
    }

    fn conditional(&mut self) -> Result<()> {
        let (span, condition) = (self.span(), self.value(None)?);
        self.expect(Fixed::Then)?;
        let (once, never) = (self.store.list(Type::BIT, &[Term::bit(true)]), self.store.list(Type::BIT, &[]));
        let ty = self.type_of(once);
        let then = self.build(Op::If, ty, 0, &[condition, once, never])?;
        self.loop_body(span, None, then)?;
        if self.eat(Fixed::Else) {
            let otherwise = self.build(Op::If, ty, 0, &[condition, never, once])?;
            self.loop_body(span, None, otherwise)?;
        }
        Ok(())
    }
}
