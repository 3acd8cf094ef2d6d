//! What a target says about its calling convention.

use crate::Ty;
use crate::mir::Unit;

/// Where arguments and results go. Offsets on the stack count from a place that the target chooses.
#[derive(Clone, Copy)]
pub struct Convention {
    pub arguments: Registers,
    pub results: Registers,
    /// An argument register that callees must preserve, so that a tail call cannot use it.
    pub preserved_argument: Option<Unit>,
    /// The name that a callee has for a register of its caller.
    pub in_callee: fn(Unit) -> Unit,
    /// The offset of the first argument on the stack.
    pub stack_start: u32,
    /// The bytes that every call has room for.
    pub least_stack: u32,
    /// Each argument has a place on the stack, and the position of that picks its register, if there is one for it.
    pub shadows_stack: bool,
    pub wide_values: Wide,
    pub vectors: Vectors,
    /// On the stack, a vector that was padded to two words takes one, if it fits there.
    pub stacks_short_vectors_in_a_word: bool,
    pub result_pointer: ResultPointer,
    /// The callee gives that address back.
    pub returns_result_pointer: bool,
    /// The bits that `signext` and `zeroext` fill.
    pub extends_to: u32,
    /// That holds for results too. Otherwise they fill the next legal type.
    pub extends_narrow_results: bool,
    /// An `i1` is zero-extended even without `zeroext`.
    pub extends_booleans: bool,
    /// An array goes wholly into registers or wholly onto the stack, where it is packed.
    pub keeps_arrays_together: bool,
    /// A `byval` object lies among the arguments. Otherwise the address of a copy is passed.
    pub copies_byval: bool,
    pub variadic: Variadic,
    pub save_area: SaveArea,
    /// Tells a variadic callee how many float registers hold arguments.
    pub float_count: Option<Unit>,
    /// The size of a `va_list` in bytes.
    pub va_list_size: u32,
}

impl Convention {
    /// The most common choices.
    pub const USUAL: Convention = Convention {
        arguments: Registers::NONE,
        results: Registers::NONE,
        preserved_argument: None,
        in_callee: |unit| unit,
        stack_start: 0,
        least_stack: 0,
        shadows_stack: false,
        wide_values: Wide::Words,
        vectors: Vectors::NONE,
        stacks_short_vectors_in_a_word: false,
        result_pointer: ResultPointer::FirstArgument,
        returns_result_pointer: false,
        extends_to: 32,
        extends_narrow_results: true,
        extends_booleans: false,
        keeps_arrays_together: false,
        copies_byval: true,
        variadic: Variadic::AsNamed,
        save_area: SaveArea::None,
        float_count: None,
        va_list_size: 0,
    };
}

/// In the order in which they are used. Vectors take the float registers if they have none, and floats the general ones.
#[derive(Clone, Copy)]
pub struct Registers {
    pub general: &'static [Unit],
    pub float: &'static [Unit],
    pub vector: &'static [Unit],
    /// A float register holds 32 bits, so a wider float takes an aligned group.
    pub groups_floats: bool,
}

impl Registers {
    pub const NONE: Registers = Registers { general: &[], float: &[], vector: &[], groups_floats: false };
}

/// How a scalar that is wider than a word travels.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wide {
    /// Word by word.
    Words,
    /// The same from an even register on, and aligned to two words on the stack.
    EvenPairs,
    /// Two words take the last register only if there is one for each, and are aligned on the stack.
    WholePairs,
    /// In values of two words, each in an aligned pair of registers. Whatever has several parts starts at an even
    /// register, and a `byval` object takes two words at least.
    DoubleWords,
    /// Word by word, but `fp128` by reference.
    QuadsByReference,
    /// By reference, if it has more than 64 bits.
    ByReference,
}

/// Where the address for a result in memory goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ResultPointer {
    FirstArgument,
    Register(Unit),
    /// At offset 0. The call's immediate is then 1 more than the result's size, and that of the return is 1.
    OnStack,
}

/// How the arguments after `...` differ.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Variadic {
    AsNamed,
    OnStack,
    VectorsOnStack,
    /// Those of over 128 bits, even before the `...`.
    WideVectorsOnStack,
    FloatsInGeneral,
}

/// Where a variadic function stores the argument registers that no parameter names.
#[derive(Clone, Copy)]
pub enum SaveArea {
    None,
    /// In its frame: the general ones from one offset on, and from another a `float` for each float one.
    Own {
        general_start: u32,
        float_start: u32,
        float: Ty,
    },
    /// The general ones, in the caller's frame just before the other arguments.
    BeforeArguments,
}

/// The vectors that a register carries. Sizes are in bits.
#[derive(Clone, Copy)]
pub struct Vectors {
    pub narrowest: u32,
    pub widest: u32,
    /// A short vector of integers fills the register by getting wider lanes, not more of them.
    pub promotes_lanes: bool,
    /// A vector of one lane stays a vector.
    pub keeps_single_lanes: bool,
}

impl Vectors {
    /// They travel lane by lane.
    pub const NONE: Vectors = Vectors { narrowest: 0, widest: 0, promotes_lanes: false, keeps_single_lanes: false };
}
