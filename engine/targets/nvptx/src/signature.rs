//! How parameters and results are declared.

use std::fmt::Write;

use litdiff_codegen::print::Symbols;
use litdiff_ir::{self as ir, Attr, AttrSet, CallingConv, FloatType, GlobalId, Layouts, Linkage, Module, Type, TypeId};

use crate::print::space_name;
use crate::processor::Processor;

/// The value of a key in `!nvvm.annotations`, the older place for what attributes now say.
fn annotation(module: &Module, id: GlobalId, key: &str) -> Option<u64> {
    module.named_nodes("nvvm.annotations").find_map(|node| {
        let (subject, pairs) = node.operands.split_first()?;
        let is_about = module.constants[subject.as_const()?].kind == ir::ConstKind::Global(id);
        let pair = pairs.chunks_exact(2).find(|pair| is_about && pair[0].as_str() == Some(key))?;
        module.constants.int(pair[1].as_const()?)?.to_u64()
    })
}

pub(crate) fn is_kernel(module: &Module, id: GlobalId) -> bool {
    module.globals[id].as_function().is_some_and(|function| function.calling_conv == CallingConv::PTX_KERNEL)
        || annotation(module, id, "kernel") == Some(1)
}

/// A `.param` variable.
#[derive(Clone, Copy)]
pub(crate) struct Slot {
    pub(crate) size: u64,
    pub(crate) align: u64,
    /// It is one number, not an array of bytes.
    pub(crate) is_scalar: bool,
}

impl Slot {
    pub(crate) const POINTER: Slot = Slot { size: 8, align: 8, is_scalar: true };

    /// Only a kernel takes a number of less than 32 bits as it is.
    pub(crate) fn new(module: &Module, layouts: &Layouts, ty: TypeId, attributes: &AttrSet, is_kernel: bool) -> Slot {
        let (copied, size) = (attributes.ty(Attr::ByVal), layouts.store_size(ty));
        let is_number = matches!(
            module.types[ty],
            Type::Int(..=64) | Type::Pointer(_) | Type::Float(FloatType::Float | FloatType::Double)
        );
        if is_number && copied.is_none() {
            let size = size.next_power_of_two().max(if is_kernel { 1 } else { 4 });
            return Slot { size, align: size, is_scalar: true };
        }
        let ty = copied.unwrap_or(ty);
        let own = attributes.int(Attr::AlignStack).or(copied.and(attributes.align()).map(ir::Align::bytes));
        // Each lane of a vector takes whole bytes.
        let lanes =
            module.types.lanes(ty).map_or(0, |lanes| u64::from(lanes) * layouts.alloc_size(module.types.scalar(ty)));
        let align = own.unwrap_or(1).max(layouts.abi_align(ty).bytes()).min(128);
        Slot { size: layouts.alloc_size(ty).max(lanes).max(1), align, is_scalar: false }
    }

    pub(crate) fn declare(self, name: &str) -> String {
        match self.is_scalar {
            true => format!(".param .b{} {name}", 8 * self.size),
            false => format!(".param .align {} .b8 {name}[{}]", self.align, self.size),
        }
    }
}

pub(crate) fn linkage(global: &ir::Global) -> &'static str {
    match global.linkage {
        _ if global.is_declaration() || global.linkage == Linkage::AvailableExternally => ".extern ",
        Linkage::External => ".visible ",
        Linkage::Internal | Linkage::Private => "",
        _ => ".weak ",
    }
}

/// All of a function that comes before its body, or before the `;` of a declaration.
pub(crate) fn heading(
    module: &Module,
    layouts: &Layouts,
    symbols: &Symbols,
    processor: Processor,
    id: GlobalId,
) -> String {
    let (global, name, is_kernel) = (&module.globals[id], symbols.name(id), is_kernel(module, id));
    let Some(function) = global.as_function() else { return String::new() };
    let slot = |ty, set| Slot::new(module, layouts, ty, &module.attributes[set], is_kernel);
    let mut params = Vec::new();
    for (index, param) in function.params.iter().enumerate() {
        let (set, name) = (function.attrs.param(index), format!("{name}_param_{index}"));
        let slot = slot(param.ty, set);
        params.push(match module.types[param.ty] {
            _ if !is_kernel || !slot.is_scalar => slot.declare(&name),
            Type::Pointer(space) => {
                let (space, align) =
                    (space_name(space as u16), module.attributes[set].align().map_or(1, ir::Align::bytes));
                format!(".param .u64 .ptr{}{space} .align {align} {name}", if space.is_empty() { "" } else { " " })
            }
            Type::Float(_) => format!(".param .f{} {name}", 8 * slot.size),
            _ => format!(".param .u{} {name}", 8 * slot.size),
        });
    }
    params.extend(function.variadic.then(|| Slot::POINTER.declare(&format!("{name}_param_{}", params.len()))));
    let result = match function.ret {
        TypeId::VOID => String::new(),
        ty => format!(" ({}) ", slot(ty, function.attrs.ret).declare("func_retval0")),
    };
    let params = if params.is_empty() { String::new() } else { format!("\n\t{}\n", params.join(",\n\t")) };
    let mut text =
        format!("{}{} {result}{name}({params})", linkage(global), if is_kernel { ".entry" } else { ".func" });
    let attributes = &module.attributes[function.attrs.function];
    if is_kernel {
        write_limits(&mut text, module, id, attributes, processor);
    } else if processor.has_noreturn() && attributes.has(Attr::NoReturn) && function.ret == TypeId::VOID {
        text.push_str("\n.noreturn");
    }
    text
}

fn write_limits(text: &mut String, module: &Module, id: GlobalId, attributes: &AttrSet, processor: Processor) {
    let limits = [
        ("reqntid", ".reqntid", 0),
        ("maxntid", ".maxntid", 0),
        ("minctasm", ".minnctapersm", 0),
        ("maxnreg", ".maxnreg", 0),
        ("cluster_dim", ".explicitcluster\n.reqnctapercluster", 90),
        ("maxclusterrank", ".maxclusterrank", 90),
    ];
    for (key, directive, _) in limits.into_iter().filter(|limit| processor.sm >= limit.2) {
        let given = attributes.string(&format!("nvvm.{key}"));
        let mut numbers: Vec<u64> = given
            .into_iter()
            .flat_map(|list| list.split(','))
            .filter_map(|number| number.trim().parse().ok())
            .collect();
        for (axis, suffix) in [(0, ""), (0, "x"), (1, "y"), (2, "z"), (0, "_x"), (1, "_y"), (2, "_z")] {
            if let Some(number) = annotation(module, id, &format!("{key}{suffix}")) {
                numbers.resize(numbers.len().max(axis + 1), 1);
                numbers[axis] = number;
            }
        }
        if numbers.first().is_some_and(|&first| first > 0) {
            _ = write!(text, "\n{directive} {}", numbers.iter().map(u64::to_string).collect::<Vec<_>>().join(", "));
        }
    }
}
