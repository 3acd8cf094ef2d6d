//! A `switch` becomes a binary search whose leaves are compares, bit tests and jump tables.

use litdiff_ir::{self as ir, InstKind};
use rustc_hash::FxHashMap;

use super::{FunctionBuilder, Result};
use crate::Ty;
use crate::dag::{Base, Cond, Edge, JumpTable, Memory, Op, Value};

/// Consecutive values with one target. They are ordered as signed numbers.
#[derive(Clone, Copy)]
struct Run {
    first: i64,
    last: i64,
    target: ir::BlockId,
}

/// Runs that one test decides.
type Cluster<'a> = &'a [Run];

const MIN_TABLE_RUNS: usize = 4;
/// A jump table has at most so many entries for each run.
const MAX_SPARSENESS: u64 = 10;
/// So many clusters are tried in turn.
const MAX_CHAIN: usize = 3;

struct Switch<'a, 'b> {
    builder: &'a FunctionBuilder<'b>,
    from: ir::BlockId,
    value: Value<'b>,
    default: ir::BlockId,
    /// The default is unreachable.
    is_exhaustive: bool,
}

impl FunctionBuilder<'_> {
    pub(super) fn switch(
        &self,
        from: ir::BlockId,
        value: ir::Value,
        default: ir::BlockId,
        cases: &[(ir::ConstId, ir::BlockId)],
    ) -> Result<()> {
        let first_of_default = self.source.function.block_insts(default).next();
        let is_exhaustive = first_of_default.is_some_and(|(_, inst)| inst.kind == InstKind::Unreachable);
        let switch = Switch { builder: self, from, value: self.value(value)?, default, is_exhaustive };
        let cases = cases.iter().filter(|&&(_, target)| target != default);
        if switch.value.bits() > 64 {
            for &(case, target) in cases {
                switch.leave_if(switch.value.compare(Cond::Eq, self.value(ir::Value::Const(case))?), target, false)?;
            }
            return switch.go_to(default);
        }
        let number = |case| self.source.module.constants.int(case).and_then(ir::Int::to_i64).unwrap_or(0);
        let mut runs: Vec<Run> =
            cases.map(|&(case, target)| Run { first: number(case), last: number(case), target }).collect();
        runs.sort_unstable_by_key(|run| run.first);
        runs.dedup_by(|next, run| {
            let continues = run.target == next.target && run.last + 1 == next.first;
            run.last = if continues { next.last } else { run.last };
            continues
        });
        switch.search(&clusters(&runs, self.target.convention().is_some()))
    }
}

fn span(runs: &[Run]) -> u64 {
    runs[runs.len() - 1].last.abs_diff(runs[0].first)
}

/// The distinct targets of runs that masks of one word can tell apart, if that beats comparing.
fn bit_test_targets(runs: &[Run]) -> Option<Vec<ir::BlockId>> {
    let mut targets: Vec<_> = (span(runs) < 64).then(|| runs.iter().map(|run| run.target).collect())?;
    targets.sort_unstable();
    targets.dedup();
    (targets.len() <= 2 && runs.len() > 2 * targets.len()).then_some(targets)
}

/// Takes the longest dense stretch at each place. The search for its end gives up at a wide gap.
fn clusters(mut runs: &[Run], has_tables: bool) -> Vec<Cluster<'_>> {
    let mut clusters = Vec::new();
    while !runs.is_empty() {
        let is_within = |count: usize, factor: u64| span(&runs[..count]) < factor * MAX_SPARSENESS * count as u64;
        let candidates = (2..=runs.len()).take_while(|&count| has_tables && is_within(count, 4));
        let is_table = |count| count >= MIN_TABLE_RUNS && is_within(count, 1);
        let count = candidates.filter(|&count| is_table(count) || bit_test_targets(&runs[..count]).is_some()).last();
        let (cluster, rest) = runs.split_at(count.unwrap_or(1));
        clusters.push(cluster);
        runs = rest;
    }
    clusters
}

