//! One conversation: replies in, messages in the renderer's dialect out.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Setup, action, messages, parse};
use crate::dialect::{Reader, Reading, Wire, Writer};
use crate::macros::{Call, Instance};
use crate::protocol::{Action, CreateSurface, data};
use crate::{Compiler, Diagnostic, Event, MacroCompiler, Message};

/// An [`Event`] in the renderer's dialect, or something for the host to do.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum Output {
    /// More of the prose.
    Text(String),
    /// A message for the renderer.
    Message(Sent),
    /// A repair, warning or fault.
    Diagnostic(Diagnostic),
    /// A function macro to start.
    Call(Call),
    /// Why a macro failed, for the application's log.
    Error(String),
}

/// A message in the renderer's dialect.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Sent {
    /// 1.0.
    Same(Message),
    /// Another dialect.
    Translated(Value),
}

/// Compiles the replies of one conversation. Each step's results wait for [`Conversation::output`].
#[derive(Debug, Clone)]
pub struct Conversation {
    setup: Setup,
    compiler: MacroCompiler,
    reader: Reader,
    writer: Writer,
    events: Vec<Event>,
    in_reply: bool,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    messages: Vec<Message>,
    instances: Vec<Instance>,
}

impl Conversation {
    pub(super) fn new(setup: Setup) -> Self {
        let mut compiler = MacroCompiler::new(setup.macros.clone(), setup.format);
        if let Some(id) = &setup.surface_id {
            compiler = compiler.with_default_surface(id);
        }
        Self {
            writer: setup.writer.clone(),
            setup,
            compiler,
            reader: Reader::default(),
            events: Vec::new(),
            in_reply: false,
        }
    }

    /// What it was made from.
    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// The compiler, which has the screen as the model wrote it.
    pub fn written(&self) -> &Compiler {
        self.compiler.written()
    }

    /// Reads the next chunk of a reply, which may be its `last`.
    pub fn read(&mut self, chunk: &[u8], last: bool) {
        self.in_reply = !last;
        let events = if last { self.compiler.compile(chunk) } else { self.compiler.push(chunk) };
        self.events.extend(events);
    }

    /// Gives a call the JSON of its [`crate::macros::Answer`], or why it failed.
    pub fn answer(&mut self, call_id: u32, answer: Result<&str, &str>) {
        let answer =
            answer.map_err(Into::into).and_then(|json| parse(json, "its answer").map_err(|it| it.message));
        for event in self.compiler.answer(call_id, answer) {
            // An answer that comes before its surface has gone out travels with it.
            let creation = self.events.iter_mut().rev().find_map(|event| match event {
                Event::Message(message) => Some(message),
                _ => None,
            });
            match (creation, event) {
                (Some(Message::CreateSurface(create)), Event::Message(update))
                    if update.surface_id() == Some(&create.surface_id) =>
                {
                    fold(create, update);
                }
                (_, event) => self.events.push(event),
            }
        }
    }

    /// Ends the reply, if one is being read, and waits for no function any longer.
    pub fn close(&mut self) {
        if self.in_reply {
            self.read(&[], true);
        }
        self.events.extend(self.compiler.abandon());
    }

    /// Whether [`Conversation::output`] may give anything.
    pub fn has_output(&self) -> bool {
        !self.events.is_empty() || self.compiler.has_news()
    }

    /// The functions to start if there are new ones, after which this must be called again. Otherwise, all
    /// that has been produced since the last time.
    pub fn output(&mut self) -> Vec<Output> {
        let calls = self.compiler.take_calls();
        if !calls.is_empty() {
            return calls.into_iter().map(Output::Call).collect();
        }
        let errors = self.compiler.take_errors().into_iter();
        let mut output: Vec<_> = errors.map(|error| Output::Error(error.to_string())).collect();
        for event in self.events.drain(..) {
            match event {
                Event::Text(text) => output.push(Output::Text(text)),
                Event::Diagnostic(diagnostic) => output.push(Output::Diagnostic(diagnostic)),
                Event::Message(message) => write(&mut self.writer, message, &mut output),
            }
        }
        output
    }

