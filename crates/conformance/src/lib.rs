//! The official A2UI material, read in place from the folder in `WEFT_SHARED`, for tests and a benchmark.
#![allow(clippy::unwrap_used, clippy::panic, reason = "helpers of tests fail by panicking too")]

use std::fs;
use std::path::PathBuf;

use jsonschema::{Registry, Validator};
use serde_json::Value;

/// The folder of official schemas, examples and cases.
pub struct Official(PathBuf);

impl Official {
    /// `None`, with a note, when the folder is not given.
    pub fn find() -> Option<Self> {
        let folder = std::env::var_os("WEFT_SHARED");
        if folder.is_none() {
            eprintln!("skipped: WEFT_SHARED is not set");
        }
        Some(Self(PathBuf::from(folder?).join("a2ui")))
    }

    /// The text of one file.
    pub fn text(&self, path: &str) -> String {
        fs::read_to_string(self.0.join(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    /// One JSON file.
    pub fn json(&self, path: &str) -> Value {
        serde_json::from_str(&self.text(path)).unwrap()
    }

    /// The paths of a folder's files, in order.
    pub fn files(&self, folder: &str) -> Vec<String> {
        let names = fs::read_dir(self.0.join(folder)).unwrap().map(|entry| entry.unwrap().file_name());
        let mut paths: Vec<_> = names.map(|name| format!("{folder}/{}", name.display())).collect();
        paths.sort();
        paths
    }

    /// The basic catalog of `v1_0` or `v0_9`.
    pub fn basic(&self, version: &str) -> Value {
        self.json(&format!("schemas/{version}/catalogs/basic/catalog.json"))
    }

    /// The path and the messages of each example of a version's catalog.
    pub fn examples(&self, version: &str, catalog: &str) -> Vec<(String, Vec<Value>)> {
        let messages = |path: &str| self.json(path)["messages"].as_array().unwrap().clone();
        let paths = self.files(&format!("schemas/{version}/catalogs/{catalog}/examples"));
        paths.into_iter().map(|path| (path.clone(), messages(&path))).collect()
    }

    /// The jsonschema crate's validator for one of a version's schemas, with `catalog` as the active catalog.
    pub fn schema(&self, version: &str, file: &str, catalog: &Value) -> Validator {
        let base = format!("https://a2ui.org/specification/{version}");
        let mut catalog = catalog.clone();
        catalog["$id"] = format!("{base}/catalog.json").into();
        let common = self.json(&format!("schemas/{version}/common_types.json"));
        let registry = Registry::new().add(format!("{base}/catalog.json"), catalog).unwrap();
        let registry = registry.add(format!("{base}/common_types.json"), common).unwrap().prepare().unwrap();
        let options = jsonschema::options().with_registry(&registry).should_validate_formats(true);
        options.build(&self.json(&format!("schemas/{version}/{file}"))).unwrap()
    }
}

/// The items of a JSON array, and none for anything else.
pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}
