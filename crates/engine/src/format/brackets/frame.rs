//! One open bracket, and the items read in it so far.

use crate::Name;
use crate::diagnostic::{Code, Diagnostic};
use crate::format::{Expr, Input, Item, Kind};

#[derive(Debug, Clone, PartialEq)]
pub(in crate::format) enum Bracket {
    Call(Name),
    Check(Name),
    List,
    Map,
    /// The right side of a statement, which has no brackets of its own.
    Bare,
}

impl Bracket {
    pub(super) fn closer(&self) -> u8 {
        match self {
            Self::Call(_) | Self::Check(_) => b')',
            Self::List => b']',
            Self::Map => b'}',
            Self::Bare => b'\n',
        }
    }
}

#[derive(Debug, Clone)]
pub(super) struct Frame {
    pub bracket: Bracket,
    pub at: usize,
    pub items: Vec<Item>,
    /// A key that has no value yet.
    pub key: Option<Name>,
    /// Whether the last item is still being read: its comma has not come.
    reading: bool,
    pub starts_line: bool,
    pub no_comma: bool,
    pub joining: bool,
    pub broken: bool,
}

impl Frame {
    pub fn new(at: usize, bracket: Bracket) -> Self {
        let [reading, starts_line, no_comma, joining, broken] = [false; 5];
        Self {
            bracket,
            at,
            items: Vec::with_capacity(3),
            key: None,
            reading,
            starts_line,
            no_comma,
            joining,
            broken,
        }
    }

    /// A copy that can take one more item without growing.
    pub fn with_room(&self) -> Self {
        let mut items = Vec::with_capacity(self.items.len() + 1);
        items.extend_from_slice(&self.items);
        Self { items, bracket: self.bracket.clone(), key: self.key.clone(), ..*self }
    }

    /// The item being read, if it has a value.
    pub fn item(&self) -> Option<&Item> {
        self.items.last().filter(|_| self.reading)
    }

    /// Whether the item being read needs more before it may end.
    pub fn is_incomplete(&self) -> bool {
        self.joining || self.key.is_some()
    }

    /// Takes back the value of the item being read, if `test` holds for it.
    pub fn take_if(&mut self, test: impl FnOnce(&Self, &Expr) -> bool) -> Option<Expr> {
        self.item().filter(|item| test(self, &item.value))?;
        let Item { key, value } = self.items.pop()?;
        (self.key, self.reading) = (key, false);
        Some(value)
    }

    /// Takes the next value, as an item of its own or as the right side of a `+`.
    #[inline(always)]
    pub fn accept(&mut self, value: Expr) {
        match self.items.last_mut().filter(|_| self.reading) {
            None => self.items.push(Item { key: self.key.take(), value }),
            Some(item) => join_or_replace(&mut item.value, value, std::mem::take(&mut self.joining)),
        }
        self.reading = true;
    }

    /// Ends the item being read.
    #[inline]
    pub fn commit(&mut self, input: &mut Input) {
        if self.no_comma && !self.broken {
            self.report_comma(input);
        }
        self.commit_quietly();
    }

    #[cold]
    fn report_comma(&self, input: &mut Input) {
        let note = Diagnostic::repair(Code::Syntax, "a comma is missing", "Put , between values.");
        if let Some(item) = self.item() {
            input.note(item.value.at, note);
        }
    }

    #[inline]
    pub fn commit_quietly(&mut self) {
        if self.broken || self.is_incomplete() {
            self.give_up(self.item().map_or(self.at, |item| item.value.at));
        }
        (self.reading, self.no_comma, self.broken) = (false, false, false);
    }

    /// Marks the item being read as unreadable from `at`.
    #[cold]
    pub fn give_up(&mut self, at: usize) {
        self.joining = false;
        self.accept(Kind::Broken.at(at));
    }

    #[inline(always)]
    pub fn into_expr(mut self, open: bool) -> Expr {
        let kind = match self.bracket {
            Bracket::Call(name) => Kind::Call(name, self.items),
            Bracket::Check(name) => Kind::Check(name, self.items),
            Bracket::List => Kind::List(self.items.drain(..).map(|item| item.value).collect()),
            Bracket::Map => Kind::Map(self.items),
            Bracket::Bare => return self.items.pop().map_or(Kind::Broken.at(self.at), |item| item.value),
        };
        Expr { at: self.at, open, kind }
    }
}

#[cold]
fn join_or_replace(left: &mut Expr, right: Expr, joining: bool) {
    match &mut left.kind {
        _ if !joining => *left = right,
        Kind::Join(parts) => parts.push(right),
        _ => *left = Kind::Join(vec![left.clone(), right]).at(left.at),
    }
}
