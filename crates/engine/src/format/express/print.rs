//! Statements as Express.

use foldhash::{HashMap, HashSet};

use crate::Name;
use crate::format::decompile::{Part, Section};
use crate::format::spelling::{Spelling, is_identifier, quote, write_path};
use crate::format::{DELETE_SURFACE, Expr, Item, Kind, SURFACE};

pub(in crate::format) fn print(parts: &[Part]) -> String {
    let (mut out, plain) = (String::new(), Spelling { space: " ", name: &str::to_owned });
    for part in parts {
        match part {
            Part::Surface(section) => print_section(section, &mut out),
            Part::Delete(id) => {
                plain.expr(&command(DELETE_SURFACE, id, &[]), &mut out);
                out.push('\n');
            }
            Part::Call(call, _) => {
                plain.expr(call, &mut out);
                out.push('\n');
            }
        }
    }
    out
}

fn command(name: &str, id: &Name, options: &[Item]) -> Expr {
    let items = [Item::positional(Kind::Text(id.clone()).at(0))].into_iter().chain(options.iter().cloned());
    Kind::Call(name.into(), items.collect()).at(0)
}

fn print_section(section: &Section, out: &mut String) {
    let names = names_for_awkward_ids(section);
    let name = |id: &str| {
        let mut text = names.get(id).cloned().unwrap_or_default();
        match is_identifier(id) {
            true => text.push_str(id),
            false if text.is_empty() => quote(id, &mut text),
            false => {}
        }
        text
    };
    let spelling = Spelling { space: " ", name: &name };
    spelling.expr(&command(SURFACE, &section.id, &section.options), out);
    out.push('\n');
    for (path, value) in &section.data {
        write_path(path, out);
        out.push_str(" = ");
        spelling.expr(&Expr::from_json(value), out);
        out.push('\n');
    }
    for (id, component) in &section.components {
        let Kind::Call(kind, items) = &component.kind else { continue };
        let mut items = positional(section, kind, items);
        if names.contains_key(id.as_str()) {
            items.push(Item::named("id", Kind::Text(id.clone()).at(0)));
        }
        *out += &format!("{} = {kind}", name(id));
        spelling.arguments(&items, out);
        out.push('\n');
    }
}

/// An id that is not an identifier is defined under a name that is, with `id=`.
fn names_for_awkward_ids<'a>(section: &'a Section) -> HashMap<&'a str, String> {
    let mut taken = HashSet::default();
    let awkward = section.components.keys().filter(|id| !is_identifier(id));
    let rename = |(index, id): (usize, &'a Name)| {
        let mut name: String =
            id.chars().take(64).map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
        while !is_identifier(&name)
            || section.components.contains_key(name.as_str())
            || !taken.insert(name.clone())
        {
            name = format!("c{index}_{name}");
        }
        (id.as_str(), name)
    };
    awkward.enumerate().map(rename).collect()
}

/// Arguments by position, with `_` for one that is skipped. After a longer gap they keep their names.
fn positional(section: &Section, kind: &str, items: &[Item]) -> Vec<Item> {
    let declared = section.declared(kind, items).map_or(&[][..], |kind| &kind.properties);
    let (mut written, mut next) = (Vec::new(), Some(0));
    for item in items {
        let index = declared.iter().position(|property| Some(&property.name) == item.key.as_ref());
        match (index.zip(next), &item.value.kind) {
            (Some((index, expected)), value) if index <= expected + 1 && *value != Kind::Null => {
                written.extend((expected..index).map(|_| Item::positional(Kind::Skip.at(0))));
                written.push(Item::positional(item.value.clone()));
                next = Some(index + 1);
            }
            (_, Kind::List(checks))
                if index.is_none() && item.key.as_deref() == Some("checks") && !checks.is_empty() =>
            {
                let checks = if let [only] = &checks[..] { only } else { &item.value };
                written.push(Item::positional(checks.clone()));
            }
            _ => {
                written.push(item.clone());
                next = None;
            }
        }
    }
    written
}
