//! Which property a word, a value or a child fills. Reading, printing and the prompt all go by this.

use smallvec::SmallVec;

use crate::catalog::{Catalog, ComponentType, Property, Shape};
use crate::format::{Expr, Kind};

/// The properties of a component or of an entry, as Outline fills them.
#[derive(Debug, Clone, Copy)]
pub(super) struct Slots<'a> {
    pub properties: &'a [Property],
    /// How many at the end every component has. Those are given by name.
    pub common: usize,
    /// Whether it is an input, whose `value` takes the last path on its line.
    pub checkable: bool,
}

/// How a property takes children.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Holds {
    One,
    Many,
    /// A list of records, each on a line of its own.
    Entries,
}

impl<'a> Slots<'a> {
    pub fn of_component(catalog: &Catalog, kind: &'a ComponentType) -> Self {
        Self {
            properties: &kind.properties,
            common: catalog.common_properties().len(),
            checkable: kind.checkable,
        }
    }

    pub fn of_fields(properties: &'a [Property]) -> Self {
        Self { properties, common: 0, checkable: false }
    }

    pub fn get(self, name: &str) -> Option<&'a Property> {
        self.properties.iter().find(|property| property.name == name)
    }

    /// Those that values fill, in order: as declared, but an input's label is first.
    pub fn positional(self) -> impl Iterator<Item = &'a Property> + Clone {
        let own = &self.properties[..self.properties.len() - self.common];
        let label = own.iter().position(|property| self.checkable && property.name == "label");
        let order = label.into_iter().chain((0..own.len()).filter(move |index| Some(*index) != label));
        order.map(|index| &own[index]).filter(|property| match property.shape.literal() {
            Shape::Text | Shape::Number | Shape::Integer => true,
            Shape::Boolean | Shape::Options(_) => property.required,
            _ => !property.shape.holds_children() && property.shape != Shape::Action,
        })
    }

    /// The property that a bare word sets. Where two list it, the later one has it.
    pub fn for_word(self, word: &str) -> Option<&'a Property> {
        let lists = |property: &&Property| property.shape.options().any(|option| option == word);
        self.properties
            .iter()
            .rev()
            .find(lists)
            .or_else(|| self.get(word).filter(|property| is_flag(property)))
    }

    pub fn action(self) -> Option<&'a Property> {
        self.properties.iter().find(|property| matches!(property.shape, Shape::Action))
    }

    /// Those that the lines under it fill, in order, leaving out any that is `given` already.
    pub fn holders(self, given: impl Fn(&str) -> bool) -> SmallVec<[(&'a Property, Holds); 2]> {
        let free = self.properties.iter().filter(|property| !given(&property.name));
        let direct = free.clone().filter_map(|property| match property.shape {
            Shape::Child => Some((property, Holds::One)),
            Shape::Children => Some((property, Holds::Many)),
            _ => None,
        });
        let mut holders: SmallVec<_> = direct.collect();
        if holders.is_empty() {
            let mut lists = free.filter(|property| entry_fields(property).is_some());
            holders.extend(
                lists
                    .find(|list| list.required || list.shape.holds_children())
                    .map(|list| (list, Holds::Entries)),
            );
        }
        holders
    }

    /// The property for each of `values`, which fill what is not `given`.
    pub fn assign(
        self,
        values: &[&Expr],
        given: impl Fn(&str) -> bool,
    ) -> SmallVec<[Option<&'a Property>; 4]> {
        let mut free: SmallVec<[_; 8]> =
            self.positional().filter(|property| !given(&property.name)).collect();
        let mut assigned = SmallVec::<[Option<&Property>; 4]>::from_elem(None, values.len());
        let bound =
            values.iter().rposition(|value| matches!(value.kind, Kind::Path(_))).filter(|_| self.checkable);
        if let Some((index, at)) = bound.zip(free.iter().position(|property| property.name == "value")) {
            assigned[index] = Some(free.remove(at));
        }
        let mut left = assigned.iter().filter(|property| property.is_none()).count();
        for (value, target) in values.iter().zip(&mut assigned).filter(|(_, target)| target.is_none()) {
            let needed = free.iter().filter(|property| property.required).count();
            let first = |test: &dyn Fn(&Property) -> bool| free.iter().position(|property| test(property));
            let at = (left <= needed)
                .then(|| first(&|property| property.required && takes(property, value)))
                .flatten();
            // What fits nowhere goes to a required property, where it is mended or reported.
            let at = at
                .or_else(|| first(&|property| takes(property, value)))
                .or_else(|| first(&|property| property.required));
            *target = at.map(|at| free.remove(at));
            left -= 1;
        }
        assigned
    }
}

pub(super) fn is_flag(property: &Property) -> bool {
    !property.required && matches!(property.shape.literal(), Shape::Boolean)
}

pub(super) fn entry_fields(property: &Property) -> Option<&[Property]> {
    let Shape::List(item) = property.shape.literal() else { return None };
    item.alternatives()
        .iter()
        .find_map(|shape| if let Shape::Record(fields) = shape { Some(&fields[..]) } else { None })
}

/// Whether `value` is the kind of thing that `property` holds.
pub(super) fn takes(property: &Property, value: &Expr) -> bool {
    let dynamic = matches!(property.shape, Shape::Dynamic(_));
    dynamic && matches!(value.kind, Kind::Path(_) | Kind::Call(..))
        || property.shape.alternatives().iter().any(|shape| match (shape, &value.kind) {
            (Shape::Options(options), Kind::Text(word)) => options.contains(word),
            (Shape::Any, _)
            | (Shape::Text, Kind::Text(_) | Kind::Template(_))
            | (Shape::Number | Shape::Integer, Kind::Number(_))
            | (Shape::Boolean, Kind::Boolean(_))
            | (Shape::List(_), Kind::List(_))
            | (Shape::Record(_) | Shape::Map(_), Kind::Map(_)) => true,
            _ => false,
        })
}
