//! `weft validate`

use std::process::ExitCode;

use weft_ui::dialect::Wire;
use weft_ui::validate::{Options, Sender, Verdict, check_text};
use weft_ui::{Catalog, limits};

use crate::catalogs::CatalogArgs;
use crate::input::Input;
use crate::report::Report;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    catalogs: CatalogArgs,
    /// Check each message by itself, and not the surfaces that they add up to
    #[arg(long)]
    schema_only: bool,
    /// Accept only this dialect: 1.0, v1.0, 0.9.1, 0.9 or 0.8 [default: the one that each message names]
    #[arg(long, value_name = "W")]
    wire: Option<Wire>,
    /// Accept only this side's messages [default: both]
    #[arg(long, value_name = "SIDE", value_parser = ["agent", "renderer"])]
    from: Option<String>,
    /// Print each fault as a line of JSON on standard output
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let sender = args.from.map(|side| if side == "agent" { Sender::Agent } else { Sender::Renderer });
    let options = Options { schema_only: args.schema_only, wire: args.wire, sender };
    let (catalogs, text) = (args.catalogs.load()?, args.input.text()?);
    let verdict = check_text(&text, &catalogs, options);
    let mut report = Report::new(args.input.name());
    for diagnostic in &verdict.diagnostics {
        if args.json { report.json(diagnostic) } else { report.diagnostic(diagnostic) }?;
    }
    if !args.json {
        report.text(&format!("{}\n", summary(&verdict, &text)))?;
    }
    report.flush()?;
    Ok(ExitCode::from(u8::from(verdict.faults() > 0 || verdict.messages == 0)))
}

fn summary(verdict: &Verdict, text: &str) -> String {
    let messages = counted(verdict.messages, "message");
    match (verdict.faults(), verdict.messages) {
        (0, 0) => "invalid: there are no messages".into(),
        (0, 1) if let Ok(catalog) = Catalog::from_json(text) => format!(
            "valid: a catalog of {} and {}",
            counted(catalog.components().count(), "component"),
            counted(catalog.functions().count(), "function"),
        ),
        (0, _) => format!("valid: {messages}"),
        (limits::DIAGNOSTICS, _) => format!("invalid: stopped at {}", counted(limits::DIAGNOSTICS, "fault")),
        // The one thing in the file may be a catalog, or no JSON at all.
        (faults, 1) => format!("invalid: {}", counted(faults, "fault")),
        (faults, _) => format!("invalid: {} in {messages}", counted(faults, "fault")),
    }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
