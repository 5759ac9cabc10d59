//! Argon2id, for secrets that people choose.

use argon2::{Argon2, PasswordHasher, PasswordVerifier};
use tokio::sync::Semaphore;
use unicode_normalization::UnicodeNormalization;

use crate::{
    store::keys,
    values::{Error, Result},
};

/// A hash takes 19 MiB, so a flood of attempts waits here rather than filling memory.
static HASHING: Semaphore = Semaphore::const_new(2);

async fn slowly<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let turn = HASHING.acquire().await.map_err(Error::internal)?;
    // The turn goes with the work, which runs on even if its caller has gone.
    let task = tokio::task::spawn_blocking(move || {
        let _turn = turn;
        work()
    });
    task.await.map_err(Error::internal)
}

pub async fn hash(secret: &str) -> Result<String> {
    let secret: String = secret.nfkc().collect();
    let salt = keys::random::<16>()?;
    slowly(move || {
        Argon2::default()
            .hash_password_with_salt(secret.as_bytes(), &salt)
            .map(|hash| hash.to_string())
    })
    .await?
    .map_err(Error::internal)
}

/// With no stored hash it takes as long as with one, so the time does not say who has a password.
pub async fn matches(secret: &str, stored: Option<String>) -> Result<bool> {
    let Some(stored) = stored else {
        return hash(secret).await.map(|_| false);
    };
    let secret: String = secret.nfkc().collect();
    slowly(move || {
        Argon2::default()
            .verify_password(secret.as_bytes(), stored.as_str())
            .is_ok()
    })
    .await
}
