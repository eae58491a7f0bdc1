//! What `!name` sends without being told: the inputs above it, and a template's current item.

use crate::catalog::{ComponentType, is_secret_option};
use crate::format::{Expr, Item, Kind};
use crate::{Name, OrderedMap};

/// The key of the current item.
const ITEM: &str = "item";

/// The paths of a screen's inputs so far, by the key under which each is sent.
#[derive(Debug, Clone, Default)]
pub(super) struct Inputs(OrderedMap<Name, Name>);

impl Inputs {
    pub fn len(&self) -> usize {
        self.0.len()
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
        let Some(whole) = path.strip_prefix('/').filter(|_| !items.iter().any(may_hide)) else { return };
        let last = whole.rsplit('/').next().unwrap_or(whole);
        let taken = last == ITEM || self.0.get(last).is_some_and(|other| other != path);
        self.0.insert(
            if taken { path.replace('/', "_").trim_start_matches('_').into() } else { last.into() },
            path.clone(),
        );
    }

    /// The entries of an event's context, but for any whose key or path `more` has.
    pub fn implied(&self, in_template: bool, more: &[Item], at: usize) -> Vec<Item> {
        let item = in_template.then_some((ITEM, ""));
        let implied = self.0.iter().map(|(key, path)| (key.as_str(), path.as_str())).chain(item);
        let unnamed = |(key, path): &(&str, &str)| {
            !more.iter().any(|item| {
                item.key.as_deref() == Some(key)
                    || matches!(&item.value.kind, Kind::Path(named) if named == path)
            })
        };
        implied.filter(unnamed).map(|(key, path)| Item::named(key, Kind::Path(path.into()).at(at))).collect()
    }
}

/// `{dish}` and `{$dish}` are `{dish: $dish}`.
pub(super) fn expand_shorthand(item: &mut Item) {
    if let (None, Expr { kind: Kind::Text(path) | Kind::Path(path), .. }) = (&item.key, &item.value) {
        item.key = Some(path.rsplit('/').next().filter(|key| !key.is_empty()).unwrap_or(ITEM).into());
        item.value.kind = Kind::Path(path.clone());
    }
}
