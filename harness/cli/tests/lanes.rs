//! Kernels with random control flow, uniform and divergent, reducible or not, must verify on AMDGPU.
//!
//! Some make calls, and some have too few registers. `LITDIFF_KERNELS` sets their number. `opt-22` turns their
//! variables into SSA values.

mod support;

use std::fmt::Write;
use std::process::{Command, ExitCode};

use fastrand::Rng;
use libtest_mimic::{Arguments, Failed, Trial};

const KERNELS_PER_TRIAL: u64 = 20;
/// The first two start out uniform.
const NUMBERS: [&str; 4] = ["u", "v", "a", "b"];

const PROCESSORS: [&str; 4] =
    ["amdgcn -mcpu=tahiti", "amdgcn-amd-amdhsa -mcpu=gfx900", "amdgcn -mcpu=tonga", "amdgcn-amd-amdhsa -mcpu=hawaii"];
/// Its own branch diverges, under whatever mask the caller has.
const CALLEE: &str = "define i32 @callee(i32 %x, i32 %y) {
    %is.less = icmp ult i32 %x, %y
    br i1 %is.less, label %less, label %other
less:
    ret i32 %y
other:
    %difference = sub i32 %x, %y
    ret i32 %difference
}
";
/// The first of these stays in scalar registers through a whole kernel, and the second in vector ones.
const BALLAST: [&str; 2] = ["<96 x i32>", "<8 x i32>"];

fn main() -> ExitCode {
    let count: u64 = std::env::var("LITDIFF_KERNELS").map_or(200, |count| count.parse().expect("a number"));
    let trial =
        |first: u64| support::needing(&["opt-22"], Trial::test(format!("kernels-from-{first}"), move || verify(first)));
    libtest_mimic::run(&Arguments::from_args(), (0..count).step_by(KERNELS_PER_TRIAL as usize).map(trial).collect())
        .exit_code()
}

fn verify(first: u64) -> Result<(), Failed> {
    let folder = tempfile::tempdir()?;
    std::fs::write(
        folder.path().join("raw.ll"),
        (first..first + KERNELS_PER_TRIAL).map(kernel).collect::<String>() + CALLEE,
    )?;
    let run = |program: &str, args: &str| Command::new(program).args(args.split(' ')).current_dir(&folder).output();
    assert!(run("opt-22", "-S -passes=mem2reg raw.ll -o kernels.ll")?.status.success());
    let processor = PROCESSORS[(first / KERNELS_PER_TRIAL) as usize % PROCESSORS.len()];
    let flags = &format!("verify --json --trials 20 kernels.ll -- -mtriple={processor} -verify-machineinstrs");
    let output = run(env!("CARGO_BIN_EXE_litdiff"), flags)?;
    let verdicts = String::from_utf8(output.stdout)?;
    if verdicts.matches("\"status\":\"agree\"").count() as u64 == KERNELS_PER_TRIAL + 1 {
        return Ok(());
    }
    let others = verdicts.lines().filter(|line| !line.contains("\"status\":\"agree\"")).collect::<Vec<_>>().join("\n");
    Err(format!("in {}:\n{others}\n{}", folder.keep().display(), String::from_utf8_lossy(&output.stderr)).into())
}

struct Writer {
    random: Rng,
    text: String,
    values: u32,
    makes_calls: bool,
    spills: bool,
}

impl Writer {
    fn line(&mut self, line: &str) {
        _ = writeln!(self.text, "{line}");
    }

    fn value(&mut self, instruction: &str) -> String {
        self.values += 1;
        _ = writeln!(self.text, "%t{} = {instruction}", self.values);
        format!("%t{}", self.values)
    }

    fn number(&mut self, is_uniform: bool) -> String {
        let name = NUMBERS[self.random.usize(..if is_uniform { 2 } else { 4 })];
        self.value(&format!("load i32, ptr %{name}"))
    }

    fn test(&mut self, is_uniform: bool) -> String {
        if !is_uniform && self.random.u8(..4) == 0 {
            return self.value("load i1, ptr %flag");
        }
        let (number, bit) = (self.number(is_uniform), 1 << self.random.u8(..4));
        let masked = self.value(&format!("and i32 {number}, {bit}"));
        self.value(&format!("icmp eq i32 {masked}, 0"))
    }

