//! Function calls, actions and checks.

use serde_json::Value;

use super::value::binding;
use super::{FREE_BYTES, Lowered, Lowering, Place, names_component};
use crate::catalog::{
    BASIC_ID, Catalog, EXTENDED_ID, Function, INDEX_FUNCTION, Property, Shape, default_check_message,
    event_parameters, index_parameters, unknown,
};
use crate::diagnostic::{Code, Diagnostic};
use crate::format::{EVENT, Expr, FORMAT_STRING, Item, Kind};
use crate::protocol::{Object, key, object};

impl<'a> Lowering<'a> {
    /// The catalog that `catalogId=` names among `items`, or that a check's `{catalogId: …}` does.
    pub(super) fn named_catalog(&mut self, items: &[Item]) -> Lowered<Option<&'a Catalog>> {
        let Some(value) = items.iter().find_map(catalog_argument) else { return Ok(None) };
        let id = self.value(value, &Shape::Text, Place::Elsewhere)?;
        match self.resolver.catalog(id.as_str()) {
            Ok(catalog) => Ok(Some(catalog)),
            Err(fault) => self.fault(value.at, fault),
        }
    }

    /// Looks for a name in the catalog that was named, or else in the surface's and then the others.
    pub(super) fn find<T>(
        &mut self,
        at: usize,
        named: Option<&'a Catalog>,
        get: impl Fn(&'a Catalog) -> Option<&'a T>,
    ) -> Option<(&'a Catalog, &'a T)> {
        let with = |catalog| Some((catalog, get(catalog)?));
        if let Some(found) = named.or(self.resolver.default).and_then(with) {
            return Some(found);
        }
        let mut found = self.resolver.catalogs.iter().filter(|_| named.is_none()).filter_map(with);
        let first = found.next()?;
        // The extended catalog has the basic one's names, with the same meaning.
        let built_in = |catalog: &Catalog| [BASIC_ID, EXTENDED_ID].contains(&catalog.id());
        if found.any(|(other, _)| !built_in(first.0) || !built_in(other)) {
            let message = format!("several catalogs have this name, and {} is used", first.0.id());
            self.note(
                at,
                Diagnostic::warning(Code::UnknownCatalog, message, "Add catalogId=\"…\" to choose."),
            );
        }
        Some(first)
    }

    pub(super) fn function(
        &mut self,
        name: &str,
        items: &[Item],
        at: usize,
    ) -> Lowered<(&'a Catalog, &'a Function)> {
        let named = self.named_catalog(items)?;
        let names =
            self.resolver.catalogs.iter().flat_map(Catalog::functions).map(|function| function.name.as_str());
        let found = self.find(at, named, |catalog| catalog.function(name)).or_else(|| {
            let meant = self.correct(at, Code::UnknownFunction, name, names.clone())?;
            self.find(at, named, |catalog| catalog.function(meant))
        });
        found.map_or_else(|| self.fault(at, unknown(Code::UnknownFunction, name, names)), Ok)
    }

    pub(super) fn call(&mut self, name: &str, items: &[Item], expr: &Expr) -> Lowered<Value> {
        if expr.open {
            return self.skip();
        }
        if name == INDEX_FUNCTION {
            let arguments = self.fields(&index_parameters(), items.iter(), expr)?;
            return Ok(call_value(name, arguments, None));
        }
        if name == EVENT || name.is_empty() || names_component(self.resolver.catalogs, name) {
            return self.mismatch(expr, "a value, a binding or a function call");
        }
        let (catalog, function) = self.function(name, items, expr.at)?;
        let own = items.iter().filter(|item| catalog_argument(item).is_none());
        let arguments = self.intact(|this| this.fields(&function.parameters, own, expr))?;
        if let (FORMAT_STRING, Some(Value::String(template))) =
            (function.name.as_str(), arguments.get("value"))
            && let Err(reason) = crate::surface::parse_template(template, catalog.id())
        {
            let hint = "Write ${path} or a function call in it, and \\${ for the characters. There are no operators.";
            return self.fault(expr.at, Diagnostic::fault(Code::Syntax, reason, hint));
        }
        Ok(self.function_value(catalog, function, arguments))
    }

    fn function_value(&self, catalog: &Catalog, function: &Function, arguments: Object) -> Value {
        let mut call = call_value(&function.name, arguments, self.foreign_id(catalog));
        if function.needs_arguments() && call.get("args").is_none() {
            call["args"] = Object::new().into();
        }
        call
    }

    /// The id of a catalog that is not the surface's own.
    pub(super) fn foreign_id<'c>(&self, catalog: &'c Catalog) -> Option<&'c str> {
        (!self.resolver.default.is_some_and(|default| std::ptr::eq(default, catalog))).then(|| catalog.id())
    }

    /// Succeeds only if no part failed: a call with an argument left out means something else.
    pub(super) fn intact<T>(&mut self, lower: impl FnOnce(&mut Self) -> Lowered<T>) -> Lowered<T> {
        let failures = self.failures;
        let lowered = lower(self)?;
        if self.failures == failures { Ok(lowered) } else { self.skip() }
    }

    pub(super) fn action(&mut self, expr: &Expr) -> Lowered<Value> {
        let action = self.intact(|this| match &expr.kind {
            _ if expr.open => this.skip(),
            Kind::Call(name, items) if name.eq_ignore_ascii_case(EVENT) => {
                if name != EVENT {
                    this.correct(expr.at, Code::UnknownFunction, name, [EVENT].into_iter());
                }
                Ok(object([("event", this.fields(event_parameters(), items.iter(), expr)?.into())]))
            }
            Kind::Call(name, items) => Ok(object([("functionCall", this.call(name, items, expr)?)])),
            Kind::Text(name) => {
                this.repair(
                    expr.at,
                    Code::InvalidValue,
                    "this is read as the name of an event",
                    "Write Event(\"name\").",
                );
                Ok(event(name))
            }
            _ => this.mismatch(expr, &Shape::Action.noun()),
        })?;
        if self.whole {
            return Ok(action);
        }
        let message = "this action is left out, because its statement is damaged or unfinished";
        self.fault(expr.at, Diagnostic::fault(Code::Syntax, message, "Write the statement again in full."))
    }

    /// One validation rule. Unless it names what to check, it checks `subject`, the component's own value.
    pub(super) fn check(&mut self, written: &Expr, subject: Option<&Expr>) -> Lowered<Value> {
        let expr = self.resolve(written);
        if let Some(name) = self.undefined(expr) {
            return self.wait_for(name);
        }
        let (Kind::Check(name, items) | Kind::Call(name, items)) = &expr.kind else {
            return self.mismatch(expr, "a check such as ?required");
        };
        let function = (!name.is_empty()).then(|| self.function(name, items, expr.at)).transpose()?;
        let condition = [Property::required("condition", Shape::Dynamic(Box::new(Shape::Boolean)))];
        let parameters = function.map_or(&condition[..], |(_, function)| &function.parameters);
        let mut items: Vec<_> = items.iter().filter(|item| catalog_argument(item).is_none()).collect();

        let first = parameters.first().filter(|parameter| parameter.name == "value");
        let gives_value = items.iter().any(|item| item.key.as_deref() == Some("value"))
            || items.first().is_some_and(|item| {
                item.key.is_none()
                    && matches!(
                        self.resolve(&item.value).kind,
                        Kind::Path(_) | Kind::Call(..) | Kind::Check(..)
                    )
            });
        let implied = subject.filter(|_| first.is_some() && !gives_value).map(|value| {
            self.charge(value.bytes().saturating_sub(FREE_BYTES));
            Item::positional(value.clone())
        });
        items.splice(..0, &implied);

        let message = self.message_among(&items, parameters).map(|index| &items.remove(index).value);
        let mut arguments = self.intact(|this| this.fields(parameters, items.into_iter(), expr))?;
        let message = match message {
            Some(Expr { kind: Kind::Null, .. }) => None,
            Some(message) => Some(self.value(message, &Shape::Text, Place::Elsewhere)?),
            None => Some(
                default_check_message(function.map_or("", |(_, function)| &function.name), &arguments).into(),
            ),
        };
        let condition = match function {
            Some((catalog, function)) => self.function_value(catalog, function, arguments),
            None => arguments.swap_remove("condition").unwrap_or_default(),
        };
        let mut check = object([("condition", condition)]);
        if let Some(message) = message {
            check["message"] = message;
        }
        Ok(check)
    }

    /// A check's message is named so, or is a last string that no parameter takes.
    fn message_among(&mut self, items: &[&Item], parameters: &[Property]) -> Option<usize> {
        let is_parameter = parameters.iter().any(|parameter| parameter.name == "message");
        let named = items.iter().position(|item| item.key.as_deref() == Some("message") && !is_parameter);
        named.or_else(|| {
            let last = items.iter().rposition(|item| item.key.is_none())?;
            let free = parameters
                .iter()
                .filter(|parameter| items.iter().all(|item| item.key.as_ref() != Some(&parameter.name)));
            let taker = free.clone().nth(items[..last].iter().filter(|item| item.key.is_none()).count());
            let value = self.resolve(&items[last].value);
            (matches!(value.kind, Kind::Text(_))
                && !taker.is_some_and(|taker| self.fits(&taker.shape, value)))
            .then_some(last)
        })
    }

    /// A string with `${…}` in it, which is live wherever a function may stand.
    pub(super) fn interpolation(&mut self, parts: &[Expr], expr: &Expr, shape: &Shape) -> Lowered<Value> {
        let mut template = String::new();
        for part in parts {
            template += &match &part.kind {
                Kind::Text(text) => text.to_string(),
                _ => match interpolated(&self.value(part, &Shape::Any, Place::Elsewhere)?) {
                    Some(hole) => hole,
                    None => return self.mismatch(part, "a call whose arguments are plain values or paths"),
                },
            };
        }
        let text = Kind::Text(template.into()).at(expr.at);
        match shape {
            // What cannot be filled in is reported, and shown as it was written.
            Shape::Dynamic(_) => (self.call(FORMAT_STRING, &[Item::positional(text.clone())], expr))
                .or_else(|_| self.value(&text, shape, Place::Elsewhere)),
            _ => self.value(&text, shape, Place::Elsewhere),
        }
    }

    /// `"Jars: " + $/jars` has one reading: a string with the value in it.
    pub(super) fn join(&mut self, parts: &[Expr], expr: &Expr, dynamic: bool) -> Lowered<Value> {
        let part_shape = if dynamic { Shape::Dynamic(Box::new(Shape::Any)) } else { Shape::Any };
        let values = parts
            .iter()
            .map(|part| self.value(part, &part_shape, Place::Elsewhere))
            .collect::<Lowered<Vec<_>>>()?;
        let computed = values.iter().any(Value::is_object);
        let (mut template, mut has_text) = (String::new(), false);
        for value in &values {
            match value {
                Value::String(text) => {
                    template += &if computed { text.replace("${", "\\${") } else { text.clone() }
                }
                Value::Number(number) if has_text => template += &number.to_string(),
                _ if dynamic && let Some(inner) = interpolated(value).filter(|_| value.is_object()) => {
                    template += &inner
                }
                _ => return self.mismatch(expr, "one value, since there is no arithmetic"),
            }
            has_text |= value.is_string();
        }
        if !has_text {
            return self.mismatch(expr, "one value, since there is no arithmetic");
        }
        if !computed {
            self.repair(expr.at, Code::Syntax, "there is no + for strings", "Write one string.");
            return Ok(template.into());
        }
        let (catalog, function) = self.function(FORMAT_STRING, &[], expr.at)?;
        let hint = format!("Write {FORMAT_STRING}({}).", Value::from(crate::diagnostic::excerpt(&template)));
        self.repair(
            expr.at,
            Code::Syntax,
            format!("there is no + for strings, so this is read as {FORMAT_STRING}"),
            hint,
        );
        Ok(self.function_value(catalog, function, Object::from_iter([("value".into(), template.into())])))
    }
}

