//! Matching arguments to the properties that they fill.

use smallvec::{SmallVec, smallvec};

use super::{Lowered, Lowering, Place, names_component};
use crate::Name;
use crate::catalog::{Property, Shape, is_secret_option, unknown};
use crate::diagnostic::{Code, Diagnostic, near_miss};
use crate::format::{EVENT, Expr, Item, Kind, TEMPLATE};
use crate::protocol::Object;

const USUAL_PROPERTIES: usize = 10;

/// The argument for each property, by the property's place in its list.
pub(super) struct Bound<'e> {
    pub values: SmallVec<[Option<&'e Expr>; USUAL_PROPERTIES]>,
    /// Children written one after another without a list: the property, and all but the first of them.
    pub more_children: (usize, Vec<&'e Expr>),
}

impl Bound<'_> {
    #[inline]
    pub fn new(properties: &[Property]) -> Self {
        let values = match properties.len() {
            few @ ..=USUAL_PROPERTIES => SmallVec::from_buf_and_len([None; _], few),
            many => smallvec![None; many],
        };
        Self { values, more_children: (0, Vec::new()) }
    }

    /// The properties that have no argument, other than the one at `cursor`.
    fn free(&self, cursor: usize) -> impl Iterator<Item = usize> {
        (0..self.values.len()).filter(move |index| *index != cursor && self.values[*index].is_none())
    }
}

