//! The embedded table: one SQLite file that several processes may share.

use std::{
    fs, io,
    path::Path,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use async_trait::async_trait;
use rusqlite::{
    Connection, ErrorCode, OpenFlags, OptionalExtension, Row, TransactionBehavior, params,
};

use super::{CommitError, Item, Key, Range, Table, Write};
use crate::values::{Error, ErrorKind, Result};

/// More than an everyday change takes.
const ROOM_BYTES: usize = 256 * 1024;
const LOCK_WAIT: Duration = Duration::from_secs(5);

const SCHEMA: &str = "
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL;
    PRAGMA secure_delete = ON;
    CREATE TABLE IF NOT EXISTS items (
        pk TEXT NOT NULL, sk TEXT NOT NULL, body BLOB NOT NULL, version INTEGER NOT NULL, tidy_at INTEGER, due_at INTEGER,
        PRIMARY KEY (pk, sk)
    );
    CREATE INDEX IF NOT EXISTS items_due ON items (due_at) WHERE due_at IS NOT NULL;
    CREATE INDEX IF NOT EXISTS items_tidy ON items (tidy_at) WHERE tidy_at IS NOT NULL;";

const COLUMNS: &str = "pk, sk, body, version, tidy_at, due_at";

pub struct Sqlite(Arc<Mutex<Connection>>);

fn explain(error: rusqlite::Error) -> Error {
    match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => {
            Error::damaged("the database file").of_kind(ErrorKind::DamagedFile)
        }
        Some(ErrorCode::DiskFull) => Error::unavailable(
            "The disk is full, so nothing was changed. Free some space and try again.",
        ),
        Some(ErrorCode::DatabaseBusy) => {
            Error::unavailable("Another program is holding Steward's data. Try again in a moment.")
        }
        _ => Error::unavailable(
            "Steward can't use its data file. Check that the disk has room, and the folder's permissions. To rescue the data, copy the whole folder to a good disk.",
        ),
    }
    .because(error)
}

fn try_writing_beside(database: &Path) -> io::Result<()> {
    let trial = database.with_extension("db-room");
    let written = fs::write(&trial, vec![1; ROOM_BYTES]);
    // Another process's check may have removed it.
    let _ = fs::remove_file(trial);
    written
}

/// SQLite then makes no files beside the database. It would not read its log either, so that must be empty.
fn open_frozen(path: &Path) -> Option<Connection> {
    let has_log = fs::metadata(path.with_extension("db-wal")).is_ok_and(|log| log.len() > 0);
    let address = url::Url::from_file_path(path.canonicalize().ok()?)
        .ok()
        .filter(|_| !has_log)?;
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    Connection::open_with_flags(format!("{address}?immutable=1"), flags).ok()
}

fn item(row: &Row) -> rusqlite::Result<Item> {
    let key = Key {
        partition: row.get(0)?,
        sort_key: row.get(1)?,
    };
    Ok(Item {
        key,
        body: row.get(2)?,
        version: row.get(3)?,
        ttl: row.get(4)?,
        due_at: row.get(5)?,
    })
}

impl Sqlite {
    pub fn open(path: &Path) -> Result<Self> {
        let connection = Connection::open(path).map_err(explain)?;
        connection.busy_timeout(LOCK_WAIT).map_err(explain)?;
        // Switching a new file to WAL does not wait for the lock, so two first starts at once need
        // a retry.
        let mut prepared = connection.execute_batch(SCHEMA);
        for _ in 0..50 {
            if prepared
                .as_ref()
                .is_err_and(|error| error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy))
            {
                std::thread::sleep(Duration::from_millis(20));
                prepared = connection.execute_batch(SCHEMA);
            }
        }
        prepared.map_err(explain)?;
        Ok(Self(Arc::new(Mutex::new(connection))))
    }

    /// For a short command, which can still read from a disk that is full or read-only. A server must not, since it
    /// would miss what others write once the disk is mended.
    pub fn open_if_only_to_read(path: &Path) -> Result<Self> {
        Self::open(path).or_else(|error| {
            let is_unwritable =
                error.kind != ErrorKind::DamagedFile && try_writing_beside(path).is_err();
            let frozen = is_unwritable
                .then(|| open_frozen(path))
                .flatten()
                .ok_or(error)?;
            Ok(Self(Arc::new(Mutex::new(frozen))))
        })
    }

    async fn with<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Connection) -> T + Send + 'static,
    ) -> Result<T> {
        let connection = self.0.clone();
        // A transaction rolls back when a panic drops it, so a poisoned lock guards nothing broken.
        let task = tokio::task::spawn_blocking(move || {
            work(&mut connection.lock().unwrap_or_else(PoisonError::into_inner))
        });
        task.await.map_err(Error::internal)
    }
}

