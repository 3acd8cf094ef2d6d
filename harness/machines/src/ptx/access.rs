//! Loads, stores and atomic operations.

use litdiff_oracle::contract::Fault;

use super::compute::each_lane;
use super::memory::Address;
use super::syntax::{Inst, Operand, Space, Type};
use super::thread::{OrUnknown, Thread};
use super::{Halt, float, integer};

/// Spaces, orderings, scopes and cache hints. Threads take turns, so only the spaces matter.
pub(super) const ACCESS_MODIFIERS: &str = "global shared shared::cta const local param param::entry param::func v2 v4 v8 weak \
    volatile mmio relaxed acquire release acq_rel cta cluster gpu sys nc ca cg cs lu cv wb wt noftz \
    exch cas add and or xor min max inc dec";

impl Thread<'_, '_> {
    fn address(&self, inst: &Inst<'_>, operand: &Operand<'_>, size: u64) -> Result<Address, Halt> {
        let base = if let Operand::Offset(base, _) = operand { base } else { operand };
        let (width, implied) = match *base {
            Operand::Register(register) => (self.frame.function.registers[register].min(64), None),
            Operand::Slot(_) => (64, Some(Space::Local)),
            Operand::Name(name) => (64, self.simulator.image.variable(name).map(|variable| variable.space)),
            _ => (64, None),
        };
        let offset = self.read(operand, Type::unsigned(width))? as u64;
        let (space, offset) =
            inst.space().or(implied).map_or_else(|| self.simulator.image.specific(offset), |space| (space, offset));
        let address = Address { space, thread: self.index, offset };
        if offset.is_multiple_of(size) {
            Ok(address)
        } else {
            Err(address.fault(&format!("a misaligned {}", inst.name)).into())
        }
    }

    pub(super) fn access(&mut self, inst: &Inst<'_>, ty: Type) -> Result<(), Halt> {
        let size = ty.bytes();
        let vector = ["v2", "v4", "v8"].iter().any(|lanes| inst.has(lanes));
        match (inst.opcode, &inst.operands[..]) {
            ("ld" | "ldu", [data, address]) | ("st", [address, data]) => {
                let elements = match data {
                    Operand::List(elements) if vector => elements,
                    _ => std::slice::from_ref(data),
                };
                let start = self.address(inst, address, size * elements.len() as u64)?;
                for (index, element) in (0..).zip(elements) {
                    let address = start.plus(index * size);
                    match inst.opcode {
                        "st" if *element == Operand::Name("_") => {}
                        "st" => self.memory.write(address, size, self.read(element, ty)?)?,
                        _ => {
                            let value = self.memory.read(address, size)?;
                            self.write(element, ty, value)?;
                        }
                    }
                }
                Ok(())
            }
            ("atom", [target, address, sources @ ..]) if !vector => {
                self.update(inst, ty, address, sources).and_then(|old| self.write(target, ty, old))
            }
            ("red", [address, sources @ ..]) if !vector => self.update(inst, ty, address, sources).map(drop),
            _ => Err(Halt::Unknown),
        }
    }

    /// An atomic operation. It gives the old value.
    fn update(
        &mut self,
        inst: &Inst<'_>,
        ty: Type,
        address: &Operand<'_>,
        sources: &[Operand<'_>],
    ) -> Result<u128, Halt> {
        let (address, sources) = (self.address(inst, address, ty.bytes())?, self.sources(sources, [ty; 2])?);
        if address.space == Space::Const {
            return Err(Fault::Crash("an atomic operation on constant memory".into()).into());
        }
        let old = ty.extend(self.memory.read(address, ty.bytes())?);
        let new = match sources[..] {
            [value] if ty.is_float() && inst.has("add") => each_lane(ty, &[old, value], |pair| {
                float::atomic_add(ty.lane(), address.space == Space::Global, pair[0], pair[1])
            }),
            _ => integer::update(inst, old, &sources).filter(|_| !ty.is_float()),
        };
        self.memory.write(address, ty.bytes(), new.or_unknown()?)?;
        Ok(old)
    }
}
