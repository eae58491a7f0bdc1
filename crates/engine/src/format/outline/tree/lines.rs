//! What each kind of line does to the tree.

use super::{Open, Row, Tree, statement};
use crate::diagnostic::{Code, Diagnostic};
use crate::format::outline::SYNC;
use crate::format::outline::build::{Builder, Terms};
use crate::format::outline::element::{Element, Head, stack};
use crate::format::outline::line::{Term, TermKind};
use crate::format::outline::slots::{Holds, Slots, entry_fields};
use crate::format::{DELETE_SURFACE, Expr, Input, Item, Kind, SURFACE, Target};
use crate::protocol::ROOT;

impl Tree {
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
                    return input.note(
                        at,
                        Diagnostic::fault(
                            Code::Syntax,
                            "`call` has no function",
                            "Write call name(arguments).",
                        ),
                    );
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
        *self = Self { ready: std::mem::take(&mut self.ready), ..Self::default() };
    }

    /// Runs `read` on a line's terms, then sets the data that the line gave.
    pub(super) fn build<T>(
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
            initials: std::mem::take(&mut self.initials),
            depth: 0,
            in_label: false,
        };
        let built = read(&mut builder, &mut row.terms.drain(..).peekable(), &named);
        let data = builder.data.into_iter();
        self.ready
            .extend(data.map(|(path, value)| statement(Target::Data(path), value, &row.span, row.integrity)));
        built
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

    pub(super) fn component(&mut self, mut row: Row, nested: bool, input: &mut Input) {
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
        let repeated = given.as_ref().filter(|id| !self.named.insert((*id).clone()));
        let given = match repeated.filter(|_| nested || !matches!(self.root, super::Root::Unwritten)) {
            Some(id) => {
                let message = format!("#{id} names two parts, and stays with the first");
                input
                    .note(row.span.start, Diagnostic::repair(Code::Syntax, message, "Give each its own id."));
                None
            }
            None => given,
        };
        self.loop_without_keyword(row.indent, input);
        let is_loop = matches!(&row.terms[0].kind, TermKind::Word(word) if word == crate::format::outline::FOR)
            && given.is_none()
            && !self.open.is_empty();
        let (id, in_template) = match (row.id.take(), given) {
            (Some(id), _) => (Some(id), self.in_template()),
            _ if is_loop => (None, self.in_template()),
            (_, Some(id)) if !nested && id != ROOT => self.named_at_top(id, &row, input),
            (_, given) => (Some(self.attach(given, row.span.start, input)), self.in_template()),
        };
        let repeats = in_template
            || row.terms.iter().any(
                |term| matches!(&term.kind, TermKind::Word(word) if word == crate::format::outline::FOR),
            );
        for term in row.terms.iter() {
            if let TermKind::Id(child) = &term.kind {
                self.placed.insert(child.clone(), repeats);
            }
        }
        let first_note = input.notes.len();
        let element = self.build(&mut row, input, |builder, terms, named| {
            builder.element(terms, named, in_template, false)
        });
        input.notes[first_note..].iter_mut().for_each(|(_, note)| note.component_id.clone_from(&id));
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
            && input.catalogs.text_role().is_some_and(|text| text.property.name == key)
            && open.indent.is_some_and(|own| own < indent)
            && is_list(list)
        {
            input.note(
                *at,
                Diagnostic::repair(Code::Syntax, "`for` is missing", format!("Write for ${list}.")),
            );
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
}
