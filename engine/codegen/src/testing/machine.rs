//! Runs a function of one block, before or after lowering.

use smallvec::{SmallVec, smallvec};

use super::{Toy, floats, mask, plain, signed};
use crate::Ty;
use crate::dag::{Base, Cond, Dag, Extension, Memory, NodeId, Op, StackObject, Symbol};

/// `None` is undefined.
type Lanes = SmallVec<[Option<u128>; 1]>;

/// Where the frame starts, and then the pool.
const FRAME: usize = 1024;

pub(crate) struct Machine<'a> {
    toy: &'a Toy,
    dag: &'a Dag,
    live: Vec<NodeId>,
    values: Vec<Lanes>,
    random: fastrand::Rng,
    pub(crate) memory: Vec<u8>,
    frame: Vec<u8>,
    /// The address of each object in the frame, and then of each constant in the pool.
    places: Vec<usize>,
}

impl<'a> Machine<'a> {
    pub(crate) fn new(toy: &'a Toy, dag: &'a Dag) -> Self {
        let (live, values) = (super::live(dag).collect(), vec![Lanes::new(); dag.node_count()]);
        let objects = dag.annex.stack.iter().map(|object| match *object {
            StackObject::Local { size, .. } => vec![0xaa; size as usize],
            _ => unreachable!("toys pass nothing on the stack"),
        });
        let bytes = |word: &u64| if toy.big_endian { word.to_be_bytes() } else { word.to_le_bytes() };
        let (mut frame, mut places) = (Vec::new(), Vec::new());
        for contents in objects.chain(dag.annex.pool.iter().map(|(words, _)| words.iter().flat_map(bytes).collect())) {
            places.push(FRAME + frame.len());
            frame.extend(contents);
            frame.resize(frame.len().next_multiple_of(16), 0);
        }
        Machine { toy, dag, live, values, random: fastrand::Rng::with_seed(1), memory: Vec::new(), frame, places }
    }

    /// `inputs` has each scalar or lane with its width, and `outputs` has the widths of the results.
    /// Whatever is unspecified comes out as garbage.
    pub(crate) fn run(&mut self, inputs: &[(u128, u32)], outputs: &[u32]) -> Vec<u128> {
        self.execute(inputs, outputs, true).into_iter().flatten().collect()
    }

    /// The same, but a result that depends on something unspecified is `None`.
    pub(crate) fn meaning(&mut self, inputs: &[(u128, u32)], outputs: &[u32]) -> Vec<Option<u128>> {
        self.execute(inputs, outputs, false)
    }

    fn execute(&mut self, inputs: &[(u128, u32)], outputs: &[u32], fills_in: bool) -> Vec<Option<u128>> {
        let dag = self.dag;
        let inputs: Vec<_> = inputs.iter().map(|&(value, bits)| value | self.random.u128(..) & !mask(bits)).collect();
        let mut recorded = Vec::new();
        for index in 0..self.live.len() {
            let id = self.live[index];
            let lanes = match dag[id].op {
                Op::Argument => smallvec![Some(inputs[dag[id].imm as usize >> 8] >> (dag[id].imm & 0xff))],
                Op::Return => {
                    let part = dag.args(id)[0];
                    recorded.push((self.values[part.index()][0], dag[part].ty.bits()));
                    continue;
                }
                _ => self.evaluate(id, fills_in),
            };
            let kept = if dag[id].ty == Ty::FLAGS { u128::MAX } else { mask(dag[id].ty.bits().max(1)) };
            let finish = |lane: Option<u128>| Some(lane.or(fills_in.then(|| self.random.u128(..)))? & kept);
            self.values[id.index()] = lanes.into_iter().map(finish).collect();
        }
        let mut recorded = recorded.into_iter();
        let mut gather = |&bits: &u32| {
            let (mut whole, mut done) = (Some(0), 0);
            while done < bits.next_power_of_two() {
                let (part, width) = recorded.next().unwrap();
                whole = if done < bits { whole.zip(part).map(|(whole, part)| whole | part << done) } else { whole };
                done += width;
            }
            Some(whole? & mask(bits))
        };
        outputs.iter().map(&mut gather).collect()
    }

