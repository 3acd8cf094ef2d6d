//! What differs between CPUs: tools, system calls, registers, the driver's code and the calling convention.

mod aarch64;
mod hexagon;
mod sparc;
mod systemz;
mod x86;

use std::ops::Range;

use litdiff_ir::AttrSet;

use super::abi::Convention;
use crate::features::Features;
use crate::{Compiled, Skip};

/// A program, under the names that it may have, and the Debian package that has it.
#[derive(Clone, Copy)]
pub(super) struct Tool {
    pub(super) names: &'static [&'static str],
    pub(super) package: &'static str,
    pub(super) flags: &'static [&'static str],
}

const LLD: Tool =
    Tool { names: &["ld.lld-22", "ld.lld"], package: "lld-22", flags: &["--threads=1", "--no-rosegment"] };

const fn qemu(names: &'static [&'static str], flags: &'static [&'static str]) -> Option<Tool> {
    Some(Tool { names, package: "qemu-user", flags })
}

/// Linux's numbers.
#[derive(Clone, Copy)]
pub(super) struct Syscalls {
    pub(super) read: u64,
    pub(super) write: u64,
    pub(super) mmap: u64,
    pub(super) munmap: u64,
    pub(super) setitimer: u64,
    /// `mmap` takes a pointer to its arguments.
    pub(super) mmap_is_indirect: bool,
}

const GENERIC_SYSCALLS: Syscalls =
    Syscalls { read: 63, write: 64, mmap: 222, munmap: 215, setitimer: 103, mmap_is_indirect: false };

/// The floating-point or vector registers.
#[derive(Clone, Copy)]
pub(super) struct Bank {
    prefix: &'static str,
    count: usize,
    /// Of each register.
    pub(super) bytes: usize,
}

/// Where a call leaves the return address.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub(super) register: usize,
    /// How far before the return address the register points.
    pub(super) distance: u64,
}

/// The driver keeps registers in memory, in the context: the general ones, where to resume, then the others.
pub(super) struct Arch {
    /// For `llvm-mc`; they admit every instruction.
    pub(super) assembler_flags: &'static [&'static str],
    pub(super) linker: Tool,
    /// `None` for the host.
    pub(super) emulator: Option<Tool>,
    pub(super) emulates_avx512: bool,
    /// A function like `floorl` may then be meant for `x86_fp80`, which the runtime lacks, and not for `fp128`.
    pub(super) passes_x87_values: bool,
    /// The assembly with equivalents for the instructions that the assembler or the emulator gets wrong, if it has any.
    pub(super) repair: fn(&str) -> Option<String>,
    pub(super) syscalls: Syscalls,
    pub(super) page: u64,
    pub(super) big_endian: bool,
    /// The bytes of a general register.
    pub(super) word: usize,
    pub(super) registers: Vec<String>,
    pub(super) vectors: Bank,
    pub(super) stack_pointer: usize,
    /// What the stack pointer lacks of the address that it stands for.
    pub(super) stack_bias: u64,
    /// At a call, before any return address is pushed.
    pub(super) stack_align: u64,
    /// `None` if the return address is on the stack.
    pub(super) link: Option<Link>,
    /// Holds a stub's number when the driver is entered.
    pub(super) stub_number: usize,
    /// General registers that a function must keep, besides the stack pointer.
    pub(super) saved: Vec<usize>,
    /// The other registers whose first 8 bytes it must keep.
    pub(super) saved_vectors: Range<usize>,
    /// Writes the driver: see [`super::link`] for its labels.
    pub(super) driver: fn(&Arch) -> String,
    /// Writes the stub of this number, in at most 16 bytes.
    pub(super) stub: fn(usize) -> String,
    pub(super) convention: fn(&Features) -> Result<Convention, Skip>,
    /// A feature that the code may use, but the CPU or emulator that runs it may lack.
    pub(super) doubtful_feature: fn(&Features) -> Option<String>,
}

/// Where the vector registers start in the context, which keeps them aligned.
const VECTORS_START: usize = 320;

