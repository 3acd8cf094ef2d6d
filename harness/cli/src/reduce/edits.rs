//! The ways to make a function smaller. An edit need not keep its meaning, or even give valid IR.

use std::collections::BTreeSet;

use litdiff_ir::{
    AttrList, AttrsId, BlockId, CallingConv, ConstKind, Flags, Function, Inst, InstId, InstKind, Int, Module, Param,
    Type, TypeId, Value,
};

use super::retype::{self, Retyping};
use super::tidy;

pub(super) enum Edit {
    /// Ends the function right after this instruction, with its value.
    ReturnAfter(BlockId, usize),
    /// Takes these out. New parameters give the values that are still needed.
    Remove(Vec<InstId>),
    /// Makes a block's branch go one way only.
    Jump(BlockId, BlockId),
    /// Uses this in place of the instruction.
    Bypass(InstId, Value),
    /// Makes the operand at this position a small number.
    Constant(InstId, usize, i128),
    Retype(Retyping),
    /// Drops the flags and metadata of all instructions, or of one.
    DropFlags(Option<InstId>),
    DropAttributes,
}

/// Those that gain most come first.
pub(super) const LISTS: [fn(&Module, &Function) -> Vec<Edit>; 6] =
    [early_returns, removals, jumps, bypasses, retypings, details];

fn body(function: &Function) -> impl Iterator<Item = (InstId, &Inst)> {
    function.blocks.keys().flat_map(|block| function.block_insts(block))
}

fn operands(inst: &Inst) -> Vec<Value> {
    let mut operands = Vec::new();
    inst.kind.for_each_operand(|operand| operands.push(operand));
    operands
}

fn early_returns(_: &Module, function: &Function) -> Vec<Edit> {
    let places =
        function.blocks.iter().flat_map(|(id, block)| (0..block.insts.len() - 1).map(move |index| (id, index)));
    places.map(|(block, index)| Edit::ReturnAfter(block, index)).collect()
}

fn removals(_: &Module, function: &Function) -> Vec<Edit> {
    let all: Vec<_> = body(function).filter(|(_, inst)| !inst.kind.is_terminator()).map(|(id, _)| id).collect();
    let sizes = std::iter::successors(Some(all.len().div_ceil(2)), |&size| (size > 1).then(|| size.div_ceil(2)));
    sizes.flat_map(|size| all.chunks(size.max(1))).map(|chunk| Edit::Remove(chunk.to_vec())).collect()
}

fn jumps(_: &Module, function: &Function) -> Vec<Edit> {
    let mut edits = Vec::new();
    for block in function.blocks.keys() {
        let mut targets = BTreeSet::new();
        function
            .terminator(block)
            .into_iter()
            .for_each(|branch| branch.kind.for_each_successor(|target| _ = targets.insert(target)));
        edits.extend(targets.iter().filter(|_| targets.len() > 1).map(|&target| Edit::Jump(block, target)));
    }
    edits
}

fn bypasses(module: &Module, function: &Function) -> Vec<Edit> {
    let of = |(id, inst): (InstId, &Inst)| {
        let alike = operands(inst).into_iter().filter(|&operand| module.type_of(function, operand) == inst.ty);
        alike.map(|operand| Edit::Bypass(id, operand)).collect::<Vec<_>>()
    };
    body(function).flat_map(of).collect()
}

fn retypings(module: &Module, function: &Function) -> Vec<Edit> {
    let types: BTreeSet<_> =
        body(function).map(|(_, inst)| inst.ty).chain(function.params.iter().map(|param| param.ty)).collect();
    let mut all = BTreeSet::new();
    for ty in types {
        if let Some(lanes) = module.types.lanes(ty) {
            all.extend(
                [1, 2, lanes / 2, lanes - 1]
                    .into_iter()
                    .filter(|&to| (1..lanes).contains(&to))
                    .map(|to| Retyping::Lanes(lanes, to)),
            );
        }
        if let Some(bits) = module.types.int_bits(module.types.scalar(ty)) {
            all.extend(
                [8, 16, 32, 64, bits / 2]
                    .into_iter()
                    .filter(|&to| (2..bits).contains(&to))
                    .map(|to| Retyping::Width(bits, to)),
            );
        }
    }
    all.into_iter().map(Edit::Retype).collect()
}

