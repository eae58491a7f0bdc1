//! Changing a screen that is already there: `#id …`, `after #id` and `remove #id`.

use foldhash::HashMap;

use super::context::Inputs;
use super::element::stack;
use crate::catalog::Resolver;
use crate::format::{Expr, Input, Item, Kind, lift};
use crate::protocol::ROOT;
use crate::{Catalogs, Component, Name};

const USUAL_INPUT_BYTES: usize = 2 << 10;

/// How the components of the live screen stand to each other.
#[derive(Debug, Clone, Default)]
pub(super) struct Survey {
    /// For each id, its parent, and whether it is repeated for a list's items.
    pub places: HashMap<Name, (Name, bool)>,
    pub inputs: Inputs,
    /// What was copied of inputs that are larger than usual.
    pub copied: usize,
}

fn resolver<'a>(input: &Input<'a>) -> Resolver<'a> {
    input.catalogs.resolver(input.screen.catalog_id())
}

impl Survey {
    pub fn of(input: &Input) -> Self {
        let (mut survey, mut pending) = (Self::default(), vec![(Name::from(ROOT), false)]);
        while let Some((id, repeated)) = pending.pop() {
            let Some(component) = input.screen.component(&id) else { continue };
            let Ok((_, kind)) = resolver(input).component(component) else { continue };
            if let Some(lifted) = kind.checkable.then(|| lift::component(component, resolver(input)))
                && let Kind::Call(_, items) = &lifted.kind
            {
                survey.inputs.add(kind, items);
                survey.copied += lifted.bytes().saturating_sub(USUAL_INPUT_BYTES);
            }
            let first = pending.len();
            kind.each_child(component, |child| {
                survey.places.entry(child.id.into()).or_insert_with(|| {
                    pending.push((child.id.into(), repeated || child.repeat.is_some()));
                    (id.clone(), repeated || child.repeat.is_some())
                });
            });
            pending[first..].reverse();
        }
        survey
    }

    /// The nearest ancestor that can stand without `id`, as it is without it. `None` when only nothing would be left.
    pub fn without(&self, id: &str, input: &Input) -> Option<Component> {
        let mut gone = id;
        for _ in 0..crate::limits::DEPTH {
            let (parent, _) = self.places.get(gone)?;
            let mut component = input.screen.component(parent)?.clone();
            let (_, kind) = resolver(input).component(&component).ok()?;
            if kind.retain_children(&mut component, &mut |child| child != gone)
                && resolver(input).check_component(&component).is_empty()
            {
                return Some(component);
            }
            gone = parent;
        }
        None
    }
}

/// A live component as an expression at `at`.
pub(super) fn restate(component: &Component, at: usize, input: &Input) -> Expr {
    let mut expr = lift::component(component, resolver(input));
    expr.move_to(at);
    expr
}

/// What something added to the screen comes after: the last in its main stack, or else the root.
pub(super) fn last_part(input: &Input) -> Name {
    let last = || {
        let stack = input.catalogs.stack_role()?;
        let root = input.screen.component(ROOT)?;
        let mut inner = Vec::new();
        resolver(input).component(root).ok()?.1.each_child(root, |child| inner.push(child.id));
        let main = match inner[..] {
            [only] if root.kind != stack.component.name => input.screen.component(only)?,
            _ => root,
        };
        main.get(&stack.property.name)
            .filter(|_| main.kind == stack.component.name)?
            .as_array()?
            .last()?
            .as_str()
            .map(Name::from)
    };
    last().unwrap_or(ROOT.into())
}

/// `parent` with `added` after `anchor`. Where only one child belongs, they go in a stack with `stack_id`.
pub(super) fn insert(
    mut parent: Expr,
    anchor: &str,
    added: Vec<Expr>,
    stack_id: &str,
    catalogs: &Catalogs,
) -> Expr {
    let is_anchor = |expr: &Expr| matches!(&expr.kind, Kind::Name(id) if id == anchor);
    let mut pending = vec![&mut parent];
    while let Some(expr) = pending.pop() {
        if let Kind::List(items) = &mut expr.kind
            && let Some(index) = items.iter().position(is_anchor)
        {
            items.splice(index + 1..index + 1, added);
            break;
        }
        if is_anchor(expr) {
            *expr = stack([expr.clone()].into_iter().chain(added).collect(), expr.at, catalogs);
            if let Kind::Call(_, items) = &mut expr.kind {
                items.push(Item::named("id", Kind::Text(stack_id.into()).at(expr.at)));
            }
            break;
        }
        pending.extend(expr.parts_mut());
    }
    parent
}
