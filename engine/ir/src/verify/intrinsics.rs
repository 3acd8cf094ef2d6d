//! The signatures of the generic intrinsics that compute, so that clients can take their arguments on trust.

use crate::{Function, Intrinsic, Type, TypeId, Types};

/// A signature in the words of an error message. `I` and `F` stand for one integer or floating-point type, or vector
/// of such, wherever they appear; `int` for any integers with the same lanes; `lane` for the element of `I` or `F`.
fn form(intrinsic: Intrinsic) -> Option<&'static str> {
    use Intrinsic::*;
    Some(match intrinsic {
        BitReverse | BSwap | CtPop => "I (I)",
        Abs | Ctlz | Cttz => "I (I, i1)",
        SMax | SMin | UMax | UMin | SAddSat | UAddSat | SSubSat | USubSat | SShlSat | UShlSat | ClMul | Expect => {
            "I (I, I)"
        }
        Fshl | Fshr => "I (I, I, I)",
        SCmp | UCmp => "int (I, I)",
        SAddWithOverflow | UAddWithOverflow | SSubWithOverflow | USubWithOverflow | SMulWithOverflow
        | UMulWithOverflow => "{I,i1} (I, I)",
        SMulFix | UMulFix | SMulFixSat | UMulFixSat | SDivFix | UDivFix | SDivFixSat | UDivFixSat => "I (I, I, i32)",
        Sqrt | FAbs | Floor | Ceil | Trunc | Rint | NearbyInt | Round | RoundEven | Canonicalize | ArithmeticFence
        | Exp | Exp2 | Exp10 | Log | Log2 | Log10 | Sin | Cos | Tan | ASin | ACos | ATan | SinH | CosH | TanH => {
            "F (F)"
        }
        CopySign | MinNum | MaxNum | Minimum | Maximum | MinimumNum | MaximumNum | Pow | ATan2 => "F (F, F)",
        Fma | FMulAdd => "F (F, F, F)",
        PowI => "F (F, iN)",
        Ldexp => "F (F, int)",
        LRound | LLRound | LRint | LLRint | FpToSiSat | FpToUiSat => "int (F)",
        IsFpClass => "int (F, i32)",
        ReduceAdd | ReduceMul | ReduceAnd | ReduceOr | ReduceXor | ReduceSMax | ReduceSMin | ReduceUMax
        | ReduceUMin => "lane (I)",
        ReduceFMax | ReduceFMin | ReduceFMaximum | ReduceFMinimum => "lane (F)",
        ReduceFAdd | ReduceFMul => "lane (lane, F)",
        MemCpy | MemCpyInline | MemMove => "void (ptr, ptr, iN, i1)",
        MemSet | MemSetInline => "void (ptr, i8, iN, i1)",
        MemCpyAtomic | MemMoveAtomic => "void (ptr, ptr, iN, i32)",
        MemSetAtomic => "void (ptr, i8, iN, i32)",
        Prefetch => "void (ptr, i32, i32, i32)",
        VaStart | VaEnd | StackRestore | LifetimeStart | LifetimeEnd => "void (ptr)",
        VaCopy => "void (ptr, ptr)",
        Assume => "void (i1)",
        _ => return None,
    })
}

/// The parameters whose arguments must be numbers, whether or not the declaration says `immarg`.
pub(super) fn immediate_params(function: &Function) -> &'static [usize] {
    use Intrinsic::*;
    match function.intrinsic.unwrap_or(Other) {
        Abs | Ctlz | Cttz | IsFpClass => &[1],
        SMulFix | UMulFix | SMulFixSat | UMulFixSat | SDivFix | UDivFix | SDivFixSat | UDivFixSat => &[2],
        MemCpy | MemCpyInline | MemMove | MemSet | MemSetInline | MemCpyAtomic | MemMoveAtomic | MemSetAtomic => &[3],
        Prefetch | ObjectSize => &[1, 2, 3],
        _ => &[],
    }
}

/// Fails with the form that the declaration should have had.
pub(super) fn check_signature(types: &Types, function: &Function) -> Result<(), &'static str> {
    let Some(form) = function.intrinsic.and_then(form) else { return Ok(()) };
    let words: Vec<_> = form.split(' ').map(|word| word.trim_matches(['(', ')', ','])).collect();
    let actual: Vec<_> = [function.ret].into_iter().chain(function.params.iter().map(|param| param.ty)).collect();
    let main = words.iter().zip(&actual).find_map(|(&word, &ty)| matches!(word, "I" | "F").then_some(ty));
    let fits = |(&word, &ty)| matches(types, word, ty, main.unwrap_or(TypeId::VOID));
    let whole_bytes = function.intrinsic != Some(Intrinsic::BSwap)
        || types.int_bits(types.scalar(function.ret)).is_some_and(|bits| bits.is_multiple_of(16));
    if words.len() != actual.len() || !words.iter().zip(&actual).all(fits) {
        return Err(form);
    }
    if whole_bytes { Ok(()) } else { Err("I (I), with an even number of bytes in I") }
}

fn matches(types: &Types, word: &str, ty: TypeId, main: TypeId) -> bool {
    let scalar = &types[types.scalar(ty)];
    match word {
        "I" => ty == main && matches!(scalar, Type::Int(_)),
        "F" => ty == main && matches!(scalar, Type::Float(_)),
        "int" => types.lanes(ty) == types.lanes(main) && matches!(scalar, Type::Int(_)),
        "lane" => types.lanes(main).is_some() && ty == types.scalar(main),
        "iN" => types.int_bits(ty).is_some(),
        "ptr" => types.address_space(ty).is_some(),
        "{I,i1}" => matches!(&types[ty], Type::Struct(body) if matches!(*body.fields, [value, flag]
            if value == main && types.scalar(flag) == TypeId::I1 && types.lanes(flag) == types.lanes(main))),
        _ => types.display(ty).to_string() == word,
    }
}
