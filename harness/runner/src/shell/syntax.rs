//! The internal shell's grammar: words, quotes, redirections, pipes, and `&&`, `||` and `;`. It has no variables.

use std::borrow::Cow;
use std::iter::Peekable;
use std::str::Chars;

#[derive(Clone, Debug, Default)]
pub(crate) struct Word {
    pub(crate) text: String,
    /// The word as a glob pattern, if it has an unquoted `*` or `?`.
    pub(crate) glob: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stream {
    Out,
    Err,
    Both,
}

#[derive(Clone, Debug)]
pub(crate) enum Redirect {
    Input(Word),
    Output {
        stream: Stream,
        append: bool,
        file: Word,
    },
    /// `2>&1`
    ErrToOut,
    /// `>&2`
    OutToErr,
    /// One that parses but cannot be run, as written.
    Unsupported(String),
}

#[derive(Debug, Default)]
pub(crate) struct Command {
    pub(crate) words: Vec<Word>,
    pub(crate) redirects: Vec<Redirect>,
}

#[derive(Debug)]
pub(crate) struct Pipeline {
    /// The operator before it; `;` for the first.
    pub(crate) joiner: &'static str,
    pub(crate) commands: Vec<Command>,
}

#[derive(Debug, Default)]
pub(crate) struct Line {
    pub(crate) pipelines: Vec<Pipeline>,
}

enum Token {
    Word(Word),
    Joiner(&'static str),
    Pipe,
    /// The operator with any number before it.
    Redirect(String),
}

impl Line {
    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        let mut tokens = tokens(text)?.into_iter().peekable();
        let (mut line, mut joiner, mut commands) = (Self::default(), ";", Vec::new());
        if tokens.peek().is_none() {
            return Ok(line);
        }
        loop {
            let (command, next) = command(&mut tokens)?;
            commands.push(command);
            if !matches!(next, Some(Token::Pipe)) {
                line.pipelines.push(Pipeline { joiner, commands: std::mem::take(&mut commands) });
            }
            match next {
                None => return Ok(line),
                Some(Token::Joiner(next)) => joiner = next,
                Some(_) => {}
            }
        }
    }

    pub(crate) fn commands(&self) -> impl Iterator<Item = &Command> {
        self.pipelines.iter().flat_map(|pipeline| &pipeline.commands)
    }
}

impl Command {
    /// The index of the program, past any `not`, `!` and `env` with their arguments.
    pub(crate) fn program_index(&self) -> usize {
        let mut words = self.words.iter().map(|word| word.text.as_str()).enumerate();
        let mut wrapper = "";
        while let Some((index, word)) = words.next() {
            match (wrapper, word) {
                ("env", "-u") => drop(words.next()),
                ("env", _) if word == "-i" || word.contains('=') => {}
                ("not", "--crash") => {}
                (_, "!" | "env") => wrapper = word,
                _ if base_name(word) == "not" => wrapper = "not",
                _ => return index,
            }
        }
        self.words.len()
    }
}

/// Reads one command, and the operator that ends it.
fn command(tokens: &mut impl Iterator<Item = Token>) -> Result<(Command, Option<Token>), String> {
    let mut command = Command::default();
    loop {
        match tokens.next() {
            Some(Token::Word(word)) => command.words.push(word),
            _ if command.words.is_empty() => return Err("a command is missing".to_owned()),
            Some(Token::Redirect(operator)) => match tokens.next() {
                Some(Token::Word(file)) => command.redirects.push(redirect(&operator, file)),
                _ => return Err(format!("'{operator}' needs a file")),
            },
            end => return Ok((command, end)),
        }
    }
}

fn redirect(operator: &str, file: Word) -> Redirect {
    let stream = match (operator, file.text.as_str()) {
        ("<", _) => return Redirect::Input(file),
        ("2>&", "1") => return Redirect::ErrToOut,
        (">&", "2") => return Redirect::OutToErr,
        (">" | ">>", _) => Stream::Out,
        ("2>" | "2>>", _) => Stream::Err,
        (">&" | "&>", _) => Stream::Both,
        (_, target) => return Redirect::Unsupported(format!("{operator}{target}")),
    };
    Redirect::Output { stream, append: operator.ends_with(">>"), file }
}

fn tokens(text: &str) -> Result<Vec<Token>, String> {
    let (mut tokens, mut chars) = (Vec::new(), text.chars().peekable());
    while let Some(&c) = chars.peek() {
        if c.is_whitespace() {
            chars.next();
        } else if "|&;<>".contains(c) {
            tokens.push(operator(&mut chars, String::new()));
        } else {
            let word = word(&mut chars)?;
            let is_descriptor = matches!(chars.peek(), Some('<' | '>')) && word.text.parse::<u32>().is_ok();
            tokens.push(if is_descriptor { operator(&mut chars, word.text) } else { Token::Word(word) });
        }
    }
    Ok(tokens)
}

fn operator(chars: &mut Peekable<Chars>, mut text: String) -> Token {
    let first = chars.next();
    let seconds = match first {
        Some('|') => "|",
        Some('&' | '>') => "&>",
        Some('<') => "&<",
        _ => "",
    };
    text.extend(first.into_iter().chain(chars.next_if(|&c| seconds.contains(c))));
    match ["&&", "||", ";", "&"].into_iter().find(|&joiner| joiner == text) {
        Some(joiner) => Token::Joiner(joiner),
        None if text == "|" => Token::Pipe,
        None => Token::Redirect(text),
    }
}

fn word(chars: &mut Peekable<Chars>) -> Result<Word, String> {
    let mut text = String::new();
    // The offsets of the unquoted characters that mean something in a pattern.
    let mut wild = Vec::new();
    while let Some(c) = chars.next_if(|&c| !c.is_whitespace() && !matches!(c, '|' | '&' | ';' | '<' | '>')) {
        match c {
            '\\' => text.extend(chars.next()),
            '\'' | '"' => quoted(chars, c, &mut text)?,
            _ => {
                wild.extend(matches!(c, '*' | '?' | '[' | ']').then_some(text.len()));
                text.push(c);
            }
        }
    }
    let glob = wild.iter().any(|&at| text[at..].starts_with(['*', '?'])).then(|| {
        let piece = |(at, c): (usize, char)| match c {
            '*' if wild.contains(&at) && text[..at].ends_with('*') => String::new(),
            _ if wild.contains(&at) => c.to_string(),
            _ => glob::Pattern::escape(&c.to_string()),
        };
        text.char_indices().map(piece).collect()
    });
    Ok(Word { text, glob })
}

fn quoted(chars: &mut Peekable<Chars>, quote: char, text: &mut String) -> Result<(), String> {
    loop {
        match chars.next().ok_or_else(|| format!("a closing {quote} is missing"))? {
            c if c == quote => return Ok(()),
            '\\' if quote == '"' => text.push(chars.next_if(|&c| c == '"' || c == '\\').unwrap_or('\\')),
            c => text.push(c),
        }
    }
}

pub(crate) fn base_name(program: &str) -> &str {
    program.rsplit_once('/').map_or(program, |(_, name)| name)
}

/// Whether no shell gives this character a meaning.
pub(crate) fn is_plain(c: char) -> bool {
    c.is_ascii_alphanumeric() || !c.is_ascii() || matches!(c, '/' | '-' | '_' | '.' | '=' | ',' | '+' | ':' | '@')
}

/// Spells `text` as one word of a POSIX shell.
pub fn quote(text: &str) -> Cow<'_, str> {
    if !text.is_empty() && text.chars().all(is_plain) {
        text.into()
    } else {
        format!("'{}'", text.replace('\'', r"'\''")).into()
    }
}
