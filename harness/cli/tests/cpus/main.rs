//! `litdiff verify` on each CPU, with llc 22 as the compiler: its code must agree, and damaged code must not.

#[path = "../support/mod.rs"]
mod support;

use std::process::ExitCode;

use libtest_mimic::{Arguments, Failed, Trial};
use support::{LITDIFF, Suite, needing};

#[derive(Clone, Copy)]
struct Cpu {
    name: &'static str,
    flags: &'static [&'static str],
    tools: &'static [&'static str],
    /// The types that its convention must carry, beyond `TYPES`.
    types: &'static [&'static str],
    /// `sed` scripts for `victims.ll`. The first makes an unsigned load signed.
    signed_load: &'static str,
    /// Changes a callee-saved register just before a return.
    clobber: &'static str,
}

const TYPES: &[&str] = &[
    "i1",
    "i8",
    "i16 signext",
    "i8 zeroext",
    "i32",
    "i32 signext",
    "i33",
    "i64",
    "ptr",
    "float",
    "double",
    "{ i32, i8 }",
    "<2 x i32>",
];

const X86: Cpu = Cpu {
    name: "x86-64",
    flags: &["-mtriple=x86_64-linux-gnu"],
    tools: &["ld.lld-22"],
    types: &[
        "i128",
        "half",
        "fp128",
        "<4 x i1>",
        "<2 x i8>",
        "<3 x float>",
        "<8 x i32>",
        "{ i64, double }",
        "[5 x i64]",
    ],
    signed_load: "s/movzbl/movsbl/",
    clobber: "s/retq/incq %rbx; retq/",
};
const AVX512: Cpu = Cpu {
    name: "x86-64-avx512",
    flags: &["-mtriple=x86_64-linux-gnu", "-mcpu=x86-64-v4"],
    types: &["<16 x i1>", "<16 x float>", "<64 x i16>"],
    ..X86
};
const SYSTEMZ: Cpu = Cpu {
    name: "z10",
    flags: &["-mtriple=s390x-linux-gnu"],
    tools: &["ld.lld-22", "qemu-s390x"],
    types: &["i128", "half", "fp128", "<4 x float>", "{ i64, double }", "[5 x i64]"],
    signed_load: r"s/\tllc\t/\tlb\t/",
    clobber: r"s/br\t%r14/aghi %r7, 1; br %r14/",
};
const SPARC: Cpu = Cpu {
    name: "sparc-v8",
    flags: &["-mtriple=sparc-linux-gnu"],
    tools: &["sparc64-linux-gnu-ld", "qemu-sparc"],
    types: &["i128", "fp128", "{ float, float }", "{ float, i32 }"],
    signed_load: "s/ldub/ldsb/",
    clobber: "s/retl/inc %l3; retl/",
};
const SPARC_V9: Cpu = Cpu {
    name: "sparc-v9",
    flags: &["-mtriple=sparcv9-linux-gnu"],
    tools: &["sparc64-linux-gnu-ld", "qemu-sparc64"],
    ..SPARC
};
const AARCH64: Cpu = Cpu {
    name: "aarch64",
    flags: &["-mtriple=aarch64-linux-gnu"],
    tools: &["ld.lld-22", "qemu-aarch64"],
    types: &[
        "i128",
        "half",
        "fp128",
        "<4 x i1>",
        "<2 x i8>",
        "<1 x i32>",
        "<3 x i64>",
        "<2 x float>",
        "<8 x i32>",
        "{ i64, double }",
    ],
    signed_load: "s/ldrb/ldrsb/",
    clobber: r"s/\tret/fmov d9, xzr; ret/",
};
const SPARC_V8_PLUS: Cpu = Cpu {
    name: "sparc-v8plus",
    flags: &["-mtriple=sparc-linux-gnu", "-mcpu=v9"],
    tools: &["sparc64-linux-gnu-ld", "qemu-sparc32plus"],
    ..SPARC
};

const CPUS: [Cpu; 10] = [
    X86,
    AVX512,
    Cpu { name: "x86-64-avx2", flags: &["-mtriple=x86_64-linux-gnu", "-mcpu=haswell", "-relocation-model=pic"], ..X86 },
    AARCH64,
    SYSTEMZ,
    Cpu {
        name: "z13",
        flags: &["-mtriple=s390x-linux-gnu", "-mcpu=z13"],
        types: &["i128", "<2 x i8>", "<3 x i16>", "<8 x i32>"],
        ..SYSTEMZ
    },
    SPARC,
    SPARC_V8_PLUS,
    SPARC_V9,
    Cpu {
        name: "hexagon",
        flags: &["-mtriple=hexagon"],
        tools: &["ld.lld-22", "qemu-hexagon"],
        types: &[
            "i128",
            "<4 x i8>",
            "<4 x i16>",
            "<4 x i32>",
            "[3 x i32]",
            "<2 x i8>",
            "<3 x i8>",
            "<5 x i32>",
            "<2 x float>",
        ],
        signed_load: "s/memub/memb/",
        clobber: "s/jumpr r31/r20 = #1; jumpr r31/",
    },
];

