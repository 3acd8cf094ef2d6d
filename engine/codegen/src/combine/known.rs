//! Bits whose value is known, found from the operands forwards.

use crate::dag::{Dag, Extension, Memory, Node, NodeId, Op};
use crate::ty::{low_bits, sign_extend};

/// What holds in every lane of a value. Nothing is known of lanes wider than 64 bits.
#[derive(Clone, Copy, Debug)]
pub struct Known {
    pub zero: u64,
    pub(crate) one: u64,
    /// How many leading bits equal the sign, itself included.
    pub sign_bits: u32,
    bits: u32,
}

impl Known {
    fn nothing(bits: u32) -> Known {
        Known { zero: 0, one: 0, sign_bits: 1, bits }
    }

    fn new(bits: u32, zero: u64, one: u64, sign_bits: u32) -> Known {
        let (zero, one) = (zero & low_bits(bits), one & low_bits(bits));
        let leading = |known: u64| (known << (64 - bits)).leading_ones();
        Known { zero, one, bits, sign_bits: sign_bits.max(leading(zero)).max(leading(one)).clamp(1, bits) }
    }

    fn at_most(bits: u32, bound: u64) -> Known {
        Known::new(bits, !low_bits(64 - bound.leading_zeros()), 0, 1)
    }

    /// The greatest unsigned value, if the lanes have at most 64 bits.
    pub fn max(self) -> u64 {
        !self.zero & low_bits(self.bits)
    }

    pub fn leading_zeros(self) -> u32 {
        if self.bits > 64 { 0 } else { self.max().leading_zeros() - (64 - self.bits) }
    }

    pub fn trailing_zeros(self) -> u32 {
        self.zero.trailing_ones()
    }

    pub fn is_non_negative(self) -> bool {
        self.leading_zeros() > 0
    }

    /// Whether the value is already extended that way from its `bits` lowest bits.
    pub fn is_extended(self, extension: Extension, bits: u32) -> bool {
        match extension {
            Extension::Any => true,
            Extension::Zero => self.bits - self.leading_zeros() <= bits,
            Extension::Sign => self.bits - self.sign_bits < bits,
        }
    }

    /// What holds of a value that is one of the two.
    fn either(self, other: Known) -> Known {
        Known::new(self.bits, self.zero & other.zero, self.one & other.one, self.sign_bits.min(other.sign_bits))
    }

    fn resized(self, extension: Extension, bits: u32) -> Known {
        let Known { zero, one, sign_bits, bits: from } = self;
        let signed = |known: u64| sign_extend(known, from) as u64;
        match extension {
            _ if bits <= from => Known::new(bits, zero, one, sign_bits.saturating_sub(from - bits)),
            Extension::Any => Known::new(bits, zero, one, 1),
            Extension::Zero => Known::new(bits, zero | !low_bits(from), one, 1),
            Extension::Sign => Known::new(bits, signed(zero), signed(one), sign_bits + bits - from),
        }
    }

    /// What holds of each of the pieces of `bits` bits that the value consists of.
    fn cut_into(self, bits: u32) -> Known {
        let piece = |start: u32| {
            let sign_bits = self.sign_bits.saturating_sub(self.bits - start - bits);
            Known::new(bits, self.zero >> start, self.one >> start, sign_bits)
        };
        (0..self.bits).step_by(bits as usize).map(piece).fold(piece(0), Known::either)
    }

    fn sum(self, other: Known) -> Known {
        let (greatest, least) = (self.max().wrapping_add(other.max()), self.one.wrapping_add(other.one));
        // A carry is known where the greatest and the least sums agree on it.
        let carry_known = !(greatest ^ self.max() ^ other.max()) | (least ^ self.one ^ other.one);
        let known = (self.zero | self.one) & (other.zero | other.one) & carry_known;
        Known::new(self.bits, !least & known, least & known, self.sign_bits.min(other.sign_bits) - 1)
    }
}

/// [`Known`] for the nodes of one arena that it has been asked for, and for what they depend on.
#[derive(Default)]
pub(crate) struct KnownBits {
    /// With a width of 0 where it is not yet computed.
    nodes: Vec<Known>,
    pending: Vec<NodeId>,
}

