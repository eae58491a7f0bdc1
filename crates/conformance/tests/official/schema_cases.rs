use weft_ui::validate::{Options, Sender, check_text};
use weft_ui::{Catalog, Catalogs};
use weft_ui_conformance::{Official, items};

#[test]
fn all_153_schema_cases_get_the_official_verdict() {
    let Some(official) = Official::find() else { return };
    let mut count = 0;
    for path in official.files("schema-cases-1.0/cases") {
        let suite = official.json(&path);
        let catalogs = suite["catalog"].as_str().map_or_else(Catalogs::default, |name| {
            Catalogs::new([Catalog::from_json(&official.text(&format!("schema-cases-1.0/{name}"))).unwrap()])
        });
        let sender = match suite["schema"].as_str() {
            Some("renderer_to_agent.json") => Some(Sender::Renderer),
            _ => Some(Sender::Agent),
        };
        for case in items(&suite["tests"]) {
            let verdict = check_text(
                &case["data"].to_string(),
                &catalogs,
                Options { schema_only: true, wire: None, sender },
            );
            assert_eq!(case["valid"], verdict.faults() == 0, "{path}: {}: {verdict:?}", case["description"]);
            count += 1;
        }
    }
    assert_eq!(count, 153);
}
