//! The search for a smaller module.
//!
//! Starting a compiler, an assembler and a machine costs far more than one small function does. So many edited copies of
//! a function are tried side by side in one module, and the smallest that shows the symptom is then confirmed alone.

use std::collections::HashSet;

use litdiff_ir::{Function, Global, GlobalId, GlobalKind, Linkage, Module};
use litdiff_runner::quote;
use rayon::prelude::*;

use super::edits::{self, Edit};
use super::{Subject, Symptom, tidy};
use crate::ir;

/// The most copies in one module, and the instructions after which no more are added.
const BATCH: usize = 32;
const BATCH_INSTRUCTIONS: usize = 3000;

pub(crate) struct Reduced {
    pub(crate) module: Module,
    /// The module as a test, with its RUN line.
    pub(crate) test: String,
    pub(crate) instructions: usize,
}

struct Search<'a, F> {
    subject: &'a Subject<'a>,
    symptom: &'a Symptom,
    /// The function that shows the symptom. A crash has none.
    focus: Vec<String>,
    best: Reduced,
    tried: HashSet<String>,
    on_progress: F,
}

fn defined(module: &Module) -> Vec<GlobalId> {
    ir::definitions(module).map(|(id, ..)| id).collect()
}

/// `None` if the module does not show the symptom. `on_progress` sees the start and each improvement.
pub(crate) fn shrink(
    mut module: Module,
    subject: &Subject<'_>,
    symptom: &Symptom,
    mut on_progress: impl FnMut(&Reduced) -> Result<(), String>,
) -> Result<Option<Reduced>, String> {
    if !matches!(symptom, Symptom::Crash(_)) {
        ir::name_numbered_functions(&mut module);
    }
    let names: Vec<_> = defined(&module).into_iter().map(|id| module.globals[id].name.clone()).collect();
    let size = |&(index, _): &(usize, String)| {
        Some(tidy::size(&module, module.globals[module.find_global(names.get(index)?)?].as_function()?))
    };
    let Some((index, seen)) = symptom.find(subject, &module, &names).into_iter().flatten().min_by_key(size) else {
        return Ok(None);
    };
    let focus = if matches!(symptom, Symptom::Crash(_)) { Vec::new() } else { vec![names[index].clone()] };
    let best = Reduced::new(module, subject, &seen);
    on_progress(&best)?;
    let mut search = Search { subject, symptom, focus, best, tried: HashSet::new(), on_progress };
    loop {
        let mut has_shrunk = search.remove_functions()?;
        for name in defined(&search.best.module)
            .into_iter()
            .map(|id| search.best.module.globals[id].name.clone())
            .collect::<Vec<_>>()
        {
            for list in edits::LISTS {
                has_shrunk |= search.edit(&name, list)?;
            }
        }
        if !has_shrunk {
            search.remove_details()?;
            return Ok(Some(search.best));
        }
    }
}

impl Reduced {
    pub(crate) fn new(module: Module, subject: &Subject<'_>, seen: &str) -> Reduced {
        let functions = module.functions().flat_map(|(.., function)| function.blocks.values());
        let instructions = functions.map(|block| block.insts.len()).sum();
        let flags: String =
            subject.flags.words.iter().map(|word| format!("{} ", quote(word).replace('%', "%%"))).collect();
        let remark = format!("With --llc={}, {seen}", subject.llc).replace(['\n', '\r'], " ");
        let test = format!("; RUN: llc {flags}< %s\n; {remark}\n\n{}", module.to_string().trim_start());
        Reduced { module, test, instructions }
    }
}

