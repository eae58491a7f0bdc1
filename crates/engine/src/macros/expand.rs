//! One use of one macro: its statements, compiled with its arguments and given ids of its own.

use std::borrow::Cow;
use std::sync::Arc;

use compact_str::format_compact;
use foldhash::{HashMap, HashSet};
use serde_json::Value;

use super::Answer;
use super::bind::{Binder, walk, with_defaults};
use super::body::Body;
use super::library::{Library, SLOT};
use super::private::{SEPARATOR, home, is_private};
use crate::catalog::{ComponentType, Resolver};
use crate::diagnostic::Severity;
use crate::format::{Format, Integrity, Note, Target};
use crate::protocol::{CreateSurface, Object, ROOT, data, key};
use crate::{Compiler, Component, Name};

/// Marks the id of a component that the instance was given, which no name in a template can then capture.
const OUTER: &str = "outer:";

pub(super) struct Use<'a> {
    pub library: &'a Library,
    pub instance: &'a Component,
    /// What its inner ids and its data are named after.
    pub namespace: &'a str,
    /// The surface's own catalog.
    pub catalog_id: Option<&'a str>,
    /// Whether its actions may go live.
    pub whole: bool,
}

pub(super) struct Expansion {
    /// The root, which has the instance's id, comes first. Some may be macros in turn.
    pub components: Vec<Component>,
    /// What goes at the use's [`home`], or `null`.
    pub data: Value,
    pub notes: Vec<Note>,
    /// The first fault among the notes, in words.
    pub fault: Option<String>,
    pub used: HashSet<Name>,
}