/// Returns false if a condition does not hold.
fn apply(transaction: &Connection, writes: &[Write]) -> rusqlite::Result<bool> {
    for write in writes {
        let (key, condition) = write.key_and_condition();
        let mut select =
            transaction.prepare_cached("SELECT version FROM items WHERE pk = ? AND sk = ?")?;
        let version: Option<u64> = select
            .query_row([&key.partition, &key.sort_key], |row| row.get(0))
            .optional()?;
        if !condition.holds(version) {
            return Ok(false);
        }
        match write {
            Write::Put(item, _) => transaction
                .prepare_cached("INSERT OR REPLACE INTO items VALUES (?, ?, ?, ?, ?, ?)")?
                .execute(params![
                    key.partition,
                    key.sort_key,
                    item.body,
                    item.version,
                    item.ttl,
                    item.due_at
                ])?,
            Write::Delete(..) => transaction.execute(
                "DELETE FROM items WHERE pk = ? AND sk = ?",
                [&key.partition, &key.sort_key],
            )?,
        };
    }
    Ok(true)
}

#[async_trait]
impl Table for Sqlite {
    async fn get(&self, partition: &str, sort_keys: &[String]) -> Result<Vec<Item>> {
        let partition = partition.to_owned();
        let sort_keys = std::collections::BTreeSet::from_iter(sort_keys.to_vec());
        let read = self.with(move |connection| {
            let snapshot = connection.transaction()?;
            let mut select = snapshot.prepare_cached(&format!(
                "SELECT {COLUMNS} FROM items WHERE pk = ? AND sk = ?"
            ))?;
            sort_keys
                .iter()
                .filter_map(|sort_key| {
                    select
                        .query_row([&partition, sort_key], item)
                        .optional()
                        .transpose()
                })
                .collect::<Result<_, _>>()
        });
        read.await?.map_err(explain)
    }

    async fn query(&self, partition: &str, range: &Range) -> Result<Vec<Item>> {
        let partition = partition.to_owned();
        let Range {
            prefix,
            after,
            newest_first,
            limit,
        } = range.clone();
        let end = format!("{prefix}{}", char::MAX);
        let (low, high, order) = match newest_first {
            true => (prefix, after.unwrap_or(end), "DESC"),
            false => (after.map_or(prefix, |after| after + "\0"), end, "ASC"),
        };
        let sql = format!(
            "SELECT {COLUMNS} FROM items WHERE pk = ? AND sk >= ? AND sk < ? ORDER BY sk {order} LIMIT ?"
        );
        let read = self.with(move |connection| {
            connection
                .prepare_cached(&sql)?
                .query_map(
                    params![partition, low, high, limit.min(u32::MAX as usize)],
                    item,
                )?
                .collect::<Result<_, _>>()
        });
        read.await?.map_err(explain)
    }

    async fn commit(&self, writes: &[Write]) -> Result<(), CommitError> {
        let writes = writes.to_vec();
        let refused = |error: rusqlite::Error| match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseBusy) => CommitError::Busy,
            _ => CommitError::Failed(explain(error)),
        };
        let written = self.with(move |connection| {
            let transaction = connection
                .transaction_with_behavior(TransactionBehavior::Immediate)
                .map_err(refused)?;
            if !apply(&transaction, &writes).map_err(refused)? {
                return Err(CommitError::Conflict);
            }
            transaction
                .commit()
                .map_err(|error| match error.sqlite_error_code() {
                    // The log may have been written even though syncing it failed.
                    Some(ErrorCode::SystemIoFailure) => CommitError::Unknown(explain(error)),
                    _ => refused(error),
                })
        });
        written.await.map_err(CommitError::Unknown)?
    }

    async fn due(&self, now: i64, limit: usize) -> Result<Vec<Key>> {
        let read = self.with(move |connection| {
            let mut select = connection.prepare_cached(
                "SELECT pk, sk FROM items WHERE due_at <= ? ORDER BY due_at LIMIT ?",
            )?;
            select
                .query_map(params![now, limit], |row| {
                    Ok(Key {
                        partition: row.get(0)?,
                        sort_key: row.get(1)?,
                    })
                })?
                .collect::<Result<_, _>>()
        });
        read.await?.map_err(explain)
    }

    async fn check_room(&self) -> Result<()> {
        let tried = self.with(|connection| {
            let database = connection.path().filter(|path| !path.is_empty());
            database.map_or(Ok(()), |path| try_writing_beside(path.as_ref()))
        });
        tried.await?.map_err(|error| {
Error::unavailable("Steward can read your household but can't save changes: its disk is full or read-only. Free some space, or check the folder.").because(error)
})
    }

    async fn tidy(&self, now: i64) -> Result<()> {
        let tidied = self.with(move |connection| {
            connection.execute("DELETE FROM items WHERE tidy_at <= ?", [now])?;
            // The log still holds what was erased or deleted since it was last emptied.
            connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")
        });
        tidied.await?.map_err(explain)
    }
}
