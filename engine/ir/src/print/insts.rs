//! Instructions and constant expressions.

use std::fmt::{self, Display, Formatter};

use super::{Printer, convention, optional, when};
use crate::text::{comma_separated, quoted};
use crate::{Access, BlockId, Call, Clause, Flags, Inst, InstId, InstKind, Ordering, SyncScope, Type, TypeId, Value};

/// Each with a space before it.
fn keywords(flags: Flags) -> impl Display {
    fmt::from_fn(move |f| {
        let mut rest = flags;
        for &(word, flag) in Flags::KEYWORDS {
            if rest.contains(flag) {
                rest -= flag;
                write!(f, " {word}")?;
            }
        }
        Ok(())
    })
}

impl Printer<'_> {
    pub(super) fn inst(self, f: &mut Formatter<'_>, id: InstId, inst: &Inst) -> fmt::Result {
        write!(f, "  {}", optional("", (inst.ty != TypeId::VOID).then(|| self.value(Value::Inst(id))), " = "))?;
        match &inst.kind {
            InstKind::Call(call) => write!(f, "{}call{}", optional("", call.tail, " "), keywords(inst.flags))
                .and_then(|()| self.call(f, call)),
            InstKind::Alloca { .. }
            | InstKind::Load { .. }
            | InstKind::Store { .. }
            | InstKind::Fence { .. }
            | InstKind::CmpXchg { .. }
            | InstKind::AtomicRmw { .. } => self.memory(f, inst),
            kind @ (InstKind::Phi(_)
            | InstKind::VaArg(_)
            | InstKind::LandingPad { .. }
            | InstKind::CatchPad { .. }
            | InstKind::CleanupPad { .. }) => {
                write!(f, "{}{} ", kind.opcode(), keywords(inst.flags)).and_then(|()| self.special(f, kind, inst.ty))
            }
            kind if kind.is_terminator() => f.write_str(kind.opcode()).and_then(|()| self.terminator(f, kind)),
            kind => self.computation(f, kind, inst.flags, inst.ty, false),
        }?;
        writeln!(f, "{}", self.attachments(&inst.metadata, ", "))
    }

    fn all_operands(self, f: &mut Formatter<'_>, kind: &InstKind) -> fmt::Result {
        let mut values = smallvec::SmallVec::<[Value; 4]>::new();
        kind.for_each_operand(|value| values.push(value));
        self.operands(f, values)
    }

    pub(super) fn computation(
        self,
        f: &mut Formatter<'_>,
        kind: &InstKind,
        flags: Flags,
        ty: TypeId,
        constant: bool,
    ) -> fmt::Result {
        use InstKind::*;
        let predicate = match kind {
            ICmp { predicate, .. } => Some(predicate.keyword()),
            FCmp { predicate, .. } => Some(predicate.keyword()),
            _ => None,
        };
        write!(f, "{}{}{} {}", kind.opcode(), keywords(flags), optional(" ", predicate, ""), when(constant, "("))?;
        match *kind {
            Binary { lhs, rhs, .. } | ICmp { lhs, rhs, .. } | FCmp { lhs, rhs, .. } if !constant => {
                write!(f, "{}, {}", self.operand(lhs), self.value(rhs))
            }
            Gep { source, .. } => write!(f, "{}, ", self.ty(source)).and_then(|()| self.all_operands(f, kind)),
            _ => self.all_operands(f, kind),
        }?;
        match kind {
            Cast { .. } => write!(f, " to {}", self.ty(ty)),
            ShuffleVector { mask, .. } => self.shuffle_mask(f, mask, ty),
            ExtractValue { indices, .. } | InsertValue { indices, .. } => {
                indices.iter().try_for_each(|index| write!(f, ", {index}"))
            }
            _ => Ok(()),
        }?;
        f.write_str(when(constant, ")"))
    }

    fn shuffle_mask(self, f: &mut Formatter<'_>, mask: &[Option<u32>], result: TypeId) -> fmt::Result {
        let scalable = when(matches!(self.module.types[result], Type::ScalableVector { .. }), "vscale x ");
        write!(f, ", <{scalable}{} x i32> ", mask.len())?;
        for (lane, word) in [(Some(0), "zeroinitializer"), (None, "poison")] {
            if mask.iter().all(|&other| other == lane) {
                return f.write_str(word);
            }
        }
        f.write_str("<")?;
        comma_separated(f, mask, |f, lane| match lane {
            Some(index) => write!(f, "i32 {index}"),
            None => f.write_str("i32 poison"),
        })?;
        f.write_str(">")
    }

    fn synchronization(self, scope: SyncScope, ordering: Option<Ordering>) -> impl Display {
        let name = (scope != SyncScope::SYSTEM).then(|| quoted(self.module.sync_scopes[scope].as_bytes()));
        let scope = optional(" syncscope(", name, ")");
        fmt::from_fn(move |f| write!(f, "{scope}{}", optional(" ", ordering, "")))
    }

    fn memory(self, f: &mut Formatter<'_>, inst: &Inst) -> fmt::Result {
        use InstKind::*;
        let (kind, flags) = (&inst.kind, keywords(inst.flags));
        let atomic = |access: Access| when(access.ordering.is_some(), " atomic");
        let access = match *kind {
            Load { access, .. } => write!(f, "load{}{flags} {}, ", atomic(access), self.ty(inst.ty)).map(|()| access),
            Store { access, .. } => write!(f, "store{}{flags} ", atomic(access)).map(|()| access),
            CmpXchg { access, .. } => write!(f, "cmpxchg{flags} ").map(|()| access),
            AtomicRmw { op, access, .. } => write!(f, "atomicrmw{flags} {op} ").map(|()| access),
            Fence { ordering, scope } => {
                f.write_str("fence").map(|()| Access { align: None, ordering: Some(ordering), scope })
            }
            Alloca { allocated, count, align } => {
                write!(f, "alloca{flags} {}{}", self.ty(allocated), when(count.is_some(), ", "))
                    .map(|()| Access { align, ..Access::default() })
            }
            _ => Err(fmt::Error),
        }?;
        self.all_operands(f, kind)?;
        self.synchronization(access.scope, access.ordering).fmt(f)?;
        if let CmpXchg { failure, .. } = kind {
            write!(f, " {failure}")?;
        }
        optional(", align ", access.align.map(|align| align.bytes()), "").fmt(f)?;
        let space =
            self.module.types.address_space(inst.ty).filter(|&space| space != 0 && matches!(kind, Alloca { .. }));
        optional(", addrspace(", space, ")").fmt(f)
    }

    /// Phis, `va_arg` and pads, after the opcode.
    fn special(self, f: &mut Formatter<'_>, kind: &InstKind, ty: TypeId) -> fmt::Result {
        match kind {
            InstKind::Phi(incoming) => {
                write!(f, "{} ", self.ty(ty))?;
                comma_separated(f, incoming, |f, &(block, value)| {
                    write!(f, "[ {}, %{} ]", self.value(value), self.block(block))
                })
            }
            InstKind::VaArg(list) => write!(f, "{}, {}", self.operand(*list), self.ty(ty)),
            InstKind::LandingPad { cleanup, clauses } => {
                write!(f, "{}{}", self.ty(ty), when(*cleanup, " cleanup"))?;
                clauses.iter().try_for_each(|clause| match *clause {
                    Clause::Catch(id) => write!(f, " catch {}", self.operand(Value::Const(id))),
                    Clause::Filter(id) => write!(f, " filter {}", self.operand(Value::Const(id))),
                })
            }
            InstKind::CatchPad { parent, args } | InstKind::CleanupPad { parent, args } => {
                write!(f, "within {} [", self.value(*parent))?;
                self.operands(f, args.iter().copied())?;
                f.write_str("]")
            }
            _ => Err(fmt::Error),
        }
    }

    fn call(self, f: &mut Formatter<'_>, call: &Call) -> fmt::Result {
        let types = &self.module.types;
        let signature = types.signature(call.signature).ok_or(fmt::Error)?;
        let space = self.program_space(types.address_space(self.type_of(call.callee)).unwrap_or(0), "", " ");
        write!(f, " {}{}{space}", convention(call.calling_conv), self.attrs(call.attrs.ret, "", " "))?;
        write!(
            f,
            "{} {}(",
            self.ty(if signature.variadic { call.signature } else { signature.ret }),
            self.value(call.callee)
        )?;
        self.arguments(f, call.args.iter().copied(), &call.attrs, call.forwards_varargs, true)?;
        write!(f, "){}{}", self.attrs(call.attrs.function, " ", ""), when(!call.bundles.is_empty(), " [ "))?;
        comma_separated(f, &call.bundles, |f, bundle| {
            write!(f, "{}(", quoted(bundle.tag.as_bytes()))?;
            self.operands(f, bundle.args.iter().copied())?;
            f.write_str(")")
        })?;
        f.write_str(when(!call.bundles.is_empty(), " ]"))
    }

    fn label(self, block: BlockId) -> impl Display {
        optional("label %", Some(self.block(block)), "")
    }

    fn labels(self, blocks: &[BlockId]) -> impl Display {
        let list = fmt::from_fn(move |f| comma_separated(f, blocks, |f, &block| self.label(block).fmt(f)));
        optional("[", Some(list), "]")
    }

    fn unwind(self, target: Option<BlockId>) -> impl Display {
        fmt::from_fn(move |f| match target {
            Some(block) => write!(f, "unwind {}", self.label(block)),
            None => f.write_str("unwind to caller"),
        })
    }

    /// What follows the opcode.
    fn terminator(self, f: &mut Formatter<'_>, kind: &InstKind) -> fmt::Result {
        use InstKind::*;
        kind.as_call().map_or(Ok(()), |call| self.call(f, call))?;
        match *kind {
            Ret(None) => f.write_str(" void"),
            Ret(Some(value)) | Resume(value) => write!(f, " {}", self.operand(value)),
            Br(target) => write!(f, " {}", self.label(target)),
            CondBr { condition, if_true, if_false } => {
                write!(f, " {}, {}, {}", self.operand(condition), self.label(if_true), self.label(if_false))
            }
            Switch { value, default, ref cases } => {
                writeln!(f, " {}, {} [", self.operand(value), self.label(default))?;
                for &(case, target) in cases {
                    writeln!(f, "    {}, {}", self.operand(Value::Const(case)), self.label(target))?;
                }
                f.write_str("  ]")
            }
            IndirectBr { address, ref targets } => write!(f, " {}, {}", self.operand(address), self.labels(targets)),
            Invoke { normal, unwind, .. } => write!(f, " to {} {}", self.label(normal), self.unwind(Some(unwind))),
            CallBr { fallthrough, ref indirect, .. } => {
                write!(f, " to {} {}", self.label(fallthrough), self.labels(indirect))
            }
            CatchSwitch { parent, ref handlers, unwind } => {
                write!(f, " within {} {} {}", self.value(parent), self.labels(handlers), self.unwind(unwind))
            }
            CatchRet { pad, target } => write!(f, " from {} to {}", self.value(pad), self.label(target)),
            CleanupRet { pad, unwind } => write!(f, " from {} {}", self.value(pad), self.unwind(unwind)),
            _ => Ok(()),
        }
    }
}
