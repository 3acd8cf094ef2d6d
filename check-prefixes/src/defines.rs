//! The variables that `-D` defines.

use crate::expression::NumericBlock;
use crate::text::{Cursor, Fault, fault};
use crate::variables::{Name, Symbols, Value, Values};
use crate::{Error, Location};

pub(crate) fn define_all(definitions: &[String], symbols: &mut Symbols) -> Result<Values, Error> {
    let mut values = Values::default();
    for (number, definition) in (1..).zip(definitions) {
        let invalid = |problem: &str| Error::Define { definition: definition.clone(), problem: problem.to_owned() };
        let (name, value) = match definition.split_once('=') {
            None => return Err(invalid("missing equal sign")),
            Some(("", _)) => return Err(invalid("missing variable name")),
            Some(parts) => parts,
        };
        // Errors point into a line of an imaginary file, laid out as FileCheck's so that columns agree.
        let blame = |before: &str, after: &str, fault: Fault| {
            let before = format!("Global define #{number}: {before}");
            let line = format!("{before}{after}");
            Error::Syntax(Location::on_line("Global defines", line.as_bytes(), before.len(), number, true).blame(fault))
        };
        let Some(name) = name.strip_prefix('#') else {
            define_string(name, value, symbols, &mut values).map_err(|fault| blame("", definition, fault))?;
            continue;
        };
        let text = format!("{name}:{value}");
        let blame = |fault| blame(&format!("{definition} (parsed as: [[#"), &format!("{text}]])"), fault);
        let block = NumericBlock::parse(Cursor::new(text.as_bytes(), 0), symbols, None).map_err(blame)?;
        let (Some(variable), Some(expression)) = (block.defines, block.expression) else {
            return Err(invalid("missing expression"));
        };
        let value = expression.evaluate(symbols, &values).map_err(|faults| invalid(&faults[0].message))?;
        values.set(variable, Value::Number(value.ok_or_else(|| invalid("division by zero"))?));
    }
    Ok(values)
}

fn define_string(name: &str, value: &str, symbols: &mut Symbols, values: &mut Values) -> Result<(), Fault> {
    let mut text = Cursor::new(name.as_bytes(), 0);
    let parsed = Name::parse(&mut text)?;
    if parsed.is_pseudo() || !text.is_done() {
        return fault(0, format!("invalid name in string variable definition '{name}'"));
    }
    let variable = symbols.define_string(parsed)?;
    // As in FileCheck, the first of two definitions wins.
    if values.get(variable).is_none() {
        values.set(variable, Value::Text(value.into()));
    }
    Ok(())
}
