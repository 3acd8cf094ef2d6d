//! Made-up targets. Some have types small enough to try every input, and others resemble real machines.

use std::cell::RefCell;
use std::fmt;

use super::{floats, mask};
use crate::Ty;
use crate::dag::{Builder, Cond, Dag, Memory, NodeId, Op, OpInfo, Payload, Value, Values};
use crate::legalize::{Action, Legality, Query, VectorUnit, assemble, take_apart};

#[derive(Clone)]
pub(crate) struct Toy {
    pub(crate) types: Vec<Ty>,
    /// What it has on scalars beyond the least that a target needs.
    pub(crate) extras: Vec<Op>,
    pub(crate) big_endian: bool,
    pub(crate) unit: VectorUnit,
    /// Comes before the usual answers.
    pub(crate) table: fn(Query) -> Option<Action>,
    /// Comes before the table, for an operation whose two type indices are these.
    pub(crate) exception: Option<(Op, [Ty; 2], Action)>,
    /// The name and the types of each function that was called, the result's first.
    pub(crate) calls: RefCell<Vec<(String, Vec<Ty>)>>,
}

impl fmt::Debug for Toy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}, {} extras, big endian: {}", self.types, self.extras.len(), self.big_endian)
    }
}

/// One register of the result of a call. The immediate numbers the call and the register.
const CALL: OpInfo = OpInfo {
    name: "library",
    has_result: true,
    arity: None,
    constraints: &[],
    payload: Payload::Number,
    second_type: 0,
    commutative: false,
    lanewise: false,
    may_load: false,
    side_effect: false,
    floating: false,
    takes_registers: false,
    twin: None,
};

impl Toy {
    pub(crate) fn poor(widths: &[u32]) -> Toy {
        let (types, calls) = (widths.iter().map(|&bits| Ty::int(bits)).collect(), RefCell::default());
        Toy {
            types,
            extras: Vec::new(),
            big_endian: false,
            unit: VectorUnit::None,
            table: |_| None,
            exception: None,
            calls,
        }
    }

    pub(crate) fn with(mut self, extras: &[Op]) -> Toy {
        self.extras.extend(extras);
        self
    }

    /// Has every operation on scalars.
    pub(crate) fn rich(widths: &[u32]) -> Toy {
        Toy::poor(widths).with(Op::GENERIC)
    }

    fn with_types(mut self, unit: VectorUnit, floats: &[Ty], lanes: &[Ty], sizes: &[u32]) -> Toy {
        self.types.extend(floats);
        self.types.extend(sizes.iter().flat_map(|size| lanes.iter().map(move |lane| lane.vector(size / lane.bits()))));
        Toy { unit, ..self }
    }

    /// Between them these take every action.
    pub(crate) fn machines() -> [Toy; 5] {
        use Op::*;
        let lanes = [Ty::I8, Ty::I16, Ty::I32, Ty::I64, Ty::F32, Ty::F64];
        let arithmetic = [FAdd, FSub, FMul, FDiv, FSetCC, SIntToFloat, FloatToSInt, FExtend, FNarrow, ZExt, SExt];
        let promoting = Toy::rich(&[32, 64]).with_types(
            VectorUnit::PromotesLanes,
            &[Ty::F16, Ty::F32, Ty::F64, Ty::F128],
            &lanes,
            &[64, 128],
        );
        let widening = Toy::poor(&[8, 16, 32, 64]).with(&arithmetic).with(&[FTrunc, RotR]);
        let widening = widening.with_types(VectorUnit::AddsLanes, &[Ty::F32, Ty::F64], &lanes, &[128]);
        let mut masking =
            Toy::rich(&[8, 16, 32, 64]).with_types(VectorUnit::AddsLanes, &[Ty::F32, Ty::F64], &lanes, &[128, 256]);
        masking.types.extend([2, 4, 8, 16, 32].map(|lanes| Ty::I1.vector(lanes)));
        let short = Toy::poor(&[32]).with(&arithmetic).with_types(
            VectorUnit::AddsLanes,
            &[Ty::F32, Ty::F64],
            &lanes[..3],
            &[64],
        );
        [
            Toy { table: with_flags, ..promoting },
            Toy { table: with_few_conditions, ..widening },
            Toy { table: with_masks, ..masking },
            Toy { table: without_lane_moves, big_endian: true, ..short },
            Toy::poor(&[32]),
        ]
    }

