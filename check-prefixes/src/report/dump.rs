//! The input with numbered lines, and under each line what the directives made of it.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Dump, DumpFilter, Lines, Report, Style};
use crate::diagnostic::{BOLD, CYAN, GREEN, MAGENTA, RED, painted};
use crate::directive::Kind;
use crate::file::{Check, Origin};
use crate::matcher::{Event, Outcome};
use crate::text::lossy;

pub(crate) const LEGEND: &str = "\
The dump shows the input, with a row under each line for every search that touched it.

  12:        line 12 of the input
  next:7     the NEXT directive on line 7 of the check file
  next:7'1   its second row, where it has several
  not:imp1   the first --implicit-check-not
  ^~~        a good match (with -v)
  !~~        a match that is an error, or a discarded DAG match (with -vv)
  X~~        a range that was searched without a match
  ?          the text that comes nearest to a failed pattern
  .          lines left out; see --dump-input-filter and --dump-input-context
";

const SPACES: &str = "                                ";
const TILDES: &str = "~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~";

const DEFAULT_CONTEXT: usize = 5;
/// By default a failure shows its whole function, or this many lines on each side if that is less.
const FUNCTION_CONTEXT: usize = 30;

struct Annotation<'a> {
    check: usize,
    label: String,
    range: Range<usize>,
    lead: char,
    color: &'static str,
    text: &'a str,
    /// For a failure, its label block.
    block: Option<Range<usize>>,
}

pub(super) fn render(report: &Report, nearest: &[Option<usize>], lines: &Lines, style: Style) -> String {
    let annotations = annotate(report, nearest);
    let spans: Vec<_> = annotations.iter().map(|annotation| line_span(lines, &annotation.range)).collect();
    // The empty line after a final newline exists only if something points at it.
    let last = lines.starts.len() - 1;
    let has_last = lines.starts[last] < report.input.len() || spans.iter().any(|span| span.start == last);
    let shown = shown_lines(&annotations, &spans, lines, last + usize::from(has_last), style);

    let mut rows = Vec::new();
    for (annotation, span) in annotations.iter().zip(spans) {
        rows.extend(span.filter(|&line| shown[line]).map(|line| (line, annotation)));
    }
    rows.sort_by_key(|&(line, _)| line);
    let mut rows = rows.into_iter().peekable();
    let labels = annotations.iter().map(|annotation| annotation.label.len());
    let width = labels.chain([shown.len().to_string().len()]).max().unwrap_or(0) + 3;

    let (name, file) = (report.name, &report.file.name);
    let mut out = format!("\nInput file: {name}\nCheck file: {file}\n\n");
    out += "-dump-input=help explains the following input dump.\n\nInput was:\n<<<<<<\n";
    out.reserve(shown.iter().filter(|&&is_shown| is_shown).count() * 2 * (width + 32));
    let mut first = 0;
    for run in shown.chunk_by(|a, b| a == b) {
        let range = first..first + run.len();
        first = range.end;
        if !run[0] && run.len() > 3 {
            out += &format!("{:>width$}\n", ".").repeat(3);
            continue;
        }
        for line in range {
            let end = lines.starts.get(line + 1).copied().unwrap_or(report.input.len());
            let text = &report.input[lines.starts[line]..end];
            painted(&mut out, style.color, BOLD, |out| {
                let mut digits = itoa::Buffer::new();
                let number = digits.format(line + 1);
                repeat(out, SPACES, width - number.len());
                out.extend([number, ": "]);
            });
            out += &lossy(text.strip_suffix(b"\n").unwrap_or(text));
            out += if text.ends_with(b"\n") { " \n" } else { "\n" };
            while let Some((_, annotation)) = rows.next_if(|&(at, _)| at == line) {
                painted(&mut out, style.color, annotation.color, |out| {
                    *out += &annotation.label;
                    repeat(out, SPACES, width + 2 - annotation.label.len());
                    marker(out, annotation, lines.starts[line], text);
                });
                out.push('\n');
            }
        }
    }
    out + ">>>>>>\n"
}

fn line_span(lines: &Lines, range: &Range<usize>) -> Range<usize> {
    lines.of(range.start)..lines.of(range.end.saturating_sub(1).max(range.start)) + 1
}

