//! The processors, and what sets them apart.

use litdiff_ir::AttrSet;

use crate::features::Features;
use crate::{Skip, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Generation {
    SouthernIslands,
    SeaIslands,
    VolcanicIslands,
    Gfx9,
}

const NAMES: [(Generation, &str); 4] = [
    (Generation::SouthernIslands, "SI tahiti pitcairn verde oland hainan gfx600 gfx601 gfx602"),
    (Generation::SeaIslands, "kaveri hawaii kabini mullins bonaire gfx700 gfx701 gfx702 gfx703 gfx704 gfx705"),
    (
        Generation::VolcanicIslands,
        "carrizo iceland tonga fiji polaris10 polaris11 tongapro stoney gfx801 gfx802 gfx803 gfx805 gfx810",
    ),
    (Generation::Gfx9, "gfx900 gfx902 gfx904 gfx906 gfx908 gfx909 gfx90c gfx9-generic"),
];

/// What one function was compiled for.
#[derive(Clone, Copy, Debug)]
pub(super) struct Processor {
    pub(super) generation: Generation,
    pub(super) hsa: bool,
    /// The conventions of `-mcpu=SI`: every function is a kernel, and narrow arguments take a dword.
    pub(super) legacy: bool,
    /// The driver lets vector memory instructions use any address.
    pub(super) unaligned_access: bool,
    /// The stack is reached with `scratch_*` instructions, so the stack pointer counts one lane's bytes.
    pub(super) flat_scratch: bool,
}

impl Processor {
    pub(super) fn new(target: &Target, attributes: &AttrSet) -> Result<Self, Skip> {
        let system = |name| target.triple.split('-').any(|part| part == name);
        if let Some(name) = ["amdpal", "mesa3d"].into_iter().find(|&name| system(name)) {
            return Err(Skip(format!("the ABI of {name}")));
        }
        let hsa = system("amdhsa");
        let features = Features::new(target, attributes);
        let name = features.cpu.as_str();
        let generation = match name {
            "" | "generic" | "generic-hsa" if hsa => Generation::SeaIslands,
            "" | "generic" => Generation::SouthernIslands,
            _ => (NAMES.iter().find(|(_, names)| names.split(' ').any(|known| known == name)))
                .map(|&(generation, _)| generation)
                .ok_or_else(|| Skip(format!("the processor {name}: the simulator has SI, CI, VI and GFX9")))?,
        };
        Ok(Self {
            generation,
            hsa,
            legacy: name == "SI",
            unaligned_access: features.switch("unaligned-access-mode").unwrap_or(hsa),
            flat_scratch: generation == Generation::Gfx9 && features.switch("enable-flat-scratch") == Some(true),
        })
    }
}
