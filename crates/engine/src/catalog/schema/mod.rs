//! JSON Schema, compiled. A general validator is too slow for a stream and too large for a browser:
//! this one has the protocol's own types built in, and picks a component or function by name.

mod common;
mod compile;
mod formats;
mod rules;
mod simplify;
mod validate;

use regex_lite::Regex;
use serde_json::Value;

pub use self::common::Common;
pub(super) use self::compile::SchemaCompiler;
pub(crate) use self::formats::Format;
pub(super) use self::rules::plainly_valid;
pub(super) use self::simplify::Record;
pub(crate) use self::validate::Validator;
use crate::Name;

/// The place of one schema in its [`Schemas`].
pub(super) type SchemaId = usize;

/// All the schemas of one catalog, each a list of rules that must all hold.
pub(super) type Schemas = Vec<Vec<Rule>>;

#[derive(Debug, Clone)]
pub(super) enum Rule {
    Never,
    Common(Common),
    Type(Vec<Type>),
    Enum(Vec<Value>),
    Bound(Measure, Comparison, f64),
    MultipleOf(f64),
    Pattern(Regex),
    Format(Format),
    Items {
        prefix: Vec<SchemaId>,
        rest: Option<SchemaId>,
    },
    Contains {
        schema: SchemaId,
        min: usize,
        max: usize,
    },
    Unique,
    Properties {
        named: Vec<(Name, SchemaId)>,
        patterned: Vec<(Regex, SchemaId)>,
        rest: Option<SchemaId>,
    },
    PropertyNames(SchemaId),
    Required(Vec<Name>),
    /// Applies when the object has the key.
    Dependent(Name, SchemaId),
    Also(SchemaId),
    AnyOf(Vec<SchemaId>),
    OneOf(Vec<SchemaId>),
    Not(SchemaId),
    If {
        test: SchemaId,
        then: Option<SchemaId>,
        otherwise: Option<SchemaId>,
    },
    /// Always the last rule, since it needs to know what the others looked at.
    Unevaluated(SchemaId),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Type {
    Null,
    Boolean,
    Integer,
    Number,
    String,
    Array,
    Object,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Measure {
    Value,
    Characters,
    Items,
    Keys,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Comparison {
    AtLeast,
    AtMost,
    Above,
    Below,
}

/// Where a `$ref` leads.
pub(super) enum Target<'a> {
    Local(&'a Value),
    Common(Common),
}

/// Follows a `$ref` into the document or to the protocol's common types. Nothing is ever fetched.
pub(super) fn resolve<'a>(document: &'a Value, reference: &str) -> Option<Target<'a>> {
    let (file, pointer) = reference.split_once('#')?;
    let common = || Common::named(pointer.strip_prefix("/$defs/")?).map(Target::Common);
    if file.ends_with("common_types.json") {
        return common();
    }
    let own = ["", "catalog.json"].contains(&file) || document["$id"] == file;
    let local = document.pointer(pointer).filter(|_| own);
    // A bundled catalog carries its own copies of the common types, which keep their meaning.
    match (common(), local) {
        (Some(Target::Common(common)), Some(local)) if !common.resembles(local) => Some(Target::Local(local)),
        (common, _) => common.filter(|_| own).or(local.map(Target::Local)),
    }
}

/// A field of an object. Most have a few, and those are found faster by looking than by hashing.
#[inline]
pub(crate) fn field<'a>(object: &'a Value, name: &str) -> Option<&'a Value> {
    match object.as_object()? {
        few if few.len() <= 8 => few.iter().find(|(key, _)| *key == name).map(|(_, value)| value),
        many => many.get(name),
    }
}
