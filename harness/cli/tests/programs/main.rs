//! Whole C programs, compiled from clang's IR by the engine and by llc 22, must print the same.
//!
//! `LITDIFF_CSMITH` sets the number of random programs for each target.

#[path = "../support/mod.rs"]
mod support;

use std::process::{Command, ExitCode, Output};

use libtest_mimic::{Arguments, Completion, Failed, Trial};
use support::needing;
use tempfile::TempDir;

const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs");
const DUKTAPE: &str = "/usr/share/duktape";
const CSMITH: &str = "/usr/include/csmith";
/// The exit status of `timeout`.
const TIMED_OUT: i32 = 124;

struct Cpu {
    triple: &'static str,
    /// What comes before a program on its command line.
    emulator: &'static [&'static str],
    /// Files that the tests need besides the common ones.
    needs: &'static [&'static str],
    /// The random programs take turns with these flags of clang.
    variants: &'static [&'static str],
}

const CPUS: &[Cpu] = &[
    Cpu {
        triple: "aarch64-linux-gnu",
        emulator: &["qemu-aarch64", "-cpu", "max", "-L", "/usr/aarch64-linux-gnu"],
        needs: &["qemu-aarch64", "/usr/aarch64-linux-gnu/lib/libc.a"],
        variants: &["-O2", "-O0", "-O3 -march=armv8.2-a+fp16", "-O1 -fno-pic", "-Os -mstrict-align"],
    },
    Cpu {
        triple: "s390x-linux-gnu",
        emulator: &["qemu-s390x", "-cpu", "max", "-L", "/usr/s390x-linux-gnu"],
        needs: &["qemu-s390x", "/usr/s390x-linux-gnu/lib/libc.a"],
        variants: &["-O2", "-O0", "-O3 -march=z13", "-O1 -fno-pic -march=z196", "-O3 -march=z15"],
    },
    Cpu {
        triple: "sparc64-linux-gnu",
        emulator: &["qemu-sparc64", "-L", "/usr/sparc64-linux-gnu"],
        needs: &["qemu-sparc64", "sparc64-linux-gnu-ld", "/usr/sparc64-linux-gnu/lib/libc.a"],
        variants: &["-O2", "-O0", "-O1 -fno-pic"],
    },
    Cpu {
        triple: "x86_64-linux-gnu",
        emulator: &[],
        needs: &[],
        variants: &["-O2", "-O0", "-O3 -march=native", "-O1 -fno-pic", "-O2 -march=x86-64-v2"],
    },
];

