//! Warnings about a block that is valid and will not look as its writer meant.

use foldhash::HashSet;
use serde_json::Value;

use super::define::Session;
use super::scope::{Scope, SlotId};
use crate::diagnostic::{Code, Diagnostic, excerpt};
use crate::format::Kind;
use crate::protocol::{data, key};

/// Templates may nest and share parts, so only so many components are looked at.
const STEPS: usize = 10_000;

impl Session<'_> {
    pub fn advise(&mut self) {
        let scope = &*self.scope;
        let (mut advice, mut seen) = (Vec::new(), HashSet::default());
        for &slot in &scope.touched {
            let place = &scope.slots[slot];
            let Some(component) = place.component.as_ref().filter(|_| !place.dropped) else { continue };
            if place.parents.is_empty() && slot != Scope::ROOT && place.definition.is_some() {
                let message =
                    format!("`{}` is not on the screen, because nothing contains it", excerpt(&component.id));
                advice.push((
                    place.at,
                    Diagnostic::warning(Code::Unreachable, message, "List it among a parent's children."),
                ));
            }
            if place.children.len() == 1
                && let Ok((_, kind)) = self.resolver.component(component)
            {
                kind.each_child(component, |child| {
                    let items = child.repeat.and_then(|path| data::get(&scope.data, path));
                    if let Some(item) = items.and_then(|items| items.get(0)) {
                        absolute_paths(scope, place.children[0], item, &mut seen, &mut advice);
                    }
                });
            }
        }
        advice.into_iter().for_each(|(at, warning)| self.note(at, warning));
    }
}

/// In a template, `/title` is not the item's title.
fn absolute_paths(
    scope: &Scope,
    top: SlotId,
    item: &Value,
    seen: &mut HashSet<SlotId>,
    advice: &mut Vec<(usize, Diagnostic)>,
) {
    let mut pending = vec![top];
    while let Some(slot) = pending.pop().filter(|_| seen.len() < STEPS) {
        let place = &scope.slots[slot];
        let Some(component) = place.component.as_ref().filter(|_| place.touched && seen.insert(slot)) else {
            continue;
        };
        pending.extend(&place.children);
        let mut values: Vec<_> = component.properties.iter().map(|(_, value)| value).collect();
        while let Some(value) = values.pop() {
            match value {
                Value::Array(items) => values.extend(items),
                Value::Object(fields) => values.extend(fields.values()),
                _ => continue,
            }
            let Some(path) = value[key::PATH].as_str().filter(|path| path.starts_with('/')) else { continue };
            if data::get(&scope.data, path).is_none() && data::get(item, path).is_some() {
                let field = &path[1..];
                let message =
                    format!("{path} is missing from the data, while the template's items have `{field}`");
                let hint = format!("Write ${field}, without the slash, to read it from the item.");
                let kept = place.definition.and_then(|definition| scope.kept.get(definition));
                let written =
                    kept.and_then(|kept| kept.statement.value.find(&|kind| *kind == Kind::Path(path.into())));
                let warning = Diagnostic::warning(Code::DataPath, message, hint).on_component(&component.id);
                advice.push((written.map_or(place.at, |expr| expr.at), warning));
            }
        }
    }
}
