//! Asking a model. It gets the format's prompt and the brief, and no second chance.

use std::path::Path;
use std::time::{Duration, Instant};

use futures::{StreamExt, stream};
use weft_ui::Format;
use weft_ui_agent::{Chunk, Model, Request, Step};

use super::score::{Grade, Viewer, score};
use super::{Plan, Trial, saved};

/// After this many failures with no reply at all, the rest would fail too.
const HOPELESS: usize = 3;

pub async fn ask(
    plan: &Plan,
    model: &dyn Model,
    jobs: usize,
    save: Option<&Path>,
) -> anyhow::Result<Vec<Trial>> {
    let progress = plan.progress()?;
    progress.enable_steady_tick(Duration::from_millis(500));
    let requests = plan.pairs().map(|(brief, format)| {
        progress.set_message(format!("{} in {format}", plan.briefs[brief].name));
        request(plan, model, brief, format)
    });
    let (mut answers, mut trials) = (stream::iter(requests).buffer_unordered(jobs), Vec::new());
    while let Some(trial) = answers.next().await {
        let name = &plan.briefs[trial.brief].name;
        match (&trial.failure, save) {
            (Some(error), _) => {
                progress.suspend(|| eprintln!("weft: {name} in {}: {}", trial.format, error.escape_debug()))
            }
            (None, Some(folder)) => saved::write(folder, trial.format, name, &trial.reply)?,
            (None, None) => {}
        }
        trials.push(trial);
        progress.inc(1);
        if trials.len() == HOPELESS && trials.iter().all(|trial| trial.failure.is_some()) {
            progress.suspend(|| eprintln!("weft: stopping, since the first {HOPELESS} requests failed"));
            break;
        }
    }
    // Scoring waits until now, so that it takes no time from requests that are being timed.
    trials.into_iter().map(|answer| answer.scored(plan)).collect()
}

struct Answer {
    brief: usize,
    format: Format,
    reply: String,
    failure: Option<String>,
    first_paint: Option<Duration>,
    end: Duration,
}

impl Answer {
    fn scored(self, plan: &Plan) -> anyhow::Result<Trial> {
        let Self { brief, format, reply, failure, first_paint, end } = self;
        let score = match failure {
            Some(error) => Err(error),
            None => Ok(score(plan, format, &reply)?),
        };
        let shown = score.as_ref().is_ok_and(|score| score.grade != Grade::Blank);
        let first_paint = shown.then(|| first_paint.unwrap_or(end));
        Ok(Trial { brief, format, reply, first_paint, end: score.is_ok().then_some(end), score })
    }
}

async fn request(plan: &Plan, model: &dyn Model, brief: usize, format: Format) -> Answer {
    let steps = vec![Step::User(plan.briefs[brief].prompt.clone()).into()];
    let request = Request { system: plan.prompt(format).into(), steps, ..Request::default() };
    let (mut viewer, start) = (Viewer::new(plan, format), Instant::now());
    let (mut chunks, mut reply, mut first_paint, mut failure) =
        (model.stream(request), String::new(), None, None);
    while let Some(chunk) = chunks.next().await {
        match chunk {
            Ok(Chunk::Text(text)) => {
                if first_paint.is_none() && viewer.push(text.as_bytes()) {
                    first_paint = Some(start.elapsed());
                }
                reply += &text;
            }
            Ok(Chunk::Done(_)) => {}
            Err(error) => failure = Some(error.to_string()),
        }
    }
    Answer { brief, format, reply, failure, first_paint, end: start.elapsed() }
}
