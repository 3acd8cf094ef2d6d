//! x86-64, System V.

use super::{Arch, Bank, Features, LLD, Syscalls, qemu};
use crate::Skip;
use crate::cpu::abi::{Convention, Registers, Variadic, Vectors, Wide};
use crate::cpu::avx512::Emulator;

const REGISTERS: [&str; 16] =
    ["rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15"];

const AVX_CPUS: &str = "sandybridge corei7-avx ivybridge core-avx-i haswell core-avx2 broadwell skylake alderlake raptorlake \
    meteorlake arrowlake arrowlake-s lunarlake pantherlake sierraforest grandridge clearwaterforest gracemont btver2 bdver1 \
    bdver2 bdver3 bdver4 znver1 znver2 znver3 x86-64-v3";
const AVX512_CPUS: &str = "knl knm skx skylake-avx512 cascadelake cooperlake cannonlake icelake-client icelake-server \
    rocketlake tigerlake sapphirerapids emeraldrapids graniterapids graniterapids-d diamondrapids znver4 znver5 x86-64-v4";
/// Besides those whose names start with `avx`.
const IMPLY_AVX: [&str; 6] = ["fma", "fma4", "f16c", "xop", "vaes", "vpclmulqdq"];

/// Whether the CPU that runs the code is known to have a feature.
#[cfg(target_arch = "x86_64")]
fn runner_has(feature: &str) -> bool {
    macro_rules! detect {
        ($($name:tt)*) => { match feature { $($name => is_x86_feature_detected!($name),)* _ => matches!(feature, "bmi" | "cmov" | "cx16") } };
    }
    is_native()
        && detect!("sse" "sse2" "sse3" "ssse3" "sse4.1" "sse4.2" "sse4a" "avx" "avx2" "fma" "f16c" "bmi2" "lzcnt" "popcnt" "movbe"
            "avx512f" "avx512vl" "avx512bw" "avx512dq" "avx512cd" "avx512vpopcntdq" "avx512vbmi" "avx512vbmi2" "avx512bitalg" "gfni")
}

#[cfg(not(target_arch = "x86_64"))]
fn runner_has(_: &str) -> bool {
    false
}

/// An older CPU would take `lzcnt` and `tzcnt` for other instructions, without a word.
fn is_native() -> bool {
    #[cfg(all(target_arch = "x86_64", target_os = "linux"))]
    if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("lzcnt") && is_x86_feature_detected!("bmi1") {
        return true;
    }
    false
}

pub(super) fn arch(features: &Features, assembly: &str) -> Arch {
    let emulates_avx512 = !runner_has("avx512f") && (widest_vector(features) == 64 || Emulator::is_needed(assembly));
    Arch {
        assembler_flags: &["-triple=x86_64-linux-gnu"],
        linker: LLD,
        emulator: qemu(&["qemu-x86_64"], &["-cpu", "max"]).filter(|_| !is_native()),
        emulates_avx512,
        passes_x87_values: assembly.contains("fstpt"),
        repair: |_| None,
        syscalls: Syscalls { read: 0, write: 1, mmap: 9, munmap: 11, setitimer: 38, mmap_is_indirect: false },
        page: 1 << 12,
        big_endian: false,
        word: 8,
        registers: REGISTERS.iter().map(|name| format!("%{name}")).collect(),
        vectors: if emulates_avx512 || runner_has("avx512f") {
            Bank { prefix: "%zmm", count: 32, bytes: 64 }
        } else {
            Bank { prefix: "%ymm", count: 16, bytes: 32 }
        },
        stack_pointer: 4,
        stack_bias: 0,
        stack_align: 16,
        link: None,
        stub_number: 11,
        saved: vec![3, 5, 12, 13, 14, 15],
        saved_vectors: 0..0,
        driver,
        stub: |number| format!("movl ${number}, %r11d\njmp __litdiff_enter"),
        convention,
        doubtful_feature,
    }
}

