//! What every subcommand needs at its edges: arguments as text, the standard streams and the exit code.

use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use indicatif::{ProgressBar, ProgressStyle};

/// Writes both streams and returns `code`. A reader that closes the pipe early is no error; a full disk is.
pub(crate) fn finish(stdout: &[u8], stderr: &[u8], code: u8) -> ExitCode {
    finish_or(stdout, stderr, code, 2)
}

/// The same, with the code for a failed write.
pub(crate) fn finish_or(stdout: &[u8], stderr: &[u8], code: u8, failure: u8) -> ExitCode {
    let _ = io::stderr().write_all(stderr);
    match io::stdout().write_all(stdout).and_then(|()| io::stdout().flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            error(format!("cannot write the output: {cause}"), code.max(failure))
        }
        _ => ExitCode::from(code),
    }
}

pub(crate) fn error(message: impl std::fmt::Display, code: u8) -> ExitCode {
    let _ = io::stderr().write_all(as_error(&message.to_string()).as_bytes());
    ExitCode::from(code)
}

/// A line for standard error. A message that has its own place and `error:` stays as it is.
pub(crate) fn as_error(message: &str) -> String {
    let has_place = message.lines().next().is_some_and(|line| line.split(' ').take(2).any(|word| word == "error:"));
    format!("{}{}\n", if has_place { "" } else { "error: " }, message.trim_end())
}

/// Tells the user how long work is going.
pub(crate) fn note(text: std::fmt::Arguments<'_>) {
    let _ = writeln!(io::stderr(), "{text}");
}

/// A bar on standard error, if that is a terminal.
pub(crate) fn progress(length: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("[{wide_bar}] {pos}/{len} {msg} ETA {eta}");
    ProgressBar::new(length as u64)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("=> "))
}

/// A unified diff, without the names of files.
pub(crate) fn hunks(old: &[impl AsRef<str>], new: &[impl AsRef<str>]) -> String {
    let (old, new): (Vec<_>, Vec<_>) =
        (old.iter().map(AsRef::as_ref).collect(), new.iter().map(AsRef::as_ref).collect());
    let mut config = similar::TextDiff::configure();
    config.timeout(std::time::Duration::from_secs(5));
    config.diff_slices(&old, &new).unified_diff().context_radius(2).missing_newline_hint(false).to_string()
}

/// Text for standard output, with its diffs in colour if that is a terminal.
pub(crate) fn painted(text: String) -> String {
    if wants_color(&io::stdout()) { litdiff_runner::paint_diffs(&text) } else { text }
}

pub(crate) fn wants_color(stream: &impl IsTerminal) -> bool {
    let var = |name| std::env::var_os(name).unwrap_or_default();
    stream.is_terminal() && var("NO_COLOR").is_empty() && var("TERM") != "dumb"
}

/// The arguments as text, or the exit code after a message about one that is not UTF-8.
pub(crate) fn text_args(args: Vec<OsString>) -> Result<Vec<String>, ExitCode> {
    let texts: Result<_, _> = args.into_iter().map(OsString::into_string).collect();
    texts.map_err(|arg| error(format!("the argument '{}' is not UTF-8", arg.display()), 2))
}

/// Parses a subcommand's arguments, or exits with clap's help or error.
pub(crate) fn parse<T: clap::Parser>(name: &str, args: Vec<OsString>) -> T {
    T::try_parse_from(std::iter::once(format!("litdiff {name}").into()).chain(args)).unwrap_or_else(|message| {
        // clap's own exit would not notice that the help was lost.
        match message.print() {
            Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
                error(format!("cannot write the output: {cause}"), 2);
                std::process::exit(2)
            }
            _ => std::process::exit(message.exit_code()),
        }
    })
}
