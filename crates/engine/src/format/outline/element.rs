//! A component while its children are gathered, and the expression that it becomes.

use smallvec::SmallVec;

use super::slots::Holds;
use crate::format::{Expr, Item, Kind, TEMPLATE};
use crate::{Catalogs, Name};

/// A component, a loop or an entry, whose children may not all have been read.
#[derive(Debug, Clone)]
pub(super) struct Element {
    pub at: usize,
    pub head: Head,
    pub items: Vec<Item>,
    pub children: Vec<Expr>,
    /// The properties that its children fill, and whether each is required.
    pub holders: SmallVec<[(Name, Holds, bool); 1]>,
    /// Whether its children are repeated for a list's items.
    pub in_template: bool,
    /// A container at the end of its line, which the lines under it go into.
    pub tail: Option<Box<Element>>,
}

#[derive(Debug, Clone)]
pub(super) enum Head {
    Component(Name),
    For(Expr),
    Entry,
    /// Children for the place after `anchor`, in its parent's definition.
    After {
        parent: Expr,
        anchor: Name,
        stack_id: Name,
    },
}

impl Element {
    pub fn new(at: usize, head: Head, in_template: bool) -> Self {
        Self {
            at,
            head,
            items: Vec::new(),
            children: Vec::new(),
            holders: SmallVec::new(),
            in_template,
            tail: None,
        }
    }

    pub fn holds_children(&self) -> bool {
        !self.holders.is_empty() || matches!(self.head, Head::For(_) | Head::After { .. })
    }

    /// Roughly how many values it has.
    pub fn size(&self) -> usize {
        let restated = if let Head::After { parent, .. } = &self.head {
            parent.parts().flat_map(Expr::parts).count()
        } else {
            0
        };
        restated + self.children.len() + self.items.len()
    }

    pub fn has(&self, name: &str) -> bool {
        self.items.iter().any(|item| item.key.as_deref() == Some(name))
    }

    /// The element with the children that it has.
    pub fn finish(mut self, catalogs: &Catalogs) -> Expr {
        self.children.extend(self.tail.take().map(|tail| tail.finish(catalogs)));
        let (at, mut children) = (self.at, self.children);
        for (index, (name, holds, required)) in self.holders.iter().enumerate() {
            let count = if index + 1 == self.holders.len() { children.len() } else { children.len().min(1) };
            let rest = children.split_off(count);
            let own = std::mem::replace(&mut children, rest);
            if !own.is_empty() || *required && *holds == Holds::Many {
                self.items.push(Item::named(name, holding(*holds, own, at, catalogs)));
            }
        }
        match self.head {
            Head::Component(name) => Kind::Call(name, self.items).at(at),
            Head::Entry => Kind::Map(self.items).at(at),
            Head::For(path) => {
                let child = (!children.is_empty()).then(|| holding(Holds::One, children, at, catalogs));
                Kind::Call(TEMPLATE.into(), [path].into_iter().chain(child).map(Item::positional).collect())
                    .at(at)
            }
            Head::After { parent, anchor, stack_id } => {
                super::edit::insert(parent, &anchor, children, &stack_id, catalogs)
            }
        }
    }
}

fn is_template(expr: &Expr) -> bool {
    matches!(&expr.kind, Kind::Call(name, _) if name == TEMPLATE)
}

/// `children` as the value of a property. Several where one belongs are stacked, as is a loop among others.
pub(super) fn holding(holds: Holds, mut children: Vec<Expr>, at: usize, catalogs: &Catalogs) -> Expr {
    match (holds, &children[..]) {
        (Holds::Entries, _) => Kind::List(children).at(at),
        (Holds::One, [only]) if !is_template(only) => children.remove(0),
        (Holds::One, _) => stack(children, at, catalogs),
        (Holds::Many, [only]) if is_template(only) => children.remove(0),
        (Holds::Many, _) => {
            let alone =
                |child: Expr| if is_template(&child) { stack(vec![child], at, catalogs) } else { child };
            Kind::List(children.into_iter().map(alone).collect()).at(at)
        }
    }
}

pub(super) fn stack(children: Vec<Expr>, at: usize, catalogs: &Catalogs) -> Expr {
    let children = holding(Holds::Many, children, at, catalogs);
    match catalogs.stack_role() {
        Some(role) => {
            Kind::Call(role.component.name.clone(), vec![Item::named(&role.property.name, children)]).at(at)
        }
        None => children,
    }
}
