//! Builds a function's DAG from its IR. An aggregate becomes the list of its leaves.

mod arithmetic;
mod atomics;
mod branch;
pub(crate) mod bulk;
mod calls;
mod constants;
mod division;
mod floats;
mod indirect;
pub(crate) mod inline;
mod intrinsics;
mod library;
mod memory;
mod significand;
mod stack;
mod stores;
mod switch;
mod types;
mod vectors;

use std::cell::RefCell;

use litdiff_ir::{self as ir, InstKind, SecondaryMap, TypeId};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use crate::abi::{Entry, VarArgs};
use crate::dag::{BlockId, Builder, Dag, Edge, NoRules, NodeId, Value, Values};
use crate::{Source, Target, Unsupported};

type Result<T, E = Unsupported> = std::result::Result<T, E>;

/// A refusal comes with the place of the instruction that caused it.
pub(crate) fn build(source: Source<'_>, target: &dyn Target) -> Result<Dag, (ir::Position, Unsupported)> {
    let function = source.function;
    let at_function = |refusal| (source.global.position, refusal);
    let b = &Builder::new(target, &NoRules, 2 * function.insts.len());
    let mut builder = FunctionBuilder::new(source, target, b);
    let is_dynamic = stack::has_dynamic_stack(source);
    b.annex().stack_align = target.stack_align();
    b.annex().has_dynamic_stack = is_dynamic;
    b.annex().needs_frame_pointer = is_dynamic;

    let cfg = ir::Cfg::new(function);
    let insts = cfg.reverse_post_order().iter().flat_map(|&block| function.block_insts(block));
    let returns = insts.filter(|(_, inst)| matches!(inst.kind, InstKind::Ret(_))).count();
    builder.exit = (target.lane_masks().is_some() && returns > 1).then(|| b.new_block());

    for &block in cfg.reverse_post_order() {
        b.start_block(builder.block_id(block));
        if block == function.entry() {
            builder.receive_arguments().map_err(at_function)?;
        }
        builder.block(block)?;
    }
    builder.build_exit().map_err(at_function)?;
    builder.place_labels();
    b.finish().map_err(at_function)
}

fn lets_stores_wait(kind: &InstKind) -> bool {
    use InstKind::*;
    match kind {
        Store { access, .. } => access.ordering.is_none(),
        _ => matches!(kind, Binary { .. } | Cast { .. } | Gep { .. } | ExtractValue { .. }),
    }
}

type PhiInputs = SmallVec<[(ir::InstId, ir::Value); 2]>;

struct FunctionBuilder<'b> {
    source: Source<'b>,
    target: &'b dyn Target,
    b: &'b Builder<'b>,
    /// The number of the first of the function's blocks.
    first_block: u32,
    /// Where all returns go, in an inlined function or on a GPU whose lanes must leave together.
    exit: Option<BlockId>,
    uses: SecondaryMap<ir::InstId, u32>,
    params: Vec<Values<'b>>,
    /// Set if the target has a calling convention.
    entry: Option<Entry<'b>>,
    unnamed: Option<VarArgs<'b>>,
    results: SecondaryMap<ir::InstId, SmallVec<[NodeId; 2]>>,
    /// What the phis at the end of each edge receive along it.
    incoming: FxHashMap<(ir::BlockId, ir::BlockId), PhiInputs>,
    landings: RefCell<indirect::Landings<'b>>,
    stores: RefCell<stores::WaitingStores<'b>>,
}

impl<'b> FunctionBuilder<'b> {
    fn new(source: Source<'b>, target: &'b dyn Target, b: &'b Builder<'b>) -> Self {
        let function = source.function;
        let first_block = function.blocks.keys().map(|_| b.new_block().as_u32()).min().unwrap_or(0);
        let mut uses = SecondaryMap::<ir::InstId, u32>::new();
        uses.resize(function.insts.len());
        for (_, inst) in function.blocks.keys().flat_map(|block| function.block_insts(block)) {
            inst.kind.for_each_operand(|operand| {
                if let ir::Value::Inst(id) = operand {
                    uses[id] += 1;
                }
            });
        }
        let (exit, params, entry, unnamed, results, incoming, landings, stores) = Default::default();
        let mut builder = FunctionBuilder {
            source,
            target,
            b,
            first_block,
            exit,
            uses,
            params,
            entry,
            unnamed,
            results,
            incoming,
            landings,
            stores,
        };
        builder.results.resize(function.insts.len());
        builder.index_phis();
        builder
    }

    /// Blocks keep their numbers, which labels show, unless they are inlined.
    fn block_id(&self, block: ir::BlockId) -> BlockId {
        BlockId::from_u32(self.first_block + block.as_u32())
    }