impl Use<'_> {
    fn resolver(&self) -> Resolver<'_> {
        self.library.templated.resolver(self.catalog_id)
    }

    /// The arguments as the macro sees them, and the ids of the components among them.
    pub fn arguments(&self) -> (Object, Vec<Name>) {
        let Some(kind) = self.library.kind(&self.instance.kind) else { return Default::default() };
        let (mut instance, mut children) = (self.instance.clone(), Vec::new());
        kind.rename_children(&mut instance, &|id| format_compact!("{OUTER}{id}"));
        kind.each_child(&instance, |child| children.push(child.id.into()));
        let mut arguments = with_defaults(&instance, kind);
        arguments.retain(|name, _| self.declares(name));
        (arguments, children)
    }

    fn declares(&self, name: &str) -> bool {
        let signature = &self.library.entries[&self.instance.kind].declared.signature;
        signature.parameters.iter().any(|parameter| parameter.name == name)
    }

    /// Compiles the template, or what a function answered.
    pub fn expand(&self, answer: Option<Answer>) -> Result<Expansion, String> {
        let kind = self.library.kind(&self.instance.kind).ok_or("it is not a macro")?;
        let is_answer = answer.is_some();
        let Answer { ui, data: given } = answer.unwrap_or_default();
        let body = self.body(ui)?;
        let (home, (arguments, children)) = (home(self.namespace), self.arguments());
        let paths = walk(arguments.values()).filter_map(|value| value[key::PATH].as_str());
        let mut binder = Binder {
            kind,
            arguments: &arguments,
            resolver: self.resolver(),
            home: &home,
            data: given,
            outer_paths: paths.filter(|_| is_answer).collect(),
            used: HashSet::default(),
            in_repeat: false,
        };
        let (mut statements, repeated) = (body.statements.clone(), body.repeated());
        for statement in &mut statements {
            binder.in_repeat = matches!(&statement.target, Target::Name(name) if repeated.contains(name));
            binder.statement(statement);
            statement.integrity = if self.whole { statement.integrity } else { Integrity::Damaged };
        }
        let seed = self.seed(&home, &binder.data, children)?;
        let (made, notes) = Compiler::run(&self.library.templated, seed, statements.into_iter());
        let fault = notes.iter().find(|(_, note)| note.severity == Severity::Fault);
        let fault = fault.cloned().map(|note| body.describe(note));
        let made = made.ok_or_else(|| fault.clone().unwrap_or_else(|| "it has nothing to show".into()))?;
        self.check_repeats(&made.components)?;

        // The data that a template sets are defaults for what its function gives.
        let mut own =
            data::get(&made.data_model.unwrap_or_default().into(), &home).cloned().unwrap_or_default();
        if let Some(own) = own.as_object_mut() {
            own.extend(binder.data);
        }
        let components = self.renamed(made.components, kind);
        Ok(Expansion { components, data: own, notes, fault, used: binder.used })
    }

    fn body(&self, ui: Value) -> Result<Cow<'_, Body>, String> {
        let entry = &self.library.entries[&self.instance.kind];
        match ui {
            Value::Null => {
                entry.body.as_ref().map(Cow::Borrowed).ok_or_else(|| "it gave nothing to show".into())
            }
            Value::String(text) => {
                Body::read(&text, Format::Express, &self.library.templated).map(Cow::Owned)
            }
            components => Body::of_components(components, self.resolver()).map(Cow::Owned),
        }
    }

    /// A surface with the given data, and a stand-in for each given child.
    fn seed(&self, home: &str, given: &Object, children: Vec<Name>) -> Result<CreateSurface, String> {
        let mut model = Value::from(Object::new());
        if !given.is_empty() {
            data::set(&mut model, home, given.clone().into()).map_err(|fault| fault.message)?;
        }
        let catalog_id = self.library.templated.iter().next().map(crate::Catalog::id);
        let stand_in = |id| {
            Arc::new(Component {
                id,
                kind: SLOT.into(),
                properties: vec![(key::CATALOG_ID.into(), catalog_id.into())],
            })
        };
        Ok(CreateSurface {
            catalog_id: self.catalog_id.map(Name::from),
            components: children.into_iter().map(stand_in).collect(),
            data_model: if let Value::Object(model) = model { Some(model) } else { None },
            ..CreateSurface::default()
        })
    }

    /// A given child that repeated over the macro's own list could read it, and send it to the model.
    fn check_repeats(&self, components: &[Arc<Component>]) -> Result<(), String> {
        let (mut below, mut pending) = (HashMap::<&str, Vec<&str>>::default(), Vec::new());
        for component in components {
            let Ok((_, kind)) = self.resolver().component(component) else { continue };
            kind.each_child(component, |child| {
                below.entry(&component.id).or_default().push(child.id);
                pending.extend(child.repeat.filter(|path| is_private(path)).map(|_| child.id));
            });
        }
        while let Some(id) = pending.pop() {
            if id.starts_with(OUTER) {
                return Err("a given component cannot be repeated over the macro's own data".into());
            }
            pending.extend(below.remove(id).unwrap_or_default());
        }
        Ok(())
    }

    fn renamed(&self, components: Vec<Arc<Component>>, kind: &ComponentType) -> Vec<Component> {
        let rename = |id: &str| match id.strip_prefix(OUTER) {
            Some(outer) => outer.into(),
            None if id == ROOT => self.instance.id.clone(),
            None => format_compact!("{}{SEPARATOR}{id}", self.namespace),
        };
        let own = components.into_iter().filter(|component| component.kind != SLOT).map(|component| {
            let mut component = Arc::unwrap_or_clone(component);
            component.id = rename(&component.id);
            if let Ok((_, kind)) = self.resolver().component(&component) {
                kind.rename_children(&mut component, &rename);
            }
            component
        });
        let mut own: Vec<_> = own.collect();
        // What every component takes, such as `weight` and `@accessibility`, is meant for the root.
        let Some(root) = own.first_mut() else { return own };
        let root_kind = self.resolver().component(root).ok().map(|(_, kind)| kind);
        for (name, value) in self.instance.entries().filter(|(name, _)| *name != key::CATALOG_ID) {
            let is_shared = kind.property(name).is_some() && !self.declares(name);
            if name.starts_with('@') || is_shared && root_kind.is_some_and(|it| it.property(name).is_some()) {
                root.set(name, value.clone());
            }
        }
        own
    }
}
