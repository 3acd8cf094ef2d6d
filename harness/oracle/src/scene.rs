//! What stays the same from one run of a function to the next.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use litdiff_ir::{
    ConstId, ConstKind, EntityRef, Function, GlobalId, GlobalKind, InstId, Layouts, Linkage, Module, Type, TypeId,
};
use rustc_hash::FxHashMap;

use crate::Stop;
use crate::contract::{LeafType, Setup, Signature, Skip, Space};
use crate::facts::Facts;
use crate::interpret::Operands;
use crate::value::bytes::{Byte, encode};
use crate::value::{Bits, Lane, Lanes, ObjectId, Tag};

/// Values and initializers beyond these sizes are refused, to bound time and memory.
const MAX_VALUE_BITS: u64 = 1 << 18;
const MAX_IMAGE_BYTES: u64 = 1 << 22;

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
    constants: RefCell<FxHashMap<ConstId, Lanes>>,
    images: RefCell<FxHashMap<ConstId, Rc<[Byte]>>>,
}

impl<'a> Scene<'a> {
    pub(crate) fn new(context: &'a Context<'a>, id: GlobalId, setup: Setup) -> Result<Self, Skip> {
        let function = context.module.globals[id].as_function().ok_or_else(|| Skip::new("not a function"))?;
        let signature = Arc::new(Signature::of_function(context.module, context.layouts, function)?);
        let (call_sites, unplaced, constants, images) = Default::default();
        Ok(Self { context, id, function, signature, setup, call_sites, unplaced, constants, images })
    }

    pub(crate) fn space(&self, number: u32) -> Result<&Space, Stop> {
        let space = self.setup.spaces.iter().find(|space| space.number == number);
        space.ok_or_else(|| Stop::Unsupported(format!("address space {number}")))
    }

    pub(crate) fn constant(&self, id: ConstId) -> Result<Lanes, Stop> {
        if let Some(lanes) = self.constants.borrow().get(&id) {
            return Ok(lanes.clone());
        }
        let lanes = self.evaluate(id, 0)?;
        self.constants.borrow_mut().insert(id, lanes.clone());
        Ok(lanes)
    }

    fn evaluate(&self, id: ConstId, aliases: usize) -> Result<Lanes, Stop> {
        let (context, constant) = (self.context, &self.context.module.constants[id]);
        let width = context.lane_bits(constant.ty);
        match &constant.kind {
            ConstKind::Int(int) => context.fill(constant.ty, |_| Bits::from_int(int).into()),
            &ConstKind::Float(bits) => context.fill(constant.ty, |width| Lane::new(width, bits)),
            ConstKind::Zero => context.fill(constant.ty, |width| Lane::new(width, 0)),
            ConstKind::Undef => context.fill(constant.ty, Lane::undef),
            ConstKind::Poison => context.fill(constant.ty, Lane::poison),
            ConstKind::Bytes(bytes) => Ok(bytes.iter().map(|&byte| Lane::new(8, byte.into())).collect()),
            ConstKind::Aggregate(parts) => {
                context.leaves(constant.ty)?;
                let parts = parts.iter().map(|&part| self.constant(part)).collect::<Result<Vec<_>, _>>()?;
                Ok(parts.iter().flat_map(|part| part.iter().cloned()).collect())
            }
            &(ConstKind::Global(global) | ConstKind::DsoLocalEquivalent(global) | ConstKind::NoCfi(global)) => {
                self.address_of(global, width, aliases)
            }
            ConstKind::BlockAddress(function, block) => {
                Ok([Lane::hidden(function.index() as ObjectId, Bits::new(width, block.index() as u128))].into())
            }
            ConstKind::Expr(expr) if aliases == 0 || !self.names_alias(&expr.kind) => {
                Operands::constant(self, expr.flags).compute(&expr.kind, constant.ty)
            }
            _ => Err(Stop::Unsupported(format!("a constant of type {}", context.module.types.display(constant.ty)))),
        }
    }

