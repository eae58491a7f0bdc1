//! The surfaces of a conversation, and the commands that choose, close and call into them.

use compact_str::{ToCompactString, format_compact};

use super::Event;
use super::budget::Budget;
use super::define::Session;
use super::lower::{Lowering, Mode, Outcome};
use super::scope::{Scope, Slots};
use crate::catalog::Callers;
use crate::diagnostic::{Code, Diagnostic, excerpt};
use crate::format::{
    DEFAULT_SURFACE, DELETE_SURFACE, Integrity, Kind, Note, SURFACE, Screen, Statement, Target,
    over_expansion,
};
use crate::protocol::{CreateSurface, DeleteSurface, FunctionRequest, data};
use crate::{Catalogs, Component, Message, Name, OrderedMap, limits};

#[derive(Debug, Clone)]
pub(super) struct Conversation {
    pub events: Vec<Event>,
    /// Whether the current reply has left a surface with nothing to show.
    pub blank: bool,
    /// The limit past which the current reply is not read.
    pub refusal: Option<Note>,
    /// Every statement so far, when they are being kept.
    pub recorded: Option<Vec<Statement>>,
    /// The surface of a block that names none.
    pub default_surface: Name,
    catalogs: Catalogs,
    pub scopes: OrderedMap<Name, Scope>,
    /// Where the current block starts, and the surfaces that it has written to.
    block_start: usize,
    blocks: usize,
    open: OrderedMap<Name, ()>,
    current: Option<usize>,
    /// For each name, the slots that its unfinished statement has shown.
    drafted: OrderedMap<Name, Slots>,
    pub budget: Budget,
    first_definition: usize,
    calls: usize,
    made_up_ids: usize,
}

impl Conversation {
    pub fn new(catalogs: Catalogs) -> Self {
        Self {
            events: Vec::new(),
            blank: false,
            refusal: None,
            recorded: None,
            default_surface: DEFAULT_SURFACE.into(),
            catalogs,
            scopes: OrderedMap::default(),
            block_start: 0,
            blocks: 0,
            open: OrderedMap::default(),
            current: None,
            drafted: OrderedMap::default(),
            budget: Budget::new(0),
            first_definition: 0,
            calls: 0,
            made_up_ids: 0,
        }
    }

    pub fn begin_reply(&mut self) {
        (self.first_definition, self.blocks) = (self.budget.definitions, 0);
        (self.budget, self.blank, self.refusal) = (Budget::new(self.first_definition), false, None);
        self.scopes.values_mut().for_each(Scope::forget_reply);
    }

    /// Starts a block at `at`, unless the reply is past a limit.
    pub fn begin_block(&mut self, at: usize) {
        (self.block_start, self.blocks) = (at, self.blocks + 1);
        let hint = "Put more in each block.";
        if self.blocks > limits::BLOCKS {
            let message = format!("the reply has over {} blocks", limits::BLOCKS);
            self.refusal = Some((at, Diagnostic::fault(Code::Limit, message, hint)));
        } else if self.budget.expansion.is_spent() {
            self.refusal = Some((at, over_expansion(hint)));
        }
    }

    pub fn execute(&mut self, mut statement: Statement, notes: &mut Vec<Note>) {
        if let Some(recorded) = &mut self.recorded {
            recorded.push(statement.clone());
        }
        if statement.target == Target::Nothing {
            match &statement.value.kind {
                Kind::Call(name, _)
                    if name != SURFACE && super::lower::names_component(&self.catalogs, name) =>
                {
                    let note = Diagnostic::repair(
                        Code::Syntax,
                        "this component has no name",
                        "Write name = Component(…).",
                    );
                    notes.push((statement.at, note));
                    statement.target = Target::Name(self.fresh_id());
                }
                _ => return self.command(&statement, notes),
            }
        }
        if let Target::Name(name) = &statement.target
            && !self.drafted.is_empty()
        {
            self.withdraw_drafts(name, notes);
        }
        self.session(notes).execute(statement);
    }

    #[inline(never)]
    fn withdraw_drafts(&mut self, name: &Name, notes: &mut Vec<Note>) {
        let drafted = self.drafted.swap_remove(name).unwrap_or_default();
        let scope = self.session(notes).scope;
        drafted.into_iter().for_each(|slot| scope.withdraw_draft(slot));
    }

    pub fn draft(&mut self, statement: &Statement) {
        let mut slots = Slots::new();
        self.session(&mut Vec::new()).draft(statement, &mut slots);
        if let Target::Name(name) = &statement.target {
            self.drafted.entry(name.clone()).or_default().extend(slots);
        }
    }

    #[inline]
    pub fn flush(&mut self) {
        if let Some(current) = self.current {
            self.scopes[current].flush(&mut self.events);
        }
    }

