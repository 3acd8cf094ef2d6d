//! Runs the examples of the README and of each page in docs/, in a folder that has `tests-ll` and `engine`.
//!
//! A block with a name after its language is a file. A `console` block holds commands after `$ `, and their output, in
//! which `...` stands for any text. The lines of an `sh` block that call litdiff must succeed.

mod support;

use std::path::Path;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Failed, Trial};
use regex::Regex;
use support::{Done, LITDIFF, Suite, needing};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

fn main() -> ExitCode {
    let docs = Path::new(ROOT).join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut trials = Vec::new();
    for path in docs.chain([Path::new(ROOT).join("README.md")]) {
        let (name, page) = (path.file_name().unwrap().display().to_string(), std::fs::read_to_string(&path).unwrap());
        let calls: String =
            blocks(&page).iter().flat_map(|&(info, body)| commands(info, body)).map(|it| it.0).collect();
        let executes = ["verify", "update", "diff", "fuzz", "mutate", "doctor"].iter().any(|word| calls.contains(word));
        let machines =
            ["llvm-mc-22", "ld.lld-22", "qemu-sparc", "sparc64-linux-gnu-ld"].into_iter().filter(|_| executes);
        let needs: Vec<_> =
            ["llc-14", "llc-22"].into_iter().filter(|llc| calls.contains(llc)).chain(machines).collect();
        if !calls.is_empty() {
            let page = page.clone();
            trials.push(needing(&needs, Trial::test(format!("examples::{name}"), move || examples(&page))));
        }
        if page.contains("](") {
            trials.push(Trial::test(format!("links::{name}"), move || links(&path, &page)));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

/// The text after each opening fence, and the block's lines.
fn blocks(page: &str) -> Vec<(&str, &str)> {
    page.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n')).collect()
}

/// Each command of a block, and its output if that is shown.
fn commands<'a>(info: &str, body: &'a str) -> Vec<(&'a str, Option<&'a str>)> {
    let shown = |step: &'a str| step.split_once('\n').map_or((step, Some("")), |(line, rest)| (line, Some(rest)));
    match info {
        "console" => body.strip_prefix("$ ").unwrap().split("\n$ ").map(shown).collect(),
        "sh" => body.lines().filter(|line| line.starts_with("litdiff ")).map(|line| (line, None)).collect(),
        _ => Vec::new(),
    }
}

fn examples(page: &str) -> Result<(), Failed> {
    let suite = Suite::new(&[("bin/.keep", "")]);
    std::os::unix::fs::symlink(LITDIFF, suite.path("bin/litdiff"))?;
    for folder in ["tests-ll", "engine"] {
        std::os::unix::fs::symlink(Path::new(ROOT).join(folder), suite.path(folder))?;
    }
    for (info, body) in blocks(page) {
        match info.split_once(' ') {
            Some(("sh", name)) => suite.script(name, body),
            Some((_, name)) => suite.write(name, body),
            None => commands(info, body).into_iter().try_for_each(|(command, shown)| run(&suite, command, shown))?,
        }
    }
    Ok(())
}

fn run(suite: &Suite, command: &str, shown: Option<&str>) -> Result<(), Failed> {
    let Done { code, text } = suite.run("sh", &["-c", &format!("exec 2>&1; PATH=$PWD/bin:$PATH; {command}")]);
    let matches = |shown: &str| {
        let parts: Vec<_> = shown.split("...").map(|part| regex::escape(part.trim())).collect();
        Regex::new(&format!("(?s)^{}$", parts.join(".*"))).unwrap().is_match(text.trim())
    };
    if shown.map_or(code == 0, matches) { Ok(()) } else { Err(format!("{command} gave {code}, and:\n{text}").into()) }
}

fn links(path: &Path, page: &str) -> Result<(), Failed> {
    for link in Regex::new(r"\]\(([\w./-]*)(?:#([\w-]+))?\)")?.captures_iter(page) {
        let target = if link[1].is_empty() { path.to_owned() } else { path.with_file_name(&link[1]) };
        assert!(target.exists(), "{}", &link[0]);
        if let Some(anchor) = link.get(2) {
            let text = std::fs::read_to_string(target)?.to_lowercase().replace(' ', "-");
            assert!(text.contains(&format!("#-{}\n", anchor.as_str())), "{}", &link[0]);
        }
    }
    Ok(())
}
