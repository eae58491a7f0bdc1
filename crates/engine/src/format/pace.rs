//! How often an unfinished statement may be shown.

/// A2UI replaces a component whole, so showing one at every chunk would cost the square of its size.
/// Drafts are paid for from an allowance that grows with the reply: a reply of the usual size is
/// smooth, and in a very large one the steps get longer and the total stays linear.
#[derive(Debug, Clone, Default)]
pub(crate) struct Pace {
    allowance: usize,
    spent: usize,
}

const OPENING_ALLOWANCE: usize = 32 << 10;
const ALLOWANCE_PER_BYTE: usize = 2;
/// The message around a draft.
const ENVELOPE: usize = 128;

impl Pace {
    /// The reply now has this many bytes.
    pub fn advance(&mut self, reply_length: usize) {
        self.allowance = OPENING_ALLOWANCE + ALLOWANCE_PER_BYTE * reply_length;
    }

    /// Pays for a draft of about `size` bytes, if it can.
    pub fn afford(&mut self, size: usize) -> bool {
        let affordable = self.spent + size + ENVELOPE <= self.allowance;
        if affordable {
            self.spent += size + ENVELOPE;
        }
        affordable
    }

    /// Whether text that was last shown at `shown` bytes has grown enough to show again.
    pub fn has_grown(shown: usize, now: usize) -> bool {
        now >= super::GROWING_TEXT && now >= shown + 8 + shown / 8
    }
}
