//! How the IR's values lie in `.param` variables: as in memory, but with narrow integers widened.

use litdiff_ir::{Attr, Int};
use litdiff_oracle::contract::{self, Fault, Kind, Leaf, LeafType, Signature, Skip};

use super::memory::Address;
use super::syntax::Slot;
use super::thread::Thread;
use crate::simulation::Stop;

/// The offset of each lane, with its type.
pub(super) fn lanes(value: &contract::Slot) -> impl Iterator<Item = (u64, &LeafType)> {
    let stride = |leaf: &LeafType| u64::from(leaf.lane_bits.div_ceil(8).next_power_of_two());
    value
        .leaves
        .iter()
        .flat_map(move |leaf| (0..u64::from(leaf.lanes)).map(move |lane| (leaf.offset + lane * stride(leaf), leaf)))
}

/// If an attribute promises that the value is extended to fill its parameter: whether by its sign.
pub(super) fn extension(value: &contract::Slot, slot: Slot) -> Option<bool> {
    let narrow = matches!(value.leaves[..], [LeafType { kind: Kind::Int, vector: false, .. }]) && slot.size <= 8;
    (narrow && (value.attrs.has(Attr::SignExt) || value.attrs.has(Attr::ZeroExt)))
        .then(|| value.attrs.has(Attr::SignExt))
}

pub(super) fn extended(lane: &Int, signed: bool) -> u128 {
    if signed { lane.to_i64().unwrap_or(0) as u128 } else { lane.to_u128().unwrap_or(0) }
}

pub(super) fn to_bytes(lane: &Int, leaf: &LeafType) -> Vec<u8> {
    lane.words().iter().flat_map(|word| word.to_le_bytes()).take(leaf.lane_bits.div_ceil(8) as usize).collect()
}

/// The lane that `bytes` start with.
pub(super) fn from_bytes(bytes: &[u8], leaf: &LeafType) -> Int {
    let words = bytes.chunks(8).map(|word| word.iter().rev().fold(0, |high, &byte| high << 8 | u64::from(byte)));
    Int::from_words(leaf.lane_bits, words)
}

pub(super) fn has_odd_lanes(leaf: &LeafType) -> bool {
    leaf.vector && !(leaf.lane_bits >= 8 && leaf.lane_bits.is_power_of_two())
}

fn broken(rule: &str) -> Stop {
    Fault::Rule(rule.into()).into()
}

/// Where a parameter is, once it is seen to be large enough.
fn place(thread: &Thread<'_, '_>, value: &contract::Slot, slot: Slot) -> Result<Address, Stop> {
    if value.leaves.iter().any(|leaf| has_odd_lanes(leaf) && leaf.lane_bits != 1) {
        let ty = thread.simulator.compiled.module.types.display(value.ty);
        return Err(Skip(format!("PTX has no convention for passing {ty}")).into());
    }
    let size = thread.simulator.compiled.layouts.store_size(value.attrs.ty(Attr::ByVal).unwrap_or(value.ty));
    if slot.size < size {
        return Err(broken(&format!("declared a parameter of {} bytes for a value of {size}", slot.size)));
    }
    Ok(thread.local(thread.frame.base + slot.offset))
}

/// Bits that belong to no lane keep the garbage that they hold.
pub(super) fn write_value(
    thread: &mut Thread<'_, '_>,
    value: &contract::Slot,
    slot: Slot,
    leaves: &[Leaf],
) -> Result<(), Stop> {
    let start = place(thread, value, slot)?;
    for ((offset, leaf), lane) in lanes(value).zip(leaves.iter().flatten()) {
        if let Some(signed) = extension(value, slot) {
            return thread.memory.write(start, slot.size, extended(lane, signed));
        }
        let mut bytes = to_bytes(lane, leaf);
        if let (Some(top), used @ 1..) = (bytes.last_mut(), leaf.lane_bits % 8) {
            *top |= thread.memory.garbage.u8(..) << used;
        }
        thread.memory.write_bytes(start.plus(offset), &bytes)?;
    }
    Ok(())
}

fn read_leaves(thread: &mut Thread<'_, '_>, value: &contract::Slot, start: Address) -> Result<Vec<Leaf>, Stop> {
    let mut lanes = lanes(value).map(|(offset, leaf)| {
        let bytes = thread.memory.read_bytes(start.plus(offset), leaf.lane_bits.div_ceil(8).into())?;
        Ok(from_bytes(&bytes, leaf))
    });
    value.leaves.iter().map(|leaf| lanes.by_ref().take(leaf.lanes as usize).collect()).collect()
}

