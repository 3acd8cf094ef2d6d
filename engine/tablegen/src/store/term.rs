//! Terms: values, and expressions that are not yet values.
//!
//! Every term has the same shape (an operation, a type, one number, operands) and is stored once, so equality is a
//! comparison of ids. Each knows roughly which variables it mentions, which lets substitution pass over most terms.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::symbol::widen_hash;
use super::{RecordId, Symbol, Type};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Term(u32);

impl Term {
    pub(crate) const UNSET: Self = Self(0);

    pub(crate) const fn bit(value: bool) -> Self {
        Self(1 + value as u32)
    }
}

/// Small numbers have fixed ids, after `?` and the two bits.
const FIRST_INT: u32 = 3;
const SMALL_INTS: i64 = 1024;

pub(crate) type Operands = smallvec::SmallVec<[Term; 16]>;

macro_rules! operations {
    ($($(#[$doc:meta])* $plain:ident),* ; $($(#[$bang_doc:meta])* $bang:ident = $name:literal),* $(,)?) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Op {
            $($(#[$doc])* $plain,)*
            $($(#[$bang_doc])* $bang,)*
        }

        impl Op {
            /// The bang operator of this name.
            pub(crate) fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$bang),)*
                    _ => None,
                }
            }

            /// The name of a bang operator.
            pub(crate) fn name(self) -> &'static str {
                match self {
                    $(Self::$bang => $name,)*
                    _ => "",
                }
            }
        }
    };
}

operations! {
    Unset,
    /// The number is the value.
    Bit,
    Int,
    /// The number is the symbol.
    String,
    Code,
    /// The number is the record.
    Def,
    /// The operands run from the least significant bit up.
    Bits,
    List,
    /// The operands are pairs of a value and its name (a string or `?`). The first pair is the operator.
    Dag,
    /// The number is the variable's symbol.
    Var,
    /// `anonymous_N`. It is no string yet, because a def in a loop or multiclass takes a new number for each copy.
    AnonymousName,
    /// The number is the index of the bit.
    BitOf,
    /// The number is the field's symbol.
    FieldOf,
    /// `Class<args>`. The number holds the class and, above it, the site. The operands are pairs: a parameter's index
    /// (complemented if it was given by name), and its argument.
    Instance,
    Element,
    Slice,
    /// `a...b` in a slice.
    Span;

    Add = "add", And = "and", Cast = "cast", Con = "con",
    /// The operands are pairs of a condition and a value.
    Cond = "cond",
    MakeDag = "dag", Div = "div", Empty = "empty", Eq = "eq",
    /// The number is the type to test for.
    Exists = "exists",
    /// The number is the variable; the operands are the list and the body.
    Filter = "filter",
    Find = "find",
    /// The number holds both variables; the operands are the start, the list and the body.
    Foldl = "foldl",
    /// Like `Filter`.
    Foreach = "foreach",
    Ge = "ge", GetDagArg = "getdagarg", GetDagName = "getdagname", GetDagOperator = "getdagop",
    GetDagOpName = "getdagopname", Gt = "gt", Head = "head", If = "if", Initialized = "initialized",
    Instances = "instances", Interleave = "interleave",
    /// The number is the type to test for.
    IsA = "isa",
    Le = "le", ListConcat = "listconcat", ListFlatten = "listflatten", ListRemove = "listremove",
    ListSplat = "listsplat", LogTwo = "logtwo", Lt = "lt", Match = "match", Mul = "mul", Ne = "ne", Not = "not",
    Or = "or", Range = "range", Repr = "repr", SetDagArg = "setdagarg", SetDagName = "setdagname",
    SetDagOperator = "setdagop", SetDagOpName = "setdagopname", Shl = "shl", Size = "size", Sra = "sra", Srl = "srl",
    StrConcat = "strconcat", Sub = "sub", Subst = "subst", Substr = "substr", Tail = "tail", ToLower = "tolower",
    ToUpper = "toupper", Xor = "xor",
}

#[derive(Clone, Copy)]
pub(crate) struct Node {
    pub(crate) op: Op,
    /// Nothing in it is left to evaluate.
    pub(crate) concrete: bool,
    /// Something in it may change at final resolution even if no variable does.
    pub(crate) waits_for_final: bool,
    pub(crate) height: u16,
    /// Its parts if it is written out as a tree, which is how it is walked. `bits` count as the largest of them.
    pub(crate) parts: u32,
    pub(crate) ty: Type,
    pub(crate) number: u64,
    /// The union of the masks of its variables, bound ones included.
    pub(crate) variables: u64,
    start: u32,
    len: u32,
}

impl Node {
    pub(crate) fn symbol(&self) -> Symbol {
        Symbol(self.number as u32)
    }

    pub(crate) fn record(&self) -> RecordId {
        RecordId::new(self.number as u32 as usize)
    }

