//! The official examples, and the shared cases of faults that other renderers have.

use super::*;
use crate::shared;

#[test]
fn every_official_example_renders_without_a_diagnostic() {
    let Some(folder) = shared::path("a2ui/schemas/v1_0/catalogs/basic/examples") else { return };
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let example: Value = serde_json::from_str(&std::fs::read_to_string(&path).unwrap()).unwrap();
        let mut screen = Screen::empty(Catalogs::default(), "en");
        for message in example["messages"].as_array().unwrap() {
            assert_eq!(screen.apply([serde_json::from_value(message.clone()).unwrap()]).diagnostics, [], "{path:?}");
        }
        assert_eq!(screen.run(Surfaces::settle).diagnostics, [], "{path:?}");
        assert!(screen.tree().is_object() && !screen.text().trim().is_empty(), "{path:?}");
    }
}
