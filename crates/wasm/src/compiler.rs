//! Wrapped by web/src/compiler.ts.

use serde_json::json;
use wasm_bindgen::prelude::*;
use weft_ui::dialect::{Reader, Reading};
use weft_ui::{Catalog, Catalogs, Compiler, Format, Prompt};

use crate::json;

#[wasm_bindgen]
pub fn formats() -> Vec<String> {
    Format::ALL.iter().map(|format| format.name().into()).collect()
}

#[wasm_bindgen]
pub struct Core {
    compiler: Compiler,
    catalogs: Catalogs,
    format: Format,
    reader: Reader,
}

#[wasm_bindgen]
impl Core {
    /// Each catalog is the name of a built-in one or the text of a JSON Schema.
    #[wasm_bindgen(constructor)]
    pub fn new(catalogs: Vec<String>, format: &str) -> Result<Self, JsError> {
        let catalogs = catalogs.iter().map(|catalog| match catalog.as_str() {
            "basic" => Ok(Catalog::basic()),
            "extended" => Ok(Catalog::extended()),
            document => Catalog::from_json(document).map(Into::into),
        });
        let catalogs = Catalogs::new(catalogs.collect::<Result<Vec<_>, _>>()?);
        let format = serde_json::from_value(format.into())?;
        Ok(Self {
            compiler: Compiler::new(catalogs.clone(), format),
            catalogs,
            format,
            reader: Reader::default(),
        })
    }

    pub fn push(&mut self, chunk: &[u8]) -> String {
        json(&self.compiler.push(chunk))
    }

    pub fn compile(&mut self, last_chunk: &[u8]) -> String {
        json(&self.compiler.compile(last_chunk))
    }

    pub fn observe(&mut self, messages: &str) -> String {
        let Reading { messages, diagnostics } = self.reader.read_text(messages);
        messages.iter().for_each(|message| self.compiler.observe(message));
        json(&diagnostics)
    }

    pub fn snapshot(&self) -> String {
        json(&self.compiler.snapshot())
    }

    #[wasm_bindgen(js_name = sourceOf)]
    pub fn source_of(&self, surface_id: &str, component_id: &str) -> String {
        json(&self.compiler.source_of(surface_id, component_id))
    }

    pub fn prompt(&self) -> String {
        Prompt::new(&self.catalogs, self.format).render()
    }

    pub fn catalogs(&self) -> String {
        json(&self.catalogs.iter().map(Catalog::document).collect::<Vec<_>>())
    }

    pub fn decompile(&self, messages: &str, ids: bool) -> String {
        let Reading { messages, diagnostics } = Reader::default().read_text(messages);
        let write = if ids { weft_ui::decompile_with_ids } else { weft_ui::decompile };
        let reply = write(&messages, &self.catalogs, self.format);
        json(&json!({"text": reply.text, "diagnostics": ([diagnostics, reply.diagnostics].concat())}))
    }
}
