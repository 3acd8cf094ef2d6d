//! Evaluates an operation whose operands are known well enough.

use std::cmp::Ordering;

use super::Phase;
use crate::error::{Result, fail};
use crate::store::{Op, Store, Symbol, Term, Type};

/// The result of an operation, or `None` while it has to wait.
pub(super) type Folded = Result<Option<Term>>;

impl Store {
    /// The value of an operation if it has one yet, or else the operation as a term.
    pub(crate) fn build(&mut self, op: Op, ty: Type, number: u64, operands: &[Term], phase: Phase) -> Result<Term> {
        let folded = self.fold(op, ty, number, operands, phase)?;
        Ok(folded.unwrap_or_else(|| self.terms.make(op, ty, number, operands)))
    }

    fn fold(&mut self, op: Op, ty: Type, number: u64, operands: &[Term], phase: Phase) -> Folded {
        use Op::*;
        if let Some(decided) = self.short_circuit(op, operands) {
            return Ok(Some(decided));
        }
        let variable = Symbol(number as u32);
        match (op, operands) {
            (BitOf, &[value]) => Ok(Some(self.bit_of(value, number as usize))),
            (FieldOf, &[record]) => self.field_of(record, variable, phase),
            (Instance, _) => self.instance(ty, number, operands),
            (Cast, &[value]) => self.cast(value, ty, phase),
            (IsA, &[value]) => Ok(self.is_a(value, Type::from_number(number))),
            (Exists, &[name]) => Ok(self.exists(name, Type::from_number(number), phase)),
            (Instances, &[pattern]) => self.instances(pattern, ty, phase),
            (Cond, _) => self.cond(operands, ty),
            (Initialized, &[value]) => {
                Ok(self.terms[value].concrete.then(|| self.terms.int((value != Term::UNSET).into())))
            }
            (Size | Empty, &[value]) => {
                let size = self.size(value).map(|size| if op == Size { size as i64 } else { (size == 0).into() });
                Ok(size.map(|size| self.terms.int(size)))
            }
            (Not, &[value]) => Ok(self.terms.to_int(value).map(|value| self.terms.int((value == 0).into()))),
            (LogTwo, &[value]) => match self.terms.to_int(value) {
                Some(value @ ..=0) => fail(format!("!logtwo needs a positive number, not {value}")),
                value => Ok(value.map(|value| self.terms.int(value.ilog2().into()))),
            },
            (Add | Sub | Mul | Div | And | Or | Xor | Shl | Sra | Srl, &[a, b]) => {
                let Some((a, b)) = self.terms.to_int(a).zip(self.terms.to_int(b)) else { return Ok(None) };
                Ok(Some(self.terms.int(arithmetic(op, a, b)?)))
            }
            (Eq | Ne, &[a, b]) => Ok(self.equal(a, b).map(|equal| Term::bit(equal == (op == Eq)))),
            (Lt | Ge, &[a, b]) => Ok(self.order(a, b).map(|order| Term::bit(order.is_lt() == (op == Lt)))),
            (Gt | Le, &[a, b]) => Ok(self.order(a, b).map(|order| Term::bit(order.is_gt() == (op == Gt)))),
            (Foreach, &[items, body]) => self.map(variable, items, body, ty, phase),
            (Filter, &[items, body]) => self.filter(variable, items, body, ty, phase),
            (Foldl, &[start, items, body]) => {
                self.foldl([variable, Symbol((number >> 32) as u32)], start, items, body, phase)
            }
            (Element | Slice | Span | Range | Head | Tail | ListConcat | ListFlatten | ListRemove | ListSplat, _) => {
                self.fold_list(op, operands)
            }
            (StrConcat | Interleave | Subst | Substr | Find | Match | ToLower | ToUpper | Repr, _) => {
                self.fold_string(op, operands)
            }
            (MakeDag, &[operator, values, names]) => Ok(self.make_dag(operator, values, names)),
            (Con | GetDagArg | GetDagName | GetDagOperator | GetDagOpName, _)
            | (SetDagArg | SetDagName | SetDagOperator | SetDagOpName, _) => self.fold_dag(op, ty, operands),
            _ => Ok(None),
        }
    }

    /// The result, if the first operand decides it. The others must then not be evaluated: recursion ends this way.
    #[inline]
    pub(super) fn short_circuit(&mut self, op: Op, operands: &[Term]) -> Option<Term> {
        if !matches!(op, Op::If | Op::And | Op::Or) {
            return None;
        }
        match (op, self.terms.to_int(operands[0])?) {
            (Op::If, condition) => Some(operands[if condition != 0 { 1 } else { 2 }]),
            (Op::And, value @ 0) | (Op::Or, value @ -1) => Some(self.terms.int(value)),
            _ => None,
        }
    }

    fn cond(&mut self, operands: &[Term], ty: Type) -> Folded {
        for &[condition, value] in operands.as_chunks().0 {
            match self.terms.to_int(condition) {
                None => return Ok(None),
                Some(0) => {}
                Some(_) => return Ok(self.coerce(value, ty)),
            }
        }
        let term = self.terms.make(Op::Cond, ty, 0, operands);
        fail(format!("no condition is true in {}", self.quote(term)))
    }

    fn size(&self, term: Term) -> Option<usize> {
        match self.terms[term].op {
            Op::List => Some(self.terms[term].len()),
            Op::Dag => Some(self.terms[term].len() / 2 - 1),
            _ => self.as_str(term).map(str::len),
        }
    }

    pub(super) fn equal(&self, a: Term, b: Term) -> Option<bool> {
        let terms = &self.terms;
        match (terms[a].op, terms[b].op) {
            (Op::Def, Op::Def) | (Op::String | Op::Code, Op::String | Op::Code) => {
                Some(terms[a].number == terms[b].number)
            }
            _ => Some(terms.to_int(a)? == terms.to_int(b)?),
        }
    }

    fn order(&self, a: Term, b: Term) -> Option<Ordering> {
        match self.terms.to_int(a) {
            Some(a) => Some(a.cmp(&self.terms.to_int(b)?)),
            None => Some(self.as_str(a)?.cmp(self.as_str(b)?)),
        }
    }
}

fn arithmetic(op: Op, a: i64, b: i64) -> Result<i64> {
    Ok(match op {
        Op::Add => a.wrapping_add(b),
        Op::Sub => a.wrapping_sub(b),
        Op::Mul => a.wrapping_mul(b),
        Op::Div if b == 0 => return fail(format!("!div({a}, 0) divides by zero")),
        Op::Div => return a.checked_div(b).map_or_else(|| fail(format!("!div({a}, {b}) overflows")), Ok),
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        _ if !(0..64).contains(&b) => return fail(format!("!{} shifts by 0 to 63 bits, not by {b}", op.name())),
        Op::Shl => a << b,
        Op::Sra => a >> b,
        _ => (a as u64 >> b) as i64,
    })
}
