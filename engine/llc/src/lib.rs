//! The litdiff code generator behind llc's flags.
//!
//! ```
//! let flags = litdiff_llc::Flags::parse(&["-mtriple=amdgcn".into(), "-mcpu=tahiti".into()])?;
//! let assembly = litdiff_llc::compile(&flags, b"define amdgpu_kernel void @idle() { ret void }", &mut String::new())?;
//! assert!(assembly.contains("s_endpgm"));
//! # Ok::<(), litdiff_llc::Error>(())
//! ```

mod coverage;
mod flags;

use litdiff_codegen::{Backend, Options, Request, RequestError};
use litdiff_ir::{DataLayout, Module};

pub use coverage::Coverage;
pub use flags::Flags;

/// Why there is no assembly. Each displays as a whole message.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The command line makes no sense.
    #[error("llc: error: {0}")]
    Usage(String),
    /// A flag or target that the engine lacks.
    #[error("llc: error: unsupported: {0}")]
    Unsupported(String),
    /// Malformed IR, with the offending line.
    #[error("{0}")]
    Input(String),
    /// The engine refused a symbol, failed a check of its own, or ran out of time.
    #[error("{file}:{error}")]
    Codegen { file: String, error: Box<litdiff_codegen::Error> },
}

impl Error {
    /// The symbol that the engine refuses and what it lacks for it, if that is the cause.
    pub fn refused_symbol(&self) -> Option<(&str, &str)> {
        match self {
            Error::Codegen { error, .. } if let litdiff_codegen::Error::Unsupported { symbol, what, .. } = &**error => {
                Some((symbol, what))
            }
            _ => None,
        }
    }

    /// What the engine lacks, if that is the cause.
    pub fn unsupported(&self) -> Option<String> {
        match self {
            Error::Unsupported(what) => Some(what.clone()),
            Error::Codegen { error, .. } => match &**error {
                litdiff_codegen::Error::Unsupported { symbol, position, what } => {
                    Some(format!("{what}, in @{} at line {}", symbol.escape_debug(), position.line))
                }
                litdiff_codegen::Error::ModuleAsm { position } => {
                    Some(format!("module assembly, at line {}", position.line))
                }
                _ => None,
            },
            _ => None,
        }
    }
}

type MakeBackend = fn(&Request) -> Result<Box<dyn Backend>, RequestError>;

/// Each target, by the first parts of its triples.
const TARGETS: &[(&[&str], MakeBackend)] = &[
    (&["aarch64", "arm64"], litdiff_aarch64::backend),
    (&["amdgcn"], litdiff_amdgpu::backend),
    (&["hexagon"], litdiff_hexagon::backend),
    (&["nvptx64"], litdiff_nvptx::backend),
    (&["s390x", "systemz"], litdiff_systemz::backend),
    (&["sparc", "sparc64", "sparcv9"], litdiff_sparc::backend),
    (&["x86_64", "amd64"], litdiff_x86::backend),
];

/// Compiles the text of a module. What `-print-after-all` dumps goes to `log`.
pub fn compile(flags: &Flags, text: &[u8], log: &mut String) -> Result<String, Error> {
    compile_module(flags, &read(flags, text, log)?, log)
}

/// The first half of [`compile`].
pub fn read(flags: &Flags, text: &[u8], log: &mut String) -> Result<Module, Error> {
    let start = std::time::Instant::now();
    let module = Module::read(text).map_err(|error| Error::Input(error.render(flags.input_name(), text)))?;
    log.extend(flags.time_passes.then(|| format!("{:10.1} ms  read\n", 1e3 * start.elapsed().as_secs_f64())));
    Ok(module)
}

/// The second half of [`compile`], which no longer needs the text.
pub fn compile_module(flags: &Flags, module: &Module, log: &mut String) -> Result<String, Error> {
    compile_with(flags, module, log, None)
}

fn compile_with(
    flags: &Flags,
    module: &Module,
    log: &mut String,
    coverage: Option<&Coverage>,
) -> Result<String, Error> {
    let request =
        Request { triple: triple(flags, module)?, cpu: flags.cpu.clone(), features: flags.features.join(",") };
    let arch = request.triple.split('-').next().unwrap_or_default();
    let (Some((names, make)), Some(layout)) =
        (TARGETS.iter().find(|(names, _)| names.contains(&arch)), DataLayout::for_triple(&request.triple))
    else {
        let names: Vec<_> = TARGETS.iter().flat_map(|(names, _)| names.iter().copied()).collect();
        return Err(Error::Unsupported(format!(
            "the triple '{}'; the engine has {}",
            request.triple,
            names.join(", ")
        )));
    };
    let backend = make(&request).map_err(|error| Error::Unsupported(error.to_string()))?;
    let record =
        |machine, pattern| coverage.into_iter().for_each(|coverage| coverage.record(names[0], machine, pattern));
    let options = Options {
        effort: flags.effort,
        print_after_all: flags.print_after_all,
        time_passes: flags.time_passes,
        verify: flags.verify,
        terse: flags.terse,
        is_pic: flags.is_pic,
        deadline: flags.deadline,
        on_select: coverage.map(|_| &record as _),
    };
    litdiff_codegen::compile(module, layout, &*backend, options, log)
        .map_err(|error| Error::Codegen { file: flags.input_name().into(), error: error.into() })
}

fn triple(flags: &Flags, module: &Module) -> Result<String, Error> {
    let arch = flags.arch.as_deref().map(|arch| if arch == "x86-64" { "x86_64" } else { arch });
    match (arch, flags.triple.as_deref().or(module.triple.as_deref())) {
        (Some(arch), Some(triple)) => Ok(format!("{arch}{}", triple.find('-').map_or("", |rest| &triple[rest..]))),
        (Some(triple), None) | (None, Some(triple)) => Ok(triple.into()),
        (None, None) => Err(Error::Usage("the module names no target; give one with -mtriple".into())),
    }
}
