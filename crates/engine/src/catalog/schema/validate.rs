//! Running [`Rule`]s over a value. Nothing is allocated for a valid one.

use serde_json::Value;
use smallvec::{SmallVec, smallvec};

use super::{Common, Comparison, Measure, Rule, SchemaId, Schemas, Type};
use crate::catalog::{Catalog, ComponentType, Resolver, unknown};
use crate::diagnostic::{Code, Diagnostic, excerpt};
use crate::protocol::data::escape;
use crate::protocol::key;
use crate::{Component, limits};

/// Unions that refer to themselves can take exponential time, so the work is counted.
const MAX_STEPS: usize = 20_000_000;

/// What is being checked: a value, or a component's own properties as if they were an object.
#[derive(Clone, Copy)]
enum Subject<'v> {
    Value(&'v Value),
    Component(&'v [(&'v str, &'v Value)]),
}

/// For each key of an object, whether some rule has looked at it.
type Seen = SmallVec<[bool; 16]>;

impl<'v> Subject<'v> {
    fn entries(self) -> impl Iterator<Item = (&'v str, &'v Value)> {
        let (object, listed) = match self {
            Self::Value(value) => (value.as_object(), &[][..]),
            Self::Component(listed) => (None, listed),
        };
        object.into_iter().flatten().map(|(key, value)| (key.as_str(), value)).chain(listed.iter().copied())
    }

    fn keys(self) -> Option<usize> {
        match self {
            Self::Value(value) => value.as_object().map(|object| object.len()),
            Self::Component(listed) => Some(listed.len()),
        }
    }

    fn has(self, name: &str) -> bool {
        match self {
            Self::Value(value) => value.get(name).is_some(),
            Self::Component(listed) => {
                listed.iter().any(|(key, _)| *key == name) || matches!(name, "id" | "component")
            }
        }
    }

    fn unseen(self) -> Seen {
        smallvec![false; self.keys().unwrap_or(0)]
    }
}

pub(in crate::catalog) struct Validator<'a> {
    pub(super) resolver: Resolver<'a>,
    faults: Vec<Diagnostic>,
    /// While trying a branch, faults are counted and not worded.
    trying: bool,
    failures: usize,
    steps: usize,
    depth: usize,
}

impl<'a> Validator<'a> {
    pub fn new(resolver: Resolver<'a>) -> Self {
        Self { resolver, faults: Vec::new(), trying: false, failures: 0, steps: 0, depth: 0 }
    }

    pub fn component(
        mut self,
        catalog: &Catalog,
        kind: &ComponentType,
        component: &Component,
    ) -> Vec<Diagnostic> {
        let mut own = SmallVec::<[_; 8]>::new();
        for (name, value) in &component.properties {
            let common = match name.as_str() {
                key::CHECKS if kind.checkable => Common::Checks,
                key::ACCESSIBILITY => Common::Accessibility,
                key::METADATA => Common::Metadata,
                key::CATALOG_ID => Common::String,
                name => {
                    own.push((name, value));
                    continue;
                }
            };
            self.at(name, |this| this.common(common, value));
        }
        let subject = Subject::Component(&own);
        let mut seen = subject.unseen();
        self.apply(&catalog.schemas, kind.schema, subject, &mut seen);
        for ((name, _), _) in own.iter().zip(seen).filter(|(_, seen)| !seen) {
            let known = kind.properties.iter().map(|property| property.name.as_str());
            self.at(name, |this| this.fail(|| unknown(Code::UnknownProperty, name, known)));
        }
        self.finish()
    }

    pub fn value(mut self, common: Common, value: &Value) -> Vec<Diagnostic> {
        self.common(common, value);
        self.finish()
    }

    fn finish(self) -> Vec<Diagnostic> {
        match self.steps > MAX_STEPS {
            true => vec![Diagnostic::fault(
                Code::Limit,
                "this is too large or deep to check",
                "Send a simpler value.",
            )],
            false => self.faults,
        }
    }

    pub(super) fn fail(&mut self, fault: impl FnOnce() -> Diagnostic) {
        self.failures += 1;
        if !self.trying && self.faults.len() < limits::DIAGNOSTICS {
            self.faults.push(fault());
        }
    }

