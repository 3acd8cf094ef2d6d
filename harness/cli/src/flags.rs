//! What llc's flags say about the target, whichever llc they are meant for.

use litdiff_ir::{DataLayout, Module};
use litdiff_machines::{Skip, Target};

/// The flags whose value may be a word of its own, among those that tests write so.
#[rustfmt::skip]
const VALUED: &[&str] = &[
    "o", "mtriple", "march", "mcpu", "mattr", "filetype", "relocation-model", "code-model", "frame-pointer", "x",
    "target-abi", "run-pass", "passes", "start-before", "start-after", "stop-before", "stop-after", "fp-contract",
    "debug-only", "regalloc", "denormal-fp-math", "denormal-fp-math-f32", "x86-asm-syntax", "float-abi", "O",
];
/// With one of these, llc does not take IR all the way to assembly.
const PARTIAL: &[&str] = &["run-pass", "passes", "start-before", "start-after", "stop-before", "stop-after"];

/// An llc command line, without its input and output.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct LlcFlags {
    /// Each is one word, with its value after `=`.
    pub(crate) words: Vec<String>,
    /// The file that was named, if one was.
    pub(crate) input: Option<String>,
    /// It asks for an object file, or names a file to write.
    is_diverted: bool,
}

fn split(word: &str) -> (&str, Option<&str>) {
    let flag = word.trim_start_matches('-');
    flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)))
}

impl LlcFlags {
    pub(crate) fn parse(args: &[String]) -> Self {
        let (mut flags, mut args) = (Self::default(), args.iter().peekable());
        while let Some(arg) = args.next() {
            let (name, attached) = split(arg);
            if !arg.starts_with('-') || arg == "-" {
                flags.input = Some(arg.clone());
                continue;
            }
            // An unknown flag takes the next word if that cannot be the input.
            let is_value =
                |next: &&String| VALUED.contains(&name) || !next.starts_with('-') && !next.contains(['.', '/']);
            let word = args
                .next_if(|next| attached.is_none() && is_value(next))
                .map_or_else(|| arg.clone(), |value| format!("{arg}={value}"));
            match (name, split(&word).1) {
                ("o", Some("-")) | ("filetype", Some("asm")) => {}
                ("o" | "filetype", _) => flags.is_diverted = true,
                _ => flags.words.push(word),
            }
        }
        flags
    }

    fn values(&self, name: &str) -> impl Iterator<Item = &str> {
        self.words
            .iter()
            .map(|word| split(word))
            .filter(move |flag| flag.0 == name)
            .map(|flag| flag.1.unwrap_or("true"))
    }

    /// These and then the others.
    pub(crate) fn with(&self, others: &LlcFlags) -> LlcFlags {
        let new = others.words.iter().filter(|word| self.values(split(word).0).next().is_none());
        LlcFlags { words: self.words.iter().chain(new).cloned().collect(), ..self.clone() }
    }

    /// Whether all that comes out of the command is assembly.
    pub(crate) fn prints_assembly(&self) -> bool {
        let is_chatty = |word: &String| {
            ["debug-only", "debug-pass", "print-", "stats"].iter().any(|name| split(word).0.starts_with(name))
        };
        !self.is_diverted && self.obstacle().is_none() && !self.words.iter().any(is_chatty)
    }

    /// Why these flags give nothing to execute, if they do not.
    pub(crate) fn obstacle(&self) -> Option<Skip> {
        let partial = PARTIAL.iter().find(|name| self.values(name).next().is_some())?;
        Some(Skip(format!("llc -{partial} runs only part of the pipeline")))
    }

    /// Like llc, falls back on the module's triple and then on the host's.
    pub(crate) fn target(&self, module: &Module) -> Target {
        let host = format!("{}-unknown-linux-gnu", std::env::consts::ARCH);
        let named = self.values("mtriple").last().or(module.triple.as_deref()).filter(|triple| !triple.is_empty());
        let triple = named.unwrap_or(&host);
        let triple = match self.values("march").last() {
            Some(arch) => {
                let arch = arch.replace("x86-64", "x86_64").replace("systemz", "s390x");
                format!("{arch}{}", triple.find('-').map_or("", |rest| &triple[rest..]))
            }
            None => triple.into(),
        };
        let features = self.values("mattr").flat_map(|list| list.split(',')).filter(|feature| !feature.is_empty());
        let signed =
            |feature: &str| if feature.starts_with(['+', '-']) { feature.into() } else { format!("+{feature}") };
        let cpu = self.values("mcpu").last().unwrap_or_default().into();
        Target { triple, cpu, features: features.map(signed).collect(), flags: self.words.clone() }
    }

    /// llc replaces the module's layout with the target's.
    pub(crate) fn data_layout(&self, target: &Target) -> Result<DataLayout, Skip> {
        let layout = DataLayout::for_triple(&target.triple);
        let short_pointers = matches!(self.values("nvptx-short-ptr").last(), Some("true" | "1"));
        let adjust = |layout| {
            if short_pointers { format!("{layout}-p3:32:32-p4:32:32-p5:32:32").parse().ok() } else { Some(layout) }
        };
        layout.and_then(adjust).ok_or_else(|| Skip(format!("there is no machine for the triple '{}'", target.triple)))
    }
}
