//! Cutting a block into lines, each of which is a row of a table or a list of terms.

use std::ops::Range;

use super::line::{Line, Term, TermKind};
use super::table::Table;
use super::text::{RULES, holes};
use super::tree::{Row, Tree};
use crate::diagnostic::{Code, Diagnostic};
use crate::format::lexer::{Lexer, Token, run};
use crate::format::spelling::is_identifier;
use crate::format::{
    Expr, Input, Integrity, Item, Kind, Opening, Pace, SURFACE, Sniff, Statement, Step, Target, prose,
};
use crate::{Catalogs, Name};

const CLOSING: &str = "</ui>";

#[derive(Debug, Clone)]
pub(crate) struct Reader {
    lexer: Lexer,
    tagged: bool,
    tree: Tree,
    table: Option<Table>,
    line: Line,
    /// Where the current line's indentation starts.
    margin: usize,
    /// Where its first character is, once its terms are being read.
    start: Option<usize>,
    /// How far the search for the line's end has come.
    searched: usize,
    /// The id of a line that starts with a string, and how much of that has been shown.
    growing: Option<(Name, usize)>,
    end: Option<(usize, bool)>,
}

/// A block without its tag is told by a first line that names a container or a surface.
pub(in crate::format) fn starts_block(line: &prose::Line, catalogs: &Catalogs) -> Sniff {
    if !line.first || line.in_code {
        return Some(false);
    }
    let (word, rest) = line.text.split_at(run(line.text, !line.complete, b"")?);
    let kind = catalogs.iter().find_map(|catalog| catalog.component(word));
    if kind.is_none() && word != SURFACE && !line.text.starts_with(['"', '$']) {
        return Some(false);
    }
    if !line.complete {
        return None;
    }
    let is_option = |next: &str| {
        kind.is_none_or(|kind| {
            kind.properties.iter().any(|property| property.shape.options().any(|option| option == next))
        })
    };
    Some(match (word, rest.split_whitespace().next()) {
        ("", _) => {
            rest.starts_with("\"#")
                || rest.starts_with('$') && rest.contains(['=', '|']) && !rest.contains(" = ")
        }
        (_, next) => {
            next.is_none_or(|next| next.starts_with(['"', '$', '[']) || next == super::FOR || is_option(next))
        }
    })
}

impl Reader {
    pub fn new(opening: &Opening) -> Self {
        Self {
            lexer: Lexer::new(opening.at, RULES),
            tagged: opening.tagged,
            tree: Tree::default(),
            table: None,
            line: Line::default(),
            margin: opening.at,
            start: None,
            searched: opening.at,
            growing: None,
            end: None,
        }
    }

    pub fn next(&mut self, input: &mut Input) -> Step {
        loop {
            if let Some(statement) = self.tree.ready.pop_front() {
                return Step::Statement(statement);
            }
            if let Some((resume, cut_off)) = self.end {
                return Step::End { resume, cut_off };
            }
            let progress = match self.start {
                None => self.begin_line(input),
                Some(start) => self.read_terms(start, input),
            };
            if progress.is_none() {
                return Step::Wait;
            }
        }
    }

    pub fn drafts(&mut self, input: &Input, pace: &mut Pace) -> Vec<Statement> {
        let length = self.lexer.open_length();
        let mut drafts = Vec::new();
        if let (Some((id, shown)), Some(start)) = (&mut self.growing, self.start)
            && self.line.terms.is_empty()
            && Pace::has_grown(*shown, length)
            && pace.afford(length)
        {
            if std::mem::replace(shown, length) == 0 {
                self.tree.touch();
            }
            let (target, value) =
                (Target::Name(id.clone()), unfinished_text(self.lexer.open_text(), input.catalogs));
            drafts.push(Statement { at: start, length, target, value, integrity: Integrity::Unfinished });
        }
        drafts.extend(self.tree.drafts(input, pace));
        drafts
    }

