use litdiff_codegen::{Request, RequestError};

use crate::features::Features;

fn unselectable(features: &str) -> Vec<String> {
    litdiff_codegen::audit(crate::backend, "x86_64", "", features)
}

#[test]
fn every_legal_operation_of_sse_has_a_pattern() {
    for features in ["+soft-float", "", "+ssse3", "+sse4.1", "+sse4.2,+popcnt,+lzcnt,+bmi,+bmi2"] {
        assert_eq!(unselectable(features), [""; 0], "with {features}");
    }
}

#[test]
fn every_legal_operation_of_avx_has_a_pattern() {
    for features in ["+avx", "+avx2,+fma,+f16c"] {
        assert_eq!(unselectable(features), [""; 0], "with {features}");
    }
}

#[test]
fn every_legal_operation_of_avx512_has_a_pattern() {
    let rest = "+avx512bw,+avx512dq,+avx512cd,+avx512vpopcntdq";
    for features in ["+avx512f", "+avx512vl", rest, &format!("+avx512vl,{rest}")] {
        assert_eq!(unselectable(features), [""; 0], "with {features}");
    }
}

#[test]
fn features_follow_what_they_imply() {
    let has = |cpu, switches, feature| Features::new(cpu, switches).unwrap().has(feature);
    assert!(has("", "+avx512vl", Features::SSSE3));
    assert!(has("", "+xop", Features::AVX));
    assert!(has("skx", "-avx2", Features::AVX));
    assert!(!has("skx", "-avx2", Features::BW));
    assert!(!has("skx", "-avx2,+avx2", Features::AVX512));
}

#[test]
fn what_the_code_would_not_honour_is_refused() {
    assert_eq!(Features::new("pentium9", ""), Err(RequestError::Processor("pentium9".into())));
    for switch in ["+retpoline", "-sse2", "+avx3"] {
        assert_eq!(Features::new("", switch), Err(RequestError::Feature(switch.into())));
    }
    let request = Request { triple: "x86_64-pc-windows-msvc".into(), ..Request::default() };
    assert_eq!(crate::backend(&request).err(), Some(RequestError::Triple(request.triple)));
}
