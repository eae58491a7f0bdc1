//! A surface's data, and the parts of it that are secret.

use serde_json::Value;

use super::index::Index;
use crate::Name;
use crate::protocol::data;

/// What expressions read.
#[derive(Debug, Clone, Default)]
pub(super) struct Model {
    pub surface_id: Name,
    pub catalog_id: Option<Name>,
    pub data: Value,
    /// Paths that an obscured field is or was bound to. One stays secret until the agent overwrites it.
    pub secrets: Index,
}

impl Model {
    /// Whether a secret is at, above or under `path`.
    pub fn touches_secret(&self, path: &str) -> bool {
        !self.secrets.is_empty() && (self.secrets.covers(path) || self.secrets.within(path).next().is_some())
    }

    /// `value`, which is or would be at `path`, without the secrets in it.
    pub fn redact(&self, path: &str, mut value: Value) -> Value {
        if self.secrets.covers(path) {
            return Value::Null;
        }
        for (secret, _) in self.secrets.within(path) {
            // A path that cannot be written holds nothing.
            data::set(&mut value, &secret[path.len()..], Value::Null).ok();
        }
        value
    }
}

/// The template item that relative paths start from.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Scope {
    pub path: Name,
    pub index: Option<u32>,
}

impl Scope {
    /// The one spelling of the absolute path that `path` means here.
    pub fn resolve(&self, path: &str) -> Name {
        let mut absolute = if path.starts_with('/') { Name::default() } else { self.path.clone() };
        let path = if path == "." { "" } else { path.strip_prefix("./").unwrap_or(path) };
        for segment in data::segments(path) {
            absolute.push('/');
            absolute.push_str(&data::escape(&segment));
        }
        absolute
    }
}

/// The one spelling of an absolute path.
pub(super) fn absolute(path: &str) -> Name {
    Scope::default().resolve(path)
}
