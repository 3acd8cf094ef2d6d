//! The ELF calling convention, variadic functions, and the addresses of symbols.

use litdiff_codegen::abi::{Convention, Registers, SaveArea, VarArgs, Variadic, Vectors, Wide};
use litdiff_codegen::dag::{Base, Builder, Cond, Memory, Op, StackObject, Symbol, Value};
use litdiff_codegen::{Source, Ty};
use litdiff_ir::{GlobalId, TlsModel};

use crate::features::{Facility, Features};
use crate::tables::node;
use crate::tables::reg::*;

/// The bytes at the stack pointer in which a callee may save registers. Offsets of arguments count from their end.
pub(crate) const SAVE_AREA: i64 = 160;
/// Where %r2 and %f0 go in it.
const SAVED: [u32; 2] = [16, 128];

pub(crate) fn convention(features: Features) -> Convention {
    let arguments = Registers {
        general: &[R2, R3, R4, R5, R6],
        float: &[V0, V2, V4, V6],
        vector: &[V24, V26, V28, V30, V25, V27, V29, V31],
        groups_floats: false,
    };
    let vectors = Vectors { narrowest: 128, widest: 128, promotes_lanes: false, keeps_single_lanes: true };
    Convention {
        arguments,
        results: Registers { general: &[R2, R3, R4, R5], ..arguments },
        preserved_argument: Some(R6),
        wide_values: Wide::ByReference,
        vectors: if features.has(Facility::Vector) { vectors } else { Vectors::NONE },
        stacks_short_vectors_in_a_word: true,
        extends_to: 64,
        copies_byval: false,
        variadic: Variadic::VectorsOnStack,
        save_area: SaveArea::Own { general_start: SAVED[0], float_start: SAVED[1], float: Ty::F64 },
        va_list_size: 32,
        ..Convention::USUAL
    }
}

fn doubleword() -> Memory {
    Memory::new(Ty::I64, 8, 0)
}

/// A `va_list` counts the general and the float registers that are used up, and points to the stack and to them.
pub(crate) fn start_variadic<'b>(list: Value<'b>, VarArgs { saved, used, stack }: VarArgs<'b>) {
    let fields = [list.like(used[0].into()), list.like(used[1].into()), stack, saved];
    (0..).zip(fields).for_each(|(index, field)| _ = (list + 8 * index).store(field, doubleword()));
}

pub(crate) fn next_variadic(list: Value<'_>, ty: Ty) -> Option<Value<'_>> {
    if ty.is_vector() {
        return None;
    }
    if ty.bits() > 64 {
        return Some(next_variadic(list, Ty::I64)?.load(Memory::new(ty, 8, 0)));
    }
    let (counter, registers, start) = if ty.is_float() { (list + 8, 4, SAVED[1]) } else { (list, 5, SAVED[0]) };
    let [used, stack, saved] = [counter, list + 16, list + 24].map(|field| field.load(doubleword()));
    let (is_saved, padding) = (used.compare(Cond::ULt, registers), 8 - ty.bytes());
    counter.store(is_saved.select(used + 1, used), doubleword());
    (list + 16).store(is_saved.select(stack, stack + 8), doubleword());
    let in_register = saved + used.shl(3) + if ty.is_float() { start } else { start + padding };
    Some(is_saved.select(in_register, stack + padding).load(Memory::new(ty, 1, 0)))
}

fn leaf<'b>(b: &'b Builder<'b>, op: Op, symbol: impl Into<Symbol>) -> Value<'b> {
    b.node(op, Ty::I64, &[], symbol.into().encode())
}

/// An address that `larl` cannot give: that of another module's symbol, an odd one, or one far from its symbol.
pub(crate) fn symbol_address<'b>(b: &'b Builder<'b>, source: Source<'_>, symbol: Symbol) -> Option<Value<'b>> {
    let is_odd = |id: GlobalId| {
        source.module.globals[id].as_function().is_none() && source.alignment(symbol.base, &b.annex()) == 1
    };
    match symbol.base {
        Base::Stack(_) => None,
        base if !source.is_direct(base) || matches!(base, Base::Global(id) if is_odd(id)) => {
            Some(leaf(b, node::GOT_ENTRY, base) + symbol.offset)
        }
        _ if symbol.offset % 2 == 0 && symbol.offset.unsigned_abs() < 1 << 24 => None,
        base => Some(leaf(b, node::ANCHOR, base) + symbol.offset),
    }
}

pub(crate) fn frame_address<'b>(b: &'b Builder<'b>) -> Value<'b> {
    let incoming = b.annex().add_to_stack(StackObject::Incoming);
    b.address(incoming) - SAVE_AREA
}

pub(crate) fn return_address<'b>(b: &'b Builder<'b>) -> Value<'b> {
    b.node(Op::Argument, Ty::I64, &[], R14.0.into())
}

pub(crate) fn thread_local_address<'b>(b: &'b Builder<'b>, source: Source<'_>, variable: GlobalId) -> Value<'b> {
    let model = match source.thread_local_model(variable) {
        TlsModel::LocalExec => node::LOCAL_EXEC,
        TlsModel::InitialExec => node::INITIAL_EXEC,
        _ => node::GENERAL_DYNAMIC,
    };
    leaf(b, model, Base::Global(variable)) + b.node(node::THREAD_POINTER, Ty::I64, &[], 0)
}
