//! Reads, verifies and prints LLVM IR text.
//!
//! A [`Module`] is plain data: tables of types, constants and globals, indexed by dense ids. The reader takes what
//! LLVM 22 writes, and upgrades older spellings (typed pointers, retired intrinsics) as it goes. Debug information
//! is skipped.
//!
//! ```
//! use litdiff_ir::{BinaryOp, InstKind, Module};
//!
//! let module = Module::read("define i32 @twice(i32 %x) {\n %y = add i32 %x, %x\n ret i32 %y\n}")?;
//! let (_, global, function) = module.functions().next().unwrap();
//! assert_eq!(global.name, "twice");
//! let (_, first) = function.block_insts(function.entry()).next().unwrap();
//! assert!(matches!(first.kind, InstKind::Binary { op: BinaryOp::Add, .. }));
//! # Ok::<(), litdiff_ir::Error>(())
//! ```

#[macro_use]
mod keyword;

mod align;
mod attribute;
mod cfg;
mod constant;
mod data_layout;
mod error;
mod float;
mod function;
mod inst;
mod intrinsic;
mod layouts;
mod metadata;
mod module;
mod parse;
mod print;
mod target_layouts;
mod text;
mod types;
mod verify;

pub use align::Align;
pub use attribute::{Attr, AttrList, AttrSet, Attribute, AttrsId, CallingConv};
pub use cfg::Cfg;
pub use constant::{ConstExpr, ConstId, ConstKind, Constant, Constants, InlineAsm, Int};
pub use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};
pub use data_layout::{DataLayout, DataLayoutError};
pub use error::{Error, Position};
pub use float::FloatType;
pub use function::{Block, BlockId, Function, Param};
pub use inst::{
    Access, BinaryOp, Bundle, Call, CastOp, Clause, Flags, FloatPredicate, Inst, InstId, InstKind, IntPredicate,
    Ordering, RmwOp, SyncScope, TailCall, Value,
};
pub use intrinsic::{Intrinsic, has_base_name};
pub use layouts::Layouts;
pub use metadata::{Attachments, MdId, MdKind, MdNode, Metadata};
pub use module::{
    Comdat, ComdatKind, DllStorage, Global, GlobalId, GlobalKind, Linkage, Module, TlsModel, UnnamedAddr, Variable,
    Visibility,
};
pub use types::{FunctionType, StructType, TargetType, Type, TypeId, Types};

/// How deeply types, constants and metadata may nest. It bounds every recursion over them.
const MAX_NESTING: usize = 128;
/// The widest integer type, as in LLVM.
const MAX_INT_BITS: u32 = 1 << 23;
/// The most lanes that a vector type may have.
const MAX_LANES: u32 = 1 << 20;
/// How many bytes a module's splats, wide integers and uniform shuffle masks may stand for, not counting small ones.
const MAX_EXPANSION: u64 = 64 << 20;
