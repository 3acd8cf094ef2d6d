//! Where each virtual register is live, and where it is needed.

use std::ops::Range;

use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::frequency::guess_frequencies;
use crate::mir::{Function, Inst, Opcode, Operand, Reg, Role, VReg};

/// Each block label and each instruction has an index, and each index has four points:
///
/// | point     | what happens                                             |
/// |-----------|----------------------------------------------------------|
/// | `BEFORE`  | the moves before it read                                 |
/// | `READ`    | those moves have written, and the instruction reads      |
/// | `WRITE`   | the instruction has written, and the moves after it read |
/// | `AFTER`   | those moves have written                                 |
pub(super) type Point = u32;
pub(super) const BEFORE: Point = 0;
pub(super) const READ: Point = 1;
pub(super) const WRITE: Point = 2;
pub(super) const AFTER: Point = 3;

pub(super) fn point(index: u32, part: Point) -> Point {
    4 * index + part
}

/// Sorted and disjoint.
pub(super) type Ranges = SmallVec<[Range<Point>; 2]>;

/// One operand, parameter or edge argument.
#[derive(Clone, Copy)]
pub(super) struct Occurrence {
    pub(super) vreg: VReg,
    /// The block's position in the order.
    pub(super) block: u32,
    /// The first point at which a definition holds its place, or the last at which a use does.
    pub(super) point: Point,
    pub(super) is_def: bool,
    pub(super) access: Access,
    /// A bit for each unit of the register that it touches.
    units: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    /// The instruction works on the register that the value is in.
    Direct,
    /// A move fetches or delivers the value, so memory will do.
    Moved,
    /// The same, on an edge.
    Edge,
}

pub(super) struct Liveness {
    /// The index of each block's label, by position, and then the end.
    pub(super) labels: Vec<u32>,
    /// By index: whether an instruction takes any registers of its values' own classes, so that passes can skip it.
    pub(super) is_plain: Vec<bool>,
    /// A guess at how often each block runs, by position.
    pub(super) frequency: Vec<f32>,
    pub(super) ranges: PrimaryMap<VReg, Ranges>,
    /// Those of each unit, for a wide register that is read in parts.
    pub(super) unit_ranges: FxHashMap<VReg, Vec<Ranges>>,
    /// Sorted by register; the definition first, then by point.
    occurrences: Vec<Occurrence>,
    starts: Vec<u32>,
}

/// The blocks that a register is found to be live in, and its last point in each. Between registers, all are 0.
struct Walk {
    blocks: Vec<u32>,
    ends: Vec<Point>,
}

pub(super) fn single(range: Range<Point>) -> Ranges {
    Ranges::from_buf_and_len([range, 0..0], 1)
}

/// When an instruction's operand holds its virtual register's place, and how.
#[inline]
pub(super) fn timing(inst: &Inst, index: usize, reg: Reg) -> (Point, Access) {
    let is_tied = || inst.regs().any(|other| other.role == Role::Tied(index as u8));
    match reg.role {
        Role::Use if reg.unit.is_none() && inst.opcode != Opcode::COPY => (READ, Access::Direct),
        Role::Use | Role::Tied(_) => (BEFORE, Access::Moved),
        _ if reg.unit.is_some() => (AFTER, Access::Moved),
        _ if inst.opcode == Opcode::COPY => (READ, Access::Moved),
        Role::Def if !is_tied() => (WRITE, Access::Direct),
        _ => (READ, Access::Direct),
    }
}

