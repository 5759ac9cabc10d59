//! Web pages and look-ups that a plan reads. They are saved under the plan's digest, so that a
//! commit sees what its preview saw.

use futures_util::future::join_all;
use jiff::Timestamp;

use crate::{
    home::{
        household::{Inquiry, Observations, Pages},
        world::findings::{Findings, Observed},
    },
    outside::services,
    store::{
        Batch, Condition, Records,
        records::{LOOK_UP, SEEN},
    },
    values::Result,
};

pub async fn save_seen(records: &Records, observations: &Observations, digest: &str) -> Result<()> {
    if observations.pages.is_empty() && observations.findings.is_empty() {
        return Ok(());
    }
    let seen = (&observations.pages, &observations.findings);
    records
        .save(records.item(&SEEN, digest), &seen, Condition::Always)
        .await?;
    Ok(())
}

pub async fn add_seen(
    records: &Records,
    observations: &mut Observations,
    digest: &str,
) -> Result<()> {
    if let Some(seen) = records.fetch::<(Pages, Findings)>(&SEEN, digest).await? {
        let (pages, findings) = seen.value;
        observations.pages.extend(pages);
        observations.findings.extend(findings);
    }
    Ok(())
}

/// Answers what is still open from the cache, and the rest from the services, all at once.
pub async fn add_findings(
    records: &Records,
    findings: &mut Findings,
    mut inquiries: Vec<Inquiry>,
) -> Result<()> {
    inquiries.retain(|inquiry| !findings.contains_key(&inquiry.question.key()));
    if inquiries.is_empty() {
        return Ok(());
    }
    // The world outside keeps its own time, whatever hour a plan is made for.
    let now = Timestamp::now().as_second();
    let sort_keys: Vec<String> = inquiries
        .iter()
        .map(|inquiry| LOOK_UP.sort_key(&inquiry.question.key()))
        .collect();
    for item in records.table.get(&records.partition, &sort_keys).await? {
        if item.ttl > Some(now)
            && let Some(key) = LOOK_UP.id_in(&item.key.sort_key)
            && let Some(observed) = records.open_unless_damaged::<Observed>(&item).await?
        {
            findings.insert(key.to_owned(), observed);
        }
    }
    inquiries.retain(|inquiry| !findings.contains_key(&inquiry.question.key()));

    let asking = inquiries
        .iter()
        .map(|inquiry| services::ask(&inquiry.question, inquiry.is_demo, inquiry.today));
    let answers = join_all(asking).await;
    let mut batch = Batch::default();
    for (inquiry, (observed, fresh_seconds)) in inquiries.iter().zip(answers) {
        let key = inquiry.question.key();
        // Questions that differ only in capitals share a key, and a transaction takes each key
        // once.
        if fresh_seconds > 0 && !findings.contains_key(&key) {
            let item = records.item_expiring(&LOOK_UP, &key, Some(now + fresh_seconds));
            records.put(&mut batch, item, &observed, Condition::Always)?;
        }
        findings.insert(key, observed);
    }
    if !batch.writes.is_empty() && batch.commit(&*records.table).await.is_err() {
        tracing::warn!("a look-up was not cached");
    }
    Ok(())
}
