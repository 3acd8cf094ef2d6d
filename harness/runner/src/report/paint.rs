//! Colours the unified diffs within a text.

use similar::{ChangeTag, TextDiff};

/// Gives removed lines red and added ones green, and inverts the words that differ between a line and its replacement.
pub fn paint_diffs(text: &str) -> String {
    let (mut lines, mut painted, mut is_in_hunk) = (text.split_inclusive('\n').peekable(), String::new(), false);
    while let Some(&line) = lines.peek() {
        is_in_hunk = line.starts_with("@@ ") || is_in_hunk && line.starts_with([' ', '-', '+']);
        if !is_in_hunk || !line.starts_with(['-', '+']) {
            painted.extend(lines.next());
            continue;
        }
        let mut run = |sign| std::iter::from_fn(|| lines.next_if(|line| line.starts_with(sign))).collect::<Vec<_>>();
        let (removed, added) = (run('-'), run('+'));
        for (own, others, color) in [(&removed, &added, 31), (&added, &removed, 32)] {
            for (index, line) in own.iter().enumerate() {
                let (sign, rest) = line.trim_end_matches('\n').split_at(1);
                let other = others.get(index).filter(|_| own.len() == others.len());
                let rest =
                    other.map_or(rest.into(), |other| with_changes_inverted(rest, other[1..].trim_end_matches('\n')));
                painted += &format!("\x1b[{color}m{sign}{rest}\x1b[0m\n");
            }
        }
    }
    painted
}

fn with_changes_inverted(line: &str, other: &str) -> String {
    let words = TextDiff::from_words(line, other);
    let show = |change: similar::Change<&str>| match change.tag() {
        ChangeTag::Equal => change.value().into(),
        ChangeTag::Delete => format!("\x1b[7m{}\x1b[27m", change.value()),
        ChangeTag::Insert => String::new(),
    };
    words.iter_all_changes().map(show).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_hunks_get_colours() {
        let painted = super::paint_diffs("-v\n@@ -1 +1 @@\n same\n-shr a\n+sar a\nend\n-x\n");
        let (removed, added) = ("\x1b[31m-\x1b[7mshr\x1b[27m a\x1b[0m", "\x1b[32m+\x1b[7msar\x1b[27m a\x1b[0m");
        assert_eq!(painted, format!("-v\n@@ -1 +1 @@\n same\n{removed}\n{added}\nend\n-x\n"));
    }
}
