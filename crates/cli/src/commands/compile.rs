//! `weft compile`

use std::io::{self, BufRead, BufReader, Read};
use std::num::NonZeroUsize;
use std::path::Path;
use std::process::ExitCode;

use anyhow::Context;
use weft_ui::diagnostic::Code;
use weft_ui::dialect::Writer;
use weft_ui::{Diagnostic, Event, MacroCompiler, limits};

use crate::input::Input;
use crate::language::LanguageArgs;
use crate::report::Report;
use crate::wire::WireArgs;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    language: LanguageArgs,
    #[command(flatten)]
    wire: WireArgs,
    /// Feed this many bytes at a time. Without it a file is one chunk and a pipe streams
    #[arg(long, value_name = "N")]
    chunk: Option<NonZeroUsize>,
    /// Fail on any diagnostic, repairs included
    #[arg(long)]
    strict: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (macros, format) = args.language.load()?;
    let writer = args.wire.writer(macros.renderer_catalogs());
    let mut output = Output { writer, report: Report::new(args.input.name()), events: 0 };
    let mut compiler = MacroCompiler::new(macros, format);
    // One byte past the limit is enough for the compiler to refuse the rest.
    let mut input =
        BufReader::with_capacity(1 << 16, args.input.open()?.take(limits::REPLY_BYTES as u64 + 1));
    let is_file = args.input.path().is_some_and(Path::is_file);
    let mut held = Vec::new();
    loop {
        let arrived = input.fill_buf().with_context(|| format!("cannot read {}", args.input.name()))?;
        let count = arrived.len();
        if count == 0 {
            break;
        }
        held.extend_from_slice(arrived);
        input.consume(count);
        let size = args.chunk.map_or(if is_file { usize::MAX } else { held.len() }, NonZeroUsize::get);
        held.chunks_exact(size).try_for_each(|chunk| output.events(compiler.push(chunk)))?;
        held.drain(..held.len() - held.len() % size);
        output.report.flush()?;
    }
    output.events(crate::macros::finish(&mut compiler, &held))?;
    output.writer.finish().iter().try_for_each(|fault| output.report.diagnostic(fault))?;
    if output.events == 0 {
        let hint =
            format!("Write one between <{0}> and </{0}>, or name its format with --format.", format.tag());
        output.report.diagnostic(&Diagnostic::fault(
            Code::Syntax,
            "the reply has no interface in it",
            hint,
        ))?;
    }
    let code = output.report.finish(args.strict)?;
    let blank = compiler.written().came_out_blank();
    // The system takes the memory back faster than dropping it would.
    std::mem::forget(compiler);
    Ok(if blank { ExitCode::FAILURE } else { code })
}

struct Output {
    writer: Writer,
    report: Report,
    /// Messages and diagnostics so far.
    events: usize,
}

impl Output {
    fn events(&mut self, events: Vec<Event>) -> io::Result<()> {
        for event in &events {
            match event {
                Event::Message(message) => self.report.message(&mut self.writer, message)?,
                Event::Diagnostic(diagnostic) => self.report.diagnostic(diagnostic)?,
                Event::Text(_) => continue,
            }
            self.events += 1;
        }
        Ok(())
    }
}
