//! Faulty patterns stop the build, with a message that says why.

use litdiff_tablegen::{Loader, select};

const TARGET: &str = r#"
include "litdiff/Target.td"
def Toy : Target<[i64]>;
foreach i = 0...3 in def R#i : Register<"general">;
def V0 : Register<"vector">;
def FLAGS : Register<"flags">;
def W : RegisterClass<[i32], 4, [R0, R1, R2, R3], ["w0", "w1", "w2", "w3"]>;
def X : RegisterClass<[i64], 8, [R0, R1, R2, R3], ["x0", "x1", "x2", "x3"]>;
def F : RegisterClass<[f32, f64], 8, [V0], ["f0"]>;
def V : RegisterClass<[v2i32, v4i32, v2i64, v4f32], 16, [V0], ["v0"]>;
def PAIR : RegisterClass<[i64], 8, [R0, R2], ["p0", "p2"]> { let Units = 2; let UnitClass = W; }
def low : SubRegIndex<0>;
def beyond : SubRegIndex<2>;
class I<dag results, dag inputs> : Instruction { let OutOperandList = results; let InOperandList = inputs; }
def W_X : I<(outs W:$d), (ins X:$a)>;
def X_X : I<(outs X:$d), (ins X:$a)>;
def W_W : I<(outs W:$d), (ins W:$a)>;
def W_WW : I<(outs W:$d), (ins W:$a, W:$b)>;
def W_WI : I<(outs W:$d), (ins W:$a, i32imm:$b)>;
def CMP : I<(outs), (ins W:$a, W:$b)> { let Defs = [FLAGS]; }
def SET : I<(outs W:$d), (ins i32imm:$c)> { let Uses = [FLAGS]; }
def Fast : Predicate<[{ subtarget.fast }]>;
def small : ImmLeaf<i32, [{ imm < 16 }]>;
def negated : SDNodeXForm<[{ -imm }]>;
def address : ComplexPattern<i64, 2, "address">;
"#;

fn tables(patterns: &str) -> Result<String, String> {
    let records = select::with_prelude(Loader::new()).load_text("toy.td", format!("{TARGET}{patterns}"));
    select::target_tables(&records.unwrap()).map_err(|error| error.to_string())
}

/// How many shapes the selector tries.
#[track_caller]
fn accepted(patterns: &str) -> usize {
    tables(patterns).unwrap().matches("Pattern { requires:").count()
}

#[track_caller]
fn refused(patterns: &str, because: &[&str]) {
    let message = tables(patterns).map(|_| ()).unwrap_err();
    assert!(message.starts_with("toy.td:") && because.iter().all(|part| message.contains(part)), "{message}");
}

#[test]
fn a_count_needs_both_its_types() {
    refused(
        "def : Pat<(ctpop i64:$x), (W_X $x)>;",
        &["(ctpop i64:$x)", "ambiguous", "'ctpop' could be any of {i32, i64}"],
    );
    refused("def : Pat<(i32 (ctlz $x)), (COPY_TO_REGCLASS $x, W)>;", &["ambiguous", "node:{i32, i64}:$x"]);
    assert_eq!(accepted("def : Pat<(i32 (ctpop i64:$x)), (W_X $x)>;"), 1);
}

#[test]
fn rearranged_bits_keep_one_type() {
    for op in ["bitreverse", "bswap", "abs"] {
        refused(
            &format!("def : Pat<(i32 ({op} i64:$x)), (W_X $x)>;"),
            &["contradict SDTCisSameAs", &format!("({op}:i32 node:i64:$x)")],
        );
        assert_eq!(accepted(&format!("def : Pat<({op} i64:$x), (X_X $x)>;")), 1);
    }
}

