//! `weft grammar`

use std::process::ExitCode;

use anyhow::Context;
use weft_ui::Format;
use weft_ui::prompt::{Notation, Turn, grammar};

use crate::catalogs::CatalogArgs;
use crate::report::Report;

#[derive(clap::Args)]
pub struct Args {
    /// express or outline
    #[arg(long, value_name = "F", default_value_t)]
    format: Format,
    /// gbnf or lark
    #[arg(long = "as", value_name = "NOTATION", default_value_t)]
    notation: Notation,
    /// Also allow edits to a screen that is already there
    #[arg(long)]
    edits: bool,
    #[command(flatten)]
    catalogs: CatalogArgs,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let turn = if args.edits { Turn::Later } else { Turn::First };
    let grammar = grammar(&args.catalogs.load()?, args.format, args.notation, turn);
    let mut report = Report::new(String::new());
    report
        .text(&grammar.with_context(|| format!("{} has no grammar; use express or outline", args.format))?)?;
    report.finish(false)
}
