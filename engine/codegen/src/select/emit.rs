//! Emits the chosen patterns, block by block.

use smallvec::SmallVec;

use super::facts::Facts;
use super::tables::{Emit, Pattern, Piece};
use super::{Choice, Cover, Emitter, flags_read, inputs, passed_registers};
use crate::dag::{self, BlockId, Effect, Node, NodeId, Op, Payload, Symbol};
use crate::mir::{Block, Class, Edge, Function, Inst, Opcode, Operand, Operands, Reg, Role, Unit};
use crate::{Target, Ty};

pub(super) fn emit(facts: &Facts<'_>, target: &dyn Target, cover: &Cover) -> Function {
    let (emitter, values) = (Emitter::new(Function::new(target.machine())), vec![None; facts.dag.node_count()]);
    let block = facts.dag.order[0];
    let (local, postponed, stack, flags, call) = Default::default();
    let selection = Selection { facts, target, cover, emitter, values, local, postponed, stack, block, flags, call };
    let function = selection.emit_function();
    Function { annex: facts.annex.take(), ..function }
}

struct Selection<'a> {
    facts: &'a Facts<'a>,
    target: &'a dyn Target,
    cover: &'a Cover,
    emitter: Emitter,
    values: Vec<Option<Reg>>,
    /// The floating nodes that the current block has made for itself.
    local: Vec<NodeId>,
    /// Its nodes that are emitted last, if at all.
    postponed: Vec<NodeId>,
    /// The operands that a pattern's result is built from.
    stack: Vec<Operand>,
    block: BlockId,
    /// The node that the flags held after so many instructions of this block.
    flags: Option<(NodeId, usize)>,
    /// The position of the last call.
    call: usize,
}

