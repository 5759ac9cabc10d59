//! Documents that this process has decoded lately. Each is still read from the table, and is found
//! here by the hash of what was read. So nothing stale is served: only inflating and parsing are
//! saved.

use std::sync::Arc;

use quick_cache::{Weighter, sync::Cache};

use super::Key;
use crate::plan::document::Document;

/// Room for one household at every limit, or dozens of usual ones.
const MOST_BYTES: u64 = 8 << 20;
/// What the tree and the allocator take for an entry besides its text.
const ENTRY_OVERHEAD_BYTES: usize = 100;

#[derive(Clone)]
struct Cached {
    hash: String,
    document: Arc<Document>,
}

#[derive(Clone)]
struct Bytes;

impl Weighter<Key, Cached> for Bytes {
    fn weight(&self, _: &Key, cached: &Cached) -> u64 {
        let mut bytes = ENTRY_OVERHEAD_BYTES;
        for (path, raw) in &cached.document.entries {
            bytes += path.len() + raw.get().len() + ENTRY_OVERHEAD_BYTES;
        }
        bytes as u64
    }
}

pub struct Decoded(Cache<Key, Cached, Bytes>);

impl Default for Decoded {
    /// The cache makes a shard for every 32 items that it is told to expect, and gives each an
    /// equal share of the room. It is told to expect few, so that the largest document fits.
    fn default() -> Self {
        Self(Cache::with_weighter(1, MOST_BYTES, Bytes))
    }
}

impl Decoded {
    pub fn get(&self, key: &Key, hash: &str) -> Option<Arc<Document>> {
        let cached = self.0.get(key)?;
        if cached.hash != hash {
            return None;
        }
        Some(cached.document)
    }

    pub fn keep(&self, key: &Key, hash: &str, document: Document) -> Arc<Document> {
        let document = Arc::new(document);
        let cached = Cached {
            hash: hash.to_owned(),
            document: document.clone(),
        };
        self.0.insert(key.clone(), cached);
        document
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::entry;

    #[test]
    fn only_the_same_bytes_of_the_same_household_are_found_and_room_is_bounded() {
        let decoded = Decoded::default();
        let key = |household: usize| Key::new(&household.to_string(), "doc#list");
        let mut megabyte = Document::default();
        megabyte.entries.insert(
            "line/tea".into(),
            entry::encode(&"x".repeat(1 << 20)).unwrap(),
        );
        for hash in ["old"; 20].into_iter().chain(["new"]) {
            decoded.keep(&key(1), "kept", Document::default());
            decoded.keep(&key(0), hash, megabyte.clone());
        }
        let found = [(0, "new"), (1, "kept"), (0, "old"), (1, "new")]
            .map(|(of, hash)| decoded.get(&key(of), hash).is_some());
        assert_eq!(found, [true, true, false, false]);
        for household in 2..30 {
            decoded.keep(&key(household), "any", megabyte.clone());
        }
        assert!(
            (2..30)
                .filter(|household| decoded.get(&key(*household), "any").is_some())
                .count()
                < 8
        );
    }
}
