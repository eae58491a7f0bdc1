//! `weft render`

use std::process::ExitCode;

use serde_json::json;
use weft_ui::diagnostic::Code;
use weft_ui::locale::Icu;
use weft_ui::{Catalog, Catalogs, Diagnostic, Event, Format, MacroCompiler, Macros, Message, Surfaces};
use weft_ui_server::{Camera, Framing, Picture};

use crate::catalogs::CatalogArgs;
use crate::input::Input;
use crate::macros::MacroArgs;
use crate::picture::PictureArgs;
use crate::report::Report;
use crate::settings::run_async;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    picture: PictureArgs,
    /// How to read a reply's <a2ui> blocks, and a reply with no tag
    #[arg(long, value_name = "F", default_value_t)]
    format: Format,
    #[command(flatten)]
    catalogs: CatalogArgs,
    #[command(flatten)]
    macros: MacroArgs,
    /// The language of numbers, dates and plurals
    #[arg(long, value_name = "TAG", env = "WEFT_LOCALE", default_value = "en-US")]
    locale: String,
    /// Fail on any diagnostic, repairs and layout faults included
    #[arg(long)]
    strict: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (catalogs, mut report) = (args.catalogs.load()?, Report::new(args.input.name()));
    let (messages, mut diagnostics, blank) =
        read(&args.input.text()?, args.macros.load(&catalogs)?, args.format);
    let locale: Icu = args.locale.parse().map_err(|fault| anyhow::anyhow!("--locale: {fault}"))?;
    // Like the browser's renderer, it always has the built-in catalogs.
    let built_in = [Catalog::basic(), Catalog::extended()];
    let mut surfaces =
        Surfaces::new(Catalogs::new(catalogs.as_slice().iter().cloned().chain(built_in)), locale);
    diagnostics.extend(surfaces.apply(&messages).diagnostics);
    diagnostics.extend(surfaces.settle().diagnostics);
    let screens: Vec<_> = surfaces.iter().map(|it| it.to_text()).filter(|text| !text.is_empty()).collect();
    let mut faults = 0;
    if screens.is_empty() {
        let hint = "Give a reply or messages with a `root` component.";
        diagnostics.push(Diagnostic::fault(Code::MissingRoot, "there is nothing to show", hint));
    } else {
        let framing = Framing { locale: Some(args.locale), ..args.picture.framing()? };
        faults = args.picture.write(&match framing.is_text() {
            true => json!({"text": screens.join("\n")}),
            false => json!(run_async("warn", shoot(&messages, &catalogs, &framing))?),
        })?;
        report.text("")?;
    }
    diagnostics.iter().try_for_each(|diagnostic| report.diagnostic(diagnostic))?;
    report
        .finish(args.strict)
        .map(|code| if blank || args.strict && faults > 0 { ExitCode::FAILURE } else { code })
}

async fn shoot(messages: &[Message], catalogs: &Catalogs, framing: &Framing) -> anyhow::Result<Picture> {
    let camera = Camera::default();
    let picture = camera.shoot(messages, catalogs, framing).await;
    camera.close().await;
    Ok(picture?)
}

/// Reads messages if there are any outside a reply's tags, and otherwise a model's reply, which may come out blank.
fn read(text: &str, macros: Macros, format: Format) -> (Vec<Message>, Vec<Diagnostic>, bool) {
    let like_json = text.trim_start().starts_with(['{', '[']);
    let tagged = Format::ALL.iter().any(|format| text.contains(&format!("<{}>", format.tag())));
    if format != Format::Json && (like_json || !tagged) {
        let (messages, diagnostics) = crate::messages::read(text);
        if !messages.is_empty() || like_json && !tagged {
            return (messages, diagnostics, false);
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
    (messages, diagnostics, compiler.written().came_out_blank())
}
