//! Strict checking of messages in any dialect and either direction, and of catalog documents.
//!
//! Nothing is mended here. Every fault is listed with its place and a hint.

mod definition;
mod envelope;
mod form;
mod older;
mod stream;
mod tree;

use serde_json::Value;

pub use self::definition::check_catalog;
use self::form::Checker;
use self::stream::Stream;
use crate::catalog::{Validator as Rules, field};
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::dialect::{self, Wire};
use crate::{Catalogs, limits};

/// How much to check.
#[derive(Debug, Clone, Copy, Default)]
pub struct Options {
    /// Check each message by itself, as the protocol's schemas do, and not what they add up to.
    pub schema_only: bool,
    /// The only dialect to accept. Without one, each message is held to the dialect that it names.
    pub wire: Option<Wire>,
    /// The only side whose messages to accept. Without one, both.
    pub sender: Option<Sender>,
}

/// Who sends a message.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs, reason = "the protocol's own names")]
pub enum Sender {
    Agent,
    Renderer,
}

/// Checks a stream of messages, one at a time.
#[derive(Debug, Clone)]
pub struct Validator<'a> {
    catalogs: &'a Catalogs,
    options: Options,
    stream: Stream<'a>,
}

/// What [`check_text`] found.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Verdict {
    /// How many messages there were.
    pub messages: usize,
    /// In the order of the text, each with its line and column.
    pub diagnostics: Vec<Diagnostic>,
}

impl Verdict {
    /// How many of the diagnostics are faults.
    pub fn faults(&self) -> usize {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Fault).count()
    }
}

impl<'a> Validator<'a> {
    /// For a stream that starts with no surface.
    pub fn new(catalogs: &'a Catalogs, options: Options) -> Self {
        Self { catalogs, options, stream: Stream::new(catalogs) }
    }

    /// The faults of the next message, with paths from its top.
    pub fn check(&mut self, message: &Value) -> Vec<Diagnostic> {
        self.stream.count += 1;
        if let Some(sender) = self.options.sender
            && dialect::is_reply(message) != (sender == Sender::Renderer)
        {
            let side = if sender == Sender::Renderer { "a renderer" } else { "an agent" };
            let problem = format!("this is not a message that {side} sends");
            return vec![Diagnostic::fault(Code::InvalidMessage, problem, "Send it the other way.")];
        }
        let envelope = match envelope::open(message, self.options.wire) {
            Ok(envelope) => envelope,
            Err(fault) => return vec![fault],
        };
        let surface_id = field(envelope.body, "surfaceId").and_then(Value::as_str);
        let named =
            field(envelope.body, "catalogId").and_then(Value::as_str).map(dialect::canonical_catalog_id);
        let catalog_id = match self.stream.surface(surface_id) {
            _ if envelope.opens_surface() => Some(named),
            Some(surface) if surface.begun => Some(surface.catalog_id.as_deref()),
            _ => None,
        };
        let mut resolver = self.catalogs.resolver(catalog_id.flatten());
        // Where the surface's catalog is unknown, the rest is still checked against the likeliest.
        if resolver.default.is_none()
            && (self.options.schema_only || catalog_id != Some(None) || envelope.wire < Wire::Draft)
        {
            resolver.default = stream::likeliest(self.catalogs, envelope.body);
        }
        resolver.any_id = self.options.schema_only;

        let mut checker = Checker { rules: Rules::new(resolver), wire: envelope.wire };
        envelope.check(&mut checker);
        let mut faults = checker.rules.finish();
        if !self.options.schema_only || envelope.opens_surface() && self.catalogs.as_slice().len() > 1 {
            let found = self.stream.follow(&envelope, resolver, !self.options.schema_only);
            faults.extend(found.into_iter().map(|fault| fault.under(&format!("/{}", envelope.key))));
        }
        faults.truncate(limits::DIAGNOSTICS);
        for fault in &mut faults {
            fault.surface_id = surface_id.map(Into::into);
            fault.component_id = component_at(message, &fault.path).map(Into::into);
        }
        faults
    }

    /// The faults that show only once a surface is complete, such as a child that never came. Each comes
    /// with the number of the message that it is in, from 0.
    pub fn finish(self) -> Vec<(usize, Diagnostic)> {
        if self.options.schema_only { Vec::new() } else { self.stream.finish() }
    }
}

fn component_at<'v>(message: &'v Value, path: &str) -> Option<&'v str> {
    let mut segments = path.split('/').skip(1);
    let (key, _, index) =
        (segments.next()?, segments.next().filter(|list| *list == "components")?, segments.next()?);
    message[key]["components"][index.parse::<usize>().ok()?]["id"].as_str()
}

/// Checks the messages in a text that [`dialect::split`] can divide. A catalog document among them is
/// checked by [`check_catalog`].
pub fn check_text(text: &str, catalogs: &Catalogs, options: Options) -> Verdict {
    let mut validator = Validator::new(catalogs, options);
    let (mut starts, mut found) = (Vec::new(), Vec::new());
    for entry in dialect::split(text) {
        let faults = match entry.value {
            Ok(message) if !definition::is_catalog(&message) => validator.check(&message),
            other => {
                validator.stream.count += 1;
                other.map_or_else(|fault| vec![fault], |document| check_catalog(&document))
            }
        };
        found.extend(faults.into_iter().map(|fault| (starts.len(), fault)));
        starts.push((entry.offset, entry.position));
        if found.len() >= limits::DIAGNOSTICS {
            break;
        }
    }
    if found.len() < limits::DIAGNOSTICS {
        found.extend(validator.finish());
    }
    found.truncate(limits::DIAGNOSTICS);
    found.sort_by_key(|(message, _)| *message);
    let (numbers, mut diagnostics): (Vec<_>, Vec<_>) = found.into_iter().unzip();
    let mut rest = &mut diagnostics[..];
    for group in numbers.chunk_by(|a, b| a == b) {
        let (of_message, later) = rest.split_at_mut(group.len());
        let (offset, position) = starts[group[0]];
        dialect::locate(&text[offset..], position, of_message);
        rest = later;
    }
    diagnostics.sort_by_key(|diagnostic| diagnostic.position);
    Verdict { messages: starts.len(), diagnostics }
}
