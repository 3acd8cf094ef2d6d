//! Branches, waits, barriers and the mode register.

use litdiff_oracle::contract::Fault;

use super::float::Mode;
use super::number::Type;
use super::operand::{Registers, Source};
use super::syntax::Syntax;
use crate::Skip;
use crate::gcn::Stop;
use crate::gcn::counters::Wait;
use crate::gcn::layout::{PRIVATE_APERTURE, SHARED_APERTURE};
use crate::gcn::processor::Generation;
use crate::gcn::wave::{Indexing, Status, Wave};

/// Timing and caches are not modelled.
const NO_EFFECT: &str = "s_nop v_nop s_sleep s_setprio s_icache_inv s_dcache_inv s_dcache_inv_vol s_dcache_wb \
    s_dcache_wb_vol buffer_wbinvl1 buffer_wbinvl1_vol buffer_wbinvl1_sc";

pub(super) enum Control {
    Nothing,
    /// Jumps if whether the source is zero is as given.
    Branch {
        test: Source,
        if_zero: bool,
        target: u64,
    },
    /// Saves the address of the next instruction, jumps, or both.
    Jump {
        link: Option<Registers>,
        target: Option<Source>,
    },
    Wait(Wait),
    Become(Status),
    Trap,
    Index(Source, Indexing),
    StopIndexing,
    SetMode(Field, Source),
    GetMode(Field, Registers),
    Set(Registers, u64),
}

/// Some bits of a hardware register.
#[derive(Clone, Copy)]
pub(super) struct Field {
    offset: u32,
    mask: u32,
}

impl Field {
    fn parse<'a>(syntax: &mut Syntax<'a>) -> Option<(&'a str, Self)> {
        let mut parts = syntax.take("hwreg")?.split(',').map(str::trim);
        let name = parts.next()?;
        let mut number = |default| parts.next().map_or(Some(default), |text| text.parse::<u32>().ok());
        let (offset, size) = (number(0).filter(|&offset| offset < 32)?, number(32)?);
        Some((name, Self { offset, mask: u32::MAX.checked_shr(32u32.checked_sub(size)?)? }))
    }

    fn of(self, register: u32) -> u64 {
        (register >> self.offset & self.mask).into()
    }
}

impl Control {
    pub(super) fn decode(syntax: &mut Syntax<'_>, generation: Generation) -> Option<Self> {
        let branch =
            |test, if_zero| Some(Self::Branch { test, if_zero, target: syntax.operands.first()?.int()? as u64 });
        let (vcc, exec) = (Source::Registers(Registers::VCC), Source::Registers(Registers::EXEC));
        Some(match syntax.mnemonic {
            "s_branch" => branch(Source::ZERO, true)?,
            "s_cbranch_scc0" => branch(Source::Scc, true)?,
            "s_cbranch_scc1" => branch(Source::Scc, false)?,
            "s_cbranch_vccz" => branch(vcc, true)?,
            "s_cbranch_vccnz" => branch(vcc, false)?,
            "s_cbranch_execz" => branch(exec, true)?,
            "s_cbranch_execnz" => branch(exec, false)?,
            "s_getpc_b64" => Self::Jump { link: Some(syntax.registers(0)?), target: None },
            "s_setpc_b64" => Self::Jump { link: None, target: Some(syntax.source(0, Type::U64)?) },
            "s_swappc_b64" => {
                Self::Jump { link: Some(syntax.registers(0)?), target: Some(syntax.source(1, Type::U64)?) }
            }
            "s_waitcnt" => Self::Wait(wait(syntax, generation)?),
            "s_barrier" => Self::Become(Status::AtBarrier),
            "s_endpgm" => Self::Become(Status::Ended),
            "s_trap" => Self::Trap,
            "s_set_gpr_idx_on" => {
                let indexing = match syntax.take("gpr_idx")? {
                    "SRC0" => Indexing { source: true, destination: false },
                    "DST" => Indexing { source: false, destination: true },
                    _ => return None,
                };
                Self::Index(syntax.source(0, Type::U32)?, indexing)
            }
            "s_set_gpr_idx_off" => Self::StopIndexing,
            "s_setreg_b32" | "s_setreg_imm32_b32" => match Field::parse(syntax)? {
                ("HW_REG_MODE", field) => Self::SetMode(field, syntax.source(0, Type::U32)?),
                _ => return None,
            },
            "s_getreg_b32" => match Field::parse(syntax)? {
                ("HW_REG_MODE", field) => Self::GetMode(field, syntax.registers(0)?),
                ("HW_REG_SH_MEM_BASES", field) => {
                    Self::Set(syntax.registers(0)?, field.of((SHARED_APERTURE >> 32 | PRIVATE_APERTURE >> 48) as u32))
                }
                _ => return None,
            },
            name => return NO_EFFECT.split(' ').any(|known| known == name).then_some(Self::Nothing),
        })
    }

    pub(super) fn execute(&self, wave: &mut Wave) -> Result<(), Stop> {
        match *self {
            Self::Nothing => {}
            Self::Branch { test, if_zero, target } => {
                if (test.read(wave, 0) == 0) == if_zero {
                    wave.pc = target;
                }
            }
            Self::Jump { link, target } => {
                let next = wave.pc;
                wave.pc = target.map_or(next, |target| target.read(wave, 0));
                link.into_iter().for_each(|link| wave.set_scalar(link, next));
            }
            Self::Wait(wait) => wave.counters.wait(wait),
            Self::Become(status) => wave.status = status,
            Self::Trap => return Err(Fault::Crash("a trap".into()).into()),
            Self::Index(index, indexing) => {
                wave.set_scalar(Registers::M0, index.read(wave, 0) & 0xff);
                wave.indexing = indexing;
            }
            Self::StopIndexing => wave.indexing = Indexing::default(),
            Self::SetMode(Field { offset, mask }, source) => {
                wave.mode = Mode(wave.mode.0 & !(mask << offset) | (source.read(wave, 0) as u32 & mask) << offset);
                if !wave.mode.rounds_to_nearest() {
                    return Err(Skip::new("a rounding mode other than to nearest").into());
                }
            }
            Self::GetMode(field, destination) => wave.set_scalar(destination, field.of(wave.mode.0)),
            Self::Set(destination, value) => wave.set_scalar(destination, value),
        }
        Ok(())
    }
}

/// A count with all of its bits set waits for nothing.
fn wait(syntax: &mut Syntax<'_>, generation: Generation) -> Option<Wait> {
    let encoded = syntax.operands.first().map_or(Some(-1), |operand| operand.int())?;
    let vm_limit = if generation == Generation::Gfx9 { 63 } else { 15 };
    let mut count = |name, field: i64, limit: i64| {
        let count = syntax.number_or(name, field & limit).filter(|count| (0..=limit).contains(count))?;
        Some(if count == limit { u32::MAX } else { count as u32 })
    };
    Some(Wait {
        vm: count("vmcnt", encoded & 15 | encoded >> 14 << 4, vm_limit)?,
        exp: count("expcnt", encoded >> 4, 7)?,
        lgkm: count("lgkmcnt", encoded >> 8, 15)?,
    })
}
