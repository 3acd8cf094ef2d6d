//! The `target datalayout` string.

use std::fmt;
use std::str::FromStr;

use crate::Align;
use crate::target_layouts::default_string;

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
    pub program_address_space: u32,
    pub alloca_address_space: u32,
    pub globals_address_space: u32,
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
            program_address_space: 0,
            alloca_address_space: 0,
            globals_address_space: 0,
            pointers: vec![(0, PointerSpec { bits: 64, index_bits: 64, align: natural(64).1 })],
            ints: vec![
                natural(8),
                natural(16),
                natural(32),
                (64, Alignments { abi: Align::natural(32), preferred: Align::natural(64) }),
            ],
            floats: Vec::new(),
            vectors: Vec::new(),
            aggregate: Alignments { abi: Align::ONE, preferred: Align::natural(64) },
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
        match spec.split_at_checked(1)? {
            (order @ ("e" | "E"), "") => self.big_endian = order == "E",
            ("P", space) => self.program_address_space = space.parse().ok()?,
            ("A", space) => self.alloca_address_space = space.parse().ok()?,
            ("G", space) => self.globals_address_space = space.parse().ok()?,
            // These bear on no type's layout: mangling, the stack's alignment, native widths, non-integral address
            // spaces, the alignment of function pointers, and a retired rule for stack objects.
            ("m", ":e" | ":l" | ":m" | ":o" | ":w" | ":x" | ":a") | ("F" | "s", _) => {}
            ("S", bits) => _ = bits.parse::<u64>().ok()?,
            ("n", list) => _ = numbers(list.strip_prefix("i:").unwrap_or(list))?,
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

fn find<T: Copy>(rules: &[(u32, T)], key: u32) -> Option<T> {
    rules.iter().find_map(|&(known, rule)| (known == key).then_some(rule))
}

fn set<T>(rules: &mut Vec<(u32, T)>, key: u32, rule: T) {
    match rules.binary_search_by_key(&key, |&(known, _)| known) {
        Ok(index) => rules[index].1 = rule,
        Err(index) => rules.insert(index, (key, rule)),
    }
}
