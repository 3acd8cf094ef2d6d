//! Why a module could not be compiled.

use litdiff_ir::Position;

/// Names a construct that the engine refuses rather than compile wrongly.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unsupported(pub String);

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// Valid IR that the engine cannot compile.
    #[error("{position}: error: unsupported in @{symbol}: {what}")]
    Unsupported { symbol: String, position: Position, what: String },
    /// One of the engine's own checks failed.
    #[error("{position}: error: internal fault in @{symbol}, after {phase}: {fault}")]
    Internal { symbol: String, position: Position, phase: &'static str, fault: String },
}
