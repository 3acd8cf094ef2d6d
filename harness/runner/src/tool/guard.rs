//! Keeps a tool's panic or endless loop from taking the run with it.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Once};

use super::{Call, Output, Tool};
use crate::process::{Limits, TICK};
use crate::shell::Stop;

/// Compilers recurse deeply. Pages that are never touched cost nothing.
pub(crate) const STACK_SIZE: usize = 64 << 20;

thread_local! {
    /// While a tool runs on this thread, where its panic message goes.
    static PANIC: RefCell<Option<String>> = const { RefCell::new(None) };
}

pub(crate) fn run_guarded(tool: Arc<dyn Tool>, call: Call) -> Result<Output, Stop> {
    in_time(&call.limits.clone(), move || run_caught(&*tool, &call))
}

/// Waits for `work` only as long as the limits allow.
pub(crate) fn in_time<T: Send + 'static>(
    limits: &Limits,
    work: impl FnOnce() -> Result<T, Stop> + Send + 'static,
) -> Result<T, Stop> {
    if limits.deadline.is_none() {
        return work().and_then(|done| limits.check().map(|()| done));
    }
    // A thread cannot be killed, so one that overruns is left behind.
    let (sender, receiver) = mpsc::channel();
    let thread = std::thread::Builder::new().stack_size(STACK_SIZE);
    thread.spawn(move || drop(sender.send(work()))).map_err(Stop::from_io)?;
    loop {
        match (receiver.recv_timeout(TICK), limits.check()) {
            (Ok(result), in_time) => return in_time.and(result),
            (Err(RecvTimeoutError::Disconnected), _) => return Err(Stop::Error("the tool's thread ended".to_owned())),
            (Err(RecvTimeoutError::Timeout), Ok(())) => {}
            (Err(RecvTimeoutError::Timeout), Err(stop)) => {
                // Two more ticks let a tool that has spawned a program kill it.
                let _ = receiver.recv_timeout(2 * TICK);
                return Err(stop);
            }
        }
    }
}

fn run_caught(tool: &dyn Tool, call: &Call) -> Result<Output, Stop> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if PANIC.with_borrow_mut(|slot| slot.as_mut().map(|message| *message = info.to_string())).is_none() {
                previous(info);
            }
        }));
    });
    // A tool that uses rayon may pick up another RUN line while it waits, so calls can nest.
    let outer = PANIC.replace(Some(String::new()));
    let result = panic::catch_unwind(AssertUnwindSafe(|| tool.run(call)));
    let message = PANIC.replace(outer).filter(|message| !message.is_empty());
    match result {
        Ok(result) => result.map_err(Stop::Unsupported),
        Err(_) => Err(Stop::Error(format!("{} {}", call.program, message.as_deref().unwrap_or("panicked")))),
    }
}
