//! From lines to statements: which element each line belongs to, and when an element is complete.

use std::collections::VecDeque;
use std::ops::Range;

use foldhash::HashMap;

use super::SYNC;
use super::context::Inputs;
use super::edit::{self, Survey};
use super::element::{Builder, Element, Head, Terms, stack};
use super::line::{Term, TermKind};
use super::slots::{Holds, Slots, entry_fields};
use crate::diagnostic::{Code, Diagnostic, excerpt};
use crate::format::{DELETE_SURFACE, Expr, Input, Integrity, Item, Kind, Pace, SURFACE, Statement, Target};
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

#[derive(Debug, Clone)]
pub(super) struct Tree {
    pub ready: VecDeque<Statement>,
    open: Vec<Open>,
    root: Root,
    inputs: Inputs,
    survey: Option<Survey>,
    /// Ids that a line has placed without defining, and whether in a template.
    placed: HashMap<Name, bool>,
    budget: usize,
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

impl Default for Tree {
    fn default() -> Self {
        let (ready, open, root, inputs, survey, placed) = Default::default();
        Self { ready, open, root, inputs, survey, placed, budget: limits::EXPANSION_BYTES / 64 }
    }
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
        let role = input.catalogs.roles().stack;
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

    pub fn line(&mut self, row: Row, input: &mut Input) {
        let nested = self.open.iter().any(|open| open.indent.is_some_and(|own| own < row.indent));
        if !nested
            && row
                .terms
                .iter()
                .all(|term| matches!(term, Term { key: None, kind: TermKind::Value(_, Some(_)), .. }))
        {
            for term in row.terms.drain(..) {
                if let TermKind::Value(Expr { kind: Kind::Path(path), .. }, Some(value)) = term.kind {
                    self.ready.push_back(statement(Target::Data(path), *value, &row.span, row.integrity));
                }
            }
            return;
        }
        self.dedent(row.indent, input);
        match &row.terms[0].kind {
            TermKind::Word(word) if !nested && [SURFACE, "delete", "call"].contains(&word.as_str()) => {
                self.command(row, input)
            }
            TermKind::Value(Expr { kind: Kind::Call(name, _), .. }, _)
                if name == SURFACE || name == DELETE_SURFACE =>
            {
                self.command(row, input)
            }
            TermKind::Word(word) if !nested && matches!(word.as_str(), "after" | "remove") => {
                self.edit(row, input)
            }
            _ if self.expects_entry() => self.entry(row, input),
            _ => self.component(row, nested, input),
        }
    }

    fn command(&mut self, row: Row, input: &mut Input) {
        self.close_all(input);
        let mut terms = row.terms.drain(..).map(|term| (term.at, term.key, term.kind));
        let value = match (terms.next(), terms.len()) {
            (Some((_, _, TermKind::Value(call, _))), _) => call,
            (Some((at, _, TermKind::Word(word))), _) if word == "call" => match terms.next() {
                Some((_, _, TermKind::Value(call, _))) => call,
                _ => {
                    return input.notes.push((
                        at,
                        Diagnostic::fault(
                            Code::Syntax,
                            "`call` has no function",
                            "Write call name(arguments).",
                        ),
                    ));
                }
            },
            (Some((at, _, TermKind::Word(word))), _) => {
                let items = terms.enumerate().filter_map(|(index, (at, key, kind))| match kind {
                    TermKind::Word(flag) if index > 0 => Some(Item::named(
                        if flag == SYNC { "sendDataModel" } else { &flag },
                        Kind::Boolean(true).at(at),
                    )),
                    TermKind::Word(id) | TermKind::Id(id) => Some(Item::positional(Kind::Text(id).at(at))),
                    TermKind::Value(value, _) => Some(Item { key, value }),
                    _ => None,
                });
                Kind::Call(if word == SURFACE { SURFACE } else { DELETE_SURFACE }.into(), items.collect())
                    .at(at)
            }
            _ => return,
        };
        self.ready.push_back(statement(Target::Nothing, value, &row.span, row.integrity));
        *self = Self { ready: std::mem::take(&mut self.ready), budget: self.budget, ..Self::default() };
    }

    /// Runs `read` on a line's terms, then sets the data that the line gave.
    fn build<T>(
        &mut self,
        row: &mut Row,
        input: &mut Input,
        read: impl FnOnce(&mut Builder, &mut Terms, &[Term]) -> T,
    ) -> T {
        let named: Vec<_> =
            row.terms.iter().filter(|term| term.key.is_some()).take(64).map(Term::key_only).collect();
        let mut builder = Builder {
            input,
            inputs: &mut self.inputs,
            data: Vec::new(),
            budget: &mut self.budget,
            depth: 0,
            in_label: false,
        };
        let built = read(&mut builder, &mut row.terms.drain(..).peekable(), &named);
        let data = builder.data.into_iter();
        self.ready
            .extend(data.map(|(path, value)| statement(Target::Data(path), value, &row.span, row.integrity)));
        built
    }

