//! What a back end provides for a whole module.

use litdiff_ir as ir;

use crate::print::{DataPrinter, Syntax, string_literal};
use crate::{Source, Target, Unsupported};

/// An architecture with the triple, processor and features that the user asked for.
pub trait Backend: Sync {
    /// The target for one function, whose attributes may name another processor or other features.
    fn target<'a>(&'a self, source: Source<'a>) -> Result<Box<dyn Target + 'a>, Unsupported>;

    fn syntax(&self) -> &'static Syntax {
        &Syntax::COMMON
    }

    /// Writes sections that describe the whole module, before all else.
    fn print_notes(&self, _module: &ir::Module, _out: &mut String) {}

    /// The name of each global, if the assembler does not take ELF's.
    fn symbol_names(&self, _module: &ir::Module) -> Option<Vec<String>> {
        None
    }

    /// Writes the variables before the functions, if they are no ELF directives that follow them.
    fn print_globals(&self, _data: &mut DataPrinter<'_>) -> Option<Result<(), (ir::GlobalId, Unsupported)>> {
        None
    }

    /// Writes what comes before the first function.
    fn print_header(&self, module: &ir::Module, out: &mut String) {
        let name = module.source_filename.as_deref().map_or("<stdin>", |path| path.rsplit('/').next().unwrap_or(path));
        out.push_str(&format!("\t.file\t{}\n\t.text\n", string_literal(name.as_bytes())));
    }

    /// Writes what comes after the last variable.
    fn print_footer(&self, out: &mut String) {
        out.push_str("\t.section\t\".note.GNU-stack\",\"\",@progbits\n");
    }
}
