//! Where arguments and results are. This is written from the ABI documents and llc's behaviour on the types that
//! they leave out. It asks nothing of the compiler under test, so a wrong convention cannot cancel out.

mod assign;
mod frame;
mod parts;

pub(super) use assign::layout;
pub(super) use frame::Frame;

/// A calling convention, as data.
#[derive(Clone, Copy)]
pub(super) struct Convention {
    pub(super) arguments: Registers,
    pub(super) results: Registers,
    /// How many of the result registers take scalar floats.
    pub(super) scalar_float_results: usize,
    /// Single-precision results share registers.
    pub(super) packs_float_results: bool,
    /// Each argument has a place on the stack, and its position there picks its register. One of several parts starts
    /// at an even position.
    pub(super) shadows_stack: bool,
    /// Where the first argument on the stack is, at entry.
    pub(super) stack_start: usize,
    /// The bits that `signext` and `zeroext` fill, at least.
    pub(super) extends_to: u32,
    /// Otherwise they fill only the byte of a narrow result.
    pub(super) extends_narrow_results: bool,
    /// Otherwise they hold only for registers.
    pub(super) extends_on_stack: bool,
    /// An `i1` argument fills its byte without being marked.
    pub(super) extends_booleans: bool,
    /// Otherwise compilers disagree on how to pass `half` and `bfloat`.
    pub(super) has_half: bool,
    pub(super) keeps_arrays_together: bool,
    /// A `byval` object goes on the stack; otherwise its address is passed.
    pub(super) copies_byval: bool,
    pub(super) wide: Wide,
    pub(super) hidden_pointer: HiddenPointer,
    pub(super) variadic: Variadic,
    /// The register that tells a variadic function how many vector registers are in use, at most.
    pub(super) vector_count: Option<usize>,
    pub(super) vectors: Vectors,
}

impl Convention {
    pub(super) const DEFAULT: Convention = Convention {
        arguments: Registers::NONE,
        results: Registers::NONE,
        scalar_float_results: usize::MAX,
        packs_float_results: false,
        shadows_stack: false,
        stack_start: 0,
        extends_to: 32,
        extends_narrow_results: true,
        extends_on_stack: true,
        extends_booleans: false,
        has_half: true,
        keeps_arrays_together: false,
        copies_byval: true,
        wide: Wide::Words,
        hidden_pointer: HiddenPointer::FirstArgument,
        variadic: Variadic::AsFixed,
        vector_count: None,
        vectors: Vectors::NONE,
    };
}

/// In the order of use. Without `float` ones floats take general ones; without `vector` ones vectors take `float` ones.
#[derive(Clone, Copy)]
pub(super) struct Registers {
    pub(super) general: &'static [usize],
    pub(super) float: &'static [usize],
    pub(super) vector: &'static [usize],
}

impl Registers {
    pub(super) const NONE: Registers = Registers { general: &[], float: &[], vector: &[] };
}

/// How scalars wider than a general register travel.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wide {
    /// Word by word.
    Words,
    /// The same, but `fp128` by reference.
    FloatsByReference,
    /// An `i128` is all in registers or all on the stack.
    WholePairs,
    /// Starting at an even register, or at an aligned place on the stack.
    EvenPairs,
    /// In aligned pairs of words.
    DoubleWords,
    ByReference,
}

/// Where the address for a result in memory goes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum HiddenPointer {
    FirstArgument,
    Register(usize),
    /// At this place on the stack. The callee then returns one instruction later.
    BeforeArguments(usize),
}

/// How the arguments after `...` differ.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Variadic {
    AsFixed,
    OnStack,
    VectorsOnStack,
    /// Those of over 128 bits, even before the `...`.
    WideVectorsOnStack,
    FloatsInGeneral,
}

/// The vectors that fill a register. Longer ones are split, and shorter ones padded.
#[derive(Clone, Copy)]
pub(super) struct Vectors {
    /// In bytes. With 0, vectors travel lane by lane.
    pub(super) widest: u32,
    pub(super) narrowest: u32,
    pub(super) is_widest_certain: bool,
    /// A short vector of integers gets wider lanes instead of more.
    pub(super) promotes_lanes: bool,
    /// A vector of one lane is not passed as a scalar.
    pub(super) keeps_single_lanes: bool,
    /// They travel in general registers, and have only integers of up to 32 bits.
    pub(super) are_general: bool,
}

impl Vectors {
    pub(super) const OF_128_BITS: Vectors = Vectors {
        widest: 16,
        narrowest: 16,
        is_widest_certain: true,
        promotes_lanes: false,
        keeps_single_lanes: false,
        are_general: false,
    };
    pub(super) const NONE: Vectors = Vectors { widest: 0, narrowest: 0, ..Vectors::OF_128_BITS };
}

/// A run of bytes that a [`Frame`] holds.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(super) enum Area {
    Context,
    /// From the stack pointer at entry up.
    Stack,
    /// One of [`Layout::objects`].
    Object(usize),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Site {
    area: Area,
    offset: usize,
}

/// Up to 64 bits of one lane, in the low bits of an integer in the target's byte order.
#[derive(Clone, Copy, Debug)]
pub(super) struct Field {
    lane: u32,
    /// Where the bits start in the lane.
    shift: u32,
    bits: u32,
    site: Site,
    bytes: usize,
    /// Up to which bit it is extended, and whether with its sign. The bits above are unspecified.
    extension: Option<(u32, bool)>,
}

/// The fields of each leaf of a parameter or result.
pub(super) type Leaves = Vec<Vec<Field>>;

/// A value that travels in memory, by its address.
pub(super) struct Object {
    pub(super) pointer: Site,
    pub(super) bytes: usize,
    pub(super) is_result: bool,
}

/// Where everything of one signature is.
#[derive(Default)]
pub(super) struct Layout {
    pub(super) params: Vec<Leaves>,
    pub(super) result: Leaves,
    pub(super) objects: Vec<Object>,
    /// Each `byval` parameter that is copied, with its bytes on the stack.
    pub(super) copies: Vec<(usize, std::ops::Range<usize>)>,
    pub(super) stack_bytes: usize,
    /// How many bytes after the usual place the callee returns.
    pub(super) return_skip: u64,
}
