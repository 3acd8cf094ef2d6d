//! Substitutes variables in terms.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::error::{Result, fail};
use crate::limits;
use crate::store::{Node, Op, Operands, RecordId, Store, Symbol, Term};

/// How much a look-up of records by name may assume.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Phase {
    /// Outside any record.
    Open,
    /// In a record that may yet gain classes and fields.
    Draft,
    /// What is not defined now is an error. The def being finished, if any, has its complete type.
    Final(Option<RecordId>),
}

#[derive(Clone, Copy)]
pub(crate) struct Binding {
    pub(crate) name: Symbol,
    pub(crate) value: Term,
    state: State,
}

/// A default argument may mention other parameters, so a binding is itself resolved, on first use.
#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Fresh,
    InProgress,
    Resolved,
}

impl Binding {
    pub(crate) fn new(name: Symbol, value: Term) -> Self {
        Self { name, value, state: State::Fresh }
    }
}

enum Source {
    /// A later binding hides an earlier one of the same name.
    Bindings(SmallVec<[Binding; 8]>),
    /// The fields of the def being finished. `None` marks one that stays a variable, or is being resolved.
    Fields { def: RecordId, known: FxHashMap<Symbol, Option<Term>> },
}

/// What to substitute.
pub(crate) struct Env {
    source: Source,
    /// Covers every variable that `source` may replace.
    variables: u64,
    /// Variables of the `!foreach`, `!filter` and `!foldl` whose bodies are being visited.
    hidden: SmallVec<[Symbol; 4]>,
    pub(crate) phase: Phase,
    /// An anonymous def's provisional name, and its real one.
    pub(super) renamed: Option<(Term, Term)>,
}

impl Env {
    pub(crate) fn new(bindings: &[Binding], phase: Phase) -> Self {
        let variables = bindings.iter().fold(0, |mask, binding| mask | binding.name.mask());
        Self {
            source: Source::Bindings(SmallVec::from_slice(bindings)),
            variables,
            hidden: SmallVec::new(),
            phase,
            renamed: None,
        }
    }

    pub(super) fn for_fields(def: RecordId) -> Self {
        let source = Source::Fields { def, known: FxHashMap::default() };
        Self { source, variables: u64::MAX, hidden: SmallVec::new(), phase: Phase::Final(Some(def)), renamed: None }
    }

    fn is_final(&self) -> bool {
        matches!(self.phase, Phase::Final(_))
    }

    /// An instruction's encoding keeps its references to operand fields that have no value.
    fn keeps_unset_bits(&self) -> bool {
        self.is_final() && self.hidden.is_empty() && matches!(self.source, Source::Fields { .. })
    }
}

impl Store {
    #[inline]
    pub(crate) fn resolve(&mut self, term: Term, env: &mut Env) -> Result<Term> {
        let node = &self.terms[term];
        if node.variables & env.variables == 0 && !(node.waits_for_final && (env.is_final() || env.renamed.is_some())) {
            return Ok(term);
        }
        if node.op == Op::Var {
            return self.look_up(node.symbol(), env).map(|value| value.unwrap_or(term));
        }
        self.resolve_affected(term, env)
    }

    fn resolve_affected(&mut self, term: Term, env: &mut Env) -> Result<Term> {
        self.check_parts(term)?;
        self.descend()?;
        let node = self.terms[term];
        let result = match node.op {
            Op::Bits => self.resolve_bits(term, node, env),
            Op::AnonymousName => Ok(self.final_name(term, env)),
            // Nearly all operations are this short, and a fixed length lets the loop over their operands unroll.
            _ => match *self.terms.operands(term) {
                [a] => self.resolve_operation(term, node, &mut [a], env),
                [a, b] => self.resolve_operation(term, node, &mut [a, b], env),
                [a, b, c] => self.resolve_operation(term, node, &mut [a, b, c], env),
                _ => self.resolve_long_operation(term, node, env),
            },
        };
        self.usage.evaluation_depth -= 1;
        result
    }

    #[inline(never)]
    fn resolve_long_operation(&mut self, term: Term, node: Node, env: &mut Env) -> Result<Term> {
        self.resolve_operation(term, node, &mut Operands::from_slice(self.terms.operands(term)), env)
    }

    pub(super) fn check_parts(&self, term: Term) -> Result<()> {
        if self.terms[term].parts > limits::VALUE_PARTS {
            return fail(format!("a value has more than {} parts", limits::VALUE_PARTS));
        }
        Ok(())
    }

    fn descend(&mut self) -> Result<()> {
        if self.usage.evaluation_depth == limits::EVALUATION_DEPTH {
            return fail(format!("evaluation nests more than {} operations deep", limits::EVALUATION_DEPTH));
        }
        self.usage.evaluation_depth += 1;
        Ok(())
    }

