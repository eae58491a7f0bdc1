//! The decoding grammar of Outline.

use super::FOR;
use super::slots::{Holds, Slots, entry_fields, is_flag};
use crate::catalog::{ComponentType, Function, Shape};
use crate::format::grammar::{Rule, Rules, Turn, Values, any, seq};
use crate::{Catalog, Catalogs};

/// A grammar cannot count, so each level of indentation has rules of its own.
const LEVELS: usize = 8;
const TABLE_COLUMNS: usize = 8;

/// The start of each component's line, by what may follow it.
#[derive(Default)]
struct Heads {
    leaves: Vec<Rule>,
    /// Leaves that may share a line, since they take no value that could be the next one's.
    inline: Vec<Rule>,
    /// Containers with a list of children, with one child, and with values of their own or several places.
    many: Vec<Rule>,
    one: Vec<Rule>,
    other: Vec<(Rule, usize)>,
    /// With the start of the line of each entry.
    entries: Vec<(Rule, Rule)>,
}

pub(in crate::format) fn grammar(catalogs: &Catalogs, turn: Turn) -> Rules {
    let mut values = Values::new(catalogs, true);
    let context = values.map(&any([&values.path, &values.data])).optional();
    let action = any([seq!["!", &values.word, context], values.calls(Function::is_action, "", 0)]);
    values.action = values.rules.name("action", action);
    let (check, mut heads) = (values.check(), Heads::default());
    for catalog in catalogs.iter() {
        catalog.components().for_each(|kind| heads.add(&mut values, catalogs, catalog, kind, &check));
    }
    let (line, indented, container) = heads.lines(&mut values);
    let data = any([seq!["$", &values.word, "=", &values.data, "\n"], table(&mut values)]);
    let data = values.rules.name("assignment", data);
    let id = seq!["#", &values.word, " "];
    let lines = match turn {
        Turn::First if catalogs.text_role().is_some() => {
            let title = seq![&values.string, "\n"];
            let opening = any([seq![container, "\n ", &title, indented.many()], title]);
            seq![opening, seq![id.optional(), line].many(), data.many()]
        }
        Turn::First => seq![seq![id.optional(), line].some(), data.many()],
        Turn::Later => {
            let edit = any([
                seq![seq![Rule::from("after ").optional(), id].optional(), line],
                seq!["remove #", &values.word, "\n"],
            ]);
            any([edit, data]).some()
        }
    };
    values.rules.name(Rules::START, seq!["<ui>\n", lines, "</ui>"]);
    values.rules
}

