use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::catalog::BASIC_ID;

/// The id under which CopilotKit registers the basic catalog of 0.9.
pub const COPILOTKIT_BASIC_ID: &str = "https://a2ui.org/specification/v0_9/basic_catalog.json";

/// A dialect of A2UI. Newer ones compare greater.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Wire {
    /// 0.8: no `version`, nested components and wrapped literals.
    V0_8,
    /// 0.9.
    V0_9,
    /// 0.9.1, which differs from 0.9 in its `version`.
    V0_9_1,
    /// `v1.0`, the draft of 1.0 that the Python SDK speaks.
    Draft,
    /// 1.0.
    #[default]
    V1_0,
}

/// A name that is not a [`Wire`]'s.
#[derive(Debug, Clone, thiserror::Error)]
#[error("the dialects are 1.0, v1.0, 0.9.1, 0.9 and 0.8")]
pub struct UnknownWire;

impl Wire {
    /// All of them, newest first.
    pub const ALL: [Self; 5] = [Self::V1_0, Self::Draft, Self::V0_9_1, Self::V0_9, Self::V0_8];

    /// Its `version`, which is also its key in capabilities. Messages of 0.8 carry none.
    pub fn version(self) -> &'static str {
        match self {
            Self::V0_8 => "v0.8",
            Self::V0_9 => "v0.9",
            Self::V0_9_1 => "v0.9.1",
            Self::Draft => "v1.0",
            Self::V1_0 => "1.0",
        }
    }

    /// The id of its basic catalog.
    pub fn basic_id(self) -> &'static str {
        match self {
            Self::V0_8 => "https://a2ui.org/specification/v0_8/standard_catalog_definition.json",
            Self::V0_9 | Self::V0_9_1 => "https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json",
            Self::Draft | Self::V1_0 => BASIC_ID,
        }
    }
}

impl FromStr for Wire {
    type Err = UnknownWire;

    fn from_str(name: &str) -> Result<Self, UnknownWire> {
        let named = |wire: &Self| wire.version() == name || wire.version().strip_prefix('v') == Some(name);
        Self::ALL.into_iter().find(named).ok_or(UnknownWire)
    }
}

impl fmt::Display for Wire {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self < Self::Draft { &self.version()[1..] } else { self.version() })
    }
}

impl TryFrom<String> for Wire {
    type Error = UnknownWire;

    fn try_from(name: String) -> Result<Self, UnknownWire> {
        name.parse()
    }
}

impl From<Wire> for String {
    fn from(wire: Wire) -> Self {
        wire.to_string()
    }
}

/// `id`, or [`BASIC_ID`] when it is what some version has called the basic catalog.
pub fn canonical_catalog_id(id: &str) -> &str {
    const FILES: [&str; 4] = [
        "catalogs/basic/catalog.json",
        "basic_catalog.json",
        "standard_catalog.json",
        "standard_catalog_definition.json",
    ];
    let file = id.strip_prefix("https://a2ui.org/specification/").and_then(|rest| rest.split_once('/'));
    if file.is_some_and(|(_version, file)| FILES.contains(&file)) { BASIC_ID } else { id }
}
