//! What the model is told besides the user's words: the screen, the user's edits and what it missed.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt::Write;
use std::sync::Arc;

use serde_json::Value;
use weft_ui::protocol::Action;
use weft_ui::{Catalogs, Diagnostic, Format, Message, Name, decompile_with_ids};

use crate::history::cut;
use crate::screen::Screen;
use crate::{ClientResult, Edit, Session, Step};

/// Bytes spent on showing the current surfaces. Older ones are only named.
const SCREEN_BYTES: usize = 24_000;
/// The latest edits are told, each cut to a length. The screen has the rest.
const EDITS: usize = 100;
const VALUE_BYTES: usize = 4_000;
/// Faults listed in one request for a fix.
const FAULTS: usize = 20;

/// What a turn needs of its session.
pub(super) struct Context {
    pub catalogs: Catalogs,
    pub screen: Arc<Screen>,
    /// The surfaces that have macros, as the model wrote them.
    pub written: Vec<Message>,
    pub history: Vec<Arc<Step>>,
    pub cards: HashMap<Name, String>,
    /// Edits and notes, one a line.
    news: Vec<String>,
}

impl Context {
    /// The session has yet to be told of `entered` and `results`.
    pub fn new(
        session: &mut Session,
        entered: &[Edit],
        results: &[ClientResult],
        catalogs: Catalogs,
    ) -> Self {
        let mut history = Cow::Borrowed(&session.history);
        let late: Vec<_> = results.iter().filter_map(|result| history.to_mut().answer(result)).collect();
        let history = history.steps();
        let mut screen = Screen::new(session.shared_snapshot());
        entered.iter().for_each(|edit| screen.edit(edit));
        let mut edits: Vec<_> = session.edits.values().collect();
        edits.sort_by_key(|(order, _)| order);
        let mut edits: Vec<_> = edits.into_iter().map(|(_, edit)| edit).chain(entered).collect();
        edits.retain(|edit| !weft_ui::macros::is_private(&edit.path));
        let edit = |edit: &&Edit| {
            format!(
                "The user set {} to {} on {}.",
                edit.path,
                cut(&edit.value.to_string(), VALUE_BYTES),
                edit.surface_id
            )
        };
        Self {
            catalogs,
            screen: screen.into(),
            written: Vec::new(),
            history,
            cards: session.cards.clone(),
            news: session
                .notes
                .iter()
                .cloned()
                .chain(late)
                .chain(edits.iter().skip(edits.len().saturating_sub(EDITS)).map(edit))
                .collect(),
        }
    }

    /// Whether there is a surface that the model may change.
    pub fn has_own_surface(&self) -> bool {
        self.screen.iter().filter_map(|surface| surface.surface_id()).any(|id| !self.cards.contains_key(id))
    }

    /// `said`, after what has happened since the model last heard. This is what the transcript keeps.
    pub fn with_news(&self, said: &str) -> String {
        self.news.iter().map(|line| format!("[{line}]\n")).chain([said.into()]).collect()
    }

    /// `message`, after the current screen. Only the latest request has it, so that it is paid for once.
    pub fn with_screen(&self, message: &str, format: Format) -> String {
        let (mut shown, mut named, mut budget) = (Vec::new(), Vec::new(), SCREEN_BYTES);
        for surface in self.screen.iter().rev() {
            let id = surface.surface_id().unwrap_or_default();
            if let Some(about) = self.cards.get(id) {
                named.push(format!("{id} ({about})"));
                continue;
            }
            let surface = self.written.iter().find(|it| it.surface_id() == Some(id)).unwrap_or(&**surface);
            let written = may_fit(surface, budget).then(|| {
                decompile_with_ids(std::slice::from_ref(surface), &self.catalogs, format).to_string()
            });
            match written.filter(|written| written.len() <= budget) {
                Some(written) => {
                    budget -= written.len();
                    shown.push(written);
                }
                None => named.push(id.into()),
            }
        }
        let mut text = String::new();
        if !shown.is_empty() {
            text += "[On the screen now. To change it, write only what changes.]\n";
            text.extend(shown.iter().rev().flat_map(|written| [written.trim(), "\n"]));
        }
        if !named.is_empty() {
            named.truncate(20);
            writeln!(text, "[Also on the screen: {}.]", named.join(", ")).ok();
        }
        text + message
    }
}

/// Spares printing a large surface only to drop it. No format is this much shorter than JSON.
fn may_fit(surface: &Message, budget: usize) -> bool {
    const DENSEST: usize = 16;
    serde_json::to_writer(vec![0; budget * DENSEST].as_mut_slice(), surface).is_ok()
}

/// An action, without secrets, as the model hears of it.
pub(super) fn action(action: &Action) -> String {
    let mut text =
        format!("The user triggered {} on {}", Value::from(action.name.as_str()), action.surface_id);
    if !action.context.is_empty() {
        write!(text, " with {}", Value::from(action.context.clone())).ok();
    }
    text
}

/// Asks for the faulty lines of `reply` again.
pub(super) fn fix(reply: &str, faults: &[Diagnostic], format: Format) -> String {
    let lines: Vec<_> = reply.lines().collect();
    let mut text = "[These parts of your reply could not be shown.]\n".to_owned();
    // In Outline a line without an id starts a new screen, so a line is replaced by its id or not at all.
    let by_id = format == Format::Outline;
    for fault in faults.iter().take(FAULTS) {
        if let Some(line) = fault.position.and_then(|at| lines.get((at.line as usize).checked_sub(1)?)) {
            let id = fault.component_id.as_ref().filter(|_| by_id && !line.trim_start().starts_with('#'));
            let id = id.map(|id| format!("#{id} ")).unwrap_or_default();
            writeln!(text, "> {id}{}", line[..line.floor_char_boundary(400)].trim_start()).ok();
        }
        let surface = fault.surface_id.as_ref().map(|id| format!(" (on {id})")).unwrap_or_default();
        writeln!(text, "{}{surface}. {}", fault.message, fault.hint).ok();
    }
    let content = match (by_id, faults.iter().all(|fault| fault.component_id.is_some())) {
        (false, _) => "only the corrected lines",
        (true, true) => "only the corrected lines, each starting with its #id and followed by its children",
        (true, false) => "the whole screen again, corrected",
    };
    text + &format!("[Answer with one <{}> block for the same surface that has {content}.]", format.tag())
}
