//! The source of a pattern as trees: one for each choice among fragments and each order of commutative operands.

use super::expr::{Dag, Expr, Fields};
use super::model::Model;
use super::types::TypeSet;
use crate::{Error, Record};

/// The most trees that one pattern may stand for.
const MAX_VARIANTS: usize = 4096;
/// How deeply fragments may nest.
const MAX_DEPTH: usize = 64;

type Result<T> = std::result::Result<T, String>;

#[derive(Clone, PartialEq)]
pub(super) enum Kind<'a> {
    /// An index into the model's operations.
    Operation(usize),
    /// Any value.
    Any,
    Constant(i64),
    /// With a name for each of its pieces, unless the tree's name stands for them all.
    Complex(Record<'a>, Vec<&'a str>),
    /// The parent's immediate: this one, or any.
    Payload(Option<i64>),
}

#[derive(Clone, PartialEq)]
pub(super) struct Tree<'a> {
    pub(super) kind: Kind<'a>,
    pub(super) children: Vec<Tree<'a>>,
    pub(super) names: Vec<String>,
    /// What the pattern itself says; after inference, the one type.
    pub(super) types: TypeSet,
    pub(super) tests: Vec<&'a str>,
    pub(super) transform: &'a str,
}

impl<'a> Tree<'a> {
    fn new(kind: Kind<'a>) -> Self {
        Tree { kind, children: Vec::new(), names: Vec::new(), types: TypeSet::MAX, tests: Vec::new(), transform: "" }
    }

    /// The root first.
    pub(super) fn nodes(&self) -> Vec<&Tree<'a>> {
        std::iter::once(self).chain(self.children.iter().flat_map(Tree::nodes)).collect()
    }

    /// In the order of [`Tree::nodes`].
    pub(super) fn visit(&mut self, each: &mut impl FnMut(&mut Tree<'a>)) {
        each(self);
        self.children.iter_mut().for_each(|child| child.visit(each));
    }

    pub(super) fn is_constant(&self, model: &Model<'a>) -> bool {
        match self.kind {
            Kind::Operation(index) => model.operations[index].variant == "Op::Constant",
            _ => matches!(self.kind, Kind::Constant(_)),
        }
    }

    /// Whether a result that names it gets its immediate.
    pub(super) fn is_literal(&self, model: &Model<'a>) -> bool {
        self.is_constant(model) || matches!(self.kind, Kind::Operation(index) if model.operations[index].is_literal)
    }

    pub(super) fn head(&self, model: &Model<'a>) -> String {
        match &self.kind {
            Kind::Operation(index) => model.operations[*index].def.name().into(),
            Kind::Any | Kind::Payload(None) => "node".into(),
            Kind::Constant(number) | Kind::Payload(Some(number)) => number.to_string(),
            Kind::Complex(def, _) => def.name().into(),
        }
    }

    /// Each node with the types that it may have.
    pub(super) fn show(&self, model: &Model<'a>) -> String {
        let name = self.names.iter().find(|name| !name.contains(' ')).map_or(String::new(), |name| format!(":${name}"));
        let types = match self.kind {
            Kind::Operation(index) if !model.operations[index].has_result => String::new(),
            Kind::Payload(_) => String::new(),
            _ => format!(":{}", model.types.show(self.types & model.legal_types)),
        };
        let head = self.head(model);
        let children: Vec<_> = self.children.iter().map(|child| child.show(model)).collect();
        if children.is_empty() {
            format!("{head}{types}{name}")
        } else {
            format!("({head}{types} {}){name}", children.join(", "))
        }
    }
}

/// All the trees that `source` stands for.
pub(super) fn variants<'a>(model: &Model<'a>, source: &Expr<'a>) -> Result<Vec<Tree<'a>>> {
    let mut all = Vec::new();
    for tree in (Parser { model, depth: 0, instances: 0 }).value(None, source)? {
        all.extend(commuted(model, tree)?);
    }
    Ok(all)
}

struct Parser<'m, 'a> {
    model: &'m Model<'a>,
    depth: usize,
    /// Counts the uses of fragments, to name their operands apart.
    instances: usize,
}

