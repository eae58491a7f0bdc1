//! The earlier turns that a model is sent.

use std::collections::VecDeque;
use std::sync::Arc;

use serde_json::Value;

use crate::{ClientCall, ClientResult, Step};

/// What is kept of each tool result in a turn that is over the whole budget by itself.
const SHORT_RESULT_BYTES: usize = 2_000;
/// Calls that a client may still answer; older ones are forgotten.
const OPEN_CALLS: usize = 128;

/// The latest whole turns that fit. Old ones go half a budget at a time, so that the prefix stays cached.
#[derive(Clone)]
pub(crate) struct History {
    turns: VecDeque<Exchange>,
    bytes: usize,
    budget: usize,
    open_calls: VecDeque<OpenCall>,
}

/// A call that the client has yet to answer. Until then its result says so, since providers refuse one with none.
#[derive(Clone)]
struct OpenCall {
    id: String,
    name: String,
    /// Its place in the last step, for as long as that is the one that made it.
    index: Option<usize>,
}

/// A [`Step::User`] and what the model did about it.
#[derive(Clone, Default)]
struct Exchange {
    steps: Vec<Arc<Step>>,
    bytes: usize,
    /// Whether it has a client's results, which the model first hears in the turn after it.
    is_answered: bool,
}

impl History {
    pub fn new(budget: usize) -> Self {
        Self { turns: VecDeque::new(), bytes: 0, budget, open_calls: VecDeque::new() }
    }

    pub fn steps(&self) -> Vec<Arc<Step>> {
        self.turns.iter().flat_map(|turn| &turn.steps).cloned().collect()
    }

    pub fn push(&mut self, step: Arc<Step>) {
        self.open_calls.iter_mut().for_each(|call| call.index = None);
        if matches!(*step, Step::User(_)) {
            self.turns.push_back(Exchange::default());
        }
        let Some(latest) = self.turns.back_mut() else { return };
        let bytes = size(&step);
        latest.steps.push(step);
        latest.bytes += bytes;
        self.bytes += bytes;
        if self.bytes <= self.budget {
            return;
        }
        if latest.bytes > self.budget {
            self.bytes -= latest.bytes;
            latest.steps.iter_mut().for_each(shorten);
            latest.bytes = latest.steps.iter().map(|step| size(step)).sum();
            self.bytes += latest.bytes;
        }
        let is_over = self.bytes > self.budget;
        while is_over && self.bytes > self.budget / if self.turns.len() > 1 { 2 } else { 1 } {
            self.bytes -= self.turns.pop_front().map_or(self.bytes, |turn| turn.bytes);
        }
    }

    /// Forgets all that the model first heard in the latest turn.
    pub fn withdraw(&mut self) {
        let withdrawn = [self.turns.pop_back(), self.turns.pop_back_if(|turn| turn.is_answered)];
        self.bytes -= withdrawn.iter().flatten().map(|turn| turn.bytes).sum::<usize>();
    }

    pub fn last(&self) -> Option<&Step> {
        self.turns.back()?.steps.last().map(|step| &**step)
    }

    /// Notes a call of the last step's.
    pub fn open(&mut self, ClientCall { id, name, index, .. }: &ClientCall) {
        if self.open_calls.len() == OPEN_CALLS {
            self.open_calls.pop_front();
        }
        self.open_calls.push_back(OpenCall { id: id.clone(), name: name.clone(), index: Some(*index) });
    }

    pub fn awaits(&self, id: &str) -> bool {
        self.open_calls.iter().any(|call| call.id == id)
    }

    /// Puts a result in its call. If the model has gone on without it, this gives a note to tell it in.
    pub fn answer(&mut self, ClientResult { id, result }: &ClientResult) -> Option<String> {
        let open = self.open_calls.remove(self.open_calls.iter().position(|call| call.id == *id)?)?;
        if let (Some(index), Some(turn)) = (open.index, self.turns.back_mut())
            && let Some(Step::Assistant { calls, .. }) = turn.steps.last_mut().map(Arc::make_mut)
            && let Some(call) = calls.get_mut(index)
        {
            let before = std::mem::replace(&mut call.result, result.clone()).len();
            turn.bytes = turn.bytes + result.len() - before;
            self.bytes = self.bytes + result.len() - before;
            turn.is_answered = true;
            return None;
        }
        Some(format!("Your earlier call of {} has now given: {}", open.name, Value::from(result.as_str())))
    }
}

fn size(step: &Step) -> usize {
    match step {
        Step::User(text) => text.len(),
        Step::Assistant { text, calls, .. } => {
            let calls = calls.iter().map(|call| call.arguments.to_string().len() + call.result.len());
            text.len() + calls.sum::<usize>()
        }
    }
}

fn shorten(step: &mut Arc<Step>) {
    if let Step::Assistant { calls, .. } = Arc::make_mut(step) {
        calls.iter_mut().for_each(|call| call.result = cut(&call.result, SHORT_RESULT_BYTES));
    }
}

/// `text` in at most `bytes`, saying so if it has been cut.
pub(crate) fn cut(text: &str, bytes: usize) -> String {
    if text.len() <= bytes {
        return text.into();
    }
    let note = format!(" [cut: {} bytes in all]", text.len());
    text[..text.floor_char_boundary(bytes.saturating_sub(note.len()))].to_owned() + &note
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn old_turns_go_whole_and_rarely() {
        let (mut history, mut starts) = (History::new(200), Vec::new());
        for turn in 0..50 {
            history.push(Step::User(format!("{turn:010}")).into());
            history.push(Step::reply("0123456789").into());
            let kept = history.steps();
            assert!(kept.len() <= 20 && matches!(*kept[0], Step::User(_)));
            starts.push(kept[0].clone());
        }
        starts.dedup();
        assert!(starts.len() <= 9, "{}", starts.len());
    }
}
