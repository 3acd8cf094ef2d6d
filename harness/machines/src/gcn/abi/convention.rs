//! The C calling convention: which dwords a value becomes, and where they go.

use litdiff_ir::{Attr, AttrSet, CallingConv, FloatType, Int, Layouts};
use litdiff_oracle::contract::{Fault, Kind, Leaf, LeafType, Signature, Slot};

use super::bits::word;
use crate::Skip;
use crate::gcn::isa::{Format, SGPRS};
use crate::gcn::processor::Generation;

/// v31 holds the item's id.
const ARGUMENT_VGPRS: usize = 31;
const RESULT_VGPRS: usize = 32;

/// How the lanes of a leaf travel.
#[derive(Clone, Copy)]
enum Packing {
    /// Each in this many dwords.
    Words(usize),
    /// Two to a dword.
    Pairs,
    /// Before VI, a half or bfloat is converted to a float.
    Promoted(FloatType),
}

impl Packing {
    fn new(ty: &LeafType, generation: Generation) -> Self {
        match (ty.kind, ty.lane_bits) {
            (_, 16) if ty.vector && generation >= Generation::VolcanicIslands => Self::Pairs,
            (Kind::Float(format), 16) if generation < Generation::VolcanicIslands => Self::Promoted(format),
            (_, bits) => Self::Words(bits.div_ceil(32) as usize),
        }
    }

    fn dwords(self, ty: &LeafType) -> usize {
        match self {
            Self::Words(count) => count * ty.lanes as usize,
            Self::Pairs => ty.lanes.div_ceil(2) as usize,
            Self::Promoted(_) => ty.lanes as usize,
        }
    }
}

fn dwords(slot: &Slot, generation: Generation) -> usize {
    slot.leaves.iter().map(|ty| Packing::new(ty, generation).dwords(ty)).sum()
}

/// The dword with the top `bits % 32` bits of a value, with what the attributes put above them, or else with `filler`.
pub(super) fn extend(word: u32, bits: u32, attributes: &AttrSet, filler: u32) -> u32 {
    let unused = bits.wrapping_neg() % 32;
    let upper = match () {
        () if attributes.has(Attr::ZeroExt) => 0,
        () if attributes.has(Attr::SignExt) => ((word << unused) as i32 >> 31) as u32,
        () => filler,
    };
    word & u32::MAX >> unused | upper & !(u32::MAX >> unused)
}

pub(super) fn encode(slot: &Slot, leaves: &[Leaf], generation: Generation, garbage: &mut fastrand::Rng) -> Vec<u32> {
    let mut dwords = Vec::new();
    for (ty, lanes) in slot.leaves.iter().zip(leaves) {
        match Packing::new(ty, generation) {
            Packing::Words(count) => {
                for lane in lanes {
                    dwords.extend((0..count - 1).map(|index| word(lane, index)));
                    dwords.push(extend(word(lane, count - 1), ty.lane_bits, &slot.attrs, garbage.u32(..)));
                }
            }
            Packing::Pairs => dwords.extend(
                lanes
                    .chunks(2)
                    .map(|pair| word(&pair[0], 0) | pair.get(1).map_or(garbage.u32(..), |high| word(high, 0)) << 16),
            ),
            Packing::Promoted(FloatType::Half) => dwords.extend(
                lanes.iter().map(|lane| Format::Single.narrow(Format::Half.widen(word(lane, 0).into())) as u32),
            ),
            Packing::Promoted(_) => dwords.extend(lanes.iter().map(|lane| word(lane, 0) << 16)),
        }
    }
    dwords
}

pub(super) fn decode(slot: &Slot, mut dwords: &[u32], generation: Generation) -> Vec<Leaf> {
    let leaf = |ty: &LeafType| {
        let packing = Packing::new(ty, generation);
        let own;
        (own, dwords) = dwords.split_at(packing.dwords(ty));
        let lane = |index: usize| match packing {
            Packing::Words(count) => {
                let pairs = own[index * count..][..count].chunks(2);
                Int::from_words(
                    ty.lane_bits,
                    pairs.map(|pair| pair.iter().rfold(0, |high, &low| high << 32 | u64::from(low))),
                )
            }
            Packing::Pairs => Int::new(16, (own[index / 2] >> (16 * (index % 2))).into()),
            Packing::Promoted(FloatType::Half) => {
                Int::new(16, Format::Half.narrow(Format::Single.widen(own[index].into())).into())
            }
            Packing::Promoted(_) => Int::new(16, (own[index] >> 16).into()),
        };
        (0..ty.lanes as usize).map(lane).collect()
    };
    slot.leaves.iter().map(leaf).collect()
}

