//! Conditional branches. One on an `and` or an `or` of tests becomes a branch on each.

use litdiff_ir::{self as ir, BinaryOp, InstKind};

use super::{FunctionBuilder, Result};
use crate::Ty;
use crate::dag::{Edge, Op};

/// How deeply a condition is taken apart.
const MAX_DEPTH: u32 = 4;

impl FunctionBuilder<'_> {
    pub(super) fn branch(&self, from: ir::BlockId, condition: ir::Value, targets: [ir::BlockId; 2]) -> Result<()> {
        match self.value(condition)?.constant() {
            Some(truth) => self.b.end_block([self.edge(from, targets[usize::from(truth == 0)])?]),
            None => {
                self.branch_on(condition, [self.edge(from, targets[0])?, self.edge(from, targets[1])?], MAX_DEPTH)?
            }
        }
        Ok(())
    }

    fn branch_on(&self, condition: ir::Value, edges: [Edge; 2], depth: u32) -> Result<()> {
        let b = self.b;
        if let Some((is_and, first, second)) = self.junction(condition).filter(|_| depth > 0)
            && let tests = [self.value(first)?, self.value(second)?]
            && tests.iter().all(|test| test.constant().is_none())
            && self.target.splits_branch(tests)
        {
            let (next, mut early) = (b.new_block(), edges.clone());
            early[usize::from(!is_and)] = Edge::to(next);
            self.branch_on(first, early, depth - 1)?;
            b.start_block(next);
            return self.branch_on(second, edges, depth - 1);
        }
        b.node(Op::BranchIf, Ty::VOID, &[self.value(condition)?], 0);
        b.end_block(edges);
        Ok(())
    }

    /// Whether it is an `and`, not an `or`, and its operands. Nothing else may need its value.
    fn junction(&self, condition: ir::Value) -> Option<(bool, ir::Value, ir::Value)> {
        let truth = |value| self.source.module.int(value).map(|int| !int.is_zero());
        match self.sole_use(condition)?.kind {
            InstKind::Binary { op: op @ (BinaryOp::And | BinaryOp::Or), lhs, rhs } => {
                Some((op == BinaryOp::And, lhs, rhs))
            }
            InstKind::Select { condition, if_true, if_false } => match (truth(if_true), truth(if_false)) {
                (_, Some(false)) => Some((true, condition, if_true)),
                (Some(true), _) => Some((false, condition, if_false)),
                _ => None,
            },
            _ => None,
        }
    }
}
