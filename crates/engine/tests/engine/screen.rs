//! A plain model of a renderer, to judge what the compiler emits.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use weft_ui::catalog::Resolver;
use weft_ui::diagnostic::{Code, Severity};
use weft_ui::protocol::{CreateSurface, data};
use weft_ui::{Catalogs, Compiler, Component, Diagnostic, Event, Format, Message};

#[derive(Debug, Clone)]
pub struct Surface {
    pub header: CreateSurface,
    pub components: BTreeMap<String, Component>,
    pub data: Value,
}

#[derive(Debug, Clone, Default)]
pub struct Screen {
    pub catalogs: Catalogs,
    pub surfaces: BTreeMap<String, Surface>,
    pub messages: Vec<Message>,
    pub prose: String,
    pub diagnostics: Vec<Diagnostic>,
}

pub fn compile(reply: &str) -> Screen {
    compile_as(Format::Express, &Catalogs::default(), reply)
}

/// Compiles whole, having checked that single bytes give the same.
pub fn compile_as(format: Format, catalogs: &Catalogs, reply: &str) -> Screen {
    let whole = stream(format, catalogs, [reply.as_bytes()]);
    whole.assert_same(&stream(format, catalogs, reply.as_bytes().chunks(1)), reply);
    whole
}

pub fn stream<'a>(format: Format, catalogs: &Catalogs, chunks: impl IntoIterator<Item = &'a [u8]>) -> Screen {
    let mut compiler = Compiler::new(catalogs.clone(), format);
    let mut screen = Screen { catalogs: catalogs.clone(), ..Screen::default() };
    chunks.into_iter().for_each(|chunk| screen.take(compiler.push(chunk)));
    screen.take(compiler.finish());
    screen
}

impl Screen {
    pub fn of(catalogs: &Catalogs, messages: impl IntoIterator<Item = Message>) -> Self {
        let mut screen = Self { catalogs: catalogs.clone(), ..Self::default() };
        screen.take(messages.into_iter().map(Event::Message).collect());
        screen
    }

    pub fn take(&mut self, events: Vec<Event>) {
        for event in events {
            match event {
                Event::Text(text) => self.prose += &text,
                Event::Diagnostic(diagnostic) => {
                    assert!(diagnostic.position.is_some() && !diagnostic.hint.is_empty(), "{diagnostic}");
                    self.diagnostics.push(diagnostic);
                }
                Event::Message(message) => {
                    self.apply(&message);
                    self.messages.push(message);
                }
            }
        }
    }

    /// Panics at anything that a strict renderer would refuse.
    fn apply(&mut self, message: &Message) {
        let Some(id) = message.surface_id() else { return };
        if let Message::CreateSurface(create) = message {
            let header = CreateSurface { components: Vec::new(), data_model: None, ..create.clone() };
            let data = create.data_model.clone().unwrap_or_default().into();
            let before =
                self.surfaces.insert(id.into(), Surface { header, components: BTreeMap::new(), data });
            assert!(before.is_none(), "{id} is created twice");
        }
        if let Message::DeleteSurface(_) = message {
            return drop(self.surfaces.remove(id));
        }
        let surface = self.surfaces.get_mut(id).unwrap_or_else(|| panic!("{id} is not live"));
        for component in message.components() {
            assert_eq!(self.catalogs.check_component(surface.header.catalog_id.as_deref(), component), []);
            surface.components.insert(component.id.to_string(), Component::clone(component));
        }
        if let Message::UpdateDataModel(update) = message {
            data::set(&mut surface.data, update.path.as_deref().unwrap_or("/"), update.value.clone())
                .unwrap();
        }
    }

    pub fn main(&self) -> &Surface {
        &self.surfaces["main"]
    }

    pub fn component(&self, id: &str) -> Value {
        json!(self.main().components[id])
    }

    /// Each surface's options, data and tree, with children in place of their ids. Panics at a placeholder.
    pub fn state(&self, with_ids: bool) -> Value {
        let state = |surface: &Surface| {
            let resolver = self.catalogs.resolver(surface.header.catalog_id.as_deref());
            json!({"header": surface.header, "data": surface.data, "tree": surface.tree("root", resolver, with_ids, 0)})
        };
        self.surfaces.iter().map(|(id, surface)| (id, state(surface))).collect()
    }

    /// The literal text of the main surface, in reading order.
    pub fn texts(&self) -> Vec<String> {
        fn collect(tree: &Value, texts: &mut Vec<String>) {
            texts.extend(tree["text"].as_str().map(str::to_owned));
            tree["@children"].as_array().into_iter().flatten().for_each(|child| collect(child, texts));
        }
        let mut texts = Vec::new();
        collect(&self.state(false)["main"]["tree"], &mut texts);
        texts
    }

    pub fn problems(&self) -> Vec<(Severity, Code)> {
        self.diagnostics.iter().map(|diagnostic| (diagnostic.severity, diagnostic.code)).collect()
    }

    pub fn assert_same(&self, other: &Self, reply: &str) {
        assert_eq!(self.state(true), other.state(true), "in:\n{reply}");
        let said = |screen: &Self| BTreeSet::from_iter(screen.diagnostics.iter().map(Diagnostic::to_string));
        assert_eq!((&self.prose, said(self)), (&other.prose, said(other)), "in:\n{reply}");
    }
}

impl Surface {
    fn tree(&self, id: &str, resolver: Resolver, with_ids: bool, depth: usize) -> Value {
        assert!(depth < 200, "{id} contains itself");
        let component = self.components.get(id).unwrap_or_else(|| panic!("{id} is still a placeholder"));
        let (mut tree, mut ids) = (json!(component), Vec::new());
        let kind = resolver.component(component).unwrap().1;
        kind.each_child(component, |child| ids.push(child.id));
        if !with_ids {
            tree["id"] = Value::Null;
            for property in kind.properties.iter().filter(|property| property.shape.holds_children()) {
                if let Some(value) = tree.get_mut(property.name.as_str()) {
                    blank_ids(value, &ids);
                }
            }
        }
        tree["@children"] = ids.iter().map(|id| self.tree(id, resolver, with_ids, depth + 1)).collect();
        tree
    }
}

fn blank_ids(value: &mut Value, ids: &[&str]) {
    match value {
        Value::String(id) if ids.contains(&id.as_str()) => *value = Value::Null,
        Value::Array(items) => items.iter_mut().for_each(|item| blank_ids(item, ids)),
        Value::Object(fields) => {
            fields
                .iter_mut()
                .filter(|(key, _)| !["path", "title"].contains(&key.as_str()))
                .for_each(|(_, item)| blank_ids(item, ids));
        }
        _ => {}
    }
}
