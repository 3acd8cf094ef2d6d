//! The constants that a source can hold without a literal after the instruction.

use litdiff_codegen::mir::Class;

use crate::tables::class;

/// How each inline float is spelled, and its bits as a half, a single and a double. SI and CI lack the last.
const FLOATS: [(&str, u16, u32, u64); 9] = [
    ("0.5", 0x3800, 0x3f00_0000, 0x3fe0 << 48),
    ("-0.5", 0xb800, 0xbf00_0000, 0xbfe0 << 48),
    ("1.0", 0x3c00, 0x3f80_0000, 0x3ff0 << 48),
    ("-1.0", 0xbc00, 0xbf80_0000, 0xbff0 << 48),
    ("2.0", 0x4000, 0x4000_0000, 0x4000 << 48),
    ("-2.0", 0xc000, 0xc000_0000, 0xc000 << 48),
    ("4.0", 0x4400, 0x4080_0000, 0x4010 << 48),
    ("-4.0", 0xc400, 0xc080_0000, 0xc010 << 48),
    ("0.15915494", 0x3118, 0x3e22_f983, 0x3fc4_5f30_6dc9_c882),
];

/// How an instruction reads a source.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    B32,
    B64,
    F32,
    F64,
    I16,
    F16,
    V2I16,
    V2F16,
}

impl Kind {
    pub(crate) fn of(source: Class) -> Kind {
        match source {
            class::AS_F32 => Kind::F32,
            class::AS_F64 => Kind::F64,
            class::AS_I16 => Kind::I16,
            class::AS_F16 => Kind::F16,
            class::AS_V2I16 => Kind::V2I16,
            class::AS_V2F16 => Kind::V2F16,
            _ if crate::registers::units(source) == 2 => Kind::B64,
            _ => Kind::B32,
        }
    }

    pub(crate) fn is_packed(self) -> bool {
        matches!(self, Kind::V2I16 | Kind::V2F16)
    }

    /// The width of one number.
    pub(crate) fn bits(self) -> u32 {
        match self {
            Kind::B64 | Kind::F64 => 64,
            Kind::B32 | Kind::F32 => 32,
            _ => 16,
        }
    }

    /// The bits of one number, sign-extended.
    pub(crate) fn normalize(self, imm: i64) -> i64 {
        litdiff_codegen::ty::sign_extend(imm as u64, self.bits())
    }

    fn float(self, imm: i64) -> Option<usize> {
        FLOATS.iter().position(|&(_, half, single, double)| match self {
            Kind::F16 | Kind::V2F16 => half == imm as u16,
            Kind::B32 | Kind::F32 => single == imm as u32,
            Kind::B64 | Kind::F64 => double == imm as u64,
            Kind::I16 | Kind::V2I16 => false,
        })
    }

    /// One constant serves both halves of a pair only if they are equal.
    pub(crate) fn is_inline(self, imm: i64, has_reciprocal_of_two_pi: bool) -> bool {
        let is_float = self.float(imm).is_some_and(|index| has_reciprocal_of_two_pi || index + 1 < FLOATS.len());
        (is_float || (-16..=64).contains(&self.normalize(imm)))
            && (!self.is_packed() || imm as u16 == (imm >> 16) as u16)
    }

    /// Whether 32 bits can hold it. They are the upper ones of a double.
    pub(crate) fn has_literal(self, imm: i64) -> bool {
        match self {
            Kind::F64 => imm as u32 == 0,
            Kind::B64 | Kind::V2I16 | Kind::V2F16 => false,
            _ => true,
        }
    }

    pub(crate) fn spell(self, imm: i64) -> String {
        match (self.normalize(imm), self.float(imm), self.bits()) {
            (number @ -16..=64, ..) => number.to_string(),
            (_, Some(index), 64) if index + 1 == FLOATS.len() => "0.15915494309189532".into(),
            (_, Some(index), _) => FLOATS[index].0.into(),
            (.., 64) => format!("{:#x}", (imm >> 32) as u32),
            (.., 32) => format!("{:#x}", imm as u32),
            _ => format!("{:#x}", imm as u16),
        }
    }
}