    fn in_template(&self) -> bool {
        self.open.last().is_some_and(|open| open.element.in_template)
    }

    fn entry(&mut self, mut row: Row, input: &mut Input) {
        let Some(Element { head: Head::Component(name), holders, .. }) =
            self.open.last().map(|open| &open.element)
        else {
            return;
        };
        let declared = input
            .catalogs
            .iter()
            .find_map(|catalog| entry_fields(catalog.component(name)?.property(&holders[0].0)?));
        let slots = Slots::of_fields(declared.unwrap_or_default());
        let mut element = Element::new(row.span.start, Head::Entry, self.in_template());
        self.build(&mut row, input, |builder, terms, named| {
            // The word that a writer may put first, as in `Tab "Title"`, says nothing.
            terms.next_if(
                |term| matches!(&term.kind, TermKind::Word(word) if word.starts_with(char::is_uppercase)),
            );
            builder.fill(&mut element, slots, terms, named, false);
        });
        // One string is both the label and the value of an option.
        if let [Item { value: value @ Expr { kind: Kind::Text(_), .. }, .. }] = &element.items[..]
            && !element.holds_children()
        {
            self.adopt(value.clone());
            return self.touch();
        }
        element.holders.retain(|(_, holds, _)| *holds != Holds::Entries);
        self.begin(None, element, &row, input);
    }

    fn component(&mut self, mut row: Row, nested: bool, input: &mut Input) {
        let is_id = |term: &Term| matches!(term.kind, TermKind::Id(_));
        let position = row
            .terms
            .iter()
            .position(is_id)
            .filter(|at| *at == 0 || row.terms.iter().filter(|term| is_id(term)).count() == 1);
        let position = position.filter(|at| {
            *at == 0
                || !matches!(&row.terms[*at].kind, TermKind::Id(id) if input.screen.component(id).is_some())
        });
        let given = position
            .filter(|_| row.id.is_none())
            .and_then(|at| if let TermKind::Id(id) = row.terms.remove(at).kind { Some(id) } else { None });
        if row.terms.is_empty() {
            let id = self.attach(given, row.span.start, input);
            self.placed.insert(id, self.in_template());
            return self.touch();
        }
        self.loop_without_keyword(row.indent, input);
        let is_loop = matches!(&row.terms[0].kind, TermKind::Word(word) if word == super::FOR)
            && given.is_none()
            && !self.open.is_empty();
        let (id, in_template) = match (row.id.take(), given) {
            (Some(id), _) => (Some(id), self.in_template()),
            _ if is_loop => (None, self.in_template()),
            (_, Some(id)) if !nested && id != ROOT => self.named_at_top(id, &row, input),
            (_, given) => (Some(self.attach(given, row.span.start, input)), self.in_template()),
        };
        let repeats = in_template
            || row.terms.iter().any(|term| matches!(&term.kind, TermKind::Word(word) if word == super::FOR));
        for term in row.terms.iter() {
            if let TermKind::Id(child) = &term.kind {
                self.placed.insert(child.clone(), repeats);
            }
        }
        let element = self.build(&mut row, input, |builder, terms, named| {
            builder.element(terms, named, in_template, false)
        });
        match element {
            // A loop with an id of its own is the content of a stack.
            Some(element @ Element { head: Head::For(_), .. }) if id.is_some() => {
                let Kind::Call(name, items) = stack(Vec::new(), element.at, input.catalogs).kind else {
                    return;
                };
                let mut outer = Element::new(element.at, Head::Component(name), in_template);
                outer
                    .holders
                    .extend(items.into_iter().filter_map(|item| Some((item.key?, Holds::Many, true))));
                outer.tail = Some(Box::new(element));
                self.begin(id, outer, &row, input);
            }
            Some(element) => self.begin(id, element, &row, input),
            None => {}
        }
    }

    /// `List $items` with lines under it is `List for $items`.
    fn loop_without_keyword(&mut self, indent: usize, input: &mut Input) {
        let Some(open) =
            self.open.last_mut().filter(|open| matches!(open.element.holders[..], [(_, Holds::Many, _)]))
        else {
            return;
        };
        let is_list = |path: &str| {
            input
                .screen
                .data(path)
                .map_or(matches!(&open.element.head, Head::Component(name) if name == "List"), |value| {
                    value.is_array()
                })
        };
        if let [Expr { kind: Kind::Call(_, items), .. }] = &open.element.children[..]
            && let [Item { value: path @ Expr { kind: Kind::Path(list), at, .. }, key: Some(key) }] =
                &items[..]
            && input.catalogs.roles().text.is_some_and(|text| text.property.name == key)
            && open.indent.is_some_and(|own| own < indent)
            && is_list(list)
        {
            input.notes.push((
                *at,
                Diagnostic::repair(Code::Syntax, "`for` is missing", format!("Write for ${list}.")),
            ));
            let repeat = Open {
                id: None,
                element: Element::new(*at, Head::For(path.clone()), true),
                span: open.span.clone(),
                ..*open
            };
            open.element.children.clear();
            self.open.push(repeat);
        }
    }

