//! Writes a target's registers and instructions as the engine's tables.

use std::collections::BTreeMap;

use super::expr::Fields;
use super::model::{Instruction, Model, Operand};
use super::{Numbering, Result, operations, rust_list};
use crate::{Record, Value};

/// The opcodes that the engine defines, in their order.
const GENERIC_INSTRUCTIONS: [&str; 4] = ["COPY", "DEFINE", "MOVE", "CFI"];

const FLAGS: [(&str, &str); 10] = [
    ("may_load", "mayLoad"),
    ("may_store", "mayStore"),
    ("has_side_effects", "hasSideEffects"),
    ("is_terminator", "isTerminator"),
    ("is_barrier", "isBarrier"),
    ("is_return", "isReturn"),
    ("is_call", "isCall"),
    ("is_commutable", "isCommutable"),
    ("is_rematerializable", "isReMaterializable"),
    ("is_pseudo", "isPseudo"),
];

const IMPORTS: &str = "#[allow(unused_imports)]
use litdiff_codegen::{
    dag::{verify::Constraint, Cond, Extension, Op, OpInfo, Payload},
    mir::{Class, ClassDesc, InstrDesc, Machine, Opcode, Role, Unit, UnitSet},
    select::tables::{Emit, Pattern, Selector, Shape, Step},
    ty::{Kind, Ty},
};";

/// All that a target includes. `selector` is the value of that field of `Machine`.
pub(super) fn write(model: &Model<'_>, selector: &str) -> Result<String> {
    let own_operations = || model.operations.iter().filter(|operation| operation.def.is_a("TargetNode"));
    let opcodes = model.instructions.iter().map(|instruction| instruction.def).zip(GENERIC_INSTRUCTIONS.len()..);
    let mut parts = vec![
        IMPORTS.into(),
        constants("op", "Opcode", opcodes.map(|(def, index)| (def, format!("Opcode({index})")))),
        constants("reg", "Unit", model.registers.iter().map(|&def| (def, unit(model, def)))),
        constants(
            "class",
            "Class",
            model.classes.iter().map(|class| (class.def, format!("Class({})", model.index(class.def)))),
        ),
        constants("node", "Op", own_operations().map(|operation| (operation.def, operation.variant.clone()))),
        format!(
            "pub(crate) static NODES: &[OpInfo] = {};",
            rust_list(
                own_operations()
                    .map(|operation| operations::row(operation, &model.operations))
                    .collect::<Result<Vec<_>>>()?
            )
        ),
        predicates(model)?,
    ];
    for property in model.records.derived_from("InstrProperty") {
        parts.push(self::property(model, property)?);
    }

    let (mut banks, mut methods) = (Numbering::default(), Numbering::default());
    let classes =
        model.classes.iter().map(|class| self::class(model, class.def, &mut banks)).collect::<Result<Vec<_>>>()?;
    let mut rows: Vec<String> =
        GENERIC_INSTRUCTIONS.iter().map(|name| format!("InstrDesc::generic({name:?})")).collect();
    for instruction in &model.instructions {
        rows.push(self::instruction(model, instruction, &mut methods)?);
    }
    parts.push(format!(
        "#[allow(unused_variables, clippy::all)]\npub(crate) static MACHINE: Machine = Machine {{\nunit_count: {},\nclasses: {},\ninstrs: {},\nprint_methods: {},\nselector: {selector},\n}};",
        model.registers.len(),
        rust_list(classes),
        rust_list(rows),
        rust_list(methods.0),
    ));
    Ok(parts.join("\n\n") + "\n")
}

fn constants<'a>(module: &str, ty: &str, values: impl Iterator<Item = (Record<'a>, String)>) -> String {
    let items: String = values
        .map(|(def, value)| format!("pub(crate) const {}: {ty} = {value};\n", def.name().to_uppercase()))
        .collect();
    format!("#[allow(dead_code, unused_imports)]\npub(crate) mod {module} {{\nuse super::{ty};\n{items}}}")
}

