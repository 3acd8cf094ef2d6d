//! The preprocessor: follows includes and conditionals, and gives the parser one list of tokens.

mod scanner;
mod token;

use rustc_hash::FxHashSet;

use self::scanner::{Scanner, is_word_part, is_word_start};
pub(crate) use self::token::{Fixed, Token};
use crate::error::{Context, Result, fail, fail_at};
use crate::source::{Sources, Span};
use crate::store::Symbols;
use crate::{Loader, limits};

/// The tokens of `file` and of all that it includes. The last is `End`.
pub(crate) fn tokenize(
    loader: &Loader,
    file: u32,
    sources: &mut Sources,
    symbols: &mut Symbols,
) -> Result<Vec<(Token, Span)>> {
    if let Some(name) = loader.macros.iter().find(|name| !is_macro_name(name)) {
        return fail(format!("'{name}' is not a valid macro name"));
    }
    let macros = loader.macros.iter().cloned().collect();
    let mut preprocessor = Preprocessor { loader, sources, symbols, macros, tokens: Vec::new() };
    let end = preprocessor.file(file, 0)?;
    preprocessor.tokens.push((Token::End, end));
    Ok(preprocessor.tokens)
}

fn is_macro_name(name: &str) -> bool {
    name.starts_with(is_word_start) && name.chars().all(is_word_part)
}

/// An `#ifdef` or `#ifndef` that has not been closed.
struct Conditional {
    span: Span,
    holds: bool,
    seen_else: bool,
}

struct Preprocessor<'a> {
    loader: &'a Loader,
    sources: &'a mut Sources,
    symbols: &'a mut Symbols,
    macros: FxHashSet<String>,
    tokens: Vec<(Token, Span)>,
}

impl Preprocessor<'_> {
    /// Adds a file's tokens, and returns the place of its end.
    fn file(&mut self, file: u32, depth: usize) -> Result<Span> {
        let text = self.sources.text(file);
        let mut scanner = Scanner::new(file, &text);
        let (mut open, mut active) = (Vec::<Conditional>::new(), true);
        loop {
            scanner.skip_space()?;
            let span = scanner.span();
            if scanner.rest.is_empty() {
                return open.last().map_or(Ok(span), |last| fail_at(last.span, "this conditional has no #endif"));
            } else if let Some(directive) = directive(&mut scanner) {
                self.directive(directive, span, &mut scanner, &mut open, active).at(span)?;
                active = open.iter().all(|conditional| conditional.holds);
            } else if !active {
                scanner.skip_line();
            } else {
                match scanner.token(self.symbols)? {
                    (Token::Fixed(Fixed::Include), _) => self.include(&mut scanner, depth).at(span)?,
                    token => self.tokens.push(token),
                }
            }
        }
    }

    fn include(&mut self, scanner: &mut Scanner<'_>, depth: usize) -> Result<()> {
        scanner.skip_space()?;
        let (Token::String(name), _) = scanner.token(self.symbols)? else {
            return fail("expected a file name in quotes after 'include'");
        };
        let name = &self.symbols[name];
        if depth == limits::INCLUDE_DEPTH {
            return fail(format!("includes nest more than {depth} deep: '{name}' is in an include cycle"));
        }
        let file = self.loader.open_include(name, self.sources)?;
        self.file(file, depth + 1).map(drop)
    }

    fn directive(
        &mut self,
        directive: &str,
        span: Span,
        scanner: &mut Scanner<'_>,
        open: &mut Vec<Conditional>,
        active: bool,
    ) -> Result<()> {
        match directive {
            "define" if !active => scanner.skip_line(),
            "define" => _ = self.macros.insert(macro_name(scanner)?.to_owned()),
            "ifdef" | "ifndef" => {
                let holds = self.macros.contains(macro_name(scanner)?) == (directive == "ifdef");
                open.push(Conditional { span, holds, seen_else: false });
            }
            _ => match open.pop() {
                None => return fail(format!("#{directive} without #ifdef or #ifndef")),
                Some(_) if directive == "endif" => {}
                Some(Conditional { seen_else: true, .. }) => return fail("a second #else"),
                Some(last) => open.push(Conditional { holds: !last.holds, seen_else: true, ..last }),
            },
        }
        scanner.skip_blanks()?;
        if scanner.rest.starts_with(|c| c != '\n' && c != '\r') {
            return fail_at(scanner.span(), format!("only comments may follow #{directive} on its line"));
        }
        Ok(())
    }
}

/// Takes a directive's name. Any other `#` is the paste operator.
fn directive(scanner: &mut Scanner<'_>) -> Option<&'static str> {
    let line = scanner.rest.strip_prefix('#').filter(|_| scanner.at_line_start)?;
    ["ifdef", "ifndef", "else", "endif", "define"].into_iter().find(|name| {
        let rest = line.strip_prefix(name).filter(|rest| {
            matches!(rest.as_bytes(), [] | [b' ' | b'\t' | b'\n' | b'\r', ..] | [b'/', b'/' | b'*', ..])
        });
        rest.map(|rest| scanner.rest = rest).is_some()
    })
}

fn macro_name<'a>(scanner: &mut Scanner<'a>) -> Result<&'a str> {
    scanner.take_while(|c| c == ' ' || c == '\t');
    let span = scanner.span();
    Some(scanner.take_while(is_word_part))
        .filter(|name| is_macro_name(name))
        .map_or_else(|| fail_at(span, "expected a macro name"), Ok)
}
