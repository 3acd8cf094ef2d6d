//! Runs DAGs on concrete values, so that rules can be tested against plain arithmetic.

mod floats;
mod integers;
mod machine;
mod toy;

use std::cell::RefCell;

pub(crate) use integers::{mask, plain, signed};
pub(crate) use machine::Machine;
pub(crate) use toy::Toy;

use crate::Ty;
use crate::combine::combine;
use crate::dag::{Builder, Dag, NoRules, Op, Value};
use crate::legalize::{Legality, Stage, assemble, legalize, take_apart};

/// The bytes from address 0 on that [`check`] fills.
pub(crate) const MEMORY: usize = 96;

/// Gives a function under construction its inputs and outputs, in the target's legal types.
pub(crate) struct Harness<'b> {
    pub(crate) b: &'b Builder<'b>,
    /// The type of each scalar or lane that went in, and that came out.
    shapes: RefCell<[Vec<Ty>; 2]>,
}

impl<'b> Harness<'b> {
    /// The bits of its registers above its width are garbage.
    pub(crate) fn input(&self, ty: Ty) -> Value<'b> {
        if ty.is_vector() {
            // Freezing hides the scalars, as a vector from memory or from a caller would.
            return self.b.vector(ty, |_| self.input(ty.lane())).unary(Op::Freeze);
        }
        // The number of a register is that of the input, and then of its first bit.
        let mut next = (self.shapes.borrow()[0].len() as u64) << 8;
        self.shapes.borrow_mut()[0].push(ty);
        assemble(self.b, ty, &mut |part| {
            next += u64::from(part.bits());
            self.b.node(Op::Argument, part, &[], next - u64::from(part.bits()))
        })
    }

    /// The machine records what each `Return` is given.
    pub(crate) fn output(&self, value: Value<'b>) {
        self.shapes.borrow_mut()[1].extend(vec![value.ty().lane(); value.ty().lanes() as usize]);
        for lane in 0..value.ty().lanes() {
            let lane = if value.ty().is_vector() { value.unary(Op::Freeze).lane(lane) } else { value };
            take_apart(lane, &mut |part| _ = self.b.node(Op::Return, Ty::VOID, &[part], 0));
        }
    }
}

/// A function of one block.
pub(crate) fn function(toy: &Toy, body: impl for<'b> FnOnce(&Harness<'b>)) -> Dag {
    let b = &Builder::new(toy, &NoRules, 0);
    b.start_block(b.new_block());
    body(&Harness { b, shapes: RefCell::default() });
    b.end_block([]);
    b.finish().unwrap()
}

/// After both stages of legalization, with the combiner around them or not. Nothing illegal is left.
pub(crate) fn lower(dag: &Dag, toy: &Toy, combining: bool) -> Dag {
    let combined = |dag: Dag, stage| if combining { combine(&dag, toy, stage).unwrap() } else { dag };
    let mut dag = combined(dag.clone(), None);
    for stage in [Stage::Types, Stage::Operations] {
        dag = combined(legalize(&dag, toy, stage).unwrap(), Some(stage));
    }
    dag.verify(toy.target_ops()).unwrap();
    for id in live(&dag) {
        assert!(toy.can_select(&dag, id), "{} is left\n{toy:?}", dag.display_node(id, toy.target_ops()));
    }
    dag
}

pub(crate) fn live(dag: &Dag) -> impl Iterator<Item = crate::dag::NodeId> + use<> {
    let uses = dag.use_counts();
    dag.ids().filter(move |id| uses[id.index()] > 0)
}

/// How many live nodes are an `op`.
pub(crate) fn count(dag: &Dag, op: Op) -> usize {
    live(dag).filter(|&id| dag[id].op == op).count()
}

/// Mostly the values at which arithmetic goes wrong.
pub(crate) fn sample(random: &mut fastrand::Rng, bits: u32) -> u128 {
    let edge = 1u128 << random.u32(..bits);
    let choices = [
        0,
        edge,
        edge - 1,
        edge.wrapping_neg(),
        !edge,
        random.u128(..=2 * u128::from(bits)),
        random.u128(..),
        random.u128(..),
    ];
    choices[random.usize(..choices.len())] & mask(bits)
}

/// The same for the bits of a float: zeros, infinities, NaNs, ties, and numbers near powers of two.
pub(crate) fn sample_float(random: &mut fastrand::Rng, ty: Ty) -> u128 {
    let (bias, point) = (ty.exponent_bias(), ty.fraction_bits());
    let near = |random: &mut fastrand::Rng, reach: u32| (bias + random.u32(..reach)).saturating_sub(2).min(2 * bias);
    let exponents = [
        0,
        2 * bias + 1,
        random.u32(..=2 * bias),
        near(random, 5),
        near(random, 9),
        near(random, 36),
        near(random, 132),
    ];
    let exponent = exponents[random.usize(..exponents.len())];
    u128::from(random.u8(..3) == 0) << (ty.bits() - 1) | u128::from(exponent) << point | sample(random, point)
}

/// Fails unless lowering keeps every output that `body` defines, on `trials` sets of inputs. Gives how many outputs that was.
pub(crate) fn check(toy: &Toy, trials: u64, body: impl for<'b> Fn(&Harness<'b>)) -> usize {
    let mut shapes = Default::default();
    let dag = function(toy, |f| {
        body(f);
        shapes = f.shapes.take();
    });
    let (random, [inputs, outputs]) = (&mut fastrand::Rng::with_seed(trials), shapes);
    let widths: Vec<u32> = outputs.iter().map(|ty| ty.bits()).collect();
    let mut compared = 0;
    for lowered in [false, true].map(|combining| lower(&dag, toy, combining)) {
        let (mut meaning, mut machine) = (Machine::new(toy, &dag), Machine::new(toy, &lowered));
        for _ in 0..trials {
            let draw = |ty: &Ty| {
                (if ty.is_float() { sample_float(random, *ty) } else { sample(random, ty.bits()) }, ty.bits())
            };
            let inputs: Vec<_> = inputs.iter().map(draw).collect();
            meaning.memory = std::iter::repeat_with(|| random.u8(..)).take(MEMORY).collect();
            machine.memory = meaning.memory.clone();
            let results = meaning.meaning(&inputs, &widths).into_iter().zip(machine.run(&inputs, &widths));
            for (index, (expected, observed)) in results.enumerate() {
                let Some(expected) = expected else { continue };
                let are_nans = [expected, observed].iter().all(|&bits| floats::is_nan(outputs[index], bits));
                assert!(
                    observed == expected || are_nans,
                    "output {index} is {observed:#x}, not {expected:#x}, for {inputs:x?}\n{toy:?}\n{}\n{}",
                    dag.display(&[]),
                    lowered.display(toy.target_ops())
                );
                compared += 1;
            }
        }
    }
    compared
}
