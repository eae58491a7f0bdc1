//! Logs in one SQLite file, which several processes may share.

mod checkpoint;
mod purge;
mod worker;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, Row, TransactionBehavior, params};
use tokio::sync::broadcast;

use self::worker::Worker;
use super::{Appended, Change, Info, Mark, STORE_VERSION, Store, check_version, is_full, now, time};
use crate::folder::{make_private_file, make_private_folder};
use crate::{Error, Result};

/// A commit is in the write-ahead log before it returns, and so survives the process. SQLite's own
/// checkpoint holds up the writer, and is left only for when several processes keep the log from starting again.
const SETTINGS: &str = "
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    PRAGMA secure_delete = ON;
    PRAGMA wal_autocheckpoint = 128000;";

const SCHEMA: &str = "
    CREATE TABLE conversations (
        log INTEGER PRIMARY KEY AUTOINCREMENT,
        id TEXT NOT NULL UNIQUE,
        app TEXT,
        title TEXT,
        created INTEGER NOT NULL,
        updated INTEGER NOT NULL,
        node TEXT
    );
    CREATE INDEX by_updated ON conversations (updated);
    CREATE INDEX running ON conversations (node) WHERE node IS NOT NULL;
    CREATE TABLE events (
        log INTEGER NOT NULL,
        id INTEGER NOT NULL,
        event TEXT NOT NULL,
        PRIMARY KEY (log, id)
    ) WITHOUT ROWID;";

const SELECT: &str = "SELECT id, app, title, created, updated, log, node,
    (SELECT coalesce(max(id), 0) FROM events WHERE events.log = conversations.log) FROM conversations";

/// The default store.
pub struct Sqlite {
    worker: Worker,
    changes: broadcast::Sender<Change>,
    node: String,
    nodes: PathBuf,
    /// Locked for as long as this process lives, however it ends.
    _alive: File,
}

impl Sqlite {
    /// Opens `weft.db` in `folder`, making both if need be.
    ///
    /// # Errors
    /// When it cannot be opened, or has another version's format.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let (path, nodes) = (folder.as_ref().join("weft.db"), folder.as_ref().join("nodes"));
        make_private_folder(folder.as_ref())
            .and_then(|()| fs::create_dir_all(&nodes))
            .map_err(Error::store)?;
        // Nodes start one at a time, so that none is taken for dead before it has its lock.
        let _starting = lock(&folder.as_ref().join("start.lock"))?;
        let files = fs::read_dir(&nodes).map_err(Error::store)?.flatten().map(|file| file.path());
        files.filter(|file| is_dead(file)).for_each(|file| drop(fs::remove_file(file)));
        let node = uuid::Uuid::new_v4().simple().to_string();
        let alive = lock(&nodes.join(&node))?;

        make_private_file(&path).map_err(Error::store)?;
        let mut connection = Connection::open(&path).map_err(Error::store)?;
        check_version(prepare(&mut connection).map_err(Error::store)?)?;
        connection
            .execute_batch(purge::SCHEMA)
            .and_then(|()| purge::resume(&connection))
            .map_err(Error::store)?;
        let changes = broadcast::Sender::new(1);
        let worker =
            Worker::start(connection, Connection::open(&path).map_err(Error::store)?, changes.clone());
        Ok(Self { worker, changes, node, nodes, _alive: alive })
    }
}

fn lock(path: &Path) -> Result<File> {
    File::create(path).and_then(|file| file.lock().map(|()| file)).map_err(Error::store)
}

fn is_dead(node: &Path) -> bool {
    match File::open(node) {
        Ok(file) => file.try_lock_shared().is_ok(),
        Err(error) => error.kind() == std::io::ErrorKind::NotFound,
    }
}

/// Makes the tables in a new file, and gives the file's version.
fn prepare(connection: &mut Connection) -> rusqlite::Result<u32> {
    connection.busy_timeout(checkpoint::PATIENCE)?;
    connection.execute_batch(SETTINGS)?;
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let version = transaction.pragma_query_value(None, "user_version", |row| row.get(0))?;
    if version != 0 {
        return Ok(version);
    }
    transaction.execute_batch(SCHEMA)?;
    transaction.pragma_update(None, "user_version", STORE_VERSION)?;
    transaction.commit().map(|()| STORE_VERSION)
}

fn to_info(row: &Row) -> rusqlite::Result<Info> {
    Ok(Info {
        id: row.get(0)?,
        app: row.get(1)?,
        title: row.get(2)?,
        created: time(row.get(3)?),
        updated: time(row.get(4)?),
        log: row.get(5)?,
        node: row.get(6)?,
        last_event: row.get::<_, i64>(7)? as u64,
    })
}

fn find(db: &Connection, id: &str) -> rusqlite::Result<Info> {
    db.prepare_cached(&format!("{SELECT} WHERE id = ?"))?.query_row([id], to_info)
}

/// `None` if the conversation has been deleted.
fn length(db: &Connection, log: i64) -> rusqlite::Result<Option<i64>> {
    let sql =
        "SELECT (SELECT coalesce(max(id), 0) FROM events WHERE log = ?1) FROM conversations WHERE log = ?1";
    db.prepare_cached(sql)?.query_row([log], |row| row.get(0)).optional()
}

