//! Lines that change a screen that is already there.

use super::{Open, Root, Row, Tree};
use crate::Name;
use crate::diagnostic::{Code, Diagnostic, excerpt};
use crate::format::outline::edit::{self, Survey};
use crate::format::outline::element::{Element, Head, stack};
use crate::format::outline::line::TermKind;
use crate::format::{Input, Integrity, Kind, VALUE_BYTES};
use crate::protocol::ROOT;

impl Tree {
    /// A line at the top with an id replaces that component, if there is one, and is otherwise new.
    pub(super) fn named_at_top(&mut self, id: Name, row: &Row, input: &mut Input) -> (Option<Name>, bool) {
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

    fn survey(&mut self, input: &mut Input) -> &Survey {
        self.survey.get_or_insert_with(|| {
            let survey = Survey::of(input);
            input.screen.spend(survey.places.len() * VALUE_BYTES + survey.copied);
            if matches!(self.root, Root::Unwritten) {
                self.inputs = survey.inputs.clone();
            }
            survey
        })
    }

    pub(super) fn edit(&mut self, row: Row, input: &mut Input) {
        let removes = matches!(&row.terms.remove(0).kind, TermKind::Word(word) if word == "remove");
        let anchor = match row.terms.first().map(|term| &term.kind) {
            Some(TermKind::Id(id) | TermKind::Word(id)) => id.clone(),
            _ => Name::default(),
        };
        if !input.afford(VALUE_BYTES, row.span.start, "Replace a parent in place of many edits.") {
            return;
        }
        // An earlier edit may have changed the screen.
        self.survey = None;
        let at = row.span.start;
        let fault =
            |message| Diagnostic::fault(Code::MissingName, message, "Use the #id of a part of the screen.");
        if anchor != ROOT && !self.survey(input).places.contains_key(&anchor)
            || input.screen.component(ROOT).is_none()
        {
            input.note(at, fault(format!("there is no #{} on this screen", excerpt(&anchor))));
            // What was to follow it is still shown, at the end, and does not replace the screen.
            if removes || input.screen.component(ROOT).is_none() {
                return;
            }
        } else if removes {
            match self.survey(input).without(&anchor, input).filter(|_| row.integrity == Integrity::Whole) {
                Some(parent) => {
                    let restated = edit::restate(&parent, at, input);
                    input.screen.spend(restated.bytes());
                    self.define(parent.id, restated, &row.span, row.integrity);
                }
                None => input.note(at, fault(format!("#{} cannot be removed by itself", excerpt(&anchor)))),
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
        input.screen.spend(parent.bytes());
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
}
