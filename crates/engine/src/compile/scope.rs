//! One surface as the compiler knows it: its components, how they contain each other, and its names.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use indexmap::map::RawEntryApiV1;
use serde_json::Value;
use smallvec::SmallVec;

use super::outbox::Outbox;
use crate::catalog::{ComponentType, Resolver};
use crate::diagnostic::{Code, Diagnostic, excerpt};
use crate::format::{Expr, Statement};
use crate::protocol::{CreateSurface, Object, ROOT};
use crate::{Catalogs, Component, Name, OrderedMap, limits};

/// A place in [`Scope::slots`].
pub(super) type SlotId = usize;

pub(super) type Slots = SmallVec<[SlotId; 2]>;

/// The number of a statement that defines components, counted over the whole conversation.
pub(super) type DefinitionId = usize;

/// Shared subtrees can make looking for cycles quadratic, so the steps of one reply are counted.
const CYCLE_STEPS: usize = 50_000_000;

/// Room for a screen of the usual size, so that nothing has to grow for one.
const USUAL_SLOTS: usize = 28;

static NO_ID: Name = Name::const_new("");

/// All that is known of one id.
#[derive(Debug, Clone, Default)]
pub(super) struct Slot {
    /// As it was written.
    pub component: Option<Arc<Component>>,
    /// Shown in its place, without the children that never came.
    pub pruned: Option<Arc<Component>>,
    /// What it was before the current block, to go back to if the new one cannot stand.
    pub before: Option<Arc<Component>>,
    /// Shown in its place until a statement ends.
    pub draft: Option<Box<Draft>>,
    /// What the renderer has.
    pub sent: Option<Arc<Component>>,
    pub children: Slots,
    /// Every component that has named it. Some may have been replaced since.
    pub parents: Slots,
    /// The latest statement that defined it, well or badly.
    pub definition: Option<DefinitionId>,
    /// Where that statement wrote it.
    pub at: usize,
    /// Whether its id was made up for a component written inside another.
    pub inline: bool,
    /// Whether it cannot stand without the children that never came.
    pub dropped: bool,
    /// Whether its parents are shown without it.
    pub gap: bool,
    /// Whether that statement was damaged or cut off.
    pub doubtful: bool,
    pub touched: bool,
    pub queued: bool,
    mentioned: bool,
}

/// A component from a statement that is still being written.
#[derive(Debug, Clone)]
pub(super) struct Draft {
    pub component: Arc<Component>,
    children: Slots,
}

#[derive(Debug, Clone)]
pub(super) struct Variable {
    pub value: Expr,
    pub whole: bool,
    /// [`Expr::bytes`] of the value.
    pub bytes: usize,
}

/// A statement that is kept because a name in it may yet get another meaning.
#[derive(Debug, Clone)]
pub(super) struct Kept {
    pub statement: Statement,
    /// The slot that it defines. A data statement has none.
    pub slot: Option<SlotId>,
    pub inline_numbers: Vec<usize>,
    pub due: bool,
}

/// Kept statements, in the order of their numbers.
#[derive(Debug, Clone, Default)]
pub(super) struct Shelf(Vec<(DefinitionId, Option<Kept>)>);

impl Shelf {
    #[inline]
    pub fn push(&mut self, definition: DefinitionId, kept: Kept) {
        if self.0.is_empty() {
            self.0.reserve(USUAL_SLOTS / 2);
        }
        self.0.push((definition, Some(kept)));
    }

    pub fn get(&self, definition: DefinitionId) -> Option<&Kept> {
        self.0[self.0.binary_search_by_key(&definition, |(id, _)| *id).ok()?].1.as_ref()
    }

    pub fn place(&mut self, definition: DefinitionId) -> Option<&mut Option<Kept>> {
        let index = self.0.binary_search_by_key(&definition, |(id, _)| *id).ok()?;
        Some(&mut self.0[index].1)
    }

    /// Those that must be compiled again.
    pub fn due(&self) -> Vec<DefinitionId> {
        self.0
            .iter()
            .filter(|(_, kept)| kept.as_ref().is_some_and(|kept| kept.due))
            .map(|(id, _)| *id)
            .collect()
    }
}

