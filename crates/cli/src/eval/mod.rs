//! Compares formats on the same briefs: how often a reply works, and what it costs.

pub mod briefs;
pub mod live;
pub mod page;
pub mod saved;
mod score;
pub mod summary;

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use tiktoken_rs::CoreBPE;
use weft_ui::{Catalogs, Format, Prompt};

use self::briefs::Brief;
use self::score::Score;
pub use self::summary::Summary;

/// What is being compared.
pub struct Plan {
    pub catalogs: Catalogs,
    pub formats: Vec<Format>,
    pub briefs: Vec<Brief>,
    /// One vocabulary for every model, so that counts can be compared.
    vocabulary: CoreBPE,
}

/// One brief in one format.
pub struct Trial {
    /// The place of its brief in the plan.
    pub brief: usize,
    pub format: Format,
    pub reply: String,
    /// An error is a request that failed, which says nothing about the format.
    pub score: Result<Score, String>,
    pub first_paint: Option<Duration>,
    pub end: Option<Duration>,
}

impl Plan {
    pub fn new(catalogs: Catalogs, formats: Vec<Format>) -> anyhow::Result<Self> {
        Ok(Self { catalogs, formats, briefs: Vec::new(), vocabulary: tiktoken_rs::o200k_base()? })
    }

    fn prompt(&self, format: Format) -> String {
        Prompt::new(&self.catalogs, format).render()
    }

    fn tokens(&self, text: &str) -> usize {
        self.vocabulary.encode_ordinary(text).len()
    }

    /// Formats take turns, so that a provider's slow minute falls on all of them.
    fn pairs(&self) -> impl Iterator<Item = (usize, Format)> {
        (0..self.briefs.len()).flat_map(|brief| self.formats.iter().map(move |format| (brief, *format)))
    }

    /// Drawn only on a terminal.
    fn progress(&self) -> anyhow::Result<ProgressBar> {
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {elapsed} {wide_msg}")?;
        Ok(ProgressBar::new(self.pairs().count() as u64)
            .with_style(style)
            .with_finish(ProgressFinish::AndClear))
    }
}
