//! What one renderer can show, and the messages as it must be sent them.

use serde_json::{Value, json};
use weft_ui::catalog::{BASIC_ID, EXTENDED_ID};
use weft_ui::dialect::{Wire, Writer, negotiate};
use weft_ui::{Catalog, Catalogs, Diagnostic, Message, Name, ToBasic};

use crate::Agent;

/// Translates one stream for one renderer. It must be given every message, from the first.
#[derive(Debug, Clone)]
pub struct Renderer {
    /// The agent's catalogs that it can be shown.
    pub(crate) catalogs: Vec<Name>,
    to_basic: Option<ToBasic>,
    writer: Writer,
}

impl Agent {
    /// The renderer with these capabilities, in any dialect. `null` is one that speaks 1.0 and has every catalog.
    ///
    /// # Errors
    /// When they are malformed, or it can show none of the agent's catalogs.
    pub fn renderer(&self, capabilities: &Value) -> Result<Renderer, Box<Diagnostic>> {
        let own = self.catalogs();
        let lowered = own.get(EXTENDED_ID).map(|_| Catalog::basic());
        let agreement =
            negotiate(capabilities, &Catalogs::new(own.as_slice().iter().cloned().chain(lowered)), false)?;
        let agreed = |id: &str| agreement.catalogs.get(id).is_some();
        let lowers = own.get(EXTENDED_ID).is_some() && !agreed(EXTENDED_ID) && agreed(BASIC_ID);
        let shown = own.iter().map(Catalog::id).filter(|id| agreed(id) || lowers && *id == EXTENDED_ID);
        Ok(Renderer {
            catalogs: shown.map(Name::from).collect(),
            to_basic: lowers.then(ToBasic::default),
            writer: agreement.writer(),
        })
    }

    /// The capabilities to assume of a renderer that has only named its dialect: an older one has no extended catalog.
    pub fn usual_capabilities(&self, wire: Wire) -> Value {
        let older = |id| {
            if wire != Wire::V1_0 && [BASIC_ID, EXTENDED_ID].contains(&id) { wire.basic_id() } else { id }
        };
        let ids: Vec<_> = self.catalogs().iter().map(|catalog| older(catalog.id())).collect();
        json!({wire.version(): {"supportedCatalogIds": ids}})
    }
}

impl Renderer {
    /// The dialect that it speaks.
    pub fn wire(&self) -> Wire {
        self.writer.wire()
    }

    /// Whether it takes messages as they are.
    pub fn is_native(&self) -> bool {
        self.wire() == Wire::V1_0 && self.to_basic.is_none()
    }

    /// What to send it in place of `message`, and what its dialect cannot say.
    pub fn write(&mut self, message: &Message) -> (Vec<Value>, Vec<Diagnostic>) {
        let lowered = self.to_basic.as_mut().map(|to_basic| to_basic.push(message));
        let (mut values, mut diagnostics) = (Vec::new(), Vec::new());
        for message in lowered.as_deref().unwrap_or(std::slice::from_ref(message)) {
            let mut written = self.writer.write(message);
            diagnostics.append(&mut written.diagnostics);
            values.extend(written.into_values());
        }
        (values, diagnostics)
    }
}
