//! Addressing modes: what an instruction can add up and read by itself.

use litdiff_codegen::Ty;
use litdiff_codegen::dag::{Base, Op, Symbol};
use litdiff_codegen::select::Matched;
use litdiff_codegen::select::tables::{Piece, Pieces};
use smallvec::smallvec;

/// The small code model keeps this much room between the last symbol and the 2 GiB limit.
const MAX_SYMBOL_OFFSET: i32 = 1 << 24;
/// How deep a sum is searched.
const MAX_DEPTH: u32 = 5;

/// Whether the symbol's address fits an immediate.
pub(crate) fn is_absolute(n: Matched<'_>, symbol: Symbol) -> bool {
    !n.source().is_pic && !symbol.is_on_stack() && is_near(symbol) && n.is_direct(symbol)
}

/// Whether the symbol with its offset is within reach of 32 bits.
pub(crate) fn is_near(symbol: Symbol) -> bool {
    symbol.offset.unsigned_abs() < MAX_SYMBOL_OFFSET as u32
}

/// `symbol + offset + base + index * scale`.
#[derive(Clone, Copy, Default)]
struct Mode<'a> {
    base: Option<Matched<'a>>,
    index: Option<(Matched<'a>, i64)>,
    symbol: Option<Symbol>,
    offset: i64,
}

impl<'a> Mode<'a> {
    fn with(self, term: Matched<'a>, depth: u32) -> Option<Self> {
        self.with_parts_of(term, depth).or_else(|| self.with_register(term))
    }

    fn with_parts_of(self, term: Matched<'a>, depth: u32) -> Option<Self> {
        let factor = || term.arg(1).constant();
        match term.op() {
            Op::Constant => self.with_offset(term.imm() as i64, term),
            Op::Address if self.symbol.is_none() => Mode { symbol: term.symbol(), ..self }.checked(term),
            _ if depth == MAX_DEPTH => None,
            // From another block only an offset is taken, which keeps no more registers alive.
            Op::Add if !term.is_near() => self.with(term.arg(0), MAX_DEPTH)?.with_offset(factor()?, term),
            _ if !term.is_near() => None,
            Op::Shl => self.with_scaled(term.arg(0), 1 << factor().filter(|shift| (1..=3).contains(shift))?),
            Op::Mul if self.base.is_none() => {
                let scale = factor().filter(|factor| matches!(factor, 3 | 5 | 9))? - 1;
                Mode { base: Some(term.arg(0)), index: self.index.is_none().then_some((term.arg(0), scale)), ..self }
                    .checked(term)
                    .filter(|_| self.index.is_none())
            }
            Op::Add | Op::Or if is_sum(term) => {
                let (x, y) = (term.arg(0), term.arg(1));
                // A sum of registers that is made anyway is one register, where its terms would keep two alive.
                let is_kept =
                    depth > 0 && !term.has_one_use() && y.constant().is_none() && !is_symbol(x) && !is_symbol(y);
                let both = |first, second| self.with(first, depth + 1)?.with(second, depth + 1);
                let plainly = || self.with_register(x)?.with(y, MAX_DEPTH);
                if is_kept { None } else { both(x, y).or_else(|| both(y, x)).or_else(plainly) }
            }
            _ => None,
        }
    }

    fn with_offset(self, offset: i64, near: Matched<'a>) -> Option<Self> {
        Mode { offset: self.offset.checked_add(offset)?, ..self }.checked(near)
    }

    fn with_scaled(self, index: Matched<'a>, scale: i64) -> Option<Self> {
        let scaled =
            |index| Mode { index: Some((index, scale)), ..self }.checked(index).filter(|_| self.index.is_none());
        let (inner, offset) = if index.is_near() && index.has_one_use() { index.base_and_offset() } else { (index, 0) };
        let folded = || scaled(inner)?.with_offset(offset.checked_mul(scale)?, index);
        folded().or_else(|| scaled(index))
    }

    fn with_register(self, term: Matched<'a>) -> Option<Self> {
        let as_base = || Mode { base: Some(term), ..self }.checked(term).filter(|_| self.base.is_none());
        as_base().or_else(|| Mode { index: Some((term, 1)), ..self }.checked(term).filter(|_| self.index.is_none()))
    }

    /// This mode, if an instruction can have it.
    fn checked(self, n: Matched<'a>) -> Option<Self> {
        let Some(symbol) = self.symbol else { return i32::try_from(self.offset).is_ok().then_some(self) };
        let symbol = symbol.plus(self.offset).filter(|&symbol| is_near(symbol))?;
        let is_valid = match (self.base, self.index) {
            // The stack or frame pointer will be the base.
            (base, _) if symbol.is_on_stack() => base.is_none(),
            (None, None) => n.is_direct(symbol),
            _ => is_absolute(n, symbol),
        };
        is_valid.then_some(self)
    }

    fn pieces(self) -> Option<Pieces> {
        let (base, index) = match (self.base, self.index) {
            // An index without a base costs four bytes of displacement.
            (None, Some((index, 2))) if self.symbol.is_none() => (Some(index), Some((index, 1))),
            registers => registers,
        };
        let displacement = match self.symbol {
            Some(symbol) => symbol.plus(self.offset)?.into(),
            None => Piece::imm(self.offset),
        };
        let register = |node: Option<Matched<'_>>| node.map_or(Piece::NONE, Piece::from);
        let scale = Piece::imm(index.map_or(1, |(_, scale)| scale));
        Some(smallvec![register(base), register(index.map(|(index, _)| index)), scale, displacement])
    }
}

fn is_symbol(n: Matched<'_>) -> bool {
    n.op() == Op::Address
}

