//! What a target says about types and operations.

use crate::Ty;
use crate::dag::{Builder, Expr, Memory, Op, OpInfo, Value};

/// An operation on legal types, as the legality table sees it.
#[derive(Clone, Copy, Debug)]
pub struct Query {
    pub op: Op,
    /// The result's type; for a store, the stored value's.
    pub ty: Ty,
    /// The second type index: a shift's amount, the type in memory, or else the first operand.
    pub second: Ty,
    pub imm: u64,
    /// The last operand, if it is a constant.
    pub constant: Option<i64>,
}

/// How an operation on legal types gets selected.
///
/// `Promote`, `Narrow` and `Reinterpret` act on the type that the work is done in: the operand of a compare, overflow, bit
/// count, reduction or store, and otherwise the result. For a conversion between integers and floats, `Promote` acts on
/// the side that is of the same kind as the new type.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Action {
    /// A pattern selects it.
    Legal,
    /// Do it in this wider type, or for a vector in lanes like those of this type.
    Promote(Ty),
    /// Do it in two halves.
    Narrow,
    /// Do it in vectors of so many lanes.
    Widen(u32),
    /// Give the shift amount, the mask of a select, or the result of the count or compare, this type.
    Retype(Ty),
    /// Do a load, store, select, shuffle or logical operation on the same bits as this type.
    Reinterpret(Ty),
    /// Write it with other operations, or else lane by lane, or else as a call.
    Expand,
    /// Call the runtime library.
    Libcall,
    /// Do it with the flags: a compare, an overflow, a carry, a select or a branch. A float compare has this action for
    /// the conditions that the flags serve, and `Expand` for the others.
    Flags,
    /// Ask [`Legality::lower`].
    Custom,
}

impl Action {
    /// `Legal` or else `Expand`.
    pub fn legal_if(condition: bool) -> Action {
        if condition { Action::Legal } else { Action::Expand }
    }
}

/// How a type is replaced by legal ones, one step at a time.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum TypeAction {
    Legal,
    /// An integer, or each lane, gets wider, with garbage in the upper bits.
    Promote(Ty),
    /// Floats become integers with the same bits.
    Soften,
    /// An integer becomes two halves.
    Expand,
    /// A vector of one lane becomes that lane.
    Scalarize,
    /// A vector becomes two halves.
    Split,
    /// A vector becomes this longer one, with garbage in the added lanes.
    Widen(Ty),
}

/// What a target does with vectors that are too short for its registers.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum VectorUnit {
    /// It computes on scalars. Any vector types only carry them.
    None,
    /// They get more lanes.
    AddsLanes,
    /// Vectors of integers get wider lanes, and others more lanes.
    PromotesLanes,
}

/// The part of a target that the phases before selection consult.
pub trait Legality {
    /// The types that have registers. Their widths and lane counts are powers of two. One scalar register
    /// holds a lane of any of them.
    fn legal_types(&self) -> &[Ty];

    fn vector_unit(&self) -> VectorUnit {
        VectorUnit::None
    }

    /// Overrides the usual step for an illegal type.
    fn own_type_action(&self, _ty: Ty) -> Option<TypeAction> {
        None
    }

    /// The legality table. It is not asked about vectors of constants, which patterns must select.
    fn action(&self, query: Query) -> Action;

    /// Whether one instruction can make this access, given its alignment and address space.
    fn allows_access(&self, memory: Memory) -> bool;

    /// Rewrites an operation whose action is `Custom`; `None` keeps it. [`perform`](super::perform) offers the usual
    /// actions.
    fn lower<'b>(&self, _expr: Expr<'_, 'b>) -> Option<Value<'b>> {
        None
    }

    /// Rewrites an operation that has an illegal type; `None` leaves it to the usual rules.
    fn lower_types<'b>(&self, _expr: Expr<'_, 'b>) -> Option<Value<'b>> {
        None
    }

    /// The target's own combines.
    fn combine<'b>(&self, _expr: Expr<'_, 'b>) -> Option<Value<'b>> {
        None
    }

    /// The rows of [`Op::Target`].
    fn target_ops(&self) -> &'static [OpInfo] {
        &[]
    }

    /// The type for new scalar shift amounts, where it holds the width.
    fn shift_amount_type(&self) -> Ty {
        Ty::I32
    }

    /// The type of the addresses of symbols.
    fn pointer_type(&self) -> Ty {
        Ty::I64
    }

    /// Calls a function of the runtime library. The types need not be legal.
    fn call_runtime<'b>(&self, b: &'b Builder<'b>, name: &str, result: Ty, _args: &[Value<'b>]) -> Value<'b> {
        b.refuse(result, format!("a call of `{name}`"))
    }

    /// A quicker estimate of an operation on scalars that has the flag `afn`.
    fn approximate<'b>(&self, _op: Op, _args: &[Value<'b>]) -> Option<Value<'b>> {
        None
    }

    /// Without one, wide divisions and conversions, `frem` and `frexp` are written out.
    fn has_runtime_library(&self) -> bool {
        true
    }

    /// Whether a fused multiply-add of scalars like this, where it is legal, is better than the two operations.
    fn prefers_fma(&self, _lane: Ty) -> bool {
        true
    }

    /// Ends the names of the C library's functions on `fp128`: `l` where that is `long double`.
    fn quad_suffix(&self) -> &'static str {
        "l"
    }

    /// Whether rules may pass values through temporaries in the frame.
    fn has_stack(&self) -> bool {
        true
    }

    /// What the stack pointer is a multiple of at a call.
    fn stack_align(&self) -> u32 {
        16
    }

    fn is_big_endian(&self) -> bool {
        false
    }
}
