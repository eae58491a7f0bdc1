//! Every message of every dialect.

use serde_json::Value;

use super::form::{ALWAYS, Checker, Field, Form, NEVER, Wires, optional, required};
use crate::catalog::{Common, Format, field};
use crate::diagnostic::{Code, Diagnostic, excerpt, near_miss};
use crate::dialect::{UnknownWire, Wire};

const ONLY_0_8: Wires = Wire::V0_8..=Wire::V0_8;
const ONLY_0_9: Wires = Wire::V0_9..=Wire::V0_9_1;
const FROM_0_9: Wires = Wire::V0_9..=Wire::V1_0;
const FROM_1_0: Wires = Wire::Draft..=Wire::V1_0;

const fn within(exists: Wires, name: &'static str, form: Form) -> Field {
    Field { name, form, exists, required: NEVER }
}

const SURFACE: Field = required("surfaceId", Form::Text);
const CALL_ID: Field = required("functionCallId", Form::Text);
const METADATA: Field = within(FROM_1_0, "metadata", Form::Common(Common::Metadata));
const COMPONENTS: Form = Form::Custom(|checker, list| checker.components(list));
const THEME: Form = Form::Custom(|checker, theme| checker.theme(theme));
const UPDATE: Form = Form::Closed(&[SURFACE, required("components", COMPONENTS)]);
const CODE: Field = required("code", Form::Text);
const MESSAGE: Field = required("message", Form::Text);

const CREATE: Form = Form::Closed(&[
    SURFACE,
    Field { name: "catalogId", form: Form::Text, exists: ALWAYS, required: ONLY_0_9 },
    optional("sendDataModel", Form::Flag),
    within(ONLY_0_9, "theme", THEME),
    within(FROM_1_0, "components", COMPONENTS),
    within(FROM_1_0, "dataModel", Form::Object),
    METADATA,
]);

const ACTION: Form = Form::Open(&[
    required("name", Form::Text),
    SURFACE,
    required("sourceComponentId", Form::Text),
    required("timestamp", Form::Formatted(Format::DateTime)),
    required("context", Form::Object),
    within(FROM_1_0, "userMessage", Form::Text),
    METADATA,
]);

const MESSAGES: &[Field] = &[
    within(FROM_0_9, "updateComponents", UPDATE),
    within(FROM_0_9, "createSurface", CREATE),
    within(
        FROM_0_9,
        "updateDataModel",
        Form::Closed(&[
            SURFACE,
            optional("path", Form::Text),
            Field { name: "value", form: Form::Any, exists: ALWAYS, required: FROM_1_0 },
        ]),
    ),
    within(ALWAYS, "deleteSurface", Form::Closed(&[SURFACE])),
    within(
        FROM_1_0,
        "callRendererFunction",
        Form::Closed(&[
            optional("surfaceId", Form::Text),
            CALL_ID,
            required("callFunction", Form::Custom(named_call)),
        ]),
    ),
    within(FROM_1_0, "agentFunctionResponse", Form::Custom(response)),
    within(FROM_0_9, "action", ACTION),
    within(
        FROM_1_0,
        "callAgentFunction",
        Form::Closed(&[SURFACE, CALL_ID, required("callFunction", Form::Common(Common::Call))]),
    ),
    within(FROM_1_0, "rendererFunctionResponse", Form::Custom(response)),
    within(ALWAYS, "error", Form::Custom(error)),
    within(
        ONLY_0_8,
        "beginRendering",
        Form::Closed(&[
            SURFACE,
            required("root", Form::Text),
            optional("catalogId", Form::Text),
            optional("styles", THEME),
        ]),
    ),
    within(ONLY_0_8, "surfaceUpdate", UPDATE),
    within(
        ONLY_0_8,
        "dataModelUpdate",
        Form::Closed(&[
            SURFACE,
            optional("path", Form::Text),
            required("contents", Form::List(&Form::Custom(entry))),
        ]),
    ),
    within(ONLY_0_8, "userAction", ACTION),
];

fn named_call(checker: &mut Checker, call: &Value) {
    checker.form(&Form::Common(Common::Call), call);
    if call.is_object() && field(call, "catalogId").is_none() {
        checker.rules.missing("catalogId");
    }
}

fn response(checker: &mut Checker, body: &Value) {
    const FORM: Form = Form::Closed(&[
        CALL_ID,
        optional("value", Form::Any),
        optional("error", Form::Closed(&[CODE, MESSAGE])),
    ]);
    checker.form(&FORM, body);
    checker.either(body, ["value", "error"]);
}

