//! IR is read or refused. What is read can be printed and read again.
#![no_main]

use litdiff_ir::Module;

libfuzzer_sys::fuzz_target!(|text: &[u8]| match Module::read(text) {
    Ok(module) => {
        let printed = module.to_string();
        if let Err(error) = Module::read(&printed) {
            panic!("{}", error.render("printed", printed.as_bytes()));
        }
    }
    Err(error) => drop(error.render("input", text)),
});
