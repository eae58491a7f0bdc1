//! The engine as other languages use it: JSON text in, serializable values out, and every error a
//! [`Diagnostic`]. The Python and JavaScript packages only convert to and from this.

#![allow(clippy::result_large_err, reason = "an error here becomes an exception, once")]

mod action;
mod conversation;
mod setup;

use std::sync::Arc;

use serde::de::DeserializeOwned;

pub use self::conversation::{Conversation, Output, Sent};
pub use self::setup::{MacroSource, Options, Setup};
use crate::diagnostic::{Code, Severity, excerpt};
use crate::dialect::{Reader, Reading};
use crate::{Catalog, Catalogs, Diagnostic, Message, validate};

/// The catalog that is built in under `name`: `basic` or `extended`.
pub fn named_catalog(name: &str) -> Option<Arc<Catalog>> {
    match name {
        "basic" => Some(Catalog::basic()),
        "extended" => Some(Catalog::extended()),
        _ => None,
    }
}

/// The catalog that `source` names, `basic` or `extended`, or whose JSON Schema it is.
///
/// # Errors
/// When it is neither.
pub fn catalog(source: &str) -> Result<Arc<Catalog>, Diagnostic> {
    if let Some(catalog) = named_catalog(source) {
        return Ok(catalog);
    }
    Catalog::from_json(source).map(Arc::new).map_err(|error| {
        let is_name = !source.contains('{');
        let problem =
            if is_name { format!("there is no catalog `{}`", excerpt(source)) } else { error.to_string() };
        let hint = "Give `basic`, `extended` or a catalog's JSON Schema.";
        Diagnostic::fault(Code::UnknownCatalog, problem, hint)
    })
}

/// The messages, in any dialect, of an example for a prompt.
///
/// # Errors
/// When it has none, or has a fault, which a model would copy.
pub fn read_example(text: &str, catalogs: &Catalogs) -> Result<Vec<Message>, Diagnostic> {
    // An example may edit a surface that an earlier one made.
    let each_alone = validate::Options { schema_only: true, ..validate::Options::default() };
    refuse_faults(validate::check_text(text, catalogs, each_alone).diagnostics)?;
    let Reading { messages, diagnostics } = Reading::of(text);
    refuse_faults(diagnostics)?;
    if messages.is_empty() {
        return Err(Diagnostic::fault(
            Code::InvalidMessage,
            "it has no messages",
            "Give those of one reply.",
        ));
    }
    Ok(messages)
}

fn refuse_faults(diagnostics: Vec<Diagnostic>) -> Result<(), Diagnostic> {
    diagnostics.into_iter().find(|it| it.severity == Severity::Fault).map_or(Ok(()), Err)
}

fn parse<T: DeserializeOwned>(json: &str, what: &str) -> Result<T, Diagnostic> {
    serde_json::from_str(json).map_err(|error| {
        // The caller gave values, and never saw the text that a line and column would point into.
        let (cause, place) =
            (error.to_string(), format!(" at line {} column {}", error.line(), error.column()));
        Diagnostic::fault(
            Code::InvalidValue,
            format!("cannot read {what}: {}", cause.trim_end_matches(&place)),
            "Check how it is given.",
        )
    })
}

/// Messages of any dialect, all of which must be readable.
fn messages(reader: &mut Reader, text: &str) -> Result<Vec<Message>, Diagnostic> {
    let Reading { messages, diagnostics } = reader.read_text(text);
    refuse_faults(diagnostics).map(|()| messages)
}
