//! The functions of `string.h`.

use super::Function;
use super::Scalar::{Signed, Unsigned, Void};
use crate::cpu::arch::Arch;
use crate::cpu::memory::Memory;
use crate::cpu::stop::Stop;

/// The longest string that is looked at.
const MAX_STRING: u64 = 1 << 16;

pub(super) fn find(name: &str, arch: &Arch) -> Option<Function> {
    let word = Unsigned(8 * arch.word as u32);
    let copy = |returns_end: bool| {
        Function::new(word, &[word; 3], move |x, memory| {
            transfer(memory, x[0], x[1], x[2]).map(|()| if returns_end { x[0] + x[2] } else { x[0] })
        })
    };
    match name {
        "memcpy" | "memmove" | "__memcpy_likely_aligned_min32bytes_mult8bytes" => copy(false),
        "mempcpy" => copy(true),
        "memset" => Function::new(word, &[word, Signed(32), word], |x, memory| fill(memory, x[0], x[1], x[2])),
        "bzero" => Function::new(Void, &[word; 2], |x, memory| fill(memory, x[0], 0, x[1])),
        "memcmp" | "bcmp" => Function::new(Signed(32), &[word; 3], |x, memory| {
            Ok(memory.read(x[0] as u64, x[2] as usize)?.cmp(&memory.read(x[1] as u64, x[2] as usize)?) as i128 as u128)
        }),
        "strlen" => Function::new(word, &[word], |x, memory| Ok(string(memory, x[0])?.len() as u128)),
        "strcmp" => Function::new(Signed(32), &[word; 2], |x, memory| {
            Ok(string(memory, x[0])?.cmp(&string(memory, x[1])?) as i128 as u128)
        }),
        _ => None,
    }
}

pub(super) fn transfer(memory: &mut Memory<'_>, to: u128, from: u128, count: u128) -> Result<(), Stop> {
    let bytes = memory.read(from as u64, count as usize)?;
    memory.write(to as u64, &bytes)
}

fn fill(memory: &mut Memory<'_>, address: u128, byte: u128, count: u128) -> Result<u128, Stop> {
    // One byte too many is enough for the write to be refused.
    let count = (count as u64).min(memory.accessible(address as u64, true) + 1);
    memory.write(address as u64, &vec![byte as u8; count as usize]).map(|()| address)
}

fn string(memory: &mut Memory<'_>, address: u128) -> Result<Vec<u8>, Stop> {
    let bytes = memory.read(address as u64, memory.accessible(address as u64, false).clamp(1, MAX_STRING) as usize)?;
    Ok(bytes.into_iter().take_while(|&byte| byte != 0).collect())
}
