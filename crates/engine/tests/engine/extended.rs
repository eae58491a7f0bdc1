//! The extended catalog.

use std::collections::HashSet;

use weft_ui::Catalog;
use weft_ui::catalog::{EXTENDED_ID, Shape};

#[test]
fn it_holds_the_basic_catalog_unchanged() {
    let (basic, extended) = (Catalog::basic(), Catalog::extended());
    assert_eq!(extended.id(), EXTENDED_ID);
    for kind in basic.components() {
        assert_eq!(extended.component(&kind.name).unwrap().properties, kind.properties);
    }
    assert_eq!(extended.document()["functions"], basic.document()["functions"]);
    assert_eq!(extended.components().count(), 36);
    assert_eq!(extended.document()["$defs"]["anyComponent"]["oneOf"].as_array().unwrap().len(), 36);
}

#[test]
fn a_bare_word_means_one_thing_in_each_addition() {
    let (basic, extended) = (Catalog::basic(), Catalog::extended());
    for kind in extended.components().filter(|kind| basic.component(&kind.name).is_none()) {
        let flags = kind.properties.iter().filter(|property| property.shape == Shape::Boolean);
        let options = kind.properties.iter().flat_map(|property| property.shape.options());
        let mut seen = HashSet::new();
        for word in options.chain(flags.map(|flag| flag.name.as_str())) {
            assert!(seen.insert(word), "{} has `{word}` twice", kind.name);
        }
    }
}
