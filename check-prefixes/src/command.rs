//! FileCheck's command line: its flags, files and exit codes.

use std::io;

use crate::pattern::UNBALANCED_BRACKET;
use crate::report::LEGEND;
use crate::text::without_bom;
use crate::{CheckFile, Dump, DumpFilter, Error, Options, Style, Verbosity};

const HELP: &str = "\
Checks that an input contains what the directives in CHECK_FILE describe.

Usage: litdiff check [OPTIONS] CHECK_FILE < INPUT

Options take one dash or two, and are also read from FILECHECK_OPTS:
  --input-file FILE               Check FILE in place of standard input
  --check-prefix PREFIX           Read PREFIX: directives in place of CHECK: (repeatable)
  --check-prefixes A,B            The same, as a list
  --comment-prefixes A,B          Prefixes that hide the rest of a line [default: COM,RUN]
  --allow-unused-prefixes         Accept a prefix that has no directive
  --allow-empty                   Accept empty input
  --implicit-check-not PATTERN    Forbid PATTERN between all positive matches (repeatable)
  --match-full-lines              Positive patterns must cover a whole line
  --strict-whitespace             Tell spaces, tabs and runs of them apart
  --ignore-case                   Ignore the case of ASCII letters
  --enable-var-scope              Clear variables without a $ at each label
  --allow-deprecated-dag-overlap  Let the matches of a DAG group overlap
  -DNAME=VALUE                    Define a string variable
  -D#FORMAT,NAME=EXPRESSION       Define a numeric variable
  --dump-input WHEN               Show the annotated input: never, fail, always or help [default: fail]
  --dump-input-filter LINES       Which of its lines: error, annotation, annotation-full or all
  --dump-input-context N          And how many around them [default: 5]
  -v, -vv                         Report good matches too; and everything else
  --color[=false]                 Use colours [default: on a terminal]
  --help, --version

Exit status: 0 if all directives hold, 1 if one does not, 2 if the check file or the input is unusable.

Example:
  llc -mtriple=aarch64 < add.ll | litdiff check --check-prefixes=CHECK,A64 add.ll
";

/// A flag that is unknown or has a bad value. FileCheck exits with 1 for these.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum UsageError {
    /// There is no such flag.
    #[error("unknown option '{0}'; try --help")]
    Unknown(String),
    /// The flag needs a value.
    #[error("option '{0}' needs a value")]
    MissingValue(String),
    /// The flag, and the value that it does not take.
    #[error("option '{0}' does not take the value '{1}'")]
    BadValue(String, String),
    /// A second check file.
    #[error("'{0}' would be a second check file; name the input with --input-file")]
    ExtraFile(String),
}

/// What a run of the command wrote and returned.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Exit {
    /// 0 for a pass, 1 for a mismatch or a bad flag, 2 for an unusable file.
    pub code: u8,
    /// Help text, if asked for.
    pub stdout: String,
    /// Messages and the dump.
    pub stderr: String,
}

impl From<UsageError> for Exit {
    fn from(error: UsageError) -> Self {
        Self::failure(1, format!("error: {error}"))
    }
}

impl Exit {
    fn failure(code: u8, message: String) -> Self {
        Self { code, stdout: String::new(), stderr: message + "\n" }
    }
}

/// A parsed FileCheck command line.
///
/// ```
/// use check_prefixes::Command;
///
/// let command = Command::parse(["--check-prefix=A64", "add.ll"], None)?;
/// let exit = command.run(|path| Ok(if path == "-" { "add w0, w0, w1\n" } else { "; A64: add w0\n" }));
/// assert_eq!(exit.code, 0);
/// # Ok::<(), check_prefixes::UsageError>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Command {
    /// The file with the directives.
    pub check_file: Option<String>,
    /// `--input-file`
    pub input_file: Option<String>,
    /// `--allow-empty`
    pub allow_empty: bool,
    /// The flags about parsing and matching.
    pub options: Options,
    /// The flags about output. `--color` overrides the colour set here.
    pub style: Style,
    dump: Option<Dump>,
    color: Option<bool>,
    /// Text to print in place of checking.
    information: Option<&'static str>,
}

impl Command {
    /// Parses the arguments after the program's name, preceded by the value of `FILECHECK_OPTS`.
    pub fn parse(args: impl IntoIterator<Item = impl Into<String>>, opts: Option<&str>) -> Result<Self, UsageError> {
        let mut args = split_words(opts.unwrap_or("")).into_iter().chain(args.into_iter().map(Into::into));
        let (mut command, mut flags_ended) = (Self::default(), false);
        while let Some(arg) = args.next() {
            if arg == "--" && !flags_ended {
                flags_ended = true;
            } else if arg.len() > 1 && arg.starts_with('-') && !flags_ended {
                command.flag(&arg, &mut args)?;
            } else if command.check_file.is_some() {
                return Err(UsageError::ExtraFile(arg));
            } else {
                command.check_file = Some(arg);
            }
        }
        command.style.dump = command.dump.unwrap_or_default();
        Ok(command)
    }

    /// Runs the command. `read` gives the contents of a file, or of standard input for `-`.
    pub fn run<B: AsRef<[u8]>>(&self, mut read: impl FnMut(&str) -> io::Result<B>) -> Exit {
        if let Some(text) = self.information {
            return Exit { stdout: text.to_owned(), ..Exit::default() };
        }
        self.check(&mut read).unwrap_or_else(|exit| exit)
    }

