//! Every limit of the engine. Past one, the answer is a diagnostic with the code `limit`.

/// Bytes in one reply or one message.
pub const REPLY_BYTES: usize = 32 << 20;

/// Components in one surface.
pub const COMPONENTS: usize = 200_000;

/// Levels of components inside components, and of values inside values.
pub const DEPTH: usize = 100;

/// How far past the end of a list a data update may write.
pub const INDEX_GAP: usize = 10_000;

/// Bytes that variables and macros may add to one reply by substitution.
pub const EXPANSION_BYTES: usize = 32 << 20;

/// Diagnostics reported for one reply.
pub const DIAGNOSTICS: usize = 1_000;
