//! From 1.0 to any dialect.

mod entries;
mod flat;
mod heading;
mod ids;
mod nested;
mod pieces;
mod subtrees;

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use serde::Serialize;
use serde_json::{Value, json};
use smallvec::{SmallVec, smallvec};

use self::subtrees::Subtrees;
use super::{THEME, Wire, lost};
use crate::catalog::{BASIC_ID, Catalog, ComponentType, Resolver};
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::protocol::{CreateSurface, Object, ROOT, data, object};
use crate::{Catalogs, Component, Message, Name, limits};

/// Writes 1.0 messages in the dialect that a renderer speaks. Keep one for a stream.
#[derive(Debug, Clone)]
pub struct Writer {
    wire: Wire,
    basic_id: Name,
    catalogs: Catalogs,
    surfaces: HashMap<Name, Target>,
}

/// What is remembered of a surface.
#[derive(Debug, Clone, Default)]
struct Target {
    catalog_id: Option<Name>,
    /// A component is sent again as it grows, and what it loses is said once.
    reported: HashSet<(Option<Name>, String)>,
    /// The `beginRendering` of 0.8, which waits for the root.
    begin: Option<Value>,
    subtrees: Subtrees,
    ids: ids::Ids,
}

/// One message on its way out. It serializes as the JSON to send.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Outgoing<'a> {
    /// 1.0, untouched.
    Same(&'a Message),
    /// Another dialect.
    Translated(Value),
}

/// What a [`Writer`] made of one message.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Written<'a> {
    /// None, one or several, in order.
    pub messages: SmallVec<[Outgoing<'a>; 1]>,
    /// What the dialect cannot say.
    pub diagnostics: Vec<Diagnostic>,
}

impl Outgoing<'_> {
    /// Its JSON.
    pub fn into_value(self) -> Value {
        match self {
            Self::Same(message) => json!(message),
            Self::Translated(value) => value,
        }
    }
}

impl Written<'_> {
    /// The JSON of each message.
    pub fn into_values(self) -> Vec<Value> {
        self.messages.into_iter().map(Outgoing::into_value).collect()
    }
}

impl Writer {
    /// `catalogs` are those that the messages use. The basic one is always known.
    pub fn new(wire: Wire, catalogs: &Catalogs) -> Self {
        let catalogs = Catalogs::new(catalogs.as_slice().iter().cloned().chain([Catalog::basic()]));
        Self { wire, basic_id: wire.basic_id().into(), catalogs, surfaces: HashMap::default() }
    }

    /// Calls the basic catalog `id`, for a renderer that knows it by another than its dialect's usual one.
    pub fn with_basic_id(self, id: &str) -> Self {
        Self { basic_id: id.into(), ..self }
    }

    /// The dialect that it writes.
    pub fn wire(&self) -> Wire {
        self.wire
    }

    /// Translates the next message of the stream. For 1.0 this neither copies nor allocates.
    pub fn write<'a>(&mut self, message: &'a Message) -> Written<'a> {
        if self.wire == Wire::V1_0 {
            return Written { messages: smallvec![Outgoing::Same(message)], diagnostics: Vec::new() };
        }
        let surface_id = message.surface_id().unwrap_or_default();
        let known =
            self.surfaces.remove(surface_id).filter(|_| !matches!(message, Message::CreateSurface(_)));
        let mut target = known.unwrap_or_default();
        let mut job = Job { writer: self, surface_id, target: &mut target, out: Written::default() };
        job.message(message);
        let written = job.out;
        if !matches!(message, Message::DeleteSurface(_)) {
            self.surfaces.insert(surface_id.into(), target);
        }
        written
    }

    /// Call this when the stream has ended for good. It reports the components that 0.8 got in part or
    /// not at all, for lack of a child.
    pub fn finish(&self) -> Vec<Diagnostic> {
        let held = self
            .surfaces
            .iter()
            .flat_map(|(surface, target)| target.subtrees.held().map(move |id| (surface, id)));
        let mut held: Vec<_> = held.collect();
        held.sort_unstable();
        held.dedup();
        let fault = |(surface, id): (&Name, &Name)| {
            let fault = lost(
                self.wire,
                &format!("way to send `{id}` without all its children"),
                "Send them in one message.",
            );
            Diagnostic { severity: Severity::Fault, ..fault }.on_surface(surface).on_component(id)
        };
        held.into_iter().take(limits::DIAGNOSTICS).map(fault).collect()
    }
}

/// What translating one component needs, and what it lost.
struct Lowering<'a> {
    wire: Wire,
    catalog: Option<&'a Catalog>,
    kind: Option<&'a ComponentType>,
    losses: Vec<Diagnostic>,
}

