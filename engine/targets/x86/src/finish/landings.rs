//! Indirect branch tracking: with it, the processor faults on an indirect jump or call that does not land on `endbr64`.

use litdiff_codegen::Source;
use litdiff_codegen::mir::{Function, Inst};
use litdiff_ir::{Attr, Module};

use crate::tables::{MACHINE, op};

/// The module flags, in the order of their bits in the note that tells the loader of them.
const PROTECTIONS: [&str; 2] = ["cf-protection-branch", "cf-protection-return"];

fn protections(module: &Module) -> u32 {
    PROTECTIONS.iter().zip(0..).map(|(name, bit)| u32::from(module.flag(name).is_some()) << bit).sum()
}

/// A `GNU_PROPERTY_X86_FEATURE_1_AND`, if the module asks for any protection.
pub(crate) fn property_note(module: &Module) -> Option<String> {
    let bits = Some(protections(module)).filter(|&bits| bits != 0)?;
    Some(format!(
        "\t.section\t.note.gnu.property,\"a\",@note\n\t.p2align\t3, 0x0\n\t.long\t4\n\t.long\t16\n\t.long\t5\n\
         \t.asciz\t\"GNU\"\n\t.long\t3221225474\n\t.long\t4\n\t.long\t{bits}\n\t.p2align\t3, 0x0\n"
    ))
}

pub(super) fn mark(function: &mut Function, source: Source<'_>) {
    if protections(source.module) & 1 == 0 {
        return;
    }
    let jumps = function
        .blocks
        .values()
        .filter(|block| matches!(block.insts.last(), Some(Inst { opcode: op::JMPR | op::JMPM, .. })));
    let mut landings: Vec<_> = jumps.flat_map(|block| &block.successors).map(|edge| edge.target).collect();
    landings.extend((!source.attributes().has(Attr::NoCfCheck)).then_some(function.order[0]));
    landings.sort_unstable();
    let returns_twice = function.annex.returns_twice;
    for (id, block) in &mut function.blocks {
        let landing = |is_needed: bool| is_needed.then(|| Inst::new(op::ENDBR64, []));
        let insts = std::mem::take(&mut block.insts).into_iter().flat_map(|inst| {
            let after = landing(returns_twice && MACHINE.instr(inst.opcode).is_call);
            [inst].into_iter().chain(after)
        });
        block.insts = landing(landings.binary_search(&id).is_ok()).into_iter().chain(insts).collect();
    }
}