#[derive(Debug, Clone)]
pub(super) struct Scope {
    /// The surface's id and options, without content.
    pub header: CreateSurface,
    /// The position of the catalog that the header names.
    pub catalog: Option<usize>,
    pub slots: OrderedMap<Name, Slot>,
    pub data: Value,
    pub variables: HashMap<Name, Variable>,
    /// Names whose component has another id.
    pub aliases: HashMap<Name, Name>,
    pub inline_count: usize,
    /// The slots that have had a draft in the current block.
    pub drafted: Vec<SlotId>,
    pub outbox: Outbox,
    /// The slots that the current block has defined or named.
    pub touched: Vec<SlotId>,
    /// The current reply's kept statements, and for each name those that used it as a value.
    pub kept: Shelf,
    pub users: HashMap<Name, Vec<DefinitionId>>,
    pub cycle_steps: usize,
}

impl Slot {
    pub fn stands(&self) -> bool {
        self.component.is_some() && !self.dropped
    }

    /// What the renderer should have, drafts aside.
    pub fn shown(&self) -> Option<&Arc<Component>> {
        self.pruned.as_ref().or(self.component.as_ref().filter(|_| !self.dropped))
    }
}

impl Scope {
    pub fn new(header: CreateSurface, catalogs: &Catalogs) -> Self {
        let mut slots = OrderedMap::with_capacity_and_hasher(USUAL_SLOTS, Default::default());
        slots.insert(ROOT.into(), Slot::default());
        Self {
            catalog: catalogs.position(header.catalog_id.as_deref()),
            header,
            slots,
            data: Object::new().into(),
            variables: HashMap::default(),
            aliases: HashMap::default(),
            inline_count: 0,
            drafted: Vec::new(),
            outbox: Outbox::with_capacity(USUAL_SLOTS),
            touched: Vec::with_capacity(USUAL_SLOTS),
            kept: Shelf::default(),
            users: HashMap::default(),
            cycle_steps: 0,
        }
    }

    /// The slot of `root`, which every scope has.
    pub const ROOT: SlotId = 0;

    pub fn slot(&mut self, id: &str) -> SlotId {
        let entry = self.slots.raw_entry_mut_v1().from_key(id);
        let slot = entry.index();
        entry.or_insert_with(|| (id.into(), Slot::default()));
        slot
    }

    pub fn id(&self, slot: SlotId) -> &Name {
        self.slots.get_index(slot).map_or(&NO_ID, |(id, _)| id)
    }

    /// Whether some statement has tried to make `name` a component.
    pub fn defines(&self, name: &str) -> bool {
        self.aliases.contains_key(name)
            || self.slots.get(name).is_some_and(|slot| slot.component.is_some() || slot.definition.is_some())
    }

    #[inline]
    pub fn touch(&mut self, slot: SlotId) {
        let place = &mut self.slots[slot];
        if !std::mem::replace(&mut place.touched, true) {
            place.before = place.component.clone();
            self.touched.push(slot);
        }
    }

