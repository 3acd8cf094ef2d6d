//! `litdiff doctor`: which targets can be executed here, and what the others lack.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::process::ExitCode;

use litdiff_ir::{DataLayout, Layouts, Module};
use litdiff_machines::{Compiled, MissingTool};
use litdiff_oracle::{Options, Verdict};
use rayon::prelude::*;

use crate::flags::LlcFlags;
use crate::verify::Job;
use crate::{Llc, output};

const AFTER_HELP: &str = "\
The exit status is 0, or with --require-all 1 if a target cannot be executed.

Example:
  litdiff doctor";

const PROBE: &str = "define i32 @probe(i32 %a, i32 %b) {\n %sum = add i32 %a, %b\n ret i32 %sum\n}";

/// Each target's name, and llc's flags for it.
const TARGETS: [(&str, &str); 8] = [
    ("AArch64", "-mtriple=aarch64"),
    ("AMDGPU", "-mtriple=amdgcn -mcpu=gfx900"),
    ("Hexagon", "-mtriple=hexagon"),
    ("NVPTX", "-mtriple=nvptx64"),
    ("SPARC V8", "-mtriple=sparc"),
    ("SPARC V9", "-mtriple=sparcv9"),
    ("SystemZ", "-mtriple=s390x"),
    ("X86-64", "-mtriple=x86_64"),
];

/// Executes a small function on each target, and names the packages that would add the others
#[derive(clap::Parser)]
#[command(after_help = AFTER_HELP)]
pub(crate) struct Flags {
    /// Fail unless every target can be executed
    #[arg(long)]
    require_all: bool,
}

enum Ailment {
    Missing(Vec<MissingTool>),
    Broken(String),
}

pub(crate) fn run(args: Vec<OsString>) -> ExitCode {
    let Flags { require_all } = output::parse("doctor", args);
    let findings: Vec<_> = TARGETS.par_iter().map(|(_, flags)| examine(flags)).collect();
    let (mut text, mut packages) = (String::new(), BTreeSet::new());
    for ((name, _), finding) in TARGETS.iter().zip(&findings) {
        let state = match finding {
            Ok(()) => "executes".into(),
            Err(Ailment::Broken(cause)) => format!("does not execute: {cause}"),
            Err(Ailment::Missing(tools)) => {
                packages.extend(tools.iter().map(|tool| tool.package));
                let tools: Vec<_> = tools.iter().map(|tool| format!("{} ({})", tool.program, tool.package)).collect();
                format!("needs {}", tools.join(", "))
            }
        };
        text += &format!("{name:10}{state}\n");
    }
    if !packages.is_empty() {
        text += "\nCompiling and matching CHECK lines need none of these. To add them on Debian:\n";
        text += &format!("  sudo apt-get install {}\n", Vec::from_iter(packages).join(" "));
    }
    output::finish(text.as_bytes(), b"", u8::from(require_all && findings.iter().any(Result::is_err)))
}

fn examine(flags: &str) -> Result<(), Ailment> {
    let flags = &LlcFlags::parse(&flags.split(' ').map(String::from).collect::<Vec<_>>());
    let (source, options) = (PROBE.as_bytes(), &Options::default());
    let job = Job { path: "probe", source, llc: &Llc::Builtin, flags, options, assembly: None };
    match job.run().map_err(Ailment::Broken)?.functions.pop() {
        Some((_, Verdict::Agree { .. })) => Ok(()),
        Some((_, Verdict::Skipped(skip))) if skip.is_missing_tool() => Err(Ailment::Missing(missing_tools(flags))),
        Some((_, Verdict::Skipped(skip))) => Err(Ailment::Broken(skip.0)),
        _ => Err(Ailment::Broken("an addition gave a wrong result".into())),
    }
}

/// A skip names only the first.
fn missing_tools(flags: &LlcFlags) -> Vec<MissingTool> {
    let module = &Module::default();
    let (target, layouts) = (&flags.target(module), &Layouts::new(DataLayout::default(), &module.types));
    litdiff_machines::missing_tools(Compiled { module, layouts, target, assembly: "" })
}
