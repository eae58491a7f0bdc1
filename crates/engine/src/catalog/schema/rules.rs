//! Running [`Rule`]s over a value.

use std::fmt::Display;
use std::mem::discriminant;

use serde_json::Value;
use smallvec::{SmallVec, smallvec};

use super::validate::is_reserved;
use super::{Common, Comparison, Measure, Rule, SchemaId, Schemas, Type, Validator, field};
use crate::catalog::unknown;
use crate::diagnostic::{Code, Diagnostic};
use crate::protocol::{Object, key, to_json};

/// For each key of an object, whether some rule has looked at it. Empty when nothing will ask.
type Seen<'s> = &'s mut [bool];

/// Whether `value` keeps a schema of one simple rule, as most are. `false` says only that it needs a closer look.
#[inline]
pub(in crate::catalog) fn plainly_valid(rules: &[Rule], value: &Value) -> bool {
    match (rules, value) {
        ([Rule::Common(common)], _) => common.plainly_takes(value),
        ([Rule::Enum(options)], Value::String(text)) => options.iter().any(|option| option == text),
        ([Rule::Type(types)], _) => types.iter().any(|kind| kind.matches(value)),
        _ => false,
    }
}

impl Validator<'_> {
    pub(super) fn check(&mut self, schemas: &Schemas, id: SchemaId, value: &Value) {
        match &schemas[id][..] {
            [Rule::Common(common)] => self.common(*common, value),
            _ => self.apply(schemas, id, value, &mut []),
        }
    }

    /// Checks the value at `segment`.
    #[inline]
    pub(super) fn check_at(&mut self, segment: impl Display, schemas: &Schemas, id: SchemaId, value: &Value) {
        if !plainly_valid(&schemas[id], value) {
            self.at(segment, |this| this.check(schemas, id, value));
        }
    }

    /// How many faults `value` has under a schema. Without any, what the schema looked at counts as seen.
    fn attempt(&mut self, schemas: &Schemas, id: SchemaId, value: &Value, seen: Seen) -> usize {
        let (trying, failures) = (std::mem::replace(&mut self.trying, true), self.failures);
        let mut branch: SmallVec<[bool; 16]> = smallvec![false; seen.len()];
        self.deeper(|this| this.apply(schemas, id, value, &mut branch));
        self.trying = trying;
        let found = std::mem::replace(&mut self.failures, failures) - failures;
        if found == 0 {
            seen.iter_mut().zip(branch).for_each(|(seen, in_branch)| *seen |= in_branch);
        }
        found
    }

    pub(super) fn apply(&mut self, schemas: &Schemas, id: SchemaId, value: &Value, seen: Seen) {
        let rules = &schemas[id];
        match (rules.last(), value) {
            // `unevaluatedProperties` sees only what its own schema looked at, not what a sibling did.
            (Some(Rule::Unevaluated(_)), Value::Object(object)) => {
                let mut own: SmallVec<[bool; 16]> = smallvec![false; object.len()];
                self.each_rule(schemas, rules, value, &mut own);
                seen.fill(true);
            }
            _ => self.each_rule(schemas, rules, value, seen),
        }
    }

    fn each_rule(&mut self, schemas: &Schemas, rules: &[Rule], value: &Value, seen: Seen) {
        for rule in rules {
            match (rule, value) {
                (Rule::Also(id), _) => self.deeper(|this| this.apply(schemas, *id, value, seen)),
                (Rule::Common(common), _) if !common.is_mixin() => {
                    seen.fill(true);
                    self.common(*common, value);
                }
                (Rule::AnyOf(members), _) => self.alternatives(schemas, members, false, value, seen),
                (Rule::OneOf(members), _) => self.alternatives(schemas, members, true, value, seen),
                (Rule::Not(id), _) if self.attempt(schemas, *id, value, &mut []) == 0 => {
                    self.refuse("the catalog rules this value out");
                }
                (Rule::If { test, then, otherwise }, _) => {
                    let holds = self.attempt(schemas, *test, value, seen) == 0;
                    if let Some(id) = if holds { then } else { otherwise } {
                        self.deeper(|this| this.apply(schemas, *id, value, seen));
                    }
                }
                (Rule::Properties { .. } | Rule::Unevaluated(_), Value::Object(_)) => {
                    self.properties(schemas, rule, rules, value, seen);
                }
                (Rule::Dependent(name, id), _) if field(value, name).is_some() => {
                    self.deeper(|this| this.apply(schemas, *id, value, seen));
                }
                _ => self.value_rule(schemas, rule, value),
            }
        }
    }

    fn refuse(&mut self, message: &str) {
        self.fail(|| Diagnostic::fault(Code::InvalidValue, message, "See the catalog's schema."));
    }

    fn alternatives(
        &mut self,
        schemas: &Schemas,
        members: &[SchemaId],
        just_one: bool,
        value: &Value,
        seen: Seen,
    ) {
        let mut fitting = 0;
        // The branch of the right type with the fewest faults explains best.
        let mut nearest = None;
        for id in members.iter().filter(|id| takes_type(schemas, **id, value)) {
            let faults = self.attempt(schemas, *id, value, seen);
            fitting += usize::from(faults == 0);
            nearest = nearest.filter(|(fewest, _)| *fewest <= faults).or(Some((faults, *id)));
            if fitting > 0 && !just_one && seen.is_empty() {
                break;
            }
        }
        match (fitting, nearest.map(|(_, id)| id).or(members.first().copied())) {
            (0, Some(id)) if !self.trying => self.deeper(|this| this.apply(schemas, id, value, seen)),
            (0, _) => self.refuse("this fits none of the alternatives"),
            (2.., _) if just_one => self.refuse("this fits more than one alternative"),
            _ => {}
        }
    }

    /// Runs a `Properties` or `Unevaluated` rule, which stands among `siblings`.
    fn properties(&mut self, schemas: &Schemas, rule: &Rule, siblings: &[Rule], object: &Value, seen: Seen) {
        let is_component = std::ptr::eq(object, self.component);
        for (at, (name, value)) in object.as_object().into_iter().flatten().enumerate() {
            let (mut declared, mut rest) = (false, None);
            match rule {
                Rule::Properties { named, patterned, rest: additional } => {
                    let by_name = named.iter().find(|(known, _)| known == name).map(|(_, id)| id);
                    let by_pattern = patterned.iter().filter(|(pattern, _)| pattern.is_match(name));
                    for id in by_name.into_iter().chain(by_pattern.map(|(_, id)| id)) {
                        declared = true;
                        self.check_at(name, schemas, *id, value);
                    }
                    rest = additional.filter(|_| !declared);
                }
                Rule::Unevaluated(id) if !seen[at] => rest = Some(*id),
                _ => {}
            }
            if let Some(id) = rest.filter(|_| !(is_component && is_reserved(name))) {
                self.undeclared(schemas, id, siblings, name, value);
            }
            if let Some(seen) = seen.get_mut(at) {
                *seen |= declared || rest.is_some();
            }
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
            (Rule::Required(names), Value::Object(_)) => {
                names.iter().filter(|name| field(value, name).is_none()).for_each(|name| self.missing(name));
            }
            (Rule::PropertyNames(id), Value::Object(object)) => self.names(schemas, *id, object),
            (Rule::Type(types), _) if !types.iter().any(|kind| kind.matches(value)) => {
                self.expected(value, types.iter().map(|kind| kind.noun()).collect::<Vec<_>>().join(" or "));
            }
            (Rule::Enum(options), _) if !options.iter().any(|option| same(option, value)) => match value {
                Value::String(text) if options.iter().all(Value::is_string) => {
                    self.fail(|| unknown(Code::InvalidValue, text, options.iter().filter_map(Value::as_str)));
                }
                _ => self.expected(value, format_args!("one of {}", to_json(&options.as_slice().into()))),
            },
            (Rule::Bound(measure, comparison, bound), _) => self.bound(value, *measure, *comparison, *bound),
            (Rule::MultipleOf(step), Value::Number(number)) => {
                let times = number.as_f64().unwrap_or_default() / step;
                if (times - times.round()).abs() > times.abs() * 4.0 * f64::EPSILON {
                    self.expected(value, format_args!("a multiple of {}", numeral(*step)));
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
                        self.check_at(index, schemas, *id, item);
                    }
                }
            }
            (Rule::Contains { schema, min, max }, Value::Array(items)) => {
                let fits = |item: &&Value| self.attempt(schemas, *schema, item, &mut []) == 0;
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

    fn names(&mut self, schemas: &Schemas, id: SchemaId, object: &Object) {
        for name in object.keys() {
            self.at(name, |this| this.check(schemas, id, &name.as_str().into()));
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
            self.expected(value, format_args!("{words} {}{unit}", numeral(bound)));
        }
    }
}

/// The `Display` of `f64` would add 5 KB to the browser's download.
fn numeral(number: f64) -> String {
    to_json(&number.into()).trim_end_matches(".0").into()
}

/// Whether a schema can take a value of this kind at all.
fn takes_type(schemas: &Schemas, id: SchemaId, value: &Value) -> bool {
    schemas[id].iter().all(|rule| match rule {
        Rule::Type(types) => types.iter().any(|kind| kind.matches(value)),
        Rule::Enum(options) => options.iter().any(|option| discriminant(option) == discriminant(value)),
        Rule::Common(Common::Binding) => field(value, key::PATH).is_some(),
        Rule::Common(Common::Call) => field(value, key::CALL).is_some(),
        _ => true,
    })
}

/// Equality as JSON Schema has it, where 1 and 1.0 are one number.
fn same(left: &Value, right: &Value) -> bool {
    match left {
        Value::String(text) => right == text,
        _ => left == right || canonical(left) == canonical(right),
    }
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
    pub(super) fn matches(self, value: &Value) -> bool {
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
