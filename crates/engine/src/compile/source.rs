//! Chunks of bytes to clean text.

use crate::diagnostic::{Code, Diagnostic};
use crate::format::Note;
use crate::limits;

const USUAL_BYTES: usize = 1 << 10;

/// A reply so far, without a byte order mark and with `\n` for every line ending.
#[derive(Debug, Clone, Default)]
pub(super) struct Source {
    pub text: String,
    /// The start of a character that the last chunk cut in two.
    partial: Vec<u8>,
    after_return: bool,
    full: bool,
    reported_encoding: bool,
}

impl Source {
    pub fn append(&mut self, chunk: &[u8], last: bool, notes: &mut Vec<Note>) {
        if self.full {
            return;
        }
        let room = limits::REPLY_BYTES.saturating_sub(self.text.len());
        self.full = chunk.len() > room;
        let chunk = &chunk[..chunk.len().min(room)];
        match str::from_utf8(chunk) {
            Ok(text) if self.partial.is_empty() => self.append_text(text),
            _ => self.append_bytes(chunk, last && !self.full, notes),
        }
        if self.full {
            let message =
                format!("the reply is over {} MB, and the rest is not read", limits::REPLY_BYTES >> 20);
            notes.push((self.text.len(), Diagnostic::fault(Code::Limit, message, "Send less at a time.")));
        }
    }

    #[inline(never)]
    fn append_bytes(&mut self, chunk: &[u8], last: bool, notes: &mut Vec<Note>) {
        let mut bytes = std::mem::take(&mut self.partial);
        bytes.extend_from_slice(chunk);
        let mut pieces = bytes.utf8_chunks().peekable();
        while let Some(piece) = pieces.next() {
            self.append_text(piece.valid());
            if pieces.peek().is_none() && (!last || piece.invalid().is_empty()) {
                self.partial = piece.invalid().to_vec();
                break;
            }
            if !std::mem::replace(&mut self.reported_encoding, true) {
                notes.push((
                    self.text.len(),
                    Diagnostic::fault(Code::Syntax, "the text is not UTF-8", "Save it as UTF-8."),
                ));
            }
            self.append_text("\u{fffd}");
        }
    }

    #[inline]
    fn append_text(&mut self, mut text: &str) {
        if self.text.is_empty() {
            text = text.trim_start_matches('\u{feff}');
            self.text.reserve(text.len().max(USUAL_BYTES));
        }
        while !text.is_empty() {
            if std::mem::take(&mut self.after_return) {
                text = text.strip_prefix('\n').unwrap_or(text);
            }
            let Some(end) = memchr::memchr(b'\r', text.as_bytes()) else { return self.text.push_str(text) };
            self.text.push_str(&text[..end]);
            self.text.push('\n');
            (self.after_return, text) = (true, &text[end + 1..]);
        }
    }
}