impl KnownBits {
    #[inline]
    pub(crate) fn of(&mut self, dag: &Dag, id: NodeId) -> Known {
        if self.nodes.get(id.index()).is_none_or(|known| known.bits == 0) {
            self.catch_up(dag, id);
        }
        self.nodes[id.index()]
    }

    #[inline(never)]
    fn catch_up(&mut self, dag: &Dag, mut id: NodeId) {
        if self.nodes.len() <= id.index() {
            self.nodes.resize(dag.capacity(), Known::nothing(0));
        }
        loop {
            let node = &dag[id];
            let is_missing = |arg: &&NodeId| self.nodes[arg.index()].bits == 0 && dag[**arg].ty.bits() > 0;
            let mut missing = if depends_on_operands(node) { dag.args_of(node) } else { &[] }.iter().filter(is_missing);
            if let Some(&first) = missing.next() {
                self.pending.push(id);
                missing.for_each(|&arg| self.pending.push(arg));
                id = first;
                continue;
            }
            self.nodes[id.index()] = self.compute(dag, id);
            let Some(next) = self.pending.pop() else { return };
            id = next;
        }
    }

    /// After a load was refined. What is known of its users stays true.
    pub(crate) fn refresh(&mut self, dag: &Dag, load: NodeId) {
        if load.index() < self.nodes.len() {
            self.nodes[load.index()] = self.compute(dag, load);
        }
    }

