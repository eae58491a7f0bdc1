//! Statements that define components, variables and data, and compiling one again when a name in it
//! gets its meaning later.

use serde_json::Value;

use super::budget::{Budget, Expansion};
use super::lower::{Lowering, Mode, Outcome, declared, long_id, names_component};
use super::scope::{DefinitionId, Kept, Scope, SlotId, Slots, Variable};
use crate::catalog::{ComponentType, Resolver};
use crate::format::{Expr, Integrity, Kind, Note, Statement, Target};
use crate::protocol::{ROOT, data};
use crate::{Component, Diagnostic, Name, limits};

/// One surface with all that is needed to change it.
pub(super) struct Session<'a> {
    pub scope: &'a mut Scope,
    pub resolver: Resolver<'a>,
    pub budget: &'a mut Budget,
    pub notes: &'a mut Vec<Note>,
}

impl<'a> Session<'a> {
    #[inline]
    pub fn execute(&mut self, statement: Statement) {
        self.budget.repeats += 2 * statement.length;
        let Target::Name(name) = &statement.target else { return self.run_new(statement, None, None) };
        if name.len() > limits::ID_BYTES {
            return self.note(statement.at, long_id());
        }
        let (name, kind) = (name.clone(), declared(self.resolver, &statement.value));
        if kind.is_none() && !self.is_component(&name, &statement) {
            let (whole, bytes) = (statement.integrity == Integrity::Whole, statement.value.bytes());
            self.scope.variables.insert(name.clone(), Variable { value: statement.value, whole, bytes });
            return self.revisit(&name, true);
        }
        if name == ROOT {
            self.undo_adoption();
        }
        let other_id = self.other_id(&name, &statement);
        let slot = self.scope.slot(other_id.as_ref().unwrap_or(&name));
        let renamed =
            other_id.is_some_and(|id| self.scope.aliases.insert(name.clone(), id.clone()) != Some(id));
        let was_variable = !self.scope.variables.is_empty() && self.scope.variables.remove(&name).is_some();
        let place = &self.scope.slots[slot];
        if statement.integrity == Integrity::Unfinished && !place.children.is_empty() {
            return;
        }
        let displaced = place.definition.filter(|_| place.inline);
        self.run_new(statement, Some(slot), kind);
        // The id had been made up for an inline component, which now needs another.
        displaced.into_iter().for_each(|definition| self.run_again_soon(definition));
        if renamed || was_variable || !self.scope.users.is_empty() {
            self.revisit(&name, renamed || was_variable);
        }
    }

    /// Shows a statement that is still being written, and adds the slots that it filled to `filled`.
    pub fn draft(&mut self, statement: &Statement, filled: &mut Slots) {
        let (mut outcome, mut expansion) = (Outcome::default(), Expansion::DRAFT);
        let mut lowering =
            Lowering::new(self.scope, self.resolver, statement, Mode::Draft, &mut expansion, &mut outcome);
        let mut kind = declared(self.resolver, &statement.value);
        let id = match &statement.target {
            Target::Name(name) if name.len() > limits::ID_BYTES => return,
            Target::Name(name) if kind.is_some() || self.is_component(name, statement) => {
                self.other_id(name, statement).unwrap_or_else(|| name.clone())
            }
            Target::Data(path) => {
                let path = absolute(path);
                if self.may_be_partial(&path, statement)
                    && let Ok(value) = lowering.data(&statement.value)
                {
                    self.scope.draft_data(&path, value);
                }
                return;
            }
            _ => return,
        };
        let mut own = self.scope.slots.get_index_of(&id);
        // Half of a container must not replace a whole one.
        if statement.integrity == Integrity::Unfinished
            && own.is_some_and(|slot| !self.scope.slots[slot].children.is_empty())
        {
            return;
        }
        lowering.definition(id, &statement.value, kind);
        for (_, component) in outcome.components {
            let slot = own.take().unwrap_or_else(|| self.scope.slot(&component.id));
            self.scope.place_draft(slot, component, kind.take(), self.resolver);
            filled.push(slot);
        }
    }

