//! Expressions as text, in the notation that Express and Outline share.

use std::fmt::Write;

use super::{Expr, Item, Kind};

/// Writes expressions. A format says how it spaces them, and what it calls a component's id.
pub(super) struct Spelling<'a> {
    /// What follows a comma or a colon.
    pub space: &'static str,
    pub name: &'a dyn Fn(&str) -> String,
}

impl Spelling<'_> {
    pub fn expr(&self, expr: &Expr, out: &mut String) {
        match &expr.kind {
            Kind::Null | Kind::Broken => out.push_str("null"),
            Kind::Skip => out.push('_'),
            Kind::Boolean(value) => drop(write!(out, "{value}")),
            Kind::Number(number) => drop(write!(out, "{number}")),
            Kind::Text(text) => quote(text, out),
            Kind::Path(path) => write_path(path, out),
            Kind::Name(id) => out.push_str(&(self.name)(id)),
            Kind::List(items) => self.separated(('[', ']'), items, out, |item, out| self.expr(item, out)),
            Kind::Map(items) => self.separated(('{', '}'), items, out, |item, out| self.entry(item, out)),
            Kind::Call(name, items) => {
                out.push_str(name);
                self.arguments(items, out);
            }
            Kind::Check(name, items) => {
                let _ = write!(out, "?{name}");
                let (condition, rest) = items.split_at(usize::from(name.is_empty()).min(items.len()));
                condition.iter().for_each(|item| self.expr(&item.value, out));
                if !rest.is_empty() {
                    self.arguments(rest, out);
                }
            }
            Kind::Join(parts) | Kind::Template(parts) => {
                for (index, part) in parts.iter().enumerate() {
                    out.push_str(if index > 0 { " + " } else { "" });
                    self.expr(part, out);
                }
            }
        }
    }

    pub fn arguments(&self, items: &[Item], out: &mut String) {
        self.separated(('(', ')'), items, out, |item, out| self.argument(item, out));
    }

    pub fn argument(&self, item: &Item, out: &mut String) {
        if let Some(key) = &item.key {
            write_key(key, out);
            out.push('=');
        }
        self.expr(&item.value, out);
    }

    fn entry(&self, item: &Item, out: &mut String) {
        if let Some(key) = &item.key {
            write_key(key, out);
            let _ = write!(out, ":{}", self.space);
        }
        self.expr(&item.value, out);
    }

    fn separated<T>(
        &self,
        brackets: (char, char),
        items: &[T],
        out: &mut String,
        write: impl Fn(&T, &mut String),
    ) {
        out.push(brackets.0);
        for (index, item) in items.iter().enumerate() {
            if index > 0 {
                out.push(',');
                out.push_str(self.space);
            }
            write(item, out);
        }
        out.push(brackets.1);
    }
}

/// Whether every reader of Express takes this as a name.
pub(super) fn is_identifier(word: &str) -> bool {
    word.len() <= 256
        && word.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && matches!(Kind::word(word.into()), Kind::Name(_))
}

fn write_key(key: &str, out: &mut String) {
    if is_identifier(key) { out.push_str(key) } else { quote(key, out) }
}

/// In front of a path, asks for quotes around it even where it needs none.
pub(super) const VERBATIM: char = '\0';

pub(super) fn write_path(path: &str, out: &mut String) {
    out.push('$');
    let plain =
        path.len() <= 256 && path.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-/~".contains(&byte));
    if plain { out.push_str(path) } else { quote(path.trim_start_matches(VERBATIM), out) }
}

pub(super) fn quote(text: &str, out: &mut String) {
    let raw = text.contains('\\') && !text.contains(['"', '\n', '\r']) && !out.ends_with('$');
    out.push_str(if raw { "r\"" } else { "\"" });
    for character in text.chars() {
        match character {
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '"' | '\\' if !raw => out.extend(['\\', character]),
            _ => out.push(character),
        }
    }
    out.push('"');
}
