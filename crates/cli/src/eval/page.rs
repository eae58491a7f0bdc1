//! The HTML report: one file that holds its data and the renderer, and loads nothing.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Map, Value, json};
use weft_ui_server::asset;

use super::{Plan, Summary, Trial, summary};

pub fn render(source: &str, plan: &Plan, summaries: &[Summary], trials: &[Trial]) -> String {
    let trial = |trial: &Trial| {
        json!({
            "brief": trial.brief,
            "format": trial.format,
            "reply": trial.reply,
            "score": trial.score.as_ref().ok(),
            "error": trial.score.as_ref().err(),
            "firstPaint": trial.first_paint.map(|time| time.as_secs_f64()),
            "end": trial.end.map(|time| time.as_secs_f64()),
        })
    };
    let data = json!({
        "source": source,
        "table": summary::rows(summaries),
        "briefs": plan.briefs,
        "catalogs": plan.catalogs.iter().map(|catalog| catalog.document()).collect::<Vec<_>>(),
        "trials": trials.iter().map(trial).collect::<Vec<_>>(),
    });
    // With no `<` in it, nothing that a model wrote can end the element that holds it.
    let data = data.to_string().replace('<', "\\u003c");
    (include_str!("page.html"))
        .replacen("/* script */", include_str!("page.js"), 1)
        .replacen("\"{{imports}}\"", &renderer().to_string(), 1)
        .replacen("\"{{data}}\"", &data, 1)
}

fn data_url(media_type: &str, bytes: &[u8]) -> String {
    format!("data:{media_type};base64,{}", BASE64_STANDARD.encode(bytes))
}

/// An import map that holds the renderer's modules. A `data:` module has no neighbours, so each names the
/// others through the map, and has its WebAssembly inside.
fn renderer() -> Value {
    let (mut imports, mut wanted) = (Map::new(), vec!["weft.js".to_owned()]);
    while let Some(name) = wanted.pop() {
        let Some(module) = asset(&name).filter(|_| !imports.contains_key(&name)) else { continue };
        let module = String::from_utf8_lossy(&module);
        let pieces = module.split('"').map(|piece| match piece.strip_prefix("./") {
            Some(sibling) if sibling.ends_with(".js") && asset(sibling).is_some() => {
                wanted.push(sibling.into());
                sibling.into()
            }
            _ if piece.ends_with(".wasm")
                && let Some(bytes) = asset(piece) =>
            {
                data_url("application/wasm", &bytes)
            }
            _ => piece.to_owned(),
        });
        let module = pieces.collect::<Vec<_>>().join("\"").replace("import.meta.url", "document.baseURI");
        imports.insert(name, data_url("text/javascript", module.as_bytes()).into());
    }
    json!({"imports": imports})
}
