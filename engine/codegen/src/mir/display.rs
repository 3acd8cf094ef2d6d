//! The text of `--print-after-all`.

use std::fmt::{self, Display, Formatter};

use super::{Function, Inst, Operand};

impl Display for Function {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for &id in &self.order {
            let block = &self.blocks[id];
            write!(f, "{id}")?;
            block.params.iter().try_for_each(|param| write!(f, " {param}"))?;
            writeln!(f, ":")?;
            block.insts.iter().try_for_each(|inst| writeln!(f, "  {}", self.display_inst(inst)))?;
            for edge in &block.successors {
                write!(f, "  -> {}(", edge.target)?;
                self.write_list(f, edge.args.iter().map(|&arg| arg.into()))?;
                writeln!(f, ")")?;
            }
        }
        Ok(())
    }
}

impl Function {
    pub(crate) fn display_inst(&self, inst: &Inst) -> impl Display {
        fmt::from_fn(move |f| {
            let is_result = |operand: &Operand| operand.reg().is_some_and(|reg| reg.role.is_def());
            let results = inst.defs().count();
            self.write_list(f, inst.operands.iter().copied().filter(is_result))?;
            write!(f, "{}{}", if results > 0 { " = " } else { "" }, self.machine.instr(inst.opcode).name)?;
            f.write_str(if inst.operands.len() > results { " " } else { "" })?;
            self.write_list(f, inst.operands.iter().copied().filter(|operand| !is_result(operand)))
        })
    }

    fn write_list(&self, f: &mut Formatter<'_>, operands: impl Iterator<Item = Operand>) -> fmt::Result {
        for (position, operand) in operands.enumerate() {
            f.write_str(if position > 0 { ", " } else { "" })?;
            match operand {
                Operand::Reg(reg) => {
                    if let Some(vreg) = reg.vreg.expand() {
                        write!(f, "{vreg}")?;
                        if reg.role.is_def() {
                            write!(f, ":{}", self.machine.class(reg.class).name)?;
                        } else if self.machine.class(reg.class).units != self.machine.class(self.vregs[vreg]).units {
                            write!(f, ".{}", reg.offset)?;
                        }
                    }
                    if let Some(unit) = reg.unit {
                        write!(f, "${}", self.machine.register_name(reg.class, unit).unwrap_or("?"))?;
                    }
                }
                Operand::Imm(imm) => write!(f, "{imm}")?,
                Operand::Symbol(symbol) => write!(f, "{symbol}")?,
                Operand::Successor(index) => write!(f, "successor {index}")?,
                Operand::Block(block) => write!(f, "{block}")?,
                Operand::Slot(slot, part) => write!(f, "{slot}.{part}")?,
            }
        }
        Ok(())
    }
}
