//! Interned types.

use std::fmt;
use std::ops::Index;

use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;

use crate::FloatType;

/// A type in a module's [`Types`]. Equal types have equal ids.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TypeId(u32);
entity_impl!(TypeId, "type");

macro_rules! common_types {
    ($($index:literal $name:ident = $ty:expr),* $(,)?) => {
        /// These have the same id in every module.
        impl TypeId {
            $(pub const $name: Self = Self($index);)*
        }
        const COMMON_TYPES: &[Type] = &[$($ty),*];
    };
}

common_types! {
    0 VOID = Type::Void, 1 LABEL = Type::Label, 2 METADATA = Type::Metadata, 3 TOKEN = Type::Token,
    4 PTR = Type::Pointer(0), 5 I1 = Type::Int(1), 6 I8 = Type::Int(8), 7 I16 = Type::Int(16),
    8 I32 = Type::Int(32), 9 I64 = Type::Int(64), 10 I128 = Type::Int(128),
    11 HALF = Type::Float(FloatType::Half), 12 FLOAT = Type::Float(FloatType::Float),
    13 DOUBLE = Type::Float(FloatType::Double),
}

/// The structure of a type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    Label,
    Metadata,
    Token,
    X86Amx,
    /// An integer of this many bits.
    Int(u32),
    Float(FloatType),
    /// A pointer into this address space.
    Pointer(u32),
    Vector {
        element: TypeId,
        lanes: u32,
    },
    /// `<vscale x lanes x element>`.
    ScalableVector {
        element: TypeId,
        lanes: u32,
    },
    Array {
        element: TypeId,
        len: u64,
    },
    Struct(StructType),
    Function(FunctionType),
    Target(TargetType),
}

/// A literal or named structure.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct StructType {
    /// Named structures are distinct from all others. A numbered one has its number for a name.
    pub name: Option<Box<str>>,
    pub fields: Box<[TypeId]>,
    pub packed: bool,
    /// Declared without a body, so it has no size.
    pub opaque: bool,
}

/// A signature.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FunctionType {
    pub ret: TypeId,
    pub params: Box<[TypeId]>,
    pub variadic: bool,
}

/// `target("name", types..., ints...)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TargetType {
    pub name: Box<str>,
    pub types: Box<[TypeId]>,
    pub ints: Box<[u32]>,
}

impl Type {
    /// The types that this one is made of.
    pub fn parts(&self) -> impl Iterator<Item = TypeId> {
        let (first, rest): (_, &[TypeId]) = match self {
            Self::Vector { element, .. } | Self::ScalableVector { element, .. } | Self::Array { element, .. } => {
                (Some(*element), &[])
            }
            Self::Struct(body) => (None, &body.fields),
            Self::Function(signature) => (Some(signature.ret), &signature.params),
            Self::Target(target) => (None, &target.types),
            _ => (None, &[]),
        };
        first.into_iter().chain(rest.iter().copied())
    }
}

/// A module's types. Index it with a [`TypeId`].
#[derive(Clone, Debug)]
pub struct Types {
    types: PrimaryMap<TypeId, Type>,
    ids: FxHashMap<Type, TypeId>,
}

impl Default for Types {
    fn default() -> Self {
        let mut types = Self { types: PrimaryMap::new(), ids: FxHashMap::default() };
        for ty in COMMON_TYPES {
            types.intern(ty.clone());
        }
        types
    }
}

impl Index<TypeId> for Types {
    type Output = Type;

    fn index(&self, id: TypeId) -> &Type {
        &self.types[id]
    }
}

impl Types {
    /// The id of `ty`, which is added if it is new.
    pub fn intern(&mut self, ty: Type) -> TypeId {
        *self.ids.entry(ty).or_insert_with_key(|ty| self.types.push(ty.clone()))
    }

    /// The integer type of this width.
    pub fn int(&mut self, bits: u32) -> TypeId {
        match bits {
            1 => TypeId::I1,
            8 => TypeId::I8,
            16 => TypeId::I16,
            32 => TypeId::I32,
            64 => TypeId::I64,
            _ => self.intern(Type::Int(bits)),
        }
    }

    /// The pointer type of this address space.
    pub fn pointer(&mut self, address_space: u32) -> TypeId {
        if address_space == 0 { TypeId::PTR } else { self.intern(Type::Pointer(address_space)) }
    }

    /// The literal structure with these fields.
    pub fn tuple(&mut self, fields: &[TypeId]) -> TypeId {
        self.intern(Type::Struct(StructType { fields: fields.into(), ..StructType::default() }))
    }

