//! The streaming compiler: a reply's text in, prose, messages and diagnostics out.

mod advice;
mod budget;
mod conversation;
mod define;
mod fragment;
mod lower;
mod outbox;
mod scope;
mod settle;
mod source;

use serde::Serialize;

use self::conversation::Conversation;
pub(crate) use self::fragment::Standing;
pub(crate) use self::lower::{interpolated, role_component};
pub(crate) use self::settle::NOTICE;
use self::source::Source;
use crate::diagnostic::{Code, Locator, Position};
use crate::format::{Format, Input, Note, Pace, Prose, Reader, Step};
use crate::{Catalogs, Diagnostic, Message, limits};

/// Something that a reply has produced. Events come in the order of the reply.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Event {
    /// More of the prose around the blocks.
    Text(String),
    /// A message for the renderer.
    Message(Message),
    /// A repair, warning or fault.
    Diagnostic(Diagnostic),
}

/// Compiles the replies of one conversation, and remembers the surfaces that they have made.
///
/// ```
/// use weft_ui::{Catalogs, Compiler, Event, Format};
///
/// let mut compiler = Compiler::new(Catalogs::default(), Format::Express);
/// let events = compiler.push("<a2ui>\nroot = Column([title, body])\ntitle = Text(\"Hello\")\n");
/// assert!(matches!(&events[..], [Event::Message(message)] if message.components().len() == 2));
/// ```
#[derive(Debug, Clone)]
pub struct Compiler {
    format: Format,
    catalogs: Catalogs,
    conversation: Conversation,
    reply: Reply,
}

/// The state of reading one reply.
#[derive(Debug, Clone, Default)]
struct Reply {
    source: Source,
    prose: Prose,
    block: Option<Reader>,
    /// Whether a limit has stopped the reading.
    refused: bool,
    pace: Pace,
    locator: Locator,
    notes: Vec<Note>,
    /// A statement that is compiled again must not be reported again.
    reported: foldhash::HashSet<(usize, String)>,
    ended: bool,
}

impl Compiler {
    /// `format` is what an ambiguous tag, or a block with no tag, is read as.
    pub fn new(catalogs: Catalogs, format: Format) -> Self {
        Self { format, conversation: Conversation::new(catalogs.clone()), catalogs, reply: Reply::default() }
    }

    /// Names the surface of a block that names none, in place of `main`.
    pub fn with_default_surface(mut self, id: &str) -> Self {
        self.conversation.default_surface = id.into();
        self
    }

    /// Reads the next chunk of a reply. It may end anywhere, even inside a character.
    pub fn push(&mut self, chunk: impl AsRef<[u8]>) -> Vec<Event> {
        self.read(chunk.as_ref(), false)
    }

    /// Ends the reply, leaving no placeholder behind. The next [`Compiler::push`] starts the next one.
    pub fn finish(&mut self) -> Vec<Event> {
        self.read(&[], true)
    }

    /// Reads a whole reply, or the last chunk of one.
    pub fn compile(&mut self, reply: impl AsRef<[u8]>) -> Vec<Event> {
        self.read(reply.as_ref(), true)
    }

    /// Learns of a message that reached the renderer another way, so that later replies can edit its surface.
    pub fn observe(&mut self, message: &Message) {
        self.conversation.observe(message);
    }

    /// One `createSurface` for each live surface, holding what is on it now.
    pub fn snapshot(&self) -> Vec<Message> {
        self.conversation.snapshot()
    }

    /// Whether the latest reply left a surface with only a notice that nothing could be shown.
    pub fn came_out_blank(&self) -> bool {
        self.conversation.blank
    }

    /// Where the latest reply defined a component.
    pub fn source_of(&self, surface_id: &str, component_id: &str) -> Option<Position> {
        let offset = self.conversation.offset_of(surface_id, component_id)?;
        Some(Locator::default().locate(&self.reply.source.text, offset))
    }

    fn read(&mut self, chunk: &[u8], last: bool) -> Vec<Event> {
        if self.reply.ended {
            self.reply = Reply::default();
            self.conversation.begin_reply();
        }
        let Self { reply, conversation, catalogs, format } = self;
        reply.source.append(chunk, last, &mut reply.notes);
        reply.ended = last;
        while !reply.refused {
            if let Some((at, mut fault)) = conversation.refusal.take() {
                fault.message += ", and the rest is not read";
                conversation.end_block(at, false, &mut reply.notes);
                reply.notes.push((at, fault));
                reply.refused = true;
                break;
            }
            let text = reply.source.text.as_str();
            let mut input =
                Input { text, ended: last, catalogs, screen: conversation, notes: &mut reply.notes };
            let Some(block) = &mut reply.block else {
                let (prose, opening) = reply.prose.read(&mut input, *format);
                if !prose.is_empty() {
                    conversation.events.push(Event::Text(text[prose].to_owned()));
                }
                let Some(opening) = opening else { break };
                conversation.begin_block(opening.at);
                reply.block = Some(Reader::new(&opening));
                continue;
            };
            match block.next(&mut input) {
                Step::Statement(statement) => {
                    conversation.execute(statement, &mut reply.notes);
                    if reply.notes.len() > limits::DIAGNOSTICS {
                        reply.report(&mut conversation.events);
                    }
                }
                Step::Wait => {
                    reply.pace.advance(text.len());
                    block.drafts(&input, &mut reply.pace).iter().for_each(|draft| conversation.draft(draft));
                    conversation.flush();
                    break;
                }
                Step::End { resume, cut_off } => {
                    conversation.end_block(resume, cut_off, &mut reply.notes);
                    reply.prose.resume(resume);
                    reply.block = None;
                    reply.report(&mut conversation.events);
                }
            }
        }
        reply.report(&mut conversation.events);
        std::mem::take(&mut conversation.events)
    }
}

impl Reply {
    #[inline]
    fn report(&mut self, events: &mut Vec<Event>) {
        if !self.notes.is_empty() {
            self.report_notes(events);
        }
    }

    #[cold]
    fn report_notes(&mut self, events: &mut Vec<Event>) {
        for (offset, mut diagnostic) in self.notes.drain(..) {
            if self.reported.len() > limits::DIAGNOSTICS
                || !self.reported.insert((offset, diagnostic.message.clone()))
            {
                continue;
            }
            if self.reported.len() > limits::DIAGNOSTICS {
                let message =
                    format!("there are over {} problems, and the rest are not listed", limits::DIAGNOSTICS);
                diagnostic = Diagnostic::fault(Code::Limit, message, "Fix those listed first.");
            }
            diagnostic.position = Some(self.locator.locate(&self.source.text, offset));
            events.push(Event::Diagnostic(diagnostic));
        }
    }
}
