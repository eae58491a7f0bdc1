//! Surfaces, driven as a view drives them.

mod calls;
mod cases;
mod functions;
mod limits;
mod patches;
mod replay;
mod server;
mod text;

use std::collections::BTreeMap;

use serde_json::{Value, json};
use weft_ui::catalog::BASIC_ID;
use weft_ui::diagnostic::Code;
use weft_ui::locale::Icu;
use weft_ui::protocol::Action;
use weft_ui::surface::{NodeId, Surface, Update};
use weft_ui::{Catalogs, Message, RendererMessage, Surfaces};

fn message(key: &str, body: Value) -> Message {
    serde_json::from_value(json!({"version": "1.0", key: body})).unwrap()
}

fn components(list: Value) -> Message {
    message("updateComponents", json!({"surfaceId": "s", "components": list}))
}

fn data(path: &str, value: Value) -> Message {
    message("updateDataModel", json!({"surfaceId": "s", "path": path, "value": value}))
}

fn bind(path: &str) -> Value {
    json!({"@path": path})
}

fn call(name: &str, args: Value) -> Value {
    json!({"@call": name, "args": args})
}

fn text(id: &str, text: impl Into<Value>) -> Value {
    json!({"id": id, "component": "Text", "text": text.into()})
}

fn column(id: &str, children: Value) -> Value {
    json!({"id": id, "component": "Column", "children": children})
}

fn repeat(id: &str, path: &str) -> Value {
    json!({"componentId": id, "path": path})
}

fn field(id: &str, path: &str) -> Value {
    json!({"id": id, "component": "TextField", "label": id, "value": bind(path)})
}

/// A button whose label is the component `label`.
fn button(id: &str, action: Value) -> Value {
    json!({"id": id, "component": "Button", "child": "label", "action": action})
}

fn with(mut component: Value, name: &str, value: Value) -> Value {
    component[name] = value;
    component
}

fn codes(update: &Update) -> Vec<Code> {
    update.diagnostics.iter().map(|diagnostic| diagnostic.code).collect()
}

fn action(update: &Update) -> Action {
    match &update.messages[..] {
        [RendererMessage::Action(action)] => action.clone(),
        other => panic!("not one action: {other:?}"),
    }
}

/// Surfaces, and a view of them that knows only their patches, as JSON.
struct Screen {
    surfaces: Surfaces,
    nodes: BTreeMap<u64, Value>,
    root: Value,
}

impl Screen {
    fn empty(catalogs: Catalogs, locale: &str) -> Self {
        let surfaces = Surfaces::new(catalogs, locale.parse::<Icu>().unwrap());
        Self { surfaces, nodes: BTreeMap::new(), root: Value::Null }
    }

    fn new(list: Value, model: Value) -> Self {
        let mut screen = Self::empty(Catalogs::default(), "en-US");
        assert_eq!(screen.create(BASIC_ID, list, model).diagnostics, []);
        screen
    }

    fn create(&mut self, catalog_id: &str, list: Value, model: Value) -> Update {
        let body = json!({"surfaceId": "s", "catalogId": catalog_id, "components": list, "dataModel": model});
        self.apply([message("createSurface", body)])
    }

    fn apply(&mut self, messages: impl IntoIterator<Item = Message>) -> Update {
        self.run(|surfaces| surfaces.apply(messages))
    }

    fn input(&mut self, id: &str, value: impl Into<Value>) -> Update {
        let node = self.node(id);
        self.run(|surfaces| surfaces.input(node, "value", value.into()))
    }

    fn press(&mut self, id: &str) -> Update {
        let node = self.node(id);
        self.run(|surfaces| surfaces.trigger(node, 0, true))
    }

    fn run(&mut self, step: impl FnOnce(&mut Surfaces) -> Update) -> Update {
        let update = step(&mut self.surfaces);
        update.patches.iter().for_each(|patch| self.patch(&json!(patch)));
        update
    }

    fn patch(&mut self, patch: &Value) {
        let number = |at: usize| patch[at].as_u64().unwrap();
        match patch[0].as_str().unwrap() {
            "open" | "close" => (self.nodes, self.root) = Default::default(),
            "root" => self.root = patch[2].clone(),
            "create" => {
                let node =
                    with(with(patch[4].clone(), "id", patch[2].clone()), "component", patch[3].clone());
                assert!(self.nodes.insert(number(1), node).is_none());
            }
            "update" => {
                let node = self.nodes.get_mut(&number(1)).unwrap().as_object_mut().unwrap();
                for (name, value) in patch[2].as_object().unwrap() {
                    let before = if value.is_null() {
                        node.remove(name)
                    } else {
                        node.insert(name.clone(), value.clone())
                    };
                    assert_ne!(before.unwrap_or_default(), *value, "{name} did not change");
                }
            }
            "splice" => {
                let list = &mut self.nodes.get_mut(&number(1)).unwrap()[patch[2].as_str().unwrap()]["@nodes"];
                let range = number(3) as usize..(number(3) + number(4)) as usize;
                list.as_array_mut().unwrap().splice(range, patch[5].as_array().unwrap().clone());
            }
            "remove" => {
                for node in patch[1].as_array().unwrap() {
                    self.nodes.remove(&node.as_u64().unwrap()).unwrap();
                }
            }
            other => panic!("no patch is called {other}"),
        }
    }

    fn surface(&self) -> &Surface {
        self.surfaces.iter().next().unwrap()
    }

    fn text(&self) -> String {
        self.surface().to_text()
    }

    /// The newest node of a component.
    fn node(&self, id: &str) -> NodeId {
        *self.nodes.iter().rfind(|(_, node)| node["id"] == id).unwrap().0 as NodeId
    }

    fn props(&self, id: &str) -> &Value {
        &self.nodes[&self.node(id).into()]
    }

    /// The tree with each node in place of its number. Every node must be in it exactly once.
    fn tree(&self) -> Value {
        fn expand(value: &Value, nodes: &mut BTreeMap<u64, Value>) -> Value {
            let mut take = |id: &Value| expand(&nodes.remove(&id.as_u64().unwrap()).unwrap(), nodes);
            match value {
                _ if value["@node"].is_u64() => take(&value["@node"]),
                _ if value["@nodes"].is_array() => {
                    value["@nodes"].as_array().unwrap().iter().map(take).collect()
                }
                Value::Array(items) => items.iter().map(|item| expand(item, nodes)).collect(),
                Value::Object(fields) => {
                    fields.iter().map(|(name, value)| (name, expand(value, nodes))).collect()
                }
                other => other.clone(),
            }
        }
        let mut nodes = self.nodes.clone();
        let tree = expand(&json!({"@node": self.root}), &mut nodes);
        assert!(nodes.is_empty(), "never removed: {nodes:?}");
        tree
    }
}
