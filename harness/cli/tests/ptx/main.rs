//! The PTX simulator, with llc 22 as the compiler: its code must agree, and damaged code must not.
//! The engine's PTX must also pass NVIDIA's assembler.

#[path = "../support/mod.rs"]
mod support;

use std::process::ExitCode;

use libtest_mimic::{Arguments, Failed, Trial};
use support::{Done, LITDIFF, Suite, needing};

const PROGRAMS: &str = include_str!("programs.ll");
const TARGETS: [&str; 3] =
    ["-mtriple=nvptx64 -mcpu=sm_35", "-mtriple=nvptx -mcpu=sm_60", "-mtriple=nvptx64 -mcpu=sm_90 -mattr=+ptx80"];

/// llc leaves these names as they are, but for the local one.
const NAMES: &str = "@tid.x = addrspace(1) global i32 1
    @WARP_SZ = addrspace(1) global i32 2
    @c.d = internal addrspace(1) global i32 3
    define i32 @a.b(i32 %x) {
      %y = atomicrmw xchg ptr addrspace(1) @tid.x, i32 %x monotonic
      store i32 %y, ptr addrspace(1) @WARP_SZ
      %z = atomicrmw xchg ptr addrspace(1) @c.d, i32 %y monotonic
      ret i32 %z
    }";

/// Each is a `sed` script for `programs.ll`, the function that it breaks, and what the report must say.
const DAMAGE: [(&str, &str, &str); 9] = [
    ("s/ld.b8/ld.s8/", "load_byte", "observed: i32 0xffffff80"),
    ("s/min.u32/min.s32/", "least", "observed: i32 0x80000000"),
    ("/cvt.s32.s8/s/s32.s8/u32.u8/", "narrow", "not extended"),
    ("/bar.sync/d", "rotate", "bytes at %out"),
    ("s/%ctaid.x/%ctaid.y/", "rotate", "bytes at %out"),
    ("s/cvta.shared/mov/", "spaces", "a stray access"),
    ("s/ld.const.b16/ld.const.b64/", "spaces", "misaligned"),
    ("s/4609434218613702656/1/", "calls", "argument 3 of call 2, to @variadic"),
    (r"s/min.u32/again: bra again; &/", "least", "did not finish"),
];

/// `damage` is a `sed` script that the compiler's output goes through.
fn verify(module: &str, flags: &str, damage: &str, option: &str) -> Done {
    let suite = Suite::new(&[("module.ll", module)]);
    suite.damaged("llc", "llc-22", damage);
    suite.litdiff(&format!("verify --llc=./llc {option} module.ll -- {flags}"))
}

/// NVIDIA's assembler takes the engine's code for the module.
fn assembles(module: &str, flags: &str) -> Result<(), Failed> {
    let suite = Suite::new(&[("module.ll", module)]);
    suite.litdiff(&format!("llc {flags} module.ll -o module.ptx")).expect(0, &[]);
    let done = suite.run("ptxas", &["-arch=sm_90", "-O0", "-c", "module.ptx"]);
    if done.code == 0 { Ok(()) } else { Err(done.text.into()) }
}

fn all_agree(module: &str, flags: &str) -> Result<(), Failed> {
    let report = verify(module, flags, "", "--trials=40").text;
    let summary = format!("functions: {} agree, 0 mismatch, 0 skipped\n", module.matches("define ").count());
    if report == summary { Ok(()) } else { Err(report.into()) }
}

/// A function for each operation on each type. `T` stands for the type.
fn operations(prefix: &str, types: &[&str], bodies: &[String]) -> String {
    let functions = types.iter().flat_map(|ty| bodies.iter().map(move |body| (ty, body))).enumerate();
    let function = |(index, (ty, body)): (usize, (&&str, &String))| {
        format!("define T @{prefix}{index}(T %a, T %b, T %c) {{\n{body}\nret T %x\n}}\n").replace('T', ty)
    };
    functions.map(function).collect()
}

fn each(words: &str, body: &str) -> Vec<String> {
    words.split(' ').map(|word| body.replace("OP", word)).collect()
}

fn integers() -> String {
    let bodies = [
        each("add sub mul udiv sdiv urem srem shl lshr ashr and or xor", "%x = OP T %a, %b"),
        each("smin umax sadd.sat usub.sat", "%x = call T @llvm.OP(T %a, T %b)"),
        each("ctpop bswap bitreverse", "%x = call T @llvm.OP(T %a)"),
        each("ctlz cttz abs", "%x = call T @llvm.OP(T %a, i1 false)"),
        each("fshl fshr", "%x = call T @llvm.OP(T %a, T %b, T %c)"),
    ];
    let scalar_bodies = [
        each("lshr ashr", "%s = shl T %a, 3\n%x = OP T %s, 7"),
        each("eq ult sge", "%t = icmp OP T %a, %b\n%x = select i1 %t, T %b, T %c"),
    ];
    let scalars = ["i16", "i32", "i64", "i128"];
    operations("f", &[&scalars[..], &["<2 x i16>"]].concat(), &bodies.concat())
        + &operations("g", &scalars, &scalar_bodies.concat())
}

fn floats() -> String {
    let bodies = [
        each("fadd fsub fmul fdiv", "%x = OP T %a, %b"),
        each("minnum maxnum minimum maximum copysign", "%x = call T @llvm.OP(T %a, T %b)"),
        each("sqrt floor ceil trunc rint", "%x = call T @llvm.OP(T %a)"),
        each("fabs", "%m = call T @llvm.OP(T %a)\n%x = fsub T %m, %b"),
        each("fmuladd", "%x = call T @llvm.OP(T %a, T %b, T %c)"),
        each("oeq ult one uno", "%t = fcmp OP T %a, %b\n%x = select i1 %t, T %b, T %c"),
        each("i16 i32 i64", "%i = fptosi T %a to OP\n%x = uitofp OP %i to T"),
        each("i32 i64", "%i = call OP @llvm.fptoui.sat(T %a)\n%x = sitofp OP %i to T"),
    ];
    operations("f", &["half", "float", "double"], &bodies.concat())
}

fn main() -> ExitCode {
    let mut trials = Vec::new();
    for flags in TARGETS {
        let name = |name| format!("{name}{}", flags.replace(' ', ""));
        trials.push(Trial::test(name("programs"), move || all_agree(PROGRAMS, flags)));
        trials.push(Trial::test(name("integers"), move || all_agree(&integers(), flags)));
        trials.push(Trial::test(name("floats"), move || all_agree(&floats(), flags)));
    }
    trials.push(Trial::test("names", || all_agree(NAMES, TARGETS[0])));
    trials.extend(DAMAGE.map(|(damage, function, text)| {
        Trial::test(format!("damage::{damage}"), move || {
            verify(PROGRAMS, TARGETS[0], damage, &format!("--function={function}")).expect(1, &[text]);
            Ok(())
        })
    }));
    let mut trials: Vec<_> = trials.into_iter().map(|trial| needing(&["llc-22"], trial)).collect();
    for cpu in ["sm_50", "sm_90"] {
        let flags = format!("-mtriple=nvptx64 -mcpu={cpu}");
        let random = Suite::new(&[]).run(LITDIFF, &["fuzz", "--print", "--count=100", "--", "-mtriple=nvptx64"]).text;
        for (name, module) in
            [("programs", PROGRAMS.into()), ("integers", integers()), ("floats", floats()), ("random", random)]
        {
            let flags = flags.clone();
            trials.push(needing(
                &["ptxas"],
                Trial::test(format!("ptxas::{name}-{cpu}"), move || assembles(&module, &flags)),
            ));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
