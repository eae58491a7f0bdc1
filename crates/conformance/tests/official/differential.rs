//! Mutated messages must get the same verdict from Weft as from the jsonschema crate with the official schemas.

use fastrand::Rng;
use serde_json::{Value, json};
use weft_ui::dialect::Wire;
use weft_ui::validate::{Options, Validator};
use weft_ui::{Catalog, Catalogs};
use weft_ui_conformance::{Official, items};

/// Set `WEFT_MUTATIONS` for a longer run.
fn rounds() -> usize {
    std::env::var("WEFT_MUTATIONS").map_or(12_000, |count| count.parse().unwrap())
}

/// Every key and value of the seeds, and some awkward ones.
struct Parts {
    keys: Vec<String>,
    values: Vec<Value>,
    awkward: Vec<Value>,
}

impl Parts {
    fn of(seeds: &[Value]) -> Self {
        let awkward = json!([
            null, true, 0, -1, 1.0, 2.5, 1e30, "", "x", "Surface", "@index", "2027-02-29", "2028-02-29", "09:30:00Z",
            "24:00:00Z", "2027-01-01T10:00:00+01:00", "2027-01-01T10:00:00", "a b", "mailto:a@b.c", [], {}, [[]], [null],
            ["a", "a"], {"@path": "/a"}, {"@path": 1}, {"@@path": 1}, {"@": 1}, {"@call": "@index"},
            {"@call": "@index", "args": {"offset": 1}}, {"componentId": "a", "path": "/b"}, {"extensions": {"é_1": 1}},
        ]);
        let keys = [
            "@catalogId",
            "@metadata",
            "@accessibility",
            "@checks",
            "checks",
            "path",
            "live",
            "hidden",
            "@x",
            "1",
        ];
        let mut parts =
            Self { keys: keys.map(Into::into).into(), values: Vec::new(), awkward: items(&awkward).into() };
        let mut queue: Vec<_> = seeds.iter().collect();
        while let Some(value) = queue.pop() {
            queue.extend(items(value));
            for (key, inner) in value.as_object().into_iter().flatten() {
                parts.keys.push(key.clone());
                queue.push(inner);
            }
            parts.values.push(value.clone());
        }
        parts.keys.sort();
        parts.keys.dedup();
        parts
    }

    fn mutate(&self, rng: &mut Rng, value: &mut Value) {
        let pool = if rng.bool() { &self.awkward } else { &self.values };
        let (other, key) = (rng.choice(pool).unwrap().clone(), rng.choice(&self.keys).unwrap().clone());
        match (rng.u8(..16), value) {
            (4.., Value::Object(fields)) if !fields.is_empty() => {
                // The larger a branch, the likelier, or most mutations would hit `version`.
                let sizes: Vec<_> = fields.values().map(|inner| inner.to_string().len().min(200)).collect();
                let mut left = rng.usize(..sizes.iter().sum::<usize>());
                let at =
                    sizes.iter().position(|size| left.checked_sub(*size).map(|rest| left = rest).is_none());
                self.mutate(rng, fields.values_mut().nth(at.unwrap()).unwrap());
            }
            (3.., Value::Array(items)) if !items.is_empty() => {
                let at = rng.usize(..items.len());
                self.mutate(rng, &mut items[at]);
            }
            (0 | 1, Value::Object(fields)) => drop(fields.insert(key, other)),
            (2, Value::Object(fields)) if !fields.is_empty() => {
                fields.shift_remove(&rng.choice(fields.keys()).unwrap().clone());
            }
            (0 | 1, Value::Array(items)) => items.push(other),
            (_, value) => *value = other,
        }
    }
}

fn assert_agreement(official: &Official, document: &Value, catalogs: &Catalogs, seeds: &[Value]) {
    let schemas = ["agent_to_renderer.json", "renderer_to_agent.json"]
        .map(|file| official.schema("v1_0", file, document));
    let (parts, mut rng, mut valid) = (Parts::of(seeds), Rng::with_seed(3), 0);
    let mut disagreements = Vec::new();
    for _ in 0..rounds() {
        let mut message = rng.choice(seeds).unwrap().clone();
        (0..rng.u8(1..=2)).for_each(|_| parts.mutate(&mut rng, &mut message));
        let expected = schemas.iter().any(|schema| schema.is_valid(&message));
        let faults =
            Validator::new(catalogs, Options { schema_only: true, wire: Some(Wire::V1_0), sender: None })
                .check(&message);
        assert!(
            faults.iter().all(|fault| !fault.hint.is_empty() && message.pointer(&fault.path).is_some()),
            "{message}: {faults:?}"
        );
        if expected != faults.is_empty() {
            disagreements.push(format!("{message}: {:?}", faults.first()));
        }
        valid += usize::from(expected);
    }
    assert!(
        disagreements.is_empty(),
        "{}: {}",
        disagreements.len(),
        disagreements[..disagreements.len().min(12)].join("\n")
    );
    assert!(valid > rounds() / 40, "{valid} valid is too one-sided to tell much");
}

fn update(component: &Value) -> Value {
    json!({"version": "1.0", "updateComponents": {"surfaceId": "s", "components": [component]}})
}

#[test]
fn with_the_basic_catalog() {
    let Some(official) = Official::find() else { return };
    let mut seeds = Vec::new();
    for path in official.files("schema-cases-1.0/cases") {
        seeds.extend(items(&official.json(&path)["tests"]).iter().map(|case| case["data"].clone()));
    }
    let mut shapes = std::collections::HashSet::new();
    for message in official.examples("v1_0", "basic").into_iter().flat_map(|(_, messages)| messages) {
        let shape = |component: &Value| {
            let keys =
                component.as_object().unwrap().iter().map(|(key, value)| format!("{key}{}", value["@call"]));
            format!("{}{}", component["component"], keys.collect::<String>())
        };
        let components = items(&message["updateComponents"]["components"]).iter();
        seeds.extend(components.filter(|component| shapes.insert(shape(component))).map(update));
    }
    assert_agreement(&official, &official.basic("v1_0"), &Catalogs::default(), &seeds);
}

#[test]
fn with_a_catalog_that_uses_the_rest_of_json_schema() {
    let Some(official) = Official::find() else { return };
    let catalog = Catalog::from_json(include_str!("harbour.json")).unwrap();
    let tide = |args| json!({"condition": {"@call": "tide", "args": args}});
    let components = json!([
        {"id": "a", "component": "Berth", "name": "North", "kind": "quay", "length": 12.5, "@checks": [tide(json!({"now": true}))]},
        {"id": "b", "component": "Berth", "name": {"@path": "/n"}, "kind": "buoy", "depth": 4, "action": "moor",
         "@accessibility": {"label": "Buoy"}, "@checks": [tide(json!({"at": "2027-03-01T06:00:00Z"}))]},
        {"id": "c", "component": "Chart", "name": "Bay", "centre": [54.1, -4.5], "tags": ["sea", "old"], "legend": ["a"],
         "marks": ["rock", {"light": true}, {"name": "Reef", "around": ["bar", {"light": false}]}],
         "notes": {"on1": "2027-03-01", "by": "pilot"}},
    ]);
    let seeds: Vec<_> = items(&components).iter().map(update).collect();
    assert_agreement(&official, &catalog.document().clone(), &Catalogs::new([catalog]), &seeds);
}
