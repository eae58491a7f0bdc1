//! Messages back to a reply.

use std::fmt;
use std::sync::Arc;

use serde_json::Value;

use super::{Expr, Format, Item, Kind, lift};
use crate::catalog::Resolver;
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::protocol::{CreateSurface, FunctionRequest, ROOT, data};
use crate::{Catalogs, Component, Message, Name, OrderedMap, limits};

/// A reply, and what its format could not say. It displays as its text.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Decompiled {
    /// One block, with its tags.
    pub text: String,
    /// What was left out, or may be wrong.
    pub diagnostics: Vec<Diagnostic>,
}

impl fmt::Display for Decompiled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// Writes `messages` as the reply that would give them. A run of updates to one surface is written as its result.
pub fn decompile(messages: &[Message], catalogs: &Catalogs, format: Format) -> Decompiled {
    write(messages, catalogs, format, false)
}

/// As [`decompile`], with the id of every component, so that a model that reads it can edit any part.
pub fn decompile_with_ids(messages: &[Message], catalogs: &Catalogs, format: Format) -> Decompiled {
    write(messages, catalogs, format, true)
}

/// What a printer is given.
pub(crate) enum Part<'a> {
    Surface(Box<Section<'a>>),
    Delete(Name),
    /// A function for the renderer to run, with its `functionCallId=` unless that is the next default.
    Call(Expr, &'a FunctionRequest),
}

/// All that a run of messages does to one surface.
pub(crate) struct Section<'a> {
    pub id: Name,
    catalog_id: Option<Name>,
    /// Whether the run creates the surface. If not, its components are edits and may name others.
    pub creates: bool,
    /// The named arguments of `surface`: those of `catalogId`, `sendDataModel` and `metadata` that say anything.
    pub options: Vec<Item>,
    /// Paths and plain values, in order.
    pub data: Vec<(String, Value)>,
    /// By id, as [`lift::component`] gives them.
    pub components: OrderedMap<Name, Expr>,
    /// The same, as they were given.
    pub wire: Vec<Arc<Component>>,
    pub resolver: Resolver<'a>,
}

#[derive(Default)]
struct Run {
    header: CreateSurface,
    /// The data model, when the run made it.
    model: Option<Value>,
    updates: Vec<(String, Value)>,
    components: OrderedMap<Name, Arc<Component>>,
    replaced: bool,
}

fn write(messages: &[Message], catalogs: &Catalogs, format: Format, ids: bool) -> Decompiled {
    let (mut parts, mut diagnostics) = (Vec::new(), Vec::new());
    let (mut runs, mut calls) = (OrderedMap::<Name, Run>::default(), 0);
    let sections = |runs: &mut OrderedMap<Name, Run>| -> Vec<_> {
        runs.drain(..)
            .map(|(_, run)| Part::Surface(Box::new(run.into_section(catalogs, catalogs.only_id()))))
            .collect()
    };
    for message in messages {
        match message {
            Message::DeleteSurface(delete) => {
                parts.extend(sections(&mut runs));
                parts.push(Part::Delete(delete.surface_id.clone()));
            }
            Message::CallRendererFunction(request) => {
                parts.extend(sections(&mut runs));
                calls += 1;
                let mut call = lift::call(&serde_json::json!(request.call_function), catalogs.resolver(None));
                if let Kind::Call(_, items) = &mut call.kind
                    && request.function_call_id != format!("call_{calls}")
                {
                    items.push(Item::named(
                        "functionCallId",
                        Kind::Text(request.function_call_id.clone()).at(call.at),
                    ));
                }
                parts.push(Part::Call(call, request));
            }
            Message::AgentFunctionResponse(_) => {
                let message = format!("{format} cannot say `agentFunctionResponse`, which is left out");
                diagnostics.push(Diagnostic::fault(
                    Code::Untranslatable,
                    message,
                    "A program sends it, not a model.",
                ));
            }
            _ => {
                let surface_id = Name::from(message.surface_id().unwrap_or_default());
                let header = CreateSurface {
                    surface_id: surface_id.clone(),
                    catalog_id: catalogs.only_id().map(Name::from),
                    ..CreateSurface::default()
                };
                let run = runs.entry(surface_id).or_insert_with(|| Run { header, ..Run::default() });
                diagnostics.extend(run.take(message).err());
            }
        }
    }
    parts.extend(sections(&mut runs));
    diagnostics.extend(unknown_components(&parts, format));
    let (tag, body) = (format.tag(), format.print(&parts, ids, catalogs));
    Decompiled { text: format!("<{tag}>\n{body}</{tag}>"), diagnostics }
}

