//! A function's code without its noise, and how two such differ.

use std::collections::{HashMap, HashSet};

use regex::Captures;

use crate::assembly::{Assembly, Dialect, Line};

/// From the least to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub(crate) enum Class {
    Same,
    /// Comments, directives and the numbers of labels.
    Noise,
    Renamed,
    Reordered,
    Real,
}

impl Class {
    pub(crate) const CHANGES: [Class; 4] = [Class::Real, Class::Reordered, Class::Renamed, Class::Noise];

    pub(crate) fn name(self) -> &'static str {
        ["same", "noise", "renamed", "reordered", "real"][self as usize]
    }
}

#[derive(Default)]
pub(crate) struct Code {
    /// As the compiler wrote it.
    pub(crate) written: Vec<String>,
    /// The instructions, the labels that they name, and the constants and tables behind such labels.
    pub(crate) lines: Vec<String>,
    /// The same with each register replaced by its class.
    shapes: Vec<String>,
    pub(crate) instructions: usize,
}

/// Numbers the labels of blocks, constants, jump tables and temporaries in the order of their first mention.
#[derive(Default)]
struct Labels {
    names: HashMap<String, String>,
    /// The old names of those with data behind them.
    data: Vec<String>,
}

impl Labels {
    fn renumber(&mut self, text: &str) -> String {
        let rename = |found: &Captures<'_>| {
            let (old, kind) = (found[0].to_owned(), found.get(1).map_or("tmp", |kind| kind.as_str()));
            if matches!(kind, "CPI" | "JTI") && !self.names.contains_key(&old) {
                self.data.push(old.clone());
            }
            let new = format!(".L{kind}{}", self.names.len());
            self.names.entry(old).or_insert(new).clone()
        };
        regex!(r"(?:\.L|\$L__|\bL|\b)(BB|CPI|JTI)\d+_\d+\b|\.?\bL(tmp|post_getpc)\d+\b")
            .replace_all(text, rename)
            .into_owned()
    }
}

impl Code {
    /// Empty if the function is not there. No word among `symbols` is taken for a register.
    pub(crate) fn new(assembly: &Assembly<'_>, name: &str, dialect: Dialect, symbols: &HashSet<&str>) -> Code {
        let written = &assembly.lines[assembly.body(name).unwrap_or_default()];
        let (parsed, mut labels) =
            (written.iter().map(|line| dialect.line(line)).collect::<Vec<_>>(), Labels::default());
        let mut instructions = 0;
        for line in &parsed {
            if let Line::Instruction(text) = line {
                instructions += 1;
                labels.renumber(text);
            }
        }
        let data: Vec<_> =
            labels.data.clone().iter().map(|label| data(assembly, label, dialect, &mut labels)).collect();
        let show = |line: Line| match line {
            Line::Instruction(text) | Line::Brace(text) => Some(format!("  {}", labels.renumber(&text))),
            Line::Label(label) if label.starts_with(|c: char| c.is_ascii_digit()) => Some(format!("{label}:")),
            Line::Label(label) => labels.names.get(&label).map(|new| format!("{new}:")),
            Line::Noise => None,
        };
        let lines: Vec<_> = parsed.into_iter().filter_map(show).chain(data).collect();
        let class = |found: &Captures<'_>| {
            if symbols.contains(&found[0]) { found[0].into() } else { dialect.class_of(&found[0]) }
        };
        let shapes = lines.iter().map(|line| dialect.registers().replace_all(line, class).into_owned()).collect();
        Code {
            written: written.iter().map(|line| line.trim_end().replace('\t', "  ")).collect(),
            lines,
            shapes,
            instructions,
        }
    }

    pub(crate) fn change_to(&self, new: &Code) -> Class {
        let sorted = |code: &Code| {
            let shapes = code.shapes.iter().filter(|shape| !matches!(shape.trim(), "{" | "}"));
            let numbered = regex!(r"(\.L(BB|CPI|JTI|tmp))\d+");
            let mut shapes: Vec<_> = shapes.map(|shape| numbered.replace_all(shape, "$1").into_owned()).collect();
            shapes.sort();
            shapes
        };
        if self.lines == new.lines {
            if self.written == new.written { Class::Same } else { Class::Noise }
        } else if self.shapes == new.shapes {
            Class::Renamed
        } else if sorted(self) == sorted(new) {
            Class::Reordered
        } else {
            Class::Real
        }
    }
}

