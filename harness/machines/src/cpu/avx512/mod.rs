//! AVX-512 for hosts that lack it, as QEMU does too.
//!
//! The rest of the code still runs on the CPU. Each AVX-512 instruction is replaced by an entry into the driver, and is
//! computed here on the context, which holds the mask registers and the parts of the vector registers that the CPU
//! does not have.

mod float;
mod integer;
mod masks;
mod moves;
mod shuffles;
mod state;
mod syntax;

use std::fmt::Write;

use self::state::State;
use self::syntax::{Instruction, Operand};
use super::arch::Arch;
use super::memory::Memory;
use super::stop::Stop;
use crate::Skip;

/// The stub number of the first run of instructions.
const FIRST_RUN: usize = 1 << 20;

/// Places in the context, between the general and the vector registers.
const SAVED_R11: usize = 136;
const ADDRESS: usize = 144;
const FLAGS: usize = 152;
const MASKS: usize = 160;

/// The instructions that were taken out of a module. Those that follow each other share one entry into the driver.
#[derive(Default)]
pub(super) struct Emulator {
    runs: Vec<Vec<Instruction>>,
}

impl Emulator {
    pub(super) fn is_needed(assembly: &str) -> bool {
        assembly.lines().filter_map(Instruction::parse).any(|instruction| instruction.is_avx512())
    }

    /// Also gives the assembly that is left for the CPU.
    pub(super) fn new(assembly: &str, arch: &Arch) -> (Emulator, String) {
        let (mut runs, mut text, mut is_in_run) = (Vec::<Vec<Instruction>>::new(), String::new(), false);
        for line in assembly.lines().filter(|line| !line.trim_start().starts_with('#')) {
            match Instruction::parse(line) {
                Some(instruction) if instruction.is_avx512() => match runs.last_mut() {
                    // The CPU computes an address, and does so before the run.
                    Some(run) if is_in_run && instruction.address.is_none() => run.push(instruction),
                    _ => {
                        text += &entry(FIRST_RUN + runs.len(), instruction.address.as_deref(), arch);
                        runs.push(vec![instruction]);
                        is_in_run = true;
                    }
                },
                other => {
                    _ = writeln!(text, "{line}");
                    other
                        .iter()
                        .flat_map(cleared_registers)
                        .for_each(|register| text += &clear_upper_half(register, arch));
                    is_in_run = false;
                }
            }
        }
        (Emulator { runs }, text)
    }

    pub(super) fn owns(&self, stub: usize) -> bool {
        (FIRST_RUN..FIRST_RUN + self.runs.len()).contains(&stub)
    }

    pub(super) fn execute(
        &self,
        stub: usize,
        arch: &Arch,
        context: &mut [u8],
        memory: &mut Memory<'_>,
    ) -> Result<(), Stop> {
        for instruction in &self.runs[stub - FIRST_RUN] {
            let mut state = State::new(instruction, arch, context, memory)?;
            let name = instruction.mnemonic.as_str();
            let families = [masks::execute, moves::execute, shuffles::execute, integer::execute, float::execute];
            let is_known = !instruction.operands.contains(&Operand::Unknown)
                && families.iter().any(|execute| execute(name, &mut state).is_some());
            if !is_known {
                return Err(Skip(format!("the host CPU lacks AVX-512, and the emulator lacks {name}")).into());
            }
            state.finish(memory)?;
        }
        Ok(())
    }
}

/// Enters the driver, and changes no register, no flag and nothing in the red zone.
fn entry(stub: usize, address: Option<&str>, arch: &Arch) -> String {
    let at = |offset: usize| format!("__litdiff_context+{offset}(%rip)");
    let (r11, flags, resume) = (at(SAVED_R11), at(FLAGS), at(arch.resume_offset()));
    let address = address.map_or(String::new(), |address| format!("leaq {address}, %r11\nmovq %r11, {}", at(ADDRESS)));
    format!(
        "movq %r11, {r11}
        {address}
        leaq -128(%rsp), %rsp
        pushfq
        popq {flags}
        leaq 128(%rsp), %rsp
        leaq .L__litdiff_{stub}(%rip), %r11
        movq %r11, {resume}
        movl ${stub}, %r11d
        jmp __litdiff_enter
        .L__litdiff_{stub}:
        leaq -128(%rsp), %rsp
        pushq {flags}
        popfq
        leaq 128(%rsp), %rsp
        movq {r11}, %r11\n"
    )
}

/// An AVX instruction clears the rest of the register that it writes.
fn cleared_registers(instruction: &Instruction) -> std::ops::Range<usize> {
    let name = instruction.mnemonic.as_str();
    let only_reads = ["vptest", "vtestp", "vcomis", "vucomis", "vpcmpistri", "vpcmpestri"]
        .iter()
        .any(|prefix| name.starts_with(prefix));
    match instruction.operands.first() {
        _ if name.starts_with("vzero") => 0..16,
        Some(&Operand::Vector { register, .. }) if name.starts_with('v') && !only_reads => register..register + 1,
        _ => 0..0,
    }
}

fn clear_upper_half(register: usize, arch: &Arch) -> String {
    (32..64)
        .step_by(8)
        .map(|byte| format!("movq $0, __litdiff_context+{}(%rip)\n", arch.vector_offset(register) + byte))
        .collect()
}

/// Takes the letter for the size of an integer lane off the end of `name`.
fn integer_lanes(name: &str) -> Option<(&str, usize)> {
    [("b", 1), ("w", 2), ("d", 4), ("q", 8)]
        .into_iter()
        .find_map(|(letter, size)| Some((name.strip_suffix(letter)?, size)))
}

/// The same for `ps` and `pd`.
fn float_lanes(name: &str) -> Option<(&str, usize)> {
    [("ps", 4), ("pd", 8)].into_iter().find_map(|(letters, size)| Some((name.strip_suffix(letters)?, size)))
}

fn signed(lane: u64, size: usize) -> i64 {
    (lane << (64 - 8 * size)) as i64 >> (64 - 8 * size)
}

fn ones(size: usize) -> u64 {
    u64::MAX >> (64 - 8 * size)
}

/// `value`, brought into the signed or unsigned range of a lane.
fn saturate(value: i128, size: usize, is_signed: bool) -> u64 {
    let top = i128::from(ones(size));
    (if is_signed { value.clamp(-top / 2 - 1, top / 2) } else { value.clamp(0, top) }) as u64
}
