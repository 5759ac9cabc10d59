//! Short, stable names for content. Stored keys hold these, so changing them needs a migration.

use std::io::{self, BufWriter, Write};

use ring::digest::{Context, Digest, SHA256, digest};
use serde::Serialize;

use super::{Error, Result};

const FINGERPRINT_DIGITS: usize = 32;

/// The first 128 bits of SHA-256, in hex.
pub fn fingerprint(bytes: &[u8]) -> String {
    digits_of(digest(&SHA256, bytes))
}

/// The [`fingerprint`] of a value's JSON, which is never held in memory whole.
pub fn fingerprint_json(value: &impl Serialize) -> Result<String> {
    let mut hasher = Hasher(Context::new(&SHA256));
    let mut buffered = BufWriter::new(&mut hasher);
    serde_json::to_writer(&mut buffered, value).map_err(Error::internal)?;
    buffered.flush().map_err(Error::internal)?;
    drop(buffered);
    Ok(digits_of(hasher.0.finish()))
}

fn digits_of(digest: Digest) -> String {
    let mut digits = hex::encode(digest);
    digits.truncate(FINGERPRINT_DIGITS);
    digits
}

struct Hasher(Context);

impl Write for Hasher {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_has_the_fingerprint_of_its_text() {
        let value = vec!["crème"; 5_000];
        let text = serde_json::to_vec(&value).unwrap();
        assert_eq!(fingerprint_json(&value).unwrap(), fingerprint(&text));
    }
}