impl Liveness {
    pub(super) fn new(function: &Function) -> Liveness {
        let mut labels = Vec::with_capacity(function.order.len() + 1);
        labels.push(0);
        for &block in &function.order {
            labels.push(labels[labels.len() - 1] + 1 + function.blocks[block].insts.len() as u32);
        }
        let (occurrences, is_plain) = list_occurrences(function, &labels);
        let (occurrences, starts) = sort_by_register(occurrences, function.vregs.len());
        let mut positions = function.per_block::<u32>();
        function.order.iter().zip(0..).for_each(|(&block, position)| positions[block] = position);
        let mut predecessors: Vec<SmallVec<[u32; 2]>> = function.order.iter().map(|_| SmallVec::new()).collect();
        for (&block, position) in function.order.iter().zip(0..) {
            function.blocks[block]
                .successors
                .iter()
                .for_each(|edge| predecessors[positions[edge.target] as usize].push(position));
        }

        let frequency = guess_frequencies(function, &positions, &predecessors);
        let (ranges, unit_ranges) = (super::table(function.vregs.len()), FxHashMap::default());
        let mut liveness = Liveness { labels, is_plain, frequency, ranges, unit_ranges, occurrences, starts };
        let mut walk = Walk { ends: vec![0; function.order.len()], blocks: Vec::new() };
        let mut for_lanes = vec![SmallVec::new(); function.lanes.as_ref().map_or(0, |_| function.order.len())];
        for (from, targets) in function.lanes.iter().flat_map(|lanes| lanes.successors.iter()) {
            targets.iter().for_each(|&to| for_lanes[positions[to] as usize].push(positions[from]));
        }
        for (vreg, &class) in &function.vregs {
            let is_per_lane =
                function.lanes.as_ref().is_some_and(|lanes| lanes.bank == function.machine.class(class).bank);
            let is_mailbox =
                is_per_lane && liveness.occurrences(vreg).iter().skip(1).any(|occurrence| occurrence.is_def);
            if is_mailbox {
                liveness.ranges[vreg] = liveness.ranges_at_edges(vreg);
                continue;
            }
            let (edges, count) =
                (if is_per_lane { &for_lanes } else { &predecessors }, function.machine.class(class).units);
            liveness.ranges[vreg] = liveness.find_ranges(vreg, u32::MAX, edges, &mut walk);
            if count > 1 && liveness.occurrences(vreg).iter().any(|used| used.units.count_ones() < count.into()) {
                let each = (0..count).map(|unit| liveness.find_ranges(vreg, 1 << unit, edges, &mut walk)).collect();
                liveness.unit_ranges.insert(vreg, each);
            }
        }
        liveness
    }

    pub(super) fn occurrences(&self, vreg: VReg) -> &[Occurrence] {
        let index = vreg.as_u32() as usize;
        &self.occurrences[self.starts[index] as usize..self.starts[index + 1] as usize]
    }

    pub(super) fn points_of(&self, block: u32) -> Range<Point> {
        point(self.labels[block as usize], BEFORE)..point(self.labels[block as usize + 1], BEFORE)
    }

    pub(super) fn point_count(&self) -> usize {
        point(self.labels[self.labels.len() - 1], BEFORE) as usize
    }

    /// For a register with several definitions, each of which is last in its block, and whose use is first in its own.
    fn ranges_at_edges(&self, vreg: VReg) -> Ranges {
        let range = |at: &Occurrence| match (at.is_def, self.points_of(at.block)) {
            (true, block) => at.point..block.end,
            (false, block) => block.start..at.point + 1,
        };
        self.occurrences(vreg).iter().map(range).collect()
    }

