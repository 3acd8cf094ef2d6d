//! The target's own intrinsics.

use litdiff_codegen::Ty;
use litdiff_codegen::dag::{Builder, Cond, Extension, Memory, Op, Value};

use crate::Subtarget;
use crate::abi::{Input, stack};
use crate::attributes::max_group_size;
use crate::space::{LOCAL, PRIVATE};
use crate::tables::node;

impl Subtarget<'_> {
    pub(crate) fn intrinsic<'b>(
        &self,
        b: &'b Builder<'b>,
        name: &str,
        ty: Ty,
        args: &[Value<'b>],
    ) -> Option<Value<'b>> {
        if let Some(input) = Input::of_intrinsic(name) {
            return Some(self.input(b, input)).filter(|value| value.ty() == ty);
        }
        match (name, args) {
            (_, _) if name.starts_with("llvm.prefetch") => return Some(b.undef(ty)),
            ("llvm.stacksave.p5", []) => return Some(stack::top(b)),
            ("llvm.stackrestore.p5", &[address]) => return Some(stack::restore(address)),
            _ => {}
        }
        let name = name.strip_prefix("llvm.amdgcn.")?;
        // Only orders what the compiler does.
        let wave_barrier = || b.node(Op::Fence, Ty::VOID, &[], Memory::new(Ty::VOID, 1, 0).encode());
        let is_native = b.legality.has_type(ty) && !ty.is_vector() && args.first().is_some_and(|arg| arg.ty() == ty);
        let value = match (name, name.split('.').next()?, args) {
            ("s.barrier", _, []) if max_group_size(self.source.attributes()) > 64 => {
                b.node(node::BARRIER, Ty::VOID, &[], 0)
            }
            ("s.barrier" | "wave.barrier", _, []) => wave_barrier(),
            ("kernarg.segment.ptr", _, []) => self.argument_pointer(b),
            ("wavefrontsize", _, []) => b.constant(Ty::I32, 64),
            ("groupstaticsize", _, []) => b.constant(Ty::I32, self.facts.lds(self.source.id).size as i64),
            ("is.shared" | "is.private", _, &[flat]) if flat.ty() == Ty::I64 => {
                flat.halves().1.compare(Cond::Eq, self.aperture(b, if name == "is.shared" { LOCAL } else { PRIVATE }))
            }
            (_, "readfirstlane", &[value]) if value.ty().size() == 32 => {
                value.bitcast(Ty::I32).unary(node::FIRST_LANE).bitcast(ty)
            }
            (_, "rcp", &[value]) if is_native && ty.is_float() => value.unary(node::RCP),
            (_, "rsq", &[value]) if is_native && ty.is_float() && !name.contains("clamp") => value.unary(node::RSQ),
            (_, "sqrt", &[value]) if is_native && ty.is_float() => value.unary(node::APPROXIMATE_SQRT),
            (_, "ballot", &[truth]) if truth.ty() == Ty::I1 && ty == Ty::I64 => truth.convert(node::BALLOT, ty),
            (_, stem, &[value]) if is_native && ty == Ty::F32 && !name.contains("clamp") => value.unary(match stem {
                "exp2" => node::EXP2,
                "log" => node::LOG2,
                "sin" => node::SIN_TURNS,
                "cos" => node::COS_TURNS,
                "fract" => node::FRACT,
                _ => return None,
            }),
            _ if ty == Ty::I32 && args.iter().all(|arg| arg.ty() == ty) => {
                on_dwords(name.trim_end_matches(".i32"), args)?
            }
            _ => return None,
        };
        (value.ty() == ty && !name.contains("legacy")).then_some(value)
    }
}

fn on_dwords<'b>(name: &str, args: &[Value<'b>]) -> Option<Value<'b>> {
    let product = |extension| args[0].extend_in_place(extension, 24) * args[1].extend_in_place(extension, 24);
    Some(match (name, args) {
        ("mbcnt.lo", &[mask, addend]) => mask.binary(node::COUNT_BELOW_LO, addend),
        ("mbcnt.hi", &[mask, addend]) => mask.binary(node::COUNT_BELOW_HI, addend),
        ("mul.u24", [_, _]) => product(Extension::Zero),
        ("mul.i24", [_, _]) => product(Extension::Sign),
        ("ubfe", &[value, start, width]) => value.lshr(start & 31) & (value.like(1).shl(width & 31) - 1),
        ("sbfe", &[value, start, width]) => {
            let field = value.ashr(start & 31).shl(-width & 31).ashr(-width & 31);
            (width & 31).compare(Cond::Eq, 0).select(value.like(0), field)
        }
        ("alignbyte", &[high, low, bytes]) => high.funnel(Op::FShr, low, bytes.shl(3)),
        _ => return None,
    })
}