impl<'b> Switch<'_, 'b> {
    fn edge(&self, target: ir::BlockId) -> Result<Edge> {
        self.builder.edge(self.from, target)
    }

    fn go_to(&self, target: ir::BlockId) -> Result<()> {
        self.builder.b.end_block([self.edge(target)?]);
        Ok(())
    }

    /// Goes on in a new block, or after the last test to the default.
    fn leave_if(&self, condition: Value<'b>, target: ir::BlockId, is_last: bool) -> Result<()> {
        let b = self.builder.b;
        if is_last && self.is_exhaustive {
            return self.go_to(target);
        }
        let edges = [self.edge(target)?, if is_last { self.edge(self.default)? } else { Edge::to(b.new_block()) }];
        let next = edges[1].target;
        b.node(Op::BranchIf, Ty::VOID, &[condition], 0);
        b.end_block(edges);
        if !is_last {
            b.start_block(next);
        }
        Ok(())
    }

    /// Builds `inside` in a block that runs if `condition` holds, and goes on in one that runs otherwise.
    fn fork(&self, condition: Value<'b>, inside: impl FnOnce() -> Result<()>) -> Result<()> {
        let b = self.builder.b;
        let (then, otherwise) = (b.new_block(), b.new_block());
        b.node(Op::BranchIf, Ty::VOID, &[condition], 0);
        b.end_block([Edge::to(then), Edge::to(otherwise)]);
        b.start_block(then);
        inside()?;
        b.start_block(otherwise);
        Ok(())
    }

    fn search(&self, clusters: &[Cluster<'_>]) -> Result<()> {
        if clusters.len() > MAX_CHAIN {
            let (low, high) = clusters.split_at(clusters.len() / 2);
            self.fork(self.value.compare(Cond::Lt, high[0][0].first), || self.search(low))?;
            return self.search(high);
        }
        for (index, &runs) in clusters.iter().enumerate() {
            let (is_last, offset) = (index + 1 == clusters.len(), self.value - runs[0].first);
            let is_inside = offset.compare(Cond::ULe, span(runs));
            match runs {
                [run] if run.first == run.last => {
                    self.leave_if(self.value.compare(Cond::Eq, run.first), run.target, is_last)?
                }
                [run] => self.leave_if(is_inside, run.target, is_last)?,
                _ if is_last && self.is_exhaustive => return self.dispatch(runs, offset),
                _ => {
                    self.fork(is_inside, || self.dispatch(runs, offset))?;
                    continue;
                }
            }
            if is_last {
                return Ok(());
            }
        }
        self.go_to(self.default)
    }

    /// `offset` counts from the first value of `runs`, and lies within them.
    fn dispatch(&self, runs: &[Run], offset: Value<'b>) -> Result<()> {
        let b = self.builder.b;
        let positions = |run: &Run| run.first.abs_diff(runs[0].first)..=run.last.abs_diff(runs[0].first);
        if let Some(targets) = bit_test_targets(runs) {
            let ty = if span(runs) < 32 { Ty::I32 } else { Ty::I64 };
            for (index, &target) in targets.iter().enumerate() {
                let mask = runs.iter().filter(|run| run.target == target).flat_map(positions).map(|bit| 1u64 << bit);
                let mask = b.constant(ty, mask.sum::<u64>() as i64);
                let bit = mask.lshr(offset.zext(mask.amount_type())) & 1;
                self.leave_if(bit.compare(Cond::Ne, 0), target, index + 1 == targets.len())?;
            }
            return Ok(());
        }
        let mut targets = vec![self.default; span(runs) as usize + 1];
        runs.iter().for_each(|run| positions(run).for_each(|position| targets[position as usize] = run.target));
        let (mut edges, mut indices) = (Vec::new(), FxHashMap::default());
        for &target in &targets {
            if *indices.entry(target).or_insert(edges.len()) == edges.len() {
                edges.push(self.edge(target)?);
            }
        }
        let is_absolute = self.builder.target.has_absolute_jump_tables();
        let entries = targets.iter().map(|target| indices[target] as u32).collect();
        let (owner, number) = (b.current_block(), b.annex().jump_tables.len() as u32);
        b.annex().jump_tables.push(JumpTable { owner, entries, is_absolute });
        let table = b.address(Base::JumpTable(number));
        let entry = if is_absolute { table.ty() } else { Ty::I32 };
        let address = table + offset.zext(table.ty()).shl(entry.bytes().ilog2());
        let loaded = address.load(Memory::new(entry, entry.bytes().into(), 0));
        b.node(Op::BranchTo, Ty::VOID, &[if is_absolute { loaded } else { table + loaded.sext(table.ty()) }], 0);
        b.end_block(edges);
        Ok(())
    }
}
