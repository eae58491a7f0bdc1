//! 0.8 cannot put a value inside a text. A row of texts can show the same, and follows the data as well.

use serde_json::{Value, json};

use crate::Component;
use crate::catalog::BASIC_ID;
use crate::protocol::key;

/// A basic `Text` that formats a string, as a `Row` under its id followed by the pieces.
pub(super) fn of(text: &Component) -> Option<Vec<Component>> {
    let call = text.get("text").filter(|call| text.kind == "Text" && call[key::CALL] == "formatString")?;
    let mut pieces = crate::surface::parse_template(call["args"]["value"].as_str()?, BASIC_ID).ok()?;
    // Emphasis cannot span two texts, and the row spaces them.
    for piece in &mut pieces {
        if let Value::String(literal) = piece {
            *literal = literal.trim_matches([' ', '*', '\n']).into();
        }
    }
    pieces.retain(|piece| piece != "");
    let mut row = text.clone();
    if pieces.len() < 2 {
        row.set("text", pieces.pop().unwrap_or("".into()));
        return Some(vec![row]);
    }
    let variant = row.remove("variant");
    let texts = pieces.into_iter().enumerate().map(|(at, piece)| Component {
        id: format!("{}__{at}", text.id).into(),
        kind: text.kind.clone(),
        properties: [("text".into(), piece)]
            .into_iter()
            .chain(variant.clone().map(|it| ("variant".into(), it)))
            .collect(),
    });
    let mut all: Vec<_> = texts.collect();
    row.kind = "Row".into();
    row.remove("text");
    row.set("children", json!(all.iter().map(|piece| &piece.id).collect::<Vec<_>>()));
    all.insert(0, row);
    Some(all)
}
