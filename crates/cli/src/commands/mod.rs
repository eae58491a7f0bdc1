//! One file a command. Each gives its exit code; an `Err` is a wrong call.

mod convert;
mod validate;

use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Translate messages from any dialect of A2UI to one
    Convert(convert::Args),
    /// Check messages or a catalog strictly, and list every fault
    Validate(validate::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Convert(args) => convert::run(args),
            Self::Validate(args) => validate::run(args),
        }
    }
}
