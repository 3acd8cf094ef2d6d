//! Keeps a tool's panic or endless loop from taking the run with it.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Once};

use super::{Call, Output, Tool};
use crate::process::TICK;
use crate::shell::Stop;

/// Compilers recurse deeply. Pages that are never touched cost nothing.
pub(crate) const STACK_SIZE: usize = 64 << 20;

thread_local! {
    /// While a tool runs on this thread, where its panic message goes.
    static PANIC: RefCell<Option<String>> = const { RefCell::new(None) };
}

pub(crate) fn run_guarded(tool: Arc<dyn Tool>, call: Call) -> Result<Output, Stop> {
    let limits = call.limits.clone();
    if limits.deadline.is_none() {
        return run_caught(&*tool, &call).and_then(|output| limits.check().map(|()| output));
    }
    // A thread cannot be killed, so one that overruns is left behind.
    let (sender, receiver) = mpsc::channel();
    let thread = std::thread::Builder::new().stack_size(STACK_SIZE);
    thread.spawn(move || drop(sender.send(run_caught(&*tool, &call)))).map_err(Stop::from_io)?;
    let mut overdue = false;
    loop {
        match receiver.recv_timeout(TICK) {
            Ok(result) => return limits.check().and(result),
            Err(RecvTimeoutError::Disconnected) => return Err(Stop::Error("the tool's thread ended".to_owned())),
            // Two more ticks let a tool that has spawned a program kill it.
            Err(RecvTimeoutError::Timeout) if overdue => {
                let _ = receiver.recv_timeout(TICK);
                return limits.check().map(|()| Output::default());
            }
            Err(RecvTimeoutError::Timeout) => overdue = limits.check().is_err(),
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
