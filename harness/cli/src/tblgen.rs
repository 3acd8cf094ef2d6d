//! `litdiff tblgen`: llvm-tblgen's general back ends.

use std::ffi::OsString;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::CommandFactory;
use litdiff_runner::files;
use litdiff_tablegen::{Error, Loader, Records, select};

use crate::output;

/// Evaluates a TableGen description and prints its records.
#[derive(clap::Parser)]
#[command(after_help = "Example:\n  litdiff tblgen -I include --dump-json Target.td")]
pub(crate) struct Flags {
    /// The description; '-' is the standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// Search this directory for includes
    #[arg(short = 'I', value_name = "DIR")]
    include_dirs: Vec<PathBuf>,
    /// Define this macro
    #[arg(short = 'D', value_name = "MACRO")]
    macros: Vec<String>,
    /// Write to this file
    #[arg(short = 'o', value_name = "FILE", default_value = "-")]
    output: PathBuf,
    /// Print all classes and defs as text (the default)
    #[arg(long, group = "backend")]
    print_records: bool,
    /// Print all defs as JSON
    #[arg(long, group = "backend")]
    dump_json: bool,
    /// Only check the description
    #[arg(long, group = "backend")]
    null_backend: bool,
    /// Check a litdiff target's patterns, and print its selector tables as Rust
    #[arg(long, group = "backend")]
    gen_selector: bool,
    /// Has no effect: there is no such warning
    #[arg(long, hide = true)]
    no_warn_on_unused_template_args: bool,
}

pub(crate) fn run(args: Vec<OsString>) -> ExitCode {
    let flags: Flags = output::parse("tblgen", with_double_dashes(args));
    let generate =
        |records: Records| Ok((flags.gen_selector.then(|| select::target_tables(&records)).transpose()?, records));
    let (tables, records) = match flags.load().and_then(generate) {
        Ok(loaded) => loaded,
        Err(error) => return output::finish(b"", format!("{error}\n").as_bytes(), 1),
    };
    let notes: String = records.notes().map(|note| format!("{note}\n")).collect();
    let _ = io::stderr().write_all(notes.as_bytes());
    let written = if flags.output == *"-" {
        flags.write(&records, tables, &mut io::stdout().lock())
    } else {
        files::replace(&flags.output, |file| flags.write(&records, tables, file))
    };
    // The process is about to end, and a large target has millions of allocations to free.
    std::mem::forget(records);
    match written {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            output::error(format!("cannot write '{}': {cause}", flags.output.display()), 1)
        }
        _ => ExitCode::SUCCESS,
    }
}

/// LLVM's tools also take their long flags with one dash.
fn with_double_dashes(args: Vec<OsString>) -> Vec<OsString> {
    let command = Flags::command();
    let long_flags: Vec<_> = command.get_arguments().filter_map(clap::Arg::get_long).chain(["help"]).collect();
    let respell = |arg: OsString| match arg.to_str().and_then(|text| text.strip_prefix('-')) {
        Some(name) if long_flags.contains(&name) => format!("--{name}").into(),
        _ => arg,
    };
    args.into_iter().map(respell).collect()
}

impl Flags {
    fn load(&self) -> Result<Records, Error> {
        let loader = self.include_dirs.iter().fold(select::with_prelude(Loader::new()), Loader::include_dir);
        let loader = self.macros.iter().fold(loader, Loader::define);
        if self.file != *"-" {
            return loader.load(&self.file);
        }
        let text = files::read_stdin().map_err(|cause| Error::new(format!("cannot read the input: {cause}")))?;
        loader.load_text("<stdin>", text)
    }

    fn write(&self, records: &Records, tables: Option<String>, sink: &mut dyn Write) -> io::Result<()> {
        let mut out = BufWriter::with_capacity(1 << 16, sink);
        if let Some(tables) = tables {
            out.write_all(tables.as_bytes())?;
        } else if self.dump_json {
            records.write_json(&mut out)?;
        } else if !self.null_backend {
            write!(out, "{records}")?;
        }
        out.flush()
    }
}
