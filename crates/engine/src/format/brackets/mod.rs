//! Builds a call, list or map from tokens. The stack is explicit, so it can stop after any token, and
//! can say what it has so far. Whatever the tokens, the result is a tree, with its broken parts marked.

mod frame;

pub(super) use self::frame::Bracket;
use self::frame::Frame;
use super::lexer::{Lexer, Stop, Token};
use super::{Expr, Input, Item, Kind};
use crate::diagnostic::{Code, Diagnostic, excerpt};
use crate::{Name, limits};

/// A level of components takes two brackets.
const DEEPEST: usize = 2 * limits::DEPTH + 8;

pub(super) enum Fed {
    More,
    /// The outermost bracket closed.
    Done(Expr),
    /// A closing bracket was left out: the tokens just fed are `target =`, and start the next statement.
    Interrupted {
        value: Expr,
        target: Expr,
    },
}

#[derive(Debug, Clone, Default)]
pub(super) struct Brackets {
    frames: Vec<Frame>,
    /// The offset of a `?` that has no name yet.
    check: Option<usize>,
    line_start: bool,
    /// Brackets opened past the limit, whose content is passed over.
    too_deep: usize,
    /// Set when something could not be read. The reader clears it.
    pub damaged: bool,
    /// How many calls and maps have closed, which tells when there is something new to show.
    pub closed: usize,
}

impl Brackets {
    pub fn depth(&self) -> usize {
        self.frames.len()
    }

    /// Whether a bracket that was really written is open.
    pub fn is_enclosed(&self) -> bool {
        self.frames.last().is_some_and(|frame| !matches!(frame.bracket, Bracket::Bare))
    }

    /// The value of a [`Bracket::Bare`] with nothing open inside it, if it has one that needs no more.
    pub fn bare_value(&self) -> Option<&Expr> {
        match &self.frames[..] {
            [frame] if frame.bracket == Bracket::Bare && !frame.joining => {
                frame.item().map(|item| &item.value)
            }
            _ => None,
        }
    }

    pub fn open(&mut self, at: usize, bracket: Bracket, input: &mut Input) {
        if self.frames.len() >= DEEPEST {
            self.too_deep = 1;
            let message = format!("brackets nest more than {DEEPEST} deep");
            return self.break_item(
                at,
                input,
                Diagnostic::fault(Code::Limit, message, "Give inner parts names."),
            );
        }
        self.begin(input);
        self.frames.push(Frame::new(at, bracket));
    }

    /// Takes [plain](Lexer::plain) tokens until the value ends, while it [is enclosed](Self::is_enclosed).
    #[inline(always)]
    pub fn feed_run(&mut self, lexer: &mut Lexer, input: &mut Input) -> Result<Fed, Stop> {
        let text = input.text;
        loop {
            let (at, token) = lexer.plain(text)?;
            let closes = matches!(token, Token::Mark(b')' | b']' | b'}'));
            match self.feed(at, token, input) {
                Fed::More if closes && !self.is_enclosed() => return Err(Stop::Unusual),
                Fed::More => {}
                fed => return Ok(fed),
            }
        }
    }

    /// Takes a token of a value. Tags, fences and the end are for the reader, which then calls `close_all`.
    #[inline(always)]
    pub fn feed(&mut self, at: usize, token: Token<impl Into<Name>>, input: &mut Input) -> Fed {
        if self.too_deep > 0 || self.check.is_some() {
            return self.feed_marked(at, token.owned(), input);
        }
        self.feed_plain(at, token, input)
    }

    /// Takes a token after a `?`, or past the limit of depth.
    #[inline(never)]
    fn feed_marked(&mut self, at: usize, token: Token, input: &mut Input) -> Fed {
        match (self.check.take(), token) {
            (None, Token::Call(_) | Token::Mark(b'(' | b'[' | b'{')) => self.too_deep += 1,
            (None, Token::Mark(b')' | b']' | b'}')) => self.too_deep -= 1,
            (None, _) => {}
            (Some(at), Token::Call(name)) => self.open(at, Bracket::Check(name), input),
            (Some(at), Token::Word(name)) => self.value(Kind::Check(name, Vec::new()).at(at), input),
            (Some(start), Token::Path(path)) => {
                let condition = vec![Item::positional(Kind::Path(path).at(at))];
                self.value(Kind::Check(Name::default(), condition).at(start), input);
            }
            (Some(start), token) => {
                self.unexpected(start, input);
                return self.feed_plain(at, token, input);
            }
        }
        Fed::More
    }

