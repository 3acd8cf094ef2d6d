//! The calling convention, the chain of frames, and thread-local variables.

use litdiff_codegen::abi::{Convention, Registers, Variadic, Vectors, Wide};
use litdiff_codegen::dag::{Base, Builder, Memory, Value};
use litdiff_codegen::{Source, Ty};
use litdiff_ir::{GlobalId, TlsModel};

use crate::tables::node;
use crate::tables::reg::*;

pub(crate) const GLOBAL_OFFSET_TABLE: &str = "_GLOBAL_OFFSET_TABLE_";

pub(crate) fn convention(is_musl: bool) -> Convention {
    Convention {
        arguments: Registers { general: &[R0, R1, R2, R3, R4, R5], ..Registers::NONE },
        results: Registers { general: &[R0, R1], ..Registers::NONE },
        wide_values: Wide::DoubleWords,
        vectors: Vectors { narrowest: 32, widest: 64, ..Vectors::NONE },
        variadic: if is_musl { Variadic::AsNamed } else { Variadic::OnStack },
        va_list_size: if is_musl { 12 } else { 4 },
        ..Convention::USUAL
    }
}

/// A frame pointer points to the caller's, and the return address follows.
pub(crate) fn frame_address<'b>(b: &'b Builder<'b>, depth: u8) -> Value<'b> {
    b.annex().needs_frame_pointer = true;
    (0..depth).fold(b.node(node::FRAME_POINTER, Ty::I32, &[], 0), |frame, _| frame.load(Memory::new(Ty::I32, 4, 0)))
}

pub(crate) fn return_address<'b>(b: &'b Builder<'b>, depth: u8) -> Value<'b> {
    (frame_address(b, depth) + 4).load(Memory::new(Ty::I32, 4, 0))
}

pub(crate) fn thread_local_address<'b>(b: &'b Builder<'b>, source: Source<'_>, variable: GlobalId) -> Value<'b> {
    let (symbol, table) = (b.address(Base::Global(variable)), || b.runtime_function(GLOBAL_OFFSET_TABLE));
    let distance = match source.thread_local_model(variable) {
        TlsModel::LocalExec => symbol.unary(node::LOCAL_EXEC),
        TlsModel::InitialExec if source.is_pic => table().binary(node::INITIAL_EXEC_PIC, symbol),
        TlsModel::InitialExec => symbol.unary(node::INITIAL_EXEC),
        _ => return table().binary(node::GENERAL_DYNAMIC, symbol),
    };
    b.node(node::THREAD_POINTER, Ty::I32, &[], 0) + distance
}
