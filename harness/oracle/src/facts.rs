//! What one look at a function tells the interpreter and the input generator.

use litdiff_ir::{
    Attr, BinaryOp, CastOp, ConstId, ConstKind, EntityRef, Function, Inst, InstKind, Intrinsic, Module, Type, Value,
};
use rustc_hash::FxHashSet;

use crate::liberties::liberties;
use crate::value::Bits;
use crate::value::float::Liberties;
use crate::value::format::Format;

/// Indices and lengths mostly stay below this.
const INDEX_LIMIT: u64 = 64;

/// What a value is used for, so that an input that flows into it is likely to keep the function defined. Of several
/// uses, the greatest counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    #[default]
    Data,
    /// A pointer that is compared.
    Compared,
    /// A shift amount, an index or a length.
    Below(u64),
    /// An integer that becomes a pointer into this space.
    Address(u32),
    Callee,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Uses {
    pub(crate) role: Role,
    pub(crate) used: bool,
    /// By something other than a store or a return.
    pub(crate) computed_with: bool,
}

pub(crate) struct Facts {
    params: usize,
    /// Parameters first, then instructions.
    uses: Vec<Uses>,
    pub(crate) integers: Vec<Bits>,
    pub(crate) floats: Vec<(Format, u128)>,
    /// Nothing promises that its pointers are distinct.
    pub(crate) may_alias: bool,
    /// It calls something that may tell work items apart.
    pub(crate) reads_ids: bool,
    /// What the function's attributes and llc's flags grant to every instruction.
    pub(crate) liberties: Liberties,
}

impl Facts {
    pub(crate) fn new(module: &Module, function: &Function, llc_flags: &[String]) -> Self {
        let params = function.params.len();
        let harmless = [Attr::Align, Attr::NoUndef, Attr::NoCapture, Attr::Captures, Attr::SignExt, Attr::ZeroExt];
        let mut attributes = function.attrs.params.iter().flat_map(|&id| &module.attributes[id].0);
        let mut facts = Self {
            params,
            uses: vec![Uses::default(); params + function.insts.len()],
            integers: Vec::new(),
            floats: Vec::new(),
            may_alias: attributes.all(|attribute| attribute.attr().is_none_or(|attr| harmless.contains(&attr))),
            reads_ids: false,
            liberties: liberties(module, function, llc_flags),
        };
        let mut seen = FxHashSet::default();
        for inst in function.insts.values() {
            facts.note_operands(module, inst, &mut seen);
            facts.note_roles(module, function, inst);
        }
        // Definitions mostly precede their uses, so only values carried around loops need the later passes.
        for _ in 0..3 {
            for (id, inst) in function.insts.iter().rev() {
                facts.pass_role_back(module, Value::Inst(id), inst);
                facts.pass_role_through_stack(function, Value::Inst(id), inst);
            }
        }
        facts
    }

    fn index(&self, value: Value) -> Option<usize> {
        match value {
            Value::Param(index) => Some(index as usize),
            Value::Inst(id) => Some(self.params + id.index()),
            Value::Const(_) => None,
        }
    }

    pub(crate) fn uses(&self, value: Value) -> Uses {
        self.index(value).map(|index| self.uses[index]).unwrap_or_default()
    }

    fn assign(&mut self, value: Value, role: Role) {
        if let Some(index) = self.index(value) {
            self.uses[index].role = self.uses[index].role.max(role);
        }
    }

    fn note_operands(&mut self, module: &Module, inst: &Inst, seen: &mut FxHashSet<ConstId>) {
        let last_use = matches!(inst.kind, InstKind::Store { .. } | InstKind::Ret(_));
        inst.kind.for_each_operand(|value| match (self.index(value), value) {
            (Some(index), _) => {
                self.uses[index].used = true;
                self.uses[index].computed_with |= !last_use;
            }
            (_, Value::Const(id)) if !matches!(inst.kind, InstKind::Gep { .. }) => self.note_constant(module, id, seen),
            _ => {}
        });
        if let InstKind::Switch { cases, .. } = &inst.kind {
            cases.iter().for_each(|&(id, _)| self.note_constant(module, id, seen));
        }
        let accesses = matches!(inst.kind, InstKind::Load { .. } | InstKind::Store { .. } | InstKind::Call(_));
        self.may_alias &= !accesses || inst.metadata.0.is_empty();
        if let Some(callee) = inst.kind.as_call().and_then(|call| module.callee(call)) {
            let global = &module.globals[callee];
            self.may_alias &= global.is_declaration();
            self.reads_ids |= !global.is_declaration() || crate::interpret::is_item_id(&global.name);
        }
    }

