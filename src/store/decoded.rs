//! Documents that this process has decoded lately. Each is still read from the table, and found here by the hash of what was
//! read, so nothing stale can be served: only the inflating and parsing are saved.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, PoisonError},
};

use super::Key;
use crate::plan::document::Document;

/// Room for one household at every limit, or dozens of usual ones.
const MOST_BYTES: usize = 8 << 20;
/// What the tree and the allocator take for an entry besides its text.
const ENTRY_OVERHEAD: usize = 100;

struct Kept {
    hash: String,
    document: Arc<Document>,
    bytes: usize,
}

#[derive(Default)]
pub struct Decoded(Mutex<(BTreeMap<Key, Kept>, usize)>);

impl Decoded {
    pub fn get(&self, key: &Key, hash: &str) -> Option<Arc<Document>> {
        let (kept, _) = &*self.0.lock().unwrap_or_else(PoisonError::into_inner);
        kept.get(key)
            .filter(|kept| kept.hash == hash)
            .map(|kept| kept.document.clone())
    }

    /// When it is full it starts again from empty, which costs each household one decoding.
    pub fn keep(&self, key: &Key, hash: &str, document: Document) -> Arc<Document> {
        let bytes = document
            .entries
            .iter()
            .map(|(path, raw)| path.len() + raw.get().len() + ENTRY_OVERHEAD)
            .sum::<usize>();
        let new = Kept {
            hash: hash.to_owned(),
            document: Arc::new(document),
            bytes: bytes + ENTRY_OVERHEAD,
        };
        let (document, (kept, total)) = (
            new.document.clone(),
            &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner),
        );
        *total -= kept.remove(key).map_or(0, |old| old.bytes);
        if *total + new.bytes > MOST_BYTES {
            (*kept, *total) = Default::default();
        }
        *total += new.bytes;
        kept.insert(key.clone(), new);
        document
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::entry;

    #[test]
    fn only_the_same_bytes_of_the_same_household_are_found_and_room_is_bounded() {
        let (decoded, key) = (Decoded::default(), |household: usize| {
            Key::new(&household.to_string(), "doc#list")
        });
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
        (2..30).for_each(|household| drop(decoded.keep(&key(household), "any", megabyte.clone())));
        assert!(
            (2..30)
                .filter(|household| decoded.get(&key(*household), "any").is_some())
                .count()
                < 8
        );
    }
}
