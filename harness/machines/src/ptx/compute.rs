//! The instructions that give a register a value.

use std::cmp::Ordering;

use super::access::ACCESS_MODIFIERS;
use super::syntax::{Inst, Operand, Type};
use super::thread::{OrUnknown, Thread};
use super::{Halt, float, integer};

impl Thread<'_, '_> {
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
}

pub(super) fn each_lane(
    ty: Type,
    sources: &[u128],
    mut operation: impl FnMut(&[u128]) -> Option<u128>,
) -> Option<u128> {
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