#[test]
fn each_constraint_decides_and_refuses() {
    // The constraint, a result type, the one operand type that it leaves, and one that it excludes.
    let constraints = [
        ("SDTCisVT<1, f32>", "i32", "f32", "i32"),
        ("SDTCisPtrTy<1>", "i32", "i64", "i32"),
        ("SDTCisSameAs<0, 1>", "f64", "f64", "i64"),
        ("SDTCisOpSmallerThanOp<1, 0>", "i64", "i32", "i64"),
        ("SDTCisVTSmallerThanOp<1, 0>", "f64", "f32", "i32"),
        ("SDTCisEltOfVec<1, 0>", "v4f32", "f32", "i32"),
        ("SDTCisHoldsEltOfVec<1, 0>", "v2i64", "i64", "i32"),
        ("SDTCisSubVecOfVec<1, 0>", "v4i32", "v2i32", "v2i64"),
        ("SDTCVecEltisVT<1, i64>", "i32", "v2i64", "i64"),
        ("SDTCisSameNumEltsAs<0, 1>, SDTCisFP<1>", "v4i32", "v4f32", "f32"),
        ("SDTCisSameSizeAs<0, 1>, SDTCisVec<1>", "f64", "v2i32", "v4i32"),
        ("SDTCisHalfSizeOf<1, 0>, SDTCisInt<1>, SDTCisScalar<1>", "v4f32", "i64", "f64"),
    ];
    for (constraint, result, only, excluded) in constraints {
        let class = ["i32", "i64", "f"]
            .iter()
            .zip(["W", "X", "F"])
            .find(|(ty, _)| result.starts_with(**ty))
            .map_or("V", |(_, class)| class);
        let pattern = |operand: &str| {
            format!(
                "def own : TargetNode<SDTypeProfile<1, 1, [{constraint}]>>; def : Pat<({result} (own {operand})), (COPY_TO_REGCLASS $x, {class})>;"
            )
        };
        let steps = |operand| {
            tables(&pattern(operand)).unwrap().lines().filter(|line| line.starts_with("Step::")).collect::<String>()
        };
        assert_eq!(steps("$x"), steps(&format!("{only}:$x")), "{constraint}");
        refused(&pattern(&format!("{excluded}:$x")), &["contradict"]);
    }
}

#[test]
fn commutative_operands_match_in_both_orders_and_constants_on_the_right() {
    assert_eq!(accepted("def : Pat<(add i32:$x, i32:$y), (W_WW $x, $y)>;"), 1);
    assert_eq!(accepted("def : Pat<(add (abs i32:$x), i32:$y), (W_WW $x, $y)>;"), 2);
    assert_eq!(accepted("def : Pat<(sub (abs i32:$x), i32:$y), (W_WW $x, $y)>;"), 1);
    assert_eq!(accepted("def : Pat<(add small:$y, i32:$x), (W_WI $x, (negated $y))>;"), 1);
}

#[test]
fn fragments_stand_for_each_alternative() {
    let either = "def either : PatFrags<(ops node:$a), [(ctlz node:$a), (ctlz_zero_undef node:$a)]>;";
    assert_eq!(accepted(&format!("{either} def : Pat<(i32 (either i64:$x)), (W_X $x)>;")), 2);
    let square = "def square : PatFrag<(ops node:$a), (mul node:$a, node:$a)>; def : Pat<(square i32:$x), (W_W $x)>;";
    assert!(tables(square).unwrap().contains("Step::Same(1, 2)"));
    refused(
        &format!("{either} def : Pat<(i32 (either i64:$x, i64:$y)), (W_X $x)>;"),
        &["'either' takes 1 operands, not 2"],
    );
}

#[test]
fn a_folded_load_must_be_free_to_move() {
    let folded =
        tables("def : Pat<(i32 (ctpop (abs (i32 (load (address $base, $offset)))))), (W_WI $base, $offset)>;").unwrap();
    assert!(
        ["Step::Movable(1)", "Step::Movable(2)", "Step::Complex { node: 3, user: 2"]
            .iter()
            .all(|step| folded.contains(step))
    );
}

#[test]
fn a_pattern_that_always_loses_is_an_error() {
    let general = "def : Pat<(add i32:$x, i32:$y), (W_WW $x, $y)>";
    let special = "def : Pat<(add i32:$x, small:$y), (W_WI $x, $y)>";
    assert_eq!(accepted(&format!("{general}; {special};")), 2);
    refused(&format!("{general}; {general};"), &["can never match", "always wins"]);
    refused(
        &format!("{general} {{ let AddedComplexity = 20; }} {special};"),
        &["(add i32:$x, small:$y)", "because (add i32:$x, i32:$y) at toy.td:"],
    );
    assert_eq!(accepted(&format!("{general}, Requires<[Fast]>; {general};")), 2);
    refused(&format!("{general}; {general}, Requires<[Fast]>;"), &["can never match"]);
    assert_eq!(accepted(&format!("def : Pat<(add i32:$x, i32:$x), (W_W $x)>; {general};")), 2);
}

