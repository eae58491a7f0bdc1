//! Statements as Outline.

use serde_json::Value;

use super::context::Inputs;
use super::slots::{Holds, Slots, entry_fields, is_flag};
use super::text::holes;
use super::{FOR, SYNC, table};
use crate::catalog::{ComponentType, Roles};
use crate::format::decompile::{Part, Section};
use crate::format::spelling::{Spelling, VERBATIM, is_identifier, quote, write_path};
use crate::format::tree::Tree;
use crate::format::{EVENT, Expr, FORMAT_STRING, Item, Kind, SURFACE, TEMPLATE};
use crate::protocol::{ROOT, data};

/// The most children that share their parent's line.
const INLINE_CHILDREN: usize = 4;

pub(in crate::format) fn print(parts: &[Part], ids: bool) -> String {
    let mut out = String::new();
    for (index, part) in parts.iter().enumerate() {
        match part {
            Part::Surface(section) => Printer::new(section, ids, &mut out).section(index == 0),
            Part::Delete(id) => out += &format!("delete {}\n", word(id)),
            Part::Call(call, _) => out += &format!("call {}\n", spell(call)),
        }
    }
    out
}

/// `text` bare, if it reads back as one word.
fn word(text: &str) -> String {
    let mut out = String::new();
    if is_identifier(&text.replace('-', "_")) && !text.starts_with('-') {
        out += text
    } else {
        quote(text, &mut out)
    }
    out
}

fn spell(expr: &Expr) -> String {
    let mut out = String::new();
    Spelling { space: "", name: &|id| format!("#{}", word(id)) }.expr(expr, &mut out);
    out
}

/// Where a line is written.
#[derive(Clone, Copy)]
struct At {
    depth: usize,
    in_template: bool,
}

struct Printer<'a> {
    section: &'a Section<'a>,
    tree: Tree<'a>,
    roles: Roles<'a>,
    ids: bool,
    inputs: Inputs,
    /// The data of a new surface that no line has set yet.
    data: Value,
    out: &'a mut String,
}

impl<'a> Printer<'a> {
    fn new(section: &'a Section<'a>, ids: bool, out: &'a mut String) -> Self {
        let keyed = section
            .data
            .iter()
            .filter(|_| section.creates)
            .filter_map(|(path, value)| Some((data::segments(path).next()?, value.clone())));
        let (tree, roles) = (Tree::new(section), section.resolver.catalogs.roles());
        Self {
            section,
            tree,
            roles,
            ids: ids || !section.creates,
            inputs: Inputs::default(),
            data: keyed.collect(),
            out,
        }
    }

    fn section(mut self, first: bool) {
        let section = self.section;
        if !first || section.id != "main" || !section.options.is_empty() {
            let options = section.options.iter().map(|item| match item.key.as_deref() {
                Some("sendDataModel") => format!(" {SYNC}"),
                key => format!(" {}={}", key.unwrap_or_default(), spell(&item.value)),
            });
            *self.out += &format!("{SURFACE} {}{}\n", word(&section.id), options.collect::<String>());
        }
        let (mut tops, top) = (self.tree.tops(), At { depth: 0, in_template: false });
        if section.creates && tops.first() == Some(&ROOT) {
            tops.truncate(1);
        }
        for id in tops {
            match self
                .stacked(id, None)
                .filter(|children| id == ROOT && children.iter().all(|child| self.is_anonymous(child)))
            {
                Some(children) => children.iter().for_each(|child| self.child(child, top, None)),
                None => self.component(id, top, None),
            }
        }
        while let Some(id) = self.tree.next_deferred() {
            self.component(id, top, None);
        }
        let left = std::mem::take(&mut self.data);
        for (path, value) in &section.data {
            let whole = !section.creates || path == "/";
            if let Some(value) = if whole { Some(value) } else { data::get(&left, path) } {
                let written =
                    self.path(path.strip_prefix('/').filter(|rest| !rest.is_empty()).unwrap_or(path));
                let table = table::print(value, |cell| spell(&Expr::from_json(cell)))
                    .filter(|_| !written.contains('"'));
                *self.out += &table.map_or_else(
                    || format!("{written}={}\n", spell(&Expr::from_json(value))),
                    |table| format!("{written} {table}\n"),
                );
            }
        }
    }

