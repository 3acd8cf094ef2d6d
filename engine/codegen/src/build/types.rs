//! IR types as DAG types.

use litdiff_ir::{self as ir, FloatType, Type, TypeId};
use smallvec::SmallVec;

use crate::{Source, Ty, Unsupported};

/// The most scalars and vectors that an aggregate held in registers may have.
const MAX_LEAVES: usize = 1 << 16;

/// The scalars and vectors in an aggregate, each with its offset in memory.
type Leaves = SmallVec<[(Ty, u64); 2]>;

impl Source<'_> {
    /// The type of a scalar or vector. A pointer is an integer.
    #[inline]
    pub fn ty(&self, id: TypeId) -> Result<Ty, Unsupported> {
        match self.module.types[id] {
            Type::Int(bits) if bits <= Ty::MAX_SIZE => Ok(Ty::int(bits)),
            Type::Pointer(space) => Ok(Ty::int(self.layouts.data.pointer_bits(space))),
            _ => self.other_ty(id),
        }
    }

    fn other_ty(&self, id: TypeId) -> Result<Ty, Unsupported> {
        let refusal = || Unsupported(format!("the type {}", self.module.types.display(id)));
        let past = |limit: u32, unit: &str| Unsupported(format!("{}, of over {limit} {unit}", refusal().0));
        Ok(match self.module.types[id] {
            Type::Void => Ty::VOID,
            Type::Int(_) => return Err(past(Ty::MAX_SIZE, "bits")),
            Type::Float(FloatType::BFloat) => Ty::BF16,
            Type::Float(float @ (FloatType::Half | FloatType::Float | FloatType::Double | FloatType::Fp128)) => {
                Ty::float(float.bits())
            }
            Type::Vector { lanes, .. } if lanes > Ty::MAX_LANES => return Err(past(Ty::MAX_LANES, "lanes")),
            Type::Vector { element, lanes } => {
                let ty = Some(self.ty(element)?.vector(lanes)).filter(|ty| ty.size() <= Ty::MAX_SIZE);
                ty.ok_or_else(|| past(Ty::MAX_SIZE, "bits"))?
            }
            _ => return Err(refusal()),
        })
    }

    /// Whether it is neither an aggregate nor `void`.
    pub(crate) fn is_leaf(&self, id: TypeId) -> bool {
        !matches!(self.module.types[id], Type::Void | Type::Struct(_) | Type::Array { .. })
    }

    pub fn leaves(&self, id: TypeId) -> Result<Leaves, Unsupported> {
        if self.is_leaf(id) {
            return Ok(Leaves::from_buf_and_len([(self.ty(id)?, 0); 2], 1));
        }
        let mut leaves = Leaves::new();
        self.collect_leaves(id, 0, &mut leaves)?;
        Ok(leaves)
    }

    fn collect_leaves(&self, id: TypeId, offset: u64, leaves: &mut Leaves) -> Result<(), Unsupported> {
        match &self.module.types[id] {
            Type::Void => {}
            // Empty members can be far too many to visit.
            Type::Struct(_) | Type::Array { .. } if self.layouts.is_sized(id) && self.layouts.alloc_size(id) == 0 => {}
            Type::Struct(ir::StructType { fields, .. }) => {
                for (&field, start) in fields.iter().zip(self.layouts.field_offsets(id)) {
                    self.collect_leaves(field, offset + start, leaves)?;
                }
            }
            &Type::Array { element, len } if self.layouts.alloc_size(element) > 0 => {
                (0..len).try_for_each(|index| {
                    self.collect_leaves(element, offset + index * self.layouts.alloc_size(element), leaves)
                })?;
            }
            Type::Array { .. } => {}
            _ if leaves.len() == MAX_LEAVES => {
                return Err(Unsupported(format!("an aggregate of over {MAX_LEAVES} values")));
            }
            _ => leaves.push((self.ty(id)?, offset)),
        }
        Ok(())
    }

    /// Which of the leaves of `aggregate` the member at `indices` has.
    pub(super) fn member_leaves(
        &self,
        mut aggregate: TypeId,
        indices: &[u32],
    ) -> Result<std::ops::Range<usize>, Unsupported> {
        let mut first = 0;
        for &index in indices {
            let member = |index: u32| self.module.types.member(aggregate, index.into()).unwrap_or(TypeId::VOID);
            if let Type::Array { element, .. } = self.module.types[aggregate] {
                first += index as usize * self.leaves(element)?.len();
            } else {
                for earlier in 0..index {
                    first += self.leaves(member(earlier))?.len();
                }
            }
            aggregate = member(index);
        }
        Ok(first..first + self.leaves(aggregate)?.len())
    }
}
