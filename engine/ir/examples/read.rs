//! Reads and verifies `.ll` files, and reports errors and the time taken. With `--print`, writes the modules out again.
//!
//! `cargo run --release --example read -- [--print] FILE...`

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use litdiff_ir::Module;

fn main() -> io::Result<ExitCode> {
    let (flags, paths): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|arg| arg == "--print");
    let (mut status, mut parsing, mut verifying) = (ExitCode::SUCCESS, Duration::ZERO, Duration::ZERO);
    let mut out = BufWriter::new(io::stdout().lock());
    for path in paths {
        let text = std::fs::read(&path)?;
        let module = timed(&mut parsing, || Module::parse(&text));
        match module.and_then(|module| timed(&mut verifying, || module.verify()).map(|()| module)) {
            Ok(module) if !flags.is_empty() => write!(out, "{module}")?,
            Ok(_) => {}
            Err(error) => {
                eprintln!("{}", error.render(&path, &text));
                status = ExitCode::FAILURE;
            }
        }
    }
    eprintln!("parsed in {parsing:.1?}, verified in {verifying:.1?}");
    out.flush().map(|()| status)
}

fn timed<T>(total: &mut Duration, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = work();
    *total += start.elapsed();
    result
}
