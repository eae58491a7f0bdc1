//! Whether a surface's components make one tree that its catalogs allow.

use foldhash::HashSet;
use serde_json::Value;
use smallvec::SmallVec;

use crate::catalog::ComponentType;
use crate::diagnostic::{Code, Diagnostic, excerpt, near_miss};
use crate::{Name, OrderedMap, limits};

/// Where a component was sent.
#[derive(Debug, Clone, Copy)]
pub(super) struct Place {
    pub message: usize,
    pub key: &'static str,
    pub index: usize,
}

/// How a component holds a child.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Link {
    Plain,
    /// As a template over an absolute path.
    Repeat,
    /// As a template over a list inside the item at hand.
    Descend,
}

#[derive(Debug, Clone)]
struct Node<'a> {
    /// `None` for a component that no catalog declares, which has been reported.
    kind: Option<&'a ComponentType>,
    children: SmallVec<[(Name, Link); 1]>,
    /// Whether it uses `@index`.
    counts: bool,
    place: Place,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Tree<'a> {
    nodes: OrderedMap<Name, Node<'a>>,
    /// Children of components that were replaced. The protocol has no other way to remove one.
    dropped: HashSet<Name>,
}

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Unseen,
    Open,
    /// With the number of levels from it down.
    Done(usize),
}

/// Past this many ids, looking for one that a missing name resembles would be slow.
const MOST_SUGGESTED_FROM: usize = 500;

impl<'a> Tree<'a> {
    pub fn define(
        &mut self,
        id: &str,
        kind: Option<&'a ComponentType>,
        entry: &Value,
        counts: bool,
        place: Place,
    ) -> Result<(), Diagnostic> {
        let mut children = SmallVec::new();
        if let Some(kind) = kind {
            let properties =
                entry.as_object().into_iter().flatten().map(|(name, value)| (name.as_str(), value));
            kind.each_child_among(properties, |child| {
                let link =
                    child.repeat.map(|path| if path.starts_with('/') { Link::Repeat } else { Link::Descend });
                children.push((child.id.into(), link.unwrap_or(Link::Plain)));
            });
        }
        let Some(old) = self.nodes.insert(id.into(), Node { kind, children, counts, place }) else {
            if self.nodes.len() == limits::COMPONENTS + 1 {
                let message = format!("the surface has over {} components", limits::COMPONENTS);
                return Err(Diagnostic::fault(Code::Limit, message, "Repeat a template over data."));
            }
            return Ok(());
        };
        self.dropped.extend(old.children.into_iter().map(|(id, _)| id));
        if old.place.message == place.message {
            let message = format!("`{}` is the id of component {} too", excerpt(id), old.place.index);
            return Err(Diagnostic::fault(Code::InvalidValue, message, "Give each its own id.").under("/id"));
        }
        Ok(())
    }

    /// Each fault, with the number of its message. `opened` is the one that opened the surface.
    pub fn check(&self, root: &str, opened: usize) -> Vec<(usize, Diagnostic)> {
        let mut report = Report { tree: self, faults: Vec::new() };
        let top = self.nodes.get_index_of(root);
        if top.is_none() && !self.nodes.is_empty() {
            let (message, hint) =
                (format!("no component has the id `{root}`"), format!("Call the top one `{root}`."));
            report.faults.push((opened, Diagnostic::fault(Code::MissingRoot, message, hint)));
        }
        let edges = report.edges(top);
        report.cycles(&edges, top);
        if let Some(top) = top {
            report.outside_templates(&edges, top);
        }
        report.faults
    }
}

/// For each component, the places of its children.
type Edges = Vec<SmallVec<[(usize, Link); 1]>>;

struct Report<'t, 'a> {
    tree: &'t Tree<'a>,
    faults: Vec<(usize, Diagnostic)>,
}

impl Report<'_, '_> {
    fn add(&mut self, at: usize, fault: impl FnOnce(&str) -> Diagnostic) {
        if let Some((id, node)) =
            self.tree.nodes.get_index(at).filter(|_| self.faults.len() < limits::DIAGNOSTICS)
        {
            let Place { message, key, index } = node.place;
            let fault = fault(&excerpt(id)).under(&format!("/{key}/components/{index}"));
            self.faults.push((message, fault.on_component(id)));
        }
    }

