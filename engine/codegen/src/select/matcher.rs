//! Finds the best pattern for a node.

use std::ops::Range;

use super::Matched;
use super::tables::{Pattern, Piece, Selector, Step};
use crate::Ty;
use crate::dag::{NodeId, Op};

pub(super) struct Matcher {
    selector: &'static Selector,
    predicates: u128,
    /// The pieces of the current attempt that are nodes.
    nodes: [NodeId; 1 << u8::BITS],
    /// Those of all matches so far.
    pub(super) pieces: Vec<Piece>,
}

impl Matcher {
    pub(super) fn new(selector: &'static Selector, predicates: u128, expected_pieces: usize) -> Matcher {
        Matcher { selector, predicates, nodes: [NodeId::default(); _], pieces: Vec::with_capacity(expected_pieces) }
    }

    /// Appends the pieces of the match.
    pub(super) fn best(&mut self, root: Matched<'_>) -> Option<&'static Pattern> {
        root.facts.root.set(root.id);
        self.nodes[0] = root.id;
        self.pieces.push(root.into());
        let constant = root.is_constant_vector().then(|| self.best_as(Op::VectorConstant, root)).flatten();
        constant.or_else(|| self.best_as(root.op(), root))
    }

    fn best_as(&mut self, op: Op, root: Matched<'_>) -> Option<&'static Pattern> {
        let (dag, start) = (root.facts.dag, self.pieces.len());
        let args = dag.args(root.id);
        let operand = |index: usize| args.get(index).map_or(0xffff, |&arg| dag[arg].op.index() as u32);
        let (shape, lacking) = (operand(0) | operand(1) << 16, !self.predicates);
        let first_operand = args.first().map_or(Ty::VOID, |&arg| dag[arg].ty);
        let Range { start: mut next, end } = self.selector.candidates(op, root.ty(), first_operand);
        loop {
            next += self.selector.shapes[next..end].iter().position(|wanted| wanted.fits(shape))? + 1;
            let pattern = &self.selector.patterns[next - 1];
            if pattern.requires & lacking == 0 && self.follow(self.selector.steps(pattern), root).is_some() {
                return Some(pattern);
            }
            self.pieces.truncate(start);
        }
    }

    #[inline]
    fn follow(&mut self, steps: &[Step], root: Matched<'_>) -> Option<()> {
        let (facts, mut last) = (root.facts, 0u8);
        for step in steps {
            let node = |index: u8| facts.node(self.nodes[usize::from(index)]);
            let holds = match *step {
                Step::Operand(at, index, ty) => {
                    let id = *facts.dag.args(node(at).id).get(usize::from(index))?;
                    last += 1;
                    self.nodes[usize::from(last)] = id;
                    self.pieces.push(Piece::Node(id));
                    facts.dag[id].ty == ty || ty == Ty::VOID
                }
                Step::Immediate(at) => {
                    self.pieces.push(Piece::imm(node(at).imm() as i64));
                    last += 1;
                    true
                }
                Step::Complex { node: at, user, pattern } => {
                    let made = self.selector.complex_patterns[usize::from(pattern)](node(at), node(user))?;
                    made.iter().for_each(|&piece| self.pieces.push(piece));
                    true
                }
                Step::Op(at, Op::VectorConstant) => node(at).is_constant_vector(),
                Step::Op(at, op) => node(at).op() == op,
                Step::Constant(at, value) => node(at).constant() == Some(value),
                Step::ImmediateIs(at, imm) => node(at).imm() == imm,
                Step::Same(first, second) => node(first).id == node(second).id,
                Step::Test(at, test) => self.selector.tests[usize::from(test)](node(at)),
                Step::Repeatable(at) => node(at).is_repeatable_in(root.id),
                Step::Movable(at) => node(at).can_fold(),
            };
            holds.then_some(())?;
        }
        Some(())
    }
}
