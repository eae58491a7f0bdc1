//! The arguments that every component takes, beside its own properties.

use super::call::catalog_argument;
use super::{Lowered, Lowering, Place};
use crate::catalog::{ComponentType, Shape, accessibility_shape};
use crate::diagnostic::{Code, Diagnostic};
use crate::format::{Expr, Item, Kind};
use crate::protocol::key;
use crate::{Component, limits};

pub(super) enum Extra {
    Id,
    CatalogId,
    Checks,
    Accessibility,
    Metadata,
}

impl Lowering<'_> {
    #[inline]
    pub(super) fn extra(&mut self, kind: &ComponentType, item: &Item) -> Option<Extra> {
        let Some(key) = &item.key else {
            let is_check = |this: &mut Self, expr| matches!(this.resolve(expr).kind, Kind::Check(..));
            let checks = match &self.resolve(&item.value).kind {
                Kind::List(listed) => listed.first().is_some_and(|first| is_check(self, first)),
                Kind::Map(_) => return catalog_argument(item).map(|_| Extra::CatalogId),
                kind => matches!(kind, Kind::Check(..)),
            };
            return checks.then_some(Extra::Checks);
        };
        match key.strip_prefix('@').unwrap_or(key) {
            _ if kind.property(key).is_some() => None,
            "id" => Some(Extra::Id),
            "catalogId" => Some(Extra::CatalogId),
            "checks" => Some(Extra::Checks),
            "accessibility" => Some(Extra::Accessibility),
            "metadata" => Some(Extra::Metadata),
            _ => matches!(item.value.kind, Kind::Check(..)).then_some(Extra::Checks),
        }
    }

    /// Fails when a check is lost that guards an action, or is only waiting for a name.
    #[inline(never)]
    pub(super) fn add_extras(
        &mut self,
        component: &mut Component,
        kind: &ComponentType,
        extras: &[(&Item, Extra)],
        subject: Option<&Expr>,
    ) -> Lowered<()> {
        let (mut checks, mut lost) = (Vec::new(), false);
        for (item, extra) in extras {
            let value = self.resolve(&item.value);
            let (key, shape) = match extra {
                Extra::Id if matches!(&value.kind, Kind::Text(id) if id.len() > limits::ID_BYTES) => {
                    self.note(value.at, long_id());
                    continue;
                }
                Extra::Id | Extra::CatalogId => continue,
                Extra::Accessibility => (key::ACCESSIBILITY, accessibility_shape()),
                Extra::Metadata => (key::METADATA, &Shape::Any),
                Extra::Checks if !kind.checkable => {
                    let message = format!("{} takes no checks", kind.name);
                    self.note(
                        value.at,
                        Diagnostic::fault(
                            Code::UnknownProperty,
                            message,
                            "Put checks on an input or a button.",
                        ),
                    );
                    lost = true;
                    continue;
                }
                Extra::Checks => {
                    for check in if let Kind::List(listed) = &value.kind {
                        listed
                    } else {
                        std::slice::from_ref(value)
                    } {
                        let lowered = self.descend(check, |this| this.check(check, subject));
                        lost |= lowered.is_err();
                        checks.extend(lowered);
                    }
                    continue;
                }
            };
            if let Ok(value) = self.value(value, shape, Place::Elsewhere) {
                component.set(key, value);
            }
        }
        if !checks.is_empty() {
            component.set(key::CHECKS, checks.into());
        }
        let acts = || {
            kind.properties
                .iter()
                .any(|property| property.shape.holds_action() && component.get(&property.name).is_some())
        };
        if lost && (self.outcome.waiting || acts()) { self.skip() } else { Ok(()) }
    }
}

#[cold]
pub(in crate::compile) fn long_id() -> Diagnostic {
    let message = format!("this id is over {} bytes, and is not used", limits::ID_BYTES);
    Diagnostic::fault(Code::Limit, message, "Give it a short one.")
}
