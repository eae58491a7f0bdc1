//! `weft validate`

use std::process::ExitCode;

use weft_ui::dialect::Wire;
use weft_ui::limits;
use weft_ui::validate::{Options, Sender, check_text};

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
    let verdict = check_text(&args.input.text()?, &args.catalogs.load()?, options);
    let mut report = Report::new(args.input.name());
    for diagnostic in &verdict.diagnostics {
        if args.json { report.json(diagnostic) } else { report.diagnostic(diagnostic) }?;
    }
    let counted = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let messages = counted(verdict.messages, "message");
    let summary = match verdict.faults() {
        0 if verdict.messages == 0 => "invalid: there are no messages".into(),
        0 => format!("valid: {messages}"),
        limits::DIAGNOSTICS => format!("invalid: stopped at {}", counted(limits::DIAGNOSTICS, "fault")),
        faults => format!("invalid: {} in {messages}", counted(faults, "fault")),
    };
    if !args.json {
        report.text(&format!("{summary}\n"))?;
    }
    report.flush()?;
    Ok(ExitCode::from(u8::from(verdict.faults() > 0 || verdict.messages == 0)))
}
