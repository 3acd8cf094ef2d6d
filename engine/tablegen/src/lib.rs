//! The TableGen language, pattern type inference and selector tables.
//!
//! A [`Loader`] evaluates `.td` files into [`Records`], which back ends read through [`Record`] and [`Value`].
//!
//! ```
//! use litdiff_tablegen::Loader;
//!
//! let text = "class Reg<int n> { int Number = n; }  foreach i = 0...3 in def R#i : Reg<i>;";
//! let records = Loader::new().load_text("regs.td", text)?;
//! let last = records.derived_from("Reg").last().unwrap();
//! assert_eq!((last.name(), last.int("Number")?), ("R3", 3));
//! # Ok::<(), litdiff_tablegen::Error>(())
//! ```

mod error;
mod eval;
mod lex;
mod limits;
mod loader;
mod output;
mod parse;
mod records;
pub mod select;
mod source;
mod store;
mod value;

pub use error::{Error, Note};
pub use loader::Loader;
pub use records::{Record, Records};
pub use source::Location;
pub use value::{Bits, Dag, DagArg, List, Unresolved, Value};
