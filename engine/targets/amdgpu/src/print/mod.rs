//! Functions, and what describes them to the driver.

mod descriptor;
mod metadata;
pub(crate) mod operands;
mod usage;

use std::collections::BTreeMap;
use std::fmt::Write;

use litdiff_codegen::print::Printer;
use litdiff_ir::{GlobalId, Module};

use self::descriptor::Descriptor;
use self::usage::{CallGraph, Usage};
use crate::Subtarget;

/// What can be printed only once all functions are known.
#[derive(Default)]
pub(crate) struct Summary {
    object_version: u64,
    printf_formats: Vec<String>,
    graph: CallGraph,
    /// The labels of the functions that call others.
    callers: BTreeMap<GlobalId, String>,
    /// The most registers of any callable function.
    greatest: Usage,
    kernels: BTreeMap<GlobalId, metadata::Kernel>,
}

impl Summary {
    pub(crate) fn new(module: &Module, object_version: u64) -> Summary {
        Summary { object_version, printf_formats: metadata::printf_formats(module).collect(), ..Summary::default() }
    }

    /// With HSA, `hsa` is the target's name.
    pub(crate) fn write(&self, out: &mut String, hsa: Option<&str>) {
        let totals = self.graph.totals(Usage { is_unbounded: true, ..self.greatest });
        self.callers.iter().for_each(|(id, label)| totals[id].write_symbols(out, label));
        out.push_str("\t.section\t\".note.GNU-stack\",\"\",@progbits\n");
        if let Some(target) = hsa {
            let list = if self.kernels.is_empty() { "  []" } else { "" };
            _ = writeln!(out, "\t.amdgpu_metadata\n---\namdhsa.kernels:{list}");
            self.kernels.iter().for_each(|(id, kernel)| kernel.write(out, totals[id], self.object_version));
            out.push_str(if self.printf_formats.is_empty() { "" } else { "amdhsa.printf:\n" });
            self.printf_formats.iter().for_each(|format| _ = writeln!(out, "  - {format}"));
            let minor = if self.object_version < 5 { 1 } else { 2 };
            let quote = if target.contains(':') { "'" } else { "" };
            _ = writeln!(
                out,
                "amdhsa.target:   {quote}{target}{quote}\namdhsa.version:\n  - 1\n  - {minor}\n...\n\n\t.end_amdgpu_metadata"
            );
        }
    }
}

pub(crate) fn function(printer: &mut Printer<'_>, target: &Subtarget<'_>, summary: &mut Summary) {
    let (source, processor) = (target.source, target.processor);
    let (label, usage) = (source.symbols.name(source.id), Usage::own(printer.function, target, target.scratch.get()));
    let uses = target.facts.own(source.id).cloned().unwrap_or_default();
    let descriptor = Descriptor { target, label, usage, has_callees: uses.makes_calls() };
    if processor.is_kernel && !processor.is_hsa {
        printer.text(&descriptor.config());
    }
    printer.code_section();
    printer.elf_function_start(if processor.is_kernel { 8 } else { 2 });
    printer.body();
    if processor.is_kernel && processor.is_hsa {
        printer.text(&descriptor.hsa());
        printer.code_section();
        summary.kernels.insert(source.id, metadata::Kernel::new(target));
    }
    printer.elf_function_end();
    if descriptor.has_callees {
        summary.callers.insert(source.id, label.into());
    } else {
        let mut symbols = String::new();
        usage.write_symbols(&mut symbols, label);
        printer.text(&symbols);
    }
    comments(printer, &descriptor);
    if !processor.is_kernel {
        summary.greatest.vgprs = summary.greatest.vgprs.max(usage.vgprs);
        summary.greatest.sgprs = summary.greatest.sgprs.max(usage.sgprs);
    }
    summary.graph.0.insert(source.id, (usage, uses.callees));
}

fn comments(printer: &mut Printer<'_>, descriptor: &Descriptor<'_>) {
    let (usage, Subtarget { processor, preloaded, .. }) = (descriptor.usage, descriptor.target);
    let extra = processor.extra_sgprs(usage.uses_vcc, usage.uses_flat_scratch);
    let sgprs = match processor.fixed_sgprs().filter(|_| processor.is_kernel) {
        Some(fixed) => fixed.to_string(),
        None if descriptor.has_callees => format!("{}+{extra}", descriptor.count("numbered_sgpr", 0)),
        None => (usage.sgprs + extra).to_string(),
    };
    printer.comment(format_args!("{} info:", if processor.is_kernel { "Kernel" } else { "Function" }));
    printer.comment(format_args!("TotalNumSgprs: {sgprs}"));
    printer.comment(format_args!("NumVgprs: {}", descriptor.count("num_vgpr", usage.vgprs)));
    printer.comment(format_args!("ScratchSize: {}", descriptor.count("private_seg_size", usage.stack)));
    if processor.is_kernel {
        printer.comment(format_args!("FloatMode: {}", descriptor.float_mode()));
        printer.comment(format_args!("IeeeMode: {}", u8::from(processor.mode.ieee)));
        printer.comment(format_args!(
            "LDSByteSize: {} bytes/workgroup (compile time only)",
            descriptor.target.lds_bytes()
        ));
        let [x, y, z] = preloaded.groups.map(|id| u32::from(id.is_some()));
        let scratch = descriptor.target.scratch.get().is_used.into();
        let fields = [
            ("SCRATCH_EN", scratch),
            ("USER_SGPR", preloaded.user_sgprs),
            ("TRAP_HANDLER", 0),
            ("TGID_X_EN", x),
            ("TGID_Y_EN", y),
            ("TGID_Z_EN", z),
        ];
        for (name, value) in fields.into_iter().chain([("TIDIG_COMP_CNT", preloaded.item_axes - 1)]) {
            printer.comment(format_args!("COMPUTE_PGM_RSRC2:{name}: {value}"));
        }
    }
}
