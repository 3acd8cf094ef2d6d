//! What must be known of the whole module: who calls whom, what they need of their callers, and where LDS variables lie.

use std::collections::{BTreeMap, BTreeSet};

use litdiff_codegen::print::variable_alignment;
use litdiff_codegen::{Source, inlined_callee};
use litdiff_ir::{self as ir, CallingConv, ConstId, ConstKind, GlobalId, InstKind, Linkage, Module};

use crate::abi::Input;
use crate::space::{FLAT, LOCAL, PRIVATE};

/// What a function does itself, or with all that it calls.
#[derive(Clone, Default)]
pub(crate) struct Uses {
    /// The functions of this module that it calls and that the linker cannot replace.
    pub(crate) callees: BTreeSet<GlobalId>,
    pub(crate) calls_unknown: bool,
    pub(crate) inputs: BTreeSet<Input>,
    /// It may make a flat address of scratch memory.
    pub(crate) exposes_scratch: bool,
    lds: BTreeSet<GlobalId>,
}

impl Uses {
    pub(crate) fn makes_calls(&self) -> bool {
        self.calls_unknown || !self.callees.is_empty()
    }

    /// Adds what a function does, with those that are inlined in it.
    fn note_body(&mut self, source @ Source { module, function, .. }: Source<'_>) {
        let mut seen = BTreeSet::new();
        for inst in function.insts.values() {
            self.note_cast(module, &inst.kind, |value| module.type_of(function, value));
            inst.kind.for_each_operand(|operand| {
                operand.as_const().into_iter().for_each(|id| self.note_constant(module, function, id, &mut seen))
            });
            let InstKind::Call(call) = &inst.kind else { continue };
            match module.callee(call).map(|id| (id, &module.globals[id])) {
                Some((_, callee)) if callee.name.starts_with("llvm.") => {
                    self.inputs.extend(Input::read_by(&callee.name))
                }
                _ if let Some(callee) = inlined_callee(source, call) => self.note_body(callee),
                Some((id, callee)) if is_final(callee) => _ = self.callees.insert(id),
                _ => self.calls_unknown = true,
            }
        }
    }

    fn note_cast(&mut self, module: &Module, kind: &InstKind, type_of: impl Fn(ir::Value) -> ir::TypeId) {
        if let &InstKind::Cast { op: ir::CastOp::AddrSpaceCast, value } = kind
            && let Some(from) = module.types.address_space(module.types.scalar(type_of(value)))
            && from != FLAT.into()
        {
            self.inputs.extend(Input::FOR_QUEUE);
            self.exposes_scratch |= from == PRIVATE.into();
        }
    }

    fn note_constant(&mut self, module: &Module, function: &ir::Function, id: ConstId, seen: &mut BTreeSet<ConstId>) {
        let kind = &module.constants[id].kind;
        match kind {
            _ if !seen.insert(id) => return,
            &ConstKind::Global(global) if module.globals[global].address_space == LOCAL.into() => {
                _ = self.lds.insert(global)
            }
            ConstKind::Expr(expr) => self.note_cast(module, &expr.kind, |value| module.type_of(function, value)),
            _ => {}
        }
        kind.for_each_part(|part| self.note_constant(module, function, part, seen));
    }
}

fn is_final(callee: &ir::Global) -> bool {
    let is_exact = !matches!(callee.linkage, Linkage::Weak | Linkage::LinkOnce | Linkage::AvailableExternally);
    callee.as_function().is_some() && !callee.is_declaration() && is_exact
}

pub(crate) fn is_kernel(function: &ir::Function) -> bool {
    matches!(function.calling_conv, CallingConv::AMDGPU_KERNEL | CallingConv::SPIR_KERNEL)
}

/// The addresses of the LDS variables that a function can name.
#[derive(Clone, Default)]
pub(crate) struct LdsLayout {
    pub(crate) addresses: BTreeMap<GlobalId, u64>,
    pub(crate) size: u64,
    /// It has an array whose size is set at the launch. All of those start at the end.
    pub(crate) is_dynamic: bool,
}

pub(crate) struct ModuleFacts {
    own: BTreeMap<GlobalId, Uses>,
    /// The variables that callable functions name. They come first in each kernel that may need them.
    common_lds: LdsLayout,
    kernel_lds: BTreeMap<GlobalId, LdsLayout>,
}

