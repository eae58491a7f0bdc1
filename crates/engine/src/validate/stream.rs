//! What messages add up to: surfaces that exist, data that can be written, calls that are allowed.

use serde_json::Value;

use super::envelope::Envelope;
use super::older::upgraded;
use super::tree::{Place, Tree};
use crate::catalog::{BASIC_ID, Callers, Format, Resolver, field};
use crate::diagnostic::{Code, Diagnostic, excerpt};
use crate::dialect::{Wire, canonical_catalog_id};
use crate::protocol::{Object, ROOT, data, key};
use crate::{Catalog, Catalogs, Name, OrderedMap, limits};

#[derive(Debug, Clone)]
pub(super) struct Stream<'a> {
    catalogs: &'a Catalogs,
    /// The messages so far, the one at hand included.
    pub count: usize,
    surfaces: OrderedMap<Name, Surface<'a>>,
    /// The faults of surfaces that have been deleted.
    late: Vec<(usize, Diagnostic)>,
}

#[derive(Debug, Clone)]
pub(super) struct Surface<'a> {
    /// False for one of 0.8 before its `beginRendering`.
    pub begun: bool,
    pub catalog_id: Option<Name>,
    root: Name,
    /// The message that opened it.
    message: usize,
    data: Value,
    tree: Tree<'a>,
}

/// The first catalog that declares the most of a message's components, or its function.
pub(super) fn likeliest<'a>(catalogs: &'a Catalogs, body: &Value) -> Option<&'a Catalog> {
    if let [only] = catalogs.as_slice() {
        return Some(only);
    }
    let declared = |catalog: &&Catalog| {
        let kinds = body["components"].as_array().into_iter().flatten().map(|entry| &entry["component"]);
        let names = kinds.filter_map(|kind| kind.as_str().or_else(|| Some(kind.as_object()?.keys().next()?)));
        let function = body["callFunction"][key::CALL].as_str().and_then(|name| catalog.function(name));
        std::cmp::Reverse(
            names.filter(|name| catalog.component(name).is_some()).count() + function.iter().count(),
        )
    };
    catalogs.iter().min_by_key(declared)
}

impl<'a> Stream<'a> {
    pub fn new(catalogs: &'a Catalogs) -> Self {
        Self { catalogs, count: 0, surfaces: OrderedMap::default(), late: Vec::new() }
    }

