//! Statements as Elemental.

use std::fmt::Write;

use serde_json::{Value, json};

use super::names::{PREFIX, attribute, kebab};
use crate::catalog::{Resolver, Shape};
use crate::format::decompile::{Part, Section};
use crate::format::nest::print::{Layout, Node, indent, named_arguments};
use crate::format::spelling::is_identifier;
use crate::format::{EVENT, Expr, Item, Kind, TEMPLATE};
use crate::protocol::{Object, data};

pub(in crate::format) fn print(parts: &[Part], ids: bool) -> String {
    let mut out = String::new();
    for part in parts {
        let _ = match part {
            Part::Surface(section) => writeln!(out, "{}", body(section, ids)),
            Part::Delete(id) => writeln!(out, "<ui-delete-surface surface-id=\"{}\" />", text(id)),
            Part::Call(call, request) => {
                let function = &request.call_function;
                let (id, name) = (text(&request.function_call_id), text(&function.name));
                let mut attributes = format!("id=\"{id}\" name=\"{name}\"");
                let names_catalog =
                    |items: &[Item]| items.iter().any(|item| item.key.as_deref() == Some("catalogId"));
                if let (Kind::Call(_, items), Some(catalog)) = (&call.kind, &function.catalog_id)
                    && names_catalog(items)
                {
                    attributes += &format!(" catalog-id=\"{}\"", text(catalog));
                }
                let arguments = script(" slot=\"args\"", &json!(function.args.clone().unwrap_or_default()));
                writeln!(out, "<ui-call-function {attributes}>{arguments}</ui-call-function>")
            }
        };
    }
    out
}

fn body(section: &Section, ids: bool) -> String {
    let mut out =
        format!("<body id=\"{}\"{}", text(&section.id), if section.creates { "" } else { " update" });
    for option in &section.options {
        write_attribute(
            &kebab(option.key.as_deref().unwrap_or_default()),
            &option.value,
            section.resolver,
            &mut out,
        );
    }
    out += ">\n";
    if section.creates && section.data.iter().all(|(path, _)| path != "/") {
        let field = |(path, value): &(String, Value)| (data::segments(path).collect(), value.clone());
        let model: Object = section.data.iter().map(field).collect();
        out.extend((!model.is_empty()).then(|| script("", &model.into()) + "\n"));
    } else {
        out.extend(
            section
                .data
                .iter()
                .map(|(path, value)| script(&format!(" path=\"{}\"", text(path)), value) + "\n"),
        );
    }
    out + &Layout::print(section, ids, |layout, node, out| element(layout, &node, None, 0, out)) + "</body>"
}

fn script(attributes: &str, value: &Value) -> String {
    format!(
        "<script type=\"application/json\"{attributes}>{}</script>",
        value.to_string().replace("</", "<\\/")
    )
}

/// The list that a value repeats over, if it is a template, and the children in it.
fn children(value: &Expr) -> (Option<&Expr>, &[Expr]) {
    match &value.kind {
        Kind::List(listed) => (None, listed),
        Kind::Call(name, items)
            if name == TEMPLATE
                && let [path, child] = &items[..] =>
        {
            (Some(&path.value), std::slice::from_ref(&child.value))
        }
        _ => (None, std::slice::from_ref(value)),
    }
}

fn element(layout: &mut Layout, node: &Node, slot: Option<&str>, depth: usize, out: &mut String) {
    let (tag, resolver) = (format!("{PREFIX}{}", kebab(node.kind)), layout.section.resolver);
    let _ = write!(out, "<{tag}");
    for (name, value) in [("id", node.id.or((depth == 0).then_some("root"))), ("slot", slot)] {
        out.extend(value.map(|value| format!(" {name}=\"{}\"", text(value))));
    }
    let mut inside = Vec::new();
    for (key, value) in node.items.iter().filter_map(|item| Some((item.key.as_deref()?, &item.value))) {
        let is_slot = |own: &crate::catalog::Property| {
            own.name == key && matches!(own.shape, Shape::Child | Shape::Children)
        };
        match node.properties.iter().any(is_slot) && layout.nests_all(children(value).1, depth + 1) {
            true => inside.push(((!node.is_default_slot(key)).then_some(key), children(value))),
            false => write_attribute(&attribute(key, node.properties), value, resolver, out),
        }
    }
    if inside.is_empty() {
        return out.push_str(" />");
    }
    out.push('>');
    for (mut slot, (path, children)) in inside {
        let inner = depth + 1 + usize::from(path.is_some());
        if let Some(path) = path {
            indent(depth + 1, out);
            out.push_str("<template");
            out.extend(slot.take().map(|slot| format!(" slot=\"{}\"", text(slot))));
            write_attribute("path", path, resolver, out);
            out.push('>');
        }
        for child in children {
            if let Kind::Name(id) = &child.kind
                && let Some(child) = layout.take(id, depth + 1)
            {
                indent(inner, out);
                element(layout, &child, slot, inner, out);
            }
        }
        if path.is_some() {
            indent(depth + 1, out);
            out.push_str("</template>");
        }
    }
    indent(depth, out);
    let _ = write!(out, "</{tag}>");
}

fn write_attribute(name: &str, value: &Expr, resolver: Resolver, out: &mut String) {
    let written = match &value.kind {
        Kind::Text(plain) | Kind::Name(plain) => text(plain),
        _ => escaped(&format!("{{{}}}", expression(value, resolver))),
    };
    let _ = write!(out, " {name}=\"{written}\"");
}

/// The value of an attribute that is this text.
fn text(plain: &str) -> String {
    if plain.starts_with(['{', '[']) { escaped(&format!("{{{}}}", quoted(plain))) } else { escaped(plain) }
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;").replace('\r', "&#13;")
}

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\\', "\\\\").replace('\'', "\\'"))
}

fn expression(expr: &Expr, resolver: Resolver) -> String {
    let items = |items: &[Item]| {
        let item = |Item { key, value }: &Item| match key {
            Some(key) if is_identifier(key) => format!("{key}: {}", expression(value, resolver)),
            Some(key) => format!("{}: {}", quoted(key), expression(value, resolver)),
            None => expression(value, resolver),
        };
        items.iter().map(item).collect::<Vec<_>>().join(", ")
    };
    let is_plain = |path: &str| {
        path.len() <= 256 && path.bytes().all(|b| b.is_ascii_alphanumeric() || b"_-/~".contains(&b))
    };
    match (&expr.kind, children(expr)) {
        (_, (Some(Expr { kind: Kind::Path(path), .. }), [child])) => {
            format!("{{componentId: {}, path: {}}}", expression(child, resolver), quoted(path))
        }
        (Kind::Boolean(value), _) => value.to_string(),
        (Kind::Number(number), _) => number.to_string(),
        (Kind::Text(text) | Kind::Name(text), _) => quoted(text),
        (Kind::Path(path), _) if is_plain(path) => format!("${path}"),
        (Kind::Path(path), _) => format!("${}", quoted(path)),
        (Kind::List(listed), _) => {
            format!("[{}]", items(&Vec::from_iter(listed.iter().cloned().map(Item::positional))))
        }
        (Kind::Map(entries), _) => format!("{{{}}}", items(entries)),
        (Kind::Call(name, arguments), _) if name == EVENT => format!("{EVENT}({})", items(arguments)),
        (call @ (Kind::Call(name, _) | Kind::Check(name, _)), _) => {
            let arguments = items(&named_arguments(call, resolver));
            if name.is_empty() { format!("{{{arguments}}}") } else { format!("{name}({arguments})") }
        }
        _ => "null".into(),
    }
}
