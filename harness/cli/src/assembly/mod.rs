//! Finds the functions in any compiler's assembly.

mod dialect;

use std::collections::HashMap;
use std::ops::Range;

pub(crate) use dialect::{Dialect, Line};

pub(crate) struct Assembly<'a> {
    pub(crate) lines: Vec<&'a str>,
    /// The last line that defines each label, or that declares each PTX function.
    labels: HashMap<String, usize>,
}

/// The label that starts a line, with its quotes.
fn label(line: &str) -> Option<&str> {
    let end = if line.starts_with('"') { line.find("\":")? + 1 } else { line.find(':')? };
    Some(&line[..end]).filter(|label| label.starts_with('"') || !label.contains(char::is_whitespace))
}

/// The function that a line of PTX declares.
fn ptx_function(line: &str) -> Option<&str> {
    let rest =
        line.split_once(".func ").or(line.split_once(".entry ")).filter(|_| line.starts_with('.'))?.1.trim_start();
    let rest = if rest.starts_with('(') { rest.split_once(')')?.1 } else { rest };
    rest.split(['(', ' ']).find(|word| !word.is_empty())
}

fn ends_function(line: &str) -> bool {
    let starts = [".Lfunc_end", "Lfunc_end", ".section", ".cfi_endproc", ".size", ".seh_endproc"];
    line == "}" || line.contains("-- End function") || starts.iter().any(|start| line.trim_start().starts_with(start))
}

impl<'a> Assembly<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        let lines: Vec<_> = text.lines().collect();
        let name = |line| ptx_function(line).or_else(|| label(line));
        let unquote = |name: &str| {
            name.strip_prefix('"').and_then(|name| name.strip_suffix('"')).unwrap_or(name).replace("\\\"", "\"")
        };
        let labels = lines.iter().enumerate().filter_map(|(index, line)| Some((unquote(name(line)?), index))).collect();
        Assembly { lines, labels }
    }

    /// The line that starts the function with this name in the IR.
    fn start(&self, name: &str) -> Option<usize> {
        let name = name.strip_prefix('\x01').unwrap_or(name);
        ["", ".L", "_"].iter().find_map(|prefix| self.labels.get(&format!("{prefix}{name}"))).copied()
    }

    /// What marks the start of a function: `name:`, or in PTX `name(`.
    pub(crate) fn heading(&self, name: &str) -> Option<String> {
        let line = self.lines[self.start(name)?];
        ptx_function(line).map(|name| format!("{name}(")).or_else(|| Some(format!("{}:", label(line)?)))
    }

    /// The lines after a function's label, or after its PTX header.
    pub(crate) fn body(&self, name: &str) -> Option<Range<usize>> {
        let find =
            |from: usize, test: &dyn Fn(&str) -> bool| (from..self.lines.len()).find(|&index| test(self.lines[index]));
        let start = self.start(name)?;
        let first = if ptx_function(self.lines[start]).is_some() {
            find(start, &|line| line.ends_with('{'))?
        } else {
            start + 1
        };
        Some(first..find(first, &ends_function).unwrap_or(self.lines.len()))
    }

    /// A function as reports show it.
    pub(crate) fn function(&self, name: &str) -> Vec<&'a str> {
        let lines = self.start(name).zip(self.body(name)).map_or(&[][..], |(start, body)| &self.lines[start..body.end]);
        lines
            .iter()
            .copied()
            .filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with(".cfi_"))
            .collect()
    }

    /// The lines that follow a label.
    pub(crate) fn after(&self, label: &str) -> &[&'a str] {
        self.labels.get(label).map_or(&[], |&index| &self.lines[index + 1..])
    }
}
