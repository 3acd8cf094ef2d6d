//! SystemZ, ELF.

use super::{Arch, Bank, Features, LLD, Link, Syscalls, numbered, qemu};
use crate::Skip;
use crate::cpu::abi::{Convention, Registers, Variadic, Vectors, Wide};

pub(super) fn arch() -> Arch {
    Arch {
        assembler_flags: &["-triple=s390x-linux-gnu", "-mcpu=z17"],
        linker: LLD,
        emulator: qemu(&["qemu-s390x"], &["-cpu", "max"]),
        emulates_avx512: false,
        passes_x87_values: false,
        repair,
        syscalls: Syscalls { read: 3, write: 4, mmap: 90, munmap: 91, setitimer: 104, mmap_is_indirect: true },
        page: 1 << 12,
        big_endian: true,
        word: 8,
        registers: numbered("%r", 16),
        vectors: Bank { prefix: "%f", count: 32, bytes: 16 },
        stack_pointer: 15,
        stack_bias: 0,
        stack_align: 8,
        link: Some(Link { register: 14, distance: 0 }),
        stub_number: 0,
        saved: (6..14).collect(),
        saved_vectors: 8..16,
        driver,
        stub: |number| format!("lghi %r0, {number}\njg __litdiff_enter"),
        convention,
        doubtful_feature: |features| (generation(features) > 15).then(|| features.cpu.clone()),
    }
}

fn driver(arch: &Arch) -> String {
    let (low, high, resume) = (arch.vector_offset(0), arch.vector_offset(16), arch.resume_offset());
    format!(
        "__litdiff_enter:
        larl %r1, __litdiff_context
        stmg %r0, %r15, 0(%r1)
        vstm %v0, %v15, {low}(%r1)
        vstm %v16, %v31, {high}(%r1)
        __litdiff_next:
        lghi %r2, 0
        larl %r3, __litdiff_command
        lghi %r4, 64
        svc 3
        lmg %r1, %r8, 0(%r3)
        br %r8
        __litdiff_syscall:
        svc 0
        j __litdiff_next
        __litdiff_start:
        larl %r1, __litdiff_thread
        sar %a1, %r1
        srlg %r1, %r1, 32
        sar %a0, %r1
        j __litdiff_next
        __litdiff_resume:
        larl %r1, __litdiff_context
        vlm %v0, %v15, {low}(%r1)
        vlm %v16, %v31, {high}(%r1)
        lmg %r2, %r15, 16(%r1)
        lg %r0, 0(%r1)
        lg %r1, {resume}(%r1)
        br %r1"
    )
}

/// QEMU 7.2 gets products in a wider format wrong, so their factors are lengthened first. That is exact.
fn repair(assembly: &str) -> Option<String> {
    const PRODUCTS: [[&str; 3]; 2] = [["mdeb", "ldeb", "mdbr"], ["mxdb", "lxdb", "mxbr"]];
    let replacement = |line: &str| {
        let (mnemonic, operands) = line.split('#').next()?.trim().split_once(char::is_whitespace)?;
        let (form, [_, lengthen, multiply]) =
            PRODUCTS.iter().find_map(|row| Some((mnemonic.strip_prefix(row[0])?, row)))?;
        let (first, second) = operands.trim().split_once(',')?;
        let [high, low] = if matches!(first, "%f0" | "%f2") { ["%f1", "%f3"] } else { ["%f0", "%f2"] };
        let spare = |access: &str| format!("{access} {high}, -16(%r15); {access} {low}, -8(%r15)");
        let product =
            format!("{lengthen}{form} {high},{second}; {lengthen}r {first}, {first}; {multiply} {first}, {high}");
        Some(format!("\t{}; {product}; {}", spare("stdy"), spare("ldy")))
    };
    super::replace_lines(assembly, replacement)
}

/// 13 for z13, which is also called arch11.
fn generation(features: &Features) -> u32 {
    let number = |prefix| features.cpu.strip_prefix(prefix)?.parse::<u32>().ok();
    number("z").filter(|&number| number < 100).or(number("arch").map(|number| number + 2)).unwrap_or(10)
}

fn convention(features: &Features) -> Result<Convention, Skip> {
    super::require_hard_float(features, &[])?;
    let has_vectors = features.switch("vector").unwrap_or(generation(features) >= 13);
    let registers =
        Registers { general: &[2, 3, 4, 5, 6], float: &[0, 2, 4, 6], vector: &[24, 26, 28, 30, 25, 27, 29, 31] };
    Ok(Convention {
        arguments: registers,
        results: Registers { general: &[2, 3, 4, 5], ..registers },
        stack_start: 160,
        extends_to: 64,
        wide: Wide::ByReference,
        copies_byval: false,
        variadic: Variadic::VectorsOnStack,
        vectors: if has_vectors { Vectors { keeps_single_lanes: true, ..Vectors::OF_128_BITS } } else { Vectors::NONE },
        ..Convention::DEFAULT
    })
}
