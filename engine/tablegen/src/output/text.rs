//! Types, terms and records as `--print-records` and error messages show them.

use std::fmt::{self, Display, Formatter};

use super::at_most;
use crate::limits;
use crate::store::{Field, Op, RecordId, Store, Term, Type, TypeKind};

fn separated<T>(
    f: &mut Formatter<'_>,
    items: impl IntoIterator<Item = T>,
    mut write: impl FnMut(&mut Formatter<'_>, T) -> fmt::Result,
) -> fmt::Result {
    items.into_iter().enumerate().try_for_each(|(index, item)| {
        f.write_str(if index > 0 { ", " } else { "" })?;
        write(f, item)
    })
}

impl Store {
    pub(crate) fn show_type(&self, ty: Type) -> impl Display {
        fmt::from_fn(move |f| self.write_type(f, ty))
    }

    pub(crate) fn show(&self, term: Term) -> impl Display {
        fmt::from_fn(move |f| self.write_term(f, term))
    }

    pub(crate) fn show_record(&self, id: RecordId) -> impl Display {
        fmt::from_fn(move |f| self.write_record(f, id))
    }

    /// A term, cut to the length of an error message.
    pub(crate) fn quote(&self, term: Term) -> String {
        at_most(300, self.show(term))
    }

    /// A term and its type, for an error message.
    pub(crate) fn describe(&self, term: Term) -> String {
        match self.terms[term].ty {
            Type::NONE => "'?'".into(),
            ty => format!("{} of type '{}'", self.quote(term), self.show_type(ty)),
        }
    }

    /// A string without its quotes, or else what stands for one.
    pub(crate) fn show_name(&self, name: Term) -> String {
        self.as_str(name).map_or_else(|| self.quote(name), str::to_owned)
    }

    fn write_type(&self, f: &mut Formatter<'_>, ty: Type) -> fmt::Result {
        match &self.types[ty] {
            TypeKind::None => f.write_str("?"),
            TypeKind::Bit => f.write_str("bit"),
            TypeKind::Bits(width) => write!(f, "bits<{width}>"),
            TypeKind::Int => f.write_str("int"),
            TypeKind::String => f.write_str("string"),
            TypeKind::Dag => f.write_str("dag"),
            TypeKind::List(element) => write!(f, "list<{}>", self.show_type(*element)),
            TypeKind::Record(classes) if classes.len() == 1 => f.write_str(self.name(classes[0])),
            TypeKind::Record(classes) => {
                f.write_str("{")?;
                separated(f, classes, |f, &class| f.write_str(self.name(class)))?;
                f.write_str("}")
            }
        }
    }

    fn write_terms<'a>(
        &self,
        f: &mut Formatter<'_>,
        open: &str,
        terms: impl IntoIterator<Item = &'a Term>,
        close: &str,
    ) -> fmt::Result {
        f.write_str(open)?;
        separated(f, terms, |f, &term| self.write_term(f, term))?;
        f.write_str(close)
    }

    fn write_term(&self, f: &mut Formatter<'_>, term: Term) -> fmt::Result {
        let (node, operands) = (&self.terms[term], self.terms.operands(term));
        let operand = |index: usize| self.show(operands[index]);
        let symbol = || &self.symbols[node.symbol()];
        match node.op {
            _ if node.height > 2 * limits::VALUE_HEIGHT || node.parts > limits::VALUE_PARTS => f.write_str("..."),
            Op::Unset => f.write_str("?"),
            Op::Bit | Op::Int => (node.number as i64).fmt(f),
            Op::String => write!(f, "\"{}\"", symbol()),
            Op::Code => write!(f, "[{{{}}}]", symbol()),
            Op::Def => f.write_str(self.name(node.record())),
            Op::Var => f.write_str(symbol()),
            Op::AnonymousName => write!(f, "anonymous_{}", node.number),
            Op::Bits => self.write_terms(f, "{ ", operands.iter().rev(), " }"),
            Op::List => self.write_terms(f, "[", operands, "]"),
            Op::Dag => self.write_dag(f, operands.as_chunks().0),
            Op::BitOf => write!(f, "{}{{{}}}", operand(0), node.number),
            Op::FieldOf => write!(f, "{}.{}", operand(0), symbol()),
            Op::Element | Op::Slice => write!(f, "{}[{}]", operand(0), operand(1)),
            Op::Span => write!(f, "{}...{}", operand(0), operand(1)),
            Op::Instance => self.write_instance(f, node.record(), operands.as_chunks().0),
            _ => self.write_operator(f, term),
        }
    }

    fn write_operator(&self, f: &mut Formatter<'_>, term: Term) -> fmt::Result {
        let (node, operands) = (&self.terms[term], self.terms.operands(term));
        let operand = |index: usize| self.show(operands[index]);
        write!(f, "!{}", node.op.name())?;
        let stated = match node.op {
            Op::Cast | Op::GetDagArg => Some(node.ty),
            Op::IsA | Op::Exists => Some(Type::from_number(node.number)),
            Op::Instances => self.types.element(node.ty),
            _ => None,
        };
        stated.map_or(Ok(()), |ty| write!(f, "<{}>", self.show_type(ty)))?;
        match (node.op, node.bound_variables().map(|names| names.map(|name| &self.symbols[name]))) {
            (Op::Foldl, Some([total, item])) => {
                write!(f, "({}, {}, {total}, {item}, {})", operand(0), operand(1), operand(2))
            }
            (_, Some([item, _])) => write!(f, "({item}, {}, {})", operand(0), operand(1)),
            (Op::Cond, _) => {
                f.write_str("(")?;
                separated(f, operands.as_chunks().0, |f, &[test, value]| {
                    write!(f, "{}: {}", self.show(test), self.show(value))
                })?;
                f.write_str(")")
            }
            _ => self.write_terms(f, "(", operands, ")"),
        }
    }

    fn write_dag(&self, f: &mut Formatter<'_>, pairs: &[[Term; 2]]) -> fmt::Result {
        for (index, &[value, name]) in pairs.iter().enumerate() {
            f.write_str(["(", " ", ", "][index.min(2)])?;
            self.write_term(f, value)?;
            if let Some(name) = self.as_str(name) {
                f.write_str(":$")?;
                f.write_str(name)?;
            }
        }
        f.write_str(")")
    }

    fn write_instance(&self, f: &mut Formatter<'_>, class: RecordId, pairs: &[[Term; 2]]) -> fmt::Result {
        write!(f, "{}<", self.name(class))?;
        separated(f, pairs, |f, &[key, value]| match self.terms[key].number as i64 {
            index @ 0.. => write!(f, "{index}: {}", self.show(value)),
            named => {
                let param = self.records[class].params()[!named as usize];
                write!(f, "\"{}\": {}", &self.symbols[param.name], self.show(value))
            }
        })?;
        f.write_str(">")
    }

    fn write_field(&self, f: &mut Formatter<'_>, field: &Field) -> fmt::Result {
        f.write_str(if field.loose { "field " } else { "" })?;
        if self.terms[field.value].op == Op::Code { f.write_str("code") } else { self.write_type(f, field.ty) }?;
        write!(f, " {} = {}", &self.symbols[field.name], self.show(field.value))
    }

    fn write_record(&self, f: &mut Formatter<'_>, id: RecordId) -> fmt::Result {
        let record = &self.records[id];
        f.write_str(self.name(id))?;
        if !record.params().is_empty() {
            f.write_str("<")?;
            separated(f, record.params(), |f, param| self.write_field(f, param))?;
            f.write_str(">")?;
        }
        f.write_str(if record.parents.is_empty() { " {" } else { " {\t//" })?;
        self.records.ancestors(id).into_iter().try_for_each(|class| write!(f, " {}", self.name(class)))?;
        f.write_str("\n")?;
        for loose in [true, false] {
            for field in record.fields.iter().filter(|field| field.loose == loose) {
                f.write_str("  ")?;
                self.write_field(f, field)?;
                f.write_str(";\n")?;
            }
        }
        f.write_str("}\n")
    }
}
