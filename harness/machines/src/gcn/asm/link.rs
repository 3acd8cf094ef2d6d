//! Gives every symbol an address, and decodes each instruction once.

use std::sync::Arc;

use litdiff_ir::{AttrSet, Function, GlobalId, GlobalKind, Linkage};
use litdiff_oracle::contract::{Symbol, is_library_function};
use rustc_hash::FxHashMap;

use super::Descriptor;
use super::expression::{evaluate, number};
use super::listing::{Definition, Listing, Settings};
use crate::gcn::isa::{Instruction, decode};
use crate::gcn::layout::*;
use crate::gcn::processor::Processor;
use crate::{Compiled, Skip, symbols};

/// What a declared variable gets at least, since its type may understate it.
const EXTERNAL_BYTES: u64 = 0x1000;
const MAX_DEFINITION_DEPTH: u32 = 64;

/// A function that the assembly defines.
pub(in crate::gcn) struct Entry {
    pub(in crate::gcn) address: u64,
    pub(in crate::gcn) processor: Processor,
    pub(in crate::gcn) descriptor: Option<Descriptor>,
}

/// A module, loaded.
pub(in crate::gcn) struct Image<'a> {
    pub(in crate::gcn) code: Vec<Instruction<'a>>,
    pub(in crate::gcn) data: Vec<u8>,
    pub(in crate::gcn) got: Vec<u8>,
    /// The end of the declared variables.
    pub(in crate::gcn) externals_end: u64,
    /// The declaration that each stub stands for, or why it cannot be called.
    pub(in crate::gcn) stubs: Vec<Result<GlobalId, Skip>>,
    pub(in crate::gcn) symbols: Arc<FxHashMap<GlobalId, Symbol>>,
    pub(in crate::gcn) entries: FxHashMap<GlobalId, Result<Entry, Skip>>,
    /// How many vector registers the code can reach.
    pub(in crate::gcn) vgprs: usize,
}

pub(in crate::gcn) struct Linker<'a> {
    compiled: Compiled<'a>,
    listing: Listing<'a>,
    /// Addresses for the names that the assembly leaves undefined, and values of expressions already seen.
    known: FxHashMap<String, u64>,
    got: Vec<u64>,
    stubs: Vec<Result<GlobalId, Skip>>,
    externals_end: u64,
}

