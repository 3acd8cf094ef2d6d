//! Operators on lists, and those that iterate.

use super::fold::Folded;
use super::{Binding, Env, Phase};
use crate::error::{Result, fail};
use crate::limits;
use crate::store::{Op, Operands, Store, Symbol, Term, Type};

impl Store {
    pub(crate) fn check_len(&self, len: u128) -> Result<usize> {
        if len > limits::LIST_LEN as u128 {
            return fail(format!("{len} elements are too many; the limit is {}", limits::LIST_LEN));
        }
        if self.terms.stored_operands() > limits::STORED_OPERANDS {
            return fail(format!("all lists together have more than {} elements", limits::STORED_OPERANDS));
        }
        Ok(len as usize)
    }

    /// The numbers from `first` through `last`, upwards or downwards.
    pub(crate) fn span(&self, first: i64, last: i64) -> Result<impl Iterator<Item = i64> + use<>> {
        let len = self.check_len(u128::from(first.abs_diff(last)) + 1)? as i64;
        Ok((0..len).map(move |offset| if first <= last { first + offset } else { first - offset }))
    }

    pub(crate) fn int_list(&mut self, numbers: impl Iterator<Item = i64>) -> Term {
        let items: Vec<_> = numbers.map(|number| self.terms.int(number)).collect();
        self.list(Type::INT, &items)
    }

    pub(super) fn fold_list(&mut self, op: Op, operands: &[Term]) -> Folded {
        let int = |index: usize| operands.get(index).and_then(|&term| self.terms.as_int(term));
        match (op, int(0), int(1), int(2)) {
            (Op::Span, Some(first), Some(last), _) => Ok(Some(self.int_list(self.span(first, last)?))),
            (Op::Range, Some(start), Some(end), Some(step)) => self.range(start, end, step).map(Some),
            (Op::ListSplat, _, Some(count), _) if operands[0] != Term::UNSET => {
                let Ok(count) = u128::try_from(count) else {
                    return fail(format!("!listsplat cannot make {count} copies"));
                };
                let items = vec![operands[0]; self.check_len(count)?];
                Ok(Some(self.list(self.terms[operands[0]].ty, &items)))
            }
            _ => self.derive_list(op, operands),
        }
    }

    fn range(&mut self, start: i64, end: i64, step: i64) -> Result<Term> {
        if step == 0 {
            return fail("the step of !range cannot be 0");
        }
        let len = if (start < end) == (step > 0) { start.abs_diff(end).div_ceil(step.unsigned_abs()) } else { 0 };
        let len = self.check_len(len.into())? as i64;
        Ok(self.int_list((0..len).map(|index| start.wrapping_add(index.wrapping_mul(step)))))
    }

    /// The operators whose first operand is a list. An index out of range is no error yet: `!if` may discard it.
    fn derive_list(&mut self, op: Op, operands: &[Term]) -> Folded {
        let Some(items) = self.terms.as_list(operands[0]) else { return Ok(None) };
        let mut ty = self.terms[operands[0]].ty;
        let item = |&index: &Term| items.get(usize::try_from(self.terms.as_int(index)?).ok()?).copied();
        let result: Option<Operands> = match (op, operands.get(1).and_then(|&other| self.terms.as_list(other))) {
            (Op::Element, _) => return Ok(item(&operands[1])),

            (Op::Head, _) => return Ok(items.first().copied()),
            (Op::Tail, _) => items.get(1..).map(Operands::from),
            (Op::Slice, Some(indices)) => indices.iter().map(item).collect(),
            (Op::ListConcat, Some(more)) => Some(Operands::from_vec([items, more].concat())),
            (Op::ListRemove, Some(unwanted)) => {
                let wanted = |&item: &Term| !unwanted.iter().any(|&other| self.equal(item, other) == Some(true));
                Some(items.iter().copied().filter(wanted).collect())
            }
            (Op::ListFlatten, _) => {
                let inner = self.types.element(ty).filter(|&inner| self.types.element(inner).is_some());
                let Some(inner) = inner else { return Ok(Some(operands[0])) };
                ty = inner;
                self.check_len(items.iter().map(|&item| self.terms[item].len() as u128).sum())?;
                let lists: Option<Vec<_>> = items.iter().map(|&item| self.terms.as_list(item)).collect();
                lists.map(|lists| Operands::from_vec(lists.concat()))
            }
            _ => None,
        };
        let Some(result) = result else { return Ok(None) };
        self.check_len(result.len() as u128)?;
        Ok(Some(self.terms.make(Op::List, ty, 0, &result)))
    }

    /// One round of an iterating operator.
    fn apply(&mut self, body: Term, bindings: &[Binding], phase: Phase) -> Result<Term> {
        self.usage.iterations += 1;
        if self.usage.iterations > limits::ITERATIONS {
            return fail(format!("list operators ran for more than {} rounds", limits::ITERATIONS));
        }
        let phase = if matches!(phase, Phase::Open | Phase::Final(None)) { Phase::Open } else { Phase::Draft };
        self.resolve(body, &mut Env::new(bindings, phase))
    }

    pub(super) fn map(&mut self, variable: Symbol, items: Term, body: Term, ty: Type, phase: Phase) -> Folded {
        let node = self.terms[items];
        if !matches!(node.op, Op::List | Op::Dag) || node.height > limits::VALUE_HEIGHT {
            return Ok(None);
        }
        self.check_parts(items)?;
        let is_dag = node.op == Op::Dag;
        let mut operands = Operands::from_slice(self.terms.operands(items));
        for (index, item) in operands.iter_mut().enumerate().step_by(if is_dag { 2 } else { 1 }) {
            *item = match is_dag && index > 0 && self.terms[*item].op == Op::Dag {
                true => self.map(variable, *item, body, ty, phase)?.unwrap_or(*item),
                false => self.apply(body, &[Binding::new(variable, *item)], phase)?,
            };
        }
        Ok(Some(self.terms.make(node.op, ty, 0, &operands)))
    }

    pub(super) fn filter(&mut self, variable: Symbol, items: Term, body: Term, ty: Type, phase: Phase) -> Folded {
        let Some(items) = self.terms.as_list(items).map(Operands::from_slice) else { return Ok(None) };
        let mut kept = Operands::new();
        for item in items {
            let verdict = self.apply(body, &[Binding::new(variable, item)], phase)?;
            match self.terms.to_int(verdict) {
                None => return Ok(None),
                Some(0) => {}
                Some(_) => kept.push(item),
            }
        }
        Ok(Some(self.terms.make(Op::List, ty, 0, &kept)))
    }

    pub(super) fn foldl(
        &mut self,
        variables: [Symbol; 2],
        start: Term,
        items: Term,
        body: Term,
        phase: Phase,
    ) -> Folded {
        let Some(items) = self.terms.as_list(items).map(Operands::from_slice) else { return Ok(None) };
        let step = |total, item| {
            self.apply(body, &[Binding::new(variables[0], total), Binding::new(variables[1], item)], phase)
        };
        items.into_iter().try_fold(start, step).map(Some)
    }
}
