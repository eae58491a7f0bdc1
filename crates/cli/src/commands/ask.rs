//! `weft ask`

use std::io;
use std::process::ExitCode;

use anyhow::bail;
use weft_ui::dialect::Wire;
use weft_ui::protocol::{CreateSurface, ROOT};
use weft_ui::{Component, Message};
use weft_ui_agent::{Agent, Event, Input, Renderer, Status};

use crate::report::{Report, printable};
use crate::settings::{AgentArgs, run_async};

#[derive(clap::Args)]
pub struct Args {
    /// What to ask; standard input when it is `-`
    text: String,
    /// The dialect to write: 1.0, v1.0, 0.9.1, 0.9 or 0.8
    #[arg(long, value_name = "W", default_value_t)]
    wire: Wire,
    /// Fail on any diagnostic, repairs included
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    agent: AgentArgs,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    run_async("warn,genai=off,rmcp=off", ask(args))
}

async fn ask(args: Args) -> anyhow::Result<ExitCode> {
    let agent = args.agent.agent(&args.agent.file()?).await?;
    if agent.answerer().is_none() {
        bail!("no model is configured: give --model PROVIDER/NAME, set WEFT_MODEL, or name one in weft.toml");
    }
    let text = if args.text == "-" { io::read_to_string(io::stdin())? } else { args.text };
    if text.trim().is_empty() {
        bail!("there is nothing to ask");
    }
    answer(agent, &text, args.wire, args.strict).await
}

/// Runs one turn and prints it.
pub async fn answer(agent: Agent, text: &str, wire: Wire, strict: bool) -> anyhow::Result<ExitCode> {
    let renderer = agent.renderer(&agent.usual_capabilities(wire))?;
    let input = Input::text(text.trim_start_matches('\u{feff}')).for_renderer(&renderer);
    let mut running = agent.turn(&mut agent.session("ask"), input)?.start();
    let mut output =
        Output { renderer, report: Report::new("reply".into()), prose: String::new(), drew: false };
    let mut failed = false;
    while let Some(events) = running.next().await {
        for event in events {
            match event {
                Event::Text(text) => output.prose += &text,
                Event::Message(message) => output.message(&message)?,
                Event::Diagnostic(diagnostic) => output.report.diagnostic(&diagnostic)?,
                Event::End(end) => {
                    output.show_prose(&agent)?;
                    end.error.iter().for_each(|error| eprintln!("weft: {}", printable(error)));
                    failed = end.status != Status::Done;
                }
                _ => {}
            }
        }
        output.report.flush()?;
    }
    let code = output.report.finish(strict)?;
    Ok(if failed { ExitCode::FAILURE } else { code })
}

struct Output {
    renderer: Renderer,
    report: Report,
    prose: String,
    drew: bool,
}

impl Output {
    fn message(&mut self, message: &Message) -> io::Result<()> {
        self.drew = true;
        let (messages, diagnostics) = self.renderer.write(message);
        messages.iter().try_for_each(|message| self.report.json(message))?;
        diagnostics.iter().try_for_each(|diagnostic| self.report.diagnostic(diagnostic))
    }

    /// Beside an interface, prose goes to standard error. By itself it is the result, as a surface.
    fn show_prose(&mut self, agent: &Agent) -> io::Result<()> {
        let prose = self.prose.trim().to_owned();
        match agent.catalogs().roles().text {
            _ if prose.is_empty() => {}
            Some(text) if !self.drew => {
                let properties = vec![(text.property.name.clone(), prose.into())];
                let root = Component { id: ROOT.into(), kind: text.component.name.clone(), properties };
                return self.message(&Message::CreateSurface(CreateSurface {
                    surface_id: "main".into(),
                    catalog_id: Some(text.catalog.id().into()),
                    components: vec![root.into()],
                    ..CreateSurface::default()
                }));
            }
            _ => eprintln!("{}", printable(&prose)),
        }
        Ok(())
    }
}
