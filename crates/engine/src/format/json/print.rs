//! Messages of 1.0 with one component a line, and what a stream needs first at the front.

use serde_json::{Value, json};

use super::parse::plain;
use crate::format::decompile::{Part, Section};
use crate::protocol::{Object, VERSION, data};

pub(in crate::format) fn print(parts: &[Part]) -> String {
    let mut messages = Vec::new();
    for part in parts {
        match part {
            Part::Surface(section) => print_section(section, &mut messages),
            Part::Delete(id) => {
                messages.push(message("deleteSurface", &json!({"surfaceId": id}).to_string()))
            }
            Part::Call(_, request) => {
                messages.push(message("callRendererFunction", &json!(request).to_string()))
            }
        }
    }
    format!("[{}]\n", messages.join(",\n"))
}

fn message(key: &str, body: &str) -> String {
    format!(r#"{{"version":"{VERSION}","{key}":{body}}}"#)
}

fn print_section(section: &Section, messages: &mut Vec<String>) {
    let mut fields = vec![format!(r#""surfaceId":{}"#, json!(section.id))];
    // No field's path is the root's, which stands for a model with an empty key.
    let inline = section.creates && section.data.iter().all(|(path, _)| path != "/");
    if section.creates {
        let catalog = section.resolver.default.map(|catalog| ("catalogId", Value::from(catalog.id())));
        let options =
            section.options.iter().filter_map(|item| item.key.as_deref().zip(plain(item.value.clone())));
        let options: Object =
            catalog.into_iter().chain(options).map(|(key, value)| (key.into(), value)).collect();
        fields.extend(options.iter().map(|(key, value)| format!(r#""{key}":{value}"#)));
    }
    if !section.wire.is_empty() {
        let lines: Vec<_> = section.wire.iter().map(|component| json!(component).to_string()).collect();
        fields.push(format!("\"components\":[\n{}\n]", lines.join(",\n")));
    }
    if inline && !section.data.is_empty() {
        let field = |(path, value): &(String, Value)| (data::segments(path).collect(), value.clone());
        fields.push(format!(r#""dataModel":{}"#, Value::Object(section.data.iter().map(field).collect())));
    }
    if section.creates || !section.wire.is_empty() {
        let key = if section.creates { "createSurface" } else { "updateComponents" };
        messages.push(message(key, &format!("{{{}}}", fields.join(","))));
    }
    for (path, value) in section.data.iter().filter(|_| !inline) {
        let update = json!({"surfaceId": section.id, "path": path, "value": value});
        messages.push(message("updateDataModel", &update.to_string()));
    }
}
