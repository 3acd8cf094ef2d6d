//! The two calling conventions, the library for `fp128`, and thread-local variables.

use litdiff_codegen::abi::{Convention, Registers, ResultPointer, SaveArea, Variadic, Wide, call_runtime};
use litdiff_codegen::dag::{Base, Builder, Cond, Memory, StackObject, Value};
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

/// Calls the ABI's own function in place of one of the usual runtime library on `fp128`, if `name` is such a one.
pub(crate) fn call_for_quads<'b>(
    convention: &Convention,
    name: &str,
    result: Ty,
    args: &[Value<'b>],
) -> Option<Value<'b>> {
    let (b, name) = (args.first()?.builder(), name.strip_prefix("__")?);
    let is_64_bit = convention.shadows_stack;
    let letters = |mode: &str, is_unsigned: bool| {
        let names = [("sf", "s"), ("df", "d"), ("si", "i"), ("di", if is_64_bit { "x" } else { "ll" })];
        let (_, letters) = names.into_iter().find(|row| row.0 == mode)?;
        Some(if !is_unsigned {
            letters.into()
        } else if letters == "i" && !is_64_bit {
            "u".into()
        } else {
            format!("u{letters}")
        })
    };
    let between = |start: &str, end: &str| name.strip_prefix(start)?.strip_suffix(end);
    let to_quad = [("extend", "tf2", false), ("floatun", "tf", true), ("float", "tf", false)].into_iter();
    let from_quad = [("trunctf", "2", false), ("fixunstf", "", true), ("fixtf", "", false)].into_iter();
    let convert = |(start, end, is_unsigned)| letters(between(start, end)?, is_unsigned);
    let relation = between("", "tf2").filter(|name| matches!(*name, "eq" | "ne" | "lt" | "le" | "gt" | "ge" | "unord"));
    let own = (between("", "tf3").map(String::from))
        .or_else(|| relation.map(|_| "cmp".into()))
        .or_else(|| to_quad.filter_map(convert).map(|from| format!("{from}toq")).next())
        .or_else(|| from_quad.filter_map(convert).map(|to| format!("qto{to}")).next())?;
    let value = if is_64_bit {
        call_by_reference(convention, &own, result, args)
    } else {
        call_runtime(b, convention, &format!("_Q_{own}"), result, args)
    };
    // It gives 0 for equal, 1 for less, 2 for greater and 3 for unordered. The usual functions give a sign.
    Some(match relation {
        None | Some("eq" | "ne") => value,
        Some("unord") => value.compare(Cond::Eq, 3).zext(result),
        Some("lt" | "le") => value.compare(Cond::Eq, 1).select(value.like(-1), value),
        Some(_) => (value & 1).compare(Cond::Ne, 0).select(value.like(-1), value),
    })
}

/// The 64-bit library takes the addresses of its result and of its operands.
fn call_by_reference<'b>(convention: &Convention, name: &str, result: Ty, args: &[Value<'b>]) -> Value<'b> {
    let (b, memory) = (args[0].builder(), Memory::new(Ty::F128, 16, 0));
    let place = (result == Ty::F128).then(|| b.stack_temporary(16, 16));
    let pass = |&arg: &Value<'b>| match arg.ty() {
        Ty::F128 => {
            let copy = b.stack_temporary(16, 16);
            copy.store(arg, memory);
            copy
        }
        Ty::I32 if name.starts_with('u') => arg.zext(Ty::I64),
        Ty::I32 => arg.sext(Ty::I64),
        _ => arg,
    };
    let args: Vec<_> = place.into_iter().chain(args.iter().map(pass)).collect();
    let value = call_runtime(b, convention, &format!("_Qp_{name}"), place.map_or(result, |_| Ty::VOID), &args);
    place.map_or(value, |place| place.load(memory))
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

/// `llvm.frameaddress` and `llvm.returnaddress`. A caller's `%i6` and `%i7` are the last words of its saved window.
pub(crate) fn frame_of_caller<'b>(
    b: &'b Builder<'b>,
    features: Features,
    name: &str,
    ty: Ty,
    args: &[Value<'b>],
) -> Option<Value<'b>> {
    let ([depth], true) = (args, ty == features.word()) else { return None };
    let depth = depth.unsigned_constant().filter(|&depth| depth < 256)?;
    b.annex().needs_frame_pointer = true;
    if depth > 0 {
        b.node(node::FLUSH_WINDOWS, Ty::VOID, &[], 0);
    }
    let saved = |frame: Value<'b>, word: u32| {
        (frame + (features.bias() + i64::from(word * ty.bytes()))).load(Memory::new(ty, ty.bytes().into(), 0))
    };
    let frame = |depth| (0..depth).fold(b.node(node::FRAME_POINTER, ty, &[], 0), |frame, _| saved(frame, 14));
    match name.split('.').nth(1)? {
        "frameaddress" => Some(frame(depth) + features.bias()),
        "returnaddress" if depth == 0 => Some(b.node(node::RETURN_ADDRESS, ty, &[], 0)),
        "returnaddress" => Some(saved(frame(depth - 1), 15)),
        _ => None,
    }
}
