//! Parses and matches FileCheck directives, with the verdicts of FileCheck 22.
//!
//! ```
//! use check_prefixes::{CheckFile, Options};
//!
//! let source = b"; CHECK: mov [[REG:r[0-9]+]], 1\n; CHECK-NEXT: push [[REG]]\n";
//! let checks = CheckFile::parse("push.ll", source, &Options::default())?;
//!
//! assert!(checks.check("<stdin>", b"mov r4, 1\npush r4\n").passed());
//!
//! let report = checks.check("<stdin>", b"mov r4, 1\npush r5\n");
//! assert!(report.to_string().starts_with("push.ll:2:15: error: CHECK-NEXT: expected string not found"));
//! # Ok::<(), check_prefixes::Error>(())
//! ```
//!
//! [`Command`] is FileCheck's command line on top of that, and [`lint`] finds checks that check nothing.

mod command;
mod defines;
mod diagnostic;
mod directive;
mod expression;
mod file;
mod format;
mod lint;
mod matcher;
mod options;
mod pattern;
mod regex;
mod report;
mod text;
mod variables;

pub use command::{Command, Exit, UsageError};
pub use diagnostic::{Diagnostic, Error, Location};
pub use file::CheckFile;
pub use lint::{Finding, Rule, lint};
pub use options::{Options, Verbosity};
pub use report::{Dump, DumpFilter, Report, Style};