    /// Aliases of expressions over aliases could form a cycle.
    fn names_alias(&self, kind: &litdiff_ir::InstKind) -> bool {
        let (module, mut found) = (self.context.module, false);
        kind.for_each_operand(|operand| match operand.as_const().map(|id| &module.constants[id].kind) {
            Some(&ConstKind::Global(id)) => found |= matches!(module.globals[id].kind, GlobalKind::Alias { .. }),
            Some(ConstKind::Expr(expr)) => found |= self.names_alias(&expr.kind),
            _ => {}
        });
        found
    }

    fn address_of(&self, id: GlobalId, width: u32, aliases: usize) -> Result<Lanes, Stop> {
        let (global, object) = (&self.context.module.globals[id], id.index() as ObjectId);
        let lane = match (&global.kind, self.setup.symbols.get(&id)) {
            _ if global.thread_local.is_some() => return Err(Stop::Unsupported("thread-local variables".into())),
            (&GlobalKind::Alias { aliasee, .. }, _) if aliases < 16 => return self.evaluate(aliasee, aliases + 1),
            (GlobalKind::Alias { .. } | GlobalKind::IFunc { .. }, _) => {
                return Err(Stop::Unsupported(format!("the indirect symbol @{}", global.name)));
            }
            (_, Some(symbol)) => Lane { tag: Tag::Within(object), ..Lane::new(width, symbol.address.into()) },
            (_, None) if global.linkage == Linkage::ExternWeak => Lane::undef(width),
            (kind, None) => {
                if matches!(kind, GlobalKind::Variable(variable) if !variable.constant || global.is_declaration()) {
                    self.unplaced.set(Some(id));
                }
                Lane::hidden(object, Bits::zero(width))
            }
        };
        Ok([lane].into())
    }

    /// The bytes of an initializer, without the zeros at its end.
    pub(crate) fn image(&self, initializer: ConstId) -> Result<Rc<[Byte]>, Stop> {
        if let Some(image) = self.images.borrow().get(&initializer) {
            return Ok(image.clone());
        }
        let mut bytes = Vec::new();
        self.lay_out(initializer, 0, &mut bytes)?;
        Ok(self.images.borrow_mut().entry(initializer).or_insert(bytes.into()).clone())
    }

    fn lay_out(&self, id: ConstId, offset: u64, bytes: &mut Vec<Byte>) -> Result<(), Stop> {
        let Context { module, layouts, .. } = self.context;
        let constant = &module.constants[id];
        if constant.kind == ConstKind::Zero {
            return Ok(());
        } else if offset.saturating_add(layouts.store_size(constant.ty)) > MAX_IMAGE_BYTES {
            return Err(Stop::Unsupported("an initializer of more than 4 MiB".into()));
        }
        bytes.resize(offset as usize, Byte::known(0));
        match (&constant.kind, &module.types[constant.ty]) {
            (ConstKind::Bytes(text), _) => bytes.extend(text.iter().map(|&byte| Byte::known(byte))),
            (ConstKind::Undef | ConstKind::Poison, _) => {
                bytes.resize((offset + layouts.store_size(constant.ty)) as usize, Byte::UNDEF);
            }
            (ConstKind::Aggregate(parts), &Type::Array { element, .. }) => {
                for (index, &part) in (0..).zip(parts) {
                    self.lay_out(part, offset + index * layouts.alloc_size(element), bytes)?;
                }
            }
            (ConstKind::Aggregate(parts), Type::Struct(_)) => {
                for (&part, at) in parts.iter().zip(layouts.field_offsets(constant.ty)) {
                    self.lay_out(part, offset + at, bytes)?;
                }
            }
            _ => {
                let lanes = self.constant(id)?;
                let leaves = self.context.leaves(constant.ty)?;
                leaves.iter().for_each(|leaf| encode(leaf, &lanes, layouts.data.big_endian, bytes));
            }
        }
        Ok(())
    }
}
