//! `weft compile`

use std::io::{self, Read};
use std::num::NonZeroUsize;
use std::process::ExitCode;

use anyhow::Context;
use weft_ui::diagnostic::Code;
use weft_ui::dialect::Writer;
use weft_ui::{Diagnostic, Event, Format, MacroCompiler, limits};

use crate::catalogs::CatalogArgs;
use crate::input::Input;
use crate::macros::MacroArgs;
use crate::report::Report;
use crate::wire::WireArgs;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// How to read <a2ui> blocks, and input with no tag
    #[arg(long, value_name = "F", default_value_t)]
    format: Format,
    #[command(flatten)]
    wire: WireArgs,
    #[command(flatten)]
    catalogs: CatalogArgs,
    #[command(flatten)]
    macros: MacroArgs,
    /// Feed this many bytes at a time. Without it a file is one chunk and a pipe streams
    #[arg(long, value_name = "N")]
    chunk: Option<NonZeroUsize>,
    /// Fail on any diagnostic, repairs included
    #[arg(long)]
    strict: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let catalogs = args.catalogs.load()?;
    let mut output =
        Output { writer: args.wire.writer(&catalogs), report: Report::new(args.input.name()), events: 0 };
    let mut compiler = MacroCompiler::new(args.macros.load(&catalogs)?, args.format);
    // One byte past the limit is enough for the compiler to refuse the rest.
    let mut input = args.input.open()?.take(limits::REPLY_BYTES as u64 + 1);
    let (mut buffer, mut filled) = (vec![0; limits::REPLY_BYTES + 1], 0);
    loop {
        let read = input
            .read(&mut buffer[filled..])
            .with_context(|| format!("cannot read {}", args.input.name()))?;
        filled += read;
        let size = args.chunk.map_or(filled.max(1), NonZeroUsize::get);
        let ready = match args.chunk {
            _ if read == 0 => break,
            None if args.input.path().is_some_and(|path| path.is_file()) => 0,
            _ => filled - filled % size,
        };
        buffer[..ready].chunks(size).try_for_each(|chunk| output.events(compiler.push(chunk)))?;
        buffer.copy_within(ready..filled, 0);
        filled -= ready;
        output.report.flush()?;
    }
    output.events(compiler.compile(&buffer[..filled]))?;
    crate::macros::faults(&mut compiler).try_for_each(|fault| output.report.diagnostic(&fault))?;
    output.writer.finish().iter().try_for_each(|fault| output.report.diagnostic(fault))?;
    if output.events == 0 {
        let hint = format!(
            "Write one between <{0}> and </{0}>, or name its format with --format.",
            args.format.tag()
        );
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
                Event::Message(message) => {
                    let written = self.writer.write(message);
                    written.messages.iter().try_for_each(|message| self.report.json(message))?;
                    written.diagnostics.iter().try_for_each(|fault| self.report.diagnostic(fault))?;
                }
                Event::Diagnostic(diagnostic) => self.report.diagnostic(diagnostic)?,
                Event::Text(_) => continue,
            }
            self.events += 1;
        }
        Ok(())
    }
}
