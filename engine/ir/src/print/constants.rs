//! Operands and constants.

use std::fmt::{self, Display, Formatter};

use super::{Locals, Printer, name_or_number, optional, when};
use crate::text::{comma_separated, quoted};
use crate::{BlockId, ConstId, ConstKind, FloatType, InlineAsm, Type, TypeId, Value};

impl Printer<'_> {
    pub(super) fn type_of(self, value: Value) -> TypeId {
        match (value, self.locals) {
            (Value::Const(id), _) => self.module.constants[id].ty,
            (_, locals) => locals.map_or(TypeId::VOID, |locals| self.module.type_of(locals.function, value)),
        }
    }

    /// A value without its type.
    pub(super) fn value(self, value: Value) -> impl Display {
        fmt::from_fn(move |f| {
            let (name, number) = match (value, self.locals) {
                (Value::Const(id), _) => return self.write_constant(f, id),
                (Value::Param(index), Some(locals)) => {
                    (&locals.function.params[index as usize].name, locals.params[index as usize])
                }
                (Value::Inst(id), Some(locals)) => (&locals.function.insts[id].name, locals.insts[id]),
                (_, None) => return Err(fmt::Error),
            };
            write!(f, "%{}", name_or_number(name.as_deref(), number))
        })
    }

    /// A value after its type.
    pub(super) fn operand(self, value: Value) -> impl Display {
        fmt::from_fn(move |f| write!(f, "{} {}", self.ty(self.type_of(value)), self.value(value)))
    }

    pub(super) fn operands(self, f: &mut Formatter<'_>, values: impl IntoIterator<Item = Value>) -> fmt::Result {
        comma_separated(f, values, |f, value| self.operand(value).fmt(f))
    }

    pub(super) fn constant(self, id: ConstId) -> impl Display {
        self.value(Value::Const(id))
    }

    /// Without the `%`.
    pub(super) fn block(self, id: BlockId) -> impl Display {
        optional("", self.locals.map(|locals| locals.block(id)), "")
    }

    fn write_constant(self, f: &mut Formatter<'_>, id: ConstId) -> fmt::Result {
        let constant = &self.module.constants[id];
        let list = |f: &mut Formatter<'_>, open: &str, parts: &[ConstId], close: &str| {
            f.write_str(open)?;
            self.operands(f, parts.iter().copied().map(Value::Const))?;
            f.write_str(close)
        };
        match (&constant.kind, &self.module.types[constant.ty]) {
            (ConstKind::Int(int), _) => int.fmt(f),
            (&ConstKind::Float(bits), &Type::Float(format)) => float(f, bits, format),
            (ConstKind::Float(_), _) => Err(fmt::Error),
            (ConstKind::Zero, Type::Pointer(_)) => f.write_str("null"),
            (ConstKind::Zero, Type::Token) => f.write_str("none"),
            (ConstKind::Zero, _) => f.write_str("zeroinitializer"),
            (ConstKind::Undef, _) => f.write_str("undef"),
            (ConstKind::Poison, _) => f.write_str("poison"),
            (ConstKind::Aggregate(parts), Type::Struct(body)) if body.packed => list(f, "<{ ", parts, " }>"),
            (ConstKind::Aggregate(parts), Type::Struct(_)) => list(f, "{ ", parts, " }"),
            (ConstKind::Aggregate(parts), Type::Array { .. }) => list(f, "[", parts, "]"),
            (ConstKind::Aggregate(parts), _) => list(f, "<", parts, ">"),
            (ConstKind::Bytes(bytes), _) => write!(f, "c{}", quoted(bytes)),
            (&ConstKind::Splat(lane), _) => list(f, "splat (", &[lane], ")"),
            (ConstKind::PtrAuth(parts), _) => list(f, "ptrauth (", parts, ")"),
            (&ConstKind::Global(id), _) => self.global_name(id).fmt(f),
            (&ConstKind::DsoLocalEquivalent(id), _) => write!(f, "dso_local_equivalent {}", self.global_name(id)),
            (&ConstKind::NoCfi(id), _) => write!(f, "no_cfi {}", self.global_name(id)),
            (&ConstKind::BlockAddress(id, block), _) => {
                let locals = Locals::new(self.module.globals[id].as_function().ok_or(fmt::Error)?);
                write!(f, "blockaddress({}, %{})", self.global_name(id), locals.block(block))
            }
            (ConstKind::Expr(expr), _) => self.computation(f, &expr.kind, expr.flags, constant.ty, true),
            (ConstKind::InlineAsm(asm), _) => inline_asm(f, asm),
            (ConstKind::Metadata(metadata), _) => self.metadata(f, metadata),
        }
    }
}

fn inline_asm(f: &mut Formatter<'_>, asm: &InlineAsm) -> fmt::Result {
    write!(f, "asm {}{}", when(asm.side_effect, "sideeffect "), when(asm.align_stack, "alignstack "))?;
    write!(f, "{}{}", when(asm.intel_dialect, "inteldialect "), when(asm.unwind, "unwind "))?;
    write!(f, "{}, {}", quoted(&asm.text), quoted(asm.constraints.as_bytes()))
}

fn float(f: &mut Formatter<'_>, bits: u128, format: FloatType) -> fmt::Result {
    let (low, high) = (bits as u64, (bits >> 64) as u64);
    let double = match format {
        FloatType::Half => return write!(f, "0xH{low:04X}"),
        FloatType::BFloat => return write!(f, "0xR{low:04X}"),
        FloatType::X86Fp80 => return write!(f, "0xK{bits:020X}"),
        FloatType::Fp128 => return write!(f, "0xL{low:016X}{high:016X}"),
        FloatType::PpcFp128 => return write!(f, "0xM{low:016X}{high:016X}"),
        FloatType::Double => low,
        // The processor's conversion would make a signalling NaN quiet.
        FloatType::Float if f32::from_bits(low as u32).is_nan() => {
            low >> 31 << 63 | 0x7ff << 52 | (low & 0x7f_ffff) << 29
        }
        FloatType::Float => f64::from(f32::from_bits(low as u32)).to_bits(),
    };
    let decimal = format!("{:?}", f64::from_bits(double));
    let is_plain = decimal.len() <= 12 && decimal.contains('.');
    if is_plain { f.write_str(&decimal) } else { write!(f, "0x{double:016X}") }
}
