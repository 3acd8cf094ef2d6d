//! Expands a script's RUN lines: `%if`, then the config's and the test's substitutions, then the standard ones.

use std::borrow::Cow;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use super::paths::{Paths, quote_marked};
use super::{Script, Step, Substitution, condition};
use crate::Test;

/// Stands for `%%` until all substitutions are done.
const PERCENT: &str = "\u{f0100}";
const MAX_NESTING: usize = 100;
/// Definitions that refer to each other can double a line again and again.
const MAX_SCRIPT: usize = 16 << 20;

pub(super) fn check_length(bytes: usize) -> Result<(), String> {
    let refusal = || format!("substitutions make the RUN lines longer than {} MiB", MAX_SCRIPT >> 20);
    if bytes > MAX_SCRIPT { Err(refusal()) } else { Ok(()) }
}

pub(crate) struct RunLine {
    /// 0 for a command of the config's preamble.
    pub(crate) number: usize,
    pub(crate) text: String,
    /// Whether it mentions `%t`.
    pub(crate) uses_temp: bool,
}

impl Script {
    /// `output_dir` provides the folder for `%t`, and is called only if that is used.
    pub(crate) fn expand(
        &self,
        test: &Test,
        output_dir: &dyn Fn() -> io::Result<PathBuf>,
    ) -> Result<Vec<RunLine>, String> {
        let substitutions = Cow::Borrowed(&test.config.substitutions[..]);
        let mut expander = Expander { test, substitutions, paths: Paths::new(test, output_dir), length: 0 };
        let mut lines = Vec::new();
        for command in &test.config.preamble {
            lines.push(expander.run_line(0, command).map_err(|error| format!("preamble: {error}"))?);
        }
        for step in &self.steps {
            let done = match step.keyword {
                "RUN:" => expander.run_line(step.line, &step.text).map(|line| lines.push(line)),
                _ => expander.define(step),
            };
            done.map_err(|error| format!("line {}: {error}", step.line))?;
        }
        Ok(lines)
    }
}

struct Expander<'a> {
    test: &'a Test,
    substitutions: Cow<'a, [Arc<Substitution>]>,
    paths: Paths<'a>,
    /// Of the lines so far.
    length: usize,
}

impl Expander<'_> {
    fn define(&mut self, step: &Step) -> Result<(), String> {
        let (name, value) = step.text.split_once('=').ok_or_else(|| format!("'{}' needs an '='", step.keyword))?;
        let name = name.trim();
        if !is_valid_name(name) {
            return Err(format!("'{name}' is not a name like %{{name}}"));
        }
        let new = Substitution::text(name, value.trim());
        let list = self.substitutions.to_mut();
        let similar: Vec<_> = (0..list.len()).filter(|&index| list[index].pattern.contains(name)).collect();
        match (step.keyword, &similar[..], Paths::is_standard(name)) {
            ("DEFINE:", [], false) => list.insert(0, new),
            ("DEFINE:", ..) => return Err(format!("{name} is already defined; REDEFINE: changes it")),
            (_, [], true) => list.push(new),
            (_, [], false) => return Err(format!("{name} is not defined; DEFINE: introduces it")),
            (_, &[index], _) if list[index].pattern == name => list[index] = new,
            _ => return Err(format!("{name} is part of another substitution's pattern")),
        }
        Ok(())
    }

    fn run_line(&mut self, number: usize, text: &str) -> Result<RunLine, String> {
        self.paths.used_temp = false;
        let text = match self.test.config.recursion_limit {
            None => self.pass(text)?,
            Some(limit) => self.until_stable(text, limit)?,
        };
        let text = quote_marked(text.replace(PERCENT, "%"), self.test.config.external_shell.is_some());
        self.length += text.len();
        check_length(self.length)?;
        Ok(RunLine { number, text, uses_temp: self.paths.used_temp })
    }

    fn until_stable(&mut self, text: &str, limit: u32) -> Result<String, String> {
        let mut line = text.trim().replace("%%", PERCENT);
        for _ in 0..=limit {
            let next = self.pass(&line)?;
            if next == line {
                return Ok(line);
            }
            line = next;
        }
        Err(format!("substitutions still change the line after {limit} passes"))
    }

    fn pass(&mut self, text: &str) -> Result<String, String> {
        let mut line = text.replace("%%", PERCENT);
        if line.contains("%if ") {
            line = self.branch(&mut line.as_str(), 0)?;
        }
        for substitution in self.substitutions.iter() {
            if let Some(changed) = substitution.apply(&line)? {
                line = changed.replace("%%", PERCENT);
            }
        }
        self.paths.substitute(line.trim())
    }

    /// Resolves each `%if` up to the `%}` that ends this branch or, at depth 0, to the end.
    fn branch(&self, rest: &mut &str, depth: usize) -> Result<String, String> {
        let mut out = String::new();
        while let Some((before, after)) = rest.split_once('%') {
            out += before;
            *rest = after;
            if let Some(after) = after.strip_prefix('}').filter(|_| depth > 0) {
                *rest = after;
                return Ok(out);
            } else if let Some(after) = after.strip_prefix("if ") {
                *rest = after;
                out += &self.conditional(rest, depth + 1)?;
            } else {
                out.push('%');
            }
        }
        if depth == 0 { Ok(out + rest) } else { Err("a branch of %if lacks its '%}'".to_owned()) }
    }

    fn conditional(&self, rest: &mut &str, depth: usize) -> Result<String, String> {
        if depth > MAX_NESTING {
            return Err(format!("%if nests deeper than {MAX_NESTING} levels"));
        }
        let condition;
        (condition, *rest) = rest.split_once("%{").ok_or("%if lacks its '%{'")?;
        let (then, mut otherwise) = (self.branch(rest, depth)?, String::new());
        if let Some(after) = rest.trim_start().strip_prefix("%else") {
            *rest = after.trim_start().strip_prefix("%{").ok_or("%else lacks its '%{'")?;
            otherwise = self.branch(rest, depth)?;
        }
        Ok(if condition::evaluate(condition, &self.test.config.features)? { then } else { otherwise })
    }
}

fn is_valid_name(name: &str) -> bool {
    name.strip_prefix("%{").and_then(|name| name.strip_suffix('}')).is_some_and(|name| {
        name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_:".contains(c))
    })
}
