//! The official schemas, examples and cases, which are read in place from the folder in `WEFT_SHARED`.

use std::path::PathBuf;

use serde_json::Value;

/// The path of a shared file, or `None`, with a note, when the folder is not given.
pub fn path(relative: &str) -> Option<PathBuf> {
    let folder = std::env::var_os("WEFT_SHARED");
    if folder.is_none() {
        eprintln!("skipped: WEFT_SHARED is not set");
    }
    Some(PathBuf::from(folder?).join(relative))
}

pub fn text(relative: &str) -> Option<String> {
    Some(std::fs::read_to_string(path(relative)?).unwrap())
}

pub fn json(relative: &str) -> Option<Value> {
    Some(serde_json::from_str(&text(relative)?).unwrap())
}
