//! Shortcuts through compiled schemas, taken once so that no message pays for how a catalog is laid out.

use super::validate::is_reserved;
use super::{Rule, SchemaId, Schemas, Type};
use crate::Name;
use crate::catalog::Property;

/// Replaces each reference to a small schema by its rules, and drops a type that the options imply.
pub(super) fn schemas(mut schemas: Schemas) -> Schemas {
    // A definition is compiled after what first refers to it, so this order sees most targets finished.
    for id in (0..schemas.len()).rev() {
        if let [Rule::Also(target)] = schemas[id][..] {
            schemas[id][0] = match &schemas[target][..] {
                [Rule::Common(common)] => Rule::Common(*common),
                [Rule::Type(types)] => Rule::Type(types.clone()),
                [Rule::Also(further)] => Rule::Also(*further),
                _ => Rule::Also(target),
            };
        }
        if let [Rule::Type(types), Rule::Enum(options)] = &schemas[id][..]
            && options.iter().all(|option| types.iter().any(|kind| kind.matches(option)))
        {
            schemas[id].remove(0);
        }
    }
    schemas
}

/// A component's schema as a list of properties, each declared once.
#[derive(Debug, Default)]
pub(in crate::catalog) struct Record {
    pub fields: Vec<(Name, SchemaId)>,
    /// A bit for each field.
    pub required: u64,
}

/// More parts or properties than this are left to the general rules.
const MOST: usize = u64::BITS as usize;

impl Record {
    /// `None` when the schema of the component `name` says more than that.
    pub fn of(schemas: &Schemas, id: SchemaId, name: &str) -> Option<Self> {
        let is_never = |id: &SchemaId| matches!(schemas[*id][..], [Rule::Never]);
        let (mut record, mut required, mut parts) = (Self::default(), Vec::new(), vec![id]);
        let (mut lists, mut closed, mut at) = (0, false, 0);
        while let Some(part) = parts.get(at).copied() {
            for rule in &schemas[part] {
                match rule {
                    Rule::Also(other) if parts.len() < MOST => parts.push(*other),
                    Rule::Type(types) if types.contains(&Type::Object) => {}
                    Rule::Common(common) if common.is_mixin() => {}
                    Rule::Unevaluated(rest) if at == 0 && is_never(rest) => {}
                    Rule::Required(names) => required.extend(names),
                    Rule::Properties { named, patterned, rest }
                        if patterned.is_empty() && rest.as_ref().is_none_or(is_never) =>
                    {
                        (lists, closed) = (lists + 1, closed || rest.is_some());
                        record.fields.extend(named.iter().cloned());
                    }
                    _ => return None,
                }
            }
            at += 1;
        }
        record.fields.retain(|(field, id)| match &schemas[*id][..] {
            [Rule::Enum(options)] if field == "component" => options[..] != [name],
            _ => true,
        });
        if record.fields.len() > MOST || closed && lists > 1 {
            return None;
        }
        let place = |name: &Name| record.fields.iter().position(|(field, _)| field == name);
        let plain =
            |(at, (name, _)): (usize, &(Name, SchemaId))| !is_reserved(name) && place(name) == Some(at);
        record.fields.iter().enumerate().all(plain).then_some(())?;
        let mut own = required.into_iter().filter(|name| !matches!(name.as_str(), "id" | "component"));
        record.required = own.try_fold(0, |bits, name| Some(bits | 1 << place(name)?))?;
        Some(record)
    }

    /// The schema of each of `properties`, if those are its fields and are required alike.
    pub fn schemas_of(&self, properties: &[Property]) -> Option<Vec<SchemaId>> {
        let schema = |property: &Property| {
            let at = self.fields.iter().position(|(name, _)| *name == property.name)?;
            (property.required == (self.required >> at & 1 == 1)).then_some(self.fields[at].1)
        };
        (properties.len() == self.fields.len()).then(|| properties.iter().map(schema).collect())?
    }
}