    fn check<B: AsRef<[u8]>>(&self, read: &mut impl FnMut(&str) -> io::Result<B>) -> Result<Exit, Exit> {
        let style = Style { color: self.color.unwrap_or(self.style.color), ..self.style };
        let unusable = |message: String| Exit::failure(2, format!("error: {message}"));
        let path = self.check_file.as_deref().ok_or_else(|| unusable("no check file was named".to_owned()))?;
        let source = read(path).map_err(|error| unusable(format!("cannot read check file '{path}': {error}")))?;
        let file = CheckFile::parse(shown(path), source.as_ref(), &self.options).map_err(|error| match error {
            Error::Syntax(error) => {
                Exit::failure(2 - u8::from(error.message == UNBALANCED_BRACKET), error.render(style.color))
            }
            error => Exit::failure(2, error.to_string()),
        })?;
        let path = self.input_file.as_deref().unwrap_or("-");
        let input = read(path).map_err(|error| unusable(format!("cannot read input file '{path}': {error}")))?;
        let input = without_bom(input.as_ref());
        if input.is_empty() && !self.allow_empty {
            return Err(unusable(format!("'{}' is empty; --allow-empty accepts that", shown(path))));
        }
        let report = file.check(shown(path), input);
        Ok(Exit { code: u8::from(!report.passed()), stdout: String::new(), stderr: report.render(style) })
    }

    fn flag(&mut self, arg: &str, args: &mut impl Iterator<Item = String>) -> Result<(), UsageError> {
        let flag = arg.strip_prefix("--").unwrap_or(&arg[1..]);
        if let Some(definition) = flag.strip_prefix('D') {
            self.options.defines.push(definition.to_owned());
            return if definition.is_empty() { Err(UsageError::MissingValue(arg.to_owned())) } else { Ok(()) };
        }
        let (name, attached) = flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)));
        let bad = |value: &str| UsageError::BadValue(format!("--{name}"), value.to_owned());
        let on = || match attached.unwrap_or("") {
            "" | "1" | "true" | "True" | "TRUE" => Ok(true),
            "0" | "false" | "False" | "FALSE" => Ok(false),
            value => Err(bad(value)),
        };
        let mut value = || {
            attached.map(str::to_owned).or_else(|| args.next()).ok_or_else(|| UsageError::MissingValue(arg.to_owned()))
        };
        let options = &mut self.options;
        match name {
            "check-prefix" => options.prefixes.push(value()?),
            "check-prefixes" => options.prefixes.extend(value()?.split(',').map(str::to_owned)),
            "comment-prefixes" => options.comment_prefixes.extend(value()?.split(',').map(str::to_owned)),
            "implicit-check-not" => options.implicit_not.push(value()?),
            "allow-unused-prefixes" => options.allow_unused_prefixes = on()?,
            "allow-deprecated-dag-overlap" => options.allow_dag_overlap = on()?,
            "enable-var-scope" => options.scoped_variables = on()?,
            "ignore-case" => options.ignore_case = on()?,
            "match-full-lines" => options.match_full_lines = on()?,
            "strict-whitespace" => options.strict_whitespace = on()?,
            "v" | "vv" if !on()? => options.verbosity = Verbosity::Failures,
            "v" => options.verbosity = options.verbosity.max(Verbosity::Matches),
            "vv" => options.verbosity = Verbosity::Everything,
            "input-file" => self.input_file = Some(value()?),
            "allow-empty" => self.allow_empty = on()?,
            "color" => self.color = Some(on()?),
            "dump-input" | "dump-input-filter" | "dump-input-context" => {
                let value = value()?;
                self.dump_flag(name, &value).ok_or_else(|| bad(&value))?;
            }
            "h" | "help" | "help-hidden" | "help-list" => self.information = Some(HELP),
            "version" => self.information = Some(concat!("litdiff check ", env!("CARGO_PKG_VERSION"), "\n")),
            _ => return Err(UsageError::Unknown(arg.to_owned())),
        }
        Ok(())
    }

    /// Of repeated values, the one that shows most wins.
    fn dump_flag(&mut self, name: &str, value: &str) -> Option<()> {
        let style = &mut self.style;
        match (name, value) {
            ("dump-input", "help") => self.information = Some(LEGEND),
            ("dump-input", "always") => self.dump = Some(Dump::Always),
            ("dump-input", "fail") => self.dump = self.dump.max(Some(Dump::Fail)),
            ("dump-input", "never") => self.dump = self.dump.max(Some(Dump::Never)),
            ("dump-input-filter", "all") => style.filter = Some(DumpFilter::All),
            ("dump-input-filter", "annotation-full") => {
                style.filter = style.filter.max(Some(DumpFilter::AnnotationFull))
            }
            ("dump-input-filter", "annotation") => style.filter = style.filter.max(Some(DumpFilter::Annotation)),
            ("dump-input-filter", "error") => style.filter = style.filter.max(Some(DumpFilter::Error)),
            ("dump-input-context", _) => style.context = style.context.max(Some(value.parse::<u32>().ok()? as usize)),
            _ => return None,
        }
        Some(())
    }
}

fn shown(path: &str) -> &str {
    if path == "-" { "<stdin>" } else { path }
}

/// Splits at whitespace, honouring quotes and backslashes.
fn split_words(text: &str) -> Vec<String> {
    let (mut words, mut word, mut quote) = (Vec::new(), String::new(), None);
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        match c {
            '\\' => word.push(chars.next().unwrap_or(c)),
            _ if quote == Some(c) => quote = None,
            '\'' | '"' if quote.is_none() => quote = Some(c),
            _ if c.is_ascii_whitespace() && quote.is_none() => words.push(std::mem::take(&mut word)),
            _ => word.push(c),
        }
    }
    words.push(word);
    words.retain(|word| !word.is_empty());
    words
}
