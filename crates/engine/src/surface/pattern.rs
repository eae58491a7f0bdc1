//! The patterns of `regex`: A2UI's subset of ECMAScript, matched in linear time.

use regex_lite::{Regex, RegexBuilder};

use crate::limits;

const SPACES: &str = r"\s\u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff";

/// A pattern, as parts that each must or must not match.
#[derive(Debug)]
pub(super) struct Pattern {
    parts: Vec<(Regex, bool)>,
    /// A bound on the steps for each character of a text.
    pub cost: usize,
}

impl Pattern {
    pub fn new(source: &str) -> Result<Self, String> {
        if source.chars().count() > limits::PATTERN_CHARS {
            return Err(format!("the pattern has over {} characters", limits::PATTERN_CHARS));
        }
        let (mut parts, mut rest) = (Vec::new(), source.strip_prefix('^').unwrap_or(source));
        // A linear matcher has no lookahead, but one at the start is a pattern of its own.
        while rest.starts_with("(?=") || rest.starts_with("(?!") {
            let end = group_end(rest).ok_or("a group is not closed")?;
            parts.push((compile(&format!("^(?:{})", &rest[3..end]))?, rest.starts_with("(?=")));
            rest = &rest[end + 1..];
        }
        let whole = if parts.is_empty() { source } else { &format!("^(?:{rest})") };
        parts.push((compile(whole)?, true));
        let bounds =
            source.split('}').filter_map(|part| part.rsplit([',', '{']).find_map(|n| n.parse().ok()));
        let cost = bounds.fold(source.len(), |cost, bound: usize| cost.saturating_mul(bound.max(1)));
        Ok(Self { cost: cost.min(4096 * parts.len()), parts })
    }

    pub fn matches(&self, text: &str) -> bool {
        self.parts.iter().all(|(regex, wanted)| regex.is_match(text) == *wanted)
    }
}

/// Each character with its offset, whether a backslash is before it, and whether it is inside a class.
fn tokens(source: &str) -> impl Iterator<Item = (usize, char, bool, bool)> {
    let (mut chars, mut in_class) = (source.char_indices(), false);
    std::iter::from_fn(move || {
        let (at, c) = chars.next()?;
        if c == '\\' {
            return Some((at, chars.next().map_or(c, |(_, c)| c), true, in_class));
        }
        let inside = in_class && c != ']';
        in_class = inside || c == '[';
        Some((at, c, false, inside))
    })
}

fn group_end(source: &str) -> Option<usize> {
    let mut depth = 0;
    tokens(source).find_map(|(at, c, escaped, in_class)| {
        if !escaped && !in_class {
            depth += i32::from(c == '(') - i32::from(c == ')');
        }
        (depth == 0).then_some(at)
    })
}

fn compile(source: &str) -> Result<Regex, String> {
    let mut out = String::new();
    for (_, c, escaped, in_class) in tokens(source) {
        match (c, escaped, in_class) {
            ('.', false, false) => out.push_str(r"[^\n\r\u2028\u2029]"),
            ('s', true, true) => out.push_str(SPACES),
            ('s', true, false) => out.extend(["[", SPACES, "]"]),
            ('S', true, false) => out.extend(["[^", SPACES, "]"]),
            ('<' | '>', ..) => out.push(c),
            (_, true, _) | ('[' | '&' | '~', _, true) => out.extend(['\\', c]),
            _ => out.push(c),
        }
    }
    RegexBuilder::new(&out).size_limit(128 << 10).build().map_err(|error| error.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_read_as_in_ecmascript() {
        for (pattern, yes, no) in [
            (r"^(?=.*[A-Z)])(?=.*\d)(?!.*\s).{8,}$", "Abcdefg1", "Abcd efg1"),
            (r"^a\sb$", "a\u{a0}b", "a_b"),
            (r"^[[&&]+\/\.$", "[&/.", "[&/x"),
            (r"^.$", "😀", "\r"),
            (r"\d{3}", "ab123", "ab12"),
        ] {
            let compiled = Pattern::new(pattern).unwrap();
            assert!(compiled.matches(yes) && !compiled.matches(no), "{pattern}");
        }
        assert!(Pattern::new(r"(a)\1").is_err());
        assert!(Pattern::new("((a{99}){99}){99}").is_err());
    }
}
