//! Outline, as a model is told of it.

use super::slots::{Holds, Slots, entry_fields, is_flag};
use crate::catalog::{Property, Shape};
use crate::format::Signature;

pub(in crate::format) const SYNTAX: &str = r#"To show an interface, write it between <ui> and </ui>: one component a line, children (> below) indented one more space. Put short children on the parent's line; the last container on a line takes the lines under it. Lines stack vertically by themselves, so use Column only inside a Row. Be brief: leave out defaults, alignment, weights, and empty or false initial values.
- Values fill properties in the order listed, and most are optional; key=value names one. A bare word picks an option or sets a flag. Quote all text.
- A value alone is a Text: "Markdown, \n for a new line", $path or a function call. "${path}" in a string is live.
- $a/b binds to data, and $a/b=value also sets it. An unindented $list key|key starts a table, with one unquoted row an indented line. Nested data is [list] and {key:value}, also in a cell.
- `for $list` repeats the lines under it for each item. There $key reads the item, $ is the item, and $/key reads outside it.
- !name sends an event that already carries all inputs above it and the current item, so do not list those. !name{key:value} adds to it; !name{password} adds an obscured input. A function such as openUrl can stand in place of an event.
- ?check or ?check(arguments,"message") validates an input.
- Start a line with #id if you will change it later. Later, `#id ...` replaces that part, `after #id ...` adds, `remove #id` removes, and $path=value changes data; other lines replace the whole screen. This screen is main; `surface name` starts another, and `delete name` closes one.
"#;

pub(in crate::format) fn signature(signature: &Signature) -> String {
    if !signature.is_component {
        let parameters = signature.all.iter().skip(usize::from(signature.checkable));
        // After an optional parameter, a required one is safest by name.
        let by_name = signature.all.windows(2).any(|pair| !pair[0].required && pair[1].required);
        let written = |(index, parameter): (usize, &Property)| {
            if by_name && index > 0 { format!("{}=", parameter.name) } else { described(parameter) }
        };
        let parameters: Vec<_> = parameters.enumerate().map(written).collect();
        let sigil = if signature.checkable { "?" } else { "" };
        return match parameters.is_empty() && signature.checkable {
            true => format!("?{}", signature.name),
            false => format!("{sigil}{}({})", signature.name, parameters.join(",")),
        };
    }
    let slots =
        Slots { properties: signature.all, common: signature.omitted.len(), checkable: signature.checkable };
    [signature.name.to_owned()].into_iter().chain(terms(slots)).collect::<Vec<_>>().join(" ")
}

fn terms(slots: Slots) -> Vec<String> {
    let own = &slots.properties[..slots.properties.len() - slots.common];
    let (holders, mut terms) = (slots.holders(|_| false), Vec::from_iter(slots.positional().map(described)));
    for property in own.iter().filter(|property| slots.positional().all(|other| other.name != property.name))
    {
        let holds = holders.iter().find(|(holder, _)| holder.name == property.name).map(|(_, holds)| holds);
        terms.push(match (&property.shape, holds) {
            (_, Some(Holds::Entries)) => {
                let fields = self::terms(Slots::of_fields(entry_fields(property).unwrap_or_default()));
                format!("> lines of: {}", fields.join(" "))
            }
            (_, Some(_)) => continue,
            (Shape::Action, _) if slots.action() == Some(property) => "!event".into(),
            (Shape::Action, _) => format!("{}=!event", property.name),
            _ if is_flag(property) => property.name.to_string(),
            (shape, _) if shape.options().next().is_some() => options(property, slots),
            _ => format!("{}={}", property.name, outline_of(&property.shape)),
        });
    }
    match &holders[..] {
        [] | [(_, Holds::Entries)] => {}
        [(only, _)] => terms
            .push(format!("> {}", if only.description.is_empty() { "children" } else { &only.description })),
        several => terms.push(format!(
            "> {}",
            Vec::from_iter(several.iter().map(|(holder, _)| holder.name.as_str())).join(", ")
        )),
    }
    terms
}

/// The words that set a property, without its default. Those that another property lists too get its name.
fn options(property: &Property, slots: Slots) -> String {
    let is_default = |option: &&str| property.default.as_ref().is_some_and(|default| default == option);
    let listers = |option: &str| {
        slots.properties.iter().filter(|other| other.shape.options().any(|word| word == option)).count()
    };
    let (bare, named): (Vec<_>, Vec<_>) = property
        .shape
        .options()
        .filter(|option| !is_default(option))
        .partition(|option| listers(option) == 1);
    let named = (!named.is_empty()).then(|| format!("{}={}", property.name, named.join("|")));
    [bare.join("|")].into_iter().filter(|words| !words.is_empty()).chain(named).collect::<Vec<_>>().join(" ")
}

fn described(property: &Property) -> String {
    let options: Vec<_> = property.shape.options().collect();
    let text = match property.shape.literal() {
        _ if !options.is_empty() => format!("{}: {}", property.name, options.join(" ")),
        Shape::List(_) | Shape::Record(_) | Shape::Map(_) => {
            format!("{}{}", property.name, outline_of(&property.shape))
        }
        _ => property.name.to_string(),
    };
    if property.description.is_empty() { text } else { format!("{text} ({})", property.description) }
}

fn outline_of(shape: &Shape) -> String {
    match shape.literal() {
        Shape::List(item) => match item.literal() {
            // Such a record may be written as one string.
            Shape::Record(fields)
                if fields.len() > 1
                    && fields.iter().all(|field| field.required && *field.shape.literal() == Shape::Text) =>
            {
                format!("[\"text\" or {}]", outline_of(item))
            }
            _ => format!("[{}]", outline_of(item)),
        },
        Shape::Record(fields) => {
            format!("{{{}}}", fields.iter().map(described).collect::<Vec<_>>().join(","))
        }
        Shape::Map(item) => format!(
            "{{key:{}}}",
            Some(outline_of(item)).filter(|inner| !inner.is_empty()).unwrap_or("value".into())
        ),
        Shape::Options(options) => options.join("|"),
        Shape::Child => "#id".into(),
        Shape::Children => "[#id]".into(),
        _ => String::new(),
    }
}