    #[inline(always)]
    fn feed_plain(&mut self, at: usize, token: Token<impl Into<Name>>, input: &mut Input) -> Fed {
        match token {
            Token::Word(word) => self.value(Kind::word(word.into()).at(at), input),
            Token::Path(path) => self.value(Kind::Path(path.into()).at(at), input),
            Token::Text(text) => self.value(Kind::Text(text.into()).at(at), input),
            Token::Number(number) => self.value(Kind::Number(number).at(at), input),
            Token::Call(name) => self.open(at, Bracket::Call(name.into()), input),
            Token::Mark(b'[') => self.open(at, Bracket::List, input),
            Token::Mark(b'{') => self.open(at, Bracket::Map, input),
            Token::Mark(b'(') => self.open_parenthesis(at, input),
            Token::Mark(closer @ (b')' | b']' | b'}')) => return self.close(at, closer, input),
            Token::Mark(mark @ (b'=' | b':')) => return self.key(at, mark, input),
            Token::Mark(b'?') => self.check = Some(at),
            Token::Mark(b';') => {}
            Token::Newline => self.line_start = true,
            Token::Mark(mark @ (b',' | b'+')) => match self.frames.last_mut() {
                Some(frame) if mark == b',' && !frame.is_incomplete() => {
                    frame.commit(input);
                }
                Some(frame) if mark == b'+' && !frame.joining && frame.item().is_some() => {
                    frame.joining = true
                }
                _ => self.unexpected(at, input),
            },
            _ => self.unexpected(at, input),
        }
        Fed::More
    }

    /// A value starts, so the one before it, if any, has ended without its comma.
    #[inline]
    fn begin(&mut self, input: &mut Input) {
        let starts_line = std::mem::take(&mut self.line_start);
        let Some(frame) = self.frames.last_mut() else { return };
        if frame.item().is_some() && !frame.joining && (starts_line || !frame.broken) {
            frame.commit(input);
            frame.no_comma = true;
        }
        frame.starts_line = starts_line;
    }

    #[inline(always)]
    fn value(&mut self, value: Expr, input: &mut Input) {
        self.begin(input);
        if let Some(frame) = self.frames.last_mut() {
            frame.accept(value);
        }
    }

    /// A `(` that does not touch a name: `Text ("a")`, or the message of `?$/agreed("…")`.
    fn open_parenthesis(&mut self, at: usize, input: &mut Input) {
        let Some(frame) = self.frames.last_mut() else { return };
        let is_callee = |frame: &Frame, value: &Expr| {
            !frame.joining && matches!(value.kind, Kind::Name(_) | Kind::Check(..))
        };
        let (at, bracket, items) = match frame.take_if(is_callee) {
            Some(Expr { at, kind: Kind::Name(name), .. }) => (at, Bracket::Call(name), Vec::new()),
            Some(Expr { at, kind: Kind::Check(name, items), .. }) => (at, Bracket::Check(name), items),
            _ => {
                self.unexpected(at, input);
                (at, Bracket::Call(Name::default()), Vec::new())
            }
        };
        self.open(at, bracket, input);
        if let Some(frame) = self.frames.last_mut().filter(|_| self.too_deep == 0) {
            frame.items = items;
        }
    }

    #[inline(never)]
    fn key(&mut self, at: usize, mark: u8, input: &mut Input) -> Fed {
        let Some(frame) = self.frames.last_mut() else { return Fed::More };
        let starts_statement = |frame: &Frame, target: &Expr| match (&target.kind, &frame.bracket) {
            _ if mark != b'=' || !frame.starts_line => false,
            (Kind::Name(key), Bracket::Call(call)) if !frame.no_comma => {
                let mut kinds =
                    input.catalogs.iter().filter_map(|catalog| catalog.component(call)).peekable();
                let common =
                    matches!(key.as_str(), "id" | "checks" | "accessibility" | "metadata" | "catalogId");
                !common && kinds.peek().is_some() && kinds.all(|kind| kind.property(key).is_none())
            }
            (Kind::Name(_), Bracket::Map | Bracket::Check(_)) => frame.no_comma,
            (kind, _) => matches!(kind, Kind::Name(_) | Kind::Path(_)),
        };
        if let Some(target) = frame.take_if(starts_statement) {
            return Fed::Interrupted { value: self.close_all(target.at, input), target };
        }
        let key = match frame.item().filter(|item| item.key.is_none()).map(|item| &item.value.kind) {
            _ if frame.key.is_some()
                || frame.joining
                || matches!(frame.bracket, Bracket::List | Bracket::Bare) =>
            {
                None
            }
            Some(Kind::Name(key) | Kind::Text(key)) => Some(key.clone()),
            Some(Kind::Number(number)) if frame.bracket == Bracket::Map => Some(number.to_string().into()),
            Some(Kind::Boolean(word)) if frame.bracket == Bracket::Map => Some(word.to_string().into()),
            _ => None,
        };
        if key.is_none() {
            self.unexpected(at, input);
            return Fed::More;
        }
        frame.take_if(|_, _| true);
        frame.key = key;
        let wanted = if frame.bracket == Bracket::Map { ':' } else { '=' };
        if char::from(mark) != wanted {
            let message = format!("`{}` stands where `{wanted}` belongs", char::from(mark));
            input.note(
                at,
                Diagnostic::repair(Code::Syntax, message, "Write name=value in a call, and {key: value}."),
            );
        }
        Fed::More
    }

