//! The `--catalog` option.

use std::sync::Arc;

use anyhow::Context;
use weft_ui::{Catalog, Catalogs};

#[derive(clap::Args, Default)]
pub struct CatalogArgs {
    /// A catalog's JSON Schema file, or the name of a built-in one. Repeat it to mix catalogs [default: basic]
    #[arg(long = "catalog", value_name = "FILE")]
    pub catalogs: Vec<String>,
}

impl CatalogArgs {
    pub fn load(&self) -> anyhow::Result<Catalogs> {
        if self.catalogs.is_empty() {
            return Ok(Catalogs::default());
        }
        let load = |name: &String| load(name).with_context(|| format!("cannot load the catalog {name}"));
        Ok(Catalogs::new(self.catalogs.iter().map(load).collect::<anyhow::Result<Vec<_>>>()?))
    }
}

fn load(name: &str) -> anyhow::Result<Arc<Catalog>> {
    Ok(match name {
        "basic" => Catalog::basic(),
        "extended" => Catalog::extended(),
        path => Catalog::from_json(&std::fs::read_to_string(path)?)?.into(),
    })
}
