//! What a conversation's events add up to.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use serde_json::Value;
use weft_ui::diagnostic::excerpt;
use weft_ui::locale::Icu;
use weft_ui::macros::{Instance, conceal_value};
use weft_ui::protocol::{
    CreateSurface, DeleteSurface, FunctionResponse, Object, Outcome, ROOT, RendererError, UpdateComponents,
    data,
};
use weft_ui::{Catalogs, Component, Diagnostic, Message, Name, Surfaces};

use crate::card::Answer;
use crate::history::History;
use crate::{Edit, End, Event, Memo, Step, ToolCall};

/// Notes kept for the model's next turn; older ones are dropped.
const NOTES: usize = 20;
/// Bytes kept of what a renderer reports.
const REPORT_BYTES: usize = 500;

/// The state of one conversation: what the user sees, and what the model has heard and said.
#[derive(Clone)]
pub struct Session {
    pub(crate) id: Name,
    catalogs: Catalogs,
    pub(crate) surfaces: Surfaces,
    /// Of the surfaces that have not changed since a turn last began.
    snapshots: HashMap<Name, Arc<Message>>,
    pub(crate) history: History,
    /// What each surface of the application's is, deleted ones included.
    pub(crate) cards: HashMap<Name, String>,
    /// The calls that wait for the user's confirmation, by their card.
    pub(crate) awaited: HashMap<Name, ToolCall>,
    /// The latest value of each input that changed since the model last heard, with its event's number.
    pub(crate) edits: HashMap<(Name, Name), (u64, Edit)>,
    /// The macros on the screen, by surface and id.
    pub(crate) instances: BTreeMap<(Name, Name), Instance>,
    pub(crate) notes: Vec<String>,
    pub(crate) renderer_catalogs: Option<Vec<Name>>,
    open_calls: HashSet<Name>,
    /// For each key, the contexts that it came with and the turns that they opened.
    pub(crate) requests: HashMap<String, Vec<(Object, u64)>>,
    events: u64,
    latest_turn: u64,
    /// The numbers of the events that opened a turn with an action.
    actions: Vec<u64>,
    taken: u64,
    running: bool,
}

impl Session {
    pub(crate) fn new(id: &str, catalogs: Catalogs, history_bytes: usize) -> Self {
        Self {
            id: id.into(),
            surfaces: Surfaces::new(catalogs.clone(), Icu::default()),
            catalogs,
            snapshots: HashMap::new(),
            history: History::new(history_bytes),
            cards: HashMap::new(),
            awaited: HashMap::new(),
            edits: HashMap::new(),
            instances: BTreeMap::new(),
            notes: Vec::new(),
            renderer_catalogs: None,
            open_calls: HashSet::new(),
            requests: HashMap::new(),
            events: 0,
            latest_turn: 0,
            actions: Vec::new(),
            taken: 0,
            running: false,
        }
    }

    /// What the user sees.
    pub fn surfaces(&self) -> &Surfaces {
        &self.surfaces
    }

    /// The messages that draw the current screen, without obscured values.
    pub fn snapshot(&self) -> Vec<Message> {
        self.surfaces.iter().map(|surface| surface.snapshot()).collect()
    }

    /// As [`Session::snapshot`], making anew only those of surfaces that have changed.
    pub fn shared_snapshot(&mut self) -> Vec<Arc<Message>> {
        let snapshots = self.surfaces.iter().map(|surface| {
            self.snapshots.entry(surface.id().into()).or_insert_with(|| surface.snapshot().into()).clone()
        });
        snapshots.collect()
    }

    /// The turn that has begun and not ended, by the number of its opening event. Events count from 1.
    pub fn running(&self) -> Option<u64> {
        self.running.then_some(self.latest_turn)
    }

    /// The number of the latest action that an outside agent has been given.
    pub fn taken(&self) -> u64 {
        self.taken
    }

    /// The number of the first action after the event with the number `after`.
    pub fn action_after(&self, after: u64) -> Option<u64> {
        self.actions.get(self.actions.partition_point(|action| *action <= after)).copied()
    }

