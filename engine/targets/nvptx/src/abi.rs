//! Parameters, results and calls. Values lie in `.param` variables as in memory, but with whole bytes for each lane.

use litdiff_codegen::dag::{Base, Builder, Extension, Memory, Op, Symbol, Value, Values};
use litdiff_codegen::{Call, Target, Ty, Unsupported};
use litdiff_ir::{self as ir, Attr, AttrSet, InstKind, TypeId};

use crate::signature::Slot;
use crate::space::{GENERIC, GLOBAL, LOCAL, PARAM, from_generic, to_generic};
use crate::tables::node;
use crate::{Subtarget, statement, text};

type Result<T> = std::result::Result<T, Unsupported>;

/// The largest `byval` that is copied, piece by piece.
const MAX_COPY: u64 = 1 << 16;

/// Where a value lies.
#[derive(Clone, Copy)]
struct Place<'b> {
    address: Value<'b>,
    memory: Memory,
}

impl<'b> Place<'b> {
    fn param(b: &'b Builder<'b>, name: &str, slot: Slot) -> Self {
        Place { address: text(b, name), memory: Memory::new(Ty::VOID, slot.align, PARAM) }
    }

    fn load(self, ty: Ty, offset: u64) -> Value<'b> {
        (self.address + offset).load(self.memory.part(ty, offset))
    }

    fn store(self, value: Value<'b>, offset: u64) {
        (self.address + offset).store(value, self.memory.part(value.ty(), offset));
    }

    fn copy_from(self, from: Place<'b>, size: u64) -> Result<()> {
        if size > MAX_COPY {
            return Err(Unsupported(format!("`byval` of {size} bytes")));
        }
        let step = 1 << (self.memory.align | from.memory.align | size | 8).trailing_zeros();
        (0..size).step_by(step).for_each(|offset| self.store(from.load(Ty::int(8 * step as u32), offset), offset));
        Ok(())
    }
}

/// The type that a leaf has in a `.param` variable.
fn in_whole_bytes(ty: Ty) -> Ty {
    if ty.is_int() && (ty.is_vector() || ty.bits() < 64) {
        ty.with_bits(ty.bits().next_power_of_two().max(8))
    } else {
        ty
    }
}

