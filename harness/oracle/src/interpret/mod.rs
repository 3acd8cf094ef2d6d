//! Runs a function's IR on one input.

mod access;
mod call;
mod compute;
mod gpu;
mod intrinsics;
mod library;
mod promises;

pub(crate) use compute::Operands;
pub(crate) use gpu::is_item_id;
use litdiff_ir::{
    Attr, BlockId, ConstKind, EntityRef, Function, GlobalId, Inst, InstId, InstKind, MdKind, TypeId, Value,
};

use crate::Stop;
use crate::contract::{Launch, StubCall};
use crate::facts::Facts;
use crate::inputs::{Inputs, Recipe, Source, Wish};
use crate::memory::Memory;
use crate::scene::Scene;
use crate::value::float::Liberties;
use crate::value::format::Format;
use crate::value::{Lane, Lanes, ObjectId, Tag};

/// One activation of a function.
pub(crate) struct Frame<'a> {
    id: GlobalId,
    function: &'a Function,
    facts: &'a Facts,
    params: Vec<Lanes>,
    values: Vec<Option<Lanes>>,
    block: BlockId,
    /// The place in `block` of the instruction that is being executed.
    position: usize,
    allocations: Vec<ObjectId>,
}

impl Frame<'_> {
    fn value(&self, value: Value) -> Option<Lanes> {
        match value {
            Value::Param(index) => self.params.get(index as usize).cloned(),
            Value::Inst(id) => self.values[id.index()].clone(),
            Value::Const(_) => None,
        }
    }

    fn current(&self) -> Result<InstId, Stop> {
        self.function.blocks[self.block].insts.get(self.position).copied().ok_or(Stop::Undefined("a block without end"))
    }
}

/// What one work item received and did.
#[derive(Default)]
pub(crate) struct Trace {
    pub(crate) args: Vec<Lanes>,
    pub(crate) calls: Vec<(StubCall, Vec<Lanes>)>,
    /// `None` until it has returned.
    pub(crate) result: Option<Lanes>,
}

/// What follows an instruction.
enum Flow<'a> {
    Next(Lanes),
    Jump(BlockId),
    Call(Frame<'a>),
    Return(Lanes),
    Barrier,
}

/// One run of all the items of a launch.
pub(crate) struct Run<'a> {
    scene: &'a Scene<'a>,
    pub(crate) launch: Launch,
    pub(crate) memory: Memory<'a>,
    pub(crate) inputs: Inputs<'a>,
    pub(crate) traces: Vec<Trace>,
    /// It called a stub that a compiler may move, merge or drop.
    pub(crate) loose_calls: bool,
    /// Roughly, the lanes computed so far.
    pub(crate) work: u64,
    work_limit: u64,
    void: Lanes,
}

/// Deeper recursion might exhaust a machine's stack.
const MAX_DEPTH: usize = 64;

impl<'a> Run<'a> {
    /// `work_limit` is for each item.
    pub(crate) fn new(scene: &'a Scene<'a>, recipe: &'a Recipe, work_limit: u64) -> Self {
        let launch =
            Launch { size: if recipe.whole_group { scene.setup.launch.size } else { [1; 3] }, ..scene.setup.launch };
        Self {
            scene,
            launch,
            memory: Memory::new(scene, recipe, launch.items()),
            inputs: Inputs::new(recipe, &scene.setup, scene.context.facts(scene.id, scene.function)),
            traces: Vec::new(),
            loose_calls: false,
            work: 0,
            work_limit: work_limit * launch.items().isqrt() as u64,
            void: Lanes::default(),
        }
    }

