//! `weft render`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use weft_ui::diagnostic::Code;
use weft_ui::locale::Icu;
use weft_ui::{Catalog, Catalogs, Diagnostic, Event, Format, MacroCompiler, Macros, Message, Surfaces};

use crate::catalogs::CatalogArgs;
use crate::input::Input;
use crate::macros::MacroArgs;
use crate::report::Report;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// What to make
    #[arg(long = "as", value_name = "KIND", default_value = "text")]
    medium: Medium,
    /// Write to this file, not to standard output
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// How to read a reply's <a2ui> blocks, and a reply with no tag
    #[arg(long, value_name = "F", default_value_t)]
    format: Format,
    #[command(flatten)]
    catalogs: CatalogArgs,
    #[command(flatten)]
    macros: MacroArgs,
    /// The language of numbers, dates and plurals
    #[arg(long, value_name = "TAG", env = "WEFT_LOCALE", default_value = "en-US")]
    locale: Icu,
    /// Fail on any diagnostic, repairs included
    #[arg(long)]
    strict: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Medium {
    Text,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (catalogs, mut report) = (args.catalogs.load()?, Report::new(args.input.name()));
    let (messages, mut diagnostics) = read(&args.input.text()?, args.macros.load(&catalogs)?, args.format);
    // Like the browser's renderer, it always has the built-in catalogs.
    let built_in = [Catalog::basic(), Catalog::extended()];
    let mut surfaces =
        Surfaces::new(Catalogs::new(catalogs.as_slice().iter().cloned().chain(built_in)), args.locale);
    diagnostics.extend(surfaces.apply(&messages).diagnostics);
    diagnostics.extend(surfaces.settle().diagnostics);
    let screens: Vec<_> = surfaces.iter().map(|it| it.to_text()).filter(|text| !text.is_empty()).collect();
    match (args.medium, args.output) {
        _ if screens.is_empty() => {
            let hint = "Give a reply or messages with a `root` component.";
            diagnostics.push(Diagnostic::fault(Code::MissingRoot, "there is nothing to show", hint));
        }
        (Medium::Text, None) => report.text(&screens.join("\n"))?,
        (Medium::Text, Some(path)) => {
            std::fs::write(&path, screens.join("\n"))
                .with_context(|| format!("cannot write {}", path.display()))?;
            report.text("")?;
        }
    }
    diagnostics.iter().try_for_each(|diagnostic| report.diagnostic(diagnostic))?;
    report.finish(args.strict)
}

/// Reads messages if there are any outside a reply's tags, and otherwise a model's reply.
fn read(text: &str, macros: Macros, format: Format) -> (Vec<Message>, Vec<Diagnostic>) {
    let like_json = text.trim_start().starts_with(['{', '[']);
    let tagged = Format::ALL.iter().any(|format| text.contains(&format!("<{}>", format.tag())));
    if like_json || !tagged {
        let (messages, diagnostics) = crate::messages::read(text);
        if !messages.is_empty() || like_json && !tagged {
            return (messages, diagnostics);
        }
    }
    let (mut messages, mut diagnostics) = (Vec::new(), Vec::new());
    let mut compiler = MacroCompiler::new(macros, format);
    for event in compiler.compile(text) {
        match event {
            Event::Message(message) => messages.push(message),
            Event::Diagnostic(diagnostic) => diagnostics.push(diagnostic),
            Event::Text(_) => {}
        }
    }
    diagnostics.extend(crate::macros::faults(&mut compiler));
    (messages, diagnostics)
}
