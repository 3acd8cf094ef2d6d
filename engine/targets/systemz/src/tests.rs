#[test]
fn every_legal_operation_has_a_pattern() {
    for cpu in ["z10", "z196", "z13", "z14", "z15"] {
        assert_eq!(litdiff_codegen::audit(crate::backend, "s390x", cpu, ""), [""; 0], "on {cpu}");
    }
}
