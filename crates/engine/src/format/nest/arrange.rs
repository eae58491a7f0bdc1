//! Putting what was written inside a component into its properties.

use crate::catalog::{ComponentType, Property, Shape};
use crate::diagnostic::near_miss;
use crate::format::{EVENT, Expr, Item, Kind, TEMPLATE};
use crate::{Catalogs, Name};

/// The call that both formats repeat a child with.
pub(in crate::format) const REPEAT: &str = "template";

/// The keys under which a template's list may be named.
const SOURCES: [&str; 5] = ["items", "path", "data", "dataset", "source"];

/// The component that the compiler will take `name` for.
pub(in crate::format) fn declared<'a>(
    catalogs: &'a Catalogs,
    name: &str,
    items: &[Item],
) -> Option<&'a ComponentType> {
    let named = items.iter().take(16).find_map(|item| match (item.key.as_deref(), &item.value.kind) {
        (Some("catalogId"), Kind::Text(id)) => catalogs.get(id),
        _ => None,
    });
    let find = |name| named.into_iter().chain(catalogs.iter()).find_map(|catalog| catalog.component(name));
    let names = catalogs.iter().flat_map(|catalog| catalog.components()).map(|kind| kind.name.as_str());
    find(name).or_else(|| find(near_miss(name, names)?))
}

/// Where children go that name no property: in the list of them, or else in the first free place.
pub(super) fn default_slot(properties: &[Property], is_free: impl Fn(&str) -> bool) -> Option<&Property> {
    let of = |shape| properties.iter().filter(move |property| property.shape == shape);
    (of(Shape::Children).next())
        .or_else(|| of(Shape::Child).find(|property| is_free(&property.name)))
        .or_else(|| of(Shape::Child).next_back())
}

pub(super) fn component(name: &str, mut items: Vec<Item>, catalogs: &Catalogs) -> Vec<Item> {
    let unknown;
    let properties = match declared(catalogs, name, &items) {
        Some(kind) => &kind.properties[..],
        None => {
            unknown = [Property::optional("children", Shape::Children)];
            &unknown
        }
    };
    let property = |key: &str| properties.iter().find(|property| property.name == key);
    let source = take_source(&mut items, |key| property(key).is_none());
    let mut arranged = Vec::with_capacity(items.len().min(8));
    let mut loose = Vec::new();
    let holds_children = default_slot(properties, |_| true).is_some();
    for Item { key, value } in items {
        match (key.as_deref(), &value.kind) {
            (Some(key), _) if let Some(property) = property(key) => {
                add(&mut arranged, property, shaped(value, &property.shape, source.as_ref()));
            }
            (Some("checks"), _) => arranged.push(Item { key, value: checks(value) }),
            (None, Kind::Call(call, _))
                if call == EVENT
                    && let Some(action) = properties.iter().find(|own| own.shape == Shape::Action) =>
            {
                add(&mut arranged, action, value);
            }
            (None, Kind::Text(word))
                if properties.iter().any(|own| own.shape.options().any(|o| o == word)) =>
            {
                arranged.push(Item { key, value });
            }
            (None, Kind::Number(_) | Kind::Boolean(_)) => arranged.push(Item { key, value }),
            (None | Some("children" | "child" | REPEAT), _) if holds_children => loose.push(value),
            _ => arranged.push(Item { key, value }),
        }
    }
    for value in loose {
        let is_free = |name: &str| arranged.iter().take(64).all(|item| item.key.as_deref() != Some(name));
        let Some(slot) = default_slot(properties, is_free) else { break };
        // Loose text is a label unless a component has it as its id, which is for the compiler to say.
        let is_text = matches!(value.kind, Kind::Text(_));
        add(&mut arranged, slot, if is_text { value } else { shaped(value, &slot.shape, source.as_ref()) });
    }
    arranged
}

/// The list that a component names for the template inside it.
fn take_source(items: &mut Vec<Item>, is_foreign: impl Fn(&str) -> bool) -> Option<Expr> {
    let names_list =
        |item: &Item| item.key.as_deref().is_some_and(|key| SOURCES.contains(&key) && is_foreign(key));
    let index = items.iter().position(names_list)?;
    let repeats = items.iter().any(|item| matches!(&item.value.kind, Kind::Call(name, _) if name == REPEAT));
    repeats.then(|| items.remove(index).value)
}

/// Children that come one by one for the same property are gathered in a list.
fn add(arranged: &mut Vec<Item>, property: &Property, mut value: Expr) {
    let is_slot = matches!(property.shape, Shape::Child | Shape::Children);
    let earlier = arranged.iter_mut().take(64).find(|item| item.key.as_ref() == Some(&property.name));
    match earlier.filter(|_| is_slot).map(|item| &mut item.value) {
        Some(Expr { kind: Kind::List(listed), .. }) => listed.push(value),
        Some(first) => first.kind = Kind::List(vec![first.clone(), value]),
        None => {
            if property.shape == Shape::Children && matches!(value.kind, Kind::Name(_) | Kind::Text(_)) {
                value = Expr { at: value.at, open: value.open, kind: Kind::List(vec![value]) };
            }
            arranged.push(Item::named(&property.name, value));
        }
    }
}

