//! What `!name` sends without being told: the inputs above it, and a template's current item.

use crate::catalog::{ComponentType, is_secret_option};
use crate::format::{Expr, Item, Kind, VALUE_BYTES};
use crate::{Name, OrderedMap};

/// The key of the current item.
const ITEM: &str = "item";

/// The paths of a screen's inputs so far, by the key under which each is sent.
#[derive(Debug, Clone, Default)]
pub(super) struct Inputs {
    sent: OrderedMap<Name, Name>,
    obscured: OrderedMap<Name, Name>,
    /// The length of the longest path.
    longest: usize,
}

impl Inputs {
    pub fn len(&self) -> usize {
        self.sent.len()
    }

    /// What sending them all counts towards the limit on expansion.
    pub fn bytes(&self) -> usize {
        self.len().max(1) * VALUE_BYTES.max(self.longest)
    }

    /// Takes note of a component. What is typed into an obscured field is sent only when it is named.
    pub fn add(&mut self, kind: &ComponentType, items: &[Item]) {
        let value =
            items.iter().find(|item| item.key.as_deref() == Some("value")).map(|item| &item.value.kind);
        let Some(Kind::Path(path)) = value.filter(|_| kind.checkable) else { return };
        let may_hide = |item: &Item| {
            let choice = item.key.as_ref().and_then(|key| kind.property(key));
            let plain = matches!(&item.value.kind, Kind::Text(option) if !is_secret_option(option) && choice.is_some_and(|choice| choice.shape.options().any(|known| known == option)));
            choice.is_some_and(|choice| choice.shape.options().any(is_secret_option)) && !plain
        };
        let Some(last) = path.strip_prefix('/').and_then(|whole| whole.rsplit('/').next()) else { return };
        self.longest = self.longest.max(path.len());
        if items.iter().any(may_hide) {
            self.obscured.insert(last.into(), path.clone());
            return;
        }
        let taken = last == ITEM || self.sent.get(last).is_some_and(|other| other != path);
        self.sent.insert(
            if taken { path.replace('/', "_").trim_start_matches('_').into() } else { last.into() },
            path.clone(),
        );
    }

    /// The entries of an event's context, but for any whose key or path `more` has.
    pub fn implied(&self, in_template: bool, more: &[Item], at: usize) -> Vec<Item> {
        let item = in_template.then_some((ITEM, ""));
        let implied = self.sent.iter().map(|(key, path)| (key.as_str(), path.as_str())).chain(item);
        let unnamed = |(key, path): &(&str, &str)| {
            !more.iter().any(|item| {
                item.key.as_deref() == Some(key)
                    || matches!(&item.value.kind, Kind::Path(named) if named == path)
            })
        };
        implied.filter(unnamed).map(|(key, path)| Item::named(key, Kind::Path(path.into()).at(at))).collect()
    }

    /// `{dish}` is `{dish: $dish}`, or the input whose path ends so.
    pub fn expand_shorthand(&self, item: &mut Item, in_template: bool) {
        if let (None, Expr { kind: Kind::Text(path) | Kind::Path(path), .. }) = (&item.key, &item.value) {
            let known = self.obscured.get(path).or(self.sent.get(path).filter(|_| !in_template));
            item.key = Some(path.rsplit('/').next().filter(|key| !key.is_empty()).unwrap_or(ITEM).into());
            item.value.kind = Kind::Path(known.unwrap_or(path).clone());
        }
    }
}
