//! What descriptions evaluate to.

use litdiff_tablegen::{DagArg, Loader, Records, Value};

#[track_caller]
fn load(text: &str) -> Records {
    Loader::new().load_text("test.td", text).unwrap()
}

/// Checks `Def.field` pairs against their text.
#[track_caller]
fn check(text: &str, expected: &[(&str, &str)]) {
    let records = load(text);
    for (path, value) in expected {
        let (def, field) = path.split_once('.').unwrap();
        assert_eq!(records.def(def).expect(def).get(field).expect(field).to_string(), *value, "{path}");
    }
}

fn names(records: &Records) -> String {
    records.defs().map(|def| def.name()).collect::<Vec<_>>().join(" ")
}

#[test]
fn operators() {
    let prelude = "class Unit; class Alu : Unit; def alu10 : Alu; def alu9 : Alu; def mem : Unit; def add; def sub;";
    for (ty, expression, value) in [
        ("int", "!add(1, 0b10, 0x10)", "19"),
        ("int", "!mul(!sub(2, 9), !div(-7, 2))", "21"),
        ("int", "!xor(!or(1, 4), !and(7, 6))", "3"),
        (
            "list<int>",
            "[!shl(1, 63), !sra(-8, 1), !srl(-1, 62), !logtwo(9), !not(5)]",
            "[-9223372036854775808, -4, 3, 3, 0]",
        ),
        (
            "list<bit>",
            r#"[!lt("a", "b"), !ge(1, 2), !le(2, 2), !gt(0b11, 2), !eq(add, sub), !ne("a", [{a}])]"#,
            "[1, 0, 1, 1, 0, 0]",
        ),
        ("bits<4>", "{ 0b10, 6{2...1} }", "{ 1, 0, 1, 1 }"),
        ("bits<3>", "-2", "{ 1, 1, 0 }"),
        ("string", r#""r" # 1 # add # !toupper("x") # !tolower("Y")"#, r#""r1addXy""#),
        ("string", r#"!subst("a", "bb", !substr("banana", 1, 3))"#, r#""bbnbb""#),
        ("string", r#"!strconcat("a", [{b}])"#, r#""ab""#),
        ("string", r#"!interleave(!range(7, 0, -3), "+")"#, r#""7+4+1""#),
        ("string", "!repr([add])", r#""[add]""#),
        ("list<int>", r#"[!find("abab", "b", 2), !find("a", "z"), !size("abc"), !empty((add))]"#, "[3, -1, 3, 1]"),
        ("list<bit>", r#"[!match("r12", "^r[[:digit:]]+$"), !match("1", "\\d"), !match("]", "[]]")]"#, "[1, 0, 1]"),
        ("list<int>", "[10, 11, 12, 13][3, 0...1, [2]]", "[13, 10, 11, 12]"),
        ("list<int>", "!listremove(!listflatten([[1, 2], []<int>, [2, 3]]), [2]) # !listsplat(9, 2)", "[1, 3, 9, 9]"),
        ("int", "!head(!tail(!listconcat([1], [2], [3])))", "2"),
        ("list<int>", "!foreach(n, !filter(n, !range(6), !and(n, 1)), !mul(n, n))", "[1, 9, 25]"),
        ("int", "!foldl(0, [1, 2, 3], total, n, !add(!mul(total, 10), n))", "123"),
        ("string", r#"!cond(false: "a", !if(1, 1, 0): "b", true: "c")"#, r#""b""#),
        ("dag", "!con((add 1:$a), (?:$n $b), !dag(add, [2], ?))", "(add:$n 1:$a, ?:$b, 2)"),
        ("dag", "!foreach(x, (add mem, (add sub)), !subst(add, sub, x))", "(sub mem, (sub sub))"),
        (
            "dag",
            r#"!setdagopname(!setdagop(!setdagname(!setdagarg((add 1:$a), "a", 2), 0, "b"), sub), "n")"#,
            "(sub:$n 2:$b)",
        ),
        (
            "list<string>",
            r#"[!getdagname((add 1:$a), 0), !getdagarg<string>((add 1), 0), !getdagopname((add:$n))]"#,
            r#"["a", ?, "n"]"#,
        ),
        ("Unit", "!getdagop<Unit>((mem))", "mem"),
        (
            "list<int>",
            r#"[!isa<Alu>(!cast<Unit>("alu9")), !isa<Alu>(mem), !exists<Alu>("mem"), !initialized(?)]"#,
            "[1, 0, 0, 0]",
        ),
        ("list<Unit>", r#"!instances<Unit>("^alu")"#, "[alu9, alu10]"),
    ] {
        check(&format!("{prelude} def t {{ {ty} v = {expression}; }}"), &[("t.v", value)]);
    }
}

#[test]
fn fields_resolve_after_the_last_let() {
    let text = "class C { int size = 1; int bytes = !mul(size, 4); } let size = 2 in { def a : C; def b : C { let size = 3; } }";
    check(text, &[("a.bytes", "8"), ("b.bytes", "12")]);
}

#[test]
fn arguments_may_be_named_or_default() {
    let text = "class C<int a, int b = !add(a, 1), int c = !add(b, 1)> { list<int> all = [a, b, c]; }
        def x : C<1>; def y : C<c = 9, a = 5>;";
    check(text, &[("x.all", "[1, 2, 3]"), ("y.all", "[5, 6, 9]")]);
}

#[test]
fn an_encoding_keeps_its_references_to_unset_fields() {
    let records = load("def i { bits<2> rd; bits<4> Inst; let Inst{3...2} = rd; let Inst{0} = 1; }");
    let Some(Value::Bits(bits)) = records.def("i").unwrap().get("Inst") else { panic!() };
    assert_eq!(bits.to_string(), "{ rd{1}, rd{0}, ?, 1 }");
    let Some(Value::Unresolved(top)) = bits.iter().last() else { panic!() };
    assert_eq!(top.as_field_bit(), Some(("rd", 1)));
}

#[test]
fn multiclasses_loops_and_conditions_name_their_defs() {
    let records = load(
        r#"class Wide { bit wide = 1; }
        multiclass Forms<list<int> sizes> {
          foreach size = sizes in if !lt(size, 64) then def _ # size; else def big_ # NAME;
          def;
        }
        multiclass Both : Forms<[8]> { defm _x : Forms<[16, 64]>, Wide; }
        foreach n = {2...1} in defm op # n : Both;"#,
    );
    assert_eq!(
        names(&records),
        "op2_8 anonymous_0 op2_x_16 big_op2_x anonymous_1 op1_8 anonymous_2 op1_x_16 big_op1_x anonymous_3"
    );
    assert_eq!(records.derived_from("Wide").count(), 6);
}

#[test]
fn defset_defvar_and_deftype() {
    let text = "class R; deftype Rs = list<R>; defset Rs all = { def a : R; defset Rs some = { def b : R; } }
        defvar n = !size(all); def t { defvar twice = !mul(n, 2); int v = twice; Rs s = some; }";
    check(text, &[("t.v", "4"), ("t.s", "[b]")]);
}

#[test]
fn classes_recurse_as_functions_and_equal_instances_are_shared() {
    let text = "class Fib<int n> { int v = !if(!lt(n, 2), n, !add(Fib<!sub(n, 1)>.v, Fib<!sub(n, 2)>.v)); }
        def t { int v = Fib<80>.v; }";
    check(text, &[("t.v", "23416728348467685")]);
    assert_eq!(load(text).derived_from("Fib").count(), 81);
}

#[test]
fn a_self_reference_sees_the_complete_type() {
    // When `Link<...>` is inherited, `r` is no `Late` yet.
    let text = r#"class Late; class Link<string name> { Late to = !cast<Late>(name); bit found = !exists<Late>(name); }
        def r : Link<"r">, Late;
        class Own { Late me = !cast<Late>(NAME); } foreach i = [0, 1] in def : Own, Late;
        def op; def d : Late { dag tree = (op d); }"#;
    check(text, &[("r.to", "r"), ("r.found", "1"), ("anonymous_1.me", "anonymous_1"), ("d.tree", "(op d)")]);
}

#[test]
fn includes_and_the_preprocessor() {
    let guarded = "#ifndef ONCE\n#define ONCE\ndef once;\n#endif // ONCE\n";
    let text = "include \"a.td\"\ninclude \"a.td\"\n#ifdef FAST\ndef fast;\n #ifdef NO\n$ junk\n #endif\n#else\ndef slow;\n#endif";
    let loader = Loader::new().memory_file("a.td", guarded);
    assert_eq!(names(&loader.load_text("t.td", text).unwrap()), "once slow");
    assert_eq!(names(&loader.define("FAST").load_text("t.td", text).unwrap()), "once fast");
}

#[test]
fn files_as_people_save_them_read_alike() {
    let text = "// é\n#ifndef A\ndef a { code c = [{x\ny}]; } /* /* nested */ */\n#endif\n";
    let saved = format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"));
    assert_eq!(load(&saved).to_string(), load(text).to_string());
}

#[test]
fn back_ends_read_typed_fields() {
    let records = load(
        "class A; class B : A;\ndef op;\ndef r : B { bits<3> n = 5; dag d = (op:$o 1, $x); list<B> l = [r]; string s; }",
    );
    let r = records.def("r").unwrap();
    assert_eq!(
        (r.int("n").unwrap(), r.defs("l").unwrap(), r.location().to_string()),
        (5, vec![r], "test.td:3:5".into())
    );
    assert_eq!(r.classes().map(|class| class.name()).collect::<Vec<_>>(), ["A", "B"]);
    let dag = r.dag("d").unwrap();
    assert_eq!((dag.operator().as_def(), dag.name()), (records.def("op"), Some("o")));
    assert_eq!(dag.args().last(), Some(DagArg { value: Value::Unset, name: Some("x") }));
    assert_eq!(r.string("s").unwrap_err().message, "field 's' of 'r' must be a string, but it is ?");
}

#[test]
fn both_output_formats() {
    let records =
        load("class C<int n> { int v = !add(n, 1); } def a : C<1> { field bits<1> b; dag d = (a \"q\\\"\":$x); }");
    let text = "------------- Classes -----------------\nclass C<int C:n = ?> {\n  int v = !add(C:n, 1);\n}\n\
        ------------- Defs -----------------\ndef a {\t// C\n  field bits<1> b = { ? };\n  int v = 2;\n  dag d = (a \"q\"\":$x);\n}\n";
    assert_eq!(records.to_string(), text);
    let mut json = Vec::new();
    records.write_json(&mut json).unwrap();
    let expected = concat!(
        r#"{"!instanceof":{"C":["a"]},"!tablegen_json_version":1,"a":{"!anonymous":false,"!fields":["b"],"#,
        r#""!locs":["test.td:1"],"!name":"a","!superclasses":["C"],"b":[null],"d":{"args":[["q\"","x"]],"kind":"dag","#,
        r#""operator":{"def":"a","kind":"def","printable":"a"},"printable":"(a \"q\"\":$x)"},"v":2}}"#,
    );
    assert_eq!(String::from_utf8(json).unwrap().trim_end(), expected);
}

#[test]
fn dump_speaks_once_for_each_def() {
    let records = load(r#"class C { dump "in " # NAME; } def a : C; def b : C; dump !repr(!exists<C>("z"));"#);
    assert_eq!(records.notes().map(|note| note.message).collect::<Vec<_>>(), ["in a", "in b", "0"]);
}
