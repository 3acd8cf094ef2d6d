//! Filters, shards and orders the tests.

use std::hash::{BuildHasher, RandomState};

use crate::args::{Order, Selection};
use crate::history::History;
use crate::script::python_regex;
use crate::{Error, Test};

impl Selection {
    /// The indices of the tests that pass the filters.
    pub(crate) fn filtered(&self, tests: &[Test], history: &History) -> Result<Vec<usize>, Error> {
        let compile = |pattern: &Option<String>| {
            let pattern = pattern.as_ref().filter(|pattern| !pattern.is_empty());
            pattern.map(|pattern| python_regex(&format!("(?i){pattern}")).map_err(Error::Usage)).transpose()
        };
        let (wanted, unwanted) = (compile(&self.filter)?, compile(&self.filter_out)?);
        let passes = |test: &Test| {
            let matches = |regex: &fancy_regex::Regex| regex.is_match(&test.name()).unwrap_or(false);
            let failed = || history.time(test).is_some_and(|time| time < 0.0);
            wanted.as_ref().is_none_or(matches)
                && !unwanted.as_ref().is_some_and(matches)
                && (!self.filter_failed || failed())
        };
        Ok((0..tests.len()).filter(|&index| passes(&tests[index])).collect())
    }

    /// Shards are cut in order of name, so that machines with different histories still cover every test once.
    pub(crate) fn arrange(
        &self,
        mut chosen: Vec<usize>,
        tests: &[Test],
        history: &History,
    ) -> Result<Vec<usize>, Error> {
        if let Some((shard, count)) = self.run_shard.zip(self.num_shards) {
            if shard > count {
                return Err(Error::Usage(format!("--run-shard must be between 1 and --num-shards ({count})")));
            }
            chosen = chosen.into_iter().skip(shard.get() - 1).step_by(count.get()).collect();
        }
        match if self.shuffle { Order::Random } else { self.order } {
            Order::Lexical => {}
            Order::Random => {
                let random = RandomState::new();
                chosen.sort_by_cached_key(|index| random.hash_one(index));
            }
            Order::Smart => chosen.sort_by_cached_key(|&index| {
                let time = history.time(&tests[index]).unwrap_or(0.0);
                (time >= 0.0, std::cmp::Reverse(time.abs().to_bits()))
            }),
        }
        chosen.truncate(self.max_tests.map_or(usize::MAX, std::num::NonZero::get));
        Ok(chosen)
    }
}
