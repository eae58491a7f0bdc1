//! The engine for JavaScript: JSON text in, JSON text out. Each feature is one module, typed in web/src.
#![cfg(target_family = "wasm")]

#[cfg(feature = "compiler")]
mod compiler;
#[cfg(feature = "renderer")]
mod renderer;

fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("the engine's types have string keys")
}
