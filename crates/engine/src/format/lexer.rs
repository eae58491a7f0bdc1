//! The tokens of Express, which Outline shares.

use serde_json::Number;

use super::string::{self, OpenString, Progress, Quote, Unclosed, in_call};
use super::tag::{Found, THINK, Tag, tag_at};
use super::{Expr, GROWING_TEXT, Input, Kind};
use crate::Name;
use crate::diagnostic::{Code, Diagnostic};

/// A word at the end of the text is read again when more arrives, so its length is bounded.
const LONGEST_WORD: usize = 1024;

/// For each byte, whether it is an ASCII letter, a digit, `_` or `-`.
const IN_WORD: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-';
        byte += 1;
    }
    table
};

/// Most tokens stand in the reply as they are, and `S` is then a slice of it, which costs nothing to pass on.
#[derive(Debug, Clone, PartialEq)]
// A word-sized tag keeps the payload aligned, which makes each move cheap.
#[repr(usize)]
pub(super) enum Token<S = Name> {
    Word(S),
    /// A word and the `(` straight after it.
    Call(S),
    Path(S),
    Text(S),
    Number(Number),
    /// One of `()[]{},:=?+;!#`.
    Mark(u8),
    Newline,
    Tag(Tag),
    Fence,
    /// Anything else.
    Junk,
    /// The reply has ended.
    End,
}

impl<S: Into<Name>> Token<S> {
    #[inline]
    pub fn owned(self) -> Token {
        match self {
            Self::Word(word) => Token::Word(word.into()),
            Self::Call(name) => Token::Call(name.into()),
            Self::Path(path) => Token::Path(path.into()),
            Self::Text(text) => Token::Text(text.into()),
            Self::Number(number) => Token::Number(number),
            Self::Mark(mark) => Token::Mark(mark),
            Self::Newline => Token::Newline,
            Self::Tag(tag) => Token::Tag(tag),
            Self::Fence => Token::Fence,
            Self::Junk => Token::Junk,
            Self::End => Token::End,
        }
    }
}

/// Why there is no plain token.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Stop {
    /// The text ends before one does, and too soon for any of it to be shown. It is read again when more arrives.
    Short,
    Unusual,
}

/// Where the formats that share these tokens differ.
#[derive(Debug, Clone, Copy)]
pub(super) struct Rules {
    pub hash_comments: bool,
    /// Whether a call inside `${…}` may have quotes of its own.
    pub holes: bool,
    pub unclosed: Unclosed,
}

#[derive(Debug, Clone)]
enum State {
    Between,
    String { string: OpenString, is_path: bool },
    RestOfLine,
    BlockComment,
}

#[derive(Debug, Clone)]
pub(super) struct Lexer {
    pub cursor: usize,
    /// Set when a closing quote had to be guessed. The reader clears it.
    pub guessed: bool,
    state: State,
    rules: Rules,
    json_strings: bool,
}

impl Lexer {
    pub fn new(cursor: usize, rules: Rules) -> Self {
        Self { cursor, guessed: false, state: State::Between, rules, json_strings: false }
    }

    /// Strings have the escapes of JSON.
    pub fn with_json_strings(self) -> Self {
        Self { json_strings: true, ..self }
    }

    /// Passes over what is left of the line, up to any tag.
    pub fn skip_line(&mut self) {
        self.state = State::RestOfLine;
    }

    /// Passes over `marks`, and says whether they were next.
    #[inline]
    pub fn skip(&mut self, marks: &str, text: &str) -> bool {
        let found = text.as_bytes()[self.cursor..].starts_with(marks.as_bytes());
        self.cursor += if found { marks.len() } else { 0 };
        found
    }

    /// The length of the string being read.
    pub fn open_length(&self) -> usize {
        match &self.state {
            State::String { string, is_path: false } => string.text.len(),
            _ => 0,
        }
    }

    /// The string being read, as far as it goes.
    pub fn open_text(&self) -> Option<Expr> {
        let State::String { string, is_path: false } = &self.state else { return None };
        Some(Expr { at: string.at, open: true, kind: Kind::Text(string.text.as_str().into()) })
    }

