//! The names of a catalog as those of tags and attributes, and back.

use crate::catalog::{Property, Shape};
use crate::{Catalogs, Name};

pub(super) const PREFIX: &str = "ui-";

pub(super) fn kebab(name: &str) -> String {
    let mut text = String::new();
    for letter in name.chars() {
        if letter.is_ascii_uppercase() && !text.is_empty() {
            text.push('-');
        }
        text.push(letter.to_ascii_lowercase());
    }
    text
}

pub(super) fn camel(written: &str) -> Name {
    let mut name = Name::default();
    for (index, word) in written.split('-').enumerate() {
        let mut letters = word.chars();
        name.extend(letters.next().map(|first| if index > 0 { first.to_ascii_uppercase() } else { first }));
        name.extend(letters);
    }
    name
}

fn is_same(written: &str, name: &str) -> bool {
    let fold = |byte: u8| (byte != b'-').then(|| byte.to_ascii_lowercase());
    written.bytes().filter_map(fold).eq(name.bytes().filter_map(fold))
}

/// The component for a tag, given without its prefix.
pub(super) fn component(tag: &str, catalogs: &Catalogs) -> Name {
    let mut kinds = catalogs.iter().flat_map(|catalog| catalog.components());
    kinds
        .find(|kind| is_same(tag, &kind.name))
        .map_or_else(|| camel(&format!("-{tag}")), |kind| kind.name.clone())
}

/// The property for an attribute or a slot. `onclick` is the first action, and `on-x` the action `x`.
pub(super) fn property<'a>(written: &str, properties: &'a [Property]) -> Option<&'a Property> {
    properties.iter().find(|property| is_same(written, &property.name)).or_else(|| {
        let event = written.strip_prefix("on")?;
        let mut actions = properties.iter().filter(|property| property.shape == Shape::Action);
        actions.find(|action| is_same(event, &action.name) || is_same(event, "click"))
    })
}

pub(super) fn attribute(key: &str, properties: &[Property]) -> String {
    let mut actions = properties.iter().filter(|property| property.shape == Shape::Action);
    match (actions.next(), actions.next()) {
        (Some(only), None) if only.name == key => "onclick".into(),
        _ => kebab(key),
    }
}
