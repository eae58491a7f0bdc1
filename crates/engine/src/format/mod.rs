//! The languages in which a model writes an interface.
//!
//! A format only reads text into statements, prints statements as text, and states its syntax for the
//! prompt. What the statements mean is the business of [`crate::compile`].

mod atom;
mod brackets;
mod decompile;
mod elemental;
mod express;
pub(crate) mod grammar;
mod json;
mod lexer;
pub(crate) mod lift;
mod nest;
mod outline;
mod pace;
mod prose;
mod spelling;
mod statement;
mod string;
mod tag;
mod tree;

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

pub use self::decompile::{Decompiled, decompile, decompile_with_ids};
pub(crate) use self::lexer::parse_number;
pub(crate) use self::pace::Pace;
pub(crate) use self::prose::{Opening, Prose};
pub(crate) use self::statement::*;
use crate::catalog::Property;
use crate::diagnostic::Code;
use crate::{Catalogs, Diagnostic, Name, limits};

/// A language for writing A2UI.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// `name = Component(arguments)`, between `<a2ui>` and `</a2ui>`.
    #[default]
    Express,
    /// An indented tree between `<ui>` and `</ui>`, in about half the tokens.
    Outline,
    /// The protocol's own messages, between `<a2ui-json>` and `</a2ui-json>`.
    Json,
    /// `(Component :key value children…)`, between `<a2ui>` and `</a2ui>`.
    Atom,
    /// `<ui-component key="value">`, between `<a2ui>` and `</a2ui>`.
    Elemental,
}

impl Format {
    /// Every format.
    pub const ALL: &[Self] = &[Self::Express, Self::Outline, Self::Json, Self::Atom, Self::Elemental];

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Express => "express",
            Self::Outline => "outline",
            Self::Json => "json",
            Self::Atom => "atom",
            Self::Elemental => "elemental",
        }
    }

    /// The name of the tag around its blocks.
    pub fn tag(self) -> &'static str {
        match self {
            Self::Express | Self::Atom | Self::Elemental => "a2ui",
            Self::Outline => "ui",
            Self::Json => "a2ui-json",
        }
    }

    /// Whether `text` opens a block of any format. A tag after a quote on its line is only part of a string.
    pub fn tagged(text: &str) -> bool {
        text.lines().any(|line| {
            let unquoted = line.split('"').next().unwrap_or_default();
            unquoted.match_indices('<').any(|(at, _)| tag::opens_block(&unquoted[at..]))
        })
    }

    /// A template as a reply: as it is if it has a tag, and otherwise as one block of this format, on the same lines.
    pub fn wrap(self, template: &str) -> Cow<'_, str> {
        if Self::tagged(template) {
            return template.into();
        }
        format!("<{0}>{1}\n</{0}>", self.tag(), template.trim_start_matches('\u{feff}')).into()
    }

    /// Its rules, as a model is told them.
    pub(crate) fn syntax(self) -> &'static str {
        match self {
            Self::Express => express::SYNTAX,
            Self::Outline => outline::SYNTAX,
            Self::Json => json::SYNTAX,
            Self::Atom => atom::SYNTAX,
            Self::Elemental => elemental::SYNTAX,
        }
    }

    /// How a prompt lists a component or a function.
    pub(crate) fn signature(self, signature: &Signature) -> String {
        match self {
            Self::Express => express::signature(signature),
            Self::Outline => outline::signature(signature),
            Self::Json => json::signature(signature),
            Self::Atom => atom::signature(signature),
            Self::Elemental => elemental::signature(signature),
        }
    }

    /// How a prompt lists properties that are given by name.
    pub(crate) fn named_only(self, signature: &Signature) -> String {
        let named = signature.properties().map(|property| {
            let remark = if property.description.is_empty() {
                String::new()
            } else {
                format!(": {}", property.description)
            };
            format!("{}={}{remark}", property.name, property.shape.noun().trim_start_matches("a "))
        });
        named.collect::<Vec<_>>().join(", ")
    }

    /// The content of a block. With `ids`, even a format that needs none gives each component's.
    fn print(self, parts: &[decompile::Part], ids: bool, catalogs: &Catalogs) -> String {
        match self {
            Self::Express => express::print(parts),
            Self::Outline => outline::print(parts, ids),
            Self::Json => json::print(parts),
            Self::Atom => atom::print(parts, ids, catalogs),
            Self::Elemental => elemental::print(parts, ids),
        }
    }

    /// Whether a line of prose is really the start of a block whose tag was left out.
    fn starts_block(self, line: &prose::Line, catalogs: &Catalogs) -> Sniff {
        match self {
            Self::Express => express::starts_block(line, catalogs),
            Self::Outline => outline::starts_block(line, catalogs),
            Self::Json => json::starts_block(line),
            Self::Atom => atom::starts_block(line, catalogs),
            Self::Elemental => elemental::starts_block(line),
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Format {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::ALL.iter().copied().find(|format| format.name() == name).ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|format| format.name()).collect();
            format!("`{name}` is not a format; use one of: {}", names.join(", "))
        })
    }
}