    /// Resolves each child, and reports those that are missing, not allowed or nobody's.
    fn edges(&mut self, top: Option<usize>) -> Edges {
        let nodes = &self.tree.nodes;
        let (mut edges, mut named) = (vec![SmallVec::new(); nodes.len()], vec![false; nodes.len()]);
        if let Some(top) = top {
            named[top] = true;
            self.nesting(None, top);
        }
        for (at, node) in nodes.values().enumerate() {
            for (id, link) in &node.children {
                let Some(child) = nodes.get_index_of(id) else {
                    self.add(at, |parent| {
                        let near = near_miss(id, nodes.keys().take(MOST_SUGGESTED_FROM).map(Name::as_str));
                        let hint = near
                            .map_or("Send it, or leave it out.".into(), |near| format!("Write `{near}`."));
                        Diagnostic::fault(
                            Code::MissingName,
                            format!("`{parent}` has a child `{}` that is never sent", excerpt(id)),
                            hint,
                        )
                    });
                    continue;
                };
                named[child] = true;
                edges[at].push((child, *link));
                self.nesting(node.kind, child);
            }
        }
        // An undeclared component may hold children that cannot be seen from here.
        if top.is_some() && nodes.values().all(|node| node.kind.is_some()) {
            for (at, _) in
                nodes.keys().enumerate().filter(|(at, id)| !named[*at] && !self.tree.dropped.contains(*id))
            {
                self.add(at, |id| {
                    Diagnostic::fault(
                        Code::Unreachable,
                        format!("nothing contains `{id}`"),
                        "Name it as a child, or leave it out.",
                    )
                });
            }
        }
        edges
    }

    fn nesting(&mut self, parent: Option<&ComponentType>, at: usize) {
        if let Some(Err(fault)) = self.tree.nodes[at].kind.map(|kind| kind.may_be_inside(parent)) {
            self.add(at, |_| fault);
        }
    }

    /// A template over a relative path may repeat its own ancestor, as a tree of folders does: the data ends that.
    fn cycles(&mut self, edges: &Edges, top: Option<usize>) {
        let mut visits = vec![Visit::Unseen; edges.len()];
        for start in top.into_iter().chain(0..edges.len()) {
            let mut stack = SmallVec::<[_; 16]>::new();
            stack.extend((visits[start] == Visit::Unseen).then_some((start, 0)));
            while let Some((at, next)) = stack.pop() {
                visits[at] = Visit::Open;
                let Some(&(child, link)) = edges[at].get(next) else {
                    let below = |(child, _): &(usize, Link)| {
                        if let Visit::Done(levels) = visits[*child] { levels } else { 0 }
                    };
                    visits[at] = Visit::Done(1 + edges[at].iter().map(below).max().unwrap_or(0));
                    continue;
                };
                stack.push((at, next + 1));
                match visits[child] {
                    _ if link == Link::Descend => {}
                    Visit::Unseen => stack.push((child, 0)),
                    Visit::Open => self.add(at, |id| {
                        Diagnostic::fault(
                            Code::Cycle,
                            format!("`{id}` contains itself"),
                            "Take out one link of the loop.",
                        )
                    }),
                    Visit::Done(_) => {}
                }
            }
        }
        if let Some(at) =
            visits.iter().position(|visit| matches!(visit, Visit::Done(levels) if *levels > limits::DEPTH))
        {
            self.add(at, |id| {
                Diagnostic::fault(
                    Code::Limit,
                    format!("`{id}` holds over {} levels", limits::DEPTH),
                    "Nest less.",
                )
            });
        }
    }

    fn outside_templates(&mut self, edges: &Edges, top: usize) {
        let (mut seen, mut queue) = (vec![false; edges.len()], vec![top]);
        while let Some(at) = queue.pop() {
            if std::mem::replace(&mut seen[at], true) {
                continue;
            }
            if self.tree.nodes[at].counts {
                self.add(at, |id| {
                    Diagnostic::fault(
                        Code::FunctionCall,
                        format!("`{id}` uses `@index` outside a template"),
                        "Write the number.",
                    )
                });
            }
            queue.extend(edges[at].iter().filter(|(_, link)| *link == Link::Plain).map(|(child, _)| *child));
        }
    }
}
