//! Inputs that are made large in one direction each.

use std::path::Path;

use crate::cost::{Job, compare, race};
use crate::{Flags, LITDIFF, Result};

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

fn functions(count: usize) -> String {
    lines(count, |n| format!("define i32 @f{n}(i32 %a) {{\n %b = mul i32 %a, {n}\n ret i32 %b\n}}"))
}

/// A chain of short loops, each with a way out to one common block.
fn blocks(count: usize) -> String {
    let body = lines(count, |n| {
        format!(
            "b{n}:\n %x{n} = load volatile i32, ptr %p\n %c{n} = icmp eq i32 %x{n}, {n}
             br i1 %c{n}, label %out, label %t{n}
             t{n}:\n %d{n} = icmp ult i32 %x{n}, %a\n br i1 %d{n}, label %b{n}, label %b{}",
            n + 1
        )
    });
    let arms = lines(count, |n| format!(", [%x{n}, %b{n}]"));
    format!(
        "define i32 @f(ptr %p, i32 %a) {{\n br label %b0\n{body}b{count}:\n br label %out
         out:\n %r = phi i32 [0, %b{count}]{arms} ret i32 %r\n}}"
    )
}

fn instructions(count: usize) -> String {
    let body = lines(count, |n| {
        format!(
            "%p{n} = getelementptr i32, ptr %p, i32 {n}\n %x{n} = load i32, ptr %p{n}
             %v{} = add i32 %v{n}, %x{n}\n store i32 %v{n}, ptr %p{n}",
            n + 1
        )
    });
    format!("define i32 @f(ptr %p, i32 %v0) {{\n{body} ret i32 %v{count}\n}}")
}

fn live_values(count: usize) -> String {
    let loads = lines(count, |n| format!("%x{n} = load volatile i32, ptr %p"));
    let stores = lines(count, |n| format!("store volatile i32 %x{n}, ptr %p"));
    format!("define void @f(ptr %p) {{\n{loads}{stores} ret void\n}}")
}

/// Dense runs of cases, with gaps between the runs.
fn switch_cases(count: usize) -> String {
    let cases = lines(count, |n| format!("i32 {}, label %b{n}", n + n / 20 * 1000));
    let arms = lines(count, |n| format!("b{n}:\n store volatile i32 {n}, ptr %p\n br label %out"));
    format!("define void @f(ptr %p, i32 %a) {{\n switch i32 %a, label %out [{cases}]\n{arms}out:\n ret void\n}}")
}

fn lanes(count: usize) -> String {
    let function = |n| {
        format!(
            "define void @f{n}(ptr %p, ptr %q) {{
             %a = load <{count} x i32>, ptr %p, align 4\n %b = load <{count} x i32>, ptr %q, align 4
             %c = icmp slt <{count} x i32> %a, %b\n %d = add <{count} x i32> %a, %b
             %e = select <{count} x i1> %c, <{count} x i32> %d, <{count} x i32> %b
             store <{count} x i32> %e, ptr %p, align 4\n ret void\n}}"
        )
    };
    lines(200, function)
}

/// Checks, and the text that they match. Every fifth has a regex, and every fifth a variable.
fn check_lines(count: usize) -> [String; 2] {
    let check = |n: usize| match n % 5 {
        0 => format!("; CHECK-LABEL: f{n}:"),
        1 => format!("; CHECK: movl ${n}, [[REG:%e[a-z]+]]"),
        2 => format!("; CHECK-NEXT: movl ${n}, {{{{%e.x}}}}"),
        3 => format!("; CHECK-NEXT: movl ${n}, [[REG]]"),
        _ => format!("; CHECK-NEXT: movl ${n}, %eax"),
    };
    let line = |n: usize| if n.is_multiple_of(5) { format!("f{n}:") } else { format!("\tmovl\t${n}, %eax") };
    [lines(count, check), lines(count, line)]
}

