//! Splits a line into its mnemonic, operands and modifiers.

use super::number::Type;
use super::operand::{Operand, Registers, Source};

/// Modifiers without a value.
const FLAGS: [&str; 9] = ["offen", "idxen", "addr64", "glc", "slc", "clamp", "gds", "lds", "tfe"];
/// Fields in parentheses, such as `vmcnt(0)`.
const FIELDS: [&str; 5] = ["vmcnt", "lgkmcnt", "expcnt", "hwreg", "gpr_idx"];

pub(super) struct Syntax<'a> {
    /// Without the suffix that picks an encoding.
    pub(super) mnemonic: &'a str,
    pub(super) operands: Vec<Operand>,
    /// Those that no decoder has taken yet, with their values.
    modifiers: Vec<(&'a str, &'a str)>,
}

impl<'a> Syntax<'a> {
    pub(super) fn parse(text: &'a str, evaluate: &mut dyn FnMut(&str) -> Option<i64>) -> Option<Self> {
        let (mut depth, mut quoted) = (0, false);
        let words = text.split(|c| {
            depth += i32::from(matches!(c, '(' | '[')) - i32::from(matches!(c, ')' | ']'));
            quoted ^= c == '"';
            depth == 0 && !quoted && matches!(c, ' ' | '\t' | ',')
        });
        let mut words = words.filter(|word| !word.is_empty() && *word != "&");
        let mnemonic = words.next()?;
        let mnemonic = ["_e32", "_e64", "_sdwa"].iter().find_map(|end| mnemonic.strip_suffix(end)).unwrap_or(mnemonic);
        let mut syntax = Self { mnemonic, operands: Vec::new(), modifiers: Vec::new() };
        for word in words {
            let (name, rest) = word.split_at(word.find([':', '(', '[', '"']).unwrap_or(word.len()));
            if rest.starts_with(':') || FLAGS.contains(&word) || FIELDS.contains(&name) {
                syntax.modifiers.push((name, rest.trim_matches([':', '(', ')', '[', ']'])));
            } else {
                syntax.operands.push(Operand::parse(word, evaluate)?);
            }
        }
        Some(syntax)
    }

    /// Whether every modifier was taken. One that was not would change the meaning in an unknown way.
    pub(super) fn is_understood(&self) -> bool {
        self.modifiers.is_empty()
    }

    pub(super) fn take(&mut self, name: &str) -> Option<&'a str> {
        let index = self.modifiers.iter().position(|&(found, _)| found == name)?;
        Some(self.modifiers.swap_remove(index).1)
    }

    pub(super) fn flag(&mut self, name: &str) -> bool {
        self.take(name).is_some()
    }

    /// A modifier's number. `None` if it is malformed.
    pub(super) fn number_or(&mut self, name: &str, default: i64) -> Option<i64> {
        self.take(name).map_or(Some(default), |text| match text.split_once("0x") {
            Some((sign, digits)) => i64::from_str_radix(&format!("{sign}{digits}"), 16).ok(),
            None => text.parse().ok(),
        })
    }

    /// A modifier such as `op_sel:[0,1]`.
    pub(super) fn bits_or(&mut self, name: &str, default: bool) -> [bool; 4] {
        let mut bits = self.take(name).into_iter().flat_map(|list| list.split(','));
        std::array::from_fn(|_| bits.next().map_or(default, |bit| bit.trim() == "1"))
    }

    pub(super) fn registers(&self, index: usize) -> Option<Registers> {
        self.operands.get(index)?.registers()
    }

    /// An operand without modifiers.
    pub(super) fn source(&self, index: usize, ty: Type) -> Option<Source> {
        let operand = self.operands.get(index)?;
        (!operand.negate && !operand.absolute && !operand.sign_extend).then(|| operand.source(ty))
    }
}
