//! From lines to statements: which element each line belongs to, and when an element is complete.

mod edits;
mod lines;

use std::collections::VecDeque;
use std::ops::Range;

use foldhash::HashMap;

use super::context::Inputs;
use super::edit::Survey;
use super::element::{Element, Head};
use super::line::Term;
use super::slots::Holds;
use crate::diagnostic::{Code, Diagnostic};
use crate::format::{Expr, Input, Integrity, Kind, Pace, Statement, Target};
use crate::protocol::ROOT;
use crate::{Name, limits};

/// An element with lines under it that may not all have been read.
#[derive(Debug, Clone)]
struct Open {
    /// `None` for the stack of the lines that are not indented, which nothing closes.
    indent: Option<usize>,
    /// A loop or an entry has none: it is written into its parent.
    id: Option<Name>,
    element: Element,
    span: Range<usize>,
    integrity: Integrity,
    changed: bool,
}

/// The root is the one line at the top, until a second comes and they are stacked.
#[derive(Debug, Clone, Default)]
enum Root {
    #[default]
    Unwritten,
    Only(Option<Statement>),
    Stack,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Tree {
    pub ready: VecDeque<Statement>,
    /// What the next line sets among its calls' arguments.
    pub initials: Vec<(Name, Expr)>,
    open: Vec<Open>,
    root: Root,
    inputs: Inputs,
    survey: Option<Survey>,
    /// Ids that a line has placed without defining, and whether in a template.
    placed: HashMap<Name, bool>,
    /// Ids that a line of this block has defined.
    named: foldhash::HashSet<Name>,
}

/// A complete line.
pub(super) struct Row<'t> {
    pub indent: usize,
    pub span: Range<usize>,
    pub terms: &'t mut Vec<Term>,
    pub integrity: Integrity,
    /// The id that it was given when it began, as text that may grow.
    pub id: Option<Name>,
}

fn statement(target: Target, value: Expr, span: &Range<usize>, integrity: Integrity) -> Statement {
    Statement { at: span.start, length: span.len(), target, value, integrity }
}

impl Tree {
    /// Completes the elements that a line at `indent` is not under.
    pub fn dedent(&mut self, indent: usize, input: &Input) {
        while self.open.last().is_some_and(|open| open.indent.is_some_and(|own| own >= indent)) {
            self.close(input);
        }
    }

    pub fn close_all(&mut self, input: &Input) {
        while !self.open.is_empty() {
            self.close(input);
        }
    }

    fn close(&mut self, input: &Input) {
        let Some(Open { id, element, span, integrity, .. }) = self.open.pop() else { return };
        let value = element.finish(input.catalogs);
        match (id, self.open.last_mut()) {
            (Some(id), _) => self.define(id, value, &span, integrity),
            (None, Some(parent)) => {
                parent.element.children.push(value);
                parent.span.end = span.end;
                if integrity != Integrity::Whole {
                    parent.integrity = integrity;
                }
            }
            (None, None) => {}
        }
    }

    pub fn define(&mut self, id: Name, value: Expr, span: &Range<usize>, integrity: Integrity) {
        let is_root = id == ROOT;
        let statement = statement(Target::Name(id), value, span, integrity);
        if let (true, Root::Only(first)) = (is_root, &mut self.root) {
            *first = Some(statement.clone());
        }
        self.ready.push_back(statement);
    }

    /// Whether the next line is an entry of a list, and not a component.
    pub fn expects_entry(&self) -> bool {
        self.open.last().is_some_and(|open| matches!(open.element.holders[..], [(_, Holds::Entries, _)]))
    }

    /// Makes the component on the line at `at` a child of the open element, or of the root, and gives its id.
    pub fn attach(&mut self, id: Option<Name>, at: usize, input: &mut Input) -> Name {
        if self.open.is_empty() {
            if matches!(self.root, Root::Unwritten) {
                self.inputs = Inputs::default();
                if id.as_ref().is_none_or(|id| id == ROOT) {
                    self.root = Root::Only(None);
                    return ROOT.into();
                }
            }
            self.stack_root(at, input);
        }
        let id = id.filter(|id| id != ROOT).unwrap_or_else(|| input.screen.fresh_id());
        self.adopt(Kind::Name(id.clone()).at(at));
        id
    }

