//! Inputs, drawn when the interpreter first needs them: arguments, memory and the results of stubs.
//!
//! A load of untouched memory draws a value of the loaded type, so a pointer in memory leads to a buffer as an
//! argument does.

mod numbers;
mod random;

use litdiff_ir::{Attr, AttrSet};
pub(crate) use numbers::CORNERS;
use numbers::Numbers;
pub(crate) use random::Random;
use rustc_hash::FxHashMap;

use crate::contract::{Kind, LeafType, Setup, Space};
use crate::facts::{Facts, Role};
use crate::memory::Place;
use crate::value::Bits;
use crate::value::format::Format;

/// Where a leaf of the input enters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Source {
    Argument { item: usize, index: usize, leaf: usize },
    Memory(Place),
    Stub { item: usize, call: usize, leaf: usize },
}

/// One leaf of the input.
#[derive(Clone, Debug)]
pub(crate) struct Draw {
    pub(crate) source: Source,
    pub(crate) ty: LeafType,
    pub(crate) lanes: Vec<Bits>,
    /// It was drawn as the address of a buffer.
    pub(crate) address: bool,
}

/// All that decides an input.
#[derive(Clone, Debug, Default)]
pub(crate) struct Recipe {
    pub(crate) seed: u64,
    /// The chance, in percent, that a leaf is made of small numbers. Those keep loops short and arithmetic exact.
    pub(crate) tameness: u64,
    /// Take numbers from the corners of their types. The first [`CORNERS`]² of these give two operands every pair.
    pub(crate) corner: Option<usize>,
    /// Variables hold their initializers, rather than inputs.
    pub(crate) initialized: bool,
    /// Run the machine's whole work group.
    pub(crate) whole_group: bool,
    /// Leaves that are given rather than drawn.
    pub(crate) fixed: FxHashMap<Source, Vec<Bits>>,
}

/// What a leaf should be like.
#[derive(Clone, Copy, Default)]
pub(crate) struct Wish<'a> {
    pub(crate) role: Role,
    pub(crate) attrs: Option<&'a AttrSet>,
    /// From `range` or `!range`: the first value, and the one after the last.
    pub(crate) range: Option<&'a (Bits, Bits)>,
    /// The value to take, if any will do.
    pub(crate) like: Option<&'a Bits>,
}

pub(crate) struct Inputs<'a> {
    pub(crate) recipe: &'a Recipe,
    setup: &'a Setup,
    facts: &'a Facts,
    pub(crate) draws: Vec<Draw>,
    /// The space and address of each buffer so far.
    buffers: Vec<(u32, u64)>,
}

impl<'a> Inputs<'a> {
    pub(crate) fn new(recipe: &'a Recipe, setup: &'a Setup, facts: &'a Facts) -> Self {
        Self { recipe, setup, facts, draws: Vec::new(), buffers: Vec::new() }
    }

    pub(crate) fn draw(&mut self, source: Source, ty: &LeafType, wish: Wish<'_>) -> &[Bits] {
        let random = &mut Random::new((self.recipe.seed, source));
        let space = match (ty.kind, wish.role) {
            (Kind::Pointer(space), _) => Some(space),
            // Of the integers that add up to an address, one must be the base. The same one is, for every item.
            (Kind::Int, Role::Address(space)) if ty.lane_bits >= 32 && self.is_base(source) => Some(space),
            _ => None,
        };
        let space = space.and_then(|number| self.setup.spaces.iter().find(|space| space.number == number));
        let drawn = match (space, wish.like) {
            (Some(space), _) => {
                (0..ty.lanes).map(|_| Bits::new(ty.lane_bits, self.pointer(random, space, wish).into())).collect()
            }
            (_, Some(like)) => vec![like.clone()],
            _ => self.numbers(random, ty, wish),
        };
        let fits = |lanes: &&Vec<Bits>| lanes.len() == ty.lanes as usize && lanes[0].width() == ty.lane_bits;
        let lanes = self.recipe.fixed.get(&source).filter(fits).cloned().unwrap_or(drawn);
        self.draws.push(Draw { source, ty: *ty, lanes, address: space.is_some() });
        &self.draws[self.draws.len() - 1].lanes
    }

    fn is_base(&self, source: Source) -> bool {
        let index = if let Source::Argument { index, .. } = source { index } else { usize::MAX };
        Random::new((self.recipe.seed, index)).percent(60)
    }