    /// The edits that bring a surface's inputs to `data`, for a renderer that sends its whole data model.
    pub fn differences(&self, surface_id: &str, data: &Value) -> Vec<Edit> {
        let Some(surface) = self.surfaces.get(surface_id) else { return Vec::new() };
        let (mut edits, mut due) = (Vec::new(), vec![(String::new(), data)]);
        while let Some((path, value)) = due.pop() {
            let under = |key: &str| format!("{path}/{}", data::escape(key));
            match value {
                _ if data::get(surface.data(), &path) == Some(value) => {}
                _ if surface.is_editable(&path) => {
                    edits.push(Edit {
                        surface_id: surface_id.into(),
                        path: path.into(),
                        value: value.clone(),
                        client: None,
                    });
                }
                Value::Object(fields) => due.extend(fields.iter().rev().map(|(key, it)| (under(key), it))),
                Value::Array(items) => {
                    due.extend(items.iter().enumerate().rev().map(|(at, it)| (under(&at.to_string()), it)))
                }
                _ => {}
            }
        }
        edits
    }

    /// Whether the latest turn made this `callRendererFunction` and has no answer to it.
    pub fn awaits_call(&self, function_call_id: &str) -> bool {
        self.open_calls.contains(function_call_id)
    }

    /// `edit` as it may be stored, or `None` when it is behind an obscured field.
    ///
    /// # Errors
    /// When no input on the screen is bound to its path.
    pub fn admit(&self, edit: Edit) -> Result<Option<Edit>, Box<Diagnostic>> {
        let surface = self.surfaces.get(&edit.surface_id).filter(|surface| surface.is_editable(&edit.path));
        let Some(surface) = surface else {
            let message = format!(
                "no input of the surface `{}` is bound to `{}`",
                excerpt(&edit.surface_id),
                excerpt(&edit.path)
            );
            let code = weft_ui::diagnostic::Code::DataPath;
            return Err(Diagnostic::fault(code, message, "Send only what the user entered.").into());
        };
        Ok((surface.redact(&edit.path, edit.value.clone()) == edit.value).then_some(edit))
    }

    /// What to store of a renderer's error, if it says anything new.
    pub fn hear(&self, error: &RendererError) -> Option<Memo> {
        // It may quote data, and so a secret or what a macro filled in.
        let discreet = !self.instances.is_empty()
            || self.surfaces.iter().any(|surface| surface.obscured_paths().next().is_some());
        let message =
            if discreet { "" } else { &error.message[..error.message.floor_char_boundary(REPORT_BYTES)] };
        if let Some(id) = &error.function_call_id {
            let outcome = Outcome::Error { code: error.code.clone(), message: message.into() };
            return self
                .awaits_call(id)
                .then(|| Memo::Response(FunctionResponse { function_call_id: id.clone(), outcome }));
        }
        let surface = self.surfaces.get(error.surface_id.as_deref()?)?;
        let note = format!("The renderer reported {} on {}. {message}", excerpt(&error.code), surface.id());
        (!self.notes.contains(&note)).then_some(Memo::Note(note))
    }

    /// The events that end a turn whose server has stopped, leaving no placeholder on the screen.
    pub fn interrupt(&self) -> Vec<Event> {
        let tidy = self.snapshot().into_iter().filter_map(|message| match message {
            Message::CreateSurface(surface) => without_gaps(surface, &self.catalogs),
            _ => None,
        });
        let note = Memo::Note("The last turn was interrupted; what it did may be unfinished.".into());
        tidy.map(Event::Message).chain([Event::Memo(note), Event::End(End::interrupted())]).collect()
    }

