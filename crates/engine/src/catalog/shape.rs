//! What a property holds, as far as writing, prompting for and drawing it need to know.

use serde_json::Value;

use super::CatalogError;
use super::schema::{Common, Target, resolve};
use crate::Name;

/// A component's property, a function's parameter or an object's field.
#[derive(Debug, Clone, PartialEq)]
pub struct Property {
    /// Its key on the wire.
    pub name: Name,
    /// What it means.
    pub description: String,
    /// Whether it must be given.
    pub required: bool,
    /// What a renderer assumes without it.
    pub default: Option<Value>,
    /// What it holds.
    pub shape: Shape,
}

/// The outline of a value. Bounds, patterns and conditions are left to validation.
#[derive(Debug, Clone, PartialEq)]
pub enum Shape {
    /// Any JSON.
    Any,
    /// A string.
    Text,
    /// A number.
    Number,
    /// A whole number.
    Integer,
    /// `true` or `false`.
    Boolean,
    /// One of these strings.
    Options(Vec<Name>),
    /// A literal of the inner shape, a binding or a function call.
    Dynamic(Box<Shape>),
    /// The id of a component.
    Child,
    /// A list of ids, or a template.
    Children,
    /// An event or a function call, run by the user.
    Action,
    /// A list.
    List(Box<Shape>),
    /// An object with these fields.
    Record(Vec<Property>),
    /// An object with any keys.
    Map(Box<Shape>),
    /// Any one of these.
    Union(Vec<Shape>),
}

impl Property {
    /// One that may be left out, with no description or default.
    pub fn optional(name: &str, shape: Shape) -> Self {
        Self { name: name.into(), description: String::new(), required: false, default: None, shape }
    }

    /// One that must be given, with no description.
    pub fn required(name: &str, shape: Shape) -> Self {
        Self { required: true, ..Self::optional(name, shape) }
    }
}

impl Shape {
    /// What to write for it, in a few words.
    pub fn noun(&self) -> String {
        match self {
            Self::Any => "a value".into(),
            Self::Text => "a string".into(),
            Self::Number => "a number".into(),
            Self::Integer => "a whole number".into(),
            Self::Boolean => "true or false".into(),
            Self::Options(options) => format!("one of {}", options.join(", ")),
            Self::Dynamic(inner) if inner.alternatives().is_empty() => "a $path".into(),
            Self::Dynamic(inner) => format!("{} or a $path", inner.noun()),
            Self::Child => "a component".into(),
            Self::Children => "a list of components".into(),
            Self::Action => "an event or a function call".into(),
            Self::List(item) => format!("a list, each item {}", item.noun()),
            Self::Record(fields) => {
                format!(
                    "{{{}}}",
                    fields.iter().map(|field| format!("{}: …", field.name)).collect::<Vec<_>>().join(", ")
                )
            }
            Self::Map(_) => "a map".into(),
            Self::Union(members) => members.iter().map(Self::noun).collect::<Vec<_>>().join(" or "),
        }
    }

    /// The shape of a value that is written out, not bound or computed.
    pub fn literal(&self) -> &Self {
        match self {
            Self::Dynamic(inner) => inner,
            other => other,
        }
    }

    /// The alternatives for a literal: one, unless this is a union.
    pub fn alternatives(&self) -> &[Self] {
        match self.literal() {
            Self::Union(members) => members,
            other => std::slice::from_ref(other),
        }
    }

    /// The strings that it lists as options.
    pub fn options(&self) -> impl Iterator<Item = &str> + Clone {
        let lists = self.alternatives().iter().filter_map(|shape| match shape.literal() {
            Self::Options(options) => Some(options),
            _ => None,
        });
        lists.flatten().map(Name::as_str)
    }

