//! A `surfaceUpdate` of 0.8 must hold every component that it names. So a component is sent with all that
//! is under it, and an empty text stands in for a child that has not arrived. In a catalog without `Text`,
//! the parent goes without that child, and again when it comes.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::catalog::{Catalog, ComponentType, Resolver};
use crate::{Component, Name, OrderedMap, limits};

#[derive(Debug, Clone, Default)]
pub(super) struct Subtrees {
    components: HashMap<Name, Arc<Component>>,
    /// For each child that was left out, the parents that want it.
    wanted: HashMap<Name, HashSet<Name>>,
    /// For each child that an empty text stands in for, a parent that names it.
    stand_ins: HashMap<Name, Name>,
    /// The components inside templates.
    repeated: HashSet<Name>,
}

/// The components visited for one update: `None` for one that cannot stand yet, or is being visited.
type Visited = OrderedMap<Name, Option<Component>>;

fn takes_text((_, kind): (&Catalog, &ComponentType)) -> bool {
    kind.property("text").is_some()
}

impl Subtrees {
    /// The components to send now, each with whether it is inside a template.
    pub fn update(&mut self, changed: &[Arc<Component>], resolver: Resolver) -> Vec<(Component, bool)> {
        for component in changed {
            self.stand_ins.remove(&component.id);
            self.components.insert(component.id.clone(), component.clone());
        }
        let mut queue: Vec<Name> = changed.iter().rev().map(|component| component.id.clone()).collect();
        let mut visited = Visited::default();
        while let Some(id) = queue.pop() {
            if self.visit(&id, resolver, &mut visited, 0) {
                let mut parents: Vec<_> = self.wanted.remove(&id).into_iter().flatten().collect();
                parents.sort_unstable();
                queue.extend(parents);
            }
        }
        self.find_repeated(&visited, resolver);
        let ready =
            visited.into_iter().filter_map(|(id, component)| Some((component?, self.repeated.contains(&id))));
        ready.collect()
    }

    /// The components that are waiting, or have gone out incomplete, for a child that never came.
    pub fn held(&self) -> impl Iterator<Item = &Name> {
        let absent = self.wanted.iter().filter(|(child, _)| !self.components.contains_key(*child));
        absent.flat_map(|(_, parents)| parents).chain(self.stand_ins.values())
    }

    /// Says whether the component can be sent.
    fn visit(&mut self, id: &str, resolver: Resolver, visited: &mut Visited, depth: usize) -> bool {
        if let Some(known) = visited.get(id) {
            return known.is_some();
        }
        let Some(mut component) =
            self.components.get(id).filter(|_| depth <= limits::DEPTH).map(|c| Component::clone(c))
        else {
            return false;
        };
        let (slot, _) = visited.insert_full(id.into(), None);
        let mut keep = |child: &str| {
            if !self.components.contains_key(child)
                && resolver.component_named("Text", None).is_ok_and(takes_text)
            {
                let empty = Component {
                    id: child.into(),
                    kind: "Text".into(),
                    properties: vec![("text".into(), "".into())],
                };
                self.components.insert(child.into(), empty.into());
                self.stand_ins.insert(child.into(), id.into());
            }
            let stands = self.visit(child, resolver, visited, depth + 1);
            if !stands {
                self.wanted.entry(child.into()).or_default().insert(id.into());
            }
            stands
        };
        let kind = resolver.component(&component).ok();
        let stands = kind.is_none_or(|(_, kind)| kind.retain_children(&mut component, &mut keep))
            && component.get("tabs").and_then(|tabs| tabs.as_array()).is_none_or(|tabs| !tabs.is_empty());
        visited[slot] = stands.then_some(component);
        stands
    }

    fn find_repeated(&mut self, visited: &Visited, resolver: Resolver) {
        let mut queue: Vec<_> = visited.values().flatten().collect();
        while let Some(component) = queue.pop() {
            let Ok((_, kind)) = resolver.component(component) else { continue };
            let inside = self.repeated.contains(&component.id);
            kind.each_child(component, |child| {
                if (inside || child.repeat.is_some()) && self.repeated.insert(child.id.into()) {
                    queue.extend(visited.get(child.id).into_iter().flatten());
                }
            });
        }
    }
}
