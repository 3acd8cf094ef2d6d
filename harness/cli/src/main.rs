//! The `litdiff` program.

/// The engine's many small allocations are quicker here than with the C library's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    litdiff::main(std::env::args_os())
}
