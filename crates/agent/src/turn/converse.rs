//! The model's part of a turn: the tool loop, the report step and the fixes.

use std::sync::Arc;

use futures::StreamExt;
use weft_ui::{Diagnostic, limits};

use super::client::GO_ON;
use super::context::{self, Context};
use super::filter::Reasoning;
use super::stage::Author;
use super::{Control, Extras, Ui};
use crate::agent::FINISH;
use crate::{Agent, Chunk, Completion, End, Event, Memo, Model, Placement, Request, Status, Step, Usage};

const NO_MODEL: &str = "No model is configured, so there is nobody to answer yet. Start Weft with one:

```
weft serve --model openai/gpt-5-mini            # reads OPENAI_API_KEY
weft serve --model anthropic/claude-haiku-4-5   # reads ANTHROPIC_API_KEY
weft serve --model gemini/gemini-2.5-flash      # reads GEMINI_API_KEY
weft serve --model ollama/qwen3                 # local
weft serve --model llamacpp/local               # local
```

`--base-url` names any server that speaks one of these. The model can also be set in `WEFT_MODEL` or `weft.toml`.";

pub(super) struct Runner {
    pub agent: Agent,
    pub context: Context,
    pub extras: Extras,
    pub control: Control,
    pub usage: Option<Usage>,
    fixes_left: usize,
}

/// One reply, compiled.
struct Answer {
    text: String,
    completion: Completion,
    faults: Vec<Diagnostic>,
}

impl Runner {
    pub fn new(agent: Agent, context: Context, extras: Extras, control: Control) -> Self {
        Self { fixes_left: agent.0.fixes, agent, context, extras, control, usage: None }
    }

    pub fn emit(&self, event: Event) {
        self.control.stage.lock().emit(event);
    }

    pub fn ui(&self, surface_id: Option<weft_ui::Name>) -> Ui {
        Ui::new(&self.control.stage, &self.context.screen, surface_id)
    }

    fn remember(&self, step: Step) {
        self.emit(Event::Memo(Memo::Step(step.into())));
    }

    /// Tells the model `said`, and lets it call tools until it answers.
    pub async fn converse(&mut self, said: String) -> Result<(), End> {
        let agent = self.agent.0.clone();
        if let Some(delegate) = agent.delegate.clone() {
            let opening = crate::Opening { text: Some(said), action: None };
            return self.perform(Box::new(move |ui| delegate.answer(opening, ui))).await;
        }
        let Some(model) = &agent.model else {
            self.control.stage.lock().say(NO_MODEL.into());
            return Ok(());
        };
        let reports = agent.placement == Placement::Report;
        let mut findings = if reports && said == GO_ON { self.earlier_findings() } else { String::new() };
        let said = self.context.with_news(&said);
        let aside = self.extras.context.as_ref().map(|context| format!("[{context}]\n")).unwrap_or_default();
        let asked = self.context.with_screen(&(aside + &said), agent.format);
        self.remember(Step::User(said));
        let mut request = self.request(self.context.history.clone(), asked.clone(), true);
        for _ in 0..agent.max_steps {
            let answer = self.ask(&**model, &request, Author::Model).await?;
            if answer.completion.calls.is_empty() || answer.completion.cut_off.is_some() {
                return self.conclude(&**model, request, answer).await;
            }
            let Answer { text, completion: Completion { mut calls, native, .. }, .. } = answer;
            let finished = reports && !agent.specs.is_empty() && calls.iter().any(|call| call.name == FINISH);
            let (ends, for_client) = self.call_tools(&mut calls, &mut findings).await;
            self.remember(Step::Assistant { text: text.clone(), calls: calls.clone(), native: None });
            if self.control.unless_stopped(async { ends }).await? {
                self.hand_over(&calls, &for_client);
                return Ok(());
            }
            if finished {
                return self.report(&**model, &asked, &findings).await;
            }
            request.steps.push(Step::Assistant { text, calls, native }.into());
        }
        Err(End::early(
            Status::Failed,
            format!("The model was still calling tools after {} steps.", agent.max_steps),
        ))
    }

    /// A request of its own, in which the findings stand in for the tool loop.
    async fn report(&mut self, model: &dyn Model, asked: &str, findings: &str) -> Result<(), End> {
        let words = self.context.history.iter().filter_map(|step| match &**step {
            Step::Assistant { text, calls, .. } if !calls.is_empty() => {
                (!text.is_empty()).then(|| Step::reply(text).into())
            }
            _ => Some(step.clone()),
        });
        let asked = format!("{asked}\n\n[Your tools found the following. Now write the answer.]\n{findings}");
        let request = self.request(words.collect(), asked, false);
        let answer = self.ask(model, &request, Author::Model).await?;
        self.conclude(model, request, answer).await
    }