    /// Runs each item as far as the next barrier, until all have returned.
    pub(crate) fn execute(&mut self) -> Result<(), Stop> {
        let mut stacks =
            (0..self.launch.items()).map(|item| Ok(vec![self.start(item)?])).collect::<Result<Vec<_>, Stop>>()?;
        loop {
            for (item, stack) in stacks.iter_mut().enumerate() {
                self.memory.item = item;
                self.resume(stack)?;
            }
            let place = |stack: &[Frame<'_>]| stack.last().map(|frame| (frame.id, frame.block, frame.position));
            if stacks.iter().any(|stack| place(stack) != place(&stacks[0])) {
                return Err(Stop::Undefined("a barrier that not every item reaches"));
            } else if stacks[0].is_empty() {
                return Ok(());
            }
            self.memory.races.iter_mut().for_each(|races| races.clear());
        }
    }

    /// Draws an item's arguments.
    fn start(&mut self, item: usize) -> Result<Frame<'a>, Stop> {
        let scene = self.scene;
        let facts = scene.context.facts(scene.id, scene.function);
        self.memory.item = item;
        let mut args = Vec::new();
        for (index, slot) in scene.signature.params.iter().enumerate() {
            args.push(match self.traces.first() {
                Some(first) if scene.setup.kernel || slot.attrs.has(Attr::InReg) => first.args[index].clone(),
                _ => {
                    let wish = Wish { role: facts.uses(Value::Param(index as u32)).role, ..Wish::default() };
                    self.draw_value(slot, wish, |leaf| Source::Argument { item, index, leaf })?
                }
            });
        }
        self.traces.push(Trace { args: args.clone(), ..Trace::default() });
        let (frame, slots) = (self.enter(scene.id, scene.function, args.clone())?, &scene.signature.params);
        slots.iter().zip(&args).try_for_each(|(slot, arg)| self.provide_pointee(slot, arg))?;
        Ok(frame)
    }

    fn resume(&mut self, stack: &mut Vec<Frame<'a>>) -> Result<(), Stop> {
        while let Some(frame) = stack.last_mut() {
            let id = frame.current()?;
            let flow = self.step(frame, id)?;
            self.charge(if let Flow::Next(lanes) = &flow { lanes.len().max(1) } else { 1 })?;
            match flow {
                Flow::Next(lanes) => self.finish(frame, lanes)?,
                Flow::Jump(target) => self.jump(frame, target)?,
                Flow::Barrier => return self.finish(frame, self.void.clone()),
                Flow::Call(callee) => {
                    stack.push(callee);
                    if stack.len() > MAX_DEPTH {
                        return Err(Stop::TooLong);
                    }
                }
                Flow::Return(lanes) => {
                    frame.allocations.drain(..).for_each(|object| self.memory.release(object));
                    stack.pop();
                    match stack.last_mut() {
                        Some(caller) => self.finish(caller, lanes)?,
                        None => self.traces[self.memory.item].result = Some(lanes),
                    }
                }
            }
        }
        Ok(())
    }

    fn charge(&mut self, work: usize) -> Result<(), Stop> {
        self.work = self.work.saturating_add(work as u64 + self.memory.take_work());
        if self.work > self.work_limit { Err(Stop::TooLong) } else { Ok(()) }
    }

    /// Gives the current instruction its value, and moves on.
    fn finish(&mut self, frame: &mut Frame<'a>, mut lanes: Lanes) -> Result<(), Stop> {
        let id = frame.current()?;
        let inst = &frame.function.insts[id];
        if let Some(call) = inst.kind.as_call() {
            lanes = self.hold_to(&self.scene.context.module.attributes[call.attrs.ret], inst.ty, lanes)?;
            lanes =
                Operands { liberties: Liberties { flags: inst.flags, ..Liberties::default() }, ..self.plain(frame) }
                    .screen(inst.ty, lanes);
        }
        frame.values[id.index()] = Some(self.hold_to_metadata(inst, lanes)?);
        frame.position += 1;
        if let InstKind::Invoke { normal, .. } = inst.kind { self.jump(frame, normal) } else { Ok(()) }
    }

    fn jump(&mut self, frame: &mut Frame<'a>, target: BlockId) -> Result<(), Stop> {
        let mut arriving = Vec::new();
        for (id, inst) in frame.function.block_insts(target) {
            let InstKind::Phi(incoming) = &inst.kind else { break };
            let edge = incoming.iter().find(|&&(from, _)| from == frame.block);
            let operands = self.operands(frame, id);
            let lanes = operands.get(edge.ok_or(Stop::Undefined("a phi without the edge taken"))?.1)?;
            arriving.push((id, operands.screen(inst.ty, lanes)));
        }
        (frame.block, frame.position) = (target, arriving.len());
        arriving.into_iter().for_each(|(id, lanes)| frame.values[id.index()] = Some(lanes));
        Ok(())
    }

    fn plain<'f>(&self, frame: &'f Frame<'a>) -> Operands<'f>
    where
        'a: 'f,
    {
        Operands { frame: Some(frame), ..Operands::constant(self.scene, Default::default()) }
    }

