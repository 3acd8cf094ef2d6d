//! Turns assembly text into an [`Image`].

mod descriptor;
mod expression;
mod link;
mod listing;

pub(super) use descriptor::{Descriptor, UserInput};
pub(super) use link::{Entry, Image, Linker};
