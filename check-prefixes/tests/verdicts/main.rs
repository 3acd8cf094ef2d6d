//! Exit codes and error places: for a table of cases, and beside FileCheck 22 for those and for random ones.

mod cases;
mod random;

use std::io::Write;
use std::process::{ExitCode, Stdio};

use check_prefixes::{Command, Exit};
use libtest_mimic::{Arguments, Trial};
use proptest::strategy::Strategy;
use proptest::test_runner::{Config, RngSeed, TestRunner};

const REFERENCE: &str = "FileCheck-22";

#[derive(Clone, Debug)]
struct Case {
    checks: String,
    input: String,
    flags: Vec<String>,
}

/// The exit code and then the `line:column` of each error, as in `1 2:13`.
fn verdict(code: i32, stderr: &str) -> String {
    let mut places: Vec<_> =
        stderr.lines().filter_map(|line| line.split_once(": error: ")?.0.split_once(':')).collect();
    // FileCheck repeats a block's error for each of its operands that overflows.
    places.dedup();
    places
        .into_iter()
        .take(if code == 1 { usize::MAX } else { 1 })
        .fold(code.to_string(), |all, (_, place)| format!("{all} {place}"))
}

impl Case {
    fn ours(&self) -> String {
        let args = ["checks", "--dump-input=never"].map(String::from).into_iter().chain(self.flags.clone());
        let run = |command: Command| command.run(|path| Ok(if path == "-" { &self.input } else { &self.checks }));
        let exit = Command::parse(args, None).map_or_else(Exit::from, run);
        verdict(exit.code.into(), &exit.stderr)
    }

    fn reference(&self) -> String {
        let file = |text: &str| {
            let mut file = tempfile::NamedTempFile::new().unwrap();
            file.write_all(text.as_bytes()).unwrap();
            file
        };
        let (checks, input) = (file(&self.checks), file(&self.input));
        let mut command = std::process::Command::new(REFERENCE);
        command.arg(checks.path()).arg("--dump-input=never").args(&self.flags).env_remove("FILECHECK_OPTS");
        let output = command.stdin(Stdio::from(input.reopen().unwrap())).output().expect(REFERENCE);
        verdict(output.status.code().unwrap_or(-1), &String::from_utf8_lossy(&output.stderr))
    }
}

fn table(run: fn(&Case) -> String) -> Result<(), libtest_mimic::Failed> {
    let wrong = cases::all().filter_map(|(case, expected)| {
        let got = run(&case);
        (got != expected).then(|| format!("expected {expected}, got {got}: {case:?}\n"))
    });
    let wrong: String = wrong.collect();
    if wrong.is_empty() { Ok(()) } else { Err(wrong.into()) }
}

/// `PROPTEST_CASES` and `PROPTEST_RNG_SEED` make a longer or different run.
fn agrees(strategy: impl Strategy<Value = Case>) -> Result<(), libtest_mimic::Failed> {
    let mut config = Config { failure_persistence: None, ..Config::default() };
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(22);
    }
    let compare = |case: Case| {
        let reference = case.reference();
        // FileCheck overflows its stack on some back-references after nested repetition.
        proptest::prop_assume!(reference != "-1");
        proptest::prop_assert_eq!(case.ours(), reference);
        Ok(())
    };
    Ok(TestRunner::new(config).run(&strategy, compare)?)
}

fn main() -> ExitCode {
    let installed = std::process::Command::new(REFERENCE).arg("--version").output().is_ok();
    let ignored = !installed && std::env::var_os("LITDIFF_REQUIRE_TOOLS").is_none_or(|value| value != "1");
    let compared = [
        Trial::test("filecheck_agrees_with_the_table", || table(Case::reference)),
        Trial::test("filecheck_agrees_on_directive_order", || agrees(random::directives())),
        Trial::test("filecheck_agrees_on_regexes_and_captures", || agrees(random::captures())),
        Trial::test("filecheck_agrees_on_regex_syntax", || agrees(random::regex_syntax())),
        Trial::test("filecheck_agrees_on_numeric_blocks", || agrees(random::numeric())),
    ];
    let kind = if ignored { format!("needs {REFERENCE}") } else { String::new() };
    let mut trials = vec![Trial::test("table", || table(Case::ours))];
    trials.extend(compared.map(|trial| trial.with_ignored_flag(ignored).with_kind(&kind)));
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
