//! The real encoder. Its test downloads it, and is skipped when `WEFT_OFFLINE` is set.

use std::sync::Arc;

use weft_ui_decide::{Decider, Embedded, Error, Refusal, Screens, Weights};

use crate::support::GRAMMAR;

fn screens(weights: Weights) -> Screens {
    Screens::new(GRAMMAR.clone(), Arc::new(Embedded::new(GRAMMAR.clone(), weights)))
}

#[tokio::test]
async fn the_encoder_keeps_its_accuracy_on_the_development_set() {
    if std::env::var_os("WEFT_OFFLINE").is_some() {
        return eprintln!("skipped: WEFT_OFFLINE is set");
    }
    let screens = screens(Weights::English);
    let examples =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../bench/decisions/development.md"));
    let scores = screens.score(&examples.unwrap()).await.unwrap();
    let at_least = |percent, part: usize, whole: usize| assert!(part * 100 >= whole * percent, "{scores:#?}");
    at_least(90, scores[0].right, scores[0].examples);
    at_least(75, scores[0].accepted, scores[0].examples);
    at_least(96, scores[0].accepted_right, scores[0].accepted);
    at_least(90, scores[0].refused, scores[0].outside);
    at_least(85, scores[1].right, scores[1].examples);
    for request in [
        "显示销售仪表板",
        "настройки уведомлений",
        "ein Dashboard für unsere Verkäufe",
        "formulaire de contact pour mon site",
    ] {
        assert_eq!(screens.decide(request).await.unwrap().refusal, Some(Refusal::Language), "{request}");
    }
    assert_eq!(Embedded::new(GRAMMAR.clone(), Weights::English).delay(), None, "the heads are cached");
}

#[tokio::test]
async fn a_folder_that_is_no_encoder_is_named() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("config.json"), "{}").unwrap();
    let Err(Error::Decider(message)) = screens(Weights::Folder(folder.path().into())).decide("a form").await
    else {
        panic!()
    };
    assert!(
        message.contains("config.json") && message.contains(&folder.path().display().to_string()),
        "{message}"
    );
}
