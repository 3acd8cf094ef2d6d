//! Runs tests on a pool of threads, and hands their outcomes to the calling thread.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, PoisonError, mpsc};
use std::time::Instant;

use crate::execute::Execution;
use crate::limits::STACK_SIZE;
use crate::scratch::Scratch;
use crate::status::Outcome;
use crate::{Error, Runner, Test};

pub(crate) fn pool(threads: usize) -> Result<rayon::ThreadPool, Error> {
    let builder = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_SIZE);
    builder.build().map_err(|error| Error::Usage(format!("cannot start {threads} threads: {error}")))
}

/// Tests are taken from one queue, which keeps their order. Only RUN lines are rayon jobs, for idle threads to steal.
pub(crate) struct Queue {
    runner: Runner,
    tests: Arc<[Test]>,
    /// Indices into `tests`.
    order: Vec<usize>,
    next: AtomicUsize,
    scratch: Scratch,
    start: Instant,
    /// How many tests of each parallelism group are running.
    busy: Mutex<BTreeMap<String, usize>>,
    freed: Condvar,
}

impl Queue {
    /// Starts the tests. The channel closes when all are done.
    pub(crate) fn start(
        pool: &rayon::ThreadPool,
        runner: Runner,
        tests: Arc<[Test]>,
        order: Vec<usize>,
    ) -> mpsc::Receiver<(usize, Outcome)> {
        let (next, scratch, busy, freed) = Default::default();
        let queue = Self { runner, tests, order, next, scratch, start: Instant::now(), busy, freed };
        let (sender, receiver) = mpsc::channel();
        // A tuple drops in order, so the scratch folder is gone before the channel closes.
        let shared = (queue, sender);
        pool.spawn_broadcast(move |worker| {
            let (queue, sender) = &shared;
            while let Some(index) = queue.take() {
                let outcome = Outcome { worker: worker.index(), ..queue.run(&queue.tests[index]) };
                if sender.send((index, outcome)).is_err() {
                    break;
                }
            }
        });
        receiver
    }

    fn take(&self) -> Option<usize> {
        let cancelled = self.runner.settings.cancelled.as_ref().is_some_and(|flag| flag.load(Ordering::Relaxed));
        self.order.get(self.next.fetch_add(1, Ordering::Relaxed)).copied().filter(|_| !cancelled)
    }

    fn run(&self, test: &Test) -> Outcome {
        let group = test.config.parallelism_group.as_ref();
        let lock = || self.busy.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((name, limit)) = group {
            let full =
                |busy: &mut BTreeMap<String, usize>| busy.get(name).is_some_and(|&count| count >= (*limit).max(1));
            let mut busy = self.freed.wait_while(lock(), full).unwrap_or_else(PoisonError::into_inner);
            *busy.entry(name.clone()).or_default() += 1;
        }
        let Runner { tools, settings, .. } = &self.runner;
        let started = self.start.elapsed();
        let outcome = Execution { tools, settings, scratch: &self.scratch, test, only_line: None }.run();
        if let Some((name, _)) = group {
            lock().entry(name.clone()).and_modify(|count| *count -= 1);
            self.freed.notify_all();
        }
        Outcome { started, elapsed: self.start.elapsed() - started, ..outcome }
    }
}
