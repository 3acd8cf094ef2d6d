//! Instructions that add up neighbouring lanes.

use litdiff_codegen::Ty;
use litdiff_codegen::dag::{Expr, Extension, Op, Value, Values};

use crate::features::Features;
use crate::legality::is_native;
use crate::subtarget::{Subtarget, vector};
use crate::tables::node;

/// A lane of a vector.
type Place<'b> = (Value<'b>, u32);

/// Where a shuffle takes the lane from, unless it does not matter.
fn before_shuffle((value, lane): Place<'_>) -> Option<Place<'_>> {
    if value.op() != Op::Shuffle {
        return Some((value, lane));
    }
    let (from, lanes) = (u32::from(value.mask()[lane as usize]?), value.ty().lanes());
    Some((value.arg((from / lanes) as usize), from % lanes))
}

/// The same, through any changes of length too.
pub(super) fn origin((value, lane): Place<'_>) -> Option<Place<'_>> {
    let half = value.ty().lanes() / 2;
    match value.op() {
        Op::Shuffle => origin(before_shuffle((value, lane))?),
        Op::ExtractPart => origin((value.arg(0), lane + value.imm() as u32)),
        Op::Concat => origin((value.arg((lane / half) as usize), lane % half)),
        _ => Some((value, lane)),
    }
}

impl Subtarget {
    /// `hadd` and `hsub`. With one source they are slower than a shuffle and a sum.
    pub(super) fn of_pairs<'b>(self, e: Expr<'_, 'b>) -> Option<Value<'b>> {
        let has_instruction = match e.ty.bits() {
            _ if e.ty.is_float() => is_native(e.ty) && self.has(Features::SSE3),
            bits => matches!(bits, 16 | 32) && self.has(Features::SSSE3) && self.has_integers(e.ty),
        };
        if !has_instruction || e.ty.size() > 256 || e.args.iter().all(|arg| arg.op() != Op::Shuffle) {
            return None;
        }
        let (is_sum, block, mut sources) = (e.info().commutative, 128 / e.ty.bits(), [None; 2]);
        for lane in 0..e.ty.lanes() {
            let [Some((source, x)), Some((other, y))] = [0, 1].map(|side| before_shuffle((e.args[side], lane))) else {
                continue;
            };
            let even = lane / block * block + lane * 2 % block;
            let is_pair = (x, y) == (even, even + 1) || is_sum && (y, x) == (even, even + 1);
            let expected = *sources[(lane % block * 2 / block) as usize].get_or_insert(source);
            (is_pair && source == other && source == expected).then_some(())?;
        }
        let (first, second) = (sources[0].or(sources[1])?, sources[1].or(sources[0])?);
        let is_worthwhile = first != second
            || self.is_for_size
            || self.has(Features::FAST_HOPS)
            || e.args.iter().all(|arg| arg.op() == Op::Shuffle);
        is_worthwhile.then(|| first.binary(if is_sum { node::ADD_PAIRS } else { node::SUB_PAIRS }, second))
    }

    /// The sum of the even and the odd lanes of a product of words.
    pub(super) fn sum_of_products<'b>(self, x: Value<'b>, y: Value<'b>) -> Option<Value<'b>> {
        let (product, _) = origin((x, 0)).filter(|(product, _)| product.ty().lanes() == 2 * x.ty().lanes())?;
        let is_pair = |lane: u32| {
            let places = [x, y].map(|side| origin((side, lane)));
            (0..2).all(|odd| places.contains(&Some((product, 2 * lane + odd))))
        };
        (0..x.ty().lanes()).all(is_pair).then(|| self.paired_products(product))?
    }

    fn paired_products(self, product: Value<'_>) -> Option<Value<'_>> {
        let (ty, factors) = (product.ty(), product.of::<2>(Op::Mul)?);
        let are_words = factors.iter().all(|factor| factor.known().is_extended(Extension::Sign, 16));
        let is_cheap = |factor: &Value| factor.is_constant() || factor.op().extension().is_some();
        (ty.bits() == 32
            && ty.lanes() >= 8
            && ty.lanes().is_power_of_two()
            && are_words
            && factors.iter().all(is_cheap))
        .then(|| self.in_registers(node::PMADDWD, Ty::I32, &factors.map(|factor| factor.resize(ty.with_bits(16)))))
    }

    /// A sum over all lanes, which are products of words, or bytes or their distances.
    pub(super) fn total<'b>(self, value: Value<'b>, result: Ty) -> Option<Value<'b>> {
        if let Some(sums) = self.paired_products(value) {
            return Some(sums.convert(Op::ReduceAdd, result));
        }
        let [bytes] = value.of(Op::ZExt).filter(|[bytes]| bytes.bits() == 8)?;
        let lanes = Some(bytes.ty().lanes()).filter(|&lanes| lanes >= 4 && lanes.is_power_of_two())?;
        let filled = |mut bytes: Value<'b>| {
            while bytes.ty().size() < 128 {
                bytes =
                    bytes.join(if bytes.ty().size() < 64 { bytes.like(0) } else { bytes.builder().undef(bytes.ty()) });
            }
            bytes
        };
        let sums =
            self.in_registers(node::PSADBW, Ty::I64, &bytes.of(Op::AbdU).unwrap_or([bytes, bytes.like(0)]).map(filled));
        Some(if lanes <= 8 { sums.lane(0) } else { sums.convert(Op::ReduceAdd, Ty::I64) }.resize(result))
    }

    /// An instruction on operands that may fill several registers.
    fn in_registers<'b>(self, op: Op, lane: Ty, args: &[Value<'b>]) -> Value<'b> {
        let ty = args[0].ty();
        if ty.size() <= self.widest && self.has_integers(ty) {
            return args[0].builder().node(op, vector(ty.size(), lane), args, 0);
        }
        let (low, high): (Values, Values) = args.iter().map(|arg| arg.halves()).unzip();
        self.in_registers(op, lane, &low).join(self.in_registers(op, lane, &high))
    }
}
