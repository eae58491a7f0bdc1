//! What a surface's renderer has not been told yet. All that one chunk changed goes out together.

use std::sync::Arc;

use serde_json::Value;

use super::Event;
use super::scope::{Scope, SlotId};
use crate::protocol::{CreateSurface, DeleteSurface, UpdateComponents, UpdateDataModel, data};
use crate::{Component, Diagnostic, Message};

#[derive(Debug, Clone, Default)]
pub(super) struct Outbox {
    /// Whether `createSurface` has gone out, which waits for a root.
    pub live: bool,
    /// Whether it went out another way, perhaps without a root.
    pub observed: bool,
    slots: Vec<SlotId>,
    data: Vec<(String, Value)>,
    /// The path under which the renderer has data from a statement that is still being written.
    drafted_path: Option<String>,
}

impl Outbox {
    pub fn with_capacity(slots: usize) -> Self {
        Self { slots: Vec::with_capacity(slots), ..Self::default() }
    }
}

impl Scope {
    pub fn queue(&mut self, slot: SlotId) {
        if !std::mem::replace(&mut self.slots[slot].queued, true) {
            self.outbox.slots.push(slot);
        }
    }

    /// Writes to the data model.
    ///
    /// # Errors
    /// When the path cannot be written.
    pub fn set_data(&mut self, path: &str, value: Value) -> Result<(), Diagnostic> {
        let update = self.outbox.live.then(|| value.clone());
        data::set(&mut self.data, path, value)?;
        if let Some(value) = update {
            self.outbox.drafted_path = None;
            self.send_data(path, value);
        }
        Ok(())
    }

    /// Shows data until its statement ends, leaving the model as it is.
    pub fn draft_data(&mut self, path: &str, value: Value) {
        let indexes = data::segments(path).any(|segment| data::index(&segment).is_some());
        if self.outbox.live && !indexes && data::check(&self.data, path, &value).is_ok() {
            let prefixes = path.match_indices('/').map(|(end, _)| &path[..end]);
            let made = prefixes.skip(1).find(|prefix| data::get(&self.data, prefix).is_none());
            self.outbox.drafted_path = Some(made.unwrap_or(path).to_owned());
            self.send_data(path, value);
        }
    }

    /// Takes back drafted data that its statement did not write in the end.
    pub fn withdraw_drafted_data(&mut self) {
        if let Some(path) = self.outbox.drafted_path.take() {
            self.send_data(&path, data::get(&self.data, &path).cloned().unwrap_or_default());
        }
    }

    fn send_data(&mut self, path: &str, value: Value) {
        // Rows that arrive together with their list travel in its message.
        if let Some((outer, list @ Value::Array(_))) = self.outbox.data.last_mut()
            && let Some(inner) =
                path.strip_prefix(outer.as_str()).filter(|inner| inner.len() > 1 && inner.starts_with('/'))
            && data::check(list, inner, &value).is_ok()
        {
            let _ = data::set(list, inner, value);
            return;
        }
        self.outbox.data.push((path.to_owned(), value));
    }

    #[inline]
    pub fn flush(&mut self, events: &mut Vec<Event>) {
        if !self.outbox.data.is_empty() || !self.outbox.slots.is_empty() {
            self.send(events);
        }
    }

    fn send(&mut self, events: &mut Vec<Event>) {
        if !self.outbox.live {
            if self.current(Self::ROOT).is_some() {
                self.outbox.live = true;
                let components = self.take_components();
                events.push(Event::Message(self.creation(components)));
            }
            return;
        }
        if !self.outbox.data.is_empty() {
            events.extend(self.outbox.data.drain(..).map(|(path, value)| {
                let surface_id = self.header.surface_id.clone();
                Event::Message(Message::UpdateDataModel(UpdateDataModel {
                    surface_id,
                    path: Some(path),
                    value,
                }))
            }));
        }
        let components = self.take_components();
        if !components.is_empty() {
            let update = UpdateComponents { surface_id: self.header.surface_id.clone(), components };
            if events.is_empty() {
                // For most small chunks it is the only event, and growing would make room for four.
                *events = Vec::with_capacity(1);
            }
            events.push(Event::Message(Message::UpdateComponents(update)));
        }
    }

    /// Whether the renderer has the surface, or will at the next flush, whatever drafts it has been shown.
    pub fn exists(&self) -> bool {
        self.outbox.observed || self.slots[Self::ROOT].shown().is_some()
    }

    /// Whether the surface had no root before the current block.
    pub fn is_new(&self) -> bool {
        let root = &self.slots[Self::ROOT];
        !self.outbox.live || root.touched && root.before.is_none()
    }

    /// Takes options that were written after the content, as JSON may have them. Only `createSurface` can
    /// carry options, so a surface that has gone out is made again.
    pub fn add_options(&mut self, late: CreateSurface, events: &mut Vec<Event>) {
        let header = &mut self.header;
        let adds = late.send_data_model && !header.send_data_model
            || late.metadata.is_some() && header.metadata.is_none();
        header.send_data_model |= late.send_data_model;
        header.metadata = header.metadata.take().or(late.metadata);
        if adds && self.outbox.live {
            events
                .push(Event::Message(Message::DeleteSurface(DeleteSurface { surface_id: late.surface_id })));
            self.outbox = Outbox::default();
            for slot in 0..self.slots.len() {
                (self.slots[slot].sent, self.slots[slot].queued) = (None, false);
                self.queue(slot);
            }
        }
    }

    /// The surface as one message, without the components that nothing contains any more.
    pub fn snapshot(&self) -> Message {
        let (mut components, mut pending) = (Vec::new(), vec![Self::ROOT]);
        let mut seen = vec![false; self.slots.len()];
        while let Some(slot) = pending.pop() {
            if !std::mem::replace(&mut seen[slot], true)
                && let Some(component) = self.slots[slot].shown()
            {
                components.push(component.clone());
                pending.extend(self.slots[slot].children.iter().rev());
            }
        }
        self.creation(components)
    }

    fn creation(&self, components: Vec<Arc<Component>>) -> Message {
        let data_model = self.data.as_object().filter(|model| !model.is_empty()).cloned();
        Message::CreateSurface(CreateSurface { components, data_model, ..self.header.clone() })
    }

    fn current(&self, slot: SlotId) -> Option<&Arc<Component>> {
        let place = &self.slots[slot];
        place.draft.as_ref().map(|draft| &draft.component).or(place.shown())
    }

    /// The queued components that differ from what the renderer has, which from now on it has.
    pub fn take_components(&mut self) -> Vec<Arc<Component>> {
        let mut components = Vec::with_capacity(self.outbox.slots.len());
        for index in 0..self.outbox.slots.len() {
            let slot = self.outbox.slots[index];
            self.slots[slot].queued = false;
            let changed =
                self.current(slot).filter(|current| self.slots[slot].sent.as_ref() != Some(current));
            if let Some(component) = changed.cloned() {
                self.slots[slot].sent = Some(component.clone());
                components.push(component);
            }
        }
        self.outbox.slots.clear();
        components
    }
}
