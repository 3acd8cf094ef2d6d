//! The last changes to a function: the frame, the moves, and the numbers of registers.

use litdiff_codegen::dag::{Base, Symbol};
use litdiff_codegen::mir::frame::Frame;
use litdiff_codegen::mir::{BlockId, Function, Inst, Opcode, Operand, VReg};
use litdiff_codegen::{Source, Unsupported};
use litdiff_ir::{self as ir, Metadata};

use crate::tables::{class, op};

/// Gives the size of the frame.
pub(crate) fn finish(function: &mut Function, source: Source<'_>) -> Result<i64, Unsupported> {
    let frame = Frame::new(function, 0)?;
    let depot = function.annex.runtime.insert_full(format!("__local_depot{}", source.number).into()).0;
    let (mut numbers, mut counts) = (vec![0; function.vregs.len()], [0; 4]);
    for block in function.order.clone() {
        let mut insts = std::mem::take(&mut function.blocks[block].insts);
        for inst in &mut insts {
            if let (Opcode::MOVE, Some(&Operand::Reg(to))) = (inst.opcode, inst.operands.first()) {
                let moves = [(class::P, op::MOV_P), (class::B16, op::MOV_I16), (class::B32, op::MOV_I32)];
                inst.opcode = moves.into_iter().find(|row| row.0 == to.class).map_or(op::MOV_I64, |row| row.1);
            }
            for operand in &mut inst.operands {
                if let Some(offset) = frame.offset(function, *operand) {
                    let offset = (offset + frame.size) as i32;
                    *operand = Operand::Symbol(Symbol { base: Base::Runtime(depot as u32), offset });
                } else if let Operand::Reg(reg) = operand
                    && let Some(vreg) = reg.vreg.expand()
                {
                    // Each class counts its own, from 1.
                    let (number, count) = (&mut numbers[vreg.as_u32() as usize], &mut counts[usize::from(reg.class.0)]);
                    if *number == 0 {
                        *count += 1;
                        *number = *count;
                    }
                    reg.vreg = VReg::from_u32(*number).into();
                }
            }
        }
        if function.blocks[block].successors.is_empty() && insts.last().is_none_or(|last| last.opcode != op::RET) {
            insts.push(Inst::new(op::EXIT, []));
        }
        function.blocks[block].insts = insts;
    }
    mark_rolled_loops(function, source);
    Ok(frame.size)
}

/// Passes on to ptxas which loops must not be unrolled.
fn mark_rolled_loops(function: &mut Function, Source { module, function: original, .. }: Source<'_>) {
    let Some(kind) = module.metadata_kind("llvm.loop") else { return };
    let forbids = |property: &Metadata| {
        let &Metadata::Node(id) = property else { return false };
        let operands = &module.metadata[id].operands;
        let count = operands.get(1).and_then(|count| module.constants.int(count.as_const()?)?.to_u64());
        matches!(
            (operands.first().and_then(Metadata::as_str), count),
            (Some("llvm.loop.unroll.disable"), _) | (Some("llvm.loop.unroll.count"), Some(1))
        )
    };
    for (position, &latch) in function.order.clone().iter().enumerate() {
        let last = original.blocks.get(ir::BlockId::from_u32(latch.as_u32())).and_then(|block| block.insts.last());
        let properties = last.and_then(|&last| original.insts[last].metadata.get(kind));
        if properties.is_some_and(|id| module.metadata[id].operands.iter().any(forbids)) {
            let is_earlier = |block: &BlockId| function.order[..=position].contains(block);
            let header = function.blocks[latch].successors.iter().map(|edge| edge.target).find(is_earlier);
            header.into_iter().for_each(|header| function.blocks[header].insts.insert(0, Inst::new(op::NO_UNROLL, [])));
        }
    }
}
