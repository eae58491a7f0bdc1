//! `weft prompt`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, bail};
use weft_ui::{Format, Prompt};

use crate::catalogs::CatalogArgs;
use crate::macros::MacroArgs;
use crate::report::Report;

#[derive(clap::Args)]
pub struct Args {
    /// The format to teach
    #[arg(long, value_name = "F", default_value_t)]
    format: Format,
    #[command(flatten)]
    catalogs: CatalogArgs,
    #[command(flatten)]
    macros: MacroArgs,
    /// A file of A2UI messages to show as an example, in the format. May be repeated
    #[arg(long = "example", value_name = "FILE")]
    examples: Vec<PathBuf>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut prompt = Prompt::new(args.macros.load(&args.catalogs.load()?)?.catalogs(), args.format);
    for path in &args.examples {
        let text =
            std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
        let (messages, diagnostics) = crate::messages::read(&text);
        if let Some(problem) = diagnostics.first() {
            bail!("{}: {problem}", path.display());
        }
        prompt = prompt.with_example(messages);
    }
    let mut report = Report::new(String::new());
    report.text(&prompt.render())?;
    report.finish(false)
}