/// Whether it is an addition, or an `or` that carries nowhere.
fn is_sum(n: Matched<'_>) -> bool {
    n.op() == Op::Add || n.arg(0).known().max() & n.arg(1).known().max() == 0
}

pub(crate) fn address(pointer: Matched<'_>, _: Matched<'_>) -> Option<Pieces> {
    Mode::default().with(pointer, 0)?.pieces()
}

/// What `lea` computes in place of `root`. A plain `or` or shift is left to its own instruction.
pub(crate) fn sum(_: Matched<'_>, root: Matched<'_>) -> Option<Pieces> {
    let plainly = || Mode::default().with_register(root.arg(0))?.with_register(root.arg(1));
    let mode = Mode::default().with_parts_of(root, 0).or_else(|| plainly().filter(|_| root.op() == Op::Add))?;
    let is_register = |operand: Matched<'_>| {
        [mode.base, mode.index.map(|(index, _)| index)].iter().flatten().any(|n| n.id() == operand.id())
    };
    let is_plain =
        (0..2).map(|index| root.arg(index)).all(|operand| is_register(operand) || operand.constant().is_some());
    if root.op() == Op::Or && is_plain { None } else { mode.pieces() }
}

fn in_pool(symbol: Symbol) -> Option<Pieces> {
    Mode { symbol: Some(symbol), ..Mode::default() }.pieces()
}

/// What lies under the casts, if the root may do without them.
fn without_casts(n: Matched<'_>) -> Matched<'_> {
    match n.op() {
        Op::Bitcast if n.can_fold() || n.arg(0).is_constant_vector() => without_casts(n.arg(0)),
        _ => n,
    }
}

/// The address of a load that the root may do itself.
fn loaded(n: Matched<'_>) -> Option<Pieces> {
    (n.op() == Op::Load && n.memory().extension.is_none() && n.can_fold()).then(|| address(n.arg(0), n))?
}

/// Whether a load or store is aligned to its size.
pub(crate) fn is_aligned(access: Matched<'_>) -> bool {
    let (pointer, offset) = access.arg(usize::from(access.op() == Op::Store)).base_and_offset();
    let symbol = pointer
        .symbol()
        .and_then(|symbol| symbol.plus(offset))
        .filter(|symbol| !matches!(symbol.base, Base::Runtime(_)));
    access.memory().align.max(symbol.map_or(1, |symbol| access.alignment_of(symbol)))
        >= access.memory().ty.bytes().into()
}

/// A constant, unless one instruction makes it from nothing.
fn pooled_constant(n: Matched<'_>) -> Option<Pieces> {
    let is_trivial = n.splat_bits().is_some_and(|bits| bits == 0 || n.ty().is_vector() && bits == n.ty().mask());
    if is_trivial || n.op() == Op::Constant { None } else { in_pool(n.pooled()?) }
}

/// The last source of a SIMD instruction.
pub(crate) fn memory(value: Matched<'_>, _: Matched<'_>) -> Option<Pieces> {
    let source = without_casts(value);
    if source.op() == Op::Load { loaded(source) } else { pooled_constant(source) }
}

/// The same for SSE, which faults on a vector that is not aligned.
pub(crate) fn aligned_memory(value: Matched<'_>, user: Matched<'_>) -> Option<Pieces> {
    let source = without_casts(value);
    memory(value, user).filter(|_| source.op() != Op::Load || is_aligned(source))
}

/// A float, and then the address of the mask that changes its sign as `user` asks.
pub(crate) fn with_sign_mask(value: Matched<'_>, user: Matched<'_>) -> Option<Pieces> {
    let (ty, sign) = (value.ty(), 1 << (value.ty().bits() - 1));
    let lanes = vec![if user.op() == Op::FNeg { sign } else { sign - 1 }; (ty.size().max(128) / ty.bits()) as usize];
    Some([value.into()].into_iter().chain(in_pool(value.pool(&lanes, ty.bits() as u8 / 8))?).collect())
}

pub(crate) fn broadcast(value: Matched<'_>, _: Matched<'_>) -> Option<Pieces> {
    let (source, bits) = (without_casts(value), value.ty().bits());
    if source.op() == Op::Splat && source.can_fold() && [source, source.arg(0)].iter().all(|n| n.ty().bits() == bits) {
        return loaded(source.arg(0));
    }
    let lane =
        source.splat_bits().filter(|&lane| source.ty().bits() == bits && lane != 0 && lane != source.ty().mask())?;
    in_pool(value.pool(&[lane], bits as u8 / 8))
}

/// The source of an instruction that reads only as many lanes as `user` has.
pub(crate) fn low_lanes_in_memory(value: Matched<'_>, user: Matched<'_>) -> Option<Pieces> {
    let mut source = without_casts(value);
    if source.op() == Op::FirstLane && source.can_fold() && source.arg(0).ty().bits() == source.ty().bits() {
        source = source.arg(0);
    } else if source.op() == Op::FirstLane && source.can_fold() {
        return None;
    }
    reads_part(source, value.ty().lane().vector(user.ty().lanes()))
}

/// The lane that `user` inserts.
pub(crate) fn lane_in_memory(value: Matched<'_>, user: Matched<'_>) -> Option<Pieces> {
    let is_extension = matches!(value.op(), Op::AnyExt | Op::ZExt) && value.can_fold();
    reads_part(if is_extension { value.arg(0) } else { value }, user.ty().lane())
}

/// The address of a load whose first bytes hold a `ty`, which is all that the root needs of it.
fn reads_part(n: Matched<'_>, ty: Ty) -> Option<Pieces> {
    (n.op() == Op::Load && n.can_fold() && n.memory().ty.size() >= ty.size()).then(|| address(n.arg(0), n))?
}