    /// Finds the first character of the next line, and decides how the line is read.
    fn begin_line(&mut self, input: &mut Input) -> Option<()> {
        let bytes = input.text.as_bytes();
        while let Some(blank) =
            input.text[self.lexer.cursor..].chars().next().filter(|next| next.is_whitespace())
        {
            self.lexer.cursor += blank.len_utf8();
            if blank == '\n' {
                self.margin = self.lexer.cursor;
            }
        }
        let (start, indent) = (self.lexer.cursor, self.lexer.cursor - self.margin);
        let first = *bytes.get(start).or(input.ended.then_some(&b'<'))?;
        let in_table = self.table.as_ref().map(|table| indent > table.indent);
        let may_be_row = in_table.is_some_and(|under| under || !b"<\"#$`".contains(&first));
        if may_be_row
            || first == b'$' && !self.sets_data(input)?
            || first == b'#' && matches!(bytes.get(start + 1).or(input.ended.then_some(&0))?, b'#' | b' ')
        {
            let span = self.whole_line(input)?;
            let has_row = first == b'$' && has_row_under(&span, indent, input)?;
            if self.whole(&span, indent, in_table, has_row, input) {
                self.lexer.cursor = span.end;
                return Some(());
            }
        }
        (self.table, self.start, self.lexer.guessed) = (None, Some(start), false);
        if first == b'"' {
            self.tree.dedent(indent, input);
            self.growing = (!self.tree.expects_entry()).then(|| (self.tree.attach(None, start, input), 0));
        }
        Some(())
    }

    fn sets_data(&self, input: &Input) -> Sniff {
        let rest = &input.text[self.lexer.cursor + 1..];
        let after = &rest[run(rest, !input.ended, b"/~.")?..];
        Some(after.starts_with(['=', '"']))
    }

    /// The line at the cursor, without its end and without a closing tag on it.
    fn whole_line(&mut self, input: &Input) -> Option<Range<usize>> {
        let start = self.lexer.cursor;
        let from = self.searched.max(start);
        let newline = memchr::memchr(b'\n', &input.text.as_bytes()[from..]).map(|length| from + length);
        self.searched = newline.unwrap_or(input.text.len());
        let line = &input.text[start..self.searched];
        let is_complete = newline.is_some() || input.ended || line.starts_with(CLOSING);
        is_complete.then(|| start..start + before_closing(line).len())
    }

    /// Reads a row, a table's header or a bare heading, and says whether the line was one.
    fn whole(
        &mut self,
        span: &Range<usize>,
        indent: usize,
        in_table: Option<bool>,
        has_row: bool,
        input: &mut Input,
    ) -> bool {
        let line = &input.text[span.clone()];
        let is_row = in_table.is_some_and(|under| {
            under || line.contains('|') && !line.contains('"') && !line.starts_with('$')
        });
        if line.is_empty() || line.starts_with("```") {
            return false;
        }
        if span.end == input.text.len() && self.tagged {
            // Half a row, which would show as a wrong one.
            return true;
        }
        if let Some(table) = self.table.as_mut().filter(|_| is_row) {
            self.tree.ready.extend(table.row(span, input));
        } else if let Some((table, statement)) = Table::begin(input.text, span, indent, has_row) {
            self.table = Some(table);
            self.tree.ready.push_back(statement);
        } else if line.starts_with('#') {
            input.note(
                span.start,
                Diagnostic::repair(Code::Syntax, "this heading has no quotes", "Put text in quotes."),
            );
            let text = Kind::Text(line.trim_end().into()).at(span.start);
            let terms = &mut vec![Term { at: span.start, key: None, kind: TermKind::Value(text, None) }];
            self.table = None;
            self.tree.line(
                Row { indent, span: span.clone(), terms, integrity: Integrity::Whole, id: None },
                input,
            );
        } else {
            return false;
        }
        true
    }

