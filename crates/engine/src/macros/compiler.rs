//! The compiler, with its messages expanded on their way to the renderer.

use std::sync::Arc;

use serde_json::Value;

use super::private::{Instance, KEY, SEPARATOR, is_private, owners, reads_private};
use super::surface::{Changes, Filling, Ledger, Live, Surface, stand_in};
use super::{Answer, Call, MacroError, Macros};
use crate::compile::Standing;
use crate::diagnostic::Code;
use crate::protocol::{CreateSurface, UpdateComponents, UpdateDataModel, data};
use crate::{Compiler, Component, Diagnostic, Event, Format, Message, Name, OrderedMap, limits};

/// A [`Compiler`] whose messages have their macros expanded. Without macros it adds nothing.
///
/// A function macro does not hold up the stream: after any step, [`MacroCompiler::take_calls`] gives the
/// functions to start, and [`MacroCompiler::answer`] takes each result whenever it comes.
#[derive(Debug, Clone)]
pub struct MacroCompiler {
    pub(super) compiler: Compiler,
    macros: Macros,
    pub(super) surfaces: OrderedMap<Name, Surface>,
    ledger: Ledger,
    /// The instances whose statements are still being written, each with its surface.
    drafts: Vec<(Name, Name)>,
    /// The compiler's count of definitions when those were last looked at.
    definitions: usize,
    /// The latest version of any expansion when the current reply began, or `None` between replies.
    reply_start: Option<usize>,
    faults: usize,
}

impl MacroCompiler {
    /// `macros` may be plain [`crate::Catalogs`].
    pub fn new(macros: impl Into<Macros>, format: Format) -> Self {
        let macros = macros.into();
        Self {
            compiler: Compiler::new(macros.catalogs().clone(), format),
            macros,
            surfaces: OrderedMap::default(),
            ledger: Ledger::default(),
            drafts: Vec::new(),
            definitions: 0,
            reply_start: None,
            faults: 0,
        }
    }

    /// As [`Compiler::with_default_surface`].
    pub fn with_default_surface(self, id: &str) -> Self {
        Self { compiler: self.compiler.with_default_surface(id), ..self }
    }

    /// The compiler inside. Its [`Compiler::snapshot`] has the screen as the model wrote it, for prompts.
    pub fn written(&self) -> &Compiler {
        &self.compiler
    }

    /// As [`Compiler::push`].
    pub fn push(&mut self, chunk: impl AsRef<[u8]>) -> Vec<Event> {
        let events = self.compiler.push(chunk);
        self.expand(events, false)
    }

    /// As [`Compiler::finish`]. Functions that are running may still be answered.
    pub fn finish(&mut self) -> Vec<Event> {
        self.compile([])
    }

    /// As [`Compiler::compile`].
    pub fn compile(&mut self, reply: impl AsRef<[u8]>) -> Vec<Event> {
        let events = self.compiler.compile(reply);
        self.expand(events, true)
    }

    /// Expands a message that no reply made, such as one that the application wrote with its macros in it.
    pub fn relay(&mut self, message: Message) -> Vec<Event> {
        if let Message::UpdateComponents(UpdateComponents { surface_id, .. }) = &message
            && !self.surfaces.contains_key(surface_id)
        {
            let catalog_id = self.macros.catalogs().iter().next().map(|catalog| catalog.id().into());
            let unseen =
                CreateSurface { surface_id: surface_id.clone(), catalog_id, ..CreateSurface::default() };
            self.observe(&Message::CreateSurface(unseen));
        }
        self.compiler.observe(&message);
        self.expand(vec![Event::Message(message)], false)
    }

    /// The functions that have not been started yet.
    pub fn take_calls(&mut self) -> Vec<Call> {
        let mut calls = std::mem::take(&mut self.ledger.calls);
        calls.retain(|call| self.awaits(call.id));
        calls
    }

    /// Whether a call is still wanted: it has no answer, and its instance has not been replaced or deleted.
    pub fn awaits(&self, call_id: u32) -> bool {
        self.ledger.waiting.get(&call_id).is_some_and(|waiting| {
            let live =
                self.surfaces.get(&waiting.surface_id).and_then(|it| it.instances.get(&waiting.instance_id));
            live.is_some_and(|live| live.version == waiting.version)
        })
    }

    /// Shows what a function gave, or that it failed. An answer that is no longer wanted is dropped.
    pub fn answer(&mut self, call_id: u32, answer: Result<Answer, String>) -> Vec<Event> {
        let (wanted, mut events) = (self.awaits(call_id), Vec::new());
        if let Some(waiting) = self.ledger.waiting.swap_remove(&call_id).filter(|_| wanted) {
            let mut changes = Changes::default();
            if let Some(mut filling) = self.filling(&waiting.surface_id, &waiting.instance_id, &mut changes) {
                filling.fill(&waiting.place, Some(answer));
            }
            self.send(&waiting.surface_id, changes, &mut events);
        }
        events
    }

