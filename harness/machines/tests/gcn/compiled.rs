//! What llc 22 makes of many operations and types. It keeps the simulator's tables true.

use std::io::{Seek, Write};
use std::process::Command;

use libtest_mimic::{Failed, Trial};

use crate::{all_agree, verify};

const PROCESSORS: [(&str, &str); 4] =
    [("amdgcn", "tahiti"), ("amdgcn-amd-amdhsa", "hawaii"), ("amdgcn", "tonga"), ("amdgcn-amd-amdhsa", "gfx900")];

fn agrees(triple: &str, cpu: &str, ir: &str) -> Result<(), Failed> {
    let mut input = tempfile::tempfile()?;
    input.write_all(ir.as_bytes())?;
    input.rewind()?;
    let output = Command::new("llc-22").args(["-mtriple", triple, "-mcpu", cpu]).stdin(input).output()?;
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    all_agree(verify(triple, cpu, ir, &String::from_utf8(output.stdout)?)?)
}

/// Each instruction for each type, which stands for `T`.
fn for_each_type(types: &[&str], instructions: &[&str], function: impl Fn(&str) -> String) -> String {
    let pairs = types.iter().flat_map(|ty| instructions.iter().map(move |instruction| (ty, instruction)));
    let functions = pairs.enumerate().map(|(number, (ty, instruction))| {
        let name = format!("@\"{number} {ty} {}\"", instruction.replace(['T', '%', '@', ',', '(', ')'], ""));
        function(instruction).replace('T', ty).replace("@f(", &format!("{name}("))
    });
    functions.collect()
}

/// Arguments in registers go to the vector unit, and those of a kernel to the scalar unit.
fn on_both_units(instruction: &str) -> String {
    let vector = format!("define T @f(T %a, T %b, T %c) {{ %r = {instruction} ret T %r }}\n");
    let scalar = format!(
        "define amdgpu_kernel void @\"kernel T {}\"(ptr addrspace(1) %out, T %a, T %b, T %c) {{
           %r = {instruction} store T %r, ptr addrspace(1) %out ret void }}\n",
        instruction.replace(['T', '%', '@', ',', '(', ')'], "")
    );
    vector + &scalar
}

fn integers(_: &str) -> String {
    let binary = ["add", "sub", "mul", "udiv", "srem", "shl", "ashr"].map(|name| format!("{name} T %a, %b"));
    let paired = ["smin", "umax", "uadd.sat", "ssub.sat"].map(|name| format!("call T @llvm.{name}(T %a, T %b)"));
    let unary = ["ctpop", "bswap", "bitreverse"].map(|name| format!("call T @llvm.{name}(T %a)"));
    let flagged = ["ctlz", "cttz", "abs"].map(|name| format!("call T @llvm.{name}(T %a, i1 false)"));
    let mut all: Vec<&str> = binary.iter().chain(&paired).chain(&unary).chain(&flagged).map(String::as_str).collect();
    all.push("call T @llvm.fshr(T %a, T %b, T %c)");
    for_each_type(&["<2 x i16>", "i32", "i64"], &all, on_both_units)
}

fn floats(cpu: &str) -> String {
    let binary = ["fadd", "fmul", "fdiv"].map(|name| format!("{name} T %a, %b"));
    let unary = ["sqrt", "trunc", "roundeven"].map(|name| format!("call T @llvm.{name}(T %a)"));
    let mut all: Vec<&str> = binary.iter().chain(&unary).map(String::as_str).collect();
    all.extend(["call T @llvm.fma(T %a, T %b, T %c)", "call T @llvm.maximum(T %a, T %b)"]);
    // On SI, llc 22 rounds a double -0.0 to +0.0.
    all.retain(|instruction| cpu != "tahiti" || !instruction.contains("roundeven"));
    let types: &[_] =
        if matches!(cpu, "tonga" | "gfx900") { &["float", "double", "<2 x half>"] } else { &["float", "double"] };
    for_each_type(types, &all, |instruction| {
        format!("define T @f(T %a, T %b, T %c) {{ %r = {instruction} ret T %r }}\n")
    })
}

fn atomics(_: &str) -> String {
    let names = ["xchg", "sub", "nand", "min", "umax", "uinc_wrap", "udec_wrap"];
    let update = |name: &str| {
        format!(
            "define T @f(ptr addrspace(1) %global, ptr addrspace(3) %local, T %a) {{
               %old = atomicrmw {name} ptr addrspace(1) %global, T %a syncscope(\"agent\") seq_cst
               %r = atomicrmw {name} ptr addrspace(3) %local, T %old seq_cst
               ret T %r }}\n"
        )
    };
    for_each_type(&["i32", "i64"], &names, update)
}

/// Passes values in registers and on the stack: in, out to a stub, and back.
fn conventions(_: &str) -> String {
    let types = ["i1", "i8", "i65", "double", "<3 x i8>", "<3 x i16>", "{ i32, i8 }", "<33 x i32>"];
    let pass = |_: &str| {
        "declare T @\"take T\"(i16 signext, <29 x i32>, T, T)
         define T @f(T %a, <29 x i32> %filler, T %b, i16 zeroext %n) {
           %r = call T @\"take T\"(i16 signext %n, <29 x i32> %filler, T %b, T %a) ret T %r }\n"
            .into()
    };
    for_each_type(&types, &["pass"], pass)
}

pub(crate) fn trials() -> impl Iterator<Item = Trial> {
    type Source = fn(&str) -> String;
    let modules: [(&str, Source); 5] = [
        ("integers", integers),
        ("floats", floats),
        ("atomics", atomics),
        ("conventions", conventions),
        ("programs", |_| include_str!("programs.ll").into()),
    ];
    let mut folders = std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect::<Vec<_>>();
    folders.retain(|folder| folder.join("llc-22").exists());
    let is_ignored = folders.is_empty() && std::env::var_os("LITDIFF_REQUIRE_TOOLS").is_none_or(|value| value != "1");
    PROCESSORS.into_iter().flat_map(move |(triple, cpu)| {
        modules.map(|(name, module)| {
            let trial = Trial::test(format!("{cpu}::{name}"), move || agrees(triple, cpu, &module(cpu)));
            if is_ignored { trial.with_ignored_flag(true).with_kind("needs llc-22") } else { trial }
        })
    })
}
