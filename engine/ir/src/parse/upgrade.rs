//! Old names and signatures of intrinsics. Clients see only the forms of LLVM 22.

use super::Parser;
use super::attributes::Written;
use super::calls::Arguments;
use crate::{Attr, Attribute, AttrsId, ConstKind, Function, Int, Intrinsic, Param, TypeId, Value};

/// Old and new beginnings of names.
const RENAMED: &[(&str, &str)] = &[
    ("llvm.r600.read.tidig.", "llvm.amdgcn.workitem.id."),
    ("llvm.r600.read.tgid.", "llvm.amdgcn.workgroup.id."),
    ("llvm.AMDGPU.barrier.local", "llvm.amdgcn.s.barrier"),
    ("llvm.amdgcn.alignbit", "llvm.fshr.i32"),
    ("llvm.experimental.vector.reduce.v2.", "llvm.vector.reduce."),
    ("llvm.experimental.vector.reduce.", "llvm.vector.reduce."),
    ("llvm.experimental.vector.insert.", "llvm.vector.insert."),
    ("llvm.experimental.vector.reverse.", "llvm.vector.reverse."),
    ("llvm.experimental.vector.interleave2.", "llvm.vector.interleave2."),
    ("llvm.experimental.vector.deinterleave2.", "llvm.vector.deinterleave2."),
    ("llvm.experimental.vector.extract.v", "llvm.vector.extract.v"),
    ("llvm.experimental.vector.extract.nxv", "llvm.vector.extract.nxv"),
    ("llvm.experimental.stepvector.", "llvm.stepvector."),
    ("llvm.flt.rounds", "llvm.get.rounding"),
    ("llvm.invariant.group.barrier", "llvm.launder.invariant.group"),
    ("llvm.nvvm.brev32", "llvm.bitreverse.i32"),
    ("llvm.nvvm.brev64", "llvm.bitreverse.i64"),
    ("llvm.nvvm.popc.i", "llvm.ctpop.i32"),
    ("llvm.nvvm.clz.i", "llvm.ctlz.i32"),
];

pub(super) fn is_debug_intrinsic(name: &str) -> bool {
    name.starts_with("llvm.dbg.")
}

/// How to bring a use of an intrinsic up to date.
#[derive(Default)]
pub(super) struct Upgrade {
    pub(super) name: Option<String>,
    /// A parameter that no longer exists.
    removed: Option<usize>,
    /// The pointers that take the removed argument as their `align` attribute.
    aligned: &'static [usize],
    /// New last parameters, with the value that keeps the old meaning.
    added: &'static [(TypeId, i128)],
}

impl Upgrade {
    pub(super) fn of(name: &str, arity: usize) -> Self {
        use Intrinsic::*;
        const FALSE: (TypeId, i128) = (TypeId::I1, 0);
        let renamed = RENAMED.iter().find_map(|(old, new)| Some(format!("{new}{}", name.strip_prefix(old)?)));
        let remove = |index, aligned| Self { removed: Some(index), aligned, ..Self::default() };
        let add = |added| Self { added, ..Self::default() };
        let edit = match (Intrinsic::from_name(renamed.as_deref().unwrap_or(name)).unwrap_or(Other), arity) {
            (Ctlz | Cttz, 1) | (ObjectSize, 3) => add(&[FALSE]),
            (ObjectSize, 2) => add(&[FALSE, FALSE]),
            (Prefetch, 3) => add(&[(TypeId::I32, 1)]),
            (LifetimeStart | LifetimeEnd, 2) => remove(0, &[]),
            (MemCpy | MemMove, 5) => remove(3, &[0, 1]),
            (MemSet, 5) => remove(3, &[0]),
            (MaskedLoad | MaskedGather, 4) => remove(1, &[0]),
            (MaskedStore | MaskedScatter, 4) => remove(2, &[1]),
            _ => Self::default(),
        };
        Self { name: renamed, ..edit }
    }

    pub(super) fn declaration(&self, function: &mut Function) {
        if let Some(index) = self.removed {
            function.params.remove(index);
            function.attrs.params.remove(index);
        }
        function.params.extend(self.added.iter().map(|&(ty, _)| Param { ty, name: None }));
    }
}

impl Parser<'_> {
    /// Edits the arguments of a call, and says whether that changed its signature.
    pub(super) fn upgrade_arguments(&mut self, upgrade: &Upgrade, args: &mut Arguments) -> bool {
        if let Some(index) = upgrade.removed {
            args.types.remove(index);
            args.attrs.params.remove(index);
            let align = self.module.int(args.values.remove(index)).and_then(Int::to_u64);
            if let Some(bytes) = align.filter(|bytes| bytes.is_power_of_two()) {
                for &pointer in upgrade.aligned {
                    args.attrs.params[pointer] = self.with_align(args.attrs.params[pointer], bytes);
                }
            }
        }
        for &(ty, value) in upgrade.added {
            let int = Int::new(self.module.types.int_bits(ty).unwrap_or(1), value);
            args.values.push(Value::Const(self.module.constants.intern(ty, ConstKind::Int(int))));
            args.types.push(ty);
        }
        upgrade.removed.is_some() || !upgrade.added.is_empty()
    }

    fn with_align(&mut self, attrs: AttrsId, bytes: u64) -> AttrsId {
        let mut written = Written::default();
        written.attributes.extend(self.module.attributes[attrs].0.iter().cloned());
        written.attributes.push(Attribute::Int(Attr::Align, bytes));
        self.intern_attrs(written)
    }
}
