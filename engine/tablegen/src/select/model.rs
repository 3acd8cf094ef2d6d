//! A target's operations, registers and instructions, read from its records.

use std::collections::HashMap;

use super::Result;
use super::expr::{Dag, Expr, Fields};
use super::types::{Constraint, TypeSet, Types};
use crate::{Error, Record, Records};

pub(super) struct Operation<'a> {
    pub(super) def: Record<'a>,
    /// The variant of `Op`, as Rust.
    pub(super) variant: String,
    pub(super) has_result: bool,
    pub(super) arity: Option<usize>,
    /// Each with its record and the engine's spelling of it.
    pub(super) constraints: Vec<(Record<'a>, Constraint, String)>,
    /// Whether a pattern writes the node's immediate as one more operand.
    pub(super) has_written_payload: bool,
    pub(super) is_literal: bool,
    properties: Vec<Record<'a>>,
}

impl Operation<'_> {
    pub(super) fn has(&self, property: &str) -> bool {
        self.properties.iter().any(|def| def.name() == property)
    }
}

/// The engine's own come first.
pub(super) fn operations<'a>(records: &'a Records, types: &Types<'a>, pointers: TypeSet) -> Result<Vec<Operation<'a>>> {
    let (own, generic): (Vec<_>, Vec<_>) = records.derived_from("SDNode").partition(|def| def.is_a("TargetNode"));
    let read = |(index, def): (usize, Record<'a>)| {
        let profile = def.def("TypeProfile")?;
        let constraint = |def| types.constraint(def, pointers).map(|(constraint, rust)| (def, constraint, rust));
        Ok(Operation {
            def,
            variant: match index.checked_sub(generic.len()) {
                Some(index) => format!("Op::Target({index})"),
                None => format!("Op::{}", def.string("Opcode")?),
            },
            has_result: profile.int("NumResults")? > 0,
            arity: profile.int("NumOperands")?.try_into().ok(),
            constraints: profile.defs("Constraints")?.into_iter().map(constraint).collect::<Result<_>>()?,
            has_written_payload: def.def("Immediate")?.bit("IsWritten")?,
            is_literal: def.bit("IsLiteral")?,
            properties: def.defs("Properties")?,
        })
    };
    generic.iter().copied().chain(own).enumerate().map(read).collect()
}

pub(super) struct Class<'a> {
    pub(super) def: Record<'a>,
    pub(super) types: TypeSet,
    pub(super) units: usize,
    pub(super) members: Vec<Record<'a>>,
}

/// One operand of an instruction, after those with parts have been flattened.
#[derive(Clone)]
pub(super) struct Operand<'a> {
    /// Only the first part has one.
    pub(super) name: Option<&'a str>,
    pub(super) class: Option<usize>,
    pub(super) print_method: &'a str,
}

pub(super) struct Instruction<'a> {
    pub(super) def: Record<'a>,
    pub(super) results: Vec<Operand<'a>>,
    pub(super) inputs: Vec<Operand<'a>>,
}

pub(super) struct Model<'a> {
    pub(super) records: &'a Records,
    pub(super) types: Types<'a>,
    /// The types that have registers. Patterns are matched after all others are gone.
    pub(super) legal_types: TypeSet,
    pub(super) operations: Vec<Operation<'a>>,
    pub(super) registers: Vec<Record<'a>>,
    pub(super) classes: Vec<Class<'a>>,
    pub(super) instructions: Vec<Instruction<'a>>,
    /// The position of each operation, register, class and instruction in its list.
    indices: HashMap<&'a str, usize>,
}

impl<'a> Model<'a> {
    pub(super) fn new(records: &'a Records) -> Result<Self> {
        let [target] = records.derived_from("Target").collect::<Vec<_>>()[..] else {
            return Err(Error::new("a description needs exactly one record of the class 'Target'"));
        };
        let types = Types::new(records)?;
        let operations = operations(records, &types, types.of(&target.defs("PointerTypes")?))?;
        let class = |def: Record<'a>| {
            Ok(Class {
                def,
                types: types.of(&def.defs("RegTypes")?),
                units: def.index("Units")?,
                members: def.defs("Members")?,
            })
        };
        let classes: Vec<Class> = records.derived_from("RegisterClass").map(class).collect::<Result<_>>()?;
        let mut indices: HashMap<_, _> = operations.iter().map(|operation| operation.def.name()).zip(0..).collect();
        for kind in ["Register", "RegisterClass", "Instruction", "Predicate", "ComplexPattern"] {
            indices.extend(records.derived_from(kind).map(Record::name).zip(0..));
        }
        let legal_types = classes.iter().fold(types.flags(), |set, class| set | class.types);
        let registers = records.derived_from("Register").collect();
        let mut model =
            Model { records, types, legal_types, operations, registers, classes, instructions: Vec::new(), indices };
        model.instructions =
            records.derived_from("Instruction").map(|def| model.instruction(def)).collect::<Result<_>>()?;
        Ok(model)
    }

    /// The position of an operation, register, class, instruction, predicate or complex pattern among its kind.
    pub(super) fn index(&self, def: Record<'a>) -> usize {
        self.indices.get(def.name()).copied().unwrap_or(0)
    }

    /// The class that a record stands for in a list of operands or in a pattern.
    pub(super) fn class_of(&self, def: Record<'a>) -> Option<usize> {
        let class = if def.is_a("RegisterOperand") { def.optional_def("RegClass")? } else { def };
        class.is_a("RegisterClass").then(|| self.index(class))
    }

    fn instruction(&self, def: Record<'a>) -> Result<Instruction<'a>> {
        let results = self.operands(def, &def.operand_list("OutOperandList")?, &[])?;
        if results.iter().any(|result| result.class.is_none()) {
            return Err(def.error("a result must be a register"));
        }
        Ok(Instruction { def, results, inputs: self.operands(def, &def.operand_list("InOperandList")?, &[])? })
    }

    /// `outer` are the operands that `list` is within.
    fn operands(&self, owner: Record<'a>, list: &Dag<'a>, outer: &[Record<'a>]) -> Result<Vec<Operand<'a>>> {
        let mut operands = Vec::new();
        for (name, value) in &list.args {
            let Some(def) = value.def().filter(|def| def.is_a("DAGOperand")) else {
                return Err(owner.error(format!("'{value}' is neither a register class nor an operand")));
            };
            let first = operands.len();
            match def.expr("Parts") {
                _ if outer.contains(&def) => return Err(def.error(format!("'{}' is a part of itself", def.name()))),
                Expr::Dag(parts) if !parts.args.is_empty() => {
                    operands.extend(self.operands(def, &parts, &[outer, &[def]].concat())?)
                }
                _ => operands.push(Operand { name: None, class: self.class_of(def), print_method: "" }),
            }
            operands[first..].iter_mut().for_each(|part| part.name = None);
            (operands[first].name, operands[first].print_method) = (*name, def.string("PrintMethod").unwrap_or(""));
        }
        Ok(operands)
    }
}
