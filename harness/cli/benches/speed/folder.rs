//! A folder of tests, run and verified.

use std::path::Path;

use crate::cost::{Job, compare, race};
use crate::{Flags, LITDIFF, Result};

/// Copies the tests to `work/suite`, under a config that finds LLVM's tools. Returns their number.
fn copy_tests(flags: &Flags, work: &Path) -> Result<usize> {
    let (suite, mut count) = (work.join("suite"), 0);
    for entry in walkdir::WalkDir::new(&flags.folder) {
        let entry = entry?;
        let copy = suite.join(entry.path().strip_prefix(&flags.folder)?);
        if entry.file_type().is_dir() {
            std::fs::create_dir_all(copy)?;
        } else if copy.extension().is_some_and(|extension| extension == "ll") {
            std::fs::write(copy, std::fs::read(entry.path())?)?;
            count += 1;
        }
    }
    let llvm = serde_json::to_string(&flags.llvm)?;
    let config = format!(
        "import os, lit.formats
config.name, config.suffixes, config.test_format = 'suite', ['.ll'], lit.formats.ShTest(False)
config.environment['PATH'] = {llvm} + os.pathsep + config.environment['PATH']\n"
    );
    std::fs::write(suite.join("lit.cfg.py"), config)?;
    Ok(count)
}

pub(crate) fn suite(flags: &Flags, work: &Path) -> Result<()> {
    let count = copy_tests(flags, work)?;
    let jobs = [
        Job::new("litdiff test", LITDIFF, "test --llc builtin -q suite", work),
        Job::new("litdiff test, with llc", LITDIFF, "test -q suite", work),
        Job::new("lit, llc and FileCheck", flags.llvm.join("lit"), "-q suite", work),
    ];
    compare(&format!("Running {count} tests"), &jobs.map(Job::tolerating_failed_tests))
}

pub(crate) fn verify(flags: &Flags, work: &Path) -> Result<()> {
    copy_tests(flags, work)?;
    std::fs::remove_file(work.join("suite/lit.cfg.py"))?;
    let job = Job::new("litdiff test --verify", LITDIFF, "test --verify -q suite", work).tolerating_failed_tests();
    let printed = job.run()?.1;
    let tally = printed.lines().find_map(|line| line.strip_prefix("Verified ")).ok_or("nothing was verified")?;
    let count: f64 = tally.split(|c: char| !c.is_ascii_digit()).find(|word| !word.is_empty()).unwrap_or("").parse()?;
    println!("\nVerified {tally}\n  {:.0} functions per second", count / race(&[job])?[0].wall);
    Ok(())
}
