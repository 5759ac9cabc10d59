//! Ringing reminders, and delivering notices. A notice is delivered at least once, always under the
//! same id, so a receiver can drop a repeat.

use jiff::Timestamp;

use super::lease::{Leased, Ran, Start};
use crate::{
    guard::{
        Caller,
        outbox::{Job, Work},
    },
    home::{
        calendar::reminders::{self, Rung},
        household::Household,
    },
    outside::notify::{Notice, NoticeKind},
    plan::Doc,
    store::{
        Condition,
        records::{CHANNEL, DELIVERIES, NOTICE_JOB, REMINDERS_JOB, RUNG},
    },
    values::Result,
};

/// The sort keys of what a job of this module will read, to be fetched with the job itself.
pub fn records_read_by(job: &str) -> Vec<String> {
    if NOTICE_JOB.id_in(job).is_some() {
        vec![CHANNEL.sort_key(""), DELIVERIES.sort_key("")]
    } else if REMINDERS_JOB.id_in(job).is_some() {
        vec![RUNG.sort_key("")]
    } else {
        Vec::new()
    }
}

pub async fn ring_reminders(leased: &Leased<'_>) -> Result<Ran> {
    let records = &leased.loaded.records;
    let rung_before = match leased.loaded.item(&RUNG).await? {
        // Without it a reminder may ring twice, which is better than none ever ringing again.
        Some(item) => records.open_unless_damaged::<Rung>(&item).await?,
        None => None,
    };
    let ringing = |home: &Household| reminders::ringing(home, rung_before.clone());
    let (due, rung, next) = leased
        .guard
        .read(
            &Caller::clock(leased.household),
            &[Doc::Reminders, Doc::Events],
            ringing,
        )
        .await?;

    let mut ran = Ran::again_at(Work::RingReminders, next.map(Timestamp::as_second));
    records.put(
        &mut ran.batch,
        records.item(&RUNG, ""),
        &rung,
        Condition::Always,
    )?;
    for reminder in due {
        let notice = Notice {
            members: reminder.members,
            ..Notice::new(reminder.id, NoticeKind::Reminder, &reminder.text)
        };
        let job = Job::until(
            Work::Notify(notice),
            records.now + reminders::STALE.as_secs(),
        );
        let item = records.seal(&mut ran.batch, job.item(records, records.now), &job)?;
        ran.made.push(item.key.sort_key.clone());
        // There may be more than one transaction holds. Writing one twice is harmless.
        ran.batch.staged.push(item);
    }
    Ok(ran)
}

pub async fn deliver(leased: &Leased<'_>, notice: &Notice) -> Result<Ran> {
    let Leased {
        guard,
        household,
        loaded,
        ..
    } = leased;
    let mut ran = Ran::default();
    // It may have been cancelled, done or snoozed while its address was failing.
    if notice.kind == NoticeKind::Reminder && leased.start == Start::WhenDue {
        let is_open = |home: &Household| reminders::is_still_open(home, &notice.id);
        if !guard
            .read(
                &Caller::clock(household),
                &[Doc::Reminders, Doc::Events],
                is_open,
            )
            .await?
        {
            return Ok(ran);
        }
    }
    if !leased.is_past_deadline {
        let was_sent = guard.notifications().notify(loaded, notice).await?;
        ran.tally.delivered = was_sent.into();
        return Ok(ran);
    }
    let what = match notice.kind {
        NoticeKind::Reminder => "the reminder",
        NoticeKind::Unlocked => "the notice",
        // A lapsed request is on the record, and a failure is in the brief already.
        NoticeKind::Approval | NoticeKind::Problem | NoticeKind::Test => return Ok(ran),
    };
    if guard.notifications().can_go_anywhere(loaded).await? {
        let message = notice.message.trim_end_matches('.');
        let text = format!(
            "I tried for a day to deliver {what} “{message}”. Check Notifications in Steward's console."
        );
        super::tell_of_failure(guard, household, text).await?;
        ran.tally.given_up = 1;
    }
    Ok(ran)
}
