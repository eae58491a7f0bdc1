//! Two things that are taken out of a stream of text: reasoning, and the marks that place cards.

const THINK: (&str, &str) = ("<think>", "</think>");
const MARK: &str = "[[card-";
const MARK_DIGITS: usize = 9;

/// Drops a leading `<think>` block, which servers that do not separate reasoning leave in the reply.
#[derive(Default)]
pub(super) enum Reasoning {
    #[default]
    Unknown,
    /// What has come so far may be the start of the tag.
    Opening(String),
    /// Inside, with the end of what has come, which may be the start of the closing tag.
    Inside(String),
    Over,
}

impl Reasoning {
    /// The part of `chunk` that is the reply.
    pub fn push(&mut self, chunk: String) -> String {
        match std::mem::replace(self, Self::Over) {
            Self::Over => chunk,
            Self::Unknown => self.open(chunk),
            Self::Opening(held) => self.open(held + &chunk),
            Self::Inside(held) => self.close(&(held + &chunk)),
        }
    }

    /// What was held back, at the end of the reply.
    pub fn finish(self) -> String {
        if let Self::Opening(held) = self { held } else { String::new() }
    }

    fn open(&mut self, text: String) -> String {
        let start = text.trim_start();
        match start.strip_prefix(THINK.0) {
            Some(inside) => self.close(inside),
            None if THINK.0.starts_with(start) => {
                *self = Self::Opening(start.into());
                String::new()
            }
            None => start.into(),
        }
    }

    fn close(&mut self, text: &str) -> String {
        match text.split_once(THINK.1) {
            Some((_, reply)) => self.open(reply.into()),
            None => {
                *self = Self::Inside(
                    text[text.floor_char_boundary(text.len().saturating_sub(THINK.1.len()))..].into(),
                );
                String::new()
            }
        }
    }
}

#[derive(Debug, PartialEq)]
pub(super) enum Piece {
    Prose(String),
    /// The id of a card.
    Mark(String),
}

/// The mark that places a card.
pub(super) fn mark(card: &str) -> String {
    format!("[[{card}]]")
}

/// Splits prose at marks, holding back only what may be the start of one.
#[derive(Default)]
pub(super) struct Marks(String);

impl Marks {
    pub fn push(&mut self, chunk: &str) -> Vec<Piece> {
        let text = std::mem::take(&mut self.0) + chunk;
        let (mut pieces, mut done) = (Vec::new(), 0);
        for (at, _) in text.match_indices('[') {
            let Some(rest) = text.get(at..).filter(|_| at >= done) else { continue };
            let after = rest.strip_prefix(MARK).unwrap_or_default();
            let digits = after.bytes().take(MARK_DIGITS).take_while(u8::is_ascii_digit).count();
            let whole = digits > 0 && after[digits..].starts_with("]]");
            if whole || MARK.starts_with(rest) || digits > 0 && "]]".starts_with(&after[digits..]) {
                pieces.extend((at > done).then(|| Piece::Prose(text[done..at].into())));
                if !whole {
                    self.0 = rest.into();
                    return pieces;
                }
                pieces.push(Piece::Mark(rest[2..MARK.len() + digits].into()));
                done = at + MARK.len() + digits + 2;
            }
        }
        pieces.extend((done < text.len()).then(|| Piece::Prose(text[done..].into())));
        pieces
    }

    pub fn finish(&mut self) -> String {
        std::mem::take(&mut self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chunkings(text: &str) -> impl Iterator<Item = Vec<String>> {
        let letters: Vec<_> = text.chars().collect();
        (1..=letters.len()).map(move |size| letters.chunks(size).map(String::from_iter).collect())
    }

    #[test]
    fn reasoning_is_dropped_in_any_chunking() {
        let cases = [
            ("\n<think>é <a2ui>root = Text(\"no\")</a2ui></think>\n\nYes <think>", "Yes <think>"),
            ("<think>never closed", ""),
            ("<thin", "<thin"),
            ("<a2ui>x</a2ui>", "<a2ui>x</a2ui>"),
        ];
        for (text, expected) in cases {
            for chunks in chunkings(text) {
                let mut filter = Reasoning::default();
                let reply: String = chunks.into_iter().map(|chunk| filter.push(chunk)).collect();
                assert_eq!(reply + &filter.finish(), expected);
            }
        }
    }

    #[test]
    fn marks_are_found_in_any_chunking() {
        for chunks in chunkings("é [[[card-12]][[card-3]] [link] [[card-x]] [[card-4] [[card-5") {
            let mut marks = Marks::default();
            let shown = chunks.iter().flat_map(|chunk| marks.push(chunk)).map(|piece| match piece {
                Piece::Prose(text) => text,
                Piece::Mark(id) => format!("<{id}>"),
            });
            let shown: String = shown.collect();
            assert_eq!(shown + &marks.finish(), "é [<card-12><card-3> [link] [[card-x]] [[card-4] [[card-5");
        }
    }
}
