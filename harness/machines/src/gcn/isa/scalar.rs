//! The scalar ALU.

use super::integer::{Integer, Ints, common, first_bit_from_bottom};
use super::number::{Condition, Kind, Type};
use super::operand::{Registers, Source};
use super::syntax::Syntax;
use crate::gcn::wave::Wave;

/// What becomes of SCC.
#[derive(Clone, Copy)]
enum Scc {
    Kept,
    NonZero,
    /// The carry, the borrow or the signed overflow.
    Overflow,
    /// How the first source compares with the second.
    Compare(Condition),
}

pub(super) struct Scalar {
    compute: Integer,
    scc: Scc,
    destination: Option<Registers>,
    sources: [Source; 2],
    result_type: Type,
    source_type: Type,
    /// EXEC is the second source and takes the result, and the destination takes the old EXEC.
    saves_exec: bool,
}

fn lookup(stem: &str) -> Option<(usize, Integer)> {
    Some(match stem {
        "sext" => (1, |x| x.a),
        "cselect" => (2, |x| if x.flag { x.a } else { x.b }),
        "cmov" => (2, |x| if x.flag { x.b } else { x.a }),
        "andn1" => (2, |x| !x.a & x.b),
        "andn2" => (2, |x| x.a & !x.b),
        "orn1" => (2, |x| !x.a | x.b),
        "orn2" => (2, |x| x.a | !x.b),
        "nand" => (2, |x| !(x.a & x.b)),
        "nor" => (2, |x| !(x.a | x.b)),
        "abs" => (1, |x| x.a.abs()),
        "absdiff" => (2, |x| x.ty.value((x.a - x.b) as u64).abs()),
        "lshl1_add" => (2, |x| (x.a << 1) + x.b),
        "lshl2_add" => (2, |x| (x.a << 2) + x.b),
        "lshl3_add" => (2, |x| (x.a << 3) + x.b),
        "lshl4_add" => (2, |x| (x.a << 4) + x.b),
        "bfe" => (2, |x| x.field(x.b, (x.b >> 16) as u32 & 0x7f)),
        "bcnt0" => (1, |x| (x.ty.bits - x.a.count_ones()).into()),
        "bcnt1" => (1, |x| x.a.count_ones().into()),
        "ff0" => (1, |x| first_bit_from_bottom(x.ty.value(!x.a as u64))),
        "bitset0" => (2, |x| x.a & !(1 << x.position(x.b))),
        "bitset1" => (2, |x| x.a | 1 << x.position(x.b)),
        "bitcmp0" => (2, |x| !x.a >> x.position(x.b) & 1),
        "bitcmp1" => (2, |x| x.a >> x.position(x.b) & 1),
        "pack_ll" => (2, |x| x.a & 0xffff | x.b << 16),
        "pack_lh" => (2, |x| x.a & 0xffff | x.b & !0xffff),
        "pack_hh" => (2, |x| x.a >> 16 | x.b & !0xffff),
        _ if stem.starts_with("cmp_") => (2, |_| 0),
        _ => return common(stem),
    })
}

fn scc(stem: &str) -> Option<Scc> {
    Some(match stem {
        "add" | "sub" | "addc" | "subb" => Scc::Overflow,
        _ if stem.ends_with("_add") => Scc::Overflow,
        "min" => Scc::Compare(Condition::parse("lt")?),
        "max" => Scc::Compare(Condition::parse("gt")?),
        _ if stem.starts_with("cmp_") => Scc::Compare(Condition::parse(&stem[4..])?),
        "mov" | "cmov" | "cselect" | "mul" | "mul_hi" | "sext" | "bfm" | "brev" | "ff0" | "ff1" | "flbit" => Scc::Kept,
        _ if stem.starts_with("bitset") || stem.starts_with("pack") => Scc::Kept,
        _ => Scc::NonZero,
    })
}

impl Scalar {
    pub(super) fn decode(name: &str, syntax: &Syntax<'_>) -> Option<Self> {
        let (full_stem, result_type, source_type) = Type::split(name).filter(|(.., ty)| ty.kind != Kind::Float)?;
        let source_type = if full_stem.starts_with("pack") { Type::U32 } else { source_type };
        let has_short_constant = matches!(full_stem.split('_').next()?, "movk" | "cmovk" | "addk" | "mulk" | "cmpk");
        let stem = if has_short_constant { full_stem.replacen('k', "", 1) } else { full_stem.into() };
        let (stem, saves_exec) = stem.strip_suffix("_saveexec").map_or((&*stem, false), |stem| (stem, true));
        let (arity, compute) = lookup(stem)?;

        let has_destination = !stem.contains("cmp");
        let reads_first = matches!(full_stem, "addk" | "mulk" | "cmov" | "cmovk" | "bitset0" | "bitset1");
        let first = usize::from(has_destination && !reads_first);
        let sources = (first..syntax.operands.len()).map(|index| match syntax.source(index, source_type)? {
            Source::Constant(bits) if has_short_constant => {
                Some(Source::Constant(Type { bits: 16, ..source_type }.value(bits) as u64))
            }
            Source::Registers(registers) if registers.is_vector() => None,
            source => Some(source),
        });
        let mut sources: Vec<_> = sources.collect::<Option<_>>()?;
        sources.extend(saves_exec.then_some(Source::Registers(Registers::EXEC)));
        let destination = syntax.registers(0).filter(|registers| has_destination && !registers.is_vector());
        (sources.len() == arity && destination.is_some() == has_destination).then_some(())?;
        let sources = [sources[0], sources[arity - 1]];
        Some(Self { compute, scc: scc(stem)?, destination, sources, result_type, source_type, saves_exec })
    }

    pub(super) fn execute(&self, wave: &mut Wave) {
        let [a, b] = self.sources.map(|source| self.source_type.value(source.read(wave, 0)));
        let exact = (self.compute)(Ints { a, b, c: 0, flag: wave.scc, lane: 0, ty: self.source_type });
        let mut result = exact as u64 & self.result_type.mask();
        wave.scc = match self.scc {
            Scc::Kept => wave.scc,
            Scc::NonZero => result != 0,
            Scc::Overflow => self.result_type.overflows(exact),
            Scc::Compare(condition) => condition.holds(Some(a.cmp(&b))),
        };
        if self.saves_exec {
            wave.set_scalar(Registers::EXEC, std::mem::replace(&mut result, b as u64));
        }
        if let Some(destination) = self.destination {
            wave.set_scalar(destination, result);
        }
    }
}
