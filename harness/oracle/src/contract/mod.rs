//! What the oracle and a machine say to each other.
//!
//! A machine loads a module's assembly as a [`Program`], which tells the oracle its [`Setup`] for each function. So
//! every pointer is the same number on both sides. The oracle interprets the function on some inputs, and hands over
//! those on which it is defined as [`Trial`]s. The machine answers each with an [`Outcome`].

mod library;
mod signature;

use std::ops::Range;
use std::sync::Arc;

use litdiff_ir::GlobalId;
use rustc_hash::FxHashMap;

pub use library::is_library_function;
pub(crate) use library::math_function;
pub use signature::{Kind, Leaf, LeafType, Signature, Slot};

const MISSING_TOOL: &str = " is missing: install the package ";

/// Why something was not executed. It names the instruction, the construct or the missing package.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Skip(pub String);

impl Skip {
    /// A skip for this reason.
    pub fn new(reason: impl Into<String>) -> Self {
        Self(reason.into())
    }

    /// A skip for want of a program, which this Debian package has.
    pub fn missing_tool(tool: &str, package: &str) -> Self {
        Self(format!("{tool}{MISSING_TOOL}{package}"))
    }

    /// Whether installing a package would remove this skip.
    pub fn is_missing_tool(&self) -> bool {
        self.0.contains(MISSING_TOOL)
    }
}

/// A module's assembly, ready to run.
pub trait Program {
    /// The surroundings in which a defined function runs, or why it cannot be called.
    fn setup(&self, function: GlobalId) -> Result<Setup, Skip>;

    /// Runs each trial and gives one outcome for each, in order. A function's trials are adjacent. After a function's
    /// first fault, its other trials may be answered with a skip. It is called again to minimize an input.
    fn run(&self, trials: &[Trial]) -> Vec<Outcome>;
}

/// What the interpreter must know to compute the same numbers as the machine.
#[derive(Clone, Debug, Default)]
pub struct Setup {
    /// Where variables and functions are, each in its own address space.
    ///
    /// One that is absent (the compiler lays out LDS as it likes) has an address that nothing may depend on. Unless it
    /// is a defined constant, its contents start unspecified, and they are not compared.
    pub symbols: Arc<FxHashMap<GlobalId, Symbol>>,
    /// The address spaces that the machine has.
    pub spaces: Vec<Space>,
    /// The work group to try. Where its items would race, the oracle falls back on one item.
    pub launch: Launch,
    /// All items receive the same arguments.
    pub kernel: bool,
    /// The address of a stub for calls through pointers that are inputs.
    pub spare_stub: Option<u64>,
    /// The results of intrinsics without operands, by name, as of `llvm.amdgcn.dispatch.ptr`. Those that a [`Launch`]
    /// decides need no entry.
    pub intrinsics: Vec<(&'static str, u64)>,
    /// Read-only memory that the machine itself provides, for such results to point to.
    pub preset: Vec<Region>,
}

/// The place of a variable or function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Symbol {
    pub address: u64,
    /// The bytes of a variable. A declared one is writable, and may be given more than its type says.
    pub size: u64,
}

/// An address space of the IR.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Space {
    pub number: u32,
    /// Spaces with the same value here are views of one memory, at the same addresses: on AMDGPU, 0, 1 and 4 all say 0.
    pub memory: u32,
    /// Where the oracle may put regions. It spreads them thinly, so 4 GiB is a good size where pointers allow it.
    pub buffers: Range<u64>,
    /// For a memory other than 0: generic pointers from here up to 4 GiB above reach it, and `addrspacecast` adds this.
    pub generic_base: u64,
    /// What `addrspacecast` makes of the generic null pointer.
    pub null: u64,
    /// Each work item has its own copy of the memory.
    pub per_item: bool,
}

/// The one work group that runs. Items are numbered with x running fastest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Launch {
    /// The items along x, y and z.
    pub size: [u32; 3],
    /// The id of this group.
    pub group: [u32; 3],
    /// How many groups the grid claims to have.
    pub groups: [u32; 3],
}