    fn path(&self, path: &str) -> String {
        let mut written = String::new();
        write_path(path, &mut written);
        written
    }

    fn is_anonymous(&self, child: &Expr) -> bool {
        matches!(&child.kind, Kind::Name(id) if !self.ids && self.tree.is_anonymous(id) && self.tree.peek(id).is_some())
    }

    /// Whether `id` may go unwritten: nothing needs it, or it is the one that it would be given anyway.
    fn needs_no_id(&self, id: &str, derived: Option<&str>) -> bool {
        self.tree.is_anonymous(id) && (!self.ids || derived == Some(id))
    }

    /// The children of `id`, if it is only the stack that several lines make by themselves.
    fn stacked(&self, id: &str, derived: Option<&str>) -> Option<&'a [Expr]> {
        let Kind::Call(name, items) = &self.tree.peek(id).filter(|_| self.needs_no_id(id, derived))?.kind
        else {
            return None;
        };
        match &items[..] {
            [Item { value: Expr { kind: Kind::List(children), .. }, .. }] if children.len() > 1 => {
                self.roles.stack.filter(|stack| stack.component.name == name).map(|_| &children[..])
            }
            _ => None,
        }
    }

    fn indent(&mut self, at: At) {
        self.out.extend(std::iter::repeat_n(' ', at.depth));
    }

    fn child(&mut self, child: &Expr, at: At, derived: Option<&str>) {
        if let Kind::Name(id) = &child.kind {
            self.component(id, at, derived);
        }
    }

    fn component(&mut self, id: &str, at: At, derived: Option<&str>) {
        self.indent(at);
        let Some(Expr { kind: Kind::Call(name, items), .. }) = self.tree.take(id, at.depth) else {
            *self.out += &format!("#{}\n", word(id));
            return;
        };
        let named = !self.needs_no_id(id, derived);
        if named {
            *self.out += &format!("#{} ", word(id));
        }
        self.line(id, name, items, at, at.depth == 0 && !named);
    }

    fn slots(&self, name: &str, items: &[Item]) -> (Option<&'a ComponentType>, Slots<'a>) {
        let kind = self.section.declared(name, items);
        let catalog = self
            .section
            .resolver
            .catalogs
            .iter()
            .find(|catalog| catalog.component(name).zip(kind).is_some_and(|(a, b)| std::ptr::eq(a, b)));
        let slots = kind.zip(catalog).map(|(kind, catalog)| Slots {
            properties: &kind.properties,
            common: catalog.common_properties().len(),
            checkable: kind.checkable,
        });
        (kind, slots.unwrap_or(Slots::of_fields(&[])))
    }

    /// The rest of a component's line, and the lines under it.
    fn line(&mut self, id: &str, name: &str, items: &'a [Item], at: At, at_top: bool) {
        let (kind, slots) = self.slots(name, items);
        let nested = self.nested(slots, items);
        let (mut own, mut last) = self.terms(slots, items, &nested, at);
        // A button reads best with its label first, which is safe when none of its words is the label's too.
        let is_own_word = |term: &String| slots.for_word(term).is_some() && self.listed_once(term);
        if slots.action().is_some() && !nested.is_empty() && own.iter().all(is_own_word) {
            last.splice(..0, own.drain(..));
        }
        let starts_with_value = own.first().is_some_and(|first| {
            first.starts_with('"')
                || first.contains('(') && !first.contains('=')
                || first.starts_with('$') && !(at_top && first.contains('='))
        });
        let is_text = self.roles.text.is_some_and(|text| text.component.name == name) && starts_with_value;
        *self.out += &[name.to_owned()]
            .into_iter()
            .skip(usize::from(is_text))
            .chain(own)
            .collect::<Vec<_>>()
            .join(" ");
        kind.into_iter().for_each(|kind| self.inputs.add(kind, items));
        self.children(id, slots, &nested, &last, at);
    }

    fn listed_once(&self, word: &str) -> bool {
        let kinds = self.section.resolver.catalogs.iter().flat_map(|catalog| catalog.components());
        kinds.filter(|kind| Slots::of_fields(&kind.properties).for_word(word).is_some()).count() == 1
    }

    /// The properties that are written as children, which must come back to them in the reader's order.
    fn nested(&self, slots: Slots<'a>, items: &'a [Item]) -> Vec<(&'a Item, Holds)> {
        let given = |name: &str| items.iter().find(|item| item.key.as_deref() == Some(name));
        let holders = slots.holders(|_| false);
        let present: Vec<_> = holders
            .iter()
            .map_while(|(property, holds)| Some((given(&property.name)?, *holds, *property)))
            .collect();
        let fits =
            |(index, (item, holds, property)): (usize, &(&Item, Holds, &crate::catalog::Property))| match (
                holds,
                &item.value.kind,
            ) {
                (Holds::One, _) => index + 1 == holders.len() || matches!(item.value.kind, Kind::Name(_)),
                (Holds::Many, Kind::List(children)) => {
                    holders.len() == 1 && (property.required || !children.is_empty())
                }
                (Holds::Many, _) => holders.len() == 1,
                (Holds::Entries, Kind::List(entries)) => {
                    property.shape.holds_children()
                        && entries
                            .iter()
                            .all(|entry| matches!(&entry.kind, Kind::Map(fields) if fields.len() > 1))
                        && !entries.is_empty()
                }
                (Holds::Entries, _) => false,
            };
        let all =
            holders.iter().filter(|(property, _)| given(&property.name).is_some()).count() == present.len();
        if all && present.iter().enumerate().all(fits) {
            present.into_iter().map(|(item, holds, _)| (item, holds)).collect()
        } else {
            Vec::new()
        }
    }

    /// A component's own terms, and those that end its line: its action and checks.
    fn terms(
        &mut self,
        slots: Slots<'a>,
        items: &'a [Item],
        nested: &[(&Item, Holds)],
        at: At,
    ) -> (Vec<String>, Vec<String>) {
        let own: Vec<_> = items
            .iter()
            .filter(|item| nested.iter().all(|(child, _)| !std::ptr::eq(*child, *item)))
            .collect();
        let find = |name: &str| own.iter().copied().find(|item| item.key.as_deref() == Some(name));
        let is_word = |item: &Item| matches!(&item.value.kind, Kind::Text(text) if slots.for_word(text).is_some_and(|property| item.key.as_ref() == Some(&property.name) && !is_flag(property)) && is_identifier(text) && text != FOR && self.section.declared(text, &[]).is_none());
        let mut values: Vec<_> = slots
            .positional()
            .filter_map(|property| find(&property.name))
            .filter(|item| !is_word(item) && item.value.kind != Kind::Null)
            .collect();
        // A value is given by name unless it would come back to its own property.
        loop {
            let named = |name: &str| {
                find(name).is_some_and(|item| values.iter().all(|value| !std::ptr::eq(*value, item)))
            };
            let assigned = slots.assign(&values.iter().map(|item| &item.value).collect::<Vec<_>>(), named);
            let secret = |item: &Item| {
                matches!(&item.value.kind, Kind::Text(text) if crate::catalog::is_secret_option(text))
                    && values.len() > 2
            };
            match values.iter().zip(assigned).rposition(|(item, property)| {
                item.key.as_ref() != property.map(|property| &property.name) || secret(item)
            }) {
                Some(wrong) => values.remove(wrong),
                None => break,
            };
        }
        let words: Vec<_> = own.iter().map(|item| is_word(item)).collect();
        let (mut terms, mut last) =
            (Vec::from_iter(values.iter().map(|item| self.value(&item.value, at))), Vec::new());
        for (item, is_word) in own
            .iter()
            .copied()
            .zip(words)
            .filter(|(item, _)| values.iter().all(|value| !std::ptr::eq(*value, *item)))
        {
            let key = item.key.as_deref().unwrap_or_default();
            let property = slots.get(key);
            match &item.value.kind {
                Kind::Text(option) if is_word => terms.push(option.to_string()),
                Kind::Boolean(true)
                    if property.is_some_and(is_flag)
                        && slots.for_word(key) == property
                        && is_identifier(key) =>
                {
                    terms.push(key.into())
                }
                Kind::List(checks)
                    if key == "checks"
                        && property.is_none()
                        && !checks.is_empty()
                        && find("value").is_none_or(|_| {
                            slots
                                .get("value")
                                .is_none_or(|value| *value.shape.literal() != crate::catalog::Shape::Boolean)
                        }) =>
                {
                    last.extend(checks.iter().map(|check| spell(&self.rewrite(check, at))));
                }
                Kind::Call(name, arguments) if property.is_some() && property == slots.action() => {
                    last.insert(0, self.action(name, arguments, &item.value, at))
                }
                Kind::Text(text)
                    if property
                        .is_some_and(|property| property.shape.options().any(|option| option == text)) =>
                {
                    terms.push(format!("{key}={}", word(text)))
                }
                _ => terms.push(format!("{key}={}", self.value(&item.value, at))),
            }
        }
        (terms, last)
    }

    fn action(&mut self, name: &str, arguments: &[Item], call: &Expr, at: At) -> String {
        let (EVENT, [Item { value: Expr { kind: Kind::Text(event), .. }, key: None }, rest @ ..]) =
            (name, arguments)
        else {
            let is_void = self
                .section
                .resolver
                .catalogs
                .iter()
                .any(|catalog| catalog.function(name).is_some_and(|function| function.returns == "void"));
            return format!("{}{}", if is_void { "" } else { "action=" }, spell(&self.rewrite(call, at)));
        };
        if self.section.resolver.catalogs.iter().any(|catalog| catalog.function(event).is_some()) {
            return spell(&self.rewrite(call, at));
        }
        if let [Item { value: Expr { kind: Kind::Map(context), .. }, key: None }] = rest
            && self.section.creates
        {
            let same = |a: &Item, b: &Item| a.key == b.key && a.value.kind == b.value.kind;
            let implied = self.inputs.implied(at.in_template, &[], Expr::NOWHERE);
            let more: Vec<_> = context
                .iter()
                .filter(|entry| !implied.iter().any(|item| same(item, entry)))
                .cloned()
                .collect();
            if self.inputs.implied(at.in_template, &more, Expr::NOWHERE).len() + more.len() == context.len() {
                let more = if more.is_empty() {
                    String::new()
                } else {
                    spell(&self.rewrite(&Kind::Map(more).at(0), at))
                };
                return format!("!{}{more}", word(event));
            }
        }
        format!("!{}", spell(&self.rewrite(&Kind::Call(word(event).into(), rest.to_vec()).at(0), at)))
    }

    /// A value, with `=` and its data if it is the first binding to a plain value.
    fn value(&mut self, value: &Expr, at: At) -> String {
        let written = spell(&self.rewrite(value, at));
        let Kind::Path(path) = &value.kind else { return written };
        match self.take_data(path) {
            Some(initial) => format!("{written}={}", spell(&Expr::from_json(&initial))),
            None => written,
        }
    }

    fn take_data(&mut self, path: &str) -> Option<Value> {
        let keys: Vec<_> = data::segments(path).collect();
        let value = data::get(&self.data, path)
            .filter(|_| path.starts_with('/') && keys.iter().all(|key| data::index(key).is_none()))?;
        if value.is_null() || value.is_object() || value[0].is_object() {
            return None;
        }
        let value = value.clone();
        // The objects on its way are made by setting it, so any that it leaves empty go too.
        let mut gone = path;
        while data::set(&mut self.data, gone, Value::Null).is_ok()
            && let Some((parent, _)) = gone.rsplit_once('/').filter(|(parent, _)| !parent.is_empty())
        {
            if data::get(&self.data, parent)
                .and_then(Value::as_object)
                .is_none_or(|fields| !fields.is_empty())
            {
                break;
            }
            gone = parent;
        }
        Some(value)
    }

    /// The inverse of the reader's `interpret`, with children that are not on lines of their own written in place.
    fn rewrite(&mut self, expr: &Expr, at: At) -> Expr {
        let kind = match &expr.kind {
            Kind::Path(path) if !at.in_template && self.section.creates => match path.strip_prefix('/') {
                Some(rest) if is_identifier(&rest.replace(['/', '-'], "_")) && !rest.starts_with('/') => {
                    Kind::Path(rest.into())
                }
                None if !path.is_empty() => Kind::Path(format!("{VERBATIM}{path}").into()),
                _ => expr.kind.clone(),
            },
            Kind::Text(text) => Kind::Text(text.replace("${", "\\${").into()),
            Kind::Call(name, items)
                if name == FORMAT_STRING
                    && let [Item { value: text @ Expr { kind: Kind::Text(template), .. }, .. }] =
                        &items[..] =>
            {
                let is_protocols = holes(template).all(|hole| !template[hole + 2..].starts_with('$'));
                return if holes(template).next().is_some() && is_protocols {
                    text.clone()
                } else {
                    expr.clone()
                };
            }
            Kind::Name(id) if let Some(component) = self.tree.take(id, at.depth) => {
                let mut inner = self.rewrite(component, At { depth: at.depth + 2, ..at });
                if let Kind::Call(_, items) = &mut inner.kind
                    && !self.needs_no_id(id, None)
                {
                    items.push(Item::named("id", Kind::Text(id.clone()).at(0)));
                }
                return inner;
            }
            _ => {
                let mut copy = expr.clone();
                copy.parts_mut().for_each(|part| *part = self.rewrite(part, at));
                return copy;
            }
        };
        kind.at(0)
    }

    /// Ends a line with `last`, and writes its children before that or under it.
    fn children(
        &mut self,
        id: &str,
        slots: Slots<'a>,
        nested: &[(&'a Item, Holds)],
        last: &[String],
        at: At,
    ) {
        let (mut lines, mut under) = (Vec::new(), At { depth: at.depth + 1, ..at });
        let mut entries = None;
        for (index, (item, holds)) in nested.iter().enumerate() {
            let derived = format!("{id}_{}", item.key.as_deref().unwrap_or_default());
            match (holds, &item.value.kind) {
                (Holds::Entries, Kind::List(list)) => {
                    entries = item
                        .key
                        .as_ref()
                        .and_then(|key| entry_fields(slots.get(key)?))
                        .map(|fields| (fields, list))
                }
                (_, Kind::List(list)) => lines.extend(
                    list.iter().enumerate().map(|(index, child)| (child, Some(format!("{derived}_{index}")))),
                ),
                (_, Kind::Call(name, parts))
                    if name == TEMPLATE
                        && let [path, child] = &parts[..] =>
                {
                    let list = self.value(&path.value, at);
                    *self.out += &format!(" {FOR} {list}");
                    under.in_template = true;
                    self.unstack(&child.value, None, &mut lines);
                }
                _ if index + 1 == nested.len() => self.unstack(&item.value, Some(derived), &mut lines),
                _ => lines.push((&item.value, None)),
            }
        }
        let has_room = slots.positional().next().is_none() && nested.len() == 1;
        let inline = if has_room { self.inline_count(&lines, last.is_empty()) } else { 0 };
        for (child, _) in &lines[..inline] {
            self.inline(child, under);
        }
        last.iter().for_each(|term| *self.out += &format!(" {term}"));
        if let ([(Expr { kind: Kind::Name(only), .. }, _)], true) =
            (&lines[..], has_room && inline == 0 && last.is_empty() && !self.ids)
            && self.is_anonymous(lines[0].0)
            && let Some(Expr { kind: Kind::Call(name, items), .. }) = self.tree.peek(only)
            && self.chains(name, items)
            && self.tree.take(only, under.depth).is_some()
        {
            self.out.push(' ');
            return self.line(only, name, items, At { depth: at.depth, ..under }, false);
        }
        self.out.push('\n');
        lines[inline..].iter().for_each(|(child, _)| self.child(child, under, None));
        for (fields, entry) in
            entries.into_iter().flat_map(|(fields, list)| list.iter().map(move |entry| (fields, entry)))
        {
            let (Kind::Map(items), slots) = (&entry.kind, Slots::of_fields(fields)) else { continue };
            let nested = self.nested(slots, items);
            let (own, last) = self.terms(slots, items, &nested, under);
            self.indent(under);
            *self.out += &if own.is_empty() { "Entry".into() } else { own.join(" ") };
            self.children("", slots, &nested, &last, under);
        }
    }

    fn unstack(
        &mut self,
        child: &'a Expr,
        derived: Option<String>,
        lines: &mut Vec<(&'a Expr, Option<String>)>,
    ) {
        match &child.kind {
            Kind::Name(id) if let Some(children) = self.stacked(id, derived.as_deref()) => {
                lines.extend(children.iter().map(|child| (child, None)))
            }
            _ => lines.push((child, derived)),
        }
    }

    /// Whether a container may share its parent's line and still take the lines under it.
    fn chains(&self, name: &str, items: &'a [Item]) -> bool {
        let (_, slots) = self.slots(name, items);
        let filled = |item: &Item| item.value.parts().next().is_some();
        slots.action().is_none()
            && matches!(self.nested(slots, items)[..], [(item, Holds::Many)] if filled(item))
    }

    /// How many of the children go on their parent's line: all, if they are few and simple, or else none.
    fn inline_count(&self, lines: &[(&Expr, Option<String>)], may_act: bool) -> usize {
        let mut takes_text = false;
        let mut is_simple = |(child, derived): &(&Expr, Option<String>)| {
            let Kind::Name(id) = &child.kind else { return false };
            let Some(Expr { kind: Kind::Call(name, items), .. }) =
                self.tree.peek(id).filter(|_| self.needs_no_id(id, derived.as_deref()))
            else {
                return false;
            };
            let (kind, slots) = self.slots(name, items);
            let is_text = self.roles.text.is_some_and(|text| text.component.name == name);
            let is_unnamed = |item: &Item| {
                let property = item.key.as_ref().and_then(|key| slots.get(key));
                property
                    .is_some_and(|property| property.required || property.shape.options().next().is_some())
            };
            let follows_safely = !(is_text && takes_text) && (may_act || items.iter().all(is_unnamed));
            takes_text = slots
                .positional()
                .any(|property| items.iter().all(|item| item.key.as_ref() != Some(&property.name)));
            let is_button = || match &self.nested(slots, items)[..] {
                [(label, Holds::One)] => {
                    may_act
                        && !self.ids
                        && slots.action().is_some()
                        && self.inline_count(&[(&label.value, None)], false) == 1
                }
                _ => false,
            };
            follows_safely
                && kind.is_some_and(|kind| {
                    !kind.checkable && !kind.holds_children() && slots.action().is_none() || is_button()
                })
        };
        if lines.len() <= INLINE_CHILDREN && lines.iter().all(&mut is_simple) { lines.len() } else { 0 }
    }

    fn inline(&mut self, child: &Expr, at: At) {
        if let Kind::Name(id) = &child.kind
            && let Some(Expr { kind: Kind::Call(name, items), .. }) = self.tree.take(id, 0)
        {
            self.out.push(' ');
            self.line(id, name, items, at, false);
            self.out.pop();
        }
    }
}
