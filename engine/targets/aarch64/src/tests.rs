use litdiff_codegen::ty::low_bits;

use crate::immediate::{Move, is_logical, moves, repeat};

#[test]
fn every_legal_operation_has_a_pattern() {
    for features in ["", "+all"] {
        assert_eq!(litdiff_codegen::audit(crate::backend, "aarch64", "", features), [""; 0], "with {features}");
    }
}

#[test]
fn logical_immediates_are_the_rotated_runs() {
    let runs = |period: u32| {
        (1..period).flat_map(move |ones| (0..period).map(move |turn| repeat(low_bits(ones), period).rotate_right(turn)))
    };
    assert!([2, 4, 8, 16, 32, 64].into_iter().flat_map(runs).all(|word| is_logical(word as i64, 64)));
    let halfwords = (0..=0xffff).filter(|&word| is_logical(repeat(word, 16) as i64, 32)).count();
    assert_eq!(halfwords, [2, 4, 8, 16].into_iter().flat_map(runs).count());
}

#[test]
fn moves_give_the_constant() {
    let chunks = [0, 1, 0x5555, 0x8000, 0xff00, 0xffff];
    for choice in 0..chunks.len().pow(4) {
        let word =
            (0..4).fold(0u64, |word, place| word << 16 | chunks[choice / chunks.len().pow(place) % chunks.len()]);
        let made = moves(word as i64, 64).into_iter().fold(0, |made, step| match step {
            Move::Whole(value) => value as u64 & low_bits(if word >> 32 == 0 { 32 } else { 64 }),
            Move::Insert(chunk, shift) => made & !(0xffff << shift) | u64::from(chunk) << shift,
        });
        assert_eq!(made, word);
    }
    assert_eq!(moves(0x5555_1234_5555_5555, 64).len(), 2);
}