/// Only its catalog says which values of a component are children. Outline cannot print what it cannot place.
fn unknown_components(parts: &[Part], format: Format) -> Vec<Diagnostic> {
    let (severity, outcome) = match format {
        Format::Json => return Vec::new(),
        Format::Outline => (Severity::Fault, "left out"),
        _ => (Severity::Warning, "written wrongly"),
    };
    let mut faults = OrderedMap::default();
    for part in parts {
        let Part::Surface(section) = part else { continue };
        let unknown = section.wire.iter().filter_map(|component| {
            let catalog_id = component.catalog_id().or(section.catalog_id.as_deref());
            section.resolver.component_named(&component.kind, catalog_id).err()
        });
        for fault in unknown.take(limits::DIAGNOSTICS) {
            let message = format!("{}, so parts of the screen may be {outcome}", fault.message);
            let hint = "Load the catalog that the messages use.".into();
            let fault = Diagnostic { severity, message, hint, path: String::new(), ..fault };
            faults.entry(fault.message.clone()).or_insert(fault.on_surface(&section.id));
        }
    }
    faults.into_values().take(limits::DIAGNOSTICS).collect()
}

impl Run {
    fn take(&mut self, message: &Message) -> Result<(), Diagnostic> {
        for component in message.components() {
            self.replaced |= self.components.insert(component.id.clone(), component.clone()).is_some();
        }
        match (message, &mut self.model) {
            (Message::CreateSurface(create), _) => {
                self.model = Some(create.data_model.clone().unwrap_or_default().into());
                self.header = CreateSurface { components: Vec::new(), data_model: None, ..create.clone() };
            }
            (Message::UpdateDataModel(update), model) => {
                let (path, value) = (update.path.as_deref().unwrap_or("/"), update.value.clone());
                match model {
                    Some(model) => data::set(model, path, value)?,
                    None => self.updates.push((format!("/{}", path.trim_start_matches('/')), value)),
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn into_section<'a>(mut self, catalogs: &'a Catalogs, implied_catalog: Option<&str>) -> Section<'a> {
        let CreateSurface { surface_id, catalog_id, send_data_model, metadata, .. } =
            std::mem::take(&mut self.header);
        let resolver = catalogs.resolver(catalog_id.as_deref());
        let creates = self.model.is_some();
        if creates && self.replaced && self.components.contains_key(ROOT) {
            self.drop_displaced(resolver);
        }
        let options = [
            ("catalogId", catalog_id.as_deref().filter(|id| implied_catalog != Some(id)).map(Value::from)),
            ("sendDataModel", send_data_model.then_some(true.into())),
            ("metadata", metadata.map(|metadata| serde_json::json!(metadata))),
        ];
        let data = match self.model {
            // No path leads to an empty key.
            Some(Value::Object(model)) if model.contains_key("") => vec![("/".into(), model.into())],
            Some(Value::Object(model)) => {
                model.into_iter().map(|(key, value)| (format!("/{}", data::escape(&key)), value)).collect()
            }
            _ => self.updates,
        };
        Section {
            id: surface_id,
            catalog_id,
            creates,
            options: options
                .iter()
                .filter_map(|(name, value)| Some(Item::named(name, Expr::from_json(value.as_ref()?))))
                .collect(),
            data,
            components: self
                .components
                .iter()
                .map(|(id, component)| (id.clone(), lift::component(component, resolver)))
                .collect(),
            wire: self.components.into_values().collect(),
            resolver,
        }
    }

    fn drop_displaced(&mut self, resolver: Resolver) {
        let (mut reached, mut pending) = (foldhash::HashSet::<Name>::default(), vec![ROOT]);
        while let Some(id) = pending.pop() {
            if let Some(component) = self.components.get(id).filter(|_| reached.insert(id.into())) {
                let Ok((_, kind)) = resolver.component(component) else { return };
                kind.each_child(component, |child| pending.push(child.id));
            }
        }
        self.components.retain(|id, _| reached.contains(id));
    }
}

impl<'a> Section<'a> {
    /// What the catalog says of a lifted component.
    pub fn declared(&self, kind: &str, items: &[Item]) -> Option<&'a crate::catalog::ComponentType> {
        let named = items.iter().find_map(|item| match (item.key.as_deref(), &item.value.kind) {
            (Some("catalogId"), Kind::Text(id)) => self.resolver.catalogs.get(id),
            _ => None,
        });
        named
            .into_iter()
            .chain(self.resolver.default)
            .chain(self.resolver.catalogs.iter())
            .find_map(|catalog| catalog.component(kind))
    }
}
