//! Atomic operations, which have only one thread to mind here.

use super::Scalar::{self, Unsigned, Void};
use super::strings::transfer;
use super::{Function, signed};
use crate::cpu::arch::Arch;
use crate::cpu::memory::Memory;
use crate::cpu::stop::Stop;

pub(super) fn find(name: &str, arch: &Arch) -> Option<Function> {
    let word = Unsigned(8 * arch.word as u32);
    match name {
        "__atomic_load" => Function::new(Void, &[word; 3], |x, memory| transfer(memory, x[2], x[1], x[0]).map(|()| 0)),
        "__atomic_store" => Function::new(Void, &[word; 3], |x, memory| transfer(memory, x[1], x[2], x[0]).map(|()| 0)),
        _ => atomic(name, word, arch.big_endian).or_else(|| outlined_atomic(name, word)),
    }
}

/// An integer in the child's memory.
#[derive(Clone, Copy)]
struct Cell {
    bytes: usize,
    big_endian: bool,
}

impl Cell {
    fn load(self, memory: &mut Memory<'_>, address: u128) -> Result<u128, Stop> {
        let mut bytes = memory.read(address as u64, self.bytes)?;
        if !self.big_endian {
            bytes.reverse();
        }
        Ok(bytes.iter().fold(0, |value, &byte| value << 8 | u128::from(byte)))
    }

    fn store(self, memory: &mut Memory<'_>, address: u128, value: u128) -> Result<(), Stop> {
        let (big, little) = (value.to_be_bytes(), value.to_le_bytes());
        memory.write(address as u64, if self.big_endian { &big[16 - self.bytes..] } else { &little[..self.bytes] })
    }
}

/// The sized `__atomic_` and `__sync_` functions. Their trailing arguments for the ordering do not matter.
fn atomic(name: &str, pointer: Scalar, big_endian: bool) -> Option<Function> {
    let (operation, size) = name.strip_prefix("__atomic_").or(name.strip_prefix("__sync_"))?.rsplit_once('_')?;
    let cell = Cell { bytes: size.parse().ok().filter(|bytes| (1..=16).contains(bytes))?, big_endian };
    let (bits, value) = (8 * cell.bytes as u32, Unsigned(8 * cell.bytes as u32));
    let update: fn(u128, u128, u32) -> u128 = match operation.trim_start_matches("fetch_").trim_start_matches("and_") {
        "load" => return Function::new(value, &[pointer], move |x, memory| cell.load(memory, x[0])),
        "store" => {
            return Function::new(Void, &[pointer, value], move |x, memory| cell.store(memory, x[0], x[1]).map(|()| 0));
        }
        "compare_exchange" => {
            return Function::new(Unsigned(1), &[pointer, pointer, value], move |x, memory| {
                let old = cell.load(memory, x[0])?;
                let is_expected = old == cell.load(memory, x[1])?;
                if is_expected { cell.store(memory, x[0], x[2]) } else { cell.store(memory, x[1], old) }
                    .map(|()| is_expected.into())
            });
        }
        "val_compare_and_swap" => {
            return Function::new(value, &[pointer, value, value], move |x, memory| {
                let old = cell.load(memory, x[0])?;
                cell.store(memory, x[0], if old == x[1] { x[2] } else { old }).map(|()| old)
            });
        }
        "exchange" | "lock_test_and_set" => |_, new, _| new,
        "add" => |old, new, _| old.wrapping_add(new),
        "sub" => |old, new, _| old.wrapping_sub(new),
        "and" => |old, new, _| old & new,
        "or" => |old, new, _| old | new,
        "xor" => |old, new, _| old ^ new,
        "nand" => |old, new, _| !(old & new),
        "umin" => |old, new, _| old.min(new),
        "umax" => |old, new, _| old.max(new),
        "min" => |old, new, bits| signed(old, bits).min(signed(new, bits)) as u128,
        "max" => |old, new, bits| signed(old, bits).max(signed(new, bits)) as u128,
        _ => return None,
    };
    Function::new(value, &[pointer, value], move |x, memory| {
        let old = cell.load(memory, x[0])?;
        cell.store(memory, x[0], update(old, x[1], bits)).map(|()| old)
    })
}

/// AArch64's functions like `__aarch64_ldadd4_acq`, which take the address last.
fn outlined_atomic(name: &str, pointer: Scalar) -> Option<Function> {
    let (sized, _ordering) = name.strip_prefix("__aarch64_")?.split_once('_')?;
    let (operation, size) = sized.split_at(sized.find(|c: char| c.is_ascii_digit())?);
    let cell = Cell { bytes: size.parse().ok().filter(|bytes| (1..=16).contains(bytes))?, big_endian: false };
    let value = Unsigned(8 * cell.bytes as u32);
    let update: fn(u128, &[u128]) -> u128 = match operation {
        "cas" => |old, x| if old == x[0] { x[1] } else { old },
        "swp" => |_, x| x[0],
        "ldadd" => |old, x| old.wrapping_add(x[0]),
        "ldclr" => |old, x| old & !x[0],
        "ldeor" => |old, x| old ^ x[0],
        "ldset" => |old, x| old | x[0],
        _ => return None,
    };
    let params: &[Scalar] = if operation == "cas" { &[value, value, pointer] } else { &[value, pointer] };
    Function::new(value, params, move |x, memory| {
        let address = x[x.len() - 1];
        let old = cell.load(memory, address)?;
        cell.store(memory, address, update(old, x)).map(|()| old)
    })
}
