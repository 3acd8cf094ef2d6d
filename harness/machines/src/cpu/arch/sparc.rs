//! SPARC V8 and V9. The driver stays in whichever register window it is entered in.

use super::{Arch, Bank, Features, Link, Syscalls, Tool, numbered, qemu};
use crate::Skip;
use crate::cpu::abi::{Convention, HiddenPointer, Registers, Variadic, Wide};

const OUTS: &[usize] = &[8, 9, 10, 11, 12, 13];
/// `%g0`; `%g4`, which points to the context; and `%g7`, the thread pointer.
const UNSAVED: [usize; 3] = [0, 4, 7];

fn linker(flags: &'static [&'static str]) -> Tool {
    Tool { names: &["sparc64-linux-gnu-ld"], package: "binutils-sparc64-linux-gnu", flags }
}

pub(super) fn v9() -> Arch {
    Arch {
        assembler_flags: &["-triple=sparcv9-linux-gnu", "-mcpu=niagara4"],
        linker: linker(&["-m", "elf64_sparc"]),
        emulator: qemu(&["qemu-sparc64"], &[]),
        emulates_avx512: false,
        passes_x87_values: false,
        repair,
        syscalls: Syscalls { read: 3, write: 4, mmap: 71, munmap: 73, setitimer: 83, mmap_is_indirect: false },
        page: 1 << 13,
        big_endian: true,
        word: 8,
        registers: ["%g", "%o", "%l", "%i"].iter().flat_map(|prefix| numbered(prefix, 8)).collect(),
        vectors: Bank { prefix: "%d", count: 16, bytes: 8 },
        stack_pointer: 14,
        stack_bias: 2047,
        stack_align: 16,
        link: Some(Link { register: 15, distance: 8 }),
        stub_number: 1,
        saved: (16..32).collect(),
        saved_vectors: 0..0,
        driver,
        stub: |number| format!("ba __litdiff_enter\nmov {number}, %g1"),
        convention: v9_convention,
        doubtful_feature: |features| {
            let is_recent =
                |name: &&str| name.starts_with("niagara") || ["vis3", "osa2011", "ua2005", "ua2007"].contains(name);
            features.enabled().chain([features.cpu.as_str()]).find(is_recent).map(String::from)
        },
    }
}

/// The whole program is V8+ if any of its functions is.
pub(super) fn v8(mut functions: impl Iterator<Item = Features>) -> Arch {
    let is_v9 = functions.any(|features| {
        features.switch("v9") == Some(true)
            || ["v9", "ultrasparc", "niagara"].iter().any(|name| features.cpu.starts_with(name))
    });
    Arch {
        assembler_flags: if is_v9 {
            &["-triple=sparc-linux-gnu", "-mcpu=niagara4", "-mattr=+v8plus"]
        } else {
            &["-triple=sparc-linux-gnu", "-mattr=+hasleoncasa"]
        },
        linker: linker(&["-m", "elf32_sparc"]),
        emulator: if is_v9 { qemu(&["qemu-sparc32plus"], &[]) } else { qemu(&["qemu-sparc"], &[]) },
        word: 4,
        stack_bias: 0,
        stack_align: 8,
        convention: v8_convention,
        ..v9()
    }
}

/// llvm-mc takes no quoted name at the start of an operand, so `call "a-b"` becomes `call 0+"a-b"`.
fn repair(assembly: &str) -> Option<String> {
    let replacement = |line: &str| {
        let (mnemonic, operand) = line.trim_start().split_once(char::is_whitespace)?;
        (mnemonic == "call" && operand.trim_start().starts_with('"')).then(|| format!("\tcall 0+{operand}"))
    };
    super::replace_lines(assembly, replacement)
}

/// It starts by leaving the first window, which QEMU would reload from the stack on a return to it.
fn driver(arch: &Arch) -> String {
    let (load, store, trap) = if arch.word == 8 { ("ldx", "stx", "ta 0x6d") } else { ("ld", "st", "ta 0x10") };
    let save = arch.each_register(&UNSAVED, |name, offset| format!("{store} {name}, [%g4+{offset}]"))
        + &arch.each_vector(|index, offset| format!("std %f{}, [%g4+{offset}]", 2 * index));
    let restore = arch.each_register(&UNSAVED, |name, offset| format!("{load} [%g4+{offset}], {name}"))
        + &arch.each_vector(|index, offset| format!("ldd [%g4+{offset}], %f{}", 2 * index));
    let words = ["%g1", "%o0", "%o1", "%o2", "%o3", "%o4", "%o5", "%l1"].iter().enumerate();
    let command: String = words.map(|(index, name)| format!("{load} [%l0+{}], {name}\n", index * arch.word)).collect();
    let (command_bytes, resume) = (8 * arch.word, arch.resume_offset());
    // Not `%hi` and `%lo`, which name the global offset table in position-independent code.
    let address = |symbol: &str, r: &str| {
        format!("sethi %h44({symbol}), {r}\nor {r}, %m44({symbol}), {r}\nsll {r}, 12, {r}\nor {r}, %l44({symbol}), {r}")
    };
    let (context, command_address) = (address("__litdiff_context", "%g4"), address("__litdiff_command", "%l0"));
    let thread = address("__litdiff_thread", "%g7");
    format!(
        "__litdiff_start:
        {thread}
        ba __litdiff_next
        save %sp, -192, %sp
        __litdiff_enter:
        {context}
        {save}
        __litdiff_next:
        {command_address}
        mov 3, %g1
        mov 0, %o0
        mov %l0, %o1
        mov {command_bytes}, %o2
        {trap}
        {command}
        jmp %l1
        nop
        __litdiff_syscall:
        {trap}
        ba __litdiff_next
        nop
        __litdiff_resume:
        {context}
        {restore}
        {load} [%g4+{resume}], %g1
        jmp %g1
        nop"
    )
}

fn v8_convention(features: &Features) -> Result<Convention, Skip> {
    let float: &[usize] = if features.switch("soft-float") == Some(true) { &[] } else { &[0, 1] };
    Ok(Convention {
        arguments: Registers { general: OUTS, ..Registers::NONE },
        results: Registers { general: OUTS, float, ..Registers::NONE },
        packs_float_results: true,
        stack_start: 92,
        wide: Wide::FloatsByReference,
        hidden_pointer: HiddenPointer::BeforeArguments(64),
        copies_byval: false,
        has_half: false,
        ..Convention::DEFAULT
    })
}

fn v9_convention(features: &Features) -> Result<Convention, Skip> {
    super::require_hard_float(features, &[])?;
    let registers =
        Registers { general: OUTS, float: &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15], ..Registers::NONE };
    Ok(Convention {
        arguments: registers,
        results: registers,
        shadows_stack: true,
        stack_start: 128,
        extends_to: 64,
        copies_byval: false,
        has_half: false,
        variadic: Variadic::FloatsInGeneral,
        ..Convention::DEFAULT
    })
}
