//! [`weft_ui::embed`] for JavaScript. Wrapped by web/src/compiler.ts.

use wasm_bindgen::prelude::*;
use weft_ui::{Catalog, Diagnostic, Format, embed};

use crate::json;

/// Compiling is mostly small allocations, at which this is faster than the default.
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

/// The engine declares its types itself, all but those that serialize by code of their own or flatten a union.
#[wasm_bindgen(typescript_custom_section)]
const BY_HAND: &str = r#"
export type Value = null | boolean | number | string | Value[] | { [key: string]: Value };
type Object = { [key: string]: Value };
type Name = string;
export type Wire = "1.0" | "v1.0" | "0.9.1" | "0.9" | "0.8";
export type Component = { id: string; component: string; [property: string]: Value };
export type FunctionResponse = { functionCallId: string } & Outcome;
/** In the dialect that was chosen. The type describes 1.0. */
export type Sent = Message & { version: string };
"#;

/// Thrown as the JSON of the diagnostic.
fn thrown(fault: Diagnostic) -> String {
    json(&fault)
}

#[wasm_bindgen]
pub fn formats() -> Vec<String> {
    Format::ALL.iter().map(|format| format.name().into()).collect()
}

#[wasm_bindgen]
pub struct Core(embed::Conversation);

#[wasm_bindgen]
impl Core {
    #[wasm_bindgen(constructor)]
    pub fn new(catalogs: Vec<String>, options: &str) -> Result<Self, String> {
        let catalogs = catalogs.iter().map(|source| embed::catalog(source).map_err(thrown));
        let setup = embed::Setup::new(catalogs.collect::<Result<_, _>>()?, options).map_err(thrown)?;
        Ok(Self(setup.conversation()))
    }

    pub fn another(&self) -> Self {
        Self(self.0.setup().conversation())
    }

    /// Says whether there is output. Most small chunks give none, and a flag is cheaper to return than a string.
    #[wasm_bindgen(js_name = readText)]
    pub fn read_text(&mut self, chunk: &str, last: bool) -> bool {
        self.read_bytes(chunk.as_bytes(), last)
    }

    #[wasm_bindgen(js_name = readBytes)]
    pub fn read_bytes(&mut self, chunk: &[u8], last: bool) -> bool {
        self.0.read(chunk, last);
        self.0.has_output()
    }

    pub fn output(&mut self) -> String {
        json(&self.0.output())
    }

    pub fn answer(&mut self, call_id: u32, answer: &str) {
        self.0.answer(call_id, Ok(answer));
    }

    pub fn fail(&mut self, call_id: u32, reason: &str) {
        self.0.answer(call_id, Err(reason));
    }

    pub fn close(&mut self) {
        self.0.close();
    }

    pub fn observe(&mut self, messages: &str) -> String {
        json(&self.0.observe(messages))
    }

    pub fn relay(&mut self, messages: &str) -> Result<(), String> {
        self.0.relay(messages).map_err(thrown)
    }

    pub fn snapshot(&self) -> String {
        json(&self.0.snapshot())
    }

    pub fn screen(&self) -> String {
        self.0.screen()
    }

    #[wasm_bindgen(js_name = forModel)]
    pub fn for_model(&self, action: &str) -> Result<String, String> {
        Ok(json(&self.0.for_model(action).map_err(thrown)?))
    }

    pub fn save(&self) -> String {
        json(&self.0.save())
    }

    pub fn restore(&mut self, state: &str) -> Result<(), String> {
        self.0.restore(state).map_err(thrown)
    }

    #[wasm_bindgen(js_name = sourceOf)]
    pub fn source_of(&self, surface_id: &str, component_id: &str) -> String {
        json(&self.0.written().source_of(surface_id, component_id))
    }

    pub fn prompt(&self) -> String {
        self.0.setup().prompt().render()
    }

    pub fn grammar(&self, notation: &str, editing: bool) -> Result<String, String> {
        self.0.setup().grammar(notation, editing).map_err(thrown)
    }

    pub fn skills(&self) -> String {
        json(&self.0.setup().skills())
    }

    pub fn catalogs(&self) -> String {
        json(&self.0.setup().catalogs().iter().map(Catalog::document).collect::<Vec<_>>())
    }

    #[wasm_bindgen(js_name = macroNames)]
    pub fn macro_names(&self) -> Vec<String> {
        self.0.setup().macro_names().to_vec()
    }

    pub fn decompile(&self, messages: &str, ids: bool) -> String {
        json(&self.0.setup().decompile(messages, ids))
    }

    pub fn validate(&self, messages: &str) -> String {
        json(&self.0.setup().validate(messages))
    }
}
