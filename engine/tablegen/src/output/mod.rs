//! Records as text and as JSON, in llvm-tblgen's formats.

mod json;
mod text;

use std::fmt::{self, Write};

pub(crate) use self::json::write_json;
use crate::store::{RecordId, Store};

/// The start of a text that may be enormous: shared terms can double in length with each level.
pub(crate) fn at_most(limit: usize, text: impl fmt::Display) -> String {
    struct Limited(String, usize);
    impl Write for Limited {
        fn write_str(&mut self, part: &str) -> fmt::Result {
            let room = self.1.saturating_sub(self.0.len());
            self.0.push_str(&part[..part.ceil_char_boundary(room)]);
            if part.len() > room { Err(fmt::Error) } else { Ok(()) }
        }
    }
    let mut out = Limited(String::new(), limit);
    if write!(out, "{text}").is_err() {
        out.0.push_str("...");
    }
    out.0
}

impl Store {
    pub(crate) fn sorted_by_name(&self, ids: impl IntoIterator<Item = RecordId>) -> Vec<RecordId> {
        let mut named: Vec<_> = ids.into_iter().map(|id| (self.name(id), id)).collect();
        named.sort_unstable();
        named.into_iter().map(|(_, id)| id).collect()
    }
}
