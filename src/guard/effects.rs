//! The record of what an action owes the outside world, and of what came of it.
//!
//! Effects are written in the transaction that agrees to them, and `jobs/effects.rs` carries them
//! out afterwards. Until it has, the action's report says that their outcome is not known.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{
    Caller, Guard, Report,
    actions::Action,
    audit::Happened,
    commit::Commit,
    outbox::{Job, Work},
    planning::Planning,
    shifts, shop_answers,
};
use crate::{
    home::{
        household::Plan,
        world::{
            effect::{self, Effect, EffectResult, Verdict},
            order::Order,
            shift_result::ShiftResult,
        },
    },
    store::{Condition, Item, Range, Records, records::EFFECTS_JOB, retry::Step},
    values::{Result, limits, speech},
};

/// The request that made the job has this long to run it, before the tick may.
const FIRST_TRY_SECONDS: i64 = 60;
/// After this nobody expects a light to come on.
const SEND_SECONDS: i64 = 300;
/// The latest unfinished jobs in which a new command looks for older ones. Rewriting them all must
/// fit in its commit.
const REPLACEABLE_JOBS: usize = 20;

#[derive(Clone, Serialize, Deserialize)]
pub struct OwedEffects {
    pub action_id: String,
    pub effects: Vec<Effect>,
    /// What the reply says besides how they went.
    said: String,
    /// The action did something even if every effect fails.
    has_edits: bool,
    /// Unix seconds until which an effect whose first try was cut short may still be sent.
    pub send_by: i64,
    /// The effects that are over, by their place.
    #[serde(default)]
    pub finished: BTreeMap<usize, EffectResult>,
    /// The audit log already says that something failed.
    #[serde(default)]
    has_failed: bool,
}

impl OwedEffects {
    /// Says in `report` what came of the effects.
    fn describe(&self, report: &mut Report, results: &[EffectResult], will_retry: bool) {
        let told = effect::report(&self.effects, results, &mut report.fields);
        let retrying = if will_retry { " I'll keep trying." } else { "" };
        report.spoken = format!("{told}{retrying} {}", self.said).trim().to_owned();
        let has_failed = |result: &EffectResult| {
            !matches!(result.verdict, Verdict::Delivered | Verdict::Unknown)
        };
        report.achieved_nothing = !self.has_edits && results.iter().all(has_failed);
    }
}

/// A job that has not finished, as it was read.
pub struct UnfinishedEffects {
    item: Item,
    job: Job,
}

pub(super) async fn unfinished(records: &Records) -> Result<Vec<UnfinishedEffects>> {
    let latest = Range {
        newest_first: true,
        ..Range::new(EFFECTS_JOB.prefix, REPLACEABLE_JOBS)
    };
    let mut jobs = Vec::new();
    for item in records.query(&latest).await? {
        if let Some(job) = records.open_unless_damaged(&item).await? {
            jobs.push(UnfinishedEffects { item, job });
        }
    }
    Ok(jobs)
}

impl UnfinishedEffects {
    /// The commands that it may yet send, each with its place.
    fn commands(&self) -> Vec<(usize, &Effect)> {
        let Work::Effects(owed) = &self.job.work else {
            return Vec::new();
        };
        let mut commands = Vec::new();
        for (place, effect) in owed.effects.iter().enumerate() {
            if effect.device().is_some() && !owed.finished.contains_key(&place) {
                commands.push((place, effect));
            }
        }
        commands
    }

    pub(super) fn entities(&self) -> impl Iterator<Item = String> {
        self.commands()
            .into_iter()
            .filter_map(|(_, effect)| effect.device())
            .map(|(device, _)| device.entity.clone())
    }

    /// Calls off its commands to any device that `newer` commands, or an old "lock" could follow a
    /// new "unlock".
    fn give_way(&self, commit: &mut Commit, newer: &[Effect]) -> Result<()> {
        let mut job = self.job.clone();
        let Work::Effects(owed) = &mut job.work else {
            return Ok(());
        };
        let mut replaced = self.commands();
        replaced.retain(|(_, older)| newer.iter().any(|effect| effect.replaces(older)));
        if replaced.is_empty() {
            return Ok(());
        }
        for (place, _) in replaced {
            owed.finished
                .insert(place, EffectResult::of(Verdict::Replaced));
        }
        commit.put(
            self.item.next_version(),
            &job,
            Condition::Version(self.item.version),
        )
    }
}

/// About how long it takes to say that all went well. A failure may take longer, as a warning may.
fn words_if_delivered(effects: &[Effect]) -> usize {
    /// A new state can be longer than the one that was seen: "on at 30%", for "off".
    const SPARE_WORDS_EACH: usize = 2;
    let delivered = |effect: &Effect| EffectResult {
        reading: effect.seen.clone(),
        ..EffectResult::of(Verdict::Delivered)
    };
    let results: Vec<EffectResult> = effects.iter().map(delivered).collect();
    let told = effect::report(effects, &results, &mut Default::default());
    speech::word_count(&told) + SPARE_WORDS_EACH * effects.len().min(limits::SPOKEN_ITEMS)
}

