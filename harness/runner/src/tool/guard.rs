//! Keeps a tool's panic or endless loop from taking the run with it.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Once};

use super::{Call, Output, Tool};
use crate::shell::Stop;

thread_local! {
    /// While a tool runs on this thread, where its panic message goes.
    static PANIC: RefCell<Option<String>> = const { RefCell::new(None) };
}

pub(crate) fn run_guarded(tool: Arc<dyn Tool>, call: Call) -> Result<Output, Stop> {
    call.limits.clone().in_time(move || run_caught(&*tool, &call))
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