    #[inline(always)]
    fn resolve_operation(&mut self, term: Term, node: Node, operands: &mut [Term], env: &mut Env) -> Result<Term> {
        let (phase, hidden) = (env.phase, env.hidden.len());
        if node.op == Op::Instance && env.is_final() {
            // The arguments are finished with the instance, not with its user.
            env.phase = Phase::Draft;
        }
        let (bound, mut changed) = (node.bound_variables(), false);
        for index in 0..operands.len() {
            if let Some(bound) = bound.filter(|_| index + 1 == node.len()) {
                env.hidden.extend_from_slice(&bound);
            }
            let operand = self.resolve(operands[index], env)?;
            changed |= std::mem::replace(&mut operands[index], operand) != operand;
            if index == 0
                && let Some(decided) = self.short_circuit(node.op, operands)
            {
                return if node.op == Op::If { self.resolve(decided, env) } else { Ok(decided) };
            }
        }
        env.hidden.truncate(hidden);
        env.phase = phase;
        if changed || env.is_final() && matches!(node.op, Op::Cast | Op::Exists | Op::Instances) {
            return self.build(node.op, node.ty, node.number, operands, phase);
        }
        Ok(term)
    }

    #[inline(never)]
    fn resolve_bits(&mut self, term: Term, node: Node, env: &mut Env) -> Result<Term> {
        let mut bits = SmallVec::<[Term; 64]>::from_slice(self.terms.operands(term));
        // Neighbours are mostly bits of one value.
        let mut last = (Term::UNSET, Term::UNSET);
        let mut changed = false;
        for bit in &mut bits {
            let (whole, index) = match &self.terms[*bit] {
                node if node.concrete => continue,
                node if node.op == Op::BitOf => (self.terms.operands(*bit)[0], node.number as usize),
                _ => (*bit, 0),
            };
            if last.0 != whole {
                last = (whole, self.resolve(whole, env)?);
            }
            if last.1 != whole {
                let new = self.bit_of(last.1, index);
                if new != Term::UNSET || !env.keeps_unset_bits() {
                    (*bit, changed) = (new, true);
                }
            }
        }
        Ok(if changed { self.terms.make(Op::Bits, node.ty, 0, &bits) } else { term })
    }

    #[cold]
    fn final_name(&mut self, term: Term, env: &Env) -> Term {
        let term = env.renamed.filter(|&(old, _)| old == term).map_or(term, |(_, new)| new);
        if !env.is_final() && env.renamed.is_none() {
            return term;
        }
        self.string(&format!("anonymous_{}", self.terms[term].number))
    }

    fn look_up(&mut self, name: Symbol, env: &mut Env) -> Result<Option<Term>> {
        if env.hidden.contains(&name) {
            return Ok(None);
        }
        match &mut env.source {
            Source::Bindings(bindings) => {
                let Some(index) = bindings.iter().rposition(|binding| binding.name == name) else { return Ok(None) };
                let Binding { value, state, .. } = bindings[index];
                if state != State::Fresh || self.terms[value].variables & env.variables == 0 {
                    return Ok((state != State::InProgress).then_some(value));
                }
                bindings[index].state = State::InProgress;
                let value = self.resolve_definition(value, env.phase, env)?;
                if let Source::Bindings(bindings) = &mut env.source {
                    bindings[index] = Binding { name, value, state: State::Resolved };
                }
                Ok(Some(value))
            }
            &mut Source::Fields { def, ref mut known } => {
                let value = self.records.field_value(def, name).filter(|&value| value != Term::UNSET);
                let Some(value) = value.filter(|&value| !self.terms[value].concrete) else { return Ok(value) };
                if let Some(&value) = known.get(&name) {
                    return Ok(value);
                }
                known.insert(name, None);
                let value = self.resolve_definition(value, Phase::Final(Some(def)), env)?;
                if let Source::Fields { known, .. } = &mut env.source {
                    known.insert(name, Some(value));
                }
                Ok(Some(value))
            }
        }
    }

    /// Resolves a variable's value, which was not written inside whatever is being visited.
    #[inline(never)]
    fn resolve_definition(&mut self, value: Term, phase: Phase, env: &mut Env) -> Result<Term> {
        self.descend()?;
        let outer = (std::mem::take(&mut env.hidden), std::mem::replace(&mut env.phase, phase));
        let result = self.resolve(value, env);
        (env.hidden, env.phase) = outer;
        self.usage.evaluation_depth -= 1;
        result
    }

    /// Whether a term has a free variable that passes `test`. An anonymous name counts as one, without a symbol.
    pub(crate) fn any_free_variable(&self, term: Term, test: &dyn Fn(Option<Symbol>) -> bool) -> bool {
        let node = &self.terms[term];
        match (node.op, self.terms.operands(term)) {
            _ if node.variables == 0 && !node.waits_for_final => false,
            _ if usize::from(node.height) > limits::EVALUATION_DEPTH || node.parts > limits::VALUE_PARTS => true,
            (Op::Var, _) => test(Some(node.symbol())),
            (Op::AnonymousName, _) => test(None),
            (_, [rest @ .., last]) => {
                rest.iter().any(|&operand| self.any_free_variable(operand, test))
                    || match node.bound_variables() {
                        Some(bound) => self.any_free_variable(*last, &|name| {
                            !name.is_some_and(|name| bound.contains(&name)) && test(name)
                        }),
                        None => self.any_free_variable(*last, test),
                    }
            }
            _ => false,
        }
    }
}
