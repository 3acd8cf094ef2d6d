//! Folds the loads that no pattern can: volatile ones, pooled constants, reloads, and those whose user gives both a
//! value and a condition.

use litdiff_codegen::mir::{Function, Inst, Opcode, Operand};

use crate::features::{Facility, Features};
use crate::select::is_displacement;
use crate::tables::op::*;
use crate::tables::{MACHINE, is_long, long_form};

/// How many instructions back a load is looked for.
const WINDOW: usize = 16;

/// For a load, each instruction on a register with the one that does the same on what is loaded.
#[rustfmt::skip]
fn memory_forms(load: Opcode) -> &'static [(Opcode, Opcode)] {
    match load {
        L => &[
            (AR, A), (SR, S), (ALR, AL), (SLR, SL), (NR, N), (OR, O), (XR, X), (MSR, MS), (ALCR, ALC), (SLBR, SLB),
            (CR, C_MEMORY), (CLR, CL_MEMORY), (DLR, DL), (DSGFR, DSGF), (AGFR, AGF), (SGFR, SGF), (ALGFR, ALGF),
            (SLGFR, SLGF), (MSGFR, MSGF), (CGFR, CGF), (CLGFR, CLGF),
        ],
        LG => &[
            (AGR, AG), (SGR, SG), (ALGR, ALG), (SLGR, SLG), (NGR, NG), (OGR, OG), (XGR, XG), (MSGR, MSG), (ALCGR, ALCG),
            (SLBGR, SLBG), (CGR, CG_MEMORY), (CLGR, CLG_MEMORY), (MLGR, MLG), (DSGR, DSG), (DLGR, DLG),
        ],
        LH => &[(AR, AH), (SR, SH), (MSR, MH), (CR, CH)],
        LGH => &[(AGR, AGH), (SGR, SGH), (MSGR, MGH), (CGR, CGH)],
        LGF => &[(AGR, AGF), (SGR, SGF), (MSGR, MSGF), (CGR, CGF)],
        LLGF => &[(ALGR, ALGF), (SLGR, SLGF), (CLGR, CLGF)],
        LE => &[(AEBR, AEB), (SEBR, SEB), (MEBR, MEB), (DEBR, DEB), (CEBR, CEB), (MAEBR, MAEB), (MSEBR, MSEB)],
        LD => &[(ADBR, ADB), (SDBR, SDB), (MDBR, MDB), (DDBR, DDB), (CDBR, CDB), (MADBR, MADB), (MSDBR, MSDB)],
        _ => &[],
    }
}

/// `user` with the address of `load` in place of its last operand.
pub(crate) fn with_memory(load: &Inst, user: &Inst, features: Features) -> Option<Inst> {
    let &(_, opcode) = memory_forms(load.opcode).iter().find(|form| form.0 == user.opcode)?;
    let exists = !matches!(opcode, AGH | SGH | MGH) || features.has(Facility::Miscellaneous2);
    let reaches = is_long(opcode) || long_form(opcode).is_some() || is_displacement(load.operands[2].imm()?, 12);
    let kept = &user.operands[..user.operands.len() - 1];
    (exists && reaches).then(|| Inst::new(opcode, kept.iter().chain(&load.operands[1..]).copied()))
}

/// While the code is in SSA form.
pub(crate) fn fuse(function: &mut Function, features: Features) {
    let uses = function.use_counts();
    let feeds_only = |source: &Inst, operand: Operand| {
        let read = operand.reg().filter(|read| read.offset == 0).and_then(|read| read.vreg.expand());
        read.is_some_and(|vreg| uses[vreg] == 1 && source.defs().any(|def| def.vreg == vreg.into()))
    };
    for block in function.blocks.values_mut() {
        for inst in std::mem::take(&mut block.insts) {
            let whole = absorb_load(&mut block.insts, &inst, features, feeds_only)
                .or_else(|| add_in_memory(&mut block.insts, &inst, feeds_only));
            block.insts.push(whole.unwrap_or(inst));
        }
    }
}

/// Takes the last access of `before` into `user`, so that accesses keep their order.
fn absorb_load(
    before: &mut Vec<Inst>,
    user: &Inst,
    features: Features,
    feeds_only: impl Fn(&Inst, Operand) -> bool,
) -> Option<Inst> {
    let is_access =
        |&at: &usize| MACHINE.instr(before[at].opcode).may_load || MACHINE.instr(before[at].opcode).has_effect();
    let at = (0..before.len()).rev().take(WINDOW).find(is_access)?;
    let fold = |user: &Inst| {
        feeds_only(&before[at], *user.operands.last()?).then(|| with_memory(&before[at], user, features))?
    };
    let whole = fold(user).or_else(|| fold(&commuted(user)?))?;
    before.remove(at);
    Some(whole)
}

fn commuted(inst: &Inst) -> Option<Inst> {
    let &[result, Operand::Reg(first), Operand::Reg(second)] = &inst.operands[..] else { return None };
    let operands = [result, second.with_role(first.role).into(), first.with_role(second.role).into()];
    MACHINE.instr(inst.opcode).is_commutable.then(|| Inst::new(inst.opcode, operands))
}

/// A load, the addition of a small number and `store` become one instruction, which sets the same condition.
fn add_in_memory(before: &mut Vec<Inst>, store: &Inst, feeds_only: impl Fn(&Inst, Operand) -> bool) -> Option<Inst> {
    let [.., load, add] = &before[..] else { return None };
    let opcode = match (load.opcode, add.opcode, store.opcode) {
        (L, AHI, ST) => ASI,
        (L, ALFI, ST) => ALSI,
        (LG, AGHI, STG) => AGSI,
        (LG, ALGFI, STG) => ALGSI,
        _ => return None,
    };
    let (number, address) = (add.operands[2].imm()?, &store.operands[1..]);
    let number = i8::try_from(if opcode == ALSI { (number as i32).into() } else { number }).ok()?;
    let is_update = load.operands[1..] == *address
        && address[2] == Operand::Imm(0)
        && feeds_only(load, add.operands[1])
        && feeds_only(add, store.operands[0]);
    is_update.then(|| {
        before.truncate(before.len() - 2);
        Inst::new(opcode, [Operand::Imm(number.into())].iter().chain(address).copied())
    })
}
