//! A description is evaluated and printed, or refused.
#![no_main]

use litdiff_tablegen::{Loader, select};

libfuzzer_sys::fuzz_target!(|text: &[u8]| match select::with_prelude(Loader::new()).load_text("input", text) {
    Ok(records) => {
        records.write_json(&mut std::io::sink()).unwrap();
        drop((records.to_string(), select::target_tables(&records)));
    }
    Err(error) => drop(error.to_string()),
});
