//! Builds a function's DAG from its IR. An aggregate becomes the list of its leaves.

mod arithmetic;
mod atom;
mod atomics;
mod branch;
pub(crate) mod bulk;
mod calls;
mod constants;
mod division;
mod effects;
mod float_intrinsics;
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
use smallvec::SmallVec;

use crate::abi::{Entry, VarArgs};
use crate::combine::Combiner;
use crate::dag::{BlockId, Builder, Dag, Edge, NoRules, NodeId, Value, Values};
use crate::{Source, Target, Ty, Unsupported};

type Result<T, E = Unsupported> = std::result::Result<T, E>;

/// Each `insertvalue` holds a copy of all the leaves.
const MAX_HELD_LEAVES: usize = 1 << 24;

/// A `combiner` is applied to each node as it is made. A refusal comes with the place of the instruction that caused it.
pub(crate) fn build(
    source: Source<'_>,
    target: &dyn Target,
    combiner: Option<&Combiner<'_>>,
) -> Result<Dag, (ir::Position, Unsupported)> {
    let function = source.function;
    let at_function = |refusal| (source.global.position, refusal);
    let b = &Builder::new(target, combiner.map_or(&NoRules, |rules| rules), 2 * function.insts.len());
    let mut builder = FunctionBuilder::new(source, target, b);
    builder.combiner = combiner;
    let is_dynamic = stack::has_dynamic_stack(source);
    b.annex().stack_align = target.stack_align();
    b.annex().has_dynamic_stack = is_dynamic;
    b.annex().needs_frame_pointer = is_dynamic;

    let cfg = ir::Cfg::new(function);
    let exits = cfg.reverse_post_order().iter().filter_map(|&block| function.terminator(block));
    let returns = exits.filter(|inst| matches!(inst.kind, InstKind::Ret(_)));
    builder.exit = (target.lane_masks().is_some() && returns.count() > 1).then(|| b.new_block());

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

#[inline]
fn one(value: Value<'_>) -> Values<'_> {
    Values::from_buf_and_len([value; 4], 1)
}

type PhiInputs = SmallVec<[(ir::InstId, ir::Value); 2]>;

struct FunctionBuilder<'b> {
    source: Source<'b>,
    target: &'b dyn Target,
    b: &'b Builder<'b>,
    combiner: Option<&'b Combiner<'b>>,
    /// The number of the first of the function's blocks.
    first_block: u32,
    /// Where all returns go, in an inlined function or on a GPU whose lanes must leave together.
    exit: Option<BlockId>,
    uses: SecondaryMap<ir::InstId, u32>,
    params: Vec<Values<'b>>,
    /// Set if the target has a calling convention.
    entry: Option<Entry<'b>>,
    unnamed: Option<VarArgs<'b>>,
    /// Those with one leaf, and the others.
    results: SecondaryMap<ir::InstId, Option<(NodeId, Ty)>>,
    aggregates: FxHashMap<ir::InstId, Values<'b>>,
    held_leaves: usize,
    /// What the phis at the end of each edge receive along it.
    incoming: FxHashMap<(ir::BlockId, ir::BlockId), PhiInputs>,
    landings: RefCell<indirect::Landings<'b>>,
    stores: RefCell<stores::WaitingStores<'b>>,
}

impl<'b> FunctionBuilder<'b> {
    fn new(source: Source<'b>, target: &'b dyn Target, b: &'b Builder<'b>) -> Self {
        let function = source.function;
        let first_block = b.new_blocks(function.blocks.len()).as_u32();
        let mut uses = SecondaryMap::<ir::InstId, u32>::new();
        uses.resize(function.insts.len());
        for &id in function.blocks.values().flat_map(|block| &block.insts) {
            function.insts[id].kind.for_each_operand(|operand| {
                if let ir::Value::Inst(id) = operand {
                    uses[id] += 1;
                }
            });
        }
        let (exit, params, entry, unnamed, results, aggregates, incoming, landings, stores) = Default::default();
        let mut builder = FunctionBuilder {
            source,
            target,
            b,
            combiner: None,
            first_block,
            exit,
            uses,
            params,
            entry,
            unnamed,
            results,
            aggregates,
            held_leaves: 0,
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
            ir::Value::Param(index) => Ok(Values::from_slice(&self.params[index as usize])),
            ir::Value::Inst(id) if let Some((node, ty)) = self.results[id] => Ok(one(Value::new(self.b, node, ty))),
            ir::Value::Inst(id) => Ok(self.aggregates.get(&id).cloned().unwrap_or_default()),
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
    #[inline]
    fn value(&self, value: ir::Value) -> Result<Value<'b>> {
        match value {
            ir::Value::Inst(id) if let Some((node, ty)) = self.results[id] => Ok(Value::new(self.b, node, ty)),
            _ => self.first_leaf(value),
        }
    }

    fn first_leaf(&self, value: ir::Value) -> Result<Value<'b>> {
        match value {
            ir::Value::Param(index) if let [leaf] = self.params[index as usize][..] => Ok(leaf),
            _ if let Some(int) = self.source.module.int(value).filter(|int| int.bits() <= 64) => {
                Ok(self.b.constant(Ty::int(int.bits()), int.words()[0] as i64))
            }
            _ => self.leaves(value)?.first().copied().ok_or_else(|| Unsupported("an empty operand".into())),
        }
    }

    fn define(&mut self, block: ir::BlockId, id: ir::InstId) -> Result<()> {
        let leaves = self.inst(block, id)?;
        if let Some(combiner) = self.combiner {
            leaves.iter().for_each(|&leaf| _ = combiner.add_uses(leaf, self.uses[id]));
        }
        match leaves[..] {
            [] => {}
            [leaf] => self.results[id] = Some((leaf.id(), leaf.ty())),
            _ if self.held_leaves > MAX_HELD_LEAVES => {
                return Err(Unsupported(format!("aggregates of over {MAX_HELD_LEAVES} values in one function")));
            }
            _ => {
                self.held_leaves += leaves.len();
                self.aggregates.insert(id, leaves);
            }
        }
        Ok(())
    }

    fn block(&mut self, block: ir::BlockId) -> Result<(), (ir::Position, Unsupported)> {
        let insts = &self.source.function.blocks[block].insts;
        for (index, &id) in insts.iter().enumerate() {
            let at_inst = |refusal| (self.source.function.insts[id].position, refusal);
            let kind = &self.source.function.insts[id].kind;
            if !self.stores.get_mut().is_empty() && !lets_stores_wait(kind) {
                self.stores.get_mut().flush();
            }
            if matches!(kind, InstKind::Call(_)) && self.tail_call(block, id, &insts[index + 1..]).map_err(at_inst)? {
                break;
            }
            self.define(block, id).map_err(at_inst)?;
        }
        Ok(())
    }

    fn inst(&self, block: ir::BlockId, id: ir::InstId) -> Result<Values<'b>> {
        let (b, inst) = (self.b, &self.source.function.insts[id]);
        let one = |value| Ok(one(value));
        match inst.kind {
            InstKind::Phi(_) if self.source.is_leaf(inst.ty) => return one(b.param(self.source.ty(inst.ty)?)),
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
        for &(_, value) in self.incoming.get(&(from, to)).map_or(&[][..], |passed| passed) {
            self.leaves(value)?.iter().for_each(|leaf| args.push(leaf.id()));
        }
        Ok(Edge { target: self.block_id(to), args })
    }
}
