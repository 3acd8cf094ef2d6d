//! Ends a test's work at its deadline, or when the run is cancelled.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use crate::shell::Stop;

/// Compilers recurse deeply. Pages that are never touched cost nothing.
pub(crate) const STACK_SIZE: usize = 64 << 20;

/// How long a wait may go without looking at the limits.
pub(crate) const TICK: Duration = Duration::from_millis(25);

/// When a test has to stop early.
#[derive(Clone, Default)]
pub(crate) struct Limits {
    pub(crate) deadline: Option<Instant>,
    pub(crate) cancelled: Option<Arc<AtomicBool>>,
}

impl Limits {
    pub(crate) fn check(&self) -> Result<(), Stop> {
        if self.cancelled.as_ref().is_some_and(|flag| flag.load(Ordering::Relaxed)) {
            Err(Stop::Cancelled)
        } else if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            Err(Stop::Timeout)
        } else {
            Ok(())
        }
    }

    /// Waits for `work` only as long as these limits allow.
    pub(crate) fn in_time<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T, Stop> + Send + 'static,
    ) -> Result<T, Stop> {
        if self.deadline.is_none() {
            return work().and_then(|done| self.check().map(|()| done));
        }
        // A thread cannot be killed, so one that overruns is left behind.
        let (sender, receiver) = mpsc::channel();
        let thread = std::thread::Builder::new().stack_size(STACK_SIZE);
        thread.spawn(move || drop(sender.send(work()))).map_err(Stop::from_io)?;
        loop {
            match (receiver.recv_timeout(TICK), self.check()) {
                (Ok(result), allowed) => return allowed.and(result),
                (Err(RecvTimeoutError::Disconnected), _) => {
                    return Err(Stop::Error("the tool's thread ended".to_owned()));
                }
                (Err(RecvTimeoutError::Timeout), Ok(())) => {}
                (Err(RecvTimeoutError::Timeout), Err(stop)) => {
                    // Two more ticks let a tool that has spawned a program kill it.
                    let _ = receiver.recv_timeout(2 * TICK);
                    return Err(stop);
                }
            }
        }
    }
}
