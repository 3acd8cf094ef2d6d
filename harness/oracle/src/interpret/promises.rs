//! Attributes and metadata that promise something about a value. Breaking one makes it poison.

use litdiff_ir::{Attr, AttrSet, ConstId, Inst, MdKind, TypeId};

use super::{Operands, Run};
use crate::Stop;
use crate::value::{Bits, Lane, Lanes, Tag};

/// The names in `nofpclass`, with their bits in the mask of `llvm.is.fpclass`.
#[rustfmt::skip]
const CLASSES: &[(&str, u32)] = &[
    ("snan", 1), ("qnan", 2), ("nan", 3), ("ninf", 4), ("nnorm", 8), ("nsub", 16), ("nzero", 32), ("pzero", 64),
    ("psub", 128), ("pnorm", 256), ("pinf", 512), ("zero", 96), ("sub", 144), ("norm", 264), ("inf", 516), ("all", 1023),
];

#[derive(Default, PartialEq)]
struct Promises {
    /// The value is in one of these, if there are any.
    ranges: Vec<(Bits, Bits)>,
    non_null: bool,
    align: Option<u64>,
    excluded_classes: u32,
    defined: bool,
}

impl Run<'_> {
    pub(super) fn range(&self, (low, high): (ConstId, ConstId)) -> Option<(Bits, Bits)> {
        let bound = |id| self.scene.context.module.constants.int(id).map(Bits::from_int);
        bound(low).zip(bound(high))
    }

    /// The ranges that `!range` lists.
    pub(super) fn ranges(&self, inst: &Inst) -> Vec<(Bits, Bits)> {
        let Some(node) = inst.metadata.get(MdKind::RANGE) else { return Vec::new() };
        let pairs = self.scene.context.module.metadata[node].operands.as_chunks().0.iter();
        pairs.filter_map(|[low, high]| self.range((low.as_const()?, high.as_const()?))).collect()
    }

    pub(super) fn hold_to(&self, attrs: &AttrSet, ty: TypeId, lanes: Lanes) -> Result<Lanes, Stop> {
        if attrs.0.is_empty() {
            return Ok(lanes);
        }
        let class = |word: &str| {
            CLASSES.iter().find(|class| class.0 == word).map_or(word.parse().unwrap_or(0), |class| class.1)
        };
        let promises = Promises {
            ranges: attrs.range().and_then(|range| self.range(range)).into_iter().collect(),
            non_null: attrs.has(Attr::NonNull) || attrs.has(Attr::Dereferenceable),
            align: attrs.int(Attr::Align).filter(|_| !attrs.has(Attr::ByVal)),
            excluded_classes: attrs
                .text(Attr::NoFpClass)
                .unwrap_or("")
                .split(' ')
                .fold(0, |all, word| all | class(word)),
            defined: attrs.has(Attr::NoUndef),
        };
        self.enforce(&promises, ty, lanes)
    }

    pub(super) fn hold_to_metadata(&self, inst: &Inst, lanes: Lanes) -> Result<Lanes, Stop> {
        if inst.metadata.0.is_empty() {
            return Ok(lanes);
        }
        let module = self.scene.context.module;
        let number = |node| module.constants.int(module.metadata[node].operands.first()?.as_const()?)?.to_u64();
        let promises = Promises {
            ranges: self.ranges(inst),
            non_null: inst.metadata.get(MdKind::NONNULL).is_some(),
            align: inst.metadata.get(MdKind::ALIGN).and_then(number),
            excluded_classes: 0,
            defined: inst.metadata.get(MdKind::NOUNDEF).is_some(),
        };
        self.enforce(&promises, inst.ty, lanes)
    }

    fn enforce(&self, promises: &Promises, ty: TypeId, lanes: Lanes) -> Result<Lanes, Stop> {
        if *promises == Promises::default() {
            return Ok(lanes);
        }
        let floats =
            (promises.excluded_classes != 0).then(|| Operands::constant(self.scene, Default::default()).floats(ty));
        let format = floats.transpose()?.map(|floats| floats.format);
        let keeps = |bits: &Bits| {
            let inside = |(low, high): &(Bits, Bits)| {
                low.width() != bits.width() || bits.sub(low).compare(&high.sub(low), false).is_lt()
            };
            (promises.ranges.is_empty() || promises.ranges.iter().any(inside))
                && !(promises.non_null && bits.is_zero())
                && promises.align.is_none_or(|align| (bits.low() as u64).is_multiple_of(align))
                && format.is_none_or(|format| format.class(bits.low()) & promises.excluded_classes == 0)
        };
        let only_defined = *promises == Promises { defined: true, ..Promises::default() };
        let check = |lane: &Lane| match lane.candidates() {
            _ if matches!(lane.tag, Tag::Hidden(_)) || only_defined && !lane.is_poison() => Ok(lane.clone()),
            Some(candidates) if candidates.iter().all(keeps) => Ok(lane.clone()),
            _ if promises.defined => Err(Stop::Undefined("poison where 'noundef' is promised")),
            _ => Ok(Lane::poison(lane.width())),
        };
        lanes.iter().map(check).collect()
    }
}
