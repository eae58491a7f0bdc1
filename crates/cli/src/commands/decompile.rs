//! `weft decompile`

use std::process::ExitCode;

use weft_ui::catalog::EXTENDED_ID;
use weft_ui::dialect::Reading;
use weft_ui::{Format, Message, decompile, decompile_with_ids};

use crate::catalogs::CatalogArgs;
use crate::input::Input;
use crate::report::Report;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// The format to write
    #[arg(long, value_name = "F", default_value_t)]
    format: Format,
    #[command(flatten)]
    catalogs: CatalogArgs,
    /// Write every component's id, also in a format that needs none
    #[arg(long)]
    ids: bool,
    /// Fail if anything is mended or left out
    #[arg(long)]
    strict: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut report = Report::new(args.input.name());
    let Reading { messages, mut diagnostics } = Reading::of(&args.input.text()?);
    let is_extended = messages.iter().any(|message| {
        matches!(message, Message::CreateSurface(create) if create.catalog_id.as_deref() == Some(EXTENDED_ID))
    });
    let catalogs = args.catalogs.load_or(&[if is_extended { "extended" } else { "basic" }.into()])?;
    if messages.is_empty() {
        diagnostics.push(crate::messages::none());
    } else {
        let reply = if args.ids { decompile_with_ids } else { decompile }(&messages, &catalogs, args.format);
        report.text(&format!("{reply}\n"))?;
        diagnostics.extend(reply.diagnostics);
    }
    diagnostics.iter().try_for_each(|diagnostic| report.diagnostic(diagnostic))?;
    report.finish(args.strict)
}
