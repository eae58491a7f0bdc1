//! What one reply came to, judged by what a user would have seen.

use serde::Serialize;
use weft_ui::diagnostic::Severity;
use weft_ui::locale::Icu;
use weft_ui::{Compiler, Diagnostic, Event, Format, Message, Surfaces};

use super::Plan;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Grade {
    /// A screen, with nothing mended.
    Valid,
    /// The whole screen, after repairs.
    Repaired,
    /// A screen with part of the reply left out.
    Partial,
    /// No screen.
    Blank,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Score {
    pub grade: Grade,
    pub tokens: usize,
    /// How many tokens had been written when something first showed.
    pub tokens_to_paint: Option<usize>,
    pub diagnostics: Vec<Diagnostic>,
    /// The surfaces at the end.
    pub messages: Vec<Message>,
    pub text: String,
}

/// A compiler with a screen behind it.
pub struct Viewer {
    compiler: Compiler,
    surfaces: Surfaces,
    diagnostics: Vec<Diagnostic>,
    painted: bool,
}

impl Viewer {
    pub fn new(plan: &Plan, format: Format) -> Self {
        Self {
            compiler: Compiler::new(plan.catalogs.clone(), format),
            surfaces: Surfaces::new(plan.catalogs.clone(), Icu::default()),
            diagnostics: Vec::new(),
            painted: false,
        }
    }

    /// Takes the next chunk, and says whether anything has shown yet.
    pub fn push(&mut self, chunk: &[u8]) -> bool {
        let events = self.compiler.push(chunk);
        self.show(events)
    }

    fn show(&mut self, events: Vec<Event>) -> bool {
        for event in events {
            match event {
                // What the screen reports of a half-written reply is not the reply's fault.
                Event::Message(message) if !self.painted => {
                    self.surfaces.apply([message]);
                    self.painted = has_content(&text_of(&self.surfaces));
                }
                Event::Diagnostic(diagnostic) => self.diagnostics.push(diagnostic),
                _ => {}
            }
        }
        self.painted
    }
}

fn text_of(surfaces: &Surfaces) -> String {
    surfaces.iter().map(|surface| surface.to_text()).collect::<Vec<_>>().join("\n")
}

/// Placeholders and empty containers are not content.
fn has_content(text: &str) -> bool {
    text.chars().any(char::is_alphanumeric)
}

/// Plays `reply` a token at a time, so that a saved one scores as it did when it was written.
pub fn score(plan: &Plan, format: Format, reply: &str) -> anyhow::Result<Score> {
    let tokens = plan.vocabulary.encode_ordinary(reply);
    let (mut viewer, mut tokens_to_paint) = (Viewer::new(plan, format), None);
    for (token, count) in tokens.iter().zip(1..) {
        if viewer.push(&plan.vocabulary.decode_bytes(&[*token])?) {
            tokens_to_paint.get_or_insert(count);
        }
    }
    let last = viewer.compiler.finish();
    viewer.show(last);

    let Viewer { compiler, mut diagnostics, .. } = viewer;
    let (messages, mut screen) = (compiler.snapshot(), Surfaces::new(plan.catalogs.clone(), Icu::default()));
    diagnostics.extend(screen.apply(&messages).diagnostics);
    diagnostics.extend(screen.settle().diagnostics);
    let text = text_of(&screen);
    let has = |severity| diagnostics.iter().any(|diagnostic| diagnostic.severity == severity);
    let grade = match (has(Severity::Fault), has(Severity::Repair)) {
        _ if compiler.came_out_blank() || !has_content(&text) => Grade::Blank,
        (true, _) => Grade::Partial,
        (_, true) => Grade::Repaired,
        _ => Grade::Valid,
    };
    let tokens_to_paint = tokens_to_paint.or(Some(tokens.len())).filter(|_| grade != Grade::Blank);
    Ok(Score { grade, tokens: tokens.len(), tokens_to_paint, diagnostics, messages, text })
}