/// Adds the plan's effects to its commit, and makes `report` say that their outcome is not known
/// yet.
pub(super) fn enqueue(
    commit: &mut Commit,
    planning: &Planning,
    action_id: &str,
    plan: &Plan,
    report: &mut Report,
) -> Result<()> {
    if plan.effects.is_empty() {
        return Ok(());
    }
    for older in &planning.unfinished {
        older.give_way(commit, &plan.effects)?;
    }
    let now = commit.records.now;
    let speech = plan.speech_without_effects(words_if_delivered(&plan.effects));
    report.warnings = plan.warnings();
    report.keep_unspoken(speech.unspoken);
    let owed = OwedEffects {
        action_id: action_id.to_owned(),
        effects: plan.effects.clone(),
        said: speech.spoken,
        // An order's own entry only counts towards the cap.
        has_edits: plan.edits.iter().any(|edit| !edit.is_of::<Order>()),
        send_by: now + SEND_SECONDS,
        finished: BTreeMap::new(),
        has_failed: false,
    };
    owed.describe(
        report,
        &vec![EffectResult::default(); owed.effects.len()],
        false,
    );
    let retries = owed.effects.iter().filter_map(|effect| effect.retry_until);
    let deadline = retries
        .map(|until| until.as_second())
        .fold(owed.send_by, i64::max);
    commit.enqueue(
        &Job::until(Work::Effects(owed), deadline),
        now + FIRST_TRY_SECONDS,
    )
}

/// What came of one try at one effect.
pub struct Tried {
    pub result: EffectResult,
    pub will_retry: bool,
}

impl Guard {
    /// Stores what came of a try at an action's effects, for any replay, and ends their job unless
    /// some are to be tried again. Returns the action's new report.
    pub async fn record_effects(
        &self,
        household: &str,
        action_id: &str,
        tried: &[Tried],
    ) -> Result<Option<Report>> {
        let attempt = |_| self.try_recording_effects(household, action_id, tried);
        self.until_committed(household, attempt).await.result
    }

    async fn try_recording_effects(
        &self,
        household: &str,
        action_id: &str,
        tried: &[Tried],
    ) -> Result<Step<Option<Report>>> {
        let job_key = EFFECTS_JOB.sort_key(action_id);
        let loaded = self
            .admit(
                &Caller::clock(household),
                &[Action::sort_key(action_id), job_key.clone()],
            )
            .await?;
        let Some(job_item) = loaded.items.get(&job_key) else {
            // An unanswered commit landed. The action may have been read before it did.
            let action = Action::fetch(&loaded.records, action_id).await?;
            return Ok(Step::Done(action.map(|action| action.report)));
        };
        let mut job: Job = loaded.records.open(job_item).await?;
        let unchanged = Condition::Version(job_item.version);
        let mut commit = Commit::new(&self.store, &loaded);
        let (Some(mut action), Work::Effects(owed)) =
            (Action::among(&loaded, action_id).await?, &mut job.work)
        else {
            commit.batch.delete_with_parts(job_item, unchanged);
            return Ok(Step::Commit(commit.batch, None));
        };

        let mut results = Vec::new();
        for (place, Tried { result, will_retry }) in tried.iter().enumerate() {
            if !will_retry {
                owed.finished.insert(place, result.clone());
            }
            // A newer command may have replaced one that was to be tried again.
            results.push(owed.finished.get(&place).unwrap_or(result).clone());
        }
        let will_retry = owed.finished.len() < owed.effects.len();
        owed.describe(&mut action.report, &results, will_retry);
        shop_answers::record(&mut commit, action_id, &owed.effects, &results)?;
        if !will_retry
            && let Some(shift) = ShiftResult::of(&owed.effects, &results, &action.report.fields)
        {
            shifts::keep(&mut commit, action_id, shift)?;
        }

        // The row of the execution says what was to be done. Another is needed only where that
        // turned out otherwise, and once more if it then came right.
        let is_delivered = results
            .iter()
            .all(|result| result.verdict == Verdict::Delivered);
        let news = match (owed.has_failed, is_delivered) {
            (false, false) => Some(Happened::Failed),
            (true, true) => Some(Happened::Delivered),
            _ => None,
        };
        owed.has_failed = !is_delivered;
        action.amend(&mut commit, news)?;
        if will_retry {
            commit.put(job_item.next_version(), &job, unchanged)?;
        } else {
            commit.batch.delete_with_parts(job_item, unchanged);
        }
        let batch = if news.is_some() {
            commit.seal()?
        } else {
            commit.batch
        };
        Ok(Step::Commit(batch, Some(action.report)))
    }
}