    /// The next token and its offset. `None` waits for more text.
    #[inline]
    pub fn next(&mut self, input: &mut Input) -> Option<(usize, Token)> {
        match self.plain(input.text) {
            Ok((at, token)) => Some((at, token.owned())),
            // JSON's reader acts on the start of a string.
            Err(Stop::Short) if !input.ended && !input.text[self.cursor..].starts_with('"') => None,
            Err(_) => self.read(input),
        }
    }

    /// The next token if it is of the usual kinds, and has arrived whole: a mark, an ASCII word, or a string
    /// with no escapes.
    #[inline(always)]
    pub fn plain<'t>(&mut self, text: &'t str) -> Result<(usize, Token<&'t str>), Stop> {
        let (State::Between, bytes, mut at) = (&self.state, text.as_bytes(), self.cursor) else {
            return Err(Stop::Unusual);
        };
        while bytes.get(at) == Some(&b' ') {
            at += 1;
        }
        self.cursor = at;
        let cut = || if bytes.len() - at < GROWING_TEXT { Stop::Short } else { Stop::Unusual };
        let (token, end) = match *bytes.get(at).ok_or(Stop::Short)? {
            b'\n' => (Token::Newline, at + 1),
            mark @ (b'(' | b')' | b'[' | b']' | b'{' | b'}' | b',' | b':' | b'=') => {
                (Token::Mark(mark), at + 1)
            }
            b'a'..=b'z' | b'A'..=b'Z' => {
                let end = at + ascii_run(&bytes[at..bytes.len().min(at + LONGEST_WORD)]).ok_or_else(cut)?;
                match bytes[end] {
                    b'(' => (Token::Call(&text[at..end]), end + 1),
                    b'"' | 0x80.. => return Err(Stop::Unusual),
                    _ => (Token::Word(&text[at..end]), end),
                }
            }
            b'"' => {
                let end = at + 1 + string::stop(&bytes[at + 1..]).ok_or_else(cut)?;
                let body = &text[at + 1..end];
                match bytes[end..] {
                    [b'"'] => return Err(cut()),
                    [b'"', b')' | b',' | b']' | b'}' | b':' | b' ' | b'\n', ..]
                        if !(self.rules.holes && in_call(body)) => {}
                    _ => return Err(Stop::Unusual),
                }
                (Token::Text(body), end + 1)
            }
            _ => return Err(Stop::Unusual),
        };
        self.cursor = end;
        Ok((at, token))
    }

    /// As [`Lexer::next`], where [`Lexer::plain`] has found nothing.
    #[inline(never)]
    pub fn read(&mut self, input: &mut Input) -> Option<(usize, Token)> {
        loop {
            let progressed = match &mut self.state {
                State::Between => match self.token(input) {
                    Some(Some(token)) => return Some(token),
                    other => other.is_some(),
                },
                State::String { string, is_path } => {
                    match string.read(&mut self.cursor, input, self.rules.unclosed) {
                        Progress::Wait => false,
                        closed => {
                            self.guessed |= matches!(closed, Progress::Guessed);
                            let text = Name::from_string_buffer(std::mem::take(&mut string.text));
                            let token =
                                (string.at, if *is_path { Token::Path(text) } else { Token::Text(text) });
                            self.state = State::Between;
                            return Some(token);
                        }
                    }
                }
                State::RestOfLine | State::BlockComment => self.comment(input),
            };
            if !progressed {
                return input.ended.then_some((self.cursor, Token::End));
            }
        }
    }

    /// Reads to the end of a comment. A closing tag ends one too.
    #[cold]
    fn comment(&mut self, input: &Input) -> bool {
        let block = matches!(self.state, State::BlockComment);
        let rest = &input.text.as_bytes()[self.cursor..];
        let stop = memchr::memchr2(if block { b'*' } else { b'\n' }, b'<', rest);
        self.cursor += stop.unwrap_or(rest.len());
        let (ends, width) = match input.text.as_bytes()[self.cursor..] {
            [] | [b'*'] => return false,
            [b'*', b'/', ..] => (true, 2),
            [b'\n', ..] => (true, 0),
            [b'<', ..] => match tag_at(&input.text[self.cursor..]) {
                Found::Maybe => return false,
                Found::Tag(tag) if tag.closing && tag.name != THINK => (true, 0),
                _ => (false, 1),
            },
            _ => (false, 1),
        };
        self.cursor += width;
        if ends {
            self.state = State::Between;
        }
        true
    }

    /// Reads a token, or enters a string or comment (`Some(None)`).
    fn token(&mut self, input: &mut Input) -> Option<Option<(usize, Token)>> {
        let bytes = input.text.as_bytes();
        while matches!(bytes.get(self.cursor), Some(b' ' | b'\t')) {
            self.cursor += 1;
        }
        let (at, rest) = (self.cursor, &input.text[self.cursor..]);
        let more = !input.ended;
        let (token, width) = match *rest.as_bytes() {
            [] => return None,
            [b'\n', ..] => (Token::Newline, 1),
            [b'#', ..] if self.rules.hash_comments => return self.enter(State::RestOfLine, 1),
            [
                mark @ (b'(' | b')' | b'[' | b']' | b'{' | b'}' | b',' | b':' | b'=' | b'?' | b'+' | b';'
                | b'!' | b'#'),
                ..,
            ] => (Token::Mark(mark), 1),
            [b'"', ..] => return self.string(input, 0),
            [b'r' | b'$', b'"', ..] => return self.string(input, 1),
            [b'/' | b'`' | b'-' | b'.'] | [b'`', b'`'] if more => return None,
            [b'/', b'/', ..] => return self.enter(State::RestOfLine, 2),
            [b'/', b'*', ..] => return self.enter(State::BlockComment, 2),
            [b'`', b'`', b'`', ..] => (Token::Fence, 3),
            [b'<', ..] => match tag_at(rest) {
                Found::Tag(tag) if tag.name != THINK => (Token::Tag(tag), tag.length),
                Found::Maybe => return None,
                _ => (Token::Junk, 1),
            },
            [b'$', ..] => path(input, at)?,
            [b'0'..=b'9', ..] | [b'-' | b'.', b'0'..=b'9', ..] => number(input, at)?,
            _ => match rest.chars().next()? {
                first if first.is_alphabetic() || matches!(first, '_' | '@') => {
                    let end = first.len_utf8() + run(&rest[first.len_utf8()..], more, b"")?;
                    match rest.as_bytes().get(end) {
                        Some(b'(') => (Token::Call(rest[..end].into()), end + 1),
                        _ => (Token::Word(rest[..end].into()), end),
                    }
                }
                space if space.is_whitespace() || matches!(space, '\u{200b}' | '\u{feff}') => {
                    return self.enter(State::Between, space.len_utf8());
                }
                quote @ ('\'' | '‘' | '“' | '”' | '„') => return self.other_string(input, quote),
                other => (Token::Junk, other.len_utf8()),
            },
        };
        self.cursor += width;
        Some(Some((at, token)))
    }

    fn enter<T>(&mut self, mut state: State, width: usize) -> Option<Option<T>> {
        if let State::String { string, .. } = &mut state {
            string.is_json = self.json_strings;
        }
        self.state = state;
        self.cursor += width;
        Some(None)
    }

    /// Starts a string whose first quote comes after `prefix` bytes.
    fn string<T>(&mut self, input: &Input, prefix: usize) -> Option<Option<T>> {
        let (at, bytes) = (self.cursor, input.text.as_bytes());
        let (quote, width) = match bytes[at + prefix..] {
            [b'"', b'"', b'"', ..] => (Quote::Triple, 3),
            [b'"'] | [b'"', b'"'] if !input.ended => return None,
            _ => (Quote::Double, 1),
        };
        let string = OpenString::new(at, quote, bytes[at] == b'r', self.rules.holes);
        self.enter(State::String { string, is_path: bytes[at] == b'$' }, prefix + width)
    }

    #[cold]
    fn other_string<T>(&mut self, input: &mut Input, quote: char) -> Option<Option<T>> {
        let closers: &[char] =
            if matches!(quote, '\'' | '‘') { &['\'', '’'] } else { &['”', '“', '"'] };
        let note = Diagnostic::repair(
            Code::Syntax,
            format!("a string is quoted with {quote}"),
            "Use \" for strings.",
        );
        input.note(self.cursor, note);
        let string = OpenString::new(self.cursor, Quote::Other(closers), false, false);
        self.enter(State::String { string, is_path: false }, quote.len_utf8())
    }
}

