//! A PTX module as the simulator runs it.

use rustc_hash::FxHashMap;

/// A state space. Parameters live in local memory, as they do once their address is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Space {
    Global = 0,
    Shared = 3,
    Const = 4,
    Local = 5,
}

impl Space {
    pub(super) fn named(name: &str) -> Option<Self> {
        Some(match name {
            "global" => Self::Global,
            "shared" | "shared::cta" => Self::Shared,
            "const" => Self::Const,
            "local" | "param" | "param::entry" | "param::func" => Self::Local,
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    /// Also untyped bits and predicates.
    Unsigned,
    Signed,
    Float,
    BFloat,
}

/// A type such as `.s32` or `.f16x2`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Type {
    pub(super) class: Class,
    /// Of one lane.
    pub(super) bits: u32,
    pub(super) lanes: u32,
}

impl Type {
    pub(super) const PREDICATE: Self = Self::unsigned(1);

    pub(super) const fn unsigned(bits: u32) -> Self {
        Self { class: Class::Unsigned, bits, lanes: 1 }
    }

    pub(super) fn named(name: &str) -> Option<Self> {
        let (name, lanes) = name.strip_suffix("x2").map_or((name, 1), |name| (name, 2));
        let (class, bits) = name.split_at(name.find(|c: char| c.is_ascii_digit()).unwrap_or(name.len()));
        let class = match class {
            "pred" => return Some(Self::PREDICATE),
            "b" | "u" => Class::Unsigned,
            "s" => Class::Signed,
            "f" => Class::Float,
            "bf" => Class::BFloat,
            _ => return None,
        };
        Some(Self { class, bits: bits.parse().ok().filter(|bits| (2..=128 / lanes).contains(bits))?, lanes })
    }

    pub(super) fn is_float(self) -> bool {
        matches!(self.class, Class::Float | Class::BFloat)
    }

    pub(super) fn width(self) -> u32 {
        self.bits * self.lanes
    }

    pub(super) fn bytes(self) -> u64 {
        self.width().div_ceil(8).next_power_of_two().into()
    }

    pub(super) fn lane(self) -> Self {
        Self { lanes: 1, ..self }
    }

    /// The low bits of `value`, extended as this type's sign says.
    pub(super) fn extend(self, value: u128) -> u128 {
        let spare = 128 - self.width();
        let signed = self.class == Class::Signed && self.lanes == 1;
        if signed { ((value << spare) as i128 >> spare) as u128 } else { value << spare >> spare }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Operand<'a> {
    Register(usize),
    /// `!%p`.
    Negated(usize),
    Integer(u128),
    /// `0f...` or `0d...`: the bits and their number.
    Float(u64, u32),
    /// A parameter or local variable, by its place in the frame.
    Slot(Slot),
    /// A label, a variable, a function or a special register.
    Name(&'a str),
    /// `a+4`, with or without brackets.
    Offset(Box<Operand<'a>>, u128),
    /// In braces or parentheses, or `p|q`.
    List(Vec<Operand<'a>>),
    /// `generic(a)`, or `0xFF00(a)` for one byte of an address.
    Apply(&'a str, Box<Operand<'a>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Slot {
    pub(super) offset: u64,
    /// As declared.
    pub(super) size: u64,
    /// The bytes that belong to it.
    pub(super) room: u64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Inst<'a> {
    /// With its suffixes.
    pub(super) name: &'a str,
    /// Empty if the statement could not be read.
    pub(super) opcode: &'a str,
    pub(super) modifiers: Vec<&'a str>,
    pub(super) types: Vec<Type>,
    pub(super) guard: Option<Operand<'a>>,
    pub(super) operands: Vec<Operand<'a>>,
}

impl Inst<'_> {
    pub(super) fn has(&self, modifier: &str) -> bool {
        self.modifiers.contains(&modifier)
    }

    /// Whether each modifier is one of the words of `known`.
    pub(super) fn only(&self, known: &str) -> bool {
        self.modifiers.iter().all(|modifier| known.split(' ').any(|word| word == *modifier))
    }

    pub(super) fn space(&self) -> Option<Space> {
        self.modifiers.iter().find_map(|modifier| Space::named(modifier))
    }
}

#[derive(Debug, Default)]
pub(super) struct Function<'a> {
    pub(super) name: &'a str,
    pub(super) kernel: bool,
    pub(super) defined: bool,
    pub(super) params: Vec<Slot>,
    pub(super) results: Vec<Slot>,
    pub(super) frame_size: u64,
    pub(super) frame_align: u64,
    /// The width of each.
    pub(super) registers: Vec<u32>,
    pub(super) body: Vec<Inst<'a>>,
    pub(super) labels: FxHashMap<&'a str, usize>,
    pub(super) branch_tables: FxHashMap<&'a str, Vec<&'a str>>,
    /// `.reqntid`, or else `.maxntid`.
    pub(super) threads: Option<[u32; 3]>,
}

#[derive(Debug)]
pub(super) struct Variable<'a> {
    pub(super) name: &'a str,
    pub(super) space: Space,
    pub(super) ty: Type,
    pub(super) align: u64,
    /// `None` for `name[]`.
    pub(super) count: Option<u64>,
    pub(super) initializer: Vec<Operand<'a>>,
}

#[derive(Debug, Default)]
pub(super) struct Module<'a> {
    pub(super) functions: Vec<Function<'a>>,
    pub(super) variables: Vec<Variable<'a>>,
    /// `.alias`: the new name and the function's.
    pub(super) aliases: Vec<(&'a str, &'a str)>,
}
