//! An alias must lead to a function or a variable in the end.

use cranelift_entity::SecondaryMap;

use crate::{ConstId, ConstKind, Error, Global, GlobalKind, Module};

#[derive(Clone, Copy, Default)]
enum State {
    #[default]
    Unseen,
    OnPath,
    Done,
}

fn aliasee(global: &Global) -> Option<ConstId> {
    if let GlobalKind::Alias { aliasee, .. } = global.kind { Some(aliasee) } else { None }
}

/// One walk over the constants that aliases lead to. It keeps its own stack, as a chain of aliases has any length.
pub(super) fn check_cycles(module: &Module) -> Result<(), Error> {
    let mut states = SecondaryMap::<ConstId, State>::new();
    for global in module.globals.values() {
        // Each constant comes again, with `true`, once all that it leads to is done.
        let mut pending = Vec::from_iter(aliasee(global).map(|id| (id, false)));
        while let Some((id, is_leaving)) = pending.pop() {
            match states[id] {
                _ if is_leaving => states[id] = State::Done,
                State::Done => {}
                State::OnPath => return Err(Error::new(global.position, "this alias leads to a cycle of aliases")),
                State::Unseen => {
                    states[id] = State::OnPath;
                    pending.push((id, true));
                    match &module.constants[id].kind {
                        &ConstKind::Global(next) => {
                            pending.extend(aliasee(&module.globals[next]).map(|id| (id, false)))
                        }
                        kind => kind.for_each_part(|part| pending.push((part, false))),
                    }
                }
            }
        }
    }
    Ok(())
}
