//! Finds IR functions that no label covers. Their code then falls under a neighbour's checks, or under none.

use std::collections::BTreeMap;

use memchr::memmem;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Active, File, Rule};
use crate::Options;
use crate::directive::Kind;
use crate::text::{count_newlines, find, is_name_byte, line_around, lossy};

struct Function<'a> {
    name: &'a [u8],
    /// The offset of `define`.
    start: usize,
    /// The offset of the closing brace.
    end: usize,
    /// Whether its linkage lets the compiler drop it.
    is_local: bool,
}

pub(super) fn check(file: &mut File, calls: &[(usize, Options)]) {
    let labels: Vec<_> = file.directives.iter().filter(|directive| directive.kind == Kind::Label).collect();
    if labels.is_empty() {
        return;
    }
    let functions = functions(file.source);
    let by_name: FxHashMap<_, _> =
        functions.iter().enumerate().map(|(index, function)| (function.name, index)).collect();
    let owners: Vec<_> = labels.iter().map(|label| (label.prefix, owner(label, &functions, &by_name))).collect();

    let mut missed = uncovered(&owners, functions.len(), calls);
    if !missed.is_empty() {
        let used = referenced(file.source);
        missed.retain(|&index, _| !functions[index].is_local && !used.contains(functions[index].name));
    }
    let (mut line, mut counted) = (1, 0);
    for (index, (runs, prefix)) in missed {
        let Function { name, start, .. } = functions[index];
        line += count_newlines(&file.source[counted..start]);
        counted = start;
        let (name, plural) = (lossy(name), if runs.len() > 1 { "s" } else { "" });
        let message = format!("no label covers @{name} under the RUN line{plural} at {}", runs.join(", "));
        file.report(
            Rule::UnlabeledFunction,
            line,
            start,
            message,
            format!("add '{prefix}-LABEL: {name}:' and its checks"),
        );
    }
}

/// For each function that lacks a label, the RUN lines that miss it and a prefix to use.
fn uncovered<'a>(
    owners: &[(&str, Option<(usize, bool)>)],
    count: usize,
    calls: &'a [(usize, Options)],
) -> BTreeMap<usize, (Vec<String>, &'a str)> {
    let anywhere: FxHashSet<_> = owners.iter().filter_map(|(_, owner)| Some(owner.as_ref()?.0)).collect();
    let mut missed = BTreeMap::new();
    for (line, options) in calls {
        let prefixes = options.active_prefixes();
        let (mut covered, mut used) = (FxHashSet::default(), None);
        for (prefix, owner) in owners {
            if let Some((&prefix, &(index, named))) =
                prefixes.iter().find(|active| *active == prefix).zip(owner.as_ref())
            {
                covered.insert(index);
                used = used.or(named.then_some(prefix));
            }
        }
        // Labels that name no function divide the output in some other way.
        let Some(prefix) = used else { continue };
        // A RUN line that covers a minority is there for those alone, and leaves the rest to the other lines.
        let covered = if 2 * covered.len() >= count { &covered } else { &anywhere };
        for index in (0..count).filter(|index| !covered.contains(index)) {
            missed.entry(index).or_insert((Vec::new(), prefix)).0.push(line.to_string());
        }
    }
    missed
}

/// The names that instructions and globals mention. Such a function may be there only to be called.
fn referenced(source: &[u8]) -> FxHashSet<&[u8]> {
    let code = source.split(|&byte| byte == b'\n').filter(|line| !line.trim_ascii_start().starts_with(b"define"));
    let code = code.filter_map(|line| line.split(|&byte| byte == b';').next());
    let mentions = code.flat_map(|line| line.split(|&byte| byte == b'@').skip(1));
    mentions.filter_map(|text| text.split(|&byte| !is_symbol_byte(byte)).next()).collect()
}

/// The function that a label names or else the one that it stands in or before, and whether it names it.
fn owner(label: &Active, functions: &[Function], by_name: &FxHashMap<&[u8], usize>) -> Option<(usize, bool)> {
    let near =
        Some(functions.partition_point(|function| function.end < label.word.offset)).filter(|&i| i < functions.len());
    let named = |word: &[u8]| by_name.get(word).or_else(|| by_name.get(word.strip_prefix(b"_")?)).copied();
    let mut words = label.pattern.split(|&byte| !is_symbol_byte(byte));
    let by_word =
        near.filter(|&near| words.clone().any(|word| named(word) == Some(near))).or_else(|| words.find_map(named));
    let by_text = || near.filter(|&near| find(label.pattern, functions[near].name).is_some());
    by_word.or_else(by_text).map(|index| (index, true)).or(near.map(|index| (index, false)))
}

fn is_symbol_byte(byte: u8) -> bool {
    is_name_byte(byte) || b".$-".contains(&byte)
}

fn functions(source: &[u8]) -> Vec<Function<'_>> {
    let headers = memmem::find_iter(source, b"define ").filter_map(|start| {
        let line = line_around(source, start);
        let (linkage, rest) = source[start..line.end].split_at(find(&source[start..line.end], b"@")?);
        let name = match &rest[1..] {
            [b'"', quoted @ ..] => quoted.split(|&byte| byte == b'"').next(),
            plain => plain.split(|&byte| !is_symbol_byte(byte)).next(),
        };
        let mut keywords = linkage.split(|&byte| byte == b' ');
        let is_local = keywords.any(|word| matches!(word, b"internal" | b"private" | b"available_externally"));
        let function = Function { name: name?, start, end: source.len(), is_local };
        source[line.start..start].trim_ascii().is_empty().then_some(function)
    });
    let mut functions: Vec<_> = headers.collect();
    let mut next_start = source.len();
    for function in functions.iter_mut().rev() {
        let text = &source[function.start..next_start];
        let first_line = || line_around(text, 0).end;
        function.end = function.start + find(text, b"\n}").unwrap_or_else(first_line);
        next_start = function.start;
    }
    functions
}
