//! The replies that the manual shows.

use weft_ui::{Catalogs, Format};

use crate::screen::compile_as;

#[test]
fn each_compiles_without_a_diagnostic() {
    for (page, format) in [
        ("README.md", Format::Outline),
        ("docs/outline.md", Format::Outline),
        ("docs/express.md", Format::Express),
    ] {
        let text = std::fs::read_to_string(format!("{}/../../{page}", env!("CARGO_MANIFEST_DIR"))).unwrap();
        let reply = text.split(&format!("```{format}\n")).nth(1).unwrap().split("```").next().unwrap();
        let screen = compile_as(format, &Catalogs::default(), reply);
        assert_eq!((screen.texts()[0].as_str(), &screen.diagnostics[..]), ("## Lunch", &[][..]), "{page}");
    }
}
