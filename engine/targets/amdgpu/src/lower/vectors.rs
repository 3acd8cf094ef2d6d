//! Vectors are computed lane by lane, or on GFX9 in pairs of 16 bits. In memory and across casts they are dwords.

use litdiff_codegen::Ty;
use litdiff_codegen::dag::{Expr, Op, Value, Values};
use litdiff_codegen::legalize::{Action, perform};

/// The widest access of a vector instruction.
const MAX_DWORDS: u32 = 4;

fn has_whole_bytes(ty: Ty) -> bool {
    ty.is_vector() && matches!(ty.bits(), 8 | 16 | 32 | 64)
}

/// The dwords of an integer whose width is a power of two.
pub(crate) fn dwords_of(integer: Value<'_>) -> Values<'_> {
    if integer.bits() <= 32 {
        return smallvec::smallvec![integer.resize(Ty::I32)];
    }
    let (low, high) = integer.halves();
    dwords_of(low).into_iter().chain(dwords_of(high)).collect()
}

/// An integer whose width is a power of two, and which starts with these.
pub(crate) fn integer_of<'b>(dwords: &[Value<'b>]) -> Value<'b> {
    let [first, _, ..] = dwords else { return dwords[0] };
    let mut padded = Values::from_slice(dwords);
    padded.resize(dwords.len().next_power_of_two(), first.builder().undef(Ty::I32));
    let (low, high) = padded.split_at(padded.len() / 2);
    integer_of(low).join(integer_of(high))
}

/// The vector that the low bits of an integer hold.
pub(crate) fn from_integer(integer: Value<'_>, ty: Ty) -> Option<Value<'_>> {
    let whole = || integer.resize(Ty::int(integer.bits().next_power_of_two()));
    has_whole_bytes(ty).then(|| unpack(&dwords_of(whole()), ty))
}

/// The vector that these hold as memory would.
pub(crate) fn unpack<'b>(dwords: &[Value<'b>], ty: Ty) -> Value<'b> {
    let (b, lane, pair) = (dwords[0].builder(), ty.lane(), ty.vector(2));
    b.vector(ty, |index| {
        let (dwords, shift) = (&dwords[(index * ty.bits() / 32) as usize..], index * ty.bits() % 32);
        match ty.bits() {
            16 if b.legality.has_type(pair) => dwords[0].bitcast(pair).lane(index % 2),
            64 => dwords[0].join(dwords[1]).bitcast(lane),
            _ => dwords[0].lshr(shift).resize(lane.as_int()).bitcast(lane),
        }
    })
}

/// The inverse of [`unpack`], with garbage after the last lane.
pub(crate) fn pack<'b>(vector: Value<'b>) -> Values<'b> {
    let (b, ty) = (vector.builder(), vector.ty());
    let lanes: Values = (0..ty.lanes()).map(|index| vector.lane(index)).collect();
    if ty.bits() >= 32 {
        return lanes.iter().flat_map(|lane| dwords_of(lane.as_int())).collect();
    }
    let dword = |lanes: &[Value<'b>]| match lanes {
        &[low, high] if ty.bits() == 16 && b.legality.has_type(ty.vector(2)) => {
            b.node(Op::BuildVector, ty.vector(2), &[low, high], 0).bitcast(Ty::I32)
        }
        _ => pack_dword(lanes),
    };
    lanes.chunks(32 / ty.bits() as usize).map(dword).collect()
}

fn pack_dword<'b>(lanes: &[Value<'b>]) -> Value<'b> {
    let (b, bits) = (lanes[0].builder(), lanes[0].bits());
    let defined = || lanes.iter().zip((0..).step_by(bits as usize)).filter(|(lane, _)| !lane.is_undef());
    // The dword in which a lane already lies where it must.
    let origin = |(lane, shift): (&Value<'b>, u32)| {
        let wide = lane.as_int().resize(Ty::I32);
        let (dword, own) = wide.with_constant(Op::LShr).filter(|_| shift > 0).unwrap_or((wide, 0));
        (own == shift.into()).then_some(dword)
    };
    match defined().next().map(origin) {
        None => b.undef(Ty::I32),
        Some(Some(dword)) if defined().all(|lane| origin(lane) == Some(dword)) => dword,
        _ => defined()
            .fold(b.constant(Ty::I32, 0), |dword, (lane, shift)| dword | lane.as_int().zext(Ty::I32).shl(shift)),
    }
}