fn table(values: &mut Values) -> Rule {
    let cell = values
        .rules
        .token("cell", seq![Rule::Class(r#"[^ |<"`\[{\x00-\x1f]"#), Rule::Class(r"[^|<\x00-\x1f]").many()]);
    let across =
        |part: &Rule, columns: usize| seq![part, Rule::sequence(vec![seq!["|", part]; columns - 1]), "\n"];
    let sized = |columns| seq![across(&values.word, columns), seq![" ", across(&cell, columns)].some()];
    seq!["$", &values.word, " ", any((2..=TABLE_COLUMNS).map(sized))]
}

impl Heads {
    fn add(
        &mut self,
        values: &mut Values,
        catalogs: &Catalogs,
        catalog: &Catalog,
        kind: &ComponentType,
        check: &Rule,
    ) {
        let slots = Slots::of_component(catalog, kind);
        let holders = slots.holders(|name| {
            !kind.property(name).is_some_and(|property| property.required && property.shape.holds_children())
        });
        let mut terms: Vec<_> = slots
            .positional()
            .map(|property| (property.required, positional(values, catalog, kind, slots, &property.name)))
            .collect();
        let (name, words) = (kind.name.as_str(), words(values, catalog, kind, slots));
        let text = catalogs.text_role().filter(|text| std::ptr::eq(text.component, kind));
        let start = if text.is_some() && !terms.is_empty() { terms.remove(0).1 } else { name.into() };
        let own_values = terms.len();
        let start = seq![
            start,
            Rule::sequence(
                terms
                    .into_iter()
                    .map(|(required, value)| seq![" ", value].optional_unless(required))
                    .collect()
            )
        ];
        let action = slots
            .action()
            .map_or(Rule::EMPTY, |action| seq![" ", &values.action].optional_unless(action.required));
        let checks = if kind.checkable && slots.get("value").is_some() {
            seq![" ", check].many()
        } else {
            Rule::EMPTY
        };
        let has_label = slots.action().is_some()
            && matches!(holders[..], [(_, Holds::One)])
            && catalogs.text_role().is_some();
        let label = if has_label { seq![" ", any([&values.string, &values.path])] } else { Rule::EMPTY };
        let head = values.rules.name(&format!("c-{name}"), seq![start, label, words, action, checks]);
        match &holders[..] {
            _ if holders.is_empty() || has_label => {
                if !kind.checkable && slots.positional().all(|property| property.required) || has_label {
                    self.inline.push(head.clone());
                }
                self.leaves.push(head);
            }
            [(list, Holds::Entries)] => {
                let fields = Slots::of_fields(entry_fields(list).unwrap_or_default());
                let required: Vec<_> = fields
                    .positional()
                    .filter(|field| field.required)
                    .map(|field| values.shape(&field.shape))
                    .collect();
                let spaced = required
                    .into_iter()
                    .enumerate()
                    .map(|(index, value)| seq![if index > 0 { " " } else { "" }, value]);
                let entry = Some(Rule::sequence(spaced.collect())).filter(|entry| *entry != Rule::EMPTY);
                self.entries.push((head, entry.unwrap_or("Entry".into())));
            }
            [(_, Holds::Many)] if own_values == 0 => self.many.push(head),
            [(_, Holds::One)] if own_values == 0 => self.one.push(head),
            several => self.other.push((head, several.len())),
        }
    }

    /// Gives the rules for a line at the top and one level down, with all under them, and for a plain container.
    fn lines(self, values: &mut Values) -> (Rule, Rule, Rule) {
        let rules = &mut values.rules;
        let (leaf, inline) = (rules.name("leaf", any(self.leaves)), rules.name("inline", any(self.inline)));
        let (many, one) = (rules.name("many", any(self.many)), rules.name("one", any(self.one)));
        let (id, repeat) =
            (seq!["#", &values.word, " "].optional(), seq![" ", FOR, " ", &values.path].optional());
        // For each level, from the deepest up: a whole line with its indentation.
        let (mut below, mut two_below, mut line) = (Rule::NEVER, Rule::NEVER, Rule::NEVER);
        for level in (0..LEVELS).rev() {
            let indent = " ".repeat(level);
            let children = rules.name(
                &format!("children{level}"),
                any([seq![seq![" ", &inline].some(), "\n"], seq!["\n", below.clone().some()]]),
            );
            let body = any([children.clone(), seq![" ", &many, children]]);
            let mut kinds = vec![seq![&leaf, "\n"], seq![any([seq![&many, &repeat], one.clone()]), body]];
            kinds.extend(self.other.iter().map(|(head, places)| {
                seq![head, "\n", Rule::sequence(vec![below.clone(); places - 1]), below.clone().some()]
            }));
            kinds.extend(self.entries.iter().map(|(head, entry)| {
                seq![head, "\n", seq![indent.as_str(), " ", entry, "\n", two_below.clone().some()].some()]
            }));
            line = rules.name(&format!("line{level}"), any(kinds));
            two_below = std::mem::replace(
                &mut below,
                rules.name(&format!("indented{level}"), seq![indent.as_str(), &id, &line]),
            );
        }
        (line, two_below, any([many, one]))
    }
}

fn positional(
    values: &mut Values,
    catalog: &Catalog,
    kind: &ComponentType,
    slots: Slots,
    name: &str,
) -> Rule {
    let Some(property) = slots.get(name) else { return Rule::NEVER };
    if kind.checkable && name == "value" {
        let initial = values.shape(property.shape.literal());
        return any([values.path.clone(), seq!["$", &values.word, "=", initial]]);
    }
    // On an input, the last path is its value.
    let bindable = !kind.checkable
        || slots
            .positional()
            .take_while(|earlier| earlier.name != "value")
            .any(|earlier| earlier.name == name);
    match property.shape.options().next() {
        Some(_) => any(property.shape.options().filter(|option| slots.for_word(option) == Some(property))),
        None => values.property(catalog, kind, property, bindable),
    }
}

/// Options, flags and what is given by name, in the order of declaration.
fn words(values: &mut Values, catalog: &Catalog, kind: &ComponentType, slots: Slots) -> Rule {
    let rest =
        kind.properties.iter().filter(|property| slots.positional().all(|other| other.name != property.name));
    let term = |property: &crate::catalog::Property| {
        let name = property.name.as_str();
        let written = match &property.shape {
            _ if is_flag(property) => name.into(),
            shape if shape.options().next().is_some() => {
                let bare = shape.options().filter(|option| slots.for_word(option) == Some(property));
                any([any(bare), seq![name, "=", any(shape.options())]])
            }
            shape if shape.holds_children() || slots.action() == Some(property) => return Rule::EMPTY,
            Shape::Action => seq![name, "=", &values.action],
            _ => seq![name, "=", values.property(catalog, kind, property, true)],
        };
        seq![" ", written].optional_unless(property.required)
    };
    Rule::sequence(rest.map(term).collect())
}