fn unit<'a>(model: &Model<'a>, register: Record<'a>) -> String {
    format!("Unit({})", model.index(register))
}

fn units<'a>(model: &Model<'a>, def: Record<'a>, field: &str) -> Result<String> {
    Ok(format!(
        "&[{}]",
        def.defs(field)?.into_iter().map(|register| unit(model, register)).collect::<Vec<_>>().join(", ")
    ))
}

fn predicates(model: &Model<'_>) -> Result<String> {
    let bit =
        |def: Record<'_>| Ok(format!(" | u128::from({{ {} }}) << {}", def.string("CondString")?, model.index(def)));
    let bits = model.records.derived_from("Predicate").map(bit).collect::<Result<String>>()?;
    let masks = model.records.derived_from("Predicate").filter(|def| !def.name().starts_with("anonymous"));
    let masks = constants("predicate", "PredicateMask", masks.map(|def| (def, format!("1 << {}", model.index(def)))));
    Ok(format!(
        "type PredicateMask = u128;\n{masks}\n#[allow(unused, clippy::all)]\n\
         pub(crate) fn predicates(subtarget: &Subtarget) -> u128 {{ 0{bits} }}"
    ))
}

/// A function that gives one field of each instruction.
fn property<'a>(model: &Model<'a>, property: Record<'a>) -> Result<String> {
    let (field, mut arms, mut shape) = (property.string("Field")?, String::new(), ("Option<Opcode>", "None"));
    for def in model.instructions.iter().map(|instruction| instruction.def) {
        let value = def.get(field).unwrap_or(Value::Unset);
        shape = match value {
            Value::Bit(_) => ("bool", "false"),
            Value::List(_) => ("&'static [i64]", "&[]"),
            _ => shape,
        };
        let result = match value {
            Value::Bit(false) | Value::Unset | Value::String("") => continue,
            Value::Bit(true) => "true".into(),
            Value::List(_) => format!("&{:?}", def.ints(field)?),
            Value::Def(other) if other.is_a("Instruction") => format!("Some(op::{})", other.name().to_uppercase()),
            Value::String(name) if model.instructions.iter().any(|other| other.def.name() == name) => {
                format!("Some(op::{})", name.to_uppercase())
            }
            _ => {
                return Err(def.error(format!("the field '{field}' is {value}, which is no bit, list or instruction")));
            }
        };
        arms += &format!("op::{} => {result},\n", def.name().to_uppercase());
    }
    let (ty, default) = shape;
    Ok(format!(
        "#[allow(clippy::all)]\npub(crate) fn {}(opcode: Opcode) -> {ty} {{\nmatch opcode {{\n{arms}_ => {default},\n}}\n}}",
        property.name()
    ))
}

fn class<'a>(model: &Model<'a>, def: Record<'a>, banks: &mut Numbering<'a>) -> Result<String> {
    let (members, count) = (def.defs("Members")?, def.index("Units")?);
    let bank = members.first().ok_or_else(|| def.error("a register class needs members"))?.string("Bank")?;
    for &member in &members {
        let spanned = model.registers.get(model.index(member)..model.index(member) + count);
        if spanned.is_none_or(|units| units.iter().any(|unit| unit.string("Bank").ok() != Some(bank))) {
            return Err(def.error(format!("its member {} reaches outside the bank '{bank}'", member.name())));
        }
    }
    let unit_class = match def.optional_def("UnitClass") {
        _ if count == 0 => return Err(def.error("a register class needs at least one unit")),
        None if count > 1 => return Err(def.error("a class of several units needs a UnitClass")),
        unit_class => unit_class.unwrap_or(def),
    };
    let by_unit: BTreeMap<_, _> =
        members.iter().map(|&member| model.index(member)).zip(def.strings("Names")?).collect();
    let (lowest, highest) = (by_unit.keys().min().unwrap_or(&0), by_unit.keys().max().unwrap_or(&0));
    let names: Vec<_> = (*lowest..=*highest).map(|unit| by_unit.get(&unit).copied().unwrap_or_default()).collect();
    Ok(format!(
        "ClassDesc {{ name: {:?}, bank: {}, units: {count}, bytes: {}, unit_class: Class({}), members: {members}, member_set: UnitSet::of({members}), lowest: Unit({lowest}), names: &{names:?} }}",
        def.name(),
        banks.of(bank),
        def.int("Bytes")?,
        model.index(unit_class),
        members = units(model, def, "Members")?,
    ))
}

