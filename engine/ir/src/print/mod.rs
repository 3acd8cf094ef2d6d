//! The printer. What it writes reads back as the same module, here and in LLVM 22.

mod constants;
mod globals;
mod insts;
mod metadata;

use std::fmt::{self, Display, Formatter};

use cranelift_entity::{EntityRef, SecondaryMap};

use crate::text::{comma_separated, identifier, quoted};
use crate::{
    Attr, AttrList, Attribute, AttrsId, BlockId, CallingConv, Function, Global, GlobalId, InstId, Module, Type, TypeId,
    Value,
};

impl Display for Module {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut unnamed = 0..;
        let number = |global: &Global| global.name.is_empty().then(|| unnamed.next()).flatten().unwrap_or(0);
        let global_numbers: Vec<u32> = self.globals.values().map(number).collect();
        Printer { module: self, global_numbers: &global_numbers, locals: None }.module(f)
    }
}

/// The numbers of a function's unnamed values and blocks.
struct Locals<'a> {
    function: &'a Function,
    params: Vec<u32>,
    blocks: SecondaryMap<BlockId, u32>,
    insts: SecondaryMap<InstId, u32>,
}

impl<'a> Locals<'a> {
    fn new(function: &'a Function) -> Self {
        let mut next = 0;
        let mut number = |unnamed: bool| {
            next += u32::from(unnamed);
            next.wrapping_sub(1)
        };
        let params = function.params.iter().map(|param| number(param.name.is_none())).collect();
        let (mut blocks, mut insts) = (SecondaryMap::new(), SecondaryMap::new());
        for (id, block) in function.blocks.iter() {
            blocks[id] = number(block.name.is_none());
            for (id, inst) in function.block_insts(id) {
                insts[id] = number(inst.name.is_none() && inst.ty != TypeId::VOID);
            }
        }
        Self { function, params, blocks, insts }
    }

    /// Without the `%`.
    fn block(&self, id: BlockId) -> impl Display {
        name_or_number(self.function.blocks[id].name.as_deref(), self.blocks[id])
    }
}

fn name_or_number(name: Option<&str>, number: u32) -> impl Display {
    fmt::from_fn(move |f| match name {
        Some(name) => identifier(name).fmt(f),
        None => number.fmt(f),
    })
}

/// `before`, the value and `after`; or nothing.
fn optional(before: &'static str, value: Option<impl Display>, after: &'static str) -> impl Display {
    fmt::from_fn(move |f| value.as_ref().map_or(Ok(()), |value| write!(f, "{before}{value}{after}")))
}

fn optional_string(before: &'static str, text: Option<&str>) -> impl Display {
    optional(before, text.map(|text| quoted(text.as_bytes())), "")
}

fn when(condition: bool, text: &'static str) -> &'static str {
    if condition { text } else { "" }
}

/// With a space after it, unless it is the default.
fn convention(convention: CallingConv) -> impl Display {
    optional("", (convention != CallingConv::C).then_some(convention), " ")
}

#[derive(Clone, Copy)]
struct Printer<'a> {
    module: &'a Module,
    /// By global; meaningful for those without a name.
    global_numbers: &'a [u32],
    locals: Option<&'a Locals<'a>>,
}

impl Printer<'_> {
    fn ty(self, ty: TypeId) -> impl Display {
        self.module.types.display(ty)
    }

    fn global_name(self, id: GlobalId) -> impl Display {
        let name = Some(&*self.module.globals[id].name).filter(|name| !name.is_empty());
        optional("@", Some(name_or_number(name, self.global_numbers[id.index()])), "")
    }

    fn module(self, f: &mut Formatter<'_>) -> fmt::Result {
        let module = self.module;
        let layout = module.data_layout.as_ref().map(ToString::to_string);
        for (key, text) in [
            ("source_filename", &module.source_filename),
            ("target datalayout", &layout),
            ("target triple", &module.triple),
        ] {
            text.iter().try_for_each(|text| writeln!(f, "{key} = {}", quoted(text.as_bytes())))?;
        }
        module.inline_asm.iter().try_for_each(|line| writeln!(f, "module asm {}", quoted(line)))?;
        self.named_types(f)?;
        module.comdats.iter().try_for_each(|it| writeln!(f, "${} = comdat {}", identifier(&it.name), it.kind))?;
        module.globals.keys().try_for_each(|id| self.global(f, id))?;
        self.metadata_section(f)
    }

    /// In the order of names, since that of ids depends on the order of first mention.
    fn named_types(self, f: &mut Formatter<'_>) -> fmt::Result {
        let structs = self
            .module
            .types
            .iter()
            .filter_map(|(id, ty)| if let Type::Struct(body) = ty { Some((id, body)) } else { None });
        let mut named: Vec<_> = structs.filter(|(_, body)| body.name.is_some()).collect();
        named.sort_by_key(|(_, body)| &body.name);
        named.into_iter().try_for_each(|(id, body)| {
            writeln!(f, "{} = type {}", self.ty(id), fmt::from_fn(|f| self.module.types.write_body(body, f)))
        })
    }

    /// The address space of code, unless it is the one that the data layout implies.
    fn program_space(self, space: u32, before: &'static str, after: &'static str) -> impl Display {
        let implied = self.module.data_layout.as_ref().map_or(0, |layout| layout.program_address_space);
        optional(before, (space != implied).then(|| format!("addrspace({space})")), after)
    }

    fn arguments(
        self,
        f: &mut Formatter<'_>,
        values: impl ExactSizeIterator<Item = Value>,
        attrs: &AttrList,
        ellipsis: bool,
        with_values: bool,
    ) -> fmt::Result {
        let separator = when(values.len() > 0, ", ");
        comma_separated(f, values.enumerate(), |f, (index, value)| {
            let attrs = self.attrs(attrs.param(index), " ", "");
            write!(
                f,
                "{}{attrs}{}",
                self.ty(self.type_of(value)),
                optional(" ", with_values.then(|| self.value(value)), "")
            )
        })?;
        if ellipsis { write!(f, "{separator}...") } else { Ok(()) }
    }

    /// Each attribute between `before` and `after`.
    fn attrs(self, id: AttrsId, before: &'static str, after: &'static str) -> impl Display {
        fmt::from_fn(move |f| {
            self.module.attributes[id].0.iter().try_for_each(|attribute| {
                f.write_str(before)?;
                match attribute {
                    Attribute::Flag(attr) => attr.fmt(f),
                    Attribute::Int(Attr::Align, bytes) => write!(f, "align {bytes}"),
                    Attribute::Int(attr, value) => write!(f, "{attr}({value})"),
                    Attribute::Type(attr, ty) => write!(f, "{attr}({})", self.ty(*ty)),
                    Attribute::Range(low, high) => {
                        let bound = |&id| self.module.constants.int(id).map(|int| int.to_signed());
                        let ty = self.ty(self.module.constants[*low].ty);
                        write!(f, "range({ty} {}, {})", bound(low).unwrap_or_default(), bound(high).unwrap_or_default())
                    }
                    Attribute::Text(attr, text) => write!(f, "{attr}({text})"),
                    Attribute::String(key, value) => {
                        write!(
                            f,
                            "{}{}",
                            quoted(key.as_bytes()),
                            optional_string("=", Some(&**value).filter(|it| !it.is_empty()))
                        )
                    }
                }?;
                f.write_str(after)
            })
        })
    }
}
