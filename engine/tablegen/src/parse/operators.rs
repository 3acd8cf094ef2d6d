//! The syntax of bang operators. Most are a list of values, whose types [`super::signatures`] checks.

use super::Parser;
use super::scope::ScopeKind;
use crate::error::{Context, Result, fail};
use crate::lex::{Fixed, Token};
use crate::store::{Op, Symbol, Term, Type};

impl Parser<'_> {
    pub(super) fn operator(&mut self, op: Op, wanted: Option<Type>) -> Result<Term> {
        use Op::*;
        self.advance();
        let has_type =
            matches!(op, Cast | IsA | Exists | Instances | GetDagArg) || op == GetDagOperator && self.at(Fixed::Less);
        if has_type && self.tokens.get(1).is_some_and(|&(next, _)| next == Token::Fixed(Fixed::Code)) {
            return fail("an operator's type cannot be 'code'; write 'string'");
        }
        let stated = if has_type { self.type_argument()? } else { Type::ANY_RECORD };
        self.expect(Fixed::OpenParen)?;
        if op == Cond {
            return self.cond(wanted);
        }
        let value = match op {
            Foreach | Filter => self.map_or_filter(op, wanted),
            Foldl => self.foldl(),
            Add | Mul | And | Or | Xor | Sub | Div | Shl | Sra | Srl => self.uniform(op, Some(Type::INT), wanted),
            StrConcat | Match => self.uniform(op, Some(Type::STRING), wanted),
            Con => self.uniform(op, Some(Type::DAG), wanted),
            ListConcat | ListRemove => self.uniform(op, wanted, None),
            Eq | Ne | Lt | Le | Gt | Ge => self.uniform(op, None, wanted),
            _ => self.plain(op, stated, wanted),
        }?;
        self.expect(Fixed::CloseParen).map(|()| value)
    }

    /// An operator whose operands share one type, which starts as `operand_type` and widens with each of them.
    fn uniform(&mut self, op: Op, mut operand_type: Option<Type>, wanted: Option<Type>) -> Result<Term> {
        use Op::*;
        let is_arithmetic = operand_type == Some(Type::INT);
        let operands = self.separated(|parser| {
            let (span, operand) = (parser.span(), parser.typed_value(operand_type)?);
            let common = parser.unify(operand_type.unwrap_or(Type::NONE), operand).at(span)?;
            operand_type = Some(if is_arithmetic { Type::INT } else { common });
            Ok(operand)
        })?;
        let is_variadic = matches!(op, Add | Mul | And | Or | Xor | StrConcat | Con | ListConcat);
        if operands.len() < 2 || operands.len() > 2 && !is_variadic {
            return fail(format!("!{} takes {}2 operands", op.name(), if is_variadic { "at least " } else { "" }));
        }
        let ty = self.uniform_result(op, operand_type.unwrap_or_default(), operands[0])?;
        self.check_result(ty, wanted)?;
        let (rest, last) = operands.split_at(operands.len() - 1);
        rest.iter().try_rfold(last[0], |right, &left| self.build(op, ty, 0, &[left, right]))
    }

    fn plain(&mut self, op: Op, stated: Type, wanted: Option<Type>) -> Result<Term> {
        let (mut operands, mut index) = (Vec::new(), 0);
        if !self.at(Fixed::CloseParen) {
            operands = self.separated(|parser| {
                index += 1;
                parser.value(wanted.filter(|_| matches!(op, Op::If | Op::Subst) && index > 1))
            })?;
        }
        self.add_defaults(op, &mut operands)?;
        let ty = self.result_type(op, stated, &operands)?;
        if matches!(
            op,
            Op::GetDagArg
                | Op::GetDagName
                | Op::SetDagOperator
                | Op::Interleave
                | Op::ListSplat
                | Op::Substr
                | Op::Find
        ) {
            self.check_result(ty, wanted)?;
        }
        let number = if matches!(op, Op::IsA | Op::Exists) { stated.to_number() } else { 0 };
        self.build(op, ty, number, &operands)
    }

    fn add_defaults(&mut self, op: Op, operands: &mut Vec<Term>) -> Result<()> {
        let [zero, one, rest] = [0, 1, i64::MAX].map(|number| self.store.terms.int(number));
        *operands = match (op, &operands[..]) {
            (Op::Instances, []) => vec![self.store.string(".*")],
            (Op::Substr, &[text, start]) => vec![text, start, rest],
            (Op::Find, &[text, needle]) => vec![text, needle, zero],
            (Op::Range, &[list]) if self.store.types.element(self.type_of(list)).is_some() => {
                vec![zero, self.build(Op::Size, Type::INT, 0, &[list])?, one]
            }
            (Op::Range, &[end]) => vec![zero, end, one],
            (Op::Range, &[start, end]) => vec![start, end, one],
            _ => return Ok(()),
        };
        Ok(())
    }

    fn cond(&mut self, wanted: Option<Type>) -> Result<Term> {
        let clauses = self.items(Fixed::CloseParen, |parser| {
            let condition = parser.value(None)?;
            parser.expect(Fixed::Colon)?;
            Ok([condition, parser.value(wanted)?])
        })?;
        match self.common_type(&clauses.iter().map(|&[_, value]| value).collect::<Vec<_>>())? {
            Type::NONE => fail("!cond needs a clause whose value has a type"),
            ty => self.build(Op::Cond, ty, 0, clauses.as_flattened()),
        }
    }

    /// An operand and the comma after it.
    fn leading_operand(&mut self) -> Result<Term> {
        let value = self.typed_value(None)?;
        self.expect(Fixed::Comma).map(|()| value)
    }

    /// A variable's name and the comma after it.
    fn iteration_variable(&mut self) -> Result<Symbol> {
        let (span, name) = (self.span(), self.ident()?);
        self.check_no_field(name).at(span)?;
        self.expect(Fixed::Comma).map(|()| name)
    }

    fn element_type(&self, op: Op, list: Term) -> Result<Type> {
        let element = self.store.types.element(self.type_of(list));
        element.map_or_else(|| fail(format!("!{} needs a list, not {}", op.name(), self.store.describe(list))), Ok)
    }

    fn map_or_filter(&mut self, op: Op, wanted: Option<Type>) -> Result<Term> {
        let (variable, items) = (self.iteration_variable()?, self.leading_operand()?);
        let over_dag = op == Op::Foreach && self.type_of(items) == Type::DAG;
        let element = if over_dag { Type::DAG } else { self.element_type(op, items)? };
        let wanted_body = match wanted.map(|wanted| (wanted, self.store.types.element(wanted))) {
            None => None,
            Some((Type::DAG, _)) if over_dag => None,
            Some((_, Some(element))) if !over_dag => Some(if op == Op::Filter { Type::INT } else { element }),
            Some((wanted, _)) => {
                return fail(format!("this !{} cannot give a '{}'", op.name(), self.store.show_type(wanted)));
            }
        };
        let gives_items = op == Op::Foreach && !over_dag;
        let body = self.scoped(ScopeKind::Operator(variable, element), |parser| {
            if gives_items { parser.typed_value(wanted_body) } else { parser.value(wanted_body) }
        })?;
        let ty = if gives_items { self.store.types.list(self.type_of(body)) } else { self.type_of(items) };
        self.build(op, ty, variable.0.into(), &[items, body])
    }

    fn foldl(&mut self) -> Result<Term> {
        let (start, items) = (self.leading_operand()?, self.leading_operand()?);
        let (ty, element) = (self.type_of(start), self.element_type(Op::Foldl, items)?);
        let (total, item) = (self.iteration_variable()?, self.iteration_variable()?);
        let body = self.scoped(ScopeKind::Operator(total, ty), |parser| {
            parser.scoped(ScopeKind::Operator(item, element), |parser| parser.typed_value(None))
        })?;
        if self.type_of(body) != ty {
            let (ty, body) = (self.store.show_type(ty), self.store.describe(body));
            return fail(format!("the body of !foldl must have the type of its start, '{ty}', but it is {body}"));
        }
        self.build(Op::Foldl, ty, u64::from(total.0) | u64::from(item.0) << 32, &[start, items, body])
    }
}
