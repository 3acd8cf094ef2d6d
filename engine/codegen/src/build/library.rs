//! Calls of the C library that a few instructions replace.

use litdiff_ir::{self as ir, Attr, InstKind, IntPredicate};

use super::{FunctionBuilder, Result, bulk};
use crate::Ty;
use crate::dag::{Cond, Memory, Op, Value, Values};

/// The most loads from each side that take the place of `memcmp`.
const MAX_LOADS: usize = 4;

/// Without the suffix for the type, and with the number of operands.
const MATH: [(&str, Op, usize); 12] = [
    ("fabs", Op::FAbs, 1),
    ("sqrt", Op::FSqrt, 1),
    ("floor", Op::FFloor, 1),
    ("ceil", Op::FCeil, 1),
    ("trunc", Op::FTrunc, 1),
    ("round", Op::FRound, 1),
    ("roundeven", Op::FRoundEven, 1),
    ("rint", Op::FRint, 1),
    ("nearbyint", Op::FNearbyInt, 1),
    ("copysign", Op::FCopySign, 2),
    ("fmin", Op::FMinNum, 2),
    ("fmax", Op::FMaxNum, 2),
];

impl<'b> FunctionBuilder<'b> {
    /// The result of the call `id`, unless it has to be made.
    pub(super) fn library_call(&self, id: ir::InstId, call: &ir::Call) -> Result<Option<Value<'b>>> {
        let module = self.source.module;
        let Some(global) = module.callee(call).map(|callee| &module.globals[callee]) else { return Ok(None) };
        let Some(callee) = global.as_function().filter(|callee| callee.is_declaration()) else { return Ok(None) };
        let (name, own) = (&*global.name, self.source.attributes());
        let math = MATH.iter().find(|row| name.strip_prefix(row.0).is_some_and(|suffix| matches!(suffix, "" | "f")));
        let sets = [call.attrs.function, callee.attrs.function].map(|set| &module.attributes[set]);
        if self.target.convention().is_none()
            || math.is_none() && !matches!(name, "memcmp" | "bcmp")
            || sets.iter().any(|set| set.has(Attr::NoBuiltin) || set.has(Attr::StrictFp))
            || own.string("no-builtins").or(own.string(&format!("no-builtin-{name}"))).is_some()
            || call.tail == Some(ir::TailCall::MustTail)
        {
            return Ok(None);
        }
        let ty = self.source.ty(self.source.function.insts[id].ty)?;
        let args = call.args.iter().map(|&arg| self.value(arg)).collect::<Result<Values>>()?;
        let word = self.b.legality.pointer_type();
        Ok(match (math, &args[..]) {
            (Some(&(_, op, count)), _) => {
                let has_types =
                    ty == if name.ends_with('f') { Ty::F32 } else { Ty::F64 } && args.iter().all(|arg| arg.ty() == ty);
                let is_pure = sets.iter().any(|set| set.has(Attr::ReadNone) || set.text(Attr::Memory) == Some("none"));
                // Only the square root sets `errno`.
                (has_types && args.len() == count && (is_pure || op != Op::FSqrt))
                    .then(|| self.b.node(op, ty, &args, 0))
            }
            (None, &[lhs, rhs, size]) if ty == Ty::I32 && args.iter().all(|arg| arg.ty() == word) => {
                let size = size.unsigned_constant().filter(|&size| size <= MAX_LOADS as u64 * u64::from(word.bytes()));
                size.and_then(|size| compare_bytes(lhs, rhs, size as u32, name == "bcmp" || self.is_only_tested(id)))
            }
            _ => None,
        })
    }

    /// Whether all that matters of a value is if it is zero.
    fn is_only_tested(&self, id: ir::InstId) -> bool {
        let tests = |inst: &&ir::Inst| match inst.kind {
            InstKind::ICmp { predicate: IntPredicate::Eq | IntPredicate::Ne, lhs, rhs } => {
                lhs == ir::Value::Inst(id) && self.source.module.int(rhs).is_some_and(ir::Int::is_zero)
            }
            _ => false,
        };
        self.source.function.insts.values().filter(tests).count() == self.uses[id] as usize
    }
}

fn compare_bytes<'b>(lhs: Value<'b>, rhs: Value<'b>, size: u32, is_only_tested: bool) -> Option<Value<'b>> {
    let (b, memory) = (lhs.builder(), Memory::new(Ty::VOID, 1, 0));
    let chunks = bulk::chunks(b, size, [memory; 2], lhs.bits());
    let load = |&(ty, at): &(Ty, u64)| [lhs, rhs].map(|side| (side + at).load(memory.part(ty, at)));
    match &chunks[..] {
        [] => Some(b.constant(Ty::I32, 0)),
        &[(widest, _), ..] if is_only_tested && chunks.len() <= MAX_LOADS => {
            let differences = chunks.iter().map(load).map(|[lhs, rhs]| (lhs ^ rhs).zext(widest));
            Some(differences.reduce(|all, next| all | next)?.compare(Cond::Ne, 0).zext(Ty::I32))
        }
        [only] => {
            let is_reversed = size > 1 && !b.legality.is_big_endian();
            let [lhs, rhs] = load(only).map(|bytes| if is_reversed { bytes.unary(Op::BSwap) } else { bytes });
            let [more, less] =
                if size < 4 { [lhs, rhs] } else { [Cond::UGt, Cond::ULt].map(|cond| lhs.compare(cond, rhs)) };
            Some(more.zext(Ty::I32) - less.zext(Ty::I32))
        }
        _ => None,
    }
}