    /// Reports that `value` is not what `expected` describes.
    pub(super) fn expected(&mut self, value: &Value, expected: impl std::fmt::Display) {
        self.fail(|| {
            let message = format!("expected {expected}, found {}", excerpt(&value.to_string()));
            Diagnostic::fault(Code::InvalidValue, message, format!("Write {expected}."))
        });
    }

    pub(super) fn missing(&mut self, name: &str) {
        self.fail(|| {
            Diagnostic::fault(
                Code::MissingProperty,
                format!("`{name}` is required"),
                format!("Add `{name}`."),
            )
        });
    }

    /// Runs `check` one level down. Paths are built on the way back, and only for faults.
    pub(super) fn at(&mut self, segment: impl ToString, check: impl FnOnce(&mut Self)) {
        let before = self.faults.len();
        self.deeper(check);
        for fault in &mut self.faults[before..] {
            fault.path.insert_str(0, &format!("/{}", escape(&segment.to_string())));
        }
    }

    fn deeper(&mut self, check: impl FnOnce(&mut Self)) {
        self.steps += if self.depth > 4 * limits::DEPTH { MAX_STEPS } else { 1 };
        if self.steps <= MAX_STEPS {
            self.depth += 1;
            check(self);
            self.depth -= 1;
        }
    }

    pub(super) fn check(&mut self, schemas: &Schemas, id: SchemaId, value: &Value) {
        let subject = Subject::Value(value);
        self.apply(schemas, id, subject, &mut subject.unseen());
    }

    /// How many faults `subject` has under a schema. Without any, what the schema looked at counts as seen.
    fn attempt(&mut self, schemas: &Schemas, id: SchemaId, subject: Subject, seen: &mut Seen) -> usize {
        let (trying, failures) = (std::mem::replace(&mut self.trying, true), self.failures);
        let mut branch = subject.unseen();
        self.deeper(|this| this.apply(schemas, id, subject, &mut branch));
        self.trying = trying;
        let found = std::mem::replace(&mut self.failures, failures) - failures;
        if found == 0 {
            seen.iter_mut().zip(branch).for_each(|(seen, in_branch)| *seen |= in_branch);
        }
        found
    }

    fn apply(&mut self, schemas: &Schemas, id: SchemaId, subject: Subject, seen: &mut Seen) {
        let rules = &schemas[id];
        // `unevaluatedProperties` sees only what its own schema looked at, not what a sibling did.
        let outer = matches!(rules.last(), Some(Rule::Unevaluated(_)))
            .then(|| std::mem::replace(seen, subject.unseen()));
        for rule in rules {
            match (rule, subject) {
                (Rule::Also(id), _) => self.deeper(|this| this.apply(schemas, *id, subject, seen)),
                (Rule::AnyOf(_) | Rule::OneOf(_) | Rule::Not(_) | Rule::If { .. }, _) => {
                    self.choice_rule(schemas, rule, subject, seen);
                }
                _ => {
                    if subject.keys().is_some() {
                        self.object_rule(schemas, rule, rules, subject, seen);
                    }
                    if let Subject::Value(value) = subject {
                        self.value_rule(schemas, rule, value);
                    }
                }
            }
        }
        seen.iter_mut().zip(outer.into_iter().flatten()).for_each(|(seen, before)| *seen |= before);
    }

