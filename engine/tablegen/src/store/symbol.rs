//! Interned names and strings.

use std::hash::BuildHasher;
use std::ops::Index;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Symbol(pub(crate) u32);

impl Symbol {
    const PARAMETER: u32 = 1 << 31;

    /// The variable's bit in a set of variables that may have false positives. Template parameters have bits of their
    /// own, so that substituting them passes over terms that mention only fields.
    pub(crate) fn mask(self) -> u64 {
        1 << if self.0 & Self::PARAMETER == 0 { self.0 % 16 } else { 16 + self.0 % 48 }
    }
}

pub(crate) struct Symbols {
    text: String,
    /// Symbol `n` is `text[bounds[n]..bounds[n + 1]]`.
    bounds: Vec<usize>,
    table: HashTable<(u32, Symbol)>,
}

impl Default for Symbols {
    fn default() -> Self {
        Self { text: String::new(), bounds: vec![0], table: HashTable::new() }
    }
}

impl Index<Symbol> for Symbols {
    type Output = str;

    fn index(&self, symbol: Symbol) -> &str {
        let index = (symbol.0 & !Symbol::PARAMETER) as usize;
        &self.text[self.bounds[index]..self.bounds[index + 1]]
    }
}

/// Tables keep 32 bits of each hash, so that growing them reads nothing else. They use both ends of this.
pub(super) fn widen_hash(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Symbols {
    pub(crate) fn find(&self, text: &str) -> Option<Symbol> {
        self.find_hashed(text, FxBuildHasher.hash_one(text) as u32)
    }

    fn find_hashed(&self, text: &str, hash: u32) -> Option<Symbol> {
        self.table.find(widen_hash(hash), |&(known, symbol)| known == hash && self[symbol] == *text).map(|it| it.1)
    }

    pub(crate) fn intern(&mut self, text: &str) -> Symbol {
        let hash = FxBuildHasher.hash_one(text) as u32;
        self.find_hashed(text, hash).unwrap_or_else(|| {
            let symbol = Symbol(self.bounds.len() as u32 - 1);
            self.text.push_str(text);
            self.bounds.push(self.text.len());
            self.table.insert_unique(widen_hash(hash), (hash, symbol), |&(hash, _)| widen_hash(hash));
            symbol
        })
    }

    /// The variable for a template parameter, such as `Class:name`.
    pub(crate) fn parameter(&mut self, qualified: &str) -> Symbol {
        Symbol(self.intern(qualified).0 | Symbol::PARAMETER)
    }
}