    #[inline]
    fn compute(&self, dag: &Dag, id: NodeId) -> Known {
        let (node, args) = (&dag[id], dag.args(id));
        let bits = node.ty.bits();
        let nothing = Known::nothing(bits);
        if !node.ty.is_int() || bits > 64 {
            return nothing;
        }
        if node.op.is_predicate() || node.op == Op::FlagValue {
            return if node.ty.is_vector() { Known::new(bits, 0, 0, bits) } else { Known::at_most(bits, 1) };
        }
        if args.iter().any(|&arg| dag[arg].ty.bits() > 64) {
            return nothing;
        }
        let arg = |index: usize| self.nodes[args[index].index()];
        let new = |zero, one, sign_bits| Known::new(bits, zero, one, sign_bits);
        let fewest_sign_bits = || arg(0).sign_bits.min(arg(1).sign_bits);
        let extended = |extension| arg(0).resized(Extension::Any, node.imm as u32).resized(extension, bits);
        match node.op {
            Op::Constant => new(!node.imm, node.imm, 1),
            Op::And => new(arg(0).zero | arg(1).zero, arg(0).one & arg(1).one, fewest_sign_bits()),
            Op::Or => new(arg(0).zero & arg(1).zero, arg(0).one | arg(1).one, fewest_sign_bits()),
            Op::Xor => {
                let (x, y) = (arg(0), arg(1));
                new(x.zero & y.zero | x.one & y.one, x.zero & y.one | x.one & y.zero, fewest_sign_bits())
            }
            Op::Add if arg(0).max() <= 1 && arg(1).one == node.ty.mask() => new(0, 0, bits),
            Op::Sub if arg(0).max() == 0 && arg(1).max() <= 1 => new(0, 0, bits),
            Op::Add => arg(0).sum(arg(1)),
            Op::Sub => new(low_bits(arg(0).trailing_zeros().min(arg(1).trailing_zeros())), 0, fewest_sign_bits() - 1),
            Op::Mul => {
                let bound = Known::at_most(bits, arg(0).max().saturating_mul(arg(1).max()));
                let sign_bits = (arg(0).sign_bits + arg(1).sign_bits).saturating_sub(bits + 1);
                new(bound.zero | low_bits(arg(0).trailing_zeros() + arg(1).trailing_zeros()), 0, sign_bits)
            }
            Op::MulHighU => {
                Known::at_most(bits, ((u128::from(arg(0).max()) * u128::from(arg(1).max())) >> bits) as u64)
            }
            Op::UDiv => Known::at_most(bits, arg(0).max() / arg(1).one.max(1)),
            Op::URem => Known::at_most(bits, arg(0).max().min(arg(1).max().saturating_sub(1))),
            Op::UMin => Known::at_most(bits, arg(0).max().min(arg(1).max())),
            Op::SMin | Op::SMax | Op::UMax => arg(0).either(arg(1)),
            Op::Select | Op::VSelect => arg(1).either(arg(2)),
            Op::Shl | Op::LShr | Op::AShr => shifted(node.op, arg(0), arg(1)),
            Op::Ctlz | Op::Cttz | Op::Ctpop => Known::at_most(bits, arg(0).bits.into()),
            Op::SignBits => Known::at_most(bits, low_bits(dag[args[0]].ty.lanes())),
            Op::FlagSelect => arg(0).either(arg(1)),
            Op::AbdU | Op::AvgFloorU | Op::AvgCeilU => Known::at_most(bits, arg(0).max().max(arg(1).max())),
            Op::USubSat => Known::at_most(bits, arg(0).max()),
            Op::BSwap => new(arg(0).zero.swap_bytes() >> (64 - bits), arg(0).one.swap_bytes() >> (64 - bits), 1),
            Op::Shuffle => {
                let (mask, lanes) = (&dag.annex.masks[node.imm as usize], node.ty.lanes() as u16);
                let of_lane = |from: &Option<u16>| from.map_or(nothing, |from| arg(usize::from(from / lanes)));
                mask.iter().map(of_lane).reduce(Known::either).unwrap_or(nothing)
            }
            Op::Bitcast if dag[args[0]].ty.is_int() && arg(0).bits.is_multiple_of(bits) => arg(0).cut_into(bits),
            Op::ZExt | Op::ZExtLow => arg(0).resized(Extension::Zero, bits),
            Op::SExt | Op::SExtLow => arg(0).resized(Extension::Sign, bits),
            Op::AnyExt | Op::Trunc | Op::ExtractLane | Op::ExtractAt | Op::ExtractPart | Op::Splat => {
                arg(0).resized(Extension::Any, bits)
            }
            Op::SExtInReg | Op::AssertSExt => extended(Extension::Sign),
            Op::AssertZExt => extended(Extension::Zero),
            Op::Pair => {
                new(arg(1).zero << (bits / 2) | arg(0).zero, arg(1).one << (bits / 2) | arg(0).one, arg(1).sign_bits)
            }
            Op::High => new(arg(0).zero >> bits, arg(0).one >> bits, arg(0).sign_bits),
            Op::BuildVector | Op::Concat | Op::InsertLane => (0..args.len())
                .map(|index| arg(index).resized(Extension::Any, bits))
                .reduce(Known::either)
                .unwrap_or(nothing),
            Op::Load => {
                let memory = Memory::decode(node.imm);
                memory.extension.map_or(nothing, |extension| Known::nothing(memory.ty.bits()).resized(extension, bits))
            }
            _ => nothing,
        }
    }
}

fn depends_on_operands(node: &Node) -> bool {
    let is_opaque = node.op.is_predicate() || matches!(node.op, Op::Load | Op::CallResult | Op::FlagValue);
    node.ty.is_int() && node.ty.bits() <= 64 && !is_opaque
}

fn shifted(op: Op, value: Known, amount: Known) -> Known {
    let Known { zero, one, sign_bits, bits } = value;
    let least = amount.one.min(u64::from(bits) - 1) as u32;
    let signed = |known: u64| (sign_extend(known, bits) >> least) as u64;
    match (op, amount.max() == u64::from(least)) {
        (Op::Shl, true) => {
            Known::new(bits, zero << least | low_bits(least), one << least, sign_bits.saturating_sub(least))
        }
        (Op::LShr, true) => Known::new(bits, zero >> least | !low_bits(bits - least), one >> least, 1),
        (_, true) => Known::new(bits, signed(zero), signed(one), sign_bits + least),
        // A machine may reduce an oversized amount, so its least value says nothing.
        (Op::Shl, false) => Known::new(bits, low_bits(value.trailing_zeros()), 0, 1),
        (Op::LShr, false) => Known::at_most(bits, value.max()),
        (_, false) => Known::new(bits, Known::at_most(bits, value.max()).zero, 0, sign_bits),
    }
}
