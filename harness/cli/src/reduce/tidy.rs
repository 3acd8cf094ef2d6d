//! Clears away what an edit has made useless, and measures what is left.

use std::collections::HashMap;

use litdiff_ir::{
    Block, BlockId, Cfg, ConstKind, Flags, Function, InstKind, Module, PrimaryMap, SecondaryMap, Type, TypeId, Value,
};

/// Compared in order: instructions, bits of types, parameters, and all details.
pub(super) fn size(module: &Module, function: &Function) -> [usize; 4] {
    let bits = |ty: TypeId| {
        let width = if let Type::Int(bits) = module.types[module.types.scalar(ty)] { bits } else { 64 };
        width as usize * module.types.lanes(ty).unwrap_or(1) as usize
    };
    let mut size = [0, 0, function.params.len(), usize::from(function.attrs != Default::default())];
    for (_, inst) in function.blocks.keys().flat_map(|block| function.block_insts(block)) {
        size[0] += 1;
        size[3] += usize::from(!inst.flags.is_empty() || inst.metadata != Default::default());
        inst.kind.for_each_operand(|operand| {
            size[1] += bits(module.type_of(function, operand));
            size[3] += match operand.as_const().map(|constant| &module.constants[constant].kind) {
                Some(ConstKind::Zero | ConstKind::Float(0)) => 0,
                Some(ConstKind::Int(int)) => int.to_u64().map_or(2, |number| number.min(2) as usize),
                _ => 2,
            };
        });
    }
    size
}

pub(super) fn replace_uses(function: &mut Function, old: Value, new: Value) {
    for inst in function.insts.values_mut() {
        inst.kind.for_each_operand_mut(|operand| *operand = if *operand == old { new } else { *operand });
    }
}

/// `None` if the function cannot be made whole.
pub(super) fn tidy(module: &Module, function: &mut Function) -> Option<()> {
    let count = function.blocks.len();
    remove_unreachable_blocks(function);
    join_blocks(function);
    remove_unreachable_blocks(function);
    // The address of a block is a constant with its number.
    let has_addresses =
        module.constants.iter().any(|(_, constant)| matches!(constant.kind, ConstKind::BlockAddress(..)));
    (!has_addresses || function.blocks.len() == count).then_some(())?;
    remove_dead_code(module, function);
    remove_unused_params(function);
    Some(())
}

/// Also leaves each phi one entry for each edge that remains.
fn remove_unreachable_blocks(function: &mut Function) {
    let cfg = Cfg::new(function);
    let (mut kept, mut new_ids) = (PrimaryMap::<BlockId, Block>::new(), HashMap::new());
    let mut edges = HashMap::<(BlockId, BlockId), usize>::new();
    for (id, block) in function.blocks.iter().filter(|&(id, _)| cfg.is_reachable(id)) {
        new_ids.insert(id, kept.push(block.clone()));
        function
            .terminator(id)
            .into_iter()
            .for_each(|last| last.kind.for_each_successor(|to| *edges.entry((id, to)).or_default() += 1));
    }
    for (&old, &new) in &new_ids {
        for &id in &kept[new].insts {
            let kind = &mut function.insts[id].kind;
            kind.for_each_successor_mut(|target| *target = new_ids[target]);
            if let InstKind::Phi(incoming) = kind {
                let all = std::mem::take(incoming);
                for (index, &(from, value)) in all.iter().enumerate() {
                    let earlier = all[..index].iter().filter(|entry| entry.0 == from).count();
                    incoming.extend(
                        edges.get(&(from, old)).filter(|&&count| earlier < count).map(|_| (new_ids[&from], value)),
                    );
                }
            }
        }
    }
    function.blocks = kept;
}

/// Appends each block to its only predecessor, if that goes nowhere else.
fn join_blocks(function: &mut Function) {
    let cfg = Cfg::new(function);
    for &block in cfg.reverse_post_order() {
        while let Some(&InstKind::Br(next)) = function.terminator(block).map(|last| &last.kind)
            && cfg.predecessors(next).len() == 1
            && next != block
        {
            function.blocks[block].insts.pop();
            for id in std::mem::take(&mut function.blocks[next].insts) {
                match &function.insts[id].kind {
                    InstKind::Phi(incoming) if let [(_, value)] = incoming[..] => {
                        replace_uses(function, Value::Inst(id), value)
                    }
                    _ => function.blocks[block].insts.push(id),
                }
            }
            for inst in function.insts.values_mut() {
                if let InstKind::Phi(incoming) = &mut inst.kind {
                    incoming.iter_mut().filter(|(from, _)| *from == next).for_each(|(from, _)| *from = block);
                }
            }
        }
    }
}

fn remove_dead_code(module: &Module, function: &mut Function) {
    let has_effect = |id: &litdiff_ir::InstId| match (&function.insts[*id], &function.insts[*id].kind) {
        (inst, InstKind::Call(call)) => inst.ty == TypeId::VOID || module.intrinsic(call).is_none(),
        (inst, kind) => {
            inst.ty == TypeId::VOID
                || inst.flags.contains(Flags::VOLATILE)
                || kind.is_terminator()
                || matches!(kind, InstKind::AtomicRmw { .. } | InstKind::CmpXchg { .. } | InstKind::LandingPad { .. })
        }
    };
    let mut pending: Vec<_> =
        function.blocks.values().flat_map(|block| block.insts.iter().copied()).filter(has_effect).collect();
    let mut is_live = SecondaryMap::<_, bool>::new();
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut is_live[id], true) {
            function.insts[id].kind.for_each_operand(|operand| {
                if let Value::Inst(used) = operand {
                    pending.push(used);
                }
            });
        }
    }
    function.blocks.values_mut().for_each(|block| block.insts.retain(|&id| is_live[id]));
}

fn remove_unused_params(function: &mut Function) {
    let listed: Vec<_> = function.blocks.values().flat_map(|block| block.insts.iter().copied()).collect();
    let mut used = Vec::new();
    for &id in &listed {
        function.insts[id].kind.for_each_operand(|operand| {
            if let Value::Param(index) = operand {
                used.push(index as usize);
            }
        });
    }
    used.sort_unstable();
    used.dedup();
    for &id in &listed {
        function.insts[id].kind.for_each_operand_mut(|operand| {
            if let Value::Param(index) = operand {
                *index = used.partition_point(|&other| other < *index as usize) as u32;
            }
        });
    }
    let attributes: Vec<_> = used.iter().map(|&index| function.attrs.param(index)).collect();
    let length = attributes.iter().rposition(|&set| set != Default::default()).map_or(0, |last| last + 1);
    function.attrs.params = attributes[..length].into();
    function.params = used.iter().map(|&index| function.params[index].clone()).collect();
}

/// The module as its text reads, without the declarations and variables that nothing names. `None` if it is not valid.
pub(super) fn without_unused_globals(module: &Module) -> Option<Module> {
    let global_name = regex!(r#"@([\w.$-]+|"[^"]*")"#);
    let (text, mut mentions) = (module.to_string(), HashMap::<&str, usize>::new());
    global_name.find_iter(&text).for_each(|name| *mentions.entry(name.as_str()).or_default() += 1);
    let is_unused = |line: &str| {
        (line.starts_with('@') || line.starts_with("declare "))
            && global_name.find(line).is_some_and(|name| mentions[name.as_str()] == 1)
    };
    let kept: String = text.split_inclusive('\n').filter(|line| !is_unused(line)).collect();
    Module::read(kept).or_else(|_| Module::read(&text)).ok()
}
