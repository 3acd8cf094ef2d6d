//! What a back end provides for a function.

use std::ops::RangeInclusive;

use litdiff_ir as ir;

use crate::abi::{Convention, VarArgs};
use crate::dag::{Base, Builder, Memory, Op, Value, Values};
use crate::lanes::LaneMasks;
use crate::legalize::Legality;
use crate::mir::{Class, Function, Inst, Machine, Opcode, Operand, Reg, UnitSet};
use crate::print::Printer;
use crate::select::{Emitter, Matched};
use crate::{Source, Ty, Unsupported};

/// A call, for a target without a [`Convention`].
#[derive(Clone, Copy)]
pub struct Call<'a, 'b> {
    pub ir: &'a ir::Call,
    pub result: ir::TypeId,
    pub callee: Value<'b>,
    pub args: &'a [Values<'b>],
}

/// A back end, set up for one function. The methods are in the order that the phases call them.
pub trait Target: Legality {
    fn source(&self) -> Source<'_>;

    /// With one, the engine lowers arguments, results, calls, the stack and atomics.
    fn convention(&self) -> Option<&Convention> {
        None
    }

    /// Without one: the values of the function's parameters, with aggregates flattened.
    fn lower_arguments<'b>(&self, _b: &'b Builder<'b>) -> Result<Vec<Value<'b>>, Unsupported> {
        Err(Unsupported("a function without a calling convention".into()))
    }