    fn note_constant(&mut self, module: &Module, id: ConstId, seen: &mut FxHashSet<ConstId>) {
        let constant = &module.constants[id];
        match (&constant.kind, &module.types[constant.ty]) {
            _ if !seen.insert(id) => {}
            (ConstKind::Int(int), _) => self.integers.push(Bits::from_int(int)),
            (&ConstKind::Float(bits), &Type::Float(ty)) => self.floats.extend(Format::new(ty).zip(Some(bits))),
            (ConstKind::Aggregate(parts), _) => parts.iter().for_each(|&part| self.note_constant(module, part, seen)),
            _ => {}
        }
    }

    fn note_roles(&mut self, module: &Module, function: &Function, inst: &Inst) {
        let types = &module.types;
        let width = Role::Below(types.int_bits(types.scalar(inst.ty)).unwrap_or(1).into());
        match inst.kind {
            InstKind::Binary { op: BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr, rhs, .. } => {
                self.assign(rhs, width)
            }
            InstKind::ExtractElement { vector, index } | InstKind::InsertElement { vector, index, .. } => {
                self.assign(index, Role::Below(types.lanes(module.type_of(function, vector)).unwrap_or(1).into()));
            }
            InstKind::Gep { ref indices, .. } => {
                indices.iter().for_each(|&index| self.assign(index, Role::Below(INDEX_LIMIT)));
            }
            InstKind::Alloca { count: Some(count), .. } => self.assign(count, Role::Below(INDEX_LIMIT)),
            InstKind::Cast { op: CastOp::IntToPtr, value } => {
                self.assign(value, Role::Address(types.address_space(types.scalar(inst.ty)).unwrap_or(0)));
            }
            InstKind::ICmp { lhs, rhs, .. } => {
                [lhs, rhs].into_iter().for_each(|side| self.assign(side, Role::Compared))
            }
            _ => {}
        }
        let Some(call) = inst.kind.as_call() else { return };
        self.assign(call.callee, Role::Callee);
        let name = module.callee(call).map_or("", |id| &module.globals[id].name);
        match call.args[..] {
            [_, _, len, ..] if name.contains("mem") || name == "bcmp" => self.assign(len, Role::Below(5 * INDEX_LIMIT)),
            [_, amount] if matches!(module.intrinsic(call), Some(Intrinsic::SShlSat | Intrinsic::UShlSat)) => {
                self.assign(amount, width);
            }
            _ => {}
        }
    }

    /// Unoptimized code keeps each value in a stack slot, which takes the role of what is loaded from it.
    fn pass_role_through_stack(&mut self, function: &Function, result: Value, inst: &Inst) {
        let is_slot =
            |pointer| matches!(pointer, Value::Inst(id) if matches!(function.insts[id].kind, InstKind::Alloca { .. }));
        match inst.kind {
            InstKind::Load { pointer, .. } if is_slot(pointer) => self.assign(pointer, self.uses(result).role),
            InstKind::Store { value, pointer, .. } if is_slot(pointer) => self.assign(value, self.uses(pointer).role),
            _ => {}
        }
    }

    fn pass_role_back(&mut self, module: &Module, result: Value, inst: &Inst) {
        let role = self.uses(result).role;
        match inst.kind {
            _ if role == Role::Data => {}
            // A mask brings any value into range, and the code under test must be seen to apply it.
            InstKind::Binary { op: BinaryOp::And | BinaryOp::URem, rhs: Value::Const(_), .. }
                if matches!(role, Role::Below(_)) => {}
            InstKind::Select { if_true, if_false, .. } => {
                [if_true, if_false].into_iter().for_each(|value| self.assign(value, role));
            }
            InstKind::Alloca { .. } | InstKind::Load { .. } | InstKind::ICmp { .. } | InstKind::Gep { .. } => {}
            InstKind::Call(ref call) if module.intrinsic(call).is_none() => {}
            _ => inst.kind.for_each_operand(|value| self.assign(value, role)),
        }
    }
}
