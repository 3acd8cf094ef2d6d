//! What the reader and the verifier say about malformed text.

use litdiff_ir::Module;

#[track_caller]
fn refused(text: &str, expected: &str) {
    let error = Module::read(text).expect_err(text).to_string();
    assert!(error.contains(expected), "{text}\ngave: {error}");
}

/// The body starts on line 2.
#[track_caller]
fn body_refused(body: &str, expected: &str) {
    refused(&format!("define void @f(i32 %a, i1 %c, ptr %p, <2 x i8> %v) {{\n{body}\nret void\n}}"), expected);
}

#[test]
fn syntax_errors_have_a_line_and_column() {
    body_refused("%x = add i32 %a %a", "2:17: error: expected ',', found '%a'");
    body_refused("%x = frobnicate i32 %a", "2:6: error: expected an instruction");
    body_refused("%x = add i32 %a, 1.0", "2:18: error: expected a value of type 'i32'");
    body_refused("load i32, ptr %p, align 3", "2:25: error: an alignment must be a power of two");
    refused("define void @f() {\n", "2:1: error: expected an instruction, found the end of the file");
    refused("@g = global float 0.1", "1:19: error: '0.1' is not exactly a value of type 'float'");
    refused("@g = global [2 x i8] c\"abc\"", "the string has 3 bytes");
    refused("@g = global [2 x i8] [i8 1]", "has 1 members");
    refused("@g = global [1 x i8] c\"a", "1:23: error: unterminated string");
    refused("target datalayout = \"e-i32:24\"", "1:21: error: malformed data layout specification 'i32:24'");
}

#[test]
fn names_must_be_defined_once() {
    body_refused("%x = add i32 %a, %nowhere", "2:18: error: '%nowhere' is not defined");
    body_refused("br label %gone", "2:10: error: '%gone' is not defined");
    body_refused("%a = add i32 1, 2", "2:1: error: '%a' is defined twice");
    body_refused("%x = add i64 %a, 1", "2:14: error: '%a' has type 'i32', but is used as 'i64'");
    body_refused("%x = add i64 %y, 1\n%y = add i8 1, 1", "2:14: error: '%y' has type 'i8', but is used as 'i64'");
    body_refused("%0 = add i32 1, 2", "expected the number %1");
    body_refused("call void @g()", "2:11: error: '@g' is not defined");
    body_refused("load i8, ptr %p, !range !4", "2:25: error: metadata '!4' is not defined");
    body_refused("alloca %t", "2:8: error: type '%t' is not defined");
    refused("@g = global i8 0\n@h = global ptr addrspace(1) @g", "2:30: error: expected type 'ptr'");
    refused("%a = type { %b }\n%b = type { [1 x %a] }", "1:1: error: type '%a' contains itself");
}

#[test]
fn operands_must_have_the_right_types() {
    body_refused("fadd i32 %a, %a", "2:1: error: fadd: expected floating-point numbers, found 'i32'");
    body_refused("zext i32 %a to i8", "cannot convert 'i32' to 'i8'");
    body_refused("bitcast <2 x i8> %v to i32", "cannot convert");
    body_refused("select i1 %c, i32 %a, i8 0", "expected 'i32', found 'i8'");
    body_refused("select <2 x i1> undef, i32 %a, i32 0", "lanes differ");
    body_refused("load i8, i32 %a", "expected pointers");
    body_refused("load atomic i8, ptr %p release, align 1", "ordering does not apply");
    body_refused("getelementptr { i8 }, ptr %p, i32 0, i32 %a", "names a field");
    body_refused("shufflevector <2 x i8> %v, <2 x i8> %v, <1 x i32> <i32 4>", "lane that does not exist");
    body_refused("ret i32 %a", "ret: expected 'void', found 'i32'");
    body_refused("switch i32 %a, label %b [i32 1, label %b i32 1, label %b]\nb:", "appears twice");
    body_refused("call i32 @llvm.smin.i32(i32 %a)", "must have the form I (I, I)");
    body_refused("call i32 @llvm.ctlz.i32(i32 %a, i1 %c)", "immediate argument");
    refused("\n@g = global [1 x i8] [i8 trunc (i4 1 to i8)]", "2:1: error: in a constant expression");
}

