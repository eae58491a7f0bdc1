//! The thread that owns the SQLite connection. What queues up during one commit shares the next.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use rusqlite::{Connection, TransactionBehavior};
use tokio::sync::{broadcast, oneshot};

use super::Change;
use crate::{Error, Result};

/// How often to look for what another process has written.
const POLL: Duration = Duration::from_millis(100);
/// Often, so that little is left when a busy writer must make a checkpoint of its own.
const CHECKPOINT: Duration = Duration::from_millis(100);
const BATCH: usize = 512;

/// Hands over a job's result, once it is known whether its transaction was committed.
type Finish = Box<dyn FnOnce(Result<()>)>;

type Run = Box<dyn FnOnce(&Connection) -> (Result<()>, Finish) + Send>;

struct Job {
    writes: bool,
    run: Run,
}

pub(super) struct Worker(mpsc::Sender<Job>);

impl Worker {
    /// `background` copies the write-ahead log into the database, so that no append waits for the disk.
    pub fn start(connection: Connection, background: Connection, changes: broadcast::Sender<Change>) -> Self {
        let (sender, jobs) = mpsc::channel();
        let (alive, stopped) = mpsc::channel::<()>();
        std::thread::spawn(move || {
            work(connection, &jobs, &changes);
            drop(alive);
        });
        std::thread::spawn(move || {
            while stopped.recv_timeout(CHECKPOINT) == Err(RecvTimeoutError::Timeout) {
                // The next round, or SQLite's own checkpoint, makes up for one that fails.
                background.execute_batch("PRAGMA wal_checkpoint(PASSIVE)").ok();
            }
        });
        Self(sender)
    }

    pub async fn run<T: Send + 'static>(
        &self,
        writes: bool,
        job: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T> {
        let (sender, receiver) = oneshot::channel();
        let run = Box::new(move |connection: &Connection| {
            let result = job(connection).map_err(Error::store);
            let status = result.as_ref().map(drop).map_err(Error::clone);
            (
                status,
                Box::new(move |committed: Result<()>| drop(sender.send(committed.and(result)))) as Finish,
            )
        });
        self.0.send(Job { writes, run }).ok();
        receiver.await.map_err(|_| Error::store("the transaction was given up"))?
    }
}

fn work(mut connection: Connection, jobs: &mpsc::Receiver<Job>, changes: &broadcast::Sender<Change>) {
    let version =
        |connection: &Connection| connection.pragma_query_value(None, "data_version", |row| row.get(0)).ok();
    let (mut seen, mut polled): (Option<i64>, _) = (version(&connection), Instant::now());
    loop {
        match jobs.recv_timeout(POLL) {
            Ok(first) => {
                transact(&mut connection, [first].into_iter().chain(jobs.try_iter().take(BATCH)).collect())
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return,
        }
        if polled.elapsed() >= POLL {
            polled = Instant::now();
            if std::mem::replace(&mut seen, version(&connection)) != seen {
                changes.send(Change::Unknown).ok();
            }
        }
    }
}

fn transact(connection: &mut Connection, batch: Vec<Job>) {
    let writes = batch.iter().any(|job| job.writes);
    let behavior = if writes { TransactionBehavior::Immediate } else { TransactionBehavior::Deferred };
    let mut finishes = Vec::with_capacity(batch.len());
    let committed =
        connection.transaction_with_behavior(behavior).map_err(Error::store).and_then(|transaction| {
            for job in batch {
                let (status, finish) = (job.run)(&transaction);
                finishes.push(finish);
                status?;
            }
            transaction.commit().map_err(Error::store)
        });
    if let Err(error) = &committed {
        tracing::error!("{error}");
    }
    finishes.into_iter().for_each(|finish| finish(committed.clone()));
}
