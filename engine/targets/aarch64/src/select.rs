//! The complex patterns for operands other than addresses and bit fields.

use litdiff_codegen::Ty;
use litdiff_codegen::dag::{Extension, Op};
use litdiff_codegen::mir::{Reg, Role};
use litdiff_codegen::select::Matched;
use litdiff_codegen::select::tables::{Piece, Pieces};
use litdiff_codegen::ty::sign_extend;
use smallvec::smallvec;

use crate::immediate;
use crate::modifier::ModifierKind::*;
use crate::modifier::{Modifier, ModifierKind};
use crate::tables::{class, reg};

/// Whether repeating `value` in its user saves an instruction, or at least keeps no register busy for long.
pub(crate) fn is_worth_folding(value: Matched<'_>) -> bool {
    value.has_one_use() || value.is_near()
}

fn shifted(value: Matched<'_>) -> Option<(Matched<'_>, Modifier)> {
    let (kind, sign) = match value.op() {
        Op::Shl => (Lsl, 1),
        Op::LShr => (Lsr, 1),
        Op::AShr => (Asr, 1),
        Op::RotR => (Ror, 1),
        Op::RotL => (Ror, -1),
        _ => return None,
    };
    let amount = (value.arg(1).constant()? * sign) as u8 % value.ty().bits() as u8;
    is_worth_folding(value).then_some((value.arg(0), Modifier { kind, amount }))
}

fn extended(value: Matched<'_>) -> Option<(Matched<'_>, ModifierKind)> {
    let kind = match value.op() {
        Op::ZExt => Uxtw,
        Op::SExt => Sxtw,
        Op::And => [(0xff, Uxtb), (0xffff, Uxth), (0xffff_ffff, Uxtw)]
            .into_iter()
            .find_map(|(mask, kind)| (value.arg(1).constant() == Some(mask)).then_some(kind))?,
        Op::SExtInReg => [(8, Sxtb), (16, Sxth), (32, Sxtw)]
            .into_iter()
            .find_map(|(bits, kind)| (value.imm() == bits).then_some(kind))?,
        _ => return None,
    };
    is_worth_folding(value).then(|| (value.arg(0), kind))
}

/// `value` as a register that is extended, and then shifted left by at most 4.
pub(crate) fn extended_and_shifted(value: Matched<'_>) -> Option<(Matched<'_>, Modifier)> {
    let (inner, amount) = match shifted(value) {
        Some((inner, Modifier { kind: Lsl, amount: amount @ ..=4 })) => (inner, amount),
        _ => (value, 0),
    };
    let (source, kind) = extended(inner)?;
    // A load extends for nothing.
    (source.op() != Op::Load || kind != Uxtw).then_some((source, Modifier { kind, amount }))
}

pub(crate) fn shifted_left(value: Matched<'_>) -> Option<(Matched<'_>, Modifier)> {
    shifted(value).filter(|(_, modifier)| modifier.kind == Lsl)
}