#[test]
fn definitions_must_dominate_their_uses() {
    body_refused("%x = add i32 %x, 1", "2:1: error: add: uses '%x' from line 2, which does not dominate it");
    let diamond = "br i1 %c, label %l, label %join\nl: %x = add i32 %a, 1\nbr label %join\njoin:";
    body_refused(&format!("{diamond} add i32 %x, 1"), "5:7: error: add: uses '%x' from line 3");
    body_refused(&format!("{diamond} phi i32 [%x, %l], [%x, %0]"), "does not dominate");
    body_refused(&format!("{diamond} phi i32 [%x, %l]"), "one entry for each edge");
    body_refused(&format!("{diamond} freeze i8 0 phi i32 [%x, %l], [0, %0]"), "must come before");
    body_refused("br label %0", "cannot lead to the entry block");
    body_refused(
        "%r = invoke i32 %p() to label %b unwind label %u\nu: freeze i32 %r\nunreachable\nb:",
        "does not dominate",
    );
    Module::read("define void @f() { ret void\ndead: %x = add i32 %x, 1\nbr label %dead }").unwrap();
}

#[test]
fn aliases_must_not_form_a_cycle() {
    let through =
        |end| format!("@g = global i8 0\n@a = alias i8, ptr @b\n@b = alias i8, getelementptr (i8, ptr {end}, i64 1)");
    refused(&through("@a"), "2:1: error: this alias leads to a cycle");
    Module::read(through("@g") + "\n@c = alias i8, ptr @b").unwrap();
}

#[test]
fn other_encodings_are_named() {
    let utf16: Vec<u8> = "\u{feff}; text".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(Module::read(utf16).unwrap_err().message.contains("UTF-16"));
    assert!(Module::read(b"BC\xC0\xDE").unwrap_err().message.contains("bitcode"));
}

#[test]
fn size_and_depth_are_limited() {
    let deep = |part: &str| part.repeat(100_000);
    refused(&format!("@g = external global {}", deep("[1 x ")), "nested more than");
    refused(&format!("@g = global i8 {}", deep("add (i8 ")), "nested more than");
    refused(&format!("!0 = {}", deep("!{")), "nested more than");
    refused(&format!("declare void @f({}", deep("i8 (")), "nested more than");
    let chain: String = (0..9_999).map(|n| format!("%t{n} = type {{ %t{} }}\n", n + 1)).collect();
    refused(&format!("{chain}%t9999 = type {{}}"), "levels deep");
    let abbreviations: String = (1..9_999).map(|n| format!("%t{n} = type [1 x %t{}]\n", n - 1)).collect();
    refused(&format!("%t0 = type i8\n{abbreviations} @g = global %t9998 1"), "levels deep");
    refused("@g = external global i99999999", "integers have 1 to");
    refused("@g = external global <99999999 x i8>", "vectors have 1 to");
}

#[test]
fn a_rendered_error_points_at_its_column() {
    let text = "\u{feff}@g =\tglobal oops\r\n";
    let rendered = Module::read(text).unwrap_err().render("t.ll", text);
    assert_eq!(rendered, "t.ll:1:13: error: expected a type, found 'oops'\n@g =\tglobal oops\n    \t       ^");
}

#[test]
fn damaged_text_is_refused_or_survives_printing() {
    let words: Vec<_> = include_str!("everything.ll").split_inclusive([' ', '\n']).collect();
    for (index, replace) in (0..words.len()).flat_map(|index| [(index, false), (index, true)]) {
        let mut damaged = words.clone();
        damaged[index] = if replace { words[(index * 31 + 7) % words.len()] } else { "" };
        if let Ok(module) = Module::read(damaged.concat()) {
            Module::read(module.to_string()).unwrap_or_else(|error| panic!("{error}\n{module}"));
        }
    }
}
