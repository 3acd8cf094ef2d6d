//! Rewrites the edges of machine code to follow a [`Plan`], and adds the code that keeps the masks.

use std::collections::BTreeMap;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::LaneMasks;
use super::order::Stop;
use super::plan::{Plan, Reunion, Step};
use crate::mir::{Block, BlockId, Edge, Function, Inst, LaneFlow, Opcode, Operand, Reg, Role, VReg};

/// A mask that is put together from several places. It is 0 until it is first written.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Variable {
    /// The lanes that wait at a stop.
    Waiting(usize),
    /// For each lane that waits, the bit that it passes to this parameter.
    Passed(VReg),
    /// For each lane, the bit that this register of a divergent loop last had.
    Outliving(VReg),
}

/// The value of each variable that has one.
type State = BTreeMap<Variable, Reg>;

/// Where a variable is written, and the stop from which on it is not read.
#[derive(Default)]
struct Life {
    writes: Vec<usize>,
    end: usize,
}

/// A block of the wave's path whose next edge is yet to be made.
struct Arrival {
    from: BlockId,
    edge: usize,
    state: State,
}

pub(crate) fn linearize(function: &mut Function, plan: &Plan, masks: &LaneMasks) {
    copy_vector_params(function, masks);
    let blocks = add_latches(function, plan);
    let heads = blocks.iter().map(|_| function.blocks.push(Block::default())).collect();
    let arrivals = blocks.iter().map(|_| Vec::new()).collect();
    let (order, lives, outliving, passed, carried) = Default::default();
    let reunions = plan.reunions();
    let mut path =
        Path { function, plan, masks, blocks, heads, reunions, arrivals, order, lives, outliving, passed, carried };
    path.find_variables();
    (0..plan.steps.len()).for_each(|position| path.visit(position));
    path.function.order = path.order;
}

/// A vector parameter becomes a register that each predecessor writes last and that its block copies first.
fn copy_vector_params(function: &mut Function, masks: &LaneMasks) {
    let (machine, mut successors) = (function.machine, SecondaryMap::<BlockId, SmallVec<_>>::new());
    let bank = machine.class(masks.vector_class).bank;
    let mut mailboxes = SecondaryMap::<VReg, Option<Reg>>::new();
    let copy = |to: Reg, from: Reg| Inst::new(Opcode::COPY, [to.with_role(Role::Def).into(), from.into()]);
    for id in function.order.clone() {
        for param in function.blocks[id].params.clone() {
            if machine.class(function.vregs[param]).bank == bank {
                let mailbox = *mailboxes[param].insert(function.new_reg(function.vregs[param]));
                function.blocks[id].insts.insert(0, copy(Reg { vreg: param.into(), ..mailbox }, mailbox));
            }
        }
    }
    for id in function.order.clone() {
        for index in 0..function.blocks[id].successors.len() {
            let Edge { target, args } = function.blocks[id].successors[index].clone();
            let (mut copies, mut scalars) = (Vec::new(), SmallVec::new());
            for (&param, arg) in function.blocks[target].params.iter().zip(args) {
                match mailboxes[param] {
                    Some(mailbox) => copies.push(copy(mailbox, arg)),
                    None => scalars.push(arg),
                }
            }
            let block = &mut function.blocks[id];
            let end = block.insts.len()
                - block.insts.iter().rev().take_while(|inst| machine.instr(inst.opcode).is_terminator).count();
            block.insts.splice(end..end, copies);
            block.successors[index].args = scalars;
            successors[id].push(target);
        }
    }
    function.blocks.values_mut().for_each(|block| block.params.retain(|param| mailboxes[*param].is_none()));
    function.lanes = Some(LaneFlow { bank, successors });
}

fn whole(function: &Function, vreg: VReg) -> Reg {
    Reg { vreg: vreg.into(), unit: None, class: function.vregs[vreg], offset: 0, role: Role::Use }
}