fn error(checker: &mut Checker, body: &Value) {
    const PLACED: Form = Form::Closed(&[CODE, MESSAGE, SURFACE, required("path", Form::Text)]);
    const OTHER: Form = Form::Open(&[
        CODE,
        MESSAGE,
        Field { name: "surfaceId", form: Form::Text, exists: ALWAYS, required: ONLY_0_9 },
        optional("functionCallId", Form::Text),
    ]);
    match (body["code"].as_str(), checker.wire) {
        (_, Wire::V0_8) => checker.form(&Form::Object, body),
        (Some("VALIDATION_FAILED"), _)
        | (Some("UNALLOWED_PARENT" | "UNALLOWED_CHILD"), Wire::Draft | Wire::V1_0) => {
            checker.form(&PLACED, body);
        }
        (_, Wire::V0_9 | Wire::V0_9_1) => checker.form(&OTHER, body),
        _ => {
            checker.form(&OTHER, body);
            checker.either(body, ["surfaceId", "functionCallId"]);
        }
    }
}

/// A data entry of 0.8. Its schema stops at two levels; its renderers, and the agents written for them, do not.
fn entry(checker: &mut Checker, entry: &Value) {
    const FORM: Form = Form::Closed(&[
        required("key", Form::Text),
        optional("valueString", Form::Text),
        optional("valueNumber", Form::Number),
        optional("valueBoolean", Form::Flag),
        optional("valueMap", Form::List(&Form::Custom(self::entry))),
    ]);
    checker.form(&FORM, entry);
    if entry
        .as_object()
        .is_some_and(|entry| entry.keys().filter(|name| name.starts_with("value")).count() != 1)
    {
        checker.fault(
            Code::InvalidValue,
            "an entry has exactly one value",
            "Give one, such as `valueString`.",
        );
    }
}

/// A message whose kind and dialect are known.
pub(super) struct Envelope<'v> {
    pub wire: Wire,
    pub key: &'static str,
    pub body: &'v Value,
    message: &'v Value,
    form: &'static Form,
}

/// Finds what a message is. Where its `version` is wrong, it is taken for the newest dialect that has its key.
pub(super) fn open(message: &Value, only: Option<Wire>) -> Result<Envelope<'_>, Diagnostic> {
    let keys = message.as_object().into_iter().flatten();
    let found =
        keys.clone().find_map(|(key, body)| Some((MESSAGES.iter().find(|kind| kind.name == key)?, body)));
    let Some((kind, body)) = found else {
        let current = MESSAGES.iter().filter(|kind| kind.exists.contains(&only.unwrap_or_default()));
        let names = current.map(|kind| kind.name);
        let hint = match keys.take(8).find_map(|(key, _)| near_miss(key, names.clone())) {
            Some(near) => format!("Write `{near}`."),
            None => format!(
                "Write an object with `version` and one of: {}.",
                names.collect::<Vec<_>>().join(", ")
            ),
        };
        return Err(Diagnostic::fault(Code::InvalidMessage, "this is not an A2UI message", hint));
    };
    let named = match field(message, "version") {
        Some(version) => version.as_str().and_then(|version| version.parse().ok()),
        None => Some(Wire::V0_8),
    };
    let wire = only.or(named).filter(|wire| kind.exists.contains(wire));
    if let (Some(only), None) = (only, wire) {
        let message = format!("A2UI {only} has no `{}`", kind.name);
        return Err(Diagnostic::fault(Code::InvalidMessage, message, "Convert the message to that dialect."));
    }
    Ok(Envelope { wire: wire.unwrap_or(*kind.exists.end()), key: kind.name, body, message, form: &kind.form })
}

impl Envelope<'_> {
    pub fn opens_surface(&self) -> bool {
        matches!(self.key, "createSurface" | "beginRendering")
    }

    pub fn check(&self, checker: &mut Checker) {
        let version = self.wire.version();
        if self.wire > Wire::V0_8 && field(self.message, "version").is_none() {
            checker.fault(
                Code::MissingProperty,
                "`version` is required",
                &format!("Add \"version\": \"{version}\"."),
            );
        }
        for (name, value) in self.message.as_object().into_iter().flatten() {
            checker.at(name, |checker| match name.as_str() {
                name if name == self.key => checker.form(self.form, value),
                "version" if self.wire == Wire::V0_8 => {
                    checker.fault(Code::InvalidMessage, "a message of 0.8 has no `version`", "Leave it out.");
                }
                "version" if value == version => {}
                "version" => {
                    let problem = format!(
                        "{} is not the `version` of this message; {UnknownWire}",
                        excerpt(&value.to_string())
                    );
                    checker.fault(Code::InvalidMessage, problem, &format!("Write \"{version}\"."));
                }
                _ => {
                    let problem = format!("`{}` cannot stand beside `{}`", excerpt(name), self.key);
                    checker.fault(
                        Code::InvalidMessage,
                        problem,
                        "Leave it out, or send it as a message of its own.",
                    );
                }
            });
        }
    }
}
