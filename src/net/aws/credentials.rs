//! Credentials that outlast the request which asked for them. A helper that opens a password manager can
//! take longer than a request may, and the SDK would start it afresh each time.

use std::{
    sync::Arc,
    time::{Duration, SystemTime},
};

use aws_credential_types::{
    Credentials,
    provider::{
        self, ProvideCredentials, SharedCredentialsProvider, error::CredentialsError, future,
    },
};
use tokio::sync::Mutex;

/// They are renewed when they have no more than this left.
const MARGIN: Duration = Duration::from_secs(60);

#[derive(Clone, Debug)]
pub struct Remembered {
    source: SharedCredentialsProvider,
    last: Arc<Mutex<Option<Credentials>>>,
}

impl Remembered {
    pub fn new(source: SharedCredentialsProvider) -> Self {
        Self {
            source,
            last: Arc::default(),
        }
    }

    async fn current(self) -> provider::Result {
        let mut last = self.last.lock().await;
        let is_good = |known: &Credentials| {
            known
                .expiry()
                .is_none_or(|end| end > SystemTime::now() + MARGIN)
        };
        if let Some(known) = last.clone().filter(is_good) {
            return Ok(known);
        }
        let fresh = self.source.provide_credentials().await?;
        *last = Some(fresh.clone());
        Ok(fresh)
    }
}

impl ProvideCredentials for Remembered {
    fn provide_credentials<'a>(&'a self) -> future::ProvideCredentials<'a>
    where
        Self: 'a,
    {
        // In a task of its own, it carries on when the request is given up.
        let task = tokio::spawn(self.clone().current());
        future::ProvideCredentials::new(async { task.await.map_err(CredentialsError::unhandled)? })
    }
}
