//! Lets one instruction do the work of two, while the code is in SSA form.

use litdiff_codegen::dag::Cond;
use litdiff_codegen::mir::{Class, Function, Inst, Opcode, Operand, Reg, Role, VReg};
use litdiff_ir::SecondaryMap;

use crate::select::{change_condition, condition};
use crate::tables::{self, MACHINE, class, op};

/// How many instructions back a partner is looked for.
const WINDOW: usize = 32;

pub(crate) fn fuse(function: &mut Function) {
    // A result arrives in its fixed register, but need not stay there.
    function.vregs.values_mut().for_each(|class| *class = unfixed(*class));
    let uses = Uses::new(function);
    let mut has_waste = false;
    for id in function.order.clone() {
        let (mut insts, mut sets_truth) = (std::mem::take(&mut function.blocks[id].insts), false);
        for at in 0..insts.len() {
            share_results(&mut insts, at, &uses);
            count_in_memory(&mut insts, at, &uses);
            reuse_exchange_flags(&mut insts, at);
            absorb_blend(&mut insts, at, &uses);
            absorb_intersection(&mut insts, at, &uses);
            overwrite_dying_operand(&mut insts[at], &uses);
            sets_truth |= insts[at].opcode == op::SETCC;
            has_waste |= may_be_dead(&insts[at], &uses);
        }
        for at in (0..if sets_truth { insts.len() } else { 0 }).rev() {
            clear_before_compare(function, &mut insts, at, &uses);
        }
        function.blocks[id].insts = insts;
    }
    if has_waste {
        function.remove_dead_code();
    }
}

/// Whether nothing reads its first result, or it is what remains of an instruction that was fused.
fn may_be_dead(inst: &Inst, uses: &Uses) -> bool {
    match inst.operands.first() {
        Some(&Operand::Reg(first)) => uses.count(first) == 0,
        _ => inst.opcode == Opcode::DEFINE,
    }
}

fn unfixed(class: Class) -> Class {
    match class {
        class::A8 | class::D8 => class::GR8,
        class::A16 | class::D16 => class::GR16,
        class::A32 | class::D32 => class::GR32,
        class::A64 | class::D64 => class::GR64,
        other => other,
    }
}

/// How often each virtual register is read.
struct Uses(SecondaryMap<VReg, u32>);

impl Uses {
    fn new(function: &Function) -> Uses {
        Uses(function.use_counts())
    }

    fn count(&self, reg: Reg) -> u32 {
        reg.vreg.expand().map_or(0, |vreg| self.0[vreg])
    }

    fn is_single(&self, reg: Reg) -> bool {
        self.count(reg) == 1
    }
}

/// For an instruction that computes one of two results that belong together: the one that gives the first and then the
/// second, which of the two it is, and its operands.
fn half_of_pair(inst: &Inst) -> Option<(Opcode, usize, [Reg; 2])> {
    let (pair, half) = match inst.opcode {
        op::DIV32Q | op::DIV64Q | op::IDIV32Q | op::IDIV64Q | op::MULH64 | op::IMULH64 => (inst.opcode, 0),
        op::DIV32R => (op::DIV32Q, 1),
        op::DIV64R => (op::DIV64Q, 1),
        op::IDIV32R => (op::IDIV32Q, 1),
        op::IDIV64R => (op::IDIV64Q, 1),
        op::IMUL64RR => (op::IMUL64RR, 1),
        _ => return None,
    };
    Some((pair, half, [inst.uses().next()?, inst.uses().last()?]))
}

/// A quotient and its remainder, or both halves of a product.
fn share_results(insts: &mut [Inst], at: usize, uses: &Uses) -> Option<()> {
    let (pair, half, operands) = half_of_pair(&insts[at])?;
    let is_partner = |&earlier: &usize| {
        let Some((other, other_half, others)) = half_of_pair(&insts[earlier]) else { return false };
        let is_product = |opcode| matches!(opcode, op::MULH64 | op::IMULH64 | op::IMUL64RR);
        let ([x, y], others) = (operands.map(|reg| reg.vreg), others.map(|reg| reg.vreg));
        let is_alike = if is_product(pair) { is_product(other) } else { other == pair };
        let has_room = insts[earlier].defs().skip(1).all(|second| uses.count(second) == 0);
        is_alike && has_room && other_half != half && (others == [x, y] || is_product(pair) && others == [y, x])
    };
    let earlier = (at.saturating_sub(WINDOW)..at).rev().find(is_partner)?;
    // Only the lower half's own instruction sets the flags for it.
    if [earlier, at].into_iter().any(|index| sets_flags_for_use(&insts[index + 1..])) {
        return None;
    }
    if insts[earlier].opcode == op::IMUL64RR {
        insts.swap(earlier, at);
    }
    let vreg = insts[at].defs().next()?.vreg;
    let spare = insts[earlier].operands[1].reg()?;
    insts[earlier].operands[1] = Reg { vreg, ..spare }.into();
    insts[at] = Inst::new(Opcode::DEFINE, []);
    Some(())
}

