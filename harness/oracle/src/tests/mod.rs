//! The interpreter against values worked out from the language reference.

mod arithmetic;
mod inputs;
mod semantics;

use litdiff_ir::{DataLayout, Layouts, Module};

use crate::case::{Expected, attempt};
use crate::contract::{Launch, Setup, Space, Trial};
use crate::inputs::Recipe;
use crate::scene::{Context, Scene};
use crate::{Options, search};

/// Calls `test` with the module's `@f`, as a kernel of four items on a machine that knows no symbols.
fn in_scene<T>(triple: &str, text: &str, test: impl FnOnce(&Scene<'_>) -> T) -> T {
    let module = Module::read(text).unwrap_or_else(|error| panic!("{}", error.render("test", text)));
    let layouts = Layouts::new(DataLayout::for_triple(triple).unwrap(), &module.types);
    let context = Context::new(&module, &layouts, &[]);
    let spaces = vec![Space { buffers: 1 << 32..2 << 32, ..Space::default() }];
    let setup =
        Setup { spaces, launch: Launch { size: [4, 1, 1], ..Launch::default() }, kernel: true, ..Setup::default() };
    test(&Scene::new(&context, module.find_global("f").unwrap(), setup).unwrap())
}

/// The lanes that the last item of `@f` returns, or why it does not.
fn run(triple: &str, text: &str, whole_group: bool) -> String {
    in_scene(triple, text, |scene| match attempt(scene, Recipe { whole_group, ..Recipe::default() }, 10_000, &mut 0) {
        Ok((_, expected)) => {
            expected.items.last().unwrap().result.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ")
        }
        Err(stop) => stop.to_string().replace("no defined input found", "undefined"),
    })
}

fn cases(text: &str) -> Vec<(Trial, Expected)> {
    in_scene("x86_64", text, |scene| search::search(scene, &Options::default()).unwrap())
}

/// Each line is `TYPE : INSTRUCTION; ... => EXPECTED`, where the last instruction gives the result.
fn check(triple: &str, table: &str) {
    let mut wrong = String::new();
    for line in table.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let ((ty, code), expected) =
            line.split_once(" => ").map(|(left, right)| (left.split_once(" : ").unwrap(), right)).unwrap();
        let (before, last) = code.rsplit_once("; ").unwrap_or(("", code));
        let library = "declare i32 @memcmp(ptr, ptr, i64)\n@text = constant [4 x i8] c\"abac\"\n";
        let text = format!(
            "{library}define {ty} @f() {{\n{}\n%result = {last}\nret {ty} %result\n}}",
            before.replace("; ", "\n")
        );
        let found = run(triple, &text, false);
        if found != expected {
            wrong += &format!("{line}\n    but gives {found}\n");
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}
