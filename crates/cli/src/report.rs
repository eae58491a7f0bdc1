//! Results to standard output, diagnostics to standard error, and the exit code that follows from them.

use std::io::{self, BufWriter, StdoutLock, Write};
use std::process::ExitCode;

use weft_ui::dialect::Writer;
use weft_ui::{Diagnostic, Message};

use crate::catalogs;

pub struct Report {
    source: String,
    out: BufWriter<StdoutLock<'static>>,
    results: usize,
    diagnostics: usize,
    advised: bool,
}

impl Report {
    /// `source` names the input in diagnostics.
    pub fn new(source: String) -> Self {
        Self {
            source,
            out: BufWriter::with_capacity(1 << 16, io::stdout().lock()),
            results: 0,
            diagnostics: 0,
            advised: false,
        }
    }

    /// Prints the one result of a command that has no diagnostics.
    pub fn print(result: &str) -> anyhow::Result<ExitCode> {
        let mut report = Self::new(String::new());
        report.text(result)?;
        report.finish(false)
    }

    /// Writes one line of JSON.
    pub fn json(&mut self, result: &impl serde::Serialize) -> io::Result<()> {
        serde_json::to_writer(&mut self.out, result)?;
        self.text("\n")
    }

    /// Writes `message` in the writer's dialect, and reports what that cannot say.
    pub fn message(&mut self, writer: &mut Writer, message: &Message) -> io::Result<()> {
        let written = writer.write(message);
        written.messages.iter().try_for_each(|message| self.json(message))?;
        written.diagnostics.iter().try_for_each(|fault| self.diagnostic(fault))
    }

    pub fn text(&mut self, result: &str) -> io::Result<()> {
        self.results += 1;
        self.out.write_all(result.as_bytes())
    }

    pub fn diagnostic(&mut self, diagnostic: &Diagnostic) -> io::Result<()> {
        self.diagnostics += 1;
        let mut text = printable(&diagnostic.to_string());
        if let Some(advice) = catalogs::advice(diagnostic).filter(|_| !self.advised) {
            self.advised = true;
            text += &format!("\n  note: {advice}");
        }
        io::stderr().write_all(format!("{}: {text}\n", self.source).as_bytes())
    }

    /// Call this before waiting for more input.
    pub fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }

    /// Success needs a result and, when `strict`, no diagnostic.
    pub fn finish(mut self, strict: bool) -> anyhow::Result<ExitCode> {
        self.flush()?;
        Ok(ExitCode::from(u8::from(self.results == 0 || strict && self.diagnostics > 0)))
    }
}

/// For text that quotes a model or a file, which must not steer the terminal.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "\u{fffd}")
}

/// Reports a wrong call. A reader that has closed the pipe, as `head` does, is not one.
pub fn failure(error: anyhow::Error) -> ExitCode {
    if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    eprintln!("weft: {error:#}");
    ExitCode::from(2)
}
