//! What the commands that read a file of messages say alike.

use weft_ui::catalog::{BASIC_ID, EXTENDED_ID};
use weft_ui::diagnostic::Code;
use weft_ui::{Catalogs, Diagnostic, Message};

/// The fault of a file that has none.
pub fn none() -> Diagnostic {
    Diagnostic::fault(Code::Syntax, "there are no messages", "Write one a line.")
}

/// The catalog of the surface that `message` creates.
pub fn catalog_id(message: &Message) -> Option<&str> {
    match message {
        Message::CreateSurface(create) => create.catalog_id.as_deref(),
        _ => None,
    }
}

/// For output that depends on what a catalog says of each property.
pub fn unknown_catalog(message: &Message, catalogs: &Catalogs) -> Option<Diagnostic> {
    // The extended catalog has all of the basic one.
    let is_known =
        |id: &str| catalogs.get(id).is_some() || id == BASIC_ID && catalogs.get(EXTENDED_ID).is_some();
    let id = catalog_id(message).filter(|id| !is_known(id))?;
    let problem = format!("there is no catalog `{id}`, so its components may be left out or written wrongly");
    Some(Diagnostic::warning(Code::UnknownCatalog, problem, "Give it with --catalog."))
}
