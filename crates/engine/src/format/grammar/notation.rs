//! Grammar rules, and writing them as GBNF or Lark.

use super::Notation;
use crate::OrderedMap;

#[derive(Debug, Clone, PartialEq)]
pub(in crate::format) enum Rule {
    Text(String),
    /// One character of a class, as both notations write it: `[a-z]`.
    Class(&'static str),
    Named(String),
    Sequence(Vec<Rule>),
    /// With no alternatives, it matches nothing, and takes with it whatever needs it.
    Choice(Vec<Rule>),
    /// `?`, `*` or `+`.
    Repeat(Box<Rule>, char),
}

/// Strings and rules, one after another.
macro_rules! seq {
    ($($part:expr),* $(,)?) => { $crate::format::grammar::Rule::sequence(vec![$($part.into()),*]) };
}
pub(in crate::format) use seq;

pub(in crate::format) fn any<R: Into<Rule>>(alternatives: impl IntoIterator<Item = R>) -> Rule {
    let mut possible: Vec<Rule> =
        alternatives.into_iter().map(Into::into).filter(|rule| !rule.is_never()).collect();
    possible.dedup();
    if possible.len() == 1 { possible.remove(0) } else { Rule::Choice(possible) }
}

impl From<&str> for Rule {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<&Self> for Rule {
    fn from(rule: &Self) -> Self {
        rule.clone()
    }
}

impl Rule {
    pub const NEVER: Self = Self::Choice(Vec::new());
    pub const EMPTY: Self = Self::Sequence(Vec::new());

    pub fn is_never(&self) -> bool {
        *self == Self::NEVER
    }

    pub fn sequence(mut parts: Vec<Self>) -> Self {
        parts.retain(|part| *part != Self::EMPTY && *part != Self::from(""));
        match parts.len() {
            _ if parts.iter().any(Self::is_never) => Self::NEVER,
            1 => parts.remove(0),
            _ => Self::Sequence(parts),
        }
    }

    pub fn optional(self) -> Self {
        if self.is_never() || self == Self::EMPTY { Self::EMPTY } else { Self::Repeat(Box::new(self), '?') }
    }

    pub fn optional_unless(self, required: bool) -> Self {
        if required { self } else { self.optional() }
    }

    pub fn many(self) -> Self {
        if self.is_never() { Self::EMPTY } else { Self::Repeat(Box::new(self), '*') }
    }

    pub fn some(self) -> Self {
        if self.is_never() { self } else { Self::Repeat(Box::new(self), '+') }
    }
}

#[derive(Debug, Default)]
pub(in crate::format) struct Rules {
    /// Each rule, and whether it is a token of Lark's lexer.
    rules: OrderedMap<String, (Rule, bool)>,
}

impl Rules {
    /// The rule that a reply must match.
    pub const START: &str = "root";

    /// Gives a rule a name, so that it is written once. A name that is in use gets a number.
    pub fn name(&mut self, name: &str, rule: Rule) -> Rule {
        if rule.is_never() || rule == Rule::EMPTY {
            return rule;
        }
        let plain: String = name
            .chars()
            .filter(|c| c.is_ascii_alphanumeric() || *c == '-')
            .collect::<String>()
            .to_lowercase();
        let mut names =
            (1..).map(|number| if number == 1 { plain.clone() } else { format!("{plain}-{number}") });
        let name =
            names.find(|name| self.rules.get(name).is_none_or(|(known, _)| *known == rule)).unwrap_or(plain);
        self.rules.insert(name.clone(), (rule, false));
        Rule::Named(name)
    }

    /// As [`Rules::name`], for a rule made of characters and other tokens alone.
    pub fn token(&mut self, name: &str, rule: Rule) -> Rule {
        self.rules.insert(name.into(), (rule, true));
        Rule::Named(name.into())
    }

    pub fn write(&self, notation: Notation) -> String {
        let start_first = self
            .rules
            .get_key_value(Self::START)
            .into_iter()
            .chain(self.rules.iter().filter(|(name, _)| *name != Self::START));
        let line = |(name, (rule, is_token)): (&String, &(Rule, bool))| {
            let arrow = if notation == Notation::Gbnf { " ::=" } else { ":" };
            format!("{}{arrow} {}\n", self.reference(name, notation), self.spell(rule, notation, *is_token))
        };
        start_first.map(line).collect()
    }

    fn reference(&self, name: &str, notation: Notation) -> String {
        match (notation, self.rules.get(name)) {
            (Notation::Gbnf, _) => name.into(),
            (Notation::Lark, _) if name == Self::START => "start".into(),
            (Notation::Lark, Some((_, true))) => name.replace('-', "_").to_uppercase(),
            (Notation::Lark, _) => name.replace('-', "_"),
        }
    }

    fn spell(&self, rule: &Rule, notation: Notation, in_token: bool) -> String {
        let inner = |rule: &Rule| match rule {
            Rule::Choice(_) => format!("({})", self.spell(rule, notation, in_token)),
            _ => self.spell(rule, notation, in_token),
        };
        let quoted = |text: &str| serde_json::Value::from(text).to_string();
        match rule {
            // Lark's lexer takes the longest token and does not go back, so only a word may be longer than a character.
            Rule::Text(text) if notation == Notation::Lark && !in_token => {
                words(text).map(quoted).collect::<Vec<_>>().join(" ")
            }
            Rule::Text(text) => quoted(text),
            Rule::Class(class) if notation == Notation::Lark => format!("/{class}/"),
            Rule::Class(class) => (*class).into(),
            Rule::Named(name) => self.reference(name, notation),
            Rule::Sequence(parts) => parts.iter().map(inner).collect::<Vec<_>>().join(" "),
            Rule::Choice(alternatives) => alternatives.iter().map(inner).collect::<Vec<_>>().join(" | "),
            Rule::Repeat(rule, times) if matches!(**rule, Rule::Named(_) | Rule::Class(_)) => {
                format!("{}{times}", inner(rule))
            }
            Rule::Repeat(rule, times) => format!("({}){times}", self.spell(rule, notation, in_token)),
        }
    }
}

/// `text` as runs of letters and digits, and single other characters.
fn words(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let first = text.chars().next()?.len_utf8();
        let word;
        (word, text) =
            text.split_at(text.find(|c: char| !c.is_alphanumeric()).unwrap_or(text.len()).max(first));
        Some(word)
    })
}
