//! What went wrong, where, and what to write instead.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Name;

/// What a problem cost.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The input had one possible reading, which was used.
    Repair,
    /// The input is valid, but is unlikely to do what its writer meant.
    Warning,
    /// Part of the input was left out.
    Fault,
}

/// The kind of a problem, for programs to match on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Code {
    /// Text that the format cannot read.
    Syntax,
    /// The reply ended in the middle of a block.
    CutOff,
    /// A message that is not one of the protocol's.
    InvalidMessage,
    /// A catalog id that is not loaded.
    UnknownCatalog,
    /// A component that no catalog declares.
    UnknownComponent,
    /// A function that no catalog declares.
    UnknownFunction,
    /// A property or argument that is not declared.
    UnknownProperty,
    /// A required property or argument is absent.
    MissingProperty,
    /// A value that does not fit its property.
    InvalidValue,
    /// A name that is used and never defined.
    MissingName,
    /// A surface without a `root` component.
    MissingRoot,
    /// A component that nothing on the screen contains.
    Unreachable,
    /// A component or variable that contains itself.
    Cycle,
    /// A component under a parent that the catalog does not allow.
    UnallowedParent,
    /// A component with a child that the catalog does not allow.
    UnallowedChild,
    /// A message for a surface that is not live.
    UnknownSurface,
    /// A live surface was created again.
    DuplicateSurface,
    /// A data path that cannot be written, or leads nowhere.
    DataPath,
    /// A function that failed, or that its caller may not call.
    FunctionCall,
    /// A URL outside the allow-list.
    BlockedUrl,
    /// Something that the target dialect or format cannot say.
    Untranslatable,
    /// A macro that failed.
    Macro,
    /// One of [`crate::limits`] was reached.
    Limit,
}

/// A place in a text. Both count from 1, and columns count characters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[allow(missing_docs, reason = "the fields are their own description")]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// One repair, warning or fault.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Diagnostic {
    /// What it cost.
    pub severity: Severity,
    /// Its kind.
    pub code: Code,
    /// What is wrong.
    pub message: String,
    /// What to write instead, in words that a model can act on.
    pub hint: String,
    /// Where it is in the text that was read.
    #[serde(flatten)]
    pub position: Option<Position>,
    /// Where it is in a message, as a JSON Pointer.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub path: String,
    /// The surface concerned.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub surface_id: Option<Name>,
    /// The component concerned.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub component_id: Option<Name>,
}

impl Diagnostic {
    /// A problem that cost part of the input.
    pub fn fault(code: Code, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self {
            severity: Severity::Fault,
            code,
            message: message.into(),
            hint: hint.into(),
            position: None,
            path: String::new(),
            surface_id: None,
            component_id: None,
        }
    }

    /// A problem that was mended.
    pub fn repair(code: Code, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { severity: Severity::Repair, ..Self::fault(code, message, hint) }
    }

    /// Valid input that is probably a mistake.
    pub fn warning(code: Code, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::fault(code, message, hint) }
    }

    /// Puts `prefix`, a JSON Pointer, in front of the path.
    pub fn under(mut self, prefix: &str) -> Self {
        self.path.insert_str(0, prefix);
        self
    }

    /// Names the surface concerned.
    pub fn on_surface(mut self, id: &str) -> Self {
        self.surface_id = Some(bounded(id));
        self
    }

    /// Names the component concerned.
    pub fn on_component(mut self, id: &str) -> Self {
        self.component_id = Some(bounded(id));
        self
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Repair => "repair",
            Self::Warning => "warning",
            Self::Fault => "fault",
        })
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(Position { line, column }) = self.position {
            write!(f, "line {line}, column {column}: ")?;
        }
        write!(f, "{}: {}", self.severity, self.message)?;
        if !self.path.is_empty() {
            write!(f, " (at {})", self.path)?;
        }
        write!(f, "\n  hint: {}", self.hint)
    }
}

impl std::error::Error for Diagnostic {}

