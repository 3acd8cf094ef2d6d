//! Where a module's variables and functions lie, and how generic addresses reach each state space.

use std::ops::Range;

use litdiff_oracle::contract;
use rustc_hash::FxHashMap;

use super::float;
use super::parse::number;
use super::syntax::{Module, Operand, Space, Type, Variable};
use crate::Skip;

/// The address of the stub for function pointers. The module's functions follow it.
pub(super) const SPARE_STUB: u64 = 0x0100_0000;
const FUNCTION_STRIDE: u64 = 16;
/// In every space.
const VARIABLES: Range<u64> = 0x0200_0000..0x0800_0000;
/// In local memory.
pub(super) const STACK: Range<u64> = 0x0800_0000..0x0880_0000;
const SMALL_BUFFERS: Range<u64> = 0x1_0000..0x0100_0000;
/// What `name[]` is given.
const UNSIZED_BYTES: u64 = 1 << 16;

pub(super) struct Placed {
    pub(super) space: Space,
    pub(super) address: u64,
    pub(super) size: u64,
    /// The start of its initial contents; the rest is zero. `None` if they could not be worked out.
    pub(super) bytes: Option<Vec<u8>>,
}

pub(super) struct Image<'a> {
    pub(super) module: Module<'a>,
    wide: bool,
    /// In order of address.
    pub(super) variables: Vec<Placed>,
    variable_names: FxHashMap<&'a str, usize>,
    function_names: FxHashMap<&'a str, usize>,
}

impl<'a> Image<'a> {
    /// `wide` is for 64-bit generic addresses.
    pub(super) fn new(module: Module<'a>, wide: bool) -> Result<Self, Skip> {
        // A definition follows its declarations, and so replaces them.
        let mut function_names: FxHashMap<_, _> =
            module.functions.iter().map(|function| function.name).zip(0..).collect();
        for (alias, target) in &module.aliases {
            function_names.extend(function_names.get(target).map(|&index| (*alias, index)));
        }
        let variable_names = module.variables.iter().map(|variable| variable.name).zip(0..).collect();
        let mut end = VARIABLES.start;
        let place = |variable: &Variable<'_>| {
            let size = variable.count.map_or(UNSIZED_BYTES, |count| count * variable.ty.bytes());
            let address = end.next_multiple_of(variable.align.max(16));
            end = (address + size + 16).min(VARIABLES.end);
            Placed { space: variable.space, address, size, bytes: None }
        };
        let variables = module.variables.iter().map(place).collect();
        if end == VARIABLES.end {
            return Err(Skip::new("the variables are too large for the PTX simulator"));
        }
        let mut image = Self { module, wide, variables, variable_names, function_names };
        for index in 0..image.variables.len() {
            image.variables[index].bytes = image.initial_bytes(&image.module.variables[index]);
        }
        Ok(image)
    }

    fn initial_bytes(&self, variable: &Variable<'_>) -> Option<Vec<u8>> {
        let values =
            variable.initializer.iter().map(|value| self.constant(value, variable.ty)).collect::<Option<Vec<_>>>()?;
        Some(
            values
                .iter()
                .flat_map(|value| value.to_le_bytes().into_iter().take(variable.ty.bytes() as usize))
                .collect(),
        )
    }

    /// The value of an operand that does not depend on the thread.
    pub(super) fn constant(&self, operand: &Operand<'_>, ty: Type) -> Option<u128> {
        match *operand {
            Operand::Integer(value) => Some(value),
            Operand::Float(bits, width) => float::literal(bits, width, ty),
            Operand::Name(name) => {
                let function = || self.function(name).map(Self::function_address);
                self.variable(name).map(|variable| variable.address).or_else(function).map(u128::from)
            }
            Operand::Offset(ref base, offset) => Some(self.constant(base, ty)?.wrapping_add(offset)),
            Operand::Apply("generic", ref name) => {
                let Operand::Name(variable) = **name else { return None };
                let base = self.variable(variable).map_or(0, |variable| self.window(variable.space));
                Some(self.constant(name, ty)? + u128::from(base))
            }
            Operand::Apply(mask, ref address) => {
                let mask = number(mask)?;
                (self.constant(address, ty)? & mask).checked_shr(mask.trailing_zeros())
            }
            _ => None,
        }
    }

    pub(super) fn variable(&self, name: &str) -> Option<&Placed> {
        self.variable_names.get(name).map(|&index| &self.variables[index])
    }

    pub(super) fn function(&self, name: &str) -> Option<usize> {
        self.function_names.get(name).copied()
    }

    pub(super) fn function_address(index: usize) -> u64 {
        SPARE_STUB + FUNCTION_STRIDE * (index as u64 + 1)
    }

    pub(super) fn function_at(&self, address: u64) -> Option<usize> {
        let index = (address.checked_sub(SPARE_STUB)? / FUNCTION_STRIDE).checked_sub(1)? as usize;
        (index < self.module.functions.len() && Self::function_address(index) == address).then_some(index)
    }

    /// The generic address of a space's first byte. No two spaces agree, so a missing `cvta` shows.
    pub(super) fn window(&self, space: Space) -> u64 {
        match space {
            Space::Global => 0,
            _ => (space as u64 + 8) << if self.wide { 40 } else { 28 },
        }
    }

    /// The space and address that a generic address stands for.
    pub(super) fn specific(&self, address: u64) -> (Space, u64) {
        let inside = |space| Some((space, address.checked_sub(self.window(space))?));
        [Space::Local, Space::Const, Space::Shared].into_iter().find_map(inside).unwrap_or((Space::Global, address))
    }

    /// The IR's address spaces. Higher windows come first, since with 32 bits each is within 4 GiB of the next.
    pub(super) fn spaces(&self) -> Vec<contract::Space> {
        let global = if self.wide { 0x10_8000_0000..0x11_8000_0000 } else { 0x1000_0000..0xb000_0000 };
        let describe = |(number, space): (u32, Space)| contract::Space {
            number,
            memory: space as u32,
            buffers: if space == Space::Global { global.clone() } else { SMALL_BUFFERS },
            generic_base: self.window(space),
            null: 0,
            per_item: space == Space::Local,
        };
        let spaces = [
            (5, Space::Local),
            (101, Space::Local),
            (4, Space::Const),
            (3, Space::Shared),
            (1, Space::Global),
            (0, Space::Global),
        ];
        spaces.map(describe).into()
    }
}