    /// A name that holds a component from an earlier block stays a component, whatever it is given.
    fn is_component(&self, name: &str, statement: &Statement) -> bool {
        let from_before = || self.scope.slots.get(name).is_some_and(|slot| slot.stands() && !slot.touched);
        match &statement.value.kind {
            Kind::Call(callee, _) if names_component(self.resolver.catalogs, callee) => true,
            Kind::Broken => true,
            _ => name == ROOT || from_before(),
        }
    }

    /// The id of the component that `name` is given, when that is not the name itself.
    #[inline]
    fn other_id(&self, name: &Name, statement: &Statement) -> Option<Name> {
        let given = statement.value.given_id().filter(|_| name != ROOT);
        given.or_else(|| self.scope.aliases.get(name)).filter(|id| *id != name).cloned()
    }

    /// Whether unfinished data may be shown: it must not shorten a list or an object that is there.
    fn may_be_partial(&self, path: &str, statement: &Statement) -> bool {
        matches!(statement.value.kind, Kind::Text(_)) || data::get(&self.scope.data, path).is_none()
    }

    /// An explicit root takes over from a component that was adopted as one, which gets its own id back.
    #[cold]
    fn undo_adoption(&mut self) {
        let adopted = self.scope.aliases.extract_if(|_, id| id == ROOT).map(|(name, _)| name).min();
        if let Some((id, root)) = adopted.zip(self.scope.slots[Scope::ROOT].component.clone()) {
            let slot = self.scope.slot(&id);
            let _ = self.scope.place(
                slot,
                Component { id, ..Component::clone(&root) }.into(),
                None,
                self.resolver,
            );
            self.scope.slots[slot].definition = None;
        }
    }

    #[inline]
    fn run_new(&mut self, statement: Statement, slot: Option<SlotId>, kind: Option<&'a ComponentType>) {
        let definition = self.budget.definitions;
        self.budget.definitions += 1;
        if let Some(slot) = slot {
            self.scope.touch(slot);
            let place = &mut self.scope.slots[slot];
            (place.definition, place.at, place.inline) = (Some(definition), statement.at, false);
        }
        let mut outcome = Outcome::default();
        if self.run(definition, (&statement, slot, kind), Mode::Streaming, &mut outcome) {
            let (due, inline_numbers) = (outcome.is_due(), outcome.inline_numbers);
            self.scope.kept.push(definition, Kept { statement, slot, inline_numbers, due });
        }
    }

