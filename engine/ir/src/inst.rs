//! Instructions and their operands.

use cranelift_entity::entity_impl;
use smallvec::SmallVec;

use crate::{Align, Attachments, AttrList, BlockId, CallingConv, ConstId, Position, TypeId};

/// An instruction of a function, and the value that it gives.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct InstId(u32);
entity_impl!(InstId, "inst");

/// An operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    /// The function's parameter of this index.
    Param(u32),
    Inst(InstId),
    Const(ConstId),
}

impl Value {
    /// The constant, if this is one.
    pub fn as_const(self) -> Option<ConstId> {
        if let Self::Const(id) = self { Some(id) } else { None }
    }
}

/// An instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Inst {
    pub kind: InstKind,
    /// The type of the result; `void` if there is none.
    pub ty: TypeId,
    pub flags: Flags,
    /// `None` for a numbered result.
    pub name: Option<Box<str>>,
    pub metadata: Attachments,
    pub position: Position,
}

impl Inst {
    /// An unnamed instruction without flags.
    pub fn new(kind: InstKind, ty: TypeId) -> Self {
        let (metadata, position) = Default::default();
        Self { kind, ty, flags: Flags::empty(), name: None, metadata, position }
    }
}

bitflags::bitflags! {
    /// The keywords that qualify an instruction.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u32 {
        const NUW = 1;
        const NSW = 1 << 1;
        const EXACT = 1 << 2;
        const DISJOINT = 1 << 3;
        const NNEG = 1 << 4;
        const SAMESIGN = 1 << 5;
        /// Implies `nusw`, whether or not that flag is set.
        const INBOUNDS = 1 << 6;
        const NUSW = 1 << 7;
        const REASSOC = 1 << 8;
        const NNAN = 1 << 9;
        const NINF = 1 << 10;
        const NSZ = 1 << 11;
        const ARCP = 1 << 12;
        const CONTRACT = 1 << 13;
        const AFN = 1 << 14;
        /// All the fast-math flags.
        const FAST = 0x7f << 8;
        const VOLATILE = 1 << 15;
        const WEAK = 1 << 16;
        const INALLOCA = 1 << 17;
        const SWIFTERROR = 1 << 18;
    }
}

impl Flags {
    /// Spellings, in the order in which they are printed.
    pub(crate) const KEYWORDS: &[(&str, Self)] = &[
        ("inbounds", Self::INBOUNDS),
        ("nusw", Self::NUSW),
        ("nuw", Self::NUW),
        ("nsw", Self::NSW),
        ("exact", Self::EXACT),
        ("disjoint", Self::DISJOINT),
        ("nneg", Self::NNEG),
        ("samesign", Self::SAMESIGN),
        ("fast", Self::FAST),
        ("reassoc", Self::REASSOC),
        ("nnan", Self::NNAN),
        ("ninf", Self::NINF),
        ("nsz", Self::NSZ),
        ("arcp", Self::ARCP),
        ("contract", Self::CONTRACT),
        ("afn", Self::AFN),
        ("weak", Self::WEAK),
        ("volatile", Self::VOLATILE),
        ("inalloca", Self::INALLOCA),
        ("swifterror", Self::SWIFTERROR),
    ];
}

keyword_enum! {
    /// An operation on two values of the result's type.
    BinaryOp {
        Add = "add", Sub = "sub", Mul = "mul", UDiv = "udiv", SDiv = "sdiv", URem = "urem", SRem = "srem",
        Shl = "shl", LShr = "lshr", AShr = "ashr", And = "and", Or = "or", Xor = "xor",
        FAdd = "fadd", FSub = "fsub", FMul = "fmul", FDiv = "fdiv", FRem = "frem",
    }
}

impl BinaryOp {
    /// Whether its operands are floating-point.
    pub fn is_float(self) -> bool {
        matches!(self, Self::FAdd | Self::FSub | Self::FMul | Self::FDiv | Self::FRem)
    }

    /// The flags that it may carry.
    pub fn allowed_flags(self) -> Flags {
        match self {
            Self::Add | Self::Sub | Self::Mul | Self::Shl => Flags::NUW | Flags::NSW,
            Self::UDiv | Self::SDiv | Self::LShr | Self::AShr => Flags::EXACT,
            Self::Or => Flags::DISJOINT,
            Self::URem | Self::SRem | Self::And | Self::Xor => Flags::empty(),
            Self::FAdd | Self::FSub | Self::FMul | Self::FDiv | Self::FRem => Flags::FAST,
        }
    }
}

keyword_enum! {
    /// A conversion to the result's type.
    CastOp {
        Trunc = "trunc", ZExt = "zext", SExt = "sext", FpTrunc = "fptrunc", FpExt = "fpext", FpToUi = "fptoui",
        FpToSi = "fptosi", UiToFp = "uitofp", SiToFp = "sitofp", PtrToInt = "ptrtoint", PtrToAddr = "ptrtoaddr",
        IntToPtr = "inttoptr", Bitcast = "bitcast", AddrSpaceCast = "addrspacecast",
    }
}

