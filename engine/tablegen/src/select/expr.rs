//! Dags as owned trees, so that an instruction's own pattern can be given a result.

use std::fmt;

use super::Result;
use crate::{Record, Value};

#[derive(Clone)]
pub(super) enum Expr<'a> {
    /// `?`, or a name alone.
    Unset,
    Int(i64),
    Def(Record<'a>),
    Dag(Dag<'a>),
    /// What has no place in a pattern.
    Other(Value<'a>),
}

#[derive(Clone)]
pub(super) struct Dag<'a> {
    pub(super) operator: Record<'a>,
    pub(super) args: Vec<(Option<&'a str>, Expr<'a>)>,
}

impl<'a> Expr<'a> {
    pub(super) fn new(value: Value<'a>) -> Self {
        match value {
            Value::Unset => Expr::Unset,
            Value::Def(def) => Expr::Def(def),
            Value::Dag(dag) if let Value::Def(operator) = dag.operator() => {
                Expr::Dag(Dag { operator, args: dag.args().map(|arg| (arg.name, Expr::new(arg.value))).collect() })
            }
            _ => value.as_int().map_or(Expr::Other(value), Expr::Int),
        }
    }

    pub(super) fn def(&self) -> Option<Record<'a>> {
        if let Expr::Def(def) = *self { Some(def) } else { None }
    }
}

impl fmt::Display for Expr<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Expr::Unset => f.write_str("?"),
            Expr::Int(number) => number.fmt(f),
            Expr::Def(def) => def.fmt(f),
            Expr::Other(value) => value.fmt(f),
            Expr::Dag(Dag { operator, args }) => {
                write!(f, "({operator}")?;
                for (position, arg) in args.iter().enumerate() {
                    f.write_str(if position == 0 { " " } else { ", " })?;
                    match arg {
                        (Some(name), Expr::Unset) => write!(f, "${name}")?,
                        (Some(name), expr) => write!(f, "{expr}:${name}")?,
                        (None, expr) => expr.fmt(f)?,
                    }
                }
                f.write_str(")")
            }
        }
    }
}

/// More ways to read a record's fields.
pub(super) trait Fields<'a> {
    /// `Unset` if there is no such field.
    fn expr(self, field: &str) -> Expr<'a>;
    fn exprs(self, field: &str) -> Result<Vec<Expr<'a>>>;
    fn operand_list(self, field: &str) -> Result<Dag<'a>>;
    fn optional_def(self, field: &str) -> Option<Record<'a>>;
    /// A small number that is not negative.
    fn index(self, field: &str) -> Result<usize>;
}

impl<'a> Fields<'a> for Record<'a> {
    fn expr(self, field: &str) -> Expr<'a> {
        self.get(field).map_or(Expr::Unset, Expr::new)
    }

    fn exprs(self, field: &str) -> Result<Vec<Expr<'a>>> {
        Ok(self.list(field)?.iter().map(Expr::new).collect())
    }

    fn operand_list(self, field: &str) -> Result<Dag<'a>> {
        match self.expr(field) {
            Expr::Dag(dag) => Ok(dag),
            other => Err(self.error(format!("field '{field}' of '{self}' must list operands, but it is {other}"))),
        }
    }

    fn optional_def(self, field: &str) -> Option<Record<'a>> {
        self.get(field)?.as_def()
    }

    fn index(self, field: &str) -> Result<usize> {
        let number = u8::try_from(self.int(field)?);
        number.map(usize::from).map_err(|_| self.error(format!("field '{field}' of '{self}' must be from 0 to 255")))
    }
}