    /// Puts a component in its slot, less any child that would make it contain itself. `kind` spares a search.
    ///
    /// # Errors
    /// When it had to lose a child, or could not be placed at all.
    #[inline]
    pub fn place<'a>(
        &mut self,
        slot: SlotId,
        mut component: Arc<Component>,
        kind: Option<&'a ComponentType>,
        resolver: Resolver<'a>,
    ) -> Result<(), Diagnostic> {
        let mut children = Slots::new();
        let (stands, verdict) = self.link(slot, &mut component, &mut children, (kind, resolver), false);
        if stands {
            self.put(slot, component, children);
        }
        verdict.map_or(Ok(()), |fault| Err(*fault))
    }

    /// Puts a component in its slot, with children that are known to make no cycle.
    #[inline]
    fn put(&mut self, slot: SlotId, component: Arc<Component>, children: Slots) {
        self.touch(slot);
        for &child in &children {
            let place = &mut self.slots[child];
            if place.parents.last() != Some(&slot) {
                place.parents.push(slot);
            }
            if !place.stands() {
                self.touch(child);
            }
        }
        let place = &mut self.slots[slot];
        (place.component, place.children, place.pruned, place.dropped) =
            (Some(component), children, None, false);
        let had_gap = place.gap;
        self.queue(slot);
        if had_gap {
            self.close_gap(slot);
        }
    }

    /// Shows a component until its statement ends.
    pub fn place_draft<'a>(
        &mut self,
        slot: SlotId,
        mut component: Arc<Component>,
        kind: Option<&'a ComponentType>,
        resolver: Resolver<'a>,
    ) {
        let mut children = Slots::new();
        if self.link(slot, &mut component, &mut children, (kind, resolver), true).0 {
            if self.slots[slot].draft.replace(Draft { component, children }.into()).is_none() {
                self.drafted.push(slot);
            }
            self.queue(slot);
        }
    }

    pub fn withdraw_draft(&mut self, slot: SlotId) {
        if self.slots.get_index_mut(slot).and_then(|(_, place)| place.draft.take()).is_some() {
            self.queue(slot);
        }
    }

    /// Gives a component back to the parents that were shown without it.
    #[cold]
    fn close_gap(&mut self, slot: SlotId) {
        let mut restored = SmallVec::<[SlotId; 4]>::from_slice(&[slot]);
        while let Some(slot) = restored.pop() {
            if !std::mem::take(&mut self.slots[slot].gap) {
                continue;
            }
            for parent in self.slots[slot].parents.clone() {
                let place = &mut self.slots[parent];
                if place.pruned.take().is_some() | std::mem::take(&mut place.dropped) {
                    place.children.clone().into_iter().for_each(|child| self.touch(child));
                    self.queue(parent);
                    restored.push(parent);
                }
            }
        }
    }

    /// Finds the slots of a component's children, and says whether it can be placed.
    #[inline]
    fn link<'a>(
        &mut self,
        slot: SlotId,
        component: &mut Arc<Component>,
        children: &mut Slots,
        (kind, resolver): (Option<&'a ComponentType>, Resolver<'a>),
        with_drafts: bool,
    ) -> (bool, Option<Box<Diagnostic>>) {
        let Some(kind) = kind.or_else(|| Some(resolver.component(component).ok()?.1)) else {
            return (false, None);
        };
        if slot >= limits::COMPONENTS || kind.holds_children() && self.cycle_steps > CYCLE_STEPS {
            return (false, Some(too_many().into()));
        }
        let mut may_loop = false;
        kind.each_child(component, |child| {
            let child = self.slot(child.id);
            let place = &mut self.slots[child];
            place.mentioned = true;
            may_loop |= child == slot || !place.children.is_empty() || with_drafts;
            children.push(child);
        });
        if !may_loop || !self.slots[slot].mentioned {
            return (true, None);
        }
        self.break_cycles(slot, component, children, (kind, resolver), with_drafts)
    }

    #[inline(never)]
    fn break_cycles(
        &mut self,
        slot: SlotId,
        component: &mut Arc<Component>,
        children: &mut Slots,
        (kind, resolver): (&ComponentType, Resolver),
        with_drafts: bool,
    ) -> (bool, Option<Box<Diagnostic>>) {
        let looping = self.looping(slot, children, with_drafts);
        // By the order in which they were written, since that of the slots depends on what was drafted.
        let Some(&first) = children.iter().find(|child| looping.contains(child)) else { return (true, None) };
        let message = format!(
            "`{}` would contain itself through `{}`",
            excerpt(&component.id),
            excerpt(self.id(first))
        );
        let fault =
            Diagnostic::fault(Code::Cycle, message, "A component cannot be inside one of its own children.");
        let keep = &mut |id: &str| self.slots.get_index_of(id).is_none_or(|child| !looping.contains(&child));
        let stands = kind.retain_children(Arc::make_mut(component), keep)
            && resolver.check_component(component).is_empty();
        children.retain(|child| !looping.contains(child));
        (stands, Some(fault.into()))
    }

    /// Those of `children` from which `slot` can be reached.
    fn looping(&mut self, slot: SlotId, children: &[SlotId], with_drafts: bool) -> HashSet<SlotId> {
        let (mut looping, mut cleared) = (HashSet::default(), HashSet::default());
        let below = |at: SlotId| {
            let drafted =
                self.slots[at].draft.iter().filter(|_| with_drafts).flat_map(|draft| &draft.children);
            self.slots[at].children.iter().chain(drafted).copied()
        };
        for &child in children {
            let mut pending = SmallVec::<[SlotId; 8]>::from_slice(&[child]);
            while let Some(at) = pending.pop().filter(|_| self.cycle_steps <= CYCLE_STEPS) {
                self.cycle_steps += usize::from(!with_drafts);
                if at == slot {
                    looping.insert(child);
                    cleared.clear();
                    break;
                }
                if below(at).next().is_some() && cleared.insert(at) {
                    pending.extend(below(at));
                }
            }
            if self.cycle_steps > CYCLE_STEPS {
                looping.insert(child);
            }
        }
        looping
    }
}

#[cold]
fn too_many() -> Diagnostic {
    let message =
        format!("the surface is past the limit of {} components, or shares too many", limits::COMPONENTS);
    Diagnostic::fault(Code::Limit, message, "Put repeated parts in a template.")
}
