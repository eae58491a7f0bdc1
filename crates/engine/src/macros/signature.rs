//! A macro's declaration, in the notation that prompts use for components:
//! `Name(label, size?: "s"|"l" = "s" /* meaning */) - what it is for`.

use serde_json::{Value, json};

use crate::Name;
use crate::diagnostic::excerpt;
use crate::protocol::Object;

/// Levels of lists and records in one type.
const TYPE_DEPTH: usize = 16;

#[derive(Debug, Clone)]
pub(super) struct Signature {
    pub name: Name,
    pub description: String,
    pub parameters: Vec<Parameter>,
}

#[derive(Debug, Clone)]
pub(super) struct Parameter {
    pub name: Name,
    pub description: String,
    pub required: bool,
    /// Whether it may be a binding or a function call.
    pub bindable: bool,
    pub default: Option<Value>,
    /// The JSON Schema of a literal.
    pub literal: Value,
}

impl Signature {
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut reader = Reader { rest: text };
        let name = reader.word("the macro's name")?;
        if !name.starts_with(|first: char| first.is_ascii_uppercase()) {
            return Err(format!("the name `{name}` must start with a capital, as a component's does"));
        }
        reader.expect("(")?;
        let parameters = reader.parameters(")", 0)?;
        let taken = ["id", "component", "catalogId", "checks", "accessibility", "metadata"];
        if let Some(Parameter { name, .. }) = parameters.iter().find(|it| taken.contains(&&*it.name)) {
            return Err(format!("every component has `{name}`, so the parameter needs another name"));
        }
        reader.eat("-");
        let description = reader.rest.split_whitespace().collect::<Vec<_>>().join(" ");
        Ok(Self { name: name.into(), description, parameters })
    }
}

impl Parameter {
    /// Whether it holds a value, and not components or an action.
    pub fn is_value(&self) -> bool {
        !self.literal.to_string().contains("\"$ref\"")
    }

    fn schema(&self) -> Value {
        let mut schema = match (self.literal["type"].as_str(), self.literal.get("enum")) {
            _ if !self.bindable || self.literal == json!({}) => self.literal.clone(),
            (Some("string"), None) => common("DynamicString"),
            (Some("number"), None) => common("DynamicNumber"),
            (Some("boolean"), None) => common("DynamicBoolean"),
            _ => json!({"anyOf": [self.literal, common("DataBinding")]}),
        };
        if !self.description.is_empty() {
            schema["description"] = self.description.as_str().into();
        }
        if let Some(default) = &self.default {
            schema["default"] = default.clone();
        }
        schema
    }
}

/// The schema of an object with these fields.
pub(super) fn record(fields: &[Parameter]) -> Value {
    let properties: Object = fields.iter().map(|field| (field.name.to_string(), field.schema())).collect();
    let required: Vec<_> = fields.iter().filter(|field| field.required).map(|field| &field.name).collect();
    json!({"type": "object", "properties": properties, "required": required})
}

fn common(name: &str) -> Value {
    json!({"$ref": format!("common_types.json#/$defs/{name}")})
}

struct Reader<'a> {
    rest: &'a str,
}

