//! The operations that can be an instruction or a constant expression.

use smallvec::SmallVec;

use super::insts::Parsed;
use super::{Parser, Result, Token, fail};
use crate::{
    BinaryOp, CastOp, ConstId, ConstKind, Flags, FloatPredicate, InstKind, IntPredicate, Position, Type, TypeId, Value,
};

impl Parser<'_> {
    /// Reads an operation if one comes next. A `constant` one has its operands in parentheses, each with a type.
    pub(super) fn computation(&mut self, constant: bool) -> Result<Option<Parsed>> {
        let Token::Word(opcode) = self.token else { return Ok(None) };
        let parsed = match opcode {
            "getelementptr" => self.gep(constant),
            "icmp" | "fcmp" => self.compare(opcode == "icmp", constant),
            "select" => self.select(constant),
            "fneg" => self.fneg(constant),
            "extractelement" | "insertelement" => self.element(opcode == "insertelement", constant),
            "extractvalue" | "insertvalue" => self.member(opcode == "insertvalue", constant),
            "shufflevector" => self.shuffle(constant),
            _ => match (BinaryOp::from_keyword(opcode), CastOp::from_keyword(opcode)) {
                (Some(op), _) => self.binary(op, constant),
                (_, Some(op)) => self.cast(op, constant),
                _ => return Ok(None),
            },
        }?;
        if constant {
            self.expect(b')')?;
        }
        Ok(Some(parsed))
    }

    /// Reads those of the `allowed` flags that come next.
    #[inline(always)]
    pub(super) fn flags(&mut self, allowed: Flags) -> Flags {
        match self.token {
            Token::Word("ptr" | "void") => Flags::empty(),
            Token::Word(_) if !allowed.is_empty() => self.flag_words(allowed),
            _ => Flags::empty(),
        }
    }

    fn flag_words(&mut self, allowed: Flags) -> Flags {
        let mut flags = Flags::empty();
        while let Some(flag) = self.eat_keyword(|word| {
            Flags::KEYWORDS.iter().find(|(text, _)| *text == word).map(|it| it.1).filter(|&flag| allowed.contains(flag))
        }) {
            flags |= flag;
        }
        flags
    }

    /// Passes the opcode, and reads the flags and a constant's opening parenthesis.
    #[inline]
    fn open(&mut self, allowed: Flags, constant: bool) -> Result<Flags> {
        self.advance();
        let flags = self.flags(allowed);
        if constant {
            self.expect(b'(')?;
        }
        Ok(flags)
    }

    /// A type and a value.
    #[inline]
    pub(super) fn operand(&mut self, constant: bool) -> Result<(Value, TypeId)> {
        let ty = self.ty()?;
        Ok((if constant { Value::Const(self.constant(ty)?) } else { self.value(ty)? }, ty))
    }

    #[inline]
    pub(super) fn next_operand(&mut self, constant: bool) -> Result<(Value, TypeId)> {
        self.expect(b',')?;
        self.operand(constant)
    }

    /// Two operands of one type, which only a constant repeats.
    fn pair(&mut self, constant: bool) -> Result<(Value, Value, TypeId)> {
        let (lhs, ty) = self.operand(constant)?;
        self.expect(b',')?;
        if !constant {
            return Ok((lhs, self.value(ty)?, ty));
        }
        let position = self.position();
        let (rhs, found) = self.operand(true)?;
        self.same_type(found, ty, position).map(|()| (lhs, rhs, ty))
    }

    fn binary(&mut self, op: BinaryOp, constant: bool) -> Result<Parsed> {
        let flags = self.open(op.allowed_flags(), constant)?;
        let (lhs, rhs, ty) = self.pair(constant)?;
        Ok((InstKind::Binary { op, lhs, rhs }, flags, ty))
    }

    fn fneg(&mut self, constant: bool) -> Result<Parsed> {
        let flags = self.open(Flags::FAST, constant)?;
        let (value, ty) = self.operand(constant)?;
        Ok((InstKind::FNeg(value), flags, ty))
    }

    fn cast(&mut self, op: CastOp, constant: bool) -> Result<Parsed> {
        let flags = self.open(op.allowed_flags(), constant)?;
        let (value, _) = self.operand(constant)?;
        self.expect_word("to")?;
        Ok((InstKind::Cast { op, value }, flags, self.ty()?))
    }

    fn compare(&mut self, integer: bool, constant: bool) -> Result<Parsed> {
        let flags = self.open(if integer { Flags::SAMESIGN } else { Flags::FAST }, false)?;
        let predicate = match integer {
            true => Ok(self.keyword("an integer condition", IntPredicate::from_keyword)?),
            false => Err(self.keyword("a floating-point condition", FloatPredicate::from_keyword)?),
        };
        if constant {
            self.expect(b'(')?;
        }
        let (lhs, rhs, ty) = self.pair(constant)?;
        let kind = predicate.map_or_else(
            |predicate| InstKind::FCmp { predicate, lhs, rhs },
            |predicate| InstKind::ICmp { predicate, lhs, rhs },
        );
        Ok((kind, flags, self.module.types.with_scalar(ty, TypeId::I1)))
    }

    fn select(&mut self, constant: bool) -> Result<Parsed> {
        let flags = self.open(Flags::FAST, constant)?;
        let (condition, _) = self.operand(constant)?;
        let (if_true, ty) = self.next_operand(constant)?;
        let (if_false, _) = self.next_operand(constant)?;
        Ok((InstKind::Select { condition, if_true, if_false }, flags, ty))
    }

    fn gep(&mut self, constant: bool) -> Result<Parsed> {
        let flags = self.open(Flags::INBOUNDS | Flags::NUSW | Flags::NUW, false)?;
        // `inrange` only narrows what is defined, so it is safe to drop.
        if self.eat_word("inrange") {
            self.skip_parenthesized()?;
        }
        if constant {
            self.expect(b'(')?;
        }
        let source = self.ty()?;
        let (base, mut ty) = self.next_operand(constant)?;
        let mut indices = SmallVec::new();
        while self.more_operands() {
            self.eat_word("inrange");
            let (index, index_type) = self.operand(constant)?;
            indices.push(index);
            if self.module.types.lanes(ty).is_none() {
                ty = self.module.types.with_scalar(index_type, ty);
            }
        }
        Ok((InstKind::Gep { source, base, indices }, flags, ty))
    }

    fn element(&mut self, insert: bool, constant: bool) -> Result<Parsed> {
        let flags = self.open(Flags::empty(), constant)?;
        let (vector, ty) = self.operand(constant)?;
        let (second, _) = self.next_operand(constant)?;
        if !insert {
            return Ok((InstKind::ExtractElement { vector, index: second }, flags, self.module.types.scalar(ty)));
        }
        let (index, _) = self.next_operand(constant)?;
        Ok((InstKind::InsertElement { vector, element: second, index }, flags, ty))
    }

    fn member(&mut self, insert: bool, constant: bool) -> Result<Parsed> {
        let flags = self.open(Flags::empty(), constant)?;
        let (aggregate, ty) = self.operand(constant)?;
        let element = if insert { Some(self.next_operand(constant)?.0) } else { None };
        let (mut indices, mut member) = (Vec::new(), ty);
        while self.more_operands() {
            let position = self.position();
            let index: u32 = self.number()?;
            let Some(inner) = self.module.types.member(member, index.into()) else {
                return fail(position, format!("'{}' has no member {index}", self.show(member)));
            };
            indices.push(index);
            member = inner;
        }
        if indices.is_empty() {
            return self.expected("an index");
        }
        let indices = indices.into();
        Ok(match element {
            Some(element) => (InstKind::InsertValue { aggregate, element, indices }, flags, ty),
            None => (InstKind::ExtractValue { aggregate, indices }, flags, member),
        })
    }

    fn shuffle(&mut self, constant: bool) -> Result<Parsed> {
        let flags = self.open(Flags::empty(), constant)?;
        let (lhs, ty) = self.operand(constant)?;
        let (rhs, _) = self.next_operand(constant)?;
        self.expect(b',')?;
        let position = self.position();
        let mask = self.typed_constant()?;
        let result = self.module.types.with_scalar(self.module.constants[mask].ty, self.module.types.scalar(ty));
        let mask = self.shuffle_mask(mask, position)?;
        self.expand(size_of_val(&*mask) as u64, position)?;
        Ok((InstKind::ShuffleVector { lhs, rhs, mask }, flags, result))
    }

    fn shuffle_mask(&self, mask: ConstId, position: Position) -> Result<Box<[Option<u32>]>> {
        let constants = &self.module.constants;
        let lane = |id: ConstId| match &constants[id].kind {
            ConstKind::Int(index) => Some(Some(index.to_u64()? as u32)),
            ConstKind::Zero => Some(Some(0)),
            ConstKind::Undef | ConstKind::Poison => Some(None),
            _ => None,
        };
        let lanes = match (&self.module.types[constants[mask].ty], &constants[mask].kind) {
            (Type::Vector { element: TypeId::I32, .. }, ConstKind::Aggregate(lanes)) => {
                lanes.iter().map(|&id| lane(id)).collect()
            }
            (&(Type::Vector { element, lanes } | Type::ScalableVector { element, lanes }), kind) => {
                let uniform = if let ConstKind::Splat(id) = kind { *id } else { mask };
                lane(uniform).filter(|_| element == TypeId::I32).map(|index| vec![index; lanes as usize].into())
            }
            _ => None,
        };
        lanes.map_or_else(|| fail(position, "a shuffle mask must be a vector of 'i32' numbers"), Ok)
    }
}