    fn evaluate(&mut self, id: NodeId, fills_in: bool) -> Lanes {
        let (dag, garbage) = (self.dag, self.random.u128(..));
        let (node, args) = (&dag[id], dag.args(id));
        let from = args.first().map_or(Ty::I1, |&arg| dag[arg].ty);
        let arg = |index: usize| &self.values[args[index].index()];
        let dirty = |lane: Option<u128>| smallvec![lane.map(|lane| lane | garbage & !mask(from.bits()))];
        let each = |lane: &dyn Fn(usize) -> Option<u128>| (0..node.ty.lanes() as usize).map(lane).collect::<Lanes>();
        let all = || (0..args.len()).flat_map(|index| arg(index).iter().copied()).collect::<Lanes>();
        let index = || match node.op {
            Op::ExtractAt | Op::InsertAt => {
                arg(args.len() - 1)[0].filter(|&index| index < from.lanes().into()).map(|index| index as usize)
            }
            _ => Some(node.imm as usize),
        };
        let holds = |flags: usize| arg(flags)[0].map(|flags| flags >> node.imm & 1 != 0);
        match node.op {
            Op::Constant | Op::FConstant => smallvec![Some(node.imm as i64 as u128)],
            Op::Undef => each(&|_| None),
            Op::Address => smallvec![Some(self.address(Symbol::decode(node.imm)))],
            Op::AnyExt => each(&|lane| Some(arg(0)[lane]? | garbage.rotate_left(lane as u32) & !mask(from.bits()))),
            Op::BuildVector | Op::Concat => all(),
            Op::Splat => each(&|_| arg(0)[0]),
            Op::FirstLane => each(&|lane| arg(0)[0].filter(|_| lane == 0)),
            Op::ExtractLane | Op::ExtractAt => dirty(index().and_then(|index| arg(0)[index])),
            Op::InsertLane | Op::InsertAt => each(&|lane| if lane == index()? { arg(1)[0] } else { arg(0)[lane] }),
            Op::ExtractPart => each(&|lane| arg(0)[node.imm as usize + lane]),
            Op::Shuffle => each(&|lane| {
                let source = u32::from(dag.annex.masks[node.imm as usize][lane]?);
                arg((source / from.lanes()) as usize)[(source % from.lanes()) as usize]
            }),
            Op::SignBits => {
                smallvec![arg(0).iter().zip(0..).map(|(lane, at)| Some((*lane)? >> (from.bits() - 1) << at)).sum()]
            }
            Op::Bitcast => self.bitcast(arg(0), from, node.ty),
            Op::Select => {
                assert!(arg(0)[0] <= Some(1), "a condition is neither 0 nor 1");
                each(&|lane| arg(2 - arg(0)[0]? as usize)[lane])
            }
            // As a machine would, it takes each bit by the bit of the mask.
            Op::VSelect if from.bits() == node.ty.bits() && fills_in => {
                each(&|lane| Some(arg(0)[lane]? & arg(1)[lane]? | !arg(0)[lane]? & arg(2)[lane]?))
            }
            Op::VSelect => each(&|lane| arg(if arg(0)[lane]? != 0 { 1 } else { 2 })[lane]),
            Op::FlagValue => smallvec![holds(0).map(u128::from)],
            Op::FlagSelect => each(&|lane| arg(usize::from(!holds(2)?))[lane]),
            Op::Adc | Op::Sbb => smallvec![with_flags(node.op, from, &all())],
            _ if node.ty == Ty::FLAGS => smallvec![with_flags(node.op, from, &all())],
            Op::Target(_) => smallvec![self.toy.call(node.imm, args.iter().map(|&arg| dag[arg].ty.bits()).zip(all()))],
            Op::Load => self.load(arg(0)[0].unwrap(), Memory::decode(node.imm), garbage),
            Op::Store => {
                let (memory, value, address) = (Memory::decode(node.imm), arg(0).clone(), arg(1)[0].unwrap());
                for (at, lane, shift) in self.bytes(address, memory) {
                    *self.byte(at) = (value[lane].expect("only what is defined is stored") >> shift) as u8;
                }
                Lanes::new()
            }
            op if let Some(op) = op.reduced() => {
                let step = |sum: Option<u128>, lane: Option<u128>| {
                    Some(scalar(op, 0, from.lane(), from.lane(), &[sum?, lane?])? & mask(from.bits()))
                };
                dirty(arg(0).iter().copied().reduce(step).flatten())
            }
            op => each(&|lane| {
                let scalars = (0..args.len()).map(|index| arg(index)[lane]).collect::<Option<SmallVec<[u128; 3]>>>()?;
                let result = scalar(op, node.imm, node.ty.lane(), from.lane(), &scalars)?;
                Some(if op.is_predicate() && node.ty.is_vector() { result.wrapping_neg() } else { result })
            }),
        }
    }

