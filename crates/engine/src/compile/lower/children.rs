//! The places where a component names or contains others.

use super::{FREE_BYTES, Lowered, Lowering, Mode, Place, declared};
use crate::Name;
use crate::catalog::{Property, Shape};
use crate::diagnostic::Code;
use crate::format::{Expr, Item, Kind, TEMPLATE};
use crate::protocol::{ROOT, key, object};
use compact_str::{CompactStringExt, ToCompactString, format_compact};
use serde_json::Value;

impl Lowering<'_> {
    /// `Column(a, b)`, or `List($/rows, row)`.
    #[cold]
    pub(super) fn unlisted_children(
        &mut self,
        first: &Expr,
        rest: &[&Expr],
        shape: &Shape,
        place: Place,
    ) -> Lowered<Value> {
        let listed = if let Kind::List(listed) = &first.kind { listed } else { std::slice::from_ref(first) };
        let all: Vec<_> = listed.iter().chain(rest.iter().copied()).map(|child| self.copy(child)).collect();
        let (kind, hint) = match (&first.kind, rest) {
            (Kind::Path(_), [_]) => (
                Kind::Call(TEMPLATE.into(), all.into_iter().map(Item::positional).collect()),
                "Write _template($/list, child).",
            ),
            (Kind::List(_), _) => (Kind::List(all), "Put all the children in one [list]."),
            _ => (Kind::List(all), "Put the children in a [list]."),
        };
        self.repair(first.at, Code::InvalidValue, "these arguments are read together as the children", hint);
        self.attempt(|this| this.value(&kind.at(first.at), shape, place))
    }

    /// The id of the component that `expr`, already resolved, names or makes.
    #[inline]
    pub(super) fn child(&mut self, expr: &Expr, place: Place) -> Lowered<Value> {
        match &expr.kind {
            Kind::Name(name) => Ok(self.id_of(name)),
            _ => self.unnamed_child(expr, place),
        }
    }

    #[inline]
    fn id_of(&mut self, name: &Name) -> Value {
        let Some(id) = self.scope.aliases.get(name) else { return name.as_str().into() };
        self.charge(id.len().saturating_sub(FREE_BYTES));
        id.as_str().into()
    }

    #[inline(never)]
    fn unnamed_child(&mut self, expr: &Expr, place: Place) -> Lowered<Value> {
        // A quoted word is an id if a component has it, and otherwise text to show.
        if let Kind::Text(word) = &expr.kind
            && !expr.open
            && word.len() <= 64
            && !word.contains(' ')
        {
            self.uses(word);
            let expected =
                self.mode != Mode::LastCall && word.starts_with(|first: char| first.is_ascii_lowercase());
            self.outcome.undecided |= expected;
            if expected || self.scope.defines(word) {
                return Ok(self.id_of(word));
            }
        }
        let id = self.inline_id(expr, place);
        let made = self.attempt(|this| this.component_from(id, expr, declared(this.resolver, expr)))?;
        Ok(made.into_string().into())
    }

    fn inline_id(&mut self, expr: &Expr, place: Place) -> Name {
        if let Some(id) = expr.given_id().filter(|id| *id != ROOT) {
            return id.clone();
        }
        let mut id = match place {
            Place::Property { parent, name, index: None } => [parent.as_str(), "_", name].concat_compact(),
            Place::Property { parent, name, index: Some(index) } => {
                [parent.as_str(), "_", name, "_", &index.to_compact_string()].concat_compact()
            }
            Place::Elsewhere => {
                let numbers = &mut self.outcome.inline_numbers;
                if self.inline_count == numbers.len() {
                    let mut number = self.scope.inline_count.max(numbers.last().copied().unwrap_or(0)) + 1;
                    while self.scope.defines(&format!("_inline_{number}")) {
                        number += 1;
                    }
                    numbers.push(number);
                }
                self.inline_count += 1;
                return format_compact!("_inline_{}", numbers[self.inline_count - 1]);
            }
        };
        self.charge(id.len().saturating_sub(FREE_BYTES));
        while self.scope.slots.get(&id).is_some_and(|slot| slot.definition.is_some() && !slot.inline) {
            id.push('_');
        }
        id
    }

    pub(super) fn children(&mut self, expr: &Expr, place: Place) -> Lowered<Value> {
        let listed = match &expr.kind {
            Kind::List(listed) => listed,
            Kind::Call(name, items) if name.trim_start_matches('_') == &TEMPLATE[1..] => {
                return self.template(items, expr);
            }
            _ if let Some(name) = self.undefined(expr) => return self.wait_for(name),
            Kind::Path(_) => return self.mismatch(expr, "_template($/list, child)"),
            _ => {
                let only = self.value(expr, &Shape::Child, place.item(0))?;
                self.repair(
                    expr.at,
                    Code::InvalidValue,
                    "one child stands where a list belongs",
                    "Put it in [ ].",
                );
                return Ok(vec![only].into());
            }
        };
        let mut ids = Vec::with_capacity(listed.len());
        for (index, written) in listed.iter().enumerate() {
            let child = self.resolve(written);
            match &child.kind {
                // A list among the children, most often from a variable, is spread.
                Kind::List(_) => {
                    if let Ok(Value::Array(inner)) = self.value(child, &Shape::Children, Place::Elsewhere) {
                        ids.extend(inner);
                    }
                }
                Kind::Null | Kind::Skip => {}
                _ => {
                    if let Ok(id) = self.value(written, &Shape::Child, place.item(index)) {
                        ids.push(id);
                    }
                }
            }
        }
        // A container that has lost all that was in it would be an empty frame.
        if ids.is_empty() && (expr.open || !listed.is_empty()) { self.skip() } else { Ok(ids.into()) }
    }

    fn template(&mut self, items: &[Item], expr: &Expr) -> Lowered<Value> {
        let parameters =
            [Property::required("path", Shape::Any), Property::required("componentId", Shape::Child)];
        let mut fields = self.fields(&parameters, items.iter(), expr)?;
        let path = fields["path"].get(key::PATH).unwrap_or(&fields["path"]).clone();
        if !path.is_string() {
            return self.mismatch(expr, "_template($/list, child)");
        }
        Ok(object([("componentId", fields.swap_remove("componentId").unwrap_or_default()), ("path", path)]))
    }
}
