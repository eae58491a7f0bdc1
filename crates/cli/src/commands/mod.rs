//! One file a command. Each gives its exit code; an `Err` is a wrong call.

mod compile;
mod convert;
mod decompile;
mod prompt;
mod render;
mod validate;

use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Turn a model's reply into A2UI messages, one a line
    Compile(compile::Args),
    /// Turn A2UI messages into a reply
    Decompile(decompile::Args),
    /// Print the system prompt that teaches a model a format and the catalogs
    Prompt(prompt::Args),
    /// Translate messages from any dialect of A2UI to one
    Convert(convert::Args),
    /// Check messages or a catalog strictly, and list every fault
    Validate(validate::Args),
    /// Show what a user would see of a reply or of messages
    Render(render::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Compile(args) => compile::run(args),
            Self::Decompile(args) => decompile::run(args),
            Self::Prompt(args) => prompt::run(args),
            Self::Convert(args) => convert::run(args),
            Self::Validate(args) => validate::run(args),
            Self::Render(args) => render::run(args),
        }
    }
}
