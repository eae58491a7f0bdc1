//! Tokens to statements.

use super::sniff;
use crate::Name;
use crate::diagnostic::{Code, Diagnostic, excerpt};
use crate::format::brackets::{Bracket, Brackets, Fed};
use crate::format::lexer::{Lexer, Rules, Stop, Token};
use crate::format::prose::fence_inside;
use crate::format::{Expr, Input, Integrity, Kind, Opening, Pace, Statement, Step, Target};

#[derive(Debug, Clone)]
pub(crate) struct Reader {
    lexer: Lexer,
    brackets: Brackets,
    tagged: bool,
    /// A name or path that `=` should follow.
    head: Option<Expr>,
    /// The statement whose value is being read, and its offset.
    target: Option<(usize, Target)>,
    /// A token that ended a statement without being part of it.
    held: Option<(usize, Token)>,
    cut_off: bool,
    /// The count of closed calls, and the length of the open string, at the last draft.
    drafted: (usize, usize),
}

impl Reader {
    pub fn new(opening: &Opening) -> Self {
        Self {
            lexer: Lexer::new(
                opening.at,
                Rules { hash_comments: true, holes: false, unclosed: sniff::is_unclosed },
            ),
            brackets: Brackets::default(),
            tagged: opening.tagged,
            head: None,
            target: None,
            held: None,
            cut_off: false,
            drafted: (0, 0),
        }
    }

    pub fn next(&mut self, input: &mut Input) -> Step {
        loop {
            if self.held.is_none() {
                match self.read_plain(input) {
                    Ok(fed) => return self.ended(fed, input).map_or(Step::Wait, Step::Statement),
                    Err(Stop::Short) if !input.ended => return Step::Wait,
                    Err(_) => {}
                }
            }
            if let Some(step) = self.decide(input) {
                return step;
            }
        }
    }

    /// Reads the run of a usual statement, `name = Call(…)`, to its end.
    #[inline(always)]
    fn read_plain(&mut self, input: &mut Input) -> Result<Fed, Stop> {
        while self.target.is_none() || !self.brackets.is_enclosed() {
            let (at, token) = self.lexer.plain(input.text)?;
            match (token, &self.target, &self.head) {
                (Token::Newline, None, None) => {}
                (Token::Word(name), None, None) if self.lexer.skip(" =", input.text) => {
                    self.begin(at, Target::Name(name.into()));
                }
                (Token::Call(name), Some(_), _) if self.brackets.depth() == 0 => {
                    self.brackets.open(at, Bracket::Call(name.into()), input);
                }
                (token, ..) => {
                    self.held = Some((at, token.owned()));
                    return Err(Stop::Unusual);
                }
            }
        }
        self.brackets.feed_run(&mut self.lexer, input)
    }

    /// Takes one token that is not in the run of a usual statement.
    #[inline(never)]
    fn decide(&mut self, input: &mut Input) -> Option<Step> {
        let Some((at, token)) = self.held.take().or_else(|| self.lexer.read(input)) else {
            return Some(Step::Wait);
        };
        // `1,200` is not the number 1 and a comma, so what follows the comma decides.
        let after_number = matches!(self.brackets.bare_value(), Some(Expr { kind: Kind::Number(_), .. }));
        let token = match (token, input.text.as_bytes().get(at + 1)) {
            (token @ Token::Mark(b','), None) if after_number && !input.ended => {
                self.held = Some((at, token));
                return Some(Step::Wait);
            }
            (Token::Mark(b','), Some(b'0'..=b'9')) if after_number => Token::Junk,
            (token, _) => token,
        };
        match self.target {
            Some(_) => self.inside(at, token, input).map(Step::Statement),
            None => self.between(at, token, input),
        }
    }

    pub fn draft(&mut self, pace: &mut Pace) -> Option<Statement> {
        let (at, target) = self.target.as_ref().filter(|(_, target)| *target != Target::Nothing)?;
        let (closed, text) = (self.brackets.closed, self.lexer.open_length());
        let shown = if text < self.drafted.1 { 0 } else { self.drafted.1 };
        let length = self.lexer.cursor - at;
        if !(closed > self.drafted.0 || Pace::has_grown(shown, text)) || !pace.afford(length) {
            return None;
        }
        self.drafted = (closed, text);
        let value = self.brackets.unfinished(self.lexer.open_text());
        Some(Statement { at: *at, length, target: target.clone(), value, integrity: Integrity::Unfinished })
    }

