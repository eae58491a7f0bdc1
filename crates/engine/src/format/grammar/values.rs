//! The rules for values, which Express and Outline share.

use serde_json::{Value, json};

use super::{Rule, Rules, any, seq};
use crate::catalog::{Common, ComponentType, Function, Property, Shape};
use crate::protocol::{Object, key};
use crate::{Catalog, Catalogs, Component};

/// A number with bounds is one of those up to this that the catalog takes.
const SMALL_NUMBERS: u32 = 100;
const URL: &str = "https://example.com";

/// Shapes say nothing of formats or lengths, so each property is tried with a plain value and the catalog asked.
pub(in crate::format) struct Values<'a> {
    pub rules: Rules,
    pub word: Rule,
    pub string: Rule,
    pub path: Rule,
    pub comma: Rule,
    /// Any JSON.
    pub data: Rule,
    /// A component written in place, and an action, which each format has its own rule for.
    pub child: Rule,
    pub action: Rule,
    catalogs: &'a Catalogs,
    number: Rule,
    integer: Rule,
    url: Rule,
    computed: Rule,
}

impl<'a> Values<'a> {
    /// With `holes`, a string may have `${path}` in it.
    pub fn new(catalogs: &'a Catalogs, holes: bool) -> Self {
        let mut rules = Rules::default();
        let word = rules.token("word", seq![Rule::Class("[a-z]"), Rule::Class("[a-zA-Z0-9_]").many()]);
        let steps = seq![Rule::from("/").optional(), &word, seq!["/", &word].many()];
        let dollar =
            seq!["$", any([Rule::Class("[0-9 ]"), if holes { seq!["{", &steps, "}"] } else { Rule::NEVER }])];
        let character =
            any([Rule::Class(r#"[^"\\$\x00-\x1f]"#), seq!["\\", Rule::Class(r#"["\\n]"#)], dollar]);
        let integer = rules.token("integer", seq![Rule::Class("[1-9]"), Rule::Class("[0-9]").many()]);
        let fraction = seq![".", Rule::Class("[0-9]").some()].optional();
        let mut values = Self {
            string: rules.token("string", seq!["\"", character.some(), "\""]),
            path: rules.name("path", seq!["$", steps]),
            number: rules.token(
                "number",
                seq![Rule::from("-").optional(), any(["0".into(), integer.clone()]), fraction],
            ),
            url: rules.token(
                "url",
                seq![
                    "\"https://",
                    Rule::Class("[a-z0-9.]").some(),
                    seq!["/", Rule::Class(r"[a-zA-Z0-9._=?&-]").many()].many(),
                    "\""
                ],
            ),
            comma: seq![",", Rule::from(" ").optional()],
            data: Rule::Named("data".into()),
            child: Rule::NEVER,
            action: Rule::NEVER,
            computed: Rule::NEVER,
            rules,
            word,
            integer,
            catalogs,
        };
        let scalars =
            [values.string.clone(), "\"\"".into(), values.number.clone(), "true".into(), "false".into()];
        let nested = [values.list(&values.data, 0), values.map(&values.data)];
        values.rules.name("data", any(scalars.into_iter().chain(nested)));
        // Calls take paths and literals, and no calls of their own.
        let calls = values.calls(
            |function| {
                function.returns == "string" && !holes | (function.name != crate::format::FORMAT_STRING)
            },
            "",
            0,
        );
        values.computed = values.rules.name("call", calls);
        values
    }

    fn list(&self, item: &Rule, least: usize) -> Rule {
        let more = seq![&self.comma, item];
        let items = seq![item, Rule::sequence(vec![more.clone(); least.saturating_sub(1)]), more.many()];
        seq!["[", items.optional_unless(least > 0), "]"]
    }

    pub fn map(&self, item: &Rule) -> Rule {
        let entry = seq![&self.word, ":", Rule::from(" ").optional(), item];
        seq!["{", &entry, seq![&self.comma, &entry].many(), "}"]
    }

    /// Calls to the functions that `wanted` picks, leaving out the first `implied` parameters.
    pub fn calls(&mut self, wanted: impl Fn(&Function) -> bool, sigil: &str, implied: usize) -> Rule {
        let catalogs = self.catalogs;
        let functions =
            catalogs.iter().flat_map(|catalog| catalog.functions().map(move |function| (catalog, function)));
        let calls: Vec<_> = functions
            .filter(|(_, function)| wanted(function))
            .map(|(catalog, function)| self.call(catalog, function, sigil, implied))
            .collect();
        any(calls)
    }

    fn call(&mut self, catalog: &Catalog, function: &Function, sigil: &str, implied: usize) -> Rule {
        let resolver = self.catalogs.resolver(Some(catalog.id()));
        let faults = |arguments: Object| {
            let call = json!({key::CALL: function.name, "args": arguments});
            resolver
                .check_common(Common::Call, &call)
                .into_iter()
                .map(|fault| fault.path.replacen("/args", "", 1))
                .collect::<Vec<_>>()
        };
        // Where one of several optional parameters is needed, the first is asked for.
        let mut needs_more = faults(samples(&function.parameters)).iter().any(String::is_empty);
        let (mut arguments, mut positional) = (Vec::new(), true);
        for (index, parameter) in function.parameters.iter().enumerate().skip(implied) {
            let required = parameter.required || std::mem::take(&mut needs_more);
            let value = self.probed(parameter, &function.parameters, &faults, true);
            let named = seq![parameter.name.as_str(), "=", &value];
            let written = if positional { any([value, named]) } else { named };
            positional &= required;
            arguments.push(
                seq![if index > implied { self.comma.clone() } else { Rule::EMPTY }, written]
                    .optional_unless(required),
            );
        }
        let message = match (sigil, arguments.is_empty()) {
            ("", _) => Rule::EMPTY,
            (_, true) => return seq![sigil, function.name.as_str(), seq!["(", &self.string, ")"].optional()],
            _ => seq![&self.comma, &self.string].optional(),
        };
        seq![sigil, function.name.as_str(), "(", Rule::sequence(arguments), message, ")"]
    }

    /// Any check of an input's own value.
    pub fn check(&mut self) -> Rule {
        let checks_value = |function: &Function| {
            function.returns == "validationResult"
                && function.parameters.first().is_some_and(|first| first.name == "value")
        };
        let checks = self.calls(checks_value, "?", 1);
        self.rules.name("check", checks)
    }

    /// What may stand for one property of a component. Without `bindable`, only a literal.
    pub fn property(
        &mut self,
        catalog: &Catalog,
        kind: &ComponentType,
        property: &Property,
        bindable: bool,
    ) -> Rule {
        if kind.checkable && property.name == "value" && matches!(property.shape, Shape::Dynamic(_)) {
            return self.path.clone();
        }
        let resolver = self.catalogs.resolver(Some(catalog.id()));
        let faults = |properties: Object| {
            let properties = properties.into_iter().map(|(name, value)| (name.into(), value)).collect();
            let component = Component { id: "a".into(), kind: kind.name.clone(), properties };
            resolver.check_component(&component).into_iter().map(|fault| fault.path).collect::<Vec<_>>()
        };
        self.probed(property, &kind.properties, &faults, bindable)
    }

    /// `faults` gives the paths at which the catalog refuses an object of `siblings`.
    fn probed(
        &mut self,
        property: &Property,
        siblings: &[Property],
        faults: &dyn Fn(Object) -> Vec<String>,
        bindable: bool,
    ) -> Rule {
        let accepts = |value: Value| {
            let mut object = samples(siblings);
            object.insert(property.name.to_string(), value);
            !faults(object).iter().any(|path| path.split('/').nth(1) == Some(&property.name))
        };
        let mut alternatives = Vec::new();
        for shape in property.shape.alternatives() {
            alternatives.push(match shape {
                Shape::List(item) => match (1..=4).find(|count| accepts(vec![sample(item); *count].into())) {
                    Some(least) => {
                        let item = self.shape(item);
                        self.list(&item, least)
                    }
                    None => Rule::NEVER,
                },
                Shape::Integer | Shape::Number if !(accepts(1.into()) && accepts(i32::MAX.into())) => any((0
                    ..=SMALL_NUMBERS)
                    .filter(|number| accepts((*number).into()))
                    .map(|number| Rule::Text(number.to_string()))),
                _ if accepts(sample(shape)) => self.shape(shape),
                Shape::Text if accepts(URL.into()) => self.url.clone(),
                _ => Rule::NEVER,
            });
        }
        if bindable && matches!(property.shape, Shape::Dynamic(_) | Shape::Any) {
            alternatives.push(self.path.clone());
            if *property.shape.literal() == Shape::Text {
                alternatives.push(self.computed.clone());
            }
        }
        any(alternatives)
    }

    pub fn shape(&mut self, shape: &Shape) -> Rule {
        match shape {
            Shape::Any => self.data.clone(),
            Shape::Text => self.string.clone(),
            Shape::Number => self.number.clone(),
            Shape::Integer => self.integer.clone(),
            Shape::Boolean => any(["true", "false"]),
            Shape::Options(options) => {
                any(options.iter().map(|option| Rule::Text(json!(option).to_string())))
            }
            Shape::Dynamic(inner) => any([self.shape(inner), self.path.clone()]),
            Shape::Child => self.child.clone(),
            Shape::Children => {
                let template = seq![crate::format::TEMPLATE, "(", &self.path, &self.comma, &self.child, ")"];
                self.rules.name("children", any([self.list(&self.child, 1), template]))
            }
            Shape::Action => self.action.clone(),
            Shape::List(item) => {
                let item = self.shape(item);
                self.list(&item, 1)
            }
            Shape::Map(item) => {
                let item = self.shape(item);
                self.map(&item)
            }
            Shape::Record(fields) => self.record(fields),
            Shape::Union(members) => any(members.iter().map(|member| self.shape(member)).collect::<Vec<_>>()),
        }
    }

    fn record(&mut self, fields: &[Property]) -> Rule {
        let (required, optional): (Vec<_>, Vec<_>) = fields.iter().partition(|field| field.required);
        let only_text =
            !required.is_empty() && required.iter().all(|field| *field.shape.literal() == Shape::Text);
        let mut entries = Vec::new();
        for field in required.into_iter().chain(optional) {
            let entry = seq![field.name.as_str(), ":", Rule::from(" ").optional(), self.shape(&field.shape)];
            entries.push(if entries.is_empty() {
                entry
            } else {
                seq![&self.comma, entry].optional_unless(field.required)
            });
        }
        let shorthand = if only_text && fields.len() > 1 { self.string.clone() } else { Rule::NEVER };
        self.rules.name("record", any([seq!["{", Rule::sequence(entries), "}"], shorthand]))
    }
}

fn samples(properties: &[Property]) -> Object {
    properties
        .iter()
        .filter(|property| property.required)
        .map(|property| (property.name.to_string(), sample(&property.shape)))
        .collect()
}

fn sample(shape: &Shape) -> Value {
    match shape {
        Shape::Any | Shape::Text | Shape::Child => "any text".into(),
        Shape::Number | Shape::Integer => 1.into(),
        Shape::Boolean => true.into(),
        Shape::Options(options) => json!(options.first()),
        Shape::Dynamic(inner) => sample(inner),
        Shape::Children => json!(["a"]),
        Shape::Action => json!({"event": {"name": "a"}}),
        Shape::List(item) => json!([sample(item)]),
        Shape::Record(fields) => samples(fields).into(),
        Shape::Map(_) => json!({}),
        Shape::Union(members) => members.first().map(sample).unwrap_or_default(),
    }
}