/// Gives `block` parameters like those of `like`, and returns them.
fn mirror_params(function: &mut Function, block: BlockId, like: BlockId) -> SmallVec<[Reg; 2]> {
    let params: SmallVec<[Reg; 2]> =
        function.blocks[like].params.clone().into_iter().map(|param| function.new_reg(function.vregs[param])).collect();
    function.blocks[block].params.extend(params.iter().filter_map(|param| param.vreg.expand()));
    params
}

/// The block of each stop.
fn add_latches(function: &mut Function, plan: &Plan) -> Vec<BlockId> {
    let block_of = |stop: Stop| match stop {
        Stop::Block(block) => block,
        Stop::Latch(header) => {
            let latch = function.blocks.push(Block::default());
            let args = mirror_params(function, latch, header);
            function.blocks[latch].successors.push(Edge { target: header, args });
            latch
        }
    };
    plan.steps.iter().map(|step| step.stop).map(block_of).collect()
}

struct Path<'a> {
    function: &'a mut Function,
    plan: &'a Plan,
    masks: &'a LaneMasks,
    /// For each stop: its block, and one before it in which the wave's ways to it meet.
    blocks: Vec<BlockId>,
    heads: Vec<BlockId>,
    reunions: Vec<Option<Reunion>>,
    arrivals: Vec<Vec<Arrival>>,
    order: Vec<BlockId>,
    lives: BTreeMap<Variable, Life>,
    /// The masks that are read after a divergent loop, with the stops that make them.
    outliving: FxHashMap<VReg, usize>,
    /// The arguments for a stop at which lanes wait. It has one predecessor, if they are not all masks.
    passed: FxHashMap<usize, SmallVec<[Reg; 2]>>,
    /// The variables that a header has parameters for.
    carried: FxHashMap<usize, Vec<Variable>>,
}

