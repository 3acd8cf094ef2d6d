//! Compiles a whole module: what comes first, each function, and the variables.

use std::cmp::Reverse;
use std::fmt::Write;
use std::panic::resume_unwind;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use indexmap::IndexMap;
use litdiff_ir as ir;

use crate::mir::Machine;
use crate::pipeline::{Compiled, compile_function};
use crate::print::{DataPrinter, Symbols};
use crate::{Backend, Error, Source, Unsupported};

/// With fewer instructions, starting threads would cost more than it gains.
const WORTH_THREADS: usize = 20_000;
const STACK_BYTES: usize = 64 << 20;

/// Which functions are combined and legalized in stages, not all at once while they are built. On a GPU, all are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Effort {
    /// None: `-O1`.
    Least,
    /// The short ones, and those that leave much to legalize: `-O2`.
    #[default]
    Usual,
    /// All: `-O3`.
    Most,
}

/// Is told the index of the definition of a pattern that is selected.
pub type OnSelect<'a> = &'a (dyn Fn(&'static Machine, u32) + Sync);

#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    pub effort: Effort,
    /// Dump each function after each phase.
    pub print_after_all: bool,
    /// Write the time of each phase to the log, summed over all threads.
    pub time_passes: bool,
    /// Check the types of each DAG and the register allocation. Debug builds always do.
    pub verify: bool,
    /// Leave comments out of the assembly.
    pub terse: bool,
    /// The code may be loaded at any address.
    pub is_pic: bool,
    /// When to give up. It is looked at between phases.
    pub deadline: Option<Instant>,
    /// Is called for each pattern that is selected.
    pub on_select: Option<OnSelect<'a>>,
}

/// The module's assembly. Dumps go to `log`, also if it fails.
pub fn compile(
    module: &ir::Module,
    layout: ir::DataLayout,
    backend: &dyn Backend,
    options: Options<'_>,
    log: &mut String,
) -> Result<String, Error> {
    let (layouts, symbols) = (&ir::Layouts::new(layout, &module.types), Symbols::new(module, options.is_pic));
    let symbols = &backend.symbol_names(module).map_or(symbols, Symbols::named);
    if !module.inline_asm.is_empty() {
        return Err(Error::ModuleAsm { position: module.inline_asm_position });
    }
    let mut out = String::new();
    backend.print_notes(module, &mut out);
    backend.print_header(module, &mut out);
    let refused = |(id, Unsupported(what))| {
        let global: &ir::Global = &module.globals[id];
        Error::Unsupported { symbol: global.name.clone(), position: global.position, what }
    };
    if let Some(id) = module.globals.keys().find(|&id| symbols.is_reserved(id)) {
        return Err(refused((id, Unsupported("a name that the engine's own labels have".into()))));
    }
    let syntax = backend.syntax();
    let own_globals = backend.print_globals(&mut DataPrinter { out: &mut out, module, layouts, symbols, syntax });
    let has_elf_globals = own_globals.transpose().map_err(refused)?.is_none();
    let functions = module.globals.keys().filter_map(|id| Source::new(module, layouts, symbols, id));
    let is_emitted = |source: &Source<'_>| {
        !source.function.is_declaration() && source.global.linkage != ir::Linkage::AvailableExternally
    };
    let sources: Vec<_> =
        functions.filter(is_emitted).enumerate().map(|(number, source)| Source { number, ..source }).collect();
    let (compiled, mut times) =
        (compile_all(&sources, backend, options), IndexMap::<_, Duration, rustc_hash::FxBuildHasher>::default());
    out.reserve(compiled.iter().flat_map(|function| &function.assembly).map(String::len).sum::<usize>() * 5 / 4);
    for function in compiled {
        log.push_str(&function.dumps);
        out.push_str(&function.assembly?);
        function.times.into_iter().for_each(|(phase, time)| *times.entry(phase).or_default() += time);
    }
    times.iter().for_each(|(phase, time)| _ = writeln!(log, "{:10.1} ms  {phase}", 1e3 * time.as_secs_f64()));
    if has_elf_globals {
        DataPrinter { out: &mut out, module, layouts, symbols, syntax }.elf_globals().map_err(refused)?;
    }
    backend.print_footer(&mut out);
    Ok(out)
}

/// In the order of `sources`, and at least up to the first that fails.
fn compile_all(sources: &[Source<'_>], backend: &dyn Backend, options: Options<'_>) -> Vec<Compiled> {
    let compile = |&source: &Source<'_>| compile_function(source, backend, options);
    let size: usize = sources.iter().map(|source| source.function.insts.len()).sum();
    if size >= WORTH_THREADS {
        return on_all_cores(sources, compile);
    }
    let mut has_failed = false;
    let next = |source| (!has_failed).then(|| compile(source)).inspect(|done| has_failed = done.assembly.is_err());
    sources.iter().map_while(next).collect()
}

/// The calling thread works too, and so reuses the memory that reading the module has freed.
fn on_all_cores<'a>(sources: &[Source<'a>], compile: impl Fn(&Source<'a>) -> Compiled + Sync) -> Vec<Compiled> {
    // The longest go first, so that no thread is left with one of them at the end.
    let (mut queue, next) = (Vec::from_iter(sources), AtomicUsize::new(0));
    queue.sort_by_key(|source| Reverse(source.function.insts.len()));
    let work = || -> Vec<_> {
        let taken = std::iter::from_fn(|| queue.get(next.fetch_add(1, Ordering::Relaxed)));
        taken.map(|source| (source.number, compile(source))).collect()
    };
    let mut done = thread::scope(|scope| {
        let threads = thread::available_parallelism().map_or(1, usize::from).min(sources.len());
        let start = |_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).ok();
        let helpers: Vec<_> = (1..threads).map_while(start).collect();
        let mut done = work();
        done.extend(helpers.into_iter().flat_map(|helper| helper.join().unwrap_or_else(|panic| resume_unwind(panic))));
        done
    });
    done.sort_unstable_by_key(|&(number, _)| number);
    done.into_iter().map(|(_, compiled)| compiled).collect()
}
