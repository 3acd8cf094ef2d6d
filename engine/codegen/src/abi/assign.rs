//! Gives each part of a signature its register or its place on the stack.

use smallvec::{SmallVec, smallvec};

use super::parts::Cutter;
use super::{Convention, Item, ItemKind, ResultPointer, Signature, Variadic, Wide};
use crate::Ty;
use crate::legalize::Legality;
use crate::mir::Unit;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    Register(Unit),
    /// The upper or the lower half of a general register, which another part may share.
    Half(Unit, bool),
    /// So many bytes into the arguments.
    Stack(u32),
}

pub(super) type Parts = SmallVec<[(Ty, Place); 2]>;

#[derive(Clone, PartialEq)]
pub(super) enum Returned {
    InRegisters(Parts),
    /// At an address that is passed there.
    InMemory(Place),
}

pub(super) struct Assignment {
    /// A `byval` parameter has one part: where its copy starts, or the address of that.
    pub(super) params: Vec<Parts>,
    pub(super) result: Returned,
    /// How many general, float and vector registers the parameters use up.
    pub(super) used: [usize; 3],
    /// The offset at which they end.
    pub(super) end: u32,
    pub(super) uses_stack: bool,
}

pub(super) fn assign(convention: &Convention, legality: &dyn Legality, signature: &Signature) -> Assignment {
    let assigner = |is_result| Assigner {
        convention,
        legality,
        is_result,
        is_variadic: signature.is_variadic && !is_result,
        word: legality.pointer_type(),
        used: [0; 3],
        end: convention.stack_start,
        uses_stack: false,
    };
    let (mut arguments, mut results) = (assigner(false), assigner(true));
    let (parts, cutter) = (results.item(&signature.result), results.cutter(&signature.result));
    let result = match results.uses_stack || signature.result.leaves.iter().any(|leaf| cutter.is_by_reference(leaf.0)) {
        false => Returned::InRegisters(parts),
        true => Returned::InMemory(arguments.result_pointer()),
    };
    let params = signature.params.iter().map(|param| arguments.item(param)).collect();
    let Assigner { used, end, uses_stack, word, .. } = arguments;
    Assignment { params, result, used, end: end.next_multiple_of(word.bytes()), uses_stack }
}

struct Assigner<'a> {
    convention: &'a Convention,
    legality: &'a dyn Legality,
    is_result: bool,
    is_variadic: bool,
    word: Ty,
    used: [usize; 3],
    end: u32,
    uses_stack: bool,
}