    fn choice_rule(&mut self, schemas: &Schemas, rule: &Rule, subject: Subject, seen: &mut Seen) {
        let refuse = |message: &'static str| {
            move || Diagnostic::fault(Code::InvalidValue, message, "See the catalog's schema.")
        };
        match rule {
            Rule::AnyOf(members) | Rule::OneOf(members) => {
                let faults: SmallVec<[_; 8]> =
                    members.iter().map(|id| self.attempt(schemas, *id, subject, seen)).collect();
                match faults.iter().filter(|count| **count == 0).count() {
                    0 => {
                        // The branch of the right type with the fewest faults explains best.
                        let distance =
                            |(id, count): &(&SchemaId, usize)| (!takes_type(schemas, **id, subject), *count);
                        match members.iter().zip(faults).min_by_key(distance).filter(|_| !self.trying) {
                            Some((id, _)) => self.deeper(|this| this.apply(schemas, *id, subject, seen)),
                            None => self.fail(refuse("this fits none of the alternatives")),
                        }
                    }
                    2.. if matches!(rule, Rule::OneOf(_)) => {
                        self.fail(refuse("this fits more than one alternative"))
                    }
                    _ => {}
                }
            }
            Rule::Not(id) if self.attempt(schemas, *id, subject, &mut Seen::new()) == 0 => {
                self.fail(refuse("the catalog rules this value out"));
            }
            Rule::If { test, then, otherwise } => {
                let holds = self.attempt(schemas, *test, subject, seen) == 0;
                if let Some(id) = if holds { then } else { otherwise } {
                    self.deeper(|this| this.apply(schemas, *id, subject, seen));
                }
            }
            _ => {}
        }
    }

    fn object_rule(
        &mut self,
        schemas: &Schemas,
        rule: &Rule,
        siblings: &[Rule],
        subject: Subject,
        seen: &mut Seen,
    ) {
        match rule {
            Rule::Properties { named, patterned, rest } => {
                for ((name, value), seen) in subject.entries().zip(seen.iter_mut()) {
                    let by_name = named.iter().find(|(known, _)| known == name).map(|(_, id)| id);
                    let by_pattern =
                        patterned.iter().filter(|(pattern, _)| pattern.is_match(name)).map(|(_, id)| id);
                    let mut declared = false;
                    for id in by_name.into_iter().chain(by_pattern) {
                        declared = true;
                        self.at(name, |this| this.check(schemas, *id, value));
                    }
                    if let Some(id) = rest.filter(|_| !declared) {
                        self.undeclared(schemas, id, siblings, name, value);
                    }
                    *seen |= declared || rest.is_some();
                }
            }
            Rule::Unevaluated(id) => {
                for ((name, value), seen) in subject.entries().zip(seen.iter_mut()) {
                    if !std::mem::replace(seen, true) {
                        self.undeclared(schemas, *id, siblings, name, value);
                    }
                }
            }
            Rule::PropertyNames(id) => {
                subject
                    .entries()
                    .for_each(|(name, _)| self.at(name, |this| this.check(schemas, *id, &name.into())));
            }
            Rule::Required(names) => {
                names.iter().filter(|name| !subject.has(name)).for_each(|name| self.missing(name))
            }
            Rule::Dependent(name, id) if subject.has(name) => {
                self.deeper(|this| this.apply(schemas, *id, subject, seen))
            }
            Rule::Common(common) if !common.is_mixin() => seen.fill(true),
            _ => {}
        }
    }

    fn undeclared(&mut self, schemas: &Schemas, id: SchemaId, siblings: &[Rule], name: &str, value: &Value) {
        let known = siblings.iter().flat_map(|rule| match rule {
            Rule::Properties { named, .. } => named.as_slice(),
            _ => &[],
        });
        self.at(name, |this| match schemas[id][..] {
            [Rule::Never] => {
                this.fail(|| unknown(Code::UnknownProperty, name, known.map(|(key, _)| key.as_str())))
            }
            _ => this.check(schemas, id, value),
        });
    }

    fn value_rule(&mut self, schemas: &Schemas, rule: &Rule, value: &Value) {
        match (rule, value) {
            (Rule::Never, _) => self.expected(value, "nothing here"),
            (Rule::Common(common), _) => self.common(*common, value),
            (Rule::Type(types), _) if !types.iter().any(|kind| kind.matches(value)) => {
                self.expected(value, types.iter().map(|kind| kind.noun()).collect::<Vec<_>>().join(" or "));
            }
            (Rule::Enum(options), _) if !options.iter().any(|option| same(option, value)) => match value {
                Value::String(text) if options.iter().all(Value::is_string) => {
                    self.fail(|| unknown(Code::InvalidValue, text, options.iter().filter_map(Value::as_str)));
                }
                _ => self.expected(value, format_args!("one of {}", Value::from(options.as_slice()))),
            },
            (Rule::Bound(measure, comparison, bound), _) => self.bound(value, *measure, *comparison, *bound),
            (Rule::MultipleOf(step), Value::Number(number)) => {
                let times = number.as_f64().unwrap_or_default() / step;
                if (times - times.round()).abs() > times.abs() * 4.0 * f64::EPSILON {
                    self.expected(value, format_args!("a multiple of {step}"));
                }
            }
            (Rule::Pattern(pattern), Value::String(text)) if !pattern.is_match(text) => {
                self.expected(value, format_args!("text that matches {pattern}"));
            }
            (Rule::Format(format), Value::String(text)) if !format.matches(text) => {
                self.expected(value, format.example())
            }
            (Rule::Items { prefix, rest }, Value::Array(items)) => {
                for (index, item) in items.iter().enumerate() {
                    if let Some(id) = prefix.get(index).or(rest.as_ref()) {
                        self.at(index, |this| this.check(schemas, *id, item));
                    }
                }
            }
            (Rule::Contains { schema, min, max }, Value::Array(items)) => {
                let fits = |item: &&Value| {
                    self.attempt(schemas, *schema, Subject::Value(item), &mut Seen::new()) == 0
                };
                if !(*min..=*max).contains(&items.iter().filter(fits).count()) {
                    self.expected(value, "a list with the items that the catalog's `contains` asks for");
                }
            }
            (Rule::Unique, Value::Array(items)) => {
                let mut distinct = foldhash::HashSet::default();
                if !items.iter().all(|item| distinct.insert(canonical(item))) {
                    self.expected(value, "a list without repeats");
                }
            }
            _ => {}
        }
    }

    fn bound(&mut self, value: &Value, measure: Measure, comparison: Comparison, bound: f64) {
        let (size, unit) = match (measure, value) {
            (Measure::Value, Value::Number(number)) => (number.as_f64().unwrap_or_default(), ""),
            (Measure::Characters, Value::String(text)) => (text.chars().count() as f64, " characters"),
            (Measure::Items, Value::Array(items)) => (items.len() as f64, " items"),
            (Measure::Keys, Value::Object(object)) => (object.len() as f64, " keys"),
            _ => return,
        };
        let (holds, words) = match comparison {
            Comparison::AtLeast => (size >= bound, "at least"),
            Comparison::AtMost => (size <= bound, "at most"),
            Comparison::Above => (size > bound, "more than"),
            Comparison::Below => (size < bound, "less than"),
        };
        if !holds {
            self.expected(value, format_args!("{words} {bound}{unit}"));
        }
    }
}

