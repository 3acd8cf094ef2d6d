//! The conditions of compares.

/// A relation between two numbers, or a state of the flags. The order is that of `CondCode` in `Control.td`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Cond {
    Eq,
    Ne,
    Lt,
    Ge,
    Gt,
    Le,
    ULt,
    UGe,
    UGt,
    ULe,
    // With `O` a condition on floats fails if either is a NaN; with `U` it then holds.
    FOEq,
    FUNe,
    FOLt,
    FUGe,
    FOGt,
    FULe,
    FOLe,
    FUGt,
    FOGe,
    FULt,
    FONe,
    FUEq,
    FOrd,
    FUno,
    // Only flags have these.
    Overflow,
    NoOverflow,
    Carry,
    NoCarry,
    Negative,
    NonNegative,
}

impl Cond {
    /// Each stands beside its inverse.
    #[rustfmt::skip]
    pub(crate) const ALL: [Cond; 30] = {
        use Cond::*;
        [
            Eq, Ne, Lt, Ge, Gt, Le, ULt, UGe, UGt, ULe,
            FOEq, FUNe, FOLt, FUGe, FOGt, FULe, FOLe, FUGt, FOGe, FULt, FONe, FUEq, FOrd, FUno,
            Overflow, NoOverflow, Carry, NoCarry, Negative, NonNegative,
        ]
    };
    pub const INTEGER: &[Cond] = Cond::ALL.split_at(10).0;
    pub(crate) const FLOAT: &[Cond] = Cond::ALL.split_at(10).1.split_at(14).0;

    pub fn decode(imm: u64) -> Cond {
        Cond::ALL[imm as usize]
    }

    /// Holds exactly when this does not.
    pub fn inverse(self) -> Cond {
        Cond::ALL[self as usize ^ 1]
    }

    /// The same relation with the operands exchanged.
    pub fn swapped(self) -> Cond {
        use Cond::*;
        match self {
            Lt | Ge | ULt | UGe | FOLt | FUGe | FOLe | FUGt => Cond::ALL[self as usize + 2],
            Gt | Le | UGt | ULe | FOGt | FULe | FOGe | FULt => Cond::ALL[self as usize - 2],
            _ => self,
        }
    }

    pub fn is_equality(self) -> bool {
        matches!(self, Cond::Eq | Cond::Ne)
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Cond::Lt | Cond::Ge | Cond::Gt | Cond::Le)
    }

    pub fn unsigned(self) -> Cond {
        if self.is_signed() { Cond::ALL[self as usize + 4] } else { self }
    }

    /// Whether a condition on floats holds for operands in this order, which is `None` if one is a NaN.
    pub fn holds_for(self, order: Option<std::cmp::Ordering>) -> bool {
        use std::cmp::Ordering::*;
        match self {
            Cond::FOEq => order == Some(Equal),
            Cond::FOLt => order == Some(Less),
            Cond::FOGt => order == Some(Greater),
            Cond::FOLe => matches!(order, Some(Less | Equal)),
            Cond::FOGe => matches!(order, Some(Greater | Equal)),
            Cond::FONe => matches!(order, Some(Less | Greater)),
            Cond::FOrd => order.is_some(),
            _ => Cond::FLOAT.contains(&self) && !self.inverse().holds_for(order),
        }
    }

    /// Whether a condition on integers holds for two sign-extended values. Sign extension keeps their unsigned order too.
    pub fn holds(self, lhs: i64, rhs: i64) -> bool {
        let order = if self.is_signed() { lhs.cmp(&rhs) } else { (lhs as u64).cmp(&(rhs as u64)) };
        match self {
            Cond::Eq => order.is_eq(),
            Cond::Ne => order.is_ne(),
            Cond::Lt | Cond::ULt => order.is_lt(),
            Cond::Ge | Cond::UGe => order.is_ge(),
            Cond::Gt | Cond::UGt => order.is_gt(),
            Cond::Le | Cond::ULe => order.is_le(),
            _ => false,
        }
    }
}
