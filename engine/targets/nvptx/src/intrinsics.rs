//! Special registers, barriers and variadic arguments.

use litdiff_codegen::Ty;
use litdiff_codegen::dag::{Builder, Extension, Memory, Op, Value};

use crate::space::{GENERIC, GLOBAL, from_generic};
use crate::tables::node;
use crate::{Subtarget, statement, text};

/// The special registers that stay the same, with the bits that their values have.
const SPECIAL: [(&str, u32); 19] = [
    ("tid", 10),
    ("ntid", 11),
    ("ctaid", 31),
    ("nctaid", 31),
    ("laneid", 5),
    ("nwarpid", 32),
    ("nsmid", 32),
    ("gridid", 32),
    ("lanemask_eq", 32),
    ("lanemask_le", 32),
    ("lanemask_lt", 32),
    ("lanemask_ge", 32),
    ("lanemask_gt", 32),
    ("clusterid", 31),
    ("nclusterid", 31),
    ("cluster_ctaid", 32),
    ("cluster_nctaid", 32),
    ("cluster_ctarank", 32),
    ("cluster_nctarank", 32),
];
const CHANGING: [&str; 9] = ["warpid", "smid", "clock", "clock64", "globaltimer", "pm0", "pm1", "pm2", "pm3"];

impl Subtarget<'_> {
    /// `name` is without `llvm.`.
    pub(crate) fn intrinsic<'b>(
        &self,
        b: &'b Builder<'b>,
        name: &str,
        ty: Ty,
        args: &[Value<'b>],
    ) -> Option<Value<'b>> {
        let is = |stem: &str| name.strip_prefix(stem).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
        let barrier =
            |mnemonic, id: Value<'b>| b.node(node::BARRIER, Ty::VOID, &[id.zext(Ty::I32), text(b, mnemonic)], 0);
        let pointer = Memory::new(Ty::I64, 8, GENERIC);
        Some(match (name.strip_prefix("nvvm."), args) {
            (_, &[list]) if is("va_start") && self.source.function.variadic => list.store(self.unnamed(b), pointer),
            (_, &[to, from]) if is("va_copy") => to.store(from.load(pointer), pointer),
            (Some("barrier0"), []) => barrier("bar.sync", b.constant(Ty::I32, 0)),
            (Some("bar.sync" | "barrier.n" | "barrier.cta.sync.aligned.all"), &[id]) => barrier("bar.sync", id),
            (Some("barrier.sync" | "barrier.cta.sync.all"), &[id]) => barrier("barrier.sync", id),
            (Some("bar.warp.sync"), &[mask]) => barrier("bar.warp.sync", mask),
            (Some(name @ ("membar.cta" | "membar.gl" | "membar.sys" | "exit")), []) => {
                statement(b, &format!("{name};"))
            }
            (Some("mulhi.i" | "mulhi.ll" | "mulhi.s"), &[lhs, rhs]) if ty.is_int() => lhs.binary(Op::MulHighS, rhs),
            (Some("mulhi.ui" | "mulhi.ull" | "mulhi.us"), &[lhs, rhs]) if ty.is_int() => lhs.binary(Op::MulHighU, rhs),
            (Some("sqrt.f" | "sqrt.rn.f" | "sqrt.rn.d"), &[value]) if ty.is_float() => value.unary(Op::FSqrt),
            (Some(name), &[address, align]) if name.starts_with("ldg.global.") || name.starts_with("ldu.global.") => {
                let align = align.unsigned_constant().filter(|align| align.is_power_of_two())?;
                let is_generic = name.ends_with(".p0");
                (if is_generic { from_generic(address, GLOBAL) } else { address }).load(Memory::new(ty, align, GLOBAL))
            }
            (Some(name), []) => special_register(b, name.strip_prefix("read.ptx.sreg.")?, ty)?,
            _ => return None,
        })
    }
}

fn special_register<'b>(b: &'b Builder<'b>, name: &str, ty: Ty) -> Option<Value<'b>> {
    let axis = [".x", ".y", ".z", ".w"].into_iter().find(|axis| name.ends_with(axis)).unwrap_or("");
    let stem = name[..name.len() - axis.len()].replace('.', "_");
    let read = |op| b.node(op, ty, &[text(b, &format!("%{stem}{axis}"))], 0);
    match SPECIAL.iter().find(|row| row.0 == stem) {
        _ if ty != Ty::I32 && ty != Ty::I64 => None,
        Some(&(_, bits)) => Some(read(node::SPECIAL).assume_extended(Extension::Zero, bits)),
        None if stem == "warpsize" => Some(b.constant(ty, 32)),
        None => CHANGING.contains(&&*stem).then(|| read(node::CHANGING_SPECIAL)),
    }
}
