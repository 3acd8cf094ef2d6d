//! `indirectbr`. No move can stand on its edges, so the values of phis travel through memory: a label names a
//! landing block, which loads them and goes on to the real one.

use litdiff_ir::{self as ir, InstKind};
use rustc_hash::FxHashMap;

use super::{FunctionBuilder, Result};
use crate::Ty;
use crate::dag::{BlockId, Edge, Memory, Op, Value};

pub(super) struct Landing<'b> {
    block: BlockId,
    /// One for each parameter of the real block.
    slots: Vec<(Value<'b>, Memory)>,
}

pub(super) type Landings<'b> = FxHashMap<ir::BlockId, Landing<'b>>;

impl<'b> FunctionBuilder<'b> {
    pub(super) fn indirect_branch(&self, from: ir::BlockId, address: ir::Value, targets: &[ir::BlockId]) -> Result<()> {
        let (b, mut targets, mut edges) = (self.b, targets.to_vec(), Vec::new());
        targets.sort_unstable();
        targets.dedup();
        for target in targets {
            let first = self.source.function.block_insts(target).next();
            let edge = self.edge(from, target)?;
            if !first.is_some_and(|(_, inst)| matches!(inst.kind, InstKind::Phi(_))) {
                edges.push(edge);
                continue;
            }
            let slot = |ty: Ty| (b.stack_temporary(ty.bytes(), 16), Memory::new(ty, 16, 0));
            let mut landings = self.landings.borrow_mut();
            let landing = landings.entry(target).or_insert_with(|| Landing {
                block: b.new_block(),
                slots: edge.args.iter().map(|&arg| slot(b.value(arg).ty())).collect(),
            });
            for (&arg, &(slot, memory)) in edge.args.iter().zip(&landing.slots) {
                slot.store(b.value(arg), memory);
            }
            edges.push(Edge::to(landing.block));
        }
        b.node(Op::BranchTo, Ty::VOID, &[self.value(address)?], 0);
        b.end_block(edges);
        Ok(())
    }

    /// Builds the landing blocks, and records where each label is.
    pub(super) fn place_labels(&self) {
        let (b, landings) = (self.b, self.landings.borrow());
        for target in self.source.function.blocks.keys().filter(|_| !landings.is_empty()) {
            let Some(Landing { block, slots }) = landings.get(&target) else { continue };
            b.start_block(*block);
            let args = slots.iter().map(|&(slot, memory)| slot.load(memory).id()).collect();
            b.end_block([Edge { target: self.block_id(target), args }]);
        }
        let place = |target| landings.get(&target).map_or(self.block_id(target), |landing| landing.block);
        let labels = self.source.symbols.labels(self.source.id).map(|(label, target)| (label, place(target)));
        b.annex().labels = labels.collect();
    }
}
