//! The `weft` command.

mod catalogs;
mod commands;
mod input;
mod messages;
mod report;
mod wire;

use std::process::ExitCode;

use clap::Parser;

/// Weft turns a model's reply into a live, validated user interface.
#[derive(Parser)]
#[command(name = "weft", version)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    Cli::parse().command.run().unwrap_or_else(report::failure)
}
