//! The text of `--print-after-all`.

use std::fmt::{self, Display, Formatter};

use super::{Cond, Dag, Memory, NodeId, Op, OpInfo, Payload, Symbol};

impl Dag {
    /// The live nodes, one on each line. Constants are shown in place.
    pub(crate) fn display(&self, target_ops: &'static [OpInfo]) -> impl Display {
        fmt::from_fn(move |f| {
            let uses = self.use_counts();
            for &id in &self.order {
                let block = &self.blocks[id];
                writeln!(f, "{id}:")?;
                for id in block.nodes().filter(|&id| uses[id.index()] > 0 && self[id].op != Op::Constant) {
                    writeln!(f, "  {}", self.display_node(id, target_ops))?;
                }
                for edge in &block.successors {
                    write!(f, "  -> {}(", edge.target)?;
                    self.write_list(f, &edge.args)?;
                    writeln!(f, ")")?;
                }
            }
            Ok(())
        })
    }

    pub(crate) fn display_node(&self, id: NodeId, target_ops: &'static [OpInfo]) -> impl Display {
        fmt::from_fn(move |f| {
            let node = &self[id];
            let info = node.op.info(target_ops);
            if info.has_result {
                write!(f, "{id}: {} = ", node.ty)?;
            }
            f.write_str(info.name)?;
            match info.payload {
                Payload::No => {}
                Payload::Number | Payload::Index => write!(f, "<{}>", node.imm as i64)?,
                Payload::Width => write!(f, "<i{}>", node.imm)?,
                Payload::Condition => write!(f, "<{}>", format!("{:?}", Cond::decode(node.imm)).to_lowercase())?,
                Payload::Symbol => write!(f, "<{}>", Symbol::decode(node.imm))?,
                Payload::Mask => {
                    let lanes = self.annex.masks[node.imm as usize]
                        .iter()
                        .map(|lane| lane.map_or("_".into(), |lane| lane.to_string()));
                    write!(f, "<{}>", lanes.collect::<Vec<_>>().join(" "))?;
                }
                Payload::Memory => write!(f, "<{}>", Memory::decode(node.imm))?,
            }
            if !self.args(id).is_empty() {
                f.write_str(" ")?;
            }
            self.write_list(f, self.args(id))
        })
    }

    fn write_list(&self, f: &mut Formatter<'_>, ids: &[NodeId]) -> fmt::Result {
        for (position, &id) in ids.iter().enumerate() {
            f.write_str(if position > 0 { ", " } else { "" })?;
            match self[id].op {
                Op::Constant => write!(f, "{} {}", self[id].ty, self[id].imm as i64)?,
                _ => write!(f, "{id}")?,
            }
        }
        Ok(())
    }
}

impl Display for Symbol {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}{:+}", format!("{:?}", self.base).to_lowercase(), self.offset)
    }
}

impl Display for Memory {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if let Some(extension) = self.extension {
            write!(f, "{} from ", ["anyext", "zext", "sext"][extension as usize])?;
        }
        write!(f, "{}, align {}, addrspace {}", self.ty, self.align, self.address_space)?;
        self.ordering.iter().try_for_each(|ordering| write!(f, ", {}", ordering.keyword()))?;
        f.write_str(if self.volatile { ", volatile" } else { "" })?;
        f.write_str(if self.invariant { ", invariant" } else { "" })
    }
}
