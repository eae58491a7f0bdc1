//! The text between blocks: passing it on as it comes, and finding where the next block starts.

use std::ops::Range;

use super::tag::{Found, THINK, tag_at};
use super::{Format, Input};
use crate::diagnostic::{Code, Diagnostic};

/// The most of a line that is looked at to decide what it is.
const LOOKAHEAD: usize = 160;

/// The start of a block.
#[derive(Debug, Clone)]
pub(crate) struct Opening {
    pub format: Format,
    /// The offset of its content.
    pub at: usize,
    /// A block without a tag ends at a code fence or with the reply.
    pub tagged: bool,
}

/// The start of a line of prose, as far as it has arrived.
pub(super) struct Line<'a> {
    pub text: &'a str,
    /// Whether `text` is all that will be looked at.
    pub complete: bool,
    /// Whether nothing but blank lines, comments and fences came before it.
    pub first: bool,
    /// Whether it is in a code fence for some other language.
    pub in_code: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Fence {
    /// Opened at this offset, with nothing in it yet. It is dropped if a block follows.
    Held {
        at: usize,
        foreign: bool,
    },
    Code {
        foreign: bool,
    },
    /// It held a block, so its end is dropped too.
    AroundBlock,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Prose {
    cursor: usize,
    mid_line: bool,
    /// Text to pass on. Blank space after it is held until more text follows.
    ready: Option<Range<usize>>,
    fence: Option<Fence>,
    spoken: bool,
    thinking: bool,
}

impl Prose {
    /// Goes on after a block.
    pub fn resume(&mut self, at: usize) {
        (self.cursor, self.mid_line, self.ready) = (at, false, None);
    }

    /// Reads as far as it can, giving the new prose and the block that follows it, if one does.
    pub fn read(&mut self, input: &mut Input, format: Format) -> (Range<usize>, Option<Opening>) {
        let opening = self.scan(input, format);
        let ready = self.ready.as_mut().map(|ready| std::mem::replace(ready, ready.end..ready.end));
        (ready.unwrap_or_default(), opening)
    }

    fn scan(&mut self, input: &mut Input, format: Format) -> Option<Opening> {
        let text = input.text;
        loop {
            if !self.mid_line && !self.thinking {
                self.cursor = text.len() - text[self.cursor..].trim_start().len();
                if let Some(opening) = self.line_start(input, format)? {
                    return Some(self.open(opening, input));
                }
                continue;
            }
            let rest = &text[self.cursor..];
            let stop = memchr::memchr2(b'<', b'\n', rest.as_bytes());
            self.take(text, stop.unwrap_or(rest.len()));
            if rest.as_bytes()[stop?] == b'\n' {
                (self.cursor, self.mid_line) = (self.cursor + 1, false);
                continue;
            }
            match tag_at(&text[self.cursor..]) {
                Found::Maybe if !input.ended => return None,
                Found::Tag(tag) if tag.name == THINK && (self.thinking || !self.spoken) => {
                    self.thinking = !tag.closing;
                    self.resume(self.cursor + tag.length);
                }
                // After a backtick, prose is only mentioning the tag.
                Found::Tag(tag) if !self.thinking && !is_quoted(&text[..self.cursor]) => match tag
                    .opens(format)
                {
                    Some(format) => {
                        return Some(
                            self.open(Opening { format, at: self.cursor + tag.length, tagged: true }, input),
                        );
                    }
                    // A block's closing tag, written twice.
                    None if self.ready.is_none() => self.cursor += tag.length,
                    None => self.take(text, tag.length),
                },
                _ => self.take(text, 1),
            }
        }
    }

    /// Decides what the line at the cursor is. `None` waits for more text.
    fn line_start(&mut self, input: &Input, format: Format) -> Option<Option<Opening>> {
        let rest = &input.text[self.cursor..];
        if rest.is_empty() {
            return None;
        }
        let window = &rest[..rest.floor_char_boundary(LOOKAHEAD)];
        let end = window.find('\n');
        let text = &window[..end.unwrap_or(window.len())];
        let complete = end.is_some() || window.len() < rest.len() || input.ended;
        if !complete && "```".starts_with(text) {
            return None;
        }
        if let Some(info) = text.strip_prefix("```") {
            let info = &info[..info.find('<').unwrap_or(info.len())];
            if !complete && info.len() + 3 == text.len() {
                return None;
            }
            self.fence_line(input.text, info);
            return Some(None);
        }
        let in_code =
            matches!(self.fence, Some(Fence::Held { foreign: true, .. } | Fence::Code { foreign: true }));
        let line = Line { text, complete, first: !self.spoken, in_code };
        // Outline has a tag of its own, so beside it Express is still recognised.
        for format in [format].into_iter().chain((format == Format::Outline).then_some(Format::Express)) {
            if format.starts_block(&line, input.catalogs)? {
                return Some(Some(Opening { format, at: self.cursor, tagged: false }));
            }
        }
        self.spoken |= !text.starts_with(['#', '/', '<']);
        self.mid_line = true;
        Some(None)
    }

    fn fence_line(&mut self, text: &str, info: &str) {
        let length = 3 + info.len();
        match self.fence {
            None => {
                let language = info.trim();
                let ours =
                    Format::ALL.iter().any(|format| [format.name(), format.tag(), ""].contains(&language));
                self.fence = Some(Fence::Held { at: self.cursor, foreign: !ours });
                self.cursor += length;
            }
            Some(Fence::AroundBlock) => (self.fence, self.cursor) = (None, self.cursor + length),
            Some(_) => {
                self.take(text, length);
                self.fence = None;
            }
        }
    }

    /// Passes on the next `length` bytes, but for blank space at their ends.
    fn take(&mut self, text: &str, length: usize) {
        let piece = &text[self.cursor..self.cursor + length];
        if !self.thinking && !piece.trim().is_empty() {
            let mut start = self.cursor + length - piece.trim_start().len();
            if let Some(Fence::Held { at, foreign }) = self.fence {
                (start, self.fence) = (at, Some(Fence::Code { foreign }));
            }
            self.ready.get_or_insert(start..start).end = self.cursor + piece.trim_end().len();
        }
        self.cursor += length;
    }

    fn open(&mut self, opening: Opening, input: &mut Input) -> Opening {
        let tag = opening.format.tag();
        let hint = || format!("Put the interface between <{tag}> and </{tag}>, with no code fence.");
        if let Some(Fence::Held { at, .. }) = self.fence {
            // A block without tags reads its own closing fence.
            self.fence = opening.tagged.then_some(Fence::AroundBlock);
            input.note(at, Diagnostic::repair(Code::Syntax, "a code fence is around the block", hint()));
        } else if !opening.tagged && self.spoken {
            input.note(opening.at, Diagnostic::repair(Code::Syntax, format!("<{tag}> is missing"), hint()));
        }
        self.spoken = true;
        opening
    }
}

pub(super) fn fence_inside() -> Diagnostic {
    Diagnostic::repair(Code::Syntax, "a code fence is inside the block", "Leave it out.")
}

fn is_quoted(before: &str) -> bool {
    before.ends_with('`') && !before.ends_with("```")
}
