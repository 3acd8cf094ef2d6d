#[test]
fn every_legal_operation_has_a_pattern() {
    for (triple, cpu) in
        [("sparc", "v7"), ("sparc", "v8"), ("sparc", "niagara2"), ("sparcv9", "v9"), ("sparcv9", "niagara4")]
    {
        assert_eq!(litdiff_codegen::audit(crate::backend, triple, cpu, ""), [""; 0], "on {triple} {cpu}");
    }
}
