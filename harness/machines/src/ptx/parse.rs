//! Reads PTX text. A statement that makes no sense becomes an unknown instruction, which is a skip once it is reached.

use super::syntax::{Function, Inst, Module, Operand, Slot, Space, Type, Variable};

/// Directives that end with their line.
const LINE_DIRECTIVES: &[&str] = &[".loc", ".file", ".version", ".target", ".address_size"];
const MAX_NESTING: usize = 16;
const MAX_REGISTERS: usize = 1 << 20;

fn tokens(text: &str) -> Vec<&str> {
    let is_word = |c: char| c.is_ascii_alphanumeric() || "_$%.".contains(c);
    let mut tokens = Vec::new();
    for line in
        text.lines().filter(|line| !line.split_whitespace().next().is_some_and(|word| LINE_DIRECTIVES.contains(&word)))
    {
        let mut rest = line.split("//").next().unwrap_or_default().trim_start();
        while let Some(first) = rest.chars().next() {
            let word_end = |from: usize| rest[from..].find(|c| !is_word(c)).map_or(rest.len(), |len| from + len);
            let mut len = word_end(0).max(first.len_utf8());
            while rest[len..].starts_with("::") {
                len = word_end(len + 2);
            }
            tokens.push(&rest[..len]);
            rest = rest[len..].trim_start();
        }
    }
    tokens
}

pub(super) fn number(token: &str) -> Option<u128> {
    let token = token.strip_suffix('U').unwrap_or(token);
    match token.split_at_checked(2) {
        Some(("0x" | "0X", digits)) => u128::from_str_radix(digits, 16).ok(),
        Some(("0b" | "0B", digits)) => u128::from_str_radix(digits, 2).ok(),
        _ => u128::from_str_radix(token, if token.starts_with('0') { 8 } else { 10 }).ok(),
    }
}

enum Binding {
    /// The first register, and how many there are if the name is a prefix.
    Registers(usize, Option<usize>),
    Slot(Slot),
}

#[derive(Default)]
struct Parser<'a> {
    tokens: Vec<&'a str>,
    at: usize,
    module: Module<'a>,
    function: Function<'a>,
    /// The names in scope, innermost last.
    names: Vec<(&'a str, Binding)>,
}

pub(super) fn parse(text: &str) -> Module<'_> {
    let mut parser = Parser { tokens: tokens(text), ..Parser::default() };
    while parser.at < parser.tokens.len() {
        let start = parser.at;
        if parser.top_level().is_none() {
            parser.at = start + 1;
        }
    }
    parser.module
}