/// Checks that a narrow integer in a register is extended as its attributes promise.
pub(super) fn check_extension(slot: &Slot, dwords: &[u32], what: &str) -> Result<(), Fault> {
    match (&slot.leaves[..], dwords) {
        (&[LeafType { kind: Kind::Int, lane_bits, vector: false, .. }], &[dword])
            if extend(dword, lane_bits, &slot.attrs, dword) != dword =>
        {
            Err(Fault::Unextended(format!("did not extend {what} to 32 bits: its register holds {dword:#x}")))
        }
        _ => Ok(()),
    }
}

/// Where a dword travels.
#[derive(Clone, Copy)]
pub(super) enum Location {
    Register(usize),
    /// This many bytes above the stack pointer.
    Stack(u32),
}

pub(super) enum Passing {
    Dwords(Vec<Location>),
    /// A copy of a `byval` object is on the stack.
    Copy {
        offset: u32,
        size: usize,
    },
}

/// Where the arguments and the result of a call are.
pub(super) struct Plan {
    pub(super) params: Vec<Passing>,
    /// The number of vector registers with the result. If it has none, v0 points to memory for it.
    pub(super) result: Option<usize>,
}

impl Plan {
    /// `sgprs` are the registers that are free for `inreg` arguments.
    pub(super) fn new(
        signature: &Signature,
        layouts: &Layouts,
        generation: Generation,
        mut sgprs: impl Iterator<Item = usize>,
    ) -> Result<Self, Skip> {
        if !matches!(signature.convention, CallingConv::C | CallingConv::FAST | CallingConv::COLD) {
            return Err(Skip(format!("the calling convention `{}`", signature.convention)));
        } else if signature.fixed_params.is_some() {
            return Err(Skip::new("a variadic function"));
        }
        let result = Some(dwords(&signature.result, generation)).filter(|&count| count <= RESULT_VGPRS);
        let mut vgprs = (usize::from(result.is_none())..ARGUMENT_VGPRS).map(|number| SGPRS + number);
        let mut stack = 0u64;
        let mut push = |size: u64, alignment: u64| {
            let offset = stack.next_multiple_of(alignment.max(4));
            stack = offset.saturating_add(size).min(1 << 32);
            offset as u32
        };
        let param = |slot: &Slot| match slot.attrs.ty(Attr::ByVal) {
            Some(ty) => {
                let (size, alignment) = (layouts.alloc_size(ty), slot.attrs.align().unwrap_or(layouts.abi_align(ty)));
                Passing::Copy { offset: push(size, alignment.bytes()), size: size as usize }
            }
            None => {
                let location = |_| {
                    let scalar = if slot.attrs.has(Attr::InReg) { sgprs.next() } else { None };
                    scalar.or_else(|| vgprs.next()).map_or_else(|| Location::Stack(push(4, 4)), Location::Register)
                };
                Passing::Dwords((0..dwords(slot, generation)).map(location).collect())
            }
        };
        let params = signature.params.iter().map(param).collect();
        if stack > 0x8000 {
            return Err(Skip::new("more than 32 KiB of arguments"));
        }
        Ok(Self { params, result })
    }
}

/// Whether a function must preserve this vector register: from v40 on, every other group of eight.
pub(super) fn preserves_vgpr(number: usize) -> bool {
    number >= 40 && number % 16 >= 8
}

/// Whether a function must preserve this scalar register under every version of the convention. Up to LLVM 20 all from
/// s32 on were preserved, and since then every other group of eight is free.
pub(super) fn preserves_sgpr(number: usize) -> bool {
    matches!(number, 32..40 | 48..56 | 64..72 | 80..88 | 96..102)
}