impl Arch {
    pub(super) fn new(Compiled { module, target, assembly, .. }: Compiled<'_>) -> Result<Arch, Skip> {
        Ok(match target.arch() {
            "x86_64" | "amd64" if !target.triple.ends_with("x32") => {
                x86::arch(&Features::new(target, &AttrSet::default()), assembly)
            }
            "aarch64" | "arm64" => aarch64::arch(),
            "s390x" | "systemz" => systemz::arch(),
            "sparc" => {
                let own = module.functions().filter_map(|(id, ..)| module.globals[id].as_function());
                let own = own.map(|function| Features::new(target, &module.attributes[function.attrs.function]));
                sparc::v8(own.chain([Features::new(target, &AttrSet::default())]))
            }
            "sparcv9" | "sparc64" => sparc::v9(),
            "hexagon" => hexagon::arch(),
            _ => return Err(Skip(format!("no machine runs code for {}", target.triple))),
        })
    }

    pub(super) fn register_offset(&self, register: usize) -> usize {
        register * self.word
    }

    pub(super) fn resume_offset(&self) -> usize {
        self.register_offset(self.registers.len())
    }

    pub(super) fn vector_offset(&self, register: usize) -> usize {
        VECTORS_START + register * self.vectors.bytes
    }

    pub(super) fn context_bytes(&self) -> usize {
        self.vector_offset(self.vectors.count)
    }

    /// What a call takes off the stack pointer.
    pub(super) fn pushed_bytes(&self) -> u64 {
        if self.link.is_none() { self.word as u64 } else { 0 }
    }

    /// `bytes` is at most 8 long.
    pub(super) fn decode(&self, bytes: &[u8]) -> u64 {
        let push = |value: u64, &byte: &u8| value << 8 | u64::from(byte);
        if self.big_endian { bytes.iter().fold(0, push) } else { bytes.iter().rev().fold(0, push) }
    }

    pub(super) fn encode(&self, value: u64, bytes: &mut [u8]) {
        bytes.copy_from_slice(&value.to_le_bytes()[..bytes.len()]);
        if self.big_endian {
            bytes.reverse();
        }
    }

    pub(super) fn word_at(&self, bytes: &[u8], offset: usize) -> u64 {
        self.decode(&bytes[offset..][..self.word])
    }

    pub(super) fn set_word(&self, bytes: &mut [u8], offset: usize, value: u64) {
        self.encode(value, &mut bytes[offset..][..self.word]);
    }

    /// The name and the place in the context of everything that a function must keep.
    pub(super) fn kept(&self) -> impl Iterator<Item = (String, Range<usize>)> {
        let general =
            self.saved.iter().map(|&index| (self.registers[index].clone(), self.register_offset(index), self.word));
        let others = self
            .saved_vectors
            .clone()
            .map(|index| (format!("{}{index}", self.vectors.prefix), self.vector_offset(index), 8));
        general.chain(others).map(|(name, start, len)| (name, start..start + len))
    }

    /// A line for each general register but `except`, from its name and its place in the context.
    fn each_register(&self, except: &[usize], line: impl Fn(&str, usize) -> String) -> String {
        let wanted = self.registers.iter().enumerate().filter(|(index, _)| !except.contains(index));
        wanted.map(|(index, name)| line(name, self.register_offset(index)) + "\n").collect()
    }

    /// A line for each other register, from its number and its place in the context.
    fn each_vector(&self, line: impl Fn(usize, usize) -> String) -> String {
        (0..self.vectors.count).map(|index| line(index, self.vector_offset(index)) + "\n").collect()
    }
}

/// The assembly with the lines replaced that have a replacement, if any has.
fn replace_lines(assembly: &str, replacement: impl Fn(&str) -> Option<String>) -> Option<String> {
    let lines = assembly.lines().map(|line| replacement(line).unwrap_or_else(|| line.into()) + "\n");
    assembly.lines().any(|line| replacement(line).is_some()).then(|| lines.collect())
}

fn numbered(prefix: &str, count: usize) -> Vec<String> {
    (0..count).map(|index| format!("{prefix}{index}")).collect()
}

/// Refuses the features that change where floating-point values are passed.
fn require_hard_float(features: &Features, needed: &[&str]) -> Result<(), Skip> {
    let lacks = needed.iter().any(|&name| features.switch(name) == Some(false));
    if lacks || features.switch("soft-float") == Some(true) {
        Err(Skip::new("a calling convention without floating-point registers"))
    } else {
        Ok(())
    }
}
