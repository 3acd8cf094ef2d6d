//! One entry of a substitution list, and regexes in Python's dialect.

use std::sync::{Arc, OnceLock};

use fancy_regex::{Captures, Expander, Expr, Regex};

use super::expand::check_length;

pub(crate) struct Substitution {
    /// As written, which is what DEFINE and REDEFINE compare with.
    pub(super) pattern: String,
    replacement: String,
    /// Text that every match contains. Suites have hundreds of regexes and a line uses few, so most never compile.
    required: String,
    /// `None` if the pattern is `required` alone.
    regex: Option<OnceLock<Result<Regex, String>>>,
    uses_groups: bool,
}

impl Substitution {
    pub(crate) fn text(pattern: &str, replacement: &str) -> Arc<Self> {
        let (pattern, replacement) = (pattern.to_owned(), replacement.to_owned());
        Arc::new(Self { required: pattern.clone(), pattern, replacement, regex: None, uses_groups: false })
    }

    pub(crate) fn regex(pattern: &str, replacement: &str, uses_groups: bool) -> Result<Arc<Self>, String> {
        let parts = match Expr::parse_tree(&translate(pattern)).map_err(|error| invalid(pattern, &error))?.expr {
            Expr::Concat(parts) => parts,
            part => vec![part],
        };
        let texts: Vec<_> = parts.iter().map(literal).collect();
        let runs = texts.split(Option::is_none).map(|run| run.iter().flatten().copied().collect::<String>());
        Ok(Arc::new(Self {
            pattern: pattern.to_owned(),
            replacement: replacement.to_owned(),
            required: runs.max_by_key(String::len).unwrap_or_default(),
            regex: (uses_groups || texts.contains(&None)).then(OnceLock::new),
            uses_groups,
        }))
    }

    /// The line with every match replaced, or `None` if it cannot have one.
    pub(super) fn apply(&self, line: &str) -> Result<Option<String>, String> {
        if !line.contains(&self.required) {
            return Ok(None);
        }
        let Some(regex) = &self.regex else {
            let growth = self.replacement.len().saturating_sub(self.required.len());
            check_length(line.len() + line.matches(&self.required).count() * growth)?;
            return Ok(Some(line.replace(&self.required, &self.replacement)));
        };
        let regex = regex.get_or_init(|| python_regex(&self.pattern)).as_ref()?;
        let mut length = line.len();
        let replaced = regex.try_replacen(line, 0, |groups: &Captures| {
            let new = match self.uses_groups {
                _ if check_length(length).is_err() => return String::new(),
                true => Expander::python().expansion(&self.replacement, groups),
                false => self.replacement.clone(),
            };
            length = length + new.len() - groups[0].len();
            new
        });
        check_length(length)?;
        Ok(Some(replaced.map_err(|error| invalid(&self.pattern, &error))?.into_owned()))
    }
}

fn literal(part: &Expr) -> Option<&str> {
    if let Expr::Literal { val, casei: false } = part { Some(val) } else { None }
}

pub(crate) fn python_regex(pattern: &str) -> Result<Regex, String> {
    Regex::new(&translate(pattern)).map_err(|error| invalid(pattern, &error))
}

fn invalid(pattern: &str, error: &fancy_regex::Error) -> String {
    format!("cannot use the regex '{pattern}': {error}")
}

/// Escapes what is plain text to Python but syntax to `fancy_regex`.
fn translate(pattern: &str) -> String {
    let mut out = String::new();
    // Inside a set, where its members start in `out`.
    let mut set = None;
    let mut chars = pattern.chars();
    while let Some(c) = chars.next() {
        match c {
            '\\' => match chars.next() {
                Some(plain @ ('<' | '>')) => out.push(plain),
                Some('Z') => out += r"\z",
                escaped => out.extend([c].into_iter().chain(escaped)),
            },
            '[' if set.is_none() => {
                out.push(c);
                set = Some(out.len());
            }
            ']' if set.is_some_and(|start| !matches!(&out[start..], "" | "^")) => {
                out.push(c);
                set = None;
            }
            '[' | ']' | '&' | '~' if set.is_some() => out.extend(['\\', c]),
            '{' if !starts_with_count(chars.as_str()) => out.extend(['\\', c]),
            _ => out.push(c),
        }
    }
    out
}

fn starts_with_count(text: &str) -> bool {
    text.split_once('}')
        .is_some_and(|(count, _)| !count.is_empty() && count.chars().all(|c| c.is_ascii_digit() || c == ','))
}

impl std::fmt::Display for Substitution {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} => {}", self.pattern, self.replacement)
    }
}
