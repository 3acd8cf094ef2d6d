//! Shows the failure of generated checks as a diff for each function.

use std::collections::HashSet;
use std::ops::Range;

use check_prefixes::{CheckFile, Command};
use litdiff_runner::{Call, Output, Tool, Unsupported};

use super::patterns::{Style, is_preamble};
use super::text::{Text, directive};
use crate::assembly::{Assembly, Dialect};
use crate::{files, output};

/// The checks of one prefix for one function.
struct Block<'a> {
    label: &'a str,
    /// Their numbers in the file.
    lines: Range<usize>,
    patterns: Vec<&'a str>,
}

/// Runs FileCheck. Its verdict stays, and so does its message unless a diff explains every failure.
pub(crate) fn with_diffs(file_check: &dyn Tool, call: &Call) -> Result<Output, Unsupported> {
    let mut output = file_check.run(call)?;
    let wants_dump = call.args().iter().any(|arg| arg.contains("dump-input") || arg == "-v" || arg == "-vv");
    if output.exit_code == 1 && !wants_dump && call.var("FILECHECK_OPTS").is_none() {
        output.stderr = explain(call).map_or(output.stderr, String::into_bytes);
    }
    Ok(output)
}

fn explain(call: &Call) -> Option<String> {
    let mut command = Command::parse(call.args(), None).ok()?;
    command.options.deadline = call.deadline();
    let path = command.check_file.as_deref()?;
    let (source, input) = (call.read(path).ok()?, call.read(command.input_file.as_deref().unwrap_or("-")).ok()?);
    let first_line = source.split_inclusive(|&byte| byte == b'\n').next()?;
    let (style, text) = (Style::parse(Text::new(first_line).note()?).ok()?, Text::new(&source));
    let blocks = blocks(&text, &command.options.active_prefixes());
    let errors = CheckFile::parse(path, &source, &command.options).ok()?.check("", &input).errors();
    let input = String::from_utf8_lossy(&input);
    let (assembly, mut message) = (Assembly::new(&input), String::new());
    for error in errors {
        let block =
            blocks.iter().find(|block| block.lines.contains(&error.location.line) && error.location.file == path)?;
        let name = block.label.trim_start_matches("{{^}}").trim_end_matches([':', '(']).trim_matches('"');
        let hunks = Some(output::hunks(&block.patterns, &observed(&assembly, name, block, style)?))
            .filter(|hunks| !hunks.is_empty())?;
        message += &format!("{path}:{}:1: error: @{name} differs from its checks\n{hunks}", error.location.line);
    }
    let path = litdiff_runner::quote(&files::shown(path.as_ref())).into_owned();
    Some(format!("{message}note: 'litdiff update {path}' executes the new code, and records it if it is right\n"))
}

fn blocks<'a>(text: &'a Text, prefixes: &[&str]) -> Vec<Block<'a>> {
    let mut blocks: Vec<Block<'a>> = Vec::new();
    for (number, [prefix, kind, pattern]) in
        (1..).zip(&text.lines).filter_map(|(number, line)| Some((number, directive(line)?)))
    {
        match (kind, blocks.last_mut()) {
            _ if !prefixes.contains(&prefix) => {}
            ("LABEL", _) => blocks.push(Block { label: pattern, lines: number..number + 1, patterns: Vec::new() }),
            ("" | "NEXT" | "EMPTY", Some(block)) if block.lines.end == number => {
                block.lines.end += 1;
                block.patterns.push(pattern);
            }
            _ => {}
        }
    }
    blocks
}

/// The function's lines, each with the wildcards that its check has.
fn observed(assembly: &Assembly<'_>, name: &str, block: &Block<'_>, style: Style) -> Option<Vec<String>> {
    let expected: HashSet<&str> = block.patterns.iter().copied().collect();
    let pattern = |line: &&str| {
        let [plain, wild] =
            [Dialect::Other, Dialect::X86].map(|dialect| style.pattern(line, dialect).trim_start().to_owned());
        if expected.contains(&*wild) { wild } else { plain }
    };
    let lines = assembly.lines[assembly.body(name)?]
        .iter()
        .skip_while(|line| is_preamble(line) && !expected.contains(&*pattern(line)));
    let mut lines: Vec<_> = lines.map(pattern).collect();
    lines.truncate(lines.iter().rposition(|line| !line.is_empty())? + 1);
    Some(lines)
}
