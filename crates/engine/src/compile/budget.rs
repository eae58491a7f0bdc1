//! The work that a reply may cause beyond reading each statement once.

use super::scope::DefinitionId;
use crate::limits;

#[derive(Debug, Clone)]
pub(super) struct Budget {
    pub definitions: DefinitionId,
    pub expansion: Expansion,
    /// Bytes of statements that may be compiled again now. What does not fit waits for the block's end.
    pub repeats: usize,
}

impl Budget {
    pub fn new(definitions: DefinitionId) -> Self {
        Self { definitions, expansion: Expansion(limits::EXPANSION_BYTES), repeats: 64 << 10 }
    }
}

/// The bytes that may yet be made without having been written.
#[derive(Debug, Clone)]
pub(super) struct Expansion(usize);

impl Expansion {
    /// A draft is made again and again, so it may substitute little.
    pub const DRAFT: Self = Self(64 << 10);

    /// Counts `bytes`, and says whether they were within the limit. Once some were not, none are left.
    pub fn spend(&mut self, bytes: usize) -> bool {
        let within = bytes <= self.0;
        self.0 = self.0.saturating_sub(bytes);
        within
    }

    pub fn is_spent(&self) -> bool {
        self.0 == 0
    }
}
