//! The values of constants, and the bytes of initializers.

use std::cell::RefCell;
use std::rc::Rc;

use litdiff_ir::{ConstId, ConstKind, EntityRef, GlobalId, GlobalKind, Linkage, Type};
use rustc_hash::FxHashMap;

use crate::Stop;
use crate::interpret::Operands;
use crate::scene::{Context, Scene};
use crate::value::bytes::{Byte, encode};
use crate::value::{Bits, Lane, Lanes, ObjectId, Tag};

/// Larger initializers are refused, to bound time and memory.
const MAX_IMAGE_BYTES: u64 = 1 << 22;

/// Those that have been worked out. They depend on where a scene's symbols are.
#[derive(Default)]
pub(crate) struct Known {
    constants: RefCell<FxHashMap<ConstId, Lanes>>,
    images: RefCell<FxHashMap<ConstId, Rc<[Byte]>>>,
}

impl Scene<'_> {
    pub(crate) fn constant(&self, id: ConstId) -> Result<Lanes, Stop> {
        if let Some(lanes) = self.known.constants.borrow().get(&id) {
            return Ok(lanes.clone());
        }
        let lanes = self.evaluate(id, 0)?;
        self.known.constants.borrow_mut().insert(id, lanes.clone());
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
        if let Some(image) = self.known.images.borrow().get(&initializer) {
            return Ok(image.clone());
        }
        let mut bytes = Vec::new();
        self.lay_out(initializer, 0, &mut bytes)?;
        Ok(self.known.images.borrow_mut().entry(initializer).or_insert(bytes.into()).clone())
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
