//! Properties of streaming, which hold for every format.

use weft_ui::{Catalogs, Compiler, Event, Format};

use crate::screen::{Screen, stream};

const SAMPLE: &str = r###"Here you go — naïve 🍵.
<a2ui>
surface("main")
$/guest = {name: "Ana", tags: ["a", "b"]}
root = Card(Column([title, Text("A sentence that is long enough to grow — 招牌写着 — as it is written."), form, list, more]))
title = Text("## Booking", id="heading")
form = Column([name, Row([Icon("mail"), go], "spaceBetween")])
name = TextField("Name", $/guest/name, ?required, ?length(2, 40, "Too short"))
go = Button(Text("Book"), "primary", book)
book = Event("book", {who: $/guest/name})
list = List(_template($/rows, Row([Text($dish), Text(formatCurrency($price, "EUR"))])))
$/rows = [{dish: "Soup", price: 6.5}, {dish: "Salad", price: 8}]
more = Tabs([{title: "One", child: Text($/note/body)}, {title: "Two", child: Divider()}])
$/note/body = """Two lines of prose,
bound through the data model."""
</a2ui>
And a change:
<a2ui>
title = Text("## Booked")
$/rows/1/price = 9
</a2ui>"###;

/// A reply in each format, with prose, inline parts, data, growing text and an edit.
fn samples() -> Vec<(Format, String)> {
    vec![
        (Format::Express, SAMPLE.to_owned()),
        (Format::Outline, crate::outline::SAMPLE.to_owned()),
        (Format::Json, crate::json::SAMPLE.to_owned()),
        (Format::Atom, crate::nested::ATOM.to_owned()),
        (Format::Elemental, crate::nested::ELEMENTAL.to_owned()),
    ]
}

fn random_chunks<'a>(mut bytes: &'a [u8], random: &mut fastrand::Rng) -> Vec<&'a [u8]> {
    let (mut chunks, longest) = (Vec::new(), [2, 8, 64][random.usize(..3)]);
    while !bytes.is_empty() {
        let (chunk, rest) = bytes.split_at(random.usize(1..=longest).min(bytes.len()));
        chunks.push(chunk);
        bytes = rest;
    }
    chunks
}

fn damage(reply: &str, random: &mut fastrand::Rng) -> Vec<u8> {
    const PIECES: &[&str] = &[
        "\"", "'", "(", ")", "[", "]", "{", "}", ",", "\n", "\n ", " ", "=", "$", "?", "!", "#", "|", "+",
        "\\", "<", ">", "```", "root", "form", "n2", "Card(", "</a2ui>", "<a2ui>", "<ui>", "/*", "\"\"\"",
        "é",
    ];
    let mut bytes = reply.as_bytes().to_vec();
    for _ in 0..random.usize(1..4) {
        let at = random.usize(..bytes.len());
        let end = (at + [0, 0, 1, 1, 4, 30][random.usize(..6)]).min(bytes.len());
        let piece = if end > at && random.bool() { "" } else { PIECES[random.usize(..PIECES.len())] };
        bytes.splice(at..end, piece.bytes());
    }
    bytes
}

#[test]
fn any_chunking_of_any_damaged_reply_gives_one_valid_result() {
    let rounds = std::env::var("WEFT_ROUNDS").map_or(400, |rounds| rounds.parse().unwrap());
    let catalogs = Catalogs::default();
    for (format, sample) in samples() {
        assert_eq!(stream(format, &catalogs, [sample.as_bytes()]).diagnostics, [], "{format}");
        for seed in 0..rounds {
            let mut random = fastrand::Rng::with_seed(seed);
            let reply = if seed < 20 { sample.clone().into_bytes() } else { damage(&sample, &mut random) };
            let checked = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
                let chunked = stream(format, &catalogs, random_chunks(&reply, &mut random));
                stream(format, &catalogs, [&reply[..]]).assert_same(&chunked, "");
            }));
            assert!(checked.is_ok(), "{format}, seed {seed}:\n{}", String::from_utf8_lossy(&reply));
        }
    }
}

#[test]
fn any_prefix_gives_valid_messages_and_no_placeholder() {
    let catalogs = Catalogs::default();
    for (format, sample) in samples() {
        // The cost is the square of a sample's length, and the other formats' are long.
        let step = if matches!(format, Format::Express | Format::Outline) { 1 } else { 5 };
        for end in (0..sample.len()).step_by(step) {
            let prefix = &sample.as_bytes()[..end];
            let whole = stream(format, &catalogs, [prefix]);
            whole.assert_same(&stream(format, &catalogs, prefix.chunks(7)), &String::from_utf8_lossy(prefix));
        }
    }
}

#[test]
fn a_component_goes_out_when_its_statement_ends_and_long_text_grows() {
    let (mut compiler, mut screen) = (Compiler::new(Catalogs::default(), Format::Express), Screen::default());
    screen.take(compiler.push("<a2ui>\nroot = Column([a, b])\na = Text(\"First\")"));
    assert_eq!(screen.component("a")["text"], "First");
    screen.take(compiler.push("\nb = Text(\""));
    let mut lengths = Vec::new();
    for _ in 0..100 {
        screen.take(compiler.push("more words "));
        lengths.extend(
            screen.main().components.get("b").map(|b| b.get("text").unwrap().as_str().unwrap().len()),
        );
    }
    lengths.dedup();
    assert!(lengths.len() > 15 && lengths[0] < 40 && lengths.is_sorted(), "{lengths:?}");
}

/// Bytes of messages, as JSON, when a reply arrives in chunks of this size.
pub fn output_bytes(format: Format, reply: &str, chunk: usize) -> usize {
    let mut compiler = Compiler::new(Catalogs::default(), format);
    let mut events: Vec<_> = reply.as_bytes().chunks(chunk).flat_map(|chunk| compiler.push(chunk)).collect();
    events.extend(compiler.finish());
    let size = |event: &Event| match event {
        Event::Message(message) => serde_json::to_vec(message).unwrap().len(),
        other => panic!("{other:?}"),
    };
    events.iter().map(size).sum()
}

#[test]
fn small_chunks_cost_at_most_five_times_the_output() {
    let names: Vec<_> = (0..1_000).map(|n| format!("t{n}")).collect();
    let lines: String = names.iter().map(|name| format!("{name} = Text(\"x\")\n")).collect();
    for reply in [
        format!("root = Column([{}])\n{lines}", names.join(", ")),
        format!("root = Column([{}])", "Text(\"x\"), ".repeat(1_000)),
        format!("root = Text(\"{}\")", "word ".repeat(20_000)),
    ] {
        let (whole, streamed) =
            (output_bytes(Format::Express, &reply, usize::MAX), output_bytes(Format::Express, &reply, 16));
        assert!(streamed <= 5 * whole, "{streamed} against {whole}");
    }
}
