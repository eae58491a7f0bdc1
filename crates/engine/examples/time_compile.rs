//! Times the compiler for `bench/compile.mjs`: jobs as JSON on standard input, results on standard output.

use std::hint::black_box;
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::{Value, json};
use weft_ui::{Catalogs, Compiler, Event, Format, decompile};

/// As in the `weft` command.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Deserialize)]
struct Job {
    /// Each is written in Express, and compiled as a conversation of its own.
    replies: Vec<String>,
    /// The format to translate them to first.
    format: Format,
    chunk: Option<usize>,
}

fn compile(job: &Job, catalogs: &Catalogs, mut take: impl FnMut(Event)) {
    for reply in &job.replies {
        let mut compiler = Compiler::new(catalogs.clone(), job.format);
        for chunk in reply.as_bytes().chunks(job.chunk.unwrap_or(usize::MAX)) {
            compiler.push(chunk).into_iter().for_each(&mut take);
        }
        compiler.finish().into_iter().for_each(&mut take);
    }
}

/// The best of at least five runs, in microseconds.
fn best(mut run: impl FnMut()) -> f64 {
    let (started, mut times) = (Instant::now(), Vec::new());
    while times.len() < 5 || started.elapsed() < Duration::from_millis(250) {
        let start = Instant::now();
        run();
        times.push(start.elapsed());
    }
    times.into_iter().min().unwrap_or_default().as_secs_f64() * 1e6
}

fn measure(mut job: Job) -> Value {
    let catalogs = Catalogs::default();
    if job.format != Format::Express {
        for reply in &mut job.replies {
            let mut compiler = Compiler::new(catalogs.clone(), Format::Express);
            compiler.compile(&reply);
            *reply = decompile(&compiler.snapshot(), &catalogs, job.format).text;
        }
    }
    let (mut output, mut diagnostics) = (Vec::new(), 0);
    let to_json = best(|| {
        output.clear();
        compile(&job, &catalogs, |event| match event {
            Event::Message(message) => drop(serde_json::to_writer(&mut output, &message)),
            other => diagnostics += usize::from(matches!(other, Event::Diagnostic(_))),
        });
    });
    let to_messages = best(|| compile(&job, &catalogs, |event| drop(black_box(event))));
    json!({"toMessages": to_messages, "toJson": to_json, "bytes": output.len(), "diagnostics": diagnostics})
}

fn main() -> serde_json::Result<()> {
    let jobs: Vec<Job> = serde_json::from_reader(std::io::stdin().lock())?;
    serde_json::to_writer(std::io::stdout(), &jobs.into_iter().map(measure).collect::<Vec<_>>())
}
