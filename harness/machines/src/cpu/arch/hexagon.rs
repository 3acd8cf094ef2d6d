//! Hexagon, without HVX.

use super::{Arch, Bank, Features, GENERIC_SYSCALLS, LLD, Link, numbered, qemu};
use crate::Skip;
use crate::cpu::abi::{Convention, Registers, Variadic, Vectors, Wide};

pub(super) fn arch() -> Arch {
    Arch {
        // QEMU refuses objects for later versions.
        assembler_flags: &["-triple=hexagon", "-mcpu=hexagonv67"],
        linker: LLD,
        emulator: qemu(&["qemu-hexagon"], &[]),
        emulates_avx512: false,
        passes_x87_values: false,
        repair: |_| None,
        syscalls: GENERIC_SYSCALLS,
        page: 1 << 16,
        big_endian: false,
        word: 4,
        registers: numbered("r", 32),
        vectors: Bank { prefix: "v", count: 0, bytes: 0 },
        stack_pointer: 29,
        stack_bias: 0,
        stack_align: 8,
        link: Some(Link { register: 31, distance: 0 }),
        stub_number: 28,
        saved: (16..28).chain([30]).collect(),
        saved_vectors: 0..0,
        driver,
        stub: |number| format!("r28 = #{number}\njump __litdiff_enter"),
        convention,
        doubtful_feature: |_| None,
    }
}

fn driver(arch: &Arch) -> String {
    let save = arch.each_register(&[], |name, offset| format!("memw(##__litdiff_context+{offset}) = {name}"));
    let restore = arch.each_register(&[], |name, offset| format!("{name} = memw(##__litdiff_context+{offset})"));
    let command: String = [6, 0, 1, 2, 3, 4, 5, 7]
        .iter()
        .zip(0..)
        .map(|(register, index)| format!("r{register} = memw(r16+#{})\n", 4 * index))
        .collect();
    let (resume, frames) = (arch.resume_offset(), frame_helpers());
    format!(
        "__litdiff_enter:
        {save}
        __litdiff_start:
        r16 = ##__litdiff_command
        r6 = #63
        r0 = #0
        r1 = r16
        r2 = #32
        trap0(#1)
        {command}
        jumpr r7
        __litdiff_syscall:
        trap0(#1)
        jump __litdiff_start
        __litdiff_resume:
        {restore}
        r28 = memw(##__litdiff_context+{resume})
        jumpr r28
        {frames}"
    )
}

/// The routines that prologues and epilogues call to save pairs of registers below the frame pointer.
fn frame_helpers() -> String {
    let helpers = |last: usize| {
        let pairs = || {
            (16..last).step_by(2).map(|low| (format!("r{}:{low}", low + 1), format!("memd(r30+#-{})", 4 * (low - 14))))
        };
        let save: String = pairs().map(|(pair, slot)| format!("{slot} = {pair}\n")).collect();
        let restore: String = pairs().map(|(pair, slot)| format!("{pair} = {slot}\n")).collect();
        format!(
            "__save_r16_through_r{last}:\n{save}jumpr r31
            __restore_r16_through_r{last}_and_deallocframe:\n{restore}dealloc_return
            __restore_r16_through_r{last}_and_deallocframe_before_tailcall:\nr28 = r31\n{restore}deallocframe\njumpr r28\n"
        )
    };
    (17..28).step_by(2).map(helpers).collect()
}

fn convention(features: &Features) -> Result<Convention, Skip> {
    Ok(Convention {
        arguments: Registers { general: &[0, 1, 2, 3, 4, 5], ..Registers::NONE },
        results: Registers { general: &[0, 1], ..Registers::NONE },
        wide: Wide::DoubleWords,
        has_half: false,
        variadic: if features.is_musl { Variadic::AsFixed } else { Variadic::OnStack },
        vectors: Vectors { narrowest: 4, widest: 8, are_general: true, ..Vectors::OF_128_BITS },
        ..Convention::DEFAULT
    })
}