/// Whether the flags are read in `rest` before they are written.
fn sets_flags_for_use(rest: &[Inst]) -> bool {
    let mut descs = rest.iter().map(|inst| MACHINE.instr(inst.opcode));
    descs.find(|desc| !desc.uses.is_empty() || !desc.defs.is_empty()).is_some_and(|desc| !desc.uses.is_empty())
}

/// A register that is cleared before a compare needs no extension after `set`, which takes that off the critical path.
fn clear_before_compare(function: &mut Function, insts: &mut [Inst], at: usize, uses: &Uses) -> Option<()> {
    let [.., compare, set, extend] = &insts[..=at] else { return None };
    let (op::SETCC, op::MOVZX32_8RR) = (set.opcode, extend.opcode) else { return None };
    let (flag, desc) = (extend.uses().next()?, MACHINE.instr(compare.opcode));
    if set.defs().next()?.vreg != flag.vreg || !uses.is_single(flag) || desc.defs.is_empty() || !desc.uses.is_empty() {
        return None;
    }
    // Clearing would stand between a test and the instruction that may make it needless.
    let is_test = matches!(compare.opcode, op::TEST8RR | op::TEST16RR | op::TEST32RR | op::TEST64RR);
    if is_test && insts[..at - 2].last().is_some_and(|source| tables::tests_result(source.opcode)) {
        return None;
    }
    let zero = function.new_reg(class::GR32);
    let set = Inst::new(op::SETCC32, [extend.operands[0], zero.with_role(Role::Tied(0)).into(), set.operands[1]]);
    let clear = Inst::new(op::MOV32RI, [zero.with_role(Role::Def).into(), Operand::Imm(0)]);
    (insts[at], insts[at - 1]) = (set, std::mem::replace(&mut insts[at - 2], clear));
    Some(())
}

/// A count that is loaded, changed by one, stored and then tested, as a reference count is.
fn count_in_memory(insts: &mut [Inst], at: usize, uses: &Uses) -> Option<()> {
    let [.., load, sum, store, test] = &insts[..=at] else { return None };
    let [increment, decrement] = match [load, sum, store, test].map(|inst| inst.opcode) {
        [op::MOV32RM, op::LEA32, op::MOV32MR, op::TEST32RR] => [op::INC32M, op::DEC32M],
        [op::MOV64RM, op::LEA64, op::MOV64MR, op::TEST64RR] => [op::INC64M, op::DEC64M],
        _ => return None,
    };
    let [Operand::Reg(new), Operand::Reg(base), Operand::Imm(_), _, Operand::Imm(step @ (1 | -1))] = sum.operands[..]
    else {
        return None;
    };
    let (old, address) = (load.defs().next()?, &load.operands[1..]);
    let are_connected = old.vreg == base.vreg && test.uses().chain(store.uses().last()).all(|reg| reg.vreg == new.vreg);
    let are_private = uses.is_single(old) && uses.count(new) == 3;
    if are_connected && are_private && store.operands.starts_with(address) && asks_only_equality(&insts[at + 1..]) {
        insts[at] = Inst::new(if step == 1 { increment } else { decrement }, address.iter().copied());
        insts[at - 3..at].fill(Inst::new(Opcode::DEFINE, []));
    }
    Some(())
}

/// Whether `rest` reads only the zero flag before the flags are set again.
fn asks_only_equality(rest: &[Inst]) -> bool {
    let last = rest.iter().position(|inst| !MACHINE.instr(inst.opcode).defs.is_empty());
    let span = &rest[..last.map_or(rest.len(), |last| last + 1)];
    let mut readers = span.iter().filter(|inst| !MACHINE.instr(inst.opcode).uses.is_empty());
    readers.all(|inst| condition(inst).is_some_and(Cond::is_equality))
}

