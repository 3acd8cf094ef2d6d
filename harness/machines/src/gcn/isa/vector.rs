//! The vector ALU: operands, modifiers and lanes. The meanings are in [`integer`] and [`real`].

use super::float::{Format, Mode, quiet};
use super::integer::{self, Integer, Ints};
use super::number::{Condition, Kind, Type};
use super::operand::{Operand, Registers, Source};
use super::real::{self, Real, Reals};
use super::syntax::Syntax;
use crate::gcn::processor::Generation;
use crate::gcn::wave::Wave;

#[derive(Clone, Copy)]
enum Compute {
    Integer(Integer),
    Real(Real),
    Compare(Condition),
    Class,
    DivScale,
}

/// A byte or a half of a register.
#[derive(Clone, Copy)]
struct Field {
    shift: u32,
    ty: Type,
}

impl Field {
    fn half(is_high: bool) -> Option<Self> {
        Some(Self { shift: 16 * u32::from(is_high), ty: Type::unsigned(16) })
    }

    /// An SDWA selector. The inner `None` is the whole register.
    fn parse(text: &str, kind: Kind) -> Option<Option<Self>> {
        let (bits, index) = match text.split_once('_') {
            Some(("BYTE", index)) => (8, index),
            Some(("WORD", index)) => (16, index),
            _ => return (text == "DWORD").then_some(None),
        };
        let shift = bits * u32::from(index.parse::<u8>().ok()?);
        (shift < 32).then_some(Some(Self { shift, ty: Type { kind, bits } }))
    }
}

#[derive(Clone, Copy)]
struct Input {
    source: Source,
    field: Option<Field>,
    ty: Type,
    absolute: bool,
    negate: bool,
}

impl Input {
    const UNUSED: Self = Self { source: Source::ZERO, field: None, ty: Type::U32, absolute: false, negate: false };

    fn new(operand: Operand, ty: Type) -> Self {
        Self { source: operand.source(ty), field: None, ty, absolute: operand.absolute, negate: operand.negate }
    }

    fn bits(&self, wave: &Wave, lane: usize) -> u64 {
        let whole = self.source.read(wave, lane);
        let bits = self.field.map_or(whole, |field| field.ty.value(whole >> field.shift) as u64);
        let sign = self.ty.bits - 1;
        bits & !(u64::from(self.absolute) << sign) ^ u64::from(self.negate) << sign
    }

    fn int(&self, wave: &Wave, lane: usize) -> i128 {
        self.ty.value(self.bits(wave, lane))
    }

    fn real(&self, wave: &Wave, lane: usize, obeys_mode: bool) -> f64 {
        let Some(format) = self.ty.format() else { return self.int(wave, lane) as i64 as f64 };
        let value = format.widen(self.bits(wave, lane));
        if obeys_mode && wave.mode.flushes_inputs(format) { format.flush(value) } else { value }
    }
}

/// One computation. A packed instruction has two.
#[derive(Clone, Copy)]
struct Part {
    inputs: [Input; 3],
    /// Where in the destination the result goes. A signed field extends its sign upwards.
    field: Option<Field>,
    keeps_other_bits: bool,
}

pub(super) struct Vector {
    compute: Compute,
    parts: Vec<Part>,
    result_type: Type,
    source_type: Type,
    destination: Option<Registers>,
    /// Lane masks: a carry or a condition that comes in, and one that goes out.
    mask_in: Source,
    mask_out: Option<Registers>,
    writes_exec: bool,
    clamp: bool,
    /// The output modifier.
    scale: f64,
    /// Denormals are flushed if the mode says so.
    obeys_mode: bool,
    /// The result is one of the sources, even if that is a signaling NaN.
    selects: bool,
}

/// A mnemonic, taken apart.
struct Name<'a> {
    stem: &'a str,
    result: Type,
    source: Type,
    packed: bool,
    /// Each source is a float or a half; `lo` or `hi` says where a half result goes.
    mixed: Option<&'a str>,
    has_carry_out: bool,
    /// A 16-bit result leaves the other half of its register as it is.
    keeps_other_half: bool,
}