    /// A line at the top with an id replaces that component, if there is one, and is otherwise new.
    fn named_at_top(&mut self, id: Name, row: &Row, input: &mut Input) -> (Option<Name>, bool) {
        if let Some(in_template) = self.placed.get(&id) {
            return (Some(id), *in_template);
        }
        if !matches!(self.root, Root::Unwritten) || input.screen.component(ROOT).is_none() {
            return (Some(self.attach(Some(id), row.span.start, input)), false);
        }
        let place = self.survey(input).places.get(&id).map(|(_, in_template)| *in_template);
        if place.is_none() && input.screen.component(&id).is_none() {
            self.open_after(edit::last_part(input), row, input);
            self.adopt(Kind::Name(id.clone()).at(row.span.start));
        }
        (Some(id), place.unwrap_or(false))
    }

    fn survey(&mut self, input: &Input) -> &Survey {
        self.survey.get_or_insert_with(|| {
            let survey = Survey::of(input);
            if matches!(self.root, Root::Unwritten) {
                self.inputs = survey.inputs.clone();
            }
            survey
        })
    }

    fn edit(&mut self, row: Row, input: &mut Input) {
        let removes = matches!(&row.terms.remove(0).kind, TermKind::Word(word) if word == "remove");
        let anchor = match row.terms.first().map(|term| &term.kind) {
            Some(TermKind::Id(id) | TermKind::Word(id)) => id.clone(),
            _ => Name::default(),
        };
        let size = self.survey.take().map_or(0, |survey| survey.places.len());
        if !self.build(
            &mut Row { terms: &mut Vec::new(), id: None, span: row.span.clone(), ..row },
            input,
            |builder, _, _| builder.spend(size, row.span.start),
        ) {
            return;
        }
        let fault = |message: String| {
            (
                row.span.start,
                Diagnostic::fault(Code::MissingName, message, "Use the #id of a part of the screen."),
            )
        };
        if anchor != ROOT && !self.survey(input).places.contains_key(&anchor)
            || input.screen.component(ROOT).is_none()
        {
            input.notes.push(fault(format!("there is no #{} on this screen", excerpt(&anchor))));
            // What was to follow it is still shown, at the end, and does not replace the screen.
            if removes || input.screen.component(ROOT).is_none() {
                return;
            }
        } else if removes {
            match self.survey(input).without(&anchor, input).filter(|_| row.integrity == Integrity::Whole) {
                Some(parent) => self.define(
                    parent.id.clone(),
                    edit::restate(&parent, row.span.start, input),
                    &row.span,
                    row.integrity,
                ),
                None => input.notes.push(fault(format!("#{} cannot be removed by itself", excerpt(&anchor)))),
            }
            return;
        }
        let known = anchor == ROOT || self.survey(input).places.contains_key(&anchor);
        self.open_after(if known { anchor } else { edit::last_part(input) }, &row, input);
        row.terms.drain(..row.terms.len().min(1));
        if !row.terms.is_empty() {
            self.component(row, true, input);
        }
    }

    fn open_after(&mut self, mut anchor: Name, row: &Row, input: &mut Input) {
        let (at, span) = (row.span.start, row.span.clone());
        let (id, in_template) =
            self.survey(input).places.get(&anchor).cloned().unwrap_or((ROOT.into(), false));
        let Some(mut parent) = input.screen.component(&id).map(|parent| edit::restate(parent, at, input))
        else {
            return;
        };
        if anchor == ROOT {
            anchor = input.screen.fresh_id();
            let moved = std::mem::replace(
                &mut parent,
                stack(vec![Kind::Name(anchor.clone()).at(at)], at, input.catalogs),
            );
            self.define(anchor.clone(), moved, &span, Integrity::Whole);
        }
        let element =
            Element::new(at, Head::After { parent, anchor, stack_id: input.screen.fresh_id() }, in_template);
        self.open.push(Open {
            indent: Some(row.indent),
            id: Some(id),
            element,
            span,
            integrity: Integrity::Whole,
            changed: false,
        });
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
            return input.notes.push((row.span.start, Diagnostic::fault(Code::Limit, message, "Nest less.")));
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