#[test]
fn a_constant_may_be_written_unsigned() {
    let masked = |ty, to, mask| format!("def : Pat<(and {ty}:$x, {mask}), ({to} $x)>;");
    assert!(tables(&masked("i32", "W_W", "0xffff0000")).unwrap().contains("Step::Constant(2, -65536)"));
    assert!(tables(&masked("i64", "X_X", "0xffff0000")).unwrap().contains("Step::Constant(2, 4294901760)"));
    refused(&(masked("i32", "W_W", "-2") + &masked("i32", "W_W", "0xfffffffe")), &["always wins"]);
}

#[test]
fn a_pattern_that_no_value_fits_is_an_error() {
    refused("def : Pat<(and i32:$x, 0x1ffff0000), (W_W $x)>;", &["can never match", "does not fit in i32"]);
    refused("def none : PatFrags<(ops node:$a), []>; def : Pat<(none i32:$x), (W_W $x)>;", &["no alternatives"]);
}

#[test]
fn complexity_saturates() {
    assert_eq!(accepted("let AddedComplexity = 0x7fffffffffffffff in def : Pat<(abs i32:$x), (W_W $x)>;"), 1);
}

#[test]
fn results_are_checked_against_their_instructions() {
    refused("def : Pat<(abs i32:$x), (W_WW $x)>;", &["W_WW takes 2 inputs, not 1"]);
    refused("def : Pat<(abs i32:$x), (W_W $y)>;", &["does not define $y"]);
    refused("def : Pat<(abs i32:$x), (W_X $x)>;", &["contradict the instruction that reads $x"]);
    refused("def : Pat<(abs i64:$x), (W_X $x)>;", &["computes i64, but its result gives i32"]);
    refused("def : Pat<(abs i64:$x), (W_W (X_X $x))>;", &["input 1 of W_W", "shares no type"]);
    refused("def : Pat<(sub i32:$x, i32:$y), (W_WI $x, $y)>;", &["$y is used as a number"]);
    refused("def : Pat<(abs i16:$x), (W_W $x)>;", &["no register class holds i16"]);
    assert_eq!(accepted("def : Pat<(i32 (setcc i32:$x, i32:$y, cond:$c)), (SET $c, (CMP $x, $y))>;"), 1);
}

#[test]
fn parts_must_fit_their_registers() {
    assert_eq!(accepted("def : Pat<(i64 (zext i32:$x)), (REG_SEQUENCE PAIR, $x, (IMPLICIT_DEF W))>;"), 1);
    assert_eq!(accepted("def : Pat<(i32 (trunc i64:$x)), (EXTRACT_SUBREG $x, W, low)>;"), 1);
    refused("def : Pat<(i64 (zext i32:$x)), (REG_SEQUENCE PAIR, (W_W $x))>;", &["do not add up to a PAIR"]);
    refused("def : Pat<(i64 (zext i32:$x)), (REG_SEQUENCE PAIR, $x)>;", &["contradict", "reads $x"]);
    refused("def : Pat<(abs i64:$x), (REG_SEQUENCE PAIR, $x, (IMPLICIT_DEF PAIR))>;", &["do not add up"]);
    refused("def : Pat<(i32 (trunc i64:$x)), (EXTRACT_SUBREG $x, W, beyond)>;", &["contradict", "reads $x"]);
    refused(
        "def : Pat<(i32 (trunc i64:$x)), (EXTRACT_SUBREG (COPY_TO_REGCLASS $x, PAIR), W, beyond)>;",
        &["outside the register"],
    );
}

#[test]
fn instructions_name_only_their_own_operands() {
    refused(r#"def BAD : I<(outs W:$d), (ins)> { let AsmString = "bad $e"; }"#, &["BAD has no operand $e"]);
    refused(r#"def BAD : I<(outs W:$d), (ins W:$a)> { let Constraints = "$a = $d"; }"#, &["the constraint '$a = $d'"]);
}

#[test]
fn operands_and_classes_that_the_tables_cannot_hold_are_errors() {
    refused(
        "def loop : Operand<i32> { let Parts = (ops loop); } def BAD : I<(outs), (ins loop:$a)>;",
        &["part of itself"],
    );
    refused(r#"def Z : RegisterClass<[i32], 4, [R0], ["z"]> { let Units = 0; }"#, &["at least one unit"]);
    let printing = |number: u32| {
        let inputs = r#"!dag(ins, !listsplat(W, 100), !foreach(i, !range(100), "a" # i))"#;
        format!(r#"def WIDE : I<(outs), {inputs}> {{ let AsmString = "$a{number}"; }}"#)
    };
    assert!(tables(&printing(79)).unwrap().contains(r"\0\u{7f}0"));
    refused(&printing(80), &["$a80", "too high a number"]);
}
