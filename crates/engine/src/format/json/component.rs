//! One entry of a component list as a statement.

use serde_json::Value;

use super::parse::{Piece, plain};
use crate::catalog::{Resolver, Shape};
use crate::diagnostic::near_miss;
use crate::format::{Expr, Integrity, Kind, Statement, Target, lift};
use crate::{Catalogs, Component, Name};

/// Where an entry was written, and how much of it.
#[derive(Debug, Clone)]
pub(super) struct Span {
    pub at: usize,
    pub length: usize,
    pub integrity: Integrity,
    /// The property whose string has not ended.
    growing: Option<Name>,
}

impl Span {
    pub fn new(at: usize, length: usize, integrity: Integrity) -> Self {
        Self { at, length, integrity, growing: None }
    }

    pub fn statement(&self, target: Target, mut value: Expr) -> Statement {
        value.move_to(self.at);
        value.open = self.integrity == Integrity::Unfinished;
        if let (Kind::Call(_, items), Some(_)) = (&mut value.kind, &self.growing) {
            items.iter_mut().filter(|item| item.key == self.growing).for_each(|item| item.value.open = true);
        }
        Statement { at: self.at, length: self.length, target, value, integrity: self.integrity }
    }

    /// `catalog` is the id of the surface's own.
    pub fn component(
        &self,
        mut component: Component,
        catalogs: &Catalogs,
        catalog: Option<&str>,
    ) -> Statement {
        let written = component.kind.clone();
        let mut resolver = catalogs.resolver(catalog);
        let mut unknown = resolver.component(&component).is_err();
        if unknown {
            resolver = nearest(&mut component, resolver);
            unknown = resolver.component(&component).is_err();
        }
        let mut value = lift::component(&component, resolver);
        if let Kind::Call(kind, items) = &mut value.kind {
            *kind = written;
            // The children of an unknown component are no mistake of their own.
            for (key, shape) in [("children", Shape::Children), ("child", Shape::Child)] {
                if let Some(given) = component.get(key).filter(|_| unknown)
                    && let Some(item) = items.iter_mut().find(|item| item.key.as_deref() == Some(key))
                {
                    item.value = lift::value(given, &shape, resolver);
                }
            }
        }
        self.statement(Target::Name(component.id), value)
    }
}

/// The catalog that the compiler will take a misspelt or unassigned component from.
fn nearest<'a>(component: &mut Component, resolver: Resolver<'a>) -> Resolver<'a> {
    let names = resolver.catalogs.iter().flat_map(|catalog| catalog.components()).map(|kind| &*kind.name);
    if let Some(meant) = near_miss(&component.kind, names) {
        component.kind = meant.into();
    }
    let default = resolver.catalogs.iter().find(|catalog| catalog.component(&component.kind).is_some());
    Resolver { default, ..resolver }
}

/// An entry as plain JSON, as far as it goes.
pub(super) fn entry(piece: Piece) -> (Span, Value) {
    let Piece { mut value, length, integrity, .. } = piece;
    let mut span = Span::new(value.at, length, integrity);
    value.open = false;
    if let Kind::Map(items) = &mut value.kind
        && let Some(last) = items.last_mut()
        && matches!(last.value, Expr { open: true, kind: Kind::Text(_), .. })
        && !matches!(last.key.as_deref(), Some("id" | "component"))
    {
        (last.value.open, span.growing) = (false, last.key.clone());
    }
    (span, plain(value).unwrap_or_default())
}
