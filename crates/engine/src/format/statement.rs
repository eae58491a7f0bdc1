//! What every format reads into and prints from.

use serde_json::{Number, Value};

use crate::{Name, limits};

/// The call that names the surface for the statements after it.
pub(crate) const SURFACE: &str = "surface";
/// The surface of a block that names none.
pub(crate) const DEFAULT_SURFACE: &str = "main";
/// The call that closes a surface.
pub(crate) const DELETE_SURFACE: &str = "deleteSurface";
/// The call that makes an action send an event: `Event(name, context, userMessage)`.
pub(crate) const EVENT: &str = "Event";
/// The call that repeats a child for each item of a list: `_template(path, child)`.
pub(crate) const TEMPLATE: &str = "_template";

/// The function that fills `${…}` into a string.
pub(crate) const FORMAT_STRING: &str = "formatString";

/// What a value that was not written counts towards the limit on expansion, besides its text.
pub(crate) const VALUE_BYTES: usize = 64;

/// Unfinished text is shown once it has this many bytes, and then survives a reply that is cut off.
pub(crate) const GROWING_TEXT: usize = 24;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Statement {
    /// Where it starts in the reply.
    pub at: usize,
    /// How much text it took, as a measure of the work in it.
    pub length: usize,
    pub target: Target,
    pub value: Expr,
    pub integrity: Integrity,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Target {
    /// A component's id, or a variable.
    Name(Name),
    /// A path in the data model.
    Data(Name),
    /// The value is a command: a surface call, or a function for the renderer to run.
    Nothing,
}

/// Only the actions of a whole statement go live.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Integrity {
    Whole,
    /// Some of it could not be read, or a bracket or quote had to be guessed.
    Damaged,
    /// Its end has not been written.
    Unfinished,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Expr {
    pub at: usize,
    /// Whether its closing quote or bracket has yet to come.
    pub open: bool,
    pub kind: Kind,
}

#[derive(Debug, Clone, PartialEq)]
// As for a token, an aligned payload makes each move cheap.
#[repr(usize)]
pub(crate) enum Kind {
    Null,
    Boolean(bool),
    Number(Number),
    Text(Name),
    /// A binding.
    Path(Name),
    /// A component's id, or a variable.
    Name(Name),
    List(Vec<Expr>),
    /// Every item has a key.
    Map(Vec<Item>),
    /// A component or a function.
    Call(Name, Vec<Item>),
    /// A call as a validation rule. Without a name, the first item is the condition itself.
    Check(Name, Vec<Item>),
    /// Values with `+` between them.
    Join(Vec<Expr>),
    /// A string with `${…}` in it: text in the syntax of `formatString`, and calls to write into it.
    Template(Vec<Expr>),
    /// `_`, which leaves a positional argument out.
    Skip,
    /// Text that could not be read, and has been reported.
    Broken,
}

/// An argument, or an entry of a map.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Item {
    pub key: Option<Name>,
    pub value: Expr,
}

impl Kind {
    pub fn at(self, at: usize) -> Expr {
        Expr { at, open: false, kind: self }
    }

    /// What it counts towards the limit on expansion, without its parts.
    pub fn bytes(&self) -> usize {
        VALUE_BYTES
            + match self {
                Self::Text(text) | Self::Path(text) | Self::Name(text) => text.len(),
                Self::Map(items) => items.iter().flat_map(|item| &item.key).map(Name::len).sum(),
                _ => 0,
            }
    }

    /// What a bare word stands for.
    pub fn word(word: Name) -> Self {
        match word.as_str() {
            "true" => Self::Boolean(true),
            "false" => Self::Boolean(false),
            "null" => Self::Null,
            "_" => Self::Skip,
            _ => Self::Name(word),
        }
    }
}

impl Item {
    pub fn positional(value: Expr) -> Self {
        Self { key: None, value }
    }

    pub fn named(key: &str, value: Expr) -> Self {
        Self { key: Some(key.into()), value }
    }
}

impl Expr {
    /// The offset of an expression that is not in the current reply.
    pub const NOWHERE: usize = usize::MAX;

    /// Plain JSON as literals.
    pub fn from_json(value: &Value) -> Self {
        let kind = match value {
            Value::Null => Kind::Null,
            Value::Bool(value) => Kind::Boolean(*value),
            Value::Number(number) => Kind::Number(number.clone()),
            Value::String(text) => Kind::Text(text.into()),
            Value::Array(items) => Kind::List(items.iter().map(Self::from_json).collect()),
            Value::Object(fields) => Kind::Map(
                fields.iter().map(|(key, value)| Item::named(key, Self::from_json(value))).collect(),
            ),
        };
        kind.at(Self::NOWHERE)
    }

    /// Its literals, two levels deep, which is enough to tell the alternatives of a union apart.
    pub fn outline(&self) -> Value {
        let flat = |expr: &Self| match &expr.kind {
            Kind::Boolean(value) => Value::from(*value),
            Kind::Number(number) => number.clone().into(),
            Kind::Text(text) | Kind::Name(text) => text.as_str().into(),
            Kind::List(_) => Value::Array(Vec::new()),
            _ => Value::Null,
        };
        match &self.kind {
            Kind::Map(items) => {
                items.iter().filter_map(|item| Some((item.key.as_deref()?, flat(&item.value)))).collect()
            }
            _ => flat(self),
        }
    }

    /// The id that a call gives itself with `id="…"`.
    pub fn given_id(&self) -> Option<&Name> {
        let Kind::Call(_, items) = &self.kind else { return None };
        match &items.iter().find(|item| item.key.as_deref() == Some("id"))?.value {
            Self { open: false, kind: Kind::Text(id), .. } if (1..=limits::ID_BYTES).contains(&id.len()) => {
                Some(id)
            }
            _ => None,
        }
    }

    /// The first expression in it, itself included, for which `test` holds.
    pub fn find(&self, test: &impl Fn(&Kind) -> bool) -> Option<&Self> {
        if test(&self.kind) { Some(self) } else { self.parts().find_map(|part| part.find(test)) }
    }

    /// What it counts towards the limit on expansion, with all in it.
    pub fn bytes(&self) -> usize {
        self.kind.bytes() + self.parts().map(Self::bytes).sum::<usize>()
    }

    /// Gives it, and all in it, the offset `at`.
    pub fn move_to(&mut self, at: usize) {
        self.at = at;
        self.parts_mut().for_each(|part| part.move_to(at));
    }

    /// Calls `visit` on it and on all in it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        self.parts().for_each(|part| part.walk(visit));
    }

    /// The expressions directly in it.
    pub fn parts(&self) -> impl Iterator<Item = &Self> {
        let (parts, items): (&[_], &[_]) = match &self.kind {
            Kind::List(parts) | Kind::Join(parts) | Kind::Template(parts) => (parts, &[]),
            Kind::Map(items) | Kind::Call(_, items) | Kind::Check(_, items) => (&[], items),
            _ => (&[], &[]),
        };
        parts.iter().chain(items.iter().map(|item| &item.value))
    }

    /// As [`Expr::parts`].
    pub fn parts_mut(&mut self) -> impl Iterator<Item = &mut Self> {
        let (parts, items): (&mut [_], &mut [_]) = match &mut self.kind {
            Kind::List(parts) | Kind::Join(parts) | Kind::Template(parts) => (parts, &mut []),
            Kind::Map(items) | Kind::Call(_, items) | Kind::Check(_, items) => (&mut [], items),
            _ => (&mut [], &mut []),
        };
        parts.iter_mut().chain(items.iter_mut().map(|item| &mut item.value))
    }
}