    pub(super) fn can_select(&self, dag: &Dag, id: NodeId) -> bool {
        let (node, args) = (&dag[id], dag.args(id));
        let info = node.op.info(self.target_ops());
        let ty = if node.op == Op::Store { dag[args[0]].ty } else { node.ty };
        let memory = (info.payload == Payload::Memory).then(|| Memory::decode(node.imm));
        let operand = args.get(usize::from(info.second_type)).map_or(ty, |&arg| dag[arg].ty);
        let query = Query {
            op: node.op,
            ty,
            second: memory.map_or(operand, |memory| memory.ty),
            imm: node.imm,
            constant: None,
        };
        let needs_no_pattern = node.effect == crate::dag::Effect::Floating || crate::select::is_built_in(node.op);
        (self as &dyn Legality).has_type(ty)
            && memory.is_none_or(|memory| self.allows_access(memory))
            && (needs_no_pattern || self.action(query) == Action::Legal)
    }

    /// What a [`CALL`] gives for these registers, each with its width.
    pub(super) fn call(&self, imm: u64, mut registers: impl Iterator<Item = (u32, Option<u128>)>) -> Option<u128> {
        let (name, types) = &self.calls.borrow()[imm as usize >> 8];
        let mut gather = |ty: &Ty| {
            let (mut whole, mut done) = (0, 0);
            while done < ty.bits() {
                let (width, part) = registers.next()?;
                (whole, done) = (whole | part? << done, done + width);
            }
            Some(whole & mask(ty.bits()))
        };
        let args = types[1..].iter().map(&mut gather).collect::<Option<Vec<_>>>()?;
        Some(floats::library(name, types[0], types[1], &args)? >> (imm & 0xff))
    }
}

fn legal_if(condition: bool) -> Option<Action> {
    Some(if condition { Action::Legal } else { Action::Expand })
}

fn moves_lanes(op: Op) -> bool {
    use Op::*;
    matches!(op, Load | Store | Bitcast | Concat | ExtractPart | FirstLane | Shuffle | And | Or | Xor)
}

/// Flags, no arithmetic on halves and quads, and most operations on vectors of both sizes.
fn with_flags(Query { op, ty, second, imm, .. }: Query) -> Option<Action> {
    use Op::*;
    let is_exotic = [ty, second].iter().any(|ty| matches!(*ty, Ty::F16 | Ty::F128));
    match op {
        Load | Store | Return | Target(_) | Address => None,
        Bitcast | FlagSelect => Some(Action::Legal),
        Select if !ty.is_vector() => Some(Action::Flags),
        FExtend | FNarrow => legal_if(ty != Ty::F128 && second != Ty::F128),
        FAdd | FMul if ty == Ty::F16 => Some(Action::Promote(Ty::F32)),
        _ if is_exotic => Some(Action::Expand),
        FRem if !ty.is_vector() => Some(Action::Libcall),
        FSetCC if !ty.is_vector() && matches!(Cond::decode(imm), Cond::FONe | Cond::FUEq) => Some(Action::Expand),
        SetCC | FSetCC | UAddO | SAddO | SSubO | CarryOut | BorrowOut | LessOut | AddCarry | SubBorrow
            if !ty.is_vector() =>
        {
            Some(Action::Flags)
        }
        _ if !ty.is_vector() && !second.is_vector() => None,
        FSetCC => legal_if(matches!(Cond::decode(imm), Cond::FOEq | Cond::FOGt | Cond::FOGe)),
        Select | BuildVector | ExtractAt | InsertAt | SignBits | ZExtLow | SExtLow | ReduceMul | ReduceAnd
        | ReduceOr | FRem => Some(Action::Expand),
        Mul | MulHighS | MulHighU | SMin | UMax => legal_if(ty.bits() < 64 && op != MulHighS),
        _ => legal_if(!op.is_division() && (!op.is_float_conversion() || ty.bits() == second.bits())),
    }
}

/// Little more than shuffles, sums, shifts and the fewest compares.
fn with_few_conditions(Query { op, ty, second, imm, .. }: Query) -> Option<Action> {
    use Op::*;
    match op {
        FSetCC => legal_if(matches!(Cond::decode(imm), Cond::FOEq | Cond::FOLt)),
        Select if ty.is_float() && !ty.is_vector() => Some(Action::Reinterpret(ty.as_int())),
        Bitcast => Some(Action::Legal),
        _ if !ty.is_vector() && !second.is_vector() => None,
        SetCC => legal_if(matches!(Cond::decode(imm), Cond::Eq | Cond::Gt)),
        Mul | Shl | LShr if ty.bits() == 8 => Some(Action::Promote(Ty::I16)),
        Shuffle if ty.bits() > 8 => Some(Action::Reinterpret(Ty::I8.vector(16))),
        AShr => legal_if(ty.bits() < 64),
        ExtractLane => legal_if(imm == 0),
        _ => legal_if(
            moves_lanes(op)
                || matches!(
                    op,
                    Add | Sub | Mul | Shl | LShr | USubSat | SignBits | FAdd | FSub | FMul | SIntToFloat | FloatToSInt
                ),
        ),
    }
}

