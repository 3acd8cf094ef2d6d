//! Control flow for a GPU whose lanes share one program counter and a mask of those that are active.
//!
//! A branch on which the lanes may disagree cannot be taken. The wave visits the blocks in one fixed order instead, and
//! each lane waits until the wave comes to its block. That works for any shape of graph, and a uniform branch stays a
//! jump, to the first block at which any lane waits.
//!
//! Scalar registers live along the wave's path. Vector registers live along the edges of the source, as no instruction
//! changes an inactive lane.

pub(crate) mod divergence;
mod linearize;
mod order;
mod plan;

pub(crate) use linearize::linearize;
pub(crate) use plan::Plan;

use crate::mir::{Class, Opcode, Reg};

/// The registers and instructions for masks. Each operation has its result first, and may take 0 for a register.
pub struct LaneMasks {
    pub class: Class,
    /// Any class of the registers that have a value for each lane.
    pub vector_class: Class,
    /// The active lanes.
    pub exec: Reg,
    pub copy: Opcode,
    pub and: Opcode,
    pub and_not: Opcode,
    pub or: Opcode,
    /// Gives the active lanes, and then keeps only those of its operand active.
    pub save_and: Opcode,
    /// What a divergent `brcond` is selected as, with the mask as its first operand. It is never printed.
    pub divergent_branch: Opcode,
    /// Leaves for the block of its only operand if no lane is active.
    pub branch_if_none: Opcode,
}
