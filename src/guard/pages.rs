//! Web pages that a plan reads. They are pinned under the plan's digest, so a commit sees the page that its preview saw.

use super::Guard;
use crate::{
    home::{Pages, Plan, Result},
    store::{Batch, Condition, load::Loaded, record},
};

/// Longer than any token or pending action lasts.
const PINNED_SECONDS: i64 = 2 * 86_400;

fn sort(digest: &str) -> String {
    format!("seen#{digest}")
}

impl Guard {
    /// `agreed` is the digest of the plan that someone was shown, if this is its commit.
    pub(super) async fn add_page(&self, loaded: &mut Loaded, url: String, agreed: Option<&str>) -> Result<()> {
        if let Some(digest) = agreed {
            let pinned = record::fetch::<Pages>(&*self.table, &loaded.key(sort(digest))).await?;
            loaded.snapshot.pages.extend(pinned.into_iter().flat_map(|(pages, _)| pages));
        }
        if !loaded.snapshot.pages.contains_key(&url) {
            loaded.snapshot.pages.insert(url.clone(), (self.read_page)(url).await?);
        }
        Ok(())
    }

    pub(super) async fn pin_pages(&self, loaded: &Loaded, plan: &Plan) -> Result<()> {
        if loaded.snapshot.pages.is_empty() {
            return Ok(());
        }
        let mut batch = Batch::default();
        let item = record::pack(
            loaded.key(sort(&plan.digest)),
            &loaded.snapshot.pages,
            Some(self.now().as_second() + PINNED_SECONDS),
            &mut batch,
        )?;
        batch.put(item, Condition::Always);
        Ok(batch.commit(&*self.table).await?)
    }
}
