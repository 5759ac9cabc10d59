//! Subscribing to a calendar, and keeping its copy fresh. A feed that has not changed, or that is
//! still down, leaves nothing on the record.

use std::collections::BTreeMap;

use futures_util::future::join_all;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{
    SYNC_CALENDAR,
    lease::{Leased, Ran},
};
use crate::{
    guard::{Caller, Command, Guard, Outcome, outbox::Work},
    home::{
        events::{
            Subscription, ical,
            subscriptions::{Step, Syncing, Trouble},
        },
        family::Member,
    },
    plan::{Doc, entry},
    store::{Condition, Loaded, records::CALENDAR_CHECKS},
    values::{Error, Result, text},
};

const REFRESH_SECONDS: i64 = 3_600;
/// Calendars that are nearly due go with those that are, so that a household's job runs seldom.
const EARLY_SECONDS: i64 = 900;
/// Each may be 5 MiB.
const FETCHED_AT_ONCE: usize = 4;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Check {
    tried: i64,
    /// In Unix seconds.
    pub read: Option<i64>,
}

/// By each calendar's key.
pub async fn checks(loaded: &Loaded) -> Result<BTreeMap<String, Check>> {
    let records = &loaded.records;
    let Some(item) = records
        .table
        .one(&records.key(&CALENDAR_CHECKS, ""))
        .await?
    else {
        return Ok(BTreeMap::new());
    };
    Ok(records
        .open_unless_damaged(&item)
        .await?
        .unwrap_or_default())
}

async fn download(guard: &Guard, address: String) -> Result<ical::Calendar> {
    let bytes = (guard.read_feed)(address).await?;
    let reading = tokio::task::spawn_blocking(move || ical::read(&bytes));
    reading.await.map_err(Error::internal)?
}

async fn sync(guard: &Guard, caller: &Caller, name: &str, step: Step) -> Result<Outcome> {
    let syncing = entry::encode(&Syncing {
        name: name.to_owned(),
        step,
    })?;
    let command = Command {
        tool: SYNC_CALENDAR.into(),
        arguments: entry::decode(&syncing)?,
    };
    guard.submit_as_owner(caller, command).await
}

/// Reads the feed first, so that a wrong address is never kept. A name that is in use gets the new
/// address. Returns what to tell the adult who asked.
pub async fn subscribe(
    guard: &Guard,
    adult: &Caller,
    name: &str,
    address: &str,
    members: Vec<String>,
) -> Result<String> {
    let name = text::name(name)?;
    guard
        .read(adult, &[], |home| Member::pick_all(home, &members))
        .await?;
    let calendar = download(guard, address.to_owned()).await?;
    let key = Subscription::key_for(&name);
    let was_subscribed = guard
        .read(adult, &[], |home| {
            Ok(home.get::<Subscription>(&key)?.is_some())
        })
        .await?;
    guard
        .connections()
        .set_calendar_address(adult, &key, Some(address))
        .await?;
    let step = Step::Subscribe {
        members,
        events: calendar.events,
    };
    let synced = sync(guard, adult, &name, step).await;
    // An address must not stay behind when its calendar is refused.
    if synced
        .as_ref()
        .is_err_and(|error| error.code == crate::values::Code::Limit)
        && !was_subscribed
    {
        guard
            .connections()
            .set_calendar_address(adult, &key, None)
            .await?;
    }
    let mut sentences = vec![synced?.spoken()];
    sentences.extend(calendar.warnings);
    if let Some((title, why)) = calendar.faults.first() {
        sentences.push(format!(
            "I couldn't read all of {} of its events. The first is {title}: {why}",
            calendar.faults.len()
        ));
    }

    let loaded = guard.admit(adult, &[]).await?;
    let records = &loaded.records;
    let mut checks = checks(&loaded).await?;
    checks.insert(
        key,
        Check {
            tried: records.now,
            read: Some(records.now),
        },
    );
    records
        .save(
            records.item(&CALENDAR_CHECKS, ""),
            &checks,
            Condition::Always,
        )
        .await?;
    Ok(sentences.join(" "))
}

pub async fn unsubscribe(guard: &Guard, adult: &Caller, name: &str) -> Result<String> {
    let calendar = guard
        .read(adult, &[Doc::Calendars], |home| {
            Subscription::pick(home, name)
        })
        .await?;
    guard
        .connections()
        .set_calendar_address(adult, &calendar.key(), None)
        .await?;
    Ok(sync(guard, adult, &calendar.name, Step::Unsubscribe)
        .await?
        .spoken())
}

async fn fetch(leased: &Leased<'_>, calendar: &Subscription) -> Result<Result<ical::Calendar>> {
    let address = leased
        .guard
        .connections()
        .calendar_address(&leased.loaded, &calendar.key())
        .await?;
    Ok(match address {
        Some(address) => download(leased.guard, address).await,
        None => Err(Error::not_found(
            "I don't have its address, since backups leave addresses out. Subscribe again under the same name.",
        )),
    })
}

pub(super) async fn refresh(leased: &Leased<'_>) -> Result<Ran> {
    let (guard, records) = (leased.guard, &leased.loaded.records);
    let clock = Caller::clock(leased.household);
    let calendars = guard
        .read(&clock, &[Doc::Calendars], |home| home.all::<Subscription>())
        .await?;
    let known = checks(&leased.loaded).await?;
    let check_of =
        |calendar: &Subscription| known.get(&calendar.key()).copied().unwrap_or_default();
    let mut checks: BTreeMap<String, Check> = calendars
        .iter()
        .map(|calendar| (calendar.key(), check_of(calendar)))
        .collect();

    let is_due = |calendar: &&Subscription| {
        check_of(calendar).tried + REFRESH_SECONDS <= records.now + EARLY_SECONDS
    };
    let due: Vec<&Subscription> = calendars
        .iter()
        .filter(is_due)
        .take(FETCHED_AT_ONCE)
        .collect();
    let fetched = join_all(due.iter().map(|calendar| fetch(leased, calendar))).await;
    for (calendar, fetched) in due.into_iter().zip(fetched) {
        let mut check = Check {
            tried: records.now,
            ..check_of(calendar)
        };
        let step = match fetched? {
            Ok(feed) => {
                check.read = Some(records.now);
                Step::Refresh(feed.events)
            }
            Err(error) => Step::Fail(Trouble {
                last_read: check
                    .read
                    .and_then(|read| Timestamp::from_second(read).ok()),
                why: error.message,
            }),
        };
        sync(guard, &clock, &calendar.name, step).await?;
        checks.insert(calendar.key(), check);
    }
    let next = checks
        .values()
        .map(|check| records.now.max(check.tried + REFRESH_SECONDS))
        .min();
    let mut ran = Ran::again_at(Work::RefreshCalendars, next);
    records.put(
        &mut ran.batch,
        records.item(&CALENDAR_CHECKS, ""),
        &checks,
        Condition::Always,
    )?;
    Ok(ran)
}
