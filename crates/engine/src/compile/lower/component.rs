//! Components, and the children inside them.

use std::sync::Arc;

use serde_json::Value;

use super::arguments::{Bound, is_absent};
use super::call::{catalog_argument, event};
use super::value::binding;
use super::{Lowered, Lowering, Place};
use crate::catalog::{Catalog, ComponentType, Property, Resolver, Role, Shape, unknown};
use crate::diagnostic::{Code, near_miss};
use crate::format::{EVENT, Expr, GROWING_TEXT, Item, Kind, TEMPLATE};
use crate::protocol::{ROOT, data, key};
use crate::{Catalogs, Component, Name};

/// Whether a call by this name is a component, or an attempt at one.
pub(in crate::compile) fn names_component(catalogs: &Catalogs, name: &str) -> bool {
    if catalogs.has_component(name) {
        return true;
    }
    if name.eq_ignore_ascii_case(EVENT) || catalogs.iter().any(|catalog| catalog.function(name).is_some()) {
        return false;
    }
    let functions = catalogs.iter().flat_map(Catalog::functions).map(|function| function.name.as_str());
    match name.starts_with(char::is_uppercase) {
        true => !functions.clone().any(|function| function.eq_ignore_ascii_case(name)),
        false => !name.starts_with(['_', '@']) && near_miss(name, component_names(catalogs)).is_some(),
    }
}

/// The component that `expr` calls, if that is in the surface's own catalog and it names no other.
#[inline]
pub(in crate::compile) fn declared<'a>(resolver: Resolver<'a>, expr: &Expr) -> Option<&'a ComponentType> {
    let Kind::Call(name, items) = &expr.kind else { return None };
    resolver.default.filter(|_| items.iter().all(|item| catalog_argument(item).is_none()))?.component(name)
}

fn component_names(catalogs: &Catalogs) -> impl Iterator<Item = &str> + Clone {
    catalogs.iter().flat_map(Catalog::components).map(|kind| kind.name.as_str())
}

/// `None` when the catalog asks more of the component than its shapes show.
pub(crate) fn role_component(role: Role, id: Name, value: Value, resolver: Resolver) -> Option<Component> {
    let mut properties = vec![(role.property.name.clone(), value)];
    if !resolver.default.is_some_and(|default| std::ptr::eq(default, role.catalog)) {
        properties.push((key::CATALOG_ID.into(), role.catalog.id().into()));
    }
    let component = Component { id, kind: role.component.name.clone(), properties };
    resolver.check_component(&component).is_empty().then_some(component)
}

/// How a component's own properties came out.
struct Added {
    stands: bool,
    /// Whether they are valid at a glance, as most are.
    plain: bool,
}

impl<'a> Lowering<'a> {
    /// The component that a statement names, and those written inside it.
    #[inline]
    pub fn definition(&mut self, id: Name, expr: &Expr, declared: Option<&ComponentType>) {
        let expr = self.resolve(expr);
        if self.component_from(id, expr, declared).is_err() || self.aborted {
            self.outcome.components.clear();
        }
        self.outcome.doubtful = !self.whole;
    }

    /// On failure, forgets the components made on the way: a new label must not land on an old button.
    pub(super) fn attempt<T>(&mut self, lower: impl FnOnce(&mut Self) -> Lowered<T>) -> Lowered<T> {
        let made = self.outcome.components.len();
        lower(self).inspect_err(|_| self.outcome.components.truncate(made))
    }

    /// Makes a component of whatever stands where one belongs. What is not [`declared`] is searched for.
    #[inline]
    pub(super) fn component_from(
        &mut self,
        id: Name,
        expr: &Expr,
        declared: Option<&ComponentType>,
    ) -> Lowered<Name> {
        let Kind::Call(name, items) = &expr.kind else { return self.wrapped(id, expr) };
        let value_depth = std::mem::take(&mut self.value_depth);
        let made = match self.resolver.default.zip(declared) {
            Some((catalog, kind)) => self.known_component(id, catalog, kind, items, expr),
            None if names_component(self.resolver.catalogs, name) => self.component(id, name, items, expr),
            None => self.wrapped(id, expr),
        };
        self.value_depth = value_depth;
        made
    }