pub(super) fn read_value(thread: &mut Thread<'_, '_>, value: &contract::Slot, slot: Slot) -> Result<Vec<Leaf>, Stop> {
    let start = place(thread, value, slot)?;
    let leaves = read_leaves(thread, value, start)?;
    if let Some(signed) = extension(value, slot)
        && thread.memory.read(start, slot.size)?.to_le_bytes()[..slot.size as usize]
            != extended(&leaves[0][0], signed).to_le_bytes()[..slot.size as usize]
    {
        let clause = "passed or returned a value that is not extended as its attribute promises";
        return Err(Fault::Unextended(clause.into()).into());
    }
    Ok(leaves)
}

/// Pairs values with parameters. Some compilers leave out those of no size, and the last of a variadic function is extra.
pub(super) fn pair<'s>(
    signature: &'s Signature,
    slots: &[Slot],
) -> Result<Vec<(&'s contract::Slot, Option<Slot>)>, Stop> {
    let values =
        &signature.params[..signature.fixed_params.unwrap_or(signature.params.len()).min(signature.params.len())];
    let count = slots.len().saturating_sub(signature.fixed_params.is_some().into());
    let (all, mut slots) = (count == values.len(), slots.iter().copied());
    if !all && count != values.iter().filter(|value| !value.leaves.is_empty()).count() {
        return Err(broken(&format!("has {count} parameters where the IR has {}", values.len())));
    }
    Ok(values.iter().map(|value| (value, if all || !value.leaves.is_empty() { slots.next() } else { None })).collect())
}

/// Fills the parameters of the function under test.
pub(super) fn write_arguments(thread: &mut Thread<'_, '_>) -> Result<(), Stop> {
    let (trial, simulator) = (thread.trial, thread.simulator);
    for ((value, slot), leaves) in
        pair(&trial.signature, &thread.frame.function.params)?.into_iter().zip(&trial.items[thread.index].args)
    {
        match (slot, value.attrs.ty(Attr::ByVal), &value.leaves[..]) {
            (None, ..) => {}
            (Some(slot), Some(ty), &[LeafType { kind: Kind::Pointer(number), .. }]) => {
                let pointer = leaves[0][0].to_u64().unwrap_or(0);
                let window =
                    simulator.spaces.iter().find(|space| space.number == number).map_or(0, |space| space.generic_base);
                let (space, offset) = simulator.image.specific(pointer + window);
                let size = simulator.compiled.layouts.store_size(ty);
                let bytes = thread.memory.read_bytes(Address { space, thread: thread.index, offset }, size)?;
                thread.memory.write_bytes(place(thread, value, slot)?, &bytes)?;
            }
            (Some(slot), ..) => write_value(thread, value, slot, leaves)?,
        }
    }
    Ok(())
}

/// The arguments of a call to a stub. Variadic ones are in a buffer, each at its alignment.
pub(super) fn read_arguments(
    thread: &mut Thread<'_, '_>,
    signature: &Signature,
    slots: &[Slot],
) -> Result<Vec<Vec<Leaf>>, Stop> {
    let fixed = pair(signature, slots)?.into_iter().map(|(value, slot)| match slot {
        Some(slot) if !value.attrs.has(Attr::ByVal) => read_value(thread, value, slot),
        _ => Ok(Vec::new()),
    });
    let mut args = fixed.collect::<Result<Vec<_>, _>>()?;
    let (Some(buffer), extra @ [_, ..]) = (slots.last(), &signature.params[args.len()..]) else { return Ok(args) };
    let pointer = thread.memory.read(thread.local(thread.frame.base + buffer.offset), buffer.size.min(8))?;
    let (layouts, (space, start)) =
        (thread.simulator.compiled.layouts, thread.simulator.image.specific(pointer as u64));
    let mut offset = 0u64;
    for value in extra {
        let ty = value.attrs.ty(Attr::ByVal).unwrap_or(value.ty);
        offset = offset.next_multiple_of(layouts.abi_align(ty).bytes());
        let address = Address { space, thread: thread.index, offset: start }.plus(offset);
        let packed = value.leaves.iter().any(has_odd_lanes);
        args.push(if ty == value.ty && !packed { read_leaves(thread, value, address)? } else { Vec::new() });
        offset += layouts.alloc_size(ty);
    }
    Ok(args)
}
