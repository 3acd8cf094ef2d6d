//! The parser. It checks types and evaluates as it reads, because what a name means depends on what came before.

mod expand;
mod multiclasses;
mod operators;
mod ranges;
mod records;
mod scope;
mod signatures;
mod statements;
mod values;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use self::expand::Entry;
use self::scope::Scope;
use crate::error::{Result, fail_at};
use crate::eval::Phase;
use crate::lex::{Fixed, Token};
use crate::limits;
use crate::source::Span;
use crate::store::{Op, RecordData, RecordId, Store, Symbol, Term, Type};

/// Evaluates a whole description into `store`.
pub(crate) fn parse(tokens: &[(Token, Span)], store: &mut Store) -> Result<()> {
    let mut parser = Parser {
        tokens,
        depth: 0,
        draft: store.records.push(RecordData::default()),
        store,
        record: None,
        multiclass: None,
        scopes: Vec::new(),
        globals: FxHashMap::default(),
        aliases: FxHashMap::default(),
        multiclasses: FxHashMap::default(),
        bodies: FxHashMap::default(),
        lets: Vec::new(),
        loops: Vec::new(),
        defsets: Vec::new(),
    };
    while parser.token() != Token::End {
        parser.statement()?;
    }
    Ok(())
}

/// One assignment of an enclosing `let ... in`.
struct Let {
    span: Span,
    name: Symbol,
    bits: Vec<usize>,
    value: Term,
}

struct Defset {
    element: Type,
    members: Vec<Term>,
}

struct Parser<'a> {
    /// What is left to read. It always holds the final `End`.
    tokens: &'a [(Token, Span)],
    depth: usize,
    store: &'a mut Store,
    /// The slot in which a def is kept while its body is read.
    draft: RecordId,
    /// The class or def being read.
    record: Option<RecordId>,
    /// The multiclass being read. It is a record with a template and no fields.
    multiclass: Option<RecordId>,
    scopes: Vec<Scope>,
    /// Top-level `defvar`s and `defset`s.
    globals: FxHashMap<Symbol, Term>,
    aliases: FxHashMap<Symbol, Type>,
    multiclasses: FxHashMap<Symbol, RecordId>,
    bodies: FxHashMap<RecordId, Rc<Vec<Entry>>>,
    lets: Vec<Let>,
    /// The bodies so far of the enclosing `foreach` and `if` statements.
    loops: Vec<Vec<Entry>>,
    defsets: Vec<Defset>,
}

impl Parser<'_> {
    fn token(&self) -> Token {
        self.tokens[0].0
    }

    fn span(&self) -> Span {
        self.tokens[0].1
    }

    fn advance(&mut self) {
        if self.tokens.len() > 1 {
            self.tokens = &self.tokens[1..];
        }
    }

    fn at(&self, fixed: Fixed) -> bool {
        self.token() == Token::Fixed(fixed)
    }

    fn eat(&mut self, fixed: Fixed) -> bool {
        let found = self.at(fixed);
        if found {
            self.advance();
        }
        found
    }

    fn expect(&mut self, fixed: Fixed) -> Result<()> {
        if self.eat(fixed) { Ok(()) } else { self.expected(&format!("'{}'", fixed.text())) }
    }

    #[cold]
    fn expected<T>(&self, what: &str) -> Result<T> {
        let found = match self.token() {
            Token::Ident(name) => format!("'{}'", self.text(name)),
            Token::Fixed(fixed) => format!("'{}'", fixed.text()),
            Token::Int(_) | Token::Binary(..) => "a number".into(),
            Token::String(_) | Token::Code(_) => "a string".into(),
            Token::VarName(name) => format!("'${}'", self.text(name)),
            Token::Operator(op) => format!("'!{}'", op.name()),
            Token::End => "the end of the file".into(),
        };
        fail_at(self.span(), format!("expected {what}, found {found}"))
    }

    fn text(&self, symbol: Symbol) -> &str {
        &self.store.symbols[symbol]
    }

    fn ident(&mut self) -> Result<Symbol> {
        let Token::Ident(name) = self.token() else { return self.expected("a name") };
        self.advance();
        Ok(name)
    }

    /// One or more items with commas between them.
    fn separated<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(Fixed::Comma) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Any number of items, with an optional last comma, through `close`.
    fn items<T>(&mut self, close: Fixed, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if !self.at(close) && !self.eat(Fixed::Comma) {
                return self.expected(&format!("',' or '{}'", close.text()));
            }
        }
        Ok(items)
    }

    fn enclosed<T>(&mut self, open: Fixed, close: Fixed, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect(open)?;
        let value = inner(self)?;
        self.expect(close).map(|()| value)
    }

    fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == limits::NESTING {
            return fail_at(self.span(), format!("nested more than {} levels deep", limits::NESTING));
        }
        self.depth += 1;
        let result = inner(self);
        self.depth -= 1;
        result
    }

    fn type_of(&self, term: Term) -> Type {
        self.store.terms[term].ty
    }

    fn build(&mut self, op: Op, ty: Type, number: u64, operands: &[Term]) -> Result<Term> {
        let phase = if self.record.is_some() { Phase::Draft } else { Phase::Open };
        self.store.build(op, ty, number, operands, phase)
    }

    fn ty(&mut self) -> Result<Type> {
        let (token, span) = self.tokens[0];
        let ty = match token {
            Token::Fixed(Fixed::Bit) => Type::BIT,
            Token::Fixed(Fixed::Int) => Type::INT,
            Token::Fixed(Fixed::String | Fixed::Code) => Type::STRING,
            Token::Fixed(Fixed::Dag) => Type::DAG,
            Token::Fixed(Fixed::Bits) => {
                self.advance();
                return self
                    .enclosed(Fixed::Less, Fixed::Greater, Self::width)
                    .map(|width| self.store.types.bits(width));
            }
            Token::Fixed(Fixed::List) => {
                self.advance();
                return self.type_argument().map(|element| self.store.types.list(element));
            }
            Token::Ident(name) => match (self.aliases.get(&name), self.store.classes.get(&name)) {
                (Some(&ty), _) => ty,
                (_, Some(&class)) => self.store.records[class].ty,
                _ => return fail_at(span, format!("no class or type is named '{}'", self.text(name))),
            },
            _ => return self.expected("a type"),
        };
        self.advance();
        Ok(ty)
    }

    /// `<type>`
    fn type_argument(&mut self) -> Result<Type> {
        self.enclosed(Fixed::Less, Fixed::Greater, |parser| parser.nested(Self::ty))
    }

    fn width(&mut self) -> Result<usize> {
        match self.token() {
            Token::Int(width) if (0..=limits::BITS_WIDTH as i64).contains(&width) => {
                self.advance();
                Ok(width as usize)
            }
            _ => self.expected(&format!("a width from 0 to {}", limits::BITS_WIDTH)),
        }
    }
}