fn driver(arch: &Arch) -> String {
    let at = |offset| format!("__litdiff_context+{offset}(%rip)");
    // What the CPU lacks of the vector registers stays in the context.
    let (vector, count) = if runner_has("avx512f") { ("%zmm", 32) } else { ("%ymm", 16) };
    let vectors = || (0..count).map(|index| (format!("{vector}{index}"), at(arch.vector_offset(index))));
    let save = arch.each_register(&[], |name, offset| format!("movq {name}, {}", at(offset)))
        + &vectors().map(|(name, place)| format!("vmovups {name}, {place}\n")).collect::<String>();
    let restore = arch.each_register(&[], |name, offset| format!("movq {}, {name}", at(offset)))
        + &vectors().map(|(name, place)| format!("vmovups {place}, {name}\n")).collect::<String>();
    let arguments: String = ["rax", "rdi", "rsi", "rdx", "r10", "r8", "r9"]
        .iter()
        .zip(0..)
        .map(|(name, index)| format!("movq {}(%rbx), %{name}\n", 8 * index))
        .collect();
    format!(
        ".att_syntax
        __litdiff_enter:
        {save}
        __litdiff_next:
        leaq __litdiff_command(%rip), %rbx
        xorl %eax, %eax
        xorl %edi, %edi
        movq %rbx, %rsi
        movl $64, %edx
        syscall
        {arguments}
        jmpq *56(%rbx)
        __litdiff_syscall:
        syscall
        jmp __litdiff_next
        __litdiff_start:
        movl $158, %eax # arch_prctl
        movl $0x1002, %edi # ARCH_SET_FS
        leaq __litdiff_thread(%rip), %rsi
        syscall
        jmp __litdiff_next
        __litdiff_resume:
        {restore}
        jmpq *{}
        __litdiff_return:
        retq",
        at(arch.resume_offset())
    )
}

fn is_among(names: &str, name: &str) -> bool {
    names.split(' ').any(|known| known == name)
}

/// The bytes of the widest register that the code may use.
fn widest_vector(features: &Features) -> u32 {
    let of_cpu = if is_among(AVX512_CPUS, &features.cpu) {
        64
    } else if is_among(AVX_CPUS, &features.cpu) {
        32
    } else {
        16
    };
    features.switches.iter().fold(of_cpu, |widest, (name, on)| match (name.as_str(), on) {
        (_, true) if name.starts_with("avx512") || name.starts_with("avx10") => 64,
        (_, true) if name.starts_with("avx") || IMPLY_AVX.contains(&name.as_str()) => widest.max(32),
        ("avx512f" | "avx2" | "fma" | "f16c", false) => widest.min(32),
        ("avx" | "sse3" | "ssse3" | "sse4.1" | "sse4.2", false) => 16,
        _ => widest,
    })
}

fn convention(features: &Features) -> Result<Convention, Skip> {
    super::require_hard_float(features, &["sse", "sse2"])?;
    let widest = widest_vector(features);
    // Whether such a function uses the widest registers depends on how the compiler tunes for the CPU.
    let is_tuned = widest == 64 && features.vector_width_hint.is_some_and(|width| width <= 256);
    Ok(Convention {
        arguments: Registers { general: &[7, 6, 2, 1, 8, 9], float: &[0, 1, 2, 3, 4, 5, 6, 7], ..Registers::NONE },
        results: Registers { general: &[0, 2, 1], float: &[0, 1, 2, 3], ..Registers::NONE },
        scalar_float_results: 2,
        stack_start: 8,
        variadic: Variadic::WideVectorsOnStack,
        wide: Wide::WholePairs,
        extends_narrow_results: false,
        vector_count: Some(0),
        vectors: Vectors { widest, is_widest_certain: !is_tuned, ..Vectors::OF_128_BITS },
        ..Convention::DEFAULT
    })
}

fn doubtful_feature(features: &Features) -> Option<String> {
    let of_cpu = [
        (widest_vector(features) == 64, "avx512f"),
        (is_among(AVX512_CPUS, &features.cpu), "avx512fp16"),
        (features.cpu.starts_with("bdver"), "xop"),
    ];
    let is_tuning = |name: &str| {
        ["fast-", "slow-", "prefer-", "no-", "false-", "tuning-"].iter().any(|prefix| name.starts_with(prefix))
    };
    let wanted = of_cpu.into_iter().filter_map(|(is_wanted, name)| is_wanted.then_some(name)).chain(features.enabled());
    wanted.into_iter().find(|name| !runner_has(name) && !is_tuning(name)).map(String::from)
}
