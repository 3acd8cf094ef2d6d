#[test]
fn every_legal_operation_has_a_pattern() {
    for cpu in ["sm_20", "sm_90"] {
        assert_eq!(litdiff_codegen::audit(crate::backend, "nvptx64", cpu, ""), [""; 0], "on {cpu}");
    }
}
