//! What stays the same from one run of a function to the next.

use std::cell::{Cell, OnceCell, RefCell};
use std::sync::Arc;

use litdiff_ir::{EntityRef, Function, GlobalId, InstId, Layouts, Module, TypeId};
use rustc_hash::FxHashMap;

use crate::Stop;
use crate::constants::Known;
use crate::contract::{LeafType, Setup, Signature, Skip, Space};
use crate::facts::Facts;
use crate::value::{Lane, Lanes};

/// Larger values are refused, to bound time and memory.
const MAX_VALUE_BITS: u64 = 1 << 18;

/// A module, and what has been worked out about it.
pub(crate) struct Context<'a> {
    pub(crate) module: &'a Module,
    pub(crate) layouts: &'a Layouts,
    llc_flags: &'a [String],
    leaves: Vec<OnceCell<Result<Vec<LeafType>, Skip>>>,
    facts: Vec<OnceCell<Facts>>,
}

impl<'a> Context<'a> {
    pub(crate) fn new(module: &'a Module, layouts: &'a Layouts, llc_flags: &'a [String]) -> Self {
        let leaves = module.types.iter().map(|_| OnceCell::new()).collect();
        Self { module, layouts, llc_flags, leaves, facts: module.globals.keys().map(|_| OnceCell::new()).collect() }
    }

    pub(crate) fn leaves(&self, ty: TypeId) -> Result<&[LeafType], Stop> {
        let leaves = self.leaves[ty.index()].get_or_init(|| match self.layouts.size_in_bits(ty) {
            ..=MAX_VALUE_BITS => LeafType::flatten(self.module, self.layouts, ty),
            _ => Err(Skip(format!("a value of type {}", self.module.types.display(ty)))),
        });
        leaves.as_deref().map_err(|skip| skip.clone().into())
    }

    /// A value of this type with each lane made from its width.
    pub(crate) fn fill(&self, ty: TypeId, lane: impl Fn(u32) -> Lane) -> Result<Lanes, Stop> {
        let leaves = self.leaves(ty)?.iter();
        Ok(leaves.flat_map(|leaf| std::iter::repeat_n(lane(leaf.lane_bits), leaf.lanes as usize)).collect())
    }

    /// The width of a scalar, or of a vector's lane.
    pub(crate) fn lane_bits(&self, ty: TypeId) -> u32 {
        self.layouts.size_in_bits(self.module.types.scalar(ty)) as u32
    }

    /// The address space of a pointer or a vector of them.
    pub(crate) fn space_of(&self, ty: TypeId) -> u32 {
        self.module.types.address_space(self.module.types.scalar(ty)).unwrap_or(0)
    }

    pub(crate) fn facts(&self, id: GlobalId, function: &Function) -> &Facts {
        self.facts[id.index()].get_or_init(|| Facts::new(self.module, function, self.llc_flags))
    }
}

/// A function in the surroundings that a machine gives it.
pub(crate) struct Scene<'a> {
    pub(crate) context: &'a Context<'a>,
    pub(crate) id: GlobalId,
    pub(crate) function: &'a Function,
    pub(crate) signature: Arc<Signature>,
    pub(crate) setup: Setup,
    /// The signatures of the calls to stubs so far.
    pub(crate) call_sites: RefCell<FxHashMap<(GlobalId, InstId), Arc<Signature>>>,
    /// A variable that was met, and that the machine has no symbol for.
    pub(crate) unplaced: Cell<Option<GlobalId>>,
    pub(crate) known: Known,
}

impl<'a> Scene<'a> {
    pub(crate) fn new(context: &'a Context<'a>, id: GlobalId, setup: Setup) -> Result<Self, Skip> {
        let function = context.module.globals[id].as_function().ok_or_else(|| Skip::new("not a function"))?;
        let signature = Arc::new(Signature::of_function(context.module, context.layouts, function)?);
        let (call_sites, unplaced, known) = Default::default();
        Ok(Self { context, id, function, signature, setup, call_sites, unplaced, known })
    }

    pub(crate) fn space(&self, number: u32) -> Result<&Space, Stop> {
        let space = self.setup.spaces.iter().find(|space| space.number == number);
        space.ok_or_else(|| Stop::Unsupported(format!("address space {number}")))
    }
}
