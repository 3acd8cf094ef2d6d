//! Runs one trial: calls the function, answers its calls, and checks what the convention promises.

use litdiff_oracle::contract::{Fault, ItemOutput, Leaf, Observation, Signature, StubCall, Trial};

use super::abi::{Convention, Frame, Layout, Wide};
use super::arch::Link;
use super::link::{INDIRECT_STUB, RETURN_STUB};
use super::memory::{Memory, STACK};
use super::stop::Stop;
use super::{Cpu, runtime};
use crate::Skip;

/// Garbage below the stack pointer, for code that reads a slot before writing it.
const DIRTY_STACK_BYTES: usize = 512;
/// Bytes above the arguments that belong to the caller.
const CALLER_BYTES: usize = 64;
/// So that a loop around a helper ends too, although the child uses little time.
const MAX_CALLS: usize = 100_000;

pub(super) struct Run<'r, 'a> {
    pub(super) cpu: &'a Cpu<'a>,
    pub(super) memory: &'r mut Memory<'a>,
    pub(super) convention: Convention,
    pub(super) trial: &'r Trial,
    pub(super) garbage: fastrand::Rng,
}

/// The state in which the function starts.
struct Entry<'a> {
    frame: Frame<'a>,
    stack_pointer: u64,
    /// The address and size of each of the layout's objects.
    objects: Vec<(u64, usize)>,
}

fn broken(rule: String) -> Stop {
    Stop::Fault(Fault::Rule(rule))
}

