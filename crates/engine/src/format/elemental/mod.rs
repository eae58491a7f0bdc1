//! Elemental: `<ui-component key="value">`, the official markup format.

mod expression;
mod markup;
mod names;
mod print;
mod read;
mod script;
mod syntax;

pub(super) use self::print::print;
pub(super) use self::read::Reader;
pub(super) use self::syntax::{SYNTAX, signature, starts_block};
