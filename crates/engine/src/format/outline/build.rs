//! From a line's terms to its elements, by the shapes in the catalog.

use super::FOR;
use super::context::Inputs;
use super::element::{Element, Head};
use super::line::{Term, TermKind};
use super::slots::{Holds, Slots, is_flag, takes};
use super::text::interpret;
use crate::catalog::{ComponentType, Shape, is_secret_option};
use crate::diagnostic::{Code, Diagnostic, excerpt, near_miss};
use crate::format::{EVENT, Expr, Input, Item, Kind};
use crate::{Name, limits};
use smallvec::SmallVec;
use std::iter::Peekable;

pub(super) type Terms<'t> = Peekable<std::vec::Drain<'t, Term>>;

/// Reads the elements of one line.
pub(super) struct Builder<'a, 'i> {
    pub input: &'a mut Input<'i>,
    pub inputs: &'a mut Inputs,
    /// What `$path=value` sets.
    pub data: Vec<(Name, Expr)>,
    /// The same among calls' arguments.
    pub initials: Vec<(Name, Expr)>,
    pub depth: usize,
    pub in_label: bool,
}

impl<'i> Builder<'_, 'i> {
    pub fn declared(&self, name: &str, terms: &[Term]) -> Option<(&'i ComponentType, Slots<'i>)> {
        let named = terms.iter().find_map(|term| match (term.key.as_deref(), &term.kind) {
            (Some("catalogId"), TermKind::Value(Expr { kind: Kind::Text(id), .. }, _)) => Some(id.as_str()),
            _ => None,
        });
        let catalogs = self.input.catalogs;
        let chosen = named.or(self.input.screen.catalog_id()).filter(|_| catalogs.as_slice().len() > 1);
        let mut candidates = chosen.and_then(|id| catalogs.get(id)).into_iter().chain(catalogs.iter());
        candidates.find_map(|catalog| {
            let kind = catalog.component(name)?;
            Some((kind, Slots::of_component(catalog, kind)))
        })
    }

    /// The component, text or loop that the terms start with. One that is `inline` stops at what it cannot take.
    pub fn element(
        &mut self,
        terms: &mut Terms,
        named: &[Term],
        in_template: bool,
        inline: bool,
    ) -> Option<Element> {
        let (at, catalogs) = (terms.peek()?.at, self.input.catalogs);
        let word = terms.next_if(|term| matches!(term.kind, TermKind::Word(_))).map(|term| term.kind);
        let name = match word {
            Some(TermKind::Word(word)) if word == FOR => {
                return self.repetition(at, terms, named, in_template);
            }
            Some(TermKind::Word(word)) => word,
            _ => catalogs.text_role().map_or("Text".into(), |text| text.component.name.clone()),
        };
        let names = catalogs.iter().flat_map(|catalog| catalog.components()).map(|kind| kind.name.as_str());
        let declared = self.declared(&name, named).or_else(|| self.declared(near_miss(&name, names)?, named));
        let mut element = Element::new(at, Head::Component(name), in_template);
        match declared {
            Some((kind, slots)) => {
                self.fill(&mut element, slots, terms, named, inline);
                self.inputs.add(kind, &element.items);
            }
            // The compiler reports it, and keeps the lines under it.
            None => element.holders.push(("children".into(), Holds::Many, false)),
        }
        Some(element)
    }

    fn repetition(
        &mut self,
        at: usize,
        terms: &mut Terms,
        named: &[Term],
        in_template: bool,
    ) -> Option<Element> {
        let Some(TermKind::Value(mut path, initial)) = terms.next().map(|term| term.kind) else {
            self.input.note(
                at,
                Diagnostic::fault(
                    Code::Syntax,
                    "`for` has no list",
                    "Write for $list, and $field for its items.",
                ),
            );
            terms.for_each(drop);
            return Some(Element::new(at, Head::For(Kind::Broken.at(at)), true));
        };
        self.interpret(&mut path, initial, in_template);
        let mut element = Element::new(at, Head::For(path), true);
        while self.starts_child(terms.peek()) {
            self.inline_child(&mut element, terms, named);
        }
        Some(element)
    }

    fn starts_child(&self, term: Option<&Term>) -> bool {
        term.is_some_and(|term| match &term.kind {
            _ if term.key.is_some() || self.depth >= limits::DEPTH => false,
            TermKind::Word(word) => word == FOR || self.input.catalogs.has_component(word),
            kind => matches!(kind, TermKind::Value(..) | TermKind::Id(_)),
        })
    }

    pub fn inline_child(&mut self, parent: &mut Element, terms: &mut Terms, named: &[Term]) {
        let catalogs = self.input.catalogs;
        parent.children.extend(parent.tail.take().map(|tail| tail.finish(catalogs)));
        if let Some(Term { at, kind: TermKind::Id(id), .. }) =
            terms.next_if(|term| matches!(term.kind, TermKind::Id(_)))
        {
            return parent.children.push(Kind::Name(id).at(at));
        }
        let before = terms.len();
        self.depth += 1;
        match self.element(terms, named, parent.in_template, true) {
            Some(child) if child.holds_children() && child.children.is_empty() => {
                parent.tail = Some(Box::new(child))
            }
            child => parent.children.extend(child.map(|child| child.finish(catalogs))),
        }
        self.depth -= 1;
        if terms.len() == before {
            terms.next();
        }
    }

    /// Gives an element the terms that are its own.
    pub fn fill(
        &mut self,
        element: &mut Element,
        slots: Slots,
        terms: &mut Terms,
        named: &[Term],
        inline: bool,
    ) {
        let (mut values, mut checks) = (SmallVec::<[Expr; 3]>::new(), Vec::new());
        let is_given = |name: &str| named.iter().any(|term| term.key.as_deref() == Some(name));
        let holders = slots.holders(|name| !inline && is_given(name));
        let holds = holders.iter().any(|(_, holds)| *holds != Holds::Entries);
        while let Some(term) = terms.peek() {
            // Inside another's line, a button takes one child and leaves the rest.
            let room = holds && !(inline && slots.action().is_some() && !element.children.is_empty());
            let own = match (&term.kind, &term.key) {
                (_, Some(_)) if !inline => true,
                // What is named after a button's label is the button's.
                (_, Some(key)) if self.in_label => slots.positional().any(|property| property.name == key),
                (_, Some(key)) => {
                    slots.get(key).is_some()
                        || matches!(key.as_str(), "accessibility" | "metadata" | "catalogId")
                }
                (TermKind::Word(word), _) => {
                    slots.for_word(word).is_some_and(|property| !inline || !element.has(&property.name))
                }
                (TermKind::Value(value, _), _) => {
                    let all: SmallVec<[_; 4]> =
                        values.iter().take(slots.properties.len()).chain([value]).collect();
                    let assigned = slots.assign(&all, |name| element.has(name));
                    let fits = |(value, property): (&&Expr, Option<&crate::catalog::Property>)| {
                        property.is_some_and(|property| !holds || takes(property, value))
                    };
                    all.iter().zip(assigned).all(fits) || slots.action().is_some() && self.is_action(value)
                }
                (TermKind::Event { .. }, _) => {
                    slots.action().is_some_and(|action| !element.has(&action.name))
                }
                (TermKind::Check(_), _) => slots.checkable,
                (TermKind::Id(_), _) => false,
            };
            if !own && room && self.starts_child(Some(term)) {
                let outer = std::mem::replace(&mut self.in_label, slots.action().is_some());
                self.inline_child(element, terms, named);
                self.in_label = outer;
            } else if let Some(term) = terms.next_if(|_| own || !inline) {
                self.take(term, element, slots, &mut values, &mut checks);
            } else {
                break;
            }
        }
        self.place_values(element, slots, values);
        self.place_checks(element, slots, checks);
        let holders = holders.into_iter().filter(|(property, _)| !element.has(&property.name));
        element.holders =
            holders.map(|(property, holds)| (property.name.clone(), holds, property.required)).collect();
    }

    fn is_action(&self, value: &Expr) -> bool {
        let Kind::Call(name, _) = &value.kind else { return false };
        name == EVENT || self.input.catalogs.has_action(name)
    }

    fn take(
        &mut self,
        term: Term,
        element: &mut Element,
        slots: Slots,
        values: &mut SmallVec<[Expr; 3]>,
        checks: &mut Vec<Expr>,
    ) {
        let (Term { at, key, kind }, in_template) = (term, element.in_template);
        let action =
            || key.clone().or(slots.action().map(|action| action.name.clone())).unwrap_or("action".into());
        match kind {
            TermKind::Word(word) => self.word(word, at, element, slots, values),
            TermKind::Id(id) => element.items.push(Item::named("id", Kind::Text(id).at(at))),
            TermKind::Check(mut check) => {
                interpret(&mut check, in_template, self.input);
                checks.push(check);
            }
            TermKind::Event { name, items, exact } => {
                let event = self.event(name, items, exact, at, in_template);
                element.items.push(Item::named(&action(), event));
            }
            TermKind::Value(mut value, initial) => {
                self.interpret(&mut value, initial, in_template);
                match (&key, &value.kind) {
                    (Some(key), _) => element.items.push(Item::named(key, value)),
                    _ if self.is_action(&value) => element.items.push(Item::named(&action(), value)),
                    (_, Kind::Text(word))
                        if is_secret_option(word) && values.len() > 1 && slots.for_word(word).is_some() =>
                    {
                        self.word(word.clone(), at, element, slots, values);
                    }
                    (_, Kind::Skip) => {}
                    _ => values.push(value),
                }
            }
        }
    }

    fn word(
        &mut self,
        word: Name,
        at: usize,
        element: &mut Element,
        slots: Slots,
        values: &mut SmallVec<[Expr; 3]>,
    ) {
        let flags =
            slots.properties.iter().filter(|property| is_flag(property)).map(|flag| flag.name.as_str());
        let known = slots.properties.iter().flat_map(|property| property.shape.options()).chain(flags);
        let meant = known.clone().find(|known| *known == word).or_else(|| near_miss(&word, known.clone()));
        let Some((meant, property)) = meant.and_then(|meant| Some((meant, slots.for_word(meant)?))) else {
            let mut open =
                slots.positional().filter(|property| property.required && !element.has(&property.name));
            if let Some(property) = open.nth(values.len()) {
                if property.shape.options().next().is_none() {
                    self.input.note(
                        at,
                        Diagnostic::repair(
                            Code::Syntax,
                            format!("`{word}` has no quotes"),
                            "Put text in quotes.",
                        ),
                    );
                }
                return values.push(Kind::Text(word).at(at));
            }
            let known = known.collect::<Vec<_>>().join(", ");
            let hint = format!(
                "Put text in quotes. The options here are: {}.",
                if known.is_empty() { "none" } else { &known }
            );
            return self.input.note(
                at,
                Diagnostic::fault(
                    Code::InvalidValue,
                    format!("`{}` is not an option here", excerpt(&word)),
                    hint,
                ),
            );
        };
        if meant != word {
            self.input.note(
                at,
                Diagnostic::repair(
                    Code::InvalidValue,
                    format!("`{word}` is read as `{meant}`"),
                    format!("Write `{meant}`."),
                ),
            );
        }
        // `Row center center` fills both properties that list the word.
        let lists = |other: &&crate::catalog::Property| {
            other.shape.options().any(|option| option == meant) && !element.has(&other.name)
        };
        let property = slots.properties.iter().rev().find(lists).unwrap_or(property);
        let value = if is_flag(property) { Kind::Boolean(true) } else { Kind::Text(meant.into()) };
        element.items.push(Item::named(&property.name, value.at(at)));
    }

    fn place_values(&mut self, element: &mut Element, slots: Slots, values: SmallVec<[Expr; 3]>) {
        if values.is_empty() {
            return;
        }
        let assigned = slots.assign(&values.iter().collect::<SmallVec<[_; 4]>>(), |name| element.has(name));
        for (value, property) in values.into_iter().zip(assigned) {
            let option = || match &value.kind {
                Kind::Text(word) => slots.for_word(word).filter(|option| !is_flag(option)),
                _ => None,
            };
            match property.or_else(option) {
                Some(property) => element.items.push(Item::named(&property.name, value)),
                None if value.kind == Kind::Broken => {}
                None => {
                    let names: Vec<_> = slots.positional().map(|property| property.name.as_str()).collect();
                    let hint = format!(
                        "The values here are: {}. Give any other by name, as key=value.",
                        if names.is_empty() { "none".into() } else { names.join(", ") }
                    );
                    self.input
                        .note(value.at, Diagnostic::fault(Code::Syntax, "this value is one too many", hint));
                }
            }
        }
    }

    /// A box that is not ticked has a value, so `?required` on one asks for that value to be true.
    fn place_checks(&mut self, element: &mut Element, slots: Slots, mut checks: Vec<Expr>) {
        let Some(at) = checks.first().map(|first| first.at) else { return };
        let is_box = slots.get("value").is_some_and(|value| *value.shape.literal() == Shape::Boolean);
        let ticked = element.items.iter().find(|item| is_box && item.key.as_deref() == Some("value"));
        let repeated = ticked.map_or(0, |ticked| ticked.value.bytes().saturating_mul(checks.len() - 1));
        if !self.input.afford(repeated, at, "Give it fewer checks.") {
            // With an unreadable check, an input still shows and a button's action does not.
            checks = vec![Kind::Broken.at(at)];
        }
        for check in &mut checks {
            if let (Kind::Check(name, items), Some(ticked)) = (&mut check.kind, ticked)
                && name == "required"
                && items.iter().all(|item| {
                    item.key.as_deref() == Some("message")
                        || item.key.is_none() && matches!(item.value.kind, Kind::Text(_))
                })
            {
                *name = Name::default();
                items.insert(0, Item::positional(ticked.value.clone()));
            }
        }
        element.items.push(Item::named("checks", Kind::List(checks).at(at)));
    }

    fn interpret(&mut self, value: &mut Expr, initial: Option<Box<Expr>>, in_template: bool) {
        interpret(value, in_template, self.input);
        let own = if let Kind::Path(path) = &value.kind {
            initial.map(|initial| (path.clone(), *initial))
        } else {
            None
        };
        for (path, initial) in self.initials.drain(..).chain(own) {
            if path.starts_with('/') || !in_template {
                self.data.push((path, initial));
            } else {
                let message = "a field of each item cannot be set here";
                self.input.note(
                    initial.at,
                    Diagnostic::warning(Code::DataPath, message, "Give it in the list's rows."),
                );
            }
        }
    }

    fn event(&mut self, name: Name, mut items: Vec<Item>, exact: bool, at: usize, in_template: bool) -> Expr {
        let is_function = exact && self.input.catalogs.has_action(&name);
        // `!save(id=1)` is `!save{id:1}`.
        let exact = exact
            && items.iter().all(|item| matches!(item.key.as_deref(), None | Some("context" | "userMessage")))
            && items
                .first()
                .is_none_or(|first| first.key.is_some() || matches!(first.value.kind, Kind::Map(_)));
        if !exact && !is_function {
            if !self.input.afford(self.inputs.bytes() * (1 + items.len()), at, "Write !name({key:value}).") {
                return Kind::Broken.at(at);
            }
            items.iter_mut().for_each(|item| self.inputs.expand_shorthand(item, in_template));
        }
        items.iter_mut().for_each(|item| interpret(&mut item.value, in_template, self.input));
        if is_function {
            return Kind::Call(name, items).at(at);
        }
        if !exact {
            let mut context = self.inputs.implied(in_template, &items, at);
            context.append(&mut items);
            items.push(Item::positional(Kind::Map(context).at(at)));
        }
        items.insert(0, Item::positional(Kind::Text(name).at(at)));
        Kind::Call(EVENT.into(), items).at(at)
    }
}