/// `cmpxchg` has already compared the old value with the expected one.
fn reuse_exchange_flags(insts: &mut [Inst], at: usize) -> Option<()> {
    let exchange = match insts[at].opcode {
        op::CMP8RR => op::CMPXCHG8,
        op::CMP16RR => op::CMPXCHG16,
        op::CMP32RR => op::CMPXCHG32,
        op::CMP64RR => op::CMPXCHG64,
        _ => return None,
    };
    let sets_flags = |inst: &&Inst| !MACHINE.instr(inst.opcode).defs.is_empty();
    let earlier =
        insts[at.saturating_sub(WINDOW)..at].iter().rfind(sets_flags).filter(|inst| inst.opcode == exchange)?;
    let compared = |inst: &Inst| inst.regs().take(2).map(|reg| reg.vreg).collect::<Vec<_>>();
    // It subtracts them the other way round, so only equality carries over.
    if compared(earlier) == compared(&insts[at]) && asks_only_equality(&insts[at + 1..]) {
        insts[at] = Inst::new(Opcode::DEFINE, []);
    }
    Some(())
}

/// A blend whose chosen value nothing else reads becomes a mask on the instruction that computes it.
fn absorb_blend(insts: &mut [Inst], at: usize, uses: &Uses) -> Option<()> {
    let blend = Some(&insts[at]).filter(|inst| tables::selects(inst.opcode))?;
    let (kind, mask, chosen) = (tables::blend_of(blend.opcode), blend.operands[1].reg()?, blend.operands[2].reg()?);
    let kept = blend.operands.get(3).and_then(Operand::reg);
    let takes_mask = |opcode| tables::blend_of(opcode) == kind && !tables::selects(opcode);
    move_under_mask(insts, at, Some(chosen).filter(|&chosen| uses.is_single(chosen))?, mask, takes_mask)?;
    insts[at].operands.extend(kept.map(|kept| kept.with_role(Role::Tied(0)).into()));
    Some(())
}

/// The intersection of a compare with a mask is a compare under that mask.
fn absorb_intersection(insts: &mut [Inst], at: usize, uses: &Uses) -> Option<()> {
    let (op::K16AND | op::K64AND, &[_, Operand::Reg(x), Operand::Reg(y)]) = (insts[at].opcode, &insts[at].operands[..])
    else {
        return None;
    };
    let mut orders = [(y, x), (x, y)].into_iter().filter(|&(compared, _)| uses.is_single(compared));
    orders.find_map(|(compared, mask)| move_under_mask(insts, at, compared, mask, tables::gives_mask))
}

/// Replaces the instruction at `at` by the earlier one that computes `value`, under `mask`.
fn move_under_mask(
    insts: &mut [Inst],
    at: usize,
    value: Reg,
    mask: Reg,
    takes_mask: impl Fn(Opcode) -> bool,
) -> Option<()> {
    let is_source = |&earlier: &usize| insts[earlier].defs().any(|def| def.vreg == value.vreg);
    let earlier = (at.saturating_sub(WINDOW)..at).rev().find(is_source)?;
    let mut masked = insts[earlier].clone();
    let desc = MACHINE.instr(masked.opcode);
    let passes_write = desc.may_load && insts[earlier..at].iter().any(|inst| MACHINE.instr(inst.opcode).has_effect());
    // A cast or a part of the value has other lanes.
    let is_whole = masked.defs().all(|def| MACHINE.class(def.class).bytes == MACHINE.class(value.class).bytes);
    if masked.operands.len() != desc.operands.len() || passes_write || !is_whole || !takes_mask(masked.opcode) {
        return None;
    }
    masked.operands[0] = Reg { vreg: insts[at].defs().next()?.vreg, ..masked.operands[0].reg()? }.into();
    masked.operands.push(Reg { class: class::WRITEMASK, ..mask }.into());
    (insts[earlier], insts[at]) = (Inst::new(Opcode::DEFINE, []), masked);
    Some(())
}

/// A conditional move can overwrite either value, if its condition is turned round.
fn overwrite_dying_operand(inst: &mut Inst, uses: &Uses) {
    if tables::is_conditional(inst.opcode)
        && let [_, Operand::Reg(kept), Operand::Reg(moved), _] = inst.operands[..]
        && !uses.is_single(kept)
        && uses.is_single(moved)
        && change_condition(inst, Cond::inverse)
    {
        inst.operands[1] = moved.with_role(kept.role).into();
        inst.operands[2] = kept.with_role(moved.role).into();
    }
}
