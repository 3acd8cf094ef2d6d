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
    pub fn ty(&self, id: TypeId) -> Result<Ty, Unsupported> {
        let refusal = || Unsupported(format!("the type {}", self.module.types.display(id)));
        Ok(match self.module.types[id] {
            Type::Void => Ty::VOID,
            Type::Int(bits) if bits <= Ty::MAX_SIZE => Ty::int(bits),
            Type::Pointer(space) => Ty::int(self.layouts.data.pointer_bits(space)),
            Type::Float(FloatType::BFloat) => Ty::BF16,
            Type::Float(float @ (FloatType::Half | FloatType::Float | FloatType::Double | FloatType::Fp128)) => {
                Ty::float(float.bits())
            }
            Type::Vector { element, lanes } if lanes <= Ty::MAX_LANES => {
                Some(self.ty(element)?.vector(lanes)).filter(|ty| ty.size() <= Ty::MAX_SIZE).ok_or_else(refusal)?
            }
            _ => return Err(refusal()),
        })
    }

    pub fn leaves(&self, id: TypeId) -> Result<Leaves, Unsupported> {
        let mut leaves = Leaves::new();
        self.collect_leaves(id, 0, &mut leaves)?;
        Ok(leaves)
    }

    fn collect_leaves(&self, id: TypeId, offset: u64, leaves: &mut Leaves) -> Result<(), Unsupported> {
        match &self.module.types[id] {
            Type::Void => {}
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
            for earlier in 0..index {
                first += self.leaves(member(earlier))?.len();
            }
            aggregate = member(index);
        }
        Ok(first..first + self.leaves(aggregate)?.len())
    }
}
