//! The catalogs in use together, and checking things against them.

use std::sync::Arc;

use serde_json::Value;

use super::schema::{Common, Validator};
use super::{Catalog, ComponentType, Function};
use crate::Component;
use crate::diagnostic::{Code, Diagnostic, excerpt, near_miss};
use crate::protocol::{data, key};

/// The catalogs that a renderer has, in order of preference. Cheap to clone.
#[derive(Debug, Clone)]
pub struct Catalogs(Arc<[Arc<Catalog>]>);

impl Default for Catalogs {
    /// The basic catalog alone.
    fn default() -> Self {
        Self::new([Catalog::basic()])
    }
}

impl Catalogs {
    /// Of two with one id, the first counts.
    pub fn new(catalogs: impl IntoIterator<Item = impl Into<Arc<Catalog>>>) -> Self {
        let mut unique = Vec::<Arc<Catalog>>::new();
        for catalog in catalogs.into_iter().map(Into::into) {
            if unique.iter().all(|known| known.id != catalog.id) {
                unique.push(catalog);
            }
        }
        Self(unique.into())
    }

    /// Each of them, shareable.
    pub fn as_slice(&self) -> &[Arc<Catalog>] {
        &self.0
    }

    /// Each of them.
    pub fn iter(&self) -> impl Iterator<Item = &Catalog> + Clone {
        self.0.iter().map(Arc::as_ref)
    }

    /// One by id.
    pub fn get(&self, id: &str) -> Option<&Catalog> {
        self.iter().find(|catalog| catalog.id == id)
    }

    /// The id of the only one. With several, a new surface has none of its own, and each component names one.
    pub fn only_id(&self) -> Option<&str> {
        if let [only] = self.as_slice() { Some(only.id()) } else { None }
    }

    /// Whether any of them has a component by this name.
    pub fn has_component(&self, name: &str) -> bool {
        self.iter().any(|catalog| catalog.component(name).is_some())
    }

    /// Whether any of them has a function by this name that [is an action](Function::is_action).
    pub fn has_action(&self, name: &str) -> bool {
        self.iter().any(|catalog| catalog.function(name).is_some_and(Function::is_action))
    }

    /// Resolves names as a surface does whose `catalogId` is `default`.
    pub fn resolver(&self, default: Option<&str>) -> Resolver<'_> {
        Resolver { catalogs: self, default: default.and_then(|id| self.get(id)), any_id: false }
    }

    /// The place of one among them, for [`Catalogs::resolver_at`].
    pub(crate) fn position(&self, id: Option<&str>) -> Option<usize> {
        self.iter().position(|catalog| Some(catalog.id()) == id)
    }

    /// As [`Catalogs::resolver`], with no search.
    pub(crate) fn resolver_at(&self, default: Option<usize>) -> Resolver<'_> {
        Resolver { catalogs: self, default: default.map(|at| &*self.0[at]), any_id: false }
    }

    /// Every way in which `component` breaks its catalog, on a surface whose `catalogId` is `default`.
    pub fn check_component(&self, default: Option<&str>, component: &Component) -> Vec<Diagnostic> {
        self.resolver(default).check_component(component)
    }

    /// As [`Resolver::mend_component`].
    pub fn mend_component(
        &self,
        default: Option<&str>,
        component: &mut Component,
    ) -> (bool, Vec<Diagnostic>) {
        self.resolver(default).mend_component(component)
    }
}

/// Finds components and functions for one surface: by their own catalog id, else in the surface's catalog.
#[derive(Debug, Clone, Copy)]
pub struct Resolver<'a> {
    /// All that are loaded.
    pub catalogs: &'a Catalogs,
    /// The surface's own.
    pub default: Option<&'a Catalog>,
    /// Reads an id that is not loaded as `default`, as the protocol's schemas do.
    pub any_id: bool,
}

