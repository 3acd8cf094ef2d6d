//! Sorts the lines of assembly into instructions, data, symbols and kernel descriptors.

use rustc_hash::FxHashMap;

use super::expression::{evaluate, number, split_name};
use crate::Skip;
use crate::gcn::layout::{CODE, DATA, INSTRUCTION_BYTES, LINKED_LDS};

const MAX_DATA: usize = 256 << 20;
/// The room for each LDS variable that the linker places. Its size may be set only at the launch.
const LINKED_LDS_STRIDE: u64 = 0x1_0000;

#[derive(Clone, Copy)]
pub(super) enum Definition<'a> {
    Address(u64),
    Expression(&'a str),
}

/// The directives that describe a kernel, not yet evaluated.
pub(super) enum Settings<'a> {
    /// The words of `.AMDGPU.config`: each register's number, then its value.
    Plain(Vec<&'a str>),
    /// By the name that follows `.amdhsa_`.
    Hsa(FxHashMap<&'a str, &'a str>),
}

/// Data whose value needs symbols.
pub(super) struct Fixup<'a> {
    pub(super) offset: usize,
    pub(super) size: usize,
    pub(super) value: &'a str,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Section {
    #[default]
    Code,
    Data,
    Config,
    Ignored,
}

#[derive(Default)]
pub(super) struct Listing<'a> {
    pub(super) instructions: Vec<&'a str>,
    /// All data sections, in the order of the text.
    pub(super) data: Vec<u8>,
    pub(super) fixups: Vec<Fixup<'a>>,
    pub(super) symbols: FxHashMap<&'a str, Definition<'a>>,
    pub(super) kernels: FxHashMap<&'a str, Settings<'a>>,
    section: Section,
    /// It describes the next function.
    config: Vec<&'a str>,
    linked_lds: u64,
}

impl<'a> Listing<'a> {
    pub(super) fn read(text: &'a str) -> Result<Self, Skip> {
        let mut listing = Self::default();
        let mut lines = text.lines().map(without_comment).filter(|line| !line.is_empty());
        while let Some(line) = lines.next() {
            if line == ".amdgpu_metadata" {
                lines.find(|&line| line == ".end_amdgpu_metadata");
            } else if let Some(name) = line.strip_prefix(".amdhsa_kernel ") {
                let block = lines.by_ref().take_while(|&line| line != ".end_amdhsa_kernel");
                let settings = block.filter_map(|line| line.strip_prefix(".amdhsa_")?.split_once(' '));
                listing.kernels.insert(name.trim_matches('"'), Settings::Hsa(settings.collect()));
            } else {
                listing.line(line).ok_or_else(|| Skip(format!("the directive `{line}`")))?;
            }
        }
        Ok(listing)
    }

    fn line(&mut self, line: &'a str) -> Option<()> {
        let (word, rest) = split_name(line);
        let rest = rest.trim_start();
        if let Some(rest) = rest.strip_prefix(':') {
            self.label(word);
            return if rest.is_empty() { Some(()) } else { self.line(rest.trim_start()) };
        }
        if let Some(value) = rest.strip_prefix('=') {
            self.symbols.insert(word, Definition::Expression(value));
        } else if word.starts_with('.') {
            self.directive(line, word, rest)?;
        } else if self.section == Section::Code {
            self.instructions.push(line);
        }
        Some(())
    }

    fn label(&mut self, name: &'a str) {
        let address = match self.section {
            Section::Code => CODE + INSTRUCTION_BYTES * self.instructions.len() as u64,
            Section::Data => DATA + self.data.len() as u64,
            Section::Config | Section::Ignored => return,
        };
        self.symbols.insert(name, Definition::Address(address));
        if self.section == Section::Code && !self.config.is_empty() {
            self.kernels.insert(name, Settings::Plain(std::mem::take(&mut self.config)));
        }
    }

