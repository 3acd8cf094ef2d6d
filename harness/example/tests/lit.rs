//! Runs the files in `tests/lit`, with the compiler in-process as `calc`.

use litdiff_runner::{Call, Output, Runner, Tools};

fn main() -> std::process::ExitCode {
    let mut tools = Tools::standard();
    tools.add("calc", |call: &Call| {
        let compiled = litdiff_example::compile(&String::from_utf8_lossy(call.stdin()));
        Ok(compiled.map_or_else(Output::failure, Output::success))
    });
    Runner::new(tools).libtest(&["tests/lit"])
}