    /// Whether `test` holds for this shape or one inside it.
    pub fn contains(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::Dynamic(inner) | Self::List(inner) | Self::Map(inner) => inner.contains(test),
                Self::Record(fields) => fields.iter().any(|field| field.shape.contains(test)),
                Self::Union(members) => members.iter().any(|member| member.contains(test)),
                _ => false,
            }
    }

    /// Whether there is a place for a component anywhere in it.
    pub fn holds_children(&self) -> bool {
        self.contains(&|shape| matches!(shape, Self::Child | Self::Children))
    }

    /// Whether there is a place for an action anywhere in it.
    pub fn holds_action(&self) -> bool {
        self.contains(&|shape| matches!(shape, Self::Action))
    }

    /// The alternative that a literal `value` has. Among records, the one that declares most of its keys.
    #[inline]
    pub fn of(&self, value: &Value) -> &Self {
        match self.literal() {
            Self::Union(members) => Self::best_of(members, value),
            only => only,
        }
    }

    fn best_of<'a>(members: &'a [Self], value: &Value) -> &'a Self {
        let fit = |shape: &Self| match (shape.literal(), value) {
            (Self::Record(fields), Value::Object(object)) => {
                let fits = |field: &&Property| {
                    object.get(field.name.as_str()).is_some_and(|value| match &field.shape {
                        Self::Options(options) => options.iter().any(|option| value == option.as_str()),
                        _ => true,
                    })
                };
                1 + fields.iter().filter(fits).count()
            }
            (Self::Options(options), Value::String(text)) => {
                2 * usize::from(options.iter().any(|o| o == text))
            }
            (Self::Text | Self::Child, Value::String(_))
            | (Self::Number | Self::Integer, Value::Number(_))
            | (Self::Boolean, Value::Bool(_))
            | (Self::List(_) | Self::Children, Value::Array(_))
            | (Self::Map(_) | Self::Action | Self::Children, Value::Object(_)) => 1,
            _ => 0,
        };
        let fitting = members.iter().rev().filter(|member| fit(member) > 0);
        fitting.max_by_key(|member| fit(member)).map_or(&Self::Any, Self::literal)
    }
}

/// Reads shapes out of a catalog document.
pub(super) struct ShapeReader<'a> {
    document: &'a Value,
    /// The references being followed. A recursive type is `Any` where it meets itself.
    following: Vec<&'a Value>,
    steps: usize,
}

/// Shared definitions are unfolded at each use, which a small document could make exponential.
const MAX_STEPS: usize = 1_000_000;

/// A schema with its `$ref` and `allOf` spread out.
#[derive(Default)]
pub(super) struct Parts<'a> {
    own: Vec<&'a Value>,
    /// Parts that came by reference. Their properties go last, as shared ones such as `weight` should.
    shared: Vec<&'a Value>,
    pub common: Vec<Common>,
}

impl<'a> Parts<'a> {
    fn all(&self) -> impl Iterator<Item = &'a Value> {
        self.own.iter().chain(&self.shared).copied()
    }

    pub fn keyword(&self, name: &str) -> Option<&'a Value> {
        self.all().find_map(|part| part.get(name))
    }

    pub fn description(&self) -> String {
        self.keyword("description").and_then(Value::as_str).unwrap_or_default().to_owned()
    }

    pub fn property(&self, name: &str) -> Option<&'a Value> {
        self.all().find_map(|part| part.get("properties")?.get(name))
    }

    pub fn requires(&self, name: &str) -> bool {
        self.all().filter_map(|part| part["required"].as_array()).flatten().any(|key| key == name)
    }
}

impl<'a> ShapeReader<'a> {
    pub fn new(document: &'a Value) -> Self {
        Self { document, following: Vec::new(), steps: 0 }
    }