fn dag_groups(count: usize) -> [String; 2] {
    let checks = |n| format!("; CHECK-DAG: a{n} {{{{.}}}}\n; CHECK-DAG: b{n} y\n; CHECK-NOT: z\n; CHECK: end{n}.");
    [lines(count, checks), lines(count, |n| format!("b{n} y\na{n} x\nend{n}."))]
}

/// Returns the arguments that match the checks against the text.
fn write_checks(work: &Path, name: &str, [checks, text]: [String; 2]) -> Result<String> {
    std::fs::write(work.join(format!("{name}.check")), checks)?;
    std::fs::write(work.join(format!("{name}.s")), text)?;
    Ok(format!("{name}.check --input-file {name}.s"))
}

pub(crate) fn check(flags: &Flags, work: &Path) -> Result<()> {
    for count in [2_000, 20_000] {
        let args = write_checks(work, "lines", check_lines(count))?;
        let ours = Job::new("litdiff check", LITDIFF, &format!("check {args}"), work);
        let theirs = Job::new("FileCheck", flags.llvm.join("FileCheck"), &args, work);
        compare(&format!("Matching {count} lines"), &[ours, theirs])?;
    }
    Ok(())
}

/// `write` makes an input of a given size, and returns litdiff's arguments for it.
fn grow(work: &Path, what: &str, usual: usize, write: impl Fn(usize) -> Result<String>) -> Result<()> {
    let job = |count| -> Result<Job> { Ok(Job::new(what, LITDIFF, &write(count)?, work)) };
    let costs = race(&[job(usual)?, job(10 * usual)?])?;
    let (time, memory) = (costs[1].cpu / costs[0].cpu, costs[1].megabytes / costs[0].megabytes);
    let title = format!("{} {what}", 10 * usual);
    println!("  {title:58}{:9.3} s {time:7.2}x{:8.0} MB {memory:7.2}x", costs[1].cpu, costs[1].megabytes);
    Ok(())
}

pub(crate) fn all(work: &Path) -> Result<()> {
    println!("\n{:60}{:>20}{:>20}", "Large inputs, beside those of a tenth the size", "CPU", "peak memory");
    for target in ["x86_64", "aarch64", "amdgcn -mcpu=gfx900", "hexagon", "nvptx64", "s390x", "sparcv9"] {
        let compile = |what: &str, usual, module: fn(usize) -> String| {
            grow(work, &format!("{what}, {target}"), usual, |count| {
                std::fs::write(work.join(format!("{count}.ll")), module(count))?;
                Ok(format!("llc -mtriple={target} {count}.ll -o out.s"))
            })
        };
        // An AMDGPU branch spans at most 128 KiB, and only so many scalar registers can be spilled.
        let (branches, width) = if target.starts_with("amdgcn") { (100, 20) } else { (2_000, 50) };
        compile("functions", 5_000, functions)?;
        compile("loops in one function", branches, blocks)?;
        compile("loads and stores in one block", 5_000, instructions)?;
        compile("live values", 2_000, live_values)?;
        compile("switch cases", branches, switch_cases)?;
        compile("lanes", width, lanes)?;
    }
    let check = |what, usual, pair: fn(usize) -> [String; 2]| {
        grow(work, what, usual, |count| Ok(format!("check {}", write_checks(work, &count.to_string(), pair(count))?)))
    };
    check("check lines", 50_000, check_lines)?;
    check("CHECK-DAG groups", 10_000, dag_groups)?;
    grow(work, "tests", 10_000, |count| {
        let test = format!("; RUN: llc -mtriple=x86_64 < %s | FileCheck %s\n; CHECK: retq\n{}", functions(1));
        for index in 0..count {
            let folder = work.join(format!("tests{count}/{}", index / 1000));
            std::fs::create_dir_all(&folder)?;
            std::fs::write(folder.join(format!("{index}.ll")), &test)?;
        }
        Ok(format!("test -q tests{count}"))
    })
}