    fn close(&mut self, at: usize, closer: u8, input: &mut Input) -> Fed {
        let Some(level) = self.frames.iter().rposition(|frame| frame.bracket.closer() == closer) else {
            self.damaged = true;
            let message = format!("`{}` closes nothing", char::from(closer));
            input.note(at, Diagnostic::repair(Code::Syntax, message, "Take it out."));
            return Fed::More;
        };
        if level + 1 < self.frames.len() {
            self.report_unclosed(at, level + 1, input);
        }
        if self.frames.last().is_some_and(Frame::is_incomplete) {
            self.unexpected(at, input);
        }
        self.closed += usize::from(closer != b']');
        self.line_start = false;
        let value = self.close_to(level, input);
        match self.frames.last_mut() {
            None => return Fed::Done(value),
            Some(frame) => frame.accept(value),
        }
        match self.bare_value() {
            Some(_) => Fed::Done(self.close_to(0, input)),
            None => Fed::More,
        }
    }

    /// Ends the statement at `at`, supplying any closing brackets that it lacks.
    pub fn close_all(&mut self, at: usize, input: &mut Input) -> Expr {
        self.report_unclosed(at, 0, input);
        if self.check.take().is_some() || self.frames.last().is_some_and(|frame| frame.joining) {
            self.unexpected(at, input);
        }
        (self.too_deep, self.line_start) = (0, false);
        self.close_to(0, input)
    }

    fn report_unclosed(&mut self, at: usize, from: usize, input: &mut Input) {
        let unclosed = self.frames[from..].iter().filter(|frame| frame.bracket != Bracket::Bare);
        let start = unclosed.clone().next_back().map_or(at, |frame| frame.at);
        let missing: String = unclosed.rev().map(|frame| char::from(frame.bracket.closer())).collect();
        if !missing.is_empty() {
            self.damaged = true;
            let message = format!("this is never closed: `{}` is missing", excerpt(&missing));
            input
                .note(start, Diagnostic::repair(Code::Syntax, message, "Close every bracket that you open."));
        }
    }

    fn close_to(&mut self, level: usize, input: &mut Input) -> Expr {
        loop {
            let Some(mut frame) = self.frames.pop() else { return Kind::Broken.at(0) };
            frame.commit(input);
            let value = frame.into_expr(false);
            match self.frames.get_mut(level..).and_then(<[_]>::last_mut) {
                Some(outer) => outer.accept(value),
                None => return value,
            }
        }
    }

    /// The value so far, ending in `text` if a string is being read.
    pub fn unfinished(&self, text: Option<Expr>) -> Expr {
        let mut inner = text;
        for mut frame in self.frames.iter().rev().map(Frame::with_room) {
            // A name or a number may yet turn out to be the start of something else.
            frame.take_if(|_, value| {
                matches!(value.kind, Kind::Name(_) | Kind::Number(_) | Kind::Path(_)) && inner.is_none()
            });
            if let Some(inner) = inner {
                if !frame.joining && frame.item().is_some() {
                    frame.commit_quietly();
                }
                frame.accept(inner);
            }
            if frame.item().is_some() {
                frame.commit_quietly();
            }
            inner = Some(frame.into_expr(true));
        }
        inner.unwrap_or(Kind::Broken.at(0))
    }

    #[cold]
    fn unexpected(&mut self, at: usize, input: &mut Input) {
        let found = input.text[at..].chars().next().unwrap_or(' ');
        let hint = match found {
            '*' | '/' | '-' | '<' | '>' | '&' | '|' | '%' | '?' | '!' | '.' => {
                "There are no operators or methods. Write the result, or use a function such as formatString."
            }
            _ => "Write a string, number, $path, name, list, map or call, with commas between them.",
        };
        self.break_item(at, input, Diagnostic::fault(Code::Syntax, format!("unexpected `{found}`"), hint));
    }

    /// Gives up on the item being read. One diagnostic covers all that is wrong with it.
    fn break_item(&mut self, at: usize, input: &mut Input, diagnostic: Diagnostic) {
        self.damaged = true;
        if let Some(frame) = self.frames.last_mut() {
            if !std::mem::replace(&mut frame.broken, true) {
                input.note(at, diagnostic);
            }
            frame.give_up(at);
        }
    }
}
