//! The System V convention, with its variadic arguments and thread-local variables.

use litdiff_codegen::abi::{Convention, Registers, SaveArea, VarArgs, Variadic, Vectors, Wide};
use litdiff_codegen::dag::{Base, Builder, Cond, Expr, Memory, Op, StackObject, Symbol, Value};
use litdiff_codegen::mir::Unit;
use litdiff_codegen::{Source, Ty};
use litdiff_ir::{GlobalId, TlsModel};

use crate::address::is_near;
use crate::subtarget::Subtarget;
use crate::tables::node;
use crate::tables::reg::*;

/// In the order in which they are pushed.
pub(crate) const CALLEE_SAVED: [Unit; 6] = [RBP, R15, R14, R13, R12, RBX];
const GENERAL_ARGUMENTS: [Unit; 6] = [RDI, RSI, RDX, RCX, R8, R9];
/// Where the float registers start among those that a variadic function saves.
const SAVED_FLOATS: u32 = 8 * GENERAL_ARGUMENTS.len() as u32;

pub(crate) fn convention(subtarget: Subtarget) -> Convention {
    let floats = |count: usize| match subtarget.widest {
        0 => &[],
        _ => &[XMM0, XMM1, XMM2, XMM3, XMM4, XMM5, XMM6, XMM7][..count],
    };
    Convention {
        arguments: Registers { general: &GENERAL_ARGUMENTS, float: floats(8), ..Registers::NONE },
        results: Registers { general: &[RAX, RDX, RCX], float: floats(4), ..Registers::NONE },
        wide_values: Wide::WholePairs,
        vectors: Vectors { narrowest: 128, widest: subtarget.widest, promotes_lanes: false, keeps_single_lanes: false },
        returns_result_pointer: true,
        extends_narrow_results: false,
        variadic: Variadic::WideVectorsOnStack,
        save_area: SaveArea::Own { general_start: 0, float_start: SAVED_FLOATS, float: Ty::F128 },
        float_count: Some(RAX),
        va_list_size: 24,
        ..Convention::USUAL
    }
}

/// One of the four fields of a `va_list`.
#[derive(Clone, Copy)]
struct Field(u32, Ty);

impl Field {
    /// How far the next general, or float, register lies into the saved ones.
    const GENERAL_OFFSET: Field = Field(0, Ty::I32);
    const FLOAT_OFFSET: Field = Field(4, Ty::I32);
    const STACK: Field = Field(8, Ty::I64);
    const SAVED: Field = Field(16, Ty::I64);

    fn read(self, list: Value<'_>) -> Value<'_> {
        (list + self.0).load(Memory::new(self.1, 4, 0))
    }

    fn write<'b>(self, list: Value<'b>, value: Value<'b>) {
        (list + self.0).store(value, Memory::new(self.1, 4, 0));
    }
}

pub(crate) fn start_variadic<'b>(list: Value<'b>, VarArgs { saved, used, stack }: VarArgs<'b>) {
    let number = |number: u32| list.builder().constant(Ty::I32, number.into());
    Field::GENERAL_OFFSET.write(list, number(8 * used[0]));
    Field::FLOAT_OFFSET.write(list, number(SAVED_FLOATS + 16 * used[1]));
    Field::STACK.write(list, stack);
    Field::SAVED.write(list, saved);
}

pub(crate) fn next_variadic<'b>(convention: &Convention, list: Value<'b>, ty: Ty) -> Option<Value<'b>> {
    let (floats, bytes) = (convention.arguments.float.len() as u32, ty.bytes().next_power_of_two().max(8));
    let (field, step, end) = match ty.is_vector() || ty.is_float() && floats > 0 {
        true => (Field::FLOAT_OFFSET, 16, SAVED_FLOATS + 16 * floats),
        false => (Field::GENERAL_OFFSET, bytes, SAVED_FLOATS),
    };
    if bytes > 16 || ty.is_vector() && (ty.size() != 128 || floats == 0) {
        return None;
    }
    let (offset, stack) = (field.read(list), Field::STACK.read(list));
    let is_saved = offset.compare(Cond::ULe, end - step);
    let on_stack = if bytes == 16 { (stack + 15) & -16 } else { stack };
    let address = is_saved.select(Field::SAVED.read(list) + offset.zext(Ty::I64), on_stack);
    field.write(list, is_saved.select(offset + step, offset));
    Field::STACK.write(list, is_saved.select(stack, on_stack + bytes));
    Some(address.load(Memory::new(ty, 8, 0)))
}

/// An address that no instruction can name: that of another module's symbol, or one far from its symbol.
pub(crate) fn symbol_address<'b>(e: Expr<'_, 'b>, source: Source<'_>) -> Option<Value<'b>> {
    let (b, symbol) = (e.builder, Symbol::decode(e.imm));
    match source.is_direct(symbol.base) {
        true if is_near(symbol) => None,
        true => Some(b.address(symbol.base).unary(Op::Freeze) + symbol.offset),
        false => Some(b.node(node::GOT_ENTRY, e.ty, &[], Symbol::from(symbol.base).encode()) + symbol.offset),
    }
}

/// Where the frame so many calls up starts: with its caller's frame pointer, and then the return address.
fn frame<'b>(b: &'b Builder<'b>, depth: u8) -> Value<'b> {
    b.annex().needs_frame_pointer |= depth > 0;
    let top = b.annex().add_to_stack(StackObject::Incoming);
    (0..depth).fold(b.address(top) + -16, |frame, _| frame.load(Memory::new(Ty::I64, 8, 0)))
}

pub(crate) fn frame_address<'b>(b: &'b Builder<'b>, depth: u8) -> Value<'b> {
    b.annex().needs_frame_pointer = true;
    frame(b, depth)
}

pub(crate) fn return_slot<'b>(b: &'b Builder<'b>, depth: u8) -> Value<'b> {
    frame(b, depth) + 8
}

pub(crate) fn return_address<'b>(b: &'b Builder<'b>, depth: u8) -> Value<'b> {
    return_slot(b, depth).load(Memory::new(Ty::I64, 8, 0))
}

pub(crate) fn thread_local_address<'b>(b: &'b Builder<'b>, source: Source<'_>, variable: GlobalId) -> Value<'b> {
    let leaf = |op| b.node(op, Ty::I64, &[], Symbol::from(Base::Global(variable)).encode());
    let offset = match source.thread_local_model(variable) {
        TlsModel::LocalExec => node::TLS_OFFSET,
        TlsModel::InitialExec => node::TLS_OFFSET_IN_GOT,
        _ => return leaf(node::TLS_BY_CALL),
    };
    b.node(node::THREAD_POINTER, Ty::I64, &[], 0) + leaf(offset)
}