impl Path<'_> {
    fn is_mask(&self, vreg: VReg) -> bool {
        self.function.vregs[vreg] == self.masks.class
    }

    fn find_variables(&mut self) {
        let (mut writes, mut made) = (Vec::new(), FxHashMap::default());
        for (here, step) in self.plan.steps.iter().enumerate() {
            let block = &self.function.blocks[self.blocks[here]];
            let defined = block.insts.iter().flat_map(Inst::defs).filter_map(|def| def.vreg.expand());
            made.extend(
                defined.chain(block.params.iter().copied()).filter(|&vreg| self.is_mask(vreg)).map(|vreg| (vreg, here)),
            );
            let passed = block.successors.iter().flat_map(|edge| edge.args.iter().copied());
            for vreg in block.insts.iter().flat_map(Inst::uses).chain(passed).filter_map(|reg| reg.vreg.expand()) {
                if let Some(&from) = made.get(&vreg).filter(|&&from| self.plan.leaves_divergent_loop(from, here)) {
                    self.outliving.insert(vreg, from);
                    // A later loop that reads it needs it in each round.
                    let end = self.plan.loops(here).filter(|span| !span.contains(&from)).map(|span| *span.end()).last();
                    writes.push((Variable::Outliving(vreg), from, end.unwrap_or(here) + 1));
                }
            }
            for &to in step.targets.iter().filter(|&&to| to > here && self.plan.steps[to].waits) {
                let params = self.function.blocks[self.blocks[to]].params.iter().filter(|&&param| self.is_mask(param));
                writes.extend(params.map(|&param| (Variable::Passed(param), here, to)));
                writes.push((Variable::Waiting(to), self.reunions[to].map_or(here, |reunion| reunion.fork), to));
            }
        }
        for (variable, at, end) in writes {
            let life = self.lives.entry(variable).or_default();
            life.writes.push(at);
            life.end = life.end.max(end);
        }
    }

    fn new_block(&mut self) -> BlockId {
        let block = self.function.blocks.push(Block::default());
        self.order.push(block);
        block
    }

    fn emit_to(&mut self, block: BlockId, opcode: Opcode, result: Reg, inputs: &[Operand]) -> Reg {
        let operands = [result.with_role(Role::Def).into()].into_iter().chain(inputs.iter().copied());
        self.function.blocks[block].insts.push(Inst::new(opcode, operands));
        result
    }

    fn emit(&mut self, block: BlockId, opcode: Opcode, inputs: &[Operand]) -> Reg {
        let result = self.function.new_reg(self.masks.class);
        self.emit_to(block, opcode, result, inputs)
    }

    /// A variable without a value is made 0 before the terminators of `block`.
    fn value(&mut self, block: BlockId, state: &State, variable: Variable) -> Reg {
        state.get(&variable).copied().unwrap_or_else(|| {
            let zero = self.emit(block, self.masks.copy, &[Operand::Imm(0)]);
            let (machine, insts) = (self.function.machine, &mut self.function.blocks[block].insts);
            let end = insts.iter().position(|inst| machine.instr(inst.opcode).is_terminator).unwrap_or(insts.len() - 1);
            insts[end..].rotate_right(1);
            zero
        })
    }

    fn connect(&mut self, from: BlockId, to: usize, args: SmallVec<[Reg; 2]>, state: State) {
        let successors = &mut self.function.blocks[from].successors;
        self.arrivals[to].push(Arrival { from, edge: successors.len(), state });
        successors.push(Edge { target: self.heads[to], args });
    }

    /// Ends `block` with a way past the stop `here`, for when no lane is active.
    fn skip_if_none(&mut self, block: BlockId, here: usize, state: &State) {
        if let Some(next) = self.plan.next(here, &[]) {
            self.function.blocks[block].insts.push(Inst::new(self.masks.branch_if_none, [Operand::Successor(0)]));
            self.connect(block, next, SmallVec::new(), state.clone());
        }
    }

    fn visit(&mut self, here: usize) {
        let (head, block, waits) = (self.heads[here], self.blocks[here], self.plan.steps[here].waits);
        self.order.extend([head, block]);
        let mut args = if waits {
            self.passed.remove(&here).unwrap_or_default()
        } else {
            mirror_params(self.function, head, block)
        };
        let mut state = self.join(here);
        if waits {
            for (index, param) in self.function.blocks[block].params.clone().into_iter().enumerate() {
                if self.is_mask(param) {
                    args[index] = self.value(head, &state, Variable::Passed(param));
                    state.remove(&Variable::Passed(param));
                }
            }
            let (exec, lanes) = (self.masks.exec, self.value(head, &state, Variable::Waiting(here)));
            state.remove(&Variable::Waiting(here));
            if self.reunions[here].is_some_and(|reunion| reunion.is_nested) {
                self.emit_to(head, self.masks.or, exec, &[exec.into(), lanes.into()]);
            } else {
                self.emit_to(head, self.masks.copy, exec, &[lanes.into()]);
                self.skip_if_none(head, here, &state);
            }
        }
        for variable in self.changed_by_loop(here) {
            args.push(self.value(head, &state, variable));
            let param = self.function.new_reg(self.masks.class);
            self.function.blocks[block].params.extend(param.vreg.expand());
            self.carried.entry(here).or_default().push(variable);
            state.insert(variable, param);
        }
        self.function.blocks[head].successors.push(Edge { target: block, args });
        self.read_outliving(here, &state);
        self.leave(here, state);
    }

    /// The variables at a head. One that differs among the ways there becomes a parameter.
    fn join(&mut self, here: usize) -> State {
        let arrivals = std::mem::take(&mut self.arrivals[here]);
        let mut state: State = arrivals.iter().flat_map(|arrival| arrival.state.clone()).collect();
        state.retain(|variable, _| self.lives[variable].end >= here);
        for (&variable, value) in &mut state {
            if arrivals.iter().any(|arrival| arrival.state.get(&variable) != Some(value)) {
                *value = self.function.new_reg(self.masks.class);
                self.function.blocks[self.heads[here]].params.extend(value.vreg.expand());
                for arrival in &arrivals {
                    let arg = self.value(arrival.from, &arrival.state, variable);
                    self.function.blocks[arrival.from].successors[arrival.edge].args.push(arg);
                }
            }
        }
        state
    }

    /// If the stop heads a loop: the variables that may differ in the next round.
    fn changed_by_loop(&self, header: usize) -> Vec<Variable> {
        let Some(span) = self.plan.loops(header).next().filter(|span| *span.start() == header) else {
            return Vec::new();
        };
        let enters_inside = |step: &Step| step.targets.iter().any(|&to| to != header && span.contains(&to));
        // A wave that enters past the header brings its own values round.
        let outermost = self.plan.loops(header).last().map_or(header, |outer| *outer.end());
        let sources = if self.plan.steps[..header].iter().any(enters_inside) { 0..=outermost } else { span.clone() };
        let changes = |life: &Life| match life.end {
            end if end > *span.end() => life.writes.iter().any(|at| sources.contains(at)),
            // Lanes that wait inside from the start do so only in the first round.
            end => end > header && life.writes.iter().any(|&at| at < header),
        };
        self.lives.iter().filter(|(_, life)| changes(life)).map(|(&variable, _)| variable).collect()
    }

    fn read_outliving(&mut self, here: usize, state: &State) {
        let block = &mut self.function.blocks[self.blocks[here]];
        let operands = block.insts.iter_mut().flat_map(|inst| &mut inst.operands);
        let regs = operands.filter_map(|operand| if let Operand::Reg(reg) = operand { Some(reg) } else { None });
        for reg in regs.chain(block.successors.iter_mut().flat_map(|edge| &mut edge.args)) {
            if let Some(vreg) = reg.vreg.expand()
                && self.outliving.get(&vreg).is_some_and(|&from| self.plan.leaves_divergent_loop(from, here))
                && let Some(merged) = state.get(&Variable::Outliving(vreg))
            {
                reg.vreg = merged.vreg;
            }
        }
    }

    /// Takes the bits of the active lanes from `bits`.
    fn merge(&mut self, block: BlockId, state: &mut State, variable: Variable, bits: Reg) {
        let LaneMasks { exec, and, and_not, or, .. } = *self.masks;
        let merged = state.get(&variable).copied().map_or(bits, |old| {
            let parts = [(and_not, old), (and, bits)]
                .map(|(opcode, mask)| self.emit(block, opcode, &[mask.into(), exec.into()]).into());
            self.emit(block, or, &parts)
        });
        state.insert(variable, merged);
    }

    /// The first part of leaving a stop, whichever way: keeps what later stops need of it.
    fn keep(&mut self, block: BlockId, here: usize, state: &mut State) {
        let mut made: Vec<VReg> =
            self.outliving.iter().filter(|&(_, &from)| from == here).map(|(&vreg, _)| vreg).collect();
        made.sort_unstable();
        made.into_iter()
            .for_each(|vreg| self.merge(block, state, Variable::Outliving(vreg), whole(self.function, vreg)));
    }

    /// The stops at which the lanes of this one are together again.
    fn joins(&self, fork: usize) -> Vec<usize> {
        (fork + 1..self.reunions.len())
            .filter(|&join| self.reunions[join].is_some_and(|reunion| reunion.fork == fork))
            .collect()
    }

    /// Has the lanes that `select` gives wait at `to`.
    fn defer(&mut self, block: BlockId, state: &mut State, to: usize, args: &[Reg], select: (Opcode, &[Operand])) {
        for (param, &arg) in self.function.blocks[self.blocks[to]].params.clone().into_iter().zip(args) {
            if self.is_mask(param) {
                self.merge(block, state, Variable::Passed(param), arg);
            }
        }
        self.passed.insert(to, args.into());
        if self.reunions[to].is_none() {
            let lanes = match (state.get(&Variable::Waiting(to)).copied(), select) {
                (None, (opcode, inputs)) => self.emit(block, opcode, inputs),
                (Some(old), (_, &[exec])) => self.emit(block, self.masks.or, &[old.into(), exec]),
                (Some(old), (opcode, inputs)) => {
                    let new = self.emit(block, opcode, inputs);
                    self.emit(block, self.masks.or, &[old.into(), new.into()])
                }
            };
            state.insert(Variable::Waiting(to), lanes);
        }
    }

    fn leave(&mut self, here: usize, state: State) {
        let (block, step) = (self.blocks[here], &self.plan.steps[here]);
        let edges = std::mem::take(&mut self.function.blocks[block].successors);
        if let Stop::Latch(_) = step.stop {
            let Edge { target, mut args } = edges[0].clone();
            let carried = self.carried.remove(&step.targets[0]).unwrap_or_default();
            args.extend(carried.into_iter().map(|variable| self.value(block, &state, variable)));
            self.function.blocks[block].successors.push(Edge { target, args });
        } else if step.is_divergent {
            self.divide(here, &edges, state);
        } else if edges.is_empty() {
            self.plan
                .next(here, &[])
                .into_iter()
                .for_each(|next| self.connect(block, next, SmallVec::new(), state.clone()));
        } else {
            for (edge, &to) in edges.into_iter().zip(&step.targets) {
                let way = self.new_block();
                self.function.blocks[block].successors.push(Edge::to(way));
                self.go_together(way, here, to, edge.args, state.clone());
            }
        }
    }

    fn go_together(&mut self, way: BlockId, here: usize, to: usize, args: SmallVec<[Reg; 2]>, mut state: State) {
        let all = [self.masks.exec.into()];
        self.keep(way, here, &mut state);
        for join in self.joins(here) {
            state.insert(Variable::Waiting(join), self.emit(way, self.masks.copy, &all));
        }
        if self.plan.steps[to].waits {
            self.defer(way, &mut state, to, &args, (self.masks.copy, &all));
            self.connect(way, self.plan.next(here, &[to]).unwrap_or(to), SmallVec::new(), state);
        } else {
            self.connect(way, to, args, state);
        }
    }

    /// The first target is the earlier one. Unless lanes wait there or before it, its own just stay active.
    fn divide(&mut self, here: usize, edges: &[Edge], mut state: State) {
        let (block, targets) = (self.blocks[here], &self.plan.steps[here].targets);
        let branch =
            self.function.blocks[block].insts.pop().filter(|branch| branch.opcode == self.masks.divergent_branch);
        let condition = branch.expect("the target selects a divergent branch as it says").operands[0];
        let (exec, joins) = (self.masks.exec, self.joins(here));
        let split = [exec.into(), condition];
        self.keep(block, here, &mut state);
        self.defer(block, &mut state, targets[1], &edges[1].args, (self.masks.and_not, &split));
        let waits = self.plan.steps[targets[0]].waits;
        if waits {
            self.defer(block, &mut state, targets[0], &edges[0].args, (self.masks.and, &split));
        }
        let saved = match (waits, joins.is_empty()) {
            (true, true) => exec,
            (true, false) => self.emit(block, self.masks.copy, &[exec.into()]),
            (false, true) => self.emit_to(block, self.masks.and, exec, &split),
            (false, false) => self.emit(block, self.masks.save_and, &[condition]),
        };
        state.extend(joins.into_iter().map(|join| (Variable::Waiting(join), saved)));
        if waits {
            self.connect(block, self.plan.next(here, targets).unwrap_or(targets[0]), SmallVec::new(), state);
        } else {
            self.skip_if_none(block, targets[0], &state);
            self.connect(block, targets[0], edges[0].args.clone(), state);
        }
    }
}