/// One item, as on a CPU.
impl Default for Launch {
    fn default() -> Self {
        Self { size: [1; 3], group: [0; 3], groups: [1; 3] }
    }
}

impl Launch {
    /// The number of items.
    pub fn items(&self) -> usize {
        self.size.iter().product::<u32>() as usize
    }

    /// An item's id along x, y and z.
    pub fn item_id(&self, item: usize) -> [u32; 3] {
        let ([x, y, _], item) = (self.size, item as u32);
        [item % x, item / x % y, item / (x * y)]
    }
}

/// Bytes that are set before a trial and compared after it.
///
/// Regions are disjoint. They lie within [`Space::buffers`] or within a variable that is not a defined constant. A
/// buffer has a margin of at least 64 bytes around what the IR touches, so a machine may treat any other access as a
/// fault, except to constants, to variables and to the stack.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Region {
    /// A [`Space::memory`].
    pub memory: u32,
    /// Whose copy of a per-item memory; otherwise 0.
    pub item: u32,
    pub address: u64,
    pub bytes: Vec<u8>,
}

/// One run of a function, on an input for which the IR is defined.
#[derive(Clone, Debug)]
pub struct Trial {
    pub function: GlobalId,
    pub signature: Arc<Signature>,
    pub launch: Launch,
    /// One for each item of the launch.
    pub items: Vec<ItemInput>,
    pub regions: Vec<Region>,
    /// For whatever the ABI leaves unspecified: upper bits, unused registers, the stack.
    pub seed: u64,
}

/// What one work item receives.
#[derive(Clone, Debug, Default)]
pub struct ItemInput {
    /// The leaves of each argument. One that is `byval`, `byref` or `sret` is a pointer into a region that holds the
    /// whole object. What becomes of a `byval` or `byref` object is not compared, so a machine may pass a copy.
    pub args: Vec<Vec<Leaf>>,
    /// The calls to stubs that the interpreter made, in order.
    pub calls: Vec<StubCall>,
}

/// A call to a declared function that is no intrinsic and no [library function](is_library_function).
///
/// The stub touches no memory, clobbers what the ABI lets it, and returns `result`.
#[derive(Clone, Debug)]
pub struct StubCall {
    /// `None` for [`Setup::spare_stub`].
    pub callee: Option<GlobalId>,
    /// As at the call, with a slot for each argument.
    pub signature: Arc<Signature>,
    pub result: Vec<Leaf>,
}

/// How a trial went.
#[derive(Clone, Debug)]
pub enum Outcome {
    Finished(Observation),
    /// A mismatch, since the input was defined.
    Fault(Fault),
    Skipped(Skip),
}

/// What no correct code does on a defined input.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    /// A signal, a trap or a stray access.
    #[error("crashed: {0}")]
    Crash(String),
    #[error("did not finish")]
    Hang,
    /// The stub of this name was called when it was not next in [`ItemInput::calls`].
    #[error("made an unexpected call to {0}")]
    UnexpectedCall(String),
    /// A broken rule of the ABI or the hardware, as a clause: "clobbered the callee-saved register %rbx".
    #[error("{0}")]
    Rule(String),
    /// The same, for a result or argument whose upper bits belie `signext` or `zeroext`. Poison is excused.
    #[error("{0}")]
    Unextended(String),
}

/// What a finished trial left behind.
#[derive(Clone, Debug, Default)]
pub struct Observation {
    /// One for each item of the launch.
    pub items: Vec<ItemOutput>,
    /// The final bytes of each of the trial's regions.
    pub regions: Vec<Vec<u8>>,
}

/// What one work item did.
#[derive(Clone, Debug, Default)]
pub struct ItemOutput {
    pub result: Vec<Leaf>,
    /// For each stub call that happened, the leaves of each argument. An argument that is given no leaves (`byval`) is
    /// not compared. Nor are pointers into the stack: the oracle knows which those are.
    pub calls: Vec<Vec<Vec<Leaf>>>,
}
