//! Reads a check file into the list of checks that the matcher walks.

use std::borrow::Cow;

use crate::defines::define_all;
use crate::directive::{Directive, Kind, Scanner};
use crate::pattern::{Context, Pattern, Tables};
use crate::text::{Fault, canonical_line, count_newlines, is_utf16};
use crate::variables::Values;
use crate::{Diagnostic, Error, Location, Options, Report};

const IMPLICIT_PREFIX: &str = "IMPLICIT-CHECK";

#[derive(Clone, Copy)]
pub(crate) enum Origin {
    /// `offset` is where the pattern starts.
    File { prefix: usize, line: usize, offset: usize },
    /// An index into the `--implicit-check-not` flags.
    Flag(usize),
}

pub(crate) struct Check<'a> {
    pub(crate) kind: Kind,
    pub(crate) origin: Origin,
    pub(crate) pattern: Pattern<'a>,
}

/// The parsed directives of one file. It can check any number of inputs, on any thread.
pub struct CheckFile<'a> {
    pub(crate) name: String,
    source: &'a [u8],
    pub(crate) options: Options,
    /// The implicit NOTs, then the file's directives, then a [`Kind::End`] if NOTs or DAGs would trail.
    pub(crate) checks: Vec<Check<'a>>,
    pub(crate) implicit_count: usize,
    pub(crate) tables: Tables,
    pub(crate) initial_values: Values,
    /// Errors in implicit patterns. FileCheck prints these and goes on.
    pub(crate) ignored: Vec<Diagnostic>,
}

impl<'a> CheckFile<'a> {
    /// Parses `source`, which messages call `name`. It need not be UTF-8.
    pub fn parse(name: &str, source: &'a [u8], options: &Options) -> Result<Self, Error> {
        options.validate_prefixes()?;
        if is_utf16(source) {
            return Err(Error::Utf16(name.to_owned()));
        }
        let mut tables = Tables::default();
        let mut file = Self {
            name: name.to_owned(),
            source,
            options: options.clone(),
            checks: Vec::new(),
            implicit_count: 0,
            initial_values: define_all(&options.defines, &mut tables.symbols)?,
            tables,
            ignored: Vec::new(),
        };
        file.read_implicit_nots(options);
        file.read_directives(options)?;
        if file.implicit_count > 0 || file.checks.last().is_some_and(|last| matches!(last.kind, Kind::Not | Kind::Dag))
        {
            let line = count_newlines(source) + 1;
            let origin = Origin::File { prefix: 0, line, offset: source.len() };
            let pattern = Pattern { text: Cow::Borrowed(&[]), pieces: Vec::new() };
            file.checks.push(Check { kind: Kind::End, origin, pattern });
        }
        Ok(file)
    }

    /// Matches the directives against `input`, which messages call `name`.
    pub fn check<'r>(&'r self, name: &'r str, input: &'r [u8]) -> Report<'r> {
        Report::new(self, name, input)
    }

    fn read_implicit_nots(&mut self, options: &Options) {
        let context = Context { options, prefix: IMPLICIT_PREFIX, kind: Kind::Not, literal: false, line: None };
        for (index, text) in options.implicit_not.iter().enumerate() {
            let text = if keeps_margins(options) { text } else { text.trim_end_matches([' ', '\t']) };
            let origin = Origin::Flag(index);
            match self.tables.parse(Cow::Owned(text.into()), &context) {
                Ok(pattern) => self.checks.push(Check { kind: Kind::Not, origin, pattern }),
                Err(fault) => self.ignored.push(self.locate(origin).blame(fault)),
            }
        }
        self.implicit_count = self.checks.len();
    }

    fn read_directives(&mut self, options: &Options) -> Result<(), Error> {
        let prefixes = options.active_prefixes();
        let mut used = vec![false; prefixes.len()];
        let mut has_previous = false;
        for directive in Scanner::new(self.source, &prefixes, &options.active_comment_prefixes()) {
            let directive = directive.map_err(|fault| self.error_at(fault.at, fault.message))?;
            let (kind, prefix) = (directive.kind, prefixes[directive.prefix]);
            used[directive.prefix] = true;
            let check = self.read_check(&directive, prefix, options)?;
            let problem = match kind {
                Kind::Label if check.pattern.has_variables() => "cannot define or use variables",
                Kind::Next | Kind::Same | Kind::Empty if !has_previous => "needs an earlier directive to follow",
                _ => {
                    has_previous |= !matches!(kind, Kind::Not | Kind::Dag);
                    self.checks.push(check);
                    continue;
                }
            };
            return Err(self.error_at(directive.start, format!("'{}:' {problem}", kind.spelled(prefix))));
        }
        let mut unused: Vec<_> = prefixes.iter().zip(&used).filter(|(_, used)| !**used).map(|(p, _)| p).collect();
        let only_implicit = options.prefixes.is_empty() && !options.implicit_not.is_empty();
        if unused.is_empty() || only_implicit || options.allow_unused_prefixes && used.contains(&true) {
            return Ok(());
        }
        unused.sort();
        Err(Error::UnusedPrefixes(unused.into_iter().map(ToString::to_string).collect()))
    }

    fn read_check(&mut self, directive: &Directive<'a>, prefix: &str, options: &Options) -> Result<Check<'a>, Error> {
        let Directive { kind, literal, line, mut body, .. } = *directive;
        if !keeps_margins(options) {
            body.skip_blanks();
            body.drop_trailing_blanks();
        }
        let origin = Origin::File { prefix: directive.prefix, line, offset: body.at };
        let context = Context { options, prefix, kind, literal, line: Some(line) };
        match self.tables.parse(canonical_line(body.rest(), options.strict_whitespace), &context) {
            Ok(pattern) => Ok(Check { kind, origin, pattern }),
            Err(fault) => Err(Error::Syntax(self.locate(origin).blame(fault))),
        }
    }

    fn error_at(&self, offset: usize, message: String) -> Error {
        let location = Location::at(&self.name, self.source, offset, self.options.strict_whitespace);
        Error::Syntax(location.blame(Fault { at: 0, message }))
    }

    /// Where a pattern starts.
    pub(crate) fn locate(&self, origin: Origin) -> Location {
        match origin {
            Origin::File { line, offset, .. } => {
                Location::on_line(&self.name, self.source, offset, line, self.options.strict_whitespace)
            }
            Origin::Flag(index) => {
                let before = "-implicit-check-not='";
                let flag = format!("{before}{}'", self.options.implicit_not[index]);
                Location::at("command line", flag.as_bytes(), before.len(), true)
            }
        }
    }

    /// The check's directive as messages name it.
    pub(crate) fn spell(&self, check: &Check) -> String {
        check.kind.spelled(match check.origin {
            Origin::File { prefix, .. } => self.options.active_prefixes()[prefix],
            Origin::Flag(_) => IMPLICIT_PREFIX,
        })
    }
}

/// Whether blanks at the two ends of a pattern belong to it.
fn keeps_margins(options: &Options) -> bool {
    options.strict_whitespace && options.match_full_lines
}
