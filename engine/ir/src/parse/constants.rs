//! Constants and constant expressions.

use num_bigint::BigInt;

use super::{Parser, Result, Token, fail};
use crate::{
    CastOp, ConstExpr, ConstId, ConstKind, FloatType, InlineAsm, InstKind, Int, MAX_EXPANSION, Position, Type, TypeId,
    Value,
};

impl Parser<'_> {
    pub(super) fn typed_constant(&mut self) -> Result<ConstId> {
        let ty = self.ty()?;
        self.constant(ty)
    }

    pub(super) fn constant(&mut self, ty: TypeId) -> Result<ConstId> {
        let Token::Int(digits) = self.token else { return self.any_constant(ty) };
        let Ok(number) = digits.parse() else { return self.any_constant(ty) };
        if let Some(&known) = self.numbers.get(&(ty, number)) {
            self.advance();
            return Ok(known);
        }
        self.any_constant(ty).inspect(|&id| _ = self.numbers.insert((ty, number), id))
    }

    #[inline(never)]
    fn any_constant(&mut self, ty: TypeId) -> Result<ConstId> {
        if let Type::Int(bits) = self.module.types[ty] {
            self.expand(u64::from(bits / 8), self.position())?;
        }
        let kind = match (self.token, &self.module.types[ty]) {
            (Token::Int(digits), &Type::Int(bits)) => ConstKind::Int(self.decimal(digits, bits)?),
            (Token::Float(text), &Type::Float(format)) => match float_bits(text, format) {
                Some(bits) => ConstKind::Float(bits),
                None => return fail(self.position(), format!("'{text}' is not exactly a value of type '{format}'")),
            },
            (Token::Word("true"), Type::Int(1)) => ConstKind::Int(Int::new(1, 1)),
            (Token::Word("false"), Type::Int(1)) => ConstKind::Int(Int::new(1, 0)),
            (Token::Word("null"), Type::Pointer(_)) | (Token::Word("none"), Type::Token) => ConstKind::Zero,
            (_, Type::Label | Type::Metadata) => return self.expected_value(ty),
            (Token::Word("undef"), _) => ConstKind::Undef,
            (Token::Word("poison"), _) => ConstKind::Poison,
            (Token::Word("zeroinitializer"), _) => {
                self.advance();
                return Ok(self.module.constants.zero(&self.module.types, ty));
            }
            (Token::Word(word), &Type::Int(bits)) if word.starts_with("u0x") || word.starts_with("s0x") => {
                let Some(int) = hexadecimal(word, bits) else { return self.expected_value(ty) };
                ConstKind::Int(int)
            }
            (Token::Global(_), Type::Pointer(_)) => {
                let kind = ConstKind::Global(self.global_use(Some(ty))?);
                return Ok(self.module.constants.intern(ty, kind));
            }
            _ => return self.nested(|parser| parser.compound_constant(ty)),
        };
        self.advance();
        Ok(self.module.constants.intern(ty, kind))
    }

    /// Accounts for a few words of text that stand for many bytes.
    pub(super) fn expand(&mut self, bytes: u64, position: Position) -> Result<()> {
        const SMALL: u64 = 1024;
        self.expanded += bytes.saturating_sub(SMALL);
        if self.expanded > MAX_EXPANSION {
            return fail(position, format!("the large constants take more than {} MiB in all", MAX_EXPANSION >> 20));
        }
        Ok(())
    }

    fn expected_value<T>(&self, ty: TypeId) -> Result<T> {
        let what = if let Token::Local(_) = self.token { "constant" } else { "value" };
        self.expected(&format!("a {what} of type '{}'", self.show(ty)))
    }

    /// As in LLVM, a number that does not fit its type is truncated.
    fn decimal(&self, digits: &str, bits: u32) -> Result<Int> {
        const MAX_DIGITS: usize = 100_000;
        if let Ok(value) = digits.parse::<i64>() {
            return Ok(Int::new(bits, value.into()));
        }
        match (digits.len() <= MAX_DIGITS).then(|| digits.parse().ok()).flatten() {
            Some(value) => Ok(wrap(&value, bits)),
            None => fail(self.position(), format!("a decimal number can have at most {MAX_DIGITS} digits")),
        }
    }

    fn compound_constant(&mut self, ty: TypeId) -> Result<ConstId> {
        let position = self.position();
        let kind = match (self.token, &self.module.types[ty]) {
            (Token::Punct(b'['), &Type::Array { len, .. }) => self.members(ty, len, b']')?,
            (Token::Punct(b'<'), &Type::Vector { lanes, .. }) => self.members(ty, lanes.into(), b'>')?,
            (Token::Punct(b'{'), Type::Struct(body)) if !body.packed => {
                self.members(ty, body.fields.len() as u64, b'}')?
            }
            (Token::Punct(b'<'), Type::Struct(body)) if body.packed && self.peek() == Token::Punct(b'{') => {
                let len = body.fields.len() as u64;
                self.advance();
                let members = self.members(ty, len, b'}')?;
                self.expect(b'>')?;
                members
            }
            (Token::Word("c"), &Type::Array { element: TypeId::I8, len }) => {
                self.advance();
                let bytes = self.bytes()?;
                if bytes.len() as u64 != len {
                    return fail(position, format!("the string has {} bytes, but its type has {len}", bytes.len()));
                }
                ConstKind::Bytes(bytes.into())
            }
            (Token::Word("splat"), Type::Vector { .. } | Type::ScalableVector { .. }) => self.splat(ty)?,
            (
                Token::Word(word @ ("blockaddress" | "dso_local_equivalent" | "no_cfi" | "ptrauth")),
                Type::Pointer(_),
            ) => {
                self.advance();
                match word {
                    "blockaddress" => self.parenthesized(Self::block_address)?,
                    "dso_local_equivalent" => ConstKind::DsoLocalEquivalent(self.global_use(Some(ty))?),
                    "no_cfi" => ConstKind::NoCfi(self.global_use(Some(ty))?),
                    _ => {
                        self.expect(b'(')?;
                        ConstKind::PtrAuth(self.collect(b')', Self::typed_constant)?.into())
                    }
                }
            }
            _ => return self.constant_expression(Some(ty)),
        };
        Ok(self.module.constants.intern(ty, kind))
    }

    fn members(&mut self, ty: TypeId, len: u64, close: u8) -> Result<ConstKind> {
        let position = self.position();
        self.advance();
        let mut index = 0;
        let members = self.collect(close, |parser| {
            let types = &parser.module.types;
            let wanted = if types.lanes(ty).is_some() { Some(types.scalar(ty)) } else { types.member(ty, index) };
            index += 1;
            let position = parser.position();
            let found = parser.ty()?;
            wanted.map_or(Ok(()), |wanted| parser.same_type(found, wanted, position))?;
            parser.constant(found)
        })?;
        if index != len {
            return fail(position, format!("the constant has {index} members, but '{}' has {len}", self.show(ty)));
        }
        Ok(ConstKind::Aggregate(members.into()))
    }

    fn splat(&mut self, ty: TypeId) -> Result<ConstKind> {
        let position = self.position();
        self.advance();
        let lane = self.parenthesized(Self::typed_constant)?;
        self.same_type(self.module.constants[lane].ty, self.module.types.scalar(ty), position)?;
        Ok(match self.module.types[ty] {
            Type::Vector { lanes, .. } => {
                let words = self.module.constants.int(lane).map_or(1, |int| int.words().len());
                self.expand(8 * words as u64 * u64::from(lanes), position)?;
                ConstKind::Aggregate(vec![lane; lanes as usize].into())
            }
            _ => ConstKind::Splat(lane),
        })
    }

    /// Takes every operation that some release of LLVM allowed in a constant.
    pub(super) fn constant_expression(&mut self, wanted: Option<TypeId>) -> Result<ConstId> {
        let position = self.position();
        let Some((kind, flags, ty)) = self.computation(true)? else {
            return self.expected_value(wanted.unwrap_or(TypeId::PTR));
        };
        self.same_type(ty, wanted.unwrap_or(ty), position)?;
        // What remains of a cast between typed pointers.
        if let InstKind::Cast { op: CastOp::Bitcast, value: Value::Const(operand) } = kind
            && self.module.constants[operand].ty == ty
        {
            return Ok(operand);
        }
        Ok(self.module.constants.intern(ty, ConstKind::Expr(Box::new(ConstExpr { kind, flags }))))
    }

    /// What follows the word `asm`.
    pub(super) fn inline_asm(&mut self) -> Result<ConstId> {
        let [side_effect, align_stack, intel_dialect, unwind] =
            ["sideeffect", "alignstack", "inteldialect", "unwind"].map(|word| self.eat_word(word));
        let text = self.bytes()?.into();
        self.expect(b',')?;
        let constraints = self.string()?.into();
        let asm = InlineAsm { text, constraints, side_effect, align_stack, intel_dialect, unwind };
        Ok(self.module.constants.intern(TypeId::PTR, ConstKind::InlineAsm(Box::new(asm))))
    }

    #[inline]
    pub(super) fn same_type(&self, found: TypeId, wanted: TypeId, position: Position) -> Result<()> {
        if found == wanted {
            return Ok(());
        }
        fail(position, format!("expected type '{}', found '{}'", self.show(wanted), self.show(found)))
    }
}

