//! A quoted string, read as it arrives.

use super::{Input, Sniff};
use crate::diagnostic::{Code, Diagnostic};

/// Whether a string is missing its closing quote, given its text so far and the line after it.
/// The flag says that the line has arrived in full.
pub(super) type Unclosed = fn(&str, &str, bool) -> Sniff;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Quote {
    Double,
    Triple,
    /// Single or curly quotes, which are a repair. It holds the characters that may close the string.
    Other(&'static [char]),
}

#[derive(Debug, Clone)]
pub(super) struct OpenString {
    pub at: usize,
    pub text: String,
    pub is_json: bool,
    quote: Quote,
    raw: bool,
    holes: bool,
    /// Inside a quotation whose quotes were not escaped.
    quoting: bool,
}

pub(super) enum Progress {
    Wait,
    Closed,
    /// It had no closing quote, and was ended where the next statement starts.
    Guessed,
}

impl OpenString {
    pub fn new(at: usize, quote: Quote, raw: bool, holes: bool) -> Self {
        Self { at, text: String::with_capacity(64), is_json: false, quote, raw, holes, quoting: false }
    }

    #[inline(never)]
    pub fn read(&mut self, cursor: &mut usize, input: &mut Input, unclosed: Unclosed) -> Progress {
        loop {
            let rest = &input.text[*cursor..];
            let end = match self.quote {
                Quote::Other(closers) => rest.find(|c| c == '\\' || c == '\n' || closers.contains(&c)),
                _ => stop(rest.as_bytes()),
            };
            let (plain, rest) = rest.split_at(end.unwrap_or(rest.len()));
            self.text.push_str(plain);
            *cursor += plain.len();
            let progress = match rest.chars().next() {
                None => Some(Progress::Wait),
                Some('\\') => self.escape(cursor, rest),
                Some('\n') => self.newline(cursor, input, unclosed),
                Some(quote) => self.quote(cursor, input, quote),
            };
            if let Some(progress) = progress {
                return progress;
            }
        }
    }

    fn keep(&mut self, cursor: &mut usize, character: char, width: usize) -> Option<Progress> {
        self.text.push(character);
        *cursor += width;
        None
    }

    fn escape(&mut self, cursor: &mut usize, rest: &str) -> Option<Progress> {
        match rest.as_bytes().get(1) {
            _ if self.raw => self.keep(cursor, '\\', 1),
            None => Some(Progress::Wait),
            Some(b'n') => self.keep(cursor, '\n', 2),
            Some(b'r') => self.keep(cursor, '\r', 2),
            Some(b't') => self.keep(cursor, '\t', 2),
            Some(same @ (b'\\' | b'"')) => self.keep(cursor, char::from(*same), 2),
            Some(b'\'') if matches!(self.quote, Quote::Other(_)) => self.keep(cursor, '\'', 2),
            Some(b'/') if self.is_json => self.keep(cursor, '/', 2),
            Some(b'b') if self.is_json => self.keep(cursor, '\u{8}', 2),
            Some(b'f') if self.is_json => self.keep(cursor, '\u{c}', 2),
            Some(b'u') if self.is_json => match unicode_escape(rest) {
                Some((character, width)) => self.keep(cursor, character, width),
                None => Some(Progress::Wait),
            },
            Some(_) => self.keep(cursor, '\\', 1),
        }
    }

    fn newline(&mut self, cursor: &mut usize, input: &mut Input, unclosed: Unclosed) -> Option<Progress> {
        let after = &input.text[*cursor + 1..];
        let window = &after[..after.floor_char_boundary(160)];
        let line = window.split('\n').next().unwrap_or_default();
        let verdict = match self.quote {
            Quote::Triple => Some(false),
            Quote::Double => unclosed(&self.text, line, input.ended || line.len() < after.len()),
            Quote::Other(_) => Some(true),
        };
        match verdict {
            None => return Some(Progress::Wait),
            Some(false) => return self.keep(cursor, '\n', 1),
            Some(true) => {}
        }
        // Brackets at the end of the line that the text did not open belong to the statement.
        let count = |brackets: [char; 3]| self.text.matches(brackets).count();
        let surplus = count([')', ']', '}']).saturating_sub(count(['(', '[', '{']));
        let trailing = self.text.len() - self.text.trim_end_matches([')', ']', '}']).len();
        self.guess_end(cursor, input, surplus.min(trailing))
    }

    /// Ends the string before its last `marks`, which are read again.
    fn guess_end(&mut self, cursor: &mut usize, input: &mut Input, marks: usize) -> Option<Progress> {
        *cursor -= marks;
        self.text.truncate(self.text.len() - marks);
        let note = Diagnostic::repair(Code::Syntax, "this string has no closing quote", "End it with \".");
        input.note(self.at, note);
        Some(Progress::Guessed)
    }

    fn quote(&mut self, cursor: &mut usize, input: &mut Input, quote: char) -> Option<Progress> {
        let rest = &input.text[*cursor..];
        let width = quote.len_utf8();
        if self.quote == Quote::Triple {
            // Quotes at the very end of the text run into the closing ones.
            let run = rest.bytes().take(4).take_while(|byte| *byte == b'"').count();
            return match run {
                ..4 if run == rest.len() && !input.ended => Some(Progress::Wait),
                3 => {
                    *cursor += 3;
                    Some(Progress::Closed)
                }
                _ => self.keep(cursor, '"', 1),
            };
        }
        if self.holes && in_call(&self.text) {
            return self.keep(cursor, quote, width);
        }
        let next = rest[width..].chars().next();
        if next.is_none() && !input.ended {
            return Some(Progress::Wait);
        }
        // Nothing valid has a word straight after a closing quote.
        let before_word = next.is_some_and(char::is_alphanumeric);
        if std::mem::take(&mut self.quoting) || before_word && self.quote != Quote::Double {
            return self.keep(cursor, quote, width);
        }
        // The quote opens a key, so the one that should have closed this string is missing.
        if before_word && self.is_json && self.text.ends_with(['{', ',']) {
            return self.guess_end(cursor, input, 1);
        }
        if before_word {
            self.quoting = true;
            let note =
                Diagnostic::repair(Code::Syntax, "a quote inside a string is not escaped", "Write \\\".");
            input.note(*cursor, note);
            return self.keep(cursor, quote, width);
        }
        *cursor += width;
        Some(Progress::Closed)
    }
}

/// Where the plain text of a string in double quotes stops.
#[inline]
pub(super) fn stop(text: &[u8]) -> Option<usize> {
    memchr::memchr3(b'"', b'\\', b'\n', text)
}

/// The character of a `\uXXXX`, or of a pair of them, and the length of its text. `None` waits for more.
fn unicode_escape(text: &str) -> Option<(char, usize)> {
    let unit = |start: usize| {
        let written = &text.as_bytes()[start..text.len().min(start + 6)];
        let digits = written.iter().skip(2).all(u8::is_ascii_hexdigit);
        match digits && b"\\u".starts_with(&written[..written.len().min(2)]) {
            true => Some(u16::from_str_radix(text.get(start + 2..start + 6)?, 16).ok()),
            false => Some(None),
        }
    };
    let Some(first) = unit(0)? else { return Some(('\\', 1)) };
    let second = if (0xd800..0xdc00).contains(&first) { unit(6)? } else { None };
    let character = char::decode_utf16([first].into_iter().chain(second)).next()?.unwrap_or('\u{fffd}');
    Some((character, 6 * character.len_utf16()))
}

/// Whether `text` ends among the arguments of a call inside `${…}`.
pub(super) fn in_call(text: &str) -> bool {
    let recent = &text[text.floor_char_boundary(text.len().saturating_sub(200))..];
    if !recent.as_bytes().contains(&b'{') {
        return false;
    }
    let mut depth = 0;
    for (at, mark) in recent.rmatch_indices(['{', '}']) {
        match mark {
            "}" => depth += 1,
            _ if depth > 0 => depth -= 1,
            _ => {
                return recent[..at].ends_with('$')
                    && !recent[..at].ends_with("\\$")
                    && recent[at..].contains('(');
            }
        }
    }
    false
}