/// Turns byte offsets into positions. Each lookup costs its distance from the one before.
#[derive(Debug, Clone, Default)]
pub struct Locator {
    offset: usize,
    lines_before: usize,
}

impl Locator {
    /// The position of `offset` in `text`, which may have grown since the last call.
    pub fn locate(&mut self, text: &str, offset: usize) -> Position {
        let offset = text.floor_char_boundary(offset);
        let newlines = |from, to| memchr::memchr_iter(b'\n', &text.as_bytes()[from..to]).count();
        if offset >= self.offset {
            self.lines_before += newlines(self.offset, offset);
        } else {
            self.lines_before -= newlines(offset, self.offset);
        }
        self.offset = offset;
        let line_start = memchr::memrchr(b'\n', &text.as_bytes()[..offset]).map_or(0, |at| at + 1);
        let column = text[line_start..offset].chars().count() + 1;
        Position { line: self.lines_before as u32 + 1, column: column as u32 }
    }
}

/// The one candidate that `written` is a slip for: another case or separator, or a typo.
///
/// Gives `None` when two are equally near, since a wrong guess is worse than a gap.
pub fn near_miss<'a>(written: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let fold = |word: &str| -> String { letters(word).collect() };
    let written = fold(written);
    let allowed = match written.len() {
        0..=3 => 0,
        4..=8 => 1,
        9..=64 => 2,
        _ => return None,
    };
    // Most candidates are ruled out by their first letter or their length, which costs no allocation.
    let is_alike = |candidate: &str| {
        letters(candidate).next() == written.chars().next()
            && letters(candidate).count().abs_diff(written.chars().count()) <= allowed
    };
    let digits = |word: &str| word.matches(char::is_numeric).collect::<String>();
    let distance = |candidate: &str| {
        let (meant, edits) = (fold(candidate), strsim::osa_distance(&written, &fold(candidate)));
        // One letter changed or added makes a short word another word: `clock` is no slip for `lock`.
        let other_word = written.len() <= 5
            && meant.len() <= written.len()
            && written.strip_suffix('s') != Some(&meant)
            && written.chars().any(|letter| written.matches(letter).count() != meant.matches(letter).count());

        (edits <= allowed && !other_word && digits(&written) == digits(&meant)).then_some(edits)
    };
    let mut near: Vec<_> = (candidates.into_iter())
        .filter(|candidate| candidate.len() <= 128 && is_alike(candidate))
        .filter_map(|candidate| Some((distance(candidate)?, candidate)))
        .collect();
    near.sort_unstable();
    near.dedup();
    match near[..] {
        [(first, _), (second, _), ..] if first == second => None,
        _ => near.first().map(|(_, candidate)| *candidate),
    }
}

fn letters(word: &str) -> impl Iterator<Item = char> {
    word.chars().filter(|c| c.is_alphanumeric()).map(|c| c.to_ascii_lowercase())
}

/// Every diagnostic of a surface has a copy of its id, even of one that is past the limit.
fn bounded(id: &str) -> Name {
    id[..id.floor_char_boundary(crate::limits::NAME_BYTES)].into()
}

/// `text` cut to a length that suits a message.
pub fn excerpt(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_near_miss_needs_exactly_one_reading() {
        assert_eq!(near_miss("space-between", ["spaceBetween", "spaceAround"]), Some("spaceBetween"));
        assert_eq!(near_miss("Colunm", ["Column", "Row"]), Some("Column"));
        assert_eq!(near_miss("step4", ["step1", "step2"]), None);
        assert_eq!(near_miss("titel", ["title"]), Some("title"));
        for (written, other) in [("Bow", "Row"), ("clock", "lock"), ("start", "star"), ("item3", "item4")] {
            assert_eq!(near_miss(written, [other]), None);
        }
    }

    #[test]
    fn positions_count_characters_in_any_order() {
        let (text, mut locator) = ("é\nnaïve x", Locator::default());
        assert_eq!(locator.locate(text, 10), Position { line: 2, column: 7 });
        assert_eq!(locator.locate(text, 2), Position { line: 1, column: 2 });
    }
}
