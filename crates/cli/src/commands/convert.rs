//! `weft convert`

use std::io::{self, BufRead, BufReader, Read};
use std::process::ExitCode;

use anyhow::Context;
use weft_ui::diagnostic::{Code, Position};
use weft_ui::dialect::{self, Entry, Reader, Reading, Writer};
use weft_ui::{Diagnostic, ToBasic};

use crate::catalogs::{CatalogArgs, with_built_in};
use crate::input::Input;
use crate::report::Report;
use crate::wire::WireArgs;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    wire: WireArgs,
    #[command(flatten)]
    catalogs: CatalogArgs,
    /// Turn components of the extended catalog into basic ones
    #[arg(long)]
    to_basic: bool,
    /// Fail if anything is mended or cannot be translated
    #[arg(long)]
    strict: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let catalogs = with_built_in(&args.catalogs.load()?);
    let mut converter = Converter {
        reader: Reader::default(),
        lowering: args.to_basic.then(ToBasic::default),
        writer: args.wire.writer(&catalogs),
        report: Report::new(args.input.name()),
        lines: 0,
        is_empty: true,
    };
    let (mut input, mut part) = (BufReader::with_capacity(1 << 16, args.input.open()?), Vec::new());
    let unreadable = || format!("cannot read {}", args.input.name());
    while input.read_until(b'\n', &mut part).with_context(unreadable)? > 0 {
        // JSON Lines go through as they come. A document laid out over lines is read whole.
        if spans_lines(&part) {
            input.read_to_end(&mut part).with_context(unreadable)?;
        }
        converter.part(&part)?;
        part.clear();
        if input.buffer().is_empty() {
            converter.report.flush()?;
        }
    }
    let rest = converter.reader.finish();
    converter.reading(rest, None)?;
    converter.writer.finish().into_iter().try_for_each(|fault| converter.diagnostic(fault, None))?;
    if converter.is_empty {
        converter.diagnostic(crate::messages::none(), None)?;
    }
    converter.report.finish(args.strict)
}

fn spans_lines(line: &[u8]) -> bool {
    let json = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii();
    !json.is_empty()
        && serde_json::from_slice::<serde::de::IgnoredAny>(json).is_err_and(|error| error.is_eof())
}

struct Converter {
    reader: Reader,
    lowering: Option<ToBasic>,
    writer: Writer,
    report: Report,
    /// The lines before the part at hand.
    lines: u32,
    is_empty: bool,
}

impl Converter {
    fn part(&mut self, bytes: &[u8]) -> io::Result<()> {
        match str::from_utf8(bytes) {
            Ok(text) => dialect::split(text).try_for_each(|entry| self.entry(entry))?,
            Err(_) => {
                let fault = Diagnostic::fault(Code::Syntax, "this is not UTF-8", "Save the file as UTF-8.");
                self.diagnostic(fault, Some(Position { line: 1, column: 1 }))?;
            }
        }
        self.lines += 1;
        Ok(())
    }

    fn entry(&mut self, entry: Entry) -> io::Result<()> {
        self.is_empty = false;
        let at = Some(entry.position);
        let (value, diagnostics) = match entry.value {
            Ok(value) if !dialect::is_reply(&value) => {
                let reading = self.reader.read(value);
                return self.reading(reading, at);
            }
            reply => match reply.and_then(dialect::read_reply) {
                Ok(reply) => dialect::write_reply(self.writer.wire(), &reply),
                Err(fault) => (None, vec![fault]),
            },
        };
        value.iter().try_for_each(|value| self.report.json(value))?;
        diagnostics.into_iter().try_for_each(|diagnostic| self.diagnostic(diagnostic, at))
    }

    fn reading(
        &mut self,
        Reading { messages, mut diagnostics }: Reading,
        at: Option<Position>,
    ) -> io::Result<()> {
        let messages = match &mut self.lowering {
            Some(lowering) => messages.iter().flat_map(|message| lowering.push(message)).collect(),
            None => messages,
        };
        for message in &messages {
            let written = self.writer.write(message);
            written.messages.iter().try_for_each(|message| self.report.json(message))?;
            diagnostics.extend(written.diagnostics);
        }
        diagnostics.into_iter().try_for_each(|diagnostic| self.diagnostic(diagnostic, at))
    }

    fn diagnostic(&mut self, mut diagnostic: Diagnostic, at: Option<Position>) -> io::Result<()> {
        diagnostic.position =
            diagnostic.position.or(at).map(|at| Position { line: at.line + self.lines, ..at });
        self.report.diagnostic(&diagnostic)
    }
}