    fn operands<'f>(&self, frame: &'f Frame<'a>, id: InstId) -> Operands<'f>
    where
        'a: 'f,
    {
        let (inst, granted) = (&frame.function.insts[id], frame.facts.liberties);
        let reused = frame.facts.uses(Value::Inst(id)).computed_with || frame.id != self.scene.id;
        let liberties =
            Liberties { flags: inst.flags | granted.flags, reused, ulps: self.allowed_ulps(inst), ..granted };
        Operands { flags: inst.flags, liberties, ..self.plain(frame) }
    }

    fn allowed_ulps(&self, inst: &Inst) -> u32 {
        let module = self.scene.context.module;
        let bound =
            inst.metadata.get(MdKind::FPMATH).and_then(|node| module.metadata[node].operands.first()?.as_const());
        match bound.map(|id| &module.constants[id].kind) {
            Some(&ConstKind::Float(bits)) => Format::SINGLE.to_f64(bits).ceil() as u32,
            _ => 0,
        }
    }

    fn step(&mut self, frame: &mut Frame<'a>, id: InstId) -> Result<Flow<'a>, Stop> {
        let (module, inst) = (self.scene.context.module, &frame.function.insts[id]);
        let operands = self.operands(frame, id);
        let decide =
            |value| operands.scalar(value)?.known().cloned().ok_or(Stop::Undefined("a branch on an undefined value"));
        Ok(match inst.kind {
            InstKind::Ret(None) => Flow::Return(self.void.clone()),
            InstKind::Ret(Some(value)) => {
                let lanes = operands.screen(frame.function.ret, operands.get(value)?);
                Flow::Return(self.hold_to(&module.attributes[frame.function.attrs.ret], frame.function.ret, lanes)?)
            }
            InstKind::Br(target) => Flow::Jump(target),
            InstKind::CondBr { condition, if_true, if_false } => {
                Flow::Jump(if decide(condition)?.is_zero() { if_false } else { if_true })
            }
            InstKind::Switch { value, default, ref cases } => {
                let value = decide(value)?.to_int();
                Flow::Jump(
                    cases
                        .iter()
                        .find(|case| module.constants.int(case.0) == Some(&value))
                        .map_or(default, |case| case.1),
                )
            }
            InstKind::IndirectBr { address, ref targets } => {
                let address = operands.scalar(address)?;
                let own = address.tag == Tag::Hidden(frame.id.index() as ObjectId);
                let target = targets.iter().find(|block| own && block.index() as u64 == address.bits.saturated());
                Flow::Jump(*target.ok_or(Stop::Undefined("an indirect branch to no listed block"))?)
            }
            InstKind::Unreachable => return Err(Stop::Undefined("'unreachable'")),
            InstKind::Call(ref call) | InstKind::Invoke { ref call, .. } => self.call(operands, id, inst, call)?,
            InstKind::Alloca { allocated, count, align } => {
                let count = count.map(|count| Ok::<_, Stop>((decide(count)?.saturated(), count))).transpose()?;
                let (object, pointer) = self.allocate(allocated, count, align, inst.ty)?;
                frame.allocations.push(object);
                Flow::Next([pointer].into())
            }
            InstKind::Fence { .. } => Flow::Next(self.void.clone()),
            InstKind::Load { .. } | InstKind::Store { .. } | InstKind::CmpXchg { .. } | InstKind::AtomicRmw { .. } => {
                Flow::Next(self.access(operands, inst, frame.facts.uses(Value::Inst(id)))?)
            }
            _ => Flow::Next(operands.compute(&inst.kind, inst.ty)?),
        })
    }

    /// A new object on the stack, and a pointer of type `ty` to it. `count` comes with the operand that gave it.
    fn allocate(
        &mut self,
        allocated: TypeId,
        count: Option<(u64, Value)>,
        align: Option<litdiff_ir::Align>,
        ty: TypeId,
    ) -> Result<(ObjectId, Lane), Stop> {
        let context = self.scene.context;
        if !context.layouts.is_sized(allocated) {
            return Err(Stop::Unsupported(format!(
                "a stack object of type {}",
                context.module.types.display(allocated)
            )));
        }
        let size = context.layouts.alloc_size(allocated).saturating_mul(count.map_or(1, |(count, _)| count));
        if size > 4096 && count.is_some_and(|(_, operand)| operand.as_const().is_none()) {
            return Err(Stop::TooLong);
        }
        let object = self.memory.allocate(size, align.unwrap_or(context.layouts.preferred_align(allocated)).bytes())?;
        Ok((object, Lane::hidden(object, crate::value::Bits::zero(context.lane_bits(ty)))))
    }
}
