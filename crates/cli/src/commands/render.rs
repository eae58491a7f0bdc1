//! `weft render`

use std::process::ExitCode;

use serde_json::json;
use weft_ui::diagnostic::Code;
use weft_ui::dialect::Reading;
use weft_ui::locale::Icu;
use weft_ui::{Catalogs, Diagnostic, Event, Format, MacroCompiler, Macros, Message, Surfaces};
use weft_ui_server::{Camera, Framing, Picture};

use crate::catalogs::with_built_in;
use crate::input::Input;
use crate::language::LanguageArgs;
use crate::picture::PictureArgs;
use crate::report::Report;
use crate::settings::run_async;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    picture: PictureArgs,
    #[command(flatten)]
    language: LanguageArgs,
    /// The language of numbers, dates and plurals
    #[arg(long, value_name = "TAG", env = "WEFT_LOCALE", default_value = "en-US")]
    locale: String,
    /// Fail on any diagnostic, repairs and layout faults included
    #[arg(long)]
    strict: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (macros, format) = args.language.load()?;
    let (catalogs, mut report) = (macros.renderer_catalogs().clone(), Report::new(args.input.name()));
    let (messages, mut diagnostics, blank) = read(&args.input.text()?, macros, format);
    let locale: Icu = args.locale.parse().map_err(|fault| anyhow::anyhow!("--locale: {fault}"))?;
    let mut surfaces = Surfaces::new(with_built_in(&catalogs), locale);
    diagnostics.extend(surfaces.apply(&messages).diagnostics);
    diagnostics.extend(surfaces.settle().diagnostics);
    let screens: Vec<_> = surfaces.iter().map(|it| it.to_text()).filter(|text| !text.is_empty()).collect();
    let mut faults = 0;
    if screens.is_empty() {
        let hint =
            "Give a reply or messages with a `root` component. A reply without tags needs its --format.";
        diagnostics.push(Diagnostic::fault(Code::MissingRoot, "there is nothing to show", hint));
    } else {
        let framing = Framing { locale: Some(args.locale), ..args.picture.framing()? };
        faults = args.picture.write(&match framing.is_text() {
            true => json!({"text": screens.join("\n")}),
            false => json!(run_async("warn", shoot(&messages, &catalogs, &framing))?),
        })?;
    }
    diagnostics.iter().try_for_each(|diagnostic| report.diagnostic(diagnostic))?;
    let flawed = faults + diagnostics.len() > 0;
    Ok(ExitCode::from(u8::from(screens.is_empty() || blank || args.strict && flawed)))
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
    let tagged = Format::tagged(text);
    if format != Format::Json && (like_json || !tagged) {
        let Reading { messages, diagnostics } = Reading::of(text);
        if !messages.is_empty() || like_json && !tagged {
            return (messages, diagnostics, false);
        }
    }
    let (mut messages, mut diagnostics) = (Vec::new(), Vec::new());
    let mut compiler = MacroCompiler::new(macros, format);
    for event in crate::macros::finish(&mut compiler, text.as_bytes()) {
        match event {
            Event::Message(message) => messages.push(message),
            Event::Diagnostic(diagnostic) => diagnostics.push(diagnostic),
            Event::Text(_) => {}
        }
    }
    (messages, diagnostics, compiler.written().came_out_blank())
}
