//! Statements as Atom.

use std::fmt::Write;

use serde_json::Value;

use super::form::ITEM;
use crate::catalog::Resolver;
use crate::format::decompile::{Part, Section};
use crate::format::nest::print::{Layout, Node, indent, named_arguments};
use crate::format::spelling::is_identifier;
use crate::format::{EVENT, Expr, Item, Kind, TEMPLATE};
use crate::{Catalogs, Name};

pub(in crate::format) fn print(parts: &[Part], ids: bool, catalogs: &Catalogs) -> String {
    let mut out = String::new();
    for part in parts {
        let mut printer = Printer { layout: None, resolver: catalogs.resolver(None), out: &mut out };
        match part {
            Part::Surface(section) => printer.section(section, ids),
            Part::Delete(id) => drop(writeln!(out, "(deleteSurface {})", quoted(id))),
            Part::Call(Expr { kind: call @ Kind::Call(name, _), .. }, _) => {
                let head = format!("callFunction {}", quoted(name));
                printer.form(&head, &named_arguments(call, printer.resolver), 0);
                out.push('\n');
            }
            Part::Call(..) => {}
        }
    }
    out
}

struct Printer<'p, 'a> {
    layout: Option<&'p mut Layout<'a>>,
    resolver: Resolver<'a>,
    out: &'p mut String,
}

fn quoted(text: &str) -> Value {
    text.into()
}

/// Whether `$` and the path reads as the same path everywhere.
fn is_plain(path: &str) -> bool {
    let plain =
        path.len() <= 256 && path.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-/".contains(&byte));
    plain && path.starts_with('/') && path.split('/').nth(1) != Some(ITEM)
}

impl<'a> Printer<'_, 'a> {
    fn section(&mut self, section: &'a Section<'a>, ids: bool) {
        let header = if section.creates { "surface" } else { "updateComponents" };
        self.form(&format!("{header} {}", quoted(&section.id)), &section.options, 0);
        self.out.push('\n');
        for (path, value) in &section.data {
            let path = if is_plain(path) { format!("${path}") } else { quoted(path).to_string() };
            self.form(&format!("data {path}"), &[Item::positional(Expr::from_json(value))], 0);
            self.out.push('\n');
        }
        *self.out += &Layout::print(section, ids, |layout, node, out| {
            Printer { resolver: layout.section.resolver, layout: Some(layout), out }.component(&node, 0);
        });
    }

    fn component(&mut self, node: &Node, depth: usize) {
        let _ = write!(self.out, "({}", node.kind);
        if let Some(id) = node.id {
            let _ = write!(self.out, " :id {}", quoted(id));
        }
        // Properties come first, so that a container is drawn right from its first child.
        let holds_children = |item: &&Item| item.value.find(&|kind| matches!(kind, Kind::Name(_))).is_some();
        node.items.iter().filter(|item| !holds_children(item)).for_each(|item| self.item(item, depth));
        for item in node.items.iter().filter(holds_children) {
            let children = if let Kind::List(listed) = &item.value.kind {
                listed
            } else {
                std::slice::from_ref(&item.value)
            };
            let is_loose = item.key.as_ref().is_some_and(|key| node.is_default_slot(key))
                && self.nests_all(children, depth);
            match is_loose {
                true => children.iter().for_each(|child| self.value(child, depth)),
                false => self.item(item, depth),
            }
        }
        self.out.push(')');
    }

    fn nests_all(&self, children: &[Expr], depth: usize) -> bool {
        self.layout.as_ref().is_some_and(|layout| layout.nests_all(children, depth + 1))
    }

    fn item(&mut self, item: &Item, depth: usize) {
        let space = if self.out.ends_with(['(', '[']) { "" } else { " " };
        let _ = match &item.key {
            Some(key) if is_identifier(key) => write!(self.out, "{space}:{key} "),
            Some(key) => write!(self.out, "{space}{} ", quoted(key)),
            None => write!(self.out, "{space}"),
        };
        self.value(&item.value, depth);
    }

    fn form(&mut self, head: &str, items: &[Item], depth: usize) {
        let _ = write!(self.out, "({head}");
        items.iter().for_each(|item| self.item(item, depth));
        self.out.push(')');
    }

    fn value(&mut self, expr: &Expr, depth: usize) {
        match &expr.kind {
            Kind::Boolean(value) => drop(write!(self.out, "{value}")),
            Kind::Number(number) => drop(write!(self.out, "{number}")),
            Kind::Text(text) => drop(write!(self.out, "{}", quoted(text))),
            Kind::Path(path) if is_plain(path) => drop(write!(self.out, "${path}")),
            Kind::Path(path) => drop(write!(self.out, "(@path {})", quoted(path))),
            Kind::Name(id) => self.child(id, depth + 1),
            Kind::List(listed) => {
                self.out.push('[');
                listed.iter().for_each(|value| self.item(&Item::positional(value.clone()), depth));
                self.out.push(']');
            }
            Kind::Map(items) => self.form("", items, depth),
            Kind::Call(name, items) if name == TEMPLATE => self.template(items, depth),
            Kind::Call(name, items) if name == EVENT => self.form(EVENT, &event(items), depth),
            Kind::Call(name, _) | Kind::Check(name, _) => {
                self.form(name, &named_arguments(&expr.kind, self.resolver), depth);
            }
            _ => self.out.push_str("null"),
        }
    }

    fn child(&mut self, id: &Name, depth: usize) {
        match self.layout.as_mut().and_then(|layout| layout.take(id, depth)) {
            Some(node) => {
                self.out.truncate(self.out.trim_end().len());
                indent(depth, self.out);
                self.component(&node, depth);
            }
            None => drop(write!(self.out, "{}", quoted(id))),
        }
    }

    fn template(&mut self, items: &[Item], depth: usize) {
        let [path, child] = items else { return };
        let key = (!self.nests_all(std::slice::from_ref(&child.value), depth)).then(|| "componentId".into());
        let items = [Item::named("items", path.value.clone()), Item { key, value: child.value.clone() }];
        self.form("template", &items, depth);
    }
}

/// An event's context is spread among its keywords where that cannot be misread.
fn event(items: &[Item]) -> Vec<Item> {
    let is_free = |entry: &Item| {
        let own = ["name", "action", "event", "context", "userMessage"];
        entry.key.as_ref().is_some_and(|key| is_identifier(key) && !own.contains(&key.as_str()))
    };
    let spread = |(index, item): (usize, &Item)| match (index, &item.key, &item.value.kind) {
        (1, None, Kind::Map(entries)) if !entries.is_empty() && entries.iter().all(is_free) => {
            entries.clone()
        }
        (1, None, _) => vec![Item::named("context", item.value.clone())],
        (2, None, _) => vec![Item::named("userMessage", item.value.clone())],
        _ => vec![item.clone()],
    };
    items.iter().enumerate().flat_map(spread).collect()
}
