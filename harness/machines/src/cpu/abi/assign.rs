//! Gives each part of a signature its register or its place on the stack.

use litdiff_ir::{Attr, CallingConv, Layouts};
use litdiff_oracle::contract::{Kind, LeafType, Signature, Slot};

use super::parts::{Bank, Cutter, Part};
use super::{Area, Convention, Field, HiddenPointer, Layout, Leaves, Object, Registers, Site, Variadic, Wide};
use crate::cpu::arch::Arch;
use crate::{Compiled, Skip};

/// These move a value to a place of their own.
const UNKNOWN_ATTRIBUTES: [Attr; 6] =
    [Attr::Nest, Attr::SwiftSelf, Attr::SwiftError, Attr::SwiftAsync, Attr::InAlloca, Attr::Preallocated];

pub(in crate::cpu) fn layout(
    compiled: Compiled<'_>,
    arch: &Arch,
    convention: &Convention,
    signature: &Signature,
) -> Result<Layout, Skip> {
    if !matches!(signature.convention, CallingConv::C | CallingConv::FAST | CallingConv::X86_64_SYSV) {
        return Err(Skip(format!("the calling convention {}", signature.convention)));
    }
    let slots = || signature.params.iter().chain([&signature.result]);
    if let Some(attribute) = UNKNOWN_ATTRIBUTES.iter().find(|&&attribute| slots().any(|slot| slot.attrs.has(attribute)))
    {
        return Err(Skip(format!("the attribute {}", attribute.keyword())));
    }
    let unsettled = |slot: &Slot| Skip(format!("passing {} on this machine", compiled.module.types.display(slot.ty)));
    let mut arguments = Assigner::new(arch, convention, false);
    arguments.layout.result = match Assigner::new(arch, convention, true).result(&signature.result) {
        Returned::InRegisters(leaves) => leaves,
        Returned::InMemory => {
            arguments.result_in_memory(&signature.result).ok_or_else(|| unsettled(&signature.result))?
        }
        Returned::Unsettled => return Err(unsettled(&signature.result)),
    };
    for (index, slot) in signature.params.iter().enumerate() {
        arguments.is_variadic = signature
            .fixed_params
            .is_some_and(|fixed| index >= fixed || convention.variadic == Variadic::WideVectorsOnStack);
        let leaves = arguments.param(index, slot, compiled.layouts).ok_or_else(|| unsettled(slot))?;
        arguments.layout.params.push(leaves);
    }
    Ok(Layout { stack_bytes: convention.stack_start + arguments.stack, ..arguments.layout })
}

enum Returned {
    InRegisters(Leaves),
    InMemory,
    Unsettled,
}

struct Assigner<'a> {
    arch: &'a Arch,
    convention: &'a Convention,
    registers: Registers,
    is_result: bool,
    is_variadic: bool,
    /// How many registers of each bank are used up.
    used: [usize; 3],
    /// The bytes of stack that are.
    stack: usize,
    /// The next part follows its first half to the stack, though a register is left.
    whole_pair_on_stack: bool,
    layout: Layout,
}

impl<'a> Assigner<'a> {
    fn new(arch: &'a Arch, convention: &'a Convention, is_result: bool) -> Self {
        let registers = if is_result { convention.results } else { convention.arguments };
        Assigner {
            arch,
            convention,
            registers,
            is_result,
            is_variadic: false,
            used: [0; 3],
            stack: 0,
            whole_pair_on_stack: false,
            layout: Layout::default(),
        }
    }

