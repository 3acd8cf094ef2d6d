//! AAPCS64: arguments, `va_list` and thread-local variables.

use litdiff_codegen::abi::{Convention, Registers, ResultPointer, SaveArea, VarArgs, Vectors, Wide};
use litdiff_codegen::dag::{Base, Builder, Memory, Value};
use litdiff_codegen::{Source, Ty};
use litdiff_ir::{GlobalId, TlsModel};

use crate::tables::node;
use crate::tables::reg::*;

const REGISTERS: Registers = Registers {
    general: &[X0, X1, X2, X3, X4, X5, X6, X7],
    float: &[V0, V1, V2, V3, V4, V5, V6, V7],
    ..Registers::NONE
};

pub(crate) static AAPCS64: Convention = Convention {
    arguments: REGISTERS,
    results: REGISTERS,
    wide_values: Wide::EvenPairs,
    vectors: Vectors { narrowest: 64, widest: 128, promotes_lanes: true, keeps_single_lanes: true },
    result_pointer: ResultPointer::Register(X8),
    extends_booleans: true,
    keeps_arrays_together: true,
    save_area: SaveArea::Own { general_start: 0, float_start: 64, float: Ty::F128 },
    va_list_size: 32,
    ..Convention::USUAL
};

/// A list has the next argument on the stack, the ends of the two areas of saved registers, and how far before each
/// end the next register lies.
pub(crate) fn start_variadic<'b>(list: Value<'b>, unnamed: VarArgs<'b>) {
    let [general, float] = unnamed.used.map(|used| 8 - i64::from(used));
    let offsets = list.like((-16 * float) << 32 | (-8 * general) & 0xffff_ffff);
    for (field, offset) in [unnamed.stack, unnamed.saved + 64, unnamed.saved + 192, offsets].into_iter().zip(0..) {
        (list + 8 * offset).store(field, Memory::new(Ty::I64, 8, 0));
    }
}

/// The record of the frame so many calls up: the previous record's address, and then the return address.
pub(crate) fn frame_address<'b>(b: &'b Builder<'b>, depth: u8) -> Value<'b> {
    b.annex().needs_frame_pointer = true;
    (0..depth).fold(b.node(node::FRAME_POINTER, Ty::I64, &[], 0), |record, _| read_link(record))
}

pub(crate) fn return_address<'b>(b: &'b Builder<'b>, depth: u8) -> Value<'b> {
    read_link(frame_address(b, depth) + 8).unary(node::STRIP_SIGNATURE)
}

fn read_link(address: Value<'_>) -> Value<'_> {
    address.load(Memory::new(Ty::I64, 8, 0))
}

pub(crate) fn thread_local_address<'b>(b: &'b Builder<'b>, source: Source<'_>, variable: GlobalId) -> Value<'b> {
    let (thread, symbol) = (b.node(node::THREAD_POINTER, Ty::I64, &[], 0), b.address(Base::Global(variable)));
    match source.thread_local_model(variable) {
        TlsModel::LocalExec => thread.binary(node::LOCAL_EXEC, symbol),
        TlsModel::InitialExec => thread + symbol.unary(node::INITIAL_EXEC),
        _ => thread + symbol.unary(node::TLS_DESCRIPTOR),
    }
}
