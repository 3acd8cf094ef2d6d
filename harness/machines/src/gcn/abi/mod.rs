//! How kernels and functions are entered and left, and how stubs are called.

mod bits;
mod convention;
pub(super) mod function;
pub(super) mod kernel;
pub(super) mod runtime;
pub(super) mod stub;
