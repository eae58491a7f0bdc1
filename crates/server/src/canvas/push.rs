//! Drawing on a canvas, and clearing it.

use std::pin::pin;
use std::time::Duration;

use axum::body::Bytes;
use futures::{Stream, StreamExt, TryStreamExt};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::oneshot;
use tokio::time::{Instant, timeout_at};
use weft_ui::diagnostic::{Code, Severity};
use weft_ui::dialect::Reading;
use weft_ui::limits::{DIAGNOSTICS, REPLY_BYTES};
use weft_ui::protocol::{DeleteSurface, UpdateDataModel, data};
use weft_ui::{Compiler, Diagnostic, Format, Message, Name, Surfaces};
use weft_ui_agent::{End, Event, Input, Session, Status, Ui};

use super::Canvas;
use super::intake::Intake;
use super::source::Source;
use crate::error::STOPPING;
use crate::{Error, Result};

/// A user's action waits for the running turn, so a long push is made of several.
const TURN: Duration = Duration::from_secs(3);

/// A turn in which to draw. Dropping it ends the turn.
struct Pen {
    ui: Ui,
    turn: u64,
    until: Instant,
    _held: oneshot::Sender<()>,
}

/// What one push has done so far.
struct Drawing {
    /// A copy of the screen, which finds what is wrong with messages that no compiler made.
    screen: Surfaces,
    messages: usize,
    diagnostics: Vec<Diagnostic>,
}

/// One value to set.
#[derive(Clone, Deserialize)]
pub(super) struct Write {
    pub surface: String,
    pub path: String,
    #[serde(default)]
    pub value: Value,
}

impl Canvas {
    /// Draws `content` as it arrives. If its sender goes away, what has come is drawn to an end.
    pub async fn push(
        &self,
        content: impl Stream<Item = Result<Bytes>> + Send + 'static,
        format: Option<Format>,
        origin: &str,
    ) -> Result<Value> {
        let canvas = self.clone();
        let drawing = tokio::spawn(async move { canvas.draw(content, format).await });
        let Drawing { screen, messages, diagnostics } = drawing.await.map_err(|_| STOPPING)??;
        Ok(json!({
            "canvas": self.name,
            "url": self.url(origin),
            "surfaces": screen.iter().map(|surface| surface.id()).collect::<Vec<_>>(),
            "applied": messages,
            "diagnostics": diagnostics,
        }))
    }

    async fn draw(
        &self,
        content: impl Stream<Item = Result<Bytes>>,
        format: Option<Format>,
    ) -> Result<Drawing> {
        let mut content = pin!(content);
        let mut next = content.next().await;
        let mut pen = self.take_pen().await?;
        let (screen, shown) =
            self.conversation.inspect(|it, _| (it.surfaces().clone(), it.snapshot())).await?;
        let (catalogs, intake) = (self.conversation.agent()?.catalogs(), self.intake(&pen).await?);
        let mut source = Source::new(format, intake, |format| {
            let mut compiler = Compiler::new(catalogs.clone(), format);
            shown.iter().for_each(|message| compiler.observe(message));
            compiler
        });
        let (mut drawing, mut bytes) = (Drawing { screen, messages: 0, diagnostics: Vec::new() }, 0);
        let refusal = loop {
            match next {
                Some(Ok(chunk)) if bytes + chunk.len() <= REPLY_BYTES => {
                    bytes += chunk.len();
                    drawing.add(source.read(&chunk, false), &pen.ui);
                    source.intake.keep(&pen.ui);
                }
                Some(Ok(_)) => break Some(Error::TooLarge(format!("a push is over {REPLY_BYTES} bytes"))),
                Some(Err(error)) => break Some(error),
                None => break None,
            }
            next = match timeout_at(pen.until, content.next()).await {
                Ok(next) if Instant::now() < pen.until => next,
                late => {
                    self.put_down(pen).await?;
                    let next = if let Ok(next) = late { next } else { content.next().await };
                    pen = self.take_pen().await?;
                    next
                }
            };
        };
        drawing.add(source.read(&[], true), &pen.ui);
        let mut rest = source.intake.waiting();
        rest.messages
            .retain(|message| message.surface_id().is_some_and(|id| drawing.screen.get(id).is_some()));
        drawing.add(rest, &pen.ui);
        drawing.settle(source.is_only_prose());
        let deleted =
            shown.iter().filter_map(Message::surface_id).filter(|id| drawing.screen.get(id).is_none());
        deleted.for_each(|id| source.intake.forget(id));
        self.finish(pen, source.intake).await?;
        refusal.map_or(Ok(drawing), Err)
    }

