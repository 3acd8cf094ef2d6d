//! The structure of a function: terminators, phis and dominance.

use cranelift_entity::{PrimaryMap, SecondaryMap};
use smallvec::SmallVec;

use super::dominators::Dominators;
use super::{Checker, Verdict, require};
use crate::{BlockId, Cfg, Error, Function, Inst, InstId, InstKind, Position, Value};

pub(super) fn check_function(checker: Checker<'_>, function: &Function, position: Position) -> Result<(), Error> {
    let mut places = SecondaryMap::new();
    places.resize(function.insts.len());
    let mut edges: PrimaryMap<BlockId, SmallVec<_>> = function.blocks.keys().map(|_| SmallVec::new()).collect();
    for block in function.blocks.keys() {
        let Some(terminator) = function.terminator(block) else {
            return Err(Error::new(position, "a block does not end with a terminator"));
        };
        terminator.kind.for_each_successor(|target| edges[target].push(block));
        for (index, (id, _)) in function.block_insts(block).enumerate() {
            places[id] = Some((block, index));
        }
    }
    let cfg = Cfg::new(function);
    let flow = Flow { function, dominators: Dominators::new(&cfg), cfg, places, edges };
    for block in function.blocks.keys() {
        for (index, (_, inst)) in function.block_insts(block).enumerate() {
            let verdict =
                flow.check(inst, block, index).and_then(|()| checker.operation(&inst.kind, inst.flags, inst.ty));
            verdict.map_err(|message| Error::new(inst.position, format!("{}: {message}", inst.kind.opcode())))?;
        }
    }
    Ok(())
}

struct Flow<'a> {
    function: &'a Function,
    cfg: Cfg,
    dominators: Dominators,
    /// Each instruction's block, and its index there.
    places: SecondaryMap<InstId, Option<(BlockId, usize)>>,
    /// The source of each edge into a block, in ascending order and with repeats.
    edges: PrimaryMap<BlockId, SmallVec<[BlockId; 4]>>,
}

impl Flow<'_> {
    fn check(&self, inst: &Inst, block: BlockId, index: usize) -> Verdict {
        let insts = &self.function.blocks[block].insts;
        let after_phis = || index == 0 || matches!(self.function.insts[insts[index - 1]].kind, InstKind::Phi(_));
        match &inst.kind {
            InstKind::Phi(incoming) => {
                require(after_phis(), "must come before the block's other instructions")?;
                return self.check_phi(incoming, block);
            }
            InstKind::LandingPad { .. } | InstKind::CatchPad { .. } | InstKind::CleanupPad { .. } => {
                require(after_phis(), "must be the block's first instruction after its phis")?;
                require(self.function.personality.is_some(), "needs a function with a personality")?;
            }
            kind if kind.is_terminator() => {
                require(index + 1 == insts.len(), "must be the block's last instruction")?;
                require(
                    !self.cfg.successors(block).contains(&self.function.entry()),
                    "cannot lead to the entry block",
                )?;
            }
            _ => {}
        }
        let mut unavailable = None;
        inst.kind.for_each_operand(|value| match value {
            Value::Inst(id) if !self.is_available(id, block, index) => unavailable = Some(id),
            _ => {}
        });
        unavailable.map_or(Ok(()), |id| Err(self.not_dominated(id)))
    }

    fn check_phi(&self, incoming: &[(BlockId, Value)], block: BlockId) -> Verdict {
        let mut sorted = SmallVec::<[_; 8]>::from_slice(incoming);
        sorted.sort_unstable();
        let sources = sorted.iter().map(|(source, _)| source);
        require(sources.eq(&self.edges[block]), "needs exactly one entry for each edge into its block")?;
        let agree = sorted.windows(2).all(|pair| pair[0].0 != pair[1].0 || pair[0].1 == pair[1].1);
        require(agree, "has different values for the same block")?;
        for &(source, value) in incoming {
            if let Value::Inst(id) = value
                && !(self.places[id].is_some_and(|(home, _)| home == source) && self.normal_target(id) == Some(block))
                && !self.is_available(id, source, usize::MAX)
            {
                return Err(self.not_dominated(id));
            }
        }
        Ok(())
    }

    /// An `invoke` has a result only along its normal edge.
    fn normal_target(&self, id: InstId) -> Option<BlockId> {
        if let InstKind::Invoke { normal, .. } = self.function.insts[id].kind { Some(normal) } else { None }
    }

    fn is_available(&self, id: InstId, block: BlockId, index: usize) -> bool {
        let Some((home, place)) = self.places[id] else { return false };
        // An `invoke` is last in its block.
        if home == block && place < index && index != usize::MAX || !self.cfg.is_reachable(block) {
            return true;
        }
        let Some(normal) = self.normal_target(id) else {
            return if home == block { place < index } else { self.dominators.dominates(home, block) };
        };
        let only_way_in = |&source: &BlockId| source == home || self.dominators.dominates(normal, source);
        self.dominators.dominates(normal, block) && self.cfg.predecessors(normal).iter().all(only_way_in)
    }

    fn not_dominated(&self, id: InstId) -> String {
        let inst = &self.function.insts[id];
        let name = inst.name.as_ref().map_or("a value".into(), |name| format!("'%{name}'"));
        format!("uses {name} from line {}, which does not dominate it", inst.position.line)
    }
}
