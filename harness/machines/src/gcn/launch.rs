//! Chooses the work group in which a function is tried.

use litdiff_ir::{Attr, GlobalId, InstKind, Metadata, Module};
use litdiff_oracle::contract::Launch;
use rustc_hash::FxHashSet;

/// Enough to diverge, and cheap to interpret.
const ROW: [u32; 3] = [6, 1, 1];
const BLOCK: [u32; 3] = [3, 2, 2];
/// A barrier means something only to more than one wave.
const TWO_WAVES: [u32; 3] = [128, 1, 1];
const CALLERS: [u32; 3] = [3, 1, 1];

/// The names of the functions that a function calls, directly or not.
fn callees(module: &Module, root: GlobalId) -> FxHashSet<&str> {
    let (mut names, mut pending) = (FxHashSet::default(), vec![root]);
    while let Some(id) = pending.pop() {
        for inst in module.globals[id].as_function().iter().flat_map(|function| function.insts.values()) {
            if let InstKind::Call(call) = &inst.kind {
                pending.extend(module.callee(call).filter(|&callee| names.insert(&*module.globals[callee].name)));
            }
        }
    }
    names
}

fn required_size(module: &Module, id: GlobalId) -> Option<[u32; 3]> {
    let node = module.globals[id].metadata.get(module.metadata_kind("reqd_work_group_size")?)?;
    let size = |operand: &Metadata| u32::try_from(module.constants.int(operand.as_const()?)?.to_u64()?).ok();
    let sizes: Vec<_> = module.metadata[node].operands.iter().map(size).collect::<Option<_>>()?;
    sizes.try_into().ok().filter(|sizes: &[u32; 3]| sizes.iter().all(|size| (1..=1024).contains(size)))
}

pub(super) fn choose(module: &Module, id: GlobalId, is_kernel: bool) -> Launch {
    let Some(function) = module.globals[id].as_function() else { return Launch::default() };
    let attributes = &module.attributes[function.attrs.function];
    let callees = callees(module, id);
    let calls = |endings: &[&str]| {
        callees.iter().any(|name| name.starts_with("llvm.") && endings.iter().any(|ending| name.ends_with(ending)))
    };
    let is_scalar = |index| module.attributes[function.attrs.param(index)].has(Attr::InReg);
    let wanted = match () {
        // The sizes in memory are fixed in advance, so the oracle must have no smaller group to fall back on.
        () if calls(&["dispatch.ptr", "implicitarg.ptr"]) => [1; 3],
        () if !is_kernel && (0..function.params.len()).any(is_scalar) => [1; 3],
        () if calls(&["workitem.id.y", "workitem.id.z", "tidig.y", "tidig.z"]) => BLOCK,
        () if !is_kernel => CALLERS,
        () if !calls(&["workitem.id.x", "tidig.x"]) => [1; 3],
        () if calls(&["s.barrier"]) => TWO_WAVES,
        () => ROW,
    };
    let limit =
        attributes.string("amdgpu-flat-work-group-size").and_then(|range| range.split_once(',')?.1.trim().parse().ok());
    let limit: u32 = limit.unwrap_or(1024).clamp(1, 1024);
    let size = required_size(module, id).filter(|size| size.iter().product::<u32>() <= 1024).unwrap_or(wanted);
    let size = if size.iter().product::<u32>() <= limit { size } else { [limit.min(size[0]), 1, 1] };
    match attributes.string("amdgpu-max-num-workgroups") {
        Some(_) => Launch { size, ..Launch::default() },
        None => Launch { size, group: [2, 1, 3], groups: [5, 3, 4] },
    }
}
