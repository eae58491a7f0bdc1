//! What the server counts, for Prometheus.

use std::time::Instant;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Registry, Unit};
use serde_json::json;
use weft_ui_agent::{Event, ToolStatus};

type Labelled = Family<[(&'static str, String); 1], Counter>;

pub(crate) struct Metrics {
    registry: Registry,
    pub running: Gauge,
    pub streams: Gauge,
    first_paint: Histogram,
    duration: Histogram,
    turns: Labelled,
    tokens: Labelled,
    diagnostics: Labelled,
    tools: Labelled,
}

/// Times one turn.
pub(crate) struct Stopwatch {
    began: Instant,
    painted: bool,
}

impl Stopwatch {
    pub fn start() -> Self {
        Self { began: Instant::now(), painted: false }
    }
}

impl Metrics {
    pub fn new() -> Self {
        let mut registry = Registry::with_prefix("weft");
        let mut seconds = |name, help| {
            let histogram = Histogram::new(exponential_buckets(0.005, 2.0, 16));
            registry.register_with_unit(name, help, Unit::Seconds, histogram.clone());
            histogram
        };
        let first_paint =
            seconds("first_paint", "From the start of a turn until its first component is sent");
        let duration = seconds("turn_duration", "From the start of a turn until its end");
        let mut counter = |name, help| {
            let counter = Labelled::default();
            registry.register(name, help, counter.clone());
            counter
        };
        let turns = counter("turns", "Turns that have ended, by status");
        let tokens = counter("tokens", "Tokens that models reported, by kind");
        let diagnostics = counter("diagnostics", "Repairs, warnings and faults");
        let tools = counter("tool_calls", "Tool calls that have ended, by status");
        let (running, streams) = (Gauge::default(), Gauge::default());
        registry.register("turns_running", "Turns that run on this node", running.clone());
        registry.register("streams_open", "Event streams that are open on this node", streams.clone());
        Self { registry, running, streams, first_paint, duration, turns, tokens, diagnostics, tools }
    }

    pub fn count(&self, event: &Event, turn: &mut Stopwatch) {
        let add = |counter: &Labelled, label, value: serde_json::Value, amount| {
            counter.get_or_create(&[(label, value.as_str().unwrap_or_default().into())]).inc_by(amount);
        };
        match event {
            Event::Message(message) if !turn.painted && !message.components().is_empty() => {
                turn.painted = true;
                self.first_paint.observe(turn.began.elapsed().as_secs_f64());
            }
            Event::Diagnostic(diagnostic) => {
                add(&self.diagnostics, "severity", json!(diagnostic.severity), 1)
            }
            Event::Tool(tool) if matches!(tool.status, ToolStatus::Done | ToolStatus::Failed) => {
                add(&self.tools, "status", json!(tool.status), 1);
            }
            Event::End(end) => {
                self.duration.observe(turn.began.elapsed().as_secs_f64());
                add(&self.turns, "status", json!(end.status), 1);
                let usage = end.usage.unwrap_or_default();
                for (kind, tokens) in
                    [("input", usage.input), ("cached", usage.cached), ("output", usage.output)]
                {
                    add(&self.tokens, "kind", kind.into(), tokens);
                }
            }
            _ => {}
        }
    }

    pub fn render(&self) -> String {
        let mut text = String::new();
        // Writing to a string cannot fail.
        prometheus_client::encoding::text::encode(&mut text, &self.registry).ok();
        text
    }
}
