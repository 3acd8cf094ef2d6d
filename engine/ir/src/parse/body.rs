//! The body of a function: its blocks, and the names of its values.

use cranelift_entity::{EntityRef, PrimaryMap};
use rustc_hash::FxHashMap;

use super::lexer::Ident;
use super::{Name, Parser, Result, Token, fail};
use crate::{Block, BlockId, Function, Inst, InstId, InstKind, Position, TypeId, Value};

/// A value that is used before its definition stands in as the parameter `FORWARD + index`.
const FORWARD: u32 = 1 << 31;

/// What a local name stands for. Values and blocks share one name space.
#[derive(Clone, Copy)]
enum Local {
    Value(Value, TypeId),
    /// A provisional id, in the order of first mention.
    Block(BlockId),
}

/// The first use of something, and its definition once that has been seen.
struct Pending<T> {
    first_use: Position,
    definition: Option<T>,
}

impl<T> Pending<T> {
    fn is_defined(&self) -> bool {
        self.definition.is_some()
    }
}

/// The state for one function. It is kept between functions for the sake of its allocations.
#[derive(Default)]
pub(super) struct Body<'a> {
    /// Indexed by number, while numbers are dense. Compilers' output has few other names.
    numbered: Vec<Option<Local>>,
    named: FxHashMap<Name<'a>, Local>,
    next_number: u32,
    forward_values: Vec<Pending<Value>>,
    blocks: PrimaryMap<BlockId, Pending<BlockId>>,
    insts: Vec<Inst>,
    /// Those that name blocks, or that may use a value before its definition.
    unfinished: Vec<usize>,
    has_forward_use: bool,
}

impl<'a> Body<'a> {
    const DENSE_NUMBERS: u32 = 1 << 20;

    pub(super) fn reset(&mut self) {
        self.numbered.clear();
        self.named.clear();
        self.next_number = 0;
        self.forward_values.clear();
        self.blocks.clear();
        self.unfinished.clear();
    }

    #[inline(always)]
    fn get(&self, name: &Name<'a>) -> Option<Local> {
        match *name {
            Name::Number(number @ ..Self::DENSE_NUMBERS) => *self.numbered.get(number as usize)?,
            _ => self.named.get(name).copied(),
        }
    }

    #[inline(always)]
    fn set(&mut self, name: Name<'a>, local: Local) {
        match name {
            Name::Number(number @ ..Self::DENSE_NUMBERS) => {
                if self.numbered.len() <= number as usize {
                    self.numbered.resize(number as usize + 64, None);
                }
                self.numbered[number as usize] = Some(local);
            }
            _ => _ = self.named.insert(name, local),
        }
    }

