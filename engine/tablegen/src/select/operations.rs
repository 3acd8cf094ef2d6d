//! Writes the table of operations as the engine's `Op` and `OpInfo`.

use super::expr::Fields;
use super::model::{self, Operation};
use super::types::{TypeSet, Types};
use super::{Result, rust_list};
use crate::Records;

pub(super) fn write(records: &Records) -> Result<String> {
    let operations = model::operations(records, &Types::new(records)?, TypeSet::MAX)?;
    let (mut variants, mut indices) = (String::new(), String::new());
    for (index, operation) in operations.iter().enumerate() {
        variants += &format!("#[doc = {:?}]\n{},\n", operation.def.string("Summary")?, operation.def.string("Opcode")?);
        indices += &format!("{} => {index},\n", operation.variant);
    }
    Ok(format!(
        "/// What a node does.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Op {{
{variants}/// One of the target's own.
Target(u16),
}}

impl Op {{
/// Every operation that is not a target's own.
pub const GENERIC: &[Op] = {all};

/// Its row in the table, which the target's own rows continue.
#[inline]
pub fn index(self) -> usize {{
// In this form the first step compiles to reading the tag.
let tag = match self {{
{indices}Op::Target(_) => {count},
}};
tag + if let Op::Target(index) = self {{ usize::from(index) }} else {{ 0 }}
}}
}}

static ROWS: &[OpInfo] = {rows};
",
        all = rust_list(operations.iter().map(|operation| &operation.variant)),
        count = operations.len(),
        rows = rust_list(operations.iter().map(|operation| row(operation, &operations)).collect::<Result<Vec<_>>>()?),
    ))
}

pub(super) fn row<'a>(operation: &Operation<'a>, all: &[Operation<'a>]) -> Result<String> {
    let def = operation.def;
    let twin = all.iter().find(|other| def.optional_def("Twin") == Some(other.def));
    Ok(format!(
        "OpInfo {{ name: {:?}, has_result: {}, arity: {:?}, constraints: &[{}], payload: Payload::{}, second_type: {}, \
         commutative: {}, lanewise: {}, may_load: {}, side_effect: {}, floating: {}, takes_registers: {}, twin: {} }}",
        def.name(),
        operation.has_result,
        operation.arity,
        operation.constraints.iter().map(|(.., rust)| &rust[..]).collect::<Vec<_>>().join(", "),
        def.def("Immediate")?.name().trim_end_matches("Payload"),
        def.index("SecondType")?,
        operation.has("SDNPCommutative"),
        operation.has("SDNPLanewise"),
        operation.has("SDNPMayLoad"),
        operation.has("SDNPSideEffect"),
        operation.has("SDNPFloating"),
        operation.has("SDNPTakesRegisters"),
        twin.map_or("None".into(), |twin| format!("Some({})", twin.variant)),
    ))
}
