//! The `--wire` option.

use weft_ui::Catalogs;
use weft_ui::dialect::{Wire, Writer};

#[derive(clap::Args, Default)]
pub struct WireArgs {
    /// The dialect to write: 1.0, v1.0, 0.9.1, 0.9 or 0.8
    #[arg(long, value_name = "W", default_value = "1.0")]
    pub wire: Wire,
    /// What the renderer calls the basic catalog, where that is not the usual id of its older dialect
    #[arg(long, value_name = "ID", requires = "wire")]
    basic_id: Option<String>,
}

impl WireArgs {
    pub fn writer(&self, catalogs: &Catalogs) -> Writer {
        Writer::new(self.wire, catalogs)
            .with_basic_id(self.basic_id.as_deref().unwrap_or(self.wire.basic_id()))
    }
}
