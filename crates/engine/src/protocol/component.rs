use std::fmt;

use serde::de::{Error, MapAccess, Visitor};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use super::{Name, key};

/// One entry of a surface's flat component list.
#[derive(Debug, Clone, PartialEq)]
pub struct Component {
    /// Unique in its surface. A component with the same id replaces this one.
    pub id: Name,
    /// Its name in the catalog, `component` on the wire.
    pub kind: Name,
    /// Everything else, as on the wire, `@checks` and its like included.
    pub properties: Vec<(Name, Value)>,
}

impl Component {
    /// The value of a property.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.properties.iter().find(|(key, _)| key == name).map(|(_, value)| value)
    }

    /// Its properties, in order.
    pub fn entries(&self) -> impl Iterator<Item = (&str, &Value)> + Clone {
        self.properties.iter().map(|(name, value)| (name.as_str(), value))
    }

    /// Sets a property, which keeps its place if it had one.
    pub fn set(&mut self, name: &str, value: Value) {
        match self.properties.iter_mut().find(|(key, _)| key == name) {
            Some((_, slot)) => *slot = value,
            None => self.properties.push((name.into(), value)),
        }
    }

    /// Takes a property out.
    pub fn remove(&mut self, name: &str) -> Option<Value> {
        let index = self.properties.iter().position(|(key, _)| key == name)?;
        Some(self.properties.remove(index).1)
    }

    /// The catalog that it names for itself, in place of its surface's.
    pub fn catalog_id(&self) -> Option<&str> {
        self.get(key::CATALOG_ID)?.as_str()
    }
}

impl Serialize for Component {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(self.properties.len() + 2))?;
        map.serialize_entry("id", &self.id)?;
        map.serialize_entry("component", &self.kind)?;
        for (name, value) in &self.properties {
            map.serialize_entry(name, value)?;
        }
        map.end()
    }
}

impl<'de> Deserialize<'de> for Component {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(ComponentVisitor)
    }
}

struct ComponentVisitor;

impl<'de> Visitor<'de> for ComponentVisitor {
    type Value = Component;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a component")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Component, A::Error> {
        let (mut id, mut kind, mut properties) = (None, None, Vec::new());
        while let Some(name) = map.next_key::<Name>()? {
            match name.as_str() {
                "id" => id = Some(map.next_value()?),
                "component" => kind = Some(map.next_value()?),
                _ => properties.push((name, map.next_value()?)),
            }
        }
        Ok(Component {
            id: id.ok_or_else(|| Error::missing_field("id"))?,
            kind: kind.ok_or_else(|| Error::missing_field("component"))?,
            properties,
        })
    }
}