impl<'a> Lowering<'a> {
    /// Named arguments go first. Positional ones fill what is left, in order.
    pub(super) fn bind<'e>(
        &mut self,
        properties: &[Property],
        items: impl Iterator<Item = &'e Item> + Clone,
        bound: &mut Bound<'e>,
    ) -> Lowered<()>
    where
        'a: 'e,
    {
        for (key, value) in items.clone().filter_map(|item| Some((item.key.as_ref()?, &item.value))) {
            self.bind_named(properties, key, value, bound);
        }
        let (mut cursor, mut previous) = (0, None);
        for written in items.filter(|item| item.key.is_none()).map(|item| &item.value) {
            let value = self.resolve(written);
            if matches!(value.kind, Kind::Skip | Kind::Null) {
                cursor += 1;
                continue;
            }
            while bound.values.get(cursor).is_some_and(Option::is_some) {
                cursor += 1;
            }
            let fits = properties.get(cursor).is_some_and(|property| self.fits(&property.shape, value));
            if !fits && let Some(name) = self.undefined(value).filter(|name| !is_option(properties, name)) {
                return self.wait_for(name);
            }
            let moved = match fits {
                true => secret_option(properties, bound, cursor, value),
                false => self.misplaced(properties, bound, cursor, value),
            };
            match moved {
                Some(index) => {
                    let name = &properties[index].name;
                    let message = format!("this argument is out of place, and is read as `{name}`");
                    self.repair(
                        written.at,
                        Code::InvalidValue,
                        message,
                        format!("Write {name}=…, or _ for each argument that you skip."),
                    );
                    bound.values[index] = Some(written);
                }
                None if !fits && let Some(index) = previous.filter(|_| self.is_child(value)) => {
                    bound.more_children.0 = index;
                    bound.more_children.1.push(written);
                }
                None if cursor < properties.len() => {
                    bound.values[cursor] = Some(written);
                    previous =
                        matches!(properties[cursor].shape, Shape::Child | Shape::Children).then_some(cursor);
                    cursor += 1;
                }
                None if value.open || value.kind == Kind::Broken => self.failures += 1,
                None => {
                    let names: Vec<_> = properties.iter().map(|property| property.name.as_str()).collect();
                    let hint = format!(
                        "The arguments are: {}.",
                        if names.is_empty() { "none".into() } else { names.join(", ") }
                    );
                    self.note(
                        written.at,
                        Diagnostic::fault(Code::UnknownProperty, "this argument is one too many", hint),
                    );
                }
            }
        }
        Ok(())
    }

    fn bind_named<'e>(&mut self, properties: &[Property], key: &str, value: &'e Expr, bound: &mut Bound<'e>) {
        let names = properties.iter().map(|property| property.name.as_str());
        let position = |key: &str| names.clone().position(|name| name == key);
        let index = position(key)
            .or_else(|| position(self.correct(value.at, Code::UnknownProperty, key, names.clone())?));
        let Some(index) = index else {
            return self.note(value.at, unknown(Code::UnknownProperty, key, names));
        };
        if bound.values[index].replace(value).is_some() {
            let message = format!("`{key}` is given twice, and the last is used");
            self.note(value.at, Diagnostic::fault(Code::InvalidValue, message, "Give each property once."));
        }
    }

    /// The one other property that a positional argument must be meant for, when it does not fit its own.
    #[cold]
    fn misplaced(
        &self,
        properties: &[Property],
        bound: &Bound,
        cursor: usize,
        value: &Expr,
    ) -> Option<usize> {
        let free = || bound.free(cursor);
        let optional = properties.get(cursor).is_none_or(|property| !property.required);
        if !optional && !matches!(&value.kind, Kind::Call(name, _) if name == EVENT) {
            return None;
        }
        let fitting = || free().filter(|index| self.fits(&properties[*index].shape, value));
        let copied = |index: &usize| {
            matches!((&properties[*index].shape, &value.kind), (Shape::List(_), Kind::Path(_)))
        };
        let required = fitting().chain(free().filter(copied)).find(|index| properties[*index].required);
        required.or_else(|| fitting().next().filter(|_| fitting().count() == 1))
    }

    fn is_child(&self, value: &Expr) -> bool {
        match &value.kind {
            Kind::Name(name) => self.scope.defines(name),
            Kind::Call(name, _) => names_component(self.resolver.catalogs, name),
            _ => false,
        }
    }

    /// Whether `value` is the kind of thing that `shape` takes, without any repair to its type.
    pub(super) fn fits(&self, shape: &Shape, value: &Expr) -> bool {
        let acts = |name: &str| name == EVENT || self.resolver.catalogs.has_action(name);
        match (shape, &value.kind) {
            (_, Kind::Broken) | (Shape::Any, _) => true,
            (Shape::Dynamic(_), Kind::Path(_) | Kind::Join(_) | Kind::Template(_)) => true,
            (Shape::Dynamic(_), Kind::Call(name, _)) => !acts(name) && !self.is_child(value),
            (Shape::Dynamic(inner), _) => self.fits(inner, value),
            (Shape::Union(members), _) => members.iter().any(|member| self.fits(member, value)),
            (Shape::Options(options), Kind::Text(word) | Kind::Name(word)) => {
                options.contains(word) || near_miss(word, options.iter().map(Name::as_str)).is_some()
            }
            (Shape::Text, Kind::Text(_) | Kind::Join(_))
            | (Shape::Number | Shape::Integer, Kind::Number(_))
            | (Shape::Boolean, Kind::Boolean(_))
            | (Shape::Child, Kind::Name(_))
            | (Shape::List(_) | Shape::Children, Kind::List(_))
            | (Shape::Record(_) | Shape::Map(_), Kind::Map(_)) => true,
            (Shape::Children, Kind::Call(name, _)) if name == TEMPLATE => true,
            (Shape::Child | Shape::Children, _) => self.is_child(value),
            (Shape::Action, Kind::Call(..)) => !self.is_child(value),
            _ => false,
        }
    }

    /// The fields of a record, or the arguments of a function, as an object. `given` comes first.
    pub(super) fn fields<'e>(
        &mut self,
        properties: &[Property],
        items: impl Iterator<Item = &'e Item> + Clone,
        owner: &Expr,
    ) -> Lowered<Object>
    where
        'a: 'e,
    {
        let mut bound = Bound::new(properties);
        self.bind(properties, items, &mut bound)?;
        let (mut object, mut complete) = (Object::with_capacity(bound.values.iter().flatten().count()), true);
        for (property, value) in properties.iter().zip(&bound.values) {
            let lowered = match value.filter(|value| !is_absent(value, property)) {
                Some(value) => self.value(value, &property.shape, Place::Elsewhere),
                None if property.required => self.missing(property, owner),
                None => continue,
            };
            match lowered {
                Ok(value) => drop(object.insert(property.name.as_str().into(), value)),
                Err(_) => complete &= !property.required,
            }
        }
        if complete { Ok(object) } else { self.skip() }
    }

    pub(super) fn missing<T>(&mut self, property: &Property, owner: &Expr) -> Lowered<T> {
        let (name, what) = match &owner.kind {
            _ if owner.open => return self.skip(),
            Kind::Call(callee, _) | Kind::Check(callee, _) => (&property.name, callee.as_str()),
            _ => (&property.name, "this entry"),
        };
        let hint = format!("Add {name}: {}.", property.shape.noun());
        self.fault(owner.at, Diagnostic::fault(Code::MissingProperty, format!("{what} needs `{name}`"), hint))
    }
}

/// The property that lists a word such as `obscured`. Read as a placeholder, it would leave a password in view.
#[inline]
fn secret_option(properties: &[Property], bound: &Bound, cursor: usize, value: &Expr) -> Option<usize> {
    let Kind::Text(word) = &value.kind else { return None };
    let lists_it = |index: &usize| properties[*index].shape.options().any(|option| option == word);
    if properties[cursor].required || !is_secret_option(word) || lists_it(&cursor) {
        return None;
    }
    bound.free(cursor).find(lists_it)
}

pub(super) fn is_absent(value: &Expr, property: &Property) -> bool {
    matches!(value.kind, Kind::Skip)
        || matches!(value.kind, Kind::Null) && !matches!(property.shape, Shape::Any)
}

fn is_option(properties: &[Property], word: &str) -> bool {
    properties.iter().any(|property| property.shape.options().any(|option| option == word))
}
