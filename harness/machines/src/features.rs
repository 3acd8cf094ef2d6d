//! What one function is compiled for.

use litdiff_ir::AttrSet;

use crate::Target;

pub(crate) struct Features {
    pub(crate) cpu: String,
    /// Each name, and whether it is switched on.
    pub(crate) switches: Vec<(String, bool)>,
    /// The function's `min-legal-vector-width`.
    pub(crate) vector_width_hint: Option<u32>,
    pub(crate) is_musl: bool,
}

impl Features {
    /// llc puts its `-mattr` after the function's own features, but uses its `-mcpu` only where the function has none.
    pub(crate) fn new(target: &Target, function: &AttrSet) -> Features {
        let own = function.string("target-features").unwrap_or_default().split(',');
        let soft_float = (function.string("use-soft-float") == Some("true")).then_some("soft-float");
        let switches = own
            .chain(target.features.iter().map(String::as_str))
            .chain(soft_float)
            .filter(|feature| !feature.is_empty());
        Features {
            cpu: function.string("target-cpu").unwrap_or(&target.cpu).into(),
            switches: switches
                .map(|feature| (feature.trim_start_matches(['+', '-']).into(), !feature.starts_with('-')))
                .collect(),
            vector_width_hint: function.string("min-legal-vector-width").and_then(|width| width.parse().ok()),
            is_musl: target.triple.ends_with("musl"),
        }
    }

    /// What the last switch of this name says.
    pub(crate) fn switch(&self, name: &str) -> Option<bool> {
        self.switches.iter().rev().find(|(own, _)| own == name).map(|&(_, on)| on)
    }

    pub(crate) fn enabled(&self) -> impl Iterator<Item = &str> {
        self.switches.iter().filter(|(_, on)| *on).map(|(name, _)| name.as_str())
    }
}
