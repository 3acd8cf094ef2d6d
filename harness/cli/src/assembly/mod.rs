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

/// A symbol without its quotes and escapes.
fn unquote(symbol: &str) -> String {
    let Some(inner) = symbol.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) else { return symbol.into() };
    let parts = inner.split(r"\\").map(|part| part.replace(r#"\""#, "\"").replace(r"\n", "\n"));
    parts.collect::<Vec<_>>().join(r"\")
}

/// The symbols that a compiler may give to a name in the IR, the likeliest first.
fn spellings(name: &str) -> impl Iterator<Item = String> {
    const PTX_FILLER: &str = "_$_";
    let name = name.strip_prefix('\x01').unwrap_or(name);
    // Private symbols in ELF, and all in Mach-O, have a prefix.
    let prefixed = ["", ".L", "_", "l_", "L_"].into_iter().map(move |prefix| format!("{prefix}{name}"));
    // The engine replaces each character that PTX lacks, and llc each of its bytes.
    let is_in_ptx = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '$');
    let widths: [fn(char) -> usize; 2] = [|_| 1, char::len_utf8];
    let respelled = widths.into_iter().map(move |width| {
        name.chars().map(|c| if is_in_ptx(c) { c.into() } else { PTX_FILLER.repeat(width(c)) }).collect::<String>()
    });
    prefixed.chain(respelled.flat_map(|stem| [stem.clone(), format!("{PTX_FILLER}{stem}")]))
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
        let labels = lines.iter().enumerate().filter_map(|(index, line)| Some((unquote(name(line)?), index))).collect();
        Assembly { lines, labels }
    }

    /// The line that starts the function with this name in the IR.
    fn start(&self, name: &str) -> Option<usize> {
        spellings(name).find_map(|symbol| self.labels.get(&symbol)).copied()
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

#[cfg(test)]
mod tests {
    use super::Assembly;

    #[test]
    fn functions_are_found_however_their_names_are_spelled() {
        for (name, start) in [
            ("f", ".Lf:"),
            ("f", "l_f:"),
            ("a\\n\n\"", r#""a\\n\n\"":"#),
            ("a.é", ".func a_$__$_()\n{"),
            ("a.é", ".func a_$__$__$_()\n{"),
            ("1st", ".func _$_1st()\n{"),
        ] {
            let text = format!("other:\n{start}\n\tret\n");
            assert_eq!(Assembly::new(&text).function(name).last(), Some(&"\tret"), "{start}");
        }
    }
}