    fn adopt(&mut self, child: Expr) {
        if let Some(parent) = self.open.last_mut() {
            parent.span.end = child.at;
            parent.element.children.push(child);
        }
    }

    /// The open elements have something new to show.
    pub fn touch(&mut self) {
        for open in self.open.iter_mut().rev() {
            open.changed = true;
            if open.id.is_some() {
                break;
            }
        }
    }

    fn stack_root(&mut self, at: usize, input: &mut Input) {
        let role = input.catalogs.stack_role();
        let name = role.map_or("Column".into(), |role| role.component.name.clone());
        let mut element = Element::new(at, Head::Component(name), false);
        element.holders.push((
            role.map_or("children".into(), |role| role.property.name.clone()),
            Holds::Many,
            true,
        ));
        if let Root::Only(Some(first)) = std::mem::replace(&mut self.root, Root::Stack) {
            let id = input.screen.fresh_id();
            element.children.push(Kind::Name(id.clone()).at(at));
            self.ready.push_back(Statement { target: Target::Name(id), ..first });
        }
        self.open.push(Open {
            indent: None,
            id: Some(ROOT.into()),
            element,
            span: at..at,
            integrity: Integrity::Whole,
            changed: true,
        });
    }

    fn in_template(&self) -> bool {
        self.open.last().is_some_and(|open| open.element.in_template)
    }

    /// Opens an element for the lines under it, or completes it at once if it takes none.
    fn begin(&mut self, id: Option<Name>, mut element: Element, row: &Row, input: &mut Input) {
        self.touch();
        let tail = element.tail.take();
        let is_pressable = || {
            element.items.iter().any(|item| item.key.as_deref() == Some("action"))
                && !element.children.is_empty()
        };
        let complete = tail.is_none() && (!element.holds_children() || is_pressable());
        if self.open.len() >= 2 * limits::DEPTH {
            let message = format!("lines nest over {} deep", limits::DEPTH);
            return input.note(row.span.start, Diagnostic::fault(Code::Limit, message, "Nest less."));
        }
        self.open.push(Open {
            indent: Some(row.indent),
            id,
            element,
            span: row.span.clone(),
            integrity: row.integrity,
            changed: true,
        });
        match tail {
            Some(tail) => {
                let id = matches!(tail.head, Head::Component(_)).then(|| self.attach(None, tail.at, input));
                self.begin(id, *tail, row, input);
            }
            None if complete => self.close(input),
            None => {}
        }
    }

    /// The open components that have changed and that `pace` affords, inner ones first.
    pub fn drafts(&mut self, input: &Input, pace: &mut Pace) -> Vec<Statement> {
        let mut drafts = Vec::new();
        for index in 0..self.open.len() {
            let Open { id: Some(id), changed: true, span, integrity, .. } = &self.open[index] else {
                continue;
            };
            let unnamed = self.open[index + 1..].iter().take_while(|inner| inner.id.is_none()).count();
            let group = &self.open[index..=index + unnamed];
            let size = group.iter().map(|open| 32 + 8 * open.element.size()).sum();
            // What is inside cannot be seen until its parent names it, so the outer one is paid for first.
            if !pace.afford(size) {
                break;
            }
            let value = group.iter().rev().fold(None, |inner: Option<Expr>, open| {
                let mut element = open.element.clone();
                element.children.extend(inner);
                Some(element.finish(input.catalogs))
            });
            drafts.extend(value.map(|value| {
                statement(Target::Name(id.clone()), value, &(span.start..input.text.len()), *integrity)
            }));
            self.open[index].changed = false;
        }
        drafts.reverse();
        drafts
    }
}
