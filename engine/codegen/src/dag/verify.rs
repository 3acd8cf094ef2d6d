//! Holds every node to its row of the table of operations.

use super::{Dag, NodeId, OpInfo, Payload};
use crate::Ty;

/// An `SDTypeConstraint`. The numbers count the result first, if there is one, and then the operands.
#[derive(Clone, Copy, Debug)]
pub enum Constraint {
    Is(u8, Ty),
    Pointer(u8),
    Int(u8),
    Float(u8),
    Vector(u8),
    Scalar(u8),
    SameAs(u8, u8),
    Narrower(u8, u8),
    LaneOf(u8, u8),
    HoldsLaneOf(u8, u8),
    PartOf(u8, u8),
    LanesAre(u8, Ty),
    SameLanes(u8, u8),
    SameSize(u8, u8),
    HalfOf(u8, u8),
}

impl Constraint {
    fn holds(self, types: &[Ty]) -> bool {
        let ty = |index: u8| types[usize::from(index)];
        match self {
            Constraint::Is(a, expected) => ty(a) == expected,
            Constraint::Pointer(a) => ty(a).is_int() && !ty(a).is_vector(),
            Constraint::Int(a) => ty(a).is_int(),
            Constraint::Float(a) => ty(a).is_float(),
            Constraint::Vector(a) => ty(a).is_vector(),
            Constraint::Scalar(a) => !ty(a).is_vector(),
            Constraint::SameAs(a, b) => ty(a) == ty(b),
            Constraint::Narrower(a, b) => ty(a).bits() < ty(b).bits(),
            Constraint::LaneOf(a, b) => ty(b).is_vector() && ty(a) == ty(b).lane(),
            Constraint::HoldsLaneOf(a, b) => {
                let wider = ty(a).is_int() && ty(b).is_int() && !ty(a).is_vector() && ty(a).bits() > ty(b).bits();
                ty(b).is_vector() && (ty(a) == ty(b).lane() || wider)
            }
            Constraint::PartOf(a, b) => {
                ty(a).is_vector() && ty(a).lane() == ty(b).lane() && ty(a).lanes() < ty(b).lanes()
            }
            Constraint::LanesAre(a, lane) => ty(a).is_vector() && ty(a).lane() == lane,
            Constraint::SameLanes(a, b) => ty(a).with_bits(1) == ty(b).with_bits(1),
            Constraint::SameSize(a, b) => ty(a).size() == ty(b).size(),
            Constraint::HalfOf(a, b) => 2 * ty(a).size() == ty(b).size(),
        }
    }
}

impl Dag {
    /// Describes the first node or edge that is ill-typed.
    pub(crate) fn verify(&self, target_ops: &'static [OpInfo]) -> Result<(), String> {
        for id in self.ids() {
            self.verify_node(id, self[id].op.info(target_ops))
                .map_err(|fault| format!("`{}` {fault}", self.display_node(id, target_ops)))?;
        }
        for edge in self.order.iter().flat_map(|&block| &self.blocks[block].successors) {
            let ty = |&id: &NodeId| self[id].ty;
            if !edge.args.iter().map(ty).eq(self.blocks[edge.target].params.iter().map(ty)) {
                return Err(format!("an edge does not match the parameters of {}", edge.target));
            }
        }
        Ok(())
    }

    fn verify_node(&self, id: NodeId, info: &OpInfo) -> Result<(), String> {
        let (node, args) = (&self[id], self.args(id));
        if info.arity.is_some_and(|arity| usize::from(arity) != args.len()) && !info.takes_registers {
            return Err("has the wrong number of operands".into());
        }
        let result = info.has_result.then_some(node.ty);
        let written = (info.payload == Payload::Width).then(|| Ty::int(node.imm as u32));
        let types: smallvec::SmallVec<[Ty; 8]> =
            result.into_iter().chain(args.iter().map(|&arg| self[arg].ty)).chain(written).collect();
        match info.constraints.iter().find(|constraint| !constraint.holds(&types)) {
            Some(broken) => Err(format!("breaks {broken:?} with the types {types:?}")),
            None => Ok(()),
        }
    }
}