    pub fn end_block(&mut self, end: usize, cut_off: bool, notes: &mut Vec<Note>) {
        let mut missing = Vec::new();
        let start = self.block_start;
        for (id, ()) in std::mem::take(&mut self.open) {
            self.current = self.scopes.get_index_of(&id);
            let settled = self.session(notes).settle(start, cut_off);
            self.blank |= settled.blank;
            missing.extend(settled.missing);
            self.flush();
        }
        self.current = None;
        self.drafted.clear();
        if cut_off {
            let names: Vec<_> = missing.iter().take(20).map(|name| excerpt(name)).collect();
            let note = match missing.len() {
                0 => Diagnostic::repair(
                    Code::CutOff,
                    "the reply was cut off inside a block",
                    "End the block with its closing tag.",
                ),
                count => Diagnostic::fault(
                    Code::CutOff,
                    format!(
                        "the reply was cut off; missing: {}{}",
                        names.join(", "),
                        if count > 20 { ", …" } else { "" }
                    ),
                    "Define what is missing, and end the block with its closing tag.",
                ),
            };
            notes.push((end, note));
        }
    }

    #[inline]
    fn session<'a>(&'a mut self, notes: &'a mut Vec<Note>) -> Session<'a> {
        let current = self.current.unwrap_or_else(|| self.choose(&self.default_surface.clone()));
        let scope = &mut self.scopes[current];
        let resolver = self.catalogs.resolver_at(scope.catalog);
        Session { scope, resolver, budget: &mut self.budget, notes }
    }

    fn choose(&mut self, id: &str) -> usize {
        let entry = self.scopes.entry(id.into());
        let index = entry.index();
        entry.or_insert_with(|| {
            let catalog_id = self.catalogs.only_id().map(Name::from);
            Scope::new(
                CreateSurface { surface_id: id.into(), catalog_id, ..CreateSurface::default() },
                &self.catalogs,
            )
        });
        if self.current != Some(index) {
            self.flush();
        }
        self.open.insert(id.into(), ());
        *self.current.insert(index)
    }

    #[inline(never)]
    fn command(&mut self, statement: &Statement, notes: &mut Vec<Note>) {
        let (at, Kind::Call(name, items)) = (statement.at, &statement.value.kind) else { return };
        if statement.integrity == Integrity::Unfinished
            || statement.integrity == Integrity::Damaged && name != SURFACE
        {
            let message = format!("`{}` is not run, because its statement is incomplete", excerpt(name));
            return notes
                .push((at, Diagnostic::fault(Code::Syntax, message, "Write the statement again in full.")));
        }
        let scope = match self.current {
            Some(current) => &self.scopes[current],
            None => &Scope::new(CreateSurface::default(), &self.catalogs),
        };
        let resolver = self.catalogs.resolver_at(scope.catalog);
        let (expansion, mut outcome) = (&mut self.budget.expansion, Outcome::default());
        let mut lowering = Lowering::new(scope, resolver, statement, Mode::LastCall, expansion, &mut outcome);
        if name == SURFACE || name == DELETE_SURFACE {
            let header = lowering.surface_header(items, at);
            notes.append(&mut outcome.notes);
            match header {
                Ok(header) if name == SURFACE => self.open_surface(header, at),
                Ok(header) => self.delete(&header.surface_id, at, notes),
                Err(_) => {}
            }
            return;
        }
        let request = lowering.renderer_call(name, items, at);
        notes.append(&mut outcome.notes);
        let Ok((callers, call_id, call_function)) = request else { return };
        if callers == Callers::RendererOnly {
            let message = format!("an agent may not call `{name}`");
            return notes.push((
                at,
                Diagnostic::fault(Code::FunctionCall, message, "Use it in a property or as an action."),
            ));
        }
        self.flush();
        self.calls += 1;
        let live = self.current.map(|current| &self.scopes[current]).filter(|scope| scope.exists());
        self.events.push(Event::Message(Message::CallRendererFunction(FunctionRequest {
            surface_id: live.map(|scope| scope.header.surface_id.clone()),
            function_call_id: call_id.unwrap_or_else(|| format_compact!("call_{}", self.calls)),
            call_function,
        })));
    }

    fn open_surface(&mut self, header: CreateSurface, at: usize) {
        if self.scopes.len() >= limits::SURFACES && !self.scopes.contains_key(&header.surface_id) {
            let message = format!("the conversation has {} surfaces", limits::SURFACES);
            return self.refusal = Some((at, Diagnostic::fault(Code::Limit, message, "Delete some.")));
        }
        let current = self.choose(&header.surface_id);
        let scope = &mut self.scopes[current];
        // The catalog is fixed by the first statement, so that it does not depend on how the reply is chunked.
        if !scope.outbox.live && scope.touched.is_empty() {
            scope.header =
                CreateSurface { catalog_id: header.catalog_id.or(scope.header.catalog_id.take()), ..header };
            scope.catalog = self.catalogs.position(scope.header.catalog_id.as_deref());
        } else if scope.is_new() {
            scope.add_options(header, &mut self.events);
        }
    }

