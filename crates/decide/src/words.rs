//! The writer's part: it is asked for lines of `field: words`, and each is read as it ends.

use serde_json::Value;
use weft_ui::protocol::Object;
use weft_ui_agent::{Request, Step};

use crate::grammar::Field;
use crate::text::typed;

const SYSTEM: &str = "You write the words of a screen whose layout is fixed. Answer with lines of `key: words` \
and nothing else, in the order given. For a list, repeat its key on each line and separate the cells with ` | `. \
Write plain, short text in the language of the request, and keep all the lines consistent with each other.";

/// What the writer is sent. `constrained` holds it to the lines with a decoding grammar.
pub(crate) fn request(request: &str, archetype: &str, fields: &[&Field], constrained: bool) -> Request {
    let line = |field: &&Field| match field.is_list() {
        false => format!("{}: <{}>\n", field.name, field.brief),
        true => {
            let cells: Vec<_> = field.cells.iter().map(|cell| format!("<{}>", cell.brief)).collect();
            format!("{}: {}  (one line each for {})\n", field.name, cells.join(" | "), field.brief)
        }
    };
    let lines: String = fields.iter().map(line).collect();
    let asked = format!("Write these lines for a {archetype} screen:\n\n{lines}\nThe request: {request}");
    Request {
        system: SYSTEM.into(),
        steps: vec![Step::User(asked).into()],
        grammar: constrained.then(|| decoding_grammar(fields).into()),
        ..Request::default()
    }
}

fn decoding_grammar(fields: &[&Field]) -> String {
    let rule = |field: &Field| match &field.placeholder {
        Value::Number(_) => "number",
        Value::String(words) if !words.is_empty() => "words",
        _ => "words?",
    };
    let line = |field: &&Field| {
        let cells: Vec<_> = field.cells.iter().map(rule).collect();
        let cells = if field.is_list() { cells.join(" \" | \" ") } else { rule(field).into() };
        format!(" (\"{}: \" {cells} \"\\n\"){{{},{}}}", field.name, field.count.start(), field.count.end())
    };
    let lines: String = fields.iter().map(line).collect();
    format!(
        "root ::={lines}\nwords ::= [^|<\\n ] [^|<\\n]{{0,240}}\nnumber ::= (\"0\" | [1-9] [0-9]{{0,8}}) (\".\" [0-9]{{1,2}})?\n"
    )
}

/// Gathers chunks into lines.
#[derive(Default)]
pub(crate) struct Lines {
    open: String,
    thinking: bool,
}

impl Lines {
    /// The lines that `chunk` ends, without a model's reasoning.
    pub fn push(&mut self, chunk: &str) -> Vec<String> {
        let mut lines = Vec::new();
        for piece in chunk.split_inclusive('\n') {
            self.open += piece;
            if piece.ends_with('\n') {
                let line = std::mem::take(&mut self.open);
                self.thinking = (self.thinking || line.contains("<think>")) && !line.contains("</think>");
                lines.extend(line.rsplit("</think>").next().filter(|_| !self.thinking).map(str::to_owned));
            }
        }
        lines
    }
}

/// The field that `line` writes, and its value or next row.
pub(crate) fn read<'g>(line: &str, fields: &[&'g Field]) -> Option<(&'g Field, Value)> {
    let (key, words) = line.split_once(':')?;
    let key = key.trim_matches([' ', '\t', '-', '*', '`', '\u{feff}']);
    let field = *fields.iter().find(|field| field.name.eq_ignore_ascii_case(key))?;
    let words = words.strip_prefix("** ").unwrap_or(words).trim();
    if words.is_empty() || words.starts_with('|') {
        return None;
    }
    Some((field, if field.is_list() { row(field, words)? } else { typed(words, &field.placeholder)? }))
}

/// One row of a list. Cells that are left out are empty.
pub(crate) fn row(list: &Field, words: &str) -> Option<Value> {
    let written = words.splitn(list.cells.len(), '|').map(str::trim).chain(std::iter::repeat(""));
    let cells = list
        .cells
        .iter()
        .zip(written)
        .map(|(cell, words)| Some((cell.name.clone(), typed(words, &cell.placeholder)?)));
    cells.collect::<Option<Object>>().map(Value::Object)
}