impl CastOp {
    /// The flags that it may carry.
    pub fn allowed_flags(self) -> Flags {
        match self {
            Self::Trunc => Flags::NUW | Flags::NSW,
            Self::ZExt | Self::UiToFp => Flags::NNEG,
            Self::FpTrunc | Self::FpExt => Flags::FAST,
            _ => Flags::empty(),
        }
    }
}

keyword_enum! {
    /// The condition of an `icmp`.
    IntPredicate {
        Eq = "eq", Ne = "ne", Ugt = "ugt", Uge = "uge", Ult = "ult", Ule = "ule",
        Sgt = "sgt", Sge = "sge", Slt = "slt", Sle = "sle",
    }
}

keyword_enum! {
    /// The condition of an `fcmp`. As a number, its bits from the lowest up accept equal, greater, less and unordered.
    FloatPredicate {
        False = "false", Oeq = "oeq", Ogt = "ogt", Oge = "oge", Olt = "olt", Ole = "ole", One = "one", Ord = "ord",
        Uno = "uno", Ueq = "ueq", Ugt = "ugt", Uge = "uge", Ult = "ult", Ule = "ule", Une = "une", True = "true",
    }
}

keyword_enum! {
    /// The operation of an `atomicrmw`.
    RmwOp {
        Xchg = "xchg", Add = "add", Sub = "sub", And = "and", Nand = "nand", Or = "or", Xor = "xor", Max = "max",
        Min = "min", UMax = "umax", UMin = "umin", FAdd = "fadd", FSub = "fsub", FMax = "fmax", FMin = "fmin",
        FMaximum = "fmaximum", FMinimum = "fminimum", UIncWrap = "uinc_wrap", UDecWrap = "udec_wrap",
        USubCond = "usub_cond", USubSat = "usub_sat",
    }
}

keyword_enum! {
    /// The memory ordering of an atomic operation.
    Ordering {
        Unordered = "unordered", Monotonic = "monotonic", Acquire = "acquire", Release = "release",
        AcqRel = "acq_rel", SeqCst = "seq_cst",
    }
}

keyword_enum! {
    /// The marker before `call`.
    TailCall { Tail = "tail", MustTail = "musttail", NoTail = "notail" }
}

/// Whom an atomic operation synchronizes with: an index into [`Module::sync_scopes`](crate::Module::sync_scopes).
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct SyncScope(u32);
entity_impl!(SyncScope, "scope");

impl SyncScope {
    pub const SYSTEM: Self = Self(0);
    pub const SINGLE_THREAD: Self = Self(1);
}

/// How an instruction reaches memory. `volatile` is among its [`Flags`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Access {
    /// If absent: the type's ABI alignment for a load or store, its size for `cmpxchg` and `atomicrmw`.
    pub align: Option<Align>,
    /// `None` unless the access is atomic.
    pub ordering: Option<Ordering>,
    pub scope: SyncScope,
}

/// What `call`, `invoke` and `callbr` share.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    pub callee: Value,
    /// A function type. It need not be the one that the callee was declared with.
    pub signature: TypeId,
    pub args: SmallVec<[Value; 4]>,
    pub calling_conv: CallingConv,
    /// Those written at the call; the callee has its own.
    pub attrs: AttrList,
    pub tail: Option<TailCall>,
    /// A `musttail` call that passes on its caller's `...`.
    pub forwards_varargs: bool,
    pub bundles: Vec<Bundle>,
}

/// An operand bundle, such as `"align"(ptr %p, i64 16)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Bundle {
    pub tag: Box<str>,
    pub args: Vec<Value>,
}

/// A clause of a `landingpad`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Clause {
    Catch(ConstId),
    Filter(ConstId),
}

