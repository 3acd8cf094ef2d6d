//! What each operation on integers means, in plain arithmetic. It shares nothing with constant folding.

use crate::dag::{Cond, Op};

pub(crate) fn mask(bits: u32) -> u128 {
    u128::MAX >> (128 - bits)
}

pub(crate) fn signed(value: u128, bits: u32) -> i128 {
    (value << (128 - bits)) as i128 >> (128 - bits)
}

/// A scalar operation whose first operand has `bits` bits, before truncation. `None` if it is undefined.
pub(crate) fn plain(op: Op, imm: u64, bits: u32, args: &[u128]) -> Option<u128> {
    let [x, y, z] = [0, 1, 2].map(|index| args.get(index).copied().unwrap_or(0));
    let (sx, sy) = (signed(x, bits), signed(y, bits));
    let bit = |index: u32| x >> index & 1;
    let gather = |from: &dyn Fn(u32) -> u128| (0..bits).map(|index| from(index) << index).sum::<u128>();
    let joined = |index: u32| if index < bits { y >> index & 1 } else { bit(index - bits) };
    let (amount, turn) = ((y < bits.into()).then_some(y), (z % u128::from(bits)) as u32);
    let divisor = Some(sy).filter(|&sy| sy != 0 && (sy != -1 || x != 1 << (bits - 1)));
    let (least, greatest) = (signed(1 << (bits - 1), bits), (mask(bits) / 2) as i128);
    let leaves_signed = |exact: Option<i128>| exact.is_none_or(|exact| exact < least || exact > greatest).into();
    let leaves_unsigned = |exact: Option<u128>| exact.is_none_or(|exact| exact > mask(bits)).into();
    Some(match op {
        Op::Add => x.wrapping_add(y),
        Op::Sub => x.wrapping_sub(y),
        Op::Mul => x.wrapping_mul(y),
        Op::MulHighU => x.checked_mul(y)?.unbounded_shr(bits),
        Op::MulHighS => sx.checked_mul(sy)?.unbounded_shr(bits) as u128,
        Op::UDiv => x.checked_div(y)?,
        Op::URem => x.checked_rem(y)?,
        Op::SDiv => (sx / divisor?) as u128,
        Op::SRem => (sx % divisor?) as u128,
        Op::And => x & y,
        Op::Or => x | y,
        Op::Xor => x ^ y,
        Op::SMin => sx.min(sy) as u128,
        Op::SMax => sx.max(sy) as u128,
        Op::UMin => x.min(y),
        Op::UMax => x.max(y),
        Op::Abs => sx.unsigned_abs(),
        Op::AbdS => sx.abs_diff(sy),
        Op::AbdU => x.abs_diff(y),
        Op::AvgFloorS => ((sx >> 1) + (sy >> 1) + (sx & sy & 1)) as u128,
        Op::AvgCeilS => ((sx >> 1) + (sy >> 1) + ((sx | sy) & 1)) as u128,
        Op::AvgFloorU => x / 2 + y / 2 + (x & y & 1),
        Op::AvgCeilU => x / 2 + y / 2 + ((x | y) & 1),
        Op::SAddSat => sx.saturating_add(sy).clamp(least, greatest) as u128,
        Op::SSubSat => sx.saturating_sub(sy).clamp(least, greatest) as u128,
        Op::UAddSat => x.saturating_add(y).min(mask(bits)),
        Op::USubSat => x.saturating_sub(y),
        Op::SAddO => leaves_signed(sx.checked_add(sy)),
        Op::SSubO => leaves_signed(sx.checked_sub(sy)),
        Op::SMulO => leaves_signed(sx.checked_mul(sy)),
        Op::UAddO => leaves_unsigned(x.checked_add(y)),
        Op::UMulO => leaves_unsigned(x.checked_mul(y)),
        Op::AddCarry => x.wrapping_add(y).wrapping_add(z),
        Op::SubBorrow => x.wrapping_sub(y).wrapping_sub(z),
        Op::CarryOut => leaves_unsigned(x.checked_add(y).and_then(|sum| sum.checked_add(z))),
        Op::BorrowOut => (x < y || x == y && z != 0).into(),
        Op::LessOut => (sx < sy || x == y && z != 0).into(),
        Op::RotL => plain(Op::FShl, 0, bits, &[x, x, y])?,
        Op::RotR => plain(Op::FShr, 0, bits, &[x, x, y])?,
        Op::Shl => x << amount?,
        Op::LShr => x >> amount?,
        Op::AShr => (sx >> amount?) as u128,
        Op::FShl => gather(&|index| joined(index + bits - turn)),
        Op::FShr => gather(&|index| joined(index + turn)),
        Op::CtlzZeroUndef | Op::CttzZeroUndef if x == 0 => return None,
        Op::Ctlz | Op::CtlzZeroUndef => (0..bits).rev().take_while(|&index| bit(index) == 0).count() as u128,
        Op::Cttz | Op::CttzZeroUndef => (0..bits).take_while(|&index| bit(index) == 0).count() as u128,
        Op::Ctpop => (0..bits).map(bit).sum(),
        Op::BSwap => gather(&|index| bit(bits - 8 - index / 8 * 8 + index % 8)),
        Op::BitReverse => gather(&|index| bit(bits - 1 - index)),
        Op::SetCC => {
            let truths = [x == y, x != y, sx < sy, sx >= sy, sx > sy, sx <= sy, x < y, x >= y, x > y, x <= y];
            truths[Cond::decode(imm) as usize].into()
        }
        Op::Select | Op::VSelect => [z, y][usize::from(x != 0)],
        Op::ZExt | Op::ZExtLow | Op::Trunc | Op::Freeze | Op::AssertZExt | Op::AssertSExt => x,
        Op::SExt | Op::SExtLow => sx as u128,
        Op::SExtInReg => signed(x, imm as u32) as u128,
        Op::Pair => y << bits | x,
        Op::High => x >> (bits / 2),
        _ => panic!("{op:?} is no scalar operation"),
    })
}