/// The length of the letters, digits, `_`, `-` and `extra` at the start of `text`.
/// `None` when they reach its end and `more` may follow.
#[inline]
pub(super) fn run(text: &str, more: bool, extra: &[u8]) -> Option<usize> {
    let mut end = 0;
    while end < LONGEST_WORD {
        let rest = &text.as_bytes()[end..text.len().min(LONGEST_WORD)];
        end += ascii_run(rest).unwrap_or(rest.len());
        match text.as_bytes().get(end) {
            None => return (!more).then_some(end),
            Some(byte) if extra.contains(byte) => end += 1,
            Some(0x80..) => match text[end..].chars().next() {
                Some(letter) if unicode_ident::is_xid_continue(letter) => end += letter.len_utf8(),
                _ => break,
            },
            Some(_) => break,
        }
    }
    Some(end)
}

/// Where the first byte is that is not [`IN_WORD`].
#[inline(always)]
fn ascii_run(bytes: &[u8]) -> Option<usize> {
    let ends = |byte: &u8| !IN_WORD[usize::from(*byte)];
    // A search of known length is unrolled.
    let early = bytes.first_chunk::<16>().and_then(|start| start.iter().position(ends));
    early.or_else(|| bytes.iter().position(ends))
}

#[inline(never)]
fn path(input: &mut Input, at: usize) -> Option<(Token, usize)> {
    let (rest, more) = (&input.text[at + 1..], !input.ended);
    let mut end = run(rest, more, b"/~.")?;
    while end < LONGEST_WORD && rest[end..].starts_with('[') {
        let digits = rest[end + 1..].bytes().take(20).take_while(u8::is_ascii_digit).count();
        match rest.as_bytes().get(end + 1 + digits) {
            None if more => return None,
            Some(b']') if digits > 0 => end += digits + 2 + run(&rest[end + digits + 2..], more, b"/~.")?,
            _ => break,
        }
    }
    let mut path = Name::from(&rest[..end]);
    if path.contains(['.', '[']) {
        path = path.replace(['.', '['], "/").replace(']', "").into();
        let note = Diagnostic::repair(
            Code::Syntax,
            "the parts of a path are joined with /",
            format!("Write ${path}."),
        );
        input.note(at, note);
    }
    Some((Token::Path(path), end + 1))
}

#[inline(never)]
fn number(input: &mut Input, at: usize) -> Option<(Token, usize)> {
    let (rest, more) = (&input.text[at..], !input.ended);
    let mut end = run(rest, more, b".")?;
    if rest[..end].ends_with(['e', 'E']) && rest[end..].starts_with('+') {
        end += 1 + run(&rest[end + 1..], more, b"")?;
    }
    let written = &rest[..end];
    // A postcode would lose its zero as a number, and a date is no number at all.
    let padded = matches!(written.as_bytes(), [b'0', b'0'..=b'9', ..]);
    let token = parse_number(written).filter(|_| !padded).map_or_else(
        || {
            let note =
                Diagnostic::repair(Code::Syntax, format!("{written} is not a number"), "Put it in quotes.");
            input.note(at, note);
            Token::Text(written.into())
        },
        Token::Number,
    );
    Some((token, end))
}

/// A whole number stays exact.
pub(crate) fn parse_number(text: &str) -> Option<Number> {
    let whole = text.parse::<i64>().map(Number::from).or_else(|_| text.parse::<u64>().map(Number::from));
    whole.ok().or_else(|| Number::from_f64(text.parse().ok()?))
}
