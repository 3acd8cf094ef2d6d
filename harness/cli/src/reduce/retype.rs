//! Gives a whole function narrower integers or shorter vectors.

use litdiff_ir::{ConstId, ConstKind, Function, Global, InstKind, Int, Module, StructType, Type, TypeId, Value};

use super::tidy;

/// From the first number to the second.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Retyping {
    Width(u32, u32),
    Lanes(u32, u32),
}

struct Retyper<'a> {
    module: &'a mut Module,
    retyping: Retyping,
}

pub(super) fn retype(module: &mut Module, function: &mut Function, retyping: Retyping) {
    let mut retyper = Retyper { module, retyping };
    retyper.signature(function);
    for inst in function.insts.values_mut() {
        inst.ty = retyper.ty(inst.ty);
        inst.kind.for_each_operand_mut(|operand| {
            *operand = operand.as_const().map_or(*operand, |constant| Value::Const(retyper.constant(constant)));
        });
        match (&mut inst.kind, retyping) {
            (InstKind::Call(call), _) => call.signature = retyper.ty(call.signature),
            (InstKind::Alloca { allocated, .. }, _) => *allocated = retyper.ty(*allocated),
            (InstKind::Switch { cases, .. }, _) => {
                cases.iter_mut().for_each(|(case, _)| *case = retyper.constant(*case))
            }
            (InstKind::ShuffleVector { mask, .. }, Retyping::Lanes(from, to)) => {
                let length = if mask.len() == from as usize { to as usize } else { mask.len() };
                *mask =
                    mask[..length].iter().map(|lane| lane.map(|lane| lane / from * to + lane % from % to)).collect();
            }
            _ => {}
        }
    }
    for id in function.insts.keys() {
        if let InstKind::Cast { value, .. } = function.insts[id].kind
            && module.type_of(function, value) == function.insts[id].ty
        {
            tidy::replace_uses(function, Value::Inst(id), value);
        }
    }
}

impl Retyper<'_> {
    fn signature(&mut self, function: &mut Function) {
        function.ret = self.ty(function.ret);
        function.params.iter_mut().for_each(|param| param.ty = self.ty(param.ty));
    }

    fn lanes(&self, lanes: u32) -> u32 {
        if let Retyping::Lanes(from, to) = self.retyping
            && from == lanes
        {
            to
        } else {
            lanes
        }
    }

    fn width(&self, bits: u32) -> u32 {
        if let Retyping::Width(from, to) = self.retyping
            && from == bits
        {
            to
        } else {
            bits
        }
    }

    fn ty(&mut self, ty: TypeId) -> TypeId {
        let new = match self.module.types[ty].clone() {
            Type::Int(bits) => Type::Int(self.width(bits)),
            Type::Vector { element, lanes } => Type::Vector { element: self.ty(element), lanes: self.lanes(lanes) },
            Type::Struct(body) if body.name.is_none() => {
                Type::Struct(StructType { fields: body.fields.iter().map(|&field| self.ty(field)).collect(), ..body })
            }
            Type::Function(mut signature) => {
                std::iter::once(&mut signature.ret).chain(&mut signature.params).for_each(|ty| *ty = self.ty(*ty));
                Type::Function(signature)
            }
            _ => return ty,
        };
        self.module.types.intern(new)
    }

    fn constant(&mut self, id: ConstId) -> ConstId {
        let constant = self.module.constants[id].clone();
        let ty = self.ty(constant.ty);
        let kind = match constant.kind {
            ConstKind::Global(global) if self.module.globals[global].name.starts_with("llvm.") => {
                ConstKind::Global(self.intrinsic(self.module.globals[global].clone()))
            }
            _ if ty == constant.ty => return id,
            ConstKind::Int(int) => ConstKind::Int(Int::from_words(self.width(int.bits()), int.words().iter().copied())),
            ConstKind::Aggregate(parts) => {
                let length = self.module.types.lanes(ty).map_or(parts.len(), |lanes| lanes as usize);
                ConstKind::Aggregate(parts[..length].iter().map(|&part| self.constant(part)).collect())
            }
            kind @ (ConstKind::Undef | ConstKind::Poison) => kind,
            _ => return self.module.constants.zero(&self.module.types, ty),
        };
        self.module.constants.intern(ty, kind)
    }

    /// The declaration for the new types, which its name spells as in `v4i32`.
    fn intrinsic(&mut self, mut global: Global) -> litdiff_ir::GlobalId {
        let respell = |part: &str| {
            let vector =
                part.strip_prefix('v').and_then(|rest| Some(rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?)));
            let (lanes, scalar) = vector
                .and_then(|(lanes, scalar)| Some((format!("v{}", self.lanes(lanes.parse().ok()?)), scalar)))
                .unwrap_or((String::new(), part));
            let width = scalar.strip_prefix('i').and_then(|bits| bits.parse().ok());
            lanes + &width.map_or(scalar.into(), |bits| format!("i{}", self.width(bits)))
        };
        global.name = global.name.split('.').map(respell).collect::<Vec<_>>().join(".");
        global.as_function_mut().into_iter().for_each(|function| self.signature(function));
        self.module.find_global(&global.name).unwrap_or_else(|| self.module.globals.push(global))
    }
}
