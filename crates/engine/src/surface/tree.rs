//! The nodes of one surface, and how they are brought up to date after its components or data change.
//!
//! A node that loses its place is first set loose. If its component is wanted again for the same data
//! in the same update, the node is taken back, so that a moved field keeps its focus.

use std::mem::take;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use serde_json::Value;

use super::definition::Definition;
use super::host::{Host, Memo};
use super::index::{Index, Site, ancestors};
use super::model::Scope;
use super::{NodeId, Patch, Surface};
use crate::diagnostic::{Code, Diagnostic};
use crate::{Name, limits};

/// The parent of a loose node.
pub(super) const LOOSE: NodeId = 0;
/// The parent of the reserved `Surface` node.
pub(super) const OUTSIDE: NodeId = NodeId::MAX;
/// In place of a field: all of them.
const WHOLE: usize = usize::MAX;
/// Any surface has room for a small card.
const MIN_BUDGET: usize = 16 << 10;

#[derive(Debug, Clone, Default)]
pub(super) struct Node {
    pub component_id: Name,
    /// `None` for a placeholder or a gap.
    pub definition: Option<Arc<Definition>>,
    /// A gap marks where a component is left out. The view never hears of it.
    pub gap: bool,
    pub scope: Scope,
    pub parent: Site,
    /// Its place among the children of that site.
    pub place: usize,
    /// One for each field of the definition.
    pub slots: Vec<Slot>,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Child {
    pub node: NodeId,
    pub gap: bool,
}

/// The state of one property of one node.
#[derive(Debug, Clone, Default)]
pub(super) struct Slot {
    /// `None` when it is absent, or is a list of children.
    pub value: Option<Arc<Value>>,
    pub children: Vec<Child>,
    pub gaps: usize,
    /// Whether `children` are the items of a list in the data, in order, and all current.
    pub repeats_list: bool,
    pub reads: Vec<Name>,
    pub memos: Vec<Memo>,
    pub cost: usize,
}

/// The nodes that the view has, among `children`.
pub(super) fn shown(children: &[Child]) -> Vec<NodeId> {
    children.iter().filter(|child| !child.gap).map(|child| child.node).collect()
}

#[derive(Debug, Clone, Default)]
pub(super) struct Tree {
    pub top: NodeId,
    pub nodes: HashMap<NodeId, Node>,
    /// By component id.
    pub instances: Index,
    /// By data path.
    pub readers: Index,
    /// The sum of all slots' costs.
    pub cost: usize,
    budget: usize,
    /// Nodes that can be taken, by component, scope, and the one parent that may take them or `LOOSE`.
    pub spare: HashMap<(Name, Scope, NodeId), Vec<NodeId>>,
    pub dirty: Vec<Site>,
    loose: Vec<NodeId>,
}

impl Tree {
    /// A node that exists. Ids that reach here come from the tree itself.
    pub fn node(&mut self, id: NodeId) -> &mut Node {
        self.nodes.entry(id).or_default()
    }

    pub fn is_full(&self) -> bool {
        self.cost > self.budget
    }

    fn is_attached(&self, id: NodeId) -> bool {
        self.nodes.get(&id).is_some_and(|node| node.parent.0 != LOOSE)
    }

    /// Whether `child` is still where the slot at `site` put it.
    pub fn holds(&self, site: Site, child: NodeId) -> bool {
        self.nodes.get(&child).is_some_and(|node| node.parent == site)
    }

    /// Ends a slot's dependencies and takes back its cost.
    pub fn release(&mut self, site: Site, slot: &mut Slot) {
        self.cost -= take(&mut slot.cost);
        for path in take(&mut slot.reads) {
            self.readers.remove(path, site);
        }
    }

    /// Takes a node from its place and leaves it for `taker`.
    pub fn offer(&mut self, id: NodeId, taker: NodeId) {
        let node = self.node(id);
        node.parent = (LOOSE, 0);
        let key = (node.component_id.clone(), node.scope.clone(), taker);
        self.spare.entry(key).or_default().push(id);
    }

