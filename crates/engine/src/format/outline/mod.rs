//! Outline: one component a line, children indented under it. It needs no ids and skips no slots.
//!
//! A line is read into terms, terms into an element by the catalog's shapes, and elements into a tree
//! by their indentation. An element becomes a statement when the last line under it has been read.

mod build;
mod context;
mod edit;
mod element;
mod grammar;
mod line;
mod print;
mod read;
mod slots;
mod syntax;
mod table;
mod text;
mod tree;

pub(super) use self::grammar::grammar;
pub(super) use self::print::print;
pub(super) use self::read::{Reader, starts_block};
pub(super) use self::syntax::{SYNTAX, signature};

/// Repeats what follows it for each item of a list.
const FOR: &str = "for";
/// The short word for `sendDataModel` on a `surface` line.
const SYNC: &str = "sync";
