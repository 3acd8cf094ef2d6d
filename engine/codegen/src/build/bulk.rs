//! `memcpy`, `memmove` and `memset`: a few wide accesses, or a call.

use litdiff_ir::{self as ir, Intrinsic};
use smallvec::smallvec;

use super::{FunctionBuilder, Result};
use crate::dag::{Builder, Cond, Edge, Memory, Op, Value, Values};
use crate::{Ty, Unsupported};

/// The most stores that take the place of a call.
const MAX_STORES: usize = 8;
/// The same for a loop, on a target without a library.
const MAX_STORES_FOR_A_LOOP: usize = 64;
/// The largest size of an operation that must not become a call.
const MAX_INLINE_SIZE: u64 = 1 << 16;

impl FunctionBuilder<'_> {
    pub(super) fn bulk_memory(&self, intrinsic: Intrinsic, call: &ir::Call) -> Result<()> {
        use Intrinsic::*;
        let (b, word) = (self.b, self.b.legality.pointer_type());
        let (to, from, size, last) = (
            self.value(call.args[0])?,
            self.value(call.args[1])?,
            self.value(call.args[2])?,
            self.value(call.args[3])?,
        );
        let is_set = matches!(intrinsic, MemSet | MemSetInline | MemSetAtomic);
        let is_move = matches!(intrinsic, MemMove | MemMoveAtomic);
        let name = if is_set {
            "memset"
        } else if is_move {
            "memmove"
        } else {
            "memcpy"
        };
        let by_call = |name: &str| {
            let from = if is_set { from.zext(Ty::I32) } else { from };
            b.legality.call_runtime(b, name, Ty::VOID, &[to, from, size.zext(word)]);
        };
        if matches!(intrinsic, MemCpyAtomic | MemMoveAtomic | MemSetAtomic) {
            by_call(&format!("__llvm_{name}_element_unordered_atomic_{}", last.constant().unwrap_or(1)));
            return Ok(());
        }
        let access = |index: usize| -> Result<Memory> {
            let align = self.source.module.attributes[call.attrs.param(index)].align().map_or(1, ir::Align::bytes);
            let whole = Memory::new(Ty::VOID, align, self.pointer(call.args[index])?.1);
            Ok(Memory { volatile: last.constant() != Some(0), ..whole })
        };
        let (written, read) = (access(0)?, access(usize::from(!is_set))?);
        let must_inline = matches!(intrinsic, MemCpyInline | MemSetInline);
        let has_library = self.target.convention().is_some();
        let (to, from) = (self.pointer(call.args[0])?.0, if is_set { from } else { self.pointer(call.args[1])?.0 });
        let most = if has_library { MAX_STORES } else { MAX_STORES_FOR_A_LOOP };
        let known = size.unsigned_constant().filter(|&size| size <= MAX_INLINE_SIZE);
        let is_done = |size: u64| match is_set {
            true => self.target.fill_block(to, from, size as u32),
            false => !is_move && self.target.copy_block(to, from, size as u32),
        };
        if !written.volatile && known.is_some_and(is_done) {
            return Ok(());
        }
        match known.map(|size| chunks(b, size as u32, [written, read], u32::MAX)) {
            Some(chunks) if must_inline || chunks.len() <= most => match is_set {
                true => fill(to, written, from, &chunks),
                false => copy((to, written), (from, read), &chunks, if is_move || !has_library { most } else { 2 }),
            },
            _ if must_inline || !has_library => {
                let is_backwards = match (is_move, read.address_space == written.address_space) {
                    (false, _) => b.constant(Ty::I1, 0),
                    (true, true) => from.compare(Cond::ULt, to),
                    // Only as generic addresses can they be compared.
                    (true, false) => {
                        let generic = |address, memory: Memory| match memory.address_space {
                            0 => Ok(address),
                            space => (self.target.cast_address(address, space, 0, word))
                                .ok_or_else(|| Unsupported(format!("`memmove` in address space {space}"))),
                        };
                        generic(from, read)?.compare(Cond::ULt, generic(to, written)?)
                    }
                };
                in_a_loop((to, written), (from, (!is_set).then_some(read)), size, is_backwards);
            }
            _ => by_call(name),
        }
        Ok(())
    }
}

