//! From A2UI back to statements: the inverse of lowering, and the first step of printing any format.

use serde_json::Value;

use super::{EVENT, Expr, Item, Kind, TEMPLATE};
use crate::Component;
use crate::catalog::{
    INDEX_FUNCTION, Property, Resolver, Shape, accessibility_shape, default_check_message, event_parameters,
    index_parameters,
};
use crate::protocol::{Object, key};

/// A component as a call whose arguments are all named, in the catalog's order. Children are names.
///
/// Functions, checks and events take their shortest form. What the catalog does not declare is kept as it is.
pub(crate) fn component(component: &Component, resolver: Resolver) -> Expr {
    let declared = resolver.component(component).map_or(&[][..], |(_, kind)| &kind.properties);
    let mut properties: Vec<_> = component.properties.iter().collect();
    properties.sort_by_key(|(name, _)| {
        declared.iter().position(|property| property.name == name).unwrap_or(usize::MAX)
    });
    let items = properties.into_iter().filter_map(|(name, given)| {
        let (name, lifted) = match (name.as_str(), given) {
            (key::CHECKS, Value::Array(checks)) => {
                let subject = component.get("value");
                (
                    "checks",
                    made(Kind::List(checks.iter().map(|rule| check(rule, subject, resolver)).collect())),
                )
            }
            (key::ACCESSIBILITY, _) => ("accessibility", value(given, accessibility_shape(), resolver)),
            (key::METADATA, _) => ("metadata", Expr::from_json(given)),
            (key::CATALOG_ID, _) => {
                return catalog_id(given, resolver, |catalog| catalog.component(&component.kind).is_some());
            }
            (name, _) => (name, value(given, shape_in(declared, name), resolver)),
        };
        Some(Item::named(name, lifted))
    });
    made(Kind::Call(component.kind.clone(), items.collect()))
}

fn made(kind: Kind) -> Expr {
    kind.at(Expr::NOWHERE)
}

fn shape_in<'a>(properties: &'a [Property], name: &str) -> &'a Shape {
    properties.iter().find(|property| property.name == name).map_or(&Shape::Any, |property| &property.shape)
}

/// `catalogId=`, unless only that catalog has the name.
fn catalog_id(id: &Value, resolver: Resolver, declares: impl Fn(&crate::Catalog) -> bool) -> Option<Item> {
    let mut declaring = resolver.catalogs.iter().filter(|catalog| declares(catalog));
    let implied = declaring.next().is_some_and(|catalog| id == catalog.id()) && declaring.next().is_none();
    (!implied).then(|| Item::named("catalogId", Expr::from_json(id)))
}

pub(crate) fn value(given: &Value, shape: &Shape, resolver: Resolver) -> Expr {
    if let Some(path) = given[key::PATH].as_str() {
        return made(Kind::Path(path.into()));
    }
    if given[key::CALL].is_string() {
        return call(given, resolver);
    }
    let items = |items: &[Value], shape| {
        made(Kind::List(items.iter().map(|item| value(item, shape, resolver)).collect()))
    };
    match (shape.of(given), given) {
        (Shape::Child, Value::String(id)) => made(Kind::Name(id.into())),
        (Shape::Children, Value::Array(ids)) => items(ids, &Shape::Child),
        (Shape::Children, Value::Object(_)) if let Some(path) = given["path"].as_str() => {
            let arguments =
                [made(Kind::Path(path.into())), value(&given["componentId"], &Shape::Child, resolver)];
            made(Kind::Call(TEMPLATE.into(), arguments.map(Item::positional).into()))
        }
        (Shape::Action, _) if let Some(event) = given["event"].as_object() => {
            made(Kind::Call(EVENT.into(), arguments(event, event_parameters(), resolver)))
        }
        (Shape::Action, _) if let Some(function) = given.get("functionCall") => {
            value(function, &Shape::Any, resolver)
        }
        (Shape::List(item), Value::Array(list)) => items(list, item),
        (_, Value::Array(list)) => items(list, shape),
        (Shape::Record(fields), Value::Object(object)) => record(object, fields, resolver),
        (own, Value::Object(object)) => {
            let inner = if let Shape::Map(inner) = own { inner } else { shape };
            let entry = |(name, given): (&String, _)| {
                let doubled = name.starts_with("@@") && matches!(inner, Shape::Dynamic(_));
                Item::named(&name[usize::from(doubled)..], value(given, inner, resolver))
            };
            made(Kind::Map(object.iter().map(entry).collect()))
        }
        _ => Expr::from_json(given),
    }
}

