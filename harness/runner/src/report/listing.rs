//! `--show-suites`, `--show-tests` and `--show-used-features`.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::Test;
use crate::args::Selection;
use crate::script::{Script, identifiers};

/// Prints the listings that the flags ask for, and says whether there were any.
pub(crate) fn list(flags: &Selection, tests: &[Test]) -> Result<bool, crate::Error> {
    let mut out = String::new();
    if flags.show_suites {
        out += "-- Test Suites --\n";
        out.extend(tests.chunk_by(|a, b| Arc::ptr_eq(&a.suite, &b.suite)).map(suite));
    }
    if flags.show_tests {
        out += "-- Available Tests --\n";
        out.extend(tests.iter().map(|test| format!("  {}\n", test.name())));
    }
    if flags.show_used_features {
        let scripts: Vec<_> = tests.iter().filter_map(|test| Script::parse(&test.read().ok()?).ok()).collect();
        let used: BTreeSet<_> =
            scripts.iter().flat_map(Script::conditions).flat_map(|text| identifiers(text)).collect();
        out += &(Vec::from_iter(used).join(" ") + "\n");
    }
    super::print(&out).map(|()| !out.is_empty())
}

fn suite(tests: &[Test]) -> String {
    let suite = &tests[0].suite;
    let features: Vec<_> = suite.config.features.iter().map(String::as_str).collect();
    let substitutions: Vec<_> = suite.config.substitutions.iter().map(ToString::to_string).collect();
    format!(
        "  {} - {} tests\n    Source Root: {}\n    Exec Root  : {}\n    Available Features: {}\n    Available Substitutions: {}\n",
        suite.name,
        tests.len(),
        suite.source_root.display(),
        suite.exec_root.as_ref().unwrap_or(&suite.source_root).display(),
        features.join(" "),
        substitutions.join(&format!("\n{:29}", "")),
    )
}