/// Mask registers, and vectors of two sizes that each lack some operations.
fn with_masks(Query { op, ty, second, .. }: Query) -> Option<Action> {
    use Op::*;
    match op {
        _ if !ty.is_vector() && !second.is_vector() && op != Bitcast => None,
        Bitcast | Load | Store | And | Or | Xor | Concat | ExtractPart => Some(Action::Legal),
        VSelect if ty.bits() > 1 && second.bits() > 1 => Some(Action::Retype(ty.with_bits(1))),
        SetCC | FSetCC if ty.bits() > 1 => Some(Action::Retype(ty.with_bits(1))),
        SetCC | FSetCC => legal_if(second.bits() > 1),
        VSelect => legal_if(ty.bits() > 1),
        _ if ty.bits() == 1 || second.bits() == 1 => Some(Action::Expand),
        Add | Shuffle | InsertLane | BuildVector | Splat if ty.size() == 256 => Some(Action::Narrow),
        ExtractLane | ReduceAdd if second.size() == 256 => Some(Action::Narrow),
        SMax | Abs | Ctpop if ty.size() == 128 => Some(Action::Widen(2 * ty.lanes())),
        Select | BuildVector | ExtractAt | InsertAt | Trunc | SExt | UMin | RotL | FShl => Some(Action::Expand),
        _ => legal_if(!op.is_division() && !op.is_predicate() && op != SignBits),
    }
}

/// Scalars reach vectors and floats only by way of memory.
fn without_lane_moves(Query { op, ty, second, .. }: Query) -> Option<Action> {
    use Op::*;
    match op {
        Bitcast => legal_if(ty.is_vector() && second.is_vector()),
        _ if !ty.is_vector() && !second.is_vector() => None,
        _ => legal_if(matches!(op, Load | Store | And | Or | Xor | Add | Sub | SetCC)),
    }
}

impl Legality for Toy {
    fn legal_types(&self) -> &[Ty] {
        &self.types
    }

    fn vector_unit(&self) -> VectorUnit {
        self.unit
    }

    fn action(&self, query @ Query { op, ty, .. }: Query) -> Action {
        use Op::*;
        let moves_data = matches!(op, Load | Store | Return | Address | Target(_) | BuildVector | ExtractLane);
        let is_basic =
            matches!(op, Add | Sub | Mul | And | Or | Xor | Shl | LShr | AShr | SetCC | Select | Trunc | AnyExt);
        let uses_flags = ty == Ty::FLAGS || matches!(op, FlagValue | Adc | Sbb);
        let is_extra = self.extras.contains(&op) && !matches!(op, Bitcast | Pair | High) && !query.second.is_vector();
        let is_usual = moves_data || uses_flags || !ty.is_vector() && (is_basic || is_extra);
        let exception = self.exception.filter(|exception| (exception.0, exception.1) == (op, [ty, query.second]));
        exception.map(|exception| exception.2).or((self.table)(query)).or(legal_if(is_usual)).unwrap()
    }

    fn allows_access(&self, memory: Memory) -> bool {
        memory.align >= memory.ty.bytes().min(16).into()
    }

    fn target_ops(&self) -> &'static [OpInfo] {
        &[CALL]
    }

    fn shift_amount_type(&self) -> Ty {
        Ty::I8
    }

    fn pointer_type(&self) -> Ty {
        self.types.iter().copied().filter(|ty| ty.is_int() && !ty.is_vector()).max_by_key(|ty| ty.bits()).unwrap()
    }

    fn call_runtime<'b>(&self, b: &'b Builder<'b>, name: &str, result: Ty, args: &[Value<'b>]) -> Value<'b> {
        let (mut registers, mut done) = (Values::new(), 0);
        args.iter().for_each(|&arg| take_apart(arg, &mut |part| registers.push(part)));
        let number = self.calls.borrow().len() as u64;
        self.calls
            .borrow_mut()
            .push((name.into(), [result].into_iter().chain(args.iter().map(|arg| arg.ty())).collect()));
        assemble(b, result, &mut |part| {
            done += u64::from(part.bits());
            b.node(Op::Target(0), part, &registers, number << 8 | (done - u64::from(part.bits())))
        })
    }

    fn is_big_endian(&self) -> bool {
        self.big_endian
    }
}