    /// The name of a definition: unnamed ones take the next number. Numbers may leave gaps, but must ascend.
    #[inline(always)]
    fn claim(&mut self, name: Option<Name<'a>>, position: Position) -> Result<Name<'a>> {
        let name = name.filter(|name| name.text() != Some("")).unwrap_or(Name::Number(self.next_number));
        if let Name::Number(number) = name {
            if number < self.next_number {
                return fail(position, format!("expected the number %{} or a greater one", self.next_number));
            }
            self.next_number = number + 1;
        }
        Ok(name)
    }

    fn block(&mut self, name: &Name<'a>, position: Position) -> Result<BlockId> {
        match self.get(name) {
            Some(Local::Block(id)) => Ok(id),
            Some(Local::Value(..)) => fail(position, format!("'%{name}' is a value, not a block")),
            None => {
                let id = self.blocks.push(Pending { first_use: position, definition: None });
                self.set(name.clone(), Local::Block(id));
                Ok(id)
            }
        }
    }

    /// An error for the first name that was used and never defined.
    fn check_defined(&self) -> Result<()> {
        if self.forward_values.iter().all(Pending::is_defined) && self.blocks.values().all(Pending::is_defined) {
            return Ok(());
        }
        let first_use = |local| match local {
            Local::Value(Value::Param(index @ FORWARD..), _) => {
                Some(self.forward_values[(index - FORWARD) as usize].first_use)
            }
            Local::Block(id) if self.blocks[id].definition.is_none() => Some(self.blocks[id].first_use),
            _ => None,
        };
        let numbered =
            (0..).zip(&self.numbered).filter_map(|(n, local)| Some((first_use((*local)?)?, Name::Number(n))));
        let named = self.named.iter().filter_map(|(name, &local)| Some((first_use(local)?, name.clone())));
        let first = numbered.chain(named).min_by_key(|(position, _)| *position);
        first.map_or(Ok(()), |(position, name)| fail(position, format!("'%{name}' is not defined")))
    }

    fn patch(&self, kind: &mut InstKind) {
        let place = |block: &mut BlockId| *block = self.blocks[*block].definition.unwrap_or(*block);
        kind.for_each_successor_mut(place);
        if let InstKind::Phi(incoming) = kind {
            incoming.iter_mut().for_each(|(block, _)| place(block));
        }
        kind.for_each_operand_mut(|value| {
            if let Value::Param(index @ FORWARD..) = *value {
                *value = self.forward_values[(index - FORWARD) as usize].definition.unwrap_or(*value);
            }
        });
    }
}

impl<'a> Parser<'a> {
    /// A value of a known type.
    #[inline]
    pub(super) fn value(&mut self, ty: TypeId) -> Result<Value> {
        match self.token {
            Token::Local(Ident::Number(number))
                if let Some(&Some(Local::Value(value, found))) = self.body.numbered.get(number as usize)
                    && found == ty =>
            {
                self.body.has_forward_use |= matches!(value, Value::Param(FORWARD..));
                self.advance();
                Ok(value)
            }
            Token::Local(ident) => self.local_value(ident, ty),
            _ => self.constant(ty).map(Value::Const),
        }
    }

    #[inline(never)]
    fn local_value(&mut self, ident: Ident<'a>, ty: TypeId) -> Result<Value> {
        let position = self.position();
        let name = self.name(ident)?;
        let local = self.body.get(&name);
        self.body.has_forward_use |= matches!(local, None | Some(Local::Value(Value::Param(FORWARD..), _)));
        match local {
            Some(Local::Value(value, found)) if found == ty => Ok(value),
            Some(Local::Value(_, found)) => self.wrong_type(&name, found, ty, position),
            Some(Local::Block(_)) => self.wrong_type(&name, TypeId::LABEL, ty, position),
            None => {
                let value = Value::Param(FORWARD + self.body.forward_values.len() as u32);
                self.body.forward_values.push(Pending { first_use: position, definition: None });
                self.body.set(name, Local::Value(value, ty));
                Ok(value)
            }
        }
    }

    fn wrong_type<T>(&self, name: &Name<'a>, defined: TypeId, used: TypeId, position: Position) -> Result<T> {
        fail(position, format!("'%{name}' has type '{}', but is used as '{}'", self.show(defined), self.show(used)))
    }

    /// `%block`
    pub(super) fn block(&mut self) -> Result<BlockId> {
        let position = self.position();
        let Token::Local(ident) = self.token else { return self.expected("a block") };
        let name = self.name(ident)?;
        self.body.block(&name, position)
    }

    /// `label %block`
    pub(super) fn label(&mut self) -> Result<BlockId> {
        self.expect_word("label")?;
        self.block()
    }

    /// Binds a name to a value, and returns the name to keep.
    fn define(&mut self, name: Option<Name<'a>>, value: Value, ty: TypeId, at: Position) -> Result<Option<Box<str>>> {
        let name = self.body.claim(name, at)?;
        match self.body.get(&name) {
            None => {}
            Some(Local::Value(Value::Param(index @ FORWARD..), used)) => {
                let pending = &mut self.body.forward_values[(index - FORWARD) as usize];
                pending.definition = Some(value);
                if used != ty {
                    let first_use = pending.first_use;
                    return self.wrong_type(&name, ty, used, first_use);
                }
            }
            Some(Local::Block(_)) => return fail(at, format!("'%{name}' is already the name of a block")),
            Some(Local::Value(..)) => return fail(at, format!("'%{name}' is defined twice")),
        }
        let text = name.text().map(Box::from);
        self.body.set(name, Local::Value(value, ty));
        Ok(text)
    }

