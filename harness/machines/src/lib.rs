//! Runs assembly: on the host, under QEMU, or in a simulator of a GPU.
//!
//! Each machine implements [`Program`], whose module describes the exchange with the oracle. This catches an
//! addition that was compiled to a subtraction:
//!
//! ```
//! use litdiff_ir::{DataLayout, Layouts, Module};
//! use litdiff_machines::{Compiled, Target};
//! use litdiff_oracle::Verdict;
//!
//! let module = &Module::read("define i32 @next(i32 %x) {\n %y = add i32 %x, 1\n ret i32 %y\n}")?;
//! let assembly = ".text\n.type next,@function\nnext:\n s_waitcnt 0\n v_subrev_u32 v0, 1, v0\n s_setpc_b64 s[30:31]\n";
//! let target = &Target { triple: "amdgcn".into(), cpu: "gfx900".into(), ..Target::default() };
//! let layouts = &Layouts::new(DataLayout::for_triple(&target.triple).unwrap(), &module.types);
//!
//! let program = litdiff_machines::load(Compiled { module, layouts, target, assembly })?;
//! let verdicts = litdiff_oracle::verify(module, layouts, &[], &*program, &Default::default());
//! assert!(matches!(&verdicts[0].1, Verdict::Mismatch(found) if found.place.contains("result")));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cpu;
mod features;
mod gcn;
mod ptx;
mod simulation;
mod symbols;

use litdiff_ir::{Layouts, Module};
pub use litdiff_oracle::contract::{Program, Skip};

/// What a compiler was asked to generate code for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Target {
    /// With `-march` applied; it may be a bare architecture.
    pub triple: String,
    /// `-mcpu`, or empty.
    pub cpu: String,
    /// `-mattr`, one entry for each feature, with its sign.
    pub features: Vec<String>,
    /// All of llc's flags, for those that change the ABI.
    pub flags: Vec<String>,
}

impl Target {
    /// The first part of the triple.
    pub fn arch(&self) -> &str {
        self.triple.split('-').next().unwrap_or_default()
    }
}

/// A module and what a compiler made of it.
#[derive(Clone, Copy, Debug)]
pub struct Compiled<'a> {
    pub module: &'a Module,
    pub layouts: &'a Layouts,
    pub target: &'a Target,
    pub assembly: &'a str,
}

/// Prepares the assembly on the machine for its target.
pub fn load(compiled: Compiled<'_>) -> Result<Box<dyn Program + '_>, Skip> {
    match compiled.target.arch() {
        "amdgcn" => gcn::load(compiled),
        "nvptx" | "nvptx64" => ptx::load(compiled),
        _ => cpu::load(compiled),
    }
}

/// A program that is not on `PATH`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MissingTool {
    /// Its usual name.
    pub program: &'static str,
    /// The Debian package that has it.
    pub package: &'static str,
}

/// All that would have to be installed for [`load`] to succeed.
pub fn missing_tools(compiled: Compiled<'_>) -> Vec<MissingTool> {
    cpu::missing_tools(compiled)
}
