//! Numeric blocks: `[[#FORMAT, NAME: == EXPRESSION]]`. Values have any width.

use num_bigint::BigInt;

use crate::format::{Format, Specifier};
use crate::text::{Cursor, Fault, fault, lossy};
use crate::variables::{Name, Symbols, Value, Values, Variable, undefined};

/// Bounds the parser's recursion.
const MAX_NESTING: usize = 200;

#[derive(Clone, Copy)]
enum Operator {
    Add,
    Sub,
    Mul,
    Div,
    Min,
    Max,
}

enum Step {
    Literal(BigInt),
    Load { variable: Variable, at: usize },
    Apply(Operator),
}

/// An expression in postfix order.
pub(crate) struct Expression {
    steps: Vec<Step>,
}

pub(crate) struct NumericBlock {
    pub(crate) format: Format,
    pub(crate) defines: Option<Variable>,
    pub(crate) expression: Option<Expression>,
}

impl Expression {
    /// `None` for a division by zero. The error lists every undefined variable.
    pub(crate) fn evaluate(&self, symbols: &Symbols, values: &Values) -> Result<Option<BigInt>, Vec<Fault>> {
        let (mut stack, mut faults) = (Vec::<Option<BigInt>>::new(), Vec::new());
        for step in &self.steps {
            let value = match *step {
                Step::Literal(ref value) => Some(value.clone()),
                Step::Load { variable, at } => match values.get(variable) {
                    Some(Value::Number(value)) => Some(value.clone()),
                    _ => {
                        faults.push(undefined(at, symbols.name(variable)));
                        None
                    }
                },
                Step::Apply(operator) => {
                    let (right, left) = (stack.pop().flatten(), stack.pop().flatten());
                    left.zip(right).and_then(|(left, right)| operator.apply(left, right))
                }
            };
            stack.push(value);
        }
        if faults.is_empty() { Ok(stack.pop().flatten()) } else { Err(faults) }
    }
}

impl Operator {
    fn named(name: &[u8]) -> Option<Self> {
        Some(match name {
            b"add" => Self::Add,
            b"sub" => Self::Sub,
            b"mul" => Self::Mul,
            b"div" => Self::Div,
            b"min" => Self::Min,
            b"max" => Self::Max,
            _ => return None,
        })
    }

    fn apply(self, left: BigInt, right: BigInt) -> Option<BigInt> {
        match self {
            Self::Add => Some(left + right),
            Self::Sub => Some(left - right),
            Self::Mul => Some(left * right),
            Self::Div => left.checked_div(&right),
            Self::Min => Some(left.min(right)),
            Self::Max => Some(left.max(right)),
        }
    }
}

impl NumericBlock {
    /// Parses what stands between `[[#` and `]]`. Patterns from the command line have no `line`.
    pub(crate) fn parse(mut text: Cursor, symbols: &mut Symbols, line: Option<usize>) -> Result<Self, Fault> {
        // A comma after a parenthesis separates arguments.
        let has_format = text.rest().iter().find(|byte| b",(".contains(byte)) == Some(&b',');
        let specifier = has_format.then(|| text.split_off(b',')).flatten().map(Specifier::parse).transpose()?;
        let name = text.split_off(b':');
        text.skip_blanks();
        let constrained = text.eat("==");
        text.skip_blanks();
        text.drop_trailing_blanks();
        if constrained && text.is_done() {
            return text.fault("a constraint needs an expression");
        }
        let mut parser = Parser { text, symbols, line, steps: Vec::new(), conflict: None, depth: 0 };
        let implied = if text.is_done() { None } else { parser.sum(b"")? };
        let Parser { steps, conflict, .. } = parser;
        let format = specifier.unwrap_or_default().resolve(conflict.map_or(Ok(implied), Err))?;
        let defines = name.map(|name| symbols.define_number(name, format, line)).transpose()?;
        Ok(Self { format, defines, expression: (!steps.is_empty()).then_some(Expression { steps }) })
    }

    /// Parses the older spellings `[[@LINE]]`, `[[@LINE+1]]` and `[[@LINE-1]]`.
    pub(crate) fn parse_line_offset(text: Cursor, symbols: &mut Symbols, line: Option<usize>) -> Result<Self, Fault> {
        let mut parser = Parser { text, symbols, line, steps: Vec::new(), conflict: None, depth: 0 };
        let name = Name::parse(&mut parser.text)?;
        if parser.text.sees("(") {
            return fault(name.at, "a function call needs [[#...]]");
        }
        parser.variable(name)?;
        if !parser.text.is_done() {
            let operator = parser.operator()?;
            parser.literal(false)?;
            parser.steps.push(Step::Apply(operator));
        }
        if !parser.text.is_done() {
            return parser.text.fault("unexpected characters at end of expression");
        }
        Ok(Self { format: Format::default(), defines: None, expression: Some(Expression { steps: parser.steps }) })
    }
}