    /// A vector of `scalar` with the lanes of `shape`, or `scalar` itself if `shape` is no vector.
    pub(crate) fn with_scalar(&mut self, shape: TypeId, scalar: TypeId) -> TypeId {
        match self[shape] {
            Type::Vector { lanes, .. } => self.intern(Type::Vector { element: scalar, lanes }),
            Type::ScalableVector { lanes, .. } => self.intern(Type::ScalableVector { element: scalar, lanes }),
            _ => scalar,
        }
    }

    /// Gives a named structure, which may have been used already, its body.
    pub(crate) fn define_struct(&mut self, id: TypeId, body: StructType) {
        self.ids.remove(&self.types[id]);
        self.types[id] = Type::Struct(body);
        self.ids.insert(self.types[id].clone(), id);
    }

    /// Every type, in the order of ids.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (TypeId, &Type)> {
        self.types.iter()
    }

    /// The element type of a vector; any other type is its own scalar.
    pub fn scalar(&self, id: TypeId) -> TypeId {
        match self[id] {
            Type::Vector { element, .. } | Type::ScalableVector { element, .. } => element,
            _ => id,
        }
    }

    /// The number of lanes of a vector (the least number, if it is scalable).
    pub fn lanes(&self, id: TypeId) -> Option<u32> {
        match self[id] {
            Type::Vector { lanes, .. } | Type::ScalableVector { lanes, .. } => Some(lanes),
            _ => None,
        }
    }

    /// The width of a scalar integer type.
    pub fn int_bits(&self, id: TypeId) -> Option<u32> {
        if let Type::Int(bits) = self[id] { Some(bits) } else { None }
    }

    /// The address space of a scalar pointer type.
    pub fn address_space(&self, id: TypeId) -> Option<u32> {
        if let Type::Pointer(space) = self[id] { Some(space) } else { None }
    }

    /// The signature, if this is a function type.
    pub fn signature(&self, id: TypeId) -> Option<&FunctionType> {
        if let Type::Function(signature) = &self[id] { Some(signature) } else { None }
    }

    /// The type of a structure's field or an array's element, if the index is in range.
    pub fn member(&self, id: TypeId, index: u64) -> Option<TypeId> {
        match &self[id] {
            Type::Struct(body) => body.fields.get(usize::try_from(index).ok()?).copied(),
            &Type::Array { element, len } => (index < len).then_some(element),
            _ => None,
        }
    }

    /// The type as IR text.
    pub fn display(&self, id: TypeId) -> impl fmt::Display {
        fmt::from_fn(move |f| self.write(id, f))
    }

    fn write(&self, id: TypeId, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self[id] {
            Type::Void => f.write_str("void"),
            Type::Label => f.write_str("label"),
            Type::Metadata => f.write_str("metadata"),
            Type::Token => f.write_str("token"),
            Type::X86Amx => f.write_str("x86_amx"),
            Type::Int(bits) => write!(f, "i{bits}"),
            Type::Float(format) => write!(f, "{format}"),
            Type::Pointer(0) => f.write_str("ptr"),
            Type::Pointer(space) => write!(f, "ptr addrspace({space})"),
            Type::Vector { element, lanes } => write!(f, "<{lanes} x {}>", self.display(*element)),
            Type::ScalableVector { element, lanes } => write!(f, "<vscale x {lanes} x {}>", self.display(*element)),
            Type::Array { element, len } => write!(f, "[{len} x {}]", self.display(*element)),
            Type::Struct(StructType { name: Some(name), .. }) => write!(f, "%{}", crate::text::identifier(name)),
            Type::Struct(body) => self.write_body(body, f),
            Type::Function(FunctionType { ret, params, variadic }) => {
                write!(f, "{} (", self.display(*ret))?;
                self.write_list(params, f)?;
                f.write_str(if !variadic {
                    ")"
                } else if params.is_empty() {
                    "...)"
                } else {
                    ", ...)"
                })
            }
            Type::Target(target) => {
                write!(f, "target({}", crate::text::quoted(target.name.as_bytes()))?;
                target.types.iter().try_for_each(|&ty| write!(f, ", {}", self.display(ty)))?;
                target.ints.iter().try_for_each(|int| write!(f, ", {int}"))?;
                f.write_str(")")
            }
        }
    }

    pub(crate) fn write_body(&self, body: &StructType, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if body.opaque {
            return f.write_str("opaque");
        }
        let (open, close) = if body.packed { ("<{", "}>") } else { ("{", "}") };
        let pad = if body.fields.is_empty() { "" } else { " " };
        write!(f, "{open}{pad}")?;
        self.write_list(&body.fields, f)?;
        write!(f, "{pad}{close}")
    }

    fn write_list(&self, types: &[TypeId], f: &mut fmt::Formatter<'_>) -> fmt::Result {
        crate::text::comma_separated(f, types, |f, &ty| self.write(ty, f))
    }
}