impl Selection<'_> {
    fn emit_function(mut self) -> Function {
        let facts @ &Facts { dag, .. } = self.facts;
        self.emitter.function.blocks.reserve(dag.blocks.len() + dag.blocks.len() / 4);
        self.emitter.function.vregs.reserve(dag.node_count() / 2);
        for block in dag.blocks.values() {
            let mut params = SmallVec::new();
            let live = block.params.iter().filter(|param| facts.uses[param.index()] > 0);
            live.filter_map(|&param| self.define(param).vreg.expand()).for_each(|vreg| params.push(vreg));
            self.emitter.function.blocks.push(Block { params, ..Block::default() });
        }
        let arguments = dag.ids().filter(|&id| dag[id].op == Op::Argument && self.is_needed(id)).collect::<Vec<_>>();
        let arrive = |id| Reg { unit: Some(Unit(dag[id].imm as u16)), role: Role::Def, ..self.define(id) }.into();
        let entry = Inst::new(Opcode::DEFINE, arguments.into_iter().map(arrive));
        self.emitter.insts.push(entry);

        for &block in &dag.order {
            self.emit_block(block);
        }
        self.emitter.function.order.clone_from(&dag.order);
        self.emitter.function
    }

    fn is_needed(&self, id: NodeId) -> bool {
        !matches!(self.cover.choices[id.index()], Choice::Unneeded)
    }

    fn class_of(&self, id: NodeId) -> Class {
        let node = self.facts.node(id);
        self.target.class_of(node.ty(), node.is_divergent())
    }

    fn define(&mut self, id: NodeId) -> Reg {
        let reg = self.emitter.function.new_reg(self.class_of(id));
        *self.values[id.index()].insert(reg)
    }

    fn emit_block(&mut self, id: BlockId) {
        let dag = self.facts.dag;
        let block = &dag.blocks[id];
        (self.block, self.flags) = (id, None);
        let mut postponed = std::mem::take(&mut self.postponed);
        for id in block.nodes() {
            match dag[id] {
                _ if !self.is_needed(id) => {}
                Node { effect: Effect::Floating, .. } | Node { ty: Ty::FLAGS, .. } => {}
                // A load that nothing can change waits for its first user, which keeps few registers busy.
                Node { op: Op::Load, effect: Effect::Pure, .. } => postponed.push(id),
                Node { op, .. } if op.is_terminator() => postponed.push(id),
                _ => self.emit_once(id),
            }
        }
        postponed.iter().filter(|&&id| dag[id].op == Op::Load).for_each(|&id| self.emit_once(id));
        let mut successors = SmallVec::new();
        block.successors.iter().for_each(|edge| successors.push(self.emit_edge(edge)));
        postponed.drain(..).for_each(|id| self.emit_once(id));
        self.postponed = postponed;

        self.forget_constants();
        let block = &mut self.emitter.function.blocks[id];
        (block.insts, block.successors) = (Vec::with_capacity(self.emitter.insts.len() + 2), successors);
        block.insts.append(&mut self.emitter.insts);
    }

    fn forget_constants(&mut self) {
        self.local.drain(..).for_each(|id| self.values[id.index()] = None);
        self.emitter.shared.clear();
    }

    fn emit_edge(&mut self, edge: &dag::Edge) -> Edge {
        let mut args = SmallVec::new();
        for (param, arg) in self.facts.passed_along(edge) {
            let reg = self.register(arg);
            args.push(self.emitter.fit(reg, self.class_of(param)));
        }
        Edge { target: edge.target, args }
    }

    fn register(&mut self, id: NodeId) -> Reg {
        self.emit_once(id);
        self.values[id.index()].expect("TableGen checks that the pattern of a value has a result")
    }

    #[inline]
    fn emit_once(&mut self, id: NodeId) {
        if self.values[id.index()].is_none() {
            self.emit_value(id);
        }
    }

    fn emit_value(&mut self, id: NodeId) {
        let dag = self.facts.dag;
        self.values[id.index()] = match self.cover.choices[id.index()] {
            Choice::Pattern(..) if let Some(flags) = self.twin_that_gives(id) => self.emit_flags(flags),
            Choice::Pattern(..) => self.emit_node(id),
            _ if dag[id].op == Op::CallResult => {
                let result = self.emitter.function.new_reg(self.class_of(id));
                let fixed = Reg { unit: Some(Unit(dag[id].imm as u16)), role: Role::Def, ..result };
                self.emitter.insts[self.call].operands.push(fixed.into());
                Some(result)
            }
            _ if dag[id].op == Op::PerLane => {
                let value = self.register(dag.args(id)[0]);
                Some(self.emitter.fit(value, self.class_of(id)))
            }
            _ if dag[id].op == Op::Undef => Some(self.emitter.undefined(self.class_of(id))),
            _ => Some(self.register(dag.args(id)[0])),
        };
        if dag[id].effect == Effect::Floating {
            self.local.push(id);
        }
    }

    /// The flags whose instruction computes `value` too.
    fn twin_that_gives(&self, value: NodeId) -> Option<NodeId> {
        let (machine, flags) = (self.emitter.function.machine, self.facts.twins[value].expand()?);
        let Choice::Pattern(pattern, _) = self.cover.choices[flags.index()] else { return None };
        let gives = matches!(machine.selector.emits(pattern).last(), Some(&Emit::Inst(opcode, _)) if machine.instr(opcode).result_count() > 0);
        gives.then_some(flags)
    }

    fn emit_flags(&mut self, id: NodeId) -> Option<Reg> {
        let result = self.emit_node(id);
        self.flags = Some((id, self.emitter.insts.len()));
        result
    }

    fn need_flags(&mut self, id: NodeId) {
        let machine = self.emitter.function.machine;
        let keeps_flags = |inst: &Inst| machine.instr(inst.opcode).defs.is_empty();
        if let Some((held, since)) = self.flags
            && held == id
            && self.emitter.insts[since..].iter().all(keeps_flags)
        {
            self.flags = Some((id, self.emitter.insts.len()));
            return;
        }
        let result = self.emit_flags(id);
        if let Some(twin) = self.facts.twins[id].expand()
            && self.facts.dag.blocks[self.block].contains(twin)
        {
            self.values[twin.index()] = self.values[twin.index()].or(result);
        }
    }

    fn emit_node(&mut self, id: NodeId) -> Option<Reg> {
        let dag = self.facts.dag;
        let Choice::Pattern(pattern, base) = self.cover.choices[id.index()] else { return None };
        let pieces = &self.cover.pieces[base as usize..];
        if dag[id].op != Op::Call && passed_registers(dag, id).next().is_none() {
            return self.emit_pattern(pattern, pieces);
        }
        let fix = |(value, unit): (NodeId, Unit)| {
            let (reg, per_lane) = (self.register(value), self.target.class_of(dag[value].ty, true));
            // A GPU passes even a uniform value in a vector register.
            let is_per_lane = self.target.machine().class(per_lane).member_set.contains(unit);
            let class = if is_per_lane { per_lane } else { self.class_of(value) };
            Operand::Reg(Reg { unit: Some(unit), ..self.emitter.fit(reg, class) })
        };
        let mut passed = Operands::new();
        passed_registers(dag, id).map(fix).for_each(|operand| passed.push(operand));
        let result = self.emit_pattern(pattern, pieces);
        if let Some(root) = self.emitter.insts.last_mut().filter(|_| !passed.is_empty()) {
            root.operands.extend_from_slice(&passed);
        }
        if dag[id].op == Op::Call {
            self.call = self.emitter.insts.len() - 1;
            // Making a constant again costs less than keeping it through a call.
            self.forget_constants();
        }
        result
    }

    fn emit_pattern(&mut self, pattern: &Pattern, pieces: &[Piece]) -> Option<Reg> {
        let machine = self.emitter.function.machine;
        // Inputs come first, so that nothing stands between an instruction and the flags that it reads.
        inputs(&machine.selector, pattern, pieces).for_each(|input| self.emit_once(input));
        flags_read(&machine.selector, pattern, pieces).into_iter().for_each(|flags| self.need_flags(flags));
        let facts = self.facts;
        let constant = |index: u8| match pieces[usize::from(index)] {
            Piece::Node(id) => (facts.node(id), facts.dag.constant(id).unwrap_or(facts.dag[id].imm as i64)),
            Piece::Operand(operand) => (facts.node(NodeId::default()), operand.imm().unwrap_or(0)),
        };
        let (emits, stack, emitter) = (machine.selector.emits(pattern), &mut self.stack, &mut self.emitter);
        stack.clear();
        let mut flags = None;
        for (position, emit) in emits.iter().enumerate() {
            let result = match *emit {
                Emit::Piece(index) => match pieces[usize::from(index)] {
                    Piece::Node(id) => self.values[id.index()].map(Operand::Reg),
                    Piece::Operand(operand) => Some(operand),
                },
                Emit::Value(index) => {
                    let (node, value) = constant(index);
                    let names_symbol = node.op() != Op::Constant
                        && node.op().info(self.target.target_ops()).payload == Payload::Symbol
                        && matches!(pieces[usize::from(index)], Piece::Node(_));
                    let symbol = names_symbol.then(|| Symbol::decode(node.imm()));
                    Some(symbol.map_or(Operand::Imm(value), Operand::Symbol))
                }
                Emit::Pooled => constant(0).0.pooled().map(Operand::Symbol),
                Emit::NeedsFlags(_) => None,
                Emit::Transformed(index, transform) => {
                    let (node, value) = constant(index);
                    Some(Operand::Imm(machine.selector.transforms[usize::from(transform)](node, value)))
                }
                Emit::Imm(imm) => Some(Operand::Imm(imm)),
                Emit::Physical(class, unit) => Some(Reg::physical(class, unit, Role::Use).into()),
                Emit::Taken => Some(Operand::Successor(0)),
                Emit::Flags(opcode, count) => {
                    let mut inputs = stack.split_off(stack.len() - usize::from(count));
                    emitter.prepare(opcode, &mut inputs);
                    flags = Some((opcode, inputs));
                    None
                }
                Emit::Inst(opcode, count) => {
                    let rest = stack.len() - usize::from(count);
                    emitter.prepare(opcode, &mut stack[rest..]);
                    if let Some((opcode, inputs)) = flags.take() {
                        emitter.emit_prepared(opcode, &inputs);
                    }
                    let result = match &stack[rest..] {
                        inputs if machine.instr(opcode).is_pseudo => self.target.expand_pseudo(emitter, opcode, inputs),
                        inputs if position + 1 == emits.len() => emitter.emit_prepared(opcode, inputs),
                        inputs => emitter.emit_input(opcode, inputs),
                    };
                    stack.truncate(rest);
                    result.map(Operand::Reg)
                }
                Emit::Part(class, offset) => stack.pop()?.reg().map(|reg| reg.part(class, offset).into()),
                Emit::Fit(class) => stack.pop()?.reg().map(|reg| emitter.fit(reg, class).into()),
                Emit::Sequence(class, count) => {
                    let parts = stack.drain(stack.len() - usize::from(count)..).filter_map(|part| part.reg());
                    Some(emitter.sequence(class, &parts.collect::<SmallVec<[Reg; 4]>>()).into())
                }
                Emit::Undefined(class) => Some(emitter.undefined(class).into()),
            };
            if let Some(result) = result {
                stack.push(result);
            }
        }
        stack.pop()?.reg()
    }
}
