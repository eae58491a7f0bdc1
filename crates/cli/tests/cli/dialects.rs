use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::run::{command, weft};

const CREATE: &str = r#"{"version":"1.0","createSurface":{"surfaceId":"s","catalogId":"https://a2ui.org/specification/v1_0/catalogs/basic/catalog.json"}}"#;
const FIELD: &str = r#"{"version":"1.0","updateComponents":{"surfaceId":"s","components":[{"id":"root","component":"TextField","label":"Boat","value":"","placeholder":"Tern"}]}}"#;

#[test]
fn validate_names_the_line_and_fails_on_a_fault_or_on_nothing() {
    assert_eq!(
        weft(&["validate"], &format!("\u{feff}{CREATE}\r\n\r\n{FIELD}\r\n")).out,
        "valid: 2 messages\n"
    );
    let alone = weft(&["validate", "--json"], &format!("\n{FIELD}"));
    assert_eq!(
        (alone.code, &alone.json_lines()[0]["code"], &alone.json_lines()[0]["line"]),
        (1, &json!("unknown-surface"), &json!(2))
    );
    assert_eq!(weft(&["validate", "--schema-only"], FIELD).code, 0);
    assert_eq!(weft(&["validate", "--schema-only", "--only-components", "Text,Row"], FIELD).code, 1);
    assert_eq!(weft(&["validate", "--wire", "0.9"], CREATE).code, 1);
    assert_eq!(weft(&["validate"], "").code, 1);
}

#[test]
fn validate_calls_a_catalog_a_catalog() {
    let catalog = r#"{"catalogId": "urn:tides", "components": {"Tide": {
        "type": "object", "properties": {"component": {"const": "Tide"}}, "required": ["component"]}}}"#;
    assert_eq!(weft(&["validate"], catalog).out, "valid: a catalog of 1 component and 0 functions\n");
    assert_eq!(weft(&["validate"], r#"{"catalogId": "urn:tides", "title": 7}"#).out, "invalid: 1 fault\n");
    assert_eq!(weft(&["validate", "--schema-only"], CREATE).out, "valid: 1 message\n");
}

#[test]
fn convert_reports_losses_and_broken_lines_and_goes_on() {
    let click = r#"{"userAction":{"name":"go","surfaceId":"s","sourceComponentId":"b","timestamp":"t","context":{}}}"#;
    let input = format!("{CREATE}\nnonsense\n{{\"version\":\n{FIELD}\n{click}\n");
    let converted = weft(&["convert", "--wire", "0.9"], &input);
    let keys = converted
        .json_lines()
        .into_iter()
        .map(|line| line.as_object().unwrap().keys().nth(1).unwrap().clone());
    assert_eq!(
        (converted.code, keys.collect::<Vec<_>>().join(" ")),
        (0, "createSurface updateComponents action".into())
    );
    for expected in [
        "line 2, column 2: fault",
        "line 3, column 1: fault",
        "line 4, column 1: warning: A2UI 0.9 has no `placeholder`",
    ] {
        assert!(converted.err.contains(expected), "{}", converted.err);
    }
    assert_eq!(weft(&["convert", "--wire", "0.9", "--strict"], &format!("{CREATE}\n{FIELD}")).code, 1);
    let blank = weft(&["convert"], "\r\n\n");
    assert!(blank.code == 1 && blank.err.contains("there are no messages"), "{}", blank.err);
    assert_eq!(weft(&["convert", "--wire", "0.7"], "").code, 2);
}

#[test]
fn only_a_catalog_that_is_not_built_in_must_be_named() {
    let reply = "<ui>\nStat \"Berths\" $free\n$free=12\n</ui>";
    let messages = weft(&["compile", "--catalog", "extended"], reply).out;
    for command in [["decompile", "--format", "outline"], ["convert", "--wire", "0.8"]] {
        let told = weft(&[&command[..], &["--catalog", "extended"]].concat(), &messages).out;
        assert!(told.contains("Stat"), "{told}");
        assert_eq!(weft(&command, &messages).out, told);
        let unknown = weft(&command, &messages.replace("urn:weft-ui", "urn:harbour"));
        assert!(unknown.err.contains("there is no catalog `urn:harbour"), "{}", unknown.err);
    }
}

#[test]
fn convert_answers_a_line_before_its_input_ends() {
    let mut child = command(&["convert", "--wire", "v1.0"]).spawn().unwrap();
    writeln!(child.stdin.as_mut().unwrap(), "{CREATE}").unwrap();
    let first = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    assert_eq!(first, CREATE.replacen("1.0", "v1.0", 1));
    assert!(child.wait().unwrap().success());
}

#[test]
fn every_official_example_renders_and_reads_the_same_after_0_9() {
    let Some(shared) = std::env::var_os("WEFT_SHARED") else {
        return eprintln!("skipped: WEFT_SHARED is not set");
    };
    let schemas = PathBuf::from(shared).join("a2ui/schemas");
    let read = |path: PathBuf| std::fs::read_to_string(path).unwrap();
    let mut grid: Value =
        serde_json::from_str(&read(schemas.join("v0_9/catalogs/basic/catalog.json"))).unwrap();
    let common = |name: &str| json!({"$ref": format!("common_types.json#/$defs/{name}")});
    grid["components"]["CustomGrid"] =
        json!({"properties": {"title": {}, "description": {}, "children": common("ChildList")}});
    grid["components"]["CustomSlider"] =
        json!({"properties": {"label": {}, "value": common("DynamicNumber"), "min": {}, "max": {}}});
    let own = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&own, grid.to_string()).unwrap();

    let mut count = 0;
    for folder in
        ["v1_0/catalogs/basic", "v0_9/catalogs/basic", "v0_9/catalogs/minimal"].map(|name| schemas.join(name))
    {
        for path in std::fs::read_dir(folder.join("examples")).unwrap().map(|entry| entry.unwrap().path()) {
            let catalog = match () {
                _ if path.ends_with("native-grid.json") => own.path().into(),
                _ if folder.ends_with("minimal") => folder.join("catalog.json"),
                _ => "basic".into(),
            };
            let (example, catalog) = (read(path.clone()), catalog.to_str().unwrap());
            let screen = weft(&["render", "--as", "text", "--catalog", catalog], &example);
            assert!(screen.code == 0 && !screen.err.contains("fault"), "{}: {}", path.display(), screen.err);
            let converted = weft(&["convert", "--wire", "0.9", "--catalog", catalog], &example).out;
            assert_eq!(
                weft(&["render", "--catalog", catalog], &converted).out,
                screen.out,
                "{}",
                path.display()
            );
            count += 1;
        }
    }
    assert_eq!(count, 43 + 51);
}