    /// Fails every call that has no answer, so that no skeleton is left.
    pub fn abandon(&mut self) -> Vec<Event> {
        let mut ids: Vec<_> = self.ledger.waiting.keys().copied().collect();
        ids.sort_unstable();
        ids.into_iter().flat_map(|id| self.answer(id, Err("its function did not answer".into()))).collect()
    }

    /// Why macros have failed since this was last asked. These are for the application's log, never for a model.
    pub fn take_errors(&mut self) -> Vec<MacroError> {
        std::mem::take(&mut self.ledger.errors)
    }

    /// Whether there may be calls or errors to take.
    pub(crate) fn has_news(&self) -> bool {
        !self.ledger.calls.is_empty() || !self.ledger.errors.is_empty()
    }

    fn expand(&mut self, events: Vec<Event>, last: bool) -> Vec<Event> {
        if self.macros.is_empty() {
            return events;
        }
        if self.reply_start.is_none() {
            self.reply_start = Some(self.ledger.versions);
            (self.ledger.spent_bytes, self.ledger.spent_calls, self.faults) = (0, 0, 0);
        }
        let mut expanded = Vec::with_capacity(events.len());
        for event in events {
            match event {
                Event::Message(message) => self.message(message, &mut expanded),
                other => expanded.push(other),
            }
        }
        self.revisit(last, &mut expanded);
        expanded
    }

    fn message(&mut self, message: Message, events: &mut Vec<Event>) {
        let surface_id = Name::from(message.surface_id().unwrap_or_default());
        let mut changes = Changes::default();
        match message {
            Message::CreateSurface(create) => events.push(Event::Message(self.create(create, &mut changes))),
            Message::UpdateComponents(update) => {
                update.components.into_iter().for_each(|it| self.component(&surface_id, it, &mut changes));
            }
            Message::UpdateDataModel(update) if is_private(update.path.as_deref().unwrap_or_default()) => {
                changes.faults.push(trespass());
            }
            Message::UpdateDataModel(mut update) => {
                if data::segments(update.path.as_deref().unwrap_or_default()).next().is_none() {
                    let private = self.surfaces.get(&surface_id).and_then(|surface| surface.private.get(KEY));
                    let _ = data::set(&mut update.value, KEY, private.cloned().unwrap_or_default());
                }
                events.push(Event::Message(Message::UpdateDataModel(update)));
            }
            Message::CallRendererFunction(request)
                if reads_private(request.call_function.args.iter().flat_map(|args| args.values())) =>
            {
                changes.faults.push(trespass());
            }
            other => {
                if let Message::DeleteSurface(_) = other {
                    self.surfaces.swap_remove(&surface_id);
                }
                events.push(Event::Message(other));
            }
        }
        self.send(&surface_id, changes, events);
    }

    fn create(&mut self, mut create: CreateSurface, changes: &mut Changes) -> Message {
        let surface_id = create.surface_id.clone();
        self.surfaces.insert(surface_id.clone(), Surface::new(create.catalog_id.clone()));
        create.components.drain(..).for_each(|component| self.component(&surface_id, component, changes));
        if create.data_model.as_mut().and_then(|model| model.shift_remove(KEY)).is_some() {
            changes.faults.push(trespass());
        }
        if let Some(private) = self.surfaces[&surface_id].private.get(KEY) {
            create.data_model.get_or_insert_default().insert(KEY.into(), private.clone());
        }
        changes.data.clear();
        Message::CreateSurface(CreateSurface {
            components: std::mem::take(&mut changes.components),
            ..create
        })
    }

    fn component(&mut self, surface_id: &Name, component: Arc<Component>, changes: &mut Changes) {
        let Some(surface) = self.surfaces.get_mut(surface_id) else {
            return changes.components.push(component);
        };
        if let Some(owner) = owners(&component.id).find(|owner| surface.instances.contains_key(*owner)) {
            let message = format!("ids that start with `{owner}{SEPARATOR}` belong to that component");
            let fault = Diagnostic::fault(Code::Macro, message, "Use another name.");
            return changes.faults.push(fault.on_surface(surface_id).on_component(&component.id));
        }
        let trespasses = reads_private(component.properties.iter().map(|(_, value)| value));
        if !trespasses && self.macros.0.entries.contains_key(&component.kind) {
            let id = component.id.clone();
            let live = surface
                .instances
                .entry(id.clone())
                .or_insert_with(|| Live::new(Instance::new(surface_id, &component)));
            (live.instance.component, live.instance.refreshes) = (component, false);
            return self.expand_instance(surface_id, &id, changes);
        }
        surface.forget(&component.id, changes);
        if !trespasses {
            return changes.components.push(component);
        }
        changes.faults.push(trespass().on_surface(surface_id).on_component(&component.id));
        changes
            .components
            .extend(stand_in(&self.macros.0, surface.catalog_id.as_deref(), &component).map(Arc::new));
    }

