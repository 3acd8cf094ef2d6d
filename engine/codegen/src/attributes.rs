//! What a function's attributes ask of its code.

use litdiff_ir::{Attr, InstKind};

use crate::mir::Function;
use crate::{Source, Unsupported};

/// Attributes that ask for extra code, each with the value that asks for none.
const REFUSED: [(&str, &str); 14] = [
    ("fentry-call", "false"),
    ("function-instrument", "xray-never"),
    ("instrument-function-entry-inlined", "false"),
    ("instrument-function-exit-inlined", "false"),
    ("interrupt", "false"),
    ("no_caller_saved_registers", "false"),
    ("patchable-function", "false"),
    ("patchable-function-entry", "0"),
    ("patchable-function-prefix", "0"),
    ("ptrauth-returns", "false"),
    ("split-stack", "false"),
    ("stackrealign", "false"),
    ("xray-instruction-threshold", "false"),
    ("zero-call-used-regs", "skip"),
];

const PAGE_BYTES: u64 = 4096;

/// Refuses a definition that asks for something that the output would leave out.
pub(crate) fn check(source @ Source { function, .. }: Source<'_>) -> Result<(), Unsupported> {
    let attributes = source.attributes();
    let has = |attr| attributes.has(attr);
    let has_locals = || function.insts.values().any(|inst| matches!(inst.kind, InstKind::Alloca { .. }));
    let properties = [
        (has(Attr::SspReq) || (has(Attr::Ssp) || has(Attr::SspStrong)) && has_locals(), "a stack protector"),
        (has(Attr::SafeStack) || has(Attr::ShadowCallStack), "a second stack"),
        (has(Attr::SpeculativeLoadHardening), "speculative load hardening"),
        (has(Attr::FnRetThunkExtern), "a return thunk"),
        (has(Attr::AlignStack), "a realigned stack"),
        (has(Attr::Naked), "a naked function"),
        (function.prefix.is_some() || function.prologue.is_some(), "prefix or prologue data"),
        (function.gc.is_some(), "a garbage collector"),
    ];
    if let Some((_, what)) = properties.into_iter().find(|&(is_present, _)| is_present) {
        return Err(Unsupported(what.into()));
    }
    match REFUSED.into_iter().find(|&(name, off)| attributes.string(name).is_some_and(|value| value != off)) {
        Some((name, _)) => Err(Unsupported(format!("the attribute `{name}`"))),
        None => Ok(()),
    }
}

/// Notes what they ask of the frame.
pub(crate) fn apply_to_frame(source: Source<'_>, function: &mut Function) {
    let attributes = source.attributes();
    function.annex.needs_frame_pointer |= match attributes.string("frame-pointer") {
        Some("all") => true,
        Some("non-leaf" | "non-leaf-no-reserve") => function.makes_calls(),
        _ => false,
    };
    let interval = || attributes.string("stack-probe-size").and_then(|size| size.parse().ok()).unwrap_or(PAGE_BYTES);
    function.annex.probe_interval = attributes.string("probe-stack").map(|_| interval());
}