/// Each rule appends its steps and returns the format that its variables imply.
struct Parser<'a> {
    text: Cursor<'a>,
    symbols: &'a mut Symbols,
    line: Option<usize>,
    steps: Vec<Step>,
    /// An error only if the block names no format of its own.
    conflict: Option<Fault>,
    depth: usize,
}

type Implied = Result<Option<Format>, Fault>;

impl Parser<'_> {
    /// Operands joined by `+` and `-`, up to the end or one of `closers`.
    fn sum(&mut self, closers: &[u8]) -> Implied {
        if self.depth == MAX_NESTING {
            return self.text.fault(format!("the expression nests deeper than {MAX_NESTING} levels"));
        }
        self.depth += 1;
        let start = self.text.at;
        let mut format = self.operand()?;
        loop {
            self.text.skip_blanks();
            if self.text.peek().is_none_or(|byte| closers.contains(&byte)) {
                self.depth -= 1;
                return Ok(format);
            }
            let operator = self.operator()?;
            let right = self.operand()?;
            format = self.apply(operator, format, right, start);
        }
    }

    fn apply(&mut self, operator: Operator, left: Option<Format>, right: Option<Format>, at: usize) -> Option<Format> {
        if left.zip(right).is_some_and(|(left, right)| left != right) {
            let message = "the operands have different formats, so the expression needs a format specifier".to_owned();
            self.conflict.get_or_insert(Fault { at, message });
        }
        self.steps.push(Step::Apply(operator));
        left.or(right)
    }

    fn operator(&mut self) -> Result<Operator, Fault> {
        let at = self.text.at;
        match self.text.bump() {
            Some(b'+') => Ok(Operator::Add),
            Some(b'-') => Ok(Operator::Sub),
            _ => fault(at, format!("unsupported operation '{}'", lossy(self.text.since(at)))),
        }
    }

    fn operand(&mut self) -> Implied {
        self.text.skip_blanks();
        if self.text.eat("(") {
            let format = self.sum(b")")?;
            return if self.text.eat(")") { Ok(format) } else { self.text.fault("missing ')'") };
        }
        let Ok(name) = Name::parse(&mut self.text) else { return self.literal(true) };
        self.text.skip_blanks();
        if self.text.eat("(") { self.call(name) } else { self.variable(name) }
    }

    fn variable(&mut self, name: Name) -> Implied {
        if name.is_pseudo() && name.text != b"@LINE" {
            return fault(name.at, format!("invalid pseudo numeric variable '{}'", lossy(name.text)));
        }
        if let Some(line) = self.line.filter(|_| name.is_pseudo()) {
            self.steps.push(Step::Literal(line.into()));
            return Ok(Some(Format::default()));
        }
        let (variable, format) = self.symbols.use_number(name, self.line)?;
        self.steps.push(Step::Load { variable, at: name.at });
        Ok(Some(format))
    }

    fn literal(&mut self, any_radix: bool) -> Implied {
        let start = self.text;
        let negative = self.text.eat("-");
        let (radix, prefix) = match self.text.rest() {
            _ if !any_radix => (10, 0),
            [b'0', b'x' | b'X', ..] => (16, 2),
            [b'0', b'b' | b'B', ..] => (2, 2),
            [b'0', b'o', ..] => (8, 2),
            [b'0', b'0'..=b'9', ..] => (8, 1),
            _ => (10, 0),
        };
        self.text.at += prefix;
        let digits = self.text.take_while(|byte| char::from(byte).is_digit(radix));
        let Some(value) = BigInt::parse_bytes(digits, radix) else {
            return start.fault(if start.is_done() { "missing operand in expression" } else { "invalid operand" });
        };
        self.steps.push(Step::Literal(if negative { -value } else { value }));
        Ok(None)
    }

    fn call(&mut self, name: Name) -> Implied {
        let Some(operator) = Operator::named(name.text) else {
            return fault(name.at, format!("call to undefined function '{}'", lossy(name.text)));
        };
        let mut formats = Vec::new();
        self.text.skip_blanks();
        while !(self.text.is_done() || formats.is_empty() && self.text.sees(")")) {
            if self.text.sees(",") || self.text.sees(")") {
                return self.text.fault("missing argument");
            }
            formats.push(self.sum(b",)")?);
            if !self.text.eat(",") {
                break;
            }
            self.text.skip_blanks();
        }
        match formats[..] {
            _ if !self.text.eat(")") => self.text.fault("missing ')' at end of call"),
            [left, right] => Ok(self.apply(operator, left, right, self.text.at)),
            _ => fault(name.at, format!("'{}' takes 2 arguments but {} given", lossy(name.text), formats.len())),
        }
    }
}
