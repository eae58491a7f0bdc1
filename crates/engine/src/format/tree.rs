//! A section's flat components as trees, for the formats that nest them.

use foldhash::{HashMap, HashSet};

use super::decompile::Section;
use super::{Expr, Kind};
use crate::limits;
use crate::protocol::ROOT;

pub(super) struct Tree<'a> {
    section: &'a Section<'a>,
    uses: HashMap<&'a str, usize>,
    written: HashSet<&'a str>,
    deferred: Vec<&'a str>,
}

impl<'a> Tree<'a> {
    pub fn new(section: &'a Section<'a>) -> Self {
        let mut uses = HashMap::default();
        for component in section.components.values() {
            component.walk(&mut |expr| {
                if let Kind::Name(id) = &expr.kind {
                    *uses.entry(id.as_str()).or_default() += 1;
                }
            });
        }
        Self { section, uses, written: HashSet::default(), deferred: Vec::new() }
    }

    /// The components that nothing in the section contains, `root` first.
    pub fn tops(&self) -> Vec<&'a str> {
        let ids = self.section.components.keys().map(|id| id.as_str());
        let mut tops: Vec<_> = ids.filter(|id| *id == ROOT || !self.uses.contains_key(id)).collect();
        tops.sort_by_key(|id| *id != ROOT);
        tops
    }

    /// Whether a component can do without its id: it is named in one place, on a surface that is new.
    pub fn is_anonymous(&self, id: &str) -> bool {
        self.section.creates && self.uses.get(id).copied().unwrap_or(0) == usize::from(id != ROOT)
    }

    /// Whether exactly one place in the section names it.
    pub fn is_named_once(&self, id: &str) -> bool {
        self.uses.get(id) == Some(&1)
    }

    /// The component, if it is in the section and has not been written yet.
    pub fn peek(&self, id: &str) -> Option<&'a Expr> {
        self.section.components.get(id).filter(|_| !self.written.contains(id))
    }

    /// The component, to be written in place `depth` levels down. `None` means: write its id instead.
    pub fn take(&mut self, id: &str, depth: usize) -> Option<&'a Expr> {
        let (id, component) = self.section.components.get_key_value(id)?;
        if depth >= limits::DEPTH {
            self.deferred.push(id);
            return None;
        }
        self.written.insert(id).then_some(component)
    }

    /// A component that was too deep to write in place, and now has to be written at the top.
    pub fn next_deferred(&mut self) -> Option<&'a str> {
        self.deferred.pop()
    }
}
