use crate::run::{at, folder, weft};

const TIDE: &str = "\u{feff}Tide(time) - High water\r---\rCard\r $time\r";

#[test]
fn a_folder_of_macros_has_extensions_in_any_case_and_no_hidden_files() {
    let folder = folder(&[("Tide.OUTLINE", TIDE), ("._Tide.outline", "\0"), ("notes.txt", "Mine")]);
    let macros = at(&folder, "");
    assert_eq!(weft(&["render", "--strict", "--macro", &macros], r#"root = Tide("six")"#).out, "│ six\n");
    assert!(weft(&["grammar", "--macro", &macros], "").out.contains("Tide"));
}

#[test]
fn config_gives_the_agents_format_catalogs_and_macros() {
    let settings = r#"
        catalogs = ["basic", "boats.json"]
        macros = [{ path = "tide.outline" }, { path = "price.a2ui", url = "${NEVER_READ}" }]"#;
    let folder = folder(&[
        ("weft.toml", settings),
        ("boats.json", r#"{"catalogId": "boats", "components": {"Berth": {}}}"#),
        ("tide.outline", TIDE),
        ("price.a2ui", "Price(berth) - A night's price\n---\nroot = Text($/euros)"),
    ]);
    let config = at(&folder, "weft.toml");
    let prompt = weft(&["prompt", "--config", &config], "").out;
    for expected in ["<ui>", "\nBerth", "\nTide time - High water", "\nPrice berth"] {
        assert!(prompt.contains(expected), "{expected} is not in {prompt}");
    }
    let screen = weft(&["render", "--config", &config], "Tide \"six\"\nPrice \"A1\"");
    assert!(screen.code == 0 && screen.out.starts_with("│ six\n"), "{}", screen.out);
    assert!(screen.err.contains("macro Price: only `weft serve` and `weft ask`"), "{}", screen.err);
    assert!(weft(&["prompt", "--config", &config, "--format", "express"], "").out.contains("<a2ui>"));
}

#[test]
fn an_example_that_would_teach_a_mistake_is_refused() {
    let good = weft(&["compile"], r#"root = Text("High tide", "caption")"#).out;
    let folder = folder(&[("good", &good), ("wrong", &good.replace("caption", "tiny")), ("empty", "\n")]);
    let [good, wrong, empty] =
        ["good", "wrong", "empty"].map(|name| weft(&["prompt", "--example", &at(&folder, name)], ""));
    assert!(good.out.contains(r#"Text("High tide", "caption")"#), "{}", good.err);
    assert!(wrong.code == 2 && wrong.err.contains("`tiny`"), "{}", wrong.err);
    assert!(empty.code == 2 && empty.err.contains("no messages"), "{}", empty.err);
}

#[test]
fn every_chunking_of_a_long_input_ends_the_same() {
    let rows: String = (0..3000).map(|row| format!(" Berth número {row} on the long quay\n")).collect();
    let folder = folder(&[("reply", &format!("<ui>\nList for $rows $name\n$rows name\n{rows}</ui>"))]);
    let compile = |more: &[&str]| weft(&[&["compile", &at(&folder, "reply")], more].concat(), "").out;
    let screen = |messages: String| weft(&["render"], &messages).out;
    assert_eq!(compile(&[]).lines().count(), 1);
    let whole = screen(compile(&[]));
    assert_eq!(whole.lines().count(), 3000);
    assert_eq!(screen(compile(&["--chunk", "9999"])), whole);
}

#[test]
fn a_forgotten_catalog_is_named_once() {
    let notes = |options: &[&str], reply: &str| {
        let err = weft(&[&["compile"], options].concat(), reply).err;
        err.lines().filter(|line| line.starts_with("  note:")).map(String::from).collect::<Vec<_>>()
    };
    let figures = "<ui>Stat \"Berths\" 12\nBadge \"Open\"</ui>";
    assert!(matches!(&notes(&[], figures)[..], [note] if note.contains("--catalog extended")));
    let own = folder(&[("own.json", r#"{"catalogId": "own", "components": {"Tide": {"properties": {}}}}"#)]);
    let alone = notes(&["--catalog", &at(&own, "own.json")], "<ui>Card Tide</ui>");
    assert!(matches!(&alone[..], [note] if note.contains("--catalog basic")), "{alone:?}");
    assert_eq!(notes(&[], "<ui>Hologram</ui>"), [""; 0]);
}