    fn request(&self, history: Vec<Arc<Step>>, asked: String, with_tools: bool) -> Request {
        let agent = &self.agent.0;
        let mut lent = self.extras.client_tools.beside(&agent.specs).peekable();
        let tools = match lent.peek() {
            _ if !with_tools => Arc::default(),
            None => agent.specs.clone(),
            Some(_) => agent.specs.iter().chain(lent).cloned().collect(),
        };
        let mut steps = agent.examples.clone();
        history.into_iter().for_each(|step| push(&mut steps, step));
        let before = steps.len();
        push(&mut steps, Step::User(asked).into());
        let settled = before.min(steps.len() - 1);
        let grammar = self.grammar(self.context.has_own_surface()).filter(|_| tools.is_empty());
        let system = agent.briefing(&self.context.catalogs).system;
        Request { system, steps, examples: agent.examples.len(), settled, tools, grammar }
    }

    /// A grammar allows no prose, so there is none while cards wait for their place in it.
    fn grammar(&self, may_edit: bool) -> Option<Arc<str>> {
        let [first, later] = self.agent.0.briefing(&self.context.catalogs).grammars;
        if may_edit { later } else { first }.filter(|_| self.control.stage.lock().held.is_empty())
    }

    /// Keeps the turn's last reply, and has its faulty lines written again.
    async fn conclude(&mut self, model: &dyn Model, mut request: Request, answer: Answer) -> Result<(), End> {
        let Answer { mut text, mut faults, completion: Completion { cut_off, refused, .. } } = answer;
        if refused {
            self.emit(Event::Memo(Memo::Refused));
        } else if !text.trim().is_empty() {
            self.remember(Step::reply(&text));
        }
        if let Some(reason) = cut_off {
            return Err(End::early(Status::Failed, format!("The reply was cut off: {reason}.")));
        }
        while !faults.is_empty() && self.fixes_left > 0 {
            self.fixes_left -= 1;
            request.grammar = request.grammar.and(self.grammar(true));
            let fix = context::fix(&text, &faults, self.agent.format());
            request.steps.extend([Step::reply(&text), Step::User(fix)].map(Arc::new));
            (text, faults) = match self.ask(model, &request, Author::Fixer).await {
                Ok(answer) => (answer.text, answer.faults),
                // What the user has is no worse for a fix that failed.
                Err(End { status: Status::Failed, .. }) => break,
                Err(stopped) => return Err(stopped),
            };
        }
        let floor = self.control.stage.lock();
        match (floor.shown || !floor.held.is_empty(), faults.first()) {
            (true, _) => Ok(()),
            (false, Some(fault)) => {
                Err(End::early(Status::Failed, format!("The reply could not be shown: {}.", fault.message)))
            }
            (false, None) if text.trim().is_empty() => {
                Err(End::early(Status::Failed, "The model's reply was empty."))
            }
            (false, None) => {
                Err(End::early(Status::Failed, "The model's reply changed nothing on the screen."))
            }
        }
    }

    /// Streams one reply through the compiler. If it breaks, what was shown stays, and the model will know it.
    #[tracing::instrument(skip_all, fields(model = model.name()))]
    async fn ask(&mut self, model: &dyn Model, request: &Request, author: Author) -> Result<Answer, End> {
        let (mut text, mut reasoning, stage) = (String::new(), Reasoning::default(), &self.control.stage);
        let mut write = |chunk: String| {
            if !chunk.is_empty() {
                stage.lock().write(author, chunk.as_bytes());
                text += &chunk;
            }
            text.len()
        };
        let read = async {
            let mut chunks = model.stream(request.clone());
            loop {
                match chunks.next().await.transpose().map_err(|error| error.0)? {
                    Some(Chunk::Text(chunk)) => {
                        if write(reasoning.push(chunk)) > limits::REPLY_BYTES {
                            return Err(format!("The reply is over {} bytes.", limits::REPLY_BYTES));
                        }
                    }
                    Some(Chunk::Done(completion)) => return Ok(completion),
                    None => return Err("The reply broke off.".into()),
                }
            }
        };
        let outcome = self.control.unless_stopped(read).await;
        write(reasoning.finish());
        let faults = stage.lock().end_reply();
        match outcome.and_then(|read| read.map_err(|error| End::early(Status::Failed, error))) {
            Ok(completion) => {
                completion.usage.into_iter().for_each(|usage| *self.usage.get_or_insert_default() += usage);
                Ok(Answer { text, completion, faults })
            }
            Err(end) => {
                if author == Author::Model && !text.trim().is_empty() {
                    self.remember(Step::reply(text));
                }
                Err(end)
            }
        }
    }
}

/// Some chat templates refuse two messages in a row from one side, as a turn that failed leaves behind.
fn push(steps: &mut Vec<Arc<Step>>, step: Arc<Step>) {
    let joined = match (steps.last().map(|last| &**last), &*step) {
        (Some(Step::User(before)), Step::User(next)) => Step::User(format!("{before}\n\n{next}")),
        (Some(Step::Assistant { text: before, calls, .. }), Step::Assistant { text, calls: next, .. })
            if calls.is_empty() =>
        {
            Step::Assistant { text: format!("{before}\n\n{text}"), calls: next.clone(), native: None }
        }
        _ => return steps.push(step),
    };
    steps.pop();
    steps.push(joined.into());
}
