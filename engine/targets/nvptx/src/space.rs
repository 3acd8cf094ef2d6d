//! Address spaces, and casts between them.

use litdiff_codegen::Ty;
use litdiff_codegen::dag::Value;

use crate::tables::node;

pub(crate) const GENERIC: u16 = 0;
pub(crate) const GLOBAL: u16 = 1;
pub(crate) const SHARED: u16 = 3;
pub(crate) const CONSTANT: u16 = 4;
pub(crate) const LOCAL: u16 = 5;
pub(crate) const PARAM: u16 = 101;

pub(crate) fn to_generic(address: Value<'_>, space: u16) -> Value<'_> {
    address.builder().node(node::TO_GENERIC, Ty::I64, &[address], space.into())
}

pub(crate) fn from_generic(address: Value<'_>, space: u16) -> Value<'_> {
    address.builder().node(node::FROM_GENERIC, Ty::I64, &[address], space.into())
}
