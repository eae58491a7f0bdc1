//! Direct JSON: the protocol's own messages, in any dialect, as a model writes them.

mod component;
pub(super) mod parse;
mod print;
mod read;
mod syntax;

pub(super) use self::print::print;
pub(super) use self::read::Reader;
pub(super) use self::syntax::{SYNTAX, signature, starts_block};