/// An operation and its operands.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum InstKind {
    Binary {
        op: BinaryOp,
        lhs: Value,
        rhs: Value,
    },
    FNeg(Value),
    Cast {
        op: CastOp,
        value: Value,
    },
    ICmp {
        predicate: IntPredicate,
        lhs: Value,
        rhs: Value,
    },
    FCmp {
        predicate: FloatPredicate,
        lhs: Value,
        rhs: Value,
    },
    Select {
        condition: Value,
        if_true: Value,
        if_false: Value,
    },
    Freeze(Value),
    /// One entry for each edge into the block, so a predecessor may appear twice.
    Phi(Vec<(BlockId, Value)>),

    ExtractElement {
        vector: Value,
        index: Value,
    },
    InsertElement {
        vector: Value,
        element: Value,
        index: Value,
    },
    /// A `None` in the mask gives a poison lane.
    ShuffleVector {
        lhs: Value,
        rhs: Value,
        mask: Box<[Option<u32>]>,
    },
    ExtractValue {
        aggregate: Value,
        indices: Box<[u32]>,
    },
    InsertValue {
        aggregate: Value,
        element: Value,
        indices: Box<[u32]>,
    },

    /// Without `align`, the type's preferred alignment applies.
    Alloca {
        allocated: TypeId,
        count: Option<Value>,
        align: Option<Align>,
    },
    Load {
        pointer: Value,
        access: Access,
    },
    Store {
        value: Value,
        pointer: Value,
        access: Access,
    },
    Gep {
        source: TypeId,
        base: Value,
        indices: SmallVec<[Value; 2]>,
    },
    Fence {
        ordering: Ordering,
        scope: SyncScope,
    },
    /// `access` has the ordering on success.
    CmpXchg {
        pointer: Value,
        expected: Value,
        new: Value,
        access: Access,
        failure: Ordering,
    },
    AtomicRmw {
        op: RmwOp,
        pointer: Value,
        value: Value,
        access: Access,
    },

    Call(Box<Call>),
    VaArg(Value),
    LandingPad {
        cleanup: bool,
        clauses: Vec<Clause>,
    },
    CatchPad {
        parent: Value,
        args: Vec<Value>,
    },
    CleanupPad {
        parent: Value,
        args: Vec<Value>,
    },

    Ret(Option<Value>),
    Br(BlockId),
    CondBr {
        condition: Value,
        if_true: BlockId,
        if_false: BlockId,
    },
    Switch {
        value: Value,
        default: BlockId,
        cases: Vec<(ConstId, BlockId)>,
    },
    IndirectBr {
        address: Value,
        targets: Vec<BlockId>,
    },
    Invoke {
        call: Box<Call>,
        normal: BlockId,
        unwind: BlockId,
    },
    CallBr {
        call: Box<Call>,
        fallthrough: BlockId,
        indirect: Vec<BlockId>,
    },
    Resume(Value),
    /// Without `unwind` it unwinds to the caller.
    CatchSwitch {
        parent: Value,
        handlers: Box<[BlockId]>,
        unwind: Option<BlockId>,
    },
    CatchRet {
        pad: Value,
        target: BlockId,
    },
    CleanupRet {
        pad: Value,
        unwind: Option<BlockId>,
    },
    Unreachable,
}

/// One body for the shared and the mutable visitor.
macro_rules! visit_operands {
    ($kind:expr, $visit:ident, $($mutable:tt)?) => {
        match $kind {
            Self::FNeg(a) | Self::Freeze(a) | Self::VaArg(a) | Self::Resume(a) | Self::Ret(Some(a))
            | Self::Cast { value: a, .. } | Self::ExtractValue { aggregate: a, .. }
            | Self::Alloca { count: Some(a), .. } | Self::Load { pointer: a, .. } | Self::CondBr { condition: a, .. }
            | Self::Switch { value: a, .. } | Self::IndirectBr { address: a, .. } | Self::CatchSwitch { parent: a, .. }
            | Self::CatchRet { pad: a, .. } | Self::CleanupRet { pad: a, .. } => $visit(a),
            Self::Binary { lhs: a, rhs: b, .. } | Self::ICmp { lhs: a, rhs: b, .. } | Self::FCmp { lhs: a, rhs: b, .. }
            | Self::ExtractElement { vector: a, index: b } | Self::ShuffleVector { lhs: a, rhs: b, .. }
            | Self::InsertValue { aggregate: a, element: b, .. } | Self::Store { value: a, pointer: b, .. }
            | Self::AtomicRmw { pointer: a, value: b, .. } => [a, b].into_iter().for_each($visit),
            Self::Select { condition: a, if_true: b, if_false: c }
            | Self::InsertElement { vector: a, element: b, index: c }
            | Self::CmpXchg { pointer: a, expected: b, new: c, .. } => [a, b, c].into_iter().for_each($visit),
            Self::Phi(incoming) => incoming.into_iter().for_each(|(_, value)| $visit(value)),
            Self::Gep { base, indices, .. } => std::iter::once(base).chain(indices).for_each($visit),
            Self::CatchPad { parent, args } | Self::CleanupPad { parent, args } => {
                std::iter::once(parent).chain(args).for_each($visit)
            }
            Self::Call(call) | Self::Invoke { call, .. } | Self::CallBr { call, .. } => {
                let Call { callee, args, bundles, .. } = &$($mutable)? **call;
                let bundled = bundles.into_iter().flat_map(|Bundle { args, .. }| args);
                std::iter::once(callee).chain(args).chain(bundled).for_each($visit)
            }
            Self::Ret(None) | Self::Alloca { count: None, .. } | Self::Fence { .. } | Self::LandingPad { .. }
            | Self::Br(_) | Self::Unreachable => {}
        }
    };
}

