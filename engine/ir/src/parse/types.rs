//! Types, with typed pointers upgraded to opaque ones.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::{Name, Parser, Result, Token, fail};
use crate::{
    FloatType, FunctionType, MAX_INT_BITS, MAX_LANES, MAX_NESTING, Position, StructType, TargetType, Type, TypeId,
    Types,
};

pub(super) type TypeNames<'a> = FxHashMap<Name<'a>, NamedType>;

pub(super) struct NamedType {
    id: TypeId,
    defined: bool,
    position: Position,
}

impl<'a> Parser<'a> {
    /// The type of a value: anything but `void` or a function.
    pub(super) fn ty(&mut self) -> Result<TypeId> {
        let common = match self.token {
            _ if !self.lexer.ends_type() => return self.value_type(),
            Token::Word("ptr") => TypeId::PTR,
            Token::IntType(bits @ 1..=64) => self.module.types.int(bits),
            _ => return self.value_type(),
        };
        self.advance();
        Ok(common)
    }

    #[inline(never)]
    fn value_type(&mut self) -> Result<TypeId> {
        let position = self.position();
        let ty = self.any_type()?;
        match self.module.types[ty] {
            Type::Void | Type::Function(_) => fail(position, format!("no value has type '{}'", self.show(ty))),
            _ => Ok(ty),
        }
    }

    pub(super) fn show(&self, ty: TypeId) -> String {
        self.module.types.display(ty).to_string()
    }

    pub(super) fn any_type(&mut self) -> Result<TypeId> {
        let mut ty = self.base_type()?;
        loop {
            ty = match self.token {
                Token::Punct(b'*') => {
                    self.advance();
                    TypeId::PTR
                }
                Token::Word("addrspace") => {
                    let space = self.address_space()?.unwrap_or(0);
                    self.expect(b'*')?;
                    self.module.types.pointer(space)
                }
                Token::Punct(b'(') if self.module.types.signature(ty).is_none() => {
                    self.nested(|parser| parser.function_type(ty))?
                }
                _ => return Ok(ty),
            };
        }
    }

    /// An optional `addrspace(N)`.
    pub(super) fn address_space(&mut self) -> Result<Option<u32>> {
        if !self.eat_word("addrspace") {
            return Ok(None);
        }
        self.parenthesized(|parser| {
            let Token::String(letter) = parser.token else { return parser.number().map(Some) };
            let layout = parser.module.data_layout.clone().unwrap_or_default();
            let space = match letter {
                b"A" => layout.alloca_address_space,
                b"G" => layout.globals_address_space,
                b"P" => layout.program_address_space,
                _ => return parser.expected("an address space"),
            };
            parser.advance();
            Ok(Some(space))
        })
    }

    fn base_type(&mut self) -> Result<TypeId> {
        let ty = match self.token {
            Token::IntType(bits @ 1..=MAX_INT_BITS) => self.module.types.int(bits),
            Token::IntType(_) => return fail(self.position(), format!("integers have 1 to {MAX_INT_BITS} bits")),
            Token::Word("ptr") => {
                self.advance();
                let space = self.address_space()?.unwrap_or(0);
                return Ok(self.module.types.pointer(space));
            }
            Token::Word("void") => TypeId::VOID,
            Token::Word("label") => TypeId::LABEL,
            Token::Word("metadata") => TypeId::METADATA,
            Token::Word("token") => TypeId::TOKEN,
            Token::Word("x86_amx") => self.module.types.intern(Type::X86Amx),
            Token::Word("x86_mmx") => self.module.types.intern(Type::Vector { element: TypeId::I64, lanes: 1 }),
            Token::Word("target") => return self.nested(Self::target_type),
            Token::Word(word) => match FloatType::from_keyword(word) {
                Some(format) => self.module.types.intern(Type::Float(format)),
                None => return self.expected("a type"),
            },
            Token::Local(ident) => {
                let position = self.position();
                let name = self.name(ident)?;
                return Ok(self.named_type(name, position).id);
            }
            Token::Punct(b'{' | b'[' | b'<') => {
                let ty = self.nested(Self::compound_type)?;
                return Ok(self.module.types.intern(ty));
            }
            _ => return self.expected("a type"),
        };
        self.advance();
        Ok(ty)
    }

    fn compound_type(&mut self) -> Result<Type> {
        if self.eat(b'[') {
            let len = self.number()?;
            self.expect_word("x")?;
            let element = self.member_type()?;
            self.expect(b']')?;
            return Ok(Type::Array { element, len });
        }
        let packed = self.eat(b'<');
        let ty = if self.eat(b'{') {
            let fields = self.collect(b'}', Self::member_type)?.into();
            Type::Struct(StructType { fields, packed, ..StructType::default() })
        } else {
            self.vector_type()?
        };
        if packed {
            self.expect(b'>')?;
        }
        Ok(ty)
    }

