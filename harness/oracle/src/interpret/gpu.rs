//! The common intrinsics of AMDGPU and NVPTX.

use litdiff_ir::{Intrinsic, TypeId, Value, has_base_name};

use super::{Flow, Operands, Run};
use crate::Stop;
use crate::inputs::Wish;
use crate::memory::Touch;
use crate::value::{Bits, Lane, lift};

const ITEM_IDS: &[&str] = &["amdgcn.workitem.id", "r600.read.tidig", "nvvm.read.ptx.sreg.tid"];
const LANE_ID: &str = "llvm.nvvm.read.ptx.sreg.laneid";
const WARP_SIZE: u32 = 32;

const BARRIERS: &str = "amdgcn.s.barrier nvvm.barrier0 nvvm.barrier.cta.sync.aligned.all nvvm.barrier.cta.sync.all \
    nvvm.bar.sync nvvm.barrier.sync";
/// These only constrain the compiler or order memory.
const INERT: &str = "amdgcn.wave.barrier amdgcn.s.waitcnt amdgcn.s.nop amdgcn.s.sleep amdgcn.s.setprio \
    amdgcn.sched.barrier nvvm.membar.cta nvvm.membar.gl nvvm.membar.sys";
const CACHED_LOADS: &str = "nvvm.ldg.global.i nvvm.ldg.global.f nvvm.ldg.global.p nvvm.ldu.global.i nvvm.ldu.global.f \
    nvvm.ldu.global.p";

/// Splits off the `.x`, `.y` or `.z`.
fn axis(name: &str) -> Option<(&str, usize)> {
    let (base, axis) = name.strip_prefix("llvm.")?.rsplit_once('.')?;
    Some((base, ["x", "y", "z"].iter().position(|&known| known == axis)?))
}

/// Whether the function of this name tells the items of a group apart.
pub(crate) fn is_item_id(name: &str) -> bool {
    name == LANE_ID || axis(name).is_some_and(|(base, _)| ITEM_IDS.contains(&base))
}

impl<'a> Run<'a> {
    /// `None` if the intrinsic is unknown.
    pub(super) fn target_intrinsic(
        &mut self,
        operands: Operands<'_>,
        name: &str,
        args: &[Value],
        ty: TypeId,
    ) -> Result<Option<Flow<'a>>, Stop> {
        let (context, short) = (self.scene.context, name.strip_prefix("llvm.").unwrap_or(name));
        let among = |names: &str| names.split(' ').any(|base| has_base_name(short, base));
        let lanes = match args {
            [] if let Some(value) = self.launch_value(name) => {
                Some(context.fill(ty, |width| Lane::new(width, value.into()))?)
            }
            _ if among(BARRIERS) => return Ok(Some(Flow::Barrier)),
            _ if among(INERT) => Some(self.void.clone()),
            &[pointer, align] if among(CACHED_LOADS) => {
                let align = operands.scalar(align)?.bits.saturated().max(1);
                let place = self.place(operands, pointer, context.layouts.store_size(ty), align)?;
                Some(self.load(place, ty, Wish::default(), Touch::Read)?)
            }
            _ if among("nvvm.fabs nvvm.fabs.f nvvm.fabs.d") => operands.pure_intrinsic(Intrinsic::FAbs, args, ty)?,
            _ if among("nvvm.sqrt.rn.f nvvm.sqrt.rn.d") => operands.pure_intrinsic(Intrinsic::Sqrt, args, ty)?,
            _ if ty == TypeId::I32 && args.iter().all(|&arg| operands.type_of(arg) == ty) => {
                operands.lanewise(args, |lanes| {
                    let (_, operation) = WORD_OPERATIONS.iter().find(|(base, _)| has_base_name(short, base))?;
                    let operands = [0, 1, 2].map(|index| lanes[index % lanes.len()]);
                    Some(lift(32, operands, |words| {
                        Some(Bits::new(32, operation(words.map(|bits| bits.low() as u32)).into()))
                    }))
                })?
            }
            _ => None,
        };
        Ok(lanes.map(Flow::Next))
    }

    fn launch_value(&self, name: &str) -> Option<u64> {
        if let Some(&(_, value)) = self.scene.setup.intrinsics.iter().find(|(base, _)| has_base_name(name, base)) {
            return Some(value);
        }
        let (launch, item) = (self.launch, self.memory.item);
        let value = match (name, axis(name)) {
            (LANE_ID, _) => item as u32 % WARP_SIZE,
            ("llvm.nvvm.read.ptx.sreg.warpsize", _) => WARP_SIZE,
            (_, Some((base, axis))) => match base {
                _ if ITEM_IDS.contains(&base) => launch.item_id(item)[axis],
                "amdgcn.workgroup.id" | "r600.read.tgid" | "nvvm.read.ptx.sreg.ctaid" => launch.group[axis],
                "r600.read.local.size" | "nvvm.read.ptx.sreg.ntid" => launch.size[axis],
                "r600.read.ngroups" | "nvvm.read.ptx.sreg.nctaid" => launch.groups[axis],
                "r600.read.global.size" => launch.groups[axis] * launch.size[axis],
                _ => return None,
            },
            _ => return None,
        };
        Some(value.into())
    }
}

type WordOperation = fn([u32; 3]) -> u32;

/// Intrinsics of up to three `i32` operands.
const WORD_OPERATIONS: &[(&str, WordOperation)] = &[
    ("amdgcn.mul.u24", |[a, b, _]| (a & 0xff_ffff).wrapping_mul(b & 0xff_ffff)),
    ("amdgcn.mul.i24", |[a, b, _]| ((a << 8) as i32 >> 8).wrapping_mul((b << 8) as i32 >> 8) as u32),
    ("amdgcn.ubfe", |[value, start, len]| value >> (start % 32) & ((1 << (len % 32)) - 1)),
    ("amdgcn.sbfe", |[value, start, len]| match len % 32 {
        0 => 0,
        len => (value as i32 >> (start % 32) << (32 - len) >> (32 - len)) as u32,
    }),
    ("amdgcn.alignbyte", |[high, low, bytes]| ((u64::from(high) << 32 | u64::from(low)) >> (bytes % 4 * 8)) as u32),
    ("nvvm.mulhi.ui", |[a, b, _]| ((u64::from(a) * u64::from(b)) >> 32) as u32),
    ("nvvm.mulhi.i", |[a, b, _]| ((i64::from(a as i32) * i64::from(b as i32)) >> 32) as u32),
];
