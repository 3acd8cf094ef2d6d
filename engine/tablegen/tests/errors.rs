//! What faulty descriptions are told.

use litdiff_tablegen::{Error, Loader};

#[track_caller]
fn error(text: &str) -> Error {
    Loader::new().memory_file("loop.td", "include \"loop.td\"").load_text("t.td", text).expect_err(text)
}

#[track_caller]
fn refused(text: &str, expected: &str) {
    let error = error(text).to_string();
    assert!(error.contains(expected), "{text}\ngave: {error}");
}

#[test]
fn a_cast_checks_the_class_and_shows_how_it_was_reached() {
    let error = error(
        "class Reg; class Imm; class Small : Imm; def x_op : Small;
class Use<string name> { Reg reg = !cast<Reg>(name); }
multiclass Inner { def _use : Use<NAME # \"_op\">; }
multiclass Outer { defm \"\" : Inner; }
defm x : Outer;",
    );
    assert_eq!(error.message, "cannot cast record 'x_op' to 'Reg': it has the classes Imm, Small");
    let chain: Vec<_> = error.notes.iter().map(|note| (note.location.line, &*note.message)).collect();
    assert_eq!(chain, [(3, "in def 'x_use'"), (4, "instantiated by this defm"), (5, "instantiated by this defm")]);
}

#[test]
fn every_kind_of_cast_is_checked() {
    refused(r#"class A; def a { A me = !cast<A>("a"); }"#, "cannot cast record 'a' to 'A': it has no classes");
    refused("class A; class B; def b : B; def t { A a = !cast<A>(b); }", "cannot cast record 'b' to 'A'");
    refused(r#"class A; def t { A a = !cast<A>("later"); } def later : A;"#, "no record is named 'later'");
    refused("class A { int n = 1; } def a : A { int m = a.n; }", "cannot read its own field 'n'");
}

#[test]
fn errors_point_at_their_place() {
    refused("def a {\n\tint x = y;", "t.td:2:10: error: 'y' is not defined\n\tint x = y;\n\t        ^");
    refused("def a { int x = 1 }", "t.td:1:19: error: expected ';', found '}'");
    refused("def a;\ndef a;", "t.td:1:5: note: the first definition is here");
    refused(
        "class C<int n> { assert !lt(n, 4), \"too big: \" # n; }\ndef a : C<7>;",
        "t.td:1:25: error: assertion failed: too big: 7",
    );
}

#[test]
fn faults_are_named() {
    for (text, expected) in [
        ("def a { int x = \"s\"; }", "'x' has type 'int' and cannot hold \"s\""),
        ("def a { bits<2> x = 4; }", "does not resolve to a value"),
        ("def a { int x; int y = x; }", "field 'y' of 'a' does not resolve"),
        ("def a { int x = 1; let x = x; }", "cannot be set to itself"),
        ("def a { bits<2> x; let x{2} = 1; }", "'x' has no bit 2"),
        ("let x = 1 in def a;", "'a' has no field 'x'"),
        ("class C<int n>; def a : C;", "'C:n' needs an argument"),
        ("class C<int n>; def a : C<1, 2>;", "too many arguments"),
        ("class C<int n, int m>; def a : C<m = 1, 2>;", "cannot follow a named one"),
        ("class C; class D : C; def a : D, C;", "already derives from 'C'"),
        ("class C; class D : C; class C : D;", "would derive from itself"),
        ("multiclass M { def a; } def b : M;", "instantiate it with defm"),
        ("class C; defset list<C> s = { def a; }", "as the enclosing defset requires"),
        ("defvar v = !div(1, 0);", "divides by zero"),
        ("defvar v = !shl(1, 64);", "shifts by 0 to 63"),
        ("defvar v = !cond(0: 1);", "no condition is true"),
        ("defvar v = [1, \"a\"];", "expected a 'int'"),
        ("defvar v = [];", "needs a type"),
        ("defvar v = !size(1);", "!size needs a string, list or dag"),
        ("defvar v = !substr(\"a\", 2);", "cannot start at 2"),
        ("defvar v = !match(\"a\", \"(\");", "not a valid regular expression"),
        ("def a; def b; defvar v = !con((a), (b));", "needs one operator"),
        ("defvar v = !frob(1);", "unknown operator '!frob'"),
        ("/* /* */", "unterminated comment"),
        ("#ifdef A\n", "has no #endif"),
        ("#ifdef A\n#else\n#else\n#endif", "a second #else"),
        ("include \"missing.td\"", "cannot find 'missing.td'"),
    ] {
        refused(text, expected);
    }
    let utf16 = Loader::new().load_text("t.td", b"\xFF\xFEd\0").unwrap_err();
    assert!(utf16.message.contains("UTF-16"));
}

#[test]
fn runaway_descriptions_stop() {
    refused("include \"loop.td\"", "include cycle");
    refused("class C<int n> { int v = C<!add(n, 1)>.v; } def a : C<0>;", "runaway recursion");
    refused("foreach i = 0...9999999999 in def;", "too many");
    refused("defvar v = !range(9223372036854775807);", "too many");
    refused("defvar v = !listsplat(0, 9999999999);", "too many");
    refused("foreach i = 0...99999 in foreach j = 0...99999 in defvar x = 1;", "loops and records");
    // The first round would fail otherwise, so this error comes before any work.
    refused("foreach i = 0...99999 in foreach j = 0...99999 in def x { int v = !div(1, j); }", "loops and records");
    refused("defvar v = !foldl(\"x\", !range(99), s, i, s # s);", "a string is longer");
    refused("def op; def a { dag d = !foldl((op), !range(5000), d2, i, (op d2)); }", "nests more than");
    refused("def op; def a { dag d = !foldl((op), !range(99), s, i, (op s, s)); }", "parts");
    refused("def op; class C<int n> { dag d = !foldl((op n), !range(99), s, i, (op s, s)); } def a : C<0>;", "parts");
    refused("class C<int n> { int v = !foldl(n, !range(50000), s, i, !add(s, i)); } def a : C<0>;", "evaluation nests");
    refused(&format!("defvar v = {}", "[".repeat(100_000)), "nested more than");
    refused(&"if 1 then ".repeat(100_000), "nested more than");
}

#[test]
fn damaged_text_never_panics() {
    let text = r#"class R < int n , bits < 2 > b = 1 > { field bits < 4 > e ; let e { 3 ... 2 } = b ; int v = n ;
        list < int > l = !foreach ( i , !range ( n ) , !if ( i , R < 0 > . v , 2 ) ) [ 0 ... n ] ; } def op ;
        multiclass M < dag d > { foreach k = [ 1 , 2 ] in if !eq ( k , 1 ) then def _ # k { dag x = !setdagarg ( d , 0 , k ) ; } }
        defset list < R > s = { } defm m : M < ( op:$a 1 , ? ) > ; assert !size ( "a" ) , "m" ;"#;
    let words: Vec<_> = text.split(' ').collect();
    Loader::new().load_text("t.td", text).unwrap();
    let mut refusals = 0;
    for (index, step) in (0..words.len()).flat_map(|index| [0, 7, 13, 29].map(|step| (index, step))) {
        let mut damaged = words.clone();
        damaged[index] = if step == 0 { "?" } else { words[index * step % words.len()] };
        refusals += usize::from(Loader::new().load_text("t.td", damaged.join(" ")).is_err());
    }
    assert!(refusals > words.len());
}
