//! The status of each case in `cases.txt`, in a CMake-style suite that uses `lit.llvm`: under litdiff, and under lit.

#[path = "../support/mod.rs"]
mod support;

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use libtest_mimic::{Arguments, Failed, Trial};
use support::needing;

/// A case is `=== STATUS path` and the lines after it. A status of `-` is a file that is no test.
const CASES: &str = include_str!("cases.txt");

fn write_suite(root: &Path, tools: &Path) -> BTreeMap<String, String> {
    let mut expected = BTreeMap::new();
    for case in CASES.split("=== ").skip(1) {
        let (header, text) = case.split_once('\n').unwrap();
        let (status, name) = header.split_once(' ').unwrap();
        let path = root.join("source").join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
        expected.extend((status != "-").then(|| (format!("cases :: {name}"), status.to_owned())));
    }
    let site = format!("config.llvm_tools_dir = {tools:?}\nconfig.root_dir = {root:?}\n") + include_str!("site.cfg");
    std::fs::create_dir(root.join("build")).unwrap();
    std::fs::write(root.join("build/lit.site.cfg.py"), site).unwrap();
    expected
}

fn statuses_hold(mut runner: Command, tools: Option<&Path>) -> Result<(), Failed> {
    let root = tempfile::tempdir()?;
    let root = root.path().canonicalize()?;
    let expected = write_suite(&root, tools.unwrap_or(&root));
    let report = root.join("report.json");
    let output = runner.args(["-q", "-Dflavor=mint", "-o"]).arg(&report).arg(root.join("build")).output()?;
    let report = std::fs::read(report).map_err(|_| String::from_utf8_lossy(&output.stderr).into_owned())?;
    let report: serde_json::Value = serde_json::from_slice(&report)?;
    let tests = report["tests"].as_array().unwrap();
    let wrong = tests.iter().filter_map(|test| {
        let [name, code, log] = ["name", "code", "output"].map(|key| test[key].as_str().unwrap());
        (expected.get(name).map(String::as_str) != Some(code)).then(|| format!("{name} is {code}\n{log}\n"))
    });
    let wrong: String = wrong.collect();
    assert_eq!((tests.len(), output.status.code()), (expected.len(), Some(1)));
    if wrong.is_empty() { Ok(()) } else { Err(wrong.into()) }
}

fn on_path(name: &str) -> Option<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH")?).find_map(|folder| folder.join(name).canonicalize().ok())
}

fn litdiff() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_litdiff"));
    command.args(["test", "--skip-test-time-recording"]);
    command
}

fn lit() -> Result<(), Failed> {
    let file_check = on_path("FileCheck-22").ok_or("FileCheck-22 is not on PATH")?;
    statuses_hold(Command::new(file_check.with_file_name("lit")), file_check.parent())
}

fn refused_configs() -> Result<(), Failed> {
    for (config, message) in [
        ("import lit.formats\nconfig.test_format = lit.formats.GoogleTest('.', 'Tests')", "test format GoogleTest"),
        (
            "import lit\nclass Mine(lit.formats.ShTest):\n  def execute(s, t, c): pass\nconfig.test_format = Mine()",
            "format Mine",
        ),
        ("lit_config.fatal('no compiler')", "lit.cfg: no compiler"),
        ("\n1 / 0", "line 2"),
        ("os._exit(0)", "Python ended"),
    ] {
        let root = tempfile::tempdir()?;
        std::fs::write(root.path().join("lit.cfg"), config)?;
        let output = litdiff().arg(root.path()).output()?;
        let stderr = String::from_utf8(output.stderr)?;
        assert!(output.status.code() == Some(2) && stderr.contains(message), "{config}: {stderr}");
    }
    Ok(())
}

fn config_in_an_odd_folder() -> Result<(), Failed> {
    let root = tempfile::Builder::new().prefix(OsStr::from_bytes(b"caf\xe9")).tempdir()?;
    std::fs::write(root.path().join("lit.cfg"), "")?;
    let stderr = String::from_utf8(litdiff().arg(root.path()).output()?.stderr)?;
    if stderr.contains("the path of a Python config must be UTF-8") { Ok(()) } else { Err(stderr.into()) }
}

fn main() -> ExitCode {
    let trials = vec![
        needing(&["python3"], Trial::test("litdiff", || statuses_hold(litdiff(), None))),
        needing(&["python3"], Trial::test("bad_configs_are_refused_by_name", refused_configs)),
        needing(&["python3"], Trial::test("a_path_that_is_not_utf8_is_named", config_in_an_odd_folder)),
        needing(&["FileCheck-22"], Trial::test("lit_agrees", lit)),
    ];
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