impl<'a> Linker<'a> {
    pub(in crate::gcn) fn link(compiled: Compiled<'a>) -> Result<Image<'a>, Skip> {
        let listing = Listing::read(compiled.assembly)?;
        let [low, high, ..] = scratch_descriptor(SCRATCH).map(u64::from);
        let known = [("SCRATCH_RSRC_DWORD0".into(), low), ("SCRATCH_RSRC_DWORD1".into(), high)].into_iter().collect();
        let mut linker =
            Self { compiled, listing, known, got: Vec::new(), stubs: Vec::new(), externals_end: EXTERNALS };
        let names = linker.names();
        let symbols = names.iter().filter_map(|(id, name)| Some((*id, linker.place(*id, name)?))).collect();
        let entries = names.iter().filter_map(|(id, name)| {
            let function = compiled.module.globals[*id].as_function().filter(|function| !function.is_declaration())?;
            Some((*id, linker.entry(name, function)))
        });
        let entries = entries.collect();
        linker.apply_fixups()?;
        let code = linker.decode(&entries);
        Ok(Image {
            vgprs: code.iter().map(Instruction::vgprs_reached).fold(32, usize::max),
            code,
            data: linker.listing.data,
            got: linker.got.iter().flat_map(|address| address.to_le_bytes()).collect(),
            externals_end: linker.externals_end,
            stubs: linker.stubs,
            symbols: Arc::new(symbols),
            entries,
        })
    }

    /// What the assembly calls each global.
    fn names(&self) -> Vec<(GlobalId, String)> {
        let module = self.compiled.module;
        let prefixed = symbols::names(module).map(|(id, name)| {
            let global = &module.globals[id];
            let has_prefix = global.linkage == Linkage::Private && !global.name.starts_with('\u{1}');
            (id, if has_prefix { format!(".L{name}") } else { name.into() })
        });
        prefixed.collect()
    }

    fn place(&mut self, id: GlobalId, name: &str) -> Option<Symbol> {
        let global = &self.compiled.module.globals[id];
        let mut size = global.as_variable().map_or(0, |variable| self.compiled.layouts.alloc_size(variable.ty));
        let address = match &global.kind {
            GlobalKind::Function(_) if name.starts_with("llvm.") => return None,
            GlobalKind::Variable(_) if ![0, 1, 4].contains(&global.address_space) => return None,
            _ if self.listing.symbols.contains_key(name) => self.value(name, 0)?,
            GlobalKind::Function(function) if function.is_declaration() => self.stub(
                name,
                match () {
                    () if is_library_function(name) => Err(missing(name)),
                    () if function.variadic => Err(Skip(format!("a call to the variadic function {name}"))),
                    () => Ok(id),
                },
            ),
            GlobalKind::Variable(_) if global.is_declaration() && size < 1 << 32 => {
                let address = self.externals_end.next_multiple_of(global.align.map_or(1, |align| align.bytes()));
                size = size.max(EXTERNAL_BYTES);
                self.externals_end = (address + size + 1).next_multiple_of(EXTERNAL_BYTES);
                self.known.insert(name.into(), address);
                address
            }
            _ => return None,
        };
        Some(Symbol { address, size })
    }

    fn stub(&mut self, name: &str, declaration: Result<GlobalId, Skip>) -> u64 {
        let address = STUBS + STUB_BYTES * self.stubs.len() as u64;
        self.stubs.push(declaration);
        self.known.insert(name.into(), address);
        address
    }

    fn value(&mut self, name: &str, depth: u32) -> Option<u64> {
        if let Some(&value) = self.known.get(name) {
            return Some(value);
        }
        match *self.listing.symbols.get(name)? {
            Definition::Address(address) => Some(address),
            Definition::Expression(text) if depth < MAX_DEFINITION_DEPTH => {
                let value = self.absolute(text, depth + 1)?;
                self.known.insert(name.into(), value);
                Some(value)
            }
            Definition::Expression(_) => None,
        }
    }

    fn absolute(&mut self, text: &str, depth: u32) -> Option<u64> {
        let mut resolve =
            |name: &str, suffixes: &str, _| Some(self.value(name, depth).filter(|_| suffixes.is_empty())? as i64);
        evaluate(text, &mut resolve).map(|value| value as u64)
    }

    /// Evaluates an expression whose value is stored at `place`.
    fn relocate(&mut self, text: &str, place: u64) -> Option<i64> {
        number(text).or_else(|| {
            evaluate(text, &mut |name, suffixes, addend| {
                let (kind, half) = suffixes.split_once('@').unwrap_or((suffixes, ""));
                // A routine of the compiler's own library is a skip only if it is called.
                let symbol =
                    self.value(name, 0).or_else(|| (!kind.is_empty()).then(|| self.stub(name, Err(missing(name)))))?;
                let base = match kind {
                    "" | "abs32" | "abs64" => symbol,
                    "rel32" | "rel64" => symbol.wrapping_sub(place),
                    "gotpcrel" | "gotpcrel32" => self.got_entry(symbol).wrapping_sub(place),
                    _ => return None,
                };
                let value = base.wrapping_add_signed(addend);
                Some(match half {
                    "lo" => value & 0xffff_ffff,
                    "hi" => value >> 32,
                    _ => value,
                } as i64)
            })
        })
    }

    fn got_entry(&mut self, address: u64) -> u64 {
        let index = self.got.iter().position(|&entry| entry == address).unwrap_or_else(|| {
            self.got.push(address);
            self.got.len() - 1
        });
        GOT + 8 * index as u64
    }

    fn apply_fixups(&mut self) -> Result<(), Skip> {
        for fixup in std::mem::take(&mut self.listing.fixups) {
            let value = self.relocate(fixup.value, DATA + fixup.offset as u64);
            let value = value.ok_or_else(|| Skip(format!("the expression `{}` in data", fixup.value)))?;
            self.listing.data[fixup.offset..][..fixup.size].copy_from_slice(&value.to_le_bytes()[..fixup.size]);
        }
        Ok(())
    }

    fn entry(&mut self, name: &str, function: &Function) -> Result<Entry, Skip> {
        let attributes = &self.compiled.module.attributes[function.attrs.function];
        let processor = Processor::new(self.compiled.target, attributes)?;
        let address = self.value(name, 0).ok_or_else(|| Skip(format!("the assembly does not define {name}")))?;
        let has_arguments = function.params.iter().any(|param| self.compiled.layouts.alloc_size(param.ty) > 0);
        let descriptor = self.descriptor(name, processor, attributes, has_arguments);
        Ok(Entry { address, processor, descriptor })
    }

    fn descriptor(
        &mut self,
        name: &str,
        processor: Processor,
        attributes: &AttrSet,
        has_arguments: bool,
    ) -> Option<Descriptor> {
        let mut descriptor = match self.listing.kernels.remove(name)? {
            Settings::Plain(words) => {
                let words: Option<Vec<_>> = words.iter().map(|word| Some(self.absolute(word, 0)? as u32)).collect();
                Descriptor::plain(&words?, processor, attributes, has_arguments)
            }
            Settings::Hsa(settings) => {
                let values = settings.into_iter().map(|(key, text)| Some((key, self.absolute(text, 0)? as u32)));
                Descriptor::hsa(&values.collect::<Option<_>>()?)
            }
        };
        let is_set = |fact| self.value(&format!("{name}.{fact}"), 0).is_some_and(|value| value != 0);
        if ["has_dyn_sized_stack", "has_recursion", "has_indirect_call"].into_iter().any(is_set) {
            descriptor.scratch_bytes = None;
        }
        Some(descriptor)
    }

    /// Each instruction is read for the processor of the function that it is in.
    fn decode(&mut self, entries: &FxHashMap<GlobalId, Result<Entry, Skip>>) -> Vec<Instruction<'a>> {
        let starts: FxHashMap<_, _> =
            entries.values().flatten().map(|entry| (entry.address, entry.processor.generation)).collect();
        let mut generation = None;
        let lines = std::mem::take(&mut self.listing.instructions).into_iter().enumerate();
        lines
            .map(|(index, text)| {
                let address = CODE + INSTRUCTION_BYTES * index as u64;
                generation = starts.get(&address).copied().or(generation);
                decode(text, generation, &mut |expression| self.relocate(expression, address + 4))
            })
            .collect()
    }
}

fn missing(function: &str) -> Skip {
    Skip(format!("a call to the library function {function}"))
}