    /// Learns of messages, in any dialect, that reached the renderer another way.
    pub fn observe(&mut self, text: &str) -> Vec<Diagnostic> {
        let Reading { messages, diagnostics } = self.reader.read_text(text);
        for message in &messages {
            self.compiler.observe(message);
            self.writer.write(message);
        }
        diagnostics
    }

    /// Passes messages of any dialect on as output, with their macros expanded.
    ///
    /// # Errors
    /// When one cannot be read.
    pub fn relay(&mut self, text: &str) -> Result<(), Diagnostic> {
        let mut read = messages(&mut self.reader, text)?;
        read.extend(self.reader.finish().messages);
        read.into_iter().for_each(|message| self.events.extend(self.compiler.relay(message)));
        Ok(())
    }

    /// As [`Conversation::relay`], and from now on in the dialect of these messages.
    ///
    /// # Errors
    /// When one cannot be read.
    pub fn relay_unchanged(&mut self, text: &str) -> Result<(), Diagnostic> {
        self.relay(text)?;
        self.writer = Writer::new(self.reader.wire(None), self.setup.macros.renderer_catalogs());
        Ok(())
    }

    /// The messages that draw the present screen on a renderer that has nothing.
    pub fn snapshot(&self) -> Vec<Sent> {
        let (mut writer, mut output) = (self.setup.writer.clone(), Vec::new());
        self.compiler.snapshot().into_iter().for_each(|message| write(&mut writer, message, &mut output));
        output
            .into_iter()
            .filter_map(|it| if let Output::Message(sent) = it { Some(sent) } else { None })
            .collect()
    }

    /// The present screen as a reply, for a prompt. It has nothing that a macro filled in.
    pub fn screen(&self) -> String {
        match &self.written().snapshot()[..] {
            [] => String::new(),
            written => crate::decompile_with_ids(written, self.setup.catalogs(), self.setup.format).text,
        }
    }

    /// A renderer's action, in any dialect, as a model may hear it: without obscured or filled-in values.
    ///
    /// # Errors
    /// When it is no action, or not one that the screen offers.
    pub fn for_model(&self, message: &str) -> Result<Action, Diagnostic> {
        let received = action::read(parse(message, "the action")?)?;
        let public =
            action::public(&received, &self.compiler.snapshot(), self.setup.macros.renderer_catalogs())?;
        Ok(self.compiler.conceal(&public))
    }

    /// Its state between replies, for [`Conversation::restore`]. It holds what macros filled in.
    pub fn save(&self) -> impl Serialize + use<> {
        Saved { messages: self.compiler.snapshot(), instances: self.compiler.instances().cloned().collect() }
    }

    /// Takes up the JSON of a saved state.
    ///
    /// # Errors
    /// When it is not one.
    pub fn restore(&mut self, state: &str) -> Result<(), Diagnostic> {
        let Saved { messages, instances } = parse(state, "the saved state")?;
        self.compiler.restore(&messages, &instances);
        messages.iter().for_each(|message| drop(self.writer.write(message)));
        Ok(())
    }
}

fn fold(create: &mut CreateSurface, update: Message) {
    match update {
        Message::UpdateComponents(update) => create.components.extend(update.components),
        Message::UpdateDataModel(update) => {
            let mut model = create.data_model.take().unwrap_or_default().into();
            let _ = data::set(&mut model, update.path.as_deref().unwrap_or_default(), update.value);
            create.data_model = if let Value::Object(model) = model { Some(model) } else { None };
        }
        _ => {}
    }
}

fn write(writer: &mut Writer, message: Message, output: &mut Vec<Output>) {
    if writer.wire() == Wire::V1_0 {
        return output.push(Output::Message(Sent::Same(message)));
    }
    let written = writer.write(&message);
    output.extend(written.messages.into_iter().map(|it| Output::Message(Sent::Translated(it.into_value()))));
    output.extend(written.diagnostics.into_iter().map(Output::Diagnostic));
}
