//! Atom, as a model is told of it and as it is told from prose.

use super::form;
use crate::Catalogs;
use crate::format::express::parameter;
use crate::format::lexer::run;
use crate::format::prose::Line;
use crate::format::{Signature, Sniff};

pub(in crate::format) const SYNTAX: &str = r#"To show an interface, write Atom between <a2ui> and </a2ui>. Text outside the tags is shown as prose.
- (surface "id") names the screen. One tree follows: (Component :key value … children…). Write children inside their parent, after its properties.
- Values: "string", numbers, true, false, [a b] for a list, (:key value) for an object, (function :key value). There are no operators.
- $/path binds to data, and (data $/path value) sets it. Inputs write to the path that they are bound to.
- :children (template :items $/list (Child …)) repeats the child for each item. In it, (@path "field") reads the item, and (@index :offset 1) is its number.
- An action is (Event "name" :key $/path) or a function call. Send in its context the inputs that you need.
- Checks test the component's own value: :checks [(required) (length :min 2 :message "…")]. On a button, give the :value.
- Give an icon-only button :accessibility (:label "…").
- Start a component with :id "name" if you may change it later. To change it, write (updateComponents "surface id") and then only the components and data that change. (deleteSurface "id") removes a screen.
- In the signatures, ? marks an optional property and ~ one that may be a $/path or a function call.
"#;

pub(in crate::format) fn signature(signature: &Signature) -> String {
    let mut text = format!("({}", signature.name);
    for property in signature.properties() {
        let written = parameter(property);
        let (name, rest) = written.split_at(written.find([':', ' ']).unwrap_or(written.len()));
        text += &format!(" :{name}{}", rest.trim_start_matches(':'));
    }
    text + if signature.checkable && signature.is_component { " :checks?)" } else { ")" }
}

/// Prose has brackets too, so after any the head must be followed by what only Atom would have there.
pub(in crate::format) fn starts_block(line: &Line, catalogs: &Catalogs) -> Sniff {
    let Some(form) = line.text.strip_prefix('(').filter(|_| !line.in_code) else { return Some(false) };
    let (head, rest) = form.split_at(run(form, !line.complete, b"")?);
    if !(form::is_command(head)
        || form::is_data(head)
        || catalogs.iter().any(|c| c.component(head).is_some()))
    {
        return Some(false);
    }
    let next = rest.trim_start().chars().next().or(line.complete.then_some('\n'))?;
    Some(line.first || matches!(next, '"' | ':' | '(' | '$' | '\n'))
}

/// A string may span lines, so only a line that ends like a form, before one that starts like a
/// component, shows that a quote is missing.
pub(super) fn is_unclosed(text: &str, next_line: &str, complete: bool) -> Sniff {
    const CLOSING: &str = "</a2ui>";
    let line = next_line.trim_start();
    if !complete && (line == "(" || line.len() < CLOSING.len() && CLOSING.starts_with(line)) {
        return None;
    }
    let opens = line.strip_prefix('(').is_some_and(|head| head.starts_with(char::is_uppercase));
    Some(line.starts_with(CLOSING) || opens && text.ends_with(')'))
}
