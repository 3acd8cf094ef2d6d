//! Assembles a module together with the driver, and links it.
//!
//! The driver has no logic. From `__litdiff_start` it reads a command of eight words into `__litdiff_command`, and
//! jumps to the last: `__litdiff_syscall`, which makes the system call that the others describe, or `__litdiff_resume`,
//! which loads all registers from `__litdiff_context`. Each undefined symbol becomes a stub that goes to
//! `__litdiff_enter`, which stores the registers there and takes commands again. Where the return address is on the
//! stack, `__litdiff_return` leaves a stub.

use std::fmt::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;

use litdiff_ir::Global;
use object::{Object, ObjectSegment, ObjectSymbol, SegmentFlags};
use rustc_hash::FxHashMap;
use tempfile::TempDir;

use super::arch::{Arch, Tool};
use crate::{Compiled, Skip, symbols};

pub(super) const ASSEMBLER: Tool =
    Tool { names: &["llvm-mc-22", "llvm-mc"], package: "llvm-22", flags: &["-filetype=obj", "--save-temp-labels"] };
const STUB_BYTES: usize = 16;
/// Stubs for the helpers that a compiler calls on its own account.
const SPARE_STUBS: usize = 256;
/// A declared array is often longer than its type says.
const LEAST_VARIABLE_BYTES: u64 = 4096;
/// The assembler and the linker each write the data out in full.
pub(super) const MAX_DATA_BYTES: u64 = 1 << 30;

/// The stub that a function under test returns to.
pub(super) const RETURN_STUB: usize = 0;
/// The stub that function pointers among the inputs point to.
pub(super) const INDIRECT_STUB: usize = 1;

pub(super) struct Executable {
    pub(super) folder: TempDir,
    symbols: FxHashMap<String, u64>,
    /// What is loaded, and whether it is writable.
    pub(super) segments: Vec<(Range<u64>, bool)>,
    /// The name of each stub.
    pub(super) stubs: Vec<String>,
}

pub(super) fn find(tool: Tool) -> Result<PathBuf, Skip> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let mut candidates =
        tool.names.iter().flat_map(|name| std::env::split_paths(&path).map(move |folder| folder.join(name)));
    candidates.find(|path| path.is_file()).ok_or_else(|| Skip::missing_tool(tool.names[0], tool.package))
}

/// The bytes that a declared variable is given.
pub(super) fn declared_size(compiled: Compiled<'_>, global: &Global) -> Option<u64> {
    let variable = global.as_variable().filter(|_| global.is_declaration() && global.thread_local.is_none())?;
    let size = if compiled.layouts.is_sized(variable.ty) { compiled.layouts.alloc_size(variable.ty) } else { 0 };
    Some(size.max(LEAST_VARIABLE_BYTES)).filter(|&size| size < 1 << 28)
}

/// What the variables that the module defines take together.
pub(super) fn data_bytes(compiled: Compiled<'_>) -> u64 {
    let defined = compiled.module.globals.values().filter(|global| !global.is_declaration());
    let sizes = defined.filter_map(Global::as_variable).map(|variable| compiled.layouts.alloc_size(variable.ty));
    sizes.fold(0, u64::saturating_add)
}

impl Executable {
    pub(super) fn build(compiled: Compiled<'_>, arch: &Arch) -> Result<Executable, Skip> {
        let (assembler, linker) = (find(ASSEMBLER)?, find(arch.linker)?);
        let folder = tempfile::tempdir().map_err(file_error)?;
        let capacity = compiled.module.globals.values().filter(|global| global.is_declaration()).count() + SPARE_STUBS;
        std::fs::write(
            folder.path().join("code.s"),
            format!("{}\n{}", compiled.assembly, driver(compiled, arch, capacity)),
        )
        .map_err(file_error)?;
        let is_pic = compiled.assembly.contains("_GLOBAL_OFFSET_TABLE_") && arch.linker.names[0].starts_with("sparc");
        let flags =
            [ASSEMBLER.flags, arch.assembler_flags, if is_pic { &["--position-independent"] } else { &[] }].concat();
        run(Command::new(assembler).args(flags).args(["code.s", "-o", "code.o"]), folder.path(), "does not assemble")?;

        let undefined = inspect(&folder.path().join("code.o"), symbols)?
            .into_iter()
            .filter(|(name, address)| address.is_none() && name != "_GLOBAL_OFFSET_TABLE_");
        let stubs: Vec<String> =
            ["", "a function pointer"].into_iter().map(String::from).chain(undefined.map(|(name, _)| name)).collect();
        if stubs.len() > capacity || stubs.iter().any(|name| name.contains('"')) {
            return Err(Skip::new("the undefined symbols are too many, or have quotes in their names"));
        }
        let definition =
            |(number, name): (usize, &String)| format!("\"{name}\" = __litdiff_stubs + {};\n", number * STUB_BYTES);
        let script: String = stubs.iter().enumerate().skip(INDIRECT_STUB + 1).map(definition).collect();
        std::fs::write(folder.path().join("stubs.ld"), format!("ENTRY(__litdiff_start)\n{script}"))
            .map_err(file_error)?;
        let flags = ["-static", "--discard-none", "-z", "noexecstack", "code.o", "stubs.ld", "-o", "program"];
        run(Command::new(linker).args(arch.linker.flags).args(flags), folder.path(), "does not link")?;

        let (symbols, segments) = inspect(&folder.path().join("program"), |file| (symbols(file), segments(file)))?;
        let symbols = symbols.into_iter().filter_map(|(name, address)| Some((name, address?))).collect();
        Ok(Executable { folder, symbols, segments, stubs })
    }

