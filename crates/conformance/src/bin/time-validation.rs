//! Times validation of the official 1.0 examples, for `bench/validation.py`. Prints microseconds a pass as JSON.

use std::hint::black_box;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use weft_ui::Catalogs;
use weft_ui::validate::{Options, Validator, check_text};
use weft_ui_conformance::Official;

fn main() {
    let Some(official) = Official::find() else { return };
    let examples: Vec<_> =
        official.examples("v1_0", "basic").into_iter().map(|(_, messages)| messages).collect();
    let texts: Vec<_> = examples.iter().map(|messages| json!(messages).to_string()).collect();
    let schema = official.schema("v1_0", "agent_to_renderer.json", &official.basic("v1_0"));
    let catalogs = Catalogs::default();
    let weft = |schema_only| {
        examples.iter().all(|messages| {
            let mut validator = Validator::new(&catalogs, Options { schema_only, wire: None, sender: None });
            messages.iter().all(|message| validator.check(message).is_empty())
                && validator.finish().is_empty()
        })
    };
    let passes: [(&str, &dyn Fn() -> bool); 5] = [
        ("weft schemas", &|| weft(true)),
        ("weft whole", &|| weft(false)),
        ("weft text", &|| {
            texts.iter().all(|text| check_text(text, &catalogs, Options::default()).faults() == 0)
        }),
        ("jsonschema is_valid", &|| examples.iter().flatten().all(|message| schema.is_valid(message))),
        ("jsonschema iter_errors", &|| {
            examples.iter().flatten().all(|message| schema.iter_errors(message).count() == 0)
        }),
    ];
    // Taking turns, and each one's best, keeps other work on the machine out of the ratios.
    let mut best = [Duration::MAX; 5];
    for _ in 0..200 {
        for ((name, pass), best) in passes.iter().zip(&mut best) {
            let start = Instant::now();
            assert!(black_box(pass()), "{name} refuses an official example");
            *best = start.elapsed().min(*best);
        }
    }
    let times = passes.iter().zip(best).map(|((name, _), best)| (*name, best.as_secs_f64() * 1e6));
    println!("{}", times.collect::<Value>());
}
