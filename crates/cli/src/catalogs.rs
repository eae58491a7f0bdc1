//! The `--catalog` option.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, ensure};
use weft_ui::catalog::EXTENDED_ID;
use weft_ui::diagnostic::Code;
use weft_ui::embed::named_catalog;
use weft_ui::{Catalog, Catalogs, Diagnostic};

use crate::input;

#[derive(clap::Args, Clone, Default)]
pub struct CatalogArgs {
    /// A catalog's JSON Schema file, `basic` or `extended`. Repeat it to mix catalogs [default: basic]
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
        self.load_or(&[])
    }

    /// `otherwise` names the catalogs when no flag does.
    pub fn load_or(&self, otherwise: &[String]) -> anyhow::Result<Catalogs> {
        let whole = match if self.catalogs.is_empty() { otherwise } else { &self.catalogs } {
            [] => Catalogs::default(),
            names => Catalogs::new(names.iter().map(|name| load(name)).collect::<anyhow::Result<Vec<_>>>()?),
        };
        let [components, functions] = [&self.only_components, &self.only_functions].map(|list| {
            let names = list.as_ref()?.iter().map(|name| name.trim());
            Some(names.filter(|name| !name.is_empty()).collect::<Vec<_>>())
        });
        Ok(whole.pruned(components.as_deref(), functions.as_deref())?)
    }
}

/// `catalogs` and then the built-in ones, which messages may name without anyone loading them.
pub fn with_built_in(catalogs: &Catalogs) -> Catalogs {
    Catalogs::new(catalogs.as_slice().iter().cloned().chain([Catalog::basic(), Catalog::extended()]))
}

/// The option that was probably forgotten. A diagnostic's own hint is for a model, which has no options.
pub fn advice(diagnostic: &Diagnostic) -> Option<&'static str> {
    let name = diagnostic.message.split('`').nth(1)?;
    let extended = "the extended catalog has more components: --catalog extended";
    match diagnostic.code {
        Code::UnknownComponent if Catalog::basic().component(name).is_some() => Some(
            "basic components need --catalog basic beside any other, and a place in any --only-components",
        ),
        Code::UnknownComponent if Catalog::extended().component(name).is_some() => Some(extended),
        Code::UnknownCatalog if name == EXTENDED_ID => Some(extended),
        _ => None,
    }
}

fn load(name: &str) -> anyhow::Result<Arc<Catalog>> {
    if let Some(catalog) = named_catalog(name) {
        return Ok(catalog);
    }
    ensure!(
        Path::new(name).exists(),
        "there is no catalog {name}; name a file, `basic` or `extended`, and repeat --catalog for several"
    );
    let text = input::read(Path::new(name))?;
    Ok(Catalog::from_json(&text).with_context(|| format!("cannot load the catalog {name}"))?.into())
}
