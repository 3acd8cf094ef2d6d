//! Why a module could not be compiled.

use litdiff_ir::Position;

/// Names a construct that the engine refuses rather than compile wrongly.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unsupported(pub String);

#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Valid IR that the engine cannot compile.
    #[error("{position}: error: unsupported in @{}: {what}", symbol.escape_debug())]
    Unsupported { symbol: String, position: Position, what: String },
    /// The module has `module asm`.
    #[error("{position}: error: unsupported: module assembly")]
    ModuleAsm { position: Position },
    /// One of the engine's own checks failed.
    #[error("{position}: error: internal fault in @{}, after {phase}: {fault}", symbol.escape_debug())]
    Internal { symbol: String, position: Position, phase: &'static str, fault: String },
    /// [`Options::deadline`](crate::Options::deadline) has passed.
    #[error("{position}: error: the time limit was reached")]
    Timeout { position: Position },
}
