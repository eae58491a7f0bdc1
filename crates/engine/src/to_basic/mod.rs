//! Lowers a stream of messages that use the extended catalog, for a renderer that has only the basic one.
//!
//! Every component keeps its id and every action its component, so what comes back needs no translation.

mod lists;
mod parts;
mod recipes;
mod surface;

use std::collections::BTreeSet;

use foldhash::HashMap;
use serde_json::Value;

use self::parts::Context;
pub(crate) use self::recipes::{condition, holds};
use self::surface::Lowered;
use crate::catalog::{BASIC_ID, EXTENDED_ID};
use crate::protocol::{UpdateComponents, UpdateDataModel};
use crate::{Component, Message, Name};

/// One renderer's stream. It must see every message of a surface, since some components depend on its data.
#[derive(Debug, Clone, Default)]
pub struct ToBasic {
    surfaces: HashMap<Name, Lowered>,
}

impl ToBasic {
    /// The messages to send in place of `message`.
    pub fn push(&mut self, message: &Message) -> Vec<Message> {
        let mut message = message.clone();
        match &mut message {
            Message::CreateSurface(create) => {
                let data = create.data_model.take();
                let had_data = data.is_some();
                let mut surface = Lowered::new(create.catalog_id.clone(), data.unwrap_or_default());
                create.components = surface.define(&create.components).components;
                create.data_model = had_data.then(|| surface.data("/").as_object().cloned()).flatten();
                rename(&mut create.catalog_id);
                self.surfaces.insert(create.surface_id.clone(), surface);
            }
            Message::UpdateComponents(update) => {
                if let Some(surface) = self.surfaces.get_mut(&update.surface_id) {
                    let changes = surface.define(&update.components);
                    return messages(&update.surface_id, surface, changes);
                }
            }
            Message::UpdateDataModel(update) => {
                if let Some(surface) = self.surfaces.get_mut(&update.surface_id) {
                    let changes = surface.write(update.path.as_deref().unwrap_or("/"), update.value.take());
                    return messages(&update.surface_id, surface, changes);
                }
            }
            Message::DeleteSurface(delete) => drop(self.surfaces.remove(&delete.surface_id)),
            Message::CallRendererFunction(request) => rename(&mut request.call_function.catalog_id),
            Message::AgentFunctionResponse(_) => {}
        }
        vec![message]
    }
}

/// What an extended component whose values are all written out becomes, as nested basic components.
pub(crate) fn nested(source: &Component) -> Option<Value> {
    recipes::recipe(&mut Context { source, data: &Value::Null, inputs: &BTreeSet::new(), read: Vec::new() })
}

fn rename(catalog_id: &mut Option<Name>) {
    if catalog_id.as_deref() == Some(EXTENDED_ID) {
        *catalog_id = Some(BASIC_ID.into());
    }
}

fn messages(surface_id: &Name, surface: &Lowered, changes: surface::Changes) -> Vec<Message> {
    let data = changes.paths.into_iter().map(|path| {
        let value = surface.data(&path);
        Message::UpdateDataModel(UpdateDataModel { surface_id: surface_id.clone(), path: Some(path), value })
    });
    let update = UpdateComponents { surface_id: surface_id.clone(), components: changes.components };
    data.chain((!update.components.is_empty()).then_some(Message::UpdateComponents(update))).collect()
}
