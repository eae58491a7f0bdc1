//! Every limit of the engine. Past one, the answer is a diagnostic with the code `limit`.

/// Bytes in one reply or one message.
pub const REPLY_BYTES: usize = 32 << 20;

/// Blocks in one reply.
pub const BLOCKS: usize = 1_000;

/// Components in one surface.
pub const COMPONENTS: usize = 200_000;

/// Bytes in the id that a reply gives a component. One that is made up [`DEPTH`] levels down fits.
pub const ID_BYTES: usize = 2_048;

/// Bytes in the id that a reply gives a surface, which every message repeats.
pub const SURFACE_ID_BYTES: usize = 256;

/// Bytes in an id or other name of a message that is read. It leaves room for those made from a reply's.
pub const NAME_BYTES: usize = 2 * ID_BYTES;

/// Levels of components inside components, and of values inside values.
pub const DEPTH: usize = 100;

/// How far past the end of a list a data update may write.
pub const INDEX_GAP: usize = 10_000;

/// Bytes that one reply may stand for without writing them: variables, macros, the keys of a table's rows, an
/// event's implied context, a check's implied value, what repairs copy, and the parents that edits send again.
pub const EXPANSION_BYTES: usize = 32 << 20;

/// Levels of macros inside macros.
pub const MACRO_DEPTH: usize = 16;

/// Function macros that one reply may run.
pub const MACRO_CALLS: usize = 1_000;

/// Diagnostics reported for one reply.
pub const DIAGNOSTICS: usize = 1_000;

/// Surfaces that are live at once.
pub const SURFACES: usize = 10_000;

/// What one surface may expand to: its nodes, the values that they show, and the work of computing them.
pub const SCREEN_BYTES: usize = 64 << 20;

/// The same, for all surfaces of one view or conversation together.
pub const VIEW_BYTES: usize = 128 << 20;

/// The components and data that the surfaces of one view or conversation hold: their text, and 64 bytes a value.
pub const HELD_BYTES: usize = 256 << 20;

/// List items that all data updates of one view or conversation may skip over.
pub const SKIPPED_ITEMS: usize = 500_000;

/// What each node counts towards [`SCREEN_BYTES`].
pub const NODE_BYTES: usize = 256;

/// Characters in the pattern of a `regex` check.
pub const PATTERN_CHARS: usize = 256;

/// Characters that a `regex` check reads. A longer text fails it.
pub const MATCHED_CHARS: usize = 4_096;

/// Calls that may be waiting when another goes to the agent.
pub const PENDING_CALLS: usize = 1_000;

/// Milliseconds that a function may take to answer, unless the host sets another time.
pub const CALL_TIMEOUT_MS: i64 = 30_000;

/// Inline catalogs in one renderer's capabilities.
pub const INLINE_CATALOGS: usize = 32;
