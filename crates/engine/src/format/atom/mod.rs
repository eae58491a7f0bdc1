//! Atom: `(Component :key value children…)`, the official S-expression format.

mod form;
mod print;
mod read;
mod syntax;

pub(super) use self::print::print;
pub(super) use self::read::Reader;
pub(super) use self::syntax::{SYNTAX, signature, starts_block};
