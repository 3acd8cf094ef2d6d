//! Kernels that call device functions, which the driver cannot start itself.

use std::fmt::Write;

use crate::ptx::syntax::{Function, Slot};

pub(super) fn kernel_name(function: &Function<'_>) -> String {
    format!("__litdiff_call_{}", function.name)
}

/// The bytes of each thread's record, in which the parameters and the result lie as they do in the function's frame.
pub(super) fn record_bytes(function: &Function<'_>) -> u64 {
    function
        .params
        .iter()
        .chain(&function.results)
        .map(|slot| slot.offset + slot.size)
        .max()
        .unwrap_or(0)
        .next_multiple_of(16)
}

/// A kernel that takes the address of the first thread's record.
pub(super) fn kernel(function: &Function<'_>, assembly: &str) -> Option<String> {
    let is_header = |header: &&str| {
        header.split(['(', ')', ' ', '\t', '\n']).any(|word| word == function.name) && !header.contains(';')
    };
    let header = assembly.split(".func").skip(1).filter_map(|rest| Some(rest.split_once('{')?.0)).find(is_header)?;
    let declarations: Vec<&str> =
        header.split(".param").skip(1).filter_map(|rest| rest.split([',', ')']).next()).collect();
    let (results, params) = declarations
        .split_at_checked(function.results.len())
        .filter(|(_, params)| params.len() == function.params.len())?;

    let mut body: String = declarations.iter().map(|declaration| format!(".param {declaration};\n")).collect();
    params.iter().zip(&function.params).for_each(|(declaration, &slot)| copy(&mut body, declaration, slot, false));
    let list =
        |declarations: &[&str]| declarations.iter().map(|declaration| name(declaration)).collect::<Vec<_>>().join(", ");
    let returned = if results.is_empty() { String::new() } else { format!("({}),", list(results)) };
    _ = writeln!(body, "call.uni {returned} {}, ({});", function.name, list(params));
    results.iter().zip(&function.results).for_each(|(declaration, &slot)| copy(&mut body, declaration, slot, true));
    Some(format!(
        ".visible .entry {}(.param .u64 records) {{
        .reg .b16 %b8, %b16;
        .reg .b32 %b32, %thread, %id, %size;
        .reg .b64 %b64, %record;
        mov.u32 %thread, %tid.z;
        mov.u32 %size, %ntid.y;
        mov.u32 %id, %tid.y;
        mad.lo.u32 %thread, %thread, %size, %id;
        mov.u32 %size, %ntid.x;
        mov.u32 %id, %tid.x;
        mad.lo.u32 %thread, %thread, %size, %id;
        ld.param.u64 %record, [records];
        mad.wide.u32 %record, %thread, {}, %record;
        {{\n{body}}}
        ret;
        }}\n",
        kernel_name(function),
        record_bytes(function)
    ))
}

fn name(declaration: &str) -> &str {
    declaration.split('[').next().and_then(|start| start.split_whitespace().last()).unwrap_or_default()
}

/// Between the record and a parameter: an array byte by byte, a scalar whole.
fn copy(body: &mut String, declaration: &str, slot: Slot, is_result: bool) {
    let step = if declaration.contains('[') { 1 } else { slot.size.clamp(1, 8) };
    for offset in (0..slot.size).step_by(step as usize) {
        let (ty, param, record) = (
            format!("b{}", 8 * step),
            format!("[{}+{offset}]", name(declaration)),
            format!("[%record+{}]", slot.offset + offset),
        );
        _ = match is_result {
            true => writeln!(body, "ld.param.{ty} %{ty}, {param};\nst.global.{ty} {record}, %{ty};"),
            false => writeln!(body, "ld.global.{ty} %{ty}, {record};\nst.param.{ty} {param}, %{ty};"),
        };
    }
}
