//! Plain values: text, numbers, options, lists, records and data.

use serde_json::Value;

use super::{HANDLING_DISCOUNT, Lowered, Lowering, Mode, Place};
use crate::Name;
use crate::catalog::{Property, Shape, unknown};
use crate::diagnostic::{Code, Diagnostic, excerpt};
use crate::format::{Expr, GROWING_TEXT, Item, Kind, VALUE_BYTES, parse_number};
use crate::protocol::{Object, data, key, object};

impl Lowering<'_> {
    /// A value to write at `path`. The list items that the write skips count as expansion.
    pub fn data_at(&mut self, path: &str, expr: &Expr) -> Lowered<Value> {
        self.charge(VALUE_BYTES * data::skipped(&self.scope.data, path));
        self.data(expr)
    }

    /// A value for the data model.
    pub fn data(&mut self, expr: &Expr) -> Lowered<Value> {
        self.in_data = true;
        match &expr.kind {
            // Prose may grow. An id, a URL or an amount is wrong until it is whole.
            Kind::Text(text) if expr.open && text.contains(' ') => self.growing_text(text, GROWING_TEXT),
            _ => self.value(expr, &Shape::Any, Place::Elsewhere),
        }
    }

    /// Text whose end is not written: shown as it is, or with a mark once the end will never come.
    pub(super) fn growing_text(&mut self, text: &str, shortest: usize) -> Lowered<Value> {
        match self.mode {
            _ if text.len() < shortest => self.skip(),
            Mode::Draft => Ok(text.into()),
            _ => Ok(format!("{text}…").into()),
        }
    }

    #[inline]
    pub(super) fn value(&mut self, written: &Expr, shape: &Shape, place: Place) -> Lowered<Value> {
        let expr = self.resolve(written);
        let place = if std::ptr::eq(expr, written) { place } else { Place::Elsewhere };
        self.descend(expr, |this| match (shape, &expr.kind) {
            (Shape::Child, _) => this.child(expr, place),
            (Shape::Children, _) => this.children(expr, place),
            (_, Kind::Text(_)) if expr.open => this.skip(),
            (_, Kind::Text(text)) if matches!(shape.literal(), Shape::Any | Shape::Text) => {
                Ok(text.as_str().into())
            }
            _ => this.other_value(expr, shape, place),
        })
    }

    /// Anything but a child or plain text, which are most of a screen.
    #[inline(never)]
    fn other_value(&mut self, expr: &Expr, shape: &Shape, place: Place) -> Lowered<Value> {
        match (shape, &expr.kind) {
            (_, Kind::Name(name)) if !shape.alternatives().contains(&Shape::Child) => {
                self.unresolved(name, expr, shape)
            }
            (Shape::Action, _) => self.action(expr),
            (Shape::Dynamic(_) | Shape::Any, Kind::Path(path)) if !self.in_data => Ok(binding(path)),
            (Shape::Dynamic(_) | Shape::Any, Kind::Call(name, items) | Kind::Check(name, items))
                if !self.in_data =>
            {
                self.call(name, items, expr)
            }
            (_, Kind::Path(path)) => self.copied(path, expr, shape),
            (_, Kind::Template(parts)) => self.interpolation(parts, expr, shape),
            (_, Kind::Join(parts)) => self.join(parts, expr, matches!(shape, Shape::Dynamic(_))),
            _ => self.literal(expr, shape, place),
        }
    }

    /// A name where a value belongs, which no variable has.
    #[cold]
    fn unresolved(&mut self, name: &Name, expr: &Expr, shape: &Shape) -> Lowered<Value> {
        self.uses(name);
        if shape.options().any(|option| option == name) {
            self.repair(
                expr.at,
                Code::Syntax,
                format!("the option {name} has no quotes"),
                format!("Write \"{name}\"."),
            );
            return Ok(name.as_str().into());
        }
        if let ("True" | "False", true) = (name.as_str(), self.fits(shape, &Kind::Boolean(true).at(0))) {
            self.repair(expr.at, Code::Syntax, format!("`{name}` has a capital"), "Write true or false.");
            return Ok((name == "True").into());
        }
        if self.undefined(expr).is_some() {
            return self.wait_for(name);
        }
        if self.scope.variables.contains_key(name) {
            let message = format!("`{}` is defined as itself", excerpt(name));
            return self.fault(expr.at, Diagnostic::fault(Code::Cycle, message, "Give it a value."));
        }
        let few = self.scope.variables.len() <= 100;
        let variables = self.scope.variables.keys().map(Name::as_str).take(if few { usize::MAX } else { 0 });
        if !self.scope.defines(name)
            && let Some(meant) = self.correct(expr.at, Code::MissingName, name, variables)
        {
            return self.value(&Kind::Name(meant.into()).at(expr.at), shape, Place::Elsewhere);
        }
        if self.scope.defines(name) {
            return self.mismatch(expr, &shape.noun());
        }
        let name = excerpt(name);
        let hint = format!("Write \"{name}\" for text or $/{name} for data, or define {name} = ….");
        self.fault(expr.at, Diagnostic::fault(Code::MissingName, format!("`{name}` is never defined"), hint))
    }

    /// A binding where only a literal can stand is read once, now.
    #[cold]
    fn copied(&mut self, path: &str, expr: &Expr, shape: &Shape) -> Lowered<Value> {
        let Some(value) = data::get(&self.scope.data, path).filter(|_| path.starts_with('/')) else {
            if self.mode != Mode::LastCall && !self.in_data && path.starts_with('/') {
                self.outcome.waiting = true;
                return self.skip();
            }
            return self.mismatch(expr, &format!("{}, since this cannot be bound", shape.noun()));
        };
        // Nothing is converted once the limit has been passed.
        self.charge(1);
        let copy = if self.aborted { return self.skip() } else { Expr::from_json(value) };
        self.charge(copy.bytes() / HANDLING_DISCOUNT);
        let message = format!("this cannot be bound, so the value of ${} is copied", excerpt(path));
        self.repair(expr.at, Code::InvalidValue, message, "Write the value itself.");
        self.value(&copy, shape, Place::Elsewhere)
    }

    fn literal(&mut self, expr: &Expr, shape: &Shape, place: Place) -> Lowered<Value> {
        let alternative = match shape.alternatives() {
            [only] => only,
            several => {
                let plain = expr.outline();
                let fitting = several.iter().find(|member| self.fits(member, expr));
                let chosen = Some(shape.of(&plain))
                    .filter(|chosen| **chosen != Shape::Any)
                    .or(fitting)
                    .or(several.first());
                let Some(chosen) = chosen else { return self.mismatch(expr, "a binding") };
                return self.value(expr, chosen, place);
            }
        };
        match (alternative, &expr.kind) {
            (Shape::Any, Kind::Null) => Ok(Value::Null),
            (Shape::Any | Shape::Boolean, Kind::Boolean(value)) => Ok((*value).into()),
            (Shape::Any | Shape::Number | Shape::Integer, Kind::Number(number)) => Ok(number.clone().into()),
            (Shape::Options(options), Kind::Text(word)) => self.option(word, options, expr.at),
            (Shape::Any, Kind::List(items)) => Ok(self.list(items, shape, place)),
            (Shape::List(item), Kind::List(items)) => Ok(self.list(items, item, place)),
            (Shape::Any, Kind::Map(items)) => self.map(items, shape).map(Value::from),
            (Shape::Map(item), Kind::Map(items)) => self.map(items, item).map(Value::from),
            (Shape::Record(fields), _) => self.record(fields, expr),
            _ => self.converted(expr, alternative, place),
        }
    }

    /// A literal of the wrong type that has one reading as the right one.
    #[cold]
    fn converted(&mut self, expr: &Expr, shape: &Shape, place: Place) -> Lowered<Value> {
        let value = match (shape, &expr.kind) {
            (Shape::Text, Kind::Number(number)) => Some(number.to_string().into()),
            (Shape::Text, Kind::Boolean(value)) => Some(value.to_string().into()),
            (Shape::Number | Shape::Integer, Kind::Text(text)) => parse_number(text.trim()).map(Value::from),
            (Shape::Boolean, Kind::Text(text)) => text.parse::<bool>().ok().map(Value::from),
            (Shape::List(item), Kind::Text(_) | Kind::Number(_) | Kind::Map(_)) => {
                Some(Value::Array(vec![self.value(expr, item, place.item(0))?]))
            }
            _ => None,
        };
        let Some(value) = value else { return self.mismatch(expr, &shape.noun()) };
        let noun = shape.noun();
        self.repair(expr.at, Code::InvalidValue, format!("this is read as {noun}"), format!("Write {noun}."));
        Ok(value)
    }

    fn option(&mut self, word: &Name, options: &[Name], at: usize) -> Lowered<Value> {
        if options.contains(word) {
            return Ok(word.as_str().into());
        }
        let options = options.iter().map(Name::as_str);
        match self.correct(at, Code::InvalidValue, word, options.clone()) {
            Some(meant) => Ok(meant.into()),
            None => self.fault(at, unknown(Code::InvalidValue, word, options)),
        }
    }

    fn list(&mut self, items: &[Expr], shape: &Shape, place: Place) -> Value {
        let mut values = Vec::with_capacity(items.len());
        for (index, item) in items.iter().enumerate() {
            // Half a row would show as a wrong one.
            if !item.open || shape.holds_children() {
                values.extend(self.attempt(|this| this.value(item, shape, place.item(index))));
            }
        }
        values.into()
    }

    pub(super) fn map(&mut self, items: &[Item], shape: &Shape) -> Lowered<Object> {
        let mut object = Object::with_capacity(items.len());
        for Item { key, value } in items {
            let key = match (key, &value.kind) {
                (Some(key), _) => key,
                (None, Kind::Name(name)) => name,
                (None, _) => {
                    let _: Lowered<()> = self.mismatch(value, "key: value");
                    continue;
                }
            };
            if self.in_data && data::is_reserved(key) {
                self.note(
                    value.at,
                    Diagnostic::fault(
                        Code::DataPath,
                        format!("`{key}` is a reserved key"),
                        "Use another key.",
                    ),
                );
            } else if let Ok(value) = self.value(value, shape, Place::Elsewhere) {
                // In a value that may be computed, one `@` would make a key a directive.
                let doubled = key.starts_with('@') && matches!(shape, Shape::Dynamic(_));
                object.insert(if doubled { format!("@{key}") } else { key.as_str().into() }, value);
            }
        }
        Ok(object)
    }

    fn record(&mut self, fields: &[Property], expr: &Expr) -> Lowered<Value> {
        let required = || fields.iter().filter(|field| field.required);
        let all_text =
            required().next().is_some() && required().all(|field| *field.shape.literal() == Shape::Text);
        let same_text = |text: &str| required().map(|field| (field.name.as_str(), text)).collect();
        match &expr.kind {
            Kind::Map(items) => self.fields(fields, items.iter(), expr).map(Value::from),
            Kind::Text(text) if all_text => Ok(same_text(text)),
            Kind::Number(number) if all_text => Ok(same_text(&number.to_string())),
            Kind::Call(_, items) => self.record_in_order(fields, items, expr),
            Kind::List(values) => {
                let items: Vec<_> = values.iter().map(|value| Item::positional(self.copy(value))).collect();
                self.record_in_order(fields, &items, expr)
            }
            _ => self.mismatch(expr, &Shape::Record(fields.to_vec()).noun()),
        }
    }

    fn record_in_order(&mut self, fields: &[Property], items: &[Item], expr: &Expr) -> Lowered<Value> {
        let record = self.fields(fields, items.iter(), expr)?;
        let noun = Shape::Record(fields.to_vec()).noun();
        self.repair(expr.at, Code::InvalidValue, format!("this is read as {noun}"), format!("Write {noun}."));
        Ok(record.into())
    }
}

pub(super) fn binding(path: &str) -> Value {
    object([(key::PATH, path.into())])
}