/// Copies, or without an access to read fills with a byte, in the widest steps that the size is a multiple of.
fn in_a_loop<'b>(to: (Value<'b>, Memory), from: (Value<'b>, Option<Memory>), size: Value<'b>, is_backwards: Value<'b>) {
    let (b, size) = (size.builder(), size.zext(to.0.ty()));
    let fits = |ty: &Ty| {
        let allows = |memory: Memory| b.legality.allows_access(memory.part(*ty, ty.bytes().into()));
        size.known().trailing_zeros() >= ty.bytes().ilog2() && allows(to.1) && from.1.is_none_or(allows)
    };
    let ty = [Ty::I128, Ty::I64, Ty::I32, Ty::I16].into_iter().find(fits).unwrap_or(Ty::I8);
    let (again, done, step) = (b.new_block(), b.new_block(), ty.bytes());
    let next_round = |offset: Value<'b>| {
        b.node(Op::BranchIf, Ty::VOID, &[offset.compare(Cond::ULt, size)], 0);
        b.end_block([Edge { target: again, args: smallvec![offset.id()] }, Edge::to(done)]);
    };
    let stride = is_backwards.select(size.like(-i64::from(step)), size.like(step.into()));
    let filler = from.1.is_none().then(|| b.splat(Ty::I8.vector(step), from.0).bitcast(ty));
    next_round(is_backwards.select(size - step, size.like(0)));
    b.start_block(again);
    let offset = b.param(size.ty());
    let read = from.1.map(|memory| (from.0 + offset.zext(from.0.ty())).load(memory.part(ty, step.into())));
    read.or(filler).map(|value| (to.0 + offset).store(value, to.1.part(ty, step.into())));
    next_round(offset + stride);
    b.start_block(done);
}

/// Copies between places that do not overlap.
pub(crate) fn copy_bytes<'b>(to: Value<'b>, from: Value<'b>, size: u32, align: u64) {
    let (b, memory) = (to.builder(), Memory::new(Ty::VOID, align, 0));
    match (u64::from(size) <= MAX_INLINE_SIZE).then(|| chunks(b, size, [memory; 2], u32::MAX)) {
        Some(chunks) if chunks.len() <= MAX_STORES => copy((to, memory), (from, memory), &chunks, 2),
        _ => _ = b.legality.call_runtime(b, "memcpy", Ty::VOID, &[to, from, to.like(size.into())]),
    }
}

/// The types and offsets of accesses, of at most `widest` bits, that cover `size` bytes. The last may overlap the one
/// before it.
pub(super) fn chunks(b: &Builder<'_>, size: u32, sides: [Memory; 2], widest: u32) -> Vec<(Ty, u64)> {
    let word = b.legality.pointer_type();
    let vectors = b.legality.legal_types().iter().copied().filter(|ty| ty.lane() == Ty::I8 && ty.size() > word.size());
    let mut types: Vec<Ty> = [Ty::I8, Ty::I16, Ty::I32, word].into_iter().chain(vectors).collect();
    types.retain(|ty| ty.size() <= widest);
    types.sort_by_key(|ty| ty.size());
    let is_allowed = |ty, at: u32| sides.iter().all(|side| b.legality.allows_access(side.part(ty, at.into())));
    let (mut chunks, mut done) = (Vec::new(), 0);
    while done < size {
        let left = size - done;
        let finishes =
            |ty: &&Ty| (left..=done).contains(&ty.bytes()) && !sides[0].volatile && is_allowed(**ty, size - ty.bytes());
        let fits = |ty: &&Ty| ty.bytes() <= left && is_allowed(**ty, done);
        let ty = *types.iter().find(finishes).or(types.iter().rfind(fits)).unwrap_or(&Ty::I8);
        done = (done + ty.bytes()).min(size);
        chunks.push((ty, u64::from(done - ty.bytes())));
    }
    chunks
}

/// Loads `batch` chunks before it stores them.
fn copy<'b>(to: (Value<'b>, Memory), from: (Value<'b>, Memory), chunks: &[(Ty, u64)], batch: usize) {
    for batch in chunks.chunks(batch) {
        let values: Values = batch.iter().map(|&(ty, at)| (from.0 + at).load(from.1.part(ty, at))).collect();
        for (value, &(ty, at)) in values.into_iter().zip(batch) {
            (to.0 + at).store(value, to.1.part(ty, at));
        }
    }
}

fn fill<'b>(to: Value<'b>, memory: Memory, byte: Value<'b>, chunks: &[(Ty, u64)]) {
    let widest = chunks.iter().map(|&(ty, _)| ty).filter(|ty| !ty.is_vector()).max_by_key(|ty| ty.bits());
    let repeated = widest.map(|ty| byte.zext(ty) * 0x0101_0101_0101_0101_i64);
    for &(ty, at) in chunks {
        let value =
            repeated.filter(|_| !ty.is_vector()).map_or_else(|| to.builder().splat(ty, byte), |word| word.resize(ty));
        (to + at).store(value, memory.part(ty, at));
    }
}