    /// Walks back from each use of the `units` to the definition. A wave may pass that by, but then no lane needs the value.
    #[inline]
    fn find_ranges(&self, vreg: VReg, units: u32, predecessors: &[SmallVec<[u32; 2]>], walk: &mut Walk) -> Ranges {
        let [def, uses @ ..] = self.occurrences(vreg) else { return Ranges::new() };
        if uses.is_empty() && def.access != Access::Direct {
            return Ranges::new();
        }
        // A definition lasts until a move after its instruction has had the chance to store it.
        let least_end = (def.point | AFTER) + 1;
        if uses.iter().all(|used| used.block == def.block) {
            let ends = uses.iter().filter(|used| used.units & units != 0).map(|used| used.point + 1);
            return single(def.point..ends.fold(least_end, Point::max));
        }
        let Walk { blocks, ends } = walk;
        ends[def.block as usize] = least_end;
        blocks.push(def.block);
        let mut extend = |blocks: &mut Vec<_>, block: u32, end: Point| {
            let own = &mut ends[block as usize];
            if std::mem::replace(own, end.max(*own)) == 0 {
                blocks.push(block);
            }
        };
        uses.iter().filter(|used| used.units & units != 0).for_each(|used| extend(blocks, used.block, used.point + 1));
        let mut visited = 1;
        while let Some(&live_in) = blocks.get(visited) {
            for &from in predecessors[live_in as usize].iter().filter(|&&from| from >= def.block) {
                extend(blocks, from, point(self.labels[from as usize + 1], BEFORE));
            }
            visited += 1;
        }

        // They mostly lie close together, and looking at all in between then beats sorting.
        let (first, last) =
            blocks.iter().fold((u32::MAX, 0), |(first, last), &block| (block.min(first), block.max(last)));
        if ((last - first) as usize) < 8 * blocks.len() {
            blocks.clear();
            blocks.extend((first..last + 1).filter(|&block| ends[block as usize] != 0));
        } else {
            blocks.sort_unstable();
        }
        let mut ranges = Ranges::new();
        for block in blocks.drain(..) {
            let start = if block == def.block { def.point } else { self.points_of(block).start };
            let end = std::mem::take(&mut ends[block as usize]);
            match ranges.last_mut() {
                Some(last) if last.end == start => last.end = end,
                _ => ranges.push(start..end),
            }
        }
        ranges
    }
}

/// Also says which instructions are plain.
fn list_occurrences(function: &Function, labels: &[u32]) -> (Vec<Occurrence>, Vec<bool>) {
    let mut is_plain = vec![false; labels[labels.len() - 1] as usize];
    let mut list = Vec::with_capacity(3 * labels[labels.len() - 1] as usize);
    let units = |reg: Reg| ((1 << function.machine.class(reg.class).units) - 1) << reg.offset;
    for (&id, block) in function.order.iter().zip(0..) {
        let (label, end) = (labels[block as usize], labels[block as usize + 1]);
        let mut add =
            |vreg, point, is_def, access, units| list.push(Occurrence { vreg, block, point, is_def, access, units });
        function.blocks[id]
            .params
            .iter()
            .for_each(|&param| add(param, point(label, BEFORE), true, Access::Edge, u32::MAX));
        for (inst, index) in function.blocks[id].insts.iter().zip(label + 1..) {
            let mut is_free = inst.opcode != Opcode::COPY;
            for (position, operand) in inst.operands.iter().enumerate() {
                let &Operand::Reg(reg) = operand else { continue };
                is_free &= reg.unit.is_none() & !matches!(reg.role, Role::Tied(_));
                let Some(vreg) = reg.vreg.expand() else { continue };
                is_free &= reg.class == function.vregs[vreg];
                let (part, access) = timing(inst, position, reg);
                add(vreg, point(index, part), reg.role.is_def(), access, units(reg));
            }
            is_plain[index as usize] = is_free;
        }
        for &arg in function.blocks[id].successors.iter().flat_map(|edge| &edge.args) {
            let Some(vreg) = arg.vreg.expand() else { continue };
            add(vreg, point(end - 1, AFTER), false, Access::Edge, units(arg));
        }
    }
    (list, is_plain)
}

/// A stable counting sort, with the start of each register's run.
fn sort_by_register(list: Vec<Occurrence>, vregs: usize) -> (Vec<Occurrence>, Vec<u32>) {
    let mut starts = vec![0; vregs + 2];
    list.iter().for_each(|occurrence| starts[occurrence.vreg.as_u32() as usize + 2] += 1);
    (2..starts.len()).for_each(|index| starts[index] += starts[index - 1]);
    let mut sorted = list.clone();
    for occurrence in list {
        let next = &mut starts[occurrence.vreg.as_u32() as usize + 1];
        sorted[*next as usize] = occurrence;
        *next += 1;
    }
    (sorted, starts)
}
