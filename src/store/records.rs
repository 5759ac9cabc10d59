//! Every kind of record in the table: its key, version, lifetime, proof and upgrade. Nothing can be
//! written or read without a line here. The head alone is apart, since it holds the key to the
//! rest.
//!
//! To change what a record holds in a way that an older release would misread or drop, raise its
//! version and give it an upgrade. The older release then says that the record is newer.

use Lifetime::{For, Kept, PastExpiry};
use Proof::{Head, Mac, MacIfAny};
use serde_json::Value;

use super::{Item, upgrades};
use crate::values::{Error, Result};

const HOUR: i64 = 3_600;
const DAY: i64 = 24 * HOUR;
/// How long a result can be replayed, and an action undone.
pub const ACTION_SECONDS: i64 = 30 * DAY;
pub const SCRATCH_SECONDS: i64 = HOUR;

/// Turns the JSON of any older version, which it is told, into that of the present one.
pub type Upgrade = fn(u8, &Item, Value) -> Value;

pub struct RecordKind {
    /// How its sort keys start. The rest of a key is the record's id.
    pub prefix: &'static str,
    pub version: u8,
    pub lifetime: Lifetime,
    pub proof: Proof,
    pub upgrade: Option<Upgrade>,
}

/// When the table may tidy a record away. That can be days late, so it never enforces an expiry.
#[derive(Clone, Copy)]
pub enum Lifetime {
    /// Until it is deleted.
    Kept,
    /// Seconds from when it is written.
    For(i64),
    /// Seconds from its own expiry, if it has one.
    PastExpiry(i64),
}

/// Why a record is believed. Format 2 gives every record a MAC, and format 1 gave none.
#[derive(Clone, Copy, PartialEq)]
pub enum Proof {
    /// Its MAC. One without is believed only until the household's upgrade has signed them all.
    Mac,
    /// Whoever reads it checks it against a hash or a chain that leads to the head.
    Head,
    /// Its MAC, or none if it is of format 1. For records outside any household, which have no head
    /// to say that their upgrade is over, and which give no access by themselves.
    MacIfAny,
}

const fn kind(prefix: &'static str, lifetime: Lifetime, proof: Proof) -> RecordKind {
    RecordKind {
        prefix,
        version: 1,
        lifetime,
        proof,
        upgrade: None,
    }
}

const fn job(prefix: &'static str) -> RecordKind {
    kind(prefix, Kept, Mac)
}

// The household's own data.
pub const DOCUMENT: RecordKind = kind("doc#", Kept, Head);
pub const ROW: RecordKind = kind("row#", Kept, Head);

// What has been asked for and done.
pub const AUDIT_ROW: RecordKind = kind("audit#", Kept, Head);
pub const ACTION: RecordKind =
    kind("action#", PastExpiry(ACTION_SECONDS), Mac).at_version(2, upgrades::action);
/// A preview token or a request id that has been spent.
pub const USED: RecordKind = kind("used#", For(ACTION_SECONDS), Mac);
/// That an action has been undone.
pub const UNDONE: RecordKind = kind("undone#", For(2 * ACTION_SECONDS), Mac);
/// What a shop answered to an order.
pub const SHOP_ANSWER: RecordKind = kind("ordered#", For(ACTION_SECONDS), Mac);
/// The pages and look-ups that a preview read. It outlasts any token or pending action.
pub const SEEN: RecordKind = kind("seen#", For(2 * DAY), Mac);

// Jobs. Each holds a `Job`.
pub const NOTICE_JOB: RecordKind = job("outbox#").at_version(2, upgrades::notice_job);
pub const EFFECTS_JOB: RecordKind = job("effects#").at_version(2, upgrades::effects_job);
pub const LAPSE_JOB: RecordKind = job("pending#").at_version(2, upgrades::lapse_job);
pub const ERASURE_JOB: RecordKind = job("erase#").at_version(2, upgrades::erasure_job);
pub const REMINDERS_JOB: RecordKind = job("alarm").at_version(2, upgrades::reminders_job);
pub const TIMERS_JOB: RecordKind = job("alarm#timers").at_version(2, upgrades::timers_job);
pub const CALENDARS_JOB: RecordKind = job("refresh-calendars");
pub const AUTOPAY_JOB: RecordKind = job("bills-on-autopay");
pub const INBOX_JOB: RecordKind = job("empty-inbox");
pub const METERS_JOB: RecordKind = job("measure-shift");
pub const SWEEP_JOB: RecordKind = job("sweep");
pub const SIGNING_JOB: RecordKind = job("upgrade");
/// How far reminders have rung.
pub const RUNG: RecordKind = kind("alarm#through", Kept, Mac);
/// When each subscribed calendar was last tried, and last read.
pub const CALENDAR_CHECKS: RecordKind = kind("calendar-checks", Kept, Mac);
/// What the latest load shift promised and delivered.
pub const LAST_SHIFT: RecordKind = kind("last-shift", Kept, Mac);

