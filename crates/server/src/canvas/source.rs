//! Reading what is pushed, as it arrives, without being told what it is.

use serde::de::IgnoredAny;
use weft_ui::dialect::Reading;
use weft_ui::{Compiler, Event, Format};

use super::intake::Intake;

/// The first line says what the rest is. This much of it is enough.
const HEAD_BYTES: usize = 200;
const OPEN: &str = "<ui>";
/// Lines of Outline that could as well be prose, and so are not taken for a block without a tag.
const BARE_STARTS: [&str; 8] = ["\"", "$", "#", "after #", "remove #", "for $", "surface ", "delete "];

pub(super) struct Source<F> {
    pub intake: Intake,
    format: Option<Format>,
    compiler_for: F,
    held: Vec<u8>,
    kind: Kind,
    /// Bytes of a reply, blank space aside, that have not come out as prose.
    unspoken: usize,
}

enum Kind {
    Unknown,
    /// `lines` have been read. While `by_line`, each has been a message.
    Messages {
        lines: u32,
        by_line: bool,
    },
    Reply {
        compiler: Box<Compiler>,
        wrapped: bool,
    },
}

impl<F: Fn(Format) -> Compiler> Source<F> {
    pub fn new(format: Option<Format>, intake: Intake, compiler_for: F) -> Self {
        Self { intake, format, compiler_for, held: Vec::new(), kind: Kind::Unknown, unspoken: 0 }
    }

    /// Reads the next chunk, which may end anywhere.
    pub fn read(&mut self, chunk: &[u8], last: bool) -> Reading {
        self.held.extend(chunk);
        let line_ended = last || chunk.contains(&b'\n');
        if matches!(self.kind, Kind::Unknown) && (line_ended || !chunk.trim_ascii().is_empty()) {
            self.decide(last);
        }
        let mut all = Reading::default();
        match &mut self.kind {
            Kind::Unknown => {}
            Kind::Messages { lines, by_line } => {
                let length = match *by_line && line_ended {
                    _ if last => self.held.len(),
                    true => whole_lines(&self.held, by_line),
                    false => 0,
                };
                let text: Vec<u8> = self.held.drain(..length).collect();
                all = self.intake.read(&String::from_utf8_lossy(&text));
                all.diagnostics
                    .iter_mut()
                    .filter_map(|it| it.position.as_mut())
                    .for_each(|at| at.line += *lines);
                *lines += text.iter().filter(|byte| **byte == b'\n').count() as u32;
            }
            Kind::Reply { compiler, wrapped } => {
                let mut text = std::mem::take(&mut self.held);
                if last && *wrapped {
                    text.extend(b"\n</ui>");
                }
                self.unspoken += ink(&text);
                for event in if last { compiler.compile(text) } else { compiler.push(text) } {
                    match event {
                        Event::Message(message) => all.messages.push(message),
                        Event::Diagnostic(mut diagnostic) => {
                            let shifted = diagnostic.position.as_mut().filter(|at| *wrapped && at.line == 1);
                            shifted
                                .into_iter()
                                .for_each(|at| at.column -= (OPEN.len() as u32).min(at.column - 1));
                            all.diagnostics.push(diagnostic);
                        }
                        Event::Text(prose) => {
                            self.unspoken = self.unspoken.saturating_sub(ink(prose.as_bytes()))
                        }
                    }
                }
            }
        }
        all
    }

    /// Whether all that it has read is prose.
    pub fn is_only_prose(&self) -> bool {
        matches!(self.kind, Kind::Reply { .. }) && self.unspoken == 0
    }

    fn decide(&mut self, last: bool) {
        if self.held.starts_with("\u{feff}".as_bytes()) {
            self.held.drain(..3);
        }
        let text = String::from_utf8_lossy(&self.held);
        let head = text.trim_start();
        let block = head.split_once("<a2ui>").map(|(_, block)| block.trim_start());
        let telling = block.unwrap_or(head);
        if !(last || telling.contains('\n') || telling.len() > HEAD_BYTES) {
            return;
        }
        if head.starts_with(['{', '[']) {
            self.kind = Kind::Messages { lines: 0, by_line: true };
            return;
        }
        let format = self.format.unwrap_or_else(|| guess(telling, block.is_some()));
        let wrapped = format == Format::Outline
            && BARE_STARTS.iter().any(|start| head.starts_with(start))
            && !["# ", "##"].iter().any(|heading| head.starts_with(heading))
            && !head.lines().any(|line| line.starts_with(OPEN) || line.starts_with("<a2ui"));
        if wrapped {
            self.held.splice(..0, OPEN.bytes());
        }
        self.kind = Kind::Reply { compiler: Box::new((self.compiler_for)(format)), wrapped };
    }
}

fn ink(text: &[u8]) -> usize {
    text.iter().filter(|byte| !byte.is_ascii_whitespace()).count()
}

/// The length of the lines at the start that are each whole JSON. Any other line ends reading by lines.
fn whole_lines(text: &[u8], by_line: &mut bool) -> usize {
    let lines = text.split_inclusive(|byte| *byte == b'\n').filter(|line| line.ends_with(b"\n"));
    let whole = lines.take_while(|line| {
        *by_line = line.trim_ascii().is_empty() || serde_json::from_slice::<IgnoredAny>(line).is_ok();
        *by_line
    });
    whole.map(<[u8]>::len).sum()
}

/// The format that starts so. Three share the tag `<a2ui>`, and the others' tags speak for themselves.
fn guess(start: &str, tagged: bool) -> Format {
    let after_name = start.trim_start_matches(|it: char| it.is_alphanumeric() || it == '_');
    let named = after_name.len() < start.len();
    let assigns = named && after_name.trim_start_matches(' ').starts_with('=');
    let sets = start.starts_with("$/") && start.lines().next().is_some_and(|line| line.contains(" = "));
    match start.chars().next() {
        Some('(' | ';') => Format::Atom,
        Some('<') if tagged || !(start.starts_with(OPEN) || start.starts_with("<a2ui")) => Format::Elemental,
        _ if tagged || assigns || sets => Format::Express,
        _ if start.starts_with("surface(") || start.starts_with("deleteSurface(") => Format::Express,
        _ => Format::Outline,
    }
}
