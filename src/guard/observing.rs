//! Web pages and look-ups that a plan reads. They are pinned under the plan's digest, so a commit sees what its preview saw.

use jiff::Timestamp;
use tokio::task::JoinSet;

use super::Guard;
use crate::{
    home::{
        household::{Inquiry, Pages, Plan},
        world::findings::{Findings, Observed},
    },
    outside::services,
    store::{Batch, Condition, load::Loaded, record},
    values::{Error, Result},
};

/// Longer than any token or pending action lasts.
const PINNED_SECONDS: i64 = 2 * 86_400;

fn sort_key(digest: &str) -> String {
    format!("seen#{digest}")
}

fn cache_sort(key: &str) -> String {
    format!("cache#{key}")
}

impl Guard {
    /// `agreed` is the digest of the plan that someone was shown, if this is its commit.
    async fn add_pinned(&self, loaded: &mut Loaded, agreed: Option<&str>) -> Result<()> {
        let Some(digest) = agreed else { return Ok(()) };
        if let Some(((pages, findings), _)) =
            record::fetch::<(Pages, Findings)>(&*self.table, &loaded.key(sort_key(digest))).await?
        {
            loaded.snapshot.pages.extend(pages);
            loaded.snapshot.findings.extend(findings);
        }
        Ok(())
    }

    pub(super) async fn add_page(
        &self,
        loaded: &mut Loaded,
        url: String,
        agreed: Option<&str>,
    ) -> Result<()> {
        self.add_pinned(loaded, agreed).await?;
        if !loaded.snapshot.pages.contains_key(&url) {
            loaded
                .snapshot
                .pages
                .insert(url.clone(), (self.read_page)(url).await?);
        }
        Ok(())
    }

    /// From what is pinned, else from the cache, else from the services, all at once.
    pub(super) async fn add_findings(
        &self,
        loaded: &mut Loaded,
        mut inquiries: Vec<Inquiry>,
        agreed: Option<&str>,
    ) -> Result<()> {
        self.add_pinned(loaded, agreed).await?;
        inquiries.retain(|inquiry| {
            !loaded
                .snapshot
                .findings
                .contains_key(&inquiry.question.key())
        });
        if inquiries.is_empty() {
            return Ok(());
        }
        // The world outside keeps its own time, whatever hour a plan is made for.
        let now = Timestamp::now().as_second();
        let keys: Vec<String> = inquiries
            .iter()
            .map(|inquiry| cache_sort(&inquiry.question.key()))
            .collect();
        let (cached, mut asking) = (
            self.table.get(&loaded.partition, &keys).await?,
            JoinSet::new(),
        );
        for Inquiry {
            question,
            is_demo,
            today,
        } in inquiries
        {
            let key = question.key();
            if let Some(item) = cached
                .iter()
                .find(|item| item.key.sort_key == cache_sort(&key) && item.ttl > Some(now))
            {
                loaded
                    .snapshot
                    .findings
                    .insert(key, record::unpack::<Observed>(&*self.table, item).await?);
            } else {
                asking.spawn(async move { (key, services::ask(&question, is_demo, today).await) });
            }
        }
        let mut batch = Batch::default();
        while let Some(answered) = asking.join_next().await {
            let (key, (observed, seconds)) = answered.map_err(Error::internal)?;
            if seconds > 0 {
                batch.put(
                    record::small(loaded.key(cache_sort(&key)), &observed, Some(now + seconds))?,
                    Condition::Always,
                );
            }
            loaded.snapshot.findings.insert(key, observed);
        }
        if !batch.writes.is_empty() && batch.commit(&*self.table).await.is_err() {
            tracing::warn!("a look-up was not cached");
        }
        Ok(())
    }

    pub(super) async fn pin(&self, loaded: &Loaded, plan: &Plan) -> Result<()> {
        let seen = (&loaded.snapshot.pages, &loaded.snapshot.findings);
        if seen.0.is_empty() && seen.1.is_empty() {
            return Ok(());
        }
        let mut batch = Batch::default();
        let item = record::pack(
            loaded.key(sort_key(&plan.digest)),
            &seen,
            Some(self.now().as_second() + PINNED_SECONDS),
            &mut batch,
        )?;
        batch.put(item, Condition::Always);
        Ok(batch.commit(&*self.table).await?)
    }
}
