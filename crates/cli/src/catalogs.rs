//! The `--catalog` option.

use std::sync::Arc;

use anyhow::Context;
use weft_ui::{Catalog, Catalogs};

#[derive(clap::Args, Clone, Default)]
pub struct CatalogArgs {
    /// A catalog's JSON Schema file, or the name of a built-in one. Repeat it to mix catalogs [default: basic]
    #[arg(long = "catalog", value_name = "FILE")]
    pub catalogs: Vec<String>,
    /// Keep only these of the catalogs' components
    #[arg(long, value_name = "NAME,NAME", value_delimiter = ',')]
    pub only_components: Option<Vec<String>>,
    /// Keep only these of the catalogs' functions
    #[arg(long, value_name = "NAME,NAME", value_delimiter = ',')]
    pub only_functions: Option<Vec<String>>,
}

impl CatalogArgs {
    pub fn load(&self) -> anyhow::Result<Catalogs> {
        fn names(list: Option<&[String]>) -> Option<Vec<&str>> {
            list.map(|list| list.iter().map(|name| name.trim()).filter(|name| !name.is_empty()).collect())
        }
        let (components, functions) =
            (names(self.only_components.as_deref()), names(self.only_functions.as_deref()));
        Ok(self.whole()?.pruned(components.as_deref(), functions.as_deref())?)
    }

    fn whole(&self) -> anyhow::Result<Catalogs> {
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
