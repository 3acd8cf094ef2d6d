//! The types that bang operators take and give.

use super::Parser;
use crate::error::{Result, fail};
use crate::store::{Op, Term, Type};

/// What an operand must be.
#[derive(Clone, Copy)]
enum Operand {
    Any,
    /// Anything but `?`.
    Typed,
    Is(Type),
    IsOrUnset(Type),
    Converts(Type),
    List,
    ListOrUnset,
    /// What `!size` measures.
    Sized,
    /// What `!interleave` joins.
    Printables,
    /// The index or name of a dag's argument.
    Key,
}

fn operands_of(op: Op) -> &'static [Operand] {
    use Operand::*;
    const INT: Operand = Is(Type::INT);
    const STRING: Operand = Is(Type::STRING);
    const DAG: Operand = Is(Type::DAG);
    match op {
        Op::Head | Op::Tail | Op::ListFlatten => &[List],
        Op::Size | Op::Empty => &[Sized],
        Op::Exists | Op::Instances => &[STRING],
        Op::ListSplat => &[Typed, INT],
        Op::Interleave => &[Printables, STRING],
        Op::Range => &[INT, INT, INT],
        Op::Substr => &[IsOrUnset(Type::STRING), IsOrUnset(Type::INT), IsOrUnset(Type::INT)],
        Op::Find => &[IsOrUnset(Type::STRING), IsOrUnset(Type::STRING), IsOrUnset(Type::INT)],
        Op::If => &[Any, Any, Any],
        Op::Subst => &[Any, Any, Typed],
        Op::MakeDag => &[Any, ListOrUnset, IsOrUnset(Type::STRING_LIST)],
        Op::GetDagArg => &[DAG, Key],
        Op::GetDagName => &[DAG, Converts(Type::INT)],
        Op::SetDagOperator => &[DAG, Converts(Type::ANY_RECORD)],
        Op::SetDagOpName => &[DAG, STRING],
        Op::SetDagArg => &[Any, Key, Any],
        Op::SetDagName => &[Any, Key, IsOrUnset(Type::STRING)],
        _ => &[Any],
    }
}

impl Parser<'_> {
    /// Checks the operands of an operator, and gives the type of its result. `stated` is the type in its `<...>`.
    pub(super) fn result_type(&mut self, op: Op, stated: Type, operands: &[Term]) -> Result<Type> {
        use Op::*;
        let rules = operands_of(op);
        if operands.len() != rules.len() {
            return fail(format!("!{} does not take {} operands", op.name(), operands.len()));
        }
        rules.iter().zip(operands).try_for_each(|(&rule, &operand)| self.check_operand(op, rule, operand))?;
        let first = self.type_of(operands[0]);
        let element = self.store.types.element(first).unwrap_or_default();
        Ok(match op {
            Head | Tail | ListFlatten if self.store.terms.as_list(operands[0]) == Some(&[]) => {
                return fail(format!("!{} of an empty list", op.name()));
            }
            GetDagOperator if !self.store.types.is_record(stated) => {
                return fail("the type of !getdagop must be a class");
            }
            Cast | GetDagArg | GetDagOperator => stated,
            Instances => self.store.types.list(stated),
            Head | Tail => self.head_or_tail_type(op, operands[0], element)?,
            ListFlatten if self.store.types.element(element).is_some() => element,
            ListFlatten => first,
            ListSplat => self.store.types.list(first),
            Range => Type::INT_LIST,
            Subst => self.type_of(operands[2]),
            If => match self.common_type(&operands[1..])? {
                Type::NONE => return fail("one branch of !if must have a type"),
                ty => ty,
            },
            MakeDag if operands[1..] == [Term::UNSET; 2] => return fail("!dag needs its values or their names"),
            MakeDag | SetDagArg | SetDagName | SetDagOperator | SetDagOpName => Type::DAG,
            Repr | ToLower | ToUpper | Interleave | Substr | GetDagName | GetDagOpName => Type::STRING,
            _ => Type::INT,
        })
    }

    /// Of a literal list, the first element is known better than the list's type says.
    fn head_or_tail_type(&mut self, op: Op, list: Term, element: Type) -> Result<Type> {
        let element = match self.store.terms.as_list(list) {
            Some([Term::UNSET, ..]) => {
                return fail(format!("!{} needs a list whose first element has a type", op.name()));
            }
            Some([first, ..]) => self.type_of(*first),
            _ => element,
        };
        Ok(if op == Op::Head { element } else { self.store.types.list(element) })
    }

    fn check_operand(&mut self, op: Op, rule: Operand, operand: Term) -> Result<()> {
        let ty = self.type_of(operand);
        let is_list = self.store.types.element(ty).is_some();
        let (fits, what) = match rule {
            Operand::Any => (true, ""),
            Operand::Typed => (ty != Type::NONE, "a value with a type"),
            Operand::Is(wanted) => (ty == wanted, ""),
            Operand::IsOrUnset(wanted) => (ty == wanted || ty == Type::NONE, ""),
            Operand::Converts(wanted) => (self.store.is_convertible(ty, wanted), ""),
            Operand::List => (is_list, "a list"),
            Operand::ListOrUnset => (is_list || ty == Type::NONE, "a list"),
            Operand::Sized => (is_list || ty == Type::STRING || ty == Type::DAG, "a string, list or dag"),
            Operand::Printables => (
                ty == Type::STRING_LIST || self.store.is_convertible(ty, Type::INT_LIST),
                "a list of strings or numbers",
            ),
            Operand::Key => (ty == Type::INT || ty == Type::STRING, "an index or a name"),
        };
        let what = match rule {
            _ if fits => return Ok(()),
            Operand::Converts(Type::ANY_RECORD) => "a record".to_owned(),
            Operand::Is(ty) | Operand::IsOrUnset(ty) | Operand::Converts(ty) => {
                format!("a '{}'", self.store.show_type(ty))
            }
            _ => what.to_owned(),
        };
        fail(format!("!{} needs {what}, not {}", op.name(), self.store.describe(operand)))
    }

    /// The result of an operator whose operands all have the type `common`.
    pub(super) fn uniform_result(&mut self, op: Op, common: Type, first: Term) -> Result<Type> {
        use Op::*;
        let is_ordered = common == Type::STRING || self.store.is_convertible(common, Type::INT);
        let what = match op {
            ListConcat | ListRemove if self.store.types.element(common).is_none() => "lists",
            Eq | Ne if !is_ordered && !self.store.types.is_record(common) => "numbers, strings or records",
            Lt | Le | Gt | Ge if !is_ordered => "numbers or strings",
            Eq | Ne | Lt | Le | Gt | Ge | Match => return Ok(Type::BIT),
            _ => return Ok(common),
        };
        fail(format!("!{} needs {what}, not {}", op.name(), self.store.describe(first)))
    }
}