    /// Sets a node and each of its descendants loose.
    pub fn loosen(&mut self, id: NodeId) {
        self.offer(id, LOOSE);
        self.loose.push(id);
        let mut slots = take(&mut self.node(id).slots);
        for (field, slot) in slots.iter_mut().enumerate() {
            self.release((id, field), slot);
            for child in slot.children.iter().rev() {
                if self.holds((id, field), child.node) {
                    self.loosen(child.node);
                }
            }
        }
        self.node(id).slots = slots;
    }

    fn sweep(&mut self, host: &mut Host) {
        let mut gone = Vec::new();
        for id in take(&mut self.loose) {
            if !self.is_attached(id)
                && let Some(node) = self.nodes.remove(&id)
            {
                gone.extend((!node.gap).then_some(id));
                self.instances.remove(node.component_id, (id, 0));
                node.slots.into_iter().for_each(|slot| host.cancel(slot.memos));
            }
        }
        self.spare = HashMap::default();
        if !gone.is_empty() {
            host.update.patches.push(Patch::Remove(gone));
        }
    }

    /// Drops every node, without a word to the view.
    pub fn clear(&mut self, host: &mut Host) {
        take(self).nodes.into_values().flat_map(|node| node.slots).for_each(|slot| host.cancel(slot.memos));
    }

    /// The cost of a node with its descendants. Those that take half of the budget join `heavy`, deepest first.
    fn weigh(&self, id: NodeId, heavy: &mut Vec<Name>) -> usize {
        let Some(node) = self.nodes.get(&id) else { return 0 };
        let mut weight = 0;
        for slot in &node.slots {
            weight +=
                slot.cost + slot.children.iter().map(|child| self.weigh(child.node, heavy)).sum::<usize>();
        }
        if weight > self.budget / 2 && id != self.top {
            heavy.push(node.component_id.clone());
        }
        weight
    }
}

impl Surface {
    /// Brings the nodes up to date. If they outgrow the limit, starts again without the component to blame.
    ///
    /// `room` is what the other surfaces leave of [`limits::VIEW_BYTES`].
    pub(super) fn refresh(&mut self, host: &mut Host, room: usize) {
        let before = host.update.patches.len();
        for attempt in 0.. {
            // Finding an excess costs the whole budget, so a batch that has many gets less and less.
            self.tree.budget = room.min(limits::SCREEN_BYTES >> (host.excesses / 3).min(16)).max(MIN_BUDGET);
            if self.tree.nodes.is_empty() {
                self.plant(host);
            }
            while !self.tree.is_full() && self.is_stale() {
                self.replace_changed(host);
                self.render_dirty(host);
            }
            if !self.tree.is_full() {
                return self.tree.sweep(host);
            }
            self.leave_out_heaviest(host, attempt);
            self.tree.clear(host);
            let id = &self.model.surface_id;
            host.update.patches.truncate(before);
            host.update.patches.extend([Patch::Close(id.clone()), Patch::Open(id.clone())]);
        }
    }

    pub(super) fn is_stale(&self) -> bool {
        !(self.changed.is_empty() && self.written.is_empty() && self.tree.dirty.is_empty())
    }

    fn plant(&mut self, host: &mut Host) {
        (self.changed, self.written) = Default::default();
        let top = host.number();
        self.tree.top = top;
        self.tree.node(top).parent = (OUTSIDE, 0);
        self.render(host, top, Arc::new(Definition::surface()), false);
    }

    fn leave_out_heaviest(&mut self, host: &mut Host, attempt: usize) {
        let mut heavy = Vec::new();
        self.tree.weigh(self.tree.top, &mut heavy);
        // First the smallest part that explains it, then a whole child of the root, then the root.
        let culprit = match attempt {
            0 => heavy.first(),
            1 => heavy.iter().nth_back(1),
            _ => None,
        };
        let culprit = culprit.cloned().unwrap_or(crate::protocol::ROOT.into());
        let budget = self.tree.budget;
        let message =
            format!("it expands to over {} parts or {} KB", budget / limits::NODE_BYTES, budget >> 10);
        let fault = Diagnostic::fault(Code::Limit, message, "Repeat it over less data, or page the data.");
        self.report_once(host, &culprit, fault);
        self.overflows += 1;
        host.excesses += 1;
        self.too_large.insert(culprit);
    }