impl Subtarget<'_> {
    fn slot(&self, ty: TypeId, attributes: &AttrSet, is_kernel: bool) -> Slot {
        Slot::new(self.source.module, self.source.layouts, ty, attributes, is_kernel)
    }

    fn read<'b>(&self, place: Place<'b>, ty: TypeId) -> Result<Values<'b>> {
        Ok(self
            .source
            .leaves(ty)?
            .into_iter()
            .map(|(ty, offset)| place.load(in_whole_bytes(ty), offset).resize(ty))
            .collect())
    }

    fn write<'b>(
        &self,
        place: Place<'b>,
        slot: Slot,
        ty: TypeId,
        attributes: &AttrSet,
        leaves: &[Value<'b>],
    ) -> Result<()> {
        let extension = if attributes.has(Attr::SignExt) { Extension::Sign } else { Extension::Zero };
        for (&leaf, (ty, offset)) in leaves.iter().zip(self.source.leaves(ty)?).filter(|(leaf, _)| !leaf.is_undef()) {
            let wide = if slot.is_scalar { Ty::int(8 * slot.size as u32) } else { in_whole_bytes(ty) };
            place.store(leaf.extend(extension, wide), offset);
        }
        Ok(())
    }

    pub(crate) fn param_name(&self, index: usize) -> String {
        format!("{}_param_{index}", self.source.symbols.name(self.source.id))
    }

    pub(crate) fn receive<'b>(&self, b: &'b Builder<'b>) -> Result<Vec<Value<'b>>> {
        let (module, function) = (self.source.module, self.source.function);
        if self.is_kernel && function.ret != TypeId::VOID {
            return Err(Unsupported("a kernel that returns a value".into()));
        }
        let mut values = Vec::new();
        for (index, param) in function.params.iter().enumerate() {
            let attributes = &module.attributes[function.attrs.param(index)];
            let slot = self.slot(param.ty, attributes, self.is_kernel);
            let mut place = Place::param(b, &self.param_name(index), slot);
            place.memory.invariant = true;
            match (attributes.has(Attr::ByVal), self.is_kernel) {
                (true, _) if self.is_only_read(index) => values.push(to_generic(place.address, PARAM)),
                (true, true) => {
                    let copy = b.aligned_temporary(slot.size as u32, slot.align as u32);
                    Place { address: copy, memory: Memory::new(Ty::VOID, slot.align, LOCAL) }
                        .copy_from(place, slot.size)?;
                    values.push(to_generic(copy, LOCAL));
                }
                (true, false) => values.push(to_generic(place.address, LOCAL)),
                // What the host hands to a kernel points to global memory.
                (false, true) if module.types.address_space(param.ty) == Some(0) => {
                    values.push(to_generic(from_generic(place.load(Ty::I64, 0), GLOBAL), GLOBAL));
                }
                (false, _) => values.extend(self.read(place, param.ty)?),
            }
        }
        Ok(values)
    }

    /// Whether the pointer serves nothing but loads. Only a kernel may read a parameter at a computed address.
    fn is_only_read(&self, index: usize) -> bool {
        let (module, insts) = (self.source.module, &self.source.function.insts);
        let (mut derived, mut next) = (vec![ir::Value::Param(index as u32)], 0);
        while let Some(&pointer) = derived.get(next) {
            for (id, inst) in insts {
                let mut is_user = false;
                inst.kind.for_each_operand(|operand| is_user |= operand == pointer);
                match &inst.kind {
                    _ if !is_user => {}
                    InstKind::Load { access, .. } if access.ordering.is_none() => {}
                    InstKind::Gep { indices, .. }
                        if module.types.lanes(inst.ty).is_none()
                            && (self.is_kernel || indices.iter().all(|&index| module.int(index).is_some())) =>
                    {
                        derived.push(ir::Value::Inst(id));
                    }
                    _ => return false,
                }
            }
            next += 1;
        }
        true
    }

    pub(crate) fn leave<'b>(&self, b: &'b Builder<'b>, leaves: &[Value<'b>]) -> Result<()> {
        let function = self.source.function;
        if !leaves.is_empty() {
            let attributes = &self.source.module.attributes[function.attrs.ret];
            let slot = self.slot(function.ret, attributes, false);
            self.write(Place::param(b, "func_retval0", slot), slot, function.ret, attributes, leaves)?;
        }
        b.node(Op::Return, Ty::VOID, &[], 0);
        Ok(())
    }

    pub(crate) fn call<'b>(&self, call: Call<'_, 'b>) -> Result<Values<'b>> {
        let (b, module, number) = (call.callee.builder(), self.source.module, self.calls.replace(self.calls.get() + 1));
        let signature = module.types.signature(call.ir.signature).ok_or(Unsupported("a call without a type".into()))?;
        let declared = self.direct_callee(call, signature);
        // The callee's declaration decides the alignment, and either may ask for an extension.
        let attributes = |of: &dyn Fn(&ir::AttrList) -> ir::AttrsId| {
            [declared.map_or(&call.ir.attrs, |callee| &callee.attrs), &call.ir.attrs]
                .map(|list| &module.attributes[of(list)])
        };
        let param = |(index, &ty): (usize, &TypeId)| self.slot(ty, attributes(&|list| list.param(index))[0], false);
        let mut slots: Vec<Slot> = signature.params.iter().enumerate().map(param).collect();
        let buffer = signature.variadic.then(|| self.pass_unnamed(call, slots.len())).transpose()?;
        slots.extend(buffer.map(|_| Slot::POINTER));
        let result =
            (call.result != TypeId::VOID).then(|| self.slot(call.result, attributes(&|list| list.ret)[0], false));

        let names: Vec<_> = (0..slots.len()).map(|index| format!("param{index}")).collect();
        let variables = slots
            .iter()
            .zip(&names)
            .map(|(slot, name)| slot.declare(name))
            .chain(result.map(|slot| slot.declare("retval0")));
        statement(
            b,
            &variables.fold(format!("{{ // callseq {number}, 0"), |lines, variable| lines + "\n\t" + &variable + ";"),
        );
        for (index, &ty) in signature.params.iter().enumerate() {
            let (place, sets) = (Place::param(b, &names[index], slots[index]), attributes(&|list| list.param(index)));
            match sets[0].has(Attr::ByVal) {
                true => place.copy_from(self.pointee(call.args[index][0], sets[1]), slots[index].size)?,
                false => self.write(
                    place,
                    slots[index],
                    ty,
                    sets[usize::from(sets[1].has(Attr::SignExt))],
                    &call.args[index],
                )?,
            }
        }
        buffer.into_iter().for_each(|buffer| Place::param(b, &names[names.len() - 1], Slot::POINTER).store(buffer, 0));

        let (returns, list) = (if result.is_some() { "(retval0), " } else { "" }, names.join(", "));
        let (before, after) = if declared.is_some() {
            (format!("call.uni {returns}"), format!(", ({list})"))
        } else {
            let params: Vec<_> = slots.iter().map(|slot| slot.declare("_")).collect();
            let never_returns =
                self.processor.has_noreturn() && attributes(&|list| list.function)[1].has(Attr::NoReturn);
            let end = if never_returns && result.is_none() { " .noreturn" } else { "" };
            let result = result.map_or("()".into(), |slot| format!("({}) ", slot.declare("_")));
            let prototype = format!("prototype_{number} : .callprototype {result}_ ({}){end};", params.join(", "));
            (format!("{prototype}\n\tcall {returns}"), format!(", ({list}), prototype_{number}"))
        };
        b.node(
            node::CALL_BETWEEN,
            Ty::VOID,
            &[call.callee, text(b, &before), text(b, &after)],
            declared.is_none().into(),
        );
        let leaves =
            result.map_or(Ok(Values::new()), |slot| self.read(Place::param(b, "retval0", slot), call.result))?;
        statement(b, &format!("}} // callseq {number}"));
        Ok(leaves)
    }

    /// The function that a call names, if its type is the call's.
    fn direct_callee(&self, call: Call<'_, '_>, signature: &ir::FunctionType) -> Option<&ir::Function> {
        let symbol = (call.callee.op() == Op::Address).then(|| Symbol::decode(call.callee.imm()));
        let Some(Symbol { base: Base::Global(id), offset: 0 }) = symbol else { return None };
        self.source.module.globals[id].as_function().filter(|callee| {
            callee.params.iter().map(|param| param.ty).eq(signature.params.iter().copied())
                && (callee.ret, callee.variadic) == (call.result, signature.variadic)
        })
    }

    fn pointee<'b>(&self, pointer: Value<'b>, attributes: &AttrSet) -> Place<'b> {
        let natural = attributes.ty(Attr::ByVal).map(|ty| self.source.layouts.abi_align(ty));
        let align = attributes.align().or(natural).map_or(1, ir::Align::bytes);
        let (address, space) = self.specific_address(pointer).unwrap_or((pointer, GENERIC));
        Place { address, memory: Memory::new(Ty::VOID, align, space) }
    }

    /// Puts the arguments from `first` on into a buffer, each at its alignment, and gives its address.
    fn pass_unnamed<'b>(&self, call: Call<'_, 'b>, first: usize) -> Result<Value<'b>> {
        let (b, module, layouts) = (call.callee.builder(), self.source.module, self.source.layouts);
        let (mut items, mut size, mut align) = (Vec::new(), 0u64, 8);
        for (index, &arg) in call.ir.args.iter().enumerate().skip(first) {
            let attributes = &module.attributes[call.ir.attrs.param(index)];
            let ty = attributes.ty(Attr::ByVal).unwrap_or(module.type_of(self.source.function, arg));
            let start = size.next_multiple_of(layouts.abi_align(ty).bytes());
            (size, align) = (start + layouts.alloc_size(ty), align.max(layouts.abi_align(ty).bytes()));
            items.push((&call.args[index], attributes, ty, start));
        }
        let buffer = b.aligned_temporary(size.clamp(1, 1 << 30) as u32, align as u32);
        for (leaves, attributes, ty, start) in items {
            let place =
                Place { address: buffer + start, memory: Memory::new(Ty::VOID, align, LOCAL).part(Ty::VOID, start) };
            match attributes.has(Attr::ByVal) {
                true => place.copy_from(self.pointee(leaves[0], attributes), layouts.alloc_size(ty))?,
                false => leaves
                    .iter()
                    .zip(self.source.leaves(ty)?)
                    .for_each(|(&leaf, (_, offset))| place.store(leaf, offset)),
            }
        }
        Ok(to_generic(buffer, LOCAL))
    }

    /// The address of the unnamed arguments, with which a `va_list` starts.
    pub(crate) fn unnamed<'b>(&self, b: &'b Builder<'b>) -> Value<'b> {
        Place::param(b, &self.param_name(self.source.function.params.len()), Slot::POINTER).load(Ty::I64, 0)
    }
}

pub(crate) fn next_variadic(list: Value<'_>, ty: Ty) -> Value<'_> {
    let (pointer, size) = (Memory::new(Ty::I64, 8, GENERIC), ty.bytes().next_power_of_two());
    let address = (list.load(pointer) + (size - 1)) & -i64::from(size);
    list.store(address + size, pointer);
    address.load(Memory::new(ty, size.into(), GENERIC))
}
