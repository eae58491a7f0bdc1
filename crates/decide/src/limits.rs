//! Every limit of decisions.

/// Characters in a request. A longer one says more than a choice of screen can honour, and is not accepted.
pub const REQUEST_CHARS: usize = 600;

/// Options of one question.
pub const OPTIONS: usize = 255;

/// Levels of a score.
pub const LEVELS: usize = 10;

/// Examples of one question.
pub const EXAMPLES: usize = 4_000;

/// Rows that a writer may be asked for in one list.
pub const ROWS: usize = 50;

/// Bytes that are read of a writer's or a decider's reply.
pub const REPLY_BYTES: usize = 1 << 20;

/// Levels of objects and lists in data that is laid out.
pub const DATA_DEPTH: usize = 24;
