//! HSA's metadata: a YAML document that tells the runtime how to launch each kernel.

use std::collections::BTreeMap;

use litdiff_codegen::Source;
use litdiff_ir::{Attr, Metadata, Module, Type};

use super::usage::Usage;
use crate::Subtarget;
use crate::abi::Input;
use crate::attributes::max_group_size;
use crate::processor::{Generation, Processor};

/// The implicit arguments of version 4, of 8 bytes each, with the attribute that says one is not needed.
const OLD_HIDDEN: [(&str, &str); 7] = [
    ("global_offset_x", ""),
    ("global_offset_y", ""),
    ("global_offset_z", ""),
    ("hostcall_buffer", "amdgpu-no-hostcall-ptr"),
    ("default_queue", "amdgpu-no-default-queue"),
    ("completion_action", "amdgpu-no-completion-action"),
    ("multigrid_sync_arg", "amdgpu-no-multigrid-sync-arg"),
];

/// Those of the later versions, with their offsets and sizes too.
const HIDDEN: [(&str, u64, u64, &str); 18] = [
    ("block_count_x", 0, 4, ""),
    ("block_count_y", 4, 4, ""),
    ("block_count_z", 8, 4, ""),
    ("group_size_x", 12, 2, ""),
    ("group_size_y", 14, 2, ""),
    ("group_size_z", 16, 2, ""),
    ("remainder_x", 18, 2, ""),
    ("remainder_y", 20, 2, ""),
    ("remainder_z", 22, 2, ""),
    ("global_offset_x", 40, 8, ""),
    ("global_offset_y", 48, 8, ""),
    ("global_offset_z", 56, 8, ""),
    ("grid_dims", 64, 2, ""),
    ("hostcall_buffer", 80, 8, "amdgpu-no-hostcall-ptr"),
    ("multigrid_sync_arg", 88, 8, "amdgpu-no-multigrid-sync-arg"),
    ("heap_v1", 96, 8, "amdgpu-no-heap-ptr"),
    ("default_queue", 104, 8, "amdgpu-no-default-queue"),
    ("completion_action", 112, 8, "amdgpu-no-completion-action"),
];

/// The keys are in order, as llc has them.
type Map = BTreeMap<&'static str, String>;

/// All that is known of a kernel before its callees are.
pub(crate) struct Kernel {
    processor: Processor,
    arguments: Vec<Map>,
    fields: Map,
}

fn implicit_bytes(target: &Subtarget<'_>) -> u64 {
    let attributes = target.source.attributes();
    let bytes = attributes.string("amdgpu-implicitarg-num-bytes").and_then(|bytes| bytes.parse::<u32>().ok());
    let is_needed = Input::allowed(attributes).any(|input| input == Input::ImplicitArguments);
    if is_needed { bytes.map_or(if target.object_version < 5 { 56 } else { 256 }, u64::from) } else { 0 }
}

pub(super) fn argument_bytes(target: &Subtarget<'_>) -> u64 {
    match implicit_bytes(target) {
        0 => target.segment().end,
        bytes => target.segment().implicit_start + bytes,
    }
    .next_multiple_of(4)
}

/// A name that YAML could take for something else goes in quotes, with its type.
fn string(text: &str) -> String {
    let is_word = text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c));
    match &*text.to_ascii_lowercase() {
        "y" | "n" | "yes" | "no" | "on" | "off" | "true" | "false" | "null" | "inf" | "infinity" | "nan" => {
            format!("!str {text}")
        }
        _ if is_word => text.into(),
        _ => {
            let escape = |c: char| {
                if c.is_ascii_alphanumeric() || "_.-$ ".contains(c) {
                    c.into()
                } else {
                    format!("\\U{:08x}", u32::from(c))
                }
            };
            format!("!str \"{}\"", text.chars().map(escape).collect::<String>())
        }
    }
}

fn argument(offset: u64, size: u64, kind: String) -> Map {
    Map::from([("offset", offset.to_string()), ("size", size.to_string()), ("value_kind", kind)])
}

fn explicit_arguments(target: &Subtarget<'_>) -> Vec<Map> {
    let (module, function) = (target.source.module, target.source.function);
    let describe = |(index, (offset, size)): (usize, (u64, u64))| {
        let (param, attributes) = (&function.params[index], &module.attributes[function.attrs.param(index)]);
        let (kind, space) = match module.types[param.ty] {
            _ if attributes.has(Attr::ByRef) => ("by_value", None),
            Type::Pointer(3) => ("dynamic_shared_pointer", Some("local")),
            Type::Pointer(space) => (
                "global_buffer",
                ["generic", "global", "region", "", "constant", "private"].get(space as usize).copied(),
            ),
            _ => ("by_value", None),
        };
        let mut map = argument(offset, size, kind.into());
        map.extend(param.name.as_deref().map(|name| ("name", string(name))));
        map.extend(space.map(|space| ("address_space", space.into())));
        map.extend(
            (space == Some("local"))
                .then(|| ("pointee_align", attributes.align().map_or(1, |align| align.bytes()).to_string())),
        );
        let access = [(Attr::ReadOnly, "read_only"), (Attr::WriteOnly, "write_only")]
            .into_iter()
            .find(|&(attr, _)| attributes.has(attr));
        map.extend(
            access.filter(|_| attributes.has(Attr::NoAlias)).map(|(_, access)| ("actual_access", access.into())),
        );
        map
    };
    target.segment().places.into_iter().enumerate().map(describe).collect()
}

