//! The instruction set: each family has a decoder, a table of meanings, and a way to execute.

mod access;
mod address;
mod atomic;
mod control;
mod float;
mod integer;
mod lanes;
mod number;
mod operand;
mod real;
mod scalar;
mod syntax;
mod vector;

use litdiff_oracle::contract::Fault;

pub(super) use self::float::{Format, Mode};
pub(super) use self::operand::{REGISTERS, Registers, SGPRS};
use self::syntax::Syntax;
use super::Stop;
use super::counters::Queue;
use super::memory::Memory;
use super::processor::{Generation, Processor};
use super::wave::{Indexing, Wave};
use crate::Skip;

enum Operation {
    Scalar(scalar::Scalar),
    Vector(Box<vector::Vector>),
    Access(Box<access::Access>),
    Lanes(lanes::Move),
    Control(control::Control),
    Unknown,
}

/// A decoded instruction.
pub(super) struct Instruction<'a> {
    pub(super) text: &'a str,
    operation: Operation,
    /// Every register that it reads or writes at once, which leaves out the destination of a load.
    touched: Vec<Registers>,
    destination: Option<Registers>,
}

/// Decodes one line. What is not understood becomes an instruction that skips the trial if it is reached.
pub(super) fn decode<'a>(
    text: &'a str,
    generation: Option<Generation>,
    evaluate: &mut dyn FnMut(&str) -> Option<i64>,
) -> Instruction<'a> {
    let known = generation.and_then(|generation| {
        let mut syntax = Syntax::parse(text, evaluate)?;
        let operation = operation(&mut syntax, generation).filter(|_| syntax.is_understood())?;
        let mut touched: Vec<_> = syntax.operands.iter().filter_map(|operand| operand.registers()).collect();
        let destination = match &operation {
            Operation::Access(access) => access.destination(),
            _ => syntax.registers(0),
        };
        if matches!(&operation, Operation::Access(access) if access.only_writes_destination()) {
            touched.remove(0);
        }
        if text.starts_with("s_cbranch_vcc") || text.starts_with("v_div_fmas") {
            touched.push(Registers::VCC);
        }
        Some(Instruction { text, operation, touched, destination })
    });
    known.unwrap_or(Instruction { text, operation: Operation::Unknown, touched: Vec::new(), destination: None })
}

fn operation(syntax: &mut Syntax<'_>, generation: Generation) -> Option<Operation> {
    let special = control::Control::decode(syntax, generation).map(Operation::Control);
    special.or_else(|| lanes::Move::decode(syntax).map(Operation::Lanes)).or_else(|| {
        match syntax.mnemonic.split_once('_')? {
            ("v", name) => vector::Vector::decode(name, syntax, generation).map(|op| Operation::Vector(Box::new(op))),
            ("s", name) if !name.contains("load_") => scalar::Scalar::decode(name, syntax).map(Operation::Scalar),
            (unit, name) => {
                access::Access::decode(unit, name, syntax, generation).map(|op| Operation::Access(Box::new(op)))
            }
        }
    })
}

impl Instruction<'_> {
    /// How many vector registers must exist for it to run.
    pub(super) fn vgprs_reached(&self) -> usize {
        let is_indexed = self.text.starts_with("v_movrel") || self.text.starts_with("s_set_gpr_idx");
        if is_indexed { REGISTERS - SGPRS } else { self.vgprs_named() }
    }

    pub(super) fn vgprs_named(&self) -> usize {
        let ends = self.touched.iter().chain(&self.destination).map(|registers| registers.range().end);
        ends.max().unwrap_or(0).saturating_sub(SGPRS)
    }

    /// Runs it. The wave's program counter is already past it.
    pub(super) fn execute(&self, wave: &mut Wave, memory: &mut Memory<'_>, processor: Processor) -> Result<(), Stop> {
        self.check_waits(wave)?;
        match &self.operation {
            Operation::Scalar(scalar) => scalar.execute(wave),
            Operation::Vector(vector) if wave.indexing == Indexing::default() => vector.execute(wave),
            Operation::Vector(_) => return Err(Skip(format!("`{}` with indexed registers", self.mnemonic())).into()),
            Operation::Access(access) => access.execute(wave, memory, processor)?,
            Operation::Lanes(lanes) => lanes.execute(wave)?,
            Operation::Control(control) => control.execute(wave)?,
            Operation::Unknown => return Err(Skip(format!("the instruction `{}`", self.text)).into()),
        }
        Ok(())
    }

    fn mnemonic(&self) -> &str {
        self.text.split_whitespace().next().unwrap_or_default()
    }

    fn check_waits(&self, wave: &Wave) -> Result<(), Fault> {
        self.touched.iter().try_for_each(|&registers| check_loaded(wave, registers, None))?;
        match self.destination.and_then(|registers| wave.counters.busy(Queue::StoreData, registers)) {
            Some(register) => {
                Err(Fault::Rule(format!("overwrote {register} before an s_waitcnt expcnt for the store that reads it")))
            }
            None => Ok(()),
        }
    }
}

/// Fails if a load into these registers may still be under way, other than one of the queue `except`.
pub(super) fn check_loaded(wave: &Wave, registers: Registers, except: Option<Queue>) -> Result<(), Fault> {
    match wave.counters.loading(registers, except) {
        Some((register, queue)) => {
            Err(Fault::Rule(format!("used {register} before an s_waitcnt {} for the load into it", queue.counter())))
        }
        None => Ok(()),
    }
}
