//! `weft completions`

use std::process::ExitCode;

use clap::builder::PossibleValuesParser;
use clap::{Arg, CommandFactory};
use clap_complete::Shell;
use weft_ui::Format;
use weft_ui::dialect::Wire;
use weft_ui::prompt::Notation;

use crate::report::Report;

#[derive(clap::Args)]
pub struct Args {
    /// The shell to write them for
    shell: Shell,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut with_choices(crate::Cli::command()), "weft", &mut script);
    Report::print(&String::from_utf8(script)?)
}

/// The engine parses these options' values itself, so clap does not know them.
fn with_choices(command: clap::Command) -> clap::Command {
    let offer = |arg: Arg| {
        let choices = match arg.get_id().as_str() {
            "format" | "formats" => names(Format::ALL),
            "wire" => names(&Wire::ALL),
            "notation" => names(Notation::ALL),
            "thinking" => names(&["on", "off"]),
            _ => return arg,
        };
        arg.value_parser(PossibleValuesParser::new(choices))
    };
    command.mut_args(offer).mut_subcommands(with_choices)
}

fn names(choices: &[impl ToString]) -> Vec<String> {
    choices.iter().map(ToString::to_string).collect()
}
