//! AG-UI: a thread is a conversation, a run is a turn, and each surface is an activity.

mod input;
mod run;

use axum::extract::State;
use axum::response::Response;
use futures::{StreamExt, stream};

use self::input::RunInput;
use self::run::Run;
use super::{Choice, Outcome, Reading, conversation, data_stream};
use crate::conversation::Translation;
use crate::error::STOPPING;
use crate::http::{Body, Parameters};
use crate::{Caller, Conversation, Result, Server};

/// A client sends its whole history each time, so a body may be this many times the limit on what is read of it.
const BODY_TIMES: usize = 16;

pub(super) async fn run(
    State(server): State<Server>,
    caller: Caller,
    Parameters(choice): Parameters<Choice>,
    Body(input): Body<RunInput, BODY_TIMES>,
) -> Result<Response> {
    let ask = input.ask(server.conversations().limits().request_bytes)?;
    let conversation = conversation(&caller, Some(&input.thread_id), choice.app.as_deref()).await?;
    let capabilities = input.capabilities(conversation.agent()?, choice.wire);
    let (translation, seat) = (Translation::new(&conversation, capabilities)?, conversation.seat()?);
    // On a task of its own, so that a client that hangs up while its turn waits still has it cancelled.
    let sending = tokio::spawn({
        let (conversation, renderer) = (conversation.clone(), translation.renderer().clone());
        async move {
            let outcome = ask.send(&conversation, &renderer).await?;
            let turn = if let Outcome::Turn(turn) = outcome { Some(turn) } else { None };
            Result::Ok((outcome, Attendance { conversation, turn }))
        }
    });
    let sent: Result<_> = sending.await.map_err(|_| STOPPING)?;
    let ((outcome, mut attendance), mut run) = (sent?, Run::start(input));
    let turn = match outcome {
        Outcome::Turn(turn) => turn,
        Outcome::Answers(answers) => return Ok(data_stream(stream::iter(run.answer(answers)))),
    };
    let reading = Reading::standing_alone(&conversation, seat, turn, translation).await?;
    let started = stream::iter(run.write(Ok(Vec::new())));
    Ok(data_stream(started.chain(reading.batches().take_until(caller.expiry()).flat_map(move |batch| {
        let events = run.write(batch);
        if run.is_over() {
            attendance.release();
        }
        stream::iter(events)
    }))))
}

/// A client stops a run by hanging up, so dropping this cancels the turn.
struct Attendance {
    conversation: Conversation,
    turn: Option<u64>,
}

impl Attendance {
    fn release(&mut self) {
        self.turn = None;
    }
}

impl Drop for Attendance {
    fn drop(&mut self) {
        if let Some(turn) = self.turn {
            let conversation = self.conversation.clone();
            tokio::spawn(async move { conversation.cancel_turn(turn).await });
        }
    }
}
