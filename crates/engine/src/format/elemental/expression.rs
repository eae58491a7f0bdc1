//! The expression between the braces of an attribute.

use crate::format::lexer::run;
use crate::format::{Expr, Item, Kind, parse_number};
use crate::{Name, limits};

/// Reads all of `text`, or nothing. Every part gets the offset `at`.
pub(super) fn parse(text: &str, at: usize) -> Option<Expr> {
    let mut parser = Parser { rest: text, at };
    parser.value(0).filter(|_| parser.rest.trim().is_empty())
}

struct Parser<'a> {
    rest: &'a str,
    at: usize,
}

impl<'a> Parser<'a> {
    fn eat(&mut self, mark: char) -> bool {
        self.rest.trim_start().strip_prefix(mark).map(|rest| self.rest = rest).is_some()
    }

    fn word(&mut self) -> &'a str {
        let text = self.rest.trim_start();
        let (word, rest) = text.split_at(run(text, false, b"@/~.").unwrap_or(0));
        self.rest = rest;
        word
    }

    fn value(&mut self, depth: usize) -> Option<Expr> {
        let kind = if depth > limits::DEPTH {
            return None;
        } else if let Some(text) = self.string() {
            Kind::Text(text)
        } else if self.eat('[') {
            let items = self.items(']', depth)?;
            Kind::List(
                items
                    .into_iter()
                    .map(|item| item.key.is_none().then_some(item.value))
                    .collect::<Option<_>>()?,
            )
        } else if self.eat('{') {
            Kind::Map(self.items('}', depth)?)
        } else if self.eat('$') {
            Kind::Path(self.string().unwrap_or_else(|| self.path()))
        } else {
            self.bare(depth)?
        };
        Some(kind.at(self.at))
    }

    /// A call, a number, a constant, or a path without its `$`.
    fn bare(&mut self, depth: usize) -> Option<Kind> {
        let mut word = Name::from(self.word());
        if word.starts_with(|first: char| first.is_ascii_digit() || matches!(first, '-' | '.')) {
            if word.ends_with(['e', 'E']) && self.eat('+') {
                word += self.word();
            }
            return parse_number(&word).map(Kind::Number);
        }
        Some(match &*word {
            "" => return None,
            "true" | "false" | "null" => Kind::word(word),
            _ if self.eat('(') => Kind::Call(word, self.items(')', depth)?),
            _ => Kind::Path(word),
        })
    }

    /// `/items[0]/name` is `/items/0/name`.
    fn path(&mut self) -> Name {
        let mut path = Name::from(self.word());
        while let Some(rest) = self.rest.strip_prefix('[')
            && let digits @ 1.. = rest.bytes().take_while(u8::is_ascii_digit).count()
            && let Some(after) = rest[digits..].strip_prefix(']')
        {
            self.rest = after;
            path.extend(["/", &rest[..digits], self.word()]);
        }
        path
    }

    fn string(&mut self) -> Option<Name> {
        let mut letters = self.rest.trim_start().chars();
        let (quote, mut text) =
            (letters.next().filter(|first| matches!(first, '\'' | '"'))?, Name::default());
        loop {
            match letters.next()? {
                '\\' => match letters.next()? {
                    'n' => text.push('\n'),
                    'r' => text.push('\r'),
                    't' => text.push('\t'),
                    same @ ('\\' | '\'' | '"') => text.push(same),
                    // A pattern means its backslash.
                    other => text.extend(['\\', other]),
                },
                letter if letter == quote => break,
                letter => text.push(letter),
            }
        }
        self.rest = letters.as_str();
        Some(text)
    }

    fn items(&mut self, closer: char, depth: usize) -> Option<Vec<Item>> {
        let mut items = Vec::new();
        while !self.eat(closer) {
            let start = self.rest;
            let key = self.string().unwrap_or_else(|| self.word().into());
            let key = self.eat(':').then_some(key);
            if key.is_none() {
                self.rest = start;
            }
            items.push(Item { key, value: self.value(depth + 1)? });
            if !self.eat(',') && !self.rest.trim_start().starts_with(closer) {
                return None;
            }
        }
        Some(items)
    }
}
