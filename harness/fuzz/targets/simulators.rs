//! The input is IR, a NUL, and GCN or PTX assembly, which is read and run.
#![no_main]

use litdiff_ir::{DataLayout, Layouts, Module};
use litdiff_machines::{Compiled, Target};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Some((source, assembly)) = text.split_once('\0') else { return };
    let Ok(module) = &Module::read(source) else { return };
    let (triple, cpu) = match assembly {
        _ if assembly.contains(".target sm_") => ("nvptx64", ""),
        _ if assembly.contains("amdhsa") => ("amdgcn-amd-amdhsa", "gfx900"),
        _ => ("amdgcn", "tahiti"),
    };
    let target = &Target { triple: triple.into(), cpu: cpu.into(), ..Target::default() };
    let layouts = &Layouts::new(DataLayout::for_triple(triple).unwrap(), &module.types);
    let mut options = litdiff_oracle::Options::default();
    (options.trials, options.minimized) = (1, 0);
    if let Ok(program) = litdiff_machines::load(Compiled { module, layouts, target, assembly }) {
        litdiff_oracle::verify(module, layouts, &[], &*program, &options);
    }
});
