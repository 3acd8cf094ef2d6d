//! The standard substitutions: `%s`, `%t` and their variants.
//!
//! A path may hold spaces or other shell syntax. Such characters are swapped for private-use marks at first, and
//! escaped at the end, when it is known which quotes surround them.

use std::io;
use std::path::{Path, PathBuf};

use super::expand::check_length;
use crate::Test;
use crate::shell::is_plain;

const FIRST_MARK: u32 = 0xf0000;

#[derive(Clone, Copy)]
enum Form {
    Whole,
    Real,
    ForSed,
    Relative,
    BaseName,
    Stem,
}

#[derive(Clone, Copy)]
enum Standard {
    Text(&'static str),
    /// The letter of a path, or `r` for the suite's root.
    Path(char, Form),
}

const NAMED: [(&str, Standard); 8] = [
    ("{pathsep}", Standard::Text(":")),
    ("{fs-src-root}", Standard::Text("/")),
    ("{fs-tmp-root}", Standard::Text("/")),
    ("{fs-sep}", Standard::Text("/")),
    ("{s:basename}", Standard::Path('s', Form::BaseName)),
    ("{t:stem}", Standard::Path('t', Form::Stem)),
    ("basename_t", Standard::Path('t', Form::Stem)),
    ("{suite-root}", Standard::Path('r', Form::Whole)),
];

/// What stands before and after a path's letter.
const FORMS: [(&str, &str, Form); 6] = [
    ("", "", Form::Whole),
    ("/", "", Form::Whole),
    (":", "", Form::Relative),
    ("{", ":real}", Form::Real),
    ("{/", ":real}", Form::Real),
    ("{/", ":regex_replacement}", Form::ForSed),
];

/// Recognizes what follows a `%`, and returns the text after it.
fn standard(text: &str) -> Option<(Standard, &str)> {
    let lettered = FORMS.iter().find_map(|&(before, after, form)| {
        let mut rest = text.strip_prefix(before)?.chars();
        let letter = rest.next().filter(|&letter| "sSptT".contains(letter))?;
        Some((Standard::Path(letter, form), rest.as_str().strip_prefix(after)?))
    });
    lettered.or_else(|| NAMED.iter().find_map(|&(name, meaning)| Some((meaning, text.strip_prefix(name)?))))
}

pub(super) struct Paths<'a> {
    test: &'a Test,
    output_dir: &'a dyn Fn() -> io::Result<PathBuf>,
    temp: Option<PathBuf>,
    pub(super) used_temp: bool,
}

impl<'a> Paths<'a> {
    pub(super) fn new(test: &'a Test, output_dir: &'a dyn Fn() -> io::Result<PathBuf>) -> Self {
        Self { test, output_dir, temp: None, used_temp: false }
    }

    /// Whether lit reserves this name.
    pub(super) fn is_standard(name: &str) -> bool {
        name.strip_prefix('%')
            .and_then(standard)
            .is_some_and(|(meaning, _)| !matches!(meaning, Standard::Path('r' | 'T', _)))
    }

    pub(super) fn substitute(&mut self, mut line: &str) -> Result<String, String> {
        let mut out = String::with_capacity(2 * line.len());
        while let Some((before, after)) = line.split_once('%') {
            out += before;
            let meaning;
            (meaning, line) = standard(after).unwrap_or((Standard::Text("%"), after));
            match meaning {
                Standard::Text(text) => out += text,
                Standard::Path(letter, form) => push_path(&mut out, &self.path(letter)?, form)?,
            }
            check_length(out.len())?;
        }
        Ok(out + line)
    }

    fn path(&mut self, letter: char) -> Result<PathBuf, String> {
        let source = &self.test.path;
        match letter {
            's' => Ok(source.clone()),
            'r' => Ok(self.test.suite.source_root.clone()),
            'T' => Err("%T is not supported; make a folder with 'mkdir %t'".to_owned()),
            't' => self.temp().map_err(|error| format!("cannot make a folder for %t: {error}")),
            _ => Ok(source.parent().unwrap_or(source).to_owned()),
        }
    }

    fn temp(&mut self) -> io::Result<PathBuf> {
        self.used_temp = true;
        let name = self.test.path.with_added_extension("tmp");
        let temp = match self.temp.take() {
            Some(temp) => temp,
            None => (self.output_dir)()?.join(name.file_name().unwrap_or_default()),
        };
        Ok(self.temp.insert(temp).clone())
    }
}

fn push_path(out: &mut String, path: &Path, form: Form) -> Result<(), String> {
    let real;
    let text = match form {
        Form::Whole | Form::ForSed => path.as_os_str(),
        Form::Relative => path.strip_prefix("/").unwrap_or(path).as_os_str(),
        Form::BaseName => path.file_name().unwrap_or_default(),
        Form::Stem => path.file_stem().unwrap_or_default(),
        Form::Real => {
            real = real_path(path);
            real.as_os_str()
        }
    };
    let refusal = || format!("the path {text:?} is not UTF-8, so a RUN line cannot hold it");
    for c in text.to_str().ok_or_else(refusal)?.chars() {
        if matches!((form, c), (Form::ForSed, '@' | '&')) {
            out.push('\\');
        }
        out.push(if is_plain(c) { c } else { char::from_u32(FIRST_MARK + u32::from(c)).unwrap_or(c) });
    }
    Ok(())
}

/// Resolves links, also for a file that does not exist yet.
fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| match path.parent().zip(path.file_name()) {
        Some((parent, name)) => real_path(parent).join(name),
        None => path.to_owned(),
    })
}

/// Turns marks back into characters that the shell takes as text. Only an external shell expands `$`.
pub(super) fn quote_marked(line: String, external_shell: bool) -> String {
    if line.is_ascii() {
        return line;
    }
    let (mut out, mut quote, mut escaped) = (String::new(), None, false);
    for c in line.chars() {
        let marked = u32::from(c).checked_sub(FIRST_MARK).and_then(char::from_u32).filter(char::is_ascii);
        match (marked, quote) {
            (Some('\''), Some('\'')) => out += r"'\''",
            (Some(c @ ('"' | '\\')), Some('"')) => out.extend(['\\', c]),
            (Some(c @ ('$' | '`')), Some('"')) if external_shell => out.extend(['\\', c]),
            (Some(c), None) if !escaped => out.extend(['\\', c]),
            (Some(c), _) => out.push(c),
            (None, _) => out.push(c),
        }
        match c {
            '\'' | '"' if !escaped && quote.is_none() => quote = Some(c),
            _ if !escaped && quote == Some(c) => quote = None,
            _ => {}
        }
        escaped = c == '\\' && !escaped && quote != Some('\'');
    }
    out
}