impl<'a> Parser<'_, 'a> {
    fn value(&mut self, name: Option<&str>, value: &Expr<'a>) -> Result<Vec<Tree<'a>>> {
        let leaf = |kind, types| vec![Tree { types, ..Tree::new(kind) }];
        let mut trees = match *value {
            Expr::Unset => leaf(Kind::Any, TypeSet::MAX),
            Expr::Int(number) => leaf(Kind::Constant(number), TypeSet::MAX),
            Expr::Def(def) if matches!(def.name(), "node" | "cond") => leaf(Kind::Any, TypeSet::MAX),
            Expr::Def(def) if def.is_a("ValueType") => leaf(Kind::Any, self.model.types.of(&[def])),
            Expr::Def(def) if def.is_a("CondCode") => leaf(Kind::Payload(def.int("Code").ok()), TypeSet::MAX),
            Expr::Def(def) => match self.model.class_of(def) {
                Some(class) => leaf(Kind::Any, self.model.classes[class].types),
                None => self.dag(&Dag { operator: def, args: Vec::new() })?,
            },
            Expr::Dag(ref dag) => self.dag(dag)?,
            _ => return Err(format!("'{value}' cannot be matched")),
        };
        trees.iter_mut().for_each(|tree| tree.names.extend(name.map(String::from)));
        Ok(trees)
    }

    fn dag(&mut self, dag: &Dag<'a>) -> Result<Vec<Tree<'a>>> {
        let operator = dag.operator;
        if operator.is_a("ComplexPattern") {
            return Ok(vec![self.complex(dag)?]);
        }
        let choices = dag.args.iter().map(|(name, value)| self.value(*name, value)).collect::<Result<Vec<_>>>()?;
        let mut trees = Vec::new();
        for mut operands in product(choices)? {
            if operator.is_a("ValueType") {
                check_count(operator, 1, operands.len())?;
                operands[0].types &= self.model.types.of(&[operator]);
                trees.extend(operands);
            } else if operator.is_a("PatFrags") {
                trees.extend(self.fragment(operator, &operands)?);
            } else if operator.is_a("SDNode") {
                trees.push(self.operation(operator, operands)?);
            } else {
                return Err(format!("'{}' is not an operation, a fragment or a type", operator.name()));
            }
        }
        Ok(trees)
    }

    fn complex(&self, dag: &Dag<'a>) -> Result<Tree<'a>> {
        let names: Vec<_> = dag.args.iter().filter_map(|(name, _)| *name).collect();
        if !dag.args.is_empty() {
            check_count(dag.operator, dag.operator.index("NumOperands").map_err(|error| error.message)?, names.len())?;
        }
        let types = dag.operator.optional_def("Ty").map_or(TypeSet::MAX, |ty| self.model.types.of(&[ty]));
        Ok(Tree { types, ..Tree::new(Kind::Complex(dag.operator, names)) })
    }

    fn operation(&self, def: Record<'a>, mut children: Vec<Tree<'a>>) -> Result<Tree<'a>> {
        let index = self.model.index(def);
        let operation = &self.model.operations[index];
        let arity = operation.arity.unwrap_or(children.len());
        check_count(def, arity + usize::from(operation.has_written_payload), children.len())?;
        if children[..arity].iter().any(|child| matches!(child.kind, Kind::Payload(_))) {
            return Err(format!("a condition code cannot be an operand of '{}'", def.name()));
        }
        if let Some(payload) = children.get_mut(arity) {
            let written_type =
                self.model.types.members(payload.types).next().filter(|_| payload.types.count_ones() == 1);
            payload.kind = match payload.kind {
                Kind::Any => Kind::Payload(written_type.map(|ty| ty.bits)),
                Kind::Constant(number) => Kind::Payload(Some(number)),
                Kind::Payload(number) => Kind::Payload(number),
                _ => {
                    return Err(format!(
                        "the last operand of '{}' must be a number, a type or a condition",
                        def.name()
                    ));
                }
            };
        }
        Ok(Tree { children, ..Tree::new(Kind::Operation(index)) })
    }

    fn fragment(&mut self, def: Record<'a>, actuals: &[Tree<'a>]) -> Result<Vec<Tree<'a>>> {
        let text = |error: Error| error.message;
        let formals: Vec<_> =
            def.operand_list("Operands").map_err(text)?.args.iter().filter_map(|(name, _)| *name).collect();
        check_count(def, formals.len(), actuals.len())?;
        if self.depth == MAX_DEPTH {
            return Err(format!("the fragment '{}' contains itself", def.name()));
        }
        self.depth += 1;
        let bodies = def
            .exprs("Fragments")
            .map_err(text)?
            .iter()
            .map(|body| self.value(None, body))
            .collect::<Result<Vec<_>>>()?;
        if bodies.is_empty() {
            return Err(format!("it can never match, because the fragment '{}' has no alternatives", def.name()));
        }
        self.depth -= 1;
        self.instances += 1;

        let test = def.string("PredicateCode").map_err(text)?.trim();
        let transform = def.def("OperandTransform").and_then(|def| def.string("XFormFunction")).map_err(text)?.trim();
        let mut trees: Vec<Tree> = bodies.into_iter().flatten().collect();
        for tree in &mut trees {
            substitute(tree, &formals, &mut actuals.iter().map(Some).collect::<Vec<_>>(), self.instances);
            tree.tests.extend((!test.is_empty()).then_some(test));
            tree.transform = if transform.is_empty() { tree.transform } else { transform };
        }
        Ok(trees)
    }
}

