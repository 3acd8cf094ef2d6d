//! The address spaces, the addresses of variables in them, and casts between them.

use litdiff_codegen::Ty;
use litdiff_codegen::dag::{Base, Builder, Cond, Memory, Op, Symbol, Value};
use litdiff_ir::{ConstKind, GlobalId, Linkage, Visibility};

use crate::Subtarget;
use crate::abi::Input;
use crate::processor::Generation;
use crate::tables::node;

pub(crate) const FLAT: u16 = 0;
pub(crate) const GLOBAL: u16 = 1;
/// LDS.
pub(crate) const LOCAL: u16 = 3;
pub(crate) const CONSTANT: u16 = 4;
/// Scratch memory.
pub(crate) const PRIVATE: u16 = 5;
/// Constant memory, with addresses of 32 bits.
pub(crate) const LOW_CONSTANT: u16 = 6;

/// Where the apertures of LDS and of scratch memory lie in the queue, and in the implicit arguments.
const BASES_IN_QUEUE: [u64; 2] = [64, 68];
const IMPLICIT_BASES: [u64; 2] = [196, 192];
const IMPLICIT_QUEUE: u64 = 200;

fn load_constant(address: Value<'_>, ty: Ty) -> Value<'_> {
    address.load(Memory { invariant: true, ..Memory::new(ty, 4, CONSTANT) })
}

impl Subtarget<'_> {
    pub(crate) fn address_of<'b>(&self, b: &'b Builder<'b>, id: GlobalId) -> Option<Value<'b>> {
        let (module, global) = (self.source.module, &self.source.module.globals[id]);
        let space = u16::try_from(global.address_space).ok()?;
        if space == LOCAL {
            // Nothing could put an initial value there.
            let initial = global.as_variable()?.initializer.map(|value| &module.constants[value].kind);
            let address = *self.facts.lds(self.source.id).addresses.get(&id)?;
            return matches!(initial, None | Some(ConstKind::Undef | ConstKind::Poison))
                .then(|| b.constant(Ty::I32, address as i64));
        }
        let is_own = global.dso_local || global.linkage.is_local() || global.visibility != Visibility::Default;
        let address = match b.address(Base::Global(id)) {
            symbol if is_own && global.linkage != Linkage::ExternWeak => symbol,
            symbol => load_constant(symbol.unary(node::GOT_ENTRY), Ty::I64),
        };
        match space {
            FLAT | GLOBAL | CONSTANT => Some(address),
            LOW_CONSTANT => Some(address.resize(Ty::I32)),
            _ => None,
        }
    }

    /// The upper half of the flat addresses that reach LDS or scratch memory.
    pub(crate) fn aperture<'b>(&self, b: &'b Builder<'b>, space: u16) -> Value<'b> {
        let which = usize::from(space == PRIVATE);
        match self.processor.generation {
            Generation::Gfx9 => {
                b.node([node::SHARED_APERTURE, node::PRIVATE_APERTURE][which], Ty::I64, &[], 0).halves().1
            }
            _ if self.object_version < 5 => load_constant(self.queue(b) + BASES_IN_QUEUE[which], Ty::I32),
            _ => load_constant(self.input(b, Input::ImplicitArguments) + IMPLICIT_BASES[which], Ty::I32),
        }
    }

    pub(crate) fn queue<'b>(&self, b: &'b Builder<'b>) -> Value<'b> {
        match self.object_version {
            ..5 => self.input(b, Input::Queue),
            _ => load_constant(self.input(b, Input::ImplicitArguments) + IMPLICIT_QUEUE, Ty::I64),
        }
    }

    /// In LDS and scratch memory 0 is an address, so the null pointer of flat memory becomes all ones.
    pub(crate) fn cast<'b>(&self, address: Value<'b>, from: u16, to: u16) -> Option<Value<'b>> {
        let b = address.builder();
        Some(match (from, to) {
            (FLAT | GLOBAL | CONSTANT, FLAT | GLOBAL | CONSTANT) => address,
            (FLAT | GLOBAL | CONSTANT, LOW_CONSTANT) => address.resize(Ty::I32),
            (LOW_CONSTANT, FLAT | GLOBAL | CONSTANT) => {
                let text = self.source.attributes().string("amdgpu-32bit-address-high-bits").unwrap_or("0");
                let high =
                    text.strip_prefix("0x").map_or(text.parse().ok(), |hex| u32::from_str_radix(hex, 16).ok())?;
                address.join(address.like(high.into()))
            }
            (LOCAL | PRIVATE, FLAT) if is_in_frame(address) => address.join(self.aperture(b, from)),
            (LOCAL | PRIVATE, FLAT) => {
                let flat = address.join(self.aperture(b, from));
                address.compare(Cond::Ne, -1).select(flat, flat.like(0))
            }
            (FLAT, LOCAL | PRIVATE) => {
                address.compare(Cond::Ne, 0).select(address.resize(Ty::I32), b.constant(Ty::I32, -1))
            }
            // No address lies in two of them.
            (GLOBAL | CONSTANT | LOW_CONSTANT | LOCAL | PRIVATE, LOCAL | PRIVATE | LOW_CONSTANT) => b.undef(Ty::I32),
            (LOCAL | PRIVATE, GLOBAL | CONSTANT) => b.undef(Ty::I64),
            _ => return None,
        })
    }

    /// Whether one instruction can make this access.
    pub(crate) fn can_access(&self, memory: Memory) -> bool {
        let (processor, bytes) = (self.processor, u64::from(memory.ty.bytes()));
        let is_aligned = |align: u64, any_since| {
            memory.align >= align || processor.allows_unaligned && processor.generation >= any_since
        };
        match memory.address_space {
            GLOBAL | CONSTANT | LOW_CONSTANT => is_aligned(bytes.min(4), Generation::Ci),
            // Scratch memory interleaves the dwords of the lanes.
            PRIVATE => bytes <= 4 && is_aligned(bytes, Generation::Gfx9),
            FLAT if processor.generation < Generation::Ci => false,
            FLAT => {
                let is_cut =
                    processor.generation < Generation::Gfx9 && self.may_reach_scratch && memory.ordering.is_none();
                (bytes <= 4 || !is_cut) && is_aligned(bytes.min(4), Generation::Gfx9)
            }
            // One instruction can reach two halves.
            LOCAL => is_aligned(if bytes > 4 { (bytes / 2).min(8) } else { bytes }, Generation::Gfx9),
            _ => false,
        }
    }
}

fn is_in_frame(address: Value<'_>) -> bool {
    let whole = address.of(Op::Trunc).map_or(address, |[whole]| whole);
    whole.op() == Op::Address && Symbol::decode(whole.imm()).is_on_stack()
}
