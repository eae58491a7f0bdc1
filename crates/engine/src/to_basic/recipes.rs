//! What each extended component becomes.

use serde_json::{Value, json};

use super::lists;
use super::parts::{
    Context, binding, caption, column, line, marked, plain, row, spread, stack, text, title, with,
};
use crate::Component;
use crate::protocol::key;

/// A path that holds no list.
const NOTHING: &str = "/__nothing";

/// `None` for a component that is basic already.
pub(super) fn recipe(context: &mut Context) -> Option<Value> {
    let source = context.source;
    let get = |name| source.get(name).unwrap_or(&Value::Null);
    let card = |child| json!({"component": "Card", "child": child});
    Some(match source.kind.as_str() {
        "Table" => lists::table(context),
        "Chart" => lists::chart(context),
        "Steps" => lists::steps(context),
        "Timeline" => lists::timeline(context),
        "Facts" => lists::facts(context),
        "Stat" => {
            let notes = [text(get("change")), caption(get("caption"))];
            let note = if notes.iter().all(Value::is_null) { Value::Null } else { row(notes) };
            column([caption(get("label")), marked("## ", get("value"), ""), note])
        }
        "Badge" => caption(get("text")),
        "Progress" => spread([
            text(get("label")),
            match get("max") {
                Value::Null => line(&[get("value"), &"%".into()]),
                max => line(&[get("value"), &" / ".into(), max]),
            },
        ]),
        "Callout" => {
            let icon = match get("tone").as_str() {
                Some("success") => "check",
                Some("warning") => "warning",
                Some("danger") => "error",
                _ => "info",
            };
            let words = with(column([title(get("title")), text(get("text"))]), "weight", 1);
            card(row([json!({"component": "Icon", "name": icon}), words]))
        }
        "Switch" => input(context, "CheckBox"),
        "Select" => select(context),
        "Rating" => {
            let max = get("max").as_u64().unwrap_or(5);
            match get("editable") == true {
                true => with(with(input(context, "Slider"), "max", max), "steps", max),
                false => row([
                    text(get("label")),
                    line(&[&"★ ".into(), get("value"), &format!(" / {max}").into()]),
                ]),
            }
        }
        "Accordion" => {
            let sections = get("sections").as_array().into_iter().flatten();
            column(sections.flat_map(|section| [title(&section["title"]), section["child"].clone()]))
        }
        "Grid" => grid(get("children"), get("columns").as_u64()),
        "Carousel" => with(stack("List", get("children").clone()), "direction", "horizontal"),
        "Code" => {
            let longest = plain(get("code")).split(|c| c != '`').map(str::len).max().unwrap_or(0);
            let fence = "`".repeat(longest.max(5) + 1);
            let language: String =
                plain(get("language")).chars().filter(char::is_ascii_alphanumeric).collect();
            marked(&format!("{fence}{language}\n"), get("code"), &format!("\n{fence}"))
        }
        "Link" => {
            let action = json!({"functionCall": {key::CALL: "openUrl", "args": {"url": get("url")}}});
            json!({"component": "Button", "child": text(get("text")), "variant": "borderless", "action": action})
        }
        "Show" => show(context),
        _ => return None,
    })
}

fn input(context: &Context, kind: &str) -> Value {
    let [label, value, checks] = ["label", "value", key::CHECKS].map(|name| context.get(name));
    json!({"component": kind, "label": label, "value": value, key::CHECKS: checks})
}

fn select(context: &mut Context) -> Value {
    let given = context.get("options");
    let Some(options) = context.current(given) else { return input(context, "TextField") };
    let options = match binding(given) {
        None => given.clone(),
        Some(_) => Value::from_iter(options.as_array().into_iter().flatten().map(|option| {
            let first = |a, b| plain(option.get(a).or(option.get(b)).unwrap_or(option));
            json!({"label": first("label", "value"), "value": first("value", "label")})
        })),
    };
    let mut picker = with(input(context, "ChoicePicker"), "options", options);
    if let chosen @ Value::String(_) = context.get("value") {
        picker["value"] = json!([chosen]);
    }
    picker
}

fn grid(children: &Value, columns: Option<u64>) -> Value {
    let Value::Array(children) = children else { return stack("Column", children.clone()) };
    let across = columns.unwrap_or(if children.len() == 3 { 3 } else { 2 }).max(1) as usize;
    let cell = |child: &Value| with(column([child.clone()]), "weight", 1);
    column(children.chunks(across).map(|cells| row(cells.iter().map(cell))))
}

/// Decided here when the agent alone sets the condition. Otherwise the children stay, under the condition in words.
fn show(context: &mut Context) -> Value {
    let [when, children, equals] = ["when", "children", "equals"].map(|name| context.get(name));
    let entered = binding(when).is_some_and(|path| context.inputs.contains(path));
    let shown = stack("Column", children.clone());
    match context.current(when).filter(|_| !entered) {
        Some(value) if holds(value, equals) => shown,
        // Repeated over nothing, the children stay reachable and do not show.
        Some(_) => stack("Column", json!({"componentId": shown, "path": NOTHING})),
        None => {
            let name = binding(when).and_then(|path| path.rsplit('/').next());
            let name = name.map_or("its condition".into(), |name| lists::label(name).to_lowercase());
            let wanted = if equals.is_null() { "set".into() } else { plain(equals) };
            let note =
                line(&[&format!("Only if {name} is {wanted} (it is now “").into(), when, &"”):".into()]);
            column([if note["component"] == "Text" { with(note, "variant", "caption") } else { note }, shown])
        }
    }
}

/// The `when` and `equals` of an extended component, if it is a `Show`.
pub(crate) fn condition(component: &Component) -> Option<(&Value, &Value)> {
    let when = component.get("when").filter(|_| component.kind == "Show")?;
    Some((when, component.get("equals").unwrap_or(&Value::Null)))
}

/// Whether a `Show` shows its children.
pub(crate) fn holds(when: &Value, equals: &Value) -> bool {
    match (when, equals) {
        (Value::Array(items), Value::Null) => !items.is_empty(),
        (Value::Object(fields), Value::Null) => {
            fields.get("valid").map_or(!fields.is_empty(), |valid| valid == true)
        }
        (Value::Number(number), Value::Null) => number.as_f64() != Some(0.0),
        (_, Value::Null) => !matches!(plain(when).as_str(), "" | "false"),
        (Value::Array(items), _) => items.iter().any(|item| plain(item) == plain(equals)),
        (Value::Null, _) => plain(equals) == "false",
        _ => plain(when) == plain(equals),
    }
}
