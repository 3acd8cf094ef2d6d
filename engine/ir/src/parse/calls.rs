//! `call`, `invoke` and `callbr`.

use smallvec::SmallVec;

use super::insts::Parsed;
use super::lexer::Ident;
use super::upgrade::{Upgrade, is_debug_intrinsic};
use super::{Name, Parser, Result, Token, fail};
use crate::{
    AttrList, Bundle, Call, ConstKind, Flags, FunctionType, InstKind, Position, TailCall, Type, TypeId, Value,
};

/// The arguments of a call, with their types and attributes side by side.
#[derive(Default)]
pub(super) struct Arguments {
    pub(super) values: SmallVec<[Value; 4]>,
    pub(super) types: SmallVec<[TypeId; 8]>,
    pub(super) attrs: AttrList,
    forwards_varargs: bool,
}

/// An intrinsic is looked up only after its arguments, since they tell an old form from the present one.
enum Callee<'a> {
    Value(Value),
    Intrinsic(&'a str),
}

impl<'a> Parser<'a> {
    /// What follows the opcode. A call that only carries debug information is `None`.
    pub(super) fn call(&mut self, tail: Option<TailCall>) -> Result<Option<(Box<Call>, Flags, TypeId)>> {
        let flags = self.flags(Flags::FAST);
        let calling_conv = self.calling_conv()?;
        let ret_attrs = self.attrs()?;
        let space = self.address_space()?.unwrap_or(self.program_address_space());
        let pointer = self.module.types.pointer(space);
        let mut written = self.any_type()?;
        let position = self.position();
        let callee = self.callee(pointer)?;
        if matches!(callee, Callee::Intrinsic(name) if is_debug_intrinsic(name)) {
            self.skip_parenthesized()?;
            return self.attrs().map(|_| None);
        }
        let mut args = self.arguments()?;
        (args.attrs.ret, args.attrs.function) = (ret_attrs, self.attrs()?);
        let bundles = if self.eat(b'[') { self.collect(b']', Self::bundle)? } else { Vec::new() };
        let ret = self.check_arguments(written, &args, position)?;
        let (callee, signature) = match callee {
            Callee::Value(value) => (value, self.signature(written, &args)),
            Callee::Intrinsic(name) => {
                let upgrade = Upgrade::of(name, args.values.len());
                if self.upgrade_arguments(&upgrade, &mut args) {
                    written = ret;
                }
                let signature = self.signature(written, &args);
                let id = self.symbols.intrinsic(
                    Name::Text(upgrade.name.map_or(name.into(), Into::into)),
                    signature,
                    position,
                );
                (Value::Const(self.module.constants.intern(pointer, ConstKind::Global(id))), signature)
            }
        };
        let Arguments { values: args, attrs, forwards_varargs, .. } = args;
        let call = Call { callee, signature, args, calling_conv, attrs, tail, forwards_varargs, bundles };
        Ok(Some((Box::new(call), flags, ret)))
    }

    fn callee(&mut self, pointer: TypeId) -> Result<Callee<'a>> {
        if self.eat_word("asm") {
            return Ok(Callee::Value(Value::Const(self.inline_asm()?)));
        }
        let name = match self.token {
            Token::Global(Ident::Plain(name)) => name,
            Token::Global(Ident::Quoted(raw)) if !raw.contains(&b'\\') => str::from_utf8(raw).unwrap_or_default(),
            _ => "",
        };
        if !name.starts_with("llvm.") {
            return self.value(pointer).map(Callee::Value);
        }
        self.advance();
        Ok(Callee::Intrinsic(name))
    }

    fn arguments(&mut self) -> Result<Arguments> {
        let mut args = Arguments::default();
        self.expect(b'(')?;
        self.list(b')', |parser| {
            if parser.eat_word("...") {
                args.forwards_varargs = true;
                return Ok(());
            }
            let ty = parser.ty()?;
            args.types.push(ty);
            args.attrs.params.push(parser.attrs()?);
            args.values.push(parser.argument(ty)?);
            Ok(())
        })?;
        Ok(args)
    }

    fn argument(&mut self, ty: TypeId) -> Result<Value> {
        if ty != TypeId::METADATA {
            return self.value(ty);
        }
        let kind = ConstKind::Metadata(self.metadata_operand()?);
        Ok(Value::Const(self.module.constants.intern(ty, kind)))
    }

    /// Compares the arguments with the signature, if the call spells one out. Returns the type of the result.
    fn check_arguments(&self, written: TypeId, args: &Arguments, position: Position) -> Result<TypeId> {
        let Some(signature) = self.module.types.signature(written) else { return Ok(written) };
        if args.types.starts_with(&signature.params)
            && (signature.variadic || args.types.len() == signature.params.len())
        {
            return Ok(signature.ret);
        }
        fail(position, format!("the arguments do not fit the signature '{}'", self.show(written)))
    }

    fn signature(&mut self, written: TypeId, args: &Arguments) -> TypeId {
        if self.module.types.signature(written).is_some() {
            return written;
        }
        let signature = FunctionType { ret: written, params: args.types[..].into(), variadic: false };
        self.module.types.intern(Type::Function(signature))
    }

    fn bundle(&mut self) -> Result<Bundle> {
        let tag = self.string()?.into();
        self.expect(b'(')?;
        let args = self.collect(b')', |parser| parser.ty().and_then(|ty| parser.argument(ty)))?;
        Ok(Bundle { tag, args })
    }

    /// A call that ends a block, through the word `to`.
    fn terminating_call(&mut self) -> Result<(Box<Call>, Flags, TypeId)> {
        let position = self.position();
        let Some(call) = self.call(None)? else { return fail(position, "a debug intrinsic cannot end a block") };
        self.expect_word("to").map(|()| call)
    }

    pub(super) fn invoke(&mut self) -> Result<Parsed> {
        let (call, flags, ty) = self.terminating_call()?;
        let normal = self.label()?;
        self.expect_word("unwind")?;
        Ok((InstKind::Invoke { call, normal, unwind: self.label()? }, flags, ty))
    }

    pub(super) fn callbr(&mut self) -> Result<Parsed> {
        let (call, flags, ty) = self.terminating_call()?;
        Ok((InstKind::CallBr { call, fallthrough: self.label()?, indirect: self.label_list()? }, flags, ty))
    }
}
