use std::sync::{Arc, LazyLock};

use futures::future::BoxFuture;
use weft_ui::locale::Icu;
use weft_ui::validate::{Options, check_text};
use weft_ui::{Catalog, Catalogs, Message, Surfaces};
use weft_ui_decide::{Ask, Decider, Error, Grammar, Output, Screens};

pub static GRAMMAR: LazyLock<Arc<Grammar>> = LazyLock::new(|| Grammar::built_in().unwrap().into());

pub fn extended() -> Catalogs {
    Catalogs::new([Catalog::extended()])
}

/// A decider that gives what a function says.
pub struct Given<F>(pub F);

impl<F: Fn(&Ask) -> Vec<f32> + Send + Sync> Decider for Given<F> {
    fn name(&self) -> &str {
        "given"
    }

    fn decide<'a>(&'a self, _: &'a str, asks: &'a [Ask<'a>]) -> BoxFuture<'a, Result<Vec<Vec<f32>>, Error>> {
        Box::pin(async { Ok(asks.iter().map(&self.0).collect()) })
    }
}

/// Screens whose decider gives these answers, each to a question or a row, and no others.
pub fn answering(answers: &[(&str, &str)], probability: f32) -> Screens {
    let answers: Vec<_> =
        answers.iter().map(|(asked, answer)| (asked.to_string(), answer.to_string())).collect();
    let odds = move |ask: &Ask| {
        let answer = answers.iter().find(|(asked, _)| asked == ask.row.unwrap_or(&ask.question.name));
        let odds = |(_, answer): &(_, String)| {
            ask.question.names().map(|it| f32::from(it == answer) * probability).collect()
        };
        answer.map(odds).unwrap_or_default()
    };
    Screens::new(GRAMMAR.clone(), Arc::new(Given(odds)))
}

pub async fn draw(screens: &Screens, request: &str) -> (Vec<Message>, Result<(), Error>) {
    let (decision, mut messages) = (screens.decide(request).await.unwrap(), Vec::new());
    let keep = |output| {
        if let Output::Message(message) = output {
            messages.push(message);
        }
    };
    let outcome = screens.draw(request, &decision, "main", keep).await;
    (messages, outcome)
}

/// What the user reads, once the strict validator has found nothing to say.
pub fn seen(messages: &[Message], catalogs: &Catalogs) -> String {
    let text = serde_json::to_string(messages).unwrap();
    assert_eq!(check_text(&text, catalogs, Options::default()).diagnostics, [], "{text}");
    let mut surfaces = Surfaces::new(catalogs.clone(), Icu::default());
    surfaces.apply(messages);
    surfaces.get("main").unwrap().to_text()
}