    #[cold]
    fn wrapped(&mut self, id: Name, expr: &Expr) -> Lowered<Name> {
        let roles = || self.resolver.catalogs.roles();
        let (role, what) = match &expr.kind {
            Kind::Call(name, _) if name == EVENT => (None, ""),
            Kind::Call(name, _) if name == TEMPLATE => (roles().stack, "a list"),
            Kind::List(_) | Kind::Name(_) => (roles().stack, "a list"),
            Kind::Text(_)
            | Kind::Number(_)
            | Kind::Path(_)
            | Kind::Join(_)
            | Kind::Template(_)
            | Kind::Call(..) => (roles().text, "text"),
            _ => (None, ""),
        };
        let Some(role) = role else { return self.mismatch(expr, "a component") };
        let name = &role.component.name;
        let content = self.copy(expr);
        let made = self.wrap(id, role, content)?;
        let message = format!("{what} stands where a component belongs, and is put in a {name}");
        self.repair(expr.at, Code::InvalidValue, message, format!("Write {name}(…) around it."));
        Ok(made)
    }

    fn wrap(&mut self, id: Name, role: Role<'a>, value: Expr) -> Lowered<Name> {
        let call = Expr {
            at: value.at,
            open: value.open,
            kind: Kind::Call(role.component.name.clone(), Vec::new()),
        };
        self.known_component(
            id,
            role.catalog,
            role.component,
            &[Item::named(&role.property.name, value)],
            &call,
        )
    }

    #[inline(never)]
    fn component(&mut self, id: Name, name: &str, items: &[Item], expr: &Expr) -> Lowered<Name> {
        let named = self.named_catalog(items)?;
        let names = component_names(self.resolver.catalogs);
        let found = self.find(expr.at, named, |catalog| catalog.component(name)).or_else(|| {
            let meant = self.correct(expr.at, Code::UnknownComponent, name, names.clone())?;
            self.find(expr.at, named, |catalog| catalog.component(meant))
        });
        if let Some((catalog, kind)) = found {
            return self.known_component(id, catalog, kind, items, expr);
        }
        self.note(expr.at, unknown(Code::UnknownComponent, name, names));
        // Its children are no mistake of their own, so they are kept.
        let mut inside = Vec::new();
        for item in items {
            let value = self.resolve(&item.value);
            let listed =
                if let Kind::List(listed) = &value.kind { listed } else { std::slice::from_ref(value) };
            for child in listed {
                if self.may_be_component(child) {
                    inside.push(self.copy(child));
                }
            }
        }
        match self.resolver.catalogs.stack_role().filter(|_| !inside.is_empty()) {
            Some(stack) => self.wrap(id, stack, Kind::List(inside).at(expr.at)),
            None => self.skip(),
        }
    }

    fn may_be_component(&mut self, expr: &Expr) -> bool {
        match &self.resolve(expr).kind {
            Kind::Call(name, _) => names_component(self.resolver.catalogs, name),
            kind => matches!(kind, Kind::Name(_)),
        }
    }

    fn known_component(
        &mut self,
        id: Name,
        catalog: &Catalog,
        kind: &ComponentType,
        items: &[Item],
        call: &Expr,
    ) -> Lowered<Name> {
        self.outcome.has_children |= kind.holds_children();
        // An input may still lack the word that hides it, or its checks. Only text and containers show early.
        let text = call.open.then(|| self.resolver.catalogs.text_role()).flatten();
        let grows = text.filter(|text| std::ptr::eq(text.component, kind)).map(|text| text.property);
        if call.open && grows.is_none() && (kind.checkable || !kind.holds_children()) {
            return self.skip();
        }
        let mut extras = Vec::new();
        for item in items {
            if let Some(extra) = self.extra(kind, item) {
                extras.push((item, extra));
            }
        }
        let own =
            items.iter().filter(|item| extras.iter().take(64).all(|(extra, _)| !std::ptr::eq(*extra, *item)));
        let made = self.outcome.components.len();
        let mut bound = Bound::new(&kind.properties);
        self.bind(&kind.properties, own, &mut bound)?;

        let properties = Vec::with_capacity(items.len().min(kind.properties.len()));
        let mut component = Component { id, kind: kind.name.clone(), properties };
        let subject =
            || bound.values[kind.properties.iter().position(|property| property.name == "value")?];
        let Added { mut stands, plain } =
            self.add_properties(&mut component, (catalog, kind), &bound, grows, call);
        stands &= extras.is_empty() || self.add_extras(&mut component, kind, &extras, subject()).is_ok();
        if let Some(id) = self.foreign_id(catalog) {
            component.set(key::CATALOG_ID, id.into());
        }
        stands = stands
            && (plain && extras.is_empty()
                || self.resolver.check_declared((catalog, kind), &component).is_empty()
                || self.mend(&mut component, kind, &bound, call));

        if !stands {
            return self.skip();
        }
        let id = component.id.clone();
        self.outcome
            .components
            .push((if call.at == Expr::NOWHERE { self.span.start } else { call.at }, Arc::new(component)));
        if self.outcome.components.len() > made + 1 {
            self.outcome.components[made..].rotate_right(1);
        }
        Ok(id)
    }