    /// Compiles a statement, and says whether it depends on any name.
    fn run(
        &mut self,
        definition: DefinitionId,
        (statement, slot, kind): (&Statement, Option<SlotId>, Option<&'a ComponentType>),
        mode: Mode,
        outcome: &mut Outcome,
    ) -> bool {
        let mode = if statement.integrity == Integrity::Unfinished { Mode::LastCall } else { mode };
        let expansion = &mut self.budget.expansion;
        let mut lowering = Lowering::new(self.scope, self.resolver, statement, mode, expansion, outcome);
        if let Target::Data(path) = &statement.target {
            let value = lowering.data_at(path, &statement.value);
            self.write(&absolute(path), value.ok(), statement, outcome);
        } else {
            lowering.definition(self.scope.id(slot.unwrap_or_default()).clone(), &statement.value, kind);
        }
        self.place_all(definition, slot, kind, outcome);
        // What is wrong with a statement that waits for a name is known only once it has it.
        if !outcome.waiting && !outcome.notes.is_empty() {
            self.report(slot, outcome);
        }
        let depends = outcome.waiting || slot.is_some() && (outcome.has_children || !outcome.used.is_empty());
        for name in outcome.used.iter().filter(|_| depends) {
            let users = self.scope.users.entry(name.clone()).or_default();
            if users.last() != Some(&definition) {
                users.push(definition);
            }
        }
        if let Some(&last) = outcome.inline_numbers.last() {
            self.scope.inline_count = self.scope.inline_count.max(last);
        }
        depends
    }

    #[inline(never)]
    fn write(&mut self, path: &str, value: Option<Value>, statement: &Statement, outcome: &mut Outcome) {
        let wanted = statement.integrity != Integrity::Unfinished || self.may_be_partial(path, statement);
        if let Some(value) = value.filter(|_| wanted && !outcome.waiting)
            && let Err(fault) = self.scope.set_data(path, value)
        {
            outcome.notes.push((statement.at, fault));
        }
        self.scope.withdraw_drafted_data();
    }

    /// The statement's own component is the one to write again, whichever part of it failed.
    #[cold]
    fn report(&mut self, slot: Option<SlotId>, outcome: &mut Outcome) {
        let component_id = slot.map(|slot| self.scope.id(slot).clone());
        let surface_id = Some(self.scope.header.surface_id.clone());
        let placed =
            |note| Diagnostic { surface_id: surface_id.clone(), component_id: component_id.clone(), ..note };
        self.notes.extend(outcome.notes.drain(..).map(|(at, note)| (at, placed(note))));
    }

    /// The first component is the statement's own, whose slot and kind are known.
    fn place_all(
        &mut self,
        definition: DefinitionId,
        mut own: Option<SlotId>,
        mut kind: Option<&'a ComponentType>,
        outcome: &mut Outcome,
    ) {
        outcome.components.reverse();
        while let Some((at, component)) = outcome.components.pop() {
            let slot = own.take().unwrap_or_else(|| {
                let slot = self.scope.slot(&component.id);
                let place = &mut self.scope.slots[slot];
                (place.definition, place.at, place.inline) = (Some(definition), at, true);
                slot
            });
            self.scope.slots[slot].doubtful = outcome.doubtful;
            if let Err(fault) = self.scope.place(slot, component, kind.take(), self.resolver) {
                self.notes.push((at, fault.on_component(self.scope.id(slot))));
            }
        }
    }

    /// `name` has a new meaning. As a child it is an id, so its parents care only if that has changed.
    pub fn revisit(&mut self, name: &str, parents_too: bool) {
        let mut affected = self.scope.users.remove(name).unwrap_or_default();
        let parents =
            self.scope.slots.get(name).filter(|_| parents_too).into_iter().flat_map(|slot| &slot.parents);
        affected.extend(parents.filter_map(|parent| self.scope.slots[*parent].definition));
        affected.sort_unstable();
        affected.dedup();
        affected.into_iter().for_each(|definition| self.run_again_soon(definition));
    }

    fn run_again_soon(&mut self, definition: DefinitionId) {
        let Some(kept) = self.scope.kept.place(definition).and_then(Option::as_mut) else { return };
        kept.due = true;
        if let Some(left) = self.budget.repeats.checked_sub(kept.statement.length) {
            self.budget.repeats = left;
            self.run_again(definition, Mode::Streaming);
        }
    }

    pub fn run_again(&mut self, definition: DefinitionId, mode: Mode) {
        let Some(mut kept) = self.scope.kept.place(definition).and_then(Option::take) else { return };
        let current = kept.slot.is_none_or(|slot| self.scope.slots[slot].definition == Some(definition));
        if !current {
            return;
        }
        let kind = declared(self.resolver, &kept.statement.value);
        let mut outcome =
            Outcome { inline_numbers: std::mem::take(&mut kept.inline_numbers), ..Outcome::default() };
        if self.run(definition, (&kept.statement, kept.slot, kind), mode, &mut outcome)
            && let Some(place) = self.scope.kept.place(definition)
        {
            *place = Some(Kept { due: outcome.is_due(), inline_numbers: outcome.inline_numbers, ..kept });
        }
    }
}

impl Scope {
    /// Variables outlive their reply, and its text does not.
    pub fn forget_reply(&mut self) {
        self.kept = Default::default();
        self.users.clear();
        self.cycle_steps = 0;
        self.variables.values_mut().for_each(|variable| variable.value.move_to(Expr::NOWHERE));
    }
}

fn absolute(path: &str) -> String {
    if path.starts_with('/') { path.to_owned() } else { format!("/{path}") }
}
