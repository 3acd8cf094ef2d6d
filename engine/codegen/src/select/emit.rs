//! Emits the chosen patterns, block by block.

use smallvec::SmallVec;

use super::facts::Facts;
use super::tables::{Emit, Pattern, Piece};
use super::{Choice, Cover, Emitter, flags_read, inputs, passed_registers};
use crate::dag::{self, BlockId, Effect, NodeId, Op, Payload, Symbol};
use crate::mir::{Block, Class, Edge, Function, Inst, Opcode, Operand, Operands, Reg, Role, Unit};
use crate::{Target, Ty};

pub(super) fn emit(facts: &Facts<'_>, target: &dyn Target, cover: &Cover) -> Function {
    let (emitter, values) = (Emitter::new(Function::new(target.machine())), vec![None; facts.dag.node_count()]);
    let block = facts.dag.order[0];
    let selection = Selection { facts, target, cover, emitter, values, local: Vec::new(), block, flags: None, call: 0 };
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
    block: BlockId,
    /// The node that the flags held after so many instructions of this block.
    flags: Option<(NodeId, usize)>,
    /// The position of the last call.
    call: usize,
}

impl Selection<'_> {
    fn emit_function(mut self) -> Function {
        let dag = self.facts.dag;
        self.emitter.function.blocks.reserve(dag.blocks.len());
        for block in dag.blocks.values() {
            let params = block.params.iter().filter_map(|&param| self.define(param).vreg.expand()).collect();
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
        let is_on_demand = |id: NodeId| dag[id].effect == Effect::Floating || dag[id].ty == Ty::FLAGS;
        let mut needed = SmallVec::<[NodeId; 32]>::new();
        block.nodes().filter(|&id| self.is_needed(id) && !is_on_demand(id)).for_each(|id| needed.push(id));
        // A load that nothing can change waits for its first user, which keeps few registers busy.
        let is_late = |id: &&NodeId| dag[**id].op == Op::Load && dag[**id].effect == Effect::Pure;
        let is_terminator = |id: &&NodeId| dag[**id].op.is_terminator();
        for &id in needed.iter().filter(|id| !is_late(id) && !is_terminator(id)).chain(needed.iter().filter(is_late)) {
            self.emit_once(id);
        }
        let successors = block.successors.iter().map(|edge| self.emit_edge(edge)).collect();
        needed.iter().filter(is_terminator).for_each(|&id| self.emit_once(id));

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
        let params = &self.facts.dag.blocks[edge.target].params;
        let pass = |(&param, &arg): (&NodeId, &NodeId)| {
            let reg = self.register(arg);
            self.emitter.fit(reg, self.class_of(param))
        };
        Edge { target: edge.target, args: params.iter().zip(&edge.args).map(pass).collect() }
    }

    fn register(&mut self, id: NodeId) -> Reg {
        self.emit_once(id);
        self.values[id.index()].expect("TableGen checks that the pattern of a value has a result")
    }

    fn emit_once(&mut self, id: NodeId) {
        if self.values[id.index()].is_some() {
            return;
        }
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
        let (machine, &flags) = (self.emitter.function.machine, self.facts.twins.get(&value)?);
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
        if let Some(&twin) = self.facts.twins.get(&id)
            && self.facts.dag.blocks[self.block].contains(twin)
        {
            self.values[twin.index()] = self.values[twin.index()].or(result);
        }
    }

    fn emit_node(&mut self, id: NodeId) -> Option<Reg> {
        let dag = self.facts.dag;
        let Choice::Pattern(pattern, base) = self.cover.choices[id.index()] else { return None };
        let fix = |(value, unit): (NodeId, Unit)| {
            let (reg, per_lane) = (self.register(value), self.target.class_of(dag[value].ty, true));
            // A GPU passes even a uniform value in a vector register.
            let is_per_lane = self.target.machine().class(per_lane).member_set.contains(unit);
            let class = if is_per_lane { per_lane } else { self.class_of(value) };
            Operand::Reg(Reg { unit: Some(unit), ..self.emitter.fit(reg, class) })
        };
        let mut passed = Operands::new();
        passed_registers(dag, id).map(fix).for_each(|operand| passed.push(operand));
        let result = self.emit_pattern(pattern, &self.cover.pieces[base as usize..]);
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
        let constant = |index: u8| match pieces[usize::from(index)] {
            Piece::Node(id) => {
                (self.facts.node(id), self.facts.dag.constant(id).unwrap_or(self.facts.dag[id].imm as i64))
            }
            Piece::Operand(operand) => (self.facts.node(NodeId::default()), operand.imm().unwrap_or(0)),
        };
        let emits = machine.selector.emits(pattern);
        let mut stack = SmallVec::<[Operand; 8]>::new();
        let mut flags = None;
        for (position, &emit) in emits.iter().enumerate() {
            let taken = match emit {
                Emit::Flags(_, count) | Emit::Inst(_, count) | Emit::Sequence(_, count) => count.into(),
                Emit::Part(..) | Emit::Fit(_) => 1,
                _ => 0,
            };
            let rest = stack.len() - taken;
            let top = &stack[rest..];
            let result = match emit {
                Emit::Piece(index) => match pieces[usize::from(index)] {
                    Piece::Node(id) => self.values[id.index()].map(Operand::Reg),
                    Piece::Operand(operand) => Some(operand),
                },
                Emit::Value(index) => {
                    let (node, value) = constant(index);
                    let names_symbol = node.op().info(self.target.target_ops()).payload == Payload::Symbol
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
                Emit::Flags(opcode, _) => {
                    flags = Some((opcode, self.emitter.prepare(opcode, top)));
                    None
                }
                Emit::Inst(opcode, _) => {
                    let inputs = self.emitter.prepare(opcode, top);
                    if let Some((opcode, inputs)) = flags.take() {
                        self.emitter.emit_prepared(opcode, inputs);
                    }
                    self.emit_inst(opcode, inputs, position + 1 == emits.len()).map(Operand::Reg)
                }
                Emit::Part(class, offset) => top[0].reg().map(|reg| reg.part(class, offset).into()),
                Emit::Fit(class) => top[0].reg().map(|reg| self.emitter.fit(reg, class).into()),
                Emit::Sequence(class, _) => {
                    let parts: SmallVec<[Reg; 4]> = top.iter().filter_map(Operand::reg).collect();
                    Some(self.emitter.sequence(class, &parts).into())
                }
                Emit::Undefined(class) => Some(self.emitter.undefined(class).into()),
            };
            stack.truncate(rest);
            result.into_iter().for_each(|result| stack.push(result));
        }
        stack.pop()?.reg()
    }

    fn emit_inst(&mut self, opcode: Opcode, inputs: Operands, is_root: bool) -> Option<Reg> {
        if self.emitter.function.machine.instr(opcode).is_pseudo {
            self.target.expand_pseudo(&mut self.emitter, opcode, &inputs)
        } else if is_root {
            self.emitter.emit_prepared(opcode, inputs).first().copied()
        } else {
            self.emitter.emit_input(opcode, inputs)
        }
    }
}
