//! Turns a function's assembly into the patterns that LLVM's `update_llc_test_checks.py` would write.

use regex::Captures;

use crate::assembly::{Assembly, Dialect};

/// What of X86's code is replaced by wildcards. A file's first line may say so, after `UTC_ARGS:`.
#[derive(Clone, Copy)]
pub(super) struct Style {
    stack_offsets: bool,
    memory_shuffles: bool,
    symbols: bool,
    returns: bool,
}

impl Style {
    pub(super) const DEFAULT: Style =
        Style { stack_offsets: true, memory_shuffles: true, symbols: false, returns: false };

    /// Fails with the first flag that means something else.
    pub(super) fn parse(note: &str) -> Result<Style, String> {
        let mut style = Style::DEFAULT;
        let mut flags = note.split_once("UTC_ARGS:").map_or("", |(_, flags)| flags).split_whitespace();
        while let Some(flag) = flags.next() {
            match flag {
                "--no_x86_scrub_sp" => style.stack_offsets = false,
                "--no_x86_scrub_mem_shuffle" => style.memory_shuffles = false,
                "--x86_scrub_rip" => style.symbols = true,
                "--extra_scrub" => style.returns = true,
                "--version" | "--default-march" => _ = flags.next(),
                "--no_x86_scrub_rip" | "--function-signature" | "--check-globals" => {}
                _ => return Err(flag.into()),
            }
        }
        Ok(style)
    }

    /// This lets 32-bit and 64-bit code share its checks.
    pub(super) fn with_any_return(self) -> Style {
        Style { returns: true, ..self }
    }

    /// One pattern for each line; `None` if the function is not there.
    pub(super) fn body(self, assembly: &Assembly<'_>, name: &str, dialect: Dialect) -> Option<Vec<String>> {
        let shows_start = matches!(dialect, Dialect::Amdgpu | Dialect::Hexagon | Dialect::Sparc);
        let lines = assembly.lines[assembly.body(name)?].iter();
        let lines = lines.skip_while(|line| line.trim().is_empty() || !shows_start && is_preamble(line));
        let mut body: Vec<_> = lines.map(|line| self.pattern(line, dialect)).collect();
        body.truncate(body.iter().rposition(|line| !line.is_empty())? + 1);
        Some(body)
    }

    pub(super) fn pattern(self, line: &str, dialect: Dialect) -> String {
        let (first, rest) = line.split_at(usize::from(line.starts_with([' ', '\t'])));
        let rest = regex!(r"[ \t]+").replace_all(rest, " ");
        let plain = literal(format!("{}{rest}", first.replace('\t', "  ")).trim_end());
        if dialect != Dialect::X86 {
            return plain;
        }
        let shuffle = regex!(r"^(\s*\w+) [^#]+#+ ((?:[xyz]mm\d+|mem)(?: \{%k\d+\}(?: \{z\})?)? = .*)$");
        let spill = regex!(r"-?\d+\(%([er])[sb]p\)(.*(?:Spill|Reload))$");
        let rules = [
            (shuffle, "$1 {{.*#+}} $2", self.memory_shuffles || !plain.contains("mem")),
            (spill, "{{[-0-9]+}}(%${1}{{[sb]}}p)$2", true),
            (regex!(r"\d+\(%([er]sp)\)"), "{{[0-9]+}}(%$1)", self.stack_offsets),
            (regex!(r"[.\w]+\(%rip\)"), "{{.*}}(%rip)", self.symbols),
            (regex!(r"\.?LCPI\d+_\d+"), r"{{\.?LCPI[0-9]+_[0-9]+}}", true),
            (regex!(r"\bret[lq]\b"), "ret{{[l|q]}}", self.returns),
        ];
        let rules = rules.into_iter().filter(|&(.., applies)| applies);
        rules.fold(plain, |line, (regex, wildcard, _)| regex.replace_all(&line, wildcard).into_owned())
    }
}

/// What may stand between a function's label and its first block.
pub(super) fn is_preamble(line: &str) -> bool {
    let starts = [".cfi_startproc", ".cfi_personality", ".cfi_lsda", ".Lfunc_begin", "Lfunc_begin", ".seh_proc"];
    line.contains("$local") && !line.starts_with('\t')
        || line.contains("$local,@function")
        || starts.iter().any(|start| line.trim_start().starts_with(start))
}

/// A pattern that matches just this text.
pub(super) fn literal(text: &str) -> String {
    let escape = |run: &Captures<'_>| format!("{{{{{}}}}}", run[0].replace('[', r"\[").replace('{', "[{]"));
    regex!(r"\{\{+|\[\[+").replace_all(text, escape).into_owned()
}

/// The lines of one prefix for one function.
pub(super) fn directives(prefix: &str, label: &str, body: &[String]) -> Vec<String> {
    let directive = |(index, pattern): (usize, &String)| match index {
        0 => format!("; {prefix}:       {pattern}"),
        _ if pattern.is_empty() => format!("; {prefix}-EMPTY:"),
        _ => format!("; {prefix}-NEXT:  {pattern}"),
    };
    [format!("; {prefix}-LABEL: {label}")].into_iter().chain(body.iter().enumerate().map(directive)).collect()
}