    /// Takes in the next event.
    pub fn apply(&mut self, event: &Event) {
        self.events += 1;
        match event {
            Event::Turn(opening) => {
                (self.latest_turn, self.running) = (self.events, true);
                self.open_calls.clear();
                self.actions.extend(opening.action.is_some().then_some(self.events));
                if let Some(action) = opening.action.as_ref().filter(|it| Answer::named(&it.name).is_some()) {
                    self.awaited.remove(&action.surface_id);
                }
            }
            Event::Message(Message::CallRendererFunction(call)) => {
                self.open_calls.insert(call.function_call_id.clone());
            }
            Event::Message(message) => {
                if let Message::DeleteSurface(deleted) = message {
                    self.awaited.remove(&deleted.surface_id);
                    self.instances.retain(|(surface_id, _), _| *surface_id != deleted.surface_id);
                    self.edits.retain(|(surface_id, _), _| *surface_id != deleted.surface_id);
                }
                self.snapshots.remove(message.surface_id().unwrap_or_default());
                self.surfaces.apply([message]);
            }
            Event::Edit(edit) => {
                self.snapshots.remove(&edit.surface_id);
                if self.surfaces.edit(&edit.surface_id, &edit.path, edit.value.clone()).is_ok() {
                    self.edits
                        .insert((edit.surface_id.clone(), edit.path.clone()), (self.events, edit.clone()));
                }
            }
            Event::End(_) => {
                self.running = false;
                self.surfaces.settle();
            }
            Event::ClientCall(call) => self.history.open(call),
            Event::Memo(memo) => self.remember(memo),
            Event::Text(_) | Event::Diagnostic(_) | Event::Tool(_) | Event::Decision(_) => {}
        }
    }

    fn remember(&mut self, memo: &Memo) {
        match memo {
            Memo::Request { key, context } => {
                self.requests.entry(key.clone()).or_default().push((context.clone(), self.latest_turn));
            }
            Memo::Step(step) => {
                if matches!(**step, Step::User(_)) {
                    self.edits.clear();
                    self.notes.clear();
                }
                self.history.push(step.clone());
            }
            Memo::Refused => {
                self.history.withdraw();
                self.note("The provider refused the last turn, which is left out.".into());
            }
            Memo::Note(note) => self.note(note.clone()),
            Memo::Card { surface_id, about, awaits } => {
                self.cards.insert(surface_id.clone(), about.clone());
                self.awaited.extend(awaits.clone().map(|call| (surface_id.clone(), call)));
            }
            Memo::Macro { surface_id, id, instance } => {
                let place = (surface_id.clone(), id.clone());
                match instance {
                    Some(instance) => self.instances.insert(place, instance.clone()),
                    None => self.instances.remove(&place),
                };
            }
            Memo::Catalogs(ids) => self.renderer_catalogs = Some(ids.clone()),
            Memo::Response(response) => {
                let id = &response.function_call_id;
                self.open_calls.remove(id);
                // What a tool or handler asked of the renderer is not the model's to hear.
                if !id.starts_with(crate::turn::OWN_CALL) {
                    self.note(match &response.outcome {
                        Outcome::Value(value) => {
                            let mut value = value.clone();
                            conceal_value(&mut value);
                            format!("Your function call {id} gave {value}")
                        }
                        Outcome::Error { message, .. } => {
                            format!("Your function call {id} failed: {message}")
                        }
                    });
                }
            }
            Memo::ClientResult(result) => {
                self.history.answer(result).into_iter().for_each(|note| self.note(note));
            }
            Memo::Cancel | Memo::Ended(_) | Memo::Kept(_) => {}
            Memo::Taken(event) => self.taken = *event,
        }
    }

    fn note(&mut self, note: String) {
        self.notes.retain(|old| *old != note);
        if self.notes.len() == NOTES {
            self.notes.remove(0);
        }
        self.notes.push(note);
    }
}

/// The message that takes the children that never came out of a surface, if it has any.
fn without_gaps(surface: CreateSurface, catalogs: &Catalogs) -> Option<Message> {
    let CreateSurface { surface_id, catalog_id, mut components, .. } = surface;
    let (resolver, mut changed) = (catalogs.resolver(catalog_id.as_deref()), HashSet::new());
    loop {
        let present: HashSet<Name> = components.iter().map(|component| component.id.clone()).collect();
        if !present.contains(ROOT) {
            return Some(Message::DeleteSurface(DeleteSurface { surface_id }));
        }
        components.retain_mut(|component| {
            let (Ok((_, kind)), mut pruned) = (resolver.component(component), Component::clone(component))
            else {
                return true;
            };
            let stands = kind.retain_children(&mut pruned, &mut |child| present.contains(child));
            if pruned != **component {
                changed.insert(pruned.id.clone());
                *component = pruned.into();
            }
            stands && resolver.check_component(component).is_empty()
        });
        if components.len() == present.len() {
            components.retain(|component| changed.contains(&component.id));
            return (!components.is_empty())
                .then_some(Message::UpdateComponents(UpdateComponents { surface_id, components }));
        }
    }
}
