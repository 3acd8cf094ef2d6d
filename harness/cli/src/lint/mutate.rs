//! `litdiff lint --mutate`: finds wrong programs that a test's checks accept.

use check_prefixes::CheckFile;
use litdiff_oracle::{Options, Verdict};
use litdiff_runner::Test;
use rayon::prelude::*;

use crate::assembly::{Assembly, Dialect, Line};
use crate::run_lines::RunLines;
use crate::verify::Job;
use crate::{Llc, files, ir};

/// Parts of mnemonics that a compiler might mistake for each other. What does not assemble is dropped later.
#[rustfmt::skip]
const CONFUSIONS: [(&str, &str); 21] = [
    ("shr", "sar"), ("lsr", "asr"), ("srl", "sra"), ("lshr", "ashr"), ("movz", "movs"), ("uxt", "sxt"), ("zxt", "sxt"),
    ("umin", "smin"), ("umax", "smax"), ("minu", "mins"), ("maxu", "maxs"), ("udiv", "sdiv"), ("_u32", "_i32"),
    (".u32", ".s32"), ("ubyte", "sbyte"), ("memub", "memb"), ("ldub", "ldsb"), ("ldrb", "ldrsb"),
    ("add", "sub"), ("min", "max"), ("and", "or"),
];

/// Ways to damage an instruction, the subtlest first. The last one removes it.
fn mutants(instruction: &str, dialect: Dialect) -> Vec<String> {
    let splice = |range: std::ops::Range<usize>, new: &str| {
        [&instruction[..range.start], new, &instruction[range.end..]].concat()
    };
    let confuse = |&(one, other): &(&str, &str)| {
        let (from, to) = if instruction.contains(one) { (one, other) } else { (other, one) };
        instruction.find(from).map(|at| splice(at..at + from.len(), to))
    };
    let number = regex!(r"[ #$,(+-](\d{1,15})\b").captures(instruction).and_then(|found| found.get(1));
    let off_by_one =
        number.and_then(|number| Some(splice(number.range(), &(number.as_str().parse::<u64>().ok()? + 1).to_string())));
    let registers: Vec<_> = dialect.registers().find_iter(instruction).collect();
    let swapped =
        registers.last_chunk().filter(|[first, second]| first.as_str() != second.as_str()).map(|[first, second]| {
            splice(
                first.start()..second.end(),
                &[second.as_str(), &instruction[first.end()..second.start()], first.as_str()].concat(),
            )
        });
    CONFUSIONS.iter().filter_map(confuse).chain(off_by_one).chain(swapped).chain([String::new()]).collect()
}

/// One message for each instruction that can be made wrong unnoticed, and warnings about what could not be tried.
pub(super) fn survivors(test: &Test, llc: &Llc) -> Result<(Vec<String>, Vec<String>), String> {
    let (path, source) = &files::read_test(test)?;
    let (mut found, mut warnings) = (Vec::new(), Vec::new());
    for (compilation, check_options) in RunLines::read(test, source)?.checked() {
        let (title, flags, module) = (compilation.title(path), &compilation.flags, ir::read(path, source)?);
        let text =
            llc.compile(flags, source).map_err(|rejection| format!("{title} fails: {}", rejection.headline()))?;
        let checks = CheckFile::parse(path, source, check_options).map_err(|error| error.to_string())?;
        let passes = |assembly: &str| checks.check("", assembly.as_bytes()).passed();
        if !passes(&text) {
            return Err(format!("{title}: the checks fail on the code as it is"));
        }
        let execute = |assembly: &str, functions: Vec<String>| {
            let mut options = Options::default();
            (options.functions, options.minimized) = (functions, 0);
            Job { path, source, llc, flags, options: &options, assembly: Some(assembly) }
                .run()
                .map(|verified| verified.functions)
        };
        let (assembly, dialect) = (Assembly::new(&text), Dialect::of(flags.target(&module).arch()));
        let mut places = Vec::new();
        for (name, verdict) in execute(&text, Vec::new())? {
            match verdict {
                Verdict::Agree { .. } => {
                    places.extend(assembly.body(&name).into_iter().flatten().map(|index| (name.clone(), index)))
                }
                Verdict::Mismatch(_) => warnings.push(format!("{title}: @{name} is wrong as it is")),
                Verdict::Skipped(skip) => warnings.push(format!("{title}: @{name} was not executed: {skip}")),
            }
        }
        let damage = |(name, index): &(String, usize)| {
            let (line, lines) = (assembly.lines[*index], &assembly.lines);
            let Line::Instruction(instruction) = dialect.line(line) else { return None };
            let mutant = mutants(&instruction, dialect).into_iter().find(|mutant| {
                let new = format!(
                    "{}{mutant} {}",
                    &line[..line.len() - line.trim_start().len()],
                    &line[dialect.comment_start(line)..]
                );
                let damaged = [&lines[..*index], &[new.trim_end()], &lines[index + 1..], &[""]].concat().join("\n");
                passes(&damaged)
                    && matches!(execute(&damaged, vec![name.clone()]).as_deref(), Ok([(_, Verdict::Mismatch(_))]))
            })?;
            let change = if mutant.is_empty() {
                format!("without `{instruction}`")
            } else {
                format!("with `{mutant}` for `{instruction}`")
            };
            let line = module.find_global(name).map_or(1, |id| module.globals[id].position.line);
            let run_line = compilation.line.unwrap_or_default();
            Some(format!(
                "{path}:{line}: warning: the checks of RUN line {run_line} accept @{name} {change}, which is wrong [mutant]"
            ))
        };
        found.par_extend(places.par_iter().filter_map(damage));
    }
    Ok((found, warnings))
}
