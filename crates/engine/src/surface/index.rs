//! Which nodes depend on which key: a data path, or a component id.

use std::collections::BTreeSet;

use super::NodeId;
use crate::Name;

/// One property of one node.
pub(super) type Site = (NodeId, usize);

/// Sorted, so that the paths under one path are one range. The root path is the empty string.
#[derive(Debug, Clone, Default)]
pub(super) struct Index(BTreeSet<(Name, Site)>);

impl Index {
    /// Whether it was new.
    pub fn insert(&mut self, key: Name, site: Site) -> bool {
        self.0.insert((key, site))
    }

    pub fn remove(&mut self, key: Name, site: Site) {
        self.0.remove(&(key, site));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The entries of exactly this key.
    pub fn at(&self, key: &str) -> impl Iterator<Item = &(Name, Site)> {
        self.0.range((Name::from(key), (0, 0))..).take_while(move |(other, _)| other == key)
    }

    /// The entries of this path and of those under it.
    pub fn within(&self, path: &str) -> impl Iterator<Item = &(Name, Site)> {
        let prefix = Name::from(path) + "/";
        let under = self.0.range((prefix.clone(), (0, 0))..);
        self.at(path).chain(under.take_while(move |(other, _)| other.starts_with(prefix.as_str())))
    }

    /// Whether this path or one above it has an entry.
    pub fn covers(&self, path: &str) -> bool {
        ancestors(path).chain([path]).any(|path| self.at(path).next().is_some())
    }
}

/// The paths above `path`, from the root.
pub(super) fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(end, _)| &path[..end])
}

/// What is left of `path` under `ancestor`, if it is under it.
pub(super) fn beneath<'a>(path: &'a str, ancestor: &str) -> Option<&'a str> {
    path.strip_prefix(ancestor).filter(|rest| rest.starts_with('/'))
}
