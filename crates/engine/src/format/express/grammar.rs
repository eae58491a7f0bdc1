//! The decoding grammar of Express.

use crate::catalog::ComponentType;
use crate::format::EVENT;
use crate::format::grammar::{Rule, Rules, Turn, Values, any, seq};
use crate::{Catalog, Catalogs};

pub(in crate::format) fn grammar(catalogs: &Catalogs, turn: Turn) -> Rules {
    let mut values = Values::new(catalogs, false);
    let context = values.map(&any([&values.path, &values.data]));
    let event = seq![EVENT, "(\"", &values.word, "\"", seq![&values.comma, context].optional(), ")"];
    let action = any([event, values.calls(|function| function.returns == "void", "", 0)]);
    values.action = values.rules.name("action", action);
    values.child = Rule::Named("component".into());
    let check = values.check();
    let mut components = Vec::new();
    for catalog in catalogs.iter() {
        components.extend(catalog.components().map(|kind| component(&mut values, catalog, kind, &check)));
    }
    values.rules.name("component", any(components));

    let data = values.rules.name("assignment", seq!["$/", &values.word, " = ", &values.data, "\n"]);
    let statements = match turn {
        Turn::First => seq![data.clone().many(), "root = ", &values.child, "\n", data.many()],
        Turn::Later => any([data, seq![&values.word, " = ", &values.child, "\n"]]).some(),
    };
    let surface = seq!["surface(\"", &values.word, "\")\n"].optional();
    values.rules.name(Rules::START, seq!["<a2ui>\n", surface, statements, "</a2ui>"]);
    values.rules
}

/// Arguments by position, with `_` for any that is optional, and from some point on by name.
fn component(values: &mut Values, catalog: &Catalog, kind: &ComponentType, check: &Rule) -> Rule {
    let name = format!("c-{}", kind.name);
    let (mut positional, mut named) = (Rule::EMPTY, Rule::EMPTY);
    for (index, property) in kind.properties.iter().enumerate().rev() {
        let value = values.property(catalog, kind, property, true);
        let value = values.rules.name(&format!("{name}-{}", property.name), value);
        if index == 0 {
            let needed = kind.properties.iter().any(|property| property.required);
            let first = if property.required { value } else { any([value, "_".into()]) };
            positional = seq![first, positional].optional_unless(needed);
            break;
        }
        let by_name =
            seq![&values.comma, property.name.as_str(), "=", &value].optional_unless(property.required);
        named = values.rules.name(&format!("{name}-named{index}"), seq![by_name, named]);
        let placed =
            seq![&values.comma, if property.required { value } else { any([value, "_".into()]) }, positional];
        let rest = if named == Rule::EMPTY { placed.optional() } else { any([placed, named.clone()]) };
        positional = values.rules.name(&format!("{name}-rest{index}"), rest);
    }
    let is_input = kind.checkable && kind.property("value").is_some_and(|value| value.required);
    let checks = if is_input { seq![&values.comma, check].many() } else { Rule::EMPTY };
    values.rules.name(&name, seq![kind.name.as_str(), "(", positional, checks, ")"])
}
