//! Addressing modes: what an instruction can add up by itself.

use litdiff_codegen::dag::{Op, Symbol};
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
pub(crate) struct Mode<'a> {
    pub(crate) base: Option<Matched<'a>>,
    pub(crate) index: Option<(Matched<'a>, i64)>,
    pub(crate) symbol: Option<Symbol>,
    pub(crate) offset: i64,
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

    pub(crate) fn pieces(self) -> Option<Pieces> {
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
