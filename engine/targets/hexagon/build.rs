//! Compiles the target's description to Rust tables.

fn main() -> Result<(), litdiff_tablegen::Error> {
    litdiff_tablegen::select::build_target("td/Hexagon.td")
}
