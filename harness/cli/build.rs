//! Links the program at a fixed address.
//!
//! The instruction tables hold tens of thousands of pointers. Relocating them would take the loader longer than
//! `litdiff check` takes for a usual file.

fn main() {
    let is = |name: &str, value: &str| std::env::var(format!("CARGO_CFG_TARGET_{name}")).is_ok_and(|it| it == value);
    if is("OS", "linux") && is("ENV", "gnu") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