    fn expand_instance(&mut self, surface_id: &Name, id: &Name, changes: &mut Changes) {
        let Some(live) = self.surfaces.get_mut(surface_id).and_then(|it| it.instances.get_mut(id)) else {
            return;
        };
        let was_draft = live.standing == Standing::Draft;
        self.ledger.versions += 1;
        live.version = self.ledger.versions;
        live.instance.heard.clear();
        live.standing = match self.compiler.standing(surface_id, &live.instance.component) {
            // A later message of the same chunk replaces it.
            Standing::Gone => Standing::Draft,
            standing => standing,
        };
        if live.standing == Standing::Draft && !was_draft {
            self.drafts.push((surface_id.clone(), id.clone()));
        }
        let place = live.place();
        if let Some(mut filling) = self.filling(surface_id, id, changes) {
            filling.fill(&place, None);
        }
    }

    /// The compiler does not send a component again when only its statement has changed, by ending or recurring.
    fn revisit(&mut self, last: bool, events: &mut Vec<Event>) {
        if std::mem::replace(&mut self.definitions, self.compiler.definitions()) == self.definitions && !last
        {
            return;
        }
        let mut due = std::mem::take(&mut self.drafts);
        let start = self.reply_start.take_if(|_| last);
        if start.is_some() {
            let repeated = self.instances().filter(|instance| instance.refreshes);
            due.extend(repeated.map(|instance| (instance.surface_id.clone(), instance.component.id.clone())));
        }
        let mut changed = OrderedMap::<Name, Changes>::default();
        for (surface_id, id) in due {
            let Some(surface) = self.surfaces.get_mut(&surface_id) else { continue };
            let Some(live) = surface.instances.get(&id) else { continue };
            let changes = changed.entry(surface_id.clone()).or_default();
            let recurs = start.is_some_and(|start| live.version <= start)
                && self.compiler.just_defined(&surface_id, &id);
            match (live.standing, self.compiler.standing(&surface_id, &live.instance.component)) {
                (Standing::Draft, Standing::Draft) => self.drafts.push((surface_id, id)),
                (Standing::Draft, Standing::Gone) => surface.forget(&id, changes),
                (Standing::Draft, _) | (Standing::Doubtful, Standing::Whole) => {
                    self.expand_instance(&surface_id, &id, changes);
                }
                (_, Standing::Whole) if recurs => self.expand_instance(&surface_id, &id, changes),
                _ => {}
            }
        }
        changed.into_iter().for_each(|(surface_id, changes)| self.send(&surface_id, changes, events));
    }

    fn filling<'a>(
        &'a mut self,
        surface_id: &str,
        id: &str,
        changes: &'a mut Changes,
    ) -> Option<Filling<'a>> {
        let Surface { catalog_id, instances, private, changed } = self.surfaces.get_mut(surface_id)?;
        changed.insert(id.into(), ());
        let (library, ledger, live) = (&self.macros.0, &mut self.ledger, instances.get_mut(id)?);
        Some(Filling { library, ledger, catalog_id: catalog_id.as_deref(), private, live, changes })
    }

    fn send(&mut self, surface_id: &Name, changes: Changes, events: &mut Vec<Event>) {
        let Changes { data, components, faults } = changes;
        let update = |(path, value): (String, Value)| {
            Message::UpdateDataModel(UpdateDataModel {
                surface_id: surface_id.clone(),
                path: Some(path),
                value,
            })
        };
        events.extend(data.into_iter().map(update).map(Event::Message));
        if !components.is_empty() {
            let update = UpdateComponents { surface_id: surface_id.clone(), components };
            events.push(Event::Message(Message::UpdateComponents(update)));
        }
        for mut fault in faults.into_iter().take(limits::DIAGNOSTICS.saturating_sub(self.faults)) {
            self.faults += 1;
            let written = fault.component_id.as_ref().and_then(|id| self.compiler.source_of(surface_id, id));
            fault.position = written.or_else(|| Some(self.compiler.position()));
            events.push(Event::Diagnostic(fault));
        }
    }
}

fn trespass() -> Diagnostic {
    Diagnostic::fault(Code::DataPath, format!("/{KEY} belongs to the application"), "Use another path.")
}