fn details(_: &Module, function: &Function) -> Vec<Edit> {
    let constants = |(id, inst): (InstId, &Inst)| {
        (0..operands(inst).len()).flat_map(move |at| [0, 1].map(|value| Edit::Constant(id, at, value)))
    };
    let flags = body(function).map(|(id, _)| Edit::DropFlags(Some(id)));
    [Edit::DropAttributes, Edit::DropFlags(None)]
        .into_iter()
        .chain(body(function).flat_map(constants))
        .chain(flags)
        .collect()
}

impl Edit {
    /// The edited function. The module gets the types, constants and declarations that it needs.
    pub(super) fn apply(&self, module: &mut Module, original: &Function) -> Option<Function> {
        let mut function = original.clone();
        match *self {
            Edit::ReturnAfter(block, index) => return_after(module, &mut function, block, index),
            Edit::Remove(ref removed) => {
                for &id in removed.iter().filter(|&&id| original.insts[id].ty != TypeId::VOID) {
                    function.params.push(Param { ty: original.insts[id].ty, name: original.insts[id].name.clone() });
                    let param = Value::Param(function.params.len() as u32 - 1);
                    tidy::replace_uses(&mut function, Value::Inst(id), param);
                }
                function.blocks.values_mut().for_each(|block| block.insts.retain(|id| !removed.contains(id)));
            }
            Edit::Jump(block, target) => {
                function.blocks[block].insts.pop();
                function.append(block, Inst::new(InstKind::Br(target), TypeId::VOID));
            }
            Edit::Bypass(id, value) => {
                tidy::replace_uses(&mut function, Value::Inst(id), value);
                function.blocks.values_mut().for_each(|block| block.insts.retain(|&other| other != id));
            }
            Edit::Constant(id, at, value) => {
                let constant =
                    small_constant(module, module.type_of(original, operands(&original.insts[id])[at]), value)?;
                let mut positions = 0..;
                function.insts[id].kind.for_each_operand_mut(|operand| {
                    *operand = if positions.next() == Some(at) { constant } else { *operand }
                });
            }
            Edit::Retype(retyping) => retype::retype(module, &mut function, retyping),
            Edit::DropFlags(only) => {
                for (_, inst) in function.insts.iter_mut().filter(|(id, _)| only.is_none_or(|only| only == *id)) {
                    (inst.flags, inst.metadata) = (Flags::empty(), Default::default());
                }
            }
            Edit::DropAttributes => function.attrs = AttrList::default(),
        }
        tidy::tidy(module, &mut function).map(|()| function)
    }
}

fn small_constant(module: &mut Module, ty: TypeId, value: i128) -> Option<Value> {
    let scalar = module.types.scalar(ty);
    Some(Value::Const(match (module.types[scalar].clone(), value) {
        (Type::Int(_) | Type::Float(_), 0) => module.constants.zero(&module.types, ty),
        (Type::Int(bits), _) if scalar == ty => module.constants.intern(ty, ConstKind::Int(Int::new(bits, value))),
        _ => return None,
    }))
}

fn return_after(module: &mut Module, function: &mut Function, block: BlockId, index: usize) {
    let last = function.blocks[block].insts[index];
    let is_kernel = matches!(function.calling_conv, CallingConv::AMDGPU_KERNEL | CallingConv::PTX_KERNEL);
    (function.ret, function.attrs.ret) =
        (if is_kernel { TypeId::VOID } else { function.insts[last].ty }, AttrsId::default());
    let has_result = function.ret != TypeId::VOID;
    let zero = has_result.then(|| Value::Const(module.constants.zero(&module.types, function.ret)));
    function
        .insts
        .values_mut()
        .filter(|inst| matches!(inst.kind, InstKind::Ret(_)))
        .for_each(|inst| inst.kind = InstKind::Ret(zero));
    function.blocks[block].insts.truncate(index + 1);
    function.append(block, Inst::new(InstKind::Ret(has_result.then_some(Value::Inst(last))), TypeId::VOID));
}