    /// Deletes one surface, or all of them and every running script.
    pub(super) async fn reset(&self, surface: Option<String>) -> Result<Value> {
        if surface.is_none() {
            self.stop_scripts();
        }
        let pen = self.take_pen().await?;
        let mut intake = self.intake(&pen).await?;
        let live = pen.ui.screen().iter().filter_map(Message::surface_id).map(Name::from);
        let (gone, kept): (Vec<_>, Vec<_>) =
            live.partition(|id| surface.as_deref().is_none_or(|it| it == *id));
        gone.iter().for_each(|id| pen.ui.send(deletion(id)));
        match &surface {
            Some(id) => intake.forget(id),
            None => intake.forget_all(),
        }
        self.finish(pen, intake).await?;
        Ok(json!({"deleted": gone, "surfaces": kept}))
    }

    /// Sets data, all or none, without waiting for a turn.
    pub(super) async fn write(&self, writes: Vec<Write>) -> Result<()> {
        let check = |session: &Session, _| {
            writes.iter().try_for_each(|write| {
                let surface = session.surfaces().get(&write.surface).ok_or(Error::NotFound("surface"))?;
                data::check(surface.data(), &write.path, &write.value).map_err(|it| Error::Refused(it.into()))
            })
        };
        self.conversation.inspect(check).await??;
        let event = |Write { surface, path, value }| {
            let update = UpdateDataModel { surface_id: surface.into(), path: Some(path), value };
            Event::Message(Message::UpdateDataModel(update))
        };
        let events: Vec<_> = writes.into_iter().map(event).collect();
        self.conversation.append_if(move |_| Some(events.clone())).await.map(drop)
    }

    /// As it is once all the pushes before `pen`'s turn have been read.
    async fn intake(&self, pen: &Pen) -> Result<Intake> {
        let mut intake = self.live().intake.clone();
        intake.catch_up(&self.conversation, pen.turn).await?;
        Ok(intake)
    }

    /// Puts down the last pen, and leaves `intake` for the next push.
    async fn finish(&self, pen: Pen, mut intake: Intake) -> Result<()> {
        intake.keep(&pen.ui);
        intake.position = self.put_down(pen).await?;
        self.live().intake = intake;
        Ok(())
    }

    async fn take_pen(&self) -> Result<Pen> {
        let ((give, given), (held, released)) = (oneshot::channel(), oneshot::channel());
        let lend = Input::script(async move |ui| {
            give.send(ui).ok();
            released.await.ok();
            Ok(())
        });
        let turn = self.conversation.start(lend).await?.turn.unwrap_or_default();
        Ok(Pen { ui: given.await.map_err(|_| STOPPING)?, turn, until: Instant::now() + TURN, _held: held })
    }

    /// Returns once all that was drawn is stored, with the id of the turn's last event.
    async fn put_down(&self, pen: Pen) -> Result<u64> {
        let turn = pen.turn;
        drop(pen);
        let events = self.conversation.turn_events(turn).await?;
        match events.try_fold(None, async |_, event| Ok(Some(event))).await? {
            Some((id, Event::End(End { status: Status::Done, .. }))) => Ok(id),
            _ => Err(Error::Unavailable("the drawing was stopped before its end")),
        }
    }
}

fn deletion(id: &str) -> Message {
    Message::DeleteSurface(DeleteSurface { surface_id: id.into() })
}

impl Drawing {
    fn add(&mut self, reading: Reading, ui: &Ui) {
        self.note(reading.diagnostics);
        for message in reading.messages {
            // Sending a screen again replaces it.
            if let Message::CreateSurface(created) = &message
                && self.screen.get(&created.surface_id).is_some()
            {
                self.screen.apply([deletion(&created.surface_id)]);
                ui.send(deletion(&created.surface_id));
            }
            let diagnostics = self.screen.apply([&message]).diagnostics;
            self.note(diagnostics);
            if let Message::UpdateComponents(_) | Message::UpdateDataModel(_) | Message::CreateSurface(_) =
                message
                && message.surface_id().and_then(|id| self.screen.get(id)).is_none()
            {
                continue;
            }
            self.messages += 1;
            ui.send(message);
        }
    }

    fn settle(&mut self, only_prose: bool) {
        let diagnostics = self.screen.settle().diagnostics;
        self.note(diagnostics);
        if self.messages == 0 && self.diagnostics.iter().all(|it| it.severity == Severity::Repair) {
            let hint = "Push Outline between <ui> and </ui>, another format, or A2UI messages.";
            self.note(vec![match only_prose {
                true => Diagnostic::fault(Code::MissingRoot, "the content has no interface in it", hint),
                false => {
                    Diagnostic::warning(Code::MissingRoot, "nothing has changed", "Push only what differs.")
                }
            }]);
        }
    }

    fn note(&mut self, diagnostics: Vec<Diagnostic>) {
        self.diagnostics.extend(diagnostics.into_iter().take(DIAGNOSTICS - self.diagnostics.len()));
    }
}
