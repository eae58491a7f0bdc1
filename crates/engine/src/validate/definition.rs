//! The protocol's rules for a catalog document. Loading asks less: only what it needs to enforce the catalog.

use foldhash::HashSet;
use regex_lite::Regex;
use serde_json::Value;

use super::form::{Checker, Form, optional, required};
use crate::catalog::{CatalogError, Common, Validator as Rules, upgraded_document};
use crate::diagnostic::{Code, Diagnostic};
use crate::dialect::Wire;
use crate::protocol::key;
use crate::{Catalog, Catalogs};

const METADATA: Form = Form::Common(Common::Metadata);

const DOCUMENT: Form = Form::Closed(&[
    required("catalogId", Form::Text),
    optional("protocolVersion", Form::Custom(version)),
    optional("$schema", Form::Text),
    optional("$id", Form::Text),
    optional("title", Form::Text),
    optional("description", Form::Text),
    optional("instructions", Form::Text),
    optional("metadata", METADATA),
    optional("components", Form::Map(&Form::Custom(component))),
    optional("functions", Form::Map(&FUNCTION)),
    optional("$defs", Form::Custom(definitions)),
]);

const FUNCTION: Form = Form::Closed(&[
    required("type", Form::Options(&["object"])),
    optional("description", Form::Text),
    required(
        "properties",
        Form::Closed(&[
            required(key::CALL, Form::Open(&[required("const", Form::Text)])),
            optional("args", Form::Object),
        ]),
    ),
    required("required", Form::Custom(call_keys)),
    required(
        "returnType",
        Form::Options(&["string", "number", "boolean", "array", "object", "validationResult", "any", "void"]),
    ),
    optional("allowedCallers", Form::Options(&["rendererOnly", "agentOnly", "rendererOrAgent"])),
    optional("requiresUserActivation", Form::Flag),
]);

pub(super) fn is_catalog(value: &Value) -> bool {
    value.get("version").is_none() && value.get("surfaceId").is_none() && value.get("catalogId").is_some()
}

/// Every way in which `document` is not a catalog as the protocol defines one, or cannot be enforced.
///
/// One of 0.8 or 0.9 is checked in the form of 1.0 that loading gives it.
pub fn check_catalog(document: &Value) -> Vec<Diagnostic> {
    let catalogs = Catalogs::default();
    let mut checker = Checker { rules: Rules::new(catalogs.resolver(None)), wire: Wire::V1_0 };
    let document = upgraded_document(document.clone());
    checker.form(&DOCUMENT, &document);
    let mut faults = checker.rules.finish();
    if let Err(CatalogError::Invalid { path, reason }) = Catalog::from_value(document)
        && !faults.iter().any(|fault| fault.path.starts_with(&path))
    {
        let hint = "Change the schema there; the catalog does not load as it is.";
        faults.push(Diagnostic::fault(Code::InvalidValue, reason, hint).under(&path));
    }
    faults
}

fn version(checker: &mut Checker, value: &Value) {
    let pattern = Regex::new(r"^(0|[1-9]\d*)(\.(0|[1-9]\d*)){1,2}(-[\dA-Za-z.-]+)?(\+[\dA-Za-z.-]+)?$");
    if !value.as_str().zip(pattern.ok()).is_some_and(|(text, pattern)| pattern.is_match(text)) {
        checker.rules.expected(value, "a version such as \"1.0\"");
    }
}

fn component(checker: &mut Checker, schema: &Value) {
    const FORM: Form = Form::Open(&[
        optional("allowedParents", Form::Custom(names)),
        optional("allowedChildren", Form::Custom(names)),
        optional("metadata", METADATA),
    ]);
    checker.form(&FORM, schema);
    for union in ["anyOf", "oneOf"].into_iter().filter(|union| schema.get(union).is_some()) {
        let hint = "Put it inside `allOf`, or declare several components.";
        checker.at(union, |checker| checker.fault(Code::InvalidValue, "a component is not a union", hint));
    }
}

fn names(checker: &mut Checker, list: &Value) {
    checker.form(&Form::List(&Form::Text), list);
    let mut distinct = HashSet::default();
    if !list.as_array().into_iter().flatten().all(|name| distinct.insert(name)) {
        checker.rules.expected(list, "a list without repeats");
    }
}

fn call_keys(checker: &mut Checker, list: &Value) {
    checker.form(&Form::List(&Form::Text), list);
    if list.as_array().is_some_and(|names| names.iter().all(|name| name != key::CALL)) {
        checker.rules.expected(list, "a list with \"@call\" in it");
    }
}

fn definitions(checker: &mut Checker, all: &Value) {
    const FORM: Form = Form::Open(&[required("anyComponent", Form::Any), required("anyFunction", Form::Any)]);
    checker.form(&FORM, all);
    let names_component = |schema: &Value| schema["properties"]["component"].get("const").is_some();
    for (name, schema) in all.as_object().into_iter().flatten().filter(|(name, _)| !name.starts_with("any")) {
        checker.at(name, |checker| {
            checker.form(&Form::Object, schema);
            if names_component(schema)
                || schema["allOf"].as_array().into_iter().flatten().any(names_component)
            {
                checker.fault(
                    Code::InvalidValue,
                    "this definition is a component",
                    "Move it to `components`.",
                );
            }
        });
    }
}
