//! Weft's engine: a model's reply in, A2UI 1.0 out, and the surfaces that those messages describe.
//!
//! The engine does no I/O and has no async code, so it runs alike in a server and in a browser.

pub mod catalog;
pub mod compile;
pub mod diagnostic;
pub mod dialect;
pub mod embed;
pub mod format;
pub mod limits;
pub mod locale;
pub mod macros;
pub mod markdown;
pub mod prompt;
pub mod protocol;
pub mod skills;
pub mod surface;
pub mod to_basic;
pub mod validate;

pub use catalog::{Catalog, Catalogs};
pub use compile::{Compiler, Event};
pub use diagnostic::Diagnostic;
pub use format::{Format, decompile, decompile_with_ids};
pub use macros::{Macro, MacroCompiler, Macros};
pub use prompt::Prompt;
pub use protocol::{Component, Message, Name, RendererMessage};
pub use surface::Surfaces;
pub use to_basic::ToBasic;

/// A hash map that keeps its order, so that output never depends on a hash seed.
pub(crate) type OrderedMap<K, V> = indexmap::IndexMap<K, V, foldhash::fast::RandomState>;
