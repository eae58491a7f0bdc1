use crate::run::{at, folder, weft};

const REPLY: &str = r#"Here is your bill.
<a2ui>
$/total = 1234.5
root = Column([title, total])
title = Text("**Bill**")
total = Text(formatCurrency($/total, "EUR"))
</a2ui>"#;

#[test]
fn a_reply_and_its_messages_read_the_same() {
    let messages = weft(&["compile"], REPLY).out;
    for input in
        [REPLY.into(), format!("[1] {REPLY}"), format!("\u{feff}\r\n{}", messages.replace('\n', "\r\n"))]
    {
        let screen = weft(&["render", "--as", "text", "--strict"], &input);
        assert_eq!((screen.code, screen.out.as_str()), (0, "Bill\n€1,234.50\n"), "{}", screen.err);
    }
}

#[test]
fn messages_in_a_fence_still_show() {
    let screen = weft(&["render"], &format!("```json\n{}```\n", weft(&["compile"], REPLY).out));
    assert_eq!((screen.code, screen.out.as_str()), (0, "Bill\n€1,234.50\n"));
    assert!(screen.err.contains("line 1"), "{}", screen.err);
}

#[test]
fn the_locale_is_an_option() {
    assert_eq!(weft(&["render", "--locale", "de_DE"], REPLY).out, "Bill\n1.234,50\u{a0}€\n");
    let wrong = weft(&["render", "--locale", "not a tag"], "");
    assert!(wrong.code == 2 && wrong.err.contains("language tag"), "{}", wrong.err);
}

#[test]
fn nothing_to_show_is_a_failure() {
    for input in ["", "{\"version\": ", "[]"] {
        let screen = weft(&["render"], input);
        assert!(
            screen.code == 1 && screen.out.is_empty() && screen.err.contains("nothing to show"),
            "{input}"
        );
    }
}

#[test]
fn text_is_not_saved_under_a_pictures_name() {
    let folder = folder(&[]);
    let refused = weft(&["render", "-o", &at(&folder, "bill.SVG")], REPLY);
    assert!(refused.code == 2 && refused.err.contains("cannot be saved as svg"), "{}", refused.err);
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}