/// A component or a function, for a prompt.
pub(crate) struct Signature<'a> {
    pub name: &'a str,
    pub all: &'a [Property],
    /// Those that the prompt lists once for all components.
    pub omitted: &'a [Property],
    /// Whether a component takes checks, or a function is one.
    pub checkable: bool,
    pub is_component: bool,
}

impl<'a> Signature<'a> {
    fn properties(&self) -> impl Iterator<Item = &'a Property> + Clone {
        let kept = self
            .all
            .iter()
            .rposition(|property| self.omitted.iter().all(|omitted| omitted.name != property.name));
        self.all[..kept.map_or(0, |last| last + 1)].iter()
    }
}

/// A decision about text that may still be arriving. `None` means that more text is needed.
type Sniff = Option<bool>;

/// A diagnostic with the byte offset that it concerns.
pub(crate) type Note = (usize, Diagnostic);

/// What a reader may ask about the surface that its statements go to.
pub(crate) trait Screen {
    /// An id that no component has had, for formats in which the writer invents none.
    fn fresh_id(&mut self) -> Name;
    /// Counts bytes towards [`limits::EXPANSION_BYTES`], and says whether they were within it.
    fn spend(&mut self, bytes: usize) -> bool;
    /// The surface's own catalog.
    fn catalog_id(&self) -> Option<&str>;
    /// The data at a path.
    fn data(&self, path: &str) -> Option<&serde_json::Value>;
    /// The component with this id, as it was written.
    fn component(&self, id: &str) -> Option<&crate::Component>;
}

/// What a reader works with.
pub(crate) struct Input<'a> {
    /// The whole reply so far. A reader keeps its own offset into it.
    pub text: &'a str,
    /// Whether no more text will come.
    pub ended: bool,
    pub catalogs: &'a Catalogs,
    pub screen: &'a mut dyn Screen,
    pub notes: &'a mut Vec<Note>,
}

impl Input<'_> {
    /// Reports something at a byte offset. Far past the limit, where it would not be listed, it is not kept.
    #[cold]
    pub fn note(&mut self, at: usize, diagnostic: Diagnostic) {
        if self.notes.len() < 8 * limits::DIAGNOSTICS {
            self.notes.push((at, diagnostic));
        }
    }

    /// Counts bytes that a short text stands for, and says whether the reply can afford them.
    pub fn afford(&mut self, bytes: usize, at: usize, hint: &str) -> bool {
        let affordable = self.screen.spend(bytes);
        if !affordable {
            self.note(at, over_expansion(hint));
        }
        affordable
    }
}

/// The fault for passing [`limits::EXPANSION_BYTES`].
pub(crate) fn over_expansion(hint: &str) -> Diagnostic {
    let message = format!("this reply expands by over {} MB", limits::EXPANSION_BYTES >> 20);
    Diagnostic::fault(Code::Limit, message, hint)
}

/// What a reader found next.
pub(crate) enum Step {
    Statement(Statement),
    /// More text is needed. Never the answer once the input has ended.
    Wait,
    /// The block is over, and prose goes on at `resume`.
    End {
        resume: usize,
        cut_off: bool,
    },
}

/// Reads one block. It resumes where it stopped, so that a stream costs what the whole text does.
#[derive(Debug, Clone)]
pub(crate) enum Reader {
    Express(Box<express::Reader>),
    Outline(Box<outline::Reader>),
    Json(Box<json::Reader>),
    Atom(Box<atom::Reader>),
    Elemental(Box<elemental::Reader>),
}

impl Reader {
    pub fn new(opening: &Opening) -> Self {
        match opening.format {
            Format::Express => Self::Express(Box::new(express::Reader::new(opening))),
            Format::Outline => Self::Outline(Box::new(outline::Reader::new(opening))),
            Format::Json => Self::Json(Box::new(json::Reader::new(opening))),
            Format::Atom => Self::Atom(Box::new(atom::Reader::new(opening))),
            Format::Elemental => Self::Elemental(Box::new(elemental::Reader::new(opening))),
        }
    }

    pub fn next(&mut self, input: &mut Input) -> Step {
        match self {
            Self::Express(reader) => reader.next(input),
            Self::Outline(reader) => reader.next(input),
            Self::Json(reader) => reader.next(input),
            Self::Atom(reader) => reader.next(input),
            Self::Elemental(reader) => reader.next(input),
        }
    }

    /// The statements still being written that have something new to show and that `pace` affords,
    /// inner ones first. Each is given by [`Reader::next`] in the end, under the same name.
    pub fn drafts(&mut self, input: &Input, pace: &mut Pace) -> Vec<Statement> {
        match self {
            Self::Express(reader) => reader.draft(pace).map_or_else(Vec::new, |draft| vec![draft]),
            Self::Outline(reader) => reader.drafts(input, pace),
            Self::Json(reader) => reader.draft(input, pace).map_or_else(Vec::new, |draft| vec![draft]),
            Self::Atom(reader) => reader.drafts(input, pace),
            Self::Elemental(reader) => reader.drafts(input, pace),
        }
    }
}