/// Each function's name and its line of JSON. `damage` is a `sed` script that the compiler's output goes through.
fn verify(cpu: Cpu, module: &str, damage: &str) -> Result<Vec<(String, serde_json::Value)>, Failed> {
    let suite = Suite::new(&[("module.ll", module)]);
    suite.damaged("llc", "llc-22", damage);
    let output =
        suite.command(LITDIFF, &["verify", "--json", "--llc=./llc", "module.ll", "--"]).args(cpu.flags).output()?;
    let lines: Vec<serde_json::Value> =
        String::from_utf8(output.stdout)?.lines().map(serde_json::from_str).collect::<Result<_, _>>()?;
    assert_eq!(lines.len(), module.matches("define ").count(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(lines.into_iter().map(|line| (line["function"].as_str().unwrap().into(), line)).collect())
}

fn all_agree(cpu: Cpu, module: &str) -> Result<(), Failed> {
    let others = verify(cpu, module, "")?.into_iter().filter(|(_, line)| line["status"] != "agree");
    let report: String = others.map(|(_, line)| format!("{line}\n")).collect();
    if report.is_empty() { Ok(()) } else { Err(report.into()) }
}

/// Passes ten values of each type, mixed with others, so that some go on the stack: in, out to a stub, and back.
fn conventions(cpu: Cpu) -> Result<(), Failed> {
    let functions = |typed: &&str| {
        let (ty, extension) = typed.strip_suffix("ext").and_then(|_| typed.rsplit_once(' ')).unwrap_or((typed, ""));
        let name: String = typed.chars().map(|c| if c.is_alphanumeric() { c } else { '_' }).collect();
        let list = |order: &[u32]| order.iter().map(|n| format!("{typed} %v{n}")).collect::<Vec<_>>().join(", ");
        let (all, reversed) = (list(&[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]), list(&[9, 8, 7, 6, 5, 4, 3, 2, 1, 0]));
        let (all, reversed) = if ty.starts_with(['{', '[']) { (list(&[0, 9]), list(&[9, 0])) } else { (all, reversed) };
        format!(
            "declare {extension} {ty} @take.{name}(i32, {all}, double)
            define {extension} {ty} @first.{name}({all}) {{ ret {ty} %v0 }}
            define {extension} {ty} @last.{name}(double, i32, {all}) {{ ret {ty} %v9 }}
            define {extension} {ty} @pass.{name}(double %d, {all}, i32 %n) {{
              %r = call {extension} {ty} @take.{name}(i32 %n, {reversed}, double %d)
              ret {ty} %r
            }}\n"
        )
    };
    let module: String = TYPES.iter().chain(cpu.types).map(functions).collect();
    all_agree(cpu, &module)
}

fn outlined_atomics(cpu: Cpu) -> Result<(), Failed> {
    let functions = |ty| {
        let start = |name| {
            format!(r#"define {ty} @{name}.{ty}(ptr %p, {ty} %x, {ty} %y) "target-features"="+outline-atomics""#)
        };
        let update = |op| format!("{} {{ %old = atomicrmw {op} ptr %p, {ty} %x acquire ret {ty} %old }}\n", start(op));
        let swap = format!(
            "%pair = cmpxchg ptr %p, {ty} %x, {ty} %y seq_cst seq_cst %old = extractvalue {{ {ty}, i1 }} %pair, 0"
        );
        ["xchg", "sub", "and", "or", "xor"].map(update).concat()
            + &format!("{} {{ {swap} ret {ty} %old }}\n", start("cas"))
    };
    all_agree(cpu, &["i8", "i32", "i64", "i128"].map(functions).concat())
}

/// Correct code that would crash for want of a runtime is no mismatch.
fn missing_runtime(cpu: Cpu) -> Result<(), Failed> {
    let module = "@own = thread_local global i32 0
        define i32 @thread(i32 %x) { store i32 %x, ptr @own ret i32 %x }
        define i32 @safestack(i32 %x) safestack { ret i32 %x }
        define double @floorl.x87(double %x) {
          %wide = fpext double %x to x86_fp80
          %floor = call x86_fp80 @llvm.floor(x86_fp80 %wide)
          %narrow = fptrunc x86_fp80 %floor to double
          ret double %narrow
        }";
    for (name, line) in verify(cpu, module, "")? {
        let missing = name.trim_end_matches(".x87");
        assert!(line["reason"].as_str().is_some_and(|reason| reason.contains(missing)), "{line}");
    }
    Ok(())
}

fn transcendentals(cpu: Cpu) -> Result<(), Failed> {
    let function =
        |name| format!("define float @of.{name}(float %x) {{ %y = call float @llvm.{name}(float %x) ret float %y }}\n");
    all_agree(cpu, &["sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh"].map(function).concat())
}

/// llc gives this function the first number, and the variable the second.
fn unnamed_globals(cpu: Cpu) -> Result<(), Failed> {
    let lines = verify(cpu, "@0 = global i32 0\ndefine void @1(i32 %x) { store i32 %x, ptr @0 ret void }", "")?;
    assert!(lines[0].1["reason"].as_str().is_some_and(|reason| reason.contains("unnamed symbols")), "{}", lines[0].1);
    all_agree(cpu, "define i32 @0() { ret i32 5 }\ndefine i32 @1() { ret i32 6 }")
}

fn mismatch(cpu: Cpu, damage: &str, function: &str, saying: &str) -> Result<(), Failed> {
    let (_, line) =
        verify(cpu, include_str!("victims.ll"), damage)?.into_iter().find(|(name, _)| name == function).unwrap();
    if line["status"] == "mismatch" && line.to_string().contains(saying) { Ok(()) } else { Err(line.into()) }
}

fn main() -> ExitCode {
    let trial = |cpu: Cpu, name: &str, test: fn(Cpu) -> Result<(), Failed>| {
        let trial = Trial::test(format!("{}::{name}", cpu.name), move || test(cpu));
        needing(&[&["llc-22", "llvm-mc-22"], cpu.tools].concat(), trial)
    };
    let common = CPUS.into_iter().flat_map(|cpu| {
        [
            trial(cpu, "conventions", conventions),
            trial(cpu, "runtime", |cpu| all_agree(cpu, include_str!("runtime.ll"))),
            trial(cpu, "names", |cpu| all_agree(cpu, include_str!("names.ll"))),
            trial(cpu, "signed_load", |cpu| mismatch(cpu, cpu.signed_load, "load_byte", "expected")),
            trial(cpu, "clobber", |cpu| mismatch(cpu, cpu.clobber, "load_byte", "callee-saved")),
        ]
    });
    let others = [
        trial(SPARC, "quads", |cpu| all_agree(cpu, include_str!("quads.ll"))),
        trial(SPARC_V9, "quads", |cpu| all_agree(cpu, include_str!("quads.ll"))),
        trial(SPARC_V8_PLUS, "cpu_in_an_attribute", |_| {
            all_agree(
                SPARC,
                r#"define i1 @less(i32 %x, i32 %y) "target-cpu"="v9" { %c = icmp slt i32 %x, %y ret i1 %c }"#,
            )
        }),
        trial(AARCH64, "outlined_atomics", outlined_atomics),
        trial(X86, "missing_runtime", missing_runtime),
        trial(X86, "transcendentals", transcendentals),
        trial(X86, "unnamed_globals", unnamed_globals),
        trial(AVX512, "families", |cpu| all_agree(cpu, include_str!("avx512.ll"))),
        trial(AVX512, "signed_minimum", |cpu| mismatch(cpu, "s/vpminuq/vpminsq/", "minimum", "expected")),
        trial(X86, "crash", |cpu| mismatch(cpu, "s/(%rdi)/0/", "load_byte", "crashed")),
        trial(X86, "hang", |cpu| mismatch(cpu, "/^load_byte:/s/:/: jmp load_byte/", "load_byte", "did not finish")),
        trial(X86, "stray_store", |cpu| mismatch(cpu, "s/retq/movb $0, 9(%rdi); retq/", "load_byte", "expected")),
        trial(X86, "garbage_above_an_argument", |cpu| mismatch(cpu, "s/movswl.%di/movl %edi/", "extend", "expected")),
        trial(X86, "wrong_callee", |cpu| {
            mismatch(cpu, r"s/callq\tfirst/callq\tsecond/", "call_both", "unexpected call")
        }),
    ];
    libtest_mimic::run(&Arguments::from_args(), common.chain(others).collect()).exit_code()
}