    pub fn surface(&self, id: Option<&str>) -> Option<&Surface<'a>> {
        self.surfaces.get(id?)
    }

    /// Takes in a message, and gives its faults with paths from its body. Unless `strict`, it only notes
    /// the catalog of a surface that opens.
    pub fn follow(&mut self, envelope: &Envelope, resolver: Resolver<'a>, strict: bool) -> Vec<Diagnostic> {
        let (body, mut faults) = (envelope.body, Vec::new());
        if envelope.key == "callRendererFunction" {
            faults.extend(agent_call(resolver, &body["callFunction"]));
        }
        let Some(id) = field(body, "surfaceId").and_then(Value::as_str) else { return faults };
        match envelope.key {
            "createSurface" | "beginRendering" => self.open(id, envelope, &mut faults),
            "surfaceUpdate" | "dataModelUpdate" if !self.surfaces.contains_key(id) => {
                self.surfaces.insert(id.into(), Surface::new(self.count - 1));
            }
            "deleteSurface" => {
                // A renderer takes this for done when there is no such surface.
                self.late
                    .extend(self.surfaces.swap_remove(id).into_iter().flat_map(|surface| surface.close(id)));
                return faults;
            }
            "updateComponents" | "updateDataModel" | "callRendererFunction" | "surfaceUpdate" => {}
            _ => return faults,
        }
        if !strict {
            return Vec::new();
        }
        let Some(surface) = self.surfaces.get_mut(id) else {
            let hint = "Send `createSurface` first, or check each message by itself with --schema-only.";
            let fault = Diagnostic::fault(
                Code::UnknownSurface,
                format!("there is no surface `{}`", excerpt(id)),
                hint,
            );
            faults.push(fault.under("/surfaceId"));
            return faults;
        };
        if let Some(Value::Array(entries)) = field(body, "components") {
            surface.define(envelope, self.count - 1, resolver, entries, &mut faults);
        }
        let written = match (envelope.key, field(body, "dataModel")) {
            ("updateDataModel", _) => Some((body["path"].as_str().unwrap_or_default(), &body["value"])),
            (_, Some(model @ Value::Object(_))) => Some(("", model)),
            _ => None,
        };
        if let Some((path, value)) = written {
            let outcome =
                bad_pointer(path).map_or_else(|| data::set(&mut surface.data, path, value.clone()), Err);
            faults.extend(outcome.err().map(|fault| fault.under(if path.is_empty() { "" } else { "/path" })));
        }
        faults
    }

    fn open(&mut self, id: &str, envelope: &Envelope, faults: &mut Vec<Diagnostic>) {
        let (body, nested) = (envelope.body, envelope.wire == Wire::V0_8);
        if !nested && let Some(live) = self.surfaces.swap_remove(id) {
            let message = format!("the surface `{}` exists", excerpt(id));
            faults.push(
                Diagnostic::fault(Code::DuplicateSurface, message, "Update it, or delete it first.")
                    .under("/surfaceId"),
            );
            self.late.extend(live.close(id));
        }
        let named = body["catalogId"].as_str().map(canonical_catalog_id);
        if let Some(Err(fault)) = named.map(|id| self.catalogs.resolver(None).catalog(Some(id))) {
            faults.push(fault.under("/catalogId"));
        }
        let surface = self.surfaces.entry(id.into()).or_insert(Surface::new(self.count - 1));
        surface.begun = true;
        surface.catalog_id = named.or(nested.then_some(BASIC_ID)).map(Name::from);
        surface.root = body["root"].as_str().filter(|_| nested).unwrap_or(ROOT).into();
    }

    pub fn finish(mut self) -> Vec<(usize, Diagnostic)> {
        self.late.extend(self.surfaces.into_iter().flat_map(|(id, surface)| surface.close(&id)));
        self.late
    }
}

impl<'a> Surface<'a> {
    fn new(message: usize) -> Self {
        Self {
            begun: false,
            catalog_id: None,
            root: ROOT.into(),
            message,
            data: Object::new().into(),
            tree: Tree::default(),
        }
    }

    fn define(
        &mut self,
        envelope: &Envelope,
        message: usize,
        resolver: Resolver<'a>,
        entries: &[Value],
        faults: &mut Vec<Diagnostic>,
    ) {
        for (index, entry) in entries.iter().enumerate() {
            let older = (envelope.wire < Wire::V1_0).then(|| upgraded(envelope.wire, resolver, entry));
            let respelled = older.map(|component| serde_json::to_value(component.ok()).unwrap_or_default());
            let entry = respelled.as_ref().unwrap_or(entry);
            let text = |name| field(entry, name).and_then(Value::as_str);
            let Some(id) = text("id") else { continue };
            let declared =
                text("component").and_then(|kind| resolver.component_named(kind, text(key::CATALOG_ID)).ok());

            let mut values = Values { resolver, faults: Vec::new(), counts: false };
            values.inside(entry, false);
            let place = Place { message, key: envelope.key, index };
            values.faults.extend(
                self.tree.define(id, declared.map(|(_, kind)| kind), entry, values.counts, place).err(),
            );
            let room = limits::DIAGNOSTICS.saturating_sub(faults.len());
            faults.extend(
                values
                    .faults
                    .into_iter()
                    .take(room)
                    .map(|fault| fault.under(&format!("/components/{index}"))),
            );
        }
    }

    fn close(self, id: &str) -> Vec<(usize, Diagnostic)> {
        let faults = match self.begun {
            true => self.tree.check(&self.root, self.message),
            false => {
                let hint = "Send `beginRendering` with the id of its root.";
                vec![(
                    self.message,
                    Diagnostic::fault(Code::MissingRoot, "the surface never begins rendering", hint),
                )]
            }
        };
        faults.into_iter().map(|(message, fault)| (message, fault.on_surface(id))).collect()
    }
}

