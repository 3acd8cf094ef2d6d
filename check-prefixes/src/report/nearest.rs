//! Guesses which line a failed directive was meant to match.

use bstr::ByteSlice;

use crate::matcher::Event;

/// These bound the work for one failure.
const MAX_SEARCHED: usize = 4096;
const MAX_EXAMPLE: usize = 64;

/// The start of the text in the earliest line that comes closest to containing the event's example.
pub(super) fn find(input: &[u8], event: &Event) -> Option<usize> {
    let example = &event.example[..event.example.len().min(MAX_EXAMPLE)];
    if example.is_empty() {
        return None;
    }
    let searched = &input[event.range.clone()];
    let (mut at, needle) = (event.range.start, Needle::new(example));
    // With this many edits, a line has too little in common to help.
    let (mut edits, mut nearest) = (example.len() * 3 / 5 + 1, None);
    for line in searched[..searched.len().min(MAX_SEARCHED)].split_str("\n") {
        let text = line.trim_ascii_start();
        if example.len().saturating_sub(text.len()) < edits
            && let distance = needle.distance_within(text)
            && distance < edits
        {
            (edits, nearest) = (distance, Some(at + line.len() - text.len()));
        }
        at += line.len() + 1;
    }
    nearest
}

/// For each byte, the places where it stands in a text of at most 64.
struct Needle {
    places: [u64; 256],
    length: usize,
}

impl Needle {
    fn new(text: &[u8]) -> Needle {
        let mut places = [0; 256];
        text.iter().enumerate().for_each(|(at, &byte)| places[usize::from(byte)] |= 1 << at);
        Needle { places, length: text.len() }
    }

    /// The fewest edits that make it occur in `line`. This is Myers' method: a column of the table of distances is kept
    /// as the rows where it goes up and those where it goes down.
    fn distance_within(&self, line: &[u8]) -> usize {
        let (mut up, mut down, last) = (u64::MAX, 0, 1 << (self.length - 1));
        let (mut distance, mut best) = (self.length, self.length);
        for &byte in line {
            let matches = self.places[usize::from(byte)];
            let level = ((matches & up).wrapping_add(up) ^ up) | matches | down;
            let (grows, shrinks) = (down | !(level | up), up & level);
            distance = distance + usize::from(grows & last != 0) - usize::from(shrinks & last != 0);
            best = best.min(distance);
            (up, down) = (shrinks << 1 | !(level | grows << 1), level & grows << 1);
        }
        best
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn distances_count_edits_anywhere_in_the_line() {
        let distance = |needle: &str, line: &str| Needle::new(needle.as_bytes()).distance_within(line.as_bytes());
        assert_eq!(distance("add w0", "\tadd w0, w1"), 0);
        assert_eq!(distance("add w0, w1", "\tadds w0, w2"), 2);
        assert_eq!(distance("kitten", "a sitting cat"), 2);
        assert_eq!(distance("abc", ""), 3);
        assert_eq!(distance(&"ab".repeat(32), &format!("x{}c{}", "ab".repeat(20), "ab".repeat(12))), 1);
    }
}
