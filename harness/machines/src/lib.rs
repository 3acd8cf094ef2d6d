//! Runs assembly: on the host, under QEMU, or in a simulator of a GPU.
//!
//! Each machine implements [`Program`], whose module describes the exchange with the oracle.

mod cpu;
mod gcn;
mod ptx;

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