    fn delete(&mut self, id: &str, at: usize, notes: &mut Vec<Note>) {
        self.flush();
        // A renderer ignores the removal of a surface that it does not have, and may have one from before.
        if !self.remove(id).is_some_and(|scope| scope.exists()) {
            let live = self.scopes.iter().filter(|(_, scope)| scope.exists());
            let live: Vec<_> = live.take(20).map(|(id, _)| &**id).collect();
            let hint =
                format!("Live surfaces: {}.", if live.is_empty() { "none".into() } else { live.join(", ") });
            let message = format!("this conversation has no surface `{}`", excerpt(id));
            notes.push((at, Diagnostic::warning(Code::UnknownSurface, message, hint)));
        }
        self.events.push(Event::Message(Message::DeleteSurface(DeleteSurface { surface_id: id.into() })));
    }

    /// Statements that follow the removal of their own surface start it afresh.
    fn remove(&mut self, id: &str) -> Option<Scope> {
        let current = self.current.map(|current| self.scopes[current].header.surface_id.clone());
        let (removed, opened) = (self.scopes.swap_remove(id), self.open.swap_remove(id));
        self.current = current.as_ref().and_then(|current| self.scopes.get_index_of(current));
        if opened.is_some() && current.as_deref() == Some(id) {
            self.choose(id);
        }
        removed
    }

    pub fn observe(&mut self, message: &Message) {
        let Some(id) = message.surface_id() else { return };
        match message {
            Message::CreateSurface(create) if !self.scopes.get(id).is_some_and(|scope| scope.outbox.live) => {
                let mut scope = Scope::new(
                    CreateSurface { components: Vec::new(), data_model: None, ..create.clone() },
                    &self.catalogs,
                );
                scope.data = create.data_model.clone().unwrap_or_default().into();
                (scope.outbox.live, scope.outbox.observed) = (true, true);
                self.drafted.clear();
                self.scopes.insert(id.into(), scope);
            }
            Message::DeleteSurface(_) => drop(self.remove(id)),
            Message::CreateSurface(_) => return,
            _ => {}
        }
        let Some(scope) = self.scopes.get_mut(id).filter(|scope| scope.outbox.live) else { return };
        // What the renderer refuses is refused here too, and it is the renderer that reports it.
        if let Message::UpdateDataModel(update) = message {
            let _ =
                data::set(&mut scope.data, update.path.as_deref().unwrap_or_default(), update.value.clone());
        }
        let resolver = self.catalogs.resolver_at(scope.catalog);
        for component in message.components() {
            let slot = scope.slot(&component.id);
            let _ = scope.place(slot, component.clone(), None, resolver);
            (scope.slots[slot].definition, scope.slots[slot].doubtful) = (None, false);
            scope.slots[slot].sent = scope.slots[slot].component.clone();
        }
        if !self.open.contains_key(id) {
            scope.forget_block();
        }
    }

    pub fn snapshot(&self) -> Vec<Message> {
        self.scopes.values().filter(|scope| scope.outbox.live).map(Scope::snapshot).collect()
    }

    pub fn offset_of(&self, surface_id: &str, component_id: &str) -> Option<usize> {
        let slot = self.scopes.get(surface_id)?.slots.get(component_id)?;
        (slot.definition? >= self.first_definition).then_some(slot.at)
    }

    fn scope(&self) -> Option<&Scope> {
        self.current.map(|current| &self.scopes[current]).or_else(|| self.scopes.get(&self.default_surface))
    }
}

impl Screen for Conversation {
    fn fresh_id(&mut self) -> Name {
        loop {
            self.made_up_ids += 1;
            let id = Name::const_new("n") + &self.made_up_ids.to_compact_string();
            if !self.scope().is_some_and(|scope| scope.defines(&id)) {
                return id;
            }
        }
    }

    fn spend(&mut self, bytes: usize) -> bool {
        self.budget.expansion.spend(bytes)
    }

    fn catalog_id(&self) -> Option<&str> {
        self.scope().map_or(self.catalogs.only_id(), |scope| scope.header.catalog_id.as_deref())
    }

    fn data(&self, path: &str) -> Option<&serde_json::Value> {
        data::get(&self.scope()?.data, path)
    }

    fn component(&self, id: &str) -> Option<&Component> {
        let scope = self.scope()?;
        scope.slots.get(scope.aliases.get(id).map_or(id, Name::as_str))?.component.as_deref()
    }
}
