//! Catalogs cut down to chosen components and functions.

use serde_json::{Value, json};

use super::{Catalog, CatalogError, Catalogs, unknown};
use crate::diagnostic::Code;
use crate::protocol::data;

impl Catalogs {
    /// The same catalogs with only these components and functions. `None` keeps all of a kind.
    ///
    /// Their prompt is shorter, and what they leave out is invalid.
    ///
    /// # Errors
    /// When a name is in none of them, or something kept refers to something that is not.
    pub fn pruned(
        &self,
        components: Option<&[&str]>,
        functions: Option<&[&str]>,
    ) -> Result<Self, CatalogError> {
        if components.is_none() && functions.is_none() {
            return Ok(self.clone());
        }
        let mut documents: Vec<_> = self.iter().map(|catalog| catalog.document.clone()).collect();
        for (section, code, chosen) in [
            ("components", Code::UnknownComponent, components),
            ("functions", Code::UnknownFunction, functions),
        ] {
            let Some(chosen) = chosen else { continue };
            let declared = self.iter().filter_map(|catalog| catalog.document[section].as_object());
            let known = declared.flat_map(|entries| entries.keys().map(String::as_str));
            if let Some(name) = chosen.iter().find(|name| known.clone().all(|known| known != **name)) {
                let fault = unknown(code, name, known);
                return Err(CatalogError::invalid(
                    &format!("/{section}"),
                    format!("{}. {}", fault.message, fault.hint),
                ));
            }
            for entries in
                documents.iter_mut().filter_map(|document| document.get_mut(section)?.as_object_mut())
            {
                entries.retain(|name, _| chosen.contains(&name.as_str()));
            }
        }
        let reload = |mut document| {
            list_members(&mut document);
            drop_unused_definitions(&mut document);
            Catalog::from_value(document)
        };
        Ok(Self::new(documents.into_iter().map(reload).collect::<Result<Vec<_>, _>>()?))
    }
}

/// Makes `anyComponent` and `anyFunction` list what the document declares.
pub(crate) fn list_members(document: &mut Value) {
    if !document["$defs"].is_object() {
        document["$defs"] = json!({});
    }
    for (section, any) in [("components", "anyComponent"), ("functions", "anyFunction")] {
        let names = document[section].as_object().into_iter().flat_map(|entries| entries.keys());
        let members: Vec<_> =
            names.map(|name| json!({"$ref": format!("#/{section}/{}", data::escape(name))})).collect();
        document["$defs"][any] = if members.is_empty() { false.into() } else { json!({"oneOf": members}) };
    }
}

fn drop_unused_definitions(document: &mut Value) {
    let mut used: foldhash::HashSet<String> =
        ["anyComponent", "anyFunction", "theme"].map(Into::into).into_iter().collect();
    let mut queue = vec![&document["components"], &document["functions"], &document["$defs"]["theme"]];
    while let Some(value) = queue.pop() {
        queue.extend(value.as_array().into_iter().flatten());
        queue.extend(value.as_object().into_iter().flat_map(|object| object.values()));
        let target = value["$ref"].as_str().and_then(|reference| reference.split_once("#/$defs/"));
        if let Some(name) = target.and_then(|(_, pointer)| data::segments(pointer).next())
            && used.insert(name.to_string())
        {
            queue.push(&document["$defs"][name.as_ref()]);
        }
    }
    if let Value::Object(definitions) = &mut document["$defs"] {
        definitions.retain(|name, _| used.contains(name));
    }
}
