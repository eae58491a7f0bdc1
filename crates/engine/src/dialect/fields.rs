//! Taking a message apart. Values are moved, never copied, and no derived code is needed.

use serde_json::Value;

use crate::diagnostic::{Code, Diagnostic, excerpt};
use crate::limits;
use crate::protocol::{
    FunctionCall, FunctionRequest, FunctionResponse, Metadata, Name, Object, Outcome, key,
};

pub(super) type Result<T> = std::result::Result<T, Diagnostic>;

/// An object whose keys are taken out one by one.
pub(super) struct Fields(pub Object);

pub(super) fn invalid(message: &str, hint: &str) -> Diagnostic {
    Diagnostic::fault(Code::InvalidMessage, message, hint)
}

fn expected(name: &str, kind: &str) -> Diagnostic {
    invalid(&format!("`{name}` must be {kind}"), &format!("Give `{name}` as {kind}."))
}

/// The one key of `message` that is among `keys`, and the fields under it.
pub(super) fn body(message: &mut Fields, keys: &[&'static str]) -> Result<(&'static str, Fields)> {
    let mut present = keys.iter().filter(|key| message.0.keys().any(|name| name == *key));
    match (present.next(), present.next()) {
        (Some(key), None) => Ok((key, message.fields(key)?)),
        (Some(_), _) => {
            Err(invalid("this holds more than one message", "Send each in an object of its own."))
        }
        _ => Err(invalid("this is not an A2UI message", &format!("Use one of: {}.", keys.join(", ")))),
    }
}

impl Fields {
    pub fn of(value: Value, what: &str) -> Result<Self> {
        match value {
            Value::Object(object) => Ok(Self(object)),
            _ => Err(invalid(&format!("{what} must be an object"), "Write a JSON object.")),
        }
    }

    /// Takes a value out. As many serializers write them, `null` stands for none.
    pub fn take(&mut self, name: &str) -> Option<Value> {
        self.0.shift_remove(name).filter(|value| !value.is_null())
    }

    pub fn optional_text(&mut self, name: &str) -> Result<Option<String>> {
        match self.take(name) {
            None => Ok(None),
            Some(Value::String(text)) => Ok(Some(text)),
            Some(_) => Err(expected(name, "a string")),
        }
    }

    pub fn text(&mut self, name: &str) -> Result<String> {
        self.optional_text(name)?.ok_or_else(|| expected(name, "a string"))
    }

    pub fn optional_name(&mut self, name: &str) -> Result<Option<Name>> {
        Ok(self.optional_text(name)?.map(Name::from))
    }

    pub fn name(&mut self, name: &str) -> Result<Name> {
        let text = self.text(name)?;
        if text.len() > limits::NAME_BYTES {
            let message = format!("`{name}` is over {} bytes", limits::NAME_BYTES);
            return Err(Diagnostic::fault(Code::Limit, message, "Give a shorter one."));
        }
        Ok(text.into())
    }

    pub fn flag(&mut self, name: &str) -> Result<bool> {
        self.take(name)
            .map_or(Some(false), |flag| flag.as_bool())
            .ok_or_else(|| expected(name, "true or false"))
    }

    pub fn object(&mut self, name: &str) -> Result<Option<Object>> {
        match self.take(name) {
            None => Ok(None),
            Some(Value::Object(object)) => Ok(Some(object)),
            Some(_) => Err(expected(name, "an object")),
        }
    }

    pub fn fields(&mut self, name: &str) -> Result<Self> {
        self.object(name)?.map(Self).ok_or_else(|| expected(name, "an object"))
    }

    pub fn list(&mut self, name: &str) -> Result<Vec<Value>> {
        match self.take(name) {
            Some(Value::Array(items)) => Ok(items),
            _ => Err(expected(name, "a list")),
        }
    }

    pub fn metadata(&mut self) -> Result<Option<Metadata>> {
        let Some(metadata) = self.object("metadata")? else { return Ok(None) };
        Ok(Some(Metadata { extensions: Self(metadata).object("extensions")?.unwrap_or_default() }))
    }

    #[inline(never)] // Deferred: see web/scripts/split-engine.mjs.
    pub fn request(&mut self) -> Result<FunctionRequest> {
        let mut call = self.fields("callFunction")?;
        Ok(FunctionRequest {
            surface_id: self.optional_name("surfaceId")?,
            function_call_id: self.name("functionCallId")?,
            call_function: FunctionCall {
                name: call.name(key::CALL)?,
                args: call.object("args")?,
                catalog_id: call.optional_name("catalogId")?,
            },
        })
    }

    #[inline(never)] // Deferred: see web/scripts/split-engine.mjs.
    pub fn response(&mut self) -> Result<FunctionResponse> {
        let outcome = match self.object("error")?.map(Self) {
            Some(mut error) => Outcome::Error { code: error.name("code")?, message: error.text("message")? },
            None => Outcome::Value(self.take("value").unwrap_or_default()),
        };
        Ok(FunctionResponse { function_call_id: self.name("functionCallId")?, outcome })
    }

    /// Reports the keys that nothing took.
    pub fn finish(self, diagnostics: &mut Vec<Diagnostic>) {
        for (name, _) in self.0.iter().filter(|(_, value)| !value.is_null()).take(8) {
            let message = format!("`{}` is not part of this message, and is ignored", excerpt(name));
            diagnostics.push(Diagnostic::warning(Code::UnknownProperty, message, "Leave it out."));
        }
    }
}