    fn between(&mut self, at: usize, token: Token, input: &mut Input) -> Option<Step> {
        match (self.head.take(), token) {
            (head, Token::End) => {
                return Some(Step::End {
                    resume: input.text.len(),
                    cut_off: self.cut_off || self.tagged || head.is_some(),
                });
            }
            (None, Token::Newline | Token::Mark(b';')) => {}
            (None, Token::Word(name)) => self.head = Some(Kind::Name(name).at(at)),
            (None, Token::Path(path)) => self.head = Some(Kind::Path(path).at(at)),
            (None, Token::Call(name)) => self.command(at, name, input),
            (None, Token::Tag(tag)) if tag.closing => {
                return Some(Step::End { resume: self.lexer.cursor, cut_off: false });
            }
            (None, Token::Tag(_)) => {
                if self.tagged {
                    let note = Diagnostic::repair(
                        Code::Syntax,
                        "a block opens inside a block",
                        "Write </a2ui> first.",
                    );
                    input.note(at, note);
                }
                return Some(Step::End { resume: at, cut_off: false });
            }
            (None, Token::Fence) if !self.tagged => {
                return Some(Step::End { resume: self.lexer.cursor, cut_off: false });
            }
            (None, Token::Fence) => {
                input.note(at, fence_inside());
                self.lexer.skip_line();
            }
            (None, Token::Mark(mark @ (b',' | b')' | b']' | b'}'))) => {
                let message = format!("`{}` follows the end of a statement", char::from(mark));
                input.note(at, Diagnostic::repair(Code::Syntax, message, "Take it out."));
            }
            (Some(head), Token::Mark(b'=')) => self.assign(head),
            (Some(Expr { at, kind: Kind::Name(name), .. }), Token::Mark(b'(')) => {
                self.command(at, name, input);
            }
            (Some(Expr { at: start, kind: Kind::Name(word), .. }), Token::Word(name))
                if matches!(word.as_str(), "let" | "const" | "var") =>
            {
                input.note(
                    start,
                    Diagnostic::repair(
                        Code::Syntax,
                        format!("`{word}` is not needed"),
                        "Write name = value.",
                    ),
                );
                self.head = Some(Kind::Name(name).at(at));
            }
            (head, token) => {
                let start = head.map_or(at, |head| head.at);
                let message = format!(
                    "this is not a statement: it starts `{}`",
                    excerpt(input.text[start..self.lexer.cursor].trim())
                );
                let hint = "Write name = Component(…) or $/path = value, and keep prose outside the block.";
                input.note(start, Diagnostic::fault(Code::Syntax, message, hint));
                match token {
                    Token::Newline | Token::Tag(_) | Token::Fence => self.held = Some((at, token)),
                    _ => self.lexer.skip_line(),
                }
            }
        }
        None
    }

    fn assign(&mut self, head: Expr) {
        let target = match head.kind {
            Kind::Path(path) => Target::Data(path),
            Kind::Name(name) => Target::Name(name),
            _ => Target::Nothing,
        };
        self.begin(head.at, target);
    }

    fn command(&mut self, at: usize, name: Name, input: &mut Input) {
        self.begin(at, Target::Nothing);
        self.brackets.open(at, Bracket::Call(name), input);
    }

    fn begin(&mut self, at: usize, target: Target) {
        (self.brackets.damaged, self.lexer.guessed) = (false, false);
        self.drafted = (self.brackets.closed, 0);
        self.target = Some((at, target));
    }

    fn inside(&mut self, at: usize, token: Token, input: &mut Input) -> Option<Statement> {
        // A call is the whole of its statement. Anything else may go on with `+`.
        if self.brackets.depth() == 0 && !matches!(token, Token::Call(_)) {
            self.brackets.open(at, Bracket::Bare, input);
        }
        let bare = self.brackets.bare_value().map(|value| &value.kind);
        let ends_here = match (&token, bare) {
            (Token::Tag(_) | Token::Fence, _) => true,
            // Without the closing tag, a number or a name may have lost its end.
            (Token::End, Some(kind)) if !self.tagged || matches!(kind, Kind::Text(_)) => true,
            (Token::End, _) => return self.cut(),
            (Token::Newline, Some(Kind::Broken)) => true,
            (_, None | Some(Kind::Broken)) | (Token::Mark(b'+'), _) => false,
            (Token::Mark(b'('), Some(Kind::Name(_) | Kind::Check(..))) => false,
            (
                Token::Junk
                | Token::Mark(b'?' | b':' | b'=' | b'!' | b'[')
                | Token::Number(_)
                | Token::Text(_),
                _,
            ) => false,
            _ => true,
        };
        if ends_here {
            self.held = Some((at, token));
            let value = self.brackets.close_all(at, input);
            return self.end(value, at, input);
        }
        let token = if bare.is_some() && matches!(token, Token::Number(_) | Token::Text(_)) {
            Token::Junk
        } else {
            token
        };
        let fed = self.brackets.feed(at, token, input);
        self.ended(fed, input)
    }

    /// The statement that a token has ended, if it has.
    #[inline]
    fn ended(&mut self, fed: Fed, input: &mut Input) -> Option<Statement> {
        match fed {
            Fed::More => None,
            Fed::Done(value) => self.end(value, self.lexer.cursor, input),
            Fed::Interrupted { value, target } => {
                let statement = self.end(value, target.at, input);
                self.assign(target);
                statement
            }
        }
    }

    #[inline]
    fn end(&mut self, value: Expr, end: usize, input: &mut Input) -> Option<Statement> {
        let (at, target) = self.target.take()?;
        let damaged = self.brackets.damaged || self.lexer.guessed;
        if matches!(value.kind, Kind::Broken) && !damaged {
            input.note(
                at,
                Diagnostic::fault(Code::Syntax, "nothing follows `=`", "Write the value after it."),
            );
        }
        let integrity = if damaged { Integrity::Damaged } else { Integrity::Whole };
        Some(Statement { at, length: end - at, target, value, integrity })
    }

    fn cut(&mut self) -> Option<Statement> {
        self.cut_off = true;
        let (at, target) = self.target.take()?;
        let value = self.brackets.unfinished(self.lexer.open_text());
        Some(Statement {
            at,
            length: self.lexer.cursor - at,
            target,
            value,
            integrity: Integrity::Unfinished,
        })
    }
}
