//! Holds a target's legality table to its patterns.

use litdiff_ir::{DataLayout, Layouts, Module};

use crate::dag::verify::Constraint;
use crate::dag::{Builder, Cond, Expr, Extension, Memory, NoRules, Op, OpInfo, Payload, Values};
use crate::legalize::{Action, query};
use crate::{Backend, Request, RequestError, Source, Symbols, Target, Ty, select};

/// The address spaces that are tried.
const ADDRESS_SPACES: u16 = 8;

/// [`legal_but_unselectable`] for an empty function, on the back end that `make` gives for these values of llc's flags.
///
/// # Panics
/// If the back end refuses them.
pub fn audit(
    make: fn(&Request) -> Result<Box<dyn Backend>, RequestError>,
    triple: &str,
    cpu: &str,
    features: &str,
) -> Vec<String> {
    let module = &Module::read("define void @f() { ret void }").expect("this is valid IR");
    let layouts = &Layouts::new(DataLayout::for_triple(triple).expect("the triple has a layout"), &module.types);
    let symbols = &Symbols::new(module, false);
    let source = module.globals.keys().find_map(|id| Source::new(module, layouts, symbols, id));
    let request = Request { triple: triple.into(), cpu: cpu.into(), features: features.into() };
    let backend = make(&request).expect("the back end takes the flags");
    let target = backend.target(source.expect("the module has a function")).expect("the back end takes the function");
    legal_but_unselectable(&*target, target.pointer_type())
}

/// Describes each node that the target calls legal but cannot select, with uniform operands or with divergent ones.
/// A target's tests assert that there are none. `pointer` is the type of its addresses.
pub fn legal_but_unselectable(target: &dyn Target, pointer: Ty) -> Vec<String> {
    let own = (0..target.target_ops().len() as u16).map(Op::Target);
    let mut faults = Vec::new();
    for op in Op::GENERIC.iter().copied().chain(own).filter(|&op| !select::is_built_in(op)) {
        let info = op.info(target.target_ops());
        for types in typings(target, op, info, pointer) {
            let (ty, operands) = if info.has_result { (types[0], &types[1..]) } else { (Ty::VOID, &types[..]) };
            for imm in immediates(target, op, info, &types) {
                faults.extend(try_node(target, op, ty, operands, imm));
            }
        }
    }
    faults
}

fn try_node(target: &dyn Target, op: Op, ty: Ty, operands: &[Ty], imm: u64) -> Option<String> {
    let b = &Builder::new(target, &NoRules, 0);
    b.start_block(b.new_block());
    let args: Values = operands.iter().map(|&ty| b.param(ty)).collect();
    let id = b.exactly(op, ty, &args, imm).id();
    let is_legal = target.action(query(Expr { builder: b, op, ty, args: &args, imm })) == Action::Legal;
    b.end_block([]);
    let dag = b.finish().ok().filter(|dag| is_legal && dag.verify(target.target_ops()).is_ok())?;
    let divergent = [false, true].iter().find(|&&divergent| !select::has_pattern(&dag, id, target, divergent))?;
    Some(format!(
        "{} of {operands:?}{}",
        dag.display_node(id, target.target_ops()),
        if *divergent { ", divergent" } else { "" }
    ))
}

/// Each way to give the result and the operands legal types. The verifier weeds out those that the profile forbids.
fn typings(target: &dyn Target, op: Op, info: &OpInfo, pointer: Ty) -> Vec<Vec<Ty>> {
    let legal = target.legal_types();
    let holder = |vector: Ty| (target as &dyn crate::legalize::Legality).final_type(vector.lane());
    let Some(arity) = info.arity else {
        return legal.iter().map(|&ty| [vec![ty], vec![holder(ty); ty.lanes() as usize]].concat()).collect();
    };
    let is_possible = |types: &Vec<Ty>| {
        let given = |index: u8| usize::from(index) < types.len();
        info.constraints.iter().all(|&constraint| match constraint {
            Constraint::SameAs(a, b) if given(a) && given(b) => types[usize::from(a)] == types[usize::from(b)],
            _ => true,
        })
    };
    let extend = |typings: Vec<Vec<Ty>>, _| {
        let longer = typings.iter().flat_map(|types| legal.iter().map(|&ty| [&types[..], &[ty]].concat()));
        longer.filter(is_possible).collect()
    };
    let mut typings: Vec<Vec<Ty>> = (0..arity + u8::from(info.has_result)).fold(vec![Vec::new()], extend);
    typings.retain(|types| match (info.payload, &types[..]) {
        (Payload::Memory, [_, address, ..]) => *address == pointer,
        (Payload::Symbol, &[address]) => address == pointer,
        (Payload::Number, &[Ty::F128]) => false,
        // The builder drops such a bitcast.
        (_, [to, from]) if op == Op::Bitcast => to != from,
        _ if matches!(
            op,
            Op::Call | Op::TailCall | Op::BranchTo | Op::StackPointer | Op::SetStackPointer | Op::Prefetch
        ) =>
        {
            types[0] == pointer
        }
        // A lane lies in the type that legalization gives it, and in no wider one.
        (Payload::Index, &[lane, vector] | &[_, vector, lane]) if !lane.is_vector() => lane == holder(vector),
        (_, &[lane, vector, index] | &[_, vector, lane, index]) if matches!(op, Op::ExtractAt | Op::InsertAt) => {
            lane == holder(vector) && index == pointer
        }
        _ => true,
    });
    typings
}

fn immediates(target: &dyn Target, op: Op, info: &OpInfo, types: &[Ty]) -> Vec<u64> {
    match info.payload {
        Payload::No | Payload::Symbol => vec![0],
        Payload::Mask => Vec::new(),
        Payload::Number => [0, 1, -1, 0x1234_5678_9abc_def0]
            .map(|value: i64| crate::ty::sign_extend(value as u64, types[0].bits()) as u64)
            .into(),
        Payload::Condition => {
            let conditions = if op == Op::FSetCC { Cond::FLOAT } else { Cond::INTEGER };
            conditions.iter().map(|&cond| cond as u64).collect()
        }
        Payload::Width => vec![1, 7, 8, 16, 32],
        Payload::Index if op == Op::Prefetch => (0..16).collect(),
        Payload::Index if op == Op::ExtractPart => {
            (0..types[1].lanes()).step_by(types[0].lanes() as usize).map(u64::from).collect()
        }
        Payload::Index => (0..types[1].lanes().into()).collect(),
        Payload::Memory if op == Op::Fence => vec![0],
        Payload::Memory => {
            let extensions = if op == Op::Load {
                vec![Some(Extension::Any), Some(Extension::Zero), Some(Extension::Sign)]
            } else {
                vec![None]
            };
            let ty = types[0];
            let narrower = [Ty::I8, Ty::I16, Ty::I32]
                .into_iter()
                .filter(|narrow| ty.is_int() && !ty.is_vector() && narrow.bits() < ty.bits());
            let shapes: Vec<_> = narrower
                .flat_map(|narrow| extensions.iter().map(move |&extension| (narrow, extension)))
                .chain([(ty, None)])
                .collect();
            let accesses = (0..ADDRESS_SPACES).flat_map(|space| {
                shapes.iter().map(move |&(ty, extension)| Memory { extension, ..Memory::new(ty, 64, space) })
            });
            accesses
                .filter(|&memory| memory.ty.size() >= 8 && target.allows_access(memory))
                .map(Memory::encode)
                .collect()
        }
    }
}
