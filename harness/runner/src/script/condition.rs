//! The boolean expressions of REQUIRES, UNSUPPORTED, XFAIL and `%if`.

use std::collections::BTreeSet;

use super::python_regex;

const OPERATORS: [&str; 5] = ["&&", "||", "!", "(", ")"];
const MAX_NESTING: usize = 200;

pub(super) fn evaluate(text: &str, features: &BTreeSet<String>) -> Result<bool, String> {
    let parse = || {
        let mut parser = Parser { tokens: &tokens(text)?, features };
        let value = parser.any(0)?;
        parser.tokens.first().map_or(Ok(value), |extra| Err(format!("unexpected '{extra}'")))
    };
    parse().map_err(|error| format!("{error} in the condition '{}'", text.trim()))
}

/// The features that a condition names.
pub(crate) fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    tokens(text).unwrap_or_default().into_iter().filter(|token| !OPERATORS.contains(token) && *token != "true")
}

fn tokens(text: &str) -> Result<Vec<&str>, String> {
    let (mut tokens, mut rest) = (Vec::new(), text.trim());
    while !rest.is_empty() {
        let operator = OPERATORS.iter().find(|&operator| rest.starts_with(operator));
        let length = operator.map_or_else(|| name_length(rest), |operator| operator.len());
        if length == 0 {
            return Err(format!("cannot parse '{rest}'"));
        }
        tokens.push(&rest[..length]);
        rest = rest[length..].trim_start();
    }
    Ok(tokens)
}

/// A name may have `{{regex}}` parts.
fn name_length(text: &str) -> usize {
    let mut rest = text;
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "-+=._".contains(c));
        match rest.strip_prefix("{{").and_then(|regex| regex.split_once("}}")) {
            Some((_, after)) => rest = after,
            None => return text.len() - rest.len(),
        }
    }
}

struct Parser<'a> {
    tokens: &'a [&'a str],
    features: &'a BTreeSet<String>,
}

impl Parser<'_> {
    fn eat(&mut self, token: &str) -> bool {
        let found = self.tokens.first() == Some(&token);
        self.tokens = &self.tokens[usize::from(found)..];
        found
    }

    fn any(&mut self, depth: usize) -> Result<bool, String> {
        let mut value = self.all(depth)?;
        while self.eat("||") {
            value |= self.all(depth)?;
        }
        Ok(value)
    }

    fn all(&mut self, depth: usize) -> Result<bool, String> {
        let mut value = self.operand(depth)?;
        while self.eat("&&") {
            value &= self.operand(depth)?;
        }
        Ok(value)
    }

    fn operand(&mut self, depth: usize) -> Result<bool, String> {
        match self.tokens.split_off_first().copied() {
            _ if depth > MAX_NESTING => Err(format!("more than {MAX_NESTING} levels of nesting")),
            Some("!") => Ok(!self.operand(depth + 1)?),
            Some("(") => {
                let value = self.any(depth + 1)?;
                if self.eat(")") { Ok(value) } else { Err("a missing ')'".to_owned()) }
            }
            Some(name) if !OPERATORS.contains(&name) => self.has(name),
            _ => Err("a missing feature name".to_owned()),
        }
    }

    fn has(&self, name: &str) -> Result<bool, String> {
        if !name.contains("{{") {
            return Ok(name == "true" || self.features.contains(name));
        }
        let (mut pattern, mut rest) = (String::new(), name);
        while let Some((text, tail)) = rest.split_once("{{")
            && let Some((regex, after)) = tail.split_once("}}")
        {
            pattern += &format!("{}(?:{regex})", regex::escape(text));
            rest = after;
        }
        let regex = python_regex(&format!("^{pattern}{}$", regex::escape(rest)))?;
        Ok(self.features.iter().any(|feature| regex.is_match(feature).unwrap_or(false)))
    }
}
