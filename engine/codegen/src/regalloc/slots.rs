//! Gives spilled registers their places in memory. Those that are never live at once share one.

use std::collections::BTreeMap;

use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;

use super::bundle::{merge, overlap};
use super::liveness::{Liveness, Ranges};
use crate::mir::{Class, Function, Slot, VReg};

/// How many slots are tried before a new one is made, which keeps the time linear.
const TRIES: usize = 64;

/// `spilled` has each register with a number. Equal numbers promise that moves connect them and that no two are live
/// at once; such moves vanish in a shared slot.
pub(super) fn assign(
    function: &Function,
    liveness: &Liveness,
    spilled: impl Iterator<Item = (VReg, Option<usize>)>,
) -> (PrimaryMap<Slot, Class>, FxHashMap<VReg, Slot>) {
    let shape = |class: Class| {
        let class = function.machine.class(class);
        (class.bank, class.bytes, class.units)
    };
    let mut groups = BTreeMap::<_, (Vec<VReg>, Ranges)>::new();
    for (vreg, web) in spilled {
        let group = groups.entry((web.ok_or(vreg), shape(function.vregs[vreg]))).or_default();
        group.0.push(vreg);
        merge(&mut group.1, &liveness.ranges[vreg]);
    }
    let (mut slots, mut homes) = (function.slots.clone(), FxHashMap::default());
    let mut taken = FxHashMap::<_, Vec<(Slot, Ranges)>>::default();
    for ((_, shape), (members, ranges)) in groups {
        let alike = taken.entry(shape).or_default();
        let free = alike.iter().take(TRIES).position(|(_, busy)| !overlap(busy, &ranges));
        // After a second return from `setjmp`, a dead value may be read again.
        let at = free.filter(|_| !function.annex.returns_twice).unwrap_or_else(|| {
            alike.push((slots.push(function.vregs[members[0]]), Ranges::new()));
            alike.len() - 1
        });
        merge(&mut alike[at].1, &ranges);
        homes.extend(members.into_iter().map(|vreg| (vreg, alike[at].0)));
    }
    (slots, homes)
}
