//! Finds accesses whose outcome depends on the order in which work items run.

use litdiff_ir::RmwOp;
use rustc_hash::FxHashMap;

use super::{CHUNK, Place};

/// What an access does to a byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Touch {
    Read,
    Write,
    /// A write of the value that is there already.
    Rewrite,
    /// An atomic operation that commutes with itself, and whose result is not used.
    Accumulate(RmwOp),
}

/// Who has touched a byte since the last barrier.
#[derive(Clone, Copy)]
struct Claim {
    /// `None` once there are several.
    item: Option<u16>,
    /// `None` once the touches differ.
    touch: Option<Touch>,
}

#[derive(Default)]
pub(crate) struct Races {
    claims: FxHashMap<Place, [Option<Claim>; CHUNK]>,
}

impl Races {
    /// Notes the touches of some bytes of one chunk. False if one races with another item's.
    pub(super) fn claim(
        &mut self,
        chunk: Place,
        start: usize,
        item: u16,
        touches: impl Iterator<Item = Touch>,
    ) -> bool {
        let claims = self.claims.entry(chunk).or_insert([None; CHUNK]);
        claims[start..].iter_mut().zip(touches).all(|(claim, touch)| {
            let kind = if touch == Touch::Rewrite { Touch::Write } else { touch };
            let claim = claim.get_or_insert(Claim { item: Some(item), touch: Some(kind) });
            claim.item = claim.item.filter(|&owner| owner == item);
            claim.touch = claim.touch.filter(|&earlier| earlier == kind);
            claim.item.is_some() || claim.touch.is_some() && touch != Touch::Write
        })
    }

    /// A barrier orders all that came before it.
    pub(crate) fn clear(&mut self) {
        self.claims.clear();
    }
}
