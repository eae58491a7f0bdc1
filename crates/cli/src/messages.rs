//! A whole file of messages, in any dialect.

use weft_ui::dialect::{self, Reader};
use weft_ui::{Diagnostic, Message};

/// The messages in `text`, and what was wrong with any that are not among them.
pub fn read(text: &str) -> (Vec<Message>, Vec<Diagnostic>) {
    let (mut reader, mut messages, mut diagnostics) = (Reader::default(), Vec::new(), Vec::new());
    for entry in dialect::split(text) {
        let mut reading = match entry.value {
            Ok(value) => reader.read(value),
            Err(fault) => dialect::Reading { messages: Vec::new(), diagnostics: vec![fault] },
        };
        messages.append(&mut reading.messages);
        let placed =
            |found: Diagnostic| Diagnostic { position: found.position.or(Some(entry.position)), ..found };
        diagnostics.extend(reading.diagnostics.into_iter().map(placed));
    }
    let rest = reader.finish();
    messages.extend(rest.messages);
    diagnostics.extend(rest.diagnostics);
    (messages, diagnostics)
}