fn instruction<'a>(model: &Model<'a>, instruction: &Instruction<'a>, methods: &mut Numbering<'a>) -> Result<String> {
    let def = instruction.def;
    let operands: Vec<&Operand> = instruction.results.iter().chain(&instruction.inputs).collect();
    let find = |name: &str| {
        let position = operands.iter().position(|operand| operand.name == Some(name.trim().trim_start_matches('$')));
        position
            .ok_or_else(|| def.error(format!("{} has no operand ${}", def.name(), name.trim().trim_start_matches('$'))))
    };
    let mut roles: Vec<String> =
        (0..operands.len()).map(|index| if index < instruction.results.len() { "Def" } else { "Use" }.into()).collect();
    for constraint in def.string("Constraints")?.split(',').map(str::trim).filter(|constraint| !constraint.is_empty()) {
        match (constraint.strip_prefix("@earlyclobber"), constraint.split_once('=')) {
            (Some(result), _) if roles[find(result)?] == "Def" => roles[find(result)?] = "EarlyDef".into(),
            (_, Some((result, input))) if roles[find(result)?] != "Use" && roles[find(input)?] == "Use" => {
                roles[find(input)?] = format!("Tied({})", find(result)?);
            }
            _ => {
                return Err(def.error(format!(
                    "the constraint '{constraint}' is neither '$result = $input' nor '@earlyclobber $result'"
                )));
            }
        }
    }
    let operand = |(operand, role): (&&Operand, &String)| {
        format!("(Role::{role}, {})", operand.class.map_or("None".into(), |class| format!("Some(Class({class}))")))
    };
    let flags =
        FLAGS.iter().map(|(field, name)| Ok(format!("{field}: {}", def.bit(name)?))).collect::<Result<Vec<_>>>()?;
    let asm = template(def.string("AsmString")?, |name| {
        let index = find(name)?;
        let method = Some(operands[index].print_method).filter(|method| !method.is_empty());
        let (Some(index), Some(method)) = (digit(index), digit(method.map_or(0, |method| methods.of(method) + 1)))
        else {
            return Err(def.error(format!("the text of ${name} needs too high a number of an operand or print method")));
        };
        Ok([index, method])
    })?;
    Ok(format!(
        "InstrDesc {{ name: {:?}, asm: {asm:?}, operands: &[{}], defs: {}, uses: {}, latency: {}, {} }}",
        def.name(),
        operands.iter().zip(&roles).map(operand).collect::<Vec<_>>().join(", "),
        units(model, def, "Defs")?,
        units(model, def, "Uses")?,
        def.int("Latency")?,
        flags.join(", ")
    ))
}

/// A number in a template. The printer reads it as one byte.
fn digit(number: usize) -> Option<char> {
    u8::try_from(usize::from(b'0') + number).ok().filter(u8::is_ascii).map(char::from)
}

/// Replaces each `$name` by a NUL and the two digits that `placeholder` gives for it.
fn template(mut rest: &str, mut placeholder: impl FnMut(&str) -> Result<[char; 2]>) -> Result<String> {
    let mut out = String::new();
    while let Some((literal, after)) = rest.split_once('$') {
        out += literal;
        let plain = after.split_at(after.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(after.len()));
        let (name, following) = after.strip_prefix('{').and_then(|braced| braced.split_once('}')).unwrap_or(plain);
        if let Some(following) = after.strip_prefix('$') {
            (out, rest) = (out + "$", following);
            continue;
        }
        out.push('\0');
        out.extend(placeholder(name)?);
        rest = following;
    }
    Ok(out + rest)
}
