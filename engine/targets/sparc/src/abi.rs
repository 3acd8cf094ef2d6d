//! The two calling conventions, the frames of callers, and thread-local variables.

use litdiff_codegen::abi::{Convention, Registers, ResultPointer, SaveArea, Variadic, Wide};
use litdiff_codegen::dag::{Base, Builder, Memory, StackObject, Value};
use litdiff_codegen::mir::Unit;
use litdiff_codegen::{Source, Ty};
use litdiff_ir::{GlobalId, TlsModel};

use crate::features::Features;
use crate::tables::node;
use crate::tables::reg::*;

const OUTS: &[Unit] = &[O0, O1, O2, O3, O4, O5];
const DOUBLES: &[Unit] = &[F0, F2, F4, F6, F8, F10, F12, F14, F16, F18, F20, F22, F24, F26, F28, F30];

/// Offsets on the stack count from the end of the room for a window's registers.
pub(crate) fn convention(features: Features) -> Convention {
    let general = Registers { general: OUTS, ..Registers::NONE };
    let common = Convention {
        in_callee: |unit| if (O0..=O7).contains(&unit) { unit.plus(16) } else { unit },
        copies_byval: false,
        save_area: SaveArea::BeforeArguments,
        va_list_size: features.word().bytes(),
        ..Convention::USUAL
    };
    if features.is_64_bit {
        let registers = if features.has_floats { Registers { float: DOUBLES, ..general } } else { general };
        let (arguments, results, variadic) = (registers, registers, Variadic::FloatsInGeneral);
        return Convention {
            arguments,
            results,
            least_stack: 48,
            shadows_stack: true,
            extends_to: 64,
            variadic,
            ..common
        };
    }
    let float: &[Unit] = if features.has_floats { &[F0, F1, F2, F3] } else { &[] };
    Convention {
        arguments: general,
        results: Registers { float, groups_floats: true, ..general },
        stack_start: 28,
        least_stack: 28,
        wide_values: Wide::QuadsByReference,
        result_pointer: ResultPointer::OnStack,
        ..common
    }
}

pub(crate) fn frame_address<'b>(b: &'b Builder<'b>, features: Features, depth: u8) -> Value<'b> {
    expose_windows(b, depth);
    biased_frame(b, features, depth) + features.bias()
}

pub(crate) fn return_address<'b>(b: &'b Builder<'b>, features: Features, depth: u8) -> Value<'b> {
    expose_windows(b, depth);
    match depth {
        0 => b.node(node::RETURN_ADDRESS, features.word(), &[], 0),
        _ => saved_word(biased_frame(b, features, depth - 1), features, 15),
    }
}

/// Gives the function a window of its own, and puts those of its callers in memory if they are to be read.
fn expose_windows<'b>(b: &'b Builder<'b>, depth: u8) {
    b.annex().needs_frame_pointer = true;
    if depth > 0 {
        b.node(node::FLUSH_WINDOWS, Ty::VOID, &[], 0);
    }
}

fn biased_frame<'b>(b: &'b Builder<'b>, features: Features, depth: u8) -> Value<'b> {
    (0..depth).fold(b.node(node::FRAME_POINTER, features.word(), &[], 0), |frame, _| saved_word(frame, features, 14))
}

/// A caller's `%i6` and `%i7` are words 14 and 15 of its saved window.
fn saved_word(frame: Value<'_>, features: Features, index: u32) -> Value<'_> {
    let word = features.word();
    (frame + (features.bias() + i64::from(index * word.bytes()))).load(Memory::new(word, word.bytes().into(), 0))
}

pub(crate) fn thread_local_address<'b>(
    b: &'b Builder<'b>,
    source: Source<'_>,
    convention: &Convention,
    variable: GlobalId,
) -> Value<'b> {
    b.address(Base::Global(variable)).unary(match source.thread_local_model(variable) {
        TlsModel::LocalExec => node::LOCAL_EXEC,
        TlsModel::InitialExec => node::INITIAL_EXEC,
        _ => {
            // That is a call, whose callee may store its arguments in our frame.
            b.annex().add_to_stack(StackObject::Outgoing { size: convention.least_stack });
            node::GENERAL_DYNAMIC
        }
    })
}
