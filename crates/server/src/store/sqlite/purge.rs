//! Taking a deleted conversation's events away a little at a time, so that other writes come in between.

use rusqlite::{Connection, OptionalExtension};

/// Older files lack it. What it lists at the start was left by a crash.
pub(super) const SCHEMA: &str = "CREATE TABLE IF NOT EXISTS deleted (log INTEGER PRIMARY KEY)";

const STEP_BYTES: i64 = 1 << 20;
/// A small row costs as much as this many bytes more.
const ROW_BYTES: i64 = 256;

pub(super) fn begin(db: &Connection, log: i64) -> rusqlite::Result<()> {
    db.prepare_cached("INSERT INTO deleted VALUES (?)")?.execute([log]).map(drop)
}

/// Says whether the log has more.
pub(super) fn step(db: &Connection, log: i64) -> rusqlite::Result<bool> {
    let last = step_end(db, log)?;
    db.prepare_cached("DELETE FROM events WHERE log = ? AND id <= ?")?
        .execute([log, last.unwrap_or(i64::MAX)])?;
    if last.is_none() {
        db.prepare_cached("DELETE FROM deleted WHERE log = ?")?.execute([log])?;
    }
    Ok(last.is_some())
}

/// The event at which a step is full, if it ever is.
fn step_end(db: &Connection, log: i64) -> rusqlite::Result<Option<i64>> {
    let mut select =
        db.prepare_cached("SELECT id, octet_length(event) FROM events WHERE log = ? ORDER BY id")?;
    let (mut rows, mut bytes) = (select.query([log])?, 0);
    while let Some(row) = rows.next()? {
        bytes += row.get::<_, i64>(1)? + ROW_BYTES;
        if bytes >= STEP_BYTES {
            return row.get(0).map(Some);
        }
    }
    Ok(None)
}

/// Finishes every deletion that was cut short.
pub(super) fn resume(db: &Connection) -> rusqlite::Result<()> {
    while let Some(log) = db.query_row("SELECT log FROM deleted", [], |row| row.get(0)).optional()? {
        while step(db, log)? {}
    }
    Ok(())
}
