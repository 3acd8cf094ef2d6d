//! Generates the `Op` enum and its table from `Operations.td`.

fn main() -> Result<(), litdiff_tablegen::Error> {
    litdiff_tablegen::select::build_operations()
}