impl<F: FnMut(&Reduced) -> Result<(), String>> Search<'_, F> {
    /// Takes the first of these that shows the symptom.
    fn accept(&mut self, modules: impl ParallelIterator<Item = Module>) -> Result<bool, String> {
        let (subject, symptom, focus) = (self.subject, self.symptom, &self.focus);
        let confirm = |module: Module| {
            let module = tidy::without_unused_globals(&module)?;
            let (_, seen) = symptom.find(subject, &module, focus)?.pop()?;
            Some(Reduced::new(module, subject, &seen))
        };
        let Some(better) = modules.find_map_first(confirm) else { return Ok(false) };
        self.best = better;
        (self.on_progress)(&self.best).map(|()| true)
    }

    /// Turns definitions into declarations: all at once, then in ever smaller groups.
    fn remove_functions(&mut self) -> Result<bool, String> {
        let (mut group, mut start, mut has_shrunk) = (usize::MAX, 0, false);
        loop {
            let mut others = defined(&self.best.module);
            others.retain(|&id| !self.focus.contains(&self.best.module.globals[id].name));
            group = group.min(others.len());
            if start >= others.len() {
                (group, start) = (group / 2, 0);
            }
            if group == 0 {
                return Ok(has_shrunk);
            }
            let mut module = self.best.module.clone();
            others.iter().skip(start).take(group).for_each(|&id| _ = ir::remove_body(&mut module, id));
            match self.accept(rayon::iter::once(module))? {
                true => has_shrunk = true,
                false => start += group,
            }
        }
    }

    /// Drops what the module says about itself, one part at a time.
    fn remove_details(&mut self) -> Result<(), String> {
        let removals: [fn(&mut Module); 4] = [
            |module| module.source_filename = None,
            |module| module.named_metadata.clear(),
            |module| module.inline_asm.clear(),
            |module| module.data_layout = None,
        ];
        for remove in removals {
            let mut module = self.best.module.clone();
            remove(&mut module);
            if module.to_string() != self.best.module.to_string() {
                self.accept(rayon::iter::once(module))?;
            }
        }
        Ok(())
    }

    /// Goes once through one list of edits of one function.
    fn edit(&mut self, name: &str, list: fn(&Module, &Function) -> Vec<Edit>) -> Result<bool, String> {
        let (mut position, mut has_shrunk) = (0, false);
        loop {
            let mut module = self.best.module.clone();
            let Some(id) = module.find_global(name) else { return Ok(has_shrunk) };
            let Some(original) = module.globals[id].as_function().cloned() else { return Ok(has_shrunk) };
            let (edits, limit) = (list(&module, &original), tidy::size(&module, &original));
            let (mut copies, mut next, mut total) = (Vec::new(), position, 0);
            while next < edits.len() && copies.len() < BATCH && total < BATCH_INSTRUCTIONS {
                if let Some(copy) = edits[next].apply(&mut module, &original)
                    && tidy::size(&module, &copy) < limit
                    && let Some(text) = with_function(&mut module, id, &copy, |module| {
                        module.verify().is_ok().then(|| module.to_string())
                    })
                    && self.tried.insert(text)
                {
                    total += tidy::size(&module, &copy)[0];
                    copies.push(copy);
                }
                next += 1;
            }
            if copies.is_empty() {
                return Ok(has_shrunk);
            }
            copies.sort_by_key(|copy| tidy::size(&module, copy));
            let alone = |copy: Function| with_function(&mut module.clone(), id, &copy, Module::clone);
            let promising = self.promising(&module, id, copies);
            if self.accept(promising.into_par_iter().map(alone))? {
                has_shrunk = true;
            } else {
                position = next;
            }
        }
    }

    /// Those of the copies that show the symptom side by side, or all if that cannot tell.
    fn promising(&self, module: &Module, id: GlobalId, copies: Vec<Function>) -> Vec<Function> {
        if !self.focus.contains(&module.globals[id].name) {
            return copies;
        }
        let mut all = module.clone();
        let names: Vec<_> = (0..copies.len()).map(|index| format!("litdiff_copy_{index}")).collect();
        for (name, copy) in names.iter().zip(&copies) {
            let kind = GlobalKind::Function(Box::new(copy.clone()));
            all.globals.push(Global {
                name: name.clone(),
                kind,
                linkage: Linkage::External,
                comdat: None,
                ..module.globals[id].clone()
            });
        }
        let Some(found) = self.symptom.find(self.subject, &all, &names) else { return copies };
        found.into_iter().map(|(index, _)| copies[index].clone()).collect()
    }
}

/// Looks at the module with another body for one function.
fn with_function<T>(module: &mut Module, id: GlobalId, function: &Function, look: impl FnOnce(&Module) -> T) -> T {
    let old = std::mem::replace(&mut module.globals[id].kind, GlobalKind::Function(Box::new(function.clone())));
    let result = look(module);
    module.globals[id].kind = old;
    result
}
