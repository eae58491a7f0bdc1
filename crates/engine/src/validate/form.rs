//! The forms that messages take, as tables that say in which dialects each field exists.

use std::ops::RangeInclusive;

use serde_json::Value;

use crate::catalog::{BASIC_ID, Common, Format, Validator as Rules, field, unknown};
use crate::diagnostic::{Code, Diagnostic};
use crate::dialect::Wire;
use crate::protocol::key;

pub(super) type Wires = RangeInclusive<Wire>;
pub(super) const ALWAYS: Wires = Wire::V0_8..=Wire::V1_0;
pub(super) const NEVER: Wires = Wire::V1_0..=Wire::V0_8;

pub(super) enum Form {
    Any,
    Text,
    Flag,
    Number,
    Object,
    Formatted(Format),
    Options(&'static [&'static str]),
    Common(Common),
    /// An object with these fields and no others.
    Closed(&'static [Field]),
    /// An object with these fields and any others.
    Open(&'static [Field]),
    List(&'static Form),
    Map(&'static Form),
    Custom(fn(&mut Checker, &Value)),
}

pub(super) struct Field {
    pub name: &'static str,
    pub form: Form,
    pub exists: Wires,
    pub required: Wires,
}

pub(super) const fn required(name: &'static str, form: Form) -> Field {
    Field { name, form, exists: ALWAYS, required: ALWAYS }
}

pub(super) const fn optional(name: &'static str, form: Form) -> Field {
    Field { name, form, exists: ALWAYS, required: NEVER }
}

/// Walks a value beside its form.
pub(super) struct Checker<'a> {
    pub rules: Rules<'a>,
    pub wire: Wire,
}

impl Checker<'_> {
    /// Runs `check` one level down.
    pub fn at(&mut self, segment: impl std::fmt::Display, check: impl FnOnce(&mut Self)) {
        let before = self.rules.fault_count();
        check(self);
        self.rules.place(before, &segment);
    }

    pub fn fault(&mut self, code: Code, message: impl Into<String>, hint: &str) {
        self.rules.fail(|| Diagnostic::fault(code, message, hint));
    }

    pub fn form(&mut self, form: &Form, value: &Value) {
        match (form, value) {
            (Form::Any, _)
            | (Form::Text, Value::String(_))
            | (Form::Flag, Value::Bool(_))
            | (Form::Number, Value::Number(_))
            | (Form::Object, Value::Object(_)) => {}
            (Form::Formatted(format), Value::String(text)) if format.matches(text) => {}
            (Form::Formatted(format), _) => self.rules.expected(value, format.example()),
            (Form::Options(options), Value::String(text)) => {
                if !options.contains(&text.as_str()) {
                    self.rules.fail(|| unknown(Code::InvalidValue, text, options.iter().copied()));
                }
            }
            (Form::Common(common), _) => self.rules.common(*common, value),
            (Form::Closed(fields), Value::Object(_)) => self.fields(fields, value, true),
            (Form::Open(fields), Value::Object(_)) => self.fields(fields, value, false),
            (Form::List(item), Value::Array(items)) => {
                items.iter().enumerate().for_each(|(at, value)| self.at(at, |this| this.form(item, value)));
            }
            (Form::Map(item), Value::Object(items)) => {
                items.iter().for_each(|(name, value)| self.at(name, |this| this.form(item, value)));
            }
            (Form::Custom(check), _) => check(self, value),
            (Form::Text | Form::Options(_), _) => self.rules.expected(value, "a string"),
            (Form::Flag, _) => self.rules.expected(value, "true or false"),
            (Form::Number, _) => self.rules.expected(value, "a number"),
            (Form::List(_), _) => self.rules.expected(value, "a list"),
            _ => self.rules.expected(value, "an object"),
        }
    }

    fn fields(&mut self, fields: &[Field], object: &Value, closed: bool) {
        let wire = self.wire;
        let known = fields.iter().filter(|field| field.exists.contains(&wire));
        for (name, value) in object.as_object().into_iter().flatten() {
            self.at(name, |this| match known.clone().find(|field| field.name == name) {
                Some(field) => this.form(&field.form, value),
                None if !closed => {}
                None if fields.iter().any(|field| field.name == name) => {
                    let hint = "Leave it out, or use a `version` that has it.";
                    this.fault(Code::UnknownProperty, format!("A2UI {wire} has no `{name}` here"), hint);
                }
                None => this
                    .rules
                    .fail(|| unknown(Code::UnknownProperty, name, known.clone().map(|field| field.name))),
            });
        }
        for absent in known.filter(|it| it.required.contains(&wire) && field(object, it.name).is_none()) {
            self.rules.missing(absent.name);
        }
    }

    /// Reports unless `object` has exactly one of two keys.
    pub fn either(&mut self, object: &Value, [first, second]: [&str; 2]) {
        if object.is_object() && field(object, first).is_some() == field(object, second).is_some() {
            let message = format!("exactly one of `{first}` and `{second}` is required");
            self.fault(Code::InvalidMessage, message, "Give one of the two.");
        }
    }

    pub fn components(&mut self, list: &Value) {
        match list.as_array().filter(|entries| !entries.is_empty()) {
            Some(entries) if self.wire == Wire::V1_0 => {
                entries.iter().enumerate().for_each(|(at, entry)| self.at(at, |this| this.component(entry)));
            }
            Some(entries) => {
                entries
                    .iter()
                    .enumerate()
                    .for_each(|(at, entry)| self.at(at, |this| this.older_component(entry)));
            }
            None => self.rules.expected(list, "a list of at least one component"),
        }
    }

    fn component(&mut self, entry: &Value) {
        const HEAD: Form = Form::Open(&[required("id", Form::Text), required("component", Form::Text)]);
        let (mut id, mut kind, mut catalog_id) = (None, None, None);
        let properties = entry.as_object().into_iter().flatten().map(|(name, value)| (name.as_str(), value));
        for (name, value) in properties.clone() {
            match name {
                "id" => id = value.as_str(),
                "component" => kind = value.as_str(),
                key::CATALOG_ID => catalog_id = value.as_str(),
                _ => {}
            }
        }
        if id.is_none() || kind.is_none() {
            self.form(&HEAD, entry);
        }
        match kind.map(|kind| self.rules.resolver.component_named(kind, catalog_id)) {
            Some(Ok((_, kind))) if id.is_none() && !kind.is_plain() => {}
            Some(Ok(declared)) => self.rules.component(declared, id.unwrap_or_default(), properties),
            Some(Err(fault)) => self.rules.fail(|| fault),
            None => {}
        }
    }

    /// Checks the `theme` of 0.9 or the `styles` of 0.8.
    pub fn theme(&mut self, theme: &Value) {
        const COLOR: Field = optional("primaryColor", Form::Custom(color));
        const STYLES: Form = Form::Closed(&[COLOR, optional("font", Form::Text)]);
        const THEME: Form = Form::Open(&[
            COLOR,
            optional("iconUrl", Form::Formatted(Format::Uri)),
            optional("agentDisplayName", Form::Text),
        ]);
        match self.rules.resolver.default {
            Some(catalog) if catalog.id() != BASIC_ID && theme.is_object() => {
                self.rules.theme(catalog, theme)
            }
            _ => self.form(if self.wire == Wire::V0_8 { &STYLES } else { &THEME }, theme),
        }
    }
}

fn color(checker: &mut Checker, value: &Value) {
    let digits = value.as_str().and_then(|text| text.strip_prefix('#'));
    if !digits.is_some_and(|digits| digits.len() == 6 && digits.bytes().all(|byte| byte.is_ascii_hexdigit()))
    {
        checker.rules.expected(value, "a colour such as #1a73e8");
    }
}