    /// Gives the nodes of each changed component its new definition, or a successor.
    fn replace_changed(&mut self, host: &mut Host) {
        let mut replaced = Vec::new();
        for id in sorted(take(&mut self.changed)) {
            let definition = self.definition(&id).cloned();
            let instances: Vec<_> = self.tree.instances.at(&id).map(|(_, (node, _))| *node).collect();
            let named: HashSet<_> = definition.iter().flat_map(|definition| &definition.children).collect();
            for instance in instances {
                let Some(node) = self.tree.nodes.get(&instance).filter(|node| node.parent.0 != LOOSE) else {
                    continue;
                };
                if !node
                    .definition
                    .as_ref()
                    .zip(definition.as_ref())
                    .is_some_and(|(old, new)| old.is_like(new))
                {
                    replaced.push((node.parent, node.place, id.clone(), node.scope.clone()));
                    self.tree.loosen(instance);
                    continue;
                }
                let children = node.slots.iter().flat_map(|slot| &slot.children).map(|child| child.node);
                let unnamed = |child: &NodeId| {
                    let child = self.tree.nodes.get(child);
                    child.is_some_and(|child| {
                        child.parent.0 == instance && !named.contains(&child.component_id)
                    })
                };
                for child in children.filter(unnamed).collect::<Vec<_>>() {
                    self.tree.loosen(child);
                }
                self.tree.dirty.push((instance, WHOLE));
            }
        }
        // Decided before any is made, since making one can take back the loose parent of another.
        replaced.retain(|((parent, _), ..)| self.tree.is_attached(*parent));
        let redefined: HashSet<_> =
            self.tree.dirty.iter().filter(|site| site.1 == WHOLE).map(|site| site.0).collect();
        // Past this many, one pass over a whole list is cheaper than a splice each.
        let few = replaced.len() <= 1000;
        for (site, place, id, scope) in replaced {
            let parent = self.tree.node(site.0);
            let is_list = parent.definition.as_ref().is_some_and(|parent| parent.fields[site.1].is_list());
            let slot = &mut parent.slots[site.1];
            if is_list && few && !redefined.contains(&site.0) {
                self.swap_child(host, site, place, &id, scope);
            } else {
                slot.repeats_list = false;
                self.tree.dirty.push(site);
            }
        }
    }

    fn render_dirty(&mut self, host: &mut Host) {
        let written = sorted(take(&mut self.written));
        let above = sorted(written.iter().flat_map(|path| ancestors(path)).map(Name::from).collect());
        let readers = &self.tree.readers;
        let touched = written.iter().flat_map(|path| readers.within(path));
        let touched = touched.chain(above.iter().flat_map(|path| readers.at(path)));
        self.tree.dirty.extend(touched.map(|(_, site)| *site));
        // A parent is as a rule older than its children, and goes first, so none is rendered only to be dropped.
        let mut dirty = take(&mut self.tree.dirty);
        dirty.sort_unstable_by_key(|(node, field)| (*node, field.wrapping_add(1)));
        dirty.dedup();
        let mut whole = LOOSE;
        for (id, field) in dirty {
            if id == whole || !self.tree.is_attached(id) || self.tree.is_full() {
                continue;
            }
            let component_id = self.tree.node(id).component_id.clone();
            match self.definition(&component_id).cloned() {
                Some(definition) if field == WHOLE => {
                    whole = id;
                    self.render(host, id, definition, false);
                }
                _ => self.render_field(host, (id, field)),
            }
        }
    }
}

fn sorted(mut names: Vec<Name>) -> Vec<Name> {
    names.sort_unstable();
    names.dedup();
    names
}
