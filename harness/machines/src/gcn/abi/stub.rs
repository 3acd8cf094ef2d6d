//! Stands in for the functions that a module only declares.

use litdiff_ir::{Attr, GlobalId, Layouts, Module};
use litdiff_oracle::contract::{Fault, ItemOutput, Leaf, StubCall, Trial};

use super::bits;
use super::convention::{Location, Passing, Plan, check_extension, decode, encode, preserves_vgpr};
use super::function::{RETURN_ADDRESS, stack_pointer};
use crate::Skip;
use crate::gcn::Stop;
use crate::gcn::counters::Wait;
use crate::gcn::isa::Registers;
use crate::gcn::memory::{Memory, Place};
use crate::gcn::processor::Processor;
use crate::gcn::wave::Wave;

pub(in crate::gcn) struct Stubs<'a> {
    pub(in crate::gcn) trial: &'a Trial,
    pub(in crate::gcn) module: &'a Module,
    pub(in crate::gcn) layouts: &'a Layouts,
    pub(in crate::gcn) processor: Processor,
    pub(in crate::gcn) garbage: fastrand::Rng,
    /// The calls that each item has made so far.
    pub(in crate::gcn) outputs: Vec<ItemOutput>,
}

impl Stubs<'_> {
    /// Records the call of each active lane, and returns from it. `None` is the spare stub.
    pub(in crate::gcn) fn call(
        &mut self,
        callee: Option<GlobalId>,
        wave: &mut Wave,
        memory: &mut Memory<'_>,
    ) -> Result<(), Stop> {
        let module = self.module;
        let name = || callee.map_or("a function pointer", |id| &module.globals[id].name);
        wave.counters.wait(Wait::default());
        for lane in wave.active_lanes() {
            let (trial, item) = (self.trial, wave.item(lane));
            let made = self.outputs.get(item).map(|output| output.calls.len());
            let expected = made.and_then(|made| trial.items[item].calls.get(made)).filter(|call| call.callee == callee);
            let call = expected.ok_or_else(|| Fault::UnexpectedCall(name().into()))?;
            if call.signature.params.iter().any(|slot| slot.attrs.has(Attr::InReg)) {
                return Err(Skip::new(
                    "an `inreg` argument to a stub, whose register LLVM's callers and callees disagree on",
                )
                .into());
            }
            let plan = Plan::new(&call.signature, self.layouts, self.processor.generation, std::iter::empty())?;
            let arguments = self.arguments(call, &plan, wave, lane, memory)?;
            self.outputs[item].calls.push(arguments);
            self.give_result(call, &plan, wave, lane, memory)?;
        }
        wave.pc = wave.get(RETURN_ADDRESS, 0);
        for number in (4..RETURN_ADDRESS.first()).chain(Registers::VCC.range()) {
            wave.sgprs[number] = self.garbage.u32(..);
        }
        wave.scc = self.garbage.bool();
        Ok(())
    }

    fn arguments(
        &self,
        call: &StubCall,
        plan: &Plan,
        wave: &Wave,
        lane: usize,
        memory: &mut Memory<'_>,
    ) -> Result<Vec<Vec<Leaf>>, Fault> {
        let stack = Place::private(wave.item(lane), stack_pointer(wave, self.processor));
        let mut read = |location: &Location| match *location {
            Location::Register(register) => wave.word(register, lane),
            Location::Stack(offset) => {
                let mut bytes = [0; 4];
                memory.get(stack.plus(offset.into()), &mut bytes);
                u32::from_le_bytes(bytes)
            }
        };
        let argument = |(slot, passing): (_, &Passing)| {
            let Passing::Dwords(locations) = passing else { return Ok(Vec::new()) };
            let dwords: Vec<_> = locations.iter().map(&mut read).collect();
            if let [Location::Register(_)] = locations[..] {
                check_extension(slot, &dwords, "an argument")?;
            }
            Ok(decode(slot, &dwords, self.processor.generation))
        };
        call.signature.params.iter().zip(&plan.params).map(argument).collect()
    }

    fn give_result(
        &mut self,
        call: &StubCall,
        plan: &Plan,
        wave: &mut Wave,
        lane: usize,
        memory: &mut Memory<'_>,
    ) -> Result<(), Fault> {
        let slot = &call.signature.result;
        let mut dwords = Vec::new();
        if plan.result.is_some() {
            dwords = encode(slot, &call.result, self.processor.generation, &mut self.garbage);
        } else {
            let mut object = vec![0; self.layouts.store_size(slot.ty) as usize];
            bits::write(&mut object, &slot.leaves, &call.result);
            memory.store(Place::private(wave.item(lane), wave.vgprs[0][lane]), &object)?;
        }
        for (number, vgpr) in wave.vgprs.iter_mut().enumerate().filter(|&(number, _)| !preserves_vgpr(number)) {
            vgpr[lane] = dwords.get(number).copied().unwrap_or_else(|| self.garbage.u32(..));
        }
        Ok(())
    }
}
