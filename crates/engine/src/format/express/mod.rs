//! Express: `name = Component(arguments)`, the official compact format.

mod grammar;
mod print;
mod read;
mod sniff;
mod syntax;

pub(super) use self::grammar::grammar;
pub(super) use self::print::print;
pub(super) use self::read::Reader;
pub(super) use self::sniff::starts_block;
pub(super) use self::syntax::{SYNTAX, parameter, signature};
