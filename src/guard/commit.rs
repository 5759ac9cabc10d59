//! One transaction, on condition that the household's head is still the one that was read.

use ring::hmac;
use serde::Serialize;

use super::{
    audit::Event,
    credentials,
    outbox::{InboxChecks, Job, Work},
};
use crate::home::money::Bill;
use crate::{
    home::{
        calendar::Reminder,
        events,
        house::{
            Timer,
            inbox::{self, Inbox},
        },
        household::{FailedJob, Plan, Settings},
    },
    outside::notify::{Notice, NoticeKind},
    plan::{
        Edit, Transition,
        document::{Document, RETIRED_ROW_SECONDS},
    },
    store::{
        Batch, Condition, Item, Loaded, Records, Store,
        head::{self, Head},
        keys::Keyring,
        records::UNDONE,
        staging::Basis,
    },
    values::Result,
};

/// A sweep waits this much longer than it must, so that one serves a week's retired rows.
const SWEEP_SLACK_SECONDS: i64 = 7 * 86_400;
/// News of a failure is tried for this long.
const PROBLEM_SECONDS: i64 = 86_400;

pub struct Commit {
    pub records: Records,
    /// As it will be.
    pub head: Head,
    pub batch: Batch,
    pub(super) household_key: hmac::Key,
    keys: Keyring,
    sweep_at: Option<i64>,
}

/// When the first of these documents' retired rows is worth a sweep.
pub(super) fn next_sweep<'d>(documents: impl IntoIterator<Item = &'d Document>) -> Option<i64> {
    let retirements = documents
        .into_iter()
        .flat_map(|document| document.retired.values());
    Some(retirements.min()? + RETIRED_ROW_SECONDS + SWEEP_SLACK_SECONDS)
}

impl Commit {
    pub(super) fn new(store: &Store, loaded: &Loaded) -> Self {
        let mut head = loaded.head.clone();
        head.revision += 1;
        Self {
            records: loaded.records.clone(),
            head,
            batch: Batch::default(),
            household_key: loaded.household_key.clone(),
            keys: store.keys.clone(),
            sweep_at: None,
        }
    }

    pub fn put(&mut self, item: Item, value: &impl Serialize, condition: Condition) -> Result<()> {
        self.records.put(&mut self.batch, item, value, condition)
    }

    pub(super) fn enqueue(&mut self, job: &Job, due_at: i64) -> Result<()> {
        self.put(job.item(&self.records, due_at), job, Condition::Always)
    }

    pub(super) fn notify(&mut self, notice: Notice, deadline: i64) -> Result<()> {
        self.enqueue(
            &Job::until(Work::Notify(notice), deadline),
            self.records.now,
        )
    }

    /// Writes the plan's edits, the audit row that records them, and what else follows from them.
    pub(super) fn apply(&mut self, loaded: &Loaded, plan: &Plan, event: Event) -> Result<()> {
        let written = loaded.snapshot.after(plan)?;
        for (doc, document) in &written.documents {
            loaded.write_document(&mut self.batch, &mut self.head, *doc, document)?;
            let before = loaded.snapshot.docs.get(doc);
            if before.is_none_or(|before| before.retired != document.retired) {
                self.sweep_at = next_sweep(written.documents.values());
            }
        }
        for (row, raw) in &written.rows {
            loaded.stage_row(&mut self.batch, row, raw)?;
        }
        self.audit(event)?;
        if !plan.is_empty() {
            self.head.last_change = self.head.audit_len;
            self.head.upgraded_at.get_or_insert(plan.now.timestamp());
        }
        for action_id in &plan.notes.undoes {
            self.put(
                self.records.item(&UNDONE, action_id),
                &(),
                Condition::Absent,
            )?;
        }
        for edit in &plan.edits {
            credentials::end_with_member(self, edit)?;
        }
        if plan.notes.replaces_everything {
            self.head.epoch = head::new_epoch()?;
            self.head.grants.clear();
            self.head.upgraded_at = Some(plan.now.timestamp());
        }
        self.enqueue_for_edits(plan)
    }

    /// The jobs for reminders and timers work out for themselves when they are next due.
    fn enqueue_for_edits(&mut self, plan: &Plan) -> Result<()> {
        let now = self.records.now;
        let is_restore = plan.notes.replaces_everything;
        let touches = |is_of: fn(&Edit) -> bool| is_restore || plan.edits.iter().any(is_of);
        // The settings have the time zone and the quiet hours.
        if touches(Edit::is_of::<Reminder>)
            || touches(Edit::is_of::<events::Event>)
            || touches(Edit::is_of::<Settings>)
        {
            self.enqueue(&Job::new(Work::RingReminders), now)?;
        }
        if touches(|edit| edit.is_of::<events::Subscription>() && edit.before.is_none()) {
            self.enqueue(&Job::new(Work::RefreshCalendars), now)?;
        }
        if touches(Edit::is_of::<Timer>) {
            self.enqueue(&Job::new(Work::FireTimers), now)?;
        }
        let mut touches_autopay = false;
        for edit in plan.edits.iter().filter(|edit| edit.is_of::<Bill>()) {
            for raw in [&edit.before, &edit.after].into_iter().flatten() {
                touches_autopay |=
                    crate::plan::entry::decode::<Bill>(raw).is_ok_and(|bill| bill.autopay);
            }
        }
        if touches_autopay || is_restore {
            self.enqueue(&Job::new(Work::BookAutopay), now)?;
        }
        // A restore may bring back the very inbox that was there, with no edit to show it.
        let mut needs_inbox_job = is_restore;
        for edit in plan.edits.iter().filter(|edit| edit.is_of::<Inbox>()) {
            needs_inbox_job =
                needs_inbox_job || inbox::changes_the_list(&Transition::of(edit, false)?);
        }
        if needs_inbox_job {
            self.enqueue(&Job::new(Work::EmptyInbox(InboxChecks::default())), now)?;
        }
        let mut failures = Vec::new();
        for edit in plan.edits.iter().filter(|edit| edit.is_of::<FailedJob>()) {
            if let Transition::<FailedJob>::Added(failed) = Transition::of(edit, false)? {
                failures.push(failed.text);
            }
        }
        if !failures.is_empty() && !is_restore {
            let notice = Notice::new(
                format!("problem-{}", plan.digest),
                NoticeKind::Problem,
                &failures.join(" "),
            );
            self.notify(notice, now + PROBLEM_SECONDS)?;
        }
        Ok(())
    }

    pub(super) fn seal(mut self) -> Result<Batch> {
        let now = self.records.now;
        if self.head.is_of_format_1 {
            self.enqueue(&Job::new(Work::SignRecords { reached: None }), now)?;
            self.sweep_at = Some(now + SWEEP_SLACK_SECONDS);
        }
        if let Some(due_at) = self.sweep_at {
            self.enqueue(&Job::new(Work::SweepRows), due_at)?;
        }
        self.batch.basis = Basis {
            revision: self.head.revision,
            sweeps: self.head.sweeps,
        };
        let condition = match self.head.revision - 1 {
            0 => Condition::Absent,
            read_at => Condition::Version(read_at),
        };
        self.batch.put(
            self.head.to_item(&self.keys, &self.records.partition)?,
            condition,
        );
        Ok(self.batch)
    }
}