impl Lowering<'_> {
    fn is_basic(&self) -> bool {
        self.catalog.is_some_and(|catalog| catalog.id() == BASIC_ID)
    }

    fn lose(&mut self, what: &str, instead: &str) {
        self.losses.push(lost(self.wire, what, instead));
    }

    /// Takes out a property that the dialect does not have.
    fn leave_out(&mut self, component: &mut Component, name: &str) {
        if component.remove(name).is_some() {
            self.lose(&format!("`{name}` on {}", component.kind), "It is left out.");
        }
    }
}

/// What `component` has that `wire` has not.
pub(crate) fn newer_than(wire: Wire, resolver: Resolver, component: &Component) -> Vec<Diagnostic> {
    let (catalog, kind) = resolver.component(component).ok().unzip();
    let mut lowering = Lowering { wire, catalog, kind, losses: Vec::new() };
    match wire {
        Wire::V0_8 => lowering.nested(component.clone(), false),
        _ => lowering.flat(component.clone()),
    };
    lowering.losses
}

/// The translation of one message.
struct Job<'a, 'm> {
    writer: &'a Writer,
    surface_id: &'a str,
    target: &'a mut Target,
    out: Written<'m>,
}

impl<'a> Job<'a, '_> {
    fn message(&mut self, message: &Message) {
        match message {
            Message::CreateSurface(create) if self.writer.wire == Wire::Draft => {
                self.target.catalog_id.clone_from(&create.catalog_id);
                let mut body = json!(CreateSurface { components: Vec::new(), ..create.clone() });
                if !create.components.is_empty() {
                    body["components"] = self.flat_components(&create.components);
                }
                self.send(message.key(), body);
            }
            Message::CreateSurface(create) => self.create(create),
            Message::UpdateComponents(update) => self.components(&update.components),
            Message::UpdateDataModel(update) if self.writer.wire < Wire::Draft => {
                self.data(update.path.as_deref(), &update.value);
            }
            Message::CallRendererFunction(_) | Message::AgentFunctionResponse(_)
                if self.writer.wire < Wire::Draft =>
            {
                let fault =
                    lost(self.writer.wire, &format!("`{}`", message.key()), "The message is not sent.");
                self.out.diagnostics.push(Diagnostic { severity: Severity::Fault, ..fault });
            }
            _ => self.send(message.key(), json!(message)[message.key()].take()),
        }
    }

    fn send(&mut self, key: &str, body: Value) {
        self.out.messages.push(Outgoing::Translated(match self.writer.wire {
            Wire::V0_8 => object([(key, body)]),
            wire => object([("version", wire.version().into()), (key, body)]),
        }));
    }

    fn report(&mut self, component: Option<&Name>, losses: impl IntoIterator<Item = Diagnostic>) {
        for loss in losses {
            let room = self.out.diagnostics.len() < limits::DIAGNOSTICS;
            if room && self.target.reported.insert((component.cloned(), loss.message.clone())) {
                let message = component.map(|id| format!("{}, which `{id}` uses", loss.message));
                let loss = Diagnostic {
                    component_id: component.cloned(),
                    message: message.unwrap_or(loss.message),
                    ..loss
                };
                self.out.diagnostics.push(loss.on_surface(self.surface_id));
            }
        }
    }

    fn lose(&mut self, what: &str) {
        self.report(None, [lost(self.writer.wire, what, "It is left out.")]);
    }

    /// Before 1.0 a surface has exactly one catalog, and its components and data come separately.
    fn create(&mut self, create: &CreateSurface) {
        let root = create.components.iter().find(|component| component.id == crate::protocol::ROOT);
        let of_a_component =
            root.into_iter().chain(&create.components).find_map(|component| component.catalog_id());
        let catalog_id = create.catalog_id.as_deref().or(of_a_component).unwrap_or(BASIC_ID);
        self.target.catalog_id = Some(catalog_id.into());
        let written_id = if catalog_id == BASIC_ID { &self.writer.basic_id } else { catalog_id };
        let mut body = json!({"surfaceId": self.surface_id, "catalogId": written_id});

        let mut extensions = create.metadata.clone().unwrap_or_default().extensions;
        let theme = extensions.shift_remove(THEME).filter(Value::is_object);
        if !extensions.is_empty() {
            self.lose("`metadata` on a surface");
        }
        if self.writer.wire == Wire::V0_8 {
            body["root"] = ROOT.into();
            if let Some(Value::Object(mut styles)) = theme {
                let given = styles.len();
                styles.retain(|name, _| catalog_id != BASIC_ID || name == "font" || name == "primaryColor");
                if styles.len() < given {
                    self.lose("styles other than `font` and `primaryColor`");
                }
                body["styles"] = styles.into();
            }
            if create.send_data_model {
                self.lose("`sendDataModel`");
            }
            self.target.begin = Some(body);
        } else {
            if let Some(theme) = theme {
                body["theme"] = theme;
            }
            if create.send_data_model {
                body["sendDataModel"] = true.into();
            }
            self.send("createSurface", body);
        }
        // Data goes first, so that nothing is drawn empty.
        if let Some(model) = create.data_model.as_ref().filter(|model| !model.is_empty()) {
            self.data(None, &model.clone().into());
        }
        self.components(&create.components);
    }

    fn data(&mut self, path: Option<&str>, value: &Value) {
        let whole = data::segments(path.unwrap_or_default()).next().is_none();
        let empty = Value::Object(Object::new());
        let value = if whole && value.is_null() { &empty } else { value };
        if self.writer.wire == Wire::V0_8 {
            let (updates, losses) = entries::updates(path.unwrap_or_default(), value);
            for (path, contents) in updates {
                self.send(
                    "dataModelUpdate",
                    json!({"surfaceId": self.surface_id, "path": path, "contents": contents}),
                );
            }
            return self.report(None, losses);
        }
        let mut body = json!({"surfaceId": self.surface_id, "path": path.filter(|_| !whole).unwrap_or("/")});
        if !value.is_null() {
            body["value"] = value.clone();
        }
        self.send("updateDataModel", body);
    }

    fn components(&mut self, components: &[Arc<Component>]) {
        if components.is_empty() {
            return;
        }
        if self.writer.wire > Wire::V0_8 {
            let components = self.flat_components(components);
            return self.send(
                "updateComponents",
                object([("surfaceId", self.surface_id.into()), ("components", components)]),
            );
        }
        let default = self.target.catalog_id.clone();
        let resolver = self.writer.catalogs.resolver(Some(default.as_deref().unwrap_or(BASIC_ID)));
        let ready = self.target.subtrees.update(components, resolver);
        let has_root = ready.iter().any(|(component, _)| component.id == ROOT);
        let mut entries = Vec::new();
        for (mut component, repeated) in ready {
            let mut pieces = None;
            if resolver.catalog(component.catalog_id()).is_ok_and(|catalog| catalog.id() == BASIC_ID) {
                heading::to_variant(&mut component);
                pieces = pieces::of(&component);
            }
            if pieces.as_ref().is_some_and(|pieces| pieces.len() > 1) {
                let loss = lost(Wire::V0_8, "`formatString`", "The text becomes a row of its pieces.");
                self.report(Some(&component.id), [loss]);
            }
            for piece in pieces.unwrap_or(vec![component]) {
                entries.push(self.lower(piece, |lowering, piece| lowering.nested(piece, repeated)));
            }
        }
        if !entries.is_empty() {
            let mut entries = entries.into();
            let basic = resolver.default.is_some_and(|catalog| catalog.id() == BASIC_ID);
            for text in self.target.ids.settle(&mut entries, basic) {
                let what = format!("way to tell the value `{text}` from the component of that id");
                self.report(None, [lost(Wire::V0_8, &what, "Give the component another id.")]);
            }
            self.send(
                "surfaceUpdate",
                object([("surfaceId", self.surface_id.into()), ("components", entries)]),
            );
        }
        if let Some(begin) = self.target.begin.take_if(|_| has_root) {
            self.send("beginRendering", begin);
        }
    }

    fn flat_components(&mut self, components: &[Arc<Component>]) -> Value {
        components.iter().map(|component| self.lower(Component::clone(component), Lowering::flat)).collect()
    }

    fn lower(
        &mut self,
        mut component: Component,
        spell: impl FnOnce(&mut Lowering<'a>, Component) -> Value,
    ) -> Value {
        let (writer, id) = (self.writer, component.id.clone());
        let default = self.target.catalog_id.as_deref().unwrap_or(BASIC_ID);
        let catalog_id = component.catalog_id().unwrap_or(default);
        let catalog = writer.catalogs.get(catalog_id);
        let kind = catalog.and_then(|catalog| catalog.component(&component.kind));
        let mut lowering = Lowering { wire: writer.wire, catalog, kind, losses: Vec::new() };
        let unknown = (writer.wire == Wire::V0_8 && catalog.is_none()).then(|| {
            let message = format!("there is no catalog `{catalog_id}` to say which values 0.8 wraps");
            Diagnostic::warning(Code::UnknownCatalog, message, "Load the catalog that the messages use.")
        });
        if writer.wire < Wire::Draft
            && component.remove(crate::protocol::key::CATALOG_ID).is_some_and(|own| own != default)
        {
            let instead = format!("The renderer looks for {} in the surface's own.", component.kind);
            lowering.lose("second catalog on a surface", &instead);
        }
        let value = spell(&mut lowering, component);
        self.report(None, unknown);
        self.report(Some(&id), lowering.losses);
        value
    }
}