/// For an operation with an illegal type. Under the legacy conventions, memory is reached lane by lane.
pub(crate) fn lower<'b>(e: Expr<'_, 'b>, is_legacy: bool) -> Option<Value<'b>> {
    let x = *e.args.first()?;
    let is_carried = |ty: Ty| has_whole_bytes(ty) && ty.lanes() > 1 && !is_legacy;
    match e.op {
        Op::Load if is_carried(e.ty) => Some(load(e, x)),
        Op::Store if is_carried(x.ty()) => store(e, x, e.args[1]),
        Op::Bitcast if e.types().any(has_whole_bytes) && e.ty.size() >= 16 => {
            let is_plain = |ty: Ty| has_whole_bytes(ty) || !ty.is_vector() && ty.bits().is_power_of_two();
            let dwords =
                e.types().all(is_plain).then(|| if x.ty().is_vector() { pack(x) } else { dwords_of(x.as_int()) })?;
            Some(if e.ty.is_vector() {
                unpack(&dwords, e.ty)
            } else {
                integer_of(&dwords).resize(e.ty.as_int()).bitcast(e.ty)
            })
        }
        Op::ExtractAt if is_in_one_register(x.ty()) => {
            let shift = e.args[1].resize(Ty::I32) * x.bits();
            Some(integer_of(&pack(x)).lshr(shift).resize(e.ty.as_int()).bitcast(e.ty))
        }
        Op::InsertAt if is_in_one_register(e.ty) => {
            let (old, new) = (integer_of(&pack(x)), integer_of(&pack(e.builder.splat(e.ty, e.args[1]))));
            let mask = e.builder.low_mask(old.ty(), x.bits()).shl(e.args[2].resize(Ty::I32) * x.bits());
            from_integer(mask & new | !mask & old, e.ty)
        }
        // An index that needs more bits names no lane.
        Op::ExtractAt | Op::InsertAt if e.args[e.args.len() - 1].bits() > 32 => {
            let (index, rest) = e.args.split_last()?;
            Some(e.redo(e.ty, &[rest, &[index.resize(Ty::I32)]].concat()))
        }
        Op::Select if has_whole_bytes(e.ty) && e.ty.bits() < 32 => {
            let (then, otherwise) = (pack(e.args[1]), pack(e.args[2]));
            Some(unpack(
                &then.iter().zip(otherwise).map(|(&then, otherwise)| x.select(then, otherwise)).collect::<Values>(),
                e.ty,
            ))
        }
        op if op.is_logic() && has_whole_bytes(e.ty) && e.ty.bits() < 32 => {
            let (first, second) = (pack(x), pack(e.args[1]));
            Some(unpack(
                &first.iter().zip(second).map(|(first, second)| first.binary(op, second)).collect::<Values>(),
                e.ty,
            ))
        }
        Op::FNeg | Op::FAbs if e.ty.is_vector() && e.ty.bits() == 16 => {
            let change =
                |dword: Value<'b>| if e.op == Op::FNeg { dword ^ 0x8000_8000_u32 } else { dword & 0x7fff_7fff };
            Some(unpack(&pack(x).into_iter().map(change).collect::<Values>(), e.ty))
        }
        _ if !e.info().lanewise || !x.ty().is_vector() => None,
        _ if e.ty.lanes() > 2
            && e.ty.bits() == 16
            && e.types().all(|ty| ty == e.ty)
            && e.builder.legality.has_type(e.ty.vector(2)) =>
        {
            Some(in_pairs(e))
        }
        // Each lane on its own, which is what that action does with a vector.
        _ if e.types().any(Ty::is_float) && e.op != Op::Freeze => perform(e, Action::Libcall),
        _ => None,
    }
}

fn is_in_one_register(ty: Ty) -> bool {
    has_whole_bytes(ty) && ty.bits() < 32 && ty.size() <= 64
}

fn in_pairs<'b>(e: Expr<'_, 'b>) -> Value<'b> {
    let (b, pair) = (e.builder, e.ty.vector(2));
    let of = |vector: Value<'b>, first: u32| {
        b.vector(
            pair,
            |lane| if first + lane < e.ty.lanes() { vector.lane(first + lane) } else { b.undef(pair.lane()) },
        )
    };
    let operate = |first: u32| match first + 1 < e.ty.lanes() {
        true => e.redo(pair, &e.args.iter().map(|&arg| of(arg, first)).collect::<Values>()),
        false => e.redo(pair.lane(), &e.args.iter().map(|arg| arg.lane(first)).collect::<Values>()),
    };
    let parts: Values = (0..e.ty.lanes()).step_by(2).map(operate).collect();
    b.vector(e.ty, |lane| match parts[lane as usize / 2] {
        part if part.ty().is_vector() => part.lane(lane % 2),
        last => last,
    })
}

/// The type and the offset of each access to a vector whose size is a power of two.
fn accesses(ty: Ty) -> impl Iterator<Item = (Ty, u64)> {
    let piece = if ty.size() <= 32 { Ty::int(ty.size()) } else { Ty::I32.vector((ty.size() / 32).min(MAX_DWORDS)) };
    (0..ty.bytes().into()).step_by(piece.bytes() as usize).map(move |offset| (piece, offset))
}

fn load<'b>(e: Expr<'_, 'b>, address: Value<'b>) -> Value<'b> {
    let pieces = accesses(e.ty).map(|(ty, offset)| (address + offset).load(e.memory().part(ty, offset)));
    let dwords = pieces.flat_map(|piece| if piece.ty().is_vector() { pack(piece) } else { dwords_of(piece) });
    unpack(&dwords.collect::<Values>(), e.ty)
}

fn store<'b>(e: Expr<'_, 'b>, value: Value<'b>, address: Value<'b>) -> Option<Value<'b>> {
    let dwords = pack(value);
    let stores = accesses(value.ty()).zip(dwords.chunks(MAX_DWORDS as usize)).map(|((ty, offset), dwords)| {
        let piece = if ty.is_vector() { unpack(dwords, ty) } else { dwords[0].resize(ty) };
        (address + offset).store(piece, e.memory().part(ty, offset))
    });
    stores.collect::<Values>().pop()
}
