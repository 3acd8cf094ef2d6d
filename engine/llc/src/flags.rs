//! llc's command line. A flag has one dash or two, and its value follows `=` or stands alone.

use std::time::Instant;

use litdiff_codegen::Effort;

use crate::Error;

const HELP: &str = "\
Compile LLVM IR to assembly, as llc does

Usage: litdiff llc [FLAGS] [FILE]

  FILE                    the IR; standard input if absent or -
  -o FILE                 the output; by default FILE with .s, or standard output
  -mtriple=TRIPLE         the target, in place of the module's
  -march=NAME             the architecture, in place of the triple's
  -mcpu=NAME              the processor
  -mattr=+A,-B            its features
  -relocation-model=KIND  static (the default) or pic
  -O1, -O2, -O3           compile all functions, ordinary ones (the default), or none the quick way
  -asm-verbose=false      leave out comments
  -verify-machineinstrs   check each phase's types and the register allocation
  -time-passes            write the time of each phase to standard error
  -print-after-all        dump each function to standard error after each phase

Example:
  litdiff llc -mtriple=amdgcn -mcpu=tahiti kernel.ll -o -
";

/// What llc's arguments say.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Flags {
    /// A path, or `-` for standard input.
    pub input: String,
    output: Option<String>,
    pub(crate) triple: Option<String>,
    pub(crate) arch: Option<String>,
    pub(crate) cpu: String,
    pub(crate) features: Vec<String>,
    pub(crate) effort: Effort,
    pub(crate) is_pic: bool,
    pub(crate) terse: bool,
    pub(crate) verify: bool,
    pub(crate) print_after_all: bool,
    pub(crate) time_passes: bool,
    /// `--help` was given.
    pub help: bool,
    /// When the engine gives up. No flag sets it.
    pub deadline: Option<Instant>,
}

impl Flags {
    /// Reads the arguments that follow the program's name.
    pub fn parse(args: &[String]) -> Result<Flags, Error> {
        let (mut flags, mut inputs) = (Flags::default(), Vec::new());
        let mut args = args.iter();
        while let Some(arg) = args.next() {
            let Some(flag) = arg.strip_prefix("--").or(arg.strip_prefix('-')).filter(|flag| !flag.is_empty()) else {
                inputs.push(arg);
                continue;
            };
            let (name, attached) = flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)));
            let mut value = || {
                let value = attached.map(String::from).or_else(|| args.next().cloned());
                value.ok_or_else(|| Error::Usage(format!("'{arg}' needs a value")))
            };
            let switch = || match attached.map(str::to_ascii_lowercase).as_deref() {
                None | Some("1" | "true") => Ok(true),
                Some("0" | "false") => Ok(false),
                Some(_) => Err(Error::Usage(format!("'{arg}' must be true or false"))),
            };
            match name {
                "o" => flags.output = Some(value()?),
                "mtriple" => flags.triple = Some(value()?),
                "march" => flags.arch = Some(value()?),
                "mcpu" => flags.cpu = value()?,
                "mattr" => flags.features.push(value()?),
                "relocation-model" => {
                    flags.is_pic = match &*value()? {
                        "pic" => true,
                        "static" => false,
                        other => return Err(Error::Unsupported(format!("the relocation model '{other}'"))),
                    }
                }
                "asm-verbose" => flags.terse = !switch()?,
                "verify-machineinstrs" => flags.verify = switch()?,
                "print-after-all" => flags.print_after_all = switch()?,
                "time-passes" => flags.time_passes = switch()?,
                "h" | "help" => flags.help = true,
                "O1" | "O2" | "O3" | "O" => {
                    flags.effort = match attached.unwrap_or(&name[1..]) {
                        "1" => Effort::Least,
                        "2" => Effort::Usual,
                        "3" => Effort::Most,
                        _ => return Err(Error::Unsupported(format!("the flag '{arg}'"))),
                    }
                }
                "filetype" if value()? == "asm" => {}
                _ => return Err(Error::Unsupported(format!("the flag '{arg}'"))),
            }
        }
        flags.input = match inputs[..] {
            [] => "-".into(),
            [input] => input.clone(),
            [_, extra, ..] => return Err(Error::Usage(format!("'{extra}' is a second input file"))),
        };
        Ok(flags)
    }

    /// What messages call the input.
    pub(crate) fn input_name(&self) -> &str {
        if self.input == "-" { "<stdin>" } else { &self.input }
    }

    /// The file to write, or `None` for standard output.
    pub fn output(&self) -> Option<String> {
        let beside_input = || {
            if self.input == "-" {
                "-".into()
            } else {
                format!("{}.s", self.input.strip_suffix(".ll").unwrap_or(&self.input))
            }
        };
        Some(self.output.clone().unwrap_or_else(beside_input)).filter(|path| path != "-")
    }

    /// The text of `--help`.
    pub fn usage() -> &'static str {
        HELP
    }
}