impl<'a> Name<'a> {
    fn parse(name: &'a str, generation: Generation) -> Option<Self> {
        let (name, packed) = name.strip_prefix("pk_").map_or((name, false), |name| (name, true));
        let (stem, result, source) = match name.strip_prefix("cvt_f32_ubyte") {
            Some(_) => ("cvt", Type::F32, Type::U32),
            None => Type::split(name)?,
        };
        let (stem, mixed) = stem.split_once("_mix").map_or((stem, None), |(stem, half)| (stem, Some(half)));
        let (stem, says_carry) = stem.strip_suffix("_co").map_or((stem, false), |stem| (stem, true));
        let is_gfx9 = generation == Generation::Gfx9;
        let adds = matches!(stem, "add" | "sub" | "subrev" | "addc" | "subb" | "subbrev") && result.kind != Kind::Float;
        let carries = says_carry || adds && result.bits == 32 && !is_gfx9;
        let keeps_other_half = is_gfx9
            && result.bits == 16
            && (matches!(stem, "mad" | "mac" | "madak" | "madmk" | "fma" | "div_fixup" | "min3" | "max3" | "med3")
                || adds && result.kind == Kind::Signed);
        Some(Self {
            stem: stem.strip_suffix("_legacy").filter(|_| result.bits == 16).unwrap_or(stem),
            // SI calls these signed, but their carry is the unsigned one.
            result: if carries { Type::U32 } else { result },
            source: if carries {
                Type::U32
            } else if mixed.is_some() {
                Type::F32
            } else {
                source
            },
            packed,
            mixed,
            has_carry_out: carries || stem == "div_scale" || stem == "mad" && result.bits == 64,
            keeps_other_half,
        })
    }

    fn comparison(&self) -> Option<&'a str> {
        self.stem.strip_prefix("cmp_").or(self.stem.strip_prefix("cmpx_"))
    }

    fn meaning(&self) -> Option<(usize, Compute)> {
        let is_real = self.result.kind == Kind::Float || self.source.kind == Kind::Float;
        match (self.stem, self.comparison()) {
            (_, Some("class")) => Some((2, Compute::Class)),
            (_, Some(condition)) => Some((2, Compute::Compare(Condition::parse(condition)?))),
            ("div_scale", _) => Some((3, Compute::DivScale)),
            (stem, _) if is_real && !matches!(stem, "pack" | "cvt_pkrtz") => {
                real::lookup(stem).map(|(arity, real)| (arity, Compute::Real(real)))
            }
            (stem, _) => integer::lookup(stem).map(|(arity, integer)| (arity, Compute::Integer(integer))),
        }
    }

    fn source_type(&self, index: usize) -> Type {
        match (self.stem, index) {
            ("ldexp", 1) => Type::signed(self.source.bits.min(32)),
            ("cmp_class" | "cmpx_class", 1) | ("sad", _) => Type::U32,
            ("mad", 2) if self.mixed.is_none() => self.result,
            _ => self.source,
        }
    }

    fn result_type(&self) -> Type {
        if matches!(self.stem, "sad" | "cvt_pk" | "cvt_pkrtz") { Type::U32 } else { self.result }
    }
}

impl Vector {
    pub(super) fn decode(mnemonic: &str, syntax: &mut Syntax<'_>, generation: Generation) -> Option<Self> {
        let name = Name::parse(mnemonic, generation)?;
        let (arity, compute) = name.meaning()?;
        let compares = name.comparison().is_some();
        let destination = if compares { None } else { Some(syntax.registers(0).filter(|first| first.is_vector())?) };
        let outputs = 1 + usize::from(name.has_carry_out);
        let mask_out = if compares || name.has_carry_out { Some(syntax.registers(outputs - 1)?) } else { None };

        let mut sources = syntax.operands[outputs..].to_vec();
        let mask_in = match name.stem {
            "cndmask" | "addc" | "subb" | "subbrev" => sources.pop()?.source(Type::U64),
            "div_fmas" => Source::Registers(Registers::VCC),
            _ => Source::ZERO,
        };
        sources.extend(matches!(name.stem, "mac" | "fmac").then_some(syntax.operands[0]));
        (sources.len() == arity).then_some(())?;
        let mut parts = parts(&name, &sources, syntax)?;
        if let Some(byte) = mnemonic.strip_prefix("cvt_f32_ubyte") {
            let (input, field) = (&mut parts[0].inputs[0], Field::parse(&format!("BYTE_{byte}"), Kind::Unsigned)??);
            input.field.is_none().then(|| input.field = Some(field))?;
        }

        let picks = name.stem.starts_with("min") || name.stem.starts_with("max") || name.stem == "med3";
        Some(Self {
            compute,
            parts,
            result_type: name.result_type(),
            source_type: name.source,
            destination,
            mask_in,
            mask_out,
            writes_exec: name.stem.starts_with("cmpx"),
            clamp: syntax.flag("clamp"),
            scale: syntax.number_or("mul", 1)? as f64 / syntax.number_or("div", 1)? as f64,
            obeys_mode: !(picks && generation < Generation::Gfx9 || matches!(compute, Compute::Class)),
            selects: picks,
        })
    }

    pub(super) fn execute(&self, wave: &mut Wave) {
        let (mask_in, mut mask_out) = (self.mask_in.read(wave, 0), 0);
        for lane in wave.active_lanes() {
            let mut register = self.destination.map_or(0, |destination| wave.get(destination, lane));
            for part in &self.parts {
                let (result, flag) = self.evaluate(&part.inputs, wave, lane, mask_in >> lane & 1 != 0);
                mask_out |= u64::from(flag) << lane;
                register = part.field.map_or(result, |Field { shift, ty }| {
                    let others = if part.keeps_other_bits { register & !(ty.mask() << shift) } else { 0 };
                    others | (ty.value(result) as u64) << shift
                });
            }
            if let Some(destination) = self.destination {
                wave.set(destination, lane, register);
            }
        }
        for mask in self.mask_out.into_iter().chain(self.writes_exec.then_some(Registers::EXEC)) {
            wave.set_scalar(mask, mask_out);
        }
    }

