//! The two views of a conversation with macros, the model's and the renderer's, and getting both back.

use std::sync::Arc;

use super::MacroCompiler;
use super::private::{Instance, KEY, conceal_action, is_private, owners};
use super::surface::{Changes, Live, Surface};
use crate::protocol::{Action, UpdateComponents, data};
use crate::{Component, Message, Name};

impl MacroCompiler {
    /// The macros on the live surfaces, to store beside them.
    pub fn instances(&self) -> impl Iterator<Item = &Instance> {
        self.surfaces.values().flat_map(|surface| surface.instances.values()).map(|live| &live.instance)
    }

    /// For a store that keeps a log: each surface and id whose instance has changed, or gone, since the last call.
    pub fn take_changes(&mut self) -> Vec<(Name, Name, Option<Instance>)> {
        let mut changes = Vec::new();
        for (surface_id, Surface { changed, instances, .. }) in &mut self.surfaces {
            for (id, ()) in changed.drain(..) {
                let instance = instances.get(&id).map(|live| live.instance.clone());
                changes.push((surface_id.clone(), id, instance));
            }
        }
        changes
    }

    /// As [`conceal_action`], for this conversation.
    pub fn conceal(&self, action: &Action) -> Action {
        conceal_action(action, self.instances())
    }

    /// One `createSurface` for each live surface, as its renderer has it. Not for a model.
    pub fn snapshot(&self) -> Vec<Message> {
        let mut messages = self.compiler.snapshot();
        for message in &mut messages {
            let Message::CreateSurface(create) = message else { continue };
            let Some(surface) = self.surfaces.get(&create.surface_id) else { continue };
            let shown = |written: Arc<Component>| match surface.instances.get(&written.id) {
                Some(live) => live.sent.values().cloned().collect(),
                None => vec![written],
            };
            create.components = std::mem::take(&mut create.components).into_iter().flat_map(shown).collect();
            if let Some(private) = surface.private.get(KEY) {
                create.data_model.get_or_insert_default().insert(KEY.into(), private.clone());
            }
        }
        messages
    }

    /// Goes on with a stored conversation, from the messages that its renderer was sent and its instances.
    pub fn restore(&mut self, messages: &[Message], instances: &[Instance]) {
        messages.iter().for_each(|message| self.observe(message));
        for instance in instances {
            let Some(surface) = self.surfaces.get_mut(&instance.surface_id) else { continue };
            surface.instances.insert(instance.component.id.clone(), Live::new(instance.clone()));
        }
        for message in messages {
            let Some(surface) = message.surface_id().and_then(|id| self.surfaces.get_mut(id)) else {
                continue;
            };
            for component in message.components() {
                let mut ids = owners(&component.id).chain([component.id.as_str()]);
                if let Some(owner) = ids.find_map(|id| surface.instances.get_index_of(id)) {
                    surface.instances[owner].sent.insert(component.id.clone(), component.clone());
                }
            }
        }
        // Expansions go first, so that none is left in the model's view if its macro no longer exists.
        self.compiler.forget_where(|surface_id, id| {
            let instances = self.surfaces.get(surface_id).map(|surface| &surface.instances);
            instances.is_some_and(|instances| owners(id).chain([id]).any(|id| instances.contains_key(id)))
        });
        for Instance { surface_id, component, .. } in instances {
            let (surface_id, components) = (surface_id.clone(), vec![component.clone()]);
            self.compiler.observe(&Message::UpdateComponents(UpdateComponents { surface_id, components }));
        }
    }

    /// As [`Compiler::observe`], except that nothing inside a macro is learnt.
    pub fn observe(&mut self, message: &Message) {
        let mut message = message.clone();
        match &mut message {
            Message::CreateSurface(create) => {
                let surface = self.surfaces.entry(create.surface_id.clone());
                let surface = surface.or_insert_with(|| Surface::new(create.catalog_id.clone()));
                if let Some(private) = create.data_model.as_mut().and_then(|model| model.shift_remove(KEY)) {
                    surface.private[KEY] = private;
                }
            }
            Message::UpdateComponents(update)
                if let Some(surface) = self.surfaces.get_mut(&update.surface_id) =>
            {
                update
                    .components
                    .retain(|it| !owners(&it.id).any(|owner| surface.instances.contains_key(owner)));
                update.components.iter().for_each(|it| surface.forget(&it.id, &mut Changes::default()));
            }
            Message::UpdateDataModel(update)
                if let Some(surface) = self.surfaces.get_mut(&update.surface_id) =>
            {
                let path = update.path.as_deref().unwrap_or_default();
                if is_private(path) {
                    return drop(data::set(&mut surface.private, path, update.value.take()));
                }
                if data::segments(path).next().is_none() {
                    let private = update.value.as_object_mut().and_then(|model| model.shift_remove(KEY));
                    let _ = data::set(&mut surface.private, KEY, private.unwrap_or_default());
                }
            }
            Message::DeleteSurface(delete) => drop(self.surfaces.swap_remove(&delete.surface_id)),
            _ => {}
        }
        self.compiler.observe(&message);
    }
}
