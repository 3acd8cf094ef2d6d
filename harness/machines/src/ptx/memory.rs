//! The memory of one trial. An access to anything but its regions, the variables and the stack is a fault.

use litdiff_oracle::contract::{Fault, Region, Trial};
use rustc_hash::FxHashMap;

use super::image::{Image, STACK};
use super::syntax::Space;
use crate::Skip;
use crate::simulation::Stop;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Address {
    pub(super) space: Space,
    pub(super) thread: usize,
    pub(super) offset: u64,
}

impl Address {
    pub(super) fn plus(self, bytes: u64) -> Self {
        Self { offset: self.offset.wrapping_add(bytes), ..self }
    }

    pub(super) fn fault(self, what: &str) -> Stop {
        Fault::Crash(format!("{what} at {:#x} in {} memory", self.offset, format!("{:?}", self.space).to_lowercase()))
            .into()
    }
}

pub(super) struct Memory<'a> {
    image: &'a Image<'a>,
    /// In order of memory, item and address, each with its index in the trial.
    regions: Vec<(Region, usize)>,
    stacks: Vec<Vec<u8>>,
    /// The bytes of variables, outside the regions, that have been touched.
    touched: FxHashMap<Address, u8>,
    pub(super) garbage: fastrand::Rng,
}

impl<'a> Memory<'a> {
    pub(super) fn new(image: &'a Image<'a>, trial: &Trial) -> Self {
        let mut regions: Vec<_> = trial.regions.iter().cloned().zip(0..).collect();
        regions.sort_by_key(|(region, _)| (region.memory, region.item, region.address));
        let (stacks, garbage) = (vec![Vec::new(); trial.items.len()], fastrand::Rng::with_seed(trial.seed));
        Self { image, regions, stacks, touched: FxHashMap::default(), garbage }
    }

    fn byte(&mut self, address: Address) -> Result<&mut u8, Stop> {
        let Address { space, thread, offset } = address;
        if space == Space::Local && STACK.contains(&offset) {
            let (stack, index) = (&mut self.stacks[thread], (offset - STACK.start) as usize);
            if index >= stack.len() {
                let end = stack.len();
                stack.resize(index + 256, 0);
                self.garbage.fill(&mut stack[end..]);
            }
            return Ok(&mut stack[index]);
        }
        let thread = if space == Space::Local { thread } else { 0 };
        let owner = (space as u32, thread as u32);
        let after = self
            .regions
            .partition_point(|(region, _)| ((region.memory, region.item), region.address) <= (owner, offset));
        let region = self.regions[..after].last_mut().filter(|(region, _)| (region.memory, region.item) == owner);
        if let Some(byte) = region.and_then(|(region, _)| region.bytes.get_mut((offset - region.address) as usize)) {
            return Ok(byte);
        }
        let variables = &self.image.variables;
        // An atomic operation on a byte takes the whole word around it.
        let variable = variables[..variables.partition_point(|variable| variable.address <= offset)].last();
        let variable = variable.filter(|variable| {
            variable.space == space && offset - variable.address < variable.size.next_multiple_of(4)
        });
        let variable = variable.ok_or_else(|| address.fault("a stray access"))?;
        let bytes =
            variable.bytes.as_ref().ok_or_else(|| Skip::new("an initializer that the PTX simulator cannot read"))?;
        let initial = if space == Space::Shared {
            self.garbage.u8(..)
        } else {
            bytes.get((offset - variable.address) as usize).copied().unwrap_or(0)
        };
        Ok(self.touched.entry(Address { thread, ..address }).or_insert(initial))
    }

    pub(super) fn read_bytes(&mut self, address: Address, len: u64) -> Result<Vec<u8>, Stop> {
        (0..len).map(|index| self.byte(address.plus(index)).copied()).collect()
    }

    pub(super) fn write_bytes(&mut self, address: Address, bytes: &[u8]) -> Result<(), Stop> {
        if address.space == Space::Const {
            return Err(address.fault("a store"));
        }
        (0..).zip(bytes).try_for_each(|(index, &value)| self.byte(address.plus(index)).map(|byte| *byte = value))
    }

    pub(super) fn read(&mut self, address: Address, len: u64) -> Result<u128, Stop> {
        (0..len).rev().try_fold(0, |high, index| Ok(high << 8 | u128::from(*self.byte(address.plus(index))?)))
    }

    pub(super) fn write(&mut self, address: Address, len: u64, value: u128) -> Result<(), Stop> {
        self.write_bytes(address, &value.to_le_bytes()[..len as usize])
    }

    /// The bytes of the trial's regions, in its order.
    pub(super) fn finish(mut self) -> Vec<Vec<u8>> {
        self.regions.sort_by_key(|&(_, index)| index);
        self.regions.into_iter().map(|(region, _)| region.bytes).collect()
    }
}
