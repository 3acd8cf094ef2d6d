//! Branches, calls and barriers.

use litdiff_oracle::contract::Fault;

use super::image::{SPARE_STUB, STACK};
use super::memory::Memory;
use super::syntax::{Function, Inst, Operand, Slot, Type};
use super::thread::{Frame, OrUnknown, Thread};
use super::{Halt, abi};
use crate::Skip;
use crate::simulation::Stop;

const MAX_DEPTH: usize = 1024;

/// Why a thread gives way to the others.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pause {
    Barrier,
    Finished,
}

impl<'a> Frame<'a> {
    /// An activation above `top`, with garbage in its registers.
    pub(super) fn new(function: &'a Function<'a>, top: u64, memory: &mut Memory<'_>) -> Result<Self, Stop> {
        let base = top.min(STACK.end).next_multiple_of(function.frame_align);
        if base + function.frame_size > STACK.end {
            return Err(Skip::new("the stack is too large for the PTX simulator").into());
        }
        let registers =
            function.registers.iter().map(|&width| Type::unsigned(width).extend(memory.garbage.u128(..))).collect();
        Ok(Self { function, registers, next: 0, base, top: base + function.frame_size, results: Vec::new() })
    }
}

impl<'a> Thread<'a, '_> {
    /// Runs until a barrier or the end. Each instruction takes one of `steps`.
    pub(super) fn resume(&mut self, steps: &mut u64) -> Result<Pause, Stop> {
        loop {
            *steps = steps.checked_sub(1).ok_or(Fault::Hang)?;
            let function = self.frame.function;
            let inst = function.body.get(self.frame.next);
            self.frame.next += 1;
            let pause = match inst {
                Some(inst) => self.step(inst).map_err(|halt| halt.at(inst.name))?,
                None => self.leave()?,
            };
            if let Some(pause) = pause {
                return Ok(pause);
            }
        }
    }

    fn step(&mut self, inst: &Inst<'_>) -> Result<Option<Pause>, Halt> {
        if inst.guard.as_ref().map_or(Ok(1), |guard| self.read(guard, Type::PREDICATE))? == 0 {
            return Ok(None);
        }
        let function = self.frame.function;
        match (inst.opcode, &inst.operands[..]) {
            ("bra", [Operand::Name(label)]) => self.frame.next = *function.labels.get(label).or_unknown()?,
            ("brx", [index, Operand::Name(table)]) => {
                let label =
                    function.branch_tables.get(table).or_unknown()?.get(self.read(index, Type::unsigned(32))? as usize);
                let label = label.ok_or_else(|| Fault::Crash("an index beyond the branch targets".into()))?;
                self.frame.next = *function.labels.get(label).or_unknown()?;
            }
            ("call", [Operand::List(results), callee, rest @ ..]) => self.call(callee, results, rest)?,
            ("call", [callee, rest @ ..]) => self.call(callee, &[], rest)?,
            ("ret", []) => return Ok(self.leave()?),
            ("exit", []) if function.kernel => return Ok(Some(Pause::Finished)),
            ("exit" | "trap" | "brkpt", []) => return Err(Fault::Crash(inst.name.into()).into()),
            ("bar" | "barrier", [_]) if inst.only("sync aligned cta") => return Ok(Some(Pause::Barrier)),
            ("membar" | "fence" | "prefetch" | "prefetchu", _) => {}
            _ => self.execute(inst)?,
        }
        Ok(None)
    }

    fn copy(&mut self, to: (u64, &[Slot]), from: (u64, &[Slot])) -> Result<(), Stop> {
        if to.1.len() != from.1.len() || to.1.iter().zip(from.1).any(|(to, from)| to.size != from.size) {
            return Err(Fault::Rule("made a call whose parameters differ from the callee's".into()).into());
        }
        to.1.iter().zip(from.1).try_for_each(|(target, source)| {
            let bytes = self.memory.read_bytes(self.local(from.0 + source.offset), source.room.min(target.room))?;
            self.memory.write_bytes(self.local(to.0 + target.offset), &bytes)
        })
    }

    fn leave(&mut self) -> Result<Option<Pause>, Stop> {
        let Some(caller) = self.state.frames.pop() else { return Ok(Some(Pause::Finished)) };
        let callee = std::mem::replace(self.frame, caller);
        self.copy((self.frame.base, &callee.results), (callee.base, &callee.function.results))?;
        Ok(None)
    }

    /// `rest` is the list of arguments, if there are any, and the prototype of an indirect call.
    fn call(&mut self, callee: &Operand<'_>, results: &[Operand<'_>], rest: &[Operand<'_>]) -> Result<(), Halt> {
        let slots = |operands: &[Operand<'_>]| {
            let slot = |operand: &Operand<'_>| if let Operand::Slot(slot) = *operand { Some(slot) } else { None };
            operands.iter().map(slot).collect::<Option<Vec<_>>>().or_unknown()
        };
        let (results, args) = (slots(results)?, slots(if let [Operand::List(args), ..] = rest { args } else { &[] })?);
        let (image, address) = (&self.simulator.image, self.read(callee, Type::unsigned(64))? as u64);
        let function = match image.function_at(address).map(|index| &image.module.functions[index]) {
            None if address == SPARE_STUB => return Ok(self.call_stub(None, &args, &results)?),
            None => return Err(Fault::Crash(format!("a call to {address:#x}")).into()),
            Some(function) if !function.defined => return Ok(self.call_stub(Some(function.name), &args, &results)?),
            Some(function) => function,
        };
        if self.state.frames.len() == MAX_DEPTH {
            return Err(Fault::Crash("calls nest without end".into()).into());
        }
        let frame = Frame { results, ..Frame::new(function, self.frame.top, self.memory)? };
        self.copy((frame.base, &function.params), (self.frame.base, &args))?;
        self.state.frames.push(std::mem::replace(self.frame, frame));
        Ok(())
    }

    fn call_stub(&mut self, name: Option<&str>, args: &[Slot], results: &[Slot]) -> Result<(), Stop> {
        let module = self.simulator.compiled.module;
        let callee = name.map(|name| self.simulator.declaration(name)).transpose()?;
        let stub = self.trial.items[self.index].calls.get(self.state.output.calls.len());
        let stub = stub.filter(|stub| stub.callee == callee);
        let stub = stub.ok_or_else(|| Fault::UnexpectedCall(name.unwrap_or("a function pointer").into()))?;
        let declared = stub.callee.and_then(|id| module.globals[id].as_function()).filter(|callee| callee.variadic);
        if declared.is_some_and(|callee| Some(callee.params.len()) != stub.signature.fixed_params) {
            return Err(Skip::new("PTX has no convention for a call whose type is not its variadic callee's").into());
        }
        let seen = abi::read_arguments(self, &stub.signature, args)?;
        self.state.output.calls.push(seen);
        results.iter().try_for_each(|&result| abi::write_value(self, &stub.signature.result, result, &stub.result))
    }
}
