//! Which floating-point rules a function's attributes and llc's flags loosen.

use litdiff_ir::{Flags, Function, Module};

use crate::value::float::Liberties;

pub(crate) fn liberties(module: &Module, function: &Function, llc_flags: &[String]) -> Liberties {
    let attributes = &module.attributes[function.attrs.function];
    let flag = |name: &str| {
        llc_flags.iter().rev().find_map(|flag| {
            let (key, value) = flag.split_once('=').unwrap_or((flag, "true"));
            (key.trim_start_matches('-') == name).then_some(value)
        })
    };
    let enabled = |name: &str| {
        attributes.string(name) == Some("true") || matches!(flag(&format!("enable-{name}")), Some("true" | "1"))
    };
    let flushes =
        |name| attributes.string(name).or(flag(name)).map(|modes| modes.split(',').any(|mode| mode != "ieee"));
    let granted = [
        (enabled("unsafe-fp-math"), Flags::FAST - Flags::NNAN - Flags::NINF),
        (enabled("no-nans-fp-math"), Flags::NNAN),
        (enabled("no-infs-fp-math"), Flags::NINF),
        (enabled("no-signed-zeros-fp-math"), Flags::NSZ),
        (enabled("approx-func-fp-math"), Flags::AFN),
        (flag("fp-contract") == Some("fast") || matches!(flag("nvptx-fma-level"), Some("1" | "2")), Flags::CONTRACT),
        (matches!(flag("nvptx-prec-divf32"), Some("0" | "1")) || flag("nvptx-prec-sqrtf32") == Some("0"), Flags::AFN),
    ];
    let flush_others = flushes("denormal-fp-math").unwrap_or(false);
    Liberties {
        flags: granted.into_iter().filter(|&(granted, _)| granted).map(|(_, flags)| flags).collect(),
        flush_single: flushes("denormal-fp-math-f32").unwrap_or(flush_others),
        flush_others,
        ..Liberties::default()
    }
}