impl<'a> Resolver<'a> {
    /// The catalog of something that names `id`, or no catalog, for itself.
    ///
    /// # Errors
    /// When that catalog is not loaded.
    pub fn catalog(&self, id: Option<&str>) -> Result<&'a Catalog, Diagnostic> {
        let named = id.and_then(|id| self.catalogs.get(id));
        named.or(self.default.filter(|_| id.is_none() || self.any_id)).ok_or_else(|| {
            let message = match id {
                Some(id) => format!("there is no catalog `{}`", excerpt(id)),
                None => "neither this nor its surface names a catalog that is loaded".into(),
            };
            let ids: Vec<_> = self.catalogs.iter().map(Catalog::id).collect();
            Diagnostic::fault(Code::UnknownCatalog, message, format!("Use one of: {}.", ids.join(", ")))
        })
    }

    /// What the catalog says of `component`.
    ///
    /// # Errors
    /// When its catalog is not loaded or does not declare it.
    pub fn component(&self, component: &Component) -> Result<(&'a Catalog, &'a ComponentType), Diagnostic> {
        self.component_named(&component.kind, component.catalog_id())
    }

    pub(crate) fn component_named(
        &self,
        name: &str,
        catalog_id: Option<&str>,
    ) -> Result<(&'a Catalog, &'a ComponentType), Diagnostic> {
        let catalog = self.catalog(catalog_id)?;
        let names = catalog.components().map(|kind| kind.name.as_str());
        let undeclared = || unknown(Code::UnknownComponent, name, names).under("/component");
        Ok((catalog, catalog.component(name).ok_or_else(undeclared)?))
    }

    /// What the catalog says of the function `name`.
    ///
    /// # Errors
    /// When its catalog is not loaded or does not declare it.
    pub fn function(
        &self,
        name: &str,
        catalog_id: Option<&str>,
    ) -> Result<(&'a Catalog, &'a Function), Diagnostic> {
        let catalog = self.catalog(catalog_id)?;
        let names = catalog.functions().map(|function| function.name.as_str());
        Ok((catalog, catalog.function(name).ok_or_else(|| unknown(Code::UnknownFunction, name, names))?))
    }

    /// Every way in which `component` breaks its catalog, with paths from the component.
    pub fn check_component(&self, component: &Component) -> Vec<Diagnostic> {
        let faults = self
            .component(component)
            .map_or_else(|fault| vec![fault], |declared| self.check_declared(declared, component));
        faults.into_iter().map(|fault| fault.on_component(&component.id)).collect()
    }

    pub(crate) fn check_declared(
        &self,
        declared: (&Catalog, &ComponentType),
        component: &Component,
    ) -> Vec<Diagnostic> {
        let mut validator = Validator::new(*self);
        validator.component(declared, &component.id, component.entries());
        validator.finish()
    }

    /// Every way in which `value` is not the protocol's type `common`, with paths from the value.
    pub fn check_common(&self, common: Common, value: &Value) -> Vec<Diagnostic> {
        let mut validator = Validator::new(*self);
        validator.common(common, value);
        validator.finish()
    }

    /// Takes out the invalid properties that `component` can do without, and says whether the rest is valid.
    ///
    /// An action never outlives the checks that guard it.
    pub fn mend_component(&self, component: &mut Component) -> (bool, Vec<Diagnostic>) {
        let faults = self.check_component(component);
        if faults.is_empty() {
            return (true, faults);
        }
        let Ok((_, kind)) = self.component(component) else { return (false, faults) };
        let blamed: foldhash::HashSet<_> =
            faults.iter().filter_map(|fault| data::segments(&fault.path).next()).collect();
        let unguarded = blamed.contains(key::CHECKS);
        component.properties.retain(|(name, _)| {
            let acts = || kind.property(name).is_some_and(|property| property.shape.holds_action());
            !(blamed.contains(name.as_str()) || unguarded && acts())
        });
        drop(blamed);
        (self.check_component(component).is_empty(), faults)
    }
}

/// The fault for a name that is not among `known`, with the nearest of them or else all as its hint.
pub(crate) fn unknown<'a>(
    code: Code,
    name: &str,
    known: impl Iterator<Item = &'a str> + Clone,
) -> Diagnostic {
    let what = match code {
        Code::UnknownComponent => "a component of this catalog",
        Code::UnknownFunction => "a function of this catalog",
        Code::UnknownProperty => "a property here",
        _ => "one of the options",
    };
    let hint = match near_miss(name, known.clone()) {
        Some(near) => format!("Write `{near}`."),
        None if known.clone().next().is_none() => "Leave it out.".into(),
        None => format!("Use one of: {}.", known.collect::<Vec<_>>().join(", ")),
    };
    Diagnostic::fault(code, format!("`{}` is not {what}", excerpt(name)), hint)
}