    fn member_type(&mut self) -> Result<TypeId> {
        let position = self.position();
        match self.ty()? {
            ty @ (TypeId::LABEL | TypeId::METADATA | TypeId::TOKEN) => {
                fail(position, format!("an aggregate cannot hold '{}'", self.show(ty)))
            }
            ty => Ok(ty),
        }
    }

    fn vector_type(&mut self) -> Result<Type> {
        let scalable = self.eat_word("vscale");
        if scalable {
            self.expect_word("x")?;
        }
        let position = self.position();
        let lanes @ 1..=MAX_LANES = self.number()? else {
            return fail(position, format!("vectors have 1 to {MAX_LANES} lanes"));
        };
        self.expect_word("x")?;
        let position = self.position();
        let element = self.ty()?;
        if !matches!(self.module.types[element], Type::Int(_) | Type::Float(_) | Type::Pointer(_) | Type::Target(_)) {
            return fail(position, format!("a vector cannot hold '{}'", self.show(element)));
        }
        Ok(if scalable { Type::ScalableVector { element, lanes } } else { Type::Vector { element, lanes } })
    }

    fn function_type(&mut self, ret: TypeId) -> Result<TypeId> {
        self.advance();
        let (mut params, mut variadic) = (Vec::new(), false);
        self.list(b')', |parser| {
            if variadic {
                return parser.expected("no parameter after '...'");
            }
            variadic = parser.eat_word("...");
            if !variadic {
                params.push(parser.ty()?);
            }
            Ok(())
        })?;
        Ok(self.module.types.intern(Type::Function(FunctionType { ret, params: params.into(), variadic })))
    }

    fn target_type(&mut self) -> Result<TypeId> {
        self.advance();
        self.parenthesized(|parser| {
            let name = parser.string()?.into();
            let (mut types, mut ints) = (Vec::new(), Vec::new());
            while parser.eat(b',') {
                match parser.token {
                    Token::Int(_) => ints.push(parser.number()?),
                    _ => types.push(parser.any_type()?),
                }
            }
            Ok(parser.module.types.intern(Type::Target(TargetType { name, types: types.into(), ints: ints.into() })))
        })
    }

    fn named_type(&mut self, name: Name<'a>, position: Position) -> &mut NamedType {
        self.type_names.entry(name).or_insert_with_key(|name| {
            let name = Some(name.text().map_or_else(|| name.to_string().into(), Box::from));
            let id = self.module.types.intern(Type::Struct(StructType { name, opaque: true, ..StructType::default() }));
            NamedType { id, defined: false, position }
        })
    }

    /// What follows `%name =`.
    pub(super) fn type_definition(&mut self, name: Name<'a>, position: Position) -> Result<()> {
        self.expect_word("type")?;
        if self.type_names.get(&name).is_some_and(|named| named.defined) {
            return fail(position, format!("type '%{name}' is defined twice"));
        }
        let is_struct = self.at(b'{') || self.at(b'<') && self.peek() == Token::Punct(b'{');
        if !is_struct && self.token != Token::Word("opaque") {
            // Old IR may name any type. That is only an abbreviation, so it must precede its uses.
            let id = self.any_type()?;
            if height(&self.module.types, id, MAX_NESTING, &mut SecondaryMap::new()).is_none() {
                return fail(position, format!("type '%{name}' nests more than {MAX_NESTING} levels deep"));
            }
            return match self.type_names.insert(name, NamedType { id, defined: true, position }) {
                Some(_) => fail(position, "only a structure type can be used before its definition"),
                None => Ok(()),
            };
        }
        let named = self.named_type(name, position);
        (named.defined, named.position) = (true, position);
        let id = named.id;
        if !self.eat_word("opaque")
            && let Type::Struct(body) = self.compound_type()?
            && let Type::Struct(StructType { name, .. }) = self.module.types[id].clone()
        {
            self.module.types.define_struct(id, StructType { name, ..body });
        }
        Ok(())
    }

    pub(super) fn finish_types(&mut self) -> Result<()> {
        let mut names: Vec<_> = self.type_names.iter().collect();
        names.sort_by_key(|(_, named)| named.position);
        let mut heights = SecondaryMap::new();
        for (name, named) in names {
            if !named.defined {
                return fail(named.position, format!("type '%{name}' is not defined"));
            }
            if height(&self.module.types, named.id, MAX_NESTING, &mut heights).is_none() {
                let message = format!("type '%{name}' contains itself, or nests more than {MAX_NESTING} levels deep");
                return fail(named.position, message);
            }
        }
        Ok(())
    }
}

/// How many levels a type has, unless that is more than `limit`. Names hide nesting from the parser's own count.
fn height(types: &Types, ty: TypeId, limit: usize, known: &mut SecondaryMap<TypeId, usize>) -> Option<usize> {
    if known[ty] == 0 {
        let below = limit.checked_sub(1)?;
        let tallest = types[ty].parts().try_fold(0, |most, part| Some(height(types, part, below, known)?.max(most)))?;
        known[ty] = tallest + 1;
    }
    (known[ty] <= limit).then_some(known[ty])
}