impl<'a> Parser<'a> {
    fn peek(&self) -> &'a str {
        self.tokens.get(self.at).copied().unwrap_or_default()
    }

    fn next(&mut self) -> Option<&'a str> {
        self.at += 1;
        self.tokens.get(self.at - 1).copied()
    }

    fn eat(&mut self, token: &str) -> bool {
        let found = self.peek() == token;
        self.at += usize::from(found);
        found
    }

    fn expect(&mut self, token: &str) -> Option<()> {
        self.eat(token).then_some(())
    }

    fn number(&mut self) -> Option<u64> {
        number(self.next()?)?.try_into().ok().filter(|&number| number < 1 << 40)
    }

    /// Items with commas between them, and `close` after them.
    fn list<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(item(self)?);
        }
        Some(items)
    }

    /// `None` for what needs no attention, such as linkage.
    fn top_level(&mut self) -> Option<()> {
        match self.next()? {
            kind @ (".func" | ".entry") => self.function(kind == ".entry"),
            ".alias" => {
                let (name, _, target) = (self.next()?, self.expect(",")?, self.next()?);
                self.module.aliases.push((name, target));
                Some(())
            }
            space => self.variable(Space::named(space.strip_prefix('.')?)?),
        }
    }

    /// What follows a state space, up to the initializer.
    fn declaration(&mut self, space: Space) -> Option<Variable<'a>> {
        let (mut ty, mut align, mut of_pointee) = (None, None, false);
        while let Some(word) = self.peek().strip_prefix('.') {
            self.at += 1;
            match word {
                "align" => align = self.number().filter(|align| !of_pointee && align.is_power_of_two()).or(align),
                "ptr" => of_pointee = true,
                "attribute" => self.at += 3,
                _ => ty = ty.or(Type::named(word)),
            }
        }
        let (ty, name, mut count) = (ty?, self.next()?, Some(1));
        if self.eat("[") {
            count = if self.peek() == "]" { None } else { Some(self.number()?) };
            self.expect("]")?;
        }
        Some(Variable { name, space, ty, align: align.unwrap_or(ty.bytes()), count, initializer: Vec::new() })
    }

    fn variable(&mut self, space: Space) -> Option<()> {
        let mut variable = self.declaration(space)?;
        if self.eat("=") {
            variable.initializer = match self.operand(0)? {
                Operand::List(values) => values,
                value => vec![value],
            };
        }
        self.expect(";")?;
        self.module.variables.push(variable);
        Some(())
    }

    /// A parameter or local variable, after its state space.
    fn slot(&mut self, parameter: bool) -> Option<Slot> {
        let variable = self.declaration(Space::Local)?;
        let size = variable.count.unwrap_or(0) * variable.ty.bytes();
        // llc declares a vector of i1 by its bits, but gives each lane a byte.
        let room = if parameter && size <= 16 { size * 8 } else { size };
        let slot = Slot { offset: self.function.frame_size.next_multiple_of(variable.align), size, room };
        self.function.frame_size = slot.offset + room;
        self.function.frame_align = self.function.frame_align.max(variable.align);
        self.names.push((variable.name, Binding::Slot(slot)));
        Some(slot)
    }

    fn parameters(&mut self) -> Option<Vec<Slot>> {
        let parameter = |parser: &mut Self| parser.expect(".param").and_then(|()| parser.slot(true));
        if self.eat("(") { self.list(")", parameter) } else { Some(Vec::new()) }
    }

    fn function(&mut self, kernel: bool) -> Option<()> {
        self.names.clear();
        self.function = Function { kernel, frame_align: 1, ..Function::default() };
        self.function.results = self.parameters()?;
        self.function.name = self.next()?;
        self.function.params = self.parameters()?;
        loop {
            match self.next()? {
                ";" => break,
                "{" => break self.body()?,
                directive @ (".reqntid" | ".maxntid") => {
                    let mut size = [self.number()? as u32, 1, 1];
                    for axis in &mut size[1..] {
                        *axis = if self.eat(",") { self.number()? as u32 } else { 1 };
                    }
                    self.function.threads = self.function.threads.filter(|_| directive == ".maxntid").or(Some(size));
                }
                _ => {}
            }
        }
        self.names.clear();
        self.module.functions.push(std::mem::take(&mut self.function));
        Some(())
    }

    fn body(&mut self) -> Option<()> {
        self.function.defined = true;
        let mut scopes = vec![0];
        while !scopes.is_empty() {
            let start = self.at;
            match self.next()? {
                "{" => scopes.push(self.names.len()),
                "}" => self.names.truncate(scopes.pop()?),
                first if self.statement(first).is_some() => {}
                first => {
                    self.at = start + self.tokens[start..].iter().position(|&token| token == ";")? + 1;
                    self.function.body.push(Inst { name: first, ..Inst::default() });
                }
            }
        }
        Some(())
    }

    fn statement(&mut self, first: &'a str) -> Option<()> {
        match first {
            ".reg" => self.registers(),
            ".param" | ".local" => self.slot(first == ".param").and_then(|_| self.expect(";")),
            ".shared" | ".global" | ".const" => self.variable(Space::named(&first[1..])?),
            ".pragma" | ".callprototype" | ".calltargets" => {
                while self.next()? != ";" {}
                Some(())
            }
            label if self.eat(":") => {
                if self.eat(".branchtargets") {
                    let targets = self.list(";", Self::next)?;
                    self.function.branch_tables.insert(label, targets);
                }
                self.function.labels.insert(label, self.function.body.len());
                Some(())
            }
            _ => self.instruction(first),
        }
    }

    fn registers(&mut self) -> Option<()> {
        let width = Type::named(self.next()?.strip_prefix('.')?)?.width();
        let declare = |parser: &mut Self| {
            let name = parser.next()?;
            let count = if parser.eat("<") { Some((parser.number()? as usize, parser.expect(">")?).0) } else { None };
            let (first, registers) = (parser.function.registers.len(), &mut parser.function.registers);
            registers.resize(Some(first + count.unwrap_or(1)).filter(|&total| total <= MAX_REGISTERS)?, width);
            parser.names.push((name, Binding::Registers(first, count)));
            Some(())
        };
        self.list(";", declare).map(drop)
    }

    fn instruction(&mut self, first: &'a str) -> Option<()> {
        let (guard, name) = if first == "@" { (Some(self.operand(0)?), self.next()?) } else { (None, first) };
        let mut parts = name.split('.');
        let mut inst = Inst { name, opcode: parts.next()?, guard, ..Inst::default() };
        parts.for_each(|part| Type::named(part).map_or_else(|| inst.modifiers.push(part), |ty| inst.types.push(ty)));
        inst.operands = self.list(";", |parser| parser.operand(0))?;
        self.function.body.push(inst);
        Some(())
    }

    fn operand(&mut self, depth: usize) -> Option<Operand<'a>> {
        let inner = |parser: &mut Self| if depth < MAX_NESTING { parser.operand(depth + 1) } else { None };
        let first = match self.next()? {
            "{" => Operand::List(self.list("}", inner)?),
            "(" => Operand::List(self.list(")", inner)?),
            "[" => (inner(self)?, self.expect("]")?).0,
            "-" => Operand::Integer(number(self.next()?)?.wrapping_neg()),
            "!" => match inner(self)? {
                Operand::Register(register) => Operand::Negated(register),
                _ => return None,
            },
            word if self.eat("(") => Operand::Apply(word, Box::new((inner(self)?, self.expect(")")?).0)),
            word => self.word(word)?,
        };
        if self.eat("|") {
            return Some(Operand::List(vec![first, inner(self)?]));
        } else if !self.eat("+") && self.peek() != "-" {
            return Some(first);
        }
        let Operand::Integer(offset) = inner(self)? else { return None };
        Some(Operand::Offset(Box::new(first), offset))
    }

    fn word(&self, word: &'a str) -> Option<Operand<'a>> {
        let bound = |(name, binding): &(&str, Binding)| match (word.strip_prefix(name)?, binding) {
            ("", &Binding::Slot(slot)) => Some(Operand::Slot(slot)),
            ("", &Binding::Registers(first, None)) => Some(Operand::Register(first)),
            (index, &Binding::Registers(first, Some(count))) => {
                index.parse().ok().filter(|&index: &usize| index < count).map(|index| Operand::Register(first + index))
            }
            _ => None,
        };
        match word.split_at_checked(2) {
            Some(("0f" | "0F", digits)) => Some(Operand::Float(u64::from_str_radix(digits, 16).ok()?, 32)),
            Some(("0d" | "0D", digits)) => Some(Operand::Float(u64::from_str_radix(digits, 16).ok()?, 64)),
            _ if word.starts_with(|c: char| c.is_ascii_digit()) => number(word).map(Operand::Integer),
            _ if !word.starts_with(|c: char| c.is_ascii_alphabetic() || "_$%".contains(c)) => None,
            _ => self.names.iter().rev().find_map(bound).or(Some(Operand::Name(word))),
        }
    }
}
