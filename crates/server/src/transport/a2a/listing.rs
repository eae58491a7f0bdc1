//! `ListTasks`, of one context or of all that the token opens.

use std::pin::pin;

use futures::TryStreamExt;
use jiff::Timestamp;
use serde_json::{Value, json};
use weft_ui::dialect::Wire;
use weft_ui_agent::{End, Event, Memo};

use super::fault::{Fault, INVALID_PARAMS};
use super::spelling::{Version, named};
use super::task::{Task, state};
use crate::conversation::Translation;
use crate::transport::{Output, Reading};
use crate::{Caller, Error, Info, Result};

const USUAL_PAGE: u64 = 50;
const LONGEST_PAGE: u64 = 100;

/// Where a task is in the order of updates. A page's token is that of its last task.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    milliseconds: i64,
    context_id: String,
    turn: u64,
}

struct Summary {
    place: Place,
    end: Option<End>,
}

struct Query<'a> {
    state: Option<&'a str>,
    since: Option<i64>,
    before: Option<Place>,
    size: usize,
}

pub(super) async fn list_tasks(caller: &Caller, params: &Value) -> Result<Value, Fault> {
    let query = Query::read(params)?;
    let (mut page, mut total, mut left) = (Vec::new(), 0, 0);
    for info in caller.list(named(params, "contextId")).await? {
        if !query.is_recent(info.updated.as_millisecond()) {
            continue;
        }
        let mut found = match summaries(caller, &info).await {
            Err(Error::NotFound(_)) => continue,
            found => found?,
        };
        found.retain(|summary| query.matches(summary));
        total += found.len();
        found.retain(|summary| query.before.as_ref().is_none_or(|before| summary.place < *before));
        left += found.len();
        page.extend(found);
        page.sort_by(|one, other| other.place.cmp(&one.place));
        page.truncate(query.size);
    }
    let next = page.last().filter(|_| left > query.size).map(|last| last.place.token()).unwrap_or_default();
    let mut tasks = Vec::new();
    for summary in page {
        tasks.push(summary.into_task(caller, params["includeArtifacts"] == true).await?);
    }
    Ok(json!({"tasks": tasks, "nextPageToken": next, "pageSize": query.size, "totalSize": total}))
}

impl<'a> Query<'a> {
    fn read(params: &'a Value) -> Result<Self, Fault> {
        let size = if params["pageSize"].is_null() { Some(USUAL_PAGE) } else { params["pageSize"].as_u64() };
        let size = size.filter(|size| (1..=LONGEST_PAGE).contains(size));
        let size =
            size.ok_or_else(|| INVALID_PARAMS.because(format!("`pageSize` is 1 to {LONGEST_PAGE}")))?;
        let before = named(params, "pageToken").map(|token| {
            Place::parse(token)
                .ok_or_else(|| INVALID_PARAMS.because("`pageToken` is not one of this agent's"))
        });
        let since = named(params, "statusTimestampAfter").map(|time| {
            let refusal = "`statusTimestampAfter` is a time such as 2030-01-31T12:00:00Z";
            time.parse().map(Timestamp::as_millisecond).map_err(|_| INVALID_PARAMS.because(refusal))
        });
        let state = named(params, "status").filter(|state| *state != "TASK_STATE_UNSPECIFIED");
        Ok(Self { state, since: since.transpose()?, before: before.transpose()?, size: size as usize })
    }

    fn is_recent(&self, milliseconds: i64) -> bool {
        self.since.is_none_or(|since| milliseconds >= since)
    }

    fn matches(&self, Summary { place, end }: &Summary) -> bool {
        self.is_recent(place.milliseconds)
            && self.state.is_none_or(|it| it == state(Version::V1_0, end.as_ref()))
    }
}

impl Place {
    fn token(&self) -> String {
        format!("{}.{}.{}", self.milliseconds, self.context_id, self.turn)
    }

    fn parse(token: &str) -> Option<Self> {
        let (milliseconds, task) = token.split_once('.')?;
        let (context_id, turn) = Task::locate(task)?;
        Some(Self { milliseconds: milliseconds.parse().ok()?, context_id: context_id.into(), turn })
    }
}

impl Summary {
    async fn into_task(self, caller: &Caller, with_artifacts: bool) -> Result<Value> {
        let (Place { milliseconds, context_id, turn }, mut outputs) = (self.place, Vec::new());
        if with_artifacts {
            let conversation = caller.open(&context_id).await?;
            let translation = Translation::new(&conversation, Value::Null)?;
            outputs =
                Reading::open(&conversation, conversation.seat()?, turn, translation).await?.so_far().await?;
            outputs.retain(|(_, output)| matches!(output, Output::Text(_)));
        }
        outputs.extend(self.end.map(|end| (turn, Output::End(end))));
        let mut task = Task::new(Version::V1_0, Wire::default(), &context_id, turn).whole(outputs);
        task["status"]["timestamp"] = json!(Timestamp::from_millisecond(milliseconds).ok());
        if let Some(fields) = task.as_object_mut().filter(|_| !with_artifacts) {
            fields.shift_remove("artifacts");
        }
        Ok(task)
    }
}

/// A turn that is running, or whose end has no time, takes that of the next one or of its conversation.
async fn summaries(caller: &Caller, info: &Info) -> Result<Vec<Summary>> {
    let (mut turns, mut dated) = (Vec::new(), 0);
    let mut pages = pin!(caller.open(&info.id).await?.history().await?);
    while let Some(page) = pages.try_next().await? {
        for entry in page.iter().filter(|entry| entry.bounds_turn()) {
            match entry.event()? {
                Event::Turn(_) => {
                    let milliseconds = info.updated.as_millisecond();
                    let place = Place { milliseconds, context_id: info.id.clone(), turn: entry.id };
                    turns.push(Summary { place, end: None });
                }
                Event::Memo(Memo::Ended(time)) => {
                    turns[dated..].iter_mut().for_each(|turn| turn.place.milliseconds = time);
                    dated = turns.len();
                }
                Event::End(end) => turns.last_mut().into_iter().for_each(|turn| turn.end = Some(end.clone())),
                _ => {}
            }
        }
    }
    Ok(turns)
}
