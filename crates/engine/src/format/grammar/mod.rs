//! Decoding grammars, which keep a model from writing a component that its catalog does not allow.

mod notation;
mod values;

use std::fmt;
use std::str::FromStr;

pub(super) use self::notation::{Rule, Rules, any, seq};
pub(super) use self::values::Values;
use super::{Format, express, outline};
use crate::Catalogs;

/// The language that a grammar is written in.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Notation {
    /// For llama.cpp and XGrammar.
    #[default]
    Gbnf,
    /// For llguidance, and the providers that use it.
    Lark,
}

/// What a reply may do.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Turn {
    /// Make a screen.
    #[default]
    First,
    /// Make a screen, or change the one that is there.
    Later,
}

/// A grammar for one block, with no prose around it. Express and Outline have one.
///
/// It holds a model to names, options, types and required properties. Children are written in place,
/// so none can be missing, and a first screen starts with plain text, so it is never blank. Patterns, and bounds inside records, are left to the compiler.
pub fn grammar(catalogs: &Catalogs, format: Format, notation: Notation, turn: Turn) -> Option<String> {
    let rules = match format {
        Format::Express => express::grammar(catalogs, turn),
        Format::Outline => outline::grammar(catalogs, turn),
        _ => return None,
    };
    Some(rules.write(notation))
}

impl Notation {
    /// Every notation.
    pub const ALL: &[Self] = &[Self::Gbnf, Self::Lark];
}

impl FromStr for Notation {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name {
            "gbnf" => Ok(Self::Gbnf),
            "lark" => Ok(Self::Lark),
            _ => Err(format!("`{name}` is not a notation; use gbnf or lark")),
        }
    }
}

impl fmt::Display for Notation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Gbnf { "gbnf" } else { "lark" })
    }
}
