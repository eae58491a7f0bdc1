//! `weft decide`

use std::io::{self, BufRead};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail};
use weft_ui::Message;
use weft_ui::dialect::Writer;
use weft_ui_decide::{Decision, Error, Grammar, OTHER, Output, Score, Screens};

use super::ask::answer;
use crate::input::Input;
use crate::report::{Report, printable};
use crate::settings::{AgentArgs, File, run_async};
use crate::wire::WireArgs;

const SURFACE: &str = "main";

#[derive(clap::Args)]
pub struct Args {
    /// The request; standard input when it is `-`, or absent without --data
    text: Option<String>,
    /// Only decide: one request a line in, one {"archetype", "probability", "accepted"} a line out
    #[arg(long, group = "mode")]
    json: bool,
    /// Lay this JSON out by its shape, and bind the screen to it
    #[arg(long, value_name = "FILE", group = "mode")]
    data: Option<PathBuf>,
    /// Score the grammar and the decider on a Markdown file of labelled examples
    #[arg(long, value_name = "FILE", group = "mode", conflicts_with = "text")]
    score: Option<PathBuf>,
    /// Print the built-in grammar, to start your own from
    #[arg(long, group = "mode", conflicts_with = "text")]
    print_screens: bool,
    #[command(flatten)]
    wire: WireArgs,
    #[command(flatten)]
    agent: AgentArgs,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    run_async("warn,genai=off,rmcp=off", async {
        let file = args.agent.file()?;
        let mut report = Report::new("decide".into());
        match args.perform(&file, &mut report).await {
            Ok(Some(code)) => Ok(code),
            Ok(None) => report.finish(false),
            // The call was right, but gave no usable result.
            Err(error)
                if matches!(
                    error.downcast_ref(),
                    Some(Error::Decider(_) | Error::Refused(_) | Error::Writer(_) | Error::Data(_))
                ) =>
            {
                eprintln!("weft: {}", printable(&format!("{error:#}")));
                Ok(ExitCode::FAILURE)
            }
            Err(error) => Err(error),
        }
    })
}

impl Args {
    /// Gives an exit code when the request went to the generating model, which reports by itself.
    async fn perform(&self, file: &File, report: &mut Report) -> anyhow::Result<Option<ExitCode>> {
        if self.print_screens {
            report.text(Grammar::BUILT_IN)?;
            return Ok(None);
        }
        let screens = self.agent.screens(file)?;
        let writer = self.wire.writer(&self.agent.catalogs(file)?);
        match (&self.score, &self.data) {
            _ if self.json => self.decide_lines(&screens, report).await?,
            (Some(path), _) => {
                let input = Input::from(path.clone());
                announce(&screens);
                let scores = screens
                    .score(&input.text()?)
                    .await
                    .with_context(|| format!("cannot score {}", input.name()))?;
                scores.iter().try_for_each(|score| report.text(&printable(&summary(score))))?;
            }
            (_, Some(path)) => self.lay_out(path, &screens, Sink { report, writer }).await?,
            _ => {
                let request = self.request()?;
                let decision = explained(&screens, &request).await;
                if !decision.as_ref().is_ok_and(|it| it.accepted) && self.agent.model(file)?.is_some() {
                    decision
                        .err()
                        .into_iter()
                        .for_each(|error| eprintln!("{}", printable(&error.to_string())));
                    eprintln!("The request goes to the model.");
                    return answer(self.agent.agent(file).await?, &request, self.wire.wire, false)
                        .await
                        .map(Some);
                }
                draw(&screens, &request, &decision?, Sink { report, writer }).await?;
            }
        }
        Ok(None)
    }

    fn argument(&self) -> Option<&str> {
        self.text.as_deref().filter(|text| *text != "-")
    }

    fn request(&self) -> anyhow::Result<String> {
        let request =
            self.argument().map_or_else(|| Input::from(PathBuf::from("-")).text(), |text| Ok(text.into()))?;
        if request.trim().is_empty() {
            bail!("there is no request; try: weft decide \"a form with name, email and message\"");
        }
        Ok(request)
    }