    /// One lane's result, and its bit of the outgoing mask.
    fn evaluate(&self, inputs: &[Input; 3], wave: &Wave, lane: usize, flag: bool) -> (u64, bool) {
        let int = |index: usize| inputs[index].int(wave, lane);
        let real = |index: usize| inputs[index].real(wave, lane, self.obeys_mode);
        let format = self.source_type.format().unwrap_or(Format::Double);
        let reals = || Reals { a: real(0), b: real(1), c: real(2), flag, format, mode: wave.mode };
        match self.compute {
            Compute::Integer(compute) => {
                let exact = compute(Ints { a: int(0), b: int(1), c: int(2), flag, lane, ty: self.source_type });
                let saturated = self.result_type.saturate(exact);
                ((if self.clamp { saturated } else { exact }) as u64 & self.result_type.mask(), saturated != exact)
            }
            Compute::Real(compute) => (self.round(compute(reals()), wave.mode), false),
            Compute::DivScale => {
                let (scaled, flag) = real::div_scale(reals());
                (format.narrow(quiet(scaled)), flag)
            }
            Compute::Compare(condition) if self.source_type.kind == Kind::Float => {
                (0, condition.holds(real(0).partial_cmp(&real(1))))
            }
            Compute::Compare(condition) => (0, condition.holds(Some(int(0).cmp(&int(1))))),
            Compute::Class => (0, int(1) >> real::class(format, real(0)) & 1 != 0),
        }
    }

    fn round(&self, exact: f64, mode: Mode) -> u64 {
        let Some(format) = self.result_type.format() else {
            return self.result_type.saturate(exact as i128) as u64 & self.result_type.mask();
        };
        let mut value = format.round(if self.selects { exact } else { quiet(exact) });
        if self.scale != 1.0 {
            value = format.round(value * self.scale);
        }
        if self.clamp {
            let is_zero = value <= 0.0 || value.is_nan() && mode.clamps_nan_to_zero();
            value = if is_zero { 0.0 } else { quiet(value.clamp(0.0, 1.0)) };
        }
        format.narrow(if self.obeys_mode && mode.flushes_results(format) { format.flush(value) } else { value })
    }
}

/// Applies the modifiers that pick parts of registers.
fn parts(name: &Name<'_>, sources: &[Operand], syntax: &mut Syntax<'_>) -> Option<Vec<Part>> {
    let input =
        |index| sources.get(index).map_or(Input::UNUSED, |&operand| Input::new(operand, name.source_type(index)));
    let mut part = Part { inputs: std::array::from_fn(input), field: None, keeps_other_bits: true };
    let select = syntax.bits_or("op_sel", false);
    if name.packed {
        let halves = [(select, "neg_lo", false), (syntax.bits_or("op_sel_hi", true), "neg_hi", true)];
        let halves = halves.map(|(select, negations, is_high)| {
            let negate = syntax.bits_or(negations, false);
            let input =
                |index: usize| Input { field: Field::half(select[index]), negate: negate[index], ..input(index) };
            Part { inputs: std::array::from_fn(input), field: Field::half(is_high), ..part }
        });
        return Some(halves.into());
    }
    if let Some(half) = name.mixed {
        let is_half = syntax.bits_or("op_sel_hi", false);
        for (index, &operand) in sources.iter().enumerate().filter(|&(index, _)| is_half[index]) {
            part.inputs[index] = Input { field: Field::half(select[index]), ..Input::new(operand, Type::F16) };
        }
        part.field = Field::half(half == "hi").filter(|_| !half.is_empty());
        return Some(vec![part]);
    }
    for ((input, operand), (is_high, modifier)) in
        part.inputs.iter_mut().zip(sources).zip(select.into_iter().zip(["src0_sel", "src1_sel", "src2_sel"]))
    {
        let kind = if operand.sign_extend { Kind::Signed } else { Kind::Unsigned };
        let by_op_sel = Field::half(true).filter(|_| is_high);
        input.field = syntax.take(modifier).map_or(Some(by_op_sel), |text| Field::parse(text, kind))?;
    }
    if let Some(text) = syntax.take("dst_sel") {
        let unused = syntax.take("dst_unused").unwrap_or("UNUSED_PRESERVE");
        part.field = Field::parse(text, if unused == "UNUSED_SEXT" { Kind::Signed } else { Kind::Unsigned })?;
        part.keeps_other_bits = unused == "UNUSED_PRESERVE";
    } else if name.keeps_other_half || select[sources.len()] {
        part.field = Field::half(select[sources.len()]);
    }
    Some(vec![part])
}
