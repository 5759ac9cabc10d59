//! Short, stable names for content. Stored keys hold these, so changing them needs a migration.

use ring::digest::{SHA256, digest};

const FINGERPRINT_DIGITS: usize = 32;

/// The first 128 bits of SHA-256, in hex.
pub fn fingerprint(bytes: &[u8]) -> String {
    let mut digits = hex::encode(digest(&SHA256, bytes));
    digits.truncate(FINGERPRINT_DIGITS);
    digits
}
