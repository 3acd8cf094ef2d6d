//! Variable names, resolved to dense indices while parsing, and their values while matching.

use num_bigint::BigInt;
use rustc_hash::FxHashMap;

use crate::format::Format;
use crate::text::{Cursor, Fault, fault, is_name_byte, lossy};

/// A name as written, with its `$` or `@`.
#[derive(Clone, Copy)]
pub(crate) struct Name<'a> {
    pub(crate) text: &'a [u8],
    pub(crate) at: usize,
}

impl<'a> Name<'a> {
    pub(crate) fn parse(text: &mut Cursor<'a>) -> Result<Self, Fault> {
        let (at, mut ahead) = (text.at, *text);
        let _ = ahead.eat("$") || ahead.eat("@");
        match ahead.take_while(is_name_byte).first() {
            None if ahead.is_done() => ahead.fault("empty variable name"),
            None | Some(b'0'..=b'9') => fault(at, "invalid variable name"),
            Some(_) => {
                *text = ahead;
                Ok(Self { text: ahead.since(at), at })
            }
        }
    }

    pub(crate) fn is_pseudo(self) -> bool {
        self.text.starts_with(b"@")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Variable(usize);

/// What the file has said about a name so far. One name cannot be both a string and a number.
struct Symbol {
    name: String,
    defined_as_string: bool,
    /// Set by the first numeric use or definition.
    format: Option<Format>,
    /// The line of that first mention, if it was a definition.
    defined_on: Option<usize>,
}

#[derive(Default)]
pub(crate) struct Symbols {
    by_name: FxHashMap<Box<[u8]>, Variable>,
    symbols: Vec<Symbol>,
}

impl Symbols {
    pub(crate) fn intern(&mut self, name: Name) -> Variable {
        if let Some(&variable) = self.by_name.get(name.text) {
            return variable;
        }
        let variable = Variable(self.symbols.len());
        self.by_name.insert(name.text.into(), variable);
        let name = lossy(name.text).into_owned();
        self.symbols.push(Symbol { name, defined_as_string: false, format: None, defined_on: None });
        variable
    }

    pub(crate) fn name(&self, variable: Variable) -> &str {
        &self.symbols[variable.0].name
    }

    pub(crate) fn define_string(&mut self, name: Name) -> Result<Variable, Fault> {
        let variable = self.intern(name);
        let symbol = &mut self.symbols[variable.0];
        if symbol.format.is_some() {
            return fault(name.at, format!("'{}' is already a numeric variable", symbol.name));
        }
        symbol.defined_as_string = true;
        Ok(variable)
    }

    /// Parses the part of a numeric block before its colon.
    pub(crate) fn define_number(
        &mut self,
        mut text: Cursor,
        format: Format,
        line: Option<usize>,
    ) -> Result<Variable, Fault> {
        text.skip_blanks();
        let name = Name::parse(&mut text)?;
        if name.is_pseudo() {
            return fault(name.at, "a pseudo variable cannot be defined");
        }
        let variable = self.intern(name);
        let symbol = &mut self.symbols[variable.0];
        if symbol.defined_as_string {
            return fault(name.at, format!("'{}' is already a string variable", symbol.name));
        }
        text.skip_blanks();
        match symbol.format {
            _ if !text.is_done() => return text.fault("unexpected characters after numeric variable name"),
            Some(earlier) if earlier != format => return text.fault("the variable had another format before"),
            Some(_) => {}
            None => (symbol.format, symbol.defined_on) = (Some(format), line),
        }
        Ok(variable)
    }

    pub(crate) fn use_number(&mut self, name: Name, line: Option<usize>) -> Result<(Variable, Format), Fault> {
        let variable = self.intern(name);
        let symbol = &mut self.symbols[variable.0];
        if line.is_some() && symbol.defined_on == line {
            let message = format!("numeric variable '{}' cannot be used in the directive that defines it", symbol.name);
            return fault(name.at, message);
        }
        Ok((variable, *symbol.format.get_or_insert_default()))
    }
}

#[derive(Clone)]
pub(crate) enum Value {
    Text(Vec<u8>),
    Number(BigInt),
}

#[derive(Clone, Default)]
pub(crate) struct Values {
    values: Vec<Option<Value>>,
    /// The variables that have a value, so that clearing does not visit the rest.
    assigned: Vec<Variable>,
}

impl Values {
    pub(crate) fn get(&self, variable: Variable) -> Option<&Value> {
        self.values.get(variable.0)?.as_ref()
    }

    pub(crate) fn set(&mut self, variable: Variable, value: Value) {
        if self.values.len() <= variable.0 {
            self.values.resize(variable.0 + 1, None);
        }
        if self.values[variable.0].replace(value).is_none() {
            self.assigned.push(variable);
        }
    }

    pub(crate) fn clear_locals(&mut self, symbols: &Symbols) {
        for variable in self.assigned.drain(..).filter(|&variable| !symbols.name(variable).starts_with('$')) {
            self.values[variable.0] = None;
        }
    }
}

pub(crate) fn undefined(at: usize, name: &str) -> Fault {
    Fault { at, message: format!("undefined variable: {name}") }
}
