//! A target-independent SelectionDAG-style code generator.
//!
//! [`compile`] takes each function through these phases:
//!
//! 1. `build` makes a [`dag::Dag`] from the IR, and `combine` simplifies it;
//! 2. [`legalize`] removes the types and then the operations that the target lacks, each followed by `combine`. As
//!    [`Effort`] says, some functions are instead combined and legalized while they are built;
//! 3. [`select`] covers it with the target's patterns, which gives [`mir`];
//! 4. `schedule`, `regalloc` and [`mod@print`] finish it.
//!
//! A back end implements [`Target`]. Nothing here is global, so functions compile on any thread.
//!
//! ```
//! use litdiff_codegen::{Backend, Error, Options};
//! use litdiff_ir::{DataLayout, Module};
//!
//! /// `backend` comes from a target's crate, such as `litdiff_sparc::backend`.
//! fn checked_assembly(module: &Module, layout: DataLayout, backend: &dyn Backend) -> Result<String, Error> {
//!     let options = Options { verify: true, ..Options::default() };
//!     litdiff_codegen::compile(module, layout, backend, options, &mut String::new())
//! }
//! ```

pub mod abi;
mod attributes;
mod audit;
mod backend;
mod build;
mod combine;
pub mod dag;
mod error;
pub mod lanes;
pub mod legalize;
pub mod mir;
mod module;
mod ordinary;
mod pipeline;
pub mod print;
mod regalloc;
mod request;
mod schedule;
pub mod select;
mod source;
mod target;
#[cfg(test)]
mod testing;
pub mod ty;

pub use audit::{audit, legal_but_unselectable};
pub use backend::Backend;
pub use build::inline::inlined_callee;
pub use combine::known::Known;
pub use error::{Error, Unsupported};
pub use module::{Effort, OnSelect, Options, compile};
pub use print::Symbols;
pub use request::{Request, RequestError, apply_features, features_of};
pub use source::Source;
pub use target::{Call, Target};
pub use ty::{Ty, sign_extend};
