//! Registers and constants.

use std::fmt;
use std::ops::Range;

use super::float::Format;
use super::number::{Kind, Type};
use crate::gcn::layout::{PRIVATE_APERTURE, SHARED_APERTURE};
use crate::gcn::wave::Wave;

/// Registers are numbered together: first this many scalar ones, then the vector ones.
pub(in crate::gcn) const SGPRS: usize = 128;
pub(in crate::gcn) const REGISTERS: usize = SGPRS + 256;
const NUMBERED_SGPRS: usize = 106;
const NAMED: [(&str, Registers); 5] = [
    ("vcc", Registers::VCC),
    ("exec", Registers::EXEC),
    ("m0", Registers::M0),
    ("flat_scratch", Registers::new(108, 2)),
    ("xnack_mask", Registers::new(110, 2)),
];

/// Consecutive registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::gcn) struct Registers {
    first: u16,
    count: u16,
}

impl Registers {
    pub(in crate::gcn) const VCC: Self = Self::new(106, 2);
    pub(in crate::gcn) const M0: Self = Self::new(124, 1);
    pub(in crate::gcn) const EXEC: Self = Self::new(126, 2);
    pub(in crate::gcn) const ALL: Self = Self::new(0, REGISTERS);

    pub(in crate::gcn) const fn new(first: usize, count: usize) -> Self {
        Self { first: first as u16, count: count as u16 }
    }

    pub(in crate::gcn) fn single(register: usize) -> Self {
        Self::new(register, 1)
    }

    pub(in crate::gcn) fn first(self) -> usize {
        self.first.into()
    }

    pub(in crate::gcn) fn count(self) -> usize {
        self.count.into()
    }

    pub(in crate::gcn) fn range(self) -> Range<usize> {
        self.first()..self.first() + self.count()
    }

    pub(super) fn is_vector(self) -> bool {
        self.first() >= SGPRS
    }

    fn parse(text: &str) -> Option<Self> {
        let named = || {
            let (half, whole) = NAMED.iter().find_map(|&(name, whole)| Some((text.strip_prefix(name)?, whole)))?;
            match half {
                "" => Some(whole),
                "_lo" => Some(Self::single(whole.first())),
                "_hi" => Some(Self::single(whole.first() + 1)),
                _ => None,
            }
        };
        Self::numbered(text).or_else(named)
    }

    fn numbered(text: &str) -> Option<Self> {
        let (base, limit, numbers) = match text.split_at_checked(1)? {
            ("s", numbers) => (0, NUMBERED_SGPRS, numbers),
            ("v", numbers) => (SGPRS, REGISTERS - SGPRS, numbers),
            _ => return None,
        };
        let numbers = numbers.trim_matches(['[', ']']);
        let (first, last) = numbers.split_once(':').unwrap_or((numbers, numbers));
        let (first, last): (usize, usize) = (first.parse().ok()?, last.parse().ok()?);
        (first <= last && last < limit).then(|| Self::new(base + first, last - first + 1))
    }
}

/// Names the first register.
impl fmt::Display for Registers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match NAMED.iter().find(|(_, whole)| whole.range().contains(&self.first())) {
            Some((name, _)) => f.write_str(name),
            None if self.is_vector() => write!(f, "v{}", self.first() - SGPRS),
            None => write!(f, "s{}", self.first),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Written {
    Registers(Registers),
    Int(i64),
    Float(f64),
    /// A 64-bit source whose low half alone reads as zero.
    Aperture(u64),
    Scc,
    Off,
}

/// An operand as the text has it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Operand {
    written: Written,
    pub(super) negate: bool,
    pub(super) absolute: bool,
    pub(super) sign_extend: bool,
}

impl Operand {
    pub(super) fn parse(text: &str, evaluate: &mut dyn FnMut(&str) -> Option<i64>) -> Option<Self> {
        let between = |open, close| text.strip_prefix(open)?.strip_suffix(close);
        let is_number = text.trim_start_matches('-').starts_with(|c: char| c.is_ascii_digit());
        let written = if is_number && text.contains('.') {
            Written::Float(text.parse().ok()?)
        } else if is_number {
            Written::Int(evaluate(text)?)
        } else if let Some(registers) = Registers::parse(text) {
            Written::Registers(registers)
        } else if let Some(inner) = between("neg(", ')').or(text.strip_prefix('-')) {
            return Some(Self { negate: true, ..Self::parse(inner, evaluate)? });
        } else if let Some(inner) = between("|", '|').or(between("abs(", ')')) {
            return Some(Self { absolute: true, ..Self::parse(inner, evaluate)? });
        } else if let Some(inner) = between("sext(", ')') {
            return Some(Self { sign_extend: true, ..Self::parse(inner, evaluate)? });
        } else {
            match text {
                "off" => Written::Off,
                "scc" | "src_scc" => Written::Scc,
                "src_shared_base" => Written::Aperture(SHARED_APERTURE),
                "src_private_base" => Written::Aperture(PRIVATE_APERTURE),
                _ => Written::Int(evaluate(text)?),
            }
        };
        Some(Self { written, negate: false, absolute: false, sign_extend: false })
    }

    pub(super) fn registers(self) -> Option<Registers> {
        if let Written::Registers(registers) = self.written { Some(registers) } else { None }
    }

    pub(super) fn int(self) -> Option<i64> {
        if let Written::Int(value) = self.written { Some(value) } else { None }
    }

    /// Where an instruction that expects this type gets its bits. `off` reads as zero.
    pub(super) fn source(self, ty: Type) -> Source {
        Source::Constant(match self.written {
            Written::Registers(registers) => return Source::Registers(registers),
            Written::Scc => return Source::Scc,
            // A literal has 32 bits, and in a double they are the upper ones.
            Written::Int(value @ 65..=0xffff_ffff) if ty == Type::F64 => (value as u64) << 32,
            Written::Int(value) => value as u64,
            Written::Float(value) if ty.bits == 64 => value.to_bits(),
            Written::Float(value) if ty.bits == 16 && ty.kind == Kind::Float => Format::Half.narrow(value),
            Written::Float(value) => Format::Single.narrow(value),
            Written::Aperture(base) => base,
            Written::Off => 0,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Source {
    Registers(Registers),
    Constant(u64),
    Scc,
}

impl Source {
    pub(super) const ZERO: Self = Self::Constant(0);

    pub(super) fn read(self, wave: &Wave, lane: usize) -> u64 {
        match self {
            Self::Registers(registers) => wave.get(registers, lane),
            Self::Constant(bits) => bits,
            Self::Scc => wave.scc.into(),
        }
    }
}