macro_rules! visit_successors {
    ($kind:expr, $visit:ident) => {
        match $kind {
            Self::Br(a) | Self::CatchRet { target: a, .. } | Self::CleanupRet { unwind: Some(a), .. } => $visit(a),
            Self::CondBr { if_true: a, if_false: b, .. } | Self::Invoke { normal: a, unwind: b, .. } => {
                [a, b].into_iter().for_each($visit)
            }
            Self::Switch { default, cases, .. } => {
                std::iter::once(default).chain(cases.into_iter().map(|(_, target)| target)).for_each($visit)
            }
            Self::IndirectBr { targets, .. } => targets.into_iter().for_each($visit),
            Self::CallBr { fallthrough, indirect, .. } => std::iter::once(fallthrough).chain(indirect).for_each($visit),
            Self::CatchSwitch { handlers, unwind, .. } => handlers.into_iter().chain(unwind).for_each($visit),
            _ => {}
        }
    };
}

impl InstKind {
    /// Visits the value operands in the order of the text. Switch cases and landing-pad clauses are not among them.
    pub fn for_each_operand(&self, mut visit: impl FnMut(Value)) {
        let mut visit = |value: &Value| visit(*value);
        visit_operands!(self, visit,)
    }

    /// Like [`Self::for_each_operand`], to replace them.
    pub fn for_each_operand_mut(&mut self, mut visit: impl FnMut(&mut Value)) {
        visit_operands!(self, visit, mut)
    }

    /// Visits the target of each edge that leaves a terminator; a block comes once for each edge.
    pub fn for_each_successor(&self, mut visit: impl FnMut(BlockId)) {
        let mut visit = |block: &BlockId| visit(*block);
        visit_successors!(self, visit)
    }

    /// Like [`Self::for_each_successor`], to redirect them.
    pub fn for_each_successor_mut(&mut self, mut visit: impl FnMut(&mut BlockId)) {
        visit_successors!(self, visit)
    }

    /// Whether it ends a block.
    pub fn is_terminator(&self) -> bool {
        matches!(
            self,
            Self::Ret(_)
                | Self::Br(_)
                | Self::CondBr { .. }
                | Self::Switch { .. }
                | Self::IndirectBr { .. }
                | Self::Invoke { .. }
                | Self::CallBr { .. }
                | Self::Resume(_)
                | Self::CatchSwitch { .. }
                | Self::CatchRet { .. }
                | Self::CleanupRet { .. }
                | Self::Unreachable
        )
    }

    /// The call of a `call`, `invoke` or `callbr`.
    pub fn as_call(&self) -> Option<&Call> {
        match self {
            Self::Call(call) | Self::Invoke { call, .. } | Self::CallBr { call, .. } => Some(call),
            _ => None,
        }
    }

    /// The opcode in IR text.
    pub fn opcode(&self) -> &'static str {
        match self {
            Self::Binary { op, .. } => op.keyword(),
            Self::Cast { op, .. } => op.keyword(),
            Self::FNeg(_) => "fneg",
            Self::ICmp { .. } => "icmp",
            Self::FCmp { .. } => "fcmp",
            Self::Select { .. } => "select",
            Self::Freeze(_) => "freeze",
            Self::Phi(_) => "phi",
            Self::ExtractElement { .. } => "extractelement",
            Self::InsertElement { .. } => "insertelement",
            Self::ShuffleVector { .. } => "shufflevector",
            Self::ExtractValue { .. } => "extractvalue",
            Self::InsertValue { .. } => "insertvalue",
            Self::Alloca { .. } => "alloca",
            Self::Load { .. } => "load",
            Self::Store { .. } => "store",
            Self::Gep { .. } => "getelementptr",
            Self::Fence { .. } => "fence",
            Self::CmpXchg { .. } => "cmpxchg",
            Self::AtomicRmw { .. } => "atomicrmw",
            Self::Call(_) => "call",
            Self::VaArg(_) => "va_arg",
            Self::LandingPad { .. } => "landingpad",
            Self::CatchPad { .. } => "catchpad",
            Self::CleanupPad { .. } => "cleanuppad",
            Self::Ret(_) => "ret",
            Self::Br(_) | Self::CondBr { .. } => "br",
            Self::Switch { .. } => "switch",
            Self::IndirectBr { .. } => "indirectbr",
            Self::Invoke { .. } => "invoke",
            Self::CallBr { .. } => "callbr",
            Self::Resume(_) => "resume",
            Self::CatchSwitch { .. } => "catchswitch",
            Self::CatchRet { .. } => "catchret",
            Self::CleanupRet { .. } => "cleanupret",
            Self::Unreachable => "unreachable",
        }
    }
}
