//! What the protocol or the engine defines, and no catalog therefore declares.

use std::sync::LazyLock;

use super::{Property, Shape};
use crate::protocol::Object;

/// The one system function: the position of the current item in a template.
pub const INDEX_FUNCTION: &str = "@index";

fn dynamic(shape: Shape) -> Shape {
    Shape::Dynamic(Box::new(shape))
}

/// The parameters of [`INDEX_FUNCTION`].
pub fn index_parameters() -> [Property; 1] {
    [Property::optional("offset", dynamic(Shape::Number))]
}

/// The fields of an action's `event`.
pub fn event_parameters() -> &'static [Property] {
    static FIELDS: LazyLock<[Property; 3]> = LazyLock::new(|| {
        [
            Property::required("name", Shape::Text),
            Property::optional("context", Shape::Map(Box::new(dynamic(Shape::Any)))),
            Property::optional("userMessage", dynamic(Shape::Text)),
        ]
    });
    &*FIELDS
}

/// The shape of a component's `@accessibility`.
pub fn accessibility_shape() -> &'static Shape {
    static SHAPE: LazyLock<Shape> = LazyLock::new(|| {
        Shape::Record(vec![
            Property::optional("label", dynamic(Shape::Text)),
            Property::optional("description", dynamic(Shape::Text)),
            Property::optional("live", Shape::Options(["off", "polite", "assertive"].map(Into::into).into())),
            Property::optional("hidden", dynamic(Shape::Boolean)),
        ])
    });
    &SHAPE
}

/// What a user is told by a check whose writer gave no message.
pub fn default_check_message(function: &str, arguments: &Object) -> String {
    let (verb, unit) = if function == "length" { ("Use", " characters") } else { ("Enter", "") };
    let bound = |name| arguments.get(name).filter(|bound| bound.is_number());
    match (function, bound("min"), bound("max")) {
        ("required" | "", ..) => "This is required.".into(),
        ("email", ..) => "Enter a valid email address.".into(),
        ("length" | "numeric", Some(min), Some(max)) => format!("{verb} {min} to {max}{unit}."),
        ("length" | "numeric", Some(min), None) => format!("{verb} at least {min}{unit}."),
        ("length" | "numeric", None, Some(max)) => format!("{verb} at most {max}{unit}."),
        _ => "This is not valid.".into(),
    }
}