    pub fn parts(&mut self, schema: &'a Value) -> Result<Parts<'a>, CatalogError> {
        let mut parts = Parts::default();
        let mut queue = std::collections::VecDeque::from([(schema, false)]);
        while let Some((schema, shared)) = queue.pop_front() {
            self.steps += 1;
            if self.steps > MAX_STEPS {
                return Err(CatalogError::invalid("", "its definitions unfold into too large a type"));
            }
            if parts.all().chain(self.following.iter().copied()).any(|seen| std::ptr::eq(seen, schema)) {
                continue;
            }
            if shared { &mut parts.shared } else { &mut parts.own }.push(schema);
            match schema["$ref"].as_str().and_then(|reference| resolve(self.document, reference)) {
                Some(Target::Local(target)) => queue.push_back((target, true)),
                Some(Target::Common(common)) => parts.common.push(common),
                None => {}
            }
            queue.extend(schema["allOf"].as_array().into_iter().flatten().map(|part| (part, shared)));
        }
        Ok(parts)
    }

    /// The declared properties, then those that only a conditional branch declares.
    pub fn properties(&mut self, parts: &Parts<'a>) -> Result<Vec<Property>, CatalogError> {
        let branches = parts.all().flat_map(|part| [&part["then"], &part["else"]]);
        let mut properties = Vec::<Property>::new();
        for (name, schema) in
            parts.all().chain(branches).filter_map(|part| part["properties"].as_object()).flatten()
        {
            let inner = self.parts(schema)?;
            let shape = self.shape(&inner)?;
            match properties.iter_mut().find(|known| known.name == name) {
                Some(known) if known.shape == Shape::Any => known.shape = shape,
                Some(_) => {}
                None => properties.push(Property {
                    name: name.into(),
                    description: inner.description(),
                    required: parts.requires(name),
                    default: inner.keyword("default").cloned(),
                    shape,
                }),
            }
        }
        Ok(properties)
    }

    fn shape_of(&mut self, schema: &'a Value) -> Result<Shape, CatalogError> {
        let parts = self.parts(schema)?;
        self.shape(&parts)
    }

    fn shape(&mut self, parts: &Parts<'a>) -> Result<Shape, CatalogError> {
        if let Some(common) = parts.common.first() {
            return Ok(common.shape());
        }
        let depth = self.following.len();
        if depth > crate::limits::DEPTH {
            return Ok(Shape::Any);
        }
        self.following.extend(&parts.shared);
        let shape = self.own_shape(parts);
        self.following.truncate(depth);
        shape
    }

    fn own_shape(&mut self, parts: &Parts<'a>) -> Result<Shape, CatalogError> {
        let listed = parts.keyword("enum").and_then(Value::as_array).map(Vec::as_slice);
        if let Some(values) = listed.or(parts.keyword("const").map(std::slice::from_ref))
            && values.iter().any(Value::is_string)
            && values.iter().all(|value| value.is_string() || value.is_null())
        {
            return Ok(Shape::Options(values.iter().filter_map(Value::as_str).map(Name::from).collect()));
        }
        let members = parts.keyword("oneOf").or(parts.keyword("anyOf")).and_then(Value::as_array);
        if let Some(members) = members.filter(|_| parts.keyword("properties").is_none()) {
            let shapes = members.iter().filter(|member| member["type"] != "null");
            let shape = union(shapes.map(|member| self.shape_of(member)).collect::<Result<_, _>>()?);
            if shape != Shape::Any {
                return Ok(shape);
            }
        }
        let types = match parts.keyword("type") {
            Some(Value::Array(types)) => types.iter().filter_map(Value::as_str).collect(),
            Some(Value::String(name)) => vec![name.as_str()],
            _ if parts.keyword("properties").is_some() => vec!["object"],
            _ if parts.keyword("items").is_some() => vec!["array"],
            _ => return Ok(Shape::Any),
        };
        let shapes = types.into_iter().filter(|name| *name != "null").map(|name| self.typed(name, parts));
        Ok(union(shapes.collect::<Result<_, _>>()?))
    }

    fn typed(&mut self, type_name: &str, parts: &Parts<'a>) -> Result<Shape, CatalogError> {
        let inner = |keyword| parts.keyword(keyword).unwrap_or(&Value::Null);
        Ok(match type_name {
            "string" => Shape::Text,
            "number" => Shape::Number,
            "integer" => Shape::Integer,
            "boolean" => Shape::Boolean,
            "array" => Shape::List(Box::new(self.shape_of(inner("items"))?)),
            _ if parts.keyword("properties").is_some() => Shape::Record(self.properties(parts)?),
            _ => Shape::Map(Box::new(self.shape_of(inner("additionalProperties"))?)),
        })
    }
}

/// One flat union, which is dynamic as a whole when any member is.
fn union(members: Vec<Shape>) -> Shape {
    let dynamic = members.iter().any(|member| matches!(member, Shape::Dynamic(_)));
    let mut literals = Vec::new();
    for member in members.iter().flat_map(Shape::alternatives) {
        if literals.contains(member) {
            continue;
        }
        match (literals.iter_mut().find(|known| matches!(known, Shape::Options(_))), member) {
            (Some(Shape::Options(known)), Shape::Options(more)) => known.extend(more.iter().cloned()),
            _ => literals.push(member.clone()),
        }
    }
    let literal = match literals.len() {
        0 => Shape::Any,
        1 => literals.remove(0),
        _ => Shape::Union(literals),
    };
    if dynamic { Shape::Dynamic(Box::new(literal)) } else { literal }
}