    fn read_terms(&mut self, start: usize, input: &mut Input) -> Option<()> {
        let (at, last) = loop {
            let (at, token) = self.lexer.next(input)?;
            if let Some(last) = self.line.feed(at, token, input) {
                break (at, last);
            }
        };
        let unfinished = last == Token::End
            && (self.tagged || self.line.in_brackets() || self.lexer.open_text().is_some());
        let (mut line, id) = (std::mem::take(&mut self.line), self.growing.take().map(|(id, _)| id));
        if unfinished {
            self.cut(id, &mut line, start..at, input);
        } else {
            line.end(at, input);
            let integrity =
                if line.damaged || self.lexer.guessed { Integrity::Damaged } else { Integrity::Whole };
            if !line.terms.is_empty() {
                self.tree.initials = line.initials;
                self.tree.line(
                    Row {
                        indent: start - self.margin,
                        span: start..at,
                        terms: &mut line.terms,
                        integrity,
                        id,
                    },
                    input,
                );
            }
        }
        line.terms.clear();
        (self.line.terms, self.start) = (line.terms, None);
        match last {
            Token::End => self.end = Some((input.text.len(), unfinished)),
            Token::Tag(tag) => self.end = Some((if tag.closing { self.lexer.cursor } else { at }, false)),
            Token::Fence if !self.tagged => self.end = Some((self.lexer.cursor, false)),
            Token::Fence => {
                input.note(at, prose::fence_inside());
                self.lexer.skip_line();
                self.start = Some(at);
            }
            Token::Newline => self.margin = self.lexer.cursor,
            // A bracket was left open, and this token starts the next line.
            _ => {
                self.lexer = Lexer::new(
                    input.text[..at].rfind('\n').map_or(at, |newline| newline + 1).max(start + 1),
                    RULES,
                );
                self.margin = self.lexer.cursor;
            }
        }
        if self.end.is_some() {
            self.tree.close_all(input);
        }
        Some(())
    }

    /// Of a line that the reply ends in, only text is kept: any other word might have changed its meaning.
    fn cut(&mut self, id: Option<Name>, line: &mut Line, span: Range<usize>, input: &Input) {
        let text = match line.terms.drain(..).next().map(|term| term.kind) {
            Some(TermKind::Value(text, _)) => Some(text),
            _ => self.lexer.open_text(),
        };
        if let Some(id) = id {
            self.tree.define(id, unfinished_text(text, input.catalogs), &span, Integrity::Unfinished);
        }
    }
}

/// A line up to its closing tag, if it has one that is outside quotes or at its end.
fn before_closing(line: &str) -> &str {
    let mut quoted = false;
    for at in memchr::memchr2_iter(b'"', b'<', line.as_bytes()) {
        if !quoted && line[at..].starts_with(CLOSING) {
            return &line[..at];
        }
        quoted ^= line[at..].starts_with('"') && !line[..at].ends_with('\\');
    }
    line.strip_suffix(CLOSING).unwrap_or(line)
}

/// Whether a line is a path and one word that is no option of text, with a deeper line after it.
fn has_row_under(span: &Range<usize>, indent: usize, input: &Input) -> Sniff {
    let is_option = |word: &str| {
        let properties = input.catalogs.text_role().map_or(&[][..], |text| &text.component.properties);
        properties.iter().any(|property| property.shape.options().any(|option| option == word))
    };
    let mut words = input.text[span.clone()].split_whitespace().skip(1);
    if !words.next().is_some_and(|word| is_identifier(word) && !is_option(word)) || words.next().is_some() {
        return Some(false);
    }
    let next = input.text.as_bytes().get(span.end + 1..).unwrap_or_default();
    match next.iter().take(indent + 1).position(|byte| !b" \t".contains(byte)) {
        None if next.len() <= indent && !input.ended => None,
        shallow => Some(shallow.is_none() && next.len() > indent),
    }
}

/// A text component for a string that is being written, up to its first `${`.
fn unfinished_text(mut text: Option<Expr>, catalogs: &Catalogs) -> Expr {
    let at = text.as_ref().map_or(0, |text| text.at);
    if let Some(Expr { kind: Kind::Text(text), open, .. }) = &mut text {
        let hole = holes(text).next();
        text.truncate(hole.unwrap_or(text.len()));
        *open |= hole.is_some();
    }
    let call = |(role, text): (crate::catalog::Role, _)| {
        Kind::Call(role.component.name.clone(), vec![Item::named(&role.property.name, text)])
    };
    Expr { at, open: true, kind: catalogs.text_role().zip(text).map_or(Kind::Broken, call) }
}
