//! However a surface got to its state, its patches add up to what a fresh one shows.

use fastrand::Rng;

use super::*;

const IDS: [&str; 7] = ["root", "a", "b", "c", "d", "e", "f"];
const PATHS: [&str; 10] =
    ["/x", "/list", "/list/0/x", "/list/1", "/list/2/list", "/map/k", "/map", "x", "list", ""];

fn pick(random: &mut Rng, from: &[&'static str]) -> &'static str {
    from[random.usize(..from.len())]
}

fn some_value(random: &mut Rng, depth: u8) -> Value {
    match random.u8(..if depth == 0 { 3 } else { 7 }) {
        0 => Value::Null,
        1 => random.u8(..3).into(),
        2 => pick(random, &["", "one", "two"]).into(),
        3 | 4 => (0..random.u8(..4)).map(|_| some_value(random, depth - 1)).collect(),
        _ => json!({"x": some_value(random, 0), "list": some_value(random, depth - 1)}),
    }
}

fn some_component(random: &mut Rng) -> Value {
    let (id, child, path) = (pick(random, &IDS), pick(random, &IDS), pick(random, &PATHS));
    let children: Value = (0..random.u8(..5)).map(|_| pick(random, &IDS)).collect();
    let component = match random.u8(..10) {
        0 => text(id, bind(path)),
        1 => text(id, call("formatString", json!({"value": format!("${{{path}}} ${{@index()}}")}))),
        2 => with(
            field(id, path),
            "@checks",
            json!([{"condition": call("required", json!({"value": bind(path)}))}]),
        ),
        3 => json!({"id": id, "component": "Card", "child": child}),
        4 => json!({"id": id, "component": "Tabs", "tabs": [{"title": bind(path), "child": child}]}),
        5 => json!({"id": id, "component": "Row", "children": children}),
        6 | 7 => column(id, repeat(child, path)),
        _ => column(id, children),
    };
    if random.bool() { with(component, "weight", random.u8(1..3).into()) } else { component }
}

#[test]
fn replayed_patches_equal_a_fresh_render() {
    for seed in 0..std::env::var("WEFT_SEEDS").map_or(150, |seeds| seeds.parse().unwrap()) {
        let random = &mut Rng::with_seed(seed);
        let mut screen = Screen::new(json!([]), json!({"list": [{"x": 1, "list": [{}]}, {"x": 2}]}));
        for step in 0..25 {
            let batch: Vec<_> = (0..random.u8(1..5))
                .map(|_| match random.bool() {
                    true => components((0..random.u8(1..4)).map(|_| some_component(random)).collect()),
                    false => data(pick(random, &PATHS), some_value(random, 3)),
                })
                .collect();
            screen.apply(batch);
            screen.tree();
            if random.u8(..3) == 0 {
                let mut fresh = Screen::empty(Catalogs::default(), "en");
                fresh.apply([screen.surface().snapshot()]);
                fresh.run(Surfaces::settle);
                screen.run(Surfaces::settle);
                assert_eq!(screen.tree(), fresh.tree(), "seed {seed}, step {step}");
            }
        }
    }
}
