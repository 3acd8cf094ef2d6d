//! One thread: its registers and frames, and the instructions that move data.

use std::cmp::Ordering;

use litdiff_oracle::contract::{Fault, ItemOutput, Trial};

use super::memory::{Address, Memory};
use super::syntax::{Function, Inst, Operand, Slot, Space, Type};
use super::{Halt, Simulator, float, integer};

/// Spaces, orderings, scopes and cache hints. Threads take turns, so only the spaces matter.
const ACCESS_MODIFIERS: &str = "global shared shared::cta const local param param::entry param::func v2 v4 v8 weak \
    volatile mmio relaxed acquire release acq_rel cta cluster gpu sys nc ca cg cs lu cv wb wt noftz \
    exch cas add and or xor min max inc dec";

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

    fn sources(&self, operands: &[Operand<'_>], types: impl IntoIterator<Item = Type>) -> Result<Vec<u128>, Halt> {
        operands.iter().zip(types).map(|(operand, ty)| self.read(operand, ty)).collect()
    }

    /// An instruction that does not change the flow of control.
    pub(super) fn execute(&mut self, inst: &Inst<'_>) -> Result<(), Halt> {
        let (image, ty) = (&self.simulator.image, inst.types.first().copied().unwrap_or(Type::PREDICATE));
        let (target, sources) = inst.operands.split_first().or_unknown()?;
        let (ty, value) = match (inst.opcode, sources) {
            ("ld" | "ldu" | "st" | "atom" | "red", _) if inst.only(ACCESS_MODIFIERS) => return self.access(inst, ty),
            ("setp" | "set", _) => return self.compare(inst, target, sources),
            ("mov", [source]) if inst.modifiers.is_empty() => (ty, self.read(source, ty)?),
            ("selp", [if_true, if_false, condition]) => {
                (ty, self.read(if self.read(condition, Type::PREDICATE)? == 0 { if_false } else { if_true }, ty)?)
            }
            ("cvta", [source]) => {
                let (address, window) = (self.read(source, ty)?, image.window(inst.space().or_unknown()?).into());
                (ty, if inst.has("to") { address.wrapping_sub(window) } else { address.wrapping_add(window) })
            }
            ("isspacep", [source]) => {
                let (space, _) = image.specific(self.read(source, Type::unsigned(64))? as u64);
                (Type::PREDICATE, (space == inst.space().or_unknown()?).into())
            }
            ("cvt", _) => (ty, self.convert(inst, sources)?),
            ("testp", [source]) => {
                (Type::PREDICATE, float::classify(inst, ty, self.read(source, ty)?).or_unknown()?.into())
            }
            ("stacksave", []) => (ty, self.frame.top.into()),
            ("stackrestore", []) => {
                self.frame.top = self.read(target, ty)? as u64;
                return Ok(());
            }
            ("alloca", [size, align @ ..]) => {
                let align = align.first().map_or(Ok(8), |align| self.read(align, Type::unsigned(32)))?;
                let address = self.frame.top.checked_next_multiple_of(align as u64).or_unknown()?;
                self.frame.top = address.saturating_add(self.read(size, ty)? as u64);
                (ty, address.into())
            }
            _ if inst.types.len() == 1 && sources.len() <= 4 => self.arithmetic(inst, ty, sources)?,
            _ => return Err(Halt::Unknown),
        };
        self.write(target, ty, value)
    }

    fn arithmetic(&mut self, inst: &Inst<'_>, ty: Type, sources: &[Operand<'_>]) -> Result<(Type, u128), Halt> {
        let (result, types) = integer::operand_types(inst, ty);
        let (sources, carry) = (self.sources(sources, types)?, &mut self.state.carry);
        let value = each_lane(ty, &sources, |sources| match ty.is_float() {
            true => float::compute(inst, ty.lane(), sources),
            false => integer::compute(inst, ty.lane(), sources, carry),
        });
        Ok((result, value.or_unknown()?))
    }

    /// With two sources, the first gives the upper lane.
    fn convert(&self, inst: &Inst<'_>, sources: &[Operand<'_>]) -> Result<u128, Halt> {
        let [to, from] = inst.types[..] else { return Err(Halt::Unknown) };
        (from.lanes == 1 && sources.len() == to.lanes as usize).then_some(()).or_unknown()?;
        sources.iter().try_fold(0u128, |high, source| {
            let lane = float::convert(inst, to.lane(), from, self.read(source, from)?).or_unknown()?;
            Ok(high << to.bits | Type::unsigned(to.bits).extend(lane))
        })
    }

    fn compare(&mut self, inst: &Inst<'_>, target: &Operand<'_>, sources: &[Operand<'_>]) -> Result<(), Halt> {
        let (&ty, (&relation, _)) = (inst.types.last().or_unknown()?, inst.modifiers.split_first().or_unknown()?);
        let values = self.sources(sources, [ty, ty, Type::PREDICATE])?;
        let (&[a, b], other) = values.split_first_chunk().or_unknown()?;
        let test = |lane: u32| {
            let [a, b] = [a, b].map(|value| ty.lane().extend(value >> (lane * ty.bits)));
            holds(
                relation,
                if ty.is_float() { float::order(inst, ty.lane(), a, b)? } else { Some((a as i128).cmp(&(b as i128))) },
            )
        };
        let combine = |outcome: bool| match other.first().map(|&other| other != 0) {
            Some(other) if inst.has("and") => outcome & other,
            Some(other) if inst.has("or") => outcome | other,
            Some(other) => outcome ^ other,
            None => outcome,
        };
        let first = test(0).or_unknown()?;
        let second = if ty.lanes == 2 { test(1).or_unknown()? } else { !first };
        match (inst.opcode, target, inst.types[0]) {
            ("setp", Operand::List(_), _) => {
                self.write(target, Type::unsigned(2), u128::from(combine(first)) | u128::from(combine(second)) << 1)
            }
            ("setp", ..) => self.write(target, Type::PREDICATE, combine(first).into()),
            (_, _, result) if ty.lanes == 1 && result.lanes == 1 => {
                let truth =
                    if result.is_float() { float::literal(1f64.to_bits(), 64, result) } else { Some(u128::MAX) };
                self.write(target, result, if combine(first) { truth.or_unknown()? } else { 0 })
            }
            _ => Err(Halt::Unknown),
        }
    }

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
            Err(address.fault(&format!("a misaligned {}", inst.name)))
        }
    }

    fn access(&mut self, inst: &Inst<'_>, ty: Type) -> Result<(), Halt> {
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
                        _ => self.memory.read(address, size).and_then(|value| self.write(element, ty, value))?,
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

fn each_lane(ty: Type, sources: &[u128], mut operation: impl FnMut(&[u128]) -> Option<u128>) -> Option<u128> {
    if ty.lanes == 1 {
        return operation(sources);
    }
    (0..ty.lanes).try_fold(0, |all, lane| {
        let shift = lane * ty.bits;
        let sources: Vec<_> = sources.iter().map(|value| ty.lane().extend(value >> shift)).collect();
        Some(all | Type::unsigned(ty.bits).extend(operation(&sources)?) << shift)
    })
}

/// Whether operands in this order, or in none, stand in a relation.
fn holds(relation: &str, order: Option<Ordering>) -> Option<bool> {
    let (relation, if_unordered) = relation.strip_suffix('u').map_or((relation, false), |relation| (relation, true));
    let test: fn(Ordering) -> bool = match relation {
        "nan" => return Some(order.is_none()),
        "num" => |_| true,
        "eq" => Ordering::is_eq,
        "ne" => Ordering::is_ne,
        "lt" | "lo" => Ordering::is_lt,
        "le" | "ls" => Ordering::is_le,
        "gt" | "hi" => Ordering::is_gt,
        "ge" | "hs" => Ordering::is_ge,
        _ => return None,
    };
    Some(order.map_or(if_unordered, test))
}