fn agent_call(resolver: Resolver, call: &Value) -> Option<Diagnostic> {
    let (_, function) = resolver.function(call[key::CALL].as_str()?, call["catalogId"].as_str()).ok()?;
    (function.callers == Callers::RendererOnly).then(|| {
        let message = format!("an agent may not call `{}`", function.name);
        Diagnostic::fault(
            Code::FunctionCall,
            message,
            "Use it in a component, or allow agents in its `allowedCallers`.",
        )
        .under("/callFunction/@call")
    })
}

fn bad_pointer(path: &str) -> Option<Diagnostic> {
    (path.contains('~') && !Format::Pointer.matches(&format!("/{path}"))).then(|| {
        let message = format!("`{}` is not a data path", excerpt(path));
        Diagnostic::fault(Code::DataPath, message, "Write ~0 for ~ and ~1 for / in a key.")
    })
}

/// Looks through a component for bindings and calls that cannot work.
struct Values<'a> {
    resolver: Resolver<'a>,
    faults: Vec<Diagnostic>,
    /// Whether it uses `@index`.
    counts: bool,
}

impl Values<'_> {
    fn inside(&mut self, value: &Value, in_action: bool) {
        match value {
            Value::Array(items) => {
                items.iter().enumerate().for_each(|(at, item)| self.below(&at, item, in_action))
            }
            Value::Object(fields) => {
                for (name, inner) in fields {
                    match (name.as_str(), inner) {
                        (key::PATH, Value::String(path)) => self.faults.extend(bad_pointer(path)),
                        (key::CALL, Value::String(name)) => self.call(name, value, in_action),
                        (key::METADATA, _) => {}
                        _ => self.below(name, inner, in_action || name == "functionCall"),
                    }
                }
            }
            _ => {}
        }
    }

    fn below(&mut self, segment: &dyn std::fmt::Display, value: &Value, in_action: bool) {
        let before = self.faults.len();
        if before < limits::DIAGNOSTICS {
            self.inside(value, in_action);
        }
        for fault in &mut self.faults[before..] {
            fault.path.insert_str(0, &format!("/{}", data::escape(&segment.to_string())));
        }
    }

    fn call(&mut self, name: &str, call: &Value, in_action: bool) {
        self.counts |= name == "@index";
        let catalog_id = field(call, "catalogId").and_then(Value::as_str);
        let Some(catalog) = self.resolver.catalog(catalog_id).ok() else { return };
        let Some(function) = catalog.function(name) else { return };
        let mut refuse =
            |message: String, hint| self.faults.push(Diagnostic::fault(Code::FunctionCall, message, hint));
        if function.callers == Callers::AgentOnly {
            refuse(format!("only an agent may call `{name}`"), "Send it as `callRendererFunction`.");
        } else if function.needs_activation && !in_action {
            refuse(format!("`{name}` needs a user's gesture"), "Call it from an action.");
        }
        if let ("formatString", Some(template)) = (name, call["args"]["value"].as_str()) {
            match crate::surface::parse_template(template, catalog.id()) {
                Ok(pieces) => pieces.iter().for_each(|piece| self.embedded(piece, in_action)),
                Err(reason) => {
                    refuse(reason, "Write ${/path} or ${name(argument: value)}, and \\${ for the characters.")
                }
            }
        }
    }

    /// Checks one piece of a template. Its arguments are coerced, so only its functions' names are held to the catalog.
    fn embedded(&mut self, piece: &Value, in_action: bool) {
        let Some(name) = piece[key::CALL].as_str() else { return };
        if name != "@index" {
            self.faults.extend(self.resolver.function(name, piece["catalogId"].as_str()).err());
        }
        self.call(name, piece, in_action);
        let arguments = piece["args"].as_object().into_iter().flat_map(Object::values);
        arguments.for_each(|argument| self.embedded(argument, in_action));
    }
}