fn shown_lines(
    annotations: &[Annotation],
    spans: &[Range<usize>],
    lines: &Lines,
    count: usize,
    style: Style,
) -> Vec<bool> {
    let filter = style.filter.unwrap_or(if style.dump == Dump::Always { DumpFilter::All } else { DumpFilter::Error });
    let context = style.context.unwrap_or(DEFAULT_CONTEXT);
    let mut shown = vec![filter == DumpFilter::All; count];
    let mut show = |start: usize, end: usize| shown[start.min(count)..end.min(count)].fill(true);
    for (annotation, span) in annotations.iter().zip(spans) {
        if filter == DumpFilter::Error && annotation.block.is_none() {
            continue;
        }
        let end = if filter == DumpFilter::AnnotationFull { span.end } else { span.start + 1 };
        show(span.start.saturating_sub(context), end.saturating_add(context));
        if let (Some(block), None, None) = (&annotation.block, style.filter, style.context) {
            let function = line_span(lines, block);
            show(function.start, function.start + 1);
            let start = function.start.max(span.start.saturating_sub(FUNCTION_CONTEXT));
            show(start, function.end.min(end + FUNCTION_CONTEXT).max(start));
        }
    }
    shown
}

/// The part of an annotation that lies under the line `text`, which starts at `line_start`.
fn marker(out: &mut String, annotation: &Annotation, line_start: usize, text: &[u8]) {
    let Range { start, end } = annotation.range;
    let within = |offset: usize| offset.saturating_sub(line_start).min(text.len());
    let columns = |bytes: &[u8]| if bytes.is_ascii() { bytes.len() } else { lossy(bytes).chars().count() };
    let (indent, length) = (columns(&text[..within(start)]), columns(&text[within(start)..within(end)]).max(1));
    if start < line_start {
        return repeat(out, TILDES, length);
    }
    repeat(out, SPACES, indent);
    out.push(annotation.lead);
    repeat(out, TILDES, length - 1);
    if !annotation.text.is_empty() {
        repeat(out, SPACES, columns(text).saturating_sub(indent + length) + 1);
        *out += annotation.text;
    }
}

/// Adds `count` of the character that `run` consists of.
fn repeat(out: &mut String, run: &str, count: usize) {
    (0..count / run.len()).for_each(|_| *out += run);
    *out += &run[..count % run.len()];
}

fn annotate<'a>(report: &'a Report, nearest: &[Option<usize>]) -> Vec<Annotation<'a>> {
    let mut all = Vec::new();
    for (event, &nearest) in report.events.iter().zip(nearest) {
        let (lead, color, text) = appearance(event);
        let row = |range, lead, color, text| Annotation {
            check: event.check,
            label: label(&report.file.checks[event.check]),
            range,
            lead,
            color,
            text,
            block: event.outcome.is_failure().then(|| event.block.clone()),
        };
        all.push(row(event.range.clone(), lead, color, text));
        all.extend(event.notes.iter().map(|note| match note.range.clone() {
            Some(captured) => row(captured, lead, color, &note.text),
            None => row(event.range.start..event.range.start, ' ', color, &note.text),
        }));
        all.extend(nearest.map(|at| row(at..at, '?', MAGENTA, "possible intended match")));
    }
    let mut by_check = BTreeMap::<usize, Vec<&mut String>>::new();
    all.iter_mut().for_each(|row| by_check.entry(row.check).or_default().push(&mut row.label));
    for labels in by_check.into_values().filter(|labels| labels.len() > 1) {
        labels.into_iter().enumerate().for_each(|(index, label)| *label += &format!("'{index}"));
    }
    all
}

fn appearance(event: &Event) -> (char, &'static str, &str) {
    match &event.outcome {
        Outcome::Matched => ('^', GREEN, ""),
        Outcome::Absent => ('X', GREEN, ""),
        Outcome::Discarded => ('!', CYAN, "discard: overlaps earlier match"),
        Outcome::NotFound => ('X', RED, "error: no match found"),
        Outcome::Excluded => ('!', RED, "error: no match expected"),
        Outcome::WrongLine { .. } => ('!', RED, "error: match on wrong line"),
        Outcome::Invalid(_) => ('X', RED, "error: match failed for invalid pattern"),
    }
}

fn label(check: &Check) -> String {
    let kind = match (check.kind, check.kind.suffix()) {
        (Kind::End, _) => "eof".to_owned(),
        (_, "") => "check".to_owned(),
        (_, suffix) => suffix.to_lowercase(),
    };
    match check.origin {
        Origin::File { line, .. } => format!("{kind}:{line}"),
        Origin::Flag(index) => format!("{kind}:imp{}", index + 1),
    }
}
