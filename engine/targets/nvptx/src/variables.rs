//! Variables with their initial values, each after those that it names.

use std::fmt::Write;

use litdiff_codegen::Unsupported;
use litdiff_codegen::print::{DataPrinter, variable_alignment};
use litdiff_ir::{self as ir, CastOp, ConstId, ConstKind, FloatType, GlobalId, InstKind, Linkage, Type};

use crate::globals::{is_for_the_linker, visit_globals};
use crate::print::space_name;
use crate::processor::Processor;
use crate::signature;
use crate::space::{CONSTANT, GLOBAL, LOCAL, SHARED};

type Result<T> = std::result::Result<T, Unsupported>;

/// PTX spells out each zero within an initial value.
const MAX_DATA: u64 = 1 << 28;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum State {
    Waiting,
    Started,
    Done,
}

pub(crate) struct Variables<'a, 'b> {
    pub(crate) data: &'a mut DataPrinter<'b>,
    pub(crate) processor: Processor,
    pub(crate) states: Vec<State>,
}

impl Variables<'_, '_> {
    /// Those that its value names come first. A chain of them can be too long for recursion.
    pub(crate) fn print(&mut self, first: GlobalId) -> Result<()> {
        let (module, mut stack) = (self.data.module, vec![(first, State::Started)]);
        while let Some((id, next)) = stack.pop() {
            let global = &module.globals[id];
            let Some(variable) = global.as_variable().filter(|_| !is_for_the_linker(global)) else { continue };
            match (self.states[id.as_u32() as usize], next) {
                (State::Done, _) => continue,
                (State::Waiting, _) => {
                    let mut named = Vec::new();
                    variable.initializer.inspect(|&value| visit_globals(module, value, &mut |id| named.push(id)));
                    stack.push((id, State::Done));
                    stack.extend(named.into_iter().rev().map(|id| (id, State::Started)));
                }
                (State::Started, State::Done) => {
                    let line = self.declaration(id, variable)?;
                    _ = writeln!(self.data.out, "{line};");
                }
                (State::Started, _) => {
                    return Err(Unsupported("variables whose initial values name each other".into()));
                }
            }
            self.states[id.as_u32() as usize] = next;
        }
        Ok(())
    }

    fn declaration(&self, id: GlobalId, variable: &ir::Variable) -> Result<String> {
        let DataPrinter { module, layouts, symbols, .. } = *self.data;
        let (global, name) = (&module.globals[id], symbols.name(id));
        let value = variable
            .initializer
            .filter(|&value| !self.data.is_blank(value) && signature::linkage(global) != ".extern ");
        let space = match (u16::try_from(global.address_space), value) {
            _ if global.thread_local.is_some() || global.linkage == Linkage::Appending => {
                return Err(Unsupported("a thread-local variable, or one with appending linkage".into()));
            }
            (Ok(0), _) => GLOBAL,
            (Ok(space @ (GLOBAL | CONSTANT)), _) | (Ok(space @ (SHARED | LOCAL)), None) => space,
            _ => return Err(Unsupported(format!("this variable in address space {}", global.address_space))),
        };
        let is_common = global.linkage == Linkage::Common && space == GLOBAL && self.processor.ptx >= 50;
        let linkage = if is_common { ".common " } else { signature::linkage(global) };
        let start =
            format!("{linkage}{} .align {}", space_name(space), variable_alignment(global, variable, layouts).bytes());
        let size = if layouts.is_sized(variable.ty) { layouts.alloc_size(variable.ty) } else { 0 };
        if value.is_some() && size.saturating_add(self.data.out.len() as u64) > MAX_DATA {
            return Err(Unsupported(format!("initial values of over {} MiB", MAX_DATA >> 20)));
        }
        let mut image = Image { bytes: vec![0; value.map_or(0, |_| size as usize)], ..Image::default() };
        value.map(|value| self.write(&mut image, value, 0)).transpose()?;
        let number = |at: usize, width: usize| match image.address_at(at).filter(|address| address.0 == at) {
            Some((_, address)) => address.clone(),
            None => {
                image.bytes[at..at + width].iter().rfold(0u64, |high, &byte| high << 8 | u64::from(byte)).to_string()
            }
        };
        let (kind, initial) = match module.types[variable.ty] {
            Type::Float(FloatType::Float) => (".f32".into(), value.map(|_| format!("0f{}", hexadecimal(&image.bytes)))),
            Type::Float(FloatType::Double) => {
                (".f64".into(), value.map(|_| format!("0d{}", hexadecimal(&image.bytes))))
            }
            Type::Float(FloatType::Half | FloatType::BFloat) => {
                (".b16".into(), value.map(|_| format!("0x{}", hexadecimal(&image.bytes))))
            }
            Type::Int(..=64) | Type::Pointer(_) => (format!(".u{}", 8 * size), value.map(|_| number(0, size as usize))),
            _ => return self.array(&start, name, size, &image, number),
        };
        Ok(format!("{start} {kind} {name}{}", initial.map_or(String::new(), |initial| format!(" = {initial}"))))
    }