fn wrap(value: &BigInt, bits: u32) -> Int {
    let mask: BigInt = (BigInt::from(1) << bits) - 1;
    Int::from_words(bits, (value & mask).iter_u64_digits())
}

/// `u0x...` or `s0x...`. The highest set bit of the latter is its sign.
fn hexadecimal(word: &str, bits: u32) -> Option<Int> {
    let value = BigInt::parse_bytes(&word.as_bytes()[3..], 16)?;
    let negative = word.starts_with('s') && value.bits() > 0;
    Some(wrap(&if negative { &value - (BigInt::from(1) << value.bits()) } else { value }, bits))
}

fn float_bits(text: &str, format: FloatType) -> Option<u128> {
    let Some(hex) = text.strip_prefix("0x") else {
        return format.narrow(text.parse::<f64>().ok()?.to_bits()).map(u128::from);
    };
    let number = |digits: &str| u128::from_str_radix(digits, 16).ok();
    let bits = match (hex.split_at_checked(1)?, format) {
        (("H", digits), FloatType::Half) | (("R", digits), FloatType::BFloat) | (("K", digits), FloatType::X86Fp80) => {
            number(digits)?
        }
        // The low word is written first.
        (("L", digits), FloatType::Fp128) | (("M", digits), FloatType::PpcFp128) => match digits.len() {
            0..16 => number(digits)? << 64,
            16 => number(digits)?,
            17..=32 => number(&digits[..16])? | number(&digits[16..])? << 64,
            _ => return None,
        },
        _ => format.narrow(u64::from_str_radix(hex, 16).ok()?)?.into(),
    };
    (bits.checked_shr(format.bits()).unwrap_or(0) == 0).then_some(bits)
}
