//! Weft's engine: a model's reply in, A2UI 1.0 out, and the surfaces that those messages describe.
//!
//! The engine does no I/O and has no async code, so it runs alike in a server and in a browser.

pub mod catalog;
pub mod diagnostic;
pub mod dialect;
pub mod limits;
pub mod locale;
pub mod markdown;
pub mod protocol;
pub mod surface;
pub mod to_basic;
pub mod validate;

pub use catalog::{Catalog, Catalogs};
pub use diagnostic::Diagnostic;
pub use protocol::{Component, Message, Name, RendererMessage};
pub use surface::Surfaces;
pub use to_basic::ToBasic;

/// A hash map that keeps its order, so that output never depends on a hash seed.
pub(crate) type OrderedMap<K, V> = indexmap::IndexMap<K, V, foldhash::fast::RandomState>;