    /// The variables that its last operand may use: the same one twice, except in `!foldl`.
    pub(crate) fn bound_variables(&self) -> Option<[Symbol; 2]> {
        match self.op {
            Op::Foreach | Op::Filter => Some([self.symbol(); 2]),
            Op::Foldl => Some([self.symbol(), Symbol((self.number >> 32) as u32)]),
            _ => None,
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.len as usize
    }
}

pub(crate) struct Terms {
    nodes: Vec<Node>,
    operands: Vec<Term>,
    table: HashTable<(u32, Term)>,
}

impl Default for Terms {
    fn default() -> Self {
        let mut terms = Self { nodes: Vec::new(), operands: Vec::new(), table: HashTable::new() };
        for (op, ty, number) in [(Op::Unset, Type::NONE, 0), (Op::Bit, Type::BIT, 0), (Op::Bit, Type::BIT, 1)] {
            terms.make(op, ty, number, &[]);
        }
        for number in 0..SMALL_INTS {
            terms.make(Op::Int, Type::INT, number as u64, &[]);
        }
        terms
    }
}

impl std::ops::Index<Term> for Terms {
    type Output = Node;

    fn index(&self, term: Term) -> &Node {
        &self.nodes[term.0 as usize]
    }
}

impl Terms {
    /// The term as given, unevaluated.
    pub(crate) fn make(&mut self, op: Op, ty: Type, number: u64, operands: &[Term]) -> Term {
        let hash = FxBuildHasher.hash_one(((op as u64) << 32 | ty.to_number(), number, operands)) as u32;
        let same = |&(known, term): &(u32, Term)| {
            known == hash && {
                let node = &self[term];
                (node.op, node.ty, node.number) == (op, ty, number) && self.operands(term).iter().eq(operands)
            }
        };
        if let Some(&(_, term)) = self.table.find(widen_hash(hash), same) {
            return term;
        }
        let term = Term(self.nodes.len() as u32);
        self.nodes.push(self.summarize(op, ty, number, operands));
        self.operands.extend_from_slice(operands);
        self.table.insert_unique(widen_hash(hash), (hash, term), |&(hash, _)| widen_hash(hash));
        term
    }

    fn summarize(&self, op: Op, ty: Type, number: u64, operands: &[Term]) -> Node {
        use Op::*;
        let mut node = Node {
            op,
            concrete: matches!(op, Unset | Bit | Int | String | Code | Def | Bits | List | Dag),
            waits_for_final: matches!(op, Cast | Exists | Instances | AnonymousName),
            height: 0,
            parts: 1,
            ty,
            number,
            variables: if op == Var { Symbol(number as u32).mask() } else { 0 },
            start: self.operands.len() as u32,
            len: operands.len() as u32,
        };
        for operand in operands.iter().map(|&operand| &self[operand]) {
            node.concrete &= operand.concrete;
            node.waits_for_final |= operand.waits_for_final;
            node.variables |= operand.variables;
            node.height = node.height.max(operand.height.saturating_add(1));
            node.parts =
                if op == Bits { node.parts.max(operand.parts) } else { node.parts.saturating_add(operand.parts) };
        }
        node
    }

    pub(crate) fn stored_operands(&self) -> usize {
        self.operands.len()
    }

    pub(crate) fn operands(&self, term: Term) -> &[Term] {
        let node = &self[term];
        &self.operands[node.start as usize..][..node.len()]
    }

    pub(crate) fn int(&mut self, value: i64) -> Term {
        if (0..SMALL_INTS).contains(&value) {
            Term(FIRST_INT + value as u32)
        } else {
            self.make(Op::Int, Type::INT, value as u64, &[])
        }
    }

    pub(crate) fn text(&mut self, op: Op, symbol: Symbol) -> Term {
        self.make(op, Type::STRING, symbol.0.into(), &[])
    }

    pub(crate) fn var(&mut self, name: Symbol, ty: Type) -> Term {
        self.make(Op::Var, ty, name.0.into(), &[])
    }

    pub(crate) fn dag(&mut self, pairs: &[Term]) -> Term {
        self.make(Op::Dag, Type::DAG, 0, pairs)
    }

    /// The value of an `int`, without conversion.
    pub(crate) fn as_int(&self, term: Term) -> Option<i64> {
        (self[term].op == Op::Int).then(|| self[term].number as i64)
    }

    /// The value of an `int`, a `bit`, or `bits` that are all known.
    pub(crate) fn to_int(&self, term: Term) -> Option<i64> {
        match self[term].op {
            Op::Int | Op::Bit => Some(self[term].number as i64),
            Op::Bits => self
                .operands(term)
                .iter()
                .rev()
                .try_fold(0, |value, &bit| (self[bit].op == Op::Bit).then(|| value << 1 | self[bit].number as i64)),
            _ => None,
        }
    }

    pub(crate) fn as_text(&self, term: Term) -> Option<Symbol> {
        matches!(self[term].op, Op::String | Op::Code).then(|| self[term].symbol())
    }

    pub(crate) fn as_def(&self, term: Term) -> Option<RecordId> {
        (self[term].op == Op::Def).then(|| self[term].record())
    }

    pub(crate) fn as_list(&self, term: Term) -> Option<&[Term]> {
        (self[term].op == Op::List).then(|| self.operands(term))
    }

    pub(crate) fn as_dag(&self, term: Term) -> Option<&[Term]> {
        (self[term].op == Op::Dag).then(|| self.operands(term))
    }

    /// Whether it has no `?`, as a whole or among its bits or elements.
    pub(crate) fn is_complete(&self, term: Term) -> bool {
        match self[term].op {
            Op::Bits | Op::List => self.operands(term).iter().all(|&part| self.is_complete(part)),
            op => op != Op::Unset,
        }
    }
}
