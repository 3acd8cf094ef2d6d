//! Evaluation by substitution.
//!
//! A term is evaluated as far as it can be when it is built. Inheriting from a class, expanding a loop or multiclass,
//! and finishing a def each substitute some variables and rebuild what mentions them.

mod convert;
mod dags;
mod fold;
mod lists;
mod lookup;
mod records;
mod resolve;
mod strings;

pub(crate) use self::convert::fits;
pub(crate) use self::resolve::{Binding, Env, Phase};
