//! Guesses which line a failed directive was meant to match.

use crate::matcher::Event;

/// These bound the work for one failure.
const MAX_SEARCHED: usize = 8192;
const MAX_EXAMPLE: usize = 120;

/// The start of the text in the earliest line that comes closest to containing the event's example.
pub(super) fn find(input: &[u8], event: &Event) -> Option<usize> {
    let example = &event.example[..event.example.len().min(MAX_EXAMPLE)];
    if example.is_empty() {
        return None;
    }
    let searched = &input[event.range.clone()];
    let mut at = event.range.start;
    let candidates = searched[..searched.len().min(MAX_SEARCHED)].split(|&byte| byte == b'\n').map(|line| {
        let text = line.trim_ascii_start();
        let start = at + line.len() - text.len();
        at += line.len() + 1;
        (distance_within(example, text), start)
    });
    // Past this many edits, a line has too little in common to help.
    candidates.min().filter(|&(edits, _)| edits * 5 <= example.len() * 3).map(|(_, start)| start)
}

/// The fewest edits that make `needle` occur in `line`.
fn distance_within(needle: &[u8], line: &[u8]) -> usize {
    let mut column: Vec<usize> = (0..=needle.len()).collect();
    let mut best = needle.len();
    for byte in line {
        let mut diagonal = 0;
        for (row, wanted) in needle.iter().enumerate() {
            let replaced = diagonal + usize::from(wanted != byte);
            diagonal = column[row + 1];
            column[row + 1] = replaced.min(diagonal + 1).min(column[row] + 1);
        }
        best = best.min(column[needle.len()]);
    }
    best
}