fn modified((value, modifier): (Matched<'_>, Modifier)) -> Pieces {
    smallvec![value.into(), Piece::imm(modifier.encode())]
}

fn number(value: i64) -> Pieces {
    smallvec![Piece::imm(value), Piece::NONE]
}

pub(crate) fn arithmetic_operand(value: Matched<'_>, user: Matched<'_>) -> Option<Pieces> {
    match value.constant() {
        Some(constant) => immediate::is_arithmetic(constant).then(|| number(constant)),
        None => extended_and_shifted(value).map(modified).or_else(|| shifted_operand(value, user)),
    }
}

pub(crate) fn negated_number(value: Matched<'_>, _: Matched<'_>) -> Option<Pieces> {
    value.constant()?.checked_neg().filter(|&negated| negated > 0 && immediate::is_arithmetic(negated)).map(number)
}

pub(crate) fn shifted_operand(value: Matched<'_>, _: Matched<'_>) -> Option<Pieces> {
    shifted(value).filter(|(_, modifier)| modifier.kind != Ror).map(modified)
}

pub(crate) fn rotated_operand(value: Matched<'_>, _: Matched<'_>) -> Option<Pieces> {
    shifted(value).map(modified)
}

pub(crate) fn logical_operand(value: Matched<'_>, user: Matched<'_>) -> Option<Pieces> {
    let Some(constant) = value.constant() else { return rotated_operand(value, user) };
    let ty = value.ty();
    // Where the other operand of an `and` is zero, the mask may have any bit.
    let free = if matches!(user.op(), Op::And | Op::AndFlags) { user.arg(0).known().zero as i64 } else { 0 };
    let mask =
        [constant, constant | free, constant & !free].into_iter().find(|&mask| immediate::is_logical(mask, ty.bits()));
    mask.map(|mask| number(mask & ty.mask() as i64))
}

fn zero_register(bits: u32) -> Pieces {
    let class = if bits == 64 { class::X } else { class::W };
    smallvec![Piece::Operand(Reg::physical(class, reg::ZR, Role::Use).into())]
}

pub(crate) fn or_zero(value: Matched<'_>, user: Matched<'_>) -> Option<Pieces> {
    let bits = if user.op() == Op::Store { user.memory().ty.bits() } else { value.ty().bits() };
    Some(if value.op() == Op::Constant && value.imm() == 0 { zero_register(bits) } else { smallvec![value.into()] })
}

/// A shift reads only the low bits of its amount.
pub(crate) fn shift_amount(value: Matched<'_>, user: Matched<'_>) -> Option<Pieces> {
    Some(smallvec![value.source_of_low_bits(i64::from(user.ty().bits() - 1)).into()])
}

fn word(value: Matched<'_>, extension: Extension) -> Option<Pieces> {
    let own = if extension == Extension::Zero { Uxtw } else { Sxtw };
    let source = extended(value).filter(|&(_, kind)| kind == own).map_or(value, |(source, _)| source);
    value.known().is_extended(extension, 32).then(|| smallvec![source.into()])
}

pub(crate) fn unsigned_word(value: Matched<'_>, _: Matched<'_>) -> Option<Pieces> {
    word(value, Extension::Zero)
}

pub(crate) fn signed_word(value: Matched<'_>, _: Matched<'_>) -> Option<Pieces> {
    word(value, Extension::Sign)
}

/// For a constant that a select chooses: the register that `change` turns into it, if that costs nothing.
fn changed_constant(value: Matched<'_>, select: Matched<'_>, change: fn(i64) -> i64) -> Option<Pieces> {
    let (constant, bits) = (value.constant()?, value.ty().bits());
    let other = select.arg(usize::from(select.arg(0).id() == value.id()));
    if change(0) == constant {
        return (constant != 0).then(|| zero_register(bits));
    }
    let base = other.constant().filter(|&base| base != 0)?;
    (sign_extend(change(base) as u64, bits) == constant).then(|| smallvec![other.into()])
}

fn changed(value: Matched<'_>, source: Option<Matched<'_>>) -> Option<Pieces> {
    source.filter(|_| is_worth_folding(value)).map(|source| smallvec![source.into()])
}

pub(crate) fn incremented(value: Matched<'_>, user: Matched<'_>) -> Option<Pieces> {
    let source = value.with_constant(Op::Add).and_then(|(source, step)| (step == 1).then_some(source));
    changed(value, source).or_else(|| changed_constant(value, user, |base| base.wrapping_add(1)))
}

pub(crate) fn inverted(value: Matched<'_>, user: Matched<'_>) -> Option<Pieces> {
    let source = value.with_constant(Op::Xor).and_then(|(source, mask)| (mask == -1).then_some(source));
    changed(value, source).or_else(|| changed_constant(value, user, |base| !base))
}

pub(crate) fn negative(value: Matched<'_>, user: Matched<'_>) -> Option<Pieces> {
    let source = (value.op() == Op::Sub && value.arg(0).constant() == Some(0)).then(|| value.arg(1));
    changed(value, source).or_else(|| changed_constant(value, user, i64::wrapping_neg))
}

/// The vector with lanes like those of `ty` that a scalar was taken from, and the lane.
fn source_lane(value: Matched<'_>, ty: Ty) -> Option<(Matched<'_>, u64)> {
    let vector = (value.op() == Op::ExtractLane).then(|| value.arg(0)).filter(|from| from.ty().bits() == ty.bits())?;
    Some(if vector.op() == Op::ExtractPart {
        (vector.arg(0), vector.imm() + value.imm())
    } else {
        (vector, value.imm())
    })
}

pub(crate) fn lane(value: Matched<'_>, user: Matched<'_>) -> Option<Pieces> {
    source_lane(value, user.ty()).map(|(vector, lane)| smallvec![vector.into(), Piece::imm(lane as i64)])
}

pub(crate) fn is_first_lane(value: Matched<'_>, ty: Ty) -> bool {
    source_lane(value, ty).is_some_and(|(_, lane)| lane == 0)
}

/// The 64 bits that a constant vector repeats.
pub(crate) fn repeated_word(vector: Matched<'_>) -> Option<u64> {
    let (lanes, bits) = (vector.lanes()?, vector.ty().bits());
    let join = |lanes: &[u64]| lanes.iter().zip(0..).fold(0, |word, (lane, index)| word | lane << (index * bits));
    let mut words = lanes.chunks(64 / bits as usize).map(join);
    words.next().filter(|&first| words.all(|word| word == first))
}