impl ModuleFacts {
    /// `any` is one of the module's functions.
    pub(crate) fn new(any: Source<'_>, all_are_kernels: bool) -> ModuleFacts {
        let Source { module, layouts, symbols, .. } = any;
        let defined = || module.functions().filter(|(_, _, function)| !function.is_declaration());
        let mut own = BTreeMap::<_, Uses>::new();
        for source in defined().filter_map(|(id, ..)| Source::new(module, layouts, symbols, id)) {
            own.entry(source.id).or_default().note_body(source);
        }
        let mut facts = ModuleFacts { own, common_lds: LdsLayout::default(), kernel_lds: BTreeMap::new() };
        let (kernels, callable): (Vec<_>, Vec<_>) =
            defined().partition(|(.., function)| all_are_kernels || is_kernel(function));

        let shape = |id: GlobalId| {
            let variable = module.globals[id].as_variable()?;
            Some((layouts.alloc_size(variable.ty), variable_alignment(&module.globals[id], variable, layouts).bytes()))
        };
        let extended = |mut layout: LdsLayout, variables: &BTreeSet<GlobalId>| {
            let new = variables.iter().filter(|id| !layout.addresses.contains_key(id));
            let mut new: Vec<_> = new.filter_map(|&id| Some((shape(id).filter(|shape| shape.0 > 0)?, id))).collect();
            new.sort_by_key(|&((_, align), _)| std::cmp::Reverse(align));
            for ((size, align), id) in new {
                let address = layout.size.next_multiple_of(align);
                layout.addresses.insert(id, address);
                layout.size = address.saturating_add(size).min(1 << 40);
            }
            layout
        };
        let common: BTreeSet<_> = callable.iter().flat_map(|(id, ..)| facts.own[id].lds.iter().copied()).collect();
        facts.common_lds = extended(LdsLayout::default(), &common);
        let mut needs = Vec::new();
        for (id, ..) in kernels {
            let all = facts.reached(id);
            let shares = all.calls_unknown || all.callees.iter().any(|callee| !facts.own[callee].lds.is_empty());
            let start = if shares { facts.common_lds.clone() } else { LdsLayout::default() };
            facts.kernel_lds.insert(id, extended(start, &all.lds));
            needs.push((id, shares, all.lds));
        }

        // A dynamic array that a callable function names must start at the same address in all that share it.
        let end_at = |layout: &mut LdsLayout, least: u64, variables: &BTreeSet<GlobalId>| {
            let dynamic = || variables.iter().filter_map(|&id| Some((id, shape(id).filter(|shape| shape.0 == 0)?.1)));
            let Some(align) = dynamic().map(|(_, align)| align).max() else { return };
            (layout.size, layout.is_dynamic) = (layout.size.max(least).next_multiple_of(align), true);
            layout.addresses.extend(dynamic().map(|(id, _)| (id, layout.size)));
        };
        let sharers = || needs.iter().filter(|need| need.1);
        let greatest = sharers().map(|need| facts.kernel_lds[&need.0].size).max().unwrap_or(0);
        let is_any_common = common.iter().any(|&id| shape(id).is_some_and(|shape| shape.0 == 0));
        let all_shared: BTreeSet<_> = sharers().flat_map(|need| &need.2).chain(&common).copied().collect();
        end_at(&mut facts.common_lds, greatest, if is_any_common { &all_shared } else { &common });
        for (layout, (_, shares, variables)) in facts.kernel_lds.values_mut().zip(&needs) {
            if *shares && is_any_common { end_at(layout, greatest, &all_shared) } else { end_at(layout, 0, variables) }
        }
        facts
    }

    /// `None` for a declaration.
    pub(crate) fn own(&self, function: GlobalId) -> Option<&Uses> {
        self.own.get(&function)
    }

    /// What a defined function does, with all that it calls.
    pub(crate) fn reached(&self, function: GlobalId) -> Uses {
        let (mut all, mut pending) = (Uses::default(), vec![function]);
        while let Some(uses) = pending.pop().and_then(|id| self.own(id)) {
            pending.extend(uses.callees.iter().filter(|&&callee| all.callees.insert(callee)));
            all.calls_unknown |= uses.calls_unknown;
            all.exposes_scratch |= uses.exposes_scratch;
            all.inputs.extend(&uses.inputs);
            all.lds.extend(&uses.lds);
        }
        all
    }

    pub(crate) fn lds(&self, function: GlobalId) -> &LdsLayout {
        self.kernel_lds.get(&function).unwrap_or(&self.common_lds)
    }
}
