//! The processors and their features.

use litdiff_codegen::RequestError;
use litdiff_codegen::mir::Opcode;
use litdiff_ir::AttrSet;

use crate::attributes::Mode;
use crate::tables;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Generation {
    Si,
    Ci,
    Vi,
    Gfx9,
}

/// The numbered name of each processor, and its others.
const NAMES: [(&str, &[&str]); 21] = [
    ("gfx600", &["tahiti", "SI"]),
    ("gfx601", &["pitcairn", "verde"]),
    ("gfx602", &["hainan", "oland"]),
    ("gfx700", &["kaveri"]),
    ("gfx701", &["hawaii"]),
    ("gfx702", &[]),
    ("gfx703", &["kabini", "mullins"]),
    ("gfx704", &["bonaire"]),
    ("gfx705", &[]),
    ("gfx801", &["carrizo"]),
    ("gfx802", &["iceland", "tonga"]),
    ("gfx803", &["fiji", "polaris10", "polaris11"]),
    ("gfx805", &["tongapro"]),
    ("gfx810", &["stoney"]),
    ("gfx900", &[]),
    ("gfx902", &[]),
    ("gfx904", &[]),
    ("gfx906", &[]),
    ("gfx908", &[]),
    ("gfx909", &[]),
    ("gfx90c", &[]),
];

/// Features that steer passes which the engine lacks, allow what it never does, or mean nothing to today's llc.
const IGNORED: &str = "promote-alloca load-store-opt sramecc dpp s-memrealtime s-memtime-inst dl-insts dot1-insts \
    dot2-insts dot3-insts dot4-insts dot5-insts dot6-insts dot7-insts dot10-insts mai-insts image-insts gws cube-insts \
    lerp-inst sad-insts qsad-insts cvt-pknorm-vop2-insts vmem-to-lds-load-insts trap-handler half-rate-64-ops \
    unaligned-scratch-access unaligned-buffer-access unaligned-ds-access \
    fp16-denormals fp32-denormals fp64-denormals fp64-fp16-denormals dx10-clamp vgpr-spilling code-object-v3 sram-ecc";

/// What one function is compiled for.
#[derive(Clone, Copy)]
pub(crate) struct Processor {
    pub(crate) name: &'static str,
    pub(crate) generation: Generation,
    pub(crate) is_hsa: bool,
    /// `-mcpu=SI`: the conventions of the tests from when LLVM knew that name.
    pub(crate) is_legacy: bool,
    pub(crate) flat_for_global: bool,
    pub(crate) has_ds128: bool,
    pub(crate) has_fast_fma: bool,
    pub(crate) allows_unaligned: bool,
    /// Whether memory instructions may be replayed, if the features say.
    pub(crate) xnack: Option<bool>,
    pub(crate) is_kernel: bool,
    pub(crate) mode: Mode,
}

impl Processor {
    pub(crate) fn new(name: &str, features: &str, is_hsa: bool) -> Result<Processor, RequestError> {
        let is_generic = matches!(name, "" | "generic" | "generic-hsa");
        let wanted = if is_generic { ["gfx600", "gfx700"][usize::from(is_hsa)] } else { name };
        let row = NAMES.iter().find(|(number, others)| *number == wanted || others.contains(&wanted));
        let &(number, _) = row.ok_or_else(|| RequestError::Processor(name.into()))?;
        let generation = match &number[3..4] {
            "6" => Generation::Si,
            "7" => Generation::Ci,
            "8" => Generation::Vi,
            _ => Generation::Gfx9,
        };
        let has_fast_fma =
            matches!(number, "gfx600" | "gfx701" | "gfx702" | "gfx801") || generation == Generation::Gfx9;
        let mut processor = Processor {
            name: number,
            generation,
            is_hsa,
            is_legacy: name == "SI",
            flat_for_global: is_hsa || generation >= Generation::Vi,
            has_ds128: true,
            has_fast_fma: has_fast_fma && !is_generic,
            allows_unaligned: is_hsa,
            xnack: None,
            is_kernel: true,
            mode: Mode::new(&AttrSet::default()),
        };
        litdiff_codegen::apply_features(features, |name, is_on| processor.set(name, is_on))?;
        processor.flat_for_global &= generation >= Generation::Ci;
        processor.has_ds128 &= generation >= Generation::Ci;
        Ok(processor)
    }

    fn set(&mut self, name: &str, is_on: bool) -> Option<()> {
        let generation = self.generation;
        let is_own_since = |first| (is_on == (generation >= first)).then_some(());
        match name {
            "flat-for-global" => self.flat_for_global = is_on,
            "enable-ds128" => self.has_ds128 = is_on,
            "fast-fmaf" => self.has_fast_fma = is_on,
            "unaligned-access-mode" => self.allows_unaligned = is_on,
            "xnack" => self.xnack = Some(is_on).filter(|_| self.can_replay()),
            "wavefrontsize64" | "max-private-element-size-4" | "mad-mac-f32-insts" => is_own_since(Generation::Si)?,
            "ci-insts" | "flat-address-space" => is_own_since(Generation::Ci)?,
            "16-bit-insts" | "gfx8-insts" => is_own_since(Generation::Vi)?,
            "gfx9-insts" => is_own_since(Generation::Gfx9)?,
            "wavefrontsize32" | "enable-flat-scratch" if !is_on => {}
            name => IGNORED.split(' ').find(|&ignored| ignored == name).map(drop)?,
        }
        Some(())
    }

    /// The instruction that takes the first two sources in the other order.
    pub(crate) fn commuted(&self, opcode: Opcode) -> Option<Opcode> {
        tables::commuted(opcode).filter(|&other| self.generation < Generation::Vi || !tables::is_retired(other))
    }

    fn can_replay(&self) -> bool {
        matches!(self.name, "gfx801" | "gfx810") || self.generation == Generation::Gfx9
    }

    pub(crate) fn may_replay(&self) -> bool {
        self.xnack.unwrap_or(self.can_replay())
    }

    /// A fault of these chips makes every kernel ask for exactly 96 scalar registers.
    pub(crate) fn fixed_sgprs(&self) -> Option<u32> {
        matches!(self.name, "gfx802" | "gfx805").then_some(96)
    }

    /// The scalar registers beyond the numbered ones that VCC, replays and flat scratch take.
    pub(crate) fn extra_sgprs(&self, uses_vcc: bool, uses_flat_scratch: bool) -> u32 {
        match self.generation {
            Generation::Ci if uses_flat_scratch => 4,
            Generation::Vi | Generation::Gfx9 if uses_flat_scratch => 6,
            _ if self.may_replay() => 4,
            _ => 2 * u32::from(uses_vcc),
        }
    }

    /// How many numbered scalar registers a function may have.
    pub(crate) fn max_sgprs(&self) -> u32 {
        self.fixed_sgprs().unwrap_or(if self.generation >= Generation::Vi { 102 } else { 104 })
            - self.extra_sgprs(true, true)
    }
}
