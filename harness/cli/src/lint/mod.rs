//! `litdiff lint`: finds checks that check nothing.

mod mutate;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use check_prefixes::Rule;
use clap::builder::PossibleValuesParser;
use litdiff_runner::{Runner, Tools};
use rayon::prelude::*;

use crate::{Llc, output};

const AFTER_HELP: &str = "\
Exit status: 0 without findings, 1 with findings, 2 on an error.

Examples:
  litdiff lint tests-ll
  litdiff lint --mutate --llc llc-22 a.ll";

/// Finds checks that check nothing, and suggests a fix for each
#[derive(clap::Parser)]
#[command(after_help = AFTER_HELP)]
pub(crate) struct Flags {
    /// Test files, and folders to search
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Do not report this rule, named as in brackets after a finding; mutants are reported only with --mutate
    #[arg(long, value_name = "RULE", value_parser = rule_names())]
    allow: Vec<String>,
    /// Also damage the assembly one instruction at a time, and list the wrong programs that the checks accept
    #[arg(long)]
    mutate: bool,
    /// The compiler for --mutate
    #[arg(long, value_name = "builtin|PATH", default_value = "builtin", requires = "mutate")]
    llc: Llc,
    /// Set a parameter for Python configs
    #[arg(short = 'D', long, value_name = "NAME[=VALUE]")]
    param: Vec<String>,
}

fn rule_names() -> PossibleValuesParser {
    PossibleValuesParser::new(Rule::ALL.iter().map(|rule| rule.name()))
}

pub(crate) fn run(args: Vec<OsString>) -> ExitCode {
    let flags: Flags = output::parse("lint", args);
    let params = flags.param.iter().map(|param| param.split_once('=').unwrap_or((param, "")));
    let runner = params.fold(Runner::new(Tools::standard()), |runner, (name, value)| runner.param(name, value));
    let tests = match runner.discover(&flags.paths) {
        Ok(tests) => tests,
        Err(error) => return output::error(error, 2),
    };
    let (mut findings, mut errors) = (Vec::new(), String::new());
    for result in tests.par_iter().map(|test| test.lint()).collect::<Vec<_>>() {
        match result {
            Ok(found) => findings.extend(found),
            Err(error) => errors += &format!("error: {error}\n"),
        }
    }
    findings.retain(|finding| !flags.allow.iter().any(|rule| rule == finding.rule.name()));
    let (mut lines, mut warnings): (Vec<_>, _) = (findings.iter().map(ToString::to_string).collect(), String::new());
    for result in
        tests.par_iter().filter(|_| flags.mutate).map(|test| mutate::survivors(test, &flags.llc)).collect::<Vec<_>>()
    {
        match result {
            Ok((survivors, untried)) => {
                lines.extend(survivors);
                warnings.extend(untried.iter().map(|warning| format!("note: {warning}\n")));
            }
            Err(message) => errors += &output::as_error(&message),
        }
    }
    let (text, code) = (lines.iter().map(|line| format!("{line}\n")).collect::<String>(), u8::from(!lines.is_empty()));
    output::finish(text.as_bytes(), (warnings + &errors).as_bytes(), if errors.is_empty() { code } else { 2 })
}
