//! Bounds, far above real use, that turn a runaway description into a quick error.

pub(crate) const INCLUDE_DEPTH: usize = 200;
/// Statements, types and values inside one another, as written; also the depth of inheritance.
pub(crate) const NESTING: usize = 1_000;
/// The height of a finished value, which clients walk on their own stacks.
pub(crate) const VALUE_HEIGHT: u16 = 1_000;
/// A few lines can double a value again and again.
pub(crate) const VALUE_PARTS: u32 = 1 << 24;
/// Classes instantiated as values, each while evaluating the one before.
pub(crate) const INSTANCE_DEPTH: usize = 4_000;
/// Operations waiting for their operands, over all those instances.
pub(crate) const EVALUATION_DEPTH: usize = 40_000;
/// Enough for the two depths above in an unoptimized build. Untouched pages cost nothing.
pub(crate) const STACK_BYTES: usize = 256 << 20;
pub(crate) const LIST_LEN: usize = 1 << 22;
pub(crate) const STRING_LEN: usize = 1 << 26;
pub(crate) const BITS_WIDTH: usize = 1 << 20;
/// Rounds of `foreach` statements, and records made, in one run.
pub(crate) const EXPANSIONS: usize = 1 << 23;
/// Rounds of `!foreach`, `!filter` and `!foldl` in one run.
pub(crate) const ITERATIONS: usize = 1 << 28;
/// The elements of all distinct values together.
pub(crate) const STORED_OPERANDS: usize = 1 << 29;
pub(crate) const FILE_BYTES: usize = 256 << 20;