// Credentials and connections.
pub const GRANT: RecordKind = kind("grant#", PastExpiry(0), Mac);
/// That a link, a form or a change of credentials has been through. It outlasts any page.
pub const RECEIPT: RecordKind = kind("once#", For(7 * DAY), Mac);
pub const REFRESH: RecordKind = kind("refresh#", Kept, Mac);
pub const PASSWORD: RecordKind = kind("password#", Kept, Mac);
pub const PIN: RecordKind = kind("pin#", Kept, Mac);
pub const THROTTLE: RecordKind = kind("throttle#", PastExpiry(0), Mac);
pub const CONNECTION: RecordKind = kind("connection#", Kept, Mac);
/// Where notifications go.
pub const CHANNEL: RecordKind = kind("channel", Kept, Mac);
/// A browser that takes Web Push.
pub const PUSH_DEVICE: RecordKind = kind("push#", Kept, Mac);
/// Where notifications have lately failed to arrive.
pub const DELIVERIES: RecordKind = kind("deliveries", Kept, Mac);

// What can be had again.
pub const LOOK_UP: RecordKind = kind("cache#", PastExpiry(0), Mac);
pub const SCRATCH: RecordKind = kind("scratch#", For(SCRATCH_SECONDS), Mac);
pub const SIMULATED_HOUSE: RecordKind = kind("simulated", Kept, Mac);

// Outside any household.
/// An index of households. Only its key is ever read.
pub const LISTING: RecordKind = kind("id#", Kept, Head);
pub const OAUTH_CLIENT: RecordKind = kind("client#", PastExpiry(0), MacIfAny);
/// It can be exchanged for tokens and lasts only minutes, so one of format 1 is never believed.
pub const OAUTH_CODE: RecordKind = kind("code", PastExpiry(DAY), Mac);
pub const OAUTH_CONSENT: RecordKind = kind("decision", For(HOUR), MacIfAny);
pub const SHARED_THROTTLE: RecordKind = kind("count", PastExpiry(0), MacIfAny);

pub const ALL: &[RecordKind] = &[
    DOCUMENT,
    ROW,
    AUDIT_ROW,
    ACTION,
    USED,
    UNDONE,
    SHOP_ANSWER,
    SEEN,
    NOTICE_JOB,
    EFFECTS_JOB,
    LAPSE_JOB,
    ERASURE_JOB,
    REMINDERS_JOB,
    TIMERS_JOB,
    CALENDARS_JOB,
    AUTOPAY_JOB,
    INBOX_JOB,
    METERS_JOB,
    CALENDAR_CHECKS,
    LAST_SHIFT,
    PUSH_DEVICE,
    DELIVERIES,
    SWEEP_JOB,
    SIGNING_JOB,
    RUNG,
    GRANT,
    RECEIPT,
    REFRESH,
    PASSWORD,
    PIN,
    THROTTLE,
    CONNECTION,
    CHANNEL,
    LOOK_UP,
    SCRATCH,
    SIMULATED_HOUSE,
    LISTING,
    OAUTH_CLIENT,
    OAUTH_CODE,
    OAUTH_CONSENT,
    SHARED_THROTTLE,
];

impl RecordKind {
    const fn at_version(self, version: u8, upgrade: Upgrade) -> Self {
        Self {
            version,
            upgrade: Some(upgrade),
            ..self
        }
    }

    /// A sort key of no known kind was written by a later release.
    pub fn of(sort_key: &str) -> Result<&'static Self> {
        let candidates = ALL.iter().filter(|kind| sort_key.starts_with(kind.prefix));
        candidates
            .max_by_key(|kind| kind.prefix.len())
            .ok_or_else(Error::newer_format)
    }

    pub fn sort_key(&self, id: &str) -> String {
        format!("{}{id}", self.prefix)
    }

    /// The id in `sort_key`, if that is of this kind.
    pub fn id_in<'a>(&self, sort_key: &'a str) -> Option<&'a str> {
        let is_own = Self::of(sort_key).is_ok_and(|kind| kind.prefix == self.prefix);
        if is_own {
            sort_key.strip_prefix(self.prefix)
        } else {
            None
        }
    }
}