    fn directive(&mut self, line: &'a str, directive: &str, operands: &'a str) -> Option<()> {
        let (name, rest) = split_name(operands);
        let rest = rest.trim_start_matches([',', ' ']);
        let mut numbers = rest.split(',').map(|text| number(text.trim()).and_then(|value| u32::try_from(value).ok()));
        match (directive, self.section) {
            (".text" | ".data" | ".bss" | ".rodata", _) => self.section = section(directive, ""),
            (".section", _) => self.section = section(name, rest),
            (".set" | ".equ", _) => drop(self.symbols.insert(name, Definition::Expression(rest))),
            (".comm" | ".lcomm", _) => {
                let size = numbers.next()??;
                // On this target the alignment is a power of two's exponent.
                self.align(1usize.checked_shl(numbers.next().unwrap_or(Some(0))?)?)?;
                self.symbols.insert(name, Definition::Address(DATA + self.data.len() as u64));
                self.fill(size as usize, 0)?;
            }
            (".amdgpu_lds", _) => {
                self.symbols.insert(name, Definition::Address(LINKED_LDS + self.linked_lds));
                self.linked_lds += u64::from(numbers.next()??).max(1).next_multiple_of(LINKED_LDS_STRIDE);
            }
            (".long", Section::Config) => self.config.push(operands),
            (_, Section::Data) => self.data_directive(directive, operands)?,
            // An encoded instruction, which must not be stepped over.
            (".byte" | ".short" | ".long" | ".quad", Section::Code) => self.instructions.push(line),
            _ => {}
        }
        Some(())
    }

    fn data_directive(&mut self, directive: &str, operands: &'a str) -> Option<()> {
        let mut numbers = operands.split(',').map(|text| usize::try_from(number(text.trim())?).ok());
        match directive {
            ".byte" => self.integers(1, operands),
            ".short" => self.integers(2, operands),
            ".long" => self.integers(4, operands),
            ".quad" => self.integers(8, operands),
            ".zero" | ".space" => self.fill(numbers.next()??, numbers.next().unwrap_or(Some(0))? as u8)?,
            ".p2align" => self.align(1usize.checked_shl(numbers.next()?? as u32)?)?,
            ".ascii" | ".asciz" => {
                self.string(operands.strip_prefix('"')?.strip_suffix('"')?.as_bytes())?;
                self.data.extend((directive == ".asciz").then_some(0));
            }
            ".fill" | ".octa" | ".incbin" | ".base64" => return None,
            _ => {}
        }
        Some(())
    }

    fn integers(&mut self, size: usize, operands: &'a str) {
        for value in operands.split(',') {
            let constant = evaluate(value, &mut |_, _, _| None);
            if constant.is_none() {
                self.fixups.push(Fixup { offset: self.data.len(), size, value });
            }
            self.data.extend(&constant.unwrap_or(0).to_le_bytes()[..size]);
        }
    }

    fn string(&mut self, mut text: &[u8]) -> Option<()> {
        while !text.is_empty() {
            let (byte, length) = match *text {
                [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', ..] => {
                    ((a & 7) << 6 | (b & 7) << 3 | c & 7, 4)
                }
                [b'\\', letter, ..] => (b"\x08\x0c\n\r\t\"\\"[b"bfnrt\"\\".iter().position(|&c| c == letter)?], 2),
                _ => (text[0], 1),
            };
            self.data.push(byte);
            text = &text[length..];
        }
        Some(())
    }

    fn align(&mut self, bytes: usize) -> Option<()> {
        self.fill(self.data.len().checked_next_multiple_of(bytes)? - self.data.len(), 0)
    }

    fn fill(&mut self, count: usize, byte: u8) -> Option<()> {
        let length = self.data.len().checked_add(count).filter(|&length| length <= MAX_DATA)?;
        self.data.resize(length, byte);
        Some(())
    }
}

fn section(name: &str, flags: &str) -> Section {
    let flags = flags.split('"').nth(1).unwrap_or_default();
    match name {
        ".AMDGPU.config" => Section::Config,
        _ if name.starts_with(".text") || flags.contains('x') => Section::Code,
        _ if [".AMDGPU", ".note", ".debug"].iter().any(|prefix| name.starts_with(prefix)) => Section::Ignored,
        ".data" | ".bss" | ".rodata" => Section::Data,
        _ if flags.contains('a') => Section::Data,
        _ => Section::Ignored,
    }
}

fn without_comment(line: &str) -> &str {
    let (mut quoted, mut escaped) = (false, false);
    let end = line.bytes().position(|byte| {
        quoted ^= byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        byte == b';' && !quoted
    });
    line[..end.unwrap_or(line.len())].trim()
}
