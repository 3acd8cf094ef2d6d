//! One thread: its frames, and how it reads and writes operands.

use litdiff_oracle::contract::{ItemOutput, Trial};

use super::memory::{Address, Memory};
use super::syntax::{Function, Operand, Slot, Space, Type};
use super::{Halt, Simulator};

pub(super) struct Frame<'a> {
    pub(super) function: &'a Function<'a>,
    pub(super) registers: Vec<u128>,
    pub(super) next: usize,
    /// The local addresses of its slots, and of the first free byte.
    pub(super) base: u64,
    pub(super) top: u64,
    /// Where the caller wants the results.
    pub(super) results: Vec<Slot>,
}

/// What a thread keeps while others run.
#[derive(Default)]
pub(super) struct State<'a> {
    /// Those of the callers of the running function.
    pub(super) frames: Vec<Frame<'a>>,
    pub(super) carry: bool,
    pub(super) output: ItemOutput,
}

pub(super) struct Thread<'a, 'm> {
    pub(super) simulator: &'a Simulator<'a>,
    pub(super) trial: &'a Trial,
    pub(super) memory: &'m mut Memory<'a>,
    pub(super) index: usize,
    pub(super) frame: &'m mut Frame<'a>,
    pub(super) state: &'m mut State<'a>,
}

/// `None` stands for an instruction or operand that the simulator does not know.
pub(super) trait OrUnknown<T> {
    fn or_unknown(self) -> Result<T, Halt>;
}

impl<T> OrUnknown<T> for Option<T> {
    fn or_unknown(self) -> Result<T, Halt> {
        self.ok_or(Halt::Unknown)
    }
}

impl Thread<'_, '_> {
    pub(super) fn local(&self, offset: u64) -> Address {
        Address { space: Space::Local, thread: self.index, offset }
    }

    /// An operand's value, extended as its type says.
    pub(super) fn read(&self, operand: &Operand<'_>, ty: Type) -> Result<u128, Halt> {
        let value = match *operand {
            Operand::Register(register) => self.frame.registers[register],
            Operand::Negated(register) => !self.frame.registers[register],
            Operand::Integer(value) if ty == Type::PREDICATE => (value != 0).into(),
            Operand::Slot(slot) => (self.frame.base + slot.offset).into(),
            Operand::Offset(ref base, offset) => self.read(base, ty)?.wrapping_add(offset),
            Operand::List(ref parts) => {
                let part = Self::share(ty, parts)?;
                parts
                    .iter()
                    .rev()
                    .try_fold(0u128, |high, low| Ok::<_, Halt>(high.unbounded_shl(part.bits) | self.read(low, part)?))?
            }
            Operand::Name(name) if let Some(value) = self.special(name) => value.into(),
            _ => self.simulator.image.constant(operand, ty).or_unknown()?,
        };
        Ok(ty.extend(value))
    }

    /// The type of each operand in braces.
    fn share(ty: Type, parts: &[Operand<'_>]) -> Result<Type, Halt> {
        ty.width().checked_div(parts.len() as u32).filter(|&bits| bits > 0).map(Type::unsigned).or_unknown()
    }

    fn special(&self, name: &str) -> Option<u32> {
        let launch = self.trial.launch;
        let (register, axis) = name.split_once('.').unwrap_or((name, "x"));
        let axes = match register {
            "%tid" => launch.item_id(self.index),
            "%ntid" => launch.size,
            "%ctaid" => launch.group,
            "%nctaid" => launch.groups,
            "%laneid" => [self.index as u32 % 32; 3],
            // llc leaves a global of this name as it is.
            "WARP_SZ" if self.simulator.image.constant(&Operand::Name(name), Type::unsigned(64)).is_none() => [32; 3],
            _ => return None,
        };
        Some(axes[["x", "y", "z"].iter().position(|&known| known == axis)?])
    }

    /// A register that is wider than the type receives the value extended.
    pub(super) fn write(&mut self, operand: &Operand<'_>, ty: Type, value: u128) -> Result<(), Halt> {
        match *operand {
            Operand::Register(register) => {
                self.frame.registers[register] =
                    Type::unsigned(self.frame.function.registers[register]).extend(ty.extend(value));
            }
            Operand::List(ref parts) => {
                let part = Self::share(ty, parts)?;
                (0..).zip(parts).try_for_each(|(index, low)| self.write(low, part, value >> (index * part.bits)))?;
            }
            Operand::Name("_") => {}
            _ => return Err(Halt::Unknown),
        }
        Ok(())
    }

    pub(super) fn sources(
        &self,
        operands: &[Operand<'_>],
        types: impl IntoIterator<Item = Type>,
    ) -> Result<Vec<u128>, Halt> {
        operands.iter().zip(types).map(|(operand, ty)| self.read(operand, ty)).collect()
    }
}
