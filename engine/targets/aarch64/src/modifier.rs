//! The shifts and extensions that an instruction applies to an operand.

use ModifierKind::*;

/// What happens to a register on its way into an instruction.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Modifier {
    pub(crate) kind: ModifierKind,
    pub(crate) amount: u8,
}

impl Modifier {
    /// Patterns write it as 0.
    pub(crate) const NONE: Modifier = Modifier { kind: Lsl, amount: 0 };

    pub(crate) fn encode(self) -> i64 {
        (self.kind as i64) << 8 | i64::from(self.amount)
    }

    pub(crate) fn decode(imm: i64) -> Modifier {
        Modifier { kind: KINDS[usize::from((imm >> 8) as u8)].0, amount: imm as u8 }
    }

    pub(crate) fn name(self) -> &'static str {
        KINDS[self.kind as usize].1
    }

    pub(crate) fn extends(self) -> bool {
        !matches!(self.kind, Lsl | Lsr | Asr | Ror)
    }
}

/// An extension is followed by a shift to the left.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ModifierKind {
    Lsl,
    Lsr,
    Asr,
    Ror,
    Uxtb,
    Uxth,
    Uxtw,
    Sxtb,
    Sxth,
    Sxtw,
}

const KINDS: [(ModifierKind, &str); 10] = [
    (Lsl, "lsl"),
    (Lsr, "lsr"),
    (Asr, "asr"),
    (Ror, "ror"),
    (Uxtb, "uxtb"),
    (Uxth, "uxth"),
    (Uxtw, "uxtw"),
    (Sxtb, "sxtb"),
    (Sxth, "sxth"),
    (Sxtw, "sxtw"),
];
