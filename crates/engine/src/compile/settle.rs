//! The end of a block: what has not come by now is not waited for, and the surface must have a root.

use std::sync::Arc;

use foldhash::HashSet;
use serde_json::Value;

use super::define::Session;
use super::lower::{Mode, role_component};
use super::scope::{Scope, SlotId};
use crate::diagnostic::{Code, Diagnostic, excerpt, near_miss};
use crate::format::{Kind, lift};
use crate::protocol::ROOT;
use crate::{Component, Name, limits};

/// Shown when nothing else can be.
pub(crate) const NOTICE: &str = "This content could not be shown.";

#[derive(Default)]
pub(super) struct Settled {
    /// In a block that was cut off, the components that never came.
    pub missing: Vec<Name>,
    pub blank: bool,
}

impl Session<'_> {
    /// `at` is where the block starts.
    pub fn settle(&mut self, at: usize, cut_off: bool) -> Settled {
        for slot in std::mem::take(&mut self.scope.drafted) {
            self.scope.withdraw_draft(slot);
        }
        self.run_due();
        let mut settled = Settled::default();
        let mut absent = self.absent();
        if !absent.is_empty() {
            self.mend_misspelt(&absent);
            absent = self.absent();
            absent.retain(|slot| self.is_named(*slot) && !self.scope.slots[*slot].gap);
        }
        for slot in absent {
            if cut_off {
                settled.missing.push(self.scope.id(slot).clone());
            } else if self.scope.slots[slot].definition.is_none() && self.notes.len() <= limits::DIAGNOSTICS {
                let name = excerpt(self.scope.id(slot));
                let hint = format!("Define `{name}`, or take it out of its parent.");
                self.note(
                    self.mention(slot),
                    Diagnostic::fault(Code::MissingName, format!("`{name}` is never defined"), hint),
                );
            }
        }
        self.enforce_composition();
        self.prune();
        if !self.scope.slots[Scope::ROOT].stands() {
            settled.blank = !self.find_root(at);
        }
        self.advise();
        self.scope.forget_block();
        settled
    }

    pub fn note(&mut self, at: usize, diagnostic: Diagnostic) {
        self.notes.push((at, diagnostic.on_surface(&self.scope.header.surface_id)));
    }

    fn run_due(&mut self) {
        self.scope.kept.due().into_iter().for_each(|definition| self.run_again(definition, Mode::LastCall));
    }

    fn absent(&self) -> Vec<SlotId> {
        self.scope
            .touched
            .iter()
            .copied()
            .filter(|slot| self.scope.slots[*slot].component.is_none())
            .collect()
    }

    /// Whether a component names this slot now. A name that became a variable or got an id is named no more.
    fn is_named(&self, slot: SlotId) -> bool {
        let (id, parents) = (self.scope.id(slot), &self.scope.slots[slot].parents);
        let lists = |parent: &SlotId| {
            let children = &self.scope.slots[*parent].children;
            children.len() > limits::DIAGNOSTICS || children.contains(&slot)
        };
        !self.scope.variables.contains_key(id)
            && !self.scope.aliases.contains_key(id)
            && parents.iter().any(lists)
    }

    /// Where the reply names a slot as a child.
    fn mention(&self, slot: SlotId) -> usize {
        let Some(parent) = self.scope.slots[slot].parents.last().map(|parent| &self.scope.slots[*parent])
        else {
            return 0;
        };
        let kept = parent.definition.and_then(|definition| self.scope.kept.get(definition));
        let names_it = &|kind: &Kind| matches!(kind, Kind::Name(name) if name == self.scope.id(slot));
        kept.map_or(0, |kept| kept.statement.value.find(names_it).map_or(parent.at, |found| found.at))
    }

    /// A name that is never defined, beside a like one that is never used, is a slip.
    fn mend_misspelt(&mut self, absent: &[SlotId]) {
        let slots = &self.scope.slots;
        let unused = self
            .scope
            .touched
            .iter()
            .filter(|slot| slots[**slot].stands() && slots[**slot].parents.is_empty());
        let unused: Vec<Name> =
            unused.map(|slot| self.scope.id(*slot).clone()).filter(|id| id != ROOT).collect();
        for &slot in absent.iter().take(100_000 / unused.len().max(1)) {
            let written = self.scope.id(slot).clone();
            if self.scope.slots[slot].definition.is_none()
                && self.is_named(slot)
                && let Some(meant) = near_miss(&written, unused.iter().map(Name::as_str))
            {
                let message = format!("`{written}` is never defined, and is read as `{meant}`");
                self.note(
                    self.mention(slot),
                    Diagnostic::repair(Code::MissingName, message, format!("Write `{meant}`.")),
                );
                self.scope.aliases.insert(written.clone(), meant.into());
                self.revisit(&written, true);
            }
        }
        self.run_due();
    }

    /// Drops each new component that its catalog does not allow where it is.
    fn enforce_composition(&mut self) {
        let mut kinds = self.resolver.catalogs.iter().flat_map(|catalog| catalog.components());
        if !kinds.any(|kind| kind.allowed_parents.is_some() || kind.allowed_children.is_some()) {
            return;
        }
        let kind = |scope: &Scope, slot: SlotId| {
            Some(self.resolver.component(scope.slots[slot].component.as_ref()?).ok()?.1)
        };
        let touched = self.scope.touched.iter().copied();
        let parents: HashSet<_> =
            touched.clone().flat_map(|slot| self.scope.slots[slot].parents.clone()).chain(touched).collect();
        let mut edges = vec![(None, Scope::ROOT)];
        edges.extend(
            parents
                .into_iter()
                .flat_map(|at| self.scope.slots[at].children.iter().map(move |child| (Some(at), *child))),
        );
        edges.sort_unstable_by_key(|(parent, child)| (*child, *parent));
        for (parent, child) in edges {
            let Some(own) = kind(self.scope, child) else { continue };
            if let Err(fault) = own.may_be_inside(parent.and_then(|parent| kind(self.scope, parent))) {
                self.scope.touch(child);
                self.scope.slots[child].dropped = true;
                let fault =
                    fault.on_surface(&self.scope.header.surface_id).on_component(self.scope.id(child));
                self.notes.push((self.scope.slots[child].at, fault));
            }
        }
    }

    /// Shows each parent without its absent children, dropping those that are nothing without them.
    fn prune(&mut self) {
        let mut gaps: Vec<_> =
            self.scope.touched.iter().copied().filter(|slot| !self.scope.slots[*slot].stands()).collect();
        while !gaps.is_empty() {
            gaps.iter().for_each(|slot| self.scope.slots[*slot].gap = true);
            let mut parents: Vec<_> =
                gaps.drain(..).flat_map(|slot| self.scope.slots[slot].parents.clone()).collect();
            parents.sort_unstable();
            parents.dedup();
            for parent in parents {
                if self.scope.slots[parent].stands() && !self.prune_one(parent) {
                    gaps.push(parent);
                }
            }
        }
    }

    fn prune_one(&mut self, slot: SlotId) -> bool {
        let slots = &self.scope.slots;
        let standing = slots[slot].children.iter().filter(|child| slots[**child].stands()).count();
        let Some(written) = slots[slot].component.as_ref().filter(|_| standing < slots[slot].children.len())
        else {
            return true;
        };
        // Each block that fills one gap of a wide parent sends all of that parent again.
        self.budget.expansion.spend(lift::component(written, self.resolver).bytes());
        let mut pruned = Component::clone(written);
        let keep = &mut |id: &str| slots.get(id).is_some_and(|child| child.stands());
        let stands = standing > 0
            && self
                .resolver
                .component(written)
                .is_ok_and(|(_, kind)| kind.retain_children(&mut pruned, keep))
            && self.resolver.check_component(&pruned).is_empty();
        let place = &mut self.scope.slots[slot];
        if !stands && let Some(before) = place.before.take() {
            return self.scope.place(slot, before, None, self.resolver).is_ok() && self.prune_one(slot);
        }
        (place.pruned, place.dropped) = (stands.then(|| Arc::new(pruned)), !stands);
        self.scope.queue(slot);
        stands
    }

    /// Makes a root of what nothing contains, or else of a notice. Says whether there is nothing to regret.
    fn find_root(&mut self, at: usize) -> bool {
        let slots = &self.scope.slots;
        let standing = self.scope.touched.iter().copied().filter(|slot| slots[*slot].stands());
        let contained: HashSet<_> =
            standing.clone().flat_map(|slot| slots[slot].children.iter().copied()).collect();
        let mut tops: Vec<_> = standing.filter(|slot| !contained.contains(slot)).collect();
        tops.sort_by_key(|slot| slots[*slot].at);
        let ids: Vec<Name> = tops.iter().map(|slot| self.scope.id(*slot).clone()).collect();
        let hint = "Name the outermost component `root`.";
        let children = Value::from_iter(ids.iter().map(Name::as_str));
        let stack = self
            .resolver
            .catalogs
            .stack_role()
            .and_then(|stack| role_component(stack, ROOT.into(), children, self.resolver));
        let (root, message) = match (&tops[..], stack) {
            ([], _) => return self.show_notice(at),
            ([_, _, ..], Some(root)) => {
                (root, format!("there is no usable `root`, so {} components are stacked", ids.len()))
            }
            ([top, ..], _) => {
                let Some(component) = self.scope.slots[*top].component.take() else { return false };
                (self.scope.slots[*top].pruned, self.scope.slots[*top].children) = Default::default();
                self.scope.aliases.insert(ids[0].clone(), ROOT.into());
                let root = Component { id: ROOT.into(), ..Arc::unwrap_or_clone(component) };
                (root, format!("there is no usable `root`, so `{}` is taken as the root", excerpt(&ids[0])))
            }
        };
        let (definition, at) = (self.scope.slots[tops[0]].definition, self.scope.slots[tops[0]].at);
        self.note(at, Diagnostic::repair(Code::MissingRoot, message, hint));
        // An inner component may have named `root`, which it can no longer contain.
        let _ = self.scope.place(Scope::ROOT, root.into(), None, self.resolver);
        (self.scope.slots[Scope::ROOT].definition, self.scope.slots[Scope::ROOT].at) = (definition, at);
        // That has given whatever once named `root` all its children back, absent ones too.
        self.prune();
        self.scope.slots[Scope::ROOT].stands() || self.show_notice(at)
    }

    fn show_notice(&mut self, at: usize) -> bool {
        let hint = "Define a `root` component.";
        if self.scope.touched.is_empty() {
            if !self.scope.outbox.live && self.scope.data.as_object().is_some_and(|data| !data.is_empty()) {
                let message = format!(
                    "the surface `{}` does not exist, so its data is not sent",
                    self.scope.header.surface_id
                );
                self.note(at, Diagnostic::fault(Code::UnknownSurface, message, hint));
            }
            return true;
        }
        self.note(at, Diagnostic::fault(Code::MissingRoot, "nothing on this surface can be shown", hint));
        let text = self.resolver.catalogs.text_role();
        let notice = text.and_then(|text| role_component(text, ROOT.into(), NOTICE.into(), self.resolver));
        self.scope.slots[Scope::ROOT].pruned = notice.map(Arc::new);
        self.scope.queue(Scope::ROOT);
        false
    }
}

impl Scope {
    pub fn forget_block(&mut self) {
        for slot in self.touched.drain(..) {
            (self.slots[slot].touched, self.slots[slot].before) = (false, None);
        }
    }
}