    /// Without one: what leaves the function.
    fn lower_return<'b>(&self, b: &'b Builder<'b>, _values: &[Value<'b>]) -> Result<(), Unsupported> {
        b.node(Op::Return, Ty::VOID, &[], 0);
        Ok(())
    }

    /// One of the target's own intrinsics; `None` if there is no such thing.
    fn lower_intrinsic<'b>(&self, _b: &'b Builder<'b>, _name: &str, _ty: Ty, _args: &[Value<'b>]) -> Option<Value<'b>> {
        None
    }

    /// `llvm.frameaddress`, of the function that is `depth` calls up.
    fn frame_address<'b>(&self, _b: &'b Builder<'b>, _depth: u8) -> Option<Value<'b>> {
        None
    }

    /// The same for `llvm.returnaddress`.
    fn return_address<'b>(&self, _b: &'b Builder<'b>, _depth: u8) -> Option<Value<'b>> {
        None
    }

    /// The operation, without operands, that `llvm.thread.pointer` is.
    fn thread_pointer(&self) -> Option<Op> {
        None
    }

    /// Fills in the `va_list` at `list`. Only a target with a convention is asked.
    fn start_variadic<'b>(&self, list: Value<'b>, _unnamed: VarArgs<'b>) {
        list.builder().refuse(Ty::VOID, "`va_start`");
    }

    /// The instruction `va_arg`.
    fn next_variadic<'b>(&self, _list: Value<'b>, _ty: Ty) -> Option<Value<'b>> {
        None
    }

    /// Without a convention: a call, with the leaves of each argument. Gives those of the result.
    fn lower_call<'b>(&self, _call: Call<'_, 'b>) -> Result<Values<'b>, Unsupported> {
        Err(Unsupported("a call".into()))
    }

    /// Whether the calls that [`inlined_callee`](crate::inlined_callee) names are replaced. It needs a target without a
    /// convention.
    fn inlines(&self) -> bool {
        false
    }

    /// Makes room for an `alloca` that has no fixed place, if the stack does not simply grow down.
    fn allocate_dynamic<'b>(&self, _size: Value<'b>, _align: u64) -> Option<Value<'b>> {
        None
    }

    /// The address space of the frame, if there is one.
    fn stack_space(&self) -> Option<u16> {
        self.convention().map(|_| 0)
    }

    /// The address of a global that is not thread-local, in the address space that the IR gives it.
    fn global_address<'b>(&self, b: &'b Builder<'b>, id: ir::GlobalId) -> Option<Value<'b>> {
        (self.source().module.globals[id].address_space == 0).then(|| b.address(Base::Global(id)))
    }

    /// The scalar `addrspacecast` between these spaces, which gives a `ty`.
    fn cast_address<'b>(&self, _address: Value<'b>, _from: u16, _to: u16, _ty: Ty) -> Option<Value<'b>> {
        None
    }

    /// The address that a generic one was cast from, and its space, if accesses are better made there.
    fn specific_address<'b>(&self, _generic: Value<'b>) -> Option<(Value<'b>, u16)> {
        None
    }

    /// The address of this thread's instance of a variable.
    fn thread_local_address<'b>(&self, _b: &'b Builder<'b>, _variable: ir::GlobalId) -> Option<Value<'b>> {
        None
    }

    /// Makes a `memcpy` of a known size its own way, and says whether it did.
    fn copy_block<'b>(&self, _to: Value<'b>, _from: Value<'b>, _size: u32) -> bool {
        false
    }

    /// The same for `memset`.
    fn fill_block<'b>(&self, _to: Value<'b>, _byte: Value<'b>, _size: u32) -> bool {
        false
    }

    /// The widths in bits that it can compare and swap. Narrower updates work on the word around them, and wider ones
    /// are calls.
    fn atomic_widths(&self) -> RangeInclusive<u32> {
        8..=self.pointer_type().bits()
    }

    /// Whether a pattern selects this atomic update. Otherwise it becomes a loop around compare-and-swap.
    fn has_atomic(&self, op: Op, memory: Memory, _is_result_used: bool) -> bool {
        memory.ty.is_int() && !matches!(op, Op::AtomicUIncWrap | Op::AtomicUDecWrap)
    }

    /// Whether the instruction for this atomic access orders others as it must. Otherwise it gets fences.
    fn orders_atomic(&self, _memory: Memory) -> bool {
        true
    }

    /// Whether a sequentially consistent store needs a fence after it all the same.
    fn fences_sequential_stores(&self) -> bool {
        false
    }

    /// Whether a branch on each of two truth values is better than one on their `and` or `or`.
    fn splits_branch(&self, _tests: [Value<'_>; 2]) -> bool {
        self.convention().is_some()
    }

    /// Whether jump tables hold addresses, not distances.
    fn has_absolute_jump_tables(&self) -> bool {
        !self.source().is_pic
    }

    fn machine(&self) -> &'static Machine;

    /// One bit for each `Predicate` of the `.td` files that holds.
    fn predicates(&self) -> u128;

    /// Set for a GPU that runs its lanes under a mask.
    fn lane_masks(&self) -> Option<&LaneMasks> {
        None
    }

    /// Whether a node may differ between lanes even if its operands do not.
    fn is_divergence_source(&self, _node: Matched<'_>) -> bool {
        false
    }

    /// Whether a node is the same in all lanes, and lies in a scalar register, whatever its operands are.
    fn is_always_uniform(&self, _node: Matched<'_>) -> bool {
        false
    }

    /// Whether only the vector unit can compute a node. All that depends on it is then computed there too.
    fn needs_vector_unit(&self, _node: Matched<'_>) -> bool {
        false
    }

    /// Which of the nodes with effects count for [`Matched::follows_change`].
    fn may_change_global_memory(&self, _effect: Matched<'_>) -> bool {
        true
    }

    /// The class of arguments, block parameters and undefined values of this type.
    fn class_of(&self, ty: Ty, divergent: bool) -> Class;

    /// Emits what an instruction with `isPseudo` stands for, and gives its result.
    fn expand_pseudo(&self, _emitter: &mut Emitter, _opcode: Opcode, _inputs: &[Operand]) -> Option<Reg> {
        None
    }

    /// Improves the code while it is in SSA form.
    fn before_allocation(&self, _function: &mut Function) {}

    /// For each register bank, the units that the scheduler may keep busy. Without any, it does not run.
    fn scheduling_budgets(&self) -> &'static [u32] {
        &[]
    }

    /// Whether the scheduler must move nothing across this instruction.
    fn is_scheduling_barrier(&self, _opcode: Opcode) -> bool {
        false
    }

    /// Whether the assembly names virtual registers, so that none are allocated.
    fn keeps_virtual_registers(&self) -> bool {
        false
    }

    /// Units that the allocator must leave alone.
    fn reserved(&self, _function: &Function) -> UnitSet {
        UnitSet::default()
    }

    /// The unconditional branch. Its one operand is a block.
    fn jump(&self) -> Opcode;

    /// If `inst` is a conditional branch, makes it branch in the other case instead.
    fn invert_branch(&self, inst: &mut Inst) -> bool;

    /// The tail call with the same operands as this call of a symbol.
    fn tail_call_for(&self, _call: Opcode) -> Option<Opcode> {
        None
    }

    /// Replaces each [`Opcode::MOVE`], builds the frame, and makes the last changes before printing.
    fn after_allocation(&self, function: &mut Function) -> Result<(), Unsupported>;

    /// Writes the function with its directives; [`Printer::body`] writes the code.
    fn print_function(&self, printer: &mut Printer<'_>);
}
