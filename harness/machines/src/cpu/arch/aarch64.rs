//! AArch64, AAPCS64.

use super::{Arch, Bank, Features, GENERIC_SYSCALLS, LLD, Link, numbered, qemu};
use crate::Skip;
use crate::cpu::abi::{Convention, HiddenPointer, Registers, Vectors, Wide};

const SP: usize = 31;

pub(super) fn arch() -> Arch {
    Arch {
        assembler_flags: &["-triple=aarch64-linux-gnu", "-mattr=+all"],
        linker: LLD,
        emulator: qemu(&["qemu-aarch64"], &["-cpu", "max"]),
        emulates_avx512: false,
        passes_x87_values: false,
        repair: |_| None,
        syscalls: GENERIC_SYSCALLS,
        page: 1 << 16,
        big_endian: false,
        word: 8,
        registers: [numbered("x", 31), vec!["sp".into()]].concat(),
        vectors: Bank { prefix: "d", count: 32, bytes: 16 },
        stack_pointer: SP,
        stack_bias: 0,
        stack_align: 16,
        link: Some(Link { register: 30, distance: 0 }),
        stub_number: 17,
        saved: (19..30).collect(),
        saved_vectors: 8..16,
        driver,
        stub: |number| format!("mov x17, #{number}\nb __litdiff_enter"),
        convention,
        doubtful_feature: |features| {
            let is_recent = |name: &&str| {
                ["cssc", "v8.8", "v8.9", "v9.", "mops", "lse128", "rcpc3"].iter().any(|prefix| name.starts_with(prefix))
            };
            features.enabled().find(is_recent).map(String::from)
        },
    }
}

fn driver(arch: &Arch) -> String {
    let context = "adrp x16, __litdiff_context\nadd x16, x16, :lo12:__litdiff_context";
    let transfer = |op: &str| {
        arch.each_register(&[16, SP], |name, offset| format!("{op} {name}, [x16, #{offset}]"))
            + &arch.each_vector(|index, offset| format!("{op} q{index}, [x16, #{offset}]"))
    };
    let (save, restore, sp, resume) =
        (transfer("str"), transfer("ldr"), arch.register_offset(SP), arch.resume_offset());
    format!(
        "__litdiff_enter:
        {context}
        {save}
        mov x0, sp
        str x0, [x16, #{sp}]
        __litdiff_start:
        adrp x19, __litdiff_command
        add x19, x19, :lo12:__litdiff_command
        mov x8, #63
        mov x0, #0
        mov x1, x19
        mov x2, #64
        svc #0
        ldp x8, x0, [x19]
        ldp x1, x2, [x19, #16]
        ldp x3, x4, [x19, #32]
        ldp x5, x6, [x19, #48]
        br x6
        __litdiff_syscall:
        svc #0
        b __litdiff_start
        __litdiff_resume:
        {context}
        ldr x0, [x16, #{sp}]
        mov sp, x0
        {restore}
        ldr x17, [x16, #{resume}]
        br x17"
    )
}

fn convention(features: &Features) -> Result<Convention, Skip> {
    super::require_hard_float(features, &["fp-armv8", "neon"])?;
    let first_eight =
        Registers { general: &[0, 1, 2, 3, 4, 5, 6, 7], float: &[0, 1, 2, 3, 4, 5, 6, 7], ..Registers::NONE };
    Ok(Convention {
        arguments: first_eight,
        results: first_eight,
        wide: Wide::EvenPairs,
        hidden_pointer: HiddenPointer::Register(8),
        extends_on_stack: false,
        extends_booleans: true,
        keeps_arrays_together: true,
        vectors: Vectors { narrowest: 8, promotes_lanes: true, keeps_single_lanes: true, ..Vectors::OF_128_BITS },
        ..Convention::DEFAULT
    })
}
