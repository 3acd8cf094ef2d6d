//! Instructions that touch memory or transfer control.

use super::{Parser, Result, Token};
use crate::{Access, BlockId, Clause, Flags, InstKind, Ordering, RmwOp, SyncScope, TailCall, TypeId, Value};

/// An operation, its flags and the type of its result.
pub(super) type Parsed = (InstKind, Flags, TypeId);

fn effect(kind: InstKind) -> Parsed {
    (kind, Flags::empty(), TypeId::VOID)
}

impl Parser<'_> {
    /// An instruction without its name and metadata, or `None` for a call that only carried debug information.
    pub(super) fn instruction(&mut self) -> Result<Option<Parsed>> {
        let Token::Word(opcode) = self.token else { return self.expected("an instruction") };
        let rule: fn(&mut Self) -> Result<Parsed> = match opcode {
            "load" => Self::load,
            "store" => Self::store,
            "br" => Self::br,
            "phi" => Self::phi,
            "call" | "tail" | "musttail" | "notail" => {
                let tail = self.eat_keyword(TailCall::from_keyword);
                self.expect_word("call")?;
                return Ok(self.call(tail)?.map(|(call, flags, ty)| (InstKind::Call(call), flags, ty)));
            }
            "ret" => Self::ret,
            "alloca" => Self::alloca,
            "switch" => Self::switch,
            "unreachable" => |_| Ok(effect(InstKind::Unreachable)),
            "freeze" => |parser| parser.operand(false).map(|(value, ty)| (InstKind::Freeze(value), Flags::empty(), ty)),
            "fence" => Self::fence,
            "cmpxchg" => Self::cmpxchg,
            "atomicrmw" => Self::atomicrmw,
            "va_arg" => Self::va_arg,
            "indirectbr" => Self::indirectbr,
            "invoke" => Self::invoke,
            "callbr" => Self::callbr,
            "resume" => |parser| Ok(effect(InstKind::Resume(parser.typed_value()?))),
            "landingpad" => Self::landingpad,
            "catchswitch" => Self::catchswitch,
            "catchret" => Self::catchret,
            "cleanupret" => Self::cleanupret,
            "catchpad" => |parser| parser.pad(|parent, args| InstKind::CatchPad { parent, args }),
            "cleanuppad" => |parser| parser.pad(|parent, args| InstKind::CleanupPad { parent, args }),
            _ => return self.computation(false)?.map_or_else(|| self.expected("an instruction"), |it| Ok(Some(it))),
        };
        self.advance();
        rule(self).map(Some)
    }

    pub(super) fn typed_value(&mut self) -> Result<Value> {
        Ok(self.operand(false)?.0)
    }

    fn sync_scope(&mut self) -> Result<SyncScope> {
        if self.eat_word("singlethread") {
            return Ok(SyncScope::SINGLE_THREAD);
        }
        if !self.eat_word("syncscope") {
            return Ok(SyncScope::SYSTEM);
        }
        let name = self.parenthesized(Self::string)?;
        let scopes = &mut self.module.sync_scopes;
        let known = scopes.iter().find_map(|(scope, known)| (**known == *name).then_some(scope));
        Ok(known.unwrap_or_else(|| scopes.push(name.into())))
    }

    fn ordering(&mut self) -> Result<Ordering> {
        self.keyword("a memory ordering", Ordering::from_keyword)
    }

    fn access(&mut self, atomic: bool) -> Result<Access> {
        let mut access = Access::default();
        if atomic {
            access.scope = self.sync_scope()?;
            access.ordering = Some(self.ordering()?);
        }
        self.aligned(access)
    }

    fn aligned(&mut self, mut access: Access) -> Result<Access> {
        while self.more_operands() {
            self.expect_word("align")?;
            access.align = self.alignment()?;
        }
        Ok(access)
    }

    fn load(&mut self) -> Result<Parsed> {
        let (atomic, flags) = (self.eat_word("atomic"), self.flags(Flags::VOLATILE));
        let ty = self.ty()?;
        let (pointer, _) = self.next_operand(false)?;
        Ok((InstKind::Load { pointer, access: self.access(atomic)? }, flags, ty))
    }

    fn store(&mut self) -> Result<Parsed> {
        let (atomic, flags) = (self.eat_word("atomic"), self.flags(Flags::VOLATILE));
        let value = self.typed_value()?;
        let (pointer, _) = self.next_operand(false)?;
        Ok((InstKind::Store { value, pointer, access: self.access(atomic)? }, flags, TypeId::VOID))
    }

    fn fence(&mut self) -> Result<Parsed> {
        let scope = self.sync_scope()?;
        Ok(effect(InstKind::Fence { ordering: self.ordering()?, scope }))
    }

    fn cmpxchg(&mut self) -> Result<Parsed> {
        let flags = self.flags(Flags::WEAK | Flags::VOLATILE);
        let pointer = self.typed_value()?;
        let (expected, ty) = self.next_operand(false)?;
        let (new, _) = self.next_operand(false)?;
        let (scope, success, failure) = (self.sync_scope()?, self.ordering()?, self.ordering()?);
        let access = self.aligned(Access { align: None, ordering: Some(success), scope })?;
        let result = self.module.types.tuple(&[ty, TypeId::I1]);
        Ok((InstKind::CmpXchg { pointer, expected, new, access, failure }, flags, result))
    }

    fn atomicrmw(&mut self) -> Result<Parsed> {
        let flags = self.flags(Flags::VOLATILE);
        let op = self.keyword("an atomic operation", RmwOp::from_keyword)?;
        let pointer = self.typed_value()?;
        let (value, ty) = self.next_operand(false)?;
        Ok((InstKind::AtomicRmw { op, pointer, value, access: self.access(true)? }, flags, ty))
    }

    fn alloca(&mut self) -> Result<Parsed> {
        let flags = self.flags(Flags::INALLOCA | Flags::SWIFTERROR);
        let allocated = self.ty()?;
        let (mut count, mut align, mut space) = (None, None, 0);
        while self.more_operands() {
            if self.eat_word("align") {
                align = self.alignment()?;
            } else if let Some(written) = self.address_space()? {
                space = written;
            } else {
                count = Some(self.typed_value()?);
            }
        }
        Ok((InstKind::Alloca { allocated, count, align }, flags, self.module.types.pointer(space)))
    }

    fn va_arg(&mut self) -> Result<Parsed> {
        let list = self.typed_value()?;
        self.expect(b',')?;
        Ok((InstKind::VaArg(list), Flags::empty(), self.ty()?))
    }

    fn phi(&mut self) -> Result<Parsed> {
        let flags = self.flags(Flags::FAST);
        let ty = self.ty()?;
        let mut incoming = Vec::new();
        let mut more = self.at(b'[');
        while more {
            self.expect(b'[')?;
            let value = self.value(ty)?;
            self.expect(b',')?;
            incoming.push((self.block()?, value));
            self.expect(b']')?;
            more = self.more_operands();
        }
        Ok((InstKind::Phi(incoming), flags, ty))
    }

    fn ret(&mut self) -> Result<Parsed> {
        Ok(effect(InstKind::Ret(match self.any_type()? {
            TypeId::VOID => None,
            ty => Some(self.value(ty)?),
        })))
    }

    fn br(&mut self) -> Result<Parsed> {
        if self.eat_word("label") {
            return Ok(effect(InstKind::Br(self.block()?)));
        }
        let condition = self.typed_value()?;
        Ok(effect(InstKind::CondBr { condition, if_true: self.next_label()?, if_false: self.next_label()? }))
    }

    fn next_label(&mut self) -> Result<BlockId> {
        self.expect(b',')?;
        self.label()
    }

    pub(super) fn label_list(&mut self) -> Result<Vec<BlockId>> {
        self.expect(b'[')?;
        self.collect(b']', Self::label)
    }

    fn switch(&mut self) -> Result<Parsed> {
        let (value, default) = (self.typed_value()?, self.next_label()?);
        self.expect(b'[')?;
        let mut cases = Vec::new();
        while !self.eat(b']') {
            cases.push((self.typed_constant()?, self.next_label()?));
        }
        Ok(effect(InstKind::Switch { value, default, cases }))
    }

    fn indirectbr(&mut self) -> Result<Parsed> {
        let address = self.typed_value()?;
        self.expect(b',')?;
        Ok(effect(InstKind::IndirectBr { address, targets: self.label_list()? }))
    }

    fn landingpad(&mut self) -> Result<Parsed> {
        let ty = self.ty()?;
        let cleanup = self.eat_word("cleanup");
        let mut clauses = Vec::new();
        while let Token::Word(word @ ("catch" | "filter")) = self.token {
            self.advance();
            let constant = self.typed_constant()?;
            clauses.push(if word == "catch" { Clause::Catch(constant) } else { Clause::Filter(constant) });
        }
        Ok((InstKind::LandingPad { cleanup, clauses }, Flags::empty(), ty))
    }

    /// `within %pad` or `from %pad`.
    fn pad_operand(&mut self, word: &str) -> Result<Value> {
        self.expect_word(word)?;
        self.value(TypeId::TOKEN)
    }

    fn unwind_target(&mut self) -> Result<Option<BlockId>> {
        self.expect_word("unwind")?;
        if self.eat_word("to") { self.expect_word("caller").map(|()| None) } else { self.label().map(Some) }
    }

    fn pad(&mut self, kind: fn(Value, Vec<Value>) -> InstKind) -> Result<Parsed> {
        let parent = self.pad_operand("within")?;
        self.expect(b'[')?;
        Ok((kind(parent, self.collect(b']', Self::typed_value)?), Flags::empty(), TypeId::TOKEN))
    }

    fn catchswitch(&mut self) -> Result<Parsed> {
        let (parent, handlers) = (self.pad_operand("within")?, self.label_list()?.into());
        Ok((InstKind::CatchSwitch { parent, handlers, unwind: self.unwind_target()? }, Flags::empty(), TypeId::TOKEN))
    }

    fn catchret(&mut self) -> Result<Parsed> {
        let pad = self.pad_operand("from")?;
        self.expect_word("to")?;
        Ok(effect(InstKind::CatchRet { pad, target: self.label()? }))
    }

    fn cleanupret(&mut self) -> Result<Parsed> {
        Ok(effect(InstKind::CleanupRet { pad: self.pad_operand("from")?, unwind: self.unwind_target()? }))
    }
}