    #[inline]
    fn optional_local(&mut self) -> Result<Option<Name<'a>>> {
        if let Token::Local(ident) = self.token { self.name(ident).map(Some) } else { Ok(None) }
    }

    pub(super) fn parameter_name(&mut self, index: usize, ty: TypeId) -> Result<Option<Box<str>>> {
        let position = self.position();
        let name = self.optional_local()?;
        self.define(name, Value::Param(index as u32), ty, position)
    }

    /// Reads from `{` through `}`, and returns the numbers of the unnamed blocks.
    pub(super) fn function_body(&mut self, function: &mut Function) -> Result<Vec<(u32, BlockId)>> {
        self.expect(b'{')?;
        let mut numbered = Vec::new();
        loop {
            let position = self.position();
            let label = if let Token::Label(ident) = self.token { Some(self.name(ident)?) } else { None };
            let name = self.body.claim(label, position)?;
            let provisional = self.body.block(&name, position)?;
            let id = function.blocks.next_key();
            if self.body.blocks[provisional].definition.replace(id).is_some() {
                return fail(position, format!("'%{name}' is defined twice"));
            }
            if let Name::Number(number) = name {
                numbered.push((number, id));
            }
            let first = self.body.insts.len();
            while !self.statement()? {}
            let insts = (first..self.body.insts.len()).map(InstId::new).collect();
            function.blocks.push(Block { name: name.text().map(Box::from), insts });
            while let Token::Word("uselistorder" | "uselistorder_bb") = self.token {
                self.skip_line()?;
            }
            if self.eat(b'}') {
                break;
            }
        }
        self.body.check_defined()?;
        let mut insts = Vec::with_capacity(self.body.insts.len());
        insts.append(&mut self.body.insts);
        self.body.unfinished.iter().for_each(|&index| self.body.patch(&mut insts[index].kind));
        function.insts = insts.into();
        Ok(numbered)
    }

    /// Reads one instruction or debug record, and says whether it ends the block.
    fn statement(&mut self) -> Result<bool> {
        if let Token::DebugRecord = self.token {
            self.advance();
            return self.skip_parenthesized().map(|_| false);
        }
        let position = self.position();
        let name = self.optional_local()?;
        if name.is_some() {
            self.expect(b'=')?;
        }
        let parsed = self.instruction()?;
        let mut metadata = Default::default();
        while self.eat(b',') || self.after_comma {
            self.after_comma = false;
            if !self.attachment(&mut metadata)? {
                return self.expected("metadata after ','");
            }
        }
        let Some((kind, flags, ty)) = parsed else { return Ok(false) };
        let name = match (ty, name) {
            (TypeId::VOID, None) => None,
            (TypeId::VOID, Some(_)) => return fail(position, "an instruction without a result cannot have a name"),
            (_, name) => self.define(name, Value::Inst(InstId::new(self.body.insts.len())), ty, position)?,
        };
        let is_terminator = kind.is_terminator();
        if std::mem::take(&mut self.body.has_forward_use) || is_terminator || matches!(kind, InstKind::Phi(_)) {
            self.body.unfinished.push(self.body.insts.len());
        }
        self.body.insts.push(Inst { kind, ty, flags, name, metadata, position });
        Ok(is_terminator)
    }

    /// Consumes a comma, and says whether an operand follows it rather than the instruction's metadata.
    #[inline]
    pub(super) fn more_operands(&mut self) -> bool {
        let comma = self.eat(b',');
        self.after_comma |= comma && matches!(self.token, Token::MetaName(_));
        comma && !self.after_comma
    }
}