    fn cutter(&self) -> Cutter<'a> {
        let is_banned = self.is_variadic && self.convention.variadic == Variadic::FloatsInGeneral;
        Cutter {
            arch: self.arch,
            convention: self.convention,
            has_float_registers: !self.registers.float.is_empty() && !is_banned,
        }
    }

    fn is_by_reference(&self, leaf: LeafType) -> bool {
        let kind_is = match self.convention.wide {
            Wide::ByReference => true,
            Wide::FloatsByReference => matches!(leaf.kind, Kind::Float(_)),
            _ => false,
        };
        kind_is && !leaf.vector && leaf.lane_bits > 64
    }

    fn result(mut self, slot: &Slot) -> Returned {
        if slot.leaves.iter().any(|&leaf| self.is_by_reference(leaf)) {
            return Returned::InMemory;
        }
        let Some(parts) = slot.leaves.iter().map(|&leaf| self.cutter().parts(leaf)).collect::<Option<Vec<_>>>() else {
            return Returned::Unsettled;
        };
        let count = |bank| parts.iter().flatten().filter(|part| part.bank == bank).count();

        if count(Bank::Float) > self.convention.scalar_float_results {
            return Returned::Unsettled;
        }
        let leaves: Leaves =
            parts.into_iter().zip(&slot.leaves).map(|(parts, &leaf)| self.leaf(parts, leaf, slot)).collect();
        if leaves.iter().flatten().any(|field| field.site.area == Area::Stack) {
            Returned::InMemory
        } else {
            Returned::InRegisters(leaves)
        }
    }

    fn result_in_memory(&mut self, slot: &Slot) -> Option<Leaves> {
        // Where the return address depends on it, only `fp128` is sure to be returned as a structure is.
        let is_quad = matches!(slot.leaves[..], [leaf] if self.is_by_reference(leaf));
        if matches!(self.convention.hidden_pointer, HiddenPointer::BeforeArguments(_)) && !is_quad {
            return None;
        }
        let bytes = slot.leaves.iter().map(|leaf| leaf.offset + leaf.bits().div_ceil(8)).max()? as usize;
        let pointer = self.hidden_pointer();
        self.layout.objects.push(Object { pointer, bytes, is_result: true });
        slot.leaves.iter().map(|&leaf| self.in_last_object(leaf, leaf.offset as usize)).collect()
    }

    fn in_last_object(&self, leaf: LeafType, offset: usize) -> Option<Vec<Field>> {
        Some(moved(
            self.cutter().in_memory(leaf, offset)?,
            Site { area: Area::Object(self.layout.objects.len() - 1), offset: 0 },
        ))
    }

    fn hidden_pointer(&mut self) -> Site {
        match self.convention.hidden_pointer {
            HiddenPointer::FirstArgument => self.pointer(),
            HiddenPointer::Register(register) => {
                Site { area: Area::Context, offset: self.arch.register_offset(register) }
            }
            HiddenPointer::BeforeArguments(offset) => {
                self.layout.return_skip = 4;
                Site { area: Area::Stack, offset }
            }
        }
    }

    fn pointer(&mut self) -> Site {
        self.place(&Part { bank: Bank::General, bytes: self.arch.word, fields: Vec::new(), group: 1 })
    }

    fn param(&mut self, index: usize, slot: &Slot, layouts: &Layouts) -> Option<Leaves> {
        if let Some(ty) = slot.attrs.ty(Attr::ByVal).filter(|_| self.convention.copies_byval) {
            let align = slot.attrs.align().unwrap_or(layouts.abi_align(ty)).bytes() as usize;
            let (size, word) = (layouts.alloc_size(ty) as usize, self.arch.word);
            let start = if self.convention.wide == Wide::DoubleWords {
                let start = self.stack.next_multiple_of(align);
                self.stack = start + size.max(2 * word);
                start
            } else {
                self.on_stack(size.max(word).next_multiple_of(word), align).offset
            };
            self.layout.copies.push((index, start..start + size));
            return (size > 0 && align <= 16).then(Vec::new);
        }
        if slot.attrs.has(Attr::SRet) && self.convention.hidden_pointer != HiddenPointer::FirstArgument {
            return Some(vec![moved(self.cutter().in_memory(*slot.leaves.first()?, 0)?, self.hidden_pointer())]);
        }
        if slot.leaves.iter().any(|&leaf| leaf.vector && self.is_by_reference(LeafType { vector: false, ..leaf }))
            && self.convention.wide == Wide::FloatsByReference
        {
            return None;
        }
        let stack_before = self.stack;
        let leaves = slot.leaves.iter().map(|&leaf| {
            if !self.is_by_reference(leaf) {
                return Some(self.leaf(self.cutter().parts(leaf)?, leaf, slot));
            }
            let pointer = self.pointer();
            self.layout.objects.push(Object { pointer, bytes: leaf.lane_bits.div_ceil(8) as usize, is_result: false });
            self.in_last_object(leaf, 0).filter(|_| leaf.lane_bits.is_multiple_of(64))
        });
        let leaves = leaves.collect::<Option<Leaves>>()?;
        // Such a convention moves the whole of an array to the stack, and packs it there.
        (!self.convention.keeps_arrays_together || leaves.len() == 1 || self.stack == stack_before).then_some(leaves)
    }

    fn leaf(&mut self, parts: Vec<Part>, leaf: LeafType, slot: &Slot) -> Vec<Field> {
        if self.convention.shadows_stack && !self.is_result && parts.len() > 1 {
            self.stack = self.stack.next_multiple_of(16);
        }
        if self.convention.wide == Wide::DoubleWords && parts.len() > 1 {
            self.used[Bank::General as usize] = self.used[Bank::General as usize].next_multiple_of(2);
        }
        let is_single =
            leaf.lane_bits == 32 && (slot.attrs.has(Attr::InReg) || self.is_result && leaf.kind != Kind::Int);
        if is_single && self.convention.shadows_stack {
            return parts.into_iter().flat_map(|part| self.in_half_word(part)).collect();
        }
        let mut fields: Vec<Field> =
            parts.into_iter().flat_map(|part| moved(part.fields.clone(), self.place(&part))).collect();
        if let Some(top) =
            fields.iter_mut().max_by_key(|field| field.shift).filter(|_| leaf.kind == Kind::Int && !leaf.vector)
        {
            let filled = if top.site.area == Area::Stack && !self.convention.extends_on_stack {
                leaf.lane_bits.next_multiple_of(8)
            } else {
                8 * top.bytes as u32
            };
            top.extension = self.extension(leaf.lane_bits, slot).map(|(bits, signed)| (bits.min(filled), signed));
        }
        fields
    }

    fn extension(&self, bits: u32, slot: &Slot) -> Option<(u32, bool)> {
        let signed = slot.attrs.has(Attr::SignExt);
        if !signed && !slot.attrs.has(Attr::ZeroExt) {
            return (bits == 1 && self.convention.extends_booleans && !self.is_result).then_some((8, false));
        }
        let least =
            if self.is_result && !self.convention.extends_narrow_results { 8 } else { self.convention.extends_to };
        Some((bits.next_power_of_two().max(least), signed))
    }

    fn place(&mut self, part: &Part) -> Site {
        if self.is_result && part.bank == Bank::Float && self.convention.packs_float_results {
            let offset = self.used[Bank::Float as usize].next_multiple_of(part.bytes);
            self.used[Bank::Float as usize] = offset + part.bytes;
            let fits = offset + part.bytes <= self.registers.float.len() * self.arch.vectors.bytes;
            return Site {
                area: if fits { Area::Context } else { Area::Stack },
                offset: self.arch.vector_offset(0) + offset,
            };
        }
        if self.convention.shadows_stack {
            let site = self.on_stack(part.bytes, part.bytes);
            return self.register_for(site, part.bank);
        }
        self.in_register(part).unwrap_or_else(|| {
            let is_pair = part.group > 1 && self.convention.wide == Wide::EvenPairs
                || part.group == 2 && self.convention.wide == Wide::WholePairs;
            let align = if is_pair {
                16
            } else if self.arch.big_endian {
                1
            } else {
                part.bytes
            };
            // A short vector takes one word on a big-endian stack, not the whole register that it would fill.
            let filled = part.fields.iter().map(|field| field.site.offset + field.bytes).max().unwrap_or(0);
            let bytes = if self.arch.big_endian && part.bank == Bank::Vector && filled <= 8 { 8 } else { part.bytes };
            self.on_stack(bytes, align)
        })
    }

    fn in_register(&mut self, part: &Part) -> Option<Site> {
        let (bank, registers) = match part.bank {
            Bank::General => (Bank::General, self.registers.general),
            Bank::Vector if !self.registers.vector.is_empty() => (Bank::Vector, self.registers.vector),
            _ => (Bank::Float, self.registers.float),
        };
        match self.convention.variadic {
            Variadic::OnStack if self.is_variadic => return None,
            Variadic::VectorsOnStack if self.is_variadic && bank == Bank::Vector => return None,
            Variadic::WideVectorsOnStack if self.is_variadic && part.bytes > 16 => return None,
            _ => {}
        }
        let count = if bank == Bank::General { part.bytes / self.arch.word } else { 1 };
        let is_even = count > 1 || part.group > 1 && self.convention.wide == Wide::EvenPairs;
        let used = &mut self.used[bank as usize];
        *used = used.next_multiple_of(if is_even { 2 } else { 1 });
        if self.convention.wide == Wide::WholePairs
            && !self.is_result
            && part.group == 2
            && *used + 1 == registers.len()
        {
            self.whole_pair_on_stack = true;
            return None;
        }
        if std::mem::take(&mut self.whole_pair_on_stack) {
            return None;
        }
        let register = *registers.get(*used)?;
        *used += count;
        let offset =
            if bank == Bank::General { self.arch.register_offset(register) } else { self.arch.vector_offset(register) };
        Some(Site { area: Area::Context, offset })
    }

    /// Two 32-bit values may share one position.
    fn in_half_word(&mut self, part: Part) -> Vec<Field> {
        let site = Site { area: Area::Stack, offset: self.convention.stack_start + self.stack };
        self.stack += 4;
        let fields = part.fields.iter().map(|&field| Field { bytes: 4, ..field }).collect();
        moved(fields, self.register_for(site, part.bank))
    }

    /// The register that stands for a place on the stack, if one does.
    fn register_for(&self, site: Site, bank: Bank) -> Site {
        let position = (site.offset - self.convention.stack_start) / 8;
        let register = match bank {
            Bank::General => self.registers.general.get(position).map(|&index| self.arch.register_offset(index)),
            _ => self.registers.float.get(position).map(|&index| self.arch.vector_offset(index)),
        };
        register.map_or(site, |start| Site { area: Area::Context, offset: start + site.offset % 8 })
    }

    /// A value narrower than a word takes the word's low-order end.
    fn on_stack(&mut self, bytes: usize, align: usize) -> Site {
        let (word, start) = (self.arch.word, self.stack.next_multiple_of(align.max(self.arch.word)));
        self.stack = start + bytes.max(word);
        let padding = if self.arch.big_endian { word.saturating_sub(bytes) } else { 0 };
        Site { area: Area::Stack, offset: self.convention.stack_start + start + padding }
    }
}

fn moved(mut fields: Vec<Field>, to: Site) -> Vec<Field> {
    fields.iter_mut().for_each(|field| field.site = Site { area: to.area, offset: to.offset + field.site.offset });
    fields
}
