//! Operators on dags.

use super::fold::Folded;
use crate::error::{Result, fail};
use crate::store::{Op, Operands, Store, Term, Type};

impl Store {
    /// `!dag`. Either list may be `?`.
    pub(super) fn make_dag(&mut self, operator: Term, values: Term, names: Term) -> Option<Term> {
        let len = self.terms.as_list(values).or(self.terms.as_list(names))?.len();
        let item = |list: Term, index: usize| match list {
            Term::UNSET => Some(Term::UNSET),
            _ => self.terms.as_list(list).filter(|items| items.len() == len).map(|items| items[index]),
        };
        let fits = |list: Term| list == Term::UNSET || self.terms.as_list(list).is_some_and(|items| items.len() == len);
        let mut pairs = Operands::from_slice(&[operator, Term::UNSET]);
        for index in 0..len {
            pairs.extend([item(values, index)?, item(names, index).filter(|&name| self.is_dag_name(name))?]);
        }
        (fits(values) && fits(names)).then(|| self.terms.dag(&pairs))
    }

    fn is_dag_name(&self, name: Term) -> bool {
        name == Term::UNSET || self.terms.as_text(name).is_some()
    }

    /// The operators whose first operand is a dag.
    pub(super) fn fold_dag(&mut self, op: Op, ty: Type, operands: &[Term]) -> Folded {
        let Some(mut pairs) = self.terms.as_dag(operands[0]).map(Operands::from_slice) else { return Ok(None) };
        match (op, &operands[1..]) {
            (Op::Con, &[other]) => return self.concatenate(pairs, other),
            (Op::GetDagOpName, _) => return Ok(Some(pairs[1])),
            (Op::GetDagOperator, _) if pairs[0] == Term::UNSET || self.is_subtype(self.terms[pairs[0]].ty, ty) => {
                return Ok(Some(pairs[0]));
            }
            (Op::GetDagOperator, _) => {
                return fail(format!("the operator of {} is not a '{}'", self.quote(operands[0]), self.show_type(ty)));
            }
            (Op::SetDagOperator, &[operator]) if self.terms[operator].op == Op::Def => {
                (pairs[0], pairs[1]) = (operator, Term::UNSET);
            }
            (Op::SetDagOpName, &[name]) if self.is_dag_name(name) => pairs[1] = name,
            (Op::GetDagArg | Op::GetDagName | Op::SetDagArg | Op::SetDagName, &[key, ref new @ ..]) => {
                let Some(at) = self.find_argument(op, &pairs, key)? else { return Ok(None) };
                match op {
                    Op::GetDagName => return Ok(Some(pairs[at + 1])),
                    Op::GetDagArg if self.is_convertible(self.terms[pairs[at]].ty, ty) => return Ok(Some(pairs[at])),
                    Op::GetDagArg => return Ok(Some(Term::UNSET)),
                    Op::SetDagArg => pairs[at] = new[0],
                    _ if self.is_dag_name(new[0]) => pairs[at + 1] = new[0],
                    _ => return Ok(None),
                }
            }
            _ => return Ok(None),
        }
        Ok(Some(self.terms.dag(&pairs)))
    }

    /// Where in `pairs` the argument with this index or name is.
    fn find_argument(&self, op: Op, pairs: &[Term], key: Term) -> Result<Option<usize>> {
        let mut places = (2..pairs.len()).step_by(2);
        let found = match (self.terms.as_int(key), self.terms.as_text(key)) {
            (Some(index), _) => usize::try_from(index).ok().and_then(|index| places.nth(index)),
            (_, Some(name)) => places.find(|at| self.terms.as_text(pairs[at + 1]) == Some(name)),
            _ => return Ok(None),
        };
        if found.is_none() {
            return fail(format!("!{}: the dag has no argument {}", op.name(), self.quote(key)));
        }
        Ok(found)
    }

    fn concatenate(&mut self, mut pairs: Operands, other: Term) -> Folded {
        let Some(more) = self.terms.as_dag(other) else { return Ok(None) };
        let (a, b) = (pairs[0], more[0]);
        if ![a, b].iter().all(|&operator| matches!(self.terms[operator].op, Op::Def | Op::Unset)) {
            return Ok(None);
        }
        if a != b && a != Term::UNSET && b != Term::UNSET {
            return fail(format!("!con needs one operator, but has {} and {}", self.quote(a), self.quote(b)));
        }
        for (own, &other) in pairs.iter_mut().zip(more).take(2).filter(|(own, _)| **own == Term::UNSET) {
            *own = other;
        }
        pairs.extend_from_slice(&more[2..]);
        self.check_len(pairs.len() as u128 / 2)?;
        Ok(Some(self.terms.dag(&pairs)))
    }
}
