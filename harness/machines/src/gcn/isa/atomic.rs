//! What atomic instructions compute.

use super::float::{Mode, quiet};
use super::number::{Kind, Type};
use super::real::{max, min};

#[derive(Clone, Copy)]
enum Update {
    /// From the old value and the two data operands.
    Integer(fn(i128, i128, i128) -> i128),
    Real(fn(Mode, f64, f64) -> f64),
}

#[derive(Clone, Copy)]
pub(super) struct Atomic {
    update: Update,
    pub(super) ty: Type,
    /// The number of data operands.
    pub(super) arity: usize,
}

impl Atomic {
    /// By the name in a `ds_` instruction.
    pub(super) fn lds(stem: &str, ty: Type) -> Option<Self> {
        use Update::{Integer, Real};
        let (arity, update) = match (stem, ty.kind) {
            ("add", Kind::Float) => (1, Real(|_, old, data| quiet(old + data))),
            ("min", Kind::Float) => (1, Real(min)),
            ("max", Kind::Float) => (1, Real(max)),
            (_, Kind::Float) => return None,
            ("wrxchg", _) => (1, Integer(|_, data, _| data)),
            ("add", _) => (1, Integer(|old, data, _| old + data)),
            ("sub", _) => (1, Integer(|old, data, _| old - data)),
            ("rsub", _) => (1, Integer(|old, data, _| data - old)),
            ("and", _) => (1, Integer(|old, data, _| old & data)),
            ("or", _) => (1, Integer(|old, data, _| old | data)),
            ("xor", _) => (1, Integer(|old, data, _| old ^ data)),
            ("min", _) => (1, Integer(|old, data, _| old.min(data))),
            ("max", _) => (1, Integer(|old, data, _| old.max(data))),
            ("inc", _) => (1, Integer(|old, limit, _| if old >= limit { 0 } else { old + 1 })),
            ("dec", _) => (1, Integer(|old, limit, _| if old == 0 || old > limit { limit } else { old - 1 })),
            ("mskor", _) => (2, Integer(|old, mask, data| old & !mask | data)),
            ("cmpst", _) => (2, Integer(|old, expected, new| if old == expected { new } else { old })),
            _ => return None,
        };
        matches!(ty.bits, 32 | 64).then_some(Self { update, ty, arity })
    }

    /// By what follows `atomic_` in a buffer, flat or global instruction.
    pub(super) fn global(name: &str) -> Option<Self> {
        let (name, bits) = name.strip_suffix("_x2").map_or((name, 32), |name| (name, 64));
        let (stem, kind) = match name {
            "cmpswap" => {
                let update = Update::Integer(|old, new, expected| if old == expected { new } else { old });
                return Some(Self { update, ty: Type::unsigned(bits), arity: 2 });
            }
            "swap" => ("wrxchg", Kind::Unsigned),
            "smin" | "smax" => (&name[1..], Kind::Signed),
            "umin" | "umax" => (&name[1..], Kind::Unsigned),
            "fmin" | "fmax" => (&name[1..], Kind::Float),
            "add_f32" => ("add", Kind::Float),
            _ => (name, Kind::Unsigned),
        };
        Self::lds(stem, Type { kind, bits })
    }

    pub(super) fn apply(&self, mode: Mode, old: u64, [first, second]: [u64; 2]) -> u64 {
        match (self.update, self.ty.format()) {
            (Update::Real(update), Some(format)) => format.narrow(update(mode, format.widen(old), format.widen(first))),
            (Update::Integer(update), _) => {
                update(self.ty.value(old), self.ty.value(first), self.ty.value(second)) as u64
            }
            (Update::Real(_), None) => unreachable!("only floating-point types get a real update"),
        }
    }
}
