//! What the search finds.

use std::collections::BTreeSet;

use super::{cases, in_scene};
use crate::{Options, search};

fn first_arguments(text: &str) -> BTreeSet<u64> {
    cases(text).iter().map(|(trial, _)| trial.items[0].args[0][0][0].to_u64().unwrap()).collect()
}

#[test]
fn a_small_domain_is_exhausted() {
    assert_eq!(first_arguments("define i8 @f(i8 %x) { ret i8 %x }").len(), 256);
}

#[test]
fn boundaries_and_the_constants_of_the_function_are_tried() {
    let tried = first_arguments("define i1 @f(i32 %x) { %c = icmp eq i32 %x, 123456789\n ret i1 %c }");
    assert!([0, 123456789, 0x8000_0000, 0xffff_ffff].iter().all(|value| tried.contains(value)), "{tried:x?}");
}

#[test]
fn two_operands_meet_at_every_pair_of_corners() {
    let found = cases("define i64 @f(i64 %a, i64 %b) { ret i64 %a }");
    let pairs: BTreeSet<_> =
        found.iter().map(|(trial, _)| [0, 1].map(|arg| trial.items[0].args[arg][0][0].to_i64().unwrap())).collect();
    let corners = [-1, 0, 1, i64::MIN, i64::MAX];
    assert!(corners.iter().all(|&a| corners.iter().all(|&b| pairs.contains(&[a, b]))));
}

#[test]
fn inputs_keep_what_their_attributes_promise() {
    assert_eq!(first_arguments("define i32 @f(i32 range(i32 10, 13) %x) { ret i32 %x }"), [10, 11, 12].into());
}

#[test]
fn buffers_appear_wherever_pointers_lead() {
    let found = cases(
        "define i32 @f(i64 %base, i64 %index) {
          %sum = add i64 %base, %index
          %p = inttoptr i64 %sum to ptr
          %far = getelementptr i8, ptr %p, i64 524289
          %q = load ptr, ptr %far
          %x = load i32, ptr %q
          ret i32 %x
        }",
    );
    assert!(found.len() >= 50, "{}", found.len());
    assert!(found.iter().flat_map(|(trial, _)| &trial.regions).all(|region| region.bytes.len() >= 3 * 64));
}

#[test]
fn the_seed_decides_the_inputs() {
    let drawn = |seed| {
        let cases = in_scene("x86_64", "define i64 @f(i64 %x) { ret i64 %x }", |scene| {
            search::search(scene, &Options { seed, ..Options::default() }).unwrap()
        });
        cases.into_iter().map(|(trial, _)| trial.items[0].args.clone()).collect::<Vec<_>>()
    };
    assert_eq!(drawn(1), drawn(1));
    assert_ne!(drawn(1), drawn(2));
}

#[test]
fn a_function_that_is_never_defined_is_skipped_with_the_reason() {
    for (body, reason) in [
        ("%x = udiv i32 %a, 0", "no defined input found: a division by zero"),
        ("%x = shl i32 %a, 32", "no input found for which the IR specifies any bit of the outcome"),
        ("%x = load i32, ptr @v", "nothing to compare, as the machine cannot tell where @v lies"),
        ("%x = call i32 asm \"nop\", \"=r\"()", "the interpreter lacks inline assembly"),
    ] {
        let text = format!("@v = global i32 0\ndefine i32 @f(i32 %a) {{ {body}\n ret i32 %x }}");
        assert_eq!(
            in_scene("x86_64", &text, |scene| search::search(scene, &Options::default()).err().unwrap().0),
            reason
        );
    }
}
