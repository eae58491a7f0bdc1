//! Statements as values, so that a macro's template is read once and compiled for each use.

use std::sync::Arc;

use super::Compiler;
use super::conversation::Conversation;
use crate::diagnostic::{Code, Position};
use crate::format::{Format, Note, Statement};
use crate::protocol::CreateSurface;
use crate::{Catalogs, Component, Diagnostic, Event, Message};

/// How far the statement that wrote a component can be trusted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Standing {
    /// It is still being written.
    Draft,
    /// It was damaged or cut off.
    Doubtful,
    Whole,
    /// The surface no longer has the component.
    Gone,
}

impl Compiler {
    /// The statements of `text`, and what could not be read of it.
    pub(crate) fn statements(
        catalogs: &Catalogs,
        format: Format,
        text: &str,
    ) -> (Vec<Statement>, Vec<Diagnostic>) {
        let mut compiler = Self::new(catalogs.clone(), format);
        compiler.conversation.recorded = Some(Vec::new());
        let unread = compiler.compile(text).into_iter().filter_map(|event| match event {
            Event::Diagnostic(diagnostic) => {
                matches!(diagnostic.code, Code::Syntax | Code::CutOff | Code::InvalidMessage)
                    .then_some(diagnostic)
            }
            _ => None,
        });
        (compiler.conversation.recorded.take().unwrap_or_default(), unread.collect())
    }

    /// What `statements` make of the default surface, which starts as `seed`. `None` when it has nothing to show.
    pub(crate) fn run(
        catalogs: &Catalogs,
        seed: CreateSurface,
        statements: impl Iterator<Item = Statement>,
    ) -> (Option<CreateSurface>, Vec<Note>) {
        let (mut conversation, mut notes) = (Conversation::new(catalogs.clone()), Vec::new());
        let seed = CreateSurface { surface_id: conversation.default_surface.clone(), ..seed };
        conversation.observe(&Message::CreateSurface(seed));
        statements.for_each(|statement| conversation.execute(statement, &mut notes));
        conversation.end_block(0, false, &mut notes);
        match conversation.snapshot().pop() {
            Some(Message::CreateSurface(made)) if !conversation.blank && !made.components.is_empty() => {
                (Some(made), notes)
            }
            _ => (None, notes),
        }
    }

    /// The standing of a component that this compiler has sent.
    pub(crate) fn standing(&self, surface_id: &str, component: &Arc<Component>) -> Standing {
        let scope = self.conversation.scopes.get(surface_id);
        let Some(slot) = scope.and_then(|scope| scope.slots.get(&component.id)) else {
            return Standing::Gone;
        };
        match slot.shown() {
            _ if slot.draft.is_some() => Standing::Draft,
            Some(shown) if shown == component && slot.doubtful => Standing::Doubtful,
            Some(shown) if shown == component => Standing::Whole,
            _ => Standing::Gone,
        }
    }

    /// Whether the latest reply defined a component.
    pub(crate) fn just_defined(&self, surface_id: &str, component_id: &str) -> bool {
        self.conversation.offset_of(surface_id, component_id).is_some()
    }

    /// Forgets each component for whose surface and id `test` holds.
    pub(crate) fn forget_where(&mut self, test: impl Fn(&str, &str) -> bool) {
        for (surface_id, scope) in &mut self.conversation.scopes {
            let unwanted = scope.slots.iter_mut().filter(|(id, _)| test(surface_id, id));
            unwanted.for_each(|(_, slot)| *slot = super::scope::Slot::default());
        }
    }

    /// How far the latest reply has come.
    pub(crate) fn position(&mut self) -> Position {
        let text = &self.reply.source.text;
        self.reply.locator.locate(text, text.len())
    }

    /// A number that grows with each statement that defines something.
    pub(crate) fn definitions(&self) -> usize {
        self.conversation.budget.definitions
    }
}
