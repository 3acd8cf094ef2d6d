//! The `target datalayout` string, and each target's default.

use std::fmt;
use std::str::FromStr;

/// An alignment: a power of two, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Align(u8);

impl Align {
    pub const ONE: Self = Self(0);

    /// `None` unless `bytes` is a power of two.
    pub fn new(bytes: u64) -> Option<Self> {
        bytes.is_power_of_two().then(|| Self(bytes.trailing_zeros() as u8))
    }

    /// The least alignment that is no smaller than a value of this many bits.
    pub fn natural(bits: u64) -> Self {
        Self(bits.div_ceil(8).next_power_of_two().trailing_zeros() as u8)
    }

    /// The alignment in bytes.
    pub fn bytes(self) -> u64 {
        1 << self.0
    }

    /// The number of low address bits that are zero.
    pub fn log2(self) -> u32 {
        self.0.into()
    }
}

/// How symbols and private labels are spelled in assembly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mangling {
    None,
    Elf,
    Goff,
    Mips,
    MachO,
    WindowsCoff,
    WindowsX86Coff,
    XCoff,
}

/// A part of a data layout string that makes no sense.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("malformed data layout specification '{0}'")]
pub struct DataLayoutError(pub String);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Alignments {
    pub(crate) abi: Align,
    pub(crate) preferred: Align,
}

impl Alignments {
    pub(crate) fn both(align: Align) -> Self {
        Self { abi: align, preferred: align }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct PointerSpec {
    bits: u32,
    index_bits: u32,
    align: Alignments,
}

/// The rules of a `target datalayout` string. [`Layouts`](crate::Layouts) applies them to a module's types.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DataLayout {
    text: String,
    pub big_endian: bool,
    pub mangling: Mangling,
    pub stack_align: Option<Align>,
    pub program_address_space: u32,
    pub alloca_address_space: u32,
    pub globals_address_space: u32,
    pub native_int_bits: Vec<u32>,
    pub non_integral_address_spaces: Vec<u32>,
    /// These four are sorted by their key: the address space or the width.
    pointers: Vec<(u32, PointerSpec)>,
    ints: Vec<(u32, Alignments)>,
    floats: Vec<(u32, Alignments)>,
    vectors: Vec<(u32, Alignments)>,
    pub(crate) aggregate: Alignments,
}

/// The layout of the empty string.
impl Default for DataLayout {
    fn default() -> Self {
        let natural = |bits: u32| (bits, Alignments::both(Align::natural(bits.into())));
        Self {
            text: String::new(),
            big_endian: false,
            mangling: Mangling::None,
            stack_align: None,
            program_address_space: 0,
            alloca_address_space: 0,
            globals_address_space: 0,
            native_int_bits: Vec::new(),
            non_integral_address_spaces: Vec::new(),
            pointers: vec![(0, PointerSpec { bits: 64, index_bits: 64, align: natural(64).1 })],
            ints: vec![natural(8), natural(16), natural(32), (64, Alignments { abi: Align(2), preferred: Align(3) })],
            floats: Vec::new(),
            vectors: Vec::new(),
            aggregate: Alignments { abi: Align::ONE, preferred: Align(3) },
        }
    }
}

impl FromStr for DataLayout {
    type Err = DataLayoutError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut layout = Self { text: text.to_owned(), ..Self::default() };
        for spec in text.split_terminator('-') {
            layout.apply(spec).ok_or_else(|| DataLayoutError(spec.to_owned()))?;
        }
        Ok(layout)
    }
}

/// The string that it was read from.
impl fmt::Display for DataLayout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl DataLayout {
    /// The layout that llc 22 uses for a triple (or a bare architecture) of one of litdiff's target families.
    pub fn for_triple(triple: &str) -> Option<Self> {
        default_string(triple)?.parse().ok()
    }

    /// The width of a pointer.
    pub fn pointer_bits(&self, address_space: u32) -> u32 {
        self.pointer(address_space).bits
    }

    /// The width in which `getelementptr` computes.
    pub fn index_bits(&self, address_space: u32) -> u32 {
        self.pointer(address_space).index_bits
    }

    fn pointer(&self, address_space: u32) -> PointerSpec {
        find(&self.pointers, address_space).unwrap_or(self.pointers[0].1)
    }

    pub(crate) fn pointer_align(&self, address_space: u32) -> Alignments {
        self.pointer(address_space).align
    }

    /// That of the next wider integer with a rule, or else of the widest.
    pub(crate) fn int_align(&self, bits: u32) -> Alignments {
        self.ints[self.ints.partition_point(|&(width, _)| width < bits).min(self.ints.len() - 1)].1
    }

    pub(crate) fn float_align(&self, bits: u32) -> Alignments {
        find(&self.floats, bits).unwrap_or(Alignments::both(Align::natural(bits.into())))
    }

    pub(crate) fn vector_align(&self, bits: u64) -> Alignments {
        let rule = u32::try_from(bits).ok().and_then(|bits| find(&self.vectors, bits));
        rule.unwrap_or(Alignments::both(Align::natural(bits)))
    }

