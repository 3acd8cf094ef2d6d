//! What differs between the assembly languages.

use regex::Regex;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Dialect {
    AArch64,
    Amdgpu,
    Hexagon,
    Ptx,
    Sparc,
    SystemZ,
    X86,
    /// Of another target, only `#` comments are known.
    Other,
}

/// A line without its comment, and with single spaces.
#[derive(Clone, PartialEq, Eq, Debug)]
pub(crate) enum Line {
    Instruction(String),
    Label(String),
    /// The brace of a packet or of a scope.
    Brace(String),
    /// Nothing, or a directive that makes no bytes.
    Noise,
}

const DATA: [&str; 14] = [
    ".byte", ".short", ".hword", ".half", ".value", ".long", ".word", ".inst", ".insn", ".quad", ".xword", ".8byte",
    ".zero", ".space",
];

impl Dialect {
    pub(crate) fn of(arch: &str) -> Dialect {
        match arch {
            "aarch64" | "aarch64_be" | "arm64" | "arm64e" => Dialect::AArch64,
            "amdgcn" | "r600" => Dialect::Amdgpu,
            "hexagon" => Dialect::Hexagon,
            "nvptx" | "nvptx64" => Dialect::Ptx,
            "sparc" | "sparcel" | "sparcv9" | "sparc64" => Dialect::Sparc,
            "s390x" | "systemz" => Dialect::SystemZ,
            "x86_64" | "amd64" | "x86" | "i386" | "i486" | "i586" | "i686" => Dialect::X86,
            _ => Dialect::Other,
        }
    }

    /// Where a line's comment starts, or else its length.
    pub(crate) fn comment_start(self, line: &str) -> usize {
        let markers: &[&str] = match self {
            // Apple's assembler has the second.
            Dialect::AArch64 => &["//", ";"],
            Dialect::Hexagon | Dialect::Ptx => &["//"],
            Dialect::Amdgpu => &[";"],
            Dialect::Sparc => &["!"],
            _ => &["#"],
        };
        let starts = markers.iter().flat_map(|marker| line.match_indices(marker)).map(|(at, _)| at);
        starts.filter(|&at| line[..at].matches('"').count().is_multiple_of(2)).min().unwrap_or(line.len())
    }

    pub(crate) fn line(self, line: &str) -> Line {
        let words: Vec<_> = line[..self.comment_start(line)].split_whitespace().collect();
        match (&words[..], words.join(" ")) {
            ([], _) => Line::Noise,
            ([word], _) if let Some(label) = word.strip_suffix(':') => Line::Label(label.into()),
            (["{" | "}"], text) => Line::Brace(text),
            ([first, ..], _) if first.starts_with('.') && !DATA.contains(first) => Line::Noise,
            (_, text) => Line::Instruction(text),
        }
    }

    /// Matches a register that an allocator may choose.
    pub(crate) fn registers(self) -> &'static Regex {
        match self {
            Dialect::AArch64 => regex!(r"\b[wxbhsdqvzp]\d{1,2}\b"),
            Dialect::Amdgpu => regex!(r"\b[sva](\d+\b|\[\d+:\d+\])"),
            Dialect::Hexagon => regex!(r"\b[rpvq]\d{1,2}(:\d{1,2})?\b"),
            Dialect::Ptx => regex!(r"%(r|rs|rd|rq|p|f|fd|h|hh)\d+\b"),
            Dialect::Sparc => regex!(r"%(g[1-7]|[oli][0-7]|f\d+)\b"),
            Dialect::SystemZ => regex!(r"%[rfv]\d+\b"),
            Dialect::X86 => regex!(r"%([re]?([abcd]x|[sd]i|bp)|[abcd][lh]|(si|di|bp)l|r\d+[dwb]?|[xyz]mm\d+|k[0-7])\b"),
            Dialect::Other => regex!(r"[%$]?\b[rxftasvd]\d{1,2}\b"),
        }
    }

    /// What a register has in common with all that could take its place.
    pub(crate) fn class_of(self, register: &str) -> String {
        let letters: String = register.chars().filter(|c| !c.is_ascii_digit()).collect();
        let class = match (self, letters.trim_start_matches('%').as_bytes()) {
            (Dialect::X86, [b'r'] | [b'r', _, _]) => "%r64",
            (Dialect::X86, [b'e', _, _] | b"rd") => "%r32",
            (Dialect::X86, [.., b'l'] | b"rb") => "%r8",
            (Dialect::X86, [_, b'x' | b'i' | b'p' | b'w']) => "%r16",
            (Dialect::Sparc, [b'g' | b'o' | b'l' | b'i']) => "%r",
            _ => &letters,
        };
        class.to_owned()
    }
}
