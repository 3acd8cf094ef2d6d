//! Runs the project's own `.ll` tests, one test per RUN line, and executes what each compiles.

fn main() -> std::process::ExitCode {
    litdiff::libtest(
        env!("CARGO_BIN_EXE_litdiff").as_ref(),
        None,
        &[concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests-ll")],
    )
}
