//! What lowering remembers of one surface, so that it sends only what changed.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashMap;
use serde_json::{Value, json};

use super::parts::{Context, binding, flatten, topic};
use super::recipes::recipe;
use crate::catalog::{BASIC_ID, EXTENDED_ID};
use crate::protocol::{Object, data, key};
use crate::{Component, Name, OrderedMap};

#[derive(Debug, Clone)]
pub(super) struct Lowered {
    catalog_id: Option<Name>,
    data: Value,
    sources: OrderedMap<Name, Arc<Component>>,
    sent: HashMap<Name, Arc<Component>>,
    /// The components whose lowering read the data, by [`topic`].
    readers: OrderedMap<String, BTreeSet<Name>>,
    /// The paths that a user can write.
    inputs: BTreeSet<String>,
    /// The paths of Selects. A ChoicePicker holds a list, so the renderer has a list of one there.
    listed: BTreeSet<String>,
}

#[derive(Default)]
pub(super) struct Changes {
    pub paths: Vec<String>,
    pub components: Vec<Arc<Component>>,
}

impl Lowered {
    pub fn new(catalog_id: Option<Name>, data: Object) -> Self {
        let (sources, sent, readers, inputs, listed) = Default::default();
        Self { catalog_id, data: data.into(), sources, sent, readers, inputs, listed }
    }

    /// The data at `path`, as the renderer should have it.
    pub fn data(&self, path: &str) -> Value {
        let mut value = data::get(&self.data, path).cloned().unwrap_or_default();
        let path = path.trim_end_matches('/');
        for inner in self.listed.iter().filter_map(|listed| listed.strip_prefix(path)) {
            if let Some(choice) = value.pointer_mut(inner).filter(|choice| choice.is_string()) {
                *choice = json!([choice.take()]);
            }
        }
        value
    }

    pub fn define(&mut self, components: &[Arc<Component>]) -> Changes {
        let mut stale: Vec<_> = components.iter().map(|component| component.id.clone()).collect();
        let mut paths = Vec::new();
        for component in components {
            self.sources.insert(component.id.clone(), component.clone());
            let Some(path) = input_path(component) else { continue };
            if self.inputs.insert(path.into()) {
                stale.extend(self.readers.get(&topic(path)).into_iter().flatten().cloned());
            }
            if component.kind == "Select" && self.is_extended(component) && self.listed.insert(path.into()) {
                paths.push(path.to_owned());
            }
        }
        if !paths.is_empty() {
            stale = self.sources.keys().cloned().collect();
        }
        paths.retain(|path| data::get(&self.data, path).is_some());
        // The agent's own components are always sent: doing so resets what the user entered unbound.
        for component in components {
            self.sent.remove(&component.id);
        }
        Changes { paths, components: self.lower(stale) }
    }

    pub fn write(&mut self, path: &str, value: Value) -> Changes {
        if data::set(&mut self.data, path, value).is_err() {
            return Changes::default();
        }
        let topic = topic(path);
        let stale = match topic.is_empty() {
            true => self.readers.values().flatten().cloned().collect(),
            false => {
                [&topic, ""].iter().filter_map(|key| self.readers.get(*key)).flatten().cloned().collect()
            }
        };
        Changes { paths: vec![path.into()], components: self.lower(stale) }
    }

    fn is_extended(&self, component: &Component) -> bool {
        component.catalog_id().or(self.catalog_id.as_deref()) == Some(EXTENDED_ID)
    }

    fn lower(&mut self, ids: Vec<Name>) -> Vec<Arc<Component>> {
        let mut changed = Vec::new();
        for source in ids.iter().filter_map(|id| self.sources.get(id)) {
            let mut context = Context { source, data: &self.data, inputs: &self.inputs, read: Vec::new() };
            let parts = match self.is_extended(source).then(|| recipe(&mut context)).flatten() {
                Some(tree) => flatten(source, tree),
                None => vec![Component::clone(source)],
            };
            for topic in context.read {
                self.readers.entry(topic).or_default().insert(source.id.clone());
            }
            for mut part in parts {
                let picks = part.kind == "ChoicePicker";
                for (name, value) in &mut part.properties {
                    if name == key::CATALOG_ID && value == EXTENDED_ID {
                        *value = BASIC_ID.into();
                    } else if !(picks && name == "value") {
                        retarget(value, &self.listed);
                    }
                }
                if self.sent.get(&part.id).is_none_or(|sent| **sent != part) {
                    let part = Arc::new(part);
                    self.sent.insert(part.id.clone(), part.clone());
                    changed.push(part);
                }
            }
        }
        changed
    }
}

fn input_path(component: &Component) -> Option<&str> {
    let catalog = crate::Catalog::extended();
    let takes_input = catalog.component(&component.kind).is_none_or(|kind| kind.checkable);
    binding(component.get("value")?).filter(|path| takes_input && path.starts_with('/'))
}

/// Points calls at the basic catalog, and readers of a Select's value into its list.
fn retarget(value: &mut Value, listed: &BTreeSet<String>) {
    if let Some(path) = binding(value).filter(|path| listed.contains(*path)) {
        *value = json!({key::PATH: format!("{path}/0")});
    }
    if value[key::CALL].is_string() && value["catalogId"] == EXTENDED_ID {
        value["catalogId"] = BASIC_ID.into();
    }
    if value[key::CALL] == "formatString"
        && let Some(Value::String(template)) = value.pointer_mut("/args/value")
    {
        for path in listed {
            *template = template.replace(&format!("${{{path}}}"), &format!("${{{path}/0}}"));
        }
    }
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| retarget(item, listed)),
        Value::Object(fields) => fields.values_mut().for_each(|field| retarget(field, listed)),
        _ => {}
    }
}
