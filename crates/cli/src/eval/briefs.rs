//! What the model is asked for.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, bail};
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct Brief {
    /// Also the name of its replies' files.
    #[serde(default)]
    pub name: String,
    #[serde(alias = "promptText", alias = "brief")]
    pub prompt: String,
}

pub fn built_in() -> anyhow::Result<Vec<Brief>> {
    parse(include_str!("briefs.jsonl"))
}

pub fn load(path: &Path) -> anyhow::Result<Vec<Brief>> {
    let read = || parse(&std::fs::read_to_string(path)?);
    read().with_context(|| format!("cannot read the briefs in {}", path.display()))
}

fn parse(text: &str) -> anyhow::Result<Vec<Brief>> {
    let text = text.trim_start_matches('\u{feff}');
    let mut briefs: Vec<Brief> = match text.trim_start().bytes().next() {
        Some(b'[') => serde_json::from_str(text)?,
        Some(b'{') => serde_json::Deserializer::from_str(text).into_iter().collect::<Result<_, _>>()?,
        _ => (text.lines().map(str::trim).filter(|line| !line.is_empty()))
            .map(|line| Brief { name: String::new(), prompt: line.into() })
            .collect(),
    };
    let mut names = HashSet::new();
    for (brief, number) in briefs.iter_mut().zip(1..) {
        let name = if brief.name.is_empty() {
            format!("{number:03}")
        } else {
            brief.name.chars().take(60).collect()
        };
        brief.name = name.replace(|c: char| !c.is_alphanumeric() && c != '_', "-");
        // Some file systems ignore case.
        if !names.insert(brief.name.to_lowercase()) {
            bail!("two briefs have the name `{}`", brief.name);
        }
    }
    if briefs.is_empty() {
        bail!("there are none");
    }
    Ok(briefs)
}