    /// `grows` is the property whose text may be unfinished.
    fn add_properties(
        &mut self,
        component: &mut Component,
        (catalog, kind): (&Catalog, &ComponentType),
        bound: &Bound,
        grows: Option<&Property>,
        call: &Expr,
    ) -> Added {
        let (mut stands, mut plain) = (true, kind.has_independent_properties());
        for (index, (property, value)) in kind.properties.iter().zip(&bound.values).enumerate() {
            let value = value.filter(|value| !is_absent(value, property));
            if value.is_none() && !property.required {
                continue;
            }
            let place = Place::Property { parent: &component.id, name: &property.name, index: None };
            let was_waiting = std::mem::take(&mut self.outcome.waiting);
            let lowered = match value {
                Some(Expr { open: true, kind: Kind::Text(text), .. })
                    if grows.is_some_and(|grows| std::ptr::eq(grows, property)) =>
                {
                    self.growing_text(text, if component.id == ROOT { 1 } else { GROWING_TEXT })
                }
                Some(first) if index == bound.more_children.0 && !bound.more_children.1.is_empty() => {
                    self.unlisted_children(first, &bound.more_children.1, &property.shape, place)
                }
                Some(value) => self.attempt(|this| this.value(value, &property.shape, place)),
                None => self.supplied(&component.id, kind, property, call),
            };
            // A child that waits for a name holds only itself back. Any other value holds its component.
            stands &= !self.outcome.waiting || property.shape.holds_children();
            self.outcome.waiting |= was_waiting;
            match lowered {
                Ok(value) => {
                    plain = plain && catalog.plainly_takes(kind, index, &value);
                    component.properties.push((property.name.clone(), value));
                }
                Err(_) => stands &= !property.required,
            }
        }
        Added { stands, plain }
    }

    /// Takes out what the catalog's schema refuses, which knows more than the shapes do.
    #[cold]
    fn mend(&mut self, component: &mut Component, kind: &ComponentType, bound: &Bound, call: &Expr) -> bool {
        let (valid, faults) = self.resolver.mend_component(component);
        for fault in faults.into_iter().filter(|_| !call.open) {
            let blamed = data::segments(&fault.path).next();
            let index = kind.properties.iter().position(|property| blamed.as_deref() == Some(&property.name));
            self.note(index.and_then(|index| bound.values[index]).map_or(call.at, |value| value.at), fault);
        }
        valid
    }

    /// A required property that was left out, where the id says all that it would.
    #[cold]
    fn supplied(
        &mut self,
        id: &str,
        kind: &ComponentType,
        property: &Property,
        call: &Expr,
    ) -> Lowered<Value> {
        let (value, how) = match &property.shape {
            _ if !self.whole || self.failures > 0 => return self.missing(property, call),
            Shape::Action => (event(id), format!("sends the event \"{id}\"")),
            Shape::Dynamic(_) if kind.checkable && property.name == "value" => {
                (binding(id), format!("is bound to ${id}"))
            }
            _ => return self.missing(property, call),
        };
        let message = format!("{} has no `{}`, so it {how}", kind.name, property.name);
        self.repair(
            call.at,
            Code::MissingProperty,
            message,
            format!("Add {}: {}.", property.name, property.shape.noun()),
        );
        Ok(value)
    }
}
