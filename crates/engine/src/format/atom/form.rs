//! What the forms of Atom mean, other than components.

use crate::Name;
use crate::format::nest::{Frame, Head, REPEAT};
use crate::format::{EVENT, Expr, Item, Kind};
use crate::protocol::key;

/// What a template calls its item, unless it says.
pub(super) const ITEM: &str = "item";

pub(super) fn is_data(head: &str) -> bool {
    matches!(head, "data" | "dataModel" | "set")
}

pub(super) fn is_header(head: &str) -> bool {
    matches!(head, "surface" | "createSurface" | "updateComponents")
}

/// Whether the form can only stand outside every component.
pub(super) fn is_command(head: &str) -> bool {
    is_header(head) || matches!(head, "updateDataModel" | "deleteSurface" | "callFunction")
}

/// A form that has ended, as a value.
pub(super) fn value(mut form: Expr) -> Expr {
    form.kind = match form.kind {
        Kind::Call(name, items) if name.eq_ignore_ascii_case(EVENT) => event(items, form.at),
        Kind::Call(ref name, ref items)
            if name == key::PATH
                && let [Item { value: Expr { kind: Kind::Text(path), .. }, .. }] = &items[..] =>
        {
            if form.open { Kind::Broken } else { Kind::Path(path.clone()) }
        }
        kind => kind,
    };
    form
}

/// Every keyword of an event but its own few is a key of its context.
fn event(items: Vec<Item>, at: usize) -> Kind {
    let (mut arguments, mut context, mut named) = (Vec::new(), None::<Vec<Item>>, false);
    for Item { key, value } in items {
        match (key.as_deref(), value.kind) {
            (None | Some("name" | "action" | "event"), kind) if !named => {
                named = true;
                arguments.push(Item::named("name", Expr { kind, ..value }));
            }
            (Some("userMessage"), kind) => arguments.push(Item { key, value: Expr { kind, ..value } }),
            (None | Some("context"), Kind::Map(entries)) => context.get_or_insert_default().extend(entries),
            (key, kind) => {
                let key = key.filter(|key| *key != "context").unwrap_or("value");
                context.get_or_insert_default().push(Item::named(key, Expr { kind, ..value }));
            }
        }
    }
    arguments.extend(context.map(|entries| Item::named("context", Kind::Map(entries).at(at))));
    Kind::Call(EVENT.into(), arguments)
}

/// In a template, `$/item/name` is the item's own `name`. Any other path starts at the top of the data.
pub(super) fn path(written: &str, frames: &[Frame]) -> Name {
    let written = written.strip_prefix('/').unwrap_or(written);
    // The list that a template repeats is not read from its own item.
    let outer = &frames[..frames.len().saturating_sub(1)];
    let template = outer.iter().rfind(|frame| matches!(&frame.head, Head::Call(name) if name == REPEAT));
    let (first, rest) = written.split_once('/').unwrap_or((written, ""));
    match template {
        Some(template) if first == ITEM || variable(template) == Some(first) => rest.into(),
        _ => format!("/{written}").into(),
    }
}

fn variable(template: &Frame) -> Option<&str> {
    template.items.iter().take(8).find_map(|item| match (item.key.as_deref(), &item.value.kind) {
        (None | Some("item" | "var" | "itemVar"), Kind::Text(name))
        | (Some("item" | "var"), Kind::Path(name)) => Some(name.trim_matches('/')),
        _ => None,
    })
}

/// The arguments of a header, under the names that `surface` has for them.
pub(super) fn header(items: Vec<Item>) -> Vec<Item> {
    let renamed = |item: Item| match item.key.as_deref() {
        Some("id") => Item::named("surfaceId", item.value),
        _ => item,
    };
    items.into_iter().map(renamed).collect()
}
