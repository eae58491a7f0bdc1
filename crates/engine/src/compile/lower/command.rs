//! The arguments of statements that are commands.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::call::catalog_argument;
use super::{Lowered, Lowering, Place};
use crate::catalog::{Callers, Common, Property, Shape};
use crate::diagnostic::{Code, Diagnostic};
use crate::format::{Item, Kind};
use crate::protocol::{CreateSurface, FunctionCall};
use crate::{Name, limits};

impl Lowering<'_> {
    /// The arguments of `surface` and `deleteSurface`.
    pub fn surface_header(&mut self, items: &[Item], at: usize) -> Lowered<CreateSurface> {
        let parameters = [
            Property::required("surfaceId", Shape::Text),
            Property::optional("catalogId", Shape::Text),
            Property::optional("sendDataModel", Shape::Boolean),
            // Whether a surface is created or updated follows from whether it is live.
            Property::optional("update", Shape::Boolean),
            Property::optional("metadata", Shape::Any),
        ];
        let mut fields =
            self.fields(&parameters, items.iter(), &Kind::Call("surface".into(), Vec::new()).at(at))?;
        if let Some(id) = fields.get("catalogId")
            && let Err(fault) = self.resolver.catalog(id.as_str())
        {
            self.note(at, fault);
            fields.swap_remove("catalogId");
        }
        if fields
            .get("metadata")
            .is_some_and(|metadata| self.conform(Common::Metadata, metadata, at).is_err())
        {
            fields.swap_remove("metadata");
        }
        if fields["surfaceId"] == "" {
            return self.fault(
                at,
                Diagnostic::fault(Code::InvalidValue, "a surface's id is empty", "Give it a name."),
            );
        }
        if let Value::String(id) = &mut fields["surfaceId"]
            && id.len() > limits::SURFACE_ID_BYTES
        {
            id.truncate(id.floor_char_boundary(limits::SURFACE_ID_BYTES));
            let message = format!("this surface's id is over {} bytes, and is cut", limits::SURFACE_ID_BYTES);
            self.note(at, Diagnostic::fault(Code::Limit, message, "Give it a short one."));
        }
        self.typed(fields.into(), at)
    }

    /// A function for the renderer to run, with who may call it and the `functionCallId` that was given, if one was.
    pub fn renderer_call(
        &mut self,
        name: &str,
        items: &[Item],
        at: usize,
    ) -> Lowered<(Callers, Option<Name>, FunctionCall)> {
        let is_id = |item: &&Item| item.key.as_deref() == Some("functionCallId");
        let id = items
            .iter()
            .find(is_id)
            .map(|item| self.value(&item.value, &Shape::Text, Place::Elsewhere))
            .transpose()?;
        let (catalog, function) = self.function(name, items, at)?;
        let mut own: Vec<_> =
            items.iter().filter(|item| !is_id(item) && catalog_argument(item).is_none()).cloned().collect();
        own.push(Item::named("catalogId", Kind::Text(catalog.id().into()).at(at)));
        let mut call = self.call(&function.name, &own, &Kind::Call(name.into(), Vec::new()).at(at))?;
        call["catalogId"] = catalog.id().into();
        self.conform(Common::Call, &call, at)?;
        Ok((function.callers, id.as_ref().and_then(Value::as_str).map(Name::from), self.typed(call, at)?))
    }

    fn conform(&mut self, common: Common, value: &Value, at: usize) -> Lowered<()> {
        self.intact(|this| {
            this.resolver.check_common(common, value).into_iter().for_each(|fault| this.note(at, fault));
            Ok(())
        })
    }

    fn typed<T: DeserializeOwned>(&mut self, value: Value, at: usize) -> Lowered<T> {
        serde_json::from_value(value).or_else(|error| {
            self.fault(at, Diagnostic::fault(Code::InvalidValue, error.to_string(), "Check the arguments."))
        })
    }
}