#[async_trait::async_trait]
impl Store for Sqlite {
    fn node(&self) -> &str {
        &self.node
    }

    fn changes(&self) -> broadcast::Receiver<Change> {
        self.changes.subscribe()
    }

    async fn create(&self, id: &str, app: Option<&str>) -> Result<Info> {
        let (id, app) = (id.to_owned(), app.map(str::to_owned));
        let sql = "INSERT OR IGNORE INTO conversations (id, app, created, updated) VALUES (?1, ?2, ?3, ?3)";
        let create = move |db: &Connection| {
            db.prepare_cached(sql)?.execute(params![id, app, now()])?;
            find(db, &id)
        };
        self.worker.run(true, create).await
    }

    async fn info(&self, id: &str) -> Result<Option<Info>> {
        let id = id.to_owned();
        self.worker.run(false, move |db| find(db, &id).optional()).await
    }

    async fn list(&self, offset: u32, limit: u32) -> Result<Vec<Info>> {
        let sql = format!("{SELECT} ORDER BY updated DESC, log DESC LIMIT ? OFFSET ?");
        self.worker
            .run(false, move |db| db.prepare_cached(&sql)?.query_map([limit, offset], to_info)?.collect())
            .await
    }

    async fn delete(&self, id: &str, unless_after: Timestamp) -> Result<bool> {
        let id = id.to_owned();
        let delete = move |db: &Connection| {
            let sql = "DELETE FROM conversations WHERE id = ? AND updated <= ? RETURNING log";
            let log =
                db.query_row(sql, params![id, unless_after.as_millisecond()], |row| row.get::<_, i64>(0));
            log.optional()?.map(|log| purge::begin(db, log).map(|()| log)).transpose()
        };
        let Some(log) = self.worker.run(true, delete).await? else { return Ok(false) };
        while self.worker.run(true, move |db| purge::step(db, log)).await? {}
        Ok(true)
    }

    async fn stale(&self, before: Timestamp) -> Result<Vec<String>> {
        let sql = "SELECT id FROM conversations WHERE updated < ? AND node IS NULL LIMIT 1000";
        let before = [before.as_millisecond()];
        self.worker
            .run(false, move |db| db.prepare_cached(sql)?.query_map(before, |row| row.get(0))?.collect())
            .await
    }

    async fn append(&self, info: &Info, after: u64, entries: &[Arc<str>], mark: Mark) -> Result<Appended> {
        let (log, after, entries) = (info.log, after as i64, entries.to_vec());
        let node = matches!(mark, Mark::Begin(_)).then(|| self.node.clone());
        let append = move |db: &Connection| {
            match length(db, log)? {
                None => return Ok(Appended::Gone),
                Some(length) if length != after => return Ok(Appended::Behind),
                Some(_) => {}
            }
            let mut insert = db.prepare_cached("INSERT INTO events VALUES (?, ?, ?)")?;
            for (id, entry) in (after + 1..).zip(&entries) {
                insert.execute(params![log, id, &**entry])?;
            }
            let (moves_turn, title) = match mark {
                Mark::None => return Ok(Appended::Stored),
                Mark::Touch => (false, None),
                Mark::Begin(title) => (true, title),
                Mark::End => (true, None),
            };
            let sql = "UPDATE conversations SET updated = ?, title = coalesce(title, ?), node = iif(?, ?, node) WHERE log = ?";
            db.prepare_cached(sql)?
                .execute(params![now(), title, moves_turn, node, log])
                .map(|_| Appended::Stored)
        };
        self.worker.run(true, append).await
    }

    async fn read(&self, info: &Info, after: u64, limit: u32) -> Result<Option<Vec<Arc<str>>>> {
        let log = info.log;
        let read = move |db: &Connection| {
            match length(db, log)? {
                None => return Ok(None),
                Some(length) if length <= after as i64 => return Ok(Some(Vec::new())),
                Some(_) => {}
            }
            // With `LIMIT ?`, SQLite would compile this again for each call.
            let mut select =
                db.prepare_cached("SELECT event FROM events WHERE log = ? AND id > ? ORDER BY id")?;
            let (mut rows, mut entries, mut bytes) = (select.query([log, after as i64])?, Vec::new(), 0);
            while !is_full(entries.len(), bytes, limit)
                && let Some(row) = rows.next()?
            {
                let entry: Arc<str> = row.get(0)?;
                bytes += entry.len();
                entries.push(entry);
            }
            Ok(Some(entries))
        };
        self.worker.run(false, read).await
    }

    async fn unattended(&self) -> Result<Vec<(String, String)>> {
        let running = |db: &Connection| {
            let mut select =
                db.prepare_cached("SELECT id, node FROM conversations WHERE node IS NOT NULL")?;
            select.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?.collect()
        };
        let mut running: Vec<(String, String)> = self.worker.run(false, running).await?;
        running.retain(|(_, node)| *node == self.node || is_dead(&self.nodes.join(node)));
        Ok(running)
    }
}
