//! The assembler's expressions.

/// The value of a name, given its `@` suffixes as in `rel32@lo`, and the constant that is added to it.
pub(super) type Resolve<'a> = dyn FnMut(&str, &str, i64) -> Option<i64> + 'a;

type Operator = (&'static str, u8, fn(i64, i64) -> Option<i64>);

/// With GNU precedence. An operator comes before any that is a prefix of it.
const OPERATORS: [Operator; 16] = [
    ("||", 1, |a, b| Some((a != 0 || b != 0).into())),
    ("&&", 2, |a, b| Some((a != 0 && b != 0).into())),
    ("<<", 6, |a, b| a.checked_shl(b.try_into().ok()?)),
    (">>", 6, |a, b| a.checked_shr(b.try_into().ok()?)),
    ("==", 3, |a, b| Some(-i64::from(a == b))),
    ("!=", 3, |a, b| Some(-i64::from(a != b))),
    ("<", 3, |a, b| Some(-i64::from(a < b))),
    (">", 3, |a, b| Some(-i64::from(a > b))),
    ("+", 4, |a, b| Some(a.wrapping_add(b))),
    ("-", 4, |a, b| Some(a.wrapping_sub(b))),
    ("|", 5, |a, b| Some(a | b)),
    ("&", 5, |a, b| Some(a & b)),
    ("^", 5, |a, b| Some(a ^ b)),
    ("*", 6, |a, b| Some(a.wrapping_mul(b))),
    ("/", 6, i64::checked_div),
    ("%", 6, i64::checked_rem),
];
const MAX_NESTING: u32 = 200;

pub(super) fn evaluate(text: &str, resolve: &mut Resolve<'_>) -> Option<i64> {
    let mut parser = Parser { rest: text, resolve, nesting: 0 };
    parser.binary(0).filter(|_| parser.rest.trim().is_empty())
}

/// A decimal or hexadecimal number.
pub(super) fn number(text: &str) -> Option<i64> {
    match text.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok().map(|value| value as i64),
        None => text.parse::<i128>().ok().map(|value| value as i64),
    }
}

/// Splits off a leading name, which may be in quotes.
pub(super) fn split_name(text: &str) -> (&str, &str) {
    if let Some(parts) = text.strip_prefix('"').and_then(|quoted| quoted.split_once('"')) {
        return parts;
    }
    text.split_at(text.find(|c: char| !c.is_alphanumeric() && !"_.$".contains(c)).unwrap_or(text.len()))
}

struct Parser<'a, 'r> {
    rest: &'a str,
    resolve: &'a mut Resolve<'r>,
    nesting: u32,
}

impl Parser<'_, '_> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn binary(&mut self, above: u8) -> Option<i64> {
        let mut value = self.nested()?;
        while let Some(&(token, precedence, apply)) =
            OPERATORS.iter().find(|(token, ..)| self.rest.trim_start().starts_with(token))
            && precedence > above
        {
            self.eat(token);
            value = apply(value, self.binary(precedence)?)?;
        }
        Some(value)
    }

    fn nested(&mut self) -> Option<i64> {
        self.nesting += 1;
        let value = if self.nesting < MAX_NESTING { self.unary() } else { None };
        self.nesting -= 1;
        value
    }

    fn unary(&mut self) -> Option<i64> {
        if self.eat("-") {
            return self.nested().map(i64::wrapping_neg);
        } else if self.eat("~") {
            return self.nested().map(|value| !value);
        } else if self.eat("(") {
            return self.binary(0).filter(|_| self.eat(")"));
        }
        let text = self.rest.trim_start();
        let (name, rest) = split_name(text);
        self.rest = rest;
        if text.starts_with(|c: char| c.is_ascii_digit()) {
            number(name)
        } else if self.eat("(") {
            self.call(name)
        } else if self.eat("@") {
            let (suffixes, rest) = self.rest.split_at(self.rest.find(['+', '-', ')']).unwrap_or(self.rest.len()));
            self.rest = rest;
            let addend = if self.eat("+") || rest.starts_with('-') { self.binary(0)? } else { 0 };
            (self.resolve)(name, suffixes, addend)
        } else {
            (self.resolve)(name, "", 0)
        }
    }

    /// The functions with which compilers count registers.
    fn call(&mut self, name: &str) -> Option<i64> {
        let mut args = vec![self.binary(0)?];
        while self.eat(",") {
            args.push(self.binary(0)?);
        }
        self.eat(")").then_some(())?;
        match (name, &args[..]) {
            ("max" | "totalnumvgprs", _) => args.into_iter().max(),
            ("or", _) => args.into_iter().reduce(|a, b| a | b),
            ("alignto", &[value, step]) => Some((value as u64).checked_next_multiple_of(step as u64)? as i64),
            // At most VCC, the XNACK mask and the flat scratch base. Nothing here depends on the number of SGPRs.
            ("extrasgprs", _) => Some(6),
            _ => None,
        }
    }
}