fn hidden_arguments(target: &Subtarget<'_>) -> Vec<Map> {
    let (source, start) = (target.source, target.segment().implicit_start);
    let prints = printf_formats(source.module).next().is_some();
    if target.object_version < 5 {
        let kind = |(name, unless)| match name {
            "hostcall_buffer" if prints => "hidden_printf_buffer".into(),
            _ => format!("hidden_{}", if source.attributes().string(unless).is_none() { name } else { "none" }),
        };
        return (0..implicit_bytes(target) / 8)
            .zip(OLD_HIDDEN)
            .map(|(index, row)| argument(start + 8 * index, 8, kind(row)))
            .collect();
    }
    let has_local_pointer =
        source.function.params.iter().any(|param| source.module.types.address_space(param.ty) == Some(3));
    let lacks_apertures = target.processor.generation < Generation::Gfx9;
    let usual =
        HIDDEN.map(|(name, offset, size, unless)| (name, offset, size, source.attributes().string(unless).is_none()));
    let others = [
        ("dynamic_lds_size", 120, 4, has_local_pointer || target.facts.lds(source.id).is_dynamic),
        ("private_base", 192, 4, lacks_apertures),
        ("shared_base", 196, 4, lacks_apertures),
        ("queue_ptr", 200, 8, target.preloaded.queue.is_some()),
    ];
    let all = usual.into_iter().chain(others).chain([("printf_buffer", 72, 8, prints)]);
    let mut wanted: Vec<_> = all.filter(|row| row.3 && implicit_bytes(target) > 0).collect();
    wanted.sort_by_key(|row| row.1);
    wanted.into_iter().map(|(name, offset, size, _)| argument(start + offset, size, format!("hidden_{name}"))).collect()
}

/// What the runtime needs to print the records that OpenCL's `printf` leaves, as YAML strings.
pub(crate) fn printf_formats(module: &Module) -> impl Iterator<Item = String> {
    let quote = |text: &str| match text.contains(':') && text.chars().all(|c| matches!(c, ' '..='~')) {
        true => format!("'{}'", text.replace('\'', "''")),
        false => string(text),
    };
    module.named_nodes("llvm.printf.fmts").filter_map(move |node| node.operands.first()?.as_str().map(quote))
}

/// The three sizes that a group must have, as a YAML list.
fn required_sizes(Source { module, global, .. }: Source<'_>) -> Option<String> {
    let node = &module.metadata[global.metadata.get(module.metadata_kind("reqd_work_group_size")?)?];
    let item = |size: &Metadata| Some(format!("\n      - {}", module.constants.int(size.as_const()?)?.to_u64()?));
    node.operands.iter().map(item).collect::<Option<_>>().filter(|_| node.operands.len() == 3)
}

/// The entries of a map that is an item of a list.
fn write_item(out: &mut String, indent: usize, map: &Map, mut is_first: bool) {
    const SPACES: &str = "                ";
    for (key, value) in map {
        let marker = if std::mem::take(&mut is_first) { "- " } else { "  " };
        let gap = if value.starts_with('\n') { 0 } else { 15usize.saturating_sub(key.len()).max(1) };
        out.extend([&SPACES[..indent], marker, ".", key, ":", &SPACES[..gap], value, "\n"]);
    }
}

impl Kernel {
    pub(crate) fn new(target: &Subtarget<'_>) -> Kernel {
        let (source, scratch) = (target.source, target.scratch.get());
        let align = target.segment().align.max(if implicit_bytes(target) > 0 { 8 } else { 4 });
        let mut fields = Map::from([
            ("group_segment_fixed_size", target.lds_bytes().to_string()),
            ("kernarg_segment_align", align.to_string()),
            ("kernarg_segment_size", argument_bytes(target).to_string()),
            ("max_flat_workgroup_size", max_group_size(source.attributes()).to_string()),
            ("name", string(source.name)),
            ("sgpr_spill_count", scratch.spilled_sgprs.to_string()),
            ("symbol", string(&format!("{}.kd", source.name))),
            ("vgpr_spill_count", scratch.spilled_vgprs.to_string()),
            ("wavefront_size", "64".into()),
        ]);
        fields.extend(required_sizes(source).map(|sizes| ("reqd_workgroup_size", sizes)));
        if source.attributes().string("uniform-work-group-size") == Some("true") && target.object_version >= 5 {
            fields.insert("uniform_work_group_size", "1".into());
        }
        Kernel {
            processor: target.processor,
            arguments: [explicit_arguments(target), hidden_arguments(target)].concat(),
            fields,
        }
    }

    pub(crate) fn write(&self, out: &mut String, usage: Usage, version: u64) {
        let stack = if version < 5 { usage.assumed_stack() } else { usage.stack };
        let sgprs = usage.sgprs + self.processor.extra_sgprs(usage.uses_vcc, usage.uses_flat_scratch);
        let mut fields = self.fields.clone();
        fields.extend([
            ("private_segment_fixed_size", stack.to_string()),
            ("sgpr_count", self.processor.fixed_sgprs().unwrap_or(sgprs).to_string()),
            ("vgpr_count", usage.vgprs.to_string()),
        ]);
        fields.extend((version >= 5).then(|| ("uses_dynamic_stack", usage.is_unbounded.to_string())));
        out.push_str(if self.arguments.is_empty() { "  - .args:           []\n" } else { "  - .args:\n" });
        self.arguments.iter().for_each(|argument| write_item(out, 6, argument, true));
        write_item(out, 2, &fields, false);
    }
}