/// One line with all that a label has behind it. Numbers are bytes, however the directives spell them.
fn data(assembly: &Assembly<'_>, label: &str, dialect: Dialect, labels: &mut Labels) -> String {
    let lines = assembly.after(label).iter().filter(|line| dialect.comment_start(line.trim()) > 0);
    let items =
        lines.map_while(|line| if let Line::Instruction(text) = dialect.line(line) { Some(text) } else { None });
    let item = |text: String| bytes(&text, dialect).unwrap_or_else(|| format!(" {}", labels.renumber(&text)));
    let contents: String = items.take_while(|text| text.starts_with('.')).map(item).collect();
    format!("{}: {}", labels.renumber(label), contents.trim_start())
}

fn bytes(directive: &str, dialect: Dialect) -> Option<String> {
    let (name, number) = directive.split_once(' ')?;
    let number =
        number.strip_prefix("0x").map_or_else(|| number.parse().ok(), |hex| i128::from_str_radix(hex, 16).ok())?;
    let width = match name {
        ".zero" | ".space" => return Some("00".repeat(usize::try_from(number).ok().filter(|&count| count <= 4096)?)),
        ".byte" => 1,
        ".short" | ".hword" | ".half" | ".value" => 2,
        ".long" | ".word" => 4,
        _ => 8,
    };
    let mut bytes = number.to_le_bytes()[..width].to_vec();
    if matches!(dialect, Dialect::Sparc | Dialect::SystemZ) {
        bytes.reverse();
    }
    Some(bytes.iter().map(|byte| format!("{byte:02x}")).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn class(old: &str, new: &str) -> Class {
        let code = |body: &str| {
            let text = format!("f:\n\t{}\n", body.replace("; ", "\n\t").replace("\t.L", ".L")).replace("\t.L", ".L");
            Code::new(&Assembly::new(&text), "f", Dialect::AArch64, &HashSet::from(["s1", "s2"]))
        };
        code(old).change_to(&code(new))
    }

    #[test]
    fn changes_have_classes() {
        assert_eq!(class("add w0, w1, w2; ret", "add w0, w1, w2; ret"), Class::Same);
        assert_eq!(
            class("b .LBB0_1; .LBB0_1:; ret", ".cfi_startproc; b .LBB3_7 // go; .LBB3_6:; .LBB3_7:; ret"),
            Class::Noise
        );
        assert_eq!(class("add w8, w1, w2; ret", "add w9, w1, w2; ret"), Class::Renamed);
        assert_eq!(class("mov w8, #1; add x9, x1, x2", "add x8, x1, x2; mov w9, #1"), Class::Reordered);
        assert_eq!(class("add w8, w1, w2", "add x8, x1, x2"), Class::Real);
        assert_eq!(class("lsr w8, w1, #2", "lsr w8, w1, #3"), Class::Real);
    }

    #[test]
    fn a_symbol_is_no_register() {
        assert_eq!(class("bl s1", "bl s2"), Class::Real);
    }

    #[test]
    fn constants_count_by_their_bytes() {
        let with = |label: &str, data: &str| format!("adrp x8, {label}; .Lfunc_end0:; {label}:; {data}; .text");
        let old = with(".LCPI0_0", ".word 0x00010002; .zero 2");
        assert_eq!(class(&old, &with(".LCPI5_1", ".hword 2; .hword 1; .hword 0")), Class::Noise);
        assert_eq!(class(&old, &with(".LCPI0_0", ".word 0x00010003; .zero 2")), Class::Real);
    }
}
