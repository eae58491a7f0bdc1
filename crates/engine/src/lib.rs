//! Weft's engine: a model's reply in, A2UI 1.0 out, and the surfaces that those messages describe.
//!
//! The engine does no I/O and has no async code, so it runs alike in a server and in a browser.

pub mod diagnostic;
pub mod limits;
pub mod protocol;

pub use diagnostic::Diagnostic;
pub use protocol::{Component, Message, Name, RendererMessage};