fn record(object: &Object, fields: &[Property], resolver: Resolver) -> Expr {
    let is_same_text = |text: &Value| {
        let required = fields.iter().filter(|field| field.required);
        let same = |field: &Property| {
            *field.shape.literal() == Shape::Text && object.get(&*field.name) == Some(text)
        };
        text.is_string()
            && object.len() > 1
            && required.clone().count() == object.len()
            && required.clone().all(same)
    };
    match object.values().next().filter(|first| is_same_text(first)) {
        Some(text) => Expr::from_json(text),
        None => {
            let entry = |(name, given): (&String, _)| {
                Item::named(name, value(given, shape_in(fields, name), resolver))
            };
            made(Kind::Map(object.iter().map(entry).collect()))
        }
    }
}

/// Positional up to the first parameter that is left out, and named from there.
fn arguments(given: &Object, parameters: &[Property], resolver: Resolver) -> Vec<Item> {
    let leading = parameters.iter().map_while(|parameter| {
        Some((parameter, given.get(&*parameter.name).filter(|given| !given.is_null())?))
    });
    let mut items: Vec<_> = leading
        .map(|(parameter, given)| Item::positional(value(given, &parameter.shape, resolver)))
        .collect();
    let placed = &parameters[..items.len()];
    let rest = given.iter().filter(|(name, _)| placed.iter().all(|parameter| parameter.name != name));
    items.extend(
        rest.map(|(name, given)| Item::named(name, value(given, shape_in(parameters, name), resolver))),
    );
    items
}

pub(crate) fn call(given: &Value, resolver: Resolver) -> Expr {
    let name = given[key::CALL].as_str().unwrap_or_default();
    let (index, none) = (index_parameters(), Object::new());
    let parameters = if name == INDEX_FUNCTION { &index[..] } else { parameters_of(given, resolver) };
    let mut items = arguments(given["args"].as_object().unwrap_or(&none), parameters, resolver);
    items.extend(call_catalog(given, resolver));
    made(Kind::Call(name.into(), items))
}

fn parameters_of<'a>(call: &Value, resolver: Resolver<'a>) -> &'a [Property] {
    let function =
        resolver.function(call[key::CALL].as_str().unwrap_or_default(), call["catalogId"].as_str());
    function.map_or(&[], |(_, function)| &function.parameters)
}

fn call_catalog(call: &Value, resolver: Resolver) -> Option<Item> {
    let name = call[key::CALL].as_str()?;
    catalog_id(call.get("catalogId")?, resolver, |catalog| catalog.function(name).is_some())
}

fn check(rule: &Value, subject: Option<&Value>, resolver: Resolver) -> Expr {
    let condition = &rule["condition"];
    let name = condition[key::CALL].as_str().unwrap_or_default();
    let mut given = condition["args"].as_object().cloned().unwrap_or_default();
    let standard = default_check_message(name, &given);
    let mut parameters = parameters_of(condition, resolver);
    let checks_value = parameters.first().is_some_and(|first| first.name == "value");
    let implied = checks_value && subject.is_some() && given.get("value") == subject;
    if implied {
        given.shift_remove("value");
        parameters = &parameters[1..];
    }
    let mut items = match name {
        "" => vec![Item::positional(value(condition, &Shape::Any, resolver))],
        _ => arguments(&given, parameters, resolver),
    };
    // Only a first argument that is computed is read as the value to check.
    let computed = |item: &Item| matches!(item.value.kind, Kind::Path(_) | Kind::Call(..));
    if checks_value && items.first().is_some_and(|first| computed(first) == implied) {
        for (item, parameter) in items.iter_mut().zip(parameters) {
            item.key.get_or_insert_with(|| parameter.name.clone());
        }
    }
    let mut free = parameters.iter().filter(|parameter| !given.contains_key(&*parameter.name));
    let takes_text = free.any(|parameter| {
        !matches!(parameter.shape.literal(), Shape::Number | Shape::Integer | Shape::Boolean)
    });
    match &rule["message"] {
        message if *message == standard => {}
        message if message.is_string() && !takes_text => {
            items.push(Item::positional(Expr::from_json(message)))
        }
        message => items.push(Item::named("message", Expr::from_json(message))),
    }
    items.extend(call_catalog(condition, resolver));
    made(Kind::Check(name.into(), items))
}