    fn index_phis(&mut self) {
        let function = self.source.function;
        for block in function.blocks.keys() {
            for (id, inst) in function.block_insts(block) {
                let InstKind::Phi(entries) = &inst.kind else { break };
                for &(from, value) in entries {
                    let passed = self.incoming.entry((from, block)).or_default();
                    // Parallel edges repeat an entry.
                    passed.extend(passed.last().is_none_or(|&(phi, _)| phi != id).then_some((id, value)));
                }
            }
        }
    }

    fn type_of(&self, value: ir::Value) -> TypeId {
        self.source.module.type_of(self.source.function, value)
    }

    fn leaves(&self, value: ir::Value) -> Result<Values<'b>> {
        match value {
            ir::Value::Param(index) => Ok(self.params[index as usize].clone()),
            ir::Value::Inst(id) => Ok(self.results[id].iter().map(|&id| self.b.value(id)).collect()),
            ir::Value::Const(id) => self.constant(id),
        }
    }

    /// The instruction that gives `value`, if nothing else uses it.
    fn sole_use(&self, value: ir::Value) -> Option<&'b ir::Inst> {
        match value {
            ir::Value::Inst(id) if self.uses[id] == 1 => Some(&self.source.function.insts[id]),
            _ => None,
        }
    }

    /// A scalar or a vector.
    fn value(&self, value: ir::Value) -> Result<Value<'b>> {
        match value {
            ir::Value::Inst(id) => Ok(self.b.value(self.results[id][0])),
            _ => Ok(self.leaves(value)?[0]),
        }
    }

    fn block(&mut self, block: ir::BlockId) -> Result<(), (ir::Position, Unsupported)> {
        let insts = &self.source.function.blocks[block].insts;
        for (index, &id) in insts.iter().enumerate() {
            let at_inst = |refusal| (self.source.function.insts[id].position, refusal);
            if !lets_stores_wait(&self.source.function.insts[id].kind) {
                self.stores.borrow_mut().flush();
            }
            if self.tail_call(block, id, &insts[index + 1..]).map_err(at_inst)? {
                break;
            }
            self.inst(block, id).map_err(at_inst)?.iter().for_each(|value| self.results[id].push(value.id()));
        }
        Ok(())
    }

    fn inst(&self, block: ir::BlockId, id: ir::InstId) -> Result<Values<'b>> {
        let (b, inst) = (self.b, &self.source.function.insts[id]);
        let one = |value: Value<'b>| Ok(smallvec![value]);
        match inst.kind {
            InstKind::Phi(_) => return Ok(self.source.leaves(inst.ty)?.iter().map(|&(ty, _)| b.param(ty)).collect()),
            InstKind::Alloca { allocated, count, align } => {
                return one(self.alloca(block, allocated, count, align, inst.ty)?);
            }
            InstKind::Load { pointer, access } if access.ordering.is_some() => {
                return one(self.atomic_load(self.source.ty(inst.ty)?, pointer, access)?);
            }
            InstKind::Load { pointer, access } => return self.load(inst, pointer, access),
            InstKind::Store { value, pointer, access } if access.ordering.is_some() => {
                self.atomic_store(self.value(value)?, pointer, access)?;
            }
            InstKind::Store { value, pointer, access } => self.store(inst, value, pointer, access)?,
            InstKind::Fence { ordering, scope } => self.fence(ordering, scope)?,
            InstKind::CmpXchg { pointer, expected, new, access, failure } => {
                return self.compare_exchange([pointer, expected, new], access, failure);
            }
            InstKind::AtomicRmw { op, pointer, value, access } => {
                return one(self.atomic_update(op, [pointer, value], access, self.uses[id] > 0)?);
            }
            InstKind::Call(ref call) => return self.call(id, call, inst),
            InstKind::VaArg(list) => return one(self.next_variadic(list, self.source.ty(inst.ty)?)?),
            InstKind::Br(to) => b.end_block([self.edge(block, to)?]),
            InstKind::CondBr { condition, if_true, if_false } => self.branch(block, condition, [if_true, if_false])?,
            InstKind::Switch { value, default, ref cases } => self.switch(block, value, default, cases)?,
            InstKind::IndirectBr { address, ref targets } => self.indirect_branch(block, address, targets)?,
            InstKind::Ret(value) => self.leave(value)?,
            InstKind::Unreachable => b.end_block([]),
            ref kind => return self.computation(kind, inst.flags, inst.ty),
        }
        Ok(Values::new())
    }

    fn edge(&self, from: ir::BlockId, to: ir::BlockId) -> Result<Edge> {
        let mut args = SmallVec::new();
        for &(_, value) in self.incoming.get(&(from, to)).into_iter().flatten() {
            args.extend(self.leaves(value)?.iter().map(|leaf| leaf.id()));
        }
        Ok(Edge { target: self.block_id(to), args })
    }
}