fn entry<'a>(items: &'a [Item], key: &str) -> Option<&'a Expr> {
    items.iter().find(|item| item.key.as_deref() == Some(key)).map(|item| &item.value)
}

/// Makes names of the ids in a value, and gives templates and records the compiler's form.
fn shaped(mut value: Expr, shape: &Shape, source: Option<&Expr>) -> Expr {
    let is_dynamic = matches!(shape, Shape::Dynamic(_));
    let shape = if let [only] = shape.alternatives() { only } else { shape.of(&value.outline()) };
    let each =
        |values: Vec<Expr>, shape| values.into_iter().map(|value| shaped(value, shape, None)).collect();
    value.kind = match (shape, value.kind) {
        (Shape::Child | Shape::Children, Kind::Text(id)) if !value.open => Kind::Name(id),
        (Shape::Children, Kind::List(mut listed))
            if matches!(&listed[..], [Expr { kind: Kind::Call(..), .. }]) =>
        {
            return shaped(listed.remove(0), shape, source);
        }
        (Shape::Child | Shape::Children, Kind::List(listed)) => Kind::List(each(listed, &Shape::Child)),
        (Shape::Child | Shape::Children, Kind::Call(name, items)) if name == REPEAT => {
            template(&items, source)
        }
        (Shape::Children, Kind::Map(items)) if entry(&items, "componentId").is_some() => {
            template(&items, source)
        }
        (Shape::List(item), Kind::List(listed)) => Kind::List(each(listed, item)),
        (Shape::Record(fields), Kind::Call(_, items)) if !is_dynamic => record(items, fields),
        (Shape::Record(fields), Kind::Map(items)) => record(items, fields),
        (Shape::Map(inner), Kind::Map(items)) => {
            let entry = |Item { key, value }| Item { key, value: shaped(value, inner, None) };
            Kind::Map(items.into_iter().map(entry).collect())
        }
        (_, kind) => kind,
    };
    value
}

fn record(items: Vec<Item>, fields: &[Property]) -> Kind {
    let field = |Item { key, value }| match fields.iter().find(|field| Some(&field.name) == key.as_ref()) {
        Some(field) => Item { key, value: shaped(value, &field.shape, None) },
        None => Item { key, value },
    };
    Kind::Map(items.into_iter().map(field).collect())
}

fn template(items: &[Item], source: Option<&Expr>) -> Kind {
    let loose = items.iter().filter(|item| item.key.is_none()).map(|item| &item.value);
    let path = (SOURCES.iter().find_map(|key| entry(items, key)))
        .or_else(|| loose.clone().find(|value| matches!(value.kind, Kind::Path(_))))
        .or(source);
    let children: Vec<_> = loose.filter(|value| matches!(value.kind, Kind::Name(_))).cloned().collect();
    let child = match &children[..] {
        [] => entry(items, "componentId").map(|id| shaped(id.clone(), &Shape::Child, None)),
        [only] => Some(only.clone()),
        [first, ..] => Some(Kind::List(children.clone()).at(first.at)),
    };
    let arguments = [("path", path.cloned()), ("componentId", child)];
    let given = arguments.into_iter().filter_map(|(key, value)| Some(Item::named(key, value?)));
    Kind::Call(TEMPLATE.into(), given.collect())
}

/// A rule may be written as on the wire: a condition and a message.
fn checks(mut value: Expr) -> Expr {
    value.kind = match value.kind {
        Kind::List(rules) => Kind::List(rules.into_iter().map(checks).collect()),
        Kind::Map(ref items) if let Some(condition) = entry(items, "condition") => {
            let (name, mut arguments) = match &condition.kind {
                Kind::Call(name, arguments) => (name.clone(), arguments.clone()),
                _ => (Name::default(), vec![Item::positional(condition.clone())]),
            };
            arguments.extend(entry(items, "message").map(|message| Item::named("message", message.clone())));
            Kind::Check(name, arguments)
        }
        kind => kind,
    };
    value
}

/// A map if every value has a key, which between round brackets may be the string before it.
pub(super) fn collection(items: Vec<Item>, round: bool) -> Kind {
    let mut rest = items.iter();
    let mut is_map = round || !items.is_empty();
    while let Some(item) = rest.next().filter(|_| is_map) {
        let is_key = round && matches!(item.value, Expr { open: false, kind: Kind::Text(_), .. });
        is_map = item.key.is_some() || is_key && rest.next().is_some_and(|value| value.key.is_none());
    }
    if !is_map && items.iter().all(|item| item.key.is_none()) {
        return Kind::List(items.into_iter().map(|item| item.value).collect());
    }
    let (mut entries, mut rest) = (Vec::with_capacity(items.len()), items.into_iter());
    while let Some(item) = rest.next() {
        entries.push(match (&item.key, &item.value.kind) {
            (None, Kind::Text(key)) if is_map && let Some(next) = rest.next() => Item::named(key, next.value),
            _ => item,
        });
    }
    Kind::Map(entries)
}