impl<'a> Assigner<'a> {
    fn cutter(&self, item: &Item) -> Cutter<'a> {
        Cutter::new(self.convention, self.legality, item, self.is_result)
    }

    fn result_pointer(&mut self) -> Place {
        match self.convention.result_pointer {
            ResultPointer::FirstArgument => self.place(self.word),
            ResultPointer::Register(unit) => Place::Register(unit),
            ResultPointer::OnStack => {
                self.uses_stack = true;
                Place::Stack(0)
            }
        }
    }

    fn item(&mut self, item: &Item) -> Parts {
        let (cutter, word) = (self.cutter(item), self.word.bytes());
        let types = || item.leaves.iter().flat_map(move |&(leaf, _)| cutter.types(leaf));
        match item.kind {
            ItemKind::ResultPointer(_) => smallvec![(self.word, self.result_pointer())],
            ItemKind::ByValue { size, align } if self.convention.copies_byval => {
                let is_packed = self.convention.wide_values == Wide::DoubleWords;
                let (least_size, least_align) = if is_packed { (2 * word, 1) } else { (word, word) };
                smallvec![(self.word, self.on_stack(size.max(least_size), align.max(least_align)))]
            }
            ItemKind::Array(align)
                if self.convention.keeps_arrays_together
                    && let Some(first) = types().next()
                    && types().count() > self.left(first) =>
            {
                self.used[self.bank(first).0] += self.left(first);
                self.on_stack(0, align.max(word));
                types().map(|ty| (ty, self.on_stack(ty.bytes(), 1))).collect()
            }
            _ if let [(leaf, _)] = item.leaves[..] => self.leaf(item, leaf),
            _ if item.leaves.is_empty() => Parts::new(),
            _ => item.leaves.iter().flat_map(|&(leaf, _)| self.leaf(item, leaf)).collect(),
        }
    }

    fn leaf(&mut self, item: &Item, leaf: Ty) -> Parts {
        let (types, word) = (self.cutter(item).types(leaf), self.word);
        if self.convention.shadows_stack {
            if types.len() > 1 && !self.is_result {
                self.end = self.end.next_multiple_of(2 * word.bytes());
            }
            let is_packed = leaf.bits() == 32 && (item.is_packed || self.is_result && leaf.is_float());
            return types.iter().map(|&ty| (ty, self.by_position(ty, is_packed && ty.size() == 32))).collect();
        }
        if let [ty] = types[..]
            && !ty.is_vector()
            && !item.is_unnamed
            && leaf.bits() <= word.bits()
        {
            return Parts::from_buf_and_len([(ty, self.place(ty)); 2], 1);
        }
        let words = leaf.bits().div_ceil(word.bits()) as usize;
        let is_stacked = |ty: Ty| match self.convention.variadic {
            Variadic::OnStack => item.is_unnamed,
            Variadic::VectorsOnStack => item.is_unnamed && ty.is_vector(),
            Variadic::WideVectorsOnStack => self.is_variadic && ty.size() > 128,
            _ => false,
        };
        if let [padded] = types[..]
            && self.convention.stacks_short_vectors_in_a_word
            && padded.is_vector()
            && leaf.lanes() * padded.bits() <= word.bits()
            && (is_stacked(padded) || self.left(padded) == 0)
        {
            return smallvec![(padded.half(), self.in_slot(padded.half()))];
        }
        if is_stacked(types[0]) {
            return types.iter().map(|&ty| (ty, self.in_slot(ty))).collect();
        }
        if self.convention.wide_values == Wide::DoubleWords && types.len() > 1 {
            self.used[0] += (self.used[0] % 2).min(self.left(word));
        }
        if words < 2 || types[0] != word || !matches!(self.convention.wide_values, Wide::EvenPairs | Wide::WholePairs) {
            return types.iter().map(|&ty| (ty, self.place(ty))).collect();
        }
        let mut parts = Parts::new();
        for _ in 0..leaf.lanes() {
            let starts_on_stack = if self.convention.wide_values == Wide::EvenPairs {
                self.used[0] += (self.used[0] % 2).min(self.left(word));
                self.left(word) == 0
            } else {
                words == 2 && !leaf.is_vector() && self.left(word) < 2
            };
            if starts_on_stack {
                self.on_stack(0, 2 * word.bytes());
            }
            let mut next = || if starts_on_stack { self.on_stack(word.bytes(), 1) } else { self.place(word) };
            parts.extend((0..words).map(|_| (word, next())));
        }
        parts
    }

    /// The index into `used`, the registers, and how many of them a `ty` takes.
    fn bank(&self, ty: Ty) -> (usize, &'static [Unit], usize) {
        let registers = if self.is_result { self.convention.results } else { self.convention.arguments };
        if ty.is_vector() && !registers.vector.is_empty() {
            (2, registers.vector, 1)
        } else if ty.is_vector() || ty.is_float() {
            (1, registers.float, if registers.groups_floats { ty.size() as usize / 32 } else { 1 })
        } else {
            (0, registers.general, ty.size().div_ceil(self.word.size()) as usize)
        }
    }

    fn left(&self, ty: Ty) -> usize {
        let (bank, registers, _) = self.bank(ty);
        registers.len().saturating_sub(self.used[bank])
    }

    fn place(&mut self, ty: Ty) -> Place {
        if self.convention.shadows_stack {
            return self.by_position(ty, false);
        }
        let (bank, registers, count) = self.bank(ty);
        let first = self.used[bank].next_multiple_of(count);
        self.used[bank] = (first + count).min(registers.len());
        registers.get(first).map_or_else(|| self.in_slot(ty), |&unit| Place::Register(unit))
    }

    /// A packed value takes half a position.
    fn by_position(&mut self, ty: Ty, is_packed: bool) -> Place {
        let (word, used_stack) = (self.word.bytes(), self.uses_stack);
        let place = if is_packed { self.on_stack(ty.bytes(), 1) } else { self.in_slot(ty) };
        let (Place::Stack(offset), (bank, registers, _)) = (place, self.bank(ty)) else { return place };
        let Some(&unit) = registers.get(((offset - self.convention.stack_start) / word) as usize) else { return place };
        self.uses_stack = used_stack;
        match bank {
            0 if is_packed => Place::Half(unit, offset.is_multiple_of(word)),
            0 => Place::Register(unit),
            _ => Place::Register(unit.plus((offset % word / 4) as u8)),
        }
    }

    /// A value narrower than a word takes the low-order end of one.
    fn in_slot(&mut self, ty: Ty) -> Place {
        let (word, is_big) = (self.word.bytes(), self.legality.is_big_endian());
        let bytes = ty.bytes().max(word);
        let align = if is_big && !self.convention.shadows_stack { word } else { bytes };
        match self.on_stack(bytes, align) {
            Place::Stack(start) if is_big => Place::Stack(start + bytes - ty.bytes()),
            place => place,
        }
    }

    fn on_stack(&mut self, bytes: u32, align: u32) -> Place {
        let start = self.end.next_multiple_of(align);
        (self.end, self.uses_stack) = (start.saturating_add(bytes).min(1 << 30), true);
        Place::Stack(start)
    }
}