/// Whether a schema, at its top, is meant for values of this kind.
fn takes_type(schemas: &Schemas, id: SchemaId, subject: Subject) -> bool {
    let Subject::Value(value) = subject else { return true };
    schemas[id].iter().all(|rule| match rule {
        Rule::Type(types) => types.iter().any(|kind| kind.matches(value)) && value.get(key::PATH).is_none(),
        Rule::Common(Common::Binding) => value.get(key::PATH).is_some(),
        Rule::Common(Common::Call) => value.get(key::CALL).is_some(),
        _ => true,
    })
}

/// Equality as JSON Schema has it, where 1 and 1.0 are one number.
fn same(left: &Value, right: &Value) -> bool {
    left == right || !left.is_string() && canonical(left) == canonical(right)
}

fn canonical(value: &Value) -> Value {
    match value {
        Value::Number(number) => (number.as_f64().unwrap_or_default() + 0.0).into(),
        Value::Array(items) => items.iter().map(canonical).collect(),
        Value::Object(object) => object.iter().map(|(key, value)| (key, canonical(value))).collect(),
        other => other.clone(),
    }
}

impl Type {
    fn matches(self, value: &Value) -> bool {
        match self {
            Self::Null => value.is_null(),
            Self::Boolean => value.is_boolean(),
            Self::Integer => value.as_f64().is_some_and(|number| number.fract() == 0.0),
            Self::Number => value.is_number(),
            Self::String => value.is_string(),
            Self::Array => value.is_array(),
            Self::Object => value.is_object(),
        }
    }

    fn noun(self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Boolean => "true or false",
            Self::Integer => "a whole number",
            Self::Number => "a number",
            Self::String => "a string",
            Self::Array => "a list",
            Self::Object => "an object",
        }
    }
}
