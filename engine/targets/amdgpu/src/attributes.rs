//! What a function's attributes say about its environment.

use litdiff_ir::AttrSet;

/// How floats behave. Each field for denormals has a bit for keeping inputs and one for keeping results.
#[derive(Clone, Copy)]
pub(crate) struct Mode {
    pub(crate) single_denormals: u32,
    pub(crate) other_denormals: u32,
    pub(crate) dx10_clamp: bool,
    pub(crate) ieee: bool,
}

impl Mode {
    pub(crate) fn new(attributes: &AttrSet) -> Mode {
        let denormals = |name| {
            let text = attributes.string(name)?;
            let (results, inputs) = text.split_once(',').unwrap_or((text, text));
            let keeps = |way| u32::from(!matches!(way, "preserve-sign" | "positive-zero"));
            Some(keeps(results) * 2 + keeps(inputs))
        };
        let other_denormals = denormals("denormal-fp-math").unwrap_or(3);
        Mode {
            single_denormals: denormals("denormal-fp-math-f32").unwrap_or(other_denormals),
            other_denormals,
            dx10_clamp: attributes.string("amdgpu-dx10-clamp") != Some("false"),
            ieee: attributes.string("amdgpu-ieee") != Some("false"),
        }
    }
}

/// The most items in a work group.
pub(crate) fn max_group_size(attributes: &AttrSet) -> u32 {
    let most =
        attributes.string("amdgpu-flat-work-group-size").and_then(|sizes| sizes.split_once(',')?.1.trim().parse().ok());
    most.filter(|most| (1..=1024).contains(most)).unwrap_or(1024)
}

/// How many vector registers a function may have: a whole group must fit on the four SIMDs of a compute unit.
pub(crate) fn max_vgprs(attributes: &AttrSet) -> u32 {
    let number =
        |name| attributes.string(name)?.split(',').next()?.trim().parse::<u32>().ok().filter(|&number| number > 0);
    let waves = max_group_size(attributes).div_ceil(256).max(number("amdgpu-waves-per-eu").unwrap_or(1).min(10));
    (256 / waves / 4 * 4).min(number("amdgpu-num-vgpr").unwrap_or(256))
}
