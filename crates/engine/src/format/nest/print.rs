//! What the printers of Atom and Elemental share: which child is written where, and named arguments.

use super::arrange::default_slot;
use crate::catalog::{Property, Resolver, Shape, index_parameters};
use crate::format::decompile::Section;
use crate::format::tree::Tree;
use crate::format::{Expr, Item, Kind};
use crate::protocol::ROOT;
use crate::{Name, limits};

/// A component may take two levels: its own, and that of a template.
const DEEPEST: usize = limits::DEPTH / 2;

/// A section being printed. Each component is written once: inside its first parent, or else at the top.
pub(in crate::format) struct Layout<'a> {
    pub section: &'a Section<'a>,
    tree: Tree<'a>,
    ids: bool,
    /// Whether an id was written that a reader could make up for a component without one.
    may_collide: bool,
}

/// A component that is about to be written.
pub(in crate::format) struct Node<'a> {
    pub id: Option<&'a str>,
    pub kind: &'a str,
    pub items: &'a [Item],
    pub properties: &'a [Property],
}

impl Node<'_> {
    /// Whether children written loose in it are read as this property.
    pub fn is_default_slot(&self, key: &str) -> bool {
        let slots = self.properties.iter().filter(|own| matches!(own.shape, Shape::Child | Shape::Children));
        slots.count() == 1 && default_slot(self.properties, |_| true).is_some_and(|slot| slot.name == key)
    }
}

impl<'a> Layout<'a> {
    /// Calls `write` for each component at the top, the root first.
    pub fn print(section: &'a Section<'a>, ids: bool, write: fn(&mut Self, Node<'a>, &mut String)) -> String {
        let mut layout = Self { section, tree: Tree::new(section), ids, may_collide: false };
        let mut out = String::new();
        for id in layout.tree.tops().into_iter().chain(section.components.keys().map(Name::as_str)) {
            if let Some(node) = layout.take(id, 0) {
                write(&mut layout, node, &mut out);
                out.push('\n');
            }
        }
        if layout.may_collide && !ids { Self::print(section, true, write) } else { out }
    }

    /// Whether these are all children that can be written in place, since nothing else names them.
    pub fn nests_all(&self, children: &[Expr], depth: usize) -> bool {
        let nests = |id: &str| depth < DEEPEST && self.tree.is_named_once(id) && self.tree.peek(id).is_some();
        !children.is_empty()
            && children.iter().all(|child| matches!(&child.kind, Kind::Name(id) if nests(id)))
    }

    /// The component, to be written `depth` levels down. `None` means: write its id instead.
    pub fn take(&mut self, id: &str, depth: usize) -> Option<Node<'a>> {
        let (id, _) = self.section.components.get_key_value(id).filter(|_| depth < DEEPEST)?;
        let Kind::Call(kind, items) = &self.tree.take(id, depth)?.kind else { return None };
        let needed = !self.tree.is_anonymous(id) || depth == 0 && id != ROOT;
        self.may_collide |= needed && id.strip_prefix('n').is_some_and(|rest| rest.parse::<usize>().is_ok());
        let properties = self.section.declared(kind, items).map_or(&[][..], |kind| &kind.properties);
        Some(Node { id: (self.ids || needed).then_some(id), kind, items, properties })
    }
}

/// The arguments of a lifted function or check, each with its name.
pub(in crate::format) fn named_arguments(call: &Kind, resolver: Resolver) -> Vec<Item> {
    let (Kind::Call(name, items) | Kind::Check(name, items)) = call else { return Vec::new() };
    let own = items.iter().find_map(|item| match (item.key.as_deref(), &item.value.kind) {
        (Some("catalogId"), Kind::Text(id)) => resolver.catalogs.get(id),
        _ => None,
    });
    let mut catalogs = own.into_iter().chain(resolver.default).chain(resolver.catalogs.iter());
    let (index, condition) = (index_parameters(), [Property::required("condition", Shape::Any)]);
    let parameters = match catalogs.find_map(|catalog| catalog.function(name)) {
        Some(function) => &function.parameters[..],
        None if name.is_empty() => &condition,
        None => &index[..],
    };
    let is_check = matches!(call, Kind::Check(..));
    let gives_value =
        |first: &Item| first.key.is_none() && matches!(first.value.kind, Kind::Path(_) | Kind::Call(..));
    let implied = is_check && !items.first().is_some_and(gives_value);
    let mut free = parameters.iter().enumerate().filter(|(place, parameter)| {
        !(implied && *place == 0 && parameter.name == "value")
            && items.iter().all(|item| item.key.as_ref() != Some(&parameter.name))
    });
    let named = |item: &Item| {
        let is_text = is_check && matches!(item.value.kind, Kind::Text(_));
        let key = item.key.clone().unwrap_or_else(|| match free.next() {
            Some((_, next))
                if !(is_text
                    && matches!(next.shape.literal(), Shape::Number | Shape::Integer | Shape::Boolean)) =>
            {
                next.name.clone()
            }
            _ => "message".into(),
        });
        Item::named(&key, item.value.clone())
    };
    items.iter().map(named).collect()
}

pub(in crate::format) fn indent(depth: usize, out: &mut String) {
    out.push('\n');
    out.extend(std::iter::repeat_n("  ", depth));
}
