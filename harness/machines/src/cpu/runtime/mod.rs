//! The functions that compilers call on their own account, computed on this side.

mod atomics;
mod float;
mod formats;
mod integer;
mod libm;
mod strings;

use litdiff_ir::{Attr, AttrSet, Attribute, CallingConv, FloatType, Int, TypeId};
use litdiff_oracle::contract::{Kind, Leaf, LeafType, Signature, Slot};

use super::arch::Arch;
use super::memory::Memory;
use super::stop::Stop;

/// The type of an argument or result.
#[derive(Clone, Copy, PartialEq)]
enum Scalar {
    Void,
    Signed(u32),
    Unsigned(u32),
    Float(FloatType),
}

/// Works on the bits of each argument.
type Body = Box<dyn Fn(&[u128], &mut Memory<'_>) -> Result<u128, Stop>>;

struct Function {
    result: Scalar,
    params: Vec<Scalar>,
    body: Body,
}

impl Function {
    fn new(
        result: Scalar,
        params: &[Scalar],
        body: impl Fn(&[u128], &mut Memory<'_>) -> Result<u128, Stop> + 'static,
    ) -> Option<Function> {
        Some(Function { result, params: params.into(), body: Box::new(body) })
    }

    fn pure(result: Scalar, params: &[Scalar], body: impl Fn(&[u128]) -> u128 + 'static) -> Option<Function> {
        Function::new(result, params, move |args, _| Ok(body(args)))
    }
}

pub(super) struct Helper {
    pub(super) signature: Signature,
    body: Body,
}

/// Without `has_half`, 16-bit floats travel as integers.
pub(super) fn find(name: &str, arch: &Arch, has_half: bool) -> Option<Helper> {
    let name = name.strip_prefix("__hexagon_").map_or(name.into(), |rest| format!("__{rest}"));
    let Function { result, params, body } = integer::find(&name)
        .or_else(|| float::find(&name))
        .or_else(|| libm::find(name.strip_prefix("__").unwrap_or(&name), arch))
        .or_else(|| strings::find(&name, arch))
        .or_else(|| atomics::find(&name, arch))?;
    let slot = |scalar| {
        let (kind, lane_bits, extension) = match scalar {
            Scalar::Void => return Slot { ty: TypeId::VOID, leaves: Vec::new(), attrs: AttrSet::default() },
            Scalar::Signed(bits) => (Kind::Int, bits, Some(Attr::SignExt)),
            Scalar::Unsigned(bits) => (Kind::Int, bits, Some(Attr::ZeroExt)),
            Scalar::Float(format) if format.bits() == 16 && !has_half => (Kind::Int, 16, None),
            Scalar::Float(format) => (Kind::Float(format), format.bits(), None),
        };
        let leaves = vec![LeafType { kind, lane_bits, lanes: 1, vector: false, offset: 0 }];
        Slot { ty: TypeId::VOID, leaves, attrs: AttrSet(extension.map(Attribute::Flag).into_iter().collect()) }
    };
    let signature = Signature {
        convention: CallingConv::C,
        params: params.into_iter().map(slot).collect(),
        result: slot(result),
        fixed_params: None,
    };
    Some(Helper { signature, body })
}

impl Helper {
    pub(super) fn call(&self, args: &[Vec<Leaf>], memory: &mut Memory<'_>) -> Result<Vec<Leaf>, Stop> {
        let args: Vec<u128> = args.iter().filter_map(|leaves| leaves[0][0].to_u128()).collect();
        let result = (self.body)(&args, memory)?;
        Ok(self.signature.result.leaves.iter().map(|leaf| vec![Int::new(leaf.lane_bits, result as i128)]).collect())
    }
}

fn signed(value: u128, bits: u32) -> i128 {
    (value << (128 - bits)) as i128 >> (128 - bits)
}

/// Takes the name of one of libgcc's integer modes off the end of `name`.
fn integer_mode(name: &str) -> Option<(&str, u32)> {
    [("si", 32), ("di", 64), ("ti", 128)].into_iter().find_map(|(mode, bits)| Some((name.strip_suffix(mode)?, bits)))
}
