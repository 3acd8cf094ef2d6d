#[test]
fn every_legal_operation_has_a_pattern() {
    for cpu in ["hexagonv5", "hexagonv60", "hexagonv68"] {
        assert_eq!(litdiff_codegen::audit(crate::backend, "hexagon", cpu, ""), [""; 0], "on {cpu}");
    }
}
