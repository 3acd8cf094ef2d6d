//! Sets of value types, and a solver for the constraints between them.

use super::Result;
use super::expr::Fields;
use crate::{Record, Records};

/// One bit for each `ValueType` record.
pub(super) type TypeSet = u128;

#[derive(Clone, Copy)]
pub(super) struct ValueType<'a> {
    pub(super) def: Record<'a>,
    kind: &'a str,
    pub(super) bits: i64,
    /// 0 for a scalar.
    pub(super) lanes: i64,
}

impl ValueType<'_> {
    pub(super) fn size(self) -> i64 {
        self.bits * self.lanes.max(1)
    }

    pub(super) fn is_int(self) -> bool {
        self.kind == "int"
    }

    fn has_lane(self, lane: Self) -> bool {
        self.lanes > 0 && lane.lanes == 0 && (self.kind, self.bits) == (lane.kind, lane.bits)
    }

    /// The variant of the engine's `Kind`, and its number.
    fn variant(self) -> (&'static str, u8) {
        match self.kind {
            "int" => ("Int", 1),
            "float" => ("Float", 2),
            "bfloat" => ("BFloat", 3),
            _ => ("Void", 0),
        }
    }

    pub(super) fn rust(self) -> String {
        format!("Ty::new(Kind::{}, {}, {})", self.variant().0, self.bits, self.lanes)
    }

    /// Sorts as the engine's `Ty` does.
    pub(super) fn order(self) -> (u8, i64, i64) {
        (self.variant().1, self.lanes, self.bits)
    }
}

type Relation = fn(ValueType<'_>, ValueType<'_>) -> bool;

/// The constraints on two operands, by their `Kind`.
const RELATIONS: [(&str, Relation); 8] = [
    ("SameAs", |a, b| a.def == b.def),
    ("Narrower", |a, b| {
        a.bits < b.bits && (a.kind == "int") == (b.kind == "int") && (a.lanes == b.lanes || a.lanes == 0)
    }),
    ("LaneOf", |a, b| b.has_lane(a)),
    ("HoldsLaneOf", |a, b| {
        b.has_lane(a) || (a.kind, b.kind, a.lanes) == ("int", "int", 0) && b.lanes > 0 && a.bits > b.bits
    }),
    ("PartOf", |a, b| (a.kind, a.bits) == (b.kind, b.bits) && 0 < a.lanes && a.lanes < b.lanes),
    ("SameLanes", |a, b| a.lanes == b.lanes),
    ("SameSize", |a, b| a.size() == b.size()),
    ("HalfOf", |a, b| 2 * a.size() == b.size()),
];
pub(super) const SAME_AS: usize = 0;

/// An `SDTypeConstraint`.
#[derive(Clone, Copy)]
pub(super) enum Constraint {
    Within(usize, TypeSet),
    /// With an index into the relations.
    Between(usize, usize, usize),
}

pub(super) struct Types<'a> {
    all: Vec<ValueType<'a>>,
    /// For each relation and each type on its left, the types that may be on its right.
    related: Vec<Vec<TypeSet>>,
}

impl<'a> Types<'a> {
    pub(super) fn new(records: &'a Records) -> Result<Self> {
        let mut all = Vec::new();
        for def in records.derived_from("ValueType") {
            if all.len() == TypeSet::BITS as usize {
                return Err(def.error(format!("there are more than {} value types", TypeSet::BITS)));
            }
            all.push(ValueType { def, kind: def.string("Kind")?, bits: def.int("Bits")?, lanes: def.int("Lanes")? });
        }
        let mut types = Types { all, related: Vec::new() };
        let table =
            |holds: Relation| types.all.iter().map(|&left| types.such_that(|right| holds(left, right))).collect();
        types.related = RELATIONS.iter().map(|&(_, holds)| table(holds)).collect();
        Ok(types)
    }

    pub(super) fn such_that(&self, holds: impl Fn(ValueType<'a>) -> bool) -> TypeSet {
        self.all.iter().enumerate().filter(|&(_, &ty)| holds(ty)).map(|(index, _)| 1 << index).sum()
    }

    pub(super) fn flags(&self) -> TypeSet {
        self.such_that(|ty| ty.kind == "flags")
    }

    pub(super) fn of(&self, defs: &[Record<'a>]) -> TypeSet {
        self.such_that(|ty| defs.contains(&ty.def))
    }

    pub(super) fn members(&self, set: TypeSet) -> impl Iterator<Item = ValueType<'a>> {
        indices(set).filter_map(|index| self.all.get(index).copied())
    }

    /// `i32`, or `{i32, i64}`.
    pub(super) fn show(&self, set: TypeSet) -> String {
        let names = self.members(set).map(|ty| ty.def.name()).collect::<Vec<_>>().join(", ");
        if set.count_ones() == 1 { names } else { format!("{{{names}}}") }
    }

    /// The constraint, and the engine's spelling of it.
    pub(super) fn constraint(&self, def: Record<'a>, pointers: TypeSet) -> Result<(Constraint, String)> {
        let (kind, operand, other) = (def.string("Kind")?, def.index("Operand")?, def.index("Other")?);
        if let Some(relation) = RELATIONS.iter().position(|&(name, _)| name == kind) {
            return Ok((
                Constraint::Between(operand, other, relation),
                format!("Constraint::{kind}({operand}, {other})"),
            ));
        }
        let named = def.optional_def("VT").and_then(|named| self.members(self.of(&[named])).next());
        let set = match (kind, named) {
            ("Is", Some(named)) => self.of(&[named.def]),
            ("LanesAre", Some(lane)) => self.such_that(|ty| ty.has_lane(lane)),
            ("Pointer", _) => pointers,
            ("Int", _) => self.such_that(|ty| ty.kind == "int"),
            ("Float", _) => self.such_that(|ty| matches!(ty.kind, "float" | "bfloat")),
            ("Vector", _) => self.such_that(|ty| ty.lanes > 0),
            ("Scalar", _) => self.such_that(|ty| ty.lanes == 0) & !self.flags(),
            _ => return Err(def.error(format!("there is no type constraint '{kind}'"))),
        };
        let argument = named.map_or(String::new(), |ty| format!(", {}", ty.rust()));
        Ok((Constraint::Within(operand, set), format!("Constraint::{kind}({operand}{argument})")))
    }

    /// Narrows `sets` until every constraint could hold. If one cannot, gives its index and leaves the sets as they
    /// were before it.
    pub(super) fn solve(&self, sets: &mut [TypeSet], constraints: &[Constraint]) -> Result<(), usize> {
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (index, &constraint) in constraints.iter().enumerate() {
                let narrowed = match constraint {
                    Constraint::Within(at, set) => [(at, sets[at] & set); 2],
                    Constraint::Between(left, right, relation) => {
                        let partners = |ty: usize| self.related[relation].get(ty).map_or(0, |set| set & sets[right]);
                        let lefts = indices(sets[left]).filter(|&ty| partners(ty) != 0).map(|ty| 1 << ty).sum();
                        [(left, lefts), (right, indices(lefts).fold(0, |set, ty| set | partners(ty)))]
                    }
                };
                for (at, set) in narrowed {
                    if set == 0 {
                        return Err(index);
                    }
                    changed |= std::mem::replace(&mut sets[at], set) != set;
                }
            }
        }
        Ok(())
    }
}

fn indices(mut set: TypeSet) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(index)
    })
}