impl<'a> Reader<'a> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn lacks<T>(&self, what: &str) -> Result<T, String> {
        match self.rest.trim().lines().next() {
            Some(found) => Err(format!("the signature lacks {what} before `{}`", excerpt(found))),
            None => Err(format!("the signature lacks {what} at its end")),
        }
    }

    fn expect(&mut self, token: &str) -> Result<(), String> {
        if self.eat(token) { Ok(()) } else { self.lacks(&format!("`{token}`")) }
    }

    fn word(&mut self, what: &str) -> Result<&'a str, String> {
        let rest = self.rest.trim_start();
        let end = rest.find(|c| !unicode_ident::is_xid_continue(c)).unwrap_or(rest.len());
        if end == 0 || rest.starts_with(char::is_numeric) {
            return self.lacks(what);
        }
        self.rest = &rest[end..];
        Ok(&rest[..end])
    }

    fn json(&mut self) -> Result<Value, String> {
        // A number or a word has no closing mark, so the reader of JSON must not see what follows it.
        let rest = self.rest.trim_start();
        let bare = rest.find([',', ')', '}', '/']).filter(|_| !rest.starts_with(['"', '[', '{']));
        let mut values = serde_json::Deserializer::from_str(&rest[..bare.unwrap_or(rest.len())]).into_iter();
        let Some(Ok(value)) = values.next() else { return self.lacks("a JSON value") };
        self.rest = &rest[values.byte_offset()..];
        Ok(value)
    }

    fn comment(&mut self) -> Result<Option<String>, String> {
        if !self.eat("/*") {
            return Ok(None);
        }
        let Some((comment, rest)) = self.rest.split_once("*/") else { return self.lacks("`*/`") };
        self.rest = rest;
        Ok(Some(comment.split_whitespace().collect::<Vec<_>>().join(" ")))
    }

    fn parameters(&mut self, closing: &str, depth: usize) -> Result<Vec<Parameter>, String> {
        let mut parameters = Vec::<Parameter>::new();
        while !self.eat(closing) {
            let mut parameter = self.parameter(depth)?;
            let more = self.eat(",");
            parameter.description = self.comment()?.unwrap_or(parameter.description);
            if parameters.iter().any(|known| known.name == parameter.name) {
                return Err(format!("the signature has `{}` twice", parameter.name));
            }
            parameters.push(parameter);
            if !more {
                self.expect(closing)?;
                break;
            }
        }
        Ok(parameters)
    }

    fn parameter(&mut self, depth: usize) -> Result<Parameter, String> {
        let name = self.word("a parameter's name")?.into();
        let (optional, bindable) = (self.eat("?"), self.eat("~"));
        let written = if self.eat(":") { Some(self.union(depth)?) } else { None };
        let default = if self.eat("=") { Some(self.json()?) } else { None };
        let literal = written.unwrap_or_else(|| match default {
            Some(Value::Number(_)) => json!({"type": "number"}),
            Some(Value::Bool(_)) => json!({"type": "boolean"}),
            _ => json!({"type": "string"}),
        });
        let (required, description) = (!optional && default.is_none(), self.comment()?.unwrap_or_default());
        let default = default.filter(|default| !default.is_null());
        Ok(Parameter { name, description, required, bindable, default, literal })
    }

    fn union(&mut self, depth: usize) -> Result<Value, String> {
        if depth > TYPE_DEPTH {
            return Err(format!("a type in the signature has over {TYPE_DEPTH} levels"));
        }
        let (mut options, mut members) = (Vec::new(), Vec::new());
        loop {
            match self.rest.trim_start().starts_with('"') {
                true => options.push(self.json()?),
                false => members.push(self.member(depth)?),
            }
            if !self.eat("|") {
                break;
            }
        }
        members.extend((!options.is_empty()).then(|| json!({"type": "string", "enum": options})));
        Ok(if members.len() == 1 { members.remove(0) } else { json!({"anyOf": members}) })
    }

    fn member(&mut self, depth: usize) -> Result<Value, String> {
        if self.eat("[") {
            let item = self.union(depth + 1)?;
            self.expect("]")?;
            let is_children = item == common("Child");
            return Ok(if is_children {
                common("ChildList")
            } else {
                json!({"type": "array", "items": item})
            });
        }
        if self.eat("{") {
            return Ok(record(&self.parameters("}", depth + 1)?));
        }
        match self.word("a type")? {
            plain @ ("string" | "number" | "integer" | "boolean" | "object") => Ok(json!({"type": plain})),
            "any" => Ok(json!({})),
            "component" => Ok(common("Child")),
            "action" => Ok(common("Action")),
            other => Err(format!(
                "`{other}` is not a type; use string, number, integer, boolean, object, any, component, \
                 action, \"a\"|\"b\", [type] or {{field: type}}"
            )),
        }
    }
}