impl<'a> Run<'_, 'a> {
    pub(super) fn run(mut self, layout: &Layout) -> Result<Observation, Stop> {
        let (arch, trial) = (&self.cpu.arch, self.trial);
        self.memory.prepare(&trial.regions)?;
        self.memory.process.restart_timer();
        let entry = self.enter(layout)?;
        let callers = (entry.stack_pointer + (entry.frame.stack.len() - CALLER_BYTES) as u64, CALLER_BYTES);
        let regions = trial.regions.iter().map(|region| (region.address, region.bytes.len()));
        let watched: Vec<_> = regions.chain(entry.objects.iter().copied()).chain([callers]).collect();

        // Most functions return at once, so their memory comes with the first reply.
        let (mut context, mut memory) = self.memory.process.resume(&entry.frame.context, &watched)?;
        let mut calls = Vec::new();
        for count in 0.. {
            let stub = arch.word_at(&context, arch.register_offset(arch.stub_number)) as usize;
            match (stub, count) {
                (RETURN_STUB, 0) => break,
                (RETURN_STUB, _) => {
                    memory = self.memory.process.read(&watched)?;
                    break;
                }
                (_, MAX_CALLS) => return Err(Stop::Fault(Fault::Hang)),
                _ if self.cpu.avx512.owns(stub) => self.cpu.avx512.execute(stub, arch, &mut context, self.memory)?,
                _ => context = self.answer(stub, context, &mut calls)?,
            }
            context = self.memory.process.resume(&context, &[])?.0;
        }

        if memory.pop().is_none_or(|bytes| !entry.frame.stack.ends_with(&bytes)) {
            return Err(broken("wrote to its caller's stack frame".into()));
        }
        let frame = Frame { arch, context, stack: Vec::new(), objects: memory.split_off(trial.regions.len()) };
        self.check_kept(&entry.frame, &frame)?;
        if let Some(value) = frame.unextended(&layout.result) {
            return Err(Stop::Fault(Fault::Unextended(format!(
                "returned {value:#x}, which is not extended as the signature promises"
            ))));
        }
        let result = frame.read(&layout.result, &trial.signature.result.leaves);
        Ok(Observation { items: vec![ItemOutput { result, calls }], regions: memory })
    }

    fn garbage(&mut self, bytes: usize) -> Vec<u8> {
        let mut garbage = vec![0; bytes];
        self.garbage.fill(&mut garbage);
        garbage
    }

    fn enter(&mut self, layout: &Layout) -> Result<Entry<'a>, Stop> {
        let (arch, executable, args) = (&self.cpu.arch, &self.cpu.executable, &self.trial.items[0].args);
        // A callee may use the places of the arguments that are passed in registers.
        let stack = self.garbage(layout.stack_bytes + 6 * arch.word + CALLER_BYTES);
        let objects = layout.objects.iter().map(|object| self.garbage(object.bytes)).collect();
        let mut frame = Frame { arch, context: self.garbage(arch.context_bytes()), stack, objects };
        let mut top = STACK.end - 4096;
        let mut allocate = |bytes: usize| {
            top = (top - bytes as u64) / 64 * 64;
            top
        };
        let objects: Vec<_> = layout.objects.iter().map(|object| (allocate(object.bytes + 64), object.bytes)).collect();
        let stack_pointer = allocate(frame.stack.len()) - arch.pushed_bytes();

        layout.params.iter().zip(args).for_each(|(leaves, values)| frame.write(leaves, values));
        for (param, range) in &layout.copies {
            frame.stack[range.clone()].copy_from_slice(&self.memory.read(args[*param][0][0].words()[0], range.len())?);
        }
        for (index, (object, &(address, _))) in layout.objects.iter().zip(&objects).enumerate() {
            frame.set_pointer(object.pointer, address);
            self.memory.write(address, &frame.objects[index])?;
        }
        let mut set = |offset, value| arch.set_word(&mut frame.context, offset, value);
        set(arch.register_offset(arch.stack_pointer), stack_pointer - arch.stack_bias);
        set(arch.resume_offset(), self.cpu.address(self.trial.function).unwrap_or(0));
        if let Some(register) = self.convention.vector_count.filter(|_| self.trial.signature.fixed_params.is_some()) {
            set(arch.register_offset(register), self.convention.arguments.float.len() as u64);
        }
        let back = executable.stub_address(RETURN_STUB);
        match arch.link {
            Some(Link { register, distance }) => {
                set(arch.register_offset(register), back - distance - layout.return_skip)
            }
            None => arch.set_word(&mut frame.stack, 0, back),
        }
        let image = [self.garbage(DIRTY_STACK_BYTES), frame.stack.clone()].concat();
        self.memory.write(stack_pointer - DIRTY_STACK_BYTES as u64, &image)?;
        Ok(Entry { frame, stack_pointer, objects })
    }

    fn check_kept(&self, entry: &Frame<'_>, exit: &Frame<'_>) -> Result<(), Stop> {
        let arch = &self.cpu.arch;
        let stack_pointer = |frame: &Frame<'_>| arch.word_at(&frame.context, arch.register_offset(arch.stack_pointer));
        if stack_pointer(exit) != stack_pointer(entry) + arch.pushed_bytes() {
            return Err(broken("did not restore the stack pointer".into()));
        }
        match self.cpu.kept.iter().find(|(_, place)| entry.context[place.clone()] != exit.context[place.clone()]) {
            Some((name, _)) => Err(broken(format!("clobbered the callee-saved register {name}"))),
            None => Ok(()),
        }
    }

    /// Acts as the callee that `stub` stands for, and gives the context in which the code goes on.
    fn answer(&mut self, stub: usize, context: Vec<u8>, calls: &mut Vec<Vec<Vec<Leaf>>>) -> Result<Vec<u8>, Stop> {
        let (cpu, trial) = (self.cpu, self.trial);
        let name =
            cpu.executable.stubs.get(stub).ok_or_else(|| Stop::Fault(Fault::Crash("a jump to nowhere".into())))?;
        let is_callee = |call: &&StubCall| {
            call.callee.map_or(stub == INDIRECT_STUB, |callee| cpu.names.get(&callee).is_some_and(|own| own == name))
        };
        if let Some(call) = trial.items[0].calls.get(calls.len()).filter(is_callee) {
            let (layout, frame, args) = self.receive(self.convention, &call.signature, context, name)?;
            if let Some(value) = layout.params.iter().find_map(|leaves| frame.unextended(leaves)) {
                return Err(Stop::Fault(Fault::Unextended(format!(
                    "passed {value:#x} to {name}, which is not extended as the signature promises"
                ))));
            }
            calls.push(args);
            return self.reply(&layout, frame, &call.result);
        }
        if stub == INDIRECT_STUB || cpu.is_declared_stub(name) {
            return Err(Stop::Fault(Fault::UnexpectedCall(name.clone())));
        }
        let helper = runtime::find(name, &cpu.arch, self.convention.has_half)
            .ok_or_else(|| Skip(format!("the library function {name}")))?;
        // SPARC V9's helpers take addresses where its other functions take an `fp128` in registers.
        let wide = if name.starts_with("_Qp_") { Wide::FloatsByReference } else { self.convention.wide };
        let (layout, frame, args) =
            self.receive(Convention { wide, ..self.convention }, &helper.signature, context, name)?;
        let result = helper.call(&args, self.memory)?;
        self.reply(&layout, frame, &result)
    }

    fn receive(
        &mut self,
        convention: Convention,
        signature: &Signature,
        context: Vec<u8>,
        name: &str,
    ) -> Result<(Layout, Frame<'a>, Vec<Vec<Leaf>>), Stop> {
        let (arch, layout) = (&self.cpu.arch, self.cpu.layout(&convention, signature)?);
        let stack_pointer =
            arch.word_at(&context, arch.register_offset(arch.stack_pointer)).wrapping_add(arch.stack_bias);
        if !stack_pointer.wrapping_add(arch.pushed_bytes()).is_multiple_of(arch.stack_align) {
            return Err(broken(format!("called {name} with a misaligned stack")));
        }
        let is_stack_used = layout.stack_bytes > self.convention.stack_start || layout.return_skip > 0;
        let stack = self.memory.read(stack_pointer, if is_stack_used { layout.stack_bytes } else { 0 })?;
        let mut frame = Frame { arch, context, stack, objects: Vec::new() };
        for object in &layout.objects {
            frame.objects.push(self.memory.read(frame.pointer(object.pointer), object.bytes)?);
        }
        let args = layout
            .params
            .iter()
            .zip(&signature.params)
            .map(|(leaves, slot)| frame.read(leaves, &slot.leaves))
            .collect();
        Ok((layout, frame, args))
    }

    /// Returns `result`, with garbage in every register that a callee may change.
    fn reply(&mut self, layout: &Layout, mut frame: Frame<'a>, result: &[Leaf]) -> Result<Vec<u8>, Stop> {
        let arch = &self.cpu.arch;
        let destination =
            layout.objects.first().filter(|object| object.is_result).map(|object| frame.pointer(object.pointer));
        let before = std::mem::replace(&mut frame.context, self.garbage(arch.context_bytes()));
        let needed = arch
            .link
            .iter()
            .map(|link| link.register)
            .chain([arch.stack_pointer])
            .map(|register| arch.register_offset(register));
        for place in
            self.cpu.kept.iter().map(|(_, place)| place.clone()).chain(needed.map(|start| start..start + arch.word))
        {
            frame.context[place.clone()].copy_from_slice(&before[place]);
        }
        frame.write(&layout.result, result);
        if let Some(address) = destination {
            self.memory.write(address, &frame.objects[0])?;
        }
        let resume = match arch.link {
            Some(Link { register, distance }) => {
                arch.word_at(&before, arch.register_offset(register)).wrapping_add(distance + layout.return_skip)
            }
            None => self.cpu.executable.label("__litdiff_return"),
        };
        arch.set_word(&mut frame.context, arch.resume_offset(), resume);
        Ok(frame.context)
    }
}