fn main() -> ExitCode {
    let count = std::env::var("LITDIFF_CSMITH").map_or(10, |count| count.parse().expect("LITDIFF_CSMITH is a number"));
    let common = ["clang-22", "llc-22", "ld.lld-22", DUKTAPE, CSMITH, "csmith"];
    let mut trials = Vec::new();
    for cpu in CPUS {
        let needs = [&common, cpu.needs].concat();
        let duktape = ["-O2", "-O0"]
            .map(|level| Trial::test(format!("{}::duktape{level}", cpu.triple), move || run_duktape(cpu, level)));
        let random = (1..=count)
            .map(|seed| Trial::ignorable_test(format!("{}::csmith-{seed}", cpu.triple), move || csmith(cpu, seed)));
        trials.extend(duktape.into_iter().chain(random).map(|trial| needing(&needs, trial)));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn run_duktape(cpu: &'static Cpu, level: &'static str) -> Result<(), Failed> {
    let program = Program::new(cpu, level)?;
    program.lower(&format!("{SOURCES}/shell.c"), DUKTAPE)?;
    let script = format!("{SOURCES}/script.js");
    let expected = succeeded(program.run(Compiler::Llc, 120, &[&script])?, "llc's build")?;
    assert!(expected.ends_with("done\n"), "the script stops early:\n{expected}");
    program.compare(&expected, 120, &[&script])
}

fn csmith(cpu: &'static Cpu, seed: usize) -> Result<Completion, Failed> {
    let program = Program::new(cpu, cpu.variants[seed % cpu.variants.len()])?;
    program.tool("csmith", &["--seed", &seed.to_string(), "--output", "random.c"])?;
    program.lower("random.c", CSMITH)?;
    // With this argument it prints a checksum after each variable.
    let reference = program.run(Compiler::Llc, 2, &["1"])?;
    if reference.status.code() == Some(TIMED_OUT) {
        return Ok(Completion::ignored_with("llc's build does not end in time"));
    }
    // A few of csmith's programs are undefined, and clang has cut them short.
    if !String::from_utf8_lossy(&reference.stdout).contains("checksum = ") {
        return Ok(Completion::ignored_with("llc's build gives no checksum"));
    }
    program.compare(&succeeded(reference, "llc's build")?, 30, &["1"]).map(|()| Completion::Completed)
}

enum Compiler {
    Engine,
    Llc,
}

struct Program {
    cpu: &'static Cpu,
    flags: &'static str,
    folder: TempDir,
}

impl Program {
    fn new(cpu: &'static Cpu, flags: &'static str) -> Result<Program, Failed> {
        Ok(Program { cpu, flags, folder: TempDir::new()? })
    }

    fn tool(&self, name: &str, args: &[&str]) -> Result<String, Failed> {
        let output = Command::new(name).args(args).current_dir(&self.folder).output();
        succeeded(output.map_err(|error| format!("{name}: {error}"))?, name)
    }

    fn lower(&self, source: &str, headers: &str) -> Result<String, Failed> {
        let fixed = ["-target", self.cpu.triple, "-w", "-S", "-emit-llvm", "-I", headers, source, "-o", "program.ll"];
        self.tool("clang-22", &self.flags.split(' ').chain(fixed).collect::<Vec<_>>())
    }

    fn run(&self, compiler: Compiler, seconds: u32, args: &[&str]) -> Result<Output, Failed> {
        let (model, linking) = if self.flags.contains("-fno-pic") { ("static", "-no-pie") } else { ("pic", "-pie") };
        let flags = ["-relocation-model", model, "program.ll", "-o", "program.s"];
        match compiler {
            Compiler::Engine => self.tool(env!("CARGO_BIN_EXE_litdiff"), &[&["llc"], &flags[..]].concat())?,
            Compiler::Llc => self.tool("llc-22", &flags)?,
        };
        // LLVM's linker lacks most of SPARC's relocations.
        let linker =
            if self.cpu.triple.starts_with("sparc") { "--ld-path=sparc64-linux-gnu-ld" } else { "--ld-path=ld.lld-22" };
        let link = ["-target", self.cpu.triple, linker, linking, "program.s", "-lm", "-o", "program"];
        self.tool("clang-22", &self.flags.split(' ').chain(link).collect::<Vec<_>>())?;
        let mut command = Command::new("timeout");
        command.arg(seconds.to_string()).args(self.cpu.emulator).arg("./program").args(args);
        Ok(command.current_dir(&self.folder).output()?)
    }

    fn compare(&self, expected: &str, seconds: u32, args: &[&str]) -> Result<(), Failed> {
        let observed = succeeded(self.run(Compiler::Engine, seconds, args)?, "the engine's build")?;
        match expected
            .lines()
            .chain(["(the end)"])
            .zip(observed.lines().chain(["(the end)"]))
            .find(|(theirs, ours)| theirs != ours)
        {
            Some((theirs, ours)) => {
                Err(format!("with {}, llc's build prints\n{theirs}\nand ours\n{ours}", self.flags).into())
            }
            None => Ok(()),
        }
    }
}

fn succeeded(output: Output, what: &str) -> Result<String, Failed> {
    if !output.status.success() {
        return Err(format!("{what}: {}\n{}", output.status, String::from_utf8_lossy(&output.stderr)).into());
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