    fn statement(&mut self) {
        let (which, constant, is_uniform) = (self.random.usize(..6), self.random.u32(1..50), self.random.bool());
        if which == 4 {
            let test = self.test(is_uniform);
            return self.line(&format!("store i1 {test}, ptr %flag"));
        }
        let (lhs, rhs) = (self.number(which < 2), self.number(which < 2));
        let product = self.value(&format!("mul i32 {lhs}, {constant}"));
        let sum = match which >= 2 && self.makes_calls && self.random.bool() {
            true => self.value(&format!("call i32 @callee(i32 {product}, i32 {rhs})")),
            false => self.value(&format!("add i32 {product}, {rhs}")),
        };
        self.line(&format!(
            "store i32 {sum}, ptr {}",
            NUMBERS.get(which).map_or("addrspace(1) %trace".into(), |name| format!("%{name}"))
        ));
    }

    /// Each backward edge has fuel for two rounds, so all lanes end.
    fn branch(&mut self, block: usize, last: usize) {
        let near = self.random.usize(block + 1..=last.min(block + 2));
        let (is_uniform, kind) = (self.random.bool(), self.random.u8(..8));
        let mut test = self.test(is_uniform);
        let other = match kind {
            0 => return self.line(&format!("br label %b{near}")),
            1 | 2 => {
                let fuel = self.value(&format!("load i32, ptr %fuel{block}"));
                let less = self.value(&format!("add i32 {fuel}, -1"));
                self.line(&format!("store i32 {less}, ptr %fuel{block}"));
                let has_fuel = self.value(&format!("icmp sgt i32 {fuel}, 0"));
                test = self.value(&format!("and i1 {test}, {has_fuel}"));
                self.random.usize(..=block)
            }
            _ => self.random.usize(block + 1..=last),
        };
        self.line(&format!("br i1 {test}, label %b{other}, label %b{near}"));
    }

    fn leave(&mut self) {
        let flag = self.value("load i1, ptr %flag");
        let mut hash = self.value(&format!("zext i1 {flag} to i32"));
        for name in NUMBERS {
            let (number, scaled) =
                (self.value(&format!("load i32, ptr %{name}")), self.value(&format!("mul i32 {hash}, 31")));
            hash = self.value(&format!("xor i32 {scaled}, {number}"));
        }
        for (index, ty) in BALLAST.iter().enumerate().take(if self.spills { 2 } else { 0 }) {
            let sum = self.value(&format!("call i32 @llvm.vector.reduce.add({ty} %ballast{index})"));
            hash = self.value(&format!("add i32 {hash}, {sum}"));
        }
        self.line(&format!("store i32 {hash}, ptr addrspace(1) %result\nret void"));
    }
}

fn kernel(seed: u64) -> String {
    let (makes_calls, spills) = (seed % 3 == 1, seed % 5 == 2);
    let mut writer = Writer { random: Rng::with_seed(seed), text: String::new(), values: 0, makes_calls, spills };
    let ([scalars, vectors], limit) = (BALLAST, if spills { 12 } else { 64 });
    let last = writer.random.usize(2..12);
    writer.line(&format!(
        "define amdgpu_kernel void @seed_{seed}(ptr addrspace(1) %data, i32 %u.first, i32 %v.first, {scalars} %words)
        \"amdgpu-num-vgpr\"=\"{limit}\" {{
        %id = call i32 @llvm.amdgcn.workitem.id.x()
        %result = getelementptr [2 x i32], ptr addrspace(1) %data, i32 %id, i32 0
        %trace = getelementptr [2 x i32], ptr addrspace(1) %data, i32 %id, i32 1
        %a.first = load i32, ptr addrspace(1) %result
        %b.first = mul i32 %id, 5
        %ballast0 = mul {scalars} %words, splat (i32 3)
        %extra = getelementptr {vectors}, ptr addrspace(1) %data, i32 %id, i32 4096
        %ballast1 = load {vectors}, ptr addrspace(1) %extra, align 4
        %flag = alloca i1
        store i1 false, ptr %flag"
    ));
    NUMBERS.iter().for_each(|name| writer.line(&format!("%{name} = alloca i32\nstore i32 %{name}.first, ptr %{name}")));
    (0..last).for_each(|block| writer.line(&format!("%fuel{block} = alloca i32\nstore i32 2, ptr %fuel{block}")));
    writer.line("br label %b0");
    for block in 0..=last {
        writer.line(&format!("b{block}:"));
        (0..writer.random.u8(..3)).for_each(|_| writer.statement());
        if block == last || block > 2 && writer.random.u8(..12) == 0 {
            writer.leave()
        } else {
            writer.branch(block, last)
        }
    }
    writer.text + "}\n"
}