    fn address(&self, symbol: Symbol) -> u128 {
        let index = match symbol.base {
            Base::Stack(index) => index as usize,
            Base::Pool(index) => self.dag.annex.stack.len() + index as usize,
            base => unreachable!("toys have no {base:?}"),
        };
        (self.places[index] as i128 + i128::from(symbol.offset)) as u128
    }

    fn bitcast(&self, lanes: &Lanes, from: Ty, to: Ty) -> Lanes {
        let place = |ty: Ty, lane: u32| if self.toy.big_endian { ty.lanes() - 1 - lane } else { lane };
        let bit = |index: u32| {
            let lane = lanes[place(from, index / from.bits()) as usize]?;
            Some(lane >> (index % from.bits()) & 1)
        };
        let lane =
            |lane: u32| (0..to.bits()).map(|index| Some(bit(place(to, lane) * to.bits() + index)? << index)).sum();
        (0..to.lanes()).map(lane).collect()
    }

    fn byte(&mut self, address: usize) -> &mut u8 {
        if address < FRAME { &mut self.memory[address] } else { &mut self.frame[address - FRAME] }
    }

    /// Each byte of an access: its address, its lane, and its place in the lane.
    fn bytes(&self, address: u128, memory: Memory) -> Vec<(usize, usize, usize)> {
        assert!(address.is_multiple_of(memory.align.into()), "{memory} at {address}");
        let size = memory.ty.lane().bytes() as usize;
        let place = |byte: usize| 8 * if self.toy.big_endian { size - 1 - byte % size } else { byte % size };
        (0..memory.ty.bytes() as usize).map(|byte| (address as usize + byte, byte / size, place(byte))).collect()
    }

    fn load(&mut self, address: u128, memory: Memory, garbage: u128) -> Lanes {
        let mut lanes = vec![0; memory.ty.lanes() as usize];
        for (at, lane, shift) in self.bytes(address, memory) {
            lanes[lane] |= u128::from(*self.byte(at)) << shift;
        }
        match memory.extension {
            Some(Extension::Sign) => lanes[0] = signed(lanes[0], memory.ty.bits()) as u128,
            Some(Extension::Any) => lanes[0] |= garbage & !mask(memory.ty.bits()),
            _ => {}
        }
        lanes.into_iter().map(Some).collect()
    }
}

fn scalar(op: Op, imm: u64, to: Ty, from: Ty, args: &[u128]) -> Option<u128> {
    match op != Op::Freeze && (to.is_float() || from.is_float()) {
        true => floats::plain(op, imm, to, from, args),
        false => plain(op, imm, from.bits(), args),
    }
}

/// Flags have a bit for each condition. Those that the operation does not promise to serve are set wrongly.
fn with_flags(op: Op, ty: Ty, args: &[Option<u128>]) -> Option<u128> {
    use Cond::*;
    let (x, y, bits) = (args[0]?, args[1]?, ty.bits());
    let carry = |cond: Cond| args[2].map(|flags| flags >> cond as u32 & 1);
    let compare = |cond: Cond, x, y| plain(Op::SetCC, cond as u64, bits, &[x, y]);
    let serve = |cond: Cond| match (op, cond) {
        (Op::CompareFlags, Overflow) => plain(Op::SSubO, 0, bits, &[x, y]),
        (Op::CompareFlags, _) if Cond::INTEGER.contains(&cond) => compare(cond, x, y),
        (Op::AndFlags, Eq | Lt | Gt) => compare(cond, x & y, 0),
        (Op::AddFlags, Carry) => plain(Op::UAddO, 0, bits, &[x, y]),
        (Op::AddFlags, Overflow) => plain(Op::SAddO, 0, bits, &[x, y]),
        (Op::AdcFlags, Carry) => plain(Op::CarryOut, 0, bits, &[x, y, carry(Carry)?]),
        (Op::SbbFlags, Lt) => plain(Op::LessOut, 0, bits, &[x, y, carry(ULt)?]),
        (Op::SbbFlags, ULt) => plain(Op::BorrowOut, 0, bits, &[x, y, carry(ULt)?]),
        (Op::FCompareFlags, _) if Cond::FLOAT.contains(&cond) => {
            floats::plain(Op::FSetCC, cond as u64, Ty::I1, ty, &[x, y])
        }
        _ => Some(u128::from((x ^ y).count_ones() & 1)),
    };
    match op {
        Op::Adc => plain(Op::AddCarry, 0, bits, &[x, y, carry(Carry)?]),
        Op::Sbb => plain(Op::SubBorrow, 0, bits, &[x, y, carry(ULt)?]),
        _ => Cond::ALL.iter().step_by(2).map(|&cond| Some((2 - serve(cond)?) << cond as u32)).sum(),
    }
}
