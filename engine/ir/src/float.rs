//! Floating-point formats.

keyword_enum! {
    /// A floating-point format.
    FloatType {
        Half = "half", BFloat = "bfloat", Float = "float", Double = "double",
        X86Fp80 = "x86_fp80", Fp128 = "fp128", PpcFp128 = "ppc_fp128",
    }
}

const DOUBLE_FRACTION: u32 = 52;
const DOUBLE_BIAS: i32 = 1023;
const DOUBLE_MAX_EXPONENT: u64 = 0x7ff;

impl FloatType {
    /// The width of a value.
    pub fn bits(self) -> u32 {
        match self {
            Self::Half | Self::BFloat => 16,
            Self::Float => 32,
            Self::Double => 64,
            Self::X86Fp80 => 80,
            Self::Fp128 | Self::PpcFp128 => 128,
        }
    }

    /// The bits of the same number in this format, if it is no wider than `double` and holds the number exactly.
    pub fn narrow(self, double: u64) -> Option<u64> {
        let (exponent_bits, fraction_bits) = match self {
            Self::Half => (5, 10),
            Self::BFloat => (8, 7),
            Self::Float => (8, 23),
            Self::Double => return Some(double),
            _ => return None,
        };
        let max_exponent = (1 << exponent_bits) - 1;
        let exponent = double >> DOUBLE_FRACTION & DOUBLE_MAX_EXPONENT;
        let fraction = double & ((1 << DOUBLE_FRACTION) - 1);
        let dropped = DOUBLE_FRACTION - fraction_bits;
        let (exponent, fraction, dropped) = match exponent as i32 - DOUBLE_BIAS + max_exponent / 2 {
            _ if exponent == DOUBLE_MAX_EXPONENT => (max_exponent, fraction, dropped),
            _ if exponent == 0 && fraction == 0 => (0, 0, 0),
            biased if biased >= max_exponent => return None,
            biased if biased > 0 => (biased, fraction, dropped),
            biased => (0, fraction | 1 << DOUBLE_FRACTION, dropped + (1 - biased) as u32),
        };
        let sign = double >> 63 << (self.bits() - 1);
        (fraction.trailing_zeros() >= dropped).then(|| sign | (exponent as u64) << fraction_bits | fraction >> dropped)
    }
}