    fn apply(&mut self, spec: &str) -> Option<()> {
        if let Some(spaces) = spec.strip_prefix("ni:") {
            self.non_integral_address_spaces.extend(numbers(spaces)?);
            return Some(());
        }
        match spec.split_at_checked(1)? {
            (order @ ("e" | "E"), "") => self.big_endian = order == "E",
            ("m", style) => self.mangling = mangling(style)?,
            ("S", bits) => self.stack_align = Align::new(bits.parse::<u64>().ok()? / 8),
            ("P", space) => self.program_address_space = space.parse().ok()?,
            ("A", space) => self.alloca_address_space = space.parse().ok()?,
            ("G", space) => self.globals_address_space = space.parse().ok()?,
            ("n", widths) => self.native_int_bits = numbers(widths)?,
            // The alignment of function pointers, and a retired rule for stack objects.
            ("F" | "s", _) => {}
            ("a", rest) => self.aggregate = alignments(&numbers(rest.split_once(':')?.1)?)?,
            ("p", rest) => self.apply_pointer(rest.trim_start_matches(['u', 'e']))?,
            ("i", rest) => apply_sized(&mut self.ints, rest)?,
            ("f", rest) => apply_sized(&mut self.floats, rest)?,
            ("v", rest) => apply_sized(&mut self.vectors, rest)?,
            _ => return None,
        }
        Some(())
    }

    fn apply_pointer(&mut self, spec: &str) -> Option<()> {
        let (space, rest) = spec.split_once(':')?;
        let space = if space.is_empty() { 0 } else { space.parse().ok()? };
        let fields = numbers(rest).filter(|fields| (2..=4).contains(&fields.len()) && !fields.contains(&0))?;
        let align = alignments(&fields[1..fields.len().min(3)])?;
        let index_bits = *fields.get(3).unwrap_or(&fields[0]);
        set(&mut self.pointers, space, PointerSpec { bits: fields[0], index_bits, align });
        (index_bits <= fields[0]).then_some(())
    }
}

fn numbers(text: &str) -> Option<Vec<u32>> {
    text.split(':').map(|number| number.parse().ok().filter(|&number| number < 1 << 24)).collect()
}

fn alignments(bits: &[u32]) -> Option<Alignments> {
    let align = |bits: u32| if bits.is_multiple_of(8) { Align::new(u64::from(bits / 8).max(1)) } else { None };
    match *bits {
        [abi] => align(abi).map(Alignments::both),
        [abi, preferred] if abi <= preferred => Some(Alignments { abi: align(abi)?, preferred: align(preferred)? }),
        _ => None,
    }
}

fn apply_sized(rules: &mut Vec<(u32, Alignments)>, spec: &str) -> Option<()> {
    let fields = numbers(spec).filter(|fields| !fields.contains(&0))?;
    set(rules, fields[0], alignments(&fields[1..])?);
    Some(())
}

fn mangling(style: &str) -> Option<Mangling> {
    Some(match style {
        ":e" => Mangling::Elf,
        ":l" => Mangling::Goff,
        ":m" => Mangling::Mips,
        ":o" => Mangling::MachO,
        ":w" => Mangling::WindowsCoff,
        ":x" => Mangling::WindowsX86Coff,
        ":a" => Mangling::XCoff,
        _ => return None,
    })
}

fn find<T: Copy>(rules: &[(u32, T)], key: u32) -> Option<T> {
    rules.iter().find_map(|&(known, rule)| (known == key).then_some(rule))
}

fn set<T>(rules: &mut Vec<(u32, T)>, key: u32, rule: T) {
    match rules.binary_search_by_key(&key, |&(known, _)| known) {
        Ok(index) => rules[index].1 = rule,
        Err(index) => rules.insert(index, (key, rule)),
    }
}

fn default_string(triple: &str) -> Option<String> {
    const MIXED_POINTERS: &str = "p270:32:32-p271:32:32-p272:64:64";
    let (arch, system) = triple.split_once('-').unwrap_or((triple, ""));
    let mentions = |words: &[&str]| words.iter().any(|word| system.contains(word));
    let object = match () {
        () if system.ends_with("elf") => 'e',
        () if mentions(&["darwin", "macos", "ios", "tvos", "watchos", "macho"]) => 'o',
        () if mentions(&["windows", "win32", "mingw", "cygwin", "uefi"]) => 'w',
        () => 'e',
    };
    let narrow = if mentions(&["x32", "ilp32"]) || arch.ends_with("_32") { "p:32:32-" } else { "" };
    Some(match arch {
        "x86_64" | "x86-64" | "x86_64h" | "amd64" => {
            format!("e-m:{object}-{narrow}{MIXED_POINTERS}-i64:64-i128:128-f80:128-n8:16:32:64-S128")
        }
        "aarch64" | "aarch64_be" | "aarch64_32" | "arm64" | "arm64e" | "arm64ec" | "arm64_32" => {
            let order = if arch == "aarch64_be" { 'E' } else { 'e' };
            let small = match object {
                'e' => "i8:8:32-i16:16:32-",
                'w' => "p:64:64-i32:32-",
                _ => "",
            };
            format!("{order}-m:{object}-{narrow}{MIXED_POINTERS}-{small}i64:64-i128:128-n32:64-S128-Fn32")
        }
        "amdgcn" => "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-\
            p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-\
            v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
            .into(),
        "nvptx" => "e-p:32:32-p6:32:32-p7:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64".into(),
        "nvptx64" => "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64".into(),
        "s390x" | "systemz" => {
            let object = if mentions(&["zos"]) { "l-p1:32:32" } else { "e" };
            format!("E-m:{object}-i1:8:16-i8:8:16-i64:64-f128:64-v128:64-a:8:16-n32:64")
        }
        "sparc" => "E-m:e-p:32:32-i64:64-i128:128-f128:64-n32-S64".into(),
        "sparcel" => "e-m:e-p:32:32-i64:64-i128:128-f128:64-n32-S64".into(),
        "sparcv9" | "sparc64" => "E-m:e-i64:64-i128:128-n32:64-S128".into(),
        "hexagon" => "e-m:e-p:32:32:32-a:0-n16:32-i64:64:64-i32:32:32-i16:16:16-i1:8:8-f32:32:32-f64:64:64-\
            v32:32:32-v64:64:64-v512:512:512-v1024:1024:1024-v2048:2048:2048"
            .into(),
        _ => return None,
    })
}
