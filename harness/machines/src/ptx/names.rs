//! Which of the assembly's names belongs to which global.
//!
//! PTX allows only letters, digits, `_` and `$`. Compilers put `_$_` for other characters, and a number after a name
//! that is taken. llc does so only for local symbols.

use litdiff_ir::{GlobalId, Module};
use rustc_hash::FxHashMap;

use super::image::Image;
use crate::symbols;

pub(super) const ESCAPE: &str = "_$_";

/// The name of each global that the assembly has. `None` is for globals that come to be spelled alike, as there is no
/// telling which got a number.
pub(super) fn resolve(module: &Module, image: &Image<'_>) -> FxHashMap<GlobalId, Option<String>> {
    let exists = |name: &String| image.variable(name).is_some() || image.function(name).is_some();
    let find = |(id, name): (GlobalId, String)| {
        let own = &module.globals[id].name;
        let escaped = own.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '$', ESCAPE);
        // The engine puts the escape before a leading digit and before `WARP_SZ`.
        let is_reserved = own.starts_with(|c: char| c.is_ascii_digit()) || own == "WARP_SZ";
        let prefixed = is_reserved.then(|| format!("{ESCAPE}{escaped}"));
        Some((id, [name, escaped].into_iter().chain(prefixed).find(exists)?))
    };
    let found: Vec<_> = symbols::names(module).map(|(id, name)| (id, name.into_owned())).filter_map(find).collect();
    let mut claims = FxHashMap::<&str, usize>::default();
    found.iter().for_each(|(_, name)| *claims.entry(name).or_default() += 1);
    // A name that needs no change is never given to another global.
    let is_own = |id: GlobalId, name: &str| claims[name] == 1 || module.globals[id].name == name;
    found.iter().map(|(id, name)| (*id, is_own(*id, name).then(|| name.clone()))).collect()
}