/// An actual operand goes where its formal first stands. Later uses must be the same node, which one name ensures.
fn substitute<'a>(tree: &mut Tree<'a>, formals: &[&str], actuals: &mut [Option<&Tree<'a>>], instance: usize) {
    let Some(formal) = formals.iter().position(|formal| tree.names.iter().any(|name| name == formal)) else {
        return tree.children.iter_mut().for_each(|child| substitute(child, formals, actuals, instance));
    };
    // The space keeps it apart from the names that users write.
    tree.names.retain(|name| name != formals[formal]);
    tree.names.push(format!("{} {instance}", formals[formal]));
    if let Some(actual) = actuals[formal].take() {
        let is_payload = matches!(tree.kind, Kind::Payload(_));
        match (&actual.kind, is_payload) {
            (Kind::Any, _) => {}
            (Kind::Constant(number), true) => tree.kind = Kind::Payload(Some(*number)),
            _ => {
                (tree.kind, tree.children, tree.transform) =
                    (actual.kind.clone(), actual.children.clone(), actual.transform)
            }
        }
        tree.types &= actual.types;
        tree.names.extend(actual.names.iter().cloned());
        tree.tests.extend(&actual.tests);
    }
}

fn check_count(operator: Record<'_>, wanted: usize, given: usize) -> Result<()> {
    if wanted == given { Ok(()) } else { Err(format!("'{}' takes {wanted} operands, not {given}", operator.name())) }
}

/// Each way to pick one tree from each list.
fn product<'a>(choices: Vec<Vec<Tree<'a>>>) -> Result<Vec<Vec<Tree<'a>>>> {
    choices.iter().try_fold(vec![Vec::new()], |picks, choice| {
        if picks.len() * choice.len() > MAX_VARIANTS {
            return Err(format!("it stands for more than {MAX_VARIANTS} shapes"));
        }
        let extended = |pick: &Vec<Tree<'a>>| {
            choice.iter().map(|tree| [&pick[..], std::slice::from_ref(tree)].concat()).collect::<Vec<_>>()
        };
        Ok(picks.iter().flat_map(extended).collect())
    })
}

/// The engine keeps a constant on the right, so no variant has one on the left.
fn commuted<'a>(model: &Model<'a>, mut tree: Tree<'a>) -> Result<Vec<Tree<'a>>> {
    let choices =
        std::mem::take(&mut tree.children).into_iter().map(|child| commuted(model, child)).collect::<Result<_>>()?;
    let is_commutative = matches!(tree.kind, Kind::Operation(index) if model.operations[index].has("SDNPCommutative"));
    let mut trees = Vec::new();
    for mut children in product(choices)? {
        if is_commutative && children.len() >= 2 {
            if !children[0].is_constant(model) {
                trees.push(Tree { children: children.clone(), ..tree.clone() });
            }
            children.swap(0, 1);
            if children[0].is_constant(model) {
                continue;
            }
        }
        trees.push(Tree { children, ..tree.clone() });
    }
    Ok(trees)
}