pub(super) fn event(name: &str) -> Value {
    object([("event", object([("name", name.into())]))])
}

#[inline]
pub(super) fn catalog_argument(item: &Item) -> Option<&Expr> {
    match (item.key.as_deref(), &item.value.kind) {
        (Some("catalogId" | key::CATALOG_ID), _) => Some(&item.value),
        (None, Kind::Map(entries)) if entries.len() == 1 && entries[0].key.is_some() => {
            catalog_argument(&entries[0])
        }
        _ => None,
    }
}

fn call_value(name: &str, arguments: Object, catalog_id: Option<&str>) -> Value {
    let mut call = object([(key::CALL, name.into())]);
    if !arguments.is_empty() {
        call["args"] = arguments.into();
    }
    if let Some(id) = catalog_id {
        call["catalogId"] = id.into();
    }
    call
}

/// A value as it is written inside a `formatString` template.
pub(crate) fn interpolated(value: &Value) -> Option<String> {
    if let Some(path) = value[key::PATH].as_str() {
        return (*value == binding(path) && !path.is_empty()).then(|| format!("${{{path}}}"));
    }
    let Some(name) = value[key::CALL].as_str() else {
        return (!value.is_object() && !value.is_array()).then(|| value.to_string());
    };
    let arguments = value["args"].as_object().into_iter().flatten();
    let arguments = arguments.map(|(key, value)| Some(format!("{key}: {}", interpolated(value)?)));
    Some(format!("${{{name}({})}}", arguments.collect::<Option<Vec<_>>>()?.join(", ")))
}
