//! Macros: components that the application defines and the server expands.
//!
//! To the model, the prompt and the compiler a macro is one more component of the catalog. The compiler's
//! state therefore holds only what the model wrote, and what a macro fills in exists only in the messages
//! that go on to the renderer.
//!
//! ```
//! use weft_ui::{Catalogs, Event, Format, Macro, MacroCompiler, Macros};
//!
//! let file = "Tip(text) - A hint in a box\n---\nroot = Card(Text($/text, \"caption\"))";
//! let macros = Macros::new(&Catalogs::default(), vec![Macro::template(file, Format::Express)?])?;
//! let events = MacroCompiler::new(macros, Format::Express).compile("<a2ui>root = Tip(\"Save often\")</a2ui>");
//! assert!(matches!(&events[..], [Event::Message(message)] if message.components()[0].kind == "Card"));
//! # Ok::<(), weft_ui::macros::MacroError>(())
//! ```

mod bind;
mod body;
mod compiler;
mod expand;
mod library;
mod private;
mod signature;
mod state;
mod surface;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::compiler::MacroCompiler;
pub use self::library::Macros;
pub use self::private::{Instance, conceal_action, conceal_value, is_private};
use self::signature::Signature;
use crate::protocol::Object;
use crate::{Format, Name};

/// One macro, as it is declared.
#[derive(Debug, Clone)]
pub struct Macro {
    signature: Signature,
    /// What follows the signature, with a blank line for each line before it.
    template: Option<(String, Format)>,
    is_function: bool,
}

/// Why a macro was refused or failed. It may quote what the macro fills in, so it is not for a model.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("macro{}{name}: {reason}", if name.is_empty() { "" } else { " " })]
pub struct MacroError {
    /// The macro's name, as far as it could be read.
    pub name: Name,
    /// What is wrong.
    pub reason: String,
}

/// Asks the host to run a function macro, and to give the result to [`MacroCompiler::answer`].
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Call {
    /// Unique in its conversation.
    pub id: u32,
    /// The macro.
    pub name: Name,
    /// As on the wire, with defaults. Children are opaque ids, to be put where they should show.
    pub arguments: Object,
}

/// What a function macro shows. In JSON it is `{"ui", "data"}`, or `ui` alone.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(from = "Value")]
pub struct Answer {
    /// Text in any format, a component with its children inside it, or a flat list of components.
    /// `null` shows the macro's template.
    pub ui: Value,
    /// The macro's own data, which `ui` binds to.
    pub data: Object,
}

impl Macro {
    /// Reads a template file: a signature, a line `---`, and an interface. `format` is that of one with no tag.
    ///
    /// # Errors
    /// When it has no signature that can be read. The interface is checked by [`Macros::new`].
    pub fn template(file: &str, format: Format) -> Result<Self, MacroError> {
        let declared = Self::function(file, format)?;
        if declared.template.is_none() {
            return Err(declared.error("a line `---` and the interface must follow the signature"));
        }
        Ok(Self { is_function: false, ..declared })
    }

    /// Declares a macro that the host answers. With a template after its signature, it need answer only data.
    ///
    /// # Errors
    /// When the signature cannot be read.
    pub fn function(declaration: &str, format: Format) -> Result<Self, MacroError> {
        let declaration = declaration.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let lines: Vec<_> = declaration.split(['\n', '\r']).collect();
        let rule = lines.iter().position(|line| line.trim() == "---");
        let header = lines[..rule.unwrap_or(lines.len())].join("\n");
        let signature = Signature::parse(&header).map_err(|reason| {
            let name = header.trim_start().split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
            MacroError { name: name.into(), reason }
        })?;
        let template = rule.map(|rule| ("\n".repeat(rule + 1) + &lines[rule + 1..].join("\n"), format));
        Ok(Self { signature, template, is_function: true })
    }

    /// The same macro, with the host asked for its template's data.
    pub fn into_function(self) -> Self {
        Self { is_function: true, ..self }
    }

    /// The name that a model writes.
    pub fn name(&self) -> &str {
        &self.signature.name
    }

    fn error(&self, reason: impl Into<String>) -> MacroError {
        MacroError { name: self.signature.name.clone(), reason: reason.into() }
    }
}

impl From<Value> for Answer {
    fn from(value: Value) -> Self {
        match value {
            Value::Object(mut fields) if fields.keys().all(|key| key == "ui" || key == "data") => {
                let data = match fields.remove("data") {
                    Some(Value::Object(data)) => data,
                    _ => Object::new(),
                };
                Self { ui: fields.remove("ui").unwrap_or_default(), data }
            }
            ui => Self { ui, data: Object::new() },
        }
    }
}