    async fn decide_lines(&self, screens: &Screens, report: &mut Report) -> anyhow::Result<()> {
        let input: Box<dyn BufRead> = match self.argument() {
            Some(text) => Box::new(text.as_bytes()),
            None => Box::new(io::stdin().lock()),
        };
        announce(screens);
        for (number, line) in (1..).zip(input.lines()) {
            let line = line.with_context(|| format!("cannot read line {number}"))?;
            let line = line.trim_start_matches('\u{feff}').trim();
            if !line.is_empty() {
                report.json(&screens.decide(line).await?)?;
                report.flush()?;
            }
        }
        Ok(())
    }

    /// A request that comes with data only chooses among templates, so one that is refused costs nothing.
    async fn lay_out(&self, path: &Path, screens: &Screens, mut sink: Sink<'_>) -> anyhow::Result<()> {
        let input = Input::from(path.to_owned());
        let data = serde_json::from_str(&input.text()?)
            .map_err(|error| Error::Data(format!("{} is not JSON: {error}", input.name())))?;
        let decision = match self.text {
            Some(_) => Some(explained(screens, &self.request()?).await?).filter(|decision| decision.accepted),
            None => None,
        };
        let archetype = decision.as_ref().map_or(OTHER, |decision| &decision.archetype);
        Ok(sink.send(&Message::CreateSurface(screens.lay_out(data, archetype, SURFACE)?))?)
    }
}

struct Sink<'a> {
    report: &'a mut Report,
    writer: Writer,
}

impl Sink<'_> {
    fn send(&mut self, message: &Message) -> io::Result<()> {
        self.report.message(&mut self.writer, message)?;
        self.report.flush()
    }
}

fn announce(screens: &Screens) {
    screens.decider().delay().into_iter().for_each(|delay| eprintln!("{delay}"));
}

async fn explained(screens: &Screens, request: &str) -> Result<Decision, Error> {
    announce(screens);
    let decision = screens.decide(request).await?;
    screens.reasons(&decision).iter().for_each(|answer| eprintln!("{answer}"));
    Ok(decision)
}

async fn draw(
    screens: &Screens,
    request: &str,
    decision: &Decision,
    mut sink: Sink<'_>,
) -> anyhow::Result<()> {
    let (sender, mut outputs) = tokio::sync::mpsc::unbounded_channel();
    let drawing = screens.draw(request, decision, SURFACE, move |output| drop(sender.send(output)));
    let printing = async {
        while let Some(output) = outputs.recv().await {
            match output {
                Output::Message(message) => sink.send(&message)?,
                Output::Answer(answer) => eprintln!("{}", printable(&answer.to_string())),
            }
        }
        io::Result::Ok(())
    };
    let (drawn, printed) = tokio::join!(drawing, printing);
    printed?;
    drawn.map_err(|error| match error {
        Error::Refused(_) => anyhow::Error::from(error)
            .context("no screen was chosen, and there is no --model to generate one"),
        other => other.into(),
    })
}

fn summary(score: &Score) -> String {
    let mut lines = vec![score.question.clone()];
    let mut shares = vec![("right", score.right, score.examples)];
    if score.question == weft_ui_decide::ARCHETYPE {
        shares.extend([
            ("accepted", score.accepted, score.examples),
            ("right when accepted", score.accepted_right, score.accepted),
            ("other, refused", score.refused, score.outside),
        ]);
    }
    for (name, part, whole) in shares.into_iter().filter(|(_, _, whole)| *whole > 0) {
        lines.push(format!("  {name:<20} {:5.1}%  {part} of {whole}", part as f64 * 100.0 / whole as f64));
    }
    if score.seen > 0 {
        lines.push(format!(
            "  {} of these are the grammar's own examples, which flatters the score",
            score.seen
        ));
    }
    lines.extend(score.misses.iter().map(|miss| {
        let fate = if miss.accepted { "taken as" } else { "refused as" };
        format!("  line {}: {} {fate} {}: {}", miss.line, miss.expected, miss.answer, miss.text)
    }));
    lines.join("\n") + "\n"
}
