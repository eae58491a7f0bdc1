use std::collections::HashSet;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use weft_ui::{Catalogs, Message};
use weft_ui_agent::{Request, Scripted, Step};
use weft_ui_decide::{Ask, Error, Refusal, Screens};

use crate::support::{GRAMMAR, Given, answering, draw, extended, seen};

const SETTINGS: &str = "title: Alerts\nsubtitle: Choose what reaches you\nsettings: Sounds | on\n\
settings: Tone | Chime\nmore: Help |\nmore: Delete account |\n";

fn writing(reply: &str) -> Arc<Scripted> {
    Arc::new(Scripted::replies([reply]).paced(Duration::from_millis(1)))
}

#[tokio::test]
async fn the_tree_comes_first_and_the_words_follow() {
    let rows = [("Sounds", "switch"), ("Tone", "value"), ("Help", "nav"), ("Delete account", "nav")];
    let screens =
        answering(&[&[("archetype", "settings")], &rows[..]].concat(), 0.9).writer(writing(SETTINGS));
    let (messages, outcome) = draw(&screens, "alerts").await;
    assert_eq!(outcome, Ok(()));
    let first = serde_json::to_string(&messages[0]).unwrap();
    assert!(
        first.contains("group__row__0") && first.contains("Save") && !first.contains("Alerts"),
        "{first}"
    );
    let text = seen(&messages, &extended());
    assert!(["Alerts", "Sounds", "Chime", "Help"].iter().all(|it| text.contains(it)), "{text}");
    assert!(!text.contains("Placeholder"), "{text}");

    let kind = |id: &str| &messages.iter().flat_map(Message::components).find(|it| it.id == id).unwrap().kind;
    assert_eq!(kind("group__row__0"), "Switch");
    let all = serde_json::to_string(&messages).unwrap();
    assert!(all.contains(r#"{"label":"Sounds","value":true}"#), "{all}");
    assert!(all.contains("Modal"), "a destructive row asks first, whatever the decider says");
    assert_eq!(all.matches(r#""path":"/settings""#).count(), 1, "a later row must not undo what was typed");
}

#[tokio::test]
async fn without_a_writer_nothing_is_invented() {
    for archetype in GRAMMAR.questions()[0].names().filter(|name| *name != "other") {
        let (messages, _) = draw(&answering(&[("archetype", archetype)], 0.9), "my *own* [words](x)").await;
        let text = seen(&messages, &extended());
        assert_eq!(messages.len(), 1);
        assert!(text.contains("Placeholder content") && text.contains("My *own* [words](x)"), "{text}");
    }
}

#[tokio::test]
async fn a_writer_that_fails_leaves_a_whole_screen() {
    for (reply, works) in
        [("I cannot help with that.", false), ("<think>\ntitle: No\n</think>\n- **Title:** Half", true)]
    {
        let (messages, outcome) =
            draw(&answering(&[("archetype", "dashboard")], 0.9).writer(writing(reply)), "x").await;
        let text = seen(&messages, &extended());
        assert_eq!(matches!(outcome, Err(Error::Writer(_))), !works);
        assert!(text.contains("Placeholder content") && text.contains("Half") == works, "{text}");
    }
}

#[tokio::test]
async fn what_is_not_accepted_is_not_drawn() {
    let long = "word ".repeat(200);
    for (archetype, probability, request, refusal) in [
        ("form", 0.74, "x", Refusal::Unsure),
        ("form", f32::NAN, "x", Refusal::Unsure),
        ("other", 0.99, "x", Refusal::Outside),
        ("form", 0.99, " ", Refusal::Length),
        ("form", 0.99, &long, Refusal::Length),
    ] {
        let drawn = draw(&answering(&[("archetype", archetype)], probability), request).await;
        assert_eq!(drawn, (vec![], Err(Error::Refused(refusal))));
    }
}

/// Writes a random number of lines for each field that it is asked for, some of them wrong.
fn babbler(seed: u64) -> Arc<Scripted> {
    Arc::new(Scripted::new(move |request: &Request| {
        let mut random = fastrand::Rng::with_seed(seed);
        let Step::User(asked) = &*request.steps[0] else { panic!() };
        let mut reply = String::new();
        for (key, cells) in asked.lines().filter_map(|line| line.split_once(": <")) {
            for _ in 0..random.usize(..13) {
                let words = ["4", "4", "2.5", "on", "a, b", "", "${/x} **é**", "Delete it"];
                let cells: Vec<_> = cells.split('|').map(|_| words[random.usize(..words.len())]).collect();
                reply += &format!("{key}: {}\n", cells.join(" | "));
            }
        }
        Step::reply(reply)
    }))
}

#[tokio::test]
async fn every_combination_of_answers_is_a_valid_surface() {
    let asked: Vec<_> = GRAMMAR.questions().iter().filter(|question| !question.is_about_rows()).collect();
    let (random, mut distinct) = (Arc::new(Mutex::new(fastrand::Rng::with_seed(3))), HashSet::new());
    for number in 0..asked.iter().map(|question| question.options.len()).product() {
        let mut rest = number;
        let mut digit = |base| (rest % base, rest /= base).0;
        let picks: Vec<_> = asked.iter().map(|it| (it.name.clone(), digit(it.options.len()))).collect();
        let random = random.clone();
        let odds = move |ask: &Ask| {
            let (count, pick) =
                (ask.question.options.len(), picks.iter().find(|(name, _)| *name == ask.question.name));
            let pick = pick.map_or_else(|| random.lock().unwrap().usize(..count), |(_, pick)| *pick);
            (0..count).map(|option| f32::from(option == pick)).collect()
        };
        let screens = Screens::new(GRAMMAR.clone(), Arc::new(Given(odds)));
        let decision = screens.decide("x").await.unwrap();
        // Answers that no block of an archetype reads cannot change its screen.
        if !decision.accepted || !distinct.insert(format!("{:?}", screens.reasons(&decision))) {
            continue;
        }
        for catalogs in [extended(), Catalogs::default()] {
            let plain = screens.clone().shown_with(&catalogs).unwrap();
            let written = (0..3).map(|seed| plain.clone().writer(babbler(number as u64 + seed)));
            for screens in written.chain([plain.clone()]) {
                assert!(!seen(&draw(&screens, "x").await.0, &catalogs).trim().is_empty());
            }
        }
    }
    assert_eq!(distinct.len(), 31);
}

#[tokio::test]
async fn a_form_cannot_be_sent_while_a_field_fails_its_check() {
    let screens = answering(&[("archetype", "form"), ("Email", "email")], 0.9);
    let (messages, _) = draw(&screens, "a form with name and email").await;
    let checks = |id: &str| messages[0].components().iter().find(|it| it.id == id).unwrap().get("@checks");
    assert!(checks("submit").is_some() && checks("submit") == checks("fields__row__1"));
}
