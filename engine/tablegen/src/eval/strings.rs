//! Operators on strings. Positions count bytes.

use super::fold::Folded;
use crate::error::{Result, fail};
use crate::limits;
use crate::store::{Op, Store, Term};

impl Store {
    pub(super) fn fold_string(&mut self, op: Op, operands: &[Term]) -> Folded {
        let text = |index: usize| operands.get(index).and_then(|&term| self.as_str(term));
        let int = |index: usize| operands.get(index).and_then(|&term| self.terms.as_int(term));
        let (result, sources): (String, &[Term]) = match (op, text(0), text(1)) {
            (Op::StrConcat, Some(a), Some(b)) => ([a, b].concat(), operands),
            (Op::ToLower, Some(text), _) => (text.to_ascii_lowercase(), &[]),
            (Op::ToUpper, Some(text), _) => (text.to_ascii_uppercase(), &[]),
            (Op::Repr, ..) if self.terms[operands[0]].concrete => (self.repr(operands[0])?, &[]),
            (Op::Match, Some(text), Some(pattern)) => return Ok(Some(Term::bit(regex(pattern)?.is_match(text)))),
            (Op::Interleave, _, Some(separator)) => {
                let Some(items) = self.terms.as_list(operands[0]) else { return Ok(None) };
                let Some(joined) = self.join(items, separator)? else { return Ok(None) };
                (joined, items.get(1..).unwrap_or_default())
            }
            (Op::Subst, Some(old), Some(new)) => match text(2) {
                Some(text) if old.is_empty() => (text.into(), &[]),
                Some(text) => {
                    check_len(text.matches(old).count().saturating_mul(new.len()))?;
                    (text.replace(old, new), &[])
                }
                None => return Ok(None),
            },
            (Op::Subst, ..) => return Ok(self.subst_whole(operands[0], operands[1], operands[2])),
            (Op::Substr, Some(text), _) => {
                let Some((start, len)) = int(1).zip(int(2)) else { return Ok(None) };
                let rest = suffix(op, text, start)?;
                let Ok(len) = usize::try_from(len) else { return fail(format!("!substr cannot take {len} bytes")) };
                (String::from_utf8_lossy(&rest[..len.min(rest.len())]).into(), &operands[..1])
            }
            (Op::Find, Some(text), Some(needle)) => {
                let Some(start) = int(2) else { return Ok(None) };
                let rest = suffix(op, text, start)?;
                let found = (0..=rest.len()).find(|&offset| rest[offset..].starts_with(needle.as_bytes()));
                return Ok(Some(self.terms.int(found.map_or(-1, |offset| start + offset as i64))));
            }
            _ => return Ok(None),
        };
        check_len(result.len())?;
        let is_code = sources.iter().any(|&source| self.terms[source].op == Op::Code);
        Ok(Some(self.text(if is_code { Op::Code } else { Op::String }, &result)))
    }

    fn join(&self, items: &[Term], separator: &str) -> Result<Option<String>> {
        let mut joined = String::new();
        for (index, &item) in items.iter().enumerate() {
            joined.push_str(if index > 0 { separator } else { "" });
            match (self.as_str(item), self.terms.to_int(item)) {
                (Some(text), _) => joined.push_str(text),
                (_, Some(number)) => joined.push_str(&number.to_string()),
                _ => return Ok(None),
            }
            check_len(joined.len())?;
        }
        Ok(Some(joined))
    }

    /// `!subst` on three records. Three variables are compared by name at once, as llvm-tblgen compares them.
    fn subst_whole(&self, old: Term, new: Term, value: Term) -> Option<Term> {
        let all = |op| [old, new, value].iter().all(|&term| self.terms[term].op == op);
        (all(Op::Def) || all(Op::Var)).then_some(if old == value { new } else { value })
    }

    fn repr(&self, value: Term) -> Result<String> {
        let text = match self.terms.as_def(value) {
            Some(def) => crate::output::at_most(limits::STRING_LEN + 1, self.show_record(def)),
            None => crate::output::at_most(limits::STRING_LEN + 1, self.show(value)),
        };
        check_len(text.len()).map(|()| text)
    }
}

fn check_len(len: usize) -> Result<()> {
    if len > limits::STRING_LEN {
        fail(format!("a string is longer than {} bytes", limits::STRING_LEN))
    } else {
        Ok(())
    }
}

fn suffix(op: Op, text: &str, start: i64) -> Result<&[u8]> {
    let rest = usize::try_from(start).ok().and_then(|start| text.as_bytes().get(start..));
    rest.map_or_else(|| fail(format!("!{} cannot start at {start} in a string of {} bytes", op.name(), text.len())), Ok)
}

/// Compiles a POSIX extended regular expression. There, a backslash makes any character literal, and is itself
/// literal in a set.
pub(super) fn regex(pattern: &str) -> Result<regex_lite::Regex> {
    let literal = |c: char| regex_lite::escape(c.encode_utf8(&mut [0; 4]));
    let (mut translated, mut chars) = (String::from("(?s)"), pattern.chars());
    // The number of characters so far in the open set.
    let mut set: Option<usize> = None;
    while let Some(c) = chars.next() {
        match (c, set) {
            ('\\', None) if chars.as_str().starts_with(|c| matches!(c, '1'..='9')) => {
                return fail(format!("'{pattern}' has a back-reference, which is not supported"));
            }
            ('\\', None) => translated.push_str(&chars.next().map_or("\\".into(), literal)),
            ('[', None) | (']', Some(1..)) => {
                set = (c == '[').then_some(0);
                translated.push(c);
            }
            ('^', Some(0)) if translated.ends_with('[') => translated.push(c),
            ('[', Some(len)) if chars.as_str().starts_with(':') => {
                translated.push(c);
                translated.extend(chars.by_ref().take_while(|&c| c != ']').chain([']']));
                set = Some(len + 1);
            }
            (_, Some(len)) => {
                translated.push_str(&if c == '-' { c.into() } else { literal(c) });
                set = Some(len + 1);
            }
            (_, None) => translated.push(c),
        }
    }
    let regex = regex_lite::Regex::new(&translated).ok().filter(|_| !pattern.is_empty());
    regex.map_or_else(|| fail(format!("'{pattern}' is not a valid regular expression")), Ok)
}