    pub(super) fn address(&self, symbol: &str) -> Option<u64> {
        self.symbols.get(symbol).or_else(|| self.symbols.get(&format!(".L{symbol}"))).copied()
    }

    /// One of the driver's labels.
    pub(super) fn label(&self, name: &str) -> u64 {
        self.address(name).unwrap_or(0)
    }

    pub(super) fn stub_address(&self, number: usize) -> u64 {
        self.label("__litdiff_stubs") + (number * STUB_BYTES) as u64
    }
}

fn driver(compiled: Compiled<'_>, arch: &Arch, stubs: usize) -> String {
    let mut text = format!(
        ".text\n.globl __litdiff_start\n.globl __litdiff_stubs\n.p2align 4\n{}\n.p2align 4\n__litdiff_stubs:\n",
        (arch.driver)(arch)
    );
    for number in 0..stubs {
        _ = writeln!(text, "{}\n.p2align 4", (arch.stub)(number));
    }
    text += ".section .bss,\"aw\",@nobits\n";
    let mut reserve = |name: &str, bytes: u64, align: u32| {
        let name = name.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n");
        _ = writeln!(text, ".p2align {align}\n.weak \"{name}\"\n\"{name}\":\n.zero {bytes}");
    };
    reserve("__litdiff_command", 64, 6);
    // Where the thread pointer points, on the CPUs whose stack protector reads its canary there.
    reserve("__litdiff_thread", 64, 6);
    reserve("__litdiff_context", arch.context_bytes() as u64, 6);
    for (id, name) in symbols::names(compiled.module) {
        let global = &compiled.module.globals[id];
        if let Some(size) = declared_size(compiled, global) {
            reserve(&name, size, global.align.map_or(6, |align| align.log2().max(6)));
        }
    }
    text
}

fn inspect<T>(path: &Path, view: impl FnOnce(&object::File<'_>) -> T) -> Result<T, Skip> {
    let bytes = std::fs::read(path).map_err(file_error)?;
    Ok(view(&object::File::parse(&*bytes).map_err(|error| Skip(format!("cannot read the tools' output: {error}")))?))
}

/// Each named symbol, with its address if it is defined.
fn symbols(file: &object::File<'_>) -> Vec<(String, Option<u64>)> {
    let named = file
        .symbols()
        .filter_map(|symbol| Some((symbol.name().ok().filter(|name| !name.is_empty())?.to_owned(), symbol)));
    named.map(|(name, symbol)| (name, (!symbol.is_undefined()).then(|| symbol.address()))).collect()
}

fn segments(file: &object::File<'_>) -> Vec<(Range<u64>, bool)> {
    let is_writable = |flags| matches!(flags, SegmentFlags::Elf { p_flags } if p_flags & object::elf::PF_W != 0);
    file.segments()
        .map(|segment| (segment.address()..segment.address() + segment.size(), is_writable(segment.flags())))
        .collect()
}

fn run(command: &mut Command, folder: &Path, failure: &str) -> Result<(), Skip> {
    let output = command
        .current_dir(folder)
        .output()
        .map_err(|error| Skip(format!("cannot run {}: {error}", command.get_program().display())))?;
    let errors = String::from_utf8_lossy(&output.stderr);
    let cause = errors.lines().find(|line| line.contains("error")).or(errors.lines().last()).unwrap_or_default();
    if output.status.success() { Ok(()) } else { Err(Skip(format!("the code {failure}: {cause}"))) }
}

pub(super) fn file_error(error: std::io::Error) -> Skip {
    Skip(format!("cannot use a temporary file: {error}"))
}