    fn numbers(&self, random: &mut Random, ty: &LeafType, wish: Wish<'_>) -> Vec<Bits> {
        if let (Some(corner), Role::Data | Role::Compared, None) = (self.recipe.corner, wish.role, wish.range) {
            let before = self.draws.iter().rev().take(64).filter(|draw| !draw.address).count();
            let lane = |lane| numbers::corner(ty, corner + lane + before * (corner / CORNERS));
            return (0..ty.lanes as usize).map(lane).collect();
        }
        let recent = &self.draws[self.draws.len().saturating_sub(4)..];
        let earlier = random.pick(recent).filter(|draw| !draw.address).map(|draw| &draw.lanes[..]);
        let limit = match wish.role {
            Role::Below(limit) if random.percent(85) => Some(limit),
            Role::Address(_) if random.percent(90) => Some(1024),
            _ => random.percent(self.recipe.tameness).then(|| random.one_of([3, 3, 9, 9, 40])),
        };
        let lane = |random: &mut Random, index: usize| {
            let earlier = earlier.map(|lanes| &lanes[index % lanes.len()]);
            let bits = self.number(Numbers { random, facts: self.facts, earlier }, ty, limit, wish.role);
            wish.range.map_or(bits.clone(), |range| into_range(bits, range))
        };
        let count = ty.lanes as usize;
        let twin = earlier.filter(|lanes| lanes.len() == count && lanes[0].width() == ty.lane_bits);
        let mut lanes = match (random.below(10), twin) {
            _ if count == 1 => return vec![lane(random, 0)],
            (0..2, _) => vec![lane(random, 0); count],
            (2, Some(twin)) if limit.is_none() && wish.range.is_none() && ty.kind == Kind::Int => twin.to_vec(),
            _ => return (0..count).map(|index| lane(random, index)).collect(),
        };
        if random.percent(50) {
            let index = random.below(count as u64) as usize;
            lanes[index] = lane(random, index);
        }
        lanes
    }

    fn number(&self, mut numbers: Numbers<'_>, ty: &LeafType, limit: Option<u64>, role: Role) -> Bits {
        let format = if let Kind::Float(ty) = ty.kind { Format::new(ty) } else { None };
        let random = &mut *numbers.random;
        let Some(limit) = limit else {
            return match format {
                Some(format) => Bits::new(ty.lane_bits, numbers.float(format)),
                None => numbers.integer(ty.lane_bits),
            };
        };
        let small = if random.percent(15) { random.one_of([0, limit - 1]) } else { random.below(limit) } as i64;
        match (format, role) {
            (Some(format), _) => {
                let magnitude = if small == 0 && random.percent(85) { 1.0 } else { small as f64 };
                Bits::new(ty.lane_bits, format.nearest(if random.percent(30) { -magnitude } else { magnitude }))
            }
            (_, Role::Address(_)) => Bits::signed(ty.lane_bits, small & !15),
            _ => Bits::signed(ty.lane_bits, small),
        }
    }

    fn pointer(&mut self, random: &mut Random, space: &Space, wish: Wish<'_>) -> u64 {
        let plain = wish.attrs.is_none_or(|attrs| attrs.0.is_empty());
        let alone = !self.recipe.whole_group;
        let earlier = random.pick(&self.buffers).filter(|&&(number, _)| number == space.number);
        match (wish.role, self.setup.spare_stub, earlier) {
            (Role::Callee, Some(stub), _) => return stub,
            (Role::Compared, ..) if plain && random.percent(15) => return 0,
            (_, _, Some(&(_, address))) if self.facts.may_alias && plain && alone && random.percent(12) => {
                return address.wrapping_add_signed(random.one_of([0, 0, 0, 4, 8, -8, 16]));
            }
            _ => {}
        }
        // Reversing the bits of a count puts each buffer as far as can be from those before it.
        let size = space.buffers.end - space.buffers.start;
        let spread = (u128::from((self.buffers.len() as u64).reverse_bits()) * u128::from(size / 4 * 3)) >> 64;
        let (align, jitter) = if size >> 20 == 0 { (64, 0) } else { (256, random.below(4096)) };
        let align = wish.attrs.and_then(|attrs| attrs.int(Attr::Align)).unwrap_or(1).max(align);
        let address = (space.buffers.start + size / 8 + spread as u64 + jitter).next_multiple_of(align);
        let skew = if plain && alone && random.percent(20) { random.below(32) } else { 0 };
        self.buffers.push((space.number, address + skew));
        address + skew
    }
}

fn into_range(bits: Bits, (low, high): &(Bits, Bits)) -> Bits {
    let span = high.sub(low);
    if span.is_zero() || low.width() != bits.width() { bits } else { low.add(&bits.sub(low).urem(&span)) }
}