    fn array(
        &self,
        start: &str,
        name: &str,
        size: u64,
        image: &Image,
        number: impl Fn(usize, usize) -> String,
    ) -> Result<String> {
        let has_words = size.is_multiple_of(8) && image.addresses.iter().all(|address| address.0.is_multiple_of(8));
        let (kind, count, items) = if image.addresses.is_empty() {
            let end = image.bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
            (".b8", size, list(&image.bytes[..end]))
        } else if has_words {
            (".u64", size / 8, list((0..size as usize).step_by(8).map(|at| number(at, 8))))
        } else if self.processor.ptx >= 71 {
            let byte = |at: usize| match image.address_at(at) {
                Some((start, address)) => format!("0x{:X}({address})", 0xffu64 << (8 * (at - start))),
                None => image.bytes[at].to_string(),
            };
            (".u8", size, list((0..size as usize).map(byte)))
        } else {
            return Err(Unsupported("a misaligned address in an initial value, before PTX 7.1".into()));
        };
        let count = if count == 0 && start.starts_with(".extern") { String::new() } else { count.max(1).to_string() };
        let initial = if items.is_empty() { String::new() } else { format!(" = {{{items}}}") };
        Ok(format!("{start} {kind} {name}[{count}]{initial}"))
    }

    fn write(&self, image: &mut Image, id: ConstId, at: usize) -> Result<()> {
        let DataPrinter { module, layouts, .. } = *self.data;
        let (constant, size) = (&module.constants[id], layouts.store_size(module.constants[id].ty) as usize);
        let mut fill = |bytes: &mut dyn Iterator<Item = u8>| {
            image.bytes[at..at + size].iter_mut().zip(bytes).for_each(|(to, byte)| *to = byte)
        };
        match (&constant.kind, &module.types[constant.ty]) {
            _ if self.data.is_blank(id) => {}
            (ConstKind::Int(int), _) => fill(&mut int.words().iter().flat_map(|word| word.to_le_bytes())),
            (ConstKind::Float(bits), _) => fill(&mut bits.to_le_bytes().into_iter()),
            (ConstKind::Bytes(bytes), _) => fill(&mut bytes.iter().copied()),
            (ConstKind::Aggregate(members), Type::Struct(_)) => {
                let mut fields = members.iter().zip(layouts.field_offsets(constant.ty));
                fields.try_for_each(|(&member, &offset)| self.write(image, member, at + offset as usize))?;
            }
            (ConstKind::Aggregate(lanes), &Type::Vector { element, .. })
                if !layouts.size_in_bits(element).is_multiple_of(8) =>
            {
                let bits = layouts.size_in_bits(element) as usize;
                for bit in 0..lanes.len() * bits {
                    let word = module.constants.int(lanes[bit / bits]).map_or(0, |lane| lane.words()[bit % bits / 64]);
                    image.bytes[at + bit / 8] |= ((word >> (bit % bits % 64) & 1) as u8) << (bit % 8);
                }
            }
            (ConstKind::Aggregate(members), _) => {
                let mut places = members.iter().zip((at..).step_by(size / members.len()));
                places.try_for_each(|(&member, at)| self.write(image, member, at))?;
            }
            _ => {
                let found = self.address(id).filter(|_| size == 8);
                let (name, offset) = found.ok_or(Unsupported("this constant expression in an initial value".into()))?;
                image.addresses.push((at, if offset == 0 { name } else { format!("{name}+{offset}") }));
            }
        }
        Ok(())
    }

    /// A name, perhaps within `generic()`, and an offset.
    fn address(&self, id: ConstId) -> Option<(String, i64)> {
        let DataPrinter { module, symbols, .. } = *self.data;
        match &module.constants[id].kind {
            &ConstKind::Global(id) => {
                let (global, name) = (&module.globals[id], symbols.name(id));
                let is_generic = global.address_space == 0 && global.as_variable().is_some();
                Some((if is_generic { format!("generic({name})") } else { name.into() }, 0))
            }
            ConstKind::Expr(expr) => match expr.kind {
                InstKind::Cast { op: CastOp::AddrSpaceCast, value } => {
                    let (name, offset) = self.address(value.as_const()?)?;
                    let is_to_generic = module.types.address_space(module.constants[id].ty) == Some(0);
                    let specific = name.strip_prefix("generic(").and_then(|rest| rest.strip_suffix(')'));
                    Some((if is_to_generic { format!("generic({name})") } else { specific?.into() }, offset))
                }
                InstKind::Cast { op: CastOp::PtrToInt | CastOp::IntToPtr | CastOp::Bitcast, value } => {
                    self.address(value.as_const()?)
                }
                InstKind::Gep { source, base, ref indices } => {
                    let (name, offset) = self.address(base.as_const()?)?;
                    Some((name, offset.wrapping_add(self.data.offset(source, indices)?)))
                }
                _ => None,
            },
            _ => None,
        }
    }
}

/// An initial value.
#[derive(Default)]
struct Image {
    bytes: Vec<u8>,
    /// Each with its offset, in order.
    addresses: Vec<(usize, String)>,
}

impl Image {
    /// The address that has this byte.
    fn address_at(&self, at: usize) -> Option<&(usize, String)> {
        self.addresses.get(self.addresses.partition_point(|address| address.0 + 8 <= at)).filter(|next| next.0 <= at)
    }
}

fn list(items: impl IntoIterator<Item: std::fmt::Display>) -> String {
    let mut text = String::new();
    for item in items {
        _ = write!(text, "{}{item}", if text.is_empty() { "" } else { ", " });
    }
    text
}

fn hexadecimal(bytes: &[u8]) -> String {
    bytes.iter().rev().map(|byte| format!("{byte:02X}")).collect()
}
