//! Runs the waves of a work group.

use litdiff_oracle::contract::Fault;

use super::Stop;
use super::abi::stub::Stubs;
use super::asm::Image;
use super::isa::Instruction;
use super::layout::{CALLER, CODE, INSTRUCTION_BYTES, SPARE_STUB, STUB_BYTES, STUBS};
use super::memory::Memory;
use super::processor::Processor;
use super::wave::{Status, Wave};

/// A group that runs more instructions than this is taken to hang.
pub(super) const STEPS: u32 = 4_000_000;

pub(super) struct Group<'a> {
    pub(super) image: &'a Image<'a>,
    pub(super) processor: Processor,
    pub(super) memory: Memory<'a>,
    pub(super) stubs: Stubs<'a>,
    /// How many vector registers the kernel asked for, if that may be too few.
    pub(super) vgprs: Option<usize>,
    pub(super) steps_left: u32,
}

impl Group<'_> {
    /// Each wave in turn runs up to its next barrier.
    pub(super) fn run(&mut self, waves: &mut [Wave]) -> Result<(), Stop> {
        while waves.iter().any(|wave| wave.status != Status::Ended) {
            for wave in waves.iter_mut().filter(|wave| wave.status != Status::Ended) {
                wave.status = Status::Running;
                while wave.status == Status::Running {
                    self.step(wave)?;
                }
            }
        }
        Ok(())
    }

    fn step(&mut self, wave: &mut Wave) -> Result<(), Stop> {
        self.steps_left = self.steps_left.checked_sub(1).ok_or(Fault::Hang)?;
        let image = self.image;
        if let Some(instruction) = element(&image.code, CODE, INSTRUCTION_BYTES, wave.pc) {
            wave.pc += INSTRUCTION_BYTES;
            return self.execute(instruction, wave).map_err(|stop| stop.at(instruction.text));
        }
        match (wave.pc, element(&image.stubs, STUBS, STUB_BYTES, wave.pc)) {
            (CALLER, _) => wave.status = Status::Ended,
            (SPARE_STUB, _) => self.stubs.call(None, wave, &mut self.memory)?,
            (_, Some(stub)) => self.stubs.call(Some(stub.clone()?), wave, &mut self.memory)?,
            (address, None) => {
                return Err(Fault::Crash(format!("a jump to {address:#x}, where there is no code")).into());
            }
        }
        Ok(())
    }

    fn execute(&mut self, instruction: &Instruction<'_>, wave: &mut Wave) -> Result<(), Stop> {
        if let Some(count) = self.vgprs.filter(|&count| instruction.vgprs_named() > count) {
            return Err(Fault::Rule(format!("used more than the {count} vector registers that it asks for")).into());
        }
        instruction.execute(wave, &mut self.memory, self.processor)
    }
}

/// The element that starts at an address.
fn element<T>(table: &[T], start: u64, size: u64, address: u64) -> Option<&T> {
    let offset = address.checked_sub(start).filter(|offset| offset.is_multiple_of(size))?;
    table.get(usize::try_from(offset / size).ok()?)
}
